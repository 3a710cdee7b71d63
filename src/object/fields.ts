/** Bit fields of the records that describe a kernel to the hardware. A value that does not fit is an error. */
import { inputError } from "../support/diagnostics.ts";
import { highWord } from "./bytes.ts";

/** The byte offset of a word, then the first bit and the width. A field of 64 bits is signed. */
export type Field = readonly [offset: number, bit: number, width: number];

/** All zeros, to be copied. It is parsed, because V8 makes a slow table of an object that gains so many fields one by one. */
export function blankRecord<Name extends string>(fields: Record<Name, unknown>): Record<Name, number> {
  return JSON.parse(`{"${Object.keys(fields).join('":0,"')}":0}`) as Record<Name, number>;
}

function wordAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

export function readField(bytes: Uint8Array, field: Field): number {
  const word = wordAt(bytes, field[0]);
  const width = field[2];
  if (width === 64) return wordAt(bytes, field[0] + 4) * 2 ** 32 + (word >>> 0);
  return (word << (32 - field[1] - width)) >>> (32 - width);
}

export function fitsField(value: number, field: Field): boolean {
  return field[2] === 64 ? Number.isSafeInteger(value) : value === (value & (-1 >>> (32 - field[2]))) >>> 0;
}

/** The value in its place in a word. */
export function fieldBits(field: Field, value: number, name: string): number {
  if (!fitsField(value, field)) throw inputError(`${name} is out of range: ${value} does not fit in ${field[2]} bits`);
  return (value << field[1]) >>> 0;
}

/** The field must hold zero so far. */
export function writeField(bytes: Uint8Array, field: Field, value: number, name: string): void {
  const offset = field[0];
  const low = fieldBits(field, value, name);
  for (let i = 0; i < 4; i++) bytes[offset + i] |= low >>> (8 * i);
  if (field[2] === 64) for (let i = 0; i < 4; i++) bytes[offset + 4 + i] = highWord(value) >>> (8 * i);
}
