/**
 * The fixed stages around a shader, which the interpreter and the emulators share: what each lane starts with, and
 * where its exports go.
 *
 * An item is a vertex or a pixel of the launch; pixels count in rows. Lanes count through all wavefronts. Four lanes
 * are a quad of 2 x 2 pixels, and one whose pixel is not covered is a helper: it computes, and leaves no result.
 */
import { fma32 } from "../../support/float-exact.ts";
import { f32FromBits, f32ToBits } from "../../support/float.ts";
import { type Attribute, LaunchFault, type ShaderExport, type ShaderLaunch, type ShaderOutputs } from "../launch.ts";
import type { Region } from "../memory.ts";
import type { Sampler } from "./resources.ts";
import type { Texture } from "./texture.ts";

/** What M0 must hold to interpolate: one primitive, and a place in LDS that is not what a forgotten M0 would give. */
export const PRIMITIVE_MASK = 0x1200;

/** The words of each of GCN's pixel inputs, in the order of SPI_PS_INPUT_ENA. */
export const PIXEL_INPUT_WORDS = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];

/** An argument, with its addresses and descriptors worked out. */
export interface Input {
  readonly perLane: boolean;
  readonly words: number;
  /** `words` for each item, or once for all. */
  readonly data: Int32Array;
}

export interface ConstantBuffer {
  readonly region: Region;
  readonly offset: number;
}

/** What TeraScale has in place of descriptors. */
export interface Bindings {
  readonly constantBuffers: ReadonlyMap<number, ConstantBuffer>;
  readonly textures: ReadonlyMap<number, Texture>;
}

interface Recorded {
  bits: 16 | 32;
  readonly words: Int32Array;
  readonly channels: Uint8Array;
}

export class Invocations {
  readonly lanes: number;
  private readonly exported = new Map<string, Recorded>();
  private readonly discarded = new Set<number>();
  private readonly returned: Int32Array;
  private readonly quadsInRow: number;

  constructor(
    readonly shader: ShaderLaunch,
    /** Null where the launch leaves an argument to the rasteriser. */
    readonly inputs: readonly (Input | null)[],
    private readonly bindings: Bindings,
  ) {
    const { pixels, items, returns } = shader;
    this.quadsInRow = pixels === null ? 0 : Math.ceil(pixels[0] / 2);
    this.lanes = pixels === null ? items : 4 * this.quadsInRow * Math.ceil(pixels[1] / 2);
    this.returned = new Int32Array(items * (returns.sgprs + returns.vgprs));
  }

  /** -1 for a helper. */
  itemOf(lane: number): number {
    const { pixels, covered } = this.shader;
    if (lane >= this.lanes) return -1;
    if (pixels === null) return lane;
    const [x, y] = this.pixelOf(lane);
    return x >= pixels[0] || y >= pixels[1] || covered?.[y * pixels[0] + x] === 0 ? -1 : y * pixels[0] + x;
  }

  /** Hardware starts no quad that has only helpers. */
  isStarted(lane: number): boolean {
    if (this.shader.pixels === null) return lane < this.lanes;
    return [0, 1, 2, 3].some((corner) => this.itemOf((lane & ~3) + corner) >= 0);
  }

  /** A helper beyond the edge has the data of the pixel beside it. */
  wordsOf({ words, data }: Input, lane: number): Int32Array {
    if (data.length === words) return data;
    const { pixels } = this.shader;
    let item = lane;
    if (pixels !== null) {
      const [x, y] = this.pixelOf(lane);
      item = Math.min(y, pixels[1] - 1) * pixels[0] + Math.min(x, pixels[0] - 1);
    }
    return data.subarray(item * words, (item + 1) * words);
  }

  /** GCN's pixel input `index`, for a front-facing rectangle at depth 0.5 with no perspective. */
  pixelInput(index: number, lane: number): number[] {
    const [x, y] = this.pixelOf(lane);
    if (index < 7) return [...this.barycentrics(lane), 1].slice(0, PIXEL_INPUT_WORDS[index]).map(f32ToBits);
    if (index < 12) return [f32ToBits([0, x + 0.5, y + 0.5, 0.5, 1][index - 7])];
    return [[1, 0, Number(this.itemOf(lane) >= 0), x | (y << 16)][index - 12]];
  }

  attribute(index: number): Attribute {
    const attribute = this.shader.attributes.at(index);
    if (attribute === undefined) throw new LaunchFault(`the launch has no attribute ${index}`);
    return attribute;
  }

  /** An attribute at the pixel's centre, as TeraScale hands it to a shader. */
  interpolated(index: number, lane: number): number[] {
    const { flat, origin, across, down } = this.attribute(index);
    const [i, j] = this.barycentrics(lane);
    return origin.map((word, channel) => {
      if (flat) return word;
      const row = fma32(f32FromBits(across[channel]), i, f32FromBits(word));
      return f32ToBits(fma32(f32FromBits(down[channel]), j, row));
    });
  }

  constantBuffer(index: number): ConstantBuffer {
    return bound(this.bindings.constantBuffers, index, "constant buffer");
  }

  texture(index: number): Texture {
    return bound(this.bindings.textures, index, "texture");
  }

  sampler(index: number): Sampler {
    return bound(this.shader.samplers, index, "sampler");
  }

  export(lane: number, target: string, channel: number, word: number, bits: 16 | 32 = 32): void {
    const item = this.itemOf(lane);
    if (item < 0) return;
    let recorded = this.exported.get(target);
    if (recorded === undefined) {
      const { items } = this.shader;
      this.exported.set(
        target,
        (recorded = { bits, words: new Int32Array(4 * items), channels: new Uint8Array(items) }),
      );
    }
    if (recorded.bits !== bits) throw new LaunchFault(`${target} is exported both compressed and whole`);
    recorded.words[4 * item + channel] = word;
    recorded.channels[item] |= 1 << channel;
  }

  discard(lane: number): void {
    if (this.itemOf(lane) >= 0) this.discarded.add(this.itemOf(lane));
  }

  /** `words` are the SGPRs and then the VGPRs that the launch asks for. */
  setReturned(lane: number, words: readonly number[]): void {
    if (this.itemOf(lane) >= 0) this.returned.set(words, this.itemOf(lane) * words.length);
  }

  /** A discarded pixel keeps nothing, even of what it exported before. */
  outputs(): ShaderOutputs {
    const exports = new Map<string, ShaderExport>();
    for (const target of [...this.exported.keys()].sort()) {
      const { bits, words, channels } = this.exported.get(target)!;
      for (const item of this.discarded) {
        words.fill(0, 4 * item, 4 * item + 4);
        channels[item] = 0;
      }
      const bytes = new Uint8Array((bits === 32 ? words : Uint16Array.from(words)).buffer);
      if (channels.some((mask) => mask !== 0)) exports.set(target, { bits, bytes, channels });
    }
    const each = this.returned.length / this.shader.items;
    for (const item of this.discarded) this.returned.fill(0, item * each, (item + 1) * each);
    const discarded = [...this.discarded].sort((a, b) => a - b);
    return { exports, discarded, returned: new Uint8Array(this.returned.buffer) };
  }

  private pixelOf(lane: number): [number, number] {
    const quad = lane >> 2;
    return [2 * (quad % this.quadsInRow) + (lane & 1), 2 * Math.floor(quad / this.quadsInRow) + ((lane >> 1) & 1)];
  }

  private barycentrics(lane: number): number[] {
    return this.pixelOf(lane).map((position, axis) => Math.fround((position + 0.5) / this.shader.pixels![axis]));
  }
}

function bound<Resource>(table: ReadonlyMap<number, Resource>, index: number, what: string): Resource {
  const resource = table.get(index);
  if (resource === undefined) throw new LaunchFault(`nothing is bound to ${what} ${index}`);
  return resource;
}

/** The name in the results of the target of a GCN export; null for the one that takes nothing. */
export function gcnExportName(target: number): string | null {
  if (target < 8) return `color${target}`;
  if (target < 10) return target === 8 ? "depth" : null;
  if (target >= 12 && target < 16) return `position${target - 12}`;
  if (target >= 32 && target < 64) return `param${target - 32}`;
  throw new LaunchFault(`there is no export target ${target}`);
}

/** `type` is 0 for a pixel, 1 for a position and 2 for a parameter. */
export function teraScaleExportName(type: number, base: number): string {
  if (type === 0 && (base < 8 || base === 61)) return base === 61 ? "depth" : `color${base}`;
  if (type === 1 && base >= 60 && base < 64) return `position${base - 60}`;
  if (type === 2 && base < 32) return `param${base}`;
  throw new LaunchFault(`there is no export target ${base} of type ${type}`);
}

export function streamExportName(buffer: number, word: number): string {
  return `stream${buffer}.${word}`;
}
