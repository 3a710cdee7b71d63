/**
 * The texture unit, which the interpreter and the emulators share: each of them works out a `Lookup` in its own way.
 *
 * Filtering is OpenGL's, with Direct3D's 8 bits of position within a texel and within a level. Weights are summed in
 * doubles and rounded once. A cube map is filtered within one face, and nothing is anisotropic.
 */
import { f32FromBits, f32ToBits, roundEven } from "../../support/float.ts";
import type { Memory } from "../memory.ts";
import {
  axesOf,
  Border,
  Dimension,
  levelSize,
  MipFilter,
  type Sampler,
  texelsBefore,
  type TextureShape,
  Wrap,
} from "./resources.ts";

const FRACTION_STEPS = 256;
const OUTSIDE = -1;
/** A texel that far out has no fraction left, and infinities and NaNs stay out of the integers. */
const FARTHEST = 2 ** 30;

export interface Texel {
  readonly words: readonly number[];
  /** False if any texel that it needs is not in memory. `words` are then zeros. */
  readonly resident: boolean;
}

const MISSING: Texel = { words: [0, 0, 0, 0], resident: false };

/** The changes in the coordinates from one pixel to the next, across and down. */
export type Gradients = readonly [readonly number[], readonly number[]];

/** Within a quad, from its top left pixel. `coordinatesOf` takes 0, 1 or 2. */
export function quadGradients(coordinatesOf: (corner: number) => readonly number[]): Gradients {
  const origin = coordinatesOf(0);
  const towards = (corner: number): number[] =>
    coordinatesOf(corner).map((value, axis) => Math.fround(value - origin[axis]));
  return [towards(1), towards(2)];
}

export interface Lookup {
  /** X, y, and z or the layer. A face's x and y go from 1 to 2, and its layer is 8 for each cube, plus the face. */
  readonly coordinates: readonly number[];
  /** A bit for each coordinate that counts texels, and does not go from 0 to 1. */
  readonly unnormalized: number;
  /** In texels. */
  readonly offsets: readonly number[];
  /** A level of detail, or what it follows from. */
  readonly lod: number | Gradients;
  readonly bias: number;
  readonly minLod: number;
  /** What a depth comparison compares with. */
  readonly reference: number | null;
}

export class Texture {
  private readonly axes: number;

  constructor(
    readonly shape: TextureShape,
    private readonly memory: Memory,
    private readonly address: number,
    /** The level that shaders call 0. */
    private readonly baseLevel = 0,
  ) {
    this.axes = axesOf(shape.dimension);
  }

  private get levels(): number {
    return this.shape.levels - this.baseLevel;
  }

  /** Width, height, slices and the number of levels. A 1D array has its layers for a height. */
  describe(level: number): number[] {
    if (level >>> 0 >= this.levels) return [0, 0, 0, this.levels];
    const [width, height, slices] = levelSize(this.shape, this.baseLevel + level);
    return [width, this.shape.dimension === Dimension.D1Array ? slices : height, slices, this.levels];
  }

  /** Null outside the texture. `position` is x, y, the slice and the sample. */
  addressOf([x, y, slice, sample = 0]: readonly number[], level: number): number | null {
    const { shape } = this;
    if (level >>> 0 >= this.levels) return null;
    const [width, height, slices] = levelSize(shape, this.baseLevel + level);
    if (x >>> 0 >= width || y >>> 0 >= height || slice >>> 0 >= slices || sample >>> 0 >= shape.samples) return null;
    const within = ((slice * height + y) * width + x) * shape.samples + sample;
    return this.address + (texelsBefore(shape, this.baseLevel + level) + within) * shape.format.bytes;
  }

  /** Outside the texture every component is zero. */
  load(position: readonly number[], level: number): Texel {
    const address = this.addressOf(position, level);
    return this.finish(address === null ? [0, 0, 0, 0] : this.read(address));
  }

  store(position: readonly number[], level: number, words: readonly number[]): void {
    const address = this.addressOf(position, level);
    if (address === null || !this.memory.isResident(address)) return;
    const region = this.memory.writable(address, this.shape.format.bytes);
    this.shape.format.write(region.view, address - region.base, words);
  }

  /** Clamped to the levels that there are, and as computed. */
  levelOfDetail(sampler: Sampler, lookup: Lookup): [number, number] {
    const size = levelSize(this.shape, this.baseLevel);
    const length = (gradient: readonly number[]): number =>
      Math.hypot(...gradient.slice(0, this.axes).map((step, axis) => step * scaleOf(sampler, lookup, axis, size)));
    const own = typeof lookup.lod === "number" ? lookup.lod : Math.log2(Math.max(...lookup.lod.map(length)));
    const computed = quantize(own + lookup.bias + sampler.lodBias);
    const bounded = Math.min(Math.max(computed, sampler.minLod, quantize(lookup.minLod)), sampler.maxLod);
    return [bounded, computed];
  }

  sample(sampler: Sampler, lookup: Lookup): Texel {
    const [lod] = this.levelOfDetail(sampler, lookup);
    const level = this.levelAt(sampler, lod);
    const linear = !this.shape.format.isInteger && (lod > 0 ? sampler.minifiesLinearly : sampler.magnifiesLinearly);
    const below = Math.floor(level);
    const taps = this.footprint(sampler, lookup, below, linear, 1 - (level - below));
    if (level > below) taps.push(...this.footprint(sampler, lookup, below + 1, linear, level - below));
    const used = taps.filter(({ weight }) => weight > 0);
    const texels = used.map((tap) => this.tap(sampler, lookup, tap));
    if (texels.length === 1) return this.finish(texels[0]);
    if (texels.includes(null)) return MISSING;
    const blend = (channel: number): number =>
      f32ToBits(texels.reduce((sum, words, i) => sum + used[i].weight * f32FromBits(words![channel]), 0));
    return this.finish([0, 1, 2, 3].map(blend));
  }

  /** One channel of the four texels that a bilinear filter would blend, anticlockwise from the lower left. */
  gather(sampler: Sampler, lookup: Lookup, channel: number): Texel {
    const level = Math.round(this.levelAt(sampler, this.levelOfDetail(sampler, lookup)[0]));
    const taps = this.footprint(sampler, lookup, level, true, 1);
    const texels = [2, 3, 1, 0].map((corner) => this.finish(this.tap(sampler, lookup, taps[corner % taps.length])));
    if (texels.includes(MISSING)) return MISSING;
    return { words: texels.map(({ words }) => words[channel]), resident: true };
  }

  levelAt({ mipFilter }: Sampler, lod: number): number {
    if (mipFilter === MipFilter.None) return 0;
    const level = Math.min(lod, this.levels - 1);
    return mipFilter === MipFilter.Point || this.shape.format.isInteger ? Math.floor(level + 0.5) : level;
  }

  /** With x changing fastest. */
  private footprint(sampler: Sampler, lookup: Lookup, level: number, linear: boolean, weight: number): Tap[] {
    const size = levelSize(this.shape, this.baseLevel + level);
    const isCube = this.shape.dimension === Dimension.Cube;
    const layer = roundEven(quantize(lookup.coordinates[2]));
    const slice = Math.min(Math.max(isCube ? 6 * (layer >> 3) + (layer & 7) : layer, 0), size[2] - 1);
    let taps: Tap[] = [{ position: [0, 0, slice], level, weight }];
    for (let axis = 0; axis < this.axes; axis++) {
      const scaled = (lookup.coordinates[axis] - (isCube ? 1 : 0)) * scaleOf(sampler, lookup, axis, size);
      const at = quantize(scaled) + lookup.offsets[axis] - (linear ? 0.5 : 0);
      const first = Math.floor(at);
      const along = (texel: number, share: number): Tap[] => {
        const wrapped = wrap(isCube ? Wrap.Clamp : sampler.wrap[axis], texel, size[axis]);
        return taps.map((tap) => ({ position: tap.position.with(axis, wrapped), level, weight: tap.weight * share }));
      };
      taps = linear ? [...along(first, 1 - (at - first)), ...along(first + 1, at - first)] : along(first, 1);
    }
    return taps;
  }

  /** Null if it is not resident. */
  private tap(sampler: Sampler, { reference }: Lookup, { position, level }: Tap): number[] | null {
    const address = this.addressOf(position, level);
    const { one } = this.shape.format;
    const shade = sampler.border === Border.White ? one : 0;
    const opacity = sampler.border === Border.Transparent ? 0 : one;
    const words = address === null ? [shade, shade, shade, opacity] : this.read(address);
    if (words === null || reference === null) return words;
    const depth = f32FromBits(words[0]);
    // A NaN passes only the tests that pass both less and greater.
    const outcome = reference < depth ? 1 : reference === depth ? 2 : reference > depth ? 4 : 5;
    return words.with(0, f32ToBits(Number((sampler.compare & outcome) === outcome)));
  }

  private read(address: number): number[] | null {
    if (!this.memory.isResident(address)) return null;
    const region = this.memory.readable(address, this.shape.format.bytes);
    return this.shape.format.read(region.view, address - region.base);
  }

  private finish(words: readonly number[] | null): Texel {
    return words === null ? MISSING : { words: this.shape.format.swizzled(words, this.shape.swizzle), resident: true };
  }
}

interface Tap {
  readonly position: readonly number[];
  readonly level: number;
  readonly weight: number;
}

function scaleOf(sampler: Sampler, lookup: Lookup, axis: number, size: readonly number[]): number {
  return sampler.normalized && ((lookup.unnormalized >> axis) & 1) === 0 ? size[axis] : 1;
}

function quantize(value: number): number {
  return roundEven(Math.min(Math.max(value || 0, -FARTHEST), FARTHEST) * FRACTION_STEPS) / FRACTION_STEPS;
}

function wrap(mode: Wrap, texel: number, size: number): number {
  const modulo = (period: number): number => ((texel % period) + period) % period;
  if (mode === Wrap.Repeat) return modulo(size);
  if (mode === Wrap.Mirror) return Math.min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
  const folded = texel < 0 && (mode === Wrap.MirrorOnce || mode === Wrap.MirrorOnceBorder) ? -1 - texel : texel;
  if (mode >= Wrap.Border) return folded >= 0 && folded < size ? folded : OUTSIDE;
  return Math.min(Math.max(folded, 0), size - 1);
}
