/**
 * Turns `getelementptr` into arithmetic: one `PtrAdd` for each variable index, then one for the sum of the constant
 * ones, where an addressing mode can take it. That may reorder the sum, and the partial sums of another order need not
 * stay within the object, so `inbounds` is then kept only if `nuw` says that no term is negative.
 */
import { Flag, Op } from "../../ir/ops.ts";
import { Kind, type Type } from "../../ir/types.ts";
import { constantBits, type Value } from "../../ir/value.ts";
import type { FunctionBuilder } from "./function-builder.ts";
import { ints } from "./intrinsic-rules.ts";

/** `nusw`, which the IR's `Flag` has no bit for. */
export const NO_SIGNED_OFFSET_WRAP = 1 << 29;

/** While products and sums stay below this, doubles compute them exactly. */
const EXACT = 2 ** 50;

export function elementAddress(
  builder: FunctionBuilder,
  source: Type,
  base: Value,
  indices: readonly Value[],
  flags: number,
): Value {
  if (base.type.element.kind !== Kind.Pointer || base.type.isAggregate)
    throw builder.wrongType("getelementptr", "a pointer", base.type);
  if (source.kind === Kind.Void && indices.length > 0) throw builder.error("getelementptr needs a type with a size");
  let pointer = base;
  let offset = 0;
  let reordered = false;
  let type = source;
  const signedFlag = flags & (Flag.InBounds | NO_SIGNED_OFFSET_WRAP) ? Flag.NoSignedWrap : 0;
  const scaleFlags = (flags & Flag.NoUnsignedWrap) | signedFlag;
  let addFlags = flags & (Flag.InBounds | Flag.NoUnsignedWrap);
  for (let i = 0; i < indices.length; i++) {
    const index = indices[i];
    if (!ints(index.type)) throw builder.wrongType("an index", "an integer", index.type);
    if (index.type.kind === Kind.Vector) pointer = spread(builder, pointer, index.type.length);
    const known = smallConstant(index);
    if (i > 0 && type.kind === Kind.Struct) {
      if (!(known >= 0 && known < type.length)) throw builder.error(`this index names no field of ${type.toString()}`);
      offset += type.offsets[known];
      type = type.fields[known];
      continue;
    }
    let stride = type.size;
    if (i > 0) {
      if (type.kind < Kind.Vector) throw builder.error(`getelementptr cannot index into ${type.toString()}`);
      // A vector has no padding between its elements.
      stride = type.kind === Kind.Vector ? type.element.storeSize : type.element.size;
      type = type.element;
    }
    if (Math.abs(known * stride) < EXACT && Math.abs(offset) < EXACT) {
      offset += known * stride;
    } else if (stride !== 0) {
      if (offset !== 0 && !reordered && (flags & Flag.NoUnsignedWrap) === 0) addFlags = 0;
      reordered ||= offset !== 0;
      pointer = builder.ptrAdd(pointer, scaled(builder, pointer.type, index, stride, scaleFlags), addFlags);
    }
  }
  if (offset === 0) return pointer;
  if (pointer.op === Op.Address && ((pointer.imm + offset) | 0) === pointer.imm + offset) {
    return builder.fn.address(pointer.symbol, (pointer.imm + offset) | 0, pointer.type);
  }
  return builder.ptrAdd(pointer, builder.integer(offsetType(builder, pointer.type), offset), addFlags);
}

/** The signed value of a constant, or of every element of one; NaN for anything else. */
function smallConstant(index: Value): number {
  if (index.op === Op.Const) {
    const bits = index.type.bits;
    if (bits <= 32) return (index.imm << (32 - bits)) >> (32 - bits);
    if (bits === 64) return index.imm2 === index.imm >> 31 ? index.imm : index.imm2 * 2 ** 32 + (index.imm >>> 0);
    return Number(BigInt.asIntN(bits, constantBits(index)));
  }
  if (index.op === Op.Zero) return 0;
  return index.op === Op.Aggregate && index.args.every((each) => each === index.args[0])
    ? smallConstant(index.args[0])
    : NaN;
}

function offsetType(builder: FunctionBuilder, pointer: Type): Type {
  const types = builder.fn.types;
  return types.like(pointer, types.offset(pointer.element));
}

/** `value` in each of `length` elements, unless it is a vector of that length already. */
function spread(builder: FunctionBuilder, value: Value, length: number): Value {
  if (value.type.kind !== Kind.Vector) return builder.splat(builder.fn.types.vector(value.type, length), value);
  if (value.type.length !== length) throw builder.error("the vectors of a getelementptr differ in length");
  return value;
}

function scaled(builder: FunctionBuilder, pointer: Type, index: Value, stride: number, flags: number): Value {
  const type = offsetType(builder, pointer);
  const each = pointer.kind === Kind.Vector ? spread(builder, index, pointer.length) : index;
  const count = builder.resize(each, type, true);
  if (stride === 1) return count;
  if (stride <= 1 << 30 && (stride & (stride - 1)) === 0) {
    return builder.binary(Op.Shl, count, builder.integer(type, 31 - Math.clz32(stride)), flags);
  }
  return builder.binary(Op.Mul, count, builder.integer(type, stride), flags);
}
