/** How bitcode starts. It stands apart so that text can be told from bitcode without loading the reader. */

export const MAGIC = 0xdec04342 | 0;
const WRAPPER_MAGIC = 0x0b17c0de;

function wordAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

export function isBitcode(bytes: Uint8Array): boolean {
  return wordAt(bytes, 0) === MAGIC || wordAt(bytes, 0) === WRAPPER_MAGIC;
}

/** A wrapper gives the offset and the size of the bitcode in its third and fourth words. */
export function unwrap(bytes: Uint8Array): Uint8Array {
  if (wordAt(bytes, 0) !== WRAPPER_MAGIC) return bytes;
  const start = wordAt(bytes, 8) >>> 0;
  return bytes.subarray(start, start + (wordAt(bytes, 12) >>> 0));
}
