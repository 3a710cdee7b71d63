/** Intrinsics that LLVM has renamed, or replaced by instructions. */
import { Ordering, Scope } from "../../ir/memory-access.ts";
import { AtomicOp, Flag, Op } from "../../ir/ops.ts";
import { BF16, I16, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { CallSite } from "./calls.ts";
import { accuracyFlags, type FunctionBuilder } from "./function-builder.ts";
import {
  addRules,
  constantArgument,
  floats,
  ints,
  isWord,
  type Rule,
  type Rules,
  same,
  takes,
} from "./intrinsic-rules.ts";

// prettier-ignore
export function addRetired(table: Rules): void {
  addRules(table, atomic, {
    "atomic.inc": AtomicOp.IncrementWrap, "atomic.dec": AtomicOp.DecrementWrap,
    "ds.fadd global.atomic.fadd flat.atomic.fadd": AtomicOp.FAdd,
    "ds.fmin global.atomic.fmin flat.atomic.fmin global.atomic.fmin.num flat.atomic.fmin.num": AtomicOp.FMin,
    "ds.fmax global.atomic.fmax flat.atomic.fmax global.atomic.fmax.num flat.atomic.fmax.num": AtomicOp.FMax,
    "atomic.cond.sub.u32": AtomicOp.SubConditional, "global.atomic.csub": AtomicOp.SubSaturate,
  }, "amdgcn.");
  addRules(table, (op) => same(op, 1, floats), {
    "AMDGPU.rcp": Op.Rcp, "AMDGPU.rsq": Op.Rsq, "AMDGPU.fract AMDIL.fraction": Op.Fract, "AMDGPU.trunc": Op.FTrunc,
    "AMDIL.exp": Op.Exp2, "AMDIL.round.nearest": Op.Rint,
  });
  addRules(table, (op) => same(op, 1, ints), { "AMDGPU.abs AMDIL.abs": Op.Abs, "AMDGPU.brev": Op.BitReverse });
  addRules(table, (op) => same(op, 2, isWord), {
    imin: Op.SMin, imax: Op.SMax, umin: Op.UMin, umax: Op.UMax, imul24: Op.MulS24, umul24: Op.MulU24,
  }, "AMDGPU.");
  addRules(table, (op) => same(op, 3, isWord), {
    "AMDGPU.bfe.u32": Op.BfeU, "AMDGPU.bfe.i32": Op.BfeS, "AMDGPU.bfi": Op.Bfi, "amdgcn.alignbit": Op.FShr,
  });
  addRules(table, multiplyAdd24, { "AMDGPU.imad24": Op.MulS24, "AMDGPU.umad24": Op.MulU24 });
  addRules(table, (rule: Rule) => rule, {
    "AMDGPU.barrier.local AMDGPU.barrier.global": barrier,
    "amdgcn.fdiv.fast": fastDivision,
  });
}

/** The name of today for one of 2013 to 2015 on GCN, which then used TeraScale's. */
export function renameOnLegacyGcn(name: string): string {
  return name
    .replace(/^r600\.read\.tidig\./, "amdgcn.workitem.id.")
    .replace(/^r600\.read\.tgid\./, "amdgcn.workgroup.id.");
}

/** By LLVM's numbers. Any other number asks for the strongest. */
const WEAK_ORDERINGS: Readonly<Partial<Record<number, Ordering>>> = {
  2: Ordering.Monotonic,
  4: Ordering.Acquire,
  5: Ordering.Release,
  6: Ordering.AcquireRelease,
};

/** The pointer and the value may be followed by an ordering, a scope that never worked, and whether it is volatile. */
function atomic(operation: AtomicOp): Rule {
  return (builder, { args }) => {
    if (args.length !== 2 && args.length !== 5) return undefined;
    // Pairs of bfloat were once spelt as integers.
    const { type } = args[1];
    const isSpelt = operation === AtomicOp.FAdd && ints(type) && type.element === I16;
    const data = isSpelt ? builder.convert(Op.Bitcast, args[1], builder.fn.types.like(type, BF16)) : args[1];
    const access = builder.access(args[0], data.type, 0);
    const given = args.length === 5 ? constantArgument(builder, args[2]) : 0;
    access.ordering = WEAK_ORDERINGS[given] ?? Ordering.SequentiallyConsistent;
    access.scope = Scope.Agent;
    access.volatile = args.length === 5 && constantArgument(builder, args[4]) !== 0;
    const old = builder.llvmAtomicRmw(operation, args[0], data, access);
    return isSpelt ? builder.convert(Op.Bitcast, old, type) : old;
  };
}

function multiplyAdd24(op: Op): Rule {
  return (builder, site) => {
    const [a, b, c] = site.args;
    return takes(site, 3, isWord) ? builder.binary(Op.Add, builder.binary(op, a, b), c) : undefined;
  };
}

/** It ordered memory too, which on GCN now takes fences. */
function barrier(builder: FunctionBuilder): Value {
  if (!builder.fn.types.widePointers) return builder.intrinsic("r600.group.barrier", VOID, []);
  const fence = (ordering: Ordering): Value => {
    const value = builder.llvmFence();
    value.access.ordering = ordering;
    value.access.scope = Scope.WorkGroup;
    return value;
  };
  fence(Ordering.Release);
  builder.intrinsic("amdgcn.s.barrier", VOID, []);
  return fence(Ordering.Acquire);
}

function fastDivision(builder: FunctionBuilder, site: CallSite): Value | undefined {
  const flags = (site.flags & Flag.FastMath) | accuracyFlags(2.5);
  return takes(site, 2, floats) ? builder.emit(Op.FDiv, site.result, site.args, flags) : undefined;
}
