/**
 * Division, remainder and float conversions of integers wider than 64 bits, in terms of the shifts, additions and
 * comparisons that lowering handles at any width.
 */
import type { Builder } from "../../ir/builder.ts";
import { mapped } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { FloatPredicate, IntPredicate, Op } from "../../ir/ops.ts";
import { F32, F64, I32, I64, Kind, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { assemble, expandAll, extractMember, resize, shiftBy, toInteger } from "../edit.ts";
import { emitLoop } from "./control.ts";

export function isWideArithmetic({ op, type, args }: Value): boolean {
  if ((op >= Op.UDiv && op <= Op.SRem) || (op >= Op.FpToSI && op <= Op.FpToUISat)) return type.element.bits > 64;
  return (op === Op.SIToFp || op === Op.UIToFp) && args[0].type.element.bits > 64;
}

export function expandWideArithmetic(fn: Func): void {
  expandAll(fn, isWideArithmetic, (builder, value) => {
    const { op, type, args } = value;
    if (type.element.kind === Kind.Quad || args[0].type.element.kind === Kind.Quad) {
      throw fn.error("fp128 arithmetic is not supported", value);
    }
    if (type.kind !== Kind.Vector) return expandScalar(builder, op, type, args);
    const elementsAt = (i: number): Value[] => mapped(args, (arg) => extractMember(builder, arg, i));
    return assemble(builder, type, (i) => expandScalar(builder, op, type.element, elementsAt(i)));
  });
}

function expandScalar(builder: Builder, op: Op, type: Type, [a, b]: Value[]): Value {
  switch (op) {
    case Op.UDiv:
      return divide(builder, a, b).quotient;
    case Op.URem:
      return divide(builder, a, b).remainder;
    case Op.SDiv:
    case Op.SRem: {
      const { quotient, remainder } = divide(builder, builder.unary(Op.Abs, a), builder.unary(Op.Abs, b));
      if (op === Op.SRem) return negateIf(builder, isNegative(builder, a), remainder);
      return negateIf(builder, isNegative(builder, builder.binary(Op.Xor, a, b)), quotient);
    }
    case Op.UIToFp:
      return unsignedToFloat(builder, a, type);
    case Op.SIToFp: {
      const magnitude = unsignedToFloat(builder, builder.unary(Op.Abs, a), type);
      return builder.select(isNegative(builder, a), builder.unary(Op.FNeg, magnitude), magnitude);
    }
    default:
      return floatToInteger(builder, op, a.type.bits === 16 ? builder.convert(Op.FpExt, a, F32) : a, type);
  }
}

function isNegative(builder: Builder, value: Value): Value {
  return builder.icmp(IntPredicate.Slt, value, builder.fn.constant(value.type, 0));
}

function negateIf(builder: Builder, condition: Value, value: Value): Value {
  return builder.select(condition, builder.binary(Op.Sub, builder.fn.constant(value.type, 0), value), value);
}

function leadingZeros(builder: Builder, value: Value): Value {
  return resize(builder, builder.unary(Op.Ctlz, value), I32);
}

/**
 * Long division, a bit a turn, from the dividend's highest set bit. The dividend leaves one variable at the top as the
 * quotient enters it at the bottom. After k turns the remainder has k bits at most, so doubling it loses none.
 */
function divide(builder: Builder, dividend: Value, divisor: Value): { quotient: Value; remainder: Value } {
  const fn = builder.fn;
  const type = dividend.type;
  const skipped = leadingZeros(builder, builder.binary(Op.Or, dividend, fn.constant(type, 1)));
  const start = [builder.binary(Op.Shl, dividend, resize(builder, skipped, type)), fn.constant(type, 0), skipped];
  const [quotient, remainder] = emitLoop(builder, start, ([digits, rest, done]) => {
    const nextBit = shiftBy(builder, Op.LShr, digits, type.bits - 1);
    const trial = builder.binary(Op.Or, shiftBy(builder, Op.Shl, rest, 1), nextBit);
    const fits = builder.icmp(IntPredicate.Uge, trial, divisor);
    const next = [
      builder.binary(Op.Or, shiftBy(builder, Op.Shl, digits, 1), resize(builder, fits, type)),
      builder.select(fits, builder.binary(Op.Sub, trial, divisor), trial),
      builder.binary(Op.Add, done, fn.i32(1)),
    ];
    return { next, again: builder.icmp(IntPredicate.Ne, next[2], fn.i32(type.bits)) };
  });
  return { quotient, remainder };
}

/** Converts the top 64 significant bits, with the lowest set if any below them is, which rounds the same; then scales. */
function unsignedToFloat(builder: Builder, value: Value, to: Type): Value {
  const fn = builder.fn;
  const excess = builder.binary(Op.Sub, fn.i32(value.type.bits - 64), leadingZeros(builder, value));
  const dropped = builder.binary(Op.SMax, excess, fn.i32(0));
  const amount = resize(builder, dropped, value.type);
  const top = builder.binary(Op.LShr, value, amount);
  const inexact = builder.icmp(IntPredicate.Ne, builder.binary(Op.Shl, top, amount), value);
  const sticky = builder.binary(Op.Or, resize(builder, top, I64), resize(builder, inexact, I64));
  return builder.binary(Op.Ldexp, builder.convert(Op.UIToFp, sticky, to), dropped);
}

/** Shifts the significand by the exponent. */
function floatToInteger(builder: Builder, op: Op, value: Value, to: Type): Value {
  const fn = builder.fn;
  const [fractionBits, bias] = value.type === F64 ? [52, 1023] : [23, 127];
  const bits = toInteger(builder, value);
  const one = 1n << BigInt(fractionBits);
  const fraction = builder.binary(Op.And, bits, fn.bigConstant(bits.type, one - 1n));
  const significand = builder.binary(Op.Or, fraction, fn.bigConstant(bits.type, one));
  const field = resize(builder, shiftBy(builder, Op.LShr, bits, fractionBits), I32);
  const exponent = builder.binary(Op.Sub, builder.binary(Op.And, field, fn.i32(2 * bias + 1)), fn.i32(bias));

  const clamp = (amount: Value, most: number): Value =>
    builder.binary(Op.SMin, builder.binary(Op.SMax, amount, fn.i32(0)), fn.i32(most));
  const down = clamp(builder.binary(Op.Sub, fn.i32(fractionBits), exponent), fractionBits + 1);
  const up = clamp(builder.binary(Op.Sub, exponent, fn.i32(fractionBits)), to.bits - 1);
  const whole = builder.binary(Op.LShr, significand, resize(builder, down, bits.type));
  const magnitude = builder.binary(Op.Shl, resize(builder, whole, to), resize(builder, up, to));
  if (op === Op.FpToUI) return magnitude;
  const negative = isNegative(builder, bits);
  if (op === Op.FpToSI) return negateIf(builder, negative, magnitude);

  const signed = op === Op.FpToSISat;
  const valueBits = signed ? to.bits - 1 : to.bits;
  const greatest = fn.bigConstant(to, (1n << BigInt(valueBits)) - 1n);
  const least = fn.bigConstant(to, signed ? 1n << BigInt(valueBits) : 0n);
  // An infinity's exponent is one more than the bias, and it is too large for any width.
  const tooLarge = builder.icmp(IntPredicate.Sge, exponent, fn.i32(Math.min(valueBits, bias + 1)));
  const inRange = signed ? negateIf(builder, negative, magnitude) : builder.select(negative, least, magnitude);
  const saturated = builder.select(tooLarge, builder.select(negative, least, greatest), inRange);
  return builder.select(builder.fcmp(FloatPredicate.Uno, value, value), fn.constant(to, 0), saturated);
}
