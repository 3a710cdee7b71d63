/**
 * Run-time values. Whatever fits registers is a string of bits, held as an unsigned bigint: an integer, a float, a
 * pointer, and a vector too, with its first element lowest. So a bitcast does nothing, and the words of lowered code
 * stand for each other as they should. An array or a struct is a list of its members.
 */
import { Kind, type Type } from "../ir/types.ts";
import { f32FromBits } from "../support/float.ts";
import { scramble } from "../support/random.ts";

export type Datum = bigint | readonly Datum[];

export function unsigned(bits: number, value: bigint): bigint {
  return BigInt.asUintN(bits, value);
}

export function signed(bits: number, value: bigint): bigint {
  return BigInt.asIntN(bits, value);
}

export function truth(condition: boolean): bigint {
  return condition ? 1n : 0n;
}

export function elementAt(vector: bigint, bits: number, index: number): bigint {
  return unsigned(bits, vector >> BigInt(bits * index));
}

export function joinElements(count: number, bits: number, element: (index: number) => bigint): bigint {
  let vector = 0n;
  for (let i = 0; i < count; i++) vector |= unsigned(bits, element(i)) << BigInt(bits * i);
  return vector;
}

/** Signed, the lowest first. */
export function splitWords(bits: bigint, count: number): number[] {
  return Array.from({ length: count }, (_, i) => Number(elementAt(bits, 32, i)) | 0);
}

export function splitFloats(bits: bigint, count: number): number[] {
  return splitWords(bits, count).map(f32FromBits);
}

export function joinWords(words: readonly number[]): bigint {
  return joinElements(words.length, 32, (i) => BigInt(words[i]));
}

/** A datum of `type`, from a function that gives each member that is no aggregate. */
export function fillDatum(type: Type, make: (member: Type, offset: number) => bigint, offset = 0): Datum {
  if (!type.isAggregate) return make(type, offset);
  return Array.from({ length: type.length }, (_, i) => fillDatum(type.member(i), make, offset + memberOffset(type, i)));
}

export function memberOffset(aggregate: Type, index: number): number {
  return aggregate.kind === Kind.Struct ? aggregate.offsets[index] : index * aggregate.element.size;
}

/** What undefined bits hold. It depends on its arguments alone, so a value that is uniform stays so. */
export function garbage(bits: number, seed: number, salt: number): bigint {
  const key = scramble(seed + 1) ^ scramble(salt + 0x51ed);
  const words = joinElements(Math.ceil(bits / 32), 32, (index) => BigInt(scramble(key + index)));
  return unsigned(bits, words);
}

export function readBits(view: DataView, at: number, bytes: number): bigint {
  if (bytes === 4) return BigInt(view.getUint32(at, true));
  if (bytes === 8) return view.getBigUint64(at, true);
  let bits = 0n;
  let left = bytes;
  for (; left >= 8; left -= 8) bits = (bits << 64n) | view.getBigUint64(at + left - 8, true);
  for (; left > 0; left--) bits = (bits << 8n) | BigInt(view.getUint8(at + left - 1));
  return bits;
}

export function writeBits(view: DataView, at: number, bytes: number, bits: bigint): void {
  let done = 0;
  for (; done + 8 <= bytes; done += 8, bits >>= 64n) view.setBigUint64(at + done, bits, true);
  for (; done < bytes; done++, bits >>= 8n) view.setUint8(at + done, Number(bits & 0xffn));
}
