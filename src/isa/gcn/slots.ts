/** An `Instruction` as an array of numbers, so that bit fields can name its parts. */
import type { Instruction } from "./instruction.ts";

/** The first six equal `Place`. */
export const enum Slot {
  Dst,
  Dst2,
  Src0,
  Src1,
  Src2,
  Src3,
  Immediate,
  Immediate2,
  Modifiers,
  Neg,
  Abs,
  Omod,
  OpSel,
  Sext,
  Src0Select,
  Src1Select,
  DstSelect,
  DstUnused,
  OpSelHi,
  NegHi,
  DppControl,
  RowMask,
  BankMask,
  Dmask,
  Selector,
  Scope,
  TemporalHint,
}

export const SLOTS = Slot.TemporalHint + 1;

export function readSlots(instruction: Instruction, values: Float64Array): void {
  const { rare } = instruction;
  values[Slot.Dst] = instruction.dst;
  values[Slot.Dst2] = instruction.dst2;
  values[Slot.Src0] = instruction.src0;
  values[Slot.Src1] = instruction.src1;
  values[Slot.Src2] = instruction.src2;
  values[Slot.Src3] = instruction.src3;
  values[Slot.Immediate] = instruction.immediate;
  values[Slot.Immediate2] = rare.immediate2;
  values[Slot.Modifiers] = instruction.modifiers;
  values[Slot.Neg] = instruction.neg;
  values[Slot.Abs] = instruction.abs;
  values[Slot.Omod] = rare.omod;
  values[Slot.OpSel] = rare.opSel;
  values[Slot.Sext] = rare.sext;
  values[Slot.Src0Select] = rare.src0Select;
  values[Slot.Src1Select] = rare.src1Select;
  values[Slot.DstSelect] = rare.dstSelect;
  values[Slot.DstUnused] = rare.dstUnused;
  values[Slot.OpSelHi] = rare.opSelHi;
  values[Slot.NegHi] = rare.negHi;
  values[Slot.DppControl] = rare.dppControl;
  values[Slot.RowMask] = rare.rowMask;
  values[Slot.BankMask] = rare.bankMask;
  values[Slot.Dmask] = rare.dmask;
  values[Slot.Selector] = rare.selector;
  values[Slot.Scope] = rare.scope;
  values[Slot.TemporalHint] = rare.temporalHint;
}

/** Storing a double, even a whole one, would make the engine box that field in every instruction. */
export function writeSlots(instruction: Instruction, values: Float64Array): void {
  instruction.dst = values[Slot.Dst] | 0;
  instruction.dst2 = values[Slot.Dst2] | 0;
  instruction.src0 = values[Slot.Src0] | 0;
  instruction.src1 = values[Slot.Src1] | 0;
  instruction.src2 = values[Slot.Src2] | 0;
  instruction.src3 = values[Slot.Src3] | 0;
  const immediate = values[Slot.Immediate];
  instruction.immediate = immediate === (immediate | 0) ? immediate | 0 : immediate;
  instruction.immediate2 = values[Slot.Immediate2] | 0;
  instruction.modifiers = values[Slot.Modifiers] | 0;
  instruction.neg = values[Slot.Neg] | 0;
  instruction.abs = values[Slot.Abs] | 0;
  instruction.omod = values[Slot.Omod] | 0;
  instruction.opSel = values[Slot.OpSel] | 0;
  instruction.sext = values[Slot.Sext] | 0;
  instruction.src0Select = values[Slot.Src0Select] | 0;
  instruction.src1Select = values[Slot.Src1Select] | 0;
  instruction.dstSelect = values[Slot.DstSelect] | 0;
  instruction.dstUnused = values[Slot.DstUnused] | 0;
  instruction.opSelHi = values[Slot.OpSelHi] | 0;
  instruction.negHi = values[Slot.NegHi] | 0;
  instruction.dppControl = values[Slot.DppControl] | 0;
  instruction.rowMask = values[Slot.RowMask] | 0;
  instruction.bankMask = values[Slot.BankMask] | 0;
  instruction.dmask = values[Slot.Dmask] | 0;
  instruction.selector = values[Slot.Selector] | 0;
  instruction.scope = values[Slot.Scope] | 0;
  instruction.temporalHint = values[Slot.TemporalHint] | 0;
}
