/** Hides what LLVM leaves open about a float's bits: a NaN's sign and payload, and whether a denormal has been flushed yet. */
import { fractionBits, int, splat, type ValueType } from "./types.ts";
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
