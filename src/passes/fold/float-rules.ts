/**
 * Rules for floats, under the terms of `word-rules.ts`. None changes a result, other than a NaN's payload, unless a
 * flag allows it. Constants are left alone where a NaN is involved, or a denormal that the mode might flush.
 */
import { Flag, FloatPredicate, Op, swapPredicate } from "../../ir/ops.ts";
import { F32, F64, I1, I32, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { ldexp, roundEven, roundTo, Rounding } from "../../support/float.ts";
import type { FoldingBuilder } from "./builder.ts";
import { relate } from "./evaluate.ts";
import { floatConstant, floatOf, formatOf, signMask } from "./float-constants.ts";

/** The number in a constant, or NaN if it is not one that can be computed with here. */
function usable(b: FoldingBuilder, value: Value, type: Type): number {
  return value.op === Op.Const ? unlessFlushed(b, floatOf(value, type), type) : NaN;
}

function unlessFlushed(b: FoldingBuilder, number: number, type: Type): number {
  return number !== 0 && Math.abs(number) < formatOf(type).minNormal && !b.keepsDenormals(type) ? NaN : number;
}

function result(b: FoldingBuilder, type: Type, exact: number): Value | null {
  if (Number.isNaN(unlessFlushed(b, exact, type))) return null;
  return floatConstant(b, type, roundTo(formatOf(type), exact, Rounding.NearestEven));
}

/** A double holds over twice the digits of the narrower formats, so rounding these results again is harmless. */
function evaluate(op: Op, x: number, y: number): number {
  switch (op) {
    case Op.FAdd:
      return x + y;
    case Op.FSub:
      return x - y;
    case Op.FMul:
      return x * y;
    case Op.FMin:
      return Math.min(x, y);
    case Op.FMax:
      return Math.max(x, y);
    case Op.Floor:
      return Math.floor(x);
    case Op.Ceil:
      return Math.ceil(x);
    case Op.FTrunc:
      return Math.trunc(x);
    case Op.Rint:
      return roundEven(x);
    case Op.Canonicalize:
      return x;
    default:
      return NaN;
  }
}

function is(value: Value, op: Op, type: Type): boolean {
  return value.op === op && value.type === type;
}

export function foldFloatOperation(b: FoldingBuilder, op: Op, type: Type, args: Value[], flags: number): Value | null {
  const x = args[0];
  const y = args[args.length - 1];
  if (op === Op.FNeg || op === Op.FAbs) return foldSign(b, op, type, x);
  if (x.op === Op.Const && y.op === Op.Const && args.length < 3) {
    const number = usable(b, x, type);
    const folded = result(b, type, op === Op.Ldexp ? ldexp(number, y.imm) : evaluate(op, number, usable(b, y, type)));
    if (folded !== null) return folded;
  }
  switch (op) {
    case Op.FAdd:
      if (y.op === Op.Undef || (addsNothing(floatOf(y, type), flags) && passesThrough(b, x, type))) return x;
      if (is(y, Op.FNeg, type)) return b.emit(Op.FSub, type, [x, y.args[0]], flags);
      return is(x, Op.FNeg, type) ? b.emit(Op.FSub, type, [y, x.args[0]], flags) : null;
    case Op.FSub:
      if (y.op === Op.Const) return b.emit(Op.FAdd, type, [x, b.emit(Op.FNeg, type, [y])], flags);
      if (addsNothing(floatOf(x, type), flags) && passesThrough(b, y, type)) return b.emit(Op.FNeg, type, [y]);
      return is(y, Op.FNeg, type) ? b.emit(Op.FAdd, type, [x, y.args[0]], flags) : null;
    case Op.FMul:
      return foldProduct(b, type, x, y, flags);
    case Op.Fma:
    case Op.FMad:
      return foldMultiplyAdd(b, op, type, args, flags);
    case Op.Ldexp:
      return y.op === Op.Const && y.imm === 0 && passesThrough(b, x, type) ? x : null;
    case Op.Canonicalize:
      return isCanonical(b, x, type, CANONICAL_DEPTH) ? x : null;
    default:
      return null;
  }
}

/**
 * Whether an operation that leaves numbers as they are may be dropped. It need not quiet a NaN, but once the code is
 * lowered a minimum may be counting on that.
 */
function passesThrough(b: FoldingBuilder, x: Value, type: Type): boolean {
  return (b.keepsDenormals(type) && !b.fn.lowered) || isCanonical(b, x, type, CANONICAL_DEPTH);
}

function addsNothing(addend: number, flags: number): boolean {
  return addend === 0 && (Object.is(addend, -0) || (flags & Flag.NoSignedZeros) !== 0);
}

function foldSign(b: FoldingBuilder, op: Op, type: Type, x: Value): Value | null {
  if (x.op === Op.Const) {
    const sign = signMask(type);
    const top = type === F64 ? x.imm2 : x.imm;
    const changed = op === Op.FNeg ? top ^ sign : top & ~sign;
    return type === F64 ? b.i64(x.imm, changed) : b.i32(changed);
  }
  if (op === Op.FNeg) return is(x, Op.FNeg, type) ? x.args[0] : x.op === Op.Undef ? x : null;
  return is(x, Op.FNeg, type) || is(x, Op.FAbs, type) ? b.emit(Op.FAbs, type, [x.args[0]]) : null;
}

/** The operands of a product, with a negation cancelled or moved into a constant; null if there is none such. */
function cancelSigns(b: FoldingBuilder, type: Type, x: Value, y: Value): Value[] | null {
  if (!is(x, Op.FNeg, type) || (y.op !== Op.Const && !is(y, Op.FNeg, type))) return null;
  return [x.args[0], b.emit(Op.FNeg, type, [y])];
}

function foldProduct(b: FoldingBuilder, type: Type, x: Value, y: Value, flags: number): Value | null {
  if (y.op === Op.Undef) return x;
  const factor = floatOf(y, type);
  if (Math.abs(factor) === 1 && passesThrough(b, x, type)) return factor === 1 ? x : b.emit(Op.FNeg, type, [x]);
  const operands = cancelSigns(b, type, x, y);
  return operands === null ? null : b.emit(Op.FMul, type, operands, flags);
}

function foldMultiplyAdd(b: FoldingBuilder, op: Op, type: Type, args: Value[], flags: number): Value | null {
  const x = args[0];
  const y = args[1];
  const addend = args[2];
  if (y.op === Op.Undef) return addend;
  if (op === Op.FMad && !b.flushesDenormals(type)) return null;
  const factor = floatOf(y, type);
  if (Math.abs(factor) === 1) return b.emit(factor === 1 ? Op.FAdd : Op.FSub, type, [addend, x], flags);
  if (addend.op === Op.Undef || Object.is(floatOf(addend, type), -0)) return b.emit(Op.FMul, type, [x, y], flags);
  const operands = cancelSigns(b, type, x, y);
  return operands === null ? null : b.emit(op, type, [operands[0], operands[1], addend], flags);
}

const CANONICAL_DEPTH = 4;

/** It is no signalling NaN, nor a denormal that the mode would flush. */
function isCanonical(b: FoldingBuilder, value: Value, type: Type, depth: number): boolean {
  const { op, args } = value;
  if (op === Op.Const) return !Number.isNaN(usable(b, value, type));
  if (op === Op.Undef) return true;
  if (depth === 0) return false;
  if (op === Op.Select) return isCanonical(b, args[1], type, depth - 1) && isCanonical(b, args[2], type, depth - 1);
  if (value.type !== type) return false;
  if (op === Op.FNeg || op === Op.FAbs) return isCanonical(b, args[0], type, depth - 1);
  if (op === Op.FMin || op === Op.FMax) {
    if (b.mode.ieee && (b.features.minMaxFlush || b.keepsDenormals(type))) return true;
    return isCanonical(b, args[0], type, depth - 1) && isCanonical(b, args[1], type, depth - 1);
  }
  if (op === Op.Intrinsic) return value.intrinsic.name === "amdgcn.div.fixup";
  return op >= Op.FAdd && op <= Op.UIToFp;
}

export function foldFloatTest(
  b: FoldingBuilder,
  op: Op,
  type: Type,
  args: Value[],
  flags: number,
  imm: number,
): Value | null {
  if (op === Op.IsFpClass) return imm === 0 || imm === 0x3ff ? b.fn.bool(imm !== 0) : null;
  if (imm === FloatPredicate.False || imm === FloatPredicate.True) return b.fn.bool(imm === FloatPredicate.True);
  const x = args[0];
  const y = args[1];
  if (y.op !== Op.Const) return null;
  const right = usable(b, y, type);
  if (Number.isNaN(right)) return null;
  const left = usable(b, x, type);
  if (!Number.isNaN(left)) return b.fn.bool((imm & relate(left, right)) !== 0);
  if (!is(x, Op.FNeg, type)) return null;
  return b.emit(Op.FCmp, I1, [x.args[0], floatConstant(b, type, 0 - right)], flags, swapPredicate(imm), type);
}

export function foldConversion(b: FoldingBuilder, op: Op, to: Type, x: Value, from: Type): Value | null {
  if (op === Op.SIToFp || op === Op.UIToFp) {
    if (x.op === Op.Const) return result(b, to, op === Op.SIToFp ? x.imm : x.imm >>> 0);
    if (x.op !== Op.Select || x.args[1].op !== Op.Const || x.args[2].op !== Op.Const || to !== F32) return null;
    return b.select(x.args[0], b.emit(op, to, [x.args[1]], 0, 0, from), b.emit(op, to, [x.args[2]], 0, 0, from));
  }
  if (x.op === Op.Const) {
    const number = usable(b, x, from);
    if (to !== I32) return result(b, to, number);
    if (Number.isNaN(number)) return null;
    const least = op === Op.FpToSI ? -(2 ** 31) : 0;
    return b.i32(Math.min(Math.max(Math.trunc(number), least), least + 0xffffffff));
  }
  const undoes = op === Op.FpTrunc && is(x, Op.FpExt, from) && x.operandType === to;
  return undoes && isCanonical(b, x.args[0], to, CANONICAL_DEPTH) && b.keepsDenormals(from) ? x.args[0] : null;
}
