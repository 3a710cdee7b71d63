/**
 * Pointer arithmetic and casts. The constant part of an address is moved to the outermost addition, where a back end
 * can put it in an instruction's offset field, and where neighbouring accesses come to share all the rest.
 */
import { isSegment } from "../../ir/memory-access.ts";
import { Flag, Op } from "../../ir/ops.ts";
import { I32, I64, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { hasConstant, shareNoBits } from "../fold/known-bits.ts";
import type { Expander } from "./expander.ts";
import type { Parts } from "./parts.ts";

const ADDRESS_FLAGS = Flag.NoUnsignedWrap | Flag.InBounds;
/** A constant that no offset field holds would cost a 64-bit addition of its own. */
const OFFSET_LIMIT_64 = 1 << 12;
const OFFSET_LIMIT_32 = 1 << 16;
const PEEL_DEPTH = 4;

/** An offset as a sum. */
interface Peeled {
  readonly variable: Value;
  readonly constant: number;
  /** The sum does not wrap as unsigned numbers. */
  readonly noWrap: boolean;
}

/** A constant as a signed number; beyond 2^53 it is only roughly right. */
function signedValue(constant: Value): number {
  const isWord = constant.type.bits !== 64 || constant.imm2 === constant.imm >> 31;
  return isWord ? constant.imm : constant.imm2 * 2 ** 32 + (constant.imm >>> 0);
}

/** For a scalar `PtrAdd` of 32 or 64 bits. */
export function lowerPointerAdd(b: Expander, parts: Parts, value: Value): Value {
  let base = parts.scalar(value.args[0]);
  let offset = parts.scalar(value.args[1]);
  const flags = value.flags & ADDRESS_FLAGS;
  if (offset.op === Op.Const) return b.add(base, offset, flags);
  const wide = value.type.bits === 64;
  const limit = wide ? OFFSET_LIMIT_64 : OFFSET_LIMIT_32;
  let noWrap = (flags & Flag.NoUnsignedWrap) !== 0;
  let constant = 0;
  const peeled = wide ? peelPair(b, parts, value.args[1], PEEL_DEPTH) : peelWord(b, offset, 0, PEEL_DEPTH);
  if (peeled !== null && Math.abs(peeled.constant) < limit) {
    ({ variable: offset, constant } = peeled);
    noWrap &&= peeled.noWrap;
  }
  // With no offset field to take it, a constant is better left on the base, which is often uniform and shared.
  const hasOffsets = !wide || b.features.hasGlobal || b.features.hasAddr64;
  if (hasOffsets && hasConstant(base, Op.Add) && Math.abs(signedValue(base.args[1])) < limit) {
    constant += signedValue(base.args[1]);
    noWrap &&= (base.flags & Flag.NoUnsignedWrap) !== 0;
    base = base.args[0];
  }
  // After reordering, a partial sum is within the object only if no term is negative.
  const kept = noWrap || (constant === 0 && base.op !== Op.Const) ? flags : 0;
  const sum = b.add(base, offset, kept | Flag.PointerFirst);
  return constant === 0 ? sum : b.add(sum, constant, kept);
}

/** The operation's constant second operand as a factor, if it is a multiplication of some kind. */
function factorOf(value: Value): number | null {
  if (hasConstant(value, Op.Mul)) return signedValue(value.args[1]);
  return hasConstant(value, Op.Shl) && value.args[1].imm >>> 0 < 31 ? 1 << value.args[1].imm : null;
}

/** Looks into a lowered word. Every step must have the flag `needed`, so that the sum survives an extension. */
function peelWord(b: Expander, word: Value, needed: number, depth: number): Peeled | null {
  if (depth === 0 || word.args.length !== 2 || word.args[1].op !== Op.Const) return null;
  const x = word.args[0];
  const y = word.args[1];
  if (word.op === Op.Or && y.imm > 0 && ((word.flags & Flag.Disjoint) !== 0 || shareNoBits(x, y))) {
    return { variable: x, constant: y.imm, noWrap: true };
  }
  if ((word.flags & needed) !== needed) return null;
  const noWrap = (word.flags & Flag.NoUnsignedWrap) !== 0;
  if (word.op === Op.Add)
    return { variable: x, constant: needed === Flag.NoUnsignedWrap ? y.imm >>> 0 : y.imm, noWrap };
  // Scaling the variable part alone might overflow as a signed number, where scaling the sum did not.
  const factor = needed === Flag.NoSignedWrap ? null : factorOf(word);
  const inner = factor === null || factor < 0 ? null : peelWord(b, x, needed, depth - 1);
  if (factor === null || inner === null) return null;
  const variable = b.emit(word.op, I32, [inner.variable, y]);
  return { variable, constant: inner.constant * factor, noWrap: noWrap && inner.noWrap };
}

/** Looks into a 64-bit value as read, because lowering has by now mixed its shifts with its extensions. */
function peelPair(b: Expander, parts: Parts, value: Value, depth: number): Peeled | null {
  if (depth === 0 || value.block === null) return null;
  const x = value.args[0];
  if ((value.op === Op.SExt || value.op === Op.ZExt) && x.type === I32) {
    const word = parts.scalar(x);
    const unsigned = value.op === Op.ZExt ? peelWord(b, word, Flag.NoUnsignedWrap, depth) : null;
    if (unsigned !== null)
      return { variable: b.unsignedPair(unsigned.variable), constant: unsigned.constant, noWrap: unsigned.noWrap };
    if (value.op === Op.ZExt) return null;
    const signed = peelWord(b, word, Flag.NoSignedWrap, depth);
    return signed === null
      ? null
      : { variable: b.signedPair(signed.variable), constant: signed.constant, noWrap: false };
  }
  const noWrap = (value.flags & (Flag.NoUnsignedWrap | Flag.Disjoint)) !== 0;
  if (hasConstant(value, Op.Add) || (hasConstant(value, Op.Or) && (value.flags & Flag.Disjoint) !== 0)) {
    return { variable: parts.scalar(x), constant: signedValue(value.args[1]), noWrap };
  }
  const factor = factorOf(value);
  const inner = factor === null ? null : peelPair(b, parts, x, depth - 1);
  if (factor === null || inner === null) return null;
  const variable =
    value.op === Op.Mul ? b.mul(inner.variable, value.args[1]) : b.shl(inner.variable, value.args[1].imm);
  return { variable, constant: inner.constant * factor, noWrap: noWrap && inner.noWrap };
}

/** The 64-bit address that a 32-bit constant pointer stands for. */
export function widenConstantPointer(b: Expander, pointer: Value): Value {
  return b.pair(pointer, b.i32(Number(b.fn.attributes.get("amdgpu-32bit-address-high-bits") ?? 0)));
}

export function castAddressSpace(b: Expander, pointer: Value, from: Type, to: Type): Value {
  if (from.bits <= 64 && to.bits <= 64) {
    if (!isSegment(from.space) && !isSegment(to.space)) {
      return from.bits === to.bits ? pointer : to.bits === 32 ? b.low(pointer) : widenConstantPointer(b, pointer);
    }
    if (from.space === AddressSpace.Flat) return b.select(b.eq(pointer, 0), -1, b.low(pointer));
    if (to.space === AddressSpace.Flat && pointer.op === Op.Const && pointer.imm === -1) {
      return to.bits === 64 ? b.i64(0, 0) : b.i32(0);
    }
    if (to.space === AddressSpace.Flat && from.space !== AddressSpace.Region && b.features.hasFlat) {
      const aperture = b.intrinsic("skerry.aperture", I32, [b.i32(from.space)]);
      return b.emit(Op.Select, I64, [b.eq(pointer, -1), b.i64(0, 0), b.pair(pointer, aperture)]);
    }
  }
  throw b.unsupported(`a cast from address space ${from.space} to ${to.space}`);
}
