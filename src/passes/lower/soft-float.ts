/**
 * Correctly rounded float arithmetic in integers, for the operations and formats that a chip lacks. Each routine
 * serves every format. Division and square root take their digits, many at a time, from single-precision estimates,
 * and keep an exact remainder in integers.
 */
import { FloatPredicate, IntPredicate, Op } from "../../ir/ops.ts";
import { F32, F64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { Relation, SIGNED } from "../fold/evaluate.ts";
import type { Expander, Operation } from "./expander.ts";
import { Floats } from "./floats.ts";
import { applySign, isNegative, signFill } from "./integer.ts";
import { resizeWords } from "./multiword.ts";
import {
  type Classified,
  normalise,
  normaliseByOne,
  Packer,
  resizeSignificand,
  shiftRightSticky,
  stickyBit,
  type Unpacked,
} from "./unpacked.ts";

/** Beyond the exponent of any float or product, yet far from overflowing a word. */
const FAR_EXPONENT = 1 << 13;

/** Of two exact terms whose significands have the same width and end in three zeros or more. */
function sum(b: Expander, packer: Packer, x: Classified, y: Classified): Value {
  const [xExponent, yExponent] = [x, y].map((term) => b.select(term.isZero, -FAR_EXPONENT, term.exponent));
  const [xDigits, yDigits] = [x, y].map(({ isZero, significand }) =>
    packer.keepsDenormals ? significand : b.select(isZero, 0, significand),
  );
  const smallerDigits = b.icmp(IntPredicate.Ult, xDigits, yDigits);
  const swap = b.select(b.eq(xExponent, yExponent), smallerDigits, b.icmp(IntPredicate.Slt, xExponent, yExponent));
  const exponent = b.integer(Op.SMax, xExponent, yExponent);
  const gap = b.sub(exponent, b.integer(Op.SMin, xExponent, yExponent));
  // One place is kept free for a carry.
  const larger = b.lshr(b.select(swap, yDigits, xDigits), 1);
  const smaller = shiftRightSticky(b, b.select(swap, xDigits, yDigits), b.add(gap, 1));
  const opposed = isNegative(b, b.xor(x.sign, y.sign));
  const significand = b.select(opposed, b.sub(larger, smaller), b.add(larger, smaller));
  const isZero = b.eq(significand, 0);
  const finiteSign = b.select(isZero, b.and(x.sign, y.sign), b.select(swap, y.sign, x.sign));
  const sign = b.select(x.isSpecial, x.sign, b.select(y.isSpecial, y.sign, finiteSign));
  const magnitude = packer.round(normalise(b, { sign, exponent: b.add(exponent, 1), significand }));
  const isNaN = b.or(b.or(x.isNaN, y.isNaN), b.and(b.and(x.isSpecial, y.isSpecial), opposed));
  return packer.finish(sign, magnitude, isZero, b.or(x.isSpecial, y.isSpecial), isNaN);
}

/** The exact product, in twice the words. */
function product(b: Expander, packer: Packer, x: Classified, y: Classified): Classified {
  const [left, right] = [x, y].map((factor) => resizeWords(b, factor.significand, packer.words * 2, false));
  const exponent = b.add(b.add(x.exponent, y.exponent), 1);
  const isZero = b.or(x.isZero, y.isZero);
  const isSpecial = b.or(x.isSpecial, y.isSpecial);
  const isNaN = b.or(b.or(x.isNaN, y.isNaN), b.and(isZero, isSpecial));
  const exact = normaliseByOne(b, { sign: b.xor(x.sign, y.sign), exponent, significand: b.mul(left, right) });
  return { ...exact, isZero, isSpecial, isNaN };
}

function pack(packer: Packer, x: Classified): Value {
  return packer.finish(x.sign, packer.round(x), x.isZero, x.isSpecial, x.isNaN);
}

export function softAdd(b: Expander, { op, type, args: [x, y] }: Operation): Value {
  const packer = new Packer(b, type);
  return sum(b, packer, packer.unpackRaw(x), packer.unpackRaw(op === Op.FSub ? b.emit(Op.FNeg, type, [y]) : y));
}

export function softMultiply(b: Expander, { type, args: [x, y] }: Operation): Value {
  const packer = new Packer(b, type);
  return pack(packer, product(b, packer, packer.unpack(x), packer.unpack(y)));
}

export function softFma(b: Expander, { type, args }: Operation): Value {
  const packer = new Packer(b, type);
  const [x, y, addend] = args.map((arg) => packer.unpack(arg));
  const significand = resizeSignificand(b, addend.significand, packer.words * 2);
  return sum(b, packer, product(b, packer, x, y), { ...addend, significand });
}

/** The nearest integer to a float, in `words` words. */
function nearestInteger(f: Floats, x: Value, words: number): Value {
  return resizeWords(f.b, f.toInt(f.unary(Op.Rint, x), true), words, true);
}

/** From `digits` that are less than 1 from the true ones, and a remainder with the sign of what they lack. */
function truncatedWithSticky(b: Expander, digits: Value, rest: Value, shift: number): Value {
  return b.or(b.shl(b.add(digits, signFill(b, rest)), shift), stickyBit(b, rest, digits));
}

export function softDivide(b: Expander, { type, args }: Operation): Value {
  const packer = new Packer(b, type);
  const f = new Floats(b, F32);
  const [x, y] = args.map((arg) => packer.unpack(arg));
  // The remainder is signed, and starts at up to twice the divisor.
  const divisor = b.lshr(y.significand, 2);
  let rest = b.lshr(x.significand, 2);
  let quotient = b.like(rest, 0);
  // An estimate is good to 21 bits, so with these steps a digit is off by less than 1.
  const [steps, bits] = type === F64 ? [3, 18] : [2, 13];
  const inverse = f.mul(f.unary(Op.Rcp, f.fromInt(b.high(divisor), true)), 2 ** bits);
  for (let step = 0; step < steps; step++) {
    const digit = nearestInteger(f, f.mul(f.fromInt(b.high(rest), true), inverse), packer.words);
    rest = b.sub(b.shl(rest, bits), b.mul(digit, divisor));
    quotient = b.add(b.shl(quotient, bits), digit);
  }
  const sign = b.xor(x.sign, y.sign);
  const significand = truncatedWithSticky(b, quotient, rest, packer.words * 32 - 1 - steps * bits);
  const magnitude = packer.round(normaliseByOne(b, { sign, exponent: b.sub(x.exponent, y.exponent), significand }));
  const isNaN = b.or(b.or(x.isNaN, y.isNaN), b.or(b.and(x.isZero, y.isZero), b.and(x.isSpecial, y.isSpecial)));
  return packer.finish(sign, magnitude, b.or(x.isZero, y.isSpecial), b.or(x.isSpecial, y.isZero), isNaN);
}

/** Newton's iteration. Remainders are small, so their low words, computed with wrapping, are all of them. */
export function softSquareRoot(b: Expander, { type, args }: Operation): Value {
  const packer = new Packer(b, type);
  const f = new Floats(b, F32);
  const x = packer.unpack(args[0]);
  const width = packer.words * 32;
  // With an even exponent, the radicand is from 1 up to 4 and has two bits before the point.
  const radicand = b.lshr(x.significand, b.xor(b.and(x.exponent, 1), 1));
  const rough = f.mul(f.fromInt(b.high(radicand), false), 2 ** -30);
  const inverse = f.unary(Op.Rsq, rough);
  let places = 19;
  let root = nearestInteger(f, f.mul(f.mul(rough, inverse), 2 ** places), packer.words);
  const remainder = (): Value => {
    const shift = 2 * places - (width - 2);
    return b.sub(shift < 0 ? b.lshr(radicand, -shift) : b.shl(radicand, shift), b.mul(root, root));
  };
  for (const more of type === F64 ? [17, 18] : [6]) {
    const ignored = Math.max(places - 27, 0);
    const rest = f.fromInt(b.low(b.ashr(remainder(), ignored)), true);
    const step = f.mul(rest, f.mul(inverse, 2 ** (ignored + more - places - 1)));
    root = b.add(b.shl(root, more), nearestInteger(f, step, packer.words));
    places += more;
  }
  const significand = truncatedWithSticky(b, root, remainder(), width - 1 - places);
  const up = b.and(b.lshr(b.low(significand), packer.spare - 1), 1);
  // A root is never halfway between two floats, nor outside the normal range.
  const magnitude = b.add(packer.assemble(b.ashr(x.exponent, 1), significand), resizeWords(b, up, packer.words, false));
  const isNaN = b.or(x.isNaN, b.and(isNegative(b, x.sign), b.not(x.isZero)));
  return packer.finish(x.sign, magnitude, x.isZero, x.isSpecial, isNaN);
}

export function softLdexp(b: Expander, { type, args: [operand, power] }: Operation): Value {
  const packer = new Packer(b, type);
  const x = packer.unpack(operand);
  const limited = b.integer(Op.SMin, b.integer(Op.SMax, power, -FAR_EXPONENT), FAR_EXPONENT);
  return pack(packer, { ...x, exponent: b.add(x.exponent, limited) });
}

export function softFrexp(f: Floats, operand: Value): { mantissa: Value; exponent: Value } {
  const b = f.b;
  const packer = new Packer(b, f.type);
  const x = packer.unpack(operand);
  return {
    mantissa: packer.finish(x.sign, packer.assemble(b.i32(-1), x.significand), x.isZero, x.isSpecial, x.isNaN),
    exponent: b.select(b.or(x.isZero, x.isSpecial), 0, b.add(x.exponent, 1)),
  };
}

/** With the sign applied in two's complement, floats order as integers do, and the zeros are one. */
export function softCompare(b: Expander, { from, imm: predicate, args }: Operation): Value {
  const packer = new Packer(b, from);
  const [x, y] = args.map((arg) => applySign(b, packer.magnitude(arg), signFill(b, arg)));
  const relations = predicate & ~Relation.Unordered;
  const equality = relations === FloatPredicate.Oeq || relations === FloatPredicate.One;
  const trivial = relations === FloatPredicate.False || relations === FloatPredicate.Ord;
  const ordered = trivial ? b.fn.bool(relations !== 0) : b.icmp(equality ? relations : relations | SIGNED, x, y);
  return b.select(b.or(packer.isNaN(args[0]), packer.isNaN(args[1])), b.fn.bool(predicate !== relations), ordered);
}

/** Any NaN loses. Of equal operands the signs are merged, which orders the zeros. */
export function softMinOrMax(b: Expander, { op, type, args }: Operation): Value {
  const f = new Floats(b, type);
  // Denormals that count as zero are equal, and merging them would make up a new number.
  const [x, y] = b.flushesDenormals(type) ? args.map((arg) => f.unary(Op.Canonicalize, arg)) : args;
  const chosen = b.select(b.or(op === Op.FMin ? f.less(x, y) : f.greater(x, y), f.isNaN(y)), x, y);
  return b.select(f.equal(x, y), b.integer(op === Op.FMin ? Op.Or : Op.And, x, y), chosen);
}

export function softCanonicalize(b: Expander, { type, args: [x] }: Operation): Value {
  const packer = new Packer(b, type);
  const never = b.fn.bool(false);
  return packer.finish(b.high(x), packer.magnitude(x), never, never, packer.isNaN(x));
}

/** Between two formats. */
export function softConvert(b: Expander, { op, type, from, args }: Operation): Value {
  const packer = new Packer(b, type);
  // A denormal is far too small for a narrower format, and a wider one holds everything.
  if (op === Op.FpTrunc) return pack(packer, new Packer(b, from).unpackRaw(args[0]));
  const x = new Packer(b, from).unpack(args[0]);
  return packer.finish(x.sign, packer.assemble(x.exponent, x.significand), x.isZero, x.isSpecial, x.isNaN);
}

export function wordToDouble(b: Expander, word: Value, signed: boolean): Value {
  const packer = new Packer(b, F64);
  const never = b.fn.bool(false);
  const whole: Unpacked = {
    sign: signed ? word : b.i32(0),
    exponent: b.i32(31),
    significand: signed ? b.unary(Op.Abs, word) : word,
  };
  const { sign, exponent, significand } = normalise(b, whole);
  return packer.finish(sign, packer.assemble(exponent, significand), b.eq(word, 0), never, never);
}

/** For a result that fits. */
export function doubleToWord(b: Expander, operand: Value, signed: boolean): Value {
  const x = new Packer(b, F64).unpackRaw(operand);
  const magnitude = b.select(isNegative(b, x.exponent), 0, b.lshr(b.high(x.significand), b.not(x.exponent)));
  return signed ? applySign(b, magnitude, b.signOf(x.sign)) : magnitude;
}
