/** GCN's image intrinsics and TeraScale's texture intrinsics: from their operands to a request of the texture unit. */
import type { Value } from "../ir/value.ts";
import { LaunchFault } from "../launch/launch.ts";
import { decodeSampler, decodeTexture } from "../launch/shader/descriptors.ts";
import { axesOf, Dimension, DIMENSION_NAMES, hasLayers, hasSamples } from "../launch/shader/resources.ts";
import { type Lookup, quadGradients, type Texel, type Texture } from "../launch/shader/texture.ts";
import { AddressSpace } from "../support/address-space.ts";
import { f16FromBits, f32FromBits, f32ToBits } from "../support/float.ts";
import { packChannels, unpackChannels, updateByName } from "./buffers.ts";
import { type Datum, elementAt, joinWords, signed, splitFloats, splitWords, truth } from "./datum.ts";
import type { WorkItem } from "./work-item.ts";

/** The operands that the lane at a corner of the quad has for the same call. */
export type Quad = (corner: number) => readonly bigint[];

const TEXEL_FAIL_ENABLE = 1;

/** `llvm.amdgcn.image.*`. Only those that take derivatives use `quad`. */
export function accessImage(item: WorkItem, value: Value, operands: readonly bigint[], quad: Quad): Datum {
  const [operation, ...suffixes] = value.intrinsic.name.split(".").slice(2);
  const dimension: Dimension = Dimension.D1 + DIMENSION_NAMES.indexOf(suffixes.pop()!);
  const filters = operation === "sample" || operation === "gather4" || operation === "getlod";
  const resource = operands.length - (filters ? 5 : 3);
  const texture = decodeTexture(splitWords(operands[resource], 8), item.machine.map.memory);
  const { format, dimension: bound } = texture.shape;
  if (axesOf(bound) !== axesOf(dimension) || hasSamples(bound) !== hasSamples(dimension)) {
    throw new LaunchFault(`llvm.${value.intrinsic.name} is given a ${DIMENSION_NAMES[bound - Dimension.D1]} texture`);
  }
  const first = operation === "store" || suffixes[0] === "cmpswap" ? 2 : 1;
  const integers = operands.slice(first, resource).map((operand) => Number(operand) | 0);
  const position = positionOf(dimension, integers);
  const level = suffixes.includes("mip") ? integers.at(-1)! : 0;

  if (operation === "atomic") {
    const bytes = value.type.storeSize;
    if (bytes !== format.bytes)
      throw new LaunchFault(`an atomic of ${bytes} bytes does not suit texels of ${format.name}`);
    const address = item.isHelper ? null : texture.addressOf(position, 0);
    const exists = address !== null && item.machine.map.memory.isResident(address);
    const place = exists ? item.locate(AddressSpace.Global, BigInt(address), bytes, 1, true) : null;
    return updateByName(item, value, suffixes[0], place, operands);
  }
  const channels = [0, 1, 2, 3].filter((channel) => elementAt(operands[first - 1], 1, channel) === 1n);
  if (operation === "store") {
    const { type } = value.args[0];
    const data = unpackChannels(type.bits, type.element.bits, format, operands[0]);
    const words = [0, 1, 2, 3].map((channel) => data[channels.indexOf(channel)] ?? 0);
    if (!item.isHelper) texture.store(position, level, words);
    return 0n;
  }

  // A status needs a fetch, so under it an empty mask fetches the first channel.
  if (value.type.isAggregate && channels.length === 0) channels.push(0);
  let texel: Texel;
  if (operation === "getresinfo") texel = { words: texture.describe(integers[0]), resident: true };
  else if (!filters) texel = texture.load(position, level);
  else {
    const lookup = lookupOf(value, dimension, suffixes, operands, quad);
    texel = filter(texture, operation, operands[resource + 1], lookup, channels[0] ?? 0);
  }
  const type = value.type.isAggregate ? value.type.fields[0] : value.type;
  const words = operation === "gather4" ? texel.words : channels.map((channel) => texel.words[channel]);
  const datum = packChannels(type.bits, type.element.bits, format, words);
  const reports = (Number(operands.at(-2)) & TEXEL_FAIL_ENABLE) !== 0;
  return value.type.isAggregate ? [datum, truth(reports && !texel.resident)] : datum;
}

function filter(texture: Texture, operation: string, descriptor: bigint, lookup: Lookup, channel: number): Texel {
  const sampler = decodeSampler(splitWords(descriptor, 4));
  if (operation === "sample") return texture.sample(sampler, lookup);
  if (operation === "gather4") return texture.gather(sampler, lookup, channel);
  const [bounded, computed] = texture.levelOfDetail(sampler, lookup);
  return { words: [texture.levelAt(sampler, bounded), computed, 0, 0].map(f32ToBits), resident: true };
}

/** X, y, the slice and the sample, from those of them that a dimension has. */
function positionOf(dimension: Dimension, given: readonly number[]): number[] {
  const axes = axesOf(dimension);
  let next = 0;
  const present = [true, axes > 1, axes > 2 || hasLayers(dimension), hasSamples(dimension)];
  return present.map((isGiven) => (isGiven ? given[next++] : 0));
}

/** After the mask come the offsets, the bias, the reference, the gradients, the coordinates, and a level or its clamp. */
function lookupOf(
  value: Value,
  dimension: Dimension,
  suffixes: string[],
  operands: readonly bigint[],
  quad: Quad,
): Lookup {
  const has = (...wanted: string[]): boolean => wanted.some((suffix) => suffixes.includes(suffix));
  const last = operands.length - 5;
  const floatsOf = (all: readonly bigint[], from: number): number[] =>
    all
      .slice(from, last)
      .map((bits, i) => (value.args[from + i].type.bits === 16 ? f16FromBits : f32FromBits)(Number(bits)));
  const rest = floatsOf(operands, has("o") ? 2 : 1);
  const bias = has("b") ? rest.shift()! : 0;
  const reference = has("c") ? rest.shift()! : null;
  const axes = axesOf(dimension);
  const gradients = has("d", "cd") ? ([rest.splice(0, axes), rest.splice(0, axes)] as const) : null;
  const implicit = (): Lookup["lod"] =>
    quadGradients((corner) => positionOf(dimension, floatsOf(quad(corner), last - rest.length)));
  return {
    coordinates: positionOf(dimension, rest),
    unnormalized: operands[last + 2] === 0n ? 0 : 7,
    offsets: [0n, 8n, 16n].map((start) => (has("o") ? Number(signed(6, operands[1] >> start)) : 0)),
    lod: has("lz") ? 0 : has("l") ? rest.at(-1)! : (gradients ?? implicit()),
    bias,
    minLod: has("cl") ? rest.at(-1)! : 0,
    reference,
  };
}

/**
 * `llvm.r600.tex` and its kin. The operands are four coordinates, three offsets in halves of texels, the texture, the
 * sampler, and whether each coordinate is normalised. The coordinates are used as Mesa's driver uses them.
 */
export function fetchTexture(item: WorkItem, value: Value, operands: readonly bigint[], quad: Quad): bigint {
  const name = value.intrinsic.name.slice("r600.".length);
  const gradients = (): ReturnType<typeof quadGradients> => quadGradients((corner) => splitFloats(quad(corner)[0], 4));
  if (name === "ddx" || name === "ddy") return joinWords(gradients()[name === "ddx" ? 0 : 1].map(f32ToBits));
  const { invocations } = item.invocation;
  const texture = invocations.texture(Number(operands[4]));
  const offsets = operands.slice(1, 4).map((halves) => Number(signed(5, halves)) / 2);
  const integers = splitWords(operands[0], 4);
  if (name === "txq") return joinWords(texture.describe(integers[0]));
  if (name === "txf") {
    const { dimension } = texture.shape;
    const [x, y, z] = offsets.map(
      (offset, axis) => integers[axis] + (axis < axesOf(dimension) ? Math.floor(offset) : 0),
    );
    const position = [x, axesOf(dimension) > 1 ? y : 0, axesOf(dimension) > 2 || hasLayers(dimension) ? z : 0];
    const samples = hasSamples(dimension);
    return joinWords(texture.load([...position, samples ? integers[3] : 0], samples ? 0 : integers[3]).words);
  }
  const coordinates = splitFloats(operands[0], 4);
  const lookup: Lookup = {
    coordinates,
    unnormalized: operands
      .slice(6, 9)
      .reduce((mask, normalized, axis) => mask | (Number(normalized === 0n) << axis), 0),
    offsets,
    lod: name.startsWith("txl") ? coordinates[3] : gradients(),
    bias: name.startsWith("txb") ? coordinates[3] : 0,
    minLod: 0,
    reference: name.endsWith("c") ? coordinates[name === "texc" ? 3 : 2] : null,
  };
  return joinWords(texture.sample(invocations.sampler(Number(operands[5])), lookup).words);
}
