/**
 * What is certain about the bits of a word. The facts are worked out once, when an instruction is made, from those of
 * its operands. They never rest on a no-wrap flag, so they stay true when value numbering drops one.
 */
import { Op } from "../../ir/ops.ts";
import type { Value } from "../../ir/value.ts";

export function lowMask(bits: number): number {
  return bits >= 32 ? -1 : ~(-1 << bits);
}

export function highMask(bits: number): number {
  return bits <= 0 ? 0 : ~lowMask(32 - bits);
}

export function isLowMask(mask: number): boolean {
  return mask !== 0 && (mask & (mask + 1)) === 0;
}

export function isPowerOfTwo(word: number): boolean {
  return word !== 0 && (word & (word - 1)) === 0;
}

export function countTrailingZeros(word: number): number {
  return word === 0 ? 32 : 31 - Math.clz32(word & -word);
}

export function leadingZeros(value: Value): number {
  return Math.clz32(~value.knownZero);
}

export function trailingZeros(value: Value): number {
  return countTrailingZeros(~value.knownZero);
}

/** An upper bound on the word as an unsigned number. */
export function maximum(value: Value): number {
  return ~value.knownZero >>> 0;
}

export function isNonNegative(value: Value): boolean {
  return value.knownZero < 0;
}

export function shareNoBits(a: Value, b: Value): boolean {
  return (a.knownZero | b.knownZero) === -1;
}

/** Whether a one-word value is this constant. */
export function isConstant(value: Value, word: number): boolean {
  return value.op === Op.Const && value.imm === word;
}

/** Whether `value` is `op` with a constant second operand. */
export function hasConstant(value: Value, op: Op): boolean {
  return value.op === op && value.args[1].op === Op.Const;
}

/** Of a shift by a constant. Folding reduces it, but a phi may become a constant after the last folding. */
export function shiftAmount({ type, args }: Value): number {
  return args[1].imm & (type.bits - 1);
}

/** The bits that are zero in every number up to `bound`. */
export function zerosAbove(bound: number): number {
  return bound > 0xffffffff ? 0 : highMask(Math.clz32(bound));
}

/** Each fact may sharpen the other. */
export function setKnownBits(value: Value, knownZero: number, signBits: number): void {
  if (knownZero < 0) {
    value.knownZero = knownZero | highMask(signBits);
    value.signBits = Math.clz32(~value.knownZero);
  } else {
    value.knownZero = knownZero;
    value.signBits = signBits < 1 ? 1 : signBits;
  }
}

/** For a value that is always one of its operands from `first` on. */
export function mergeKnownBits(value: Value, first: number): void {
  const args = value.args;
  let knownZero = -1;
  let signBits = 32;
  for (let i = first; i < args.length; i++) {
    knownZero &= args[i].knownZero;
    signBits = Math.min(signBits, args[i].signBits);
  }
  setKnownBits(value, knownZero, signBits);
}

/** For an `i32` instruction. What was known of it before is kept where nothing can be worked out. */
export function computeKnownBits(value: Value): void {
  const args = value.args;
  if (value.op === Op.Select) return mergeKnownBits(value, 1);
  if (value.op === Op.Load) {
    const spare = 32 - value.access.bytes * 8;
    return value.access.signExtend ? setKnownBits(value, 0, spare + 1) : setKnownBits(value, highMask(spare), 1);
  }
  if (args.length === 2) return knownBitsOfBinary(value, args[0], args[1]);
  if (args.length === 3) return knownBitsOfTernary(value, args[0], args[1], args[2]);
  switch (value.op) {
    case Op.Abs:
      return setKnownBits(value, highMask(args[0].signBits - 1), 1);
    case Op.Ctpop:
      return setKnownBits(value, ~63, 1);
    case Op.FindHighBit:
    case Op.FindLowBit:
      return setKnownBits(value, 0, 27);
    case Op.Word:
      if (value.imm === 1 && hasConstant(args[0], Op.LShr)) setKnownBits(value, highMask(args[0].args[1].imm), 1);
      return;
    default:
      return;
  }
}

function knownBitsOfBinary(value: Value, a: Value, b: Value): void {
  const signBits = a.signBits < b.signBits ? a.signBits : b.signBits;
  const amount = b.op === Op.Const ? b.imm & 31 : -1;
  switch (value.op) {
    case Op.Add:
      return setKnownBits(value, zerosAbove(maximum(a) + maximum(b)) | commonLowZeros(a, b), signBits - 1);
    case Op.Sub:
      return setKnownBits(value, commonLowZeros(a, b), signBits - 1);
    case Op.Mul:
    case Op.MulU24:
    case Op.MulS24: {
      const low = lowMask(trailingZeros(a) + trailingZeros(b));
      if (value.op === Op.MulU24) {
        return setKnownBits(value, low | zerosAbove((maximum(a) & 0xffffff) * (maximum(b) & 0xffffff)), 1);
      }
      if (value.op === Op.MulS24 && signBits < 9) return setKnownBits(value, low, 1);
      return setKnownBits(value, low | zerosAbove(maximum(a) * maximum(b)), a.signBits + b.signBits - 33);
    }
    case Op.MulHiU:
      return setKnownBits(value, highMask(Math.min(leadingZeros(a) + leadingZeros(b), 32)), 1);
    case Op.MulHiU24:
      return setKnownBits(value, highMask(16), 1);
    case Op.MulHiS24:
      return setKnownBits(value, 0, 17);
    case Op.And:
      return setKnownBits(value, a.knownZero | b.knownZero, signBits);
    case Op.Or:
    case Op.Xor:
    case Op.UMax:
      return setKnownBits(value, a.knownZero & b.knownZero, signBits);
    case Op.UMin:
      return setKnownBits(value, (a.knownZero & b.knownZero) | zerosAbove(Math.min(maximum(a), maximum(b))), signBits);
    case Op.SMin: {
      const bound = isNonNegative(a) && isNonNegative(b) ? zerosAbove(Math.min(maximum(a), maximum(b))) : 0;
      return setKnownBits(value, (a.knownZero & b.knownZero) | bound, signBits);
    }
    case Op.SMax:
      return setKnownBits(value, (a.knownZero & b.knownZero) | ((a.knownZero | b.knownZero) & (1 << 31)), signBits);
    case Op.USubSat:
      return setKnownBits(value, highMask(leadingZeros(a)), 1);
    case Op.Shl:
      if (amount >= 0) return setKnownBits(value, (a.knownZero << amount) | lowMask(amount), a.signBits - amount);
      return setKnownBits(value, lowMask(trailingZeros(a)) | zerosAbove(maximum(a) * ((1 << maximum(b)) >>> 0)), 1);
    case Op.LShr:
      if (amount >= 0) return setKnownBits(value, (a.knownZero >>> amount) | highMask(amount), 1);
      return setKnownBits(value, highMask(leadingZeros(a)), 1);
    case Op.AShr:
      if (amount >= 0) return setKnownBits(value, a.knownZero >> amount, Math.min(a.signBits + amount, 32));
      return setKnownBits(value, highMask(leadingZeros(a)), a.signBits);
    default:
      return;
  }
}

function commonLowZeros(a: Value, b: Value): number {
  const both = a.knownZero & b.knownZero;
  return both & ~(both + 1);
}

function knownBitsOfTernary(value: Value, a: Value, b: Value, c: Value): void {
  if (value.op === Op.Bfi) return setKnownBits(value, (a.knownZero | b.knownZero) & c.knownZero, 1);
  if (c.op !== Op.Const) return;
  const count = c.imm & 31;
  if (value.op === Op.FShr) setKnownBits(value, (b.knownZero >>> count) | (a.knownZero << (32 - count)), 1);
  else if (value.op === Op.BfeS) setKnownBits(value, 0, 33 - Math.max(count, 1));
  else if (value.op === Op.BfeU) {
    setKnownBits(value, ~lowMask(count) | (b.op === Op.Const ? a.knownZero >>> b.imm : 0), 1);
  }
}
