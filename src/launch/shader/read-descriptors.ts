/** Reads the descriptions of buffer views, textures and samplers. */
import type { Entry } from "../entry.ts";
import type { BufferTarget, PointerTarget } from "../launch.ts";
import { TEXTURE_ALIGN } from "./descriptors.ts";
import {
  axesOf,
  type BufferView,
  type Descriptor,
  Dimension,
  DIMENSION_NAMES,
  hasLayers,
  hasSamples,
  type LaunchTexture,
  MipFilter,
  type Sampler,
  texelsBefore,
  type TextureShape,
} from "./resources.ts";
import { IDENTITY_SWIZZLE, type TexelFormat, texelFormats } from "./texel-format.ts";

export type ReadTarget = (entry: Entry) => PointerTarget;

const MAX_SIDE = 16384;
const MAX_SLICES = 8192;
const MAX_STRIDE = 0x3fff;
const MAX_LOD = 4095 / 256;

// Each name is at its number.
const WRAPS = ["repeat", "mirror", "clamp", "mirrorOnce", null, null, "border", "mirrorOnceBorder"];
const FILTERS = ["point", "linear"];
const MIP_FILTERS = ["none", "point", "linear"];
const COMPARISONS = ["never", "less", "equal", "lessEqual", "greater", "notEqual", "greaterEqual", "always"];
const BORDERS = ["transparent", "black", "white"];

export const DESCRIPTOR_KEYS = ["view", "texture", "sampler"];

export function isDescriptor(entry: Entry): boolean {
  return DESCRIPTOR_KEYS.some((key) => entry.get(key).isPresent);
}

export function readDescriptor(entry: Entry, readTarget: ReadTarget): Descriptor {
  if (entry.get("view").isPresent) return readView(entry, readTarget);
  if (entry.get("texture").isPresent) return readTexture(entry, readTarget);
  if (!entry.get("sampler").isPresent) throw entry.error('expected one of the keys "view", "texture" and "sampler"');
  return { kind: "sampler", sampler: readSampler(entry) };
}

export function readBuffer(entry: Entry, readTarget: ReadTarget): BufferTarget {
  const target = readTarget(entry);
  if (target.kind !== "buffer") throw entry.error("expected a buffer, or a shared buffer");
  return target;
}

function readView(entry: Entry, readTarget: ReadTarget): BufferView {
  entry.allowKeys(["view", "stride", "records", "format", "swizzle", "nonResident"]);
  const memory = readBuffer(entry.get("view"), readTarget);
  const usable = texelFormats().filter((each) => each.suitsBuffers);
  const format = entry.get("format").or(
    usable.find(({ name }) => name === "r32float")!,
    (name) => readFormat(name, usable),
  );
  const stride = entry.get("stride").or(0, (bytes) => bytes.integer(0, MAX_STRIDE));
  return {
    kind: "view",
    memory,
    stride,
    records: entry.get("records").or(null, (count) => count.integer(0, 0xffffffff)),
    format,
    swizzle: readSwizzle(entry.get("swizzle")),
    nonResident: readIndices(entry.get("nonResident"), 2 ** 30),
  };
}

export function readTexture(entry: Entry, readTarget: ReadTarget): LaunchTexture {
  entry.allowKeys(["texture", "format", "size", "dimension", "layers", "levels", "samples", "swizzle", "nonResident"]);
  const shape = readShape(entry);
  const memory = readBuffer(entry.get("texture"), readTarget);
  if (memory.offset % TEXTURE_ALIGN !== 0) {
    throw entry.get("texture").error(`a texture starts at a multiple of ${TEXTURE_ALIGN} bytes`);
  }
  const texels = texelsBefore(shape, shape.levels);
  return { kind: "texture", shape, memory, nonResident: readIndices(entry.get("nonResident"), texels) };
}

function readShape(entry: Entry): TextureShape {
  const sides = entry.get("size").items();
  if (sides.length < 1 || sides.length > 3) throw entry.get("size").error("expected one to three sizes");
  const [width, height = 1, depth = 1] = sides.map((side, axis) => side.integer(1, axis < 2 ? MAX_SIDE : MAX_SLICES));
  const dimension: Dimension =
    Dimension.D1 + entry.get("dimension").or(sides.length - 1, (name) => name.choice(DIMENSION_NAMES));
  const name = DIMENSION_NAMES[dimension - Dimension.D1];
  if (sides.length !== axesOf(dimension)) throw entry.get("size").error(`a ${name} texture has ${axesOf(dimension)}`);
  const count = (key: string, applies: boolean, usual: number, most: number): number =>
    entry.get(key).or(usual, (given) => {
      if (!applies) throw given.error(`a ${name} texture has none`);
      return given.integer(1, most);
    });
  const isCube = dimension === Dimension.Cube;
  const slices = count("layers", hasLayers(dimension), isCube ? 6 : depth, MAX_SLICES);
  if (isCube && (slices % 6 !== 0 || width !== height)) throw entry.error("a cube has six square layers");
  const samples = count("samples", hasSamples(dimension), 1, 16);
  if ((samples & (samples - 1)) !== 0) throw entry.get("samples").expected("a power of two");
  return {
    dimension,
    format: readFormat(entry.get("format"), texelFormats()),
    swizzle: readSwizzle(entry.get("swizzle")),
    width,
    height,
    slices,
    levels: count("levels", !hasSamples(dimension), 1, 32 - Math.clz32(Math.max(width, height, depth))),
    samples,
  };
}

function readFormat(entry: Entry, formats: readonly TexelFormat[]): TexelFormat {
  return formats[entry.choice(formats.map(({ name }) => name))];
}

function readSwizzle(entry: Entry): number {
  if (!entry.isPresent) return IDENTITY_SWIZZLE;
  const letters = entry.string();
  if (!/^[rgba01]{4}$/.test(letters)) throw entry.expected("four of r, g, b, a, 0 and 1");
  return [3, 2, 1, 0].reduce((swizzle, channel) => 8 * swizzle + "01--rgba".indexOf(letters[channel]), 0);
}

function readIndices(entry: Entry, count: number): number[] {
  return entry.or([], (list) => list.items().map((index) => index.integer(0, count - 1)));
}

export function readSampler(entry: Entry): Sampler {
  const lodKeys = ["minLod", "maxLod", "lodBias"];
  entry.allowKeys(["sampler", "minFilter", "mipFilter", "wrap", "border", "compare", "normalized", ...lodKeys]);
  const choice = (key: string, names: readonly (string | null)[], usual: number): number =>
    entry.get(key).or(usual, (name) => name.choice(names));
  const lod = (key: string, least: number, usual: number): number =>
    entry.get(key).or(usual, (given) => Math.min(Math.round(given.number(least, 16) * 256) / 256, MAX_LOD));
  const filter = entry.get("sampler").choice(FILTERS);
  const wraps = Array.isArray(entry.get("wrap").value)
    ? entry
        .get("wrap")
        .items()
        .map((name) => name.choice(WRAPS))
    : [choice("wrap", WRAPS, 0)];
  if (wraps.length < 1 || wraps.length > 3) throw entry.get("wrap").error("expected one to three modes");
  return {
    wrap: [0, 1, 2].map((axis) => wraps[Math.min(axis, wraps.length - 1)]),
    magnifiesLinearly: filter === 1,
    minifiesLinearly: choice("minFilter", FILTERS, filter) === 1,
    mipFilter: choice("mipFilter", MIP_FILTERS, MipFilter.Point),
    compare: choice("compare", COMPARISONS, COMPARISONS.indexOf("lessEqual")),
    border: choice("border", BORDERS, 0),
    normalized: entry.get("normalized").or(true, (flag) => flag.boolean()),
    minLod: lod("minLod", 0, 0),
    maxLod: lod("maxLod", 0, MAX_LOD),
    lodBias: lod("lodBias", -16, 0),
  };
}
