/**
 * Half and bfloat arithmetic through single precision. A float has more than twice their digits, so rounding a sum, a
 * product, a quotient or a root twice gives what rounding once would. A fused multiply-add needs more care.
 */
import { mapped } from "../../ir/lists.ts";
import { Flag, FloatPredicate, IntPredicate, Op } from "../../ir/ops.ts";
import { F16, F32, F64, I1 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { roundToOdd } from "./convert.ts";
import type { Expander, Operation } from "./expander.ts";
import { Floats } from "./floats.ts";

export function throughSingle(b: Expander, { op, type, from, flags, imm, args }: Operation): Value {
  const wide = mapped(args, (arg, i) => (op === Op.Ldexp && i === 1 ? arg : b.cast(Op.FpExt, arg, from, F32)));
  if (op === Op.FCmp) return b.emit(op, I1, wide, flags, imm, F32);
  // A half is never a denormal float, and has too few digits to show the approximations' errors.
  const transcendental = op >= Op.Exp && op <= Op.Log10;
  const relaxed = type === F16 && (transcendental || (flags & Flag.Within1Ulp) !== 0) ? Flag.Approximate : 0;
  return b.cast(Op.FpTrunc, b.emit(op, F32, wide, (flags & Flag.FastMath) | relaxed), F32, type);
}

/** In a wider format the product is exact, and Knuth's two-sum finds what the addition loses. */
export function fusedThroughWider(b: Expander, { type, args }: Operation): Value {
  const f = new Floats(b, type === F16 ? F32 : F64);
  const [x, y, addend] = args.map((arg) => b.cast(Op.FpExt, arg, type, f.type));
  const product = f.mul(x, y);
  const sum = f.add(product, addend);
  const addendPart = f.sub(sum, product);
  const lost = f.add(f.sub(product, f.sub(sum, addendPart)), f.sub(addend, addendPart));
  const tooLarge = b.icmp(IntPredicate.Slt, b.xor(b.high(sum), b.high(lost)), 0);
  return b.cast(Op.FpTrunc, roundToOdd(b, sum, f.compare(FloatPredicate.One, lost, 0), tooLarge), f.type, type);
}

export function multiplyThenAdd(b: Expander, { type, args: [x, y, addend] }: Operation): Value {
  const f = new Floats(b, type);
  return f.add(f.mul(x, y), addend);
}
