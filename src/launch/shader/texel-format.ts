/** The formats of texels and of typed buffers' records, numbered as in GCN's descriptors, and their conversions. */
import { f16FromBits, f16ToBits, f32FromBits, f32ToBits, roundEven } from "../../support/float.ts";
import { LaunchFault } from "../launch.ts";

export const enum Numbers {
  Unorm,
  Snorm,
  Uscaled,
  Sscaled,
  Uint,
  Sint,
  Float = 7,
  Srgb = 9,
}

const NUMBER_NAMES = ["unorm", "snorm", "uscaled", "sscaled", "uint", "sint", "", "float", "", "srgb"];

/** By data format: its name, and the bits of each component from the lowest up. */
const LAYOUTS: Readonly<Record<number, readonly [string, ...number[]] | undefined>> = {
  1: ["r8", 8],
  2: ["r16", 16],
  3: ["rg8", 8, 8],
  4: ["r32", 32],
  5: ["rg16", 16, 16],
  6: ["rg11b10", 11, 11, 10],
  9: ["rgb10a2", 10, 10, 10, 2],
  10: ["rgba8", 8, 8, 8, 8],
  11: ["rg32", 32, 32],
  12: ["rgba16", 16, 16, 16, 16],
  13: ["rgb32", 32, 32, 32],
  14: ["rgba32", 32, 32, 32, 32],
  16: ["r5g6b5", 5, 6, 5],
  17: ["rgb5a1", 5, 5, 5, 1],
  19: ["rgba4", 4, 4, 4, 4],
};

/** A swizzle has three bits for each channel, X lowest: 0 and 1 are those constants, and 4 to 7 the components. */
export const IDENTITY_SWIZZLE = 0o7654;

export class TexelFormat {
  readonly bytes: number;
  readonly isInteger: boolean;
  /** The word that stands for 1. */
  readonly one: number;
  private readonly isSigned: boolean;

  constructor(
    readonly name: string,
    readonly layout: number,
    readonly numbers: Numbers,
    readonly widths: readonly number[],
  ) {
    this.bytes = widths.reduce((sum, width) => sum + width) / 8;
    this.isInteger = numbers === Numbers.Uint || numbers === Numbers.Sint;
    this.isSigned = numbers === Numbers.Snorm || numbers === Numbers.Sscaled || numbers === Numbers.Sint;
    this.one = this.isInteger ? 1 : f32ToBits(1);
  }

  /** Buffer descriptors have fewer bits for a format than images do. */
  get suitsBuffers(): boolean {
    return this.layout < 16 && this.numbers <= Numbers.Float;
  }

  /** Four words, as a shader gets them. Missing components are 0, 0, 0 and 1. */
  read(view: DataView, at: number): number[] {
    const words = [0, 0, 0, this.one];
    let start = 8 * at;
    this.widths.forEach((width, channel) => {
      words[channel] = this.expand(readField(view, start, width), width, channel);
      start += width;
    });
    return words;
  }

  /** Missing words are zeros. */
  write(view: DataView, at: number, words: readonly number[]): void {
    let start = 8 * at;
    this.widths.forEach((width, channel) => {
      writeField(view, start, width, this.narrow(words[channel] ?? 0, width, channel));
      start += width;
    });
  }

  swizzled(words: readonly number[], swizzle: number): number[] {
    return [0, 1, 2, 3].map((channel) => {
      const select = (swizzle >> (3 * channel)) & 7;
      return select >= 4 ? words[select - 4] : select === 1 ? this.one : 0;
    });
  }

  /** For D16 accesses: a word as the 16 bits that a register holds of it, and back. */
  toHalf(word: number): number {
    return this.isInteger ? word & 0xffff : f16ToBits(f32FromBits(word));
  }

  fromHalf(half: number): number {
    if (!this.isInteger) return f32ToBits(f16FromBits(half & 0xffff));
    return this.isSigned ? (half << 16) >> 16 : half & 0xffff;
  }

  private greatest(width: number): number {
    return 2 ** (this.isSigned ? width - 1 : width) - 1;
  }

  private expand(bits: number, width: number, channel: number): number {
    if (this.numbers === Numbers.Float) {
      // The floats of 10 and 11 bits are halves without the sign and the low bits.
      return width === 32 ? bits | 0 : f32ToBits(f16FromBits(width === 16 ? bits : bits << (15 - width)));
    }
    const value = bits > this.greatest(width) ? bits - 2 ** width : bits;
    if (this.isInteger) return value | 0;
    if (this.numbers === Numbers.Uscaled || this.numbers === Numbers.Sscaled) return f32ToBits(value);
    const fraction = Math.max(value / this.greatest(width), -1);
    return f32ToBits(this.numbers === Numbers.Srgb && channel < 3 ? linearOf(fraction) : fraction);
  }

  private narrow(word: number, width: number, channel: number): number {
    const value = f32FromBits(word);
    if (this.numbers === Numbers.Float) {
      if (width === 32) return word;
      return width === 16 ? f16ToBits(value) : (f16ToBits(Math.max(value, 0)) & 0x7fff) >> (15 - width);
    }
    const most = this.greatest(width);
    const within = (given: number, least: number): number => Math.min(Math.max(given || 0, least), most);
    const least = this.isSigned ? -most - 1 : 0;
    if (this.isInteger) return within(this.isSigned ? word | 0 : word >>> 0, least);
    if (this.numbers === Numbers.Uscaled || this.numbers === Numbers.Sscaled) return within(Math.trunc(value), least);
    const fraction = this.numbers === Numbers.Srgb && channel < 3 ? srgbOf(value) : value;
    return roundEven(within(fraction * most, this.isSigned ? -most : 0));
  }
}

function linearOf(srgb: number): number {
  return srgb <= 0.04045 ? srgb / 12.92 : ((srgb + 0.055) / 1.055) ** 2.4;
}

function srgbOf(linear: number): number {
  return linear <= 0.0031308 ? linear * 12.92 : 1.055 * linear ** (1 / 2.4) - 0.055;
}

/** Unsigned. `start` counts bits. */
function readField(view: DataView, start: number, width: number): number {
  let bytes = 0;
  for (let at = Math.ceil((start + width) / 8) - 1; at >= Math.floor(start / 8); at--) {
    bytes = bytes * 256 + view.getUint8(at);
  }
  return Math.floor(bytes / 2 ** (start % 8)) % 2 ** width;
}

function writeField(view: DataView, start: number, width: number, value: number): void {
  for (let bit = 0; bit < width; bit++) {
    const at = Math.floor((start + bit) / 8);
    const mask = 1 << ((start + bit) % 8);
    view.setUint8(at, (value >> bit) & 1 ? view.getUint8(at) | mask : view.getUint8(at) & ~mask);
  }
}

function exists([first]: readonly number[], numbers: Numbers): boolean {
  if (numbers === Numbers.Float) return first > 10;
  if (numbers === Numbers.Srgb) return first === 8;
  if (first === 32) return numbers === Numbers.Uint || numbers === Numbers.Sint;
  return first < 8 ? numbers === Numbers.Unorm : first !== 11 && numbers <= Numbers.Sint;
}

let formats: TexelFormat[] | undefined;

export function texelFormats(): readonly TexelFormat[] {
  return (formats ??= Object.entries(LAYOUTS).flatMap(([layout, row]) => {
    const [name, ...widths] = row!;
    return NUMBER_NAMES.flatMap((suffix, numbers) =>
      exists(widths, numbers) ? [new TexelFormat(name + suffix, Number(layout), numbers, widths)] : [],
    );
  }));
}

export function texelFormat(layout: number, numbers: Numbers): TexelFormat {
  const format = texelFormats().find((each) => each.layout === layout && each.numbers === numbers);
  if (format !== undefined) return format;
  throw new LaunchFault(`data format ${layout} with number format ${numbers} is not supported`);
}
