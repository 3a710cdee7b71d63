/**
 * Gives each variable a register in the channel that bundling chose for it. One that lives within a single ALU clause
 * takes a clause temporary if there is one, since those do not count against the program. The rest take the lowest
 * register that is free for all their segments, and for those of their pack.
 *
 * Occupancy is a bit for each register, channel and time, so the cost is the sum of the variables' lifetimes.
 */
import { GPR_COUNT } from "../../isa/terascale/source.ts";
import { FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import { findSegments } from "./liveness.ts";
import { CHANNELS, FRAME_CHANNEL, type MachineFunction, NONE, type Variable } from "./machine.ts";

const PLANES = GPR_COUNT / 32;
const TEMPORARIES = -1 << FIRST_CLAUSE_TEMPORARY;

/** Leaves `fn.registers` beyond the budget if the variables do not fit. */
export function assignRegisters(fn: MachineFunction): void {
  findSegments(fn);
  new Assigner(fn).run();
}

class Assigner {
  private readonly times: number;
  /** For each channel and each 32 registers, made when first needed: those in use, by time. */
  private readonly planes = new Array<Int32Array | null>(CHANNELS * PLANES).fill(null);
  /** By time: the first time of the ALU clause that it is in, or 0. */
  private readonly clauses: Int32Array;

  constructor(private readonly fn: MachineFunction) {
    this.times = fn.blocks[fn.blocks.length - 1].end + 1;
    this.clauses = new Int32Array(this.times);
    const bounds = fn.aluClauseTimes;
    for (let i = 0; i < bounds.length; i += 2) this.clauses.fill(bounds[i], bounds[i], bounds[i + 1] + 1);
  }

  run(): void {
    const { fn } = this;
    fn.registers = Math.max(fn.inputRegisters, fn.frameRegisters > 0 ? fn.frameBase + fn.frameRegisters : 1);
    for (let i = 0; i < fn.frameRegisters; i++) this.occupy([0, this.times], FRAME_CHANNEL, fn.frameBase + i);
    const variables = this.inOrderOfStart();
    for (const variable of variables) {
      const register = variable.pack?.register ?? NONE;
      if (register === NONE) continue;
      const isFree = ((this.occupiedFor(variable, register >> 5) >> register) & 1) === 0;
      this.give(variable, isFree ? register : GPR_COUNT);
    }
    for (let i = 0; i < variables.length && fn.registers <= fn.budget.registers; i++) {
      if (variables[i].register === NONE) this.assign(variables[i]);
    }
  }

  /** A counting sort of those that need a register. */
  private inOrderOfStart(): Variable[] {
    const live = this.fn.variables.filter(({ segments, channel }) => segments.length > 0 && channel !== NONE);
    const places = new Int32Array(this.times + 1);
    for (let i = 0; i < live.length; i++) places[live[i].segments[0] + 1]++;
    for (let time = 1; time < places.length; time++) places[time] += places[time - 1];
    const sorted = live.slice();
    for (let i = 0; i < live.length; i++) sorted[places[live[i].segments[0]]++] = live[i];
    return sorted;
  }

  private assign(variable: Variable): void {
    const { pack, segments } = variable;
    if (pack !== null) {
      const members = pack.members.filter((member) => member.segments.length > 0 && member.channel !== NONE);
      pack.register = this.lowestFree(members);
      for (const member of members) this.give(member, pack.register);
      return;
    }
    const clause = this.clauses[segments[0]];
    if (clause !== 0 && clause === this.clauses[segments[segments.length - 1]]) {
      const free = ~this.occupiedFor(variable, PLANES - 1) & TEMPORARIES;
      if (free !== 0) {
        variable.register = GPR_COUNT - 1 - Math.clz32(free & -free);
        return this.occupy(segments, variable.channel, variable.register);
      }
    }
    this.give(variable, this.lowestFree([variable]));
  }

  private lowestFree(variables: readonly Variable[]): number {
    for (let plane = 0; plane < PLANES; plane++) {
      let free = -1;
      for (let i = 0; i < variables.length; i++) free &= ~this.occupiedFor(variables[i], plane);
      if (free !== 0) return 32 * plane + 31 - Math.clz32(free & -free);
    }
    return GPR_COUNT;
  }

  private occupiedFor({ segments, channel }: Variable, plane: number): number {
    const bits = this.planes[PLANES * channel + plane];
    let occupied = 0;
    if (bits === null) return occupied;
    for (let at = 0; at < segments.length && occupied !== -1; at += 2) {
      for (let time = segments[at], end = segments[at + 1]; time < end; time++) occupied |= bits[time];
    }
    return occupied;
  }

  private give(variable: Variable, register: number): void {
    variable.register = register;
    this.fn.registers = Math.max(this.fn.registers, register + 1);
    if (register < GPR_COUNT) this.occupy(variable.segments, variable.channel, register);
  }

  private occupy(segments: readonly number[], channel: number, register: number): void {
    const bits = (this.planes[PLANES * channel + (register >> 5)] ??= new Int32Array(this.times));
    for (let at = 0; at < segments.length; at += 2) {
      for (let time = segments[at], end = segments[at + 1]; time < end; time++) bits[time] |= 1 << register;
    }
  }
}
