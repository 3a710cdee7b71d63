/**
 * The registers in which values pass between functions, by LLVM's convention. Every element takes words of its own,
 * except that a chip with 16-bit arithmetic packs a vector's 16-bit elements in pairs. A chip without passes a half or
 * a bfloat as a float.
 */
import { ParameterFlag } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { F16, F32, Kind, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Features } from "../../target/features.ts";
import { BitQueue } from "./bit-queue.ts";
import type { Expander } from "./expander.ts";
import { extend, wordCount } from "./widths.ts";

/** The scalars and vectors that a type is made of, in order. */
export function piecesOf(type: Type): Type[] {
  return type.isAggregate ? Array.from({ length: type.length }, (_, i) => piecesOf(type.member(i))).flat() : [type];
}

function isPacked(features: Features, piece: Type): boolean {
  return piece.kind === Kind.Vector && piece.element.bits === 16 && features.has16BitOps;
}

export function wordsOfPiece(features: Features, piece: Type): number {
  return isPacked(features, piece) ? wordCount(piece.bits) : piece.length * wordCount(piece.element.bits);
}

/** Something with no words at all still has a value, of no bits. */
export function abiType(b: Expander, type: Type): Type {
  const words = type === VOID ? 0 : piecesOf(type).reduce((sum, piece) => sum + wordsOfPiece(b.features, piece), 0);
  return words === 0 ? VOID : b.wordsType(words);
}

/** `flags` is a set of `ParameterFlag`. */
export function toAbi(b: Expander, type: Type, scalars: readonly Value[], flags: number): Value {
  let next = 0;
  const words = piecesOf(type).flatMap((piece) => {
    const elements = scalars.slice(next, (next += piece.length));
    if (!isPacked(b.features, piece))
      return elements.flatMap((element) => elementToWords(b, piece.element, element, flags));
    const queue = new BitQueue(b);
    queue.pushAll(elements, 16);
    return queue.takeWords(piece.bits);
  });
  return words.length === 0 ? b.fn.undef(VOID) : b.join(words);
}

function elementToWords(b: Expander, type: Type, element: Value, flags: number): Value[] {
  const signed = (flags & ParameterFlag.SignExtend) !== 0;
  if (type.bits === 1) return [b.select(element, b.i32(signed ? -1 : 1), b.i32(0))];
  if (type.bits === 16 && type.isFloat && !b.features.has16BitOps) {
    return [type === F16 ? b.cast(Op.FpExt, element, F16, F32) : b.shl(element, 16)];
  }
  const extended = !type.isFloat && (signed || (flags & ParameterFlag.ZeroExtend) !== 0);
  return b.split(extended ? extend(b, element, type.bits, signed) : element);
}

export function fromAbi(b: Expander, type: Type, carrier: Value): Value[] {
  const words = carrier.type === VOID ? [] : b.split(carrier);
  let next = 0;
  return piecesOf(type).flatMap((piece) => {
    const own = words.slice(next, (next += wordsOfPiece(b.features, piece)));
    const size = wordCount(piece.element.bits);
    if (!isPacked(b.features, piece)) {
      return Array.from({ length: piece.length }, (_, i) =>
        elementOfWords(b, piece.element, own.slice(i * size, (i + 1) * size)),
      );
    }
    const queue = new BitQueue(b);
    queue.pushAll(own, 32);
    return queue.takeScalars(piece);
  });
}

function elementOfWords(b: Expander, type: Type, words: Value[]): Value {
  if (type.bits === 1) return b.ne(b.and(words[0], 1), 0);
  if (type.bits !== 16 || !type.isFloat || b.features.has16BitOps) return b.join(words);
  return type === F16 ? b.cast(Op.FpTrunc, words[0], F32, F16) : b.lshr(words[0], 16);
}
