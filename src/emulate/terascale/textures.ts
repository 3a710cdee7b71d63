/**
 * Texture fetches: works out each lane's lookup, and leaves the filtering to the shared texture unit. The manuals say
 * little of which channel holds what, so this follows Mesa; docs/terascale.md has the table.
 *
 * Gradients come from the registers of the quad's other lanes, whether or not those are active.
 */
import { FetchOp } from "../../isa/terascale/fetch-table.ts";
import { type FetchInstruction, pickOf } from "../../isa/terascale/program.ts";
import type { Invocations } from "../../launch/shader/invocations.ts";
import { axesOf, Dimension, hasLayers, hasSamples } from "../../launch/shader/resources.ts";
import { type Gradients, type Lookup, quadGradients, type Texture } from "../../launch/shader/texture.ts";
import { f32FromBits, f32ToBits } from "../../support/float.ts";
import { Generation } from "../../target/chips.ts";
import { deliver, pickedWord, placed, registerAt } from "./memory.ts";
import { LANES, Row, type Wave } from "./wave.ts";

const CHANNELS = [0, 1, 2, 3];

/** The parts of `Row.TextureState`. */
const enum State {
  Horizontal,
  Vertical,
  Offsets,
}

/** The suffixes of a `SAMPLE` or a `GATHER4`. */
interface Variant {
  readonly compares: boolean;
  readonly hasLod: boolean;
  readonly hasBias: boolean;
  readonly atLevelZero: boolean;
  readonly usesSetGradients: boolean;
  readonly usesSetOffsets: boolean;
}

function variantOf(name: string): Variant {
  const parts = name.split("_");
  return {
    compares: parts.includes("C"),
    hasLod: parts.includes("L"),
    hasBias: parts.includes("LB"),
    atLevelZero: parts.includes("LZ") || parts.includes("GATHER4"),
    usesSetGradients: parts.includes("G"),
    usesSetOffsets: parts.includes("O"),
  };
}

function signExtended(field: number, bits: number): number {
  return (field << -bits) >> -bits;
}

export function runTextureFetch(wave: Wave, fetch: FetchInstruction, slot: number): void {
  const { kernel, shader } = wave.device;
  if (shader === null) throw kernel.fault(slot, "a kernel has no textures");
  const special = fetch.altConst | fetch.resourceIndexMode | fetch.samplerIndexMode;
  if (special !== 0)
    throw kernel.fault(slot, "the emulator supports neither ALT_CONST nor indexed textures and samplers");
  placed(wave, slot, () => new TextureFetch(wave, fetch, slot, shader.invocations).run());
}

class TextureFetch {
  private readonly name: string;
  private readonly variant: Variant;
  private readonly from: number;
  /** In texels; the fields count halves. */
  private readonly offsets: readonly number[];

  constructor(
    private readonly wave: Wave,
    private readonly fetch: FetchInstruction,
    private readonly slot: number,
    private readonly invocations: Invocations,
  ) {
    this.name = wave.device.kernel.isa.fetchRow(fetch).names[0];
    this.variant = variantOf(this.name);
    this.from = registerAt(wave, slot, fetch.srcGpr, fetch.srcRelative);
    this.offsets = [fetch.offsetX, fetch.offsetY, fetch.offsetZ].map((field) => signExtended(field, 5) / 2);
  }

  /** Every lane reads before any writes, since the result may replace a neighbour's coordinates. */
  run(): void {
    const { wave, fetch } = this;
    const lanes = [...wave.active.subarray(0, wave.activeCount)];
    const results = lanes.map((lane) => this.resultOf(lane));
    const to = registerAt(wave, this.slot, fetch.dstGpr, fetch.dstRelative);
    lanes.forEach((lane, turn) => deliver(wave, to, fetch.dstSwizzle, lane, results[turn]));
  }

  private get texture(): Texture {
    return this.invocations.texture(this.fetch.resource);
  }

  private resultOf(lane: number): readonly number[] {
    const { fetch, invocations } = this;
    const { kernel } = this.wave.device;
    switch (fetch.op) {
      case FetchOp.TEX_LD:
        return this.load(lane);
      case FetchOp.TEX_GET_TEXTURE_RESINFO:
        return this.texture.describe(this.words(lane)[0]);
      case FetchOp.TEX_GET_NUMBER_OF_SAMPLES:
        return CHANNELS.map(() => this.texture.shape.samples);
      case FetchOp.TEX_GET_COMP_TEX_LOD: {
        const sampler = invocations.sampler(fetch.sampler);
        const [bounded, computed] = this.texture.levelOfDetail(sampler, this.lookup(lane));
        return [computed, this.texture.levelAt(sampler, bounded), 0, 0].map(f32ToBits);
      }
      case FetchOp.TEX_GET_GRADIENTS_H:
        return this.slope(lane, 1);
      case FetchOp.TEX_GET_GRADIENTS_V:
        return this.slope(lane, 2);
      case FetchOp.TEX_SET_GRADIENTS_H:
        return this.keep(State.Horizontal, lane, this.words(lane));
      case FetchOp.TEX_SET_GRADIENTS_V:
        return this.keep(State.Vertical, lane, this.words(lane));
      case FetchOp.TEX_SET_TEXTURE_OFFSETS:
        return this.keep(State.Offsets, lane, this.words(lane));
      case FetchOp.TEX_KEEP_GRADIENTS:
        this.keep(State.Horizontal, lane, this.slope(lane, 1));
        return this.keep(State.Vertical, lane, this.slope(lane, 2));
      default:
        if (fetch.op < FetchOp.TEX_SAMPLE) throw kernel.fault(this.slot, `the emulator does not support ${this.name}`);
        if (fetch.op >= FetchOp.TEX_GATHER4) return this.gather(lane);
        return this.texture.sample(invocations.sampler(fetch.sampler), this.lookup(lane)).words;
    }
  }

  private words(lane: number): number[] {
    return CHANNELS.map((channel) => pickedWord(this.wave, this.from, pickOf(this.fetch.srcSwizzle, channel), lane));
  }

  private coordinates(lane: number): number[] {
    return this.words(lane).map(f32FromBits);
  }

  private requireQuads(): void {
    const { kernel } = this.wave.device;
    if (kernel.declared.stage !== "pixel") kernel.violate(this.slot, `${this.name} needs the quads of a pixel shader`);
  }

  /** `towards` is 1 across and 2 down. From Evergreen on, the modifier asks for the lane's own row or column. */
  private slope(lane: number, towards: number): number[] {
    this.requireQuads();
    const fine = !this.wave.device.kernel.isEarly && this.fetch.modifier === 1;
    const first = lane & (fine ? ~towards : ~3);
    const origin = this.coordinates(first);
    return this.coordinates(first | towards).map((value, axis) => f32ToBits(value - origin[axis]));
  }

  /** Gives zeros, for a destination that is normally masked. */
  private keep(part: State, lane: number, words: readonly number[]): number[] {
    words.forEach((word, channel) => (this.wave.words[Row.TextureState + (4 * part + channel) * LANES + lane] = word));
    this.wave.textureStateSet |= 1 << part;
    return [0, 0, 0, 0];
  }

  private kept(part: State, lane: number): number[] {
    if (((this.wave.textureStateSet >> part) & 1) === 0) {
      const what = part === State.Offsets ? "offsets" : "gradients";
      this.wave.device.kernel.violate(this.slot, `${this.name} needs ${what} that its own clause has set`);
    }
    return CHANNELS.map((channel) => this.wave.words[Row.TextureState + (4 * part + channel) * LANES + lane]);
  }

  private gradients(lane: number): Gradients {
    if (this.variant.usesSetGradients) {
      return [this.kept(State.Horizontal, lane).map(f32FromBits), this.kept(State.Vertical, lane).map(f32FromBits)];
    }
    this.requireQuads();
    return quadGradients((corner) => this.coordinates((lane & ~3) + corner));
  }

  private lookup(lane: number): Lookup {
    const { compares, hasLod, hasBias, atLevelZero, usesSetOffsets } = this.variant;
    const [x, y, z, w] = this.coordinates(lane);
    return {
      coordinates: [x, y, z],
      unnormalized: ~this.fetch.coordinateTypes & 7,
      offsets: usesSetOffsets ? this.kept(State.Offsets, lane) : this.offsets,
      lod: hasLod ? w : atLevelZero ? 0 : this.gradients(lane),
      bias: signExtended(this.fetch.lodBias, 7) / 16 + (hasBias ? w : 0),
      minLod: 0,
      reference: !compares ? null : hasLod || hasBias ? z : w,
    };
  }

  private gather(lane: number): readonly number[] {
    const { sampler, modifier } = this.fetch;
    const { words } = this.texture.gather(this.invocations.sampler(sampler), this.lookup(lane), modifier);
    const { generation } = this.wave.device.kernel.target;
    return generation === Generation.Cayman ? words : [words[2], words[0], words[1], words[3]];
  }

  private load(lane: number): readonly number[] {
    const { kernel } = this.wave.device;
    const { dimension } = this.texture.shape;
    if (dimension === Dimension.Cube) kernel.violate(this.slot, "TEX_LD cannot read a cube map");
    if (!kernel.isEarly && this.fetch.modifier !== 0) {
      throw kernel.fault(this.slot, "the emulator does not support loads of fragment pointers");
    }
    const words = this.words(lane);
    const position = [0, 1, 2].map((axis) =>
      axis < axesOf(dimension) ? words[axis] + Math.floor(this.offsets[axis]) : 0,
    );
    if (hasLayers(dimension)) position[2] = words[2];
    return (
      hasSamples(dimension) ? this.texture.load([...position, words[3]], 0) : this.texture.load(position, words[3])
    ).words;
  }
}
