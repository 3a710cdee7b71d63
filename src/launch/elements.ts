/** The element types of launch files, and their numbers to and from little-endian bytes. */
import { f16FromBits, f16ToBits, f32ToBits, f64ToBits } from "../support/float.ts";

export const ELEMENT_TYPES = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"] as const;
export type ElementType = (typeof ELEMENT_TYPES)[number];

export function isElementType(name: unknown): name is ElementType {
  return ELEMENT_TYPES.includes(name as ElementType);
}

export function elementSize(type: ElementType): number {
  return Number(type.slice(1)) / 8;
}

export function isFloatType(type: ElementType): boolean {
  return type[0] === "f";
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** As casts in C would: integers wrap, and floats round. */
export function packElements(type: ElementType, values: readonly (number | bigint)[]): Uint8Array {
  const size = elementSize(type);
  const bytes = new Uint8Array(values.length * size);
  const view = viewOf(bytes);
  for (let i = 0, at = 0; i < values.length; i++, at += size) {
    const value = values[i];
    if (type === "f64") view.setBigUint64(at, f64ToBits(Number(value)), true);
    else if (type === "f32") view.setInt32(at, f32ToBits(Number(value)), true);
    else if (type === "f16") view.setUint16(at, f16ToBits(Number(value)), true);
    else if (size === 8) view.setBigUint64(at, BigInt(value), true);
    else {
      const word = typeof value === "number" ? value : Number(BigInt.asIntN(32, value));
      for (let byte = 0; byte < size; byte++) bytes[at + byte] = word >> (8 * byte);
    }
  }
  return bytes;
}

const READERS: Readonly<Record<ElementType, (view: DataView, at: number) => number | bigint>> = {
  i8: (view, at) => view.getInt8(at),
  u8: (view, at) => view.getUint8(at),
  i16: (view, at) => view.getInt16(at, true),
  u16: (view, at) => view.getUint16(at, true),
  i32: (view, at) => view.getInt32(at, true),
  u32: (view, at) => view.getUint32(at, true),
  i64: (view, at) => view.getBigInt64(at, true),
  u64: (view, at) => view.getBigUint64(at, true),
  f16: (view, at) => f16FromBits(view.getUint16(at, true)),
  f32: (view, at) => view.getFloat32(at, true),
  f64: (view, at) => view.getFloat64(at, true),
};

/** The 64-bit integers come as bigints. Bytes after the last whole element are left out. */
export function unpackElements(type: ElementType, bytes: Uint8Array): (number | bigint)[] {
  const size = elementSize(type);
  const view = viewOf(bytes);
  const read = READERS[type];
  return Array.from({ length: Math.floor(bytes.length / size) }, (_, index) => read(view, index * size));
}

export function encodeBase64(bytes: Uint8Array): string {
  const chunk = 0x2000;
  let text = "";
  for (let at = 0; at < bytes.length; at += chunk) text += String.fromCharCode(...bytes.subarray(at, at + chunk));
  return btoa(text);
}

/** Null when the text is not base64. */
export function decodeBase64(text: string): Uint8Array | null {
  let characters: string;
  try {
    characters = atob(text);
  } catch {
    return null;
  }
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}
