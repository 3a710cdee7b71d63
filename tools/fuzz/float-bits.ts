/** Hides what LLVM leaves open about a float's bits: a NaN's sign and payload, and whether a denormal has been flushed yet. */
import { type Expression, expression } from "./program.ts";
import { fractionBits, int, isBfloat, splat, type ValueType } from "./types.ts";
import type { FunctionWriter } from "./writer.ts";

/** The bits of `value`, as an integer of its shape. An integer's are itself. */
export function settledBits(out: FunctionWriter, type: ValueType, value: string): string {
  if (type.kind === "int") return value;
  const integer = int(type.bits, type.lanes);
  const sign = 1n << BigInt(type.bits - 1);
  const leastNormal = 1n << BigInt(fractionBits(type));
  let bits = out.convert("bitcast", type, value, integer);
  if (out.program.flushed.includes(type.bits)) {
    const exponent = out.binary("and", integer, bits, splat(integer, sign - leastNormal));
    const isTiny = out.binary("icmp eq", integer, exponent, "zeroinitializer");
    bits = out.select(integer, isTiny, out.binary("and", integer, bits, splat(integer, sign)), bits);
  }
  return out.select(integer, out.binary("fcmp uno", type, value, value), splat(integer, sign - leastNormal / 2n), bits);
}

/** The same, as a value of the type that it had. */
export function settled(out: FunctionWriter, type: ValueType, value: string): string {
  return out.convert("bitcast", int(type.bits, type.lanes), settledBits(out, type, value), type);
}

/**
 * A bfloat is computed as a float, so where any denormals are flushed its own may be, before or after rounding. There
 * this makes zeros of them, and of the least normal number, to which one may round. Other values are left alone.
 */
export function withoutTinyBfloats(out: FunctionWriter, type: ValueType, value: string): string {
  if (!isBfloat(type) || out.program.flushed.length === 0) return value;
  const integer = int(16, type.lanes);
  const bits = out.convert("bitcast", type, value, integer);
  const masked = (mask: number): string => out.binary("and", integer, bits, splat(integer, mask));
  const isTiny = out.binary("icmp ule", integer, masked(0x7fff), splat(integer, 1 << fractionBits(type)));
  return out.convert("bitcast", integer, out.select(integer, isTiny, masked(0x8000), bits), type);
}

/** The same operation, which neither takes nor gives such a bfloat. */
export function avoidingTinyBfloats({ type, operands, emit }: Expression): Expression {
  return expression(type, operands, (out, names) => {
    const guarded = names.map((name, index) => withoutTinyBfloats(out, operands[index].type, name));
    return withoutTinyBfloats(out, type, emit(out, guarded));
  });
}
