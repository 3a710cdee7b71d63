/** The numbers that bitcode gives to blocks, operations and flags. Those of records are beside the code that reads them. */
import { Linkage } from "../../ir/module.ts";
import { AtomicOp, Flag, IntPredicate, Op } from "../../ir/ops.ts";
import type { Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { NO_SIGNED_OFFSET_WRAP } from "../build/element-address.ts";
import type { FunctionBuilder } from "../build/function-builder.ts";

export const enum BlockId {
  Module = 8,
  AttributeLists = 9,
  AttributeGroups = 10,
  Constants = 11,
  Function = 12,
  ValueNames = 14,
  Metadata = 15,
  Attachments = 16,
  Types = 17,
  MetadataKinds = 22,
  Strings = 23,
  SyncScopes = 26,
}

// prettier-ignore
const INT_BINARY: readonly Op[] = [
  Op.Add, Op.Sub, Op.Mul, Op.UDiv, Op.SDiv, Op.URem, Op.SRem, Op.Shl, Op.LShr, Op.AShr, Op.And, Op.Or, Op.Xor,
];
const FLOAT_BINARY: readonly (Op | undefined)[] = [Op.FAdd, Op.FSub, Op.FMul, undefined, Op.FDiv, undefined, Op.FRem];
// prettier-ignore
const CASTS: readonly Op[] = [
  Op.Trunc, Op.ZExt, Op.SExt, Op.FpToUI, Op.FpToSI, Op.UIToFp, Op.SIToFp, Op.FpTrunc, Op.FpExt,
  Op.PtrToInt, Op.IntToPtr, Op.Bitcast, Op.AddrSpaceCast, Op.PtrToInt,
];
const FIRST_INT_PREDICATE = 32;
// prettier-ignore
const INT_PREDICATES: readonly IntPredicate[] = [
  IntPredicate.Eq, IntPredicate.Ne, IntPredicate.Ugt, IntPredicate.Uge, IntPredicate.Ult, IntPredicate.Ule,
  IntPredicate.Sgt, IntPredicate.Sge, IntPredicate.Slt, IntPredicate.Sle,
];
// prettier-ignore
const ATOMIC_OPS: readonly AtomicOp[] = [
  AtomicOp.Exchange, AtomicOp.Add, AtomicOp.Sub, AtomicOp.And, AtomicOp.Nand, AtomicOp.Or, AtomicOp.Xor,
  AtomicOp.SMax, AtomicOp.SMin, AtomicOp.UMax, AtomicOp.UMin, AtomicOp.FAdd, AtomicOp.FSub, AtomicOp.FMax, AtomicOp.FMin,
  AtomicOp.IncrementWrap, AtomicOp.DecrementWrap, AtomicOp.SubConditional, AtomicOp.SubSaturate,
  AtomicOp.FMaximum, AtomicOp.FMinimum,
];

function known<Meaning>(builder: FunctionBuilder, table: readonly (Meaning | undefined)[], code: number): Meaning {
  const meaning = table[code];
  if (meaning === undefined) throw builder.error(`the bitcode has an operation numbered ${code}, which is unknown`);
  return meaning;
}

/** Bit 0 is an old way of saying all; the rest are in the order of `Flag`. */
export function mathFlags(bits: number): number {
  return bits & 1 ? Flag.FastMath : ((bits >> 1) * Flag.NoNaNs) & Flag.FastMath;
}

function wrapFlags(bits: number): number {
  return (bits & 1 ? Flag.NoUnsignedWrap : 0) | (bits & 2 ? Flag.NoSignedWrap : 0);
}

export function addressFlags(bits: number): number {
  return (bits & 1 ? Flag.InBounds : 0) | (bits & 2 ? NO_SIGNED_OFFSET_WRAP : 0) | (bits & 4 ? Flag.NoUnsignedWrap : 0);
}

export function binary(builder: FunctionBuilder, code: number, a: Value, b: Value, bits: number): Value {
  if (a.type.element.isFloat) return builder.llvmBinary(known(builder, FLOAT_BINARY, code), a, b, mathFlags(bits));
  const op = known(builder, INT_BINARY, code);
  const flags =
    op <= Op.Mul || op === Op.Shl ? wrapFlags(bits) : (bits & 1) * (op === Op.Or ? Flag.Disjoint : Flag.Exact);
  return builder.llvmBinary(op, a, b, flags);
}

export function cast(builder: FunctionBuilder, code: number, value: Value, to: Type, bits: number): Value {
  const op = known(builder, CASTS, code);
  const onFloats = op === Op.FpTrunc || op === Op.FpExt;
  const flags = op === Op.Trunc ? wrapFlags(bits) : onFloats ? mathFlags(bits) : (bits & 1) * Flag.NonNegative;
  return builder.llvmCast(op, value, to, flags);
}

export function compare(builder: FunctionBuilder, code: number, a: Value, b: Value, bits: number): Value {
  if (code >>> 4 !== 0)
    return builder.llvmCompare(Op.ICmp, known(builder, INT_PREDICATES, code - FIRST_INT_PREDICATE), a, b, 0);
  // LLVM's bits are equal, greater, less and unordered.
  return builder.llvmCompare(Op.FCmp, ((code & 3) << 1) | ((code >> 2) & 1) | (code & 8), a, b, mathFlags(bits));
}

export function atomicOp(builder: FunctionBuilder, code: number): AtomicOp {
  return known(builder, ATOMIC_OPS, code);
}

/** An alignment is stored as one more than its logarithm, with 0 for none. */
export function alignment(code: number): number {
  return code <= 0 ? 0 : 2 ** Math.min(code - 1, 32);
}

export const COMMON_LINKAGE = 8;

export function linkage(code: number): Linkage {
  if (code === 3 || code === 9 || code === 13 || code === 14) return Linkage.Internal;
  if (code === 4 || code === 11 || code === 18 || code === 19) return Linkage.LinkOnce;
  if (code === 1 || code === 7 || code === COMMON_LINKAGE || code === 10 || code === 16 || code === 17)
    return Linkage.Weak;
  return code === 12 ? Linkage.AvailableExternally : Linkage.External;
}
