/**
 * The choice of bank swizzles for one ALU group, for the assembler and for bundlers.
 *
 * Each channel's register file has one read port in each of three cycles, and an instruction's bank swizzle says in
 * which cycle it reads each source. The search goes slot by slot, backtracks, and skips swizzles that differ only in
 * sources that need no port. Where all zeros will do, they are chosen. Nothing is allocated.
 */
import { TRANS_SLOT } from "./program.ts";

/** What a source reads. A word of a register is any number that tells it from others, times four, plus its channel. */
export const enum Read {
  Nothing = -1,
  /** PV or PS. */
  Forwarded = -2,
  /** Stored, inline or a literal. */
  Constant = -3,
}

export const ANY_SWIZZLE = 0b111111;
/** For each swizzle, the cycles of sources 0, 1 and 2, as octal digits. */
const VECTOR_CYCLES = [0o012, 0o021, 0o120, 0o102, 0o201, 0o210];
const TRANS_CYCLES = [0o210, 0o122, 0o212, 0o221];
const CYCLES = 3;
const FAILED = -1;

export class ReadPorts {
  /** Three bits for each slot. */
  swizzles = 0;
  /** A bit for each slot that has been fitted, and for each port that those take. */
  private slots = 0;
  private busy = 0;
  /** For each slot: its three reads, and a bit for each swizzle that it may have. */
  private readonly wants = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  /** By cycle and channel, the word that each busy port reads; and a second such table to search in. */
  private ports = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  private spare = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

  clear(): void {
    this.swizzles = this.slots = this.busy = 0;
  }

  /** Says what an instruction would read in a free slot, for `fit` to try. */
  offer(slot: number, a: Read, b: Read, c: Read, swizzles: number): void {
    const { wants } = this;
    wants[4 * slot] = a;
    // A vector slot's second source shares the first one's read when they are the same.
    wants[4 * slot + 1] = a === b && slot !== TRANS_SLOT ? Read.Nothing : b;
    wants[4 * slot + 2] = c;
    wants[4 * slot + 3] = slot === TRANS_SLOT ? swizzles & transSwizzles(a, b, c) : swizzles;
  }

  /** Adds the offered slots, a bit for each, changing the others' swizzles if it must. If it fails, nothing changes. */
  fit(offered: number): boolean {
    const all = this.slots | offered;
    let busy = this.search(offered, this.ports, this.busy);
    if (busy === FAILED) {
      const { spare } = this;
      if (this.slots === 0 || this.readsTooMany(all)) return false;
      busy = this.search(all, spare, 0);
      if (busy === FAILED) return false;
      this.spare = this.ports;
      this.ports = spare;
    }
    this.slots = all;
    this.busy = busy;
    return true;
  }

  /** Gives the ports that are busy once `slots` have theirs too. It writes only ports that were not busy. */
  private search(slots: number, ports: number[], busy: number): number {
    const { wants } = this;
    const slot = 31 - Math.clz32(slots & -slots);
    const rest = slots & (slots - 1);
    const table = slot === TRANS_SLOT ? TRANS_CYCLES : VECTOR_CYCLES;
    let tried = 0;
    for (let swizzle = 0; swizzle < table.length; swizzle++) {
      if (((wants[4 * slot + 3] >> swizzle) & 1) === 0) continue;
      let taken = busy;
      let signature = 0;
      for (let source = 0; source < 3 && taken !== FAILED; source++) {
        const word = wants[4 * slot + source];
        if (word < 0) continue;
        const cycle = (table[swizzle] >> (6 - 3 * source)) & 7;
        const port = 4 * cycle + (word & 3);
        if (((taken >> port) & 1) === 0) ports[port] = word;
        taken = ports[port] === word ? taken | (1 << port) : FAILED;
        signature = CYCLES * signature + cycle;
      }
      if (taken === FAILED || ((tried >> signature) & 1) === 1) continue;
      tried |= 1 << signature;
      if (rest !== 0) taken = this.search(rest, ports, taken);
      if (taken === FAILED) continue;
      this.swizzles = (this.swizzles & ~(7 << (3 * slot))) | (swizzle << (3 * slot));
      return taken;
    }
    return FAILED;
  }

  /** Four words of one channel are the usual reason to fail, and the search would be slow to find that out. */
  private readsTooMany(slots: number): boolean {
    const { wants, spare } = this;
    let seen = 0;
    for (let at = 0; at < wants.length; at++) {
      const word = wants[at];
      if (word < 0 || (at & 3) === 3 || ((slots >> (at >> 2)) & 1) === 0) continue;
      let port = word & 3;
      while (((seen >> port) & 1) === 1 && spare[port] !== word) port += 4;
      if (port >= 4 * CYCLES) return true;
      spare[port] = word;
      seen |= 1 << port;
    }
    return false;
  }
}

/** The transcendental unit spends its first cycles on its constants, and can have two. */
function transSwizzles(a: Read, b: Read, c: Read): number {
  const constants = (a === Read.Constant ? 1 : 0) + (b === Read.Constant ? 1 : 0) + (c === Read.Constant ? 1 : 0);
  if (constants === 0) return ANY_SWIZZLE;
  let swizzles = 0;
  for (let swizzle = 0; constants < CYCLES && swizzle < TRANS_CYCLES.length; swizzle++) {
    const cycles = TRANS_CYCLES[swizzle];
    const clashes =
      (takesCycle(a) && cycles >> 6 < constants) ||
      (takesCycle(b) && ((cycles >> 3) & 7) < constants) ||
      (takesCycle(c) && (cycles & 7) < constants);
    if (!clashes) swizzles |= 1 << swizzle;
  }
  return swizzles;
}

function takesCycle(read: Read): boolean {
  return read !== Read.Nothing && read !== Read.Constant;
}
