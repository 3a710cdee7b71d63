/** The verifier's rules for the number and the types of operands. Each check gives the fault in words, or null. */
import { MemoryAccess } from "./memory-access.ts";
import { type Func, GlobalValue } from "./module.ts";
import { Op } from "./ops.ts";
import { I1, I32, I64, Kind, Type, VOID } from "./types.ts";
import type { Value } from "./value.ts";

const ANY = -1;

/** By `Op`, filled as each is met. */
const usualCounts: number[] = [];

function usualCount(op: Op): number {
  const unaryInts = (op >= Op.Abs && op <= Op.ByteSwap) || op === Op.FindHighBit || op === Op.FindLowBit;
  const unaryFloats = [Op.FNeg, Op.FAbs, Op.Sqrt, Op.Sin, Op.Cos, Op.Canonicalize].includes(op);
  if (unaryInts || unaryFloats || (op >= Op.Fract && op <= Op.CosTurns)) return 1;
  if ((op >= Op.Floor && op <= Op.Log10 && op !== Op.Ldexp) || (op >= Op.IsFpClass && op <= Op.AddrSpaceCast)) return 1;
  if ([Op.FShl, Op.FShr, Op.Fma, Op.FMulAdd, Op.FMad].includes(op) || (op >= Op.MadWideU && op <= Op.Bfi)) return 3;
  if ([Op.Select, Op.InsertElement, Op.CmpXchg, Op.MemCopy, Op.MemMove, Op.MemSet].includes(op)) return 3;
  if ([Op.Freeze, Op.ExtractValue, Op.Word, Op.Alloca, Op.Load, Op.Branch].includes(op)) return 1;
  if (op === Op.LifetimeStart || op === Op.LifetimeEnd) return 1;
  if (op === Op.Fence || op === Op.Jump || op === Op.Unreachable) return 0;
  return [Op.Tuple, Op.Phi, Op.Call, Op.Intrinsic, Op.InlineAsm].includes(op) ? ANY : 2;
}

function operandCount(fn: Func, value: Value): number {
  const { op } = value;
  if (op === Op.Reduce) return value.imm === Op.FAdd || value.imm === Op.FMul ? 2 : 1;
  if (op === Op.Switch) return 1 + value.indices.length;
  if (op === Op.Return) return fn.lowered ? ANY : fn.signature.result === VOID ? 0 : 1;
  return (usualCounts[op] ??= usualCount(op));
}

export function leafFault(fn: Func, leaf: Value): string | null {
  const { op, type, args } = leaf;
  if (leaf.block !== null) return "is a leaf with a block";
  if (op === Op.Address && !(leaf.data instanceof GlobalValue)) return "is an address of nothing";
  if (op === Op.Argument && leaf.imm >= fn.arguments.length) return "is no argument of this function";
  if (fn.lowered) {
    if (op === Op.Const && type !== I1 && type !== I32 && type !== I64) return `is a constant of ${type.toString()}`;
    return op === Op.Aggregate || op === Op.Zero ? "is an aggregate constant" : null;
  }
  if (op === Op.Const && type.kind >= Kind.Vector) return "is a `Const` that is no scalar";
  if (op !== Op.Aggregate) return null;
  const fits =
    args.length === type.length && args.every((each, i) => each.type === type.member(i) && each.op <= Op.Argument);
  return fits ? null : "has the wrong members";
}

export function typeFault(fn: Func, value: Value): string | null {
  const { op, args } = value;
  const count = operandCount(fn, value);
  if (count !== ANY && args.length !== count) return `it has ${args.length} operands, not ${count}`;
  // Lowering leaves a void undef in the place of an argument that has no bytes.
  const isPlaceholder = (arg: Value): boolean => op === Op.Call && arg.op === Op.Undef;
  if (args.some((arg) => arg.type === VOID && !isPlaceholder(arg))) return "an operand has no value";
  if (op >= Op.ICmp && op <= Op.AddrSpaceCast && !(value.data instanceof Type)) return "it lacks its operand's type";
  if (op >= Op.Load && op <= Op.Fence && !(value.data instanceof MemoryAccess)) return "it lacks its memory access";
  if (op === Op.Branch) return args[0].type === I1 ? null : "its condition is no i1";
  if (fn.lowered && !fitsRegisters(value)) return "its type does not fit registers";
  if (fn.lowered ? loweredTypesAgree(value) : typesAgree(fn, value)) return null;
  return `its types do not agree: ${value.type.toString()} from (${args.map((each) => each.type.toString()).join(", ")})`;
}

function sameShape(a: Type, b: Type): boolean {
  return (
    a.length === b.length && (a.kind === Kind.Vector) === (b.kind === Kind.Vector) && !a.isAggregate && !b.isAggregate
  );
}

function isInt(type: Type): boolean {
  return !type.isAggregate && type.element.kind === Kind.Int;
}

function isFloat(type: Type): boolean {
  return !type.isAggregate && type.element.isFloat;
}

function conversionAgrees(op: Op, from: Type, to: Type): boolean {
  if (op === Op.Bitcast) return from.bits === to.bits;
  if (!sameShape(from, to)) return false;
  const fromPointer = from.element.kind === Kind.Pointer;
  const toPointer = to.element.kind === Kind.Pointer;
  if (op <= Op.SExt) return isInt(from) && isInt(to) && (op === Op.Trunc ? to.bits < from.bits : to.bits > from.bits);
  if (op <= Op.FpExt)
    return isFloat(from) && isFloat(to) && (op === Op.FpTrunc ? to.bits < from.bits : to.bits > from.bits);
  if (op <= Op.FpToUISat) return isFloat(from) && isInt(to);
  if (op <= Op.UIToFp) return isInt(from) && isFloat(to);
  return (op === Op.IntToPtr ? isInt(from) : fromPointer) && (op === Op.PtrToInt ? isInt(to) : toPointer);
}

function typesAgree(fn: Func, value: Value): boolean {
  const { op, type, args } = value;
  const a = args[0]?.type;
  const b = args[1]?.type;
  const c = args[2]?.type;
  let uniform = true;
  for (let i = 0; i < args.length; i++) uniform &&= args[i].type === type;
  if (op >= Op.UAddOverflow && op <= Op.SMulOverflow) {
    return isInt(a) && a === b && type === fn.types.struct([a, fn.types.like(a, I1)]);
  }
  if (op === Op.UCmp || op === Op.SCmp) return isInt(a) && a === b && isInt(type) && sameShape(a, type);
  if (op === Op.MadWideU || op === Op.MadWideS) return a === I32 && b === I32 && c === I64 && type === I64;
  if (op === Op.Ldexp) return isFloat(a) && a === type && isInt(b) && sameShape(a, b);
  if (op === Op.Frexp) return isFloat(a) && type.fields[0] === a && type.length === 2;
  if (op < Op.ICmp) return uniform && (op < Op.FAdd ? isInt(type) : isFloat(type));
  if (op <= Op.AddrSpaceCast && op !== Op.Bitcast && value.operandType !== a.element) return false;
  if (op <= Op.IsFpClass) return type === fn.types.like(a, I1) && (b ?? a) === a && isFloat(a) === (op !== Op.ICmp);
  if (op <= Op.AddrSpaceCast) return conversionAgrees(op, a, type);
  if (op >= Op.Load && op <= Op.CmpXchg && (a.kind !== Kind.Pointer || a.space !== value.access.space)) return false;
  switch (op) {
    case Op.Select:
      return (a === I1 || a === fn.types.like(type, I1)) && b === type && c === type;
    case Op.Freeze:
    case Op.Phi:
      return uniform;
    case Op.PtrAdd:
      return a === type && a.element.kind === Kind.Pointer && b === fn.types.like(a, fn.types.offset(a.element));
    case Op.ExtractElement:
      return a.kind === Kind.Vector && a.element === type && b.kind === Kind.Int;
    case Op.InsertElement:
      return a.kind === Kind.Vector && a === type && b === a.element && c.kind === Kind.Int;
    case Op.Shuffle:
      return (
        a === b &&
        type === fn.types.vector(a.element, value.indices.length) &&
        value.indices.every((i) => i < 2 * a.length)
      );
    case Op.ExtractValue:
      return a.isAggregate && value.imm < a.length && type === a.member(value.imm);
    case Op.InsertValue:
      return a.isAggregate && value.imm < a.length && type === a && b === a.member(value.imm);
    case Op.Reduce:
      return (b ?? a).kind === Kind.Vector && args.every((each) => each.type.element === type);
    case Op.Tuple:
    case Op.Word:
      return false;
    case Op.Alloca:
      return a.kind === Kind.Int && type.kind === Kind.Pointer;
    case Op.Load:
      return value.access.bytes === type.storeSize;
    case Op.Store:
      return value.access.bytes === b.storeSize && type === VOID;
    case Op.AtomicRmw:
      return b === type;
    case Op.CmpXchg:
      return b === c && type === fn.types.struct([b, I1]);
    case Op.MemCopy:
    case Op.MemMove:
    case Op.MemSet:
      return a.kind === Kind.Pointer && b.kind === (op === Op.MemSet ? Kind.Int : Kind.Pointer) && c.kind === Kind.Int;
    case Op.Call: {
      const { parameters, result, variadic } = value.signature;
      const counted = variadic || args.length === parameters.length + 1;
      return (
        counted &&
        a.kind === Kind.Pointer &&
        type === result &&
        parameters.every((each, i) => each.type === args[i + 1].type)
      );
    }
    case Op.Switch:
      return a.kind === Kind.Int && value.args.every((each, i) => each.type === a && (i === 0 || each.op === Op.Const));
    case Op.Return:
      return (a ?? VOID) === fn.signature.result;
    default:
      return true;
  }
}

const CONDITION = 0;

/** How many words a lowered value has. */
function wordsOf(type: Type): number {
  return type === I1 ? CONDITION : (type.bits + 31) >> 5;
}

function fitsRegisters({ op, type }: Value): boolean {
  if (type.kind === Kind.Struct) return op >= Op.Call && op <= Op.InlineAsm;
  if (type.kind === Kind.Int) return type === I1 || type === I32 || type === I64;
  if (type.kind === Kind.Vector) return type.element === I32 || type.bits === 32;
  return type.kind === Kind.Void || type.kind === Kind.Half || type.kind === Kind.Float || type.kind === Kind.Double;
}

function loweredTypesAgree(value: Value): boolean {
  const { op, args } = value;
  const result = wordsOf(value.type);
  const a = args.length > 0 ? wordsOf(args[0].type) : ANY;
  const b = args.length > 1 ? wordsOf(args[1].type) : a;
  const c = args.length > 2 ? wordsOf(args[2].type) : b;
  let uniform = true;
  for (let i = 0; i < args.length; i++) uniform &&= wordsOf(args[i].type) === result;
  if ((op >= Op.Shl && op <= Op.AShr) || op === Op.Ldexp) return a === result && b === 1;
  if (op === Op.MadWideU || op === Op.MadWideS) return a === 1 && b === 1 && c === 2 && result === 2;
  if (op < Op.ICmp) return uniform && (op < Op.FAdd ? isInt(value.type) : isFloat(value.type));
  if (op <= Op.AddrSpaceCast) {
    return a === wordsOf(value.operandType) && b === a && op <= Op.IsFpClass === (result === CONDITION);
  }
  switch (op) {
    case Op.Select:
      return a === CONDITION && b === result && c === result && result <= 1;
    case Op.Phi:
      return uniform && result <= 1;
    case Op.Freeze:
      return uniform;
    case Op.Tuple:
      return args.length === result && args.every((each) => wordsOf(each.type) === 1);
    case Op.Word:
      return result === 1 && value.imm >= 0 && value.imm < a;
    case Op.ExtractValue:
      return args[0].type.kind === Kind.Struct && value.imm < args[0].type.length;
    case Op.Load:
      return result === Math.ceil(value.access.bytes / 4);
    case Op.Store:
      return b === Math.ceil(value.access.bytes / 4);
    case Op.AtomicRmw:
    case Op.CmpXchg:
      return b === result && c === b;
    default:
      return op >= Op.Alloca && !(op >= Op.MemCopy && op <= Op.LifetimeEnd);
  }
}
