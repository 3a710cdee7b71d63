/** Integer arithmetic that the scalar and the vector unit share. Words are signed 32-bit numbers. */

export function countOnes(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function reverseBits(word: number): number {
  let x = ((word >>> 1) & 0x55555555) | ((word & 0x55555555) << 1);
  x = ((x >>> 2) & 0x33333333) | ((x & 0x33333333) << 2);
  x = ((x >>> 4) & 0x0f0f0f0f) | ((x & 0x0f0f0f0f) << 4);
  return (x >>> 24) | ((x >>> 8) & 0xff00) | ((x & 0xff00) << 8) | (x << 24);
}

/** The position of the lowest one, or -1. */
export function firstOneFromLow(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/** The number of zeros above the highest one, or -1. */
export function firstOneFromHigh(word: number): number {
  return word === 0 ? -1 : Math.clz32(word);
}

/** A word whose lowest `width` bits are ones; all of them from 32 up, none from 0 down. */
export function lowOnes(width: number): number {
  return width >= 32 ? -1 : width <= 0 ? 0 : ~(-1 << width);
}

/** `width` is at most 32. */
export function signExtend(word: number, width: number): number {
  return width === 0 ? 0 : (word << (32 - width)) >> (32 - width);
}

export function multiplyHighUnsigned(a: number, b: number): number {
  // The double product is off by at most 2^10, and what is left without the exact low word is a multiple of 2^32.
  return (((a >>> 0) * (b >>> 0) - (Math.imul(a, b) >>> 0)) / 0x100000000 + 0.5) | 0;
}

export function multiplyHighSigned(a: number, b: number): number {
  return (multiplyHighUnsigned(a, b) - ((a >> 31) & b) - ((b >> 31) & a)) | 0;
}

/** The word that starts `shift` bits, 0 to 31, above the bottom of the pair. */
export function funnel(high: number, low: number, shift: number): number {
  return (low >>> shift) | ((high << 1) << (31 - shift));
}

/** Where a function that makes 64 bits leaves the upper word; it returns the lower. */
export interface HighWord {
  high: number;
}

export function shiftLeft64(low: number, high: number, count: number, out: HighWord): number {
  out.high = count & 32 ? low << count : (high << count) | ((low >>> 1) >>> (31 - (count & 31)));
  return count & 32 ? 0 : low << count;
}

/** `fill` is the word that is shifted in: 0, or -1 for a negative number. */
export function shiftRight64(low: number, high: number, fill: number, count: number, out: HighWord): number {
  const upper = funnel(fill, high, count & 31);
  out.high = count & 32 ? fill : upper;
  return count & 32 ? upper : funnel(high, low, count & 31);
}

export function clamp(value: number, least: number, most: number): number {
  return value < least ? least : value > most ? most : value;
}
