/** Bit fields of the records that describe a kernel to the hardware. A value that does not fit is an error. */
import { inputError } from "../support/diagnostics.ts";

/** The byte offset of a word, then the first bit and the width. A field of 64 bits is signed. */
export type Field = readonly [offset: number, bit: number, width: number];

export function readField(bytes: Uint8Array, [offset, bit, width]: Field): number {
  const word = (at: number): number => bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  if (width === 64) return word(offset + 4) * 2 ** 32 + (word(offset) >>> 0);
  return (word(offset) << (32 - bit - width)) >>> (32 - width);
}

export function fitsField(value: number, [, , width]: Field): boolean {
  return Number.isInteger(value) && (width === 64 || (value >= 0 && value < 2 ** width));
}

/** The field must hold zero so far. */
export function writeField(bytes: Uint8Array, field: Field, value: number, name: string): void {
  const [offset, bit, width] = field;
  if (!fitsField(value, field)) throw inputError(`${name} is out of range: ${value} does not fit in ${width} bits`);
  const low = value << bit;
  for (let i = 0; i < 4; i++) bytes[offset + i] |= low >>> (8 * i);
  if (width === 64) for (let i = 0; i < 4; i++) bytes[offset + 4 + i] = Math.floor(value / 2 ** 32) >>> (8 * i);
}
