/** One element of an operation that works element by element, from the types as read to those that fill registers. */
import { mapped } from "../../ir/lists.ts";
import { Flag, IntPredicate, Op } from "../../ir/ops.ts";
import { F32, I32, Kind, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { castAddressSpace } from "./address.ts";
import { saturateToInteger } from "./convert.ts";
import type { Expander } from "./expander.ts";
import { compareIntegers, extend, integerOperation, registerType, resize, wordCount } from "./widths.ts";

/** `type` is the result's scalar type as read, and `from` the last operand's. */
export function lowerScalar(
  b: Expander,
  op: Op,
  type: Type,
  from: Type,
  args: Value[],
  flags: number,
  imm: number,
): Value {
  const x = args[0];
  if (op === Op.UCmp || op === Op.SCmp) return compareThreeWays(b, op, x, args[1], from.bits, type.bits);
  if (op < Op.FAdd) return integerOperation(b, op, type.bits, args, flags);
  if (type === F32 && op < Op.Ldexp) return b.emit(op, type, args, flags);
  switch (op) {
    case Op.ICmp:
      return compareIntegers(b, imm, x, args[1], from.bits);
    case Op.Select:
      return b.select(x, args[1], args[2]);
    case Op.Freeze:
      return freeze(b, x);
    case Op.Trunc:
    case Op.ZExt:
    case Op.SExt:
    case Op.PtrToInt:
    case Op.IntToPtr:
      return resize(b, x, from.bits, type.bits, op === Op.SExt);
    case Op.AddrSpaceCast:
      return castAddressSpace(b, x, from, type);
    case Op.PtrAdd:
      if (type.bits > 64) throw b.unsupported(`arithmetic on a pointer to address space ${type.space}`);
      return b.add(x, args[1]);
    default:
      if (type.kind === Kind.Quad || from.kind === Kind.Quad) throw b.unsupported("fp128 arithmetic");
      return lowerFloat(b, op, type, from, args, flags, imm);
  }
}

function lowerFloat(b: Expander, op: Op, type: Type, from: Type, args: Value[], flags: number, imm: number): Value {
  const x = args[0];
  if (op === Op.Ldexp) return b.emit(op, type, [x, exponentWord(b, args[1], from.bits)], flags);
  if (op < Op.ICmp) return b.emit(op, type, args, flags);
  if (type.bits > 64 || from.bits > 64) throw b.unsupported("a conversion between a float and more than 64 bits");
  switch (op) {
    case Op.SIToFp:
    case Op.UIToFp: {
      const integer = extend(b, x, from.bits, op === Op.SIToFp);
      return b.cast(op, integer, b.typeOf(integer), type);
    }
    case Op.FpToSI:
    case Op.FpToUI:
    case Op.FpToSISat:
    case Op.FpToUISat: {
      const whole = b.wordsType(wordCount(type.bits));
      const saturates = op === Op.FpToSISat || op === Op.FpToUISat;
      const result = saturates
        ? saturateToInteger(b, x, from, whole, type.bits, op === Op.FpToSISat)
        : b.cast(op, x, from, whole);
      return resize(b, result, whole.bits, type.bits, false);
    }
    default:
      return b.emit(op, registerType(b, type), args, flags, imm, from);
  }
}

/** An exponent beyond a word's range does what the nearest word does. */
function exponentWord(b: Expander, exponent: Value, bits: number): Value {
  const whole = extend(b, exponent, bits, true);
  if (whole.type.bits === 32) return whole;
  return b.low(b.integer(Op.SMin, b.integer(Op.SMax, whole, -0x7fffffff), 0x7fffffff));
}

function compareThreeWays(b: Expander, op: Op, x: Value, y: Value, from: number, to: number): Value {
  const less = compareIntegers(b, op === Op.SCmp ? IntPredicate.Slt : IntPredicate.Ult, x, y, from);
  const greater = compareIntegers(b, op === Op.SCmp ? IntPredicate.Sgt : IntPredicate.Ugt, x, y, from);
  return resize(b, b.select(less, -1, b.select(greater, 1, 0)), 32, to, true);
}

/**
 * Lowered code has no poison, but it has `Undef`, and flags that promise no wrap. An arithmetic fence is read as a
 * freeze, so a frozen product must not be fused into a sum either, nor a frozen root into a quotient.
 */
function freeze(b: Expander, x: Value): Value {
  if (x.op === Op.Undef) return b.like(x, 0);
  if (x.op === Op.Tuple) return b.join(mapped(x.args, (word) => freeze(b, word)));
  if (x.type === I32 || x.op === Op.Add)
    x.flags &= ~(Flag.NoSignedWrap | Flag.NoUnsignedWrap | Flag.InBounds | Flag.Disjoint);
  const product = x.op === Op.FNeg ? x.args[0] : x;
  if (product.op === Op.FMul) product.flags &= ~Flag.Contract;
  if (x.op === Op.SqrtApprox) x.flags &= ~Flag.FastMath;
  return x;
}
