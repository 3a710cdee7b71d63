/** Little-endian numbers and UTF-8 text in byte arrays. 64-bit fields are plain numbers: exact up to 2^53. */

const WORD = 2 ** 32;

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function getInt64(view: DataView, at: number): number {
  return view.getInt32(at + 4, true) * WORD + view.getUint32(at, true);
}

export function setInt64(view: DataView, at: number, value: number): void {
  view.setUint32(at, value >>> 0, true);
  view.setUint32(at + 4, highWord(value), true);
}

export function highWord(value: number): number {
  return Math.floor(value / WORD) >>> 0;
}

export function packWords(words: readonly number[]): Uint8Array {
  const bytes = new Uint8Array(4 * words.length);
  const view = viewOf(bytes);
  for (let i = 0; i < words.length; i++) view.setUint32(4 * i, words[i], true);
  return bytes;
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

let encoder: InstanceType<typeof TextEncoder> | undefined;

export function encodeUtf8(text: string): Uint8Array {
  return (encoder ??= new TextEncoder()).encode(text);
}

/** The text from `at` to the next zero byte. */
export function readString(bytes: Uint8Array, at: number): string {
  let text = "";
  for (let i = at; i < bytes.length && bytes[i] !== 0; i++) {
    if (bytes[i] < 0x80) {
      text += String.fromCharCode(bytes[i]);
      continue;
    }
    const end = bytes.indexOf(0, i);
    return new TextDecoder().decode(bytes.subarray(at, end < 0 ? bytes.length : end));
  }
  return text;
}
