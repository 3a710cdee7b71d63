/** Integers of two words or more, computed a word at a time. Constant words fold away as the code is made. */
import { filledList, mapped } from "../../ir/lists.ts";
import { Flag, IntPredicate, Op } from "../../ir/ops.ts";
import { I32, I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { Relation, SIGNED } from "../fold/evaluate.ts";
import { isConstant, leadingZeros, maximum } from "../fold/known-bits.ts";
import { bitsOfConstant, foldAddOnWords, foldPairCompare, isSignExtended, shiftWords } from "../fold/pair-rules.ts";
import type { Expander, Operation } from "./expander.ts";

/** A constant of `count` words. */
export function bigConstant(b: Expander, bits: bigint, count: number): Value {
  return b.join(
    mapped(filledList(count, b.i32(0)), (_, i) => b.i32(Number(BigInt.asIntN(32, bits >> BigInt(i * 32))))),
  );
}

/** Drops words, or adds words of zeros or of the sign. */
export function resizeWords(b: Expander, value: Value, count: number, signed: boolean): Value {
  const have = (value.type.bits + 31) >> 5;
  if (have === count) return value;
  if (count === 1) return b.low(value);
  const words = filledList(count, value);
  for (let i = 0; i < count; i++)
    words[i] = i < have ? b.word(value, i) : signed ? b.signOf(words[have - 1]) : b.i32(0);
  return b.join(words);
}

/** A word or a pair, with another last word. */
export function withTopWord(b: Expander, x: Value, top: Value): Value {
  return x.type.bits === 64 ? b.pair(b.low(x), top) : top;
}

export function bitwise(b: Expander, { op, args }: Operation): Value {
  const words = b.split(args[0]);
  for (let i = 0; i < words.length; i++) words[i] = b.integer(op, words[i], b.word(args[1], i));
  return b.join(words);
}

export function selectWords(b: Expander, { args }: Operation): Value {
  const condition = args[0];
  if (condition.op === Op.Const) return args[condition.imm !== 0 ? 1 : 2];
  const words = b.split(args[1]);
  for (let i = 0; i < words.length; i++) words[i] = b.select(condition, words[i], b.word(args[2], i));
  return b.join(words);
}

/** The last word ends up first. */
export function reverseWords(b: Expander, { op, args: [x] }: Operation): Value {
  const reversed = mapped(b.split(x), (word) => b.unary(op, word));
  return b.join(reversed.reverse());
}

/** The carry out of `x + y`, or the borrow of `x - y`, as 0 or 1. */
function carryOf(b: Expander, op: Op, x: Value, y: Value): Value {
  if (op === Op.Sub) return b.select(b.icmp(IntPredicate.Ult, x, y), 1, 0);
  if (maximum(x) + maximum(y) <= 0xffffffff) return b.i32(0);
  return b.select(b.icmp(IntPredicate.Ult, b.add(x, y), x), 1, 0);
}

export function addWords(b: Expander, { op, type, args: [x, y] }: Operation): Value {
  const shortcut = op === Op.Add && type === I64 ? foldAddOnWords(b, x, y) : null;
  if (shortcut !== null) return shortcut;
  const words = b.split(x);
  let carry = b.i32(0);
  for (let i = 0; i < words.length; i++) {
    const left = words[i];
    const right = b.word(y, i);
    const partial = b.integer(op, left, right);
    words[i] = b.integer(op, partial, carry);
    if (i + 1 < words.length) carry = b.or(carryOf(b, op, left, right), carryOf(b, op, partial, carry));
  }
  return b.join(words);
}

export function compareMultiword(b: Expander, { imm: predicate, from, args: [x, y] }: Operation): Value {
  const shortcut = from === I64 ? foldPairCompare(b, predicate, x, y) : null;
  if (shortcut !== null) return shortcut;
  const left = b.split(x);
  const right = b.split(y);
  if (predicate === IntPredicate.Eq || predicate === IntPredicate.Ne) {
    const differences = left.map((word, i) => b.xor(word, right[i])).reduce((all, word) => b.or(all, word));
    return b.icmp(predicate, differences, 0);
  }
  let result = b.icmp(predicate & ~SIGNED, left[0], right[0]);
  for (let i = 1; i < left.length; i++) {
    const strict = predicate & ~Relation.Equal & (i + 1 < left.length ? ~SIGNED : -1);
    result = b.or(b.icmp(strict, left[i], right[i]), b.and(b.eq(left[i], right[i]), result));
  }
  return result;
}

/** The word at `shift` bits, modulo 32, below the top of the pair. */
export function funnelLeft(b: Expander, high: Value, low: Value, shift: Value): Value {
  if (shift.op === Op.Const) return (shift.imm & 31) === 0 ? high : b.funnel(high, low, -shift.imm & 31);
  if (high === low) return b.funnel(high, low, b.negate(shift));
  if (isConstant(low, 0)) return b.shl(high, shift);
  // A right shift by 32 cannot be had at once, but one by 1 and then one by 31 can.
  return b.funnel(b.lshr(high, 1), b.funnel(high, low, 1), b.not(shift));
}

/** A barrel shifter: whole words move by each upper bit of the amount, and then funnels do the rest. */
export function shiftMultiword(b: Expander, { op, type, args: [x, amount] }: Operation): Value {
  if (type === I64 && amount.op === Op.Const)
    return (amount.imm & 63) === 0 ? x : shiftWords(b, op, x, amount.imm & 63);
  let words = b.split(x);
  const fill = op === Op.AShr ? b.signOf(b.high(x)) : b.i32(0);
  for (let step = 1; step < words.length; step *= 2) {
    const moves = b.ne(b.and(amount, step * 32), 0);
    words = words.map((word, i, all) => b.select(moves, all[op === Op.Shl ? i - step : i + step] ?? fill, word));
  }
  return b.join(
    mapped(words, (word, i) => {
      if (op === Op.Shl) return funnelLeft(b, word, words[i - 1] ?? fill, amount);
      return i + 1 < words.length ? b.funnel(words[i + 1], word, amount) : b.shift(op, word, amount);
    }),
  );
}

/** `FShl` and `FShr` on a pair: three of the four words take part, and bit 5 of the amount says which. */
export function funnelPair(b: Expander, { op, args }: Operation): Value {
  const words = [b.low(args[1]), b.high(args[1]), b.low(args[0]), b.high(args[0])];
  const amount = args[2];
  const upper = b.icmp(op === Op.FShr ? IntPredicate.Ne : IntPredicate.Eq, b.and(amount, 32), 0);
  for (let i = 0; i < 3; i++) words[i] = b.select(upper, words[i + 1], words[i]);
  return b.pair(b.emit(op, I32, [words[1], words[0], amount]), b.emit(op, I32, [words[2], words[1], amount]));
}

/** The 64-bit product of two words. */
function wideProduct(b: Expander, x: Value, y: Value, signed: boolean): Value {
  const fitsWord = signed ? x.signBits + y.signBits >= 34 : maximum(x) * maximum(y) <= 0xffffffff;
  if (fitsWord) return signed ? b.signedPair(b.mul(x, y)) : b.unsignedPair(b.mul(x, y));
  const has24Bits = signed ? x.signBits > 8 && y.signBits > 8 : leadingZeros(x) >= 8 && leadingZeros(y) >= 8;
  if (b.features.hasWideMad && !has24Bits && !(x.op === Op.Const && y.op === Op.Const)) {
    return b.emit(signed ? Op.MadWideS : Op.MadWideU, I64, [x, y, b.i64(0, 0)]);
  }
  return b.pair(b.mul(x, y), b.integer(signed ? Op.MulHiS : Op.MulHiU, x, y));
}

/** The low `count` words of an unsigned product, by long multiplication. */
function productWords(b: Expander, x: Value[], y: Value[], count: number): Value[] {
  const result = filledList(count, b.i32(0));
  for (let i = 0; i < x.length; i++) {
    let carry = b.i32(0);
    for (let j = 0; j < y.length && i + j < count; j++) {
      if (i + j === count - 1) {
        result[i + j] = b.add(b.add(result[i + j], carry), b.mul(x[i], y[j]));
        continue;
      }
      const addend = b.add(b.unsignedPair(result[i + j]), b.unsignedPair(carry));
      const sum = b.add(wideProduct(b, x[i], y[j], false), addend);
      result[i + j] = b.low(sum);
      carry = b.high(sum);
    }
    if (i + y.length < count) result[i + y.length] = carry;
  }
  return result;
}

export function multiplyWords(b: Expander, { type, args }: Operation): Value {
  const x = args[0];
  const y = args[1];
  const factor = bitsOfConstant(y);
  if (factor !== null && factor !== 0n && (factor & (factor - 1n)) === 0n)
    return b.shl(x, factor.toString(2).length - 1);
  if (type === I64) {
    if (isConstant(b.high(x), 0) && isConstant(b.high(y), 0)) return wideProduct(b, b.low(x), b.low(y), false);
    if (isSignExtended(b, x) && isSignExtended(b, y)) return wideProduct(b, b.low(x), b.low(y), true);
  }
  return b.join(productWords(b, b.split(x), b.split(y), type.bits >> 5));
}

/** A signed operand that is negative was taken 2^64 too large, which added the other operand to the upper half. */
export function multiplyHighPair(b: Expander, { op, args: [x, y] }: Operation): Value {
  const unsigned = b.join(productWords(b, b.split(x), b.split(y), 4).slice(2));
  if (op === Op.MulHiU) return unsigned;
  return b.sub(b.sub(unsigned, b.and(b.ashr(x, 63), y)), b.and(b.ashr(y, 63), x));
}

export function countOnes(b: Expander, { type, args: [x] }: Operation): Value {
  const counts = b.split(x).map((word) => b.unary(Op.Ctpop, word));
  const total = counts.reduce((sum, count) => b.add(sum, count));
  return resizeWords(b, total, type.bits >> 5, false);
}

/** A word of zeros finds -1, which the word's place leaves as it is and every other count beats. */
export function countZeros(b: Expander, { op, type, flags, args: [x] }: Operation): Value {
  const words = op === Op.Ctlz ? b.split(x).reverse() : b.split(x);
  const counts = words.map((word, i) => b.or(b.unary(op === Op.Ctlz ? Op.FindHighBit : Op.FindLowBit, word), i * 32));
  if ((flags & Flag.PoisonEdge) === 0) counts.push(b.i32(type.bits));
  const least = counts.reduce((best, count) => b.integer(Op.UMin, best, count));
  return resizeWords(b, least, words.length, false);
}
