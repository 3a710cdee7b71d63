/**
 * RDNA's descriptors, from and to GCN's, in which launches and the sampler state theirs. RDNA has one number for a data
 * and a number format together, and has moved some fields; gfx12 moves more.
 */
import { unifiedFormats } from "../../../isa/gcn/syntax/buffer-format.ts";
import { LaunchFault } from "../../../launch/launch.ts";
import type { Descriptor } from "../../../launch/shader/resources.ts";
import { Generation } from "../../../target/chips.ts";
import { lowOnes } from "../alu/bits.ts";

const SRGB = 9;

function field(word: number, start: number, width: number): number {
  return (word >>> start) & lowOnes(width);
}

/** By RDNA's number: the data format plus 16 times the number format. Images of 8-bit channels may also be sRGB. */
function imageFormats(generation: Generation): number[] {
  const formats = unifiedFormats(generation);
  [1, 3, 10].forEach(
    (data, index) => (formats[(generation < Generation.Gfx11 ? 128 : 64) + index] = data | (SRGB << 4)),
  );
  return formats;
}

function formatNumber(data: number, numbers: number, generation: Generation): number {
  const format = data < 16 ? imageFormats(generation).indexOf(data | (numbers << 4)) : -1;
  if (format < 0) throw new LaunchFault(`this chip has no data format ${data} with number format ${numbers}`);
  return format;
}

export function toRdna(kind: Descriptor["kind"], words: readonly number[], generation: Generation): number[] {
  const [a, b, c, d] = words;
  const isGfx12 = generation >= Generation.Gfx12;
  const resourceLevel = generation < Generation.Gfx11 ? 1 : 0;
  if (kind === "sampler") return [a, isGfx12 ? field(b, 0, 12) | (field(b, 12, 12) << 13) : b, c, d];
  if (kind !== "texture") {
    // As on GCN, a buffer with a stride is checked by its index, and one without by its bytes.
    const check = field(b, 16, 14) === 0 ? 3 : 1;
    const format = formatNumber(field(d, 15, 4), field(d, 12, 3), generation);
    return [a, b, c, field(d, 0, 12) | (format << 12) | (resourceLevel << 24) | (check << 28)];
  }
  const format = formatNumber(field(b, 20, 6), field(b, 26, 4), generation);
  const width = field(c, 0, 14);
  return [
    a,
    field(b, 0, 8) | (format << (isGfx12 ? 17 : 20)) | (width << 30),
    (width >> 2) | (field(c, 14, 14) << 14) | (resourceLevel << 31),
    (d & 0xf0000fff) | (field(d, 16, 4) << (isGfx12 ? 15 : 16)),
    field(words[4], 0, 13),
  ];
}

export function textureFromRdna([a, b, c, d, e]: readonly number[], generation: Generation): number[] {
  const isGfx12 = generation >= Generation.Gfx12;
  const format = imageFormats(generation).at(isGfx12 ? field(b, 17, 8) : field(b, 20, 8)) ?? 0;
  const levels = isGfx12 ? field(b, 25, 4) | (field(d, 15, 4) << 4) : field(d, 12, 8);
  return [
    a,
    field(b, 0, 8) | ((format & 15) << 20) | ((format >> 4) << 26),
    field(b, 30, 2) | (field(c, 0, 12) << 2) | (field(c, 14, 14) << 14),
    (d & 0xf0000fff) | (levels << 12),
    field(e, 0, 13),
  ];
}

export function samplerFromRdna([a, b, c, d]: Int32Array, generation: Generation): number[] {
  return [a, generation < Generation.Gfx12 ? b : field(b, 0, 12) | (field(b, 13, 12) << 12), c, d];
}
