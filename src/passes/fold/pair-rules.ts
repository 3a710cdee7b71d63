/**
 * Rules for values of several words. A 64-bit operation is done on words whenever its operands are extensions of
 * words, or a constant makes half of it trivial; what that exposes then folds by the rules for words.
 */
import { Flag, IntPredicate, Op } from "../../ir/ops.ts";
import { I32, I64 } from "../../ir/types.ts";
import { constantBits, type Value } from "../../ir/value.ts";
import { lowBitsOf } from "./bit-rules.ts";
import type { FoldingBuilder } from "./builder.ts";
import { Relation, SIGNED } from "./evaluate.ts";
import { hasConstant, isConstant, leadingZeros, maximum } from "./known-bits.ts";

/** Its words can be had without an instruction. */
function isSplit(value: Value): boolean {
  return value.op === Op.Tuple || value.op === Op.Const;
}

function hasWord(value: Value, index: number, word: number): boolean {
  if (value.op === Op.Const) return (index === 0 ? value.imm : value.imm2) === word;
  return value.op === Op.Tuple && isConstant(value.args[index], word);
}

function isZero(value: Value): boolean {
  return value.op === Op.Const && value.imm === 0 && value.imm2 === 0;
}

export function isZeroExtended(value: Value): boolean {
  return hasWord(value, 1, 0);
}

export function isSignExtended(b: FoldingBuilder, value: Value): boolean {
  if (value.op === Op.Const) return value.imm2 === value.imm >> 31;
  if (value.op !== Op.Tuple || value.args[1].signBits !== 32) return false;
  const low = value.args[0];
  const high = value.args[1];
  return (high.op === Op.AShr && high.args[0] === low && isConstant(high.args[1], 31)) || b.signOf(low) === high;
}

export function foldTuple(b: FoldingBuilder, words: Value[]): Value | null {
  const first = words[0];
  if (words.length === 2 && first.op === Op.Const && words[1].op === Op.Const) return b.i64(first.imm, words[1].imm);
  const whole = first.op === Op.Word ? first.args[0] : first;
  let reassembles = whole.type.bits === words.length * 32;
  let undefinedWords = 0;
  for (let i = 0; i < words.length; i++) {
    reassembles &&= words[i].op === Op.Word && words[i].imm === i && words[i].args[0] === whole;
    if (words[i].op === Op.Undef) undefinedWords++;
  }
  if (undefinedWords === words.length) return b.fn.undef(b.wordsType(words.length));
  return reassembles ? whole : null;
}

export function foldWordOf(b: FoldingBuilder, whole: Value, index: number): Value | null {
  if (whole.op === Op.Tuple) return whole.args[index];
  if (whole.op === Op.Const) return b.i32(index === 0 ? whole.imm : whole.imm2);
  if (whole.op === Op.Undef) return b.fn.undef(I32);
  // A double's sign is in its upper word.
  if (whole.op !== Op.FNeg && whole.op !== Op.FAbs) return null;
  const word = b.word(whole.args[0], index);
  return index === 0 ? word : whole.op === Op.FNeg ? b.xor(word, 1 << 31) : b.and(word, ~(1 << 31));
}

export function foldPairOperation(b: FoldingBuilder, op: Op, args: Value[], flags: number): Value | null {
  switch (op) {
    case Op.Add:
      return foldAdd(b, args[0], args[1], flags);
    case Op.Sub:
      return foldSub(b, args[0], args[1]);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return foldShift(b, op, args[0], args[1]);
    default:
      return null;
  }
}

function isBareProduct(value: Value): boolean {
  return (value.op === Op.MadWideU || value.op === Op.MadWideS) && isZero(value.args[2]);
}

function foldAdd(b: FoldingBuilder, x: Value, y: Value, flags: number): Value | null {
  if (y.op === Op.Const) {
    if (isZero(y)) return x;
    if (x.op === Op.Const) {
      const low = (x.imm >>> 0) + (y.imm >>> 0);
      return b.i64(low, x.imm2 + y.imm2 + (low > 0xffffffff ? 1 : 0));
    }
    if (hasConstant(x, Op.Add)) return b.add(x.args[0], b.add(x.args[1], y), flags & x.flags & ~Flag.NoSignedWrap);
  } else if (isBareProduct(y)) return b.emit(y.op, I64, [y.args[0], y.args[1], x]);
  else if (isBareProduct(x)) return b.emit(x.op, I64, [x.args[0], x.args[1], y]);
  return foldAddOnWords(b, x, y);
}

/** The sum, if no carry can pass between the words. */
export function foldAddOnWords(b: FoldingBuilder, x: Value, y: Value): Value | null {
  const split = isSplit(x) && isSplit(y);
  if (hasWord(x, 0, 0) || hasWord(y, 0, 0) || (split && maximum(b.low(x)) + maximum(b.low(y)) <= 0xffffffff)) {
    return b.pair(b.add(b.low(x), b.low(y), Flag.NoUnsignedWrap), b.add(b.high(x), b.high(y)));
  }
  return split && areShortSigned(b, x, y) ? b.signedPair(b.add(b.low(x), b.low(y), Flag.NoSignedWrap)) : null;
}

/** Both fit 31 bits, so their sum and their difference fit a word. */
function areShortSigned(b: FoldingBuilder, x: Value, y: Value): boolean {
  return b.low(x).signBits > 1 && b.low(y).signBits > 1 && isSignExtended(b, x) && isSignExtended(b, y);
}

function foldSub(b: FoldingBuilder, x: Value, y: Value): Value | null {
  if (y.op === Op.Const) return b.add(x, b.i64(-y.imm, y.imm === 0 ? -y.imm2 : ~y.imm2));
  if (x === y) return b.i64(0, 0);
  if (x.op === Op.Add && (x.args[0] === y || x.args[1] === y)) return x.args[x.args[0] === y ? 1 : 0];
  if (hasWord(y, 0, 0)) return b.pair(b.low(x), b.sub(b.high(x), b.high(y)));
  return isSplit(x) && isSplit(y) && areShortSigned(b, x, y) ? b.signedPair(b.sub(b.low(x), b.low(y))) : null;
}

function foldShift(b: FoldingBuilder, op: Op, x: Value, count: Value): Value | null {
  if (isZero(x)) return x;
  if (count.op !== Op.Const) {
    const bare = lowBitsOf(count, 6);
    return bare === count ? null : b.emit(op, I64, [x, bare]);
  }
  const amount = count.imm & 63;
  if (amount === 0) return x;
  if (amount !== count.imm) return b.emit(op, I64, [x, b.i32(amount)]);
  if (hasConstant(x, op) && x.args[1].imm + amount < 64) {
    return b.emit(op, I64, [x.args[0], b.i32(x.args[1].imm + amount)]);
  }
  const onWords = amount >= 32 || x.op === Op.Const || isZeroExtended(x) || hasWord(x, 0, 0) || isSignExtended(b, x);
  return onWords ? shiftWords(b, op, x, amount) : null;
}

/** A 64-bit shift by a constant from 1 to 63, done on words. */
export function shiftWords(b: FoldingBuilder, op: Op, x: Value, amount: number): Value {
  const zero = b.i32(0);
  if (op === Op.Shl) {
    const low = b.low(x);
    if (amount >= 32) return b.pair(zero, b.shl(low, amount - 32));
    if (isZeroExtended(x) && leadingZeros(low) >= amount) return b.pair(b.shl(low, amount), zero);
    if (!isSignExtended(b, x)) return b.pair(b.shl(low, amount), b.funnel(b.high(x), low, 32 - amount));
    return low.signBits > amount
      ? b.signedPair(b.shl(low, amount))
      : b.pair(b.shl(low, amount), b.ashr(low, 32 - amount));
  }
  const high = b.high(x);
  const shiftedHigh = b.emit(op, I32, [high, b.i32(amount & 31)]);
  if (amount >= 32) return b.pair(shiftedHigh, op === Op.AShr ? b.signOf(high) : zero);
  return b.pair(b.funnel(high, b.low(x), amount), shiftedHigh);
}

export function foldPairCompare(b: FoldingBuilder, predicate: IntPredicate, x: Value, y: Value): Value | null {
  if (x === y) return b.fn.bool((predicate & Relation.Equal) !== 0);
  if (x.op === Op.Const && y.op === Op.Const && x.imm2 !== y.imm2) return b.icmp(predicate, b.high(x), b.high(y));
  if (isSplit(x) && isSplit(y)) {
    if (b.high(x) === b.high(y)) return b.icmp(predicate & ~SIGNED, b.low(x), b.low(y));
    if (b.low(x) === b.low(y)) return b.icmp(predicate, b.high(x), b.high(y));
    if (isSignExtended(b, x) && isSignExtended(b, y)) return b.icmp(predicate, b.low(x), b.low(y));
  }
  // No low word is below 0 or above all ones, so against those only the high words matter.
  const relations = predicate & ~SIGNED;
  const belowOrNot = relations === IntPredicate.Ult || relations === IntPredicate.Uge;
  const aboveOrNot = relations === IntPredicate.Ugt || relations === IntPredicate.Ule;
  if ((belowOrNot && hasWord(y, 0, 0)) || (aboveOrNot && hasWord(y, 0, -1))) {
    return b.icmp(predicate, b.high(x), b.high(y));
  }
  return null;
}

/** The bits of an integer of any number of words, if it is a constant. */
export function bitsOfConstant(value: Value): bigint | null {
  if (value.op === Op.Const) return constantBits(value);
  if (value.op !== Op.Tuple || value.args.some((word) => word.op !== Op.Const)) return null;
  return value.args.reduceRight((bits, word) => (bits << 32n) | BigInt(word.imm >>> 0), 0n);
}
