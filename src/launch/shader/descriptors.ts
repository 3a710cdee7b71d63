/**
 * The words of GCN's buffer, image and sampler descriptors, as in sections 8.1.8, 8.4.2 and 8.4.3 of the Vega manual.
 * Only the fields that gfx6 to gfx9 have in common are written and read. No texture is tiled.
 */
import { LaunchFault } from "../launch.ts";
import { highWord, lowWord, type Memory } from "../memory.ts";
import {
  type BufferView,
  type Descriptor,
  Dimension,
  hasSamples,
  type Sampler,
  type TextureShape,
} from "./resources.ts";
import { texelFormat } from "./texel-format.ts";
import { Texture } from "./texture.ts";

/** An image descriptor counts its address in these. */
export const TEXTURE_ALIGN = 256;
const LOD_STEPS = 256;

export function descriptorBytes({ kind }: Descriptor): number {
  return kind === "texture" ? 32 : 16;
}

export function encodeView({ stride, format, swizzle }: BufferView, address: number, records: number): number[] {
  const flags = swizzle | (format.numbers << 12) | (format.layout << 15);
  return [lowWord(address), highWord(address) | (stride << 16), records, flags];
}

export function encodeTexture(shape: TextureShape, address: number): number[] {
  const { dimension, format, swizzle, width, height, slices, levels, samples } = shape;
  const base = address / TEXTURE_ALIGN;
  const lastLevel = hasSamples(dimension) ? Math.log2(samples) : levels - 1;
  return [
    lowWord(base),
    highWord(base) | (format.layout << 20) | (format.numbers << 26),
    (width - 1) | ((height - 1) << 14),
    swizzle | (lastLevel << 16) | (dimension << 28),
    (slices - 1) | ((width - 1) << 13),
  ];
}

function field(word: number, start: number, width: number): number {
  return (word >>> start) & ((1 << width) - 1);
}

export function decodeTexture(words: ArrayLike<number>, memory: Memory): Texture {
  const dimension: Dimension = field(words[3], 28, 4);
  if (dimension < Dimension.D1) throw new LaunchFault("the descriptor is not that of an image");
  const lastLevel = field(words[3], 16, 4);
  const shape: TextureShape = {
    dimension,
    format: texelFormat(field(words[1], 20, 6), field(words[1], 26, 4)),
    swizzle: field(words[3], 0, 12),
    width: field(words[2], 0, 14) + 1,
    height: field(words[2], 14, 14) + 1,
    slices: field(words[4], 0, 13) + 1,
    levels: hasSamples(dimension) ? 1 : lastLevel + 1,
    samples: hasSamples(dimension) ? 1 << lastLevel : 1,
  };
  const address = (field(words[1], 0, 8) * 2 ** 32 + (words[0] >>> 0)) * TEXTURE_ALIGN;
  return new Texture(shape, memory, address, Math.min(field(words[3], 12, 4), shape.levels - 1));
}

export function encodeSampler(sampler: Sampler): number[] {
  const { wrap, compare, normalized, minLod, maxLod, lodBias, mipFilter, border } = sampler;
  const filters = (+sampler.magnifiesLinearly << 20) | (+sampler.minifiesLinearly << 22) | (mipFilter << 26);
  return [
    wrap[0] | (wrap[1] << 3) | (wrap[2] << 6) | (compare << 12) | (+!normalized << 15),
    (minLod * LOD_STEPS) | ((maxLod * LOD_STEPS) << 12),
    ((lodBias * LOD_STEPS) & 0x3fff) | filters,
    border << 30,
  ];
}

export function decodeSampler(words: ArrayLike<number>): Sampler {
  const wrap = [0, 3, 6].map((start) => field(words[0], start, 3));
  if (wrap.some((mode) => mode === 4 || mode === 5)) throw new LaunchFault("half-border wrapping is not supported");
  if (field(words[3], 30, 2) === 3) throw new LaunchFault("a table of border colours is not supported");
  return {
    wrap,
    magnifiesLinearly: field(words[2], 20, 1) === 1,
    minifiesLinearly: field(words[2], 22, 1) === 1,
    mipFilter: field(words[2], 26, 2),
    compare: field(words[0], 12, 3),
    border: field(words[3], 30, 2),
    normalized: field(words[0], 15, 1) === 0,
    minLod: field(words[1], 0, 12) / LOD_STEPS,
    maxLod: field(words[1], 12, 12) / LOD_STEPS,
    lodBias: ((words[2] << 18) >> 18) / LOD_STEPS,
  };
}
