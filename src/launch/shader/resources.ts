/** Buffer views, textures and samplers as launches describe them. The enumerations have the hardware's numbers. */
import type { BufferTarget } from "../launch.ts";
import type { TexelFormat } from "./texel-format.ts";

export const enum Dimension {
  D1 = 8,
  D2,
  D3,
  Cube,
  D1Array,
  D2Array,
  D2Msaa,
  D2ArrayMsaa,
}

/** From `Dimension.D1` on, as the image intrinsics spell them. */
export const DIMENSION_NAMES = ["1d", "2d", "3d", "cube", "1darray", "2darray", "2dmsaa", "2darraymsaa"];

/** The coordinates along which it is filtered. */
export function axesOf(dimension: Dimension): number {
  return dimension === Dimension.D3 ? 3 : dimension === Dimension.D1 || dimension === Dimension.D1Array ? 1 : 2;
}

export function hasLayers(dimension: Dimension): boolean {
  return dimension >= Dimension.Cube && dimension !== Dimension.D2Msaa;
}

export function hasSamples(dimension: Dimension): boolean {
  return dimension >= Dimension.D2Msaa;
}

/** Its texels lie without padding: samples, then x, y, slices and levels, from the fastest to change. */
export interface TextureShape {
  readonly dimension: Dimension;
  readonly format: TexelFormat;
  readonly swizzle: number;
  readonly width: number;
  readonly height: number;
  /** The depth of a 3D texture, which shrinks from level to level, or else the layers. Each face is a layer. */
  readonly slices: number;
  readonly levels: number;
  readonly samples: number;
}

export function levelSize(shape: TextureShape, level: number): [number, number, number] {
  const shrunk = (size: number): number => Math.max(size >> level, 1);
  const slices = shape.dimension === Dimension.D3 ? shrunk(shape.slices) : shape.slices;
  return [shrunk(shape.width), shrunk(shape.height), slices];
}

export function texelsBefore(shape: TextureShape, level: number): number {
  let texels = 0;
  for (let each = 0; each < level; each++) texels += levelSize(shape, each).reduce((a, b) => a * b, shape.samples);
  return texels;
}

export const enum Wrap {
  Repeat,
  Mirror,
  Clamp,
  MirrorOnce,
  Border = 6,
  MirrorOnceBorder,
}

export const enum MipFilter {
  None,
  Point,
  Linear,
}

export const enum Border {
  Transparent,
  Black,
  White,
}

export interface Sampler {
  readonly wrap: readonly Wrap[];
  readonly magnifiesLinearly: boolean;
  readonly minifiesLinearly: boolean;
  readonly mipFilter: MipFilter;
  /** The outcomes of comparing the reference with a texel that pass: 1 less, 2 equal, 4 greater. */
  readonly compare: number;
  readonly border: Border;
  readonly normalized: boolean;
  /** Multiples of 1/256. */
  readonly minLod: number;
  readonly maxLod: number;
  readonly lodBias: number;
}

export interface LaunchTexture {
  readonly kind: "texture";
  readonly shape: TextureShape;
  readonly memory: BufferTarget;
  /** Texels, by their place in memory. */
  readonly nonResident: readonly number[];
}

export interface BufferView {
  readonly kind: "view";
  readonly memory: BufferTarget;
  readonly stride: number;
  /** Bytes where there is no stride. Null for as many as the buffer holds. */
  readonly records: number | null;
  readonly format: TexelFormat;
  readonly swizzle: number;
  /** Records. */
  readonly nonResident: readonly number[];
}

export type Descriptor = LaunchTexture | BufferView | { readonly kind: "sampler"; readonly sampler: Sampler };
