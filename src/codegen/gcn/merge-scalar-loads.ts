/**
 * Joins a block's scalar loads from one base into loads of up to sixteen words, at the place of the first. Scalar loads
 * read only what no earlier store has written, so they may move up, though not past where the program may end. A gap
 * between two loaded words lies in the same object as they do, and is loaded too; nothing beyond the last is.
 */
import { Operand } from "../../isa/gcn/instruction.ts";
import { Format, Trait } from "../../isa/gcn/opcode.ts";
import { limitsOf } from "./limits.ts";
import { Bank, type MachineFunction, type MachineInstruction, type Ref, Role, sizeOf } from "./machine.ts";
import { scalarLoadName } from "./select/memory.ts";

const SIZES = [16, 8, 4, 2];
/** Loads further apart than this many instructions would hold their registers for too long. */
const REACH = 64;

function isCandidate({ opcode, src1, invariant, ordered }: MachineInstruction): boolean {
  return (opcode.traits & Trait.Loads) !== 0 && invariant && !ordered && src1 === Operand.None;
}

function mayNotReturn({ role, opcode }: MachineInstruction): boolean {
  return role === Role.Call || role === Role.Assembly || opcode.name === "s_endpgm" || opcode.name === "s_trap";
}

export function mergeScalarLoads(fn: MachineFunction): void {
  const { sgprs } = limitsOf(fn);
  const sizes = SIZES.filter((size) => 4 * size <= sgprs);
  for (let index = 0; index < fn.blocks.length; index++) {
    const block = fn.blocks[index];
    const groups = findGroups(fn, block.body);
    if (groups.length === 0) continue;
    const absorbed = new Set<MachineInstruction>();
    for (const group of groups) if (group.length > 1) mergeGroup(fn, group, sizes, absorbed);
    if (absorbed.size > 0)
      block.body = block.body.filter((each) => each.opcode.format !== Format.Smem || !absorbed.has(each));
  }
}

/** The loads that have one base and lie near each other. */
function findGroups(fn: MachineFunction, body: readonly MachineInstruction[]): MachineInstruction[][] {
  const groups: MachineInstruction[][] = [];
  let oldest = 0;
  for (let position = 0; position < body.length; position++) {
    const load = body[position];
    if (load.ordered && mayNotReturn(load)) oldest = groups.length;
    if (load.opcode.format !== Format.Smem || !isCandidate(load)) continue;
    load.position = position;
    while (oldest < groups.length && groups[oldest][0].position < position - REACH) oldest++;
    let group = oldest;
    while (group < groups.length && !sameWords(fn, groups[group][0].src0, load.src0)) group++;
    if (group < groups.length) groups[group].push(load);
    else groups.push([load]);
  }
  return groups;
}

function sameWords(fn: MachineFunction, a: Ref, b: Ref): boolean {
  let same = sizeOf(a) === sizeOf(b);
  for (let k = sizeOf(a) - 1; k >= 0 && same; k--) same = fn.word(a, k) === fn.word(b, k);
  return same;
}

function endOf(load: MachineInstruction): number {
  return load.immediate + 4 * sizeOf(load.dst);
}

function mergeGroup(
  fn: MachineFunction,
  loads: MachineInstruction[],
  sizes: readonly number[],
  absorbed: Set<MachineInstruction>,
): void {
  loads.sort((a, b) => a.immediate - b.immediate);
  const limit = Math.max(...loads.map(endOf));
  for (let first = 0; first < loads.length;) {
    let run = [loads[first]];
    for (const size of sizes) {
      const candidates = runWithin(loads, first, size, limit);
      if (candidates.length < 2) continue;
      run = candidates;
      replaceRun(fn, run, size, absorbed);
      break;
    }
    first += run.length;
  }
}

/** The loads from `first` on that one of `size` words can replace while using more than half of them. */
function runWithin(
  loads: readonly MachineInstruction[],
  first: number,
  size: number,
  limit: number,
): MachineInstruction[] {
  const start = loads[first].immediate;
  const run: MachineInstruction[] = [];
  let used = 0;
  for (let i = first, reached = start; i < loads.length && start + 4 * size <= limit; i++) {
    const load = loads[i];
    // A pair that fell on an odd register would have to be copied.
    const misplaced = sizeOf(load.dst) > 1 && (load.immediate - start) % 8 !== 0;
    if (load.immediate < reached || endOf(load) > start + 4 * size || misplaced) break;
    run.push(load);
    used += sizeOf(load.dst);
    reached = endOf(load);
  }
  return 2 * used > size ? run : [];
}

function replaceRun(
  fn: MachineFunction,
  run: readonly MachineInstruction[],
  size: number,
  absorbed: Set<MachineInstruction>,
): void {
  const start = run[0].immediate;
  const parts: Ref[] = [];
  let reached = start;
  const fillTo = (offset: number): void => {
    if (offset > reached) parts.push(fn.newRegister(Bank.Scalar, (offset - reached) / 4));
  };
  for (const load of run) {
    fillTo(load.immediate);
    parts.push(load.dst);
    reached = endOf(load);
  }
  fillTo(start + 4 * size);
  const earliest = run.reduce((a, b) => (b.position < a.position ? b : a));
  for (const load of run) {
    earliest.memory |= load.memory;
    if (load !== earliest) absorbed.add(load);
  }
  earliest.opcode = fn.opcode(sizeOf(earliest.src0) === 2 ? scalarLoadName(size) : `s_buffer_load_dwordx${size}`);
  earliest.dst = fn.join(parts);
  earliest.immediate = start;
}
