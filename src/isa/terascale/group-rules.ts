/** What may share an ALU group, for the assembler and the disassembler. */
import { Generation } from "../../target/chips.ts";
import { AluOp } from "./alu-op.ts";
import { AluFlag, Units } from "./alu-table.ts";
import type { TeraScaleIsa } from "./isa.ts";
import { type AluInstruction, IndexMode, TRANS_SLOT } from "./program.ts";
import { ANY_SWIZZLE, Read, ReadPorts } from "./read-ports.ts";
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
  const ports = new ReadPorts();
  let offered = 0;
  slots.forEach((instruction, slot) => {
    if (instruction === null) return;
    const [a, b, c] = readsOf(isa, instruction);
    ports.offer(slot, a, b, c, ((fixedSwizzles >> slot) & 1) === 1 ? 1 << instruction.bankSwizzle : ANY_SWIZZLE);
    offered |= 1 << slot;
  });
  if (offered !== 0 && !ports.fit(offered)) return GroupFault.ReadPorts;
  slots.forEach((instruction, slot) => {
    if (instruction !== null) instruction.bankSwizzle = (ports.swizzles >> (3 * slot)) & 7;
  });
  return GroupFault.None;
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

function readsOf(isa: TeraScaleIsa, instruction: AluInstruction): Read[] {
  const count = isa.sourceCount(instruction);
  return [0, 1, 2].map((index) => (index < count ? readOf(isa, instruction.source(index)) : Read.Nothing));
}

export function readOf(isa: TeraScaleIsa, operand: Source): Read {
  if (isGpr(operand)) return 4 * addressOf(operand) + channelOf(operand);
  const select = selectOf(operand);
  if (select === Select.PreviousVector || select === Select.PreviousScalar) return Read.Forwarded;
  const isConstant = isStoredConstant(isa, select) || (select >= Select.OneDoubleLow && select <= Select.Literal);
  return isConstant ? Read.Constant : Read.Nothing;
}

/** How many reads of stored constants a group has. */
export function constantPortCount(isa: TeraScaleIsa): number {
  return isa.generation === Generation.R600 ? 4 : 2;
}

/** Equal for the stored constants that one read gives: XY or ZW, but on R600 a single word. */
export function constantPortKey(isa: TeraScaleIsa, operand: Source): number {
  return 4 * addressOf(operand) + (isa.generation === Generation.R600 ? channelOf(operand) : channelOf(operand) & 2);
}

function checkOperands(isa: TeraScaleIsa, slots: Slots): GroupFault {
  const constants = new Set<number>();
  let peeks = false;
  let pops = false;
  for (let slot = 0; slot <= TRANS_SLOT; slot++) {
    const instruction = slots[slot];
    if (instruction === null) continue;
    for (let index = isa.sourceCount(instruction) - 1; index >= 0; index--) {
      const operand = instruction.source(index);
      if (isGpr(operand)) continue;
      const select = selectOf(operand);
      if (isStoredConstant(isa, select)) constants.add(constantPortKey(isa, operand));
      peeks ||= select === Select.QueueA || select === Select.QueueB;
      pops ||= select === Select.QueueAPop || select === Select.QueueBPop;
      if (select === Select.PreviousScalar && isa.groupWidth <= TRANS_SLOT) return GroupFault.NoPreviousScalar;
    }
  }
  if (constants.size > constantPortCount(isa)) return GroupFault.ConstantPorts;
  if (peeks && pops) return GroupFault.MixedQueueReads;
  const trans = slots[TRANS_SLOT];
  const readsOnlyConstants = trans !== null && readsOf(isa, trans).every((read) => read === Read.Constant);
  return readsOnlyConstants ? GroupFault.TransConstants : GroupFault.None;
}
