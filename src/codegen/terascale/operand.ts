/**
 * An operand is a small integer, so that it costs nothing to make or to compare. A variable is its positive id, and is
 * an operand as it stands. Anything else is negative: the complement of a kind and a value. Equal literals are the same
 * operand, since `MachineFunction.immediate` interns them.
 */
import { Select, SourceBit } from "../../isa/terascale/source.ts";

export type Operand = number;
export type Variable = number;

export const NO_OPERAND = 0;

export const enum OperandKind {
  Variable,
  /** The value is the hardware's selector. */
  Inline,
  /** The value is an index into the function's `literals`, or its `symbols`. */
  Literal,
  Symbol,
  /** The value is what `constantWord` gives. */
  Constant,
  /** Any value will do. The value is the selector of zero. */
  Undefined,
}

const KIND_BITS = 3;
const MODIFIERS = SourceBit.Negate | SourceBit.Absolute;
/** Modifiers flip the two bits above the value. A node keeps them apart, so only selection sees them in an operand. */
const MODIFIER_SHIFT = 16;

export const ZERO: Operand = ~((Select.Zero << KIND_BITS) | OperandKind.Inline);
export const UNDEFINED: Operand = ~((Select.Zero << KIND_BITS) | OperandKind.Undefined);

export function operandOf(kind: OperandKind, value: number): Operand {
  return ~((value << KIND_BITS) | kind);
}

export function kindOf(operand: Operand): OperandKind {
  return operand > 0 ? OperandKind.Variable : ~operand & ((1 << KIND_BITS) - 1);
}

/** Of an operand that is no variable and has no modifiers. */
export function valueOf(operand: Operand): number {
  return ~operand >> KIND_BITS;
}

export function inline(select: Select): Operand {
  return operandOf(OperandKind.Inline, select);
}

export const BANK_WORD_BITS = 14;

/** A word of a constant buffer, read through the constant cache. */
export function constantWord(bank: number, word: number): Operand {
  return operandOf(OperandKind.Constant, (bank << BANK_WORD_BITS) | word);
}

/** `SourceBit.Negate` and `SourceBit.Absolute`. */
export function modifiersOf(operand: Operand): number {
  return ((operand ^ (operand >> 31)) >> MODIFIER_SHIFT) & MODIFIERS;
}

export function toggled(operand: Operand, modifiers: number): Operand {
  return operand ^ (modifiers << MODIFIER_SHIFT);
}
