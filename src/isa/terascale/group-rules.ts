/**
 * What may share an ALU group, and the choice of bank swizzles, for the assembler and for bundlers.
 *
 * Each channel's register file has one read port in each of three cycles, and an instruction's bank swizzle says in
 * which cycle it reads each source. The search goes slot by slot, backtracks, and skips swizzles that differ only in
 * sources that need no port. Most groups pass on the first try, and nothing is allocated.
 */
import { Generation } from "../../target/chips.ts";
import { AluOp } from "./alu-op.ts";
import { AluFlag, Units } from "./alu-table.ts";
import type { TeraScaleIsa } from "./isa.ts";
import { AluGroup, type AluInstruction, IndexMode, MAX_LITERALS, TRANS_SLOT } from "./program.ts";
import { addressOf, channelOf, isGpr, Select, selectOf, type Source, SourceBit } from "./source.ts";

/** X, Y, Z, W and the transcendental slot. Always five long; null where empty. */
export type Slots = (AluInstruction | null)[];

export const enum GroupFault {
  None,
  SlotTaken,
  SlotOrder,
  WrongUnit,
  WouldBeVector,
  Incomplete,
  TwoPredicates,
  TwoAddressLoads,
  AddressInUse,
  TwoLdsOperations,
  MixedQueueReads,
  NoPreviousScalar,
  TooManyLiterals,
  ConstantPorts,
  TransConstants,
  ReadPorts,
}

export function describeFault(fault: GroupFault): string {
  return [
    "the group is legal",
    "two instructions need the same slot",
    "instructions must be in the order of their slots: X, Y, Z, W, transcendental",
    "an instruction is in a slot that cannot run it",
    "an instruction goes to the transcendental slot only if it must, or if its channel's slot is taken",
    "an operation that spans several slots is missing from one of them",
    "a group can hold only one predicate or kill operation",
    "a group can load the address register only once",
    "the address register cannot be used in the group that loads it",
    "a group can hold only one LDS operation",
    "a group must either pop the LDS queues in every read of them, or in none",
    "there is no PS without a transcendental slot",
    "a group can hold only four literals",
    "a group can read only two pairs of constants, XY or ZW (four single constants on R600)",
    "the transcendental slot can read only two constants",
    "no bank swizzle fits the register reads: each channel has one read port in each of three cycles",
  ][fault];
}

export function emptySlots(): Slots {
  return [null, null, null, null, null];
}

export function groupOf(slots: Slots, literals: number[]): AluGroup {
  const instructions: AluInstruction[] = [];
  for (let slot = 0; slot <= TRANS_SLOT; slot++) {
    const instruction = slots[slot];
    if (instruction !== null) instructions.push(instruction);
  }
  return new AluGroup(instructions, literals);
}

/** The index of `value` among a group's literals, to which it is added if new; -1 if there is no room. */
export function internLiteral(literals: number[], value: number): number {
  const index = literals.indexOf(value | 0);
  if (index >= 0 || literals.length === MAX_LITERALS) return index;
  return literals.push(value | 0) - 1;
}

/** Fills `slots` as the hardware would from a group's instructions. */
export function assignSlots(isa: TeraScaleIsa, instructions: readonly AluInstruction[], slots: Slots): GroupFault {
  slots.fill(null);
  let previous = -1;
  for (let index = 0; index < instructions.length; index++) {
    const instruction = instructions[index];
    const { units } = isa.aluRow(instruction.op);
    const displaced = units === Units.Any && slots[instruction.dstChannel] !== null;
    const slot = units === Units.Trans || displaced ? TRANS_SLOT : instruction.dstChannel;
    if (slot >= isa.groupWidth || slots[slot] !== null) return GroupFault.SlotTaken;
    if (slot < previous) return GroupFault.SlotOrder;
    slots[slot] = instruction;
    previous = slot;
  }
  return GroupFault.None;
}

/**
 * Checks a group and, if it is legal, sets its bank swizzles; otherwise nothing changes. A slot whose bit is in
 * `fixedSwizzles` keeps the swizzle that it has. Where all zeros will do, they are chosen.
 */
export function checkGroup(isa: TeraScaleIsa, slots: Slots, fixedSwizzles: number = 0): GroupFault {
  const fault = checkUnits(isa, slots) || checkOperands(isa, slots);
  if (fault !== GroupFault.None) return fault;
  ports ??= new Int32Array(PORT_COUNT * (TRANS_SLOT + 2));
  ports.fill(FREE, 0, PORT_COUNT);
  return searchSwizzles(isa, slots, fixedSwizzles, ports, 0, 0) ? GroupFault.None : GroupFault.ReadPorts;
}

function checkUnits(isa: TeraScaleIsa, slots: Slots): GroupFault {
  let predicates = 0;
  let addressLoads = 0;
  let ldsOperations = 0;
  let usesAddress = false;
  for (let slot = 0; slot <= TRANS_SLOT; slot++) {
    const instruction = slots[slot];
    if (instruction === null) continue;
    const { op, units, flags } = isa.aluRow(instruction.op);
    if (slot === TRANS_SLOT) {
      if (slot >= isa.groupWidth || (units !== Units.Any && units !== Units.Trans)) return GroupFault.WrongUnit;
      if (units === Units.Any && slots[instruction.dstChannel] === null) return GroupFault.WouldBeVector;
    } else if (units === Units.Trans || slot !== (instruction.dstChannel as number)) {
      return GroupFault.WrongUnit;
    } else if (units === Units.Pair) {
      if (slots[slot ^ 1]?.op !== op) return GroupFault.Incomplete;
    } else if (units >= Units.Triple) {
      if (slots[0]?.op !== op || slots[1]?.op !== op || slots[2]?.op !== op) return GroupFault.Incomplete;
      if (units === Units.Quad && slots[3]?.op !== op) return GroupFault.Incomplete;
    }
    const secondOfPair = units === Units.Pair && (slot & 1) === 1;
    if ((flags & (AluFlag.Predicate | AluFlag.Kill)) !== 0 && !secondOfPair) predicates++;
    if ((flags & AluFlag.Address) !== 0) addressLoads++;
    if (op === AluOp.LDS_IDX_OP) ldsOperations++;
    usesAddress ||= usesAddressRegister(instruction);
  }
  if (predicates > 1) return GroupFault.TwoPredicates;
  if (addressLoads > 1 && isa.generation >= Generation.Evergreen) return GroupFault.TwoAddressLoads;
  if (addressLoads > 0 && usesAddress) return GroupFault.AddressInUse;
  return ldsOperations > 1 ? GroupFault.TwoLdsOperations : GroupFault.None;
}

function usesAddressRegister({ src0, src1, src2, dstRelative, indexMode }: AluInstruction): boolean {
  const relative = dstRelative || ((src0 | src1 | src2) & SourceBit.Relative) !== 0;
  return relative && indexMode !== IndexMode.Loop && indexMode !== IndexMode.Global;
}

/** A constant that is read through a port: from the cache or the constant file. */
function isStoredConstant(isa: TeraScaleIsa, select: number): boolean {
  if (select < Select.KCache2) return select >= Select.KCache0 && select < Select.KCache1 + 32;
  return isa.generation < Generation.Evergreen || select < Select.KCacheEnd;
}

function constantCount(isa: TeraScaleIsa, instruction: AluInstruction): number {
  let count = 0;
  for (let index = isa.sourceCount(instruction) - 1; index >= 0; index--) {
    const select = selectOf(instruction.source(index));
    if (isStoredConstant(isa, select) || (select >= Select.OneDoubleLow && select <= Select.Literal)) count++;
  }
  return count;
}

const constantsRead: number[] = [];

function checkOperands(isa: TeraScaleIsa, slots: Slots): GroupFault {
  const singles = isa.generation === Generation.R600;
  let constants = 0;
  let peeks = false;
  let pops = false;
  for (let slot = 0; slot <= TRANS_SLOT; slot++) {
    const instruction = slots[slot];
    if (instruction === null) continue;
    for (let index = isa.sourceCount(instruction) - 1; index >= 0; index--) {
      const operand = instruction.source(index);
      if (isGpr(operand)) continue;
      const select = selectOf(operand);
      if (isStoredConstant(isa, select)) {
        const key = addressOf(operand) | ((singles ? channelOf(operand) : channelOf(operand) >> 1) << 10);
        let known = 0;
        while (known < constants && constantsRead[known] !== key) known++;
        if (known === constants) constantsRead[constants++] = key;
      }
      peeks ||= select === Select.QueueA || select === Select.QueueB;
      pops ||= select === Select.QueueAPop || select === Select.QueueBPop;
      if (select === Select.PreviousScalar && isa.groupWidth <= TRANS_SLOT) return GroupFault.NoPreviousScalar;
    }
  }
  if (constants > (singles ? 4 : 2)) return GroupFault.ConstantPorts;
  if (peeks && pops) return GroupFault.MixedQueueReads;
  const trans = slots[TRANS_SLOT];
  return trans !== null && constantCount(isa, trans) > 2 ? GroupFault.TransConstants : GroupFault.None;
}

/** For each swizzle, the cycles of sources 0, 1 and 2. */
const VECTOR_CYCLES = "012021120102201210";
const TRANS_CYCLES = "210122212221";
const PORT_COUNT = 12;
const FREE = -1;
/** The register that each port reads, by cycle and channel: one such table for each depth of the search. */
let ports: Int32Array | undefined;

/** Tries the slots from `first` on, given the ports at `table[before]`. */
function searchSwizzles(
  isa: TeraScaleIsa,
  slots: Slots,
  fixed: number,
  table: Int32Array,
  before: number,
  first: number,
): boolean {
  let slot = first;
  while (slot <= TRANS_SLOT && slots[slot] === null) slot++;
  const instruction = slot <= TRANS_SLOT ? slots[slot] : null;
  if (instruction === null) return true;

  const trans = slot === TRANS_SLOT;
  const cycles = trans ? TRANS_CYCLES : VECTOR_CYCLES;
  // The transcendental unit spends its first cycles on its constants.
  const earliest = trans ? constantCount(isa, instruction) : 0;
  const sources = isa.sourceCount(instruction);
  const after = before + PORT_COUNT;
  let tried = 0;
  for (let swizzle = 0; 3 * swizzle < cycles.length; swizzle++) {
    if (((fixed >> slot) & 1) === 1 && swizzle !== instruction.bankSwizzle) continue;
    for (let port = 0; port < PORT_COUNT; port++) table[after + port] = table[before + port];
    let fits = true;
    let signature = 0;
    for (let index = 0; fits && index < sources; index++) {
      const operand = instruction.source(index);
      const cycle = cycles.charCodeAt(3 * swizzle + index) - 48;
      if (!isGpr(operand)) {
        const select = selectOf(operand);
        fits = cycle >= earliest || (select !== Select.PreviousVector && select !== Select.PreviousScalar);
      } else if (trans || index !== 1 || !sameElement(operand, instruction.src0)) {
        const port = after + 4 * cycle + channelOf(operand);
        fits = cycle >= earliest && (table[port] === FREE || table[port] === addressOf(operand));
        table[port] = addressOf(operand);
        signature = 3 * signature + cycle;
      }
    }
    if (!fits || ((tried >> signature) & 1) === 1) continue;
    tried |= 1 << signature;
    if (searchSwizzles(isa, slots, fixed, table, after, slot + 1)) {
      instruction.bankSwizzle = swizzle;
      return true;
    }
  }
  return false;
}

/** A vector slot's second source shares the first one's read when they are the same. */
function sameElement(a: Source, b: Source): boolean {
  return addressOf(a) === addressOf(b) && channelOf(a) === channelOf(b);
}

/** A bit for each read port that an instruction with `count` sources takes under a swizzle. */
function portsRead(instruction: AluInstruction, count: number, cycles: string, swizzle: number): number {
  let taken = 0;
  for (let index = 0; index < count; index++) {
    const operand = instruction.source(index);
    if (isGpr(operand)) taken |= 1 << (4 * (cycles.charCodeAt(3 * swizzle + index) - 48) + channelOf(operand));
  }
  return taken;
}

/** A bit for each read port that a legal group takes. */
export function portsTaken(isa: TeraScaleIsa, slots: Slots): number {
  let taken = 0;
  for (let slot = 0; slot <= TRANS_SLOT; slot++) {
    const instruction = slots[slot];
    if (instruction === null) continue;
    const cycles = slot === TRANS_SLOT ? TRANS_CYCLES : VECTOR_CYCLES;
    taken |= portsRead(instruction, isa.sourceCount(instruction), cycles, instruction.bankSwizzle);
  }
  return taken;
}

/**
 * The quick way into a vector slot: gives the instruction a swizzle that needs only ports outside `taken`, and returns
 * those. If it returns -1, `checkGroup` may still find a way, by sharing ports or changing the others' swizzles.
 */
export function takeFreePorts(instruction: AluInstruction, count: number, taken: number): number {
  for (let swizzle = 0; 3 * swizzle < VECTOR_CYCLES.length; swizzle++) {
    const wanted = portsRead(instruction, count, VECTOR_CYCLES, swizzle);
    if ((wanted & taken) !== 0) continue;
    instruction.bankSwizzle = swizzle;
    return wanted;
  }
  return -1;
}
