/**
 * Conversions between floats, and between floats and integers of 32 or 64 bits. Where a conversion takes two steps,
 * the first rounds to odd: it truncates, and sets the last bit if anything was lost. The second step then rounds as the
 * exact value would (Boldo and Melquiond, "Emulation of FMA and Correctly Rounded Sums").
 */
import { FloatPredicate, IntPredicate, Op } from "../../ir/ops.ts";
import { BF16, F16, F32, F64, I32, I64, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { isSignExtended, isZeroExtended } from "../fold/pair-rules.ts";
import type { Expander, Operation } from "./expander.ts";
import { Floats } from "./floats.ts";
import { applySign } from "./integer.ts";
import { doubleToWord, softConvert, wordToDouble } from "./soft-float.ts";

/** The value rounded to odd, from the same rounded to nearest and from how that compares with it in magnitude. */
export function roundToOdd(b: Expander, nearest: Value, inexact: Value, tooLarge: Value): Value {
  return b.select(inexact, b.or(b.select(tooLarge, b.sub(nearest, 1), nearest), 1), nearest);
}

export function extendFloat(b: Expander, operation: Operation): Value | null {
  const { type, from, args } = operation;
  if (type === F64 && from !== F32) return b.cast(Op.FpExt, b.cast(Op.FpExt, args[0], from, F32), F32, F64);
  if (from === BF16) return b.shl(args[0], 16);
  return (type === F64 ? b.features.hasF64 : b.features.hasHalfConversions) ? null : softConvert(b, operation);
}

export function truncateToSingle(b: Expander, operation: Operation): Value | null {
  return b.features.hasF64 ? null : softConvert(b, operation);
}

/** To half or bfloat. */
export function truncateFloat(b: Expander, operation: Operation): Value | null {
  const { type, from } = operation;
  const x = operation.args[0];
  if (!(from === F64 ? b.features.hasF64 : type === BF16 || b.features.hasHalfConversions))
    return softConvert(b, operation);
  if (from === F64) {
    const f = new Floats(b, F64);
    const nearest = b.cast(Op.FpTrunc, x, F64, F32);
    const back = b.cast(Op.FpExt, nearest, F32, F64);
    const odd = roundToOdd(b, nearest, f.compare(FloatPredicate.One, back, x), f.greater(f.abs(back), f.abs(x)));
    return b.cast(Op.FpTrunc, odd, F32, type);
  }
  if (type === F16) return null;
  const rounded = b.add(b.add(x, b.field(x, 16, 1, false)), 0x7fff);
  return b.lshr(b.select(new Floats(b, F32).isNaN(x), b.or(x, 1 << 22), rounded), 16);
}

export function integerToFloat(b: Expander, { op, type, from, args }: Operation): Value | null {
  const x = args[0];
  const signed = op === Op.SIToFp;
  if (from === I64 && isZeroExtended(x)) return b.cast(Op.UIToFp, b.low(x), I32, type);
  if (from === I64 && signed && isSignExtended(b, x)) return b.cast(op, b.low(x), I32, type);
  // An integer that a float cannot hold exactly is beyond a half's range.
  if (type === F16) return b.cast(Op.FpTrunc, b.cast(op, x, from, F32), F32, F16);
  if (type === BF16)
    return b.cast(Op.FpTrunc, b.cast(op, from === I64 ? fitDouble(b, x, signed) : x, from, F64), F64, BF16);
  if (from === I32) return type === F64 && !b.features.hasFloatHelpers ? wordToDouble(b, x, signed) : null;
  const f = new Floats(b, type);
  if (type === F64) return f.add(f.mul(f.fromInt(b.high(x), signed), 2 ** 32), f.fromInt(b.low(x), false));
  if (signed) return f.copySign(b.cast(Op.UIToFp, b.unary(Op.Abs, x), I64, F32), b.high(x));
  const shift = b.unary(Op.Ctlz, b.high(x));
  const normalised = b.shl(x, shift);
  const odd = b.or(b.high(normalised), b.integer(Op.UMin, b.low(normalised), 1));
  return f.scale(f.fromInt(odd, false), b.sub(b.i32(32), shift));
}

/** Rounds a 64-bit integer to odd, if it has more bits than a double. */
function fitDouble(b: Expander, x: Value, signed: boolean): Value {
  const [low, high] = b.split(x);
  const large = b.icmp(IntPredicate.Uge, signed ? b.unary(Op.Abs, high) : high, 1 << 20);
  return b.pair(b.select(large, b.and(b.or(low, b.add(b.and(low, 0x7ff), 0x7ff)), ~0x7ff), low), high);
}

export function floatToInteger(b: Expander, { op, type, from, args }: Operation): Value | null {
  const x = args[0];
  const signed = op === Op.FpToSI;
  if (from === F16 && type === I64) return b.signedPair(b.cast(op, x, F16, I32));
  if (from.bits === 16) return b.cast(op, b.cast(Op.FpExt, x, from, F32), F32, type);
  if (type === I32) return from === F64 && !b.features.hasFloatHelpers ? doubleToWord(b, x, signed) : null;
  const f = new Floats(b, from);
  const magnitude = signed ? f.abs(x) : x;
  const high = f.toInt(f.mul(magnitude, 2 ** -32), false);
  // The high word has no more digits than the operand, so this is exact.
  const low = f.toInt(f.sub(magnitude, f.mul(f.fromInt(high, false), 2 ** 32)), false);
  return signed ? applySign(b, b.pair(low, high), b.signedPair(b.signOf(b.high(x)))) : b.pair(low, high);
}

/** Saturates to `bits`, in an integer of `type`, which has at least that many. NaN gives 0. */
export function saturateToInteger(b: Expander, x: Value, from: Type, type: Type, bits: number, signed: boolean): Value {
  if (from.bits === 16) return saturateToInteger(b, b.cast(Op.FpExt, x, from, F32), F32, type, bits, signed);
  const f = new Floats(b, from);
  const converted = b.cast(signed ? Op.FpToSI : Op.FpToUI, x, from, type);
  const digits = signed ? bits - 1 : bits;
  const greatest = digits === 0 ? b.like(converted, 0) : b.lshr(b.like(converted, -1), type.bits - digits);
  if (type === I32 && b.features.conversionsSaturate) {
    const capped = b.integer(signed ? Op.SMin : Op.UMin, converted, greatest);
    return signed ? b.integer(Op.SMax, capped, b.not(greatest)) : capped;
  }
  const capped = b.select(f.compare(FloatPredicate.Oge, x, 2 ** digits), greatest, converted);
  if (!signed) return b.select(f.greater(x, 0), capped, 0);
  return b.select(f.isNaN(x), 0, b.select(f.less(x, -(2 ** digits)), b.not(greatest), capped));
}
