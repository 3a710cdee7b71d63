/** GCN intrinsics that are better said with others, or with a loop, than selected as they are. */
import type { Builder } from "../../ir/builder.ts";
import type { Func } from "../../ir/module.ts";
import { Flag, FloatPredicate, IntPredicate, Op } from "../../ir/ops.ts";
import { I16, I32, I64, I1 } from "../../ir/types.ts";
import { NO_ARGS, type Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { Family } from "../../target/chips.ts";
import { Abi, type Target } from "../../target/target.ts";
import { expandAll, offsetPointer, resize, shiftBy } from "../edit.ts";
import { emitLoop } from "./control.ts";

const EXPANDED =
  /^amdgcn\.([if]cmp|is\.\w+|class|frexp\.exp|wavefrontsize|groupstaticsize|wave\.reduce\.\w+)$|^r600\.read\./;

export function isWaveIntrinsic(value: Value): boolean {
  if (value.op === Op.Alloca) return value.args[0].op !== Op.Const;
  return value.op === Op.Intrinsic && EXPANDED.test(value.intrinsic.name);
}

export function expandWaveIntrinsics(fn: Func, target: Target): void {
  if (target.family === Family.Gcn) expandAll(fn, isWaveIntrinsic, (b, value) => expand(b, value, target));
}

/** LLVM's numbers for predicates, which these intrinsics take as operands. Those for integers start at 32. */
const INT_PREDICATES = [
  IntPredicate.Eq,
  IntPredicate.Ne,
  IntPredicate.Ugt,
  IntPredicate.Uge,
  IntPredicate.Ult,
  IntPredicate.Ule,
  IntPredicate.Sgt,
  IntPredicate.Sge,
  IntPredicate.Slt,
  IntPredicate.Sle,
];

function floatPredicate(llvm: number): FloatPredicate {
  return (llvm & 8) | ((llvm & 4) >> 2) | ((llvm & 3) << 1);
}

function expand(b: Builder, value: Value, target: Target): Value {
  const { fn } = b;
  const { args, type } = value;
  if (value.op === Op.Alloca) {
    // The lanes share a stack pointer, which must move by the most that any asks for.
    value.args = [reduce(b, Op.UMax, args[0])];
    const alloca = b.emit(Op.Alloca, type, value.args, value.flags, value.imm);
    alloca.imm2 = value.imm2;
    return alloca;
  }
  const { name } = value.intrinsic;
  switch (name) {
    case "amdgcn.icmp": {
      const predicate = INT_PREDICATES[args[2].imm - 32] as IntPredicate | undefined;
      return predicate === undefined
        ? fn.undef(type)
        : b.intrinsic("amdgcn.ballot", type, [b.icmp(predicate, args[0], args[1])]);
    }
    case "amdgcn.fcmp":
      return b.intrinsic("amdgcn.ballot", type, [b.fcmp(floatPredicate(args[2].imm), args[0], args[1])]);
    case "amdgcn.is.shared":
    case "amdgcn.is.private": {
      if (!target.features.hasFlat) return fn.bool(false);
      const space = fn.i32(name === "amdgcn.is.shared" ? AddressSpace.Local : AddressSpace.Private);
      const high = resize(b, shiftBy(b, Op.LShr, b.convert(Op.PtrToInt, args[0], I64), 32), I32);
      return b.icmp(IntPredicate.Eq, high, b.intrinsic("skerry.aperture", I32, [space]));
    }
    case "amdgcn.class":
    case "amdgcn.frexp.exp":
      if (args[1]?.op === Op.Const) return b.emit(Op.IsFpClass, I1, [args[0]], 0, args[1].imm & 0x3ff, args[0].type);
      // A half's exponent comes in sixteen bits.
      if (type === I32 && args[0].type.bits === 16)
        return b.convert(Op.SExt, b.emit(Op.Intrinsic, I16, args, value.flags, 16, value.data), I32);
      // Once lowered, the operand's type no longer shows its format.
      return b.emit(Op.Intrinsic, type, args, value.flags, args[0].type.bits, value.data);
    case "amdgcn.wavefrontsize":
      return fn.i32(target.features.waveSize);
    case "amdgcn.groupstaticsize":
      return fn.i32(fn.ldsBytes);
  }
  if (name.startsWith("r600.")) return readGrid(b, name, target);
  return reduceWave(b, name.slice(name.lastIndexOf(".") + 1), args[0]);
}

function reduceWave(b: Builder, operation: string, operand: Value): Value {
  const ops: Readonly<Record<string, Op>> = {
    min: Op.SMin,
    max: Op.SMax,
    umin: Op.UMin,
    umax: Op.UMax,
    and: Op.And,
    or: Op.Or,
    xor: Op.Xor,
  };
  const total = reduce(b, ops[operation] ?? Op.Add, operand);
  return operation === "sub" ? b.binary(Op.Sub, b.fn.constant(operand.type, 0), total) : total;
}

/** Folds an integer over the active lanes, one lane at a time. */
function reduce(b: Builder, op: Op, operand: Value): Value {
  const { fn } = b;
  const { type } = operand;
  const sign = 1n << BigInt(type.bits - 1);
  const identity = op === Op.And || op === Op.UMin ? -1n : op === Op.SMax ? sign : op === Op.SMin ? sign - 1n : 0n;
  const active = b.intrinsic("amdgcn.ballot", I64, [fn.bool(true)]);
  const [, total] = emitLoop(b, [active, fn.bigConstant(type, identity)], ([lanes, soFar]) => {
    const lane = resize(b, b.unary(Op.Cttz, lanes, Flag.PoisonEdge), I32);
    const folded = b.binary(op, soFar, b.intrinsic("amdgcn.readlane", type, [operand, lane]));
    const rest = b.binary(Op.And, lanes, b.binary(Op.Add, lanes, fn.constant(I64, -1)));
    return { next: [rest, folded], again: b.icmp(IntPredicate.Ne, rest, fn.constant(I64, 0)) };
  });
  return total;
}

/** TeraScale's grid queries, which old front ends and libclc use on GCN too. Only the bare ABI has them before the arguments. */
function readGrid(b: Builder, name: string, target: Target): Value {
  const what = name.slice("r600.read.".length, -2);
  const axis = name.slice(-1);
  if (what === "tidig" || what === "tgid")
    return b.intrinsic(`amdgcn.${what === "tgid" ? "workgroup" : "workitem"}.id.${axis}`, I32, NO_ARGS);
  const index = "xyz".indexOf(axis);
  const pointer = b.fn.types.pointer(AddressSpace.Constant);
  if (target.abi === Abi.None) {
    const offset = 12 * ["ngroups", "global.size", "local.size"].indexOf(what) + 4 * index;
    return b.load(I32, offsetPointer(b, b.intrinsic("amdgcn.kernarg.segment.ptr", pointer, NO_ARGS), offset), 4);
  }
  const packet = b.intrinsic("amdgcn.dispatch.ptr", pointer, NO_ARGS);
  const local = resize(b, b.load(I16, offsetPointer(b, packet, 4 + 2 * index), 2), I32);
  const global = b.load(I32, offsetPointer(b, packet, 12 + 4 * index), 4);
  if (what !== "ngroups") return what === "local.size" ? local : global;
  return b.binary(Op.Add, b.binary(Op.UDiv, b.binary(Op.Sub, global, b.fn.i32(1)), local), b.fn.i32(1));
}
