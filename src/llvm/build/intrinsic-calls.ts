/**
 * Turns calls of intrinsics into operations. A name is looked up without its type suffixes, and the call's own types are
 * checked instead, so an intrinsic may be undeclared or loosely mangled.
 */
import { findCommonIntrinsic, findIntrinsic, intrinsic } from "../../ir/intrinsics.ts";
import { Flag, Op } from "../../ir/ops.ts";
import { I1, I32, I64, Kind, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { CallSite } from "./calls.ts";
import type { FunctionBuilder } from "./function-builder.ts";
import { addExpansions } from "./intrinsic-expansions.ts";
import {
  addRules,
  constantArgument,
  CONSTRAINED,
  floats,
  ints,
  isWord,
  type Rule,
  type Rules,
  same,
  shaped,
} from "./intrinsic-rules.ts";
import { signatureTest } from "./intrinsic-signatures.ts";
import { addRetired, renameOnLegacyGcn } from "./retired-intrinsics.ts";

/** Builds one call. Null stands for no result. */
export type IntrinsicCall = (builder: FunctionBuilder, site: CallSite) => Value | null;

const TYPE_SUFFIX = /\.(?:(?:v\d+|a\d+)*(?:[ifu]\d+(?:i\d+)?|bf16|p\d\w*)|sl?_\w+|half|float|double|)$/;

let commonRules: Rules | undefined;
let rareRules: Rules | undefined;

export function isIntrinsicName(name: string): boolean {
  return name.startsWith("llvm.");
}

/** An unknown name is refused only when it is called. */
export function resolveIntrinsic(fullName: string, legacyGcn = false): IntrinsicCall {
  const name = fullName.slice("llvm.".length);
  const rule = findRule(legacyGcn ? renameOnLegacyGcn(name) : name);
  return (builder, site) => {
    if (rule === undefined) throw builder.error(`the intrinsic @${fullName} is unknown or not supported`);
    if (site.result !== VOID) builder.requireValueType(site.result);
    const value = rule(builder, site);
    if (value === undefined || (value === null ? VOID : value.type) !== site.result) {
      const types = site.args.map((each) => each.type.toString()).join(", ");
      throw builder.error(`@${fullName} is not supported with the type ${site.result.toString()} (${types})`);
    }
    return value;
  };
}

/** The common rules are searched first, so that the rest are seldom made. */
function findRule(mangled: string): Rule | undefined {
  const names = [mangled];
  for (let name = mangled; TYPE_SUFFIX.test(name);) names.push((name = name.replace(TYPE_SUFFIX, "")));
  const common = (commonRules ??= makeCommonRules());
  const rule = findFirst(names, (name) => common.get(name));
  if (rule !== undefined) return rule;
  const row = findFirst(names, findCommonIntrinsic) ?? findFirst(names, findIntrinsic);
  if (row !== undefined) {
    const fits = signatureTest(row.name);
    return (builder, site) =>
      fits(site) ? builder.emit(Op.Intrinsic, site.result, site.args, mathFlags(site), 0, row) : undefined;
  }
  const rare = findFirst(names, (name) => (rareRules ??= makeRareRules()).get(name));
  return rare ?? (mangled.startsWith(CONSTRAINED) ? findRule(mangled.slice(CONSTRAINED.length)) : undefined);
}

function findFirst<Found>(names: readonly string[], find: (name: string) => Found | undefined): Found | undefined {
  let found: Found | undefined;
  for (let i = 0; i < names.length && found === undefined; i++) found = find(names[i]);
  return found;
}

function makeRareRules(): Rules {
  const table: Rules = new Map();
  addExpansions(table);
  addRetired(table);
  return table;
}

function mathFlags(site: CallSite): number {
  return site.flags & Flag.FastMath;
}

// prettier-ignore
function makeCommonRules(): Rules {
  const table: Rules = new Map();
  addRules(table, (op) => same(op, 1, ints), { ctpop: Op.Ctpop, bitreverse: Op.BitReverse, bswap: Op.ByteSwap });
  addRules(table, (op) => same(op, 2, ints), {
    smin: Op.SMin, smax: Op.SMax, umin: Op.UMin, umax: Op.UMax,
    "uadd.sat": Op.UAddSat, "sadd.sat": Op.SAddSat, "usub.sat": Op.USubSat, "ssub.sat": Op.SSubSat,
  });
  addRules(table, (op) => same(op, 3, ints), { fshl: Op.FShl, fshr: Op.FShr });
  addRules(table, withPoisonEdge, { abs: Op.Abs, ctlz: Op.Ctlz, cttz: Op.Cttz });
  addRules(table, withOverflow, {
    "uadd.with.overflow": Op.UAddOverflow, "sadd.with.overflow": Op.SAddOverflow,
    "usub.with.overflow": Op.USubOverflow, "ssub.with.overflow": Op.SSubOverflow,
    "umul.with.overflow": Op.UMulOverflow, "smul.with.overflow": Op.SMulOverflow,
  });
  addRules(table, threeWay, { ucmp: Op.UCmp, scmp: Op.SCmp });
  addRules(table, (op) => same(op, 1, floats), {
    fabs: Op.FAbs, sqrt: Op.Sqrt, floor: Op.Floor, ceil: Op.Ceil, trunc: Op.FTrunc, round: Op.Round,
    "rint nearbyint roundeven": Op.Rint, exp: Op.Exp, exp2: Op.Exp2, exp10: Op.Exp10,
    log: Op.Log, log2: Op.Log2, log10: Op.Log10, sin: Op.Sin, cos: Op.Cos, canonicalize: Op.Canonicalize,
    "amdgcn.rcp": Op.Rcp, "amdgcn.rsq r600.recipsqrt.ieee": Op.Rsq, "amdgcn.sqrt": Op.SqrtApprox,
    "amdgcn.exp2": Op.Exp2Approx, "amdgcn.log": Op.Log2Approx, "amdgcn.sin": Op.SinTurns, "amdgcn.cos": Op.CosTurns,
    "amdgcn.fract": Op.Fract,
  });
  addRules(table, (op) => same(op, 2, floats), {
    copysign: Op.CopySign, pow: Op.Pow, minnum: Op.MinNum, maxnum: Op.MaxNum, minimum: Op.Minimum, maximum: Op.Maximum,
    minimumnum: Op.MinimumNum, maximumnum: Op.MaximumNum,
  });
  addRules(table, (op) => same(op, 3, floats), { fma: Op.Fma, fmuladd: Op.FMulAdd, "amdgcn.fmad.ftz": Op.FMad });
  addRules(table, (op) => same(op, 2, isWord), { "amdgcn.mulhi.u24": Op.MulHiU24, "amdgcn.mulhi.i24": Op.MulHiS24 });
  addRules(table, (op) => same(op, 3, isWord), { "amdgcn.ubfe": Op.BfeU, "amdgcn.sbfe": Op.BfeS });
  addRules(table, multiply24, { "amdgcn.mul.u24": Op.MulU24, "amdgcn.mul.i24": Op.MulS24 });
  addRules(table, saturatingConversion, { "fptosi.sat": Op.FpToSISat, "fptoui.sat": Op.FpToUISat });
  for (const prefix of ["vector.reduce.", "experimental.vector.reduce.", "experimental.vector.reduce.v2."]) {
    addRules(table, reduction, {
      add: Op.Add, mul: Op.Mul, and: Op.And, or: Op.Or, xor: Op.Xor,
      smin: Op.SMin, smax: Op.SMax, umin: Op.UMin, umax: Op.UMax,
      fadd: Op.FAdd, fmul: Op.FMul, fmin: Op.MinNum, fmax: Op.MaxNum, fminimum: Op.Minimum, fmaximum: Op.Maximum,
    }, prefix);
  }
  addRules(table, memory, {
    "memcpy memcpy.inline": Op.MemCopy, memmove: Op.MemMove, "memset memset.inline": Op.MemSet,
  });
  addRules(table, lifetime, { "lifetime.start": Op.LifetimeStart, "lifetime.end": Op.LifetimeEnd });
  addRules(table, (rule: Rule) => rule, {
    "ldexp amdgcn.ldexp AMDGPU.ldexp": ldexp,
    frexp,
    "is.fpclass": classTest,
    "amdgcn.reloc.constant": relocatedConstant,
    "assume donothing sideeffect experimental.noalias.scope.decl invariant.end prefetch var.annotation": hint,
    "dbg.declare dbg.value dbg.label dbg.assign dbg.addr pseudoprobe fake.use codeview.annotation": hint,
  });
  return table;
}

function relocatedConstant(builder: FunctionBuilder, { args, metadata }: CallSite): Value | undefined {
  const symbol = metadata()?.[0];
  if (args.length > 0 || typeof symbol !== "string") return undefined;
  return builder.emit(Op.Intrinsic, I32, [], 0, 0, { ...intrinsic("amdgcn.reloc.constant"), symbol });
}

function hint(): null {
  return null;
}

function withPoisonEdge(op: Op): Rule {
  return (builder, { args, result }) => {
    if (!ints(result) || args[0]?.type !== result || args.length > 2) return undefined;
    return builder.unary(op, args[0], args.length === 2 && constantArgument(builder, args[1]) ? Flag.PoisonEdge : 0);
  };
}

function withOverflow(op: Op): Rule {
  return (builder, { args }) => {
    if (args.length !== 2 || !ints(args[0].type) || args[1].type !== args[0].type) return undefined;
    const types = builder.fn.types;
    return builder.emit(op, types.struct([args[0].type, types.like(args[0].type, I1)]), args);
  };
}

function threeWay(op: Op): Rule {
  return (builder, { args, result }) => {
    if (args.length !== 2 || !ints(result) || !shaped(args[0], ints, result) || args[1].type !== args[0].type)
      return undefined;
    return builder.emit(op, result, args, 0, 0, args[0].type.element);
  };
}

function multiply24(op: Op): Rule {
  return (builder, { args, result }) => {
    if (args.length !== 2 || args[0].type !== I32 || args[1].type !== I32) return undefined;
    const low = builder.emit(op, I32, args);
    if (result !== I64) return low;
    const high = builder.binary(op === Op.MulU24 ? Op.MulHiU24 : Op.MulHiS24, args[0], args[1]);
    const shifted = builder.binary(Op.Shl, builder.resize(high, I64, false), builder.integer(I64, 32));
    return builder.binary(Op.Or, shifted, builder.resize(low, I64, false), Flag.Disjoint);
  };
}

function saturatingConversion(op: Op): Rule {
  return (builder, { args, result }) =>
    args.length === 1 && ints(result) && shaped(args[0], floats, result)
      ? builder.convert(op, args[0], result)
      : undefined;
}

function reduction(op: Op): Rule {
  return (builder, site) => {
    const { args, result } = site;
    const vector = args[args.length - 1];
    const count = op === Op.FAdd || op === Op.FMul ? 2 : 1;
    if (args.length !== count || vector.type.kind !== Kind.Vector || vector.type.element !== result) return undefined;
    if (!(op >= Op.FAdd ? floats : ints)(result) || args[0].type.element !== result) return undefined;
    return builder.emit(Op.Reduce, result, args, mathFlags(site), op);
  };
}

function memory(op: Op): Rule {
  return (builder, { args, attributes }) => {
    if (args.length < 4 || args[0].type.kind !== Kind.Pointer || args[2].type.kind !== Kind.Int) return undefined;
    if (op === Op.MemSet ? args[1].type.bits !== 8 : args[1].type.kind !== Kind.Pointer) return undefined;
    // Until LLVM 7 the alignment was a fourth argument.
    const shared = args.length === 5 ? constantArgument(builder, args[3]) : 0;
    const flags = constantArgument(builder, args[args.length - 1]) ? Flag.Volatile : 0;
    const value = builder.emit(op, VOID, args.slice(0, 3), flags, builder.alignment(attributes[0].align || shared, I1));
    if (op !== Op.MemSet) value.imm2 = builder.alignment(attributes[1].align || shared, I1);
    return value;
  };
}

function lifetime(op: Op): Rule {
  return (builder, { args }) => {
    // Until LLVM 22 a size came first.
    const pointer = args[args.length - 1];
    if (pointer?.type.kind !== Kind.Pointer) return undefined;
    return pointer.op === Op.Undef ? null : builder.emit(op, VOID, [pointer]);
  };
}

function ldexp(builder: FunctionBuilder, site: CallSite): Value | undefined {
  const { args, result } = site;
  if (args.length !== 2 || !floats(result) || args[0].type !== result || !shaped(args[1], ints, result))
    return undefined;
  return builder.emit(Op.Ldexp, result, args, mathFlags(site));
}

function frexp(builder: FunctionBuilder, site: CallSite): Value | undefined {
  const { args, result } = site;
  const [fraction, exponent] = result.fields;
  if (args.length !== 1 || result.fields.length !== 2 || fraction !== args[0].type) return undefined;
  return ints(exponent) && shaped(args[0], floats, exponent)
    ? builder.emit(Op.Frexp, result, args, mathFlags(site))
    : undefined;
}

function classTest(builder: FunctionBuilder, { args }: CallSite): Value | undefined {
  if (args.length !== 2 || !floats(args[0].type)) return undefined;
  const { type } = args[0];
  const mask = constantArgument(builder, args[1]);
  return builder.emit(Op.IsFpClass, builder.fn.types.like(type, I1), [args[0]], 0, mask, type.element);
}
