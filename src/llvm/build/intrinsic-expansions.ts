/** Generic intrinsics that have no operation of their own, built from those that exist. */
import { Flag, IntPredicate, Op } from "../../ir/ops.ts";
import { F16, I1, I16, I32, I64, Kind, type Type, VOID } from "../../ir/types.ts";
import { constantBits, type Value } from "../../ir/value.ts";
import type { CallSite } from "./calls.ts";
import type { FunctionBuilder } from "./function-builder.ts";
import {
  addRules,
  constantArgument,
  CONSTRAINED,
  floats,
  ints,
  pointers,
  type Rule,
  type Rules,
  same,
  shaped,
  takes,
} from "./intrinsic-rules.ts";

// prettier-ignore
export function addExpansions(table: Rules): void {
  addRules(table, (rule: Rule) => rule, {
    "expect expect.with.probability annotation ptr.annotation ssa.copy": firstArgument,
    "launder.invariant.group strip.invariant.group": firstArgument,
    "arithmetic.fence": same(Op.Freeze, 1, floats),
    "invariant.start": (builder, { result }) => builder.undef(result),
    "is.constant": (builder, { args }) => builder.fn.bool(args[0]?.op === Op.Const),
    "allow.runtime.check allow.ubsan.check": (builder) => builder.fn.bool(true),
    "amdgcn.iglp.opt amdgcn.s.prefetch.data amdgcn.s.buffer.prefetch.data": () => null,
    "read_register read_volatile_register": readExec,
    objectsize: unknownSize,
    ptrmask: maskPointer,
    powi: integerPower,
    "convert.to.fp16": toHalfBits,
    "convert.from.fp16": fromHalfBits,
    stepvector: stepVector,
    sincos: sineAndCosine,
    "vector.reverse": reverseVector,
    "vector.extract": extractVector,
    "returnaddress frameaddress": unknownAddress,
    "get.fpmode": floatMode,
    ubsantrap: (builder) => builder.intrinsic("trap", VOID, []),
  });
  addRules(table, roundToInteger, { "lround llround": Op.Round, "lrint llrint": Op.Rint });
  addRules(table, shiftSaturating, { "ushl.sat": false, "sshl.sat": true });
  for (const [prefix, signed] of [["u", false], ["s", true]] as const) {
    addRules(table, (saturate) => fixedPoint(Op.Mul, signed, saturate), { "mul.fix": false, "mul.fix.sat": true }, prefix);
    addRules(table, (saturate) => fixedPoint(Op.SDiv, signed, saturate), { "div.fix": false, "div.fix.sat": true }, prefix);
  }
  addRules(table, masked, { "load gather": Op.Load, "store scatter": Op.Store }, "masked.");

  // Nothing can observe an exception or change the rounding, so the constrained forms mean what the plain ones do.
  addRules(table, (op) => same(op, 2, floats), {
    fadd: Op.FAdd, fsub: Op.FSub, fmul: Op.FMul, fdiv: Op.FDiv, frem: Op.FRem,
  }, CONSTRAINED);
  addRules(table, conversion, {
    fptrunc: Op.FpTrunc, fpext: Op.FpExt, fptosi: Op.FpToSI, fptoui: Op.FpToUI, sitofp: Op.SIToFp, uitofp: Op.UIToFp,
  }, CONSTRAINED);
}

/** LangRef asks for null where the address cannot be told, and any function may have been inlined. */
function unknownAddress(builder: FunctionBuilder, { result }: CallSite): Value | undefined {
  return result.kind === Kind.Pointer ? builder.fn.constant(result, 0) : undefined;
}

/** Older device libraries find the active lanes in this way. No other register has a meaning that the IR could rely on. */
function readExec(builder: FunctionBuilder, { result, metadata }: CallSite): Value {
  const name = String(metadata()?.[0]);
  if (!/^exec(_lo|_hi)?$/.test(name) || (result !== I32 && result !== I64))
    throw builder.error(`reading the register '${name}' as ${result.toString()} is not supported`);
  const lanes = builder.intrinsic("amdgcn.ballot", I64, [builder.fn.bool(true)]);
  const wanted = name === "exec_hi" ? builder.binary(Op.LShr, lanes, builder.integer(I64, 32)) : lanes;
  return builder.resize(wanted, result, false);
}

/** The fields of GCN's MODE register that concern floats: rounding, denormals, clamping, IEEE mode and exceptions. */
function floatMode(builder: FunctionBuilder): Value {
  const WHOLE_MODE_REGISTER = (31 << 11) | 1;
  const mode = builder.intrinsic("amdgcn.s.getreg", I32, [builder.fn.i32(WHOLE_MODE_REGISTER)]);
  return builder.binary(Op.And, mode, builder.fn.i32(0x7f3ff));
}

function firstArgument(_builder: FunctionBuilder, { args }: CallSite): Value | undefined {
  return args[0];
}

function conversion(op: Op): Rule {
  return (builder, { args, result }) => (args.length === 1 ? builder.llvmCast(op, args[0], result, 0) : undefined);
}

/** The answer that promises nothing: 0 when the least size is asked for, and otherwise -1. */
function unknownSize(builder: FunctionBuilder, { args, result }: CallSite): Value | undefined {
  return args.length >= 2 && ints(result) ? builder.integer(result, constantArgument(builder, args[1]) - 1) : undefined;
}

/** An offset from the pointer, not a cast from an integer, so that it still shows which object it points into. */
function maskPointer(builder: FunctionBuilder, site: CallSite): Value | undefined {
  const { args, result } = site;
  if (!takes(site, 2, pointers, 1) || !shaped(args[1], ints, result)) return undefined;
  const types = builder.fn.types;
  const bits = builder.convert(Op.PtrToInt, args[0], types.like(result, types.offset(result.element)));
  const kept = builder.binary(Op.And, bits, builder.resize(args[1], bits.type, false));
  return builder.ptrAdd(args[0], builder.binary(Op.Sub, kept, bits));
}

function integerPower(builder: FunctionBuilder, site: CallSite): Value | undefined {
  const { args, result } = site;
  if (!takes(site, 2, floats, 1) || args[1].type.kind !== Kind.Int) return undefined;
  const flags = site.flags & Flag.FastMath;
  const [base, exponent] = args;
  if (exponent.op === Op.Const)
    return constantPower(builder, base, BigInt.asIntN(exponent.type.bits, constantBits(exponent)), flags);
  const scalar = builder.convert(Op.SIToFp, exponent, result.element);
  const count = result.kind === Kind.Vector ? builder.splat(result, scalar) : scalar;
  const magnitude = builder.binary(Op.Pow, builder.unary(Op.FAbs, base), count, flags);
  const signed = builder.select(
    builder.resize(exponent, I1, false),
    builder.binary(Op.CopySign, magnitude, base),
    magnitude,
  );
  return builder.select(
    builder.icmp(IntPredicate.Eq, exponent, builder.integer(exponent.type, 0)),
    one(builder, result),
    signed,
  );
}

function one(builder: FunctionBuilder, type: Type): Value {
  return builder.convert(Op.SIToFp, builder.integer(builder.fn.types.like(type, I32), 1), type);
}

/** By squaring. */
function constantPower(builder: FunctionBuilder, base: Value, exponent: bigint, flags: number): Value {
  let product: Value | null = null;
  let square = base;
  for (let left = exponent < 0n ? -exponent : exponent; left > 0n; left >>= 1n) {
    if (left & 1n) product = product === null ? square : builder.binary(Op.FMul, product, square, flags);
    if (left > 1n) square = builder.binary(Op.FMul, square, square, flags);
  }
  if (product === null) return one(builder, base.type);
  return exponent > 0n ? product : builder.binary(Op.FDiv, one(builder, base.type), product, flags);
}

function toHalfBits(builder: FunctionBuilder, { args }: CallSite): Value | undefined {
  return args.length === 1
    ? builder.convert(Op.Bitcast, builder.llvmCast(Op.FpTrunc, args[0], F16, 0), I16)
    : undefined;
}

function fromHalfBits(builder: FunctionBuilder, { args, result }: CallSite): Value | undefined {
  return args.length === 1
    ? builder.llvmCast(Op.FpExt, builder.llvmCast(Op.Bitcast, args[0], F16, 0), result, 0)
    : undefined;
}

function stepVector(builder: FunctionBuilder, { result }: CallSite): Value | undefined {
  if (result.kind !== Kind.Vector || !ints(result)) return undefined;
  return builder.aggregate(
    result,
    Array.from({ length: result.length }, (_, i) => builder.integer(result.element, i)),
  );
}

function sineAndCosine(builder: FunctionBuilder, { args, result, flags }: CallSite): Value | undefined {
  if (args.length !== 1 || !floats(args[0].type)) return undefined;
  const sine = builder.llvmInsertValue(
    builder.undef(result),
    builder.unary(Op.Sin, args[0], flags & Flag.FastMath),
    [0],
  );
  return builder.llvmInsertValue(sine, builder.unary(Op.Cos, args[0], flags & Flag.FastMath), [1]);
}

function pickElements(builder: FunctionBuilder, vector: Value, count: number, pick: (i: number) => number): Value {
  const mask = Array.from({ length: count }, (_, i) => builder.fn.i32(pick(i)));
  return builder.llvmShuffle(
    vector,
    builder.undef(vector.type),
    builder.aggregate(builder.fn.types.vector(I32, count), mask),
  );
}

function reverseVector(builder: FunctionBuilder, site: CallSite): Value | undefined {
  const { length } = site.result;
  if (!takes(site, 1, (type) => type.kind === Kind.Vector)) return undefined;
  return pickElements(builder, site.args[0], length, (i) => length - 1 - i);
}

function extractVector(builder: FunctionBuilder, { args, result }: CallSite): Value | undefined {
  if (args.length !== 2 || result.kind !== Kind.Vector) return undefined;
  const first = constantArgument(builder, args[1]);
  if (first < 0 || first + result.length > args[0].type.length) return undefined;
  return pickElements(builder, args[0], result.length, (i) => first + i);
}

function roundToInteger(op: Op): Rule {
  return (builder, { args, result }) =>
    args.length === 1 && ints(result) && shaped(args[0], floats, result)
      ? builder.convert(Op.FpToSI, builder.unary(op, args[0]), result)
      : undefined;
}

function bigInteger(builder: FunctionBuilder, type: Type, value: bigint): Value {
  const scalar = builder.fn.bigConstant(type.element, value);
  return type.kind === Kind.Vector ? builder.splat(type, scalar) : scalar;
}

function greatest(bits: number, signed: boolean): bigint {
  return (1n << BigInt(signed ? bits - 1 : bits)) - 1n;
}

/** Bits were lost if shifting back does not restore the operand. */
function shiftSaturating(signed: boolean): Rule {
  return (builder, site) => {
    if (!takes(site, 2, ints)) return undefined;
    const type = site.result;
    const bits = type.element.bits;
    const [value, count] = site.args;
    const shifted = builder.binary(Op.Shl, value, count);
    const restored = builder.binary(signed ? Op.AShr : Op.LShr, shifted, count);
    let limit = bigInteger(builder, type, greatest(bits, signed));
    if (signed) limit = builder.binary(Op.Xor, limit, builder.binary(Op.AShr, value, builder.integer(type, bits - 1)));
    return builder.select(builder.icmp(IntPredicate.Eq, restored, value), shifted, limit);
  };
}

/** Computes exactly in twice the width, and rounds down. `op` is `Mul` or `SDiv`. */
function fixedPoint(op: Op, signed: boolean, saturate: boolean): Rule {
  return (builder, site) => {
    if (!takes(site, 3, ints, 2)) return undefined;
    const { args, result } = site;
    const bits = result.element.bits;
    const places = constantArgument(builder, args[2]);
    if (places >>> 0 > (signed ? bits - 1 : bits)) return undefined;
    const wide = builder.fn.types.like(result, builder.fn.types.int(2 * bits));
    const [a, b] = [builder.resize(args[0], wide, signed), builder.resize(args[1], wide, signed)];
    const scale = builder.integer(wide, places);
    let exact =
      op === Op.Mul
        ? builder.binary(signed ? Op.AShr : Op.LShr, builder.binary(Op.Mul, a, b), scale)
        : divideDown(builder, builder.binary(Op.Shl, a, scale), b, signed);
    if (saturate)
      exact = builder.binary(signed ? Op.SMin : Op.UMin, exact, bigInteger(builder, wide, greatest(bits, signed)));
    if (saturate && signed) exact = builder.binary(Op.SMax, exact, bigInteger(builder, wide, ~greatest(bits, true)));
    return builder.resize(exact, result, signed);
  };
}

function divideDown(builder: FunctionBuilder, a: Value, b: Value, signed: boolean): Value {
  const quotient = builder.binary(signed ? Op.SDiv : Op.UDiv, a, b);
  if (!signed) return quotient;
  const inexact = builder.icmp(IntPredicate.Ne, builder.binary(Op.Mul, quotient, b), a);
  const negative = builder.icmp(IntPredicate.Slt, builder.binary(Op.Xor, a, b), builder.integer(a.type, 0));
  return builder.binary(Op.Sub, quotient, builder.resize(builder.binary(Op.And, inexact, negative), a.type, false));
}

/**
 * One access under a branch for each element. The arguments are a store's value, the pointer or pointers, until LLVM 22
 * an alignment, the mask, and what a load gives where the mask is clear.
 */
function masked(op: Op): Rule {
  return (builder, { args, attributes }) => {
    if (args.length !== 3 && args.length !== 4) return undefined;
    const place = op === Op.Load ? 0 : 1;
    const address = args[place];
    const [data, mask] =
      op === Op.Load ? [args[args.length - 1], args[args.length - 2]] : [args[0], args[args.length - 1]];
    const { element, length } = data.type;
    const scattered = address.type.kind === Kind.Vector;
    if (data.type.kind !== Kind.Vector || mask.type !== builder.fn.types.like(data.type, I1)) return undefined;
    if (!pointers(address.type) || element.bits % 8 !== 0) return undefined;
    if (scattered && address.type.length !== length) return undefined;
    const given = args.length === 4 ? constantArgument(builder, args[place + 1]) : attributes[place].align || 1;
    const align = builder.alignment(given, element);
    const member = (vector: Value, i: number): Value =>
      vector.op === Op.Aggregate ? vector.args[i] : builder.llvmExtractElement(vector, builder.fn.i32(i));
    let loaded: Value | null = op === Op.Load ? data : null;
    for (let i = 0; i < length; i++) {
      const before = loaded;
      loaded = builder.when(member(mask, i), before, () => {
        const offset = scattered ? 0 : i * element.storeSize;
        const bytes = builder.integer(builder.fn.types.offset(address.type.element), offset);
        const pointer = scattered ? member(address, i) : builder.ptrAdd(address, bytes);
        const access = builder.access(pointer, element, offset === 0 ? align : Math.min(align, offset & -offset));
        if (before === null) return builder.emit(op, VOID, [pointer, member(data, i)], 0, 0, access);
        return builder.llvmInsertElement(before, builder.emit(op, element, [pointer], 0, 0, access), builder.fn.i32(i));
      });
    }
    return op === Op.Load ? loaded : null;
  };
}
