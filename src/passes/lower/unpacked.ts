/**
 * Floats taken apart into integers and put together again, for the arithmetic of `soft-float.ts`. Nothing branches:
 * the ordinary case is computed for every operand, and selects put the special cases over it. Denormals are kept or
 * flushed as the function's mode says.
 */
import { filledList } from "../../ir/lists.ts";
import { Flag, IntPredicate, Op } from "../../ir/ops.ts";
import type { Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Operand } from "../fold/builder.ts";
import { floatConstant, formatOf, signMask } from "../fold/float-constants.ts";
import type { Expander } from "./expander.ts";
import { bigConstant, resizeWords, withTopWord } from "./multiword.ts";

/** The number `significand * 2^exponent`, with the binary point after the significand's top bit. */
export interface Unpacked {
  /** A word whose top bit is the sign; the others are arbitrary. */
  readonly sign: Value;
  readonly exponent: Value;
  /** An integer of any number of words. Its last bit may stand for others that were shifted out. */
  readonly significand: Value;
}

export interface Classified extends Unpacked {
  readonly isZero: Value;
  /** Infinite or NaN. */
  readonly isSpecial: Value;
  readonly isNaN: Value;
}

/** 1 if any bit is set, and otherwise 0, as an integer like `model`. */
export function stickyBit(b: Expander, bits: Value, model: Value): Value {
  const any = b.split(bits).reduce((all, word) => b.or(all, word));
  return resizeWords(b, b.integer(Op.UMin, any, 1), model.type.bits >> 5, false);
}

/** A right shift by any amount, which sets the last bit if it loses one. */
export function shiftRightSticky(b: Expander, x: Value, amount: Value): Value {
  const limited = b.integer(Op.UMin, amount, x.type.bits - 1);
  const shifted = b.lshr(x, limited);
  return b.or(shifted, stickyBit(b, b.xor(b.shl(shifted, limited), x), x));
}

/** Keeps the upper `count` words of a significand, or adds words below it. */
export function resizeSignificand(b: Expander, significand: Value, count: number): Value {
  const words = b.split(significand);
  if (words.length <= count) return b.join(filledList(count - words.length, b.i32(0)).concat(words));
  const kept = b.join(words.slice(-count));
  return b.or(kept, stickyBit(b, b.join(words.slice(0, -count)), kept));
}

/** Brings the significand's highest one to the top. Zero stays zero, with any exponent. */
export function normalise(b: Expander, { sign, exponent, significand }: Unpacked): Unpacked {
  const shift = b.low(b.unary(Op.Ctlz, significand, Flag.PoisonEdge));
  return { sign, exponent: b.sub(exponent, shift), significand: b.shl(significand, shift) };
}

/** The same, where the highest one is at the top or just below it. */
export function normaliseByOne(b: Expander, { sign, exponent, significand }: Unpacked): Unpacked {
  const shift = b.xor(b.lshr(b.high(significand), 31), 1);
  return { sign, exponent: b.sub(exponent, shift), significand: b.shl(significand, shift) };
}

export class Packer {
  /** The significand's digits; the words that hold a float or a significand; the bits that those have to spare. */
  readonly precision: number;
  readonly words: number;
  readonly spare: number;
  private readonly bias: number;
  readonly keepsDenormals: boolean;

  constructor(
    private readonly b: Expander,
    readonly type: Type,
  ) {
    const format = formatOf(type);
    this.precision = format.precision;
    this.words = type.bits === 64 ? 2 : 1;
    this.spare = this.words * 32 - format.precision;
    this.bias = 1 - format.minExponent;
    this.keepsDenormals = !b.flushesDenormals(type);
  }

  constant(number: number): Value {
    return floatConstant(this.b, this.type, number);
  }

  private withoutSign(x: Value): Value {
    return withTopWord(this.b, x, this.b.and(this.b.high(x), signMask(this.type) - 1));
  }

  /** Bits that order as the magnitudes do. */
  magnitude(x: Value): Value {
    const b = this.b;
    const bits = this.withoutSign(x);
    if (this.keepsDenormals) return bits;
    return b.select(b.icmp(IntPredicate.Ult, bits, this.constant(formatOf(this.type).minNormal)), 0, bits);
  }

  isNaN(x: Value): Value {
    return this.b.icmp(IntPredicate.Ugt, this.withoutSign(x), this.constant(Infinity));
  }

  /** A denormal keeps its leading zeros. Where denormals are flushed, a zero has a significand that means nothing. */
  unpackRaw(x: Value): Classified {
    const { b, keepsDenormals } = this;
    const field = b.field(b.high(x), (this.precision - 1) & 31, this.type.bits - this.precision, false);
    const aligned = b.shl(this.withoutSign(x), this.spare);
    const hidden = keepsDenormals ? b.shl(b.integer(Op.UMin, field, 1), 31) : 1 << 31;
    return {
      sign: b.shl(b.high(x), -this.type.bits & 31),
      exponent: b.sub(keepsDenormals ? b.integer(Op.UMax, field, 1) : field, this.bias),
      significand: withTopWord(b, aligned, b.or(b.high(aligned), hidden)),
      isZero: b.eq(keepsDenormals ? this.withoutSign(x) : field, 0),
      isSpecial: b.eq(field, 2 * this.bias + 1),
      isNaN: this.isNaN(x),
    };
  }

  unpack(x: Value): Classified {
    const raw = this.unpackRaw(x);
    return this.keepsDenormals ? { ...raw, ...normalise(this.b, raw) } : raw;
  }

  /** The magnitude of a normalised number that the format holds exactly, and as a normal one. */
  assemble(exponent: Value, significand: Value): Value {
    const b = this.b;
    const digits = b.lshr(resizeSignificand(b, significand, this.words), this.spare);
    // The hidden bit adds one to the exponent's field.
    const field = b.shl(b.add(exponent, this.bias - 1), (this.precision - 1) & 31);
    return withTopWord(b, digits, b.add(b.high(digits), field));
  }

  /** The magnitude nearest to a normalised number, with ties to even. A carry out of the digits raises the exponent. */
  round({ exponent, significand }: Unpacked): Value {
    const b = this.b;
    const least = 1 - this.bias;
    let digits = resizeSignificand(b, significand, this.words);
    const normalExponent = b.integer(Op.SMax, exponent, least);
    if (this.keepsDenormals) digits = shiftRightSticky(b, digits, b.sub(normalExponent, exponent));
    const dropped = b.field(b.low(digits), 0, this.spare, false);
    const odd = b.field(b.low(digits), this.spare, 1, false);
    const up = b.lshr(b.add(b.add(dropped, odd), 2 ** (this.spare - 1) - 1), this.spare);
    let rounded = b.add(this.assemble(normalExponent, digits), resizeWords(b, up, this.words, false));
    if (!this.keepsDenormals) {
      const allOnes = bigConstant(b, -1n << BigInt(this.spare), this.words);
      const reachesNormal = b.and(b.eq(exponent, least - 1), b.icmp(IntPredicate.Uge, digits, allOnes));
      const flushed = b.select(reachesNormal, this.constant(2 ** least), 0);
      rounded = b.select(b.icmp(IntPredicate.Slt, exponent, least), flushed, rounded);
    }
    return b.select(b.icmp(IntPredicate.Sgt, exponent, this.bias), this.constant(Infinity), rounded);
  }

  /** Puts on the sign, and the special cases, each of which overrides those before it. */
  finish(sign: Value, magnitude: Operand, isZero: Value, isInfinite: Value, isNaN: Value): Value {
    const b = this.b;
    const special = b.select(isNaN, this.constant(NaN), b.select(isInfinite, this.constant(Infinity), 0));
    const unsigned = b.select(b.or(b.or(isZero, isInfinite), isNaN), special, magnitude);
    const signBit = b.and(b.lshr(sign, -this.type.bits & 31), signMask(this.type));
    return withTopWord(b, unsigned, b.or(b.high(unsigned), signBit));
  }
}
