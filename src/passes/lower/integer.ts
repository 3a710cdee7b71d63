/** Integer operations in terms of simpler ones. Unless a comment says otherwise, they serve any number of words. */
import { IntPredicate, Op } from "../../ir/ops.ts";
import { I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Expander, Operation } from "./expander.ts";
import { bigConstant } from "./multiword.ts";

export function isNegative(b: Expander, x: Value): Value {
  return b.icmp(IntPredicate.Slt, b.high(x), 0);
}

/** All ones if `x` is negative, and zero otherwise. */
export function signFill(b: Expander, x: Value): Value {
  return b.join(new Array<Value>(x.type.bits >> 5).fill(b.signOf(b.high(x))));
}

/** `-x` where `sign` is all ones, and `x` where it is zero. */
export function applySign(b: Expander, x: Value, sign: Value): Value {
  return b.sub(b.xor(x, sign), sign);
}

export function absolute(b: Expander, { type, args: [x] }: Operation): Value {
  return type === I32 ? b.integer(Op.SMax, x, b.negate(x)) : applySign(b, x, signFill(b, x));
}

export function minOrMax(b: Expander, { op, args: [x, y] }: Operation): Value {
  const less = b.icmp(op === Op.SMin || op === Op.SMax ? IntPredicate.Slt : IntPredicate.Ult, x, y);
  return op === Op.SMin || op === Op.UMin ? b.select(less, x, y) : b.select(less, y, x);
}

export function saturateUnsigned(b: Expander, { op, type, args: [x, y] }: Operation): Value {
  if (type === I32)
    return op === Op.UAddSat ? b.add(b.integer(Op.UMin, x, b.not(y)), y) : b.sub(b.integer(Op.UMax, x, y), y);
  if (op === Op.USubSat) return b.select(b.icmp(IntPredicate.Ult, x, y), 0, b.sub(x, y));
  const sum = b.add(x, y);
  return b.select(b.icmp(IntPredicate.Ult, sum, x), -1, sum);
}

/** Adding a negative number must give less, and adding any other must not; subtracting is the other way round. */
export function overflowsSigned(b: Expander, op: Op, x: Value, y: Value, result: Value): Value {
  const shouldShrink = b.icmp(op === Op.Add ? IntPredicate.Slt : IntPredicate.Sgt, y, 0);
  return b.xor(shouldShrink, b.icmp(IntPredicate.Slt, result, x));
}

export function saturateSigned(b: Expander, { op, type, args: [x, y] }: Operation): Value {
  const plain = op === Op.SAddSat ? Op.Add : Op.Sub;
  const result = b.integer(plain, x, y);
  // A result that overflowed has the wrong sign.
  const limit = b.xor(signFill(b, result), bigConstant(b, 1n << BigInt(type.bits - 1), type.bits >> 5));
  return b.select(overflowsSigned(b, plain, x, y, result), limit, result);
}

// The rest are for one word.

export function swapBytes(b: Expander, { args: [x] }: Operation): Value {
  return b.bfi(b.i32(0x00ff00ff), b.funnel(x, x, 24), b.funnel(x, x, 8));
}
