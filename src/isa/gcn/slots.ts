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
}

export const SLOTS = Slot.Selector + 1;

export function readSlots(instruction: Instruction, values: Float64Array): void {
  values[Slot.Dst] = instruction.dst;
  values[Slot.Dst2] = instruction.dst2;
  values[Slot.Src0] = instruction.src0;
  values[Slot.Src1] = instruction.src1;
  values[Slot.Src2] = instruction.src2;
  values[Slot.Src3] = instruction.src3;
  values[Slot.Immediate] = instruction.immediate;
  values[Slot.Immediate2] = instruction.immediate2;
  values[Slot.Modifiers] = instruction.modifiers;
  values[Slot.Neg] = instruction.neg;
  values[Slot.Abs] = instruction.abs;
  values[Slot.Omod] = instruction.omod;
  values[Slot.OpSel] = instruction.opSel;
  values[Slot.Sext] = instruction.sext;
  values[Slot.Src0Select] = instruction.src0Select;
  values[Slot.Src1Select] = instruction.src1Select;
  values[Slot.DstSelect] = instruction.dstSelect;
  values[Slot.DstUnused] = instruction.dstUnused;
  values[Slot.OpSelHi] = instruction.opSelHi;
  values[Slot.NegHi] = instruction.negHi;
  values[Slot.DppControl] = instruction.dppControl;
  values[Slot.RowMask] = instruction.rowMask;
  values[Slot.BankMask] = instruction.bankMask;
  values[Slot.Dmask] = instruction.dmask;
  values[Slot.Selector] = instruction.selector;
}

export function writeSlots(instruction: Instruction, values: Float64Array): void {
  instruction.dst = values[Slot.Dst];
  instruction.dst2 = values[Slot.Dst2];
  instruction.src0 = values[Slot.Src0];
  instruction.src1 = values[Slot.Src1];
  instruction.src2 = values[Slot.Src2];
  instruction.src3 = values[Slot.Src3];
  instruction.immediate = values[Slot.Immediate];
  instruction.immediate2 = values[Slot.Immediate2];
  instruction.modifiers = values[Slot.Modifiers];
  instruction.neg = values[Slot.Neg];
  instruction.abs = values[Slot.Abs];
  instruction.omod = values[Slot.Omod];
  instruction.opSel = values[Slot.OpSel];
  instruction.sext = values[Slot.Sext];
  instruction.src0Select = values[Slot.Src0Select];
  instruction.src1Select = values[Slot.Src1Select];
  instruction.dstSelect = values[Slot.DstSelect];
  instruction.dstUnused = values[Slot.DstUnused];
  instruction.opSelHi = values[Slot.OpSelHi];
  instruction.negHi = values[Slot.NegHi];
  instruction.dppControl = values[Slot.DppControl];
  instruction.rowMask = values[Slot.RowMask];
  instruction.bankMask = values[Slot.BankMask];
  instruction.dmask = values[Slot.Dmask];
  instruction.selector = values[Slot.Selector];
}
