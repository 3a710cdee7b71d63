/** Between numbers and the integer constants that hold floats in lowered code. */
import { Op } from "../../ir/ops.ts";
import { Kind, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import {
  BFLOAT,
  bf16FromBits,
  bf16ToBits,
  DOUBLE,
  f16FromBits,
  f16ToBits,
  f32FromBits,
  f32ToBits,
  f64FromWords,
  f64High,
  f64Low,
  type FloatFormat,
  HALF,
  SINGLE,
} from "../../support/float.ts";
import type { FoldingBuilder } from "./builder.ts";

export function formatOf(type: Type): FloatFormat {
  return type.kind === Kind.Float
    ? SINGLE
    : type.kind === Kind.Double
      ? DOUBLE
      : type.kind === Kind.Half
        ? HALF
        : BFLOAT;
}

/** The number that a constant holds; NaN for any other value as well. */
export function floatOf(value: Value, type: Type): number {
  if (value.op !== Op.Const) return NaN;
  if (type.kind === Kind.Float) return f32FromBits(value.imm);
  if (type.kind === Kind.Double) return f64FromWords(value.imm, value.imm2);
  return type.kind === Kind.Half ? f16FromBits(value.imm & 0xffff) : bf16FromBits(value.imm & 0xffff);
}

/** The nearest constant of the type. */
export function floatConstant(b: FoldingBuilder, type: Type, number: number): Value {
  if (type.kind === Kind.Float) return b.i32(f32ToBits(number));
  if (type.kind === Kind.Double) return b.i64(f64Low(number), f64High(number));
  return b.i32(type.kind === Kind.Half ? f16ToBits(number) : bf16ToBits(number));
}

/** The sign bit's place in the last word. */
export function signMask(type: Type): number {
  return 1 << (type.bits - 1);
}
