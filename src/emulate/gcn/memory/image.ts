/**
 * MIMG instructions, as in sections 8.2 to 8.4 of the Vega manual. The descriptor's type and the DA bit say how many
 * address registers there are, so those are checked as the instruction runs. On RDNA the instruction says.
 *
 * Under TFE or LWE this writes as little as hardware may: a fetch that fails leaves its data registers as they were,
 * and only such a fetch, under TFE, writes the status register. Derivatives come from the quad's registers whether or
 * not its lanes are active, so code that forgets whole-quad mode samples with stale coordinates.
 */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { isAtomic, Trait } from "../../../isa/gcn/opcode.ts";
import { LaunchFault } from "../../../launch/launch.ts";
import { decodeSampler, decodeTexture } from "../../../launch/shader/descriptors.ts";
import { axesOf, Dimension, hasLayers, hasSamples, type Sampler } from "../../../launch/shader/resources.ts";
import { type Lookup, quadGradients, type Texel, type Texture } from "../../../launch/shader/texture.ts";
import { f16FromBits, f32FromBits, f32ToBits } from "../../../support/float.ts";
import { Generation, isRdna } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { signExtend } from "../alu/bits.ts";
import { overwritingQueue, Queue, vectorQueue } from "../checks/counters.ts";
import { addressRegisters, checkDeclared, type RegisterUse } from "../checks/registers.ts";
import { notEmulated } from "../machine.ts";
import { type Action, ROW, vgprPlace, type Wave } from "../wave.ts";
import { accessAdjacent, addresses, NOWHERE } from "./access.ts";
import { samplerFromRdna, textureFromRdna } from "./rdna-descriptors.ts";
import { atomic } from "./transfer.ts";

/** Where each part of an address is, in halves of registers from the first; -1 for a part that it lacks. */
class AddressLayout {
  readonly offsets: number;
  readonly bias: number;
  readonly reference: number;
  readonly gradients: readonly (readonly number[])[];
  /** X, y, the slice and the sample. */
  readonly position: readonly number[];
  /** The level, or its clamp. */
  readonly level: number;
  readonly registers: number;
  readonly narrow: boolean;
  readonly narrowGradients: boolean;

  constructor({ opcode, modifiers }: Instruction, dimension: Dimension) {
    const parts = opcode.name.split("_");
    const has = (...suffixes: string[]): boolean => suffixes.some((suffix) => parts.includes(suffix));
    const isQuery = has("resinfo");
    const axes = isQuery ? 0 : axesOf(dimension);
    let next = 0;
    this.narrow = (modifiers & Modifier.A16) !== 0;
    this.narrowGradients = isRdna(opcode.generation) ? has("g16") : this.narrow;
    const step = this.narrow ? 1 : 2;
    const take = (present: boolean, halves: number): number => (present ? (next += halves) - halves : -1);
    this.offsets = take(has("o"), 2);
    this.bias = take(has("b"), 2);
    this.reference = take(has("c"), 2);
    this.gradients = (has("d", "cd") ? [0, 1] : []).map(() => {
      const direction = Array.from({ length: axes }, () => take(true, this.narrowGradients ? 1 : 2));
      next += next & 1;
      return direction;
    });
    const isLayered = isRdna(opcode.generation)
      ? hasLayers(dimension)
      : dimension === Dimension.Cube || (modifiers & Modifier.Da) !== 0;
    const present = [axes > 0, axes > 1, axes > 2 || (axes > 0 && isLayered), axes > 0 && hasSamples(dimension)];
    this.position = present.map((each) => take(each, step));
    this.level = take(isQuery || has("l", "cl", "mip"), step);
    this.registers = Math.ceil(next / 2);
  }
}

/** One run of an instruction. */
class ImageAccess {
  readonly texture: Texture;
  private readonly layout: AddressLayout;
  private readonly registers: readonly number[];

  constructor(
    private readonly wave: Wave,
    private readonly instruction: Instruction,
  ) {
    const { machine, words } = wave;
    const { src0, src2, modifiers } = instruction;
    const length = modifiers & Modifier.R128 ? 4 : 8;
    const { generation } = machine.target;
    const descriptor = [...words.subarray(src2, src2 + length), 0];
    this.texture = decodeTexture(
      isRdna(generation) ? textureFromRdna(descriptor, generation) : descriptor,
      machine.memory,
    );
    this.layout = new AddressLayout(
      instruction,
      isRdna(generation) ? Dimension.D1 + instruction.selector : this.texture.shape.dimension,
    );
    this.registers =
      instruction.moreAddresses === null
        ? Array.from({ length: this.layout.registers }, (_, i) => src0 + i)
        : addressRegisters(instruction);
    const use = { reads: this.registers, writes: [], stored: [] };
    checkDeclared(machine, use);
    wave.counters.check(machine, use, overwritingQueue(instruction));
  }

  position(lane: number): number[] {
    return this.layout.position.map((part) => this.integer(part, lane));
  }

  level(lane: number): number {
    return this.integer(this.layout.level, lane);
  }

  lookup(lane: number): Lookup {
    const { layout } = this;
    const { opcode, modifiers } = this.instruction;
    const coordinates = (of: number): number[] => layout.position.slice(0, 3).map((part) => this.float(part, of));
    const offsets = this.word(layout.offsets, lane);
    const level = this.float(layout.level, lane);
    const isExplicit = /_lz?(_|$)/.test(opcode.name);
    const [across, down] = layout.gradients.map((direction) =>
      direction.map((part) => this.float(part, lane, layout.narrowGradients)),
    );
    const implicit = (): Lookup["lod"] => quadGradients((corner) => coordinates((lane & ~3) + corner));
    return {
      coordinates: coordinates(lane),
      unnormalized: modifiers & Modifier.Unorm ? 7 : 0,
      offsets: [0, 8, 16].map((start) => signExtend(offsets >> start, 6)),
      lod: isExplicit ? level : layout.gradients.length > 0 ? [across, down] : implicit(),
      bias: this.float(layout.bias, lane),
      minLod: isExplicit ? 0 : level,
      reference: layout.reference < 0 ? null : f32FromBits(this.word(layout.reference, lane)),
    };
  }

  private word(part: number, lane: number): number {
    return part < 0 ? 0 : this.wave.words[vgprPlace(this.registers[part >> 1]) + lane];
  }

  private integer(part: number, lane: number, narrow = this.layout.narrow): number {
    const word = this.word(part, lane);
    return narrow ? (word >>> (16 * (part & 1))) & 0xffff : word;
  }

  private float(part: number, lane: number, narrow = this.layout.narrow): number {
    return (narrow ? f16FromBits : f32FromBits)(this.integer(part, lane, narrow));
  }
}

type Work = (wave: Wave, access: ImageAccess, lanes: readonly number[]) => void;

export function compileImage(instruction: Instruction, use: RegisterUse, target: Target): Action {
  const { opcode } = instruction;
  if (/_pck|gather4h|_bvh|_msaa_|_by[24]/.test(opcode.name)) throw notEmulated(opcode.mnemonic);
  const stores = (opcode.traits & Trait.Stores) !== 0;
  const work = (isAtomic(opcode) ? updating : stores ? storing : loading)(instruction, target);
  const holdsData = target.generation === Generation.Gfx6 && use.stored.length > 0;
  return (wave) => {
    wave.listActiveLanes();
    const lanes = [...wave.lanes.subarray(0, wave.laneCount)];
    if (lanes.length > 0) work(wave, new ImageAccess(wave, instruction), lanes);
    wave.counters.issue(vectorQueue(instruction), use.writes, wave.cycle);
    if (holdsData) wave.counters.issue(Queue.StoreData, use.stored, wave.cycle);
  };
}

function channelsOf({ dmask }: Instruction): number[] {
  return [0, 1, 2, 3].filter((channel) => (((dmask || 1) >> channel) & 1) !== 0);
}

function loading(instruction: Instruction, target: Target): Work {
  const { opcode, dst, src3, modifiers } = instruction;
  const channels = channelsOf(instruction);
  const gathers = (opcode.traits & Trait.Gathers) !== 0;
  if (gathers && channels.length !== 1) throw new LaunchFault("a gather needs exactly one bit in dmask");
  const halves = (modifiers & Modifier.D16) !== 0;
  const perRegister = halves && target.features.packedD16 ? 2 : 1;
  const registers = Math.ceil((gathers ? 4 : channels.length) / perRegister);

  const fetch = (access: ImageAccess, sampler: Sampler | null, lane: number): Texel => {
    const { texture } = access;
    if (opcode.name === "image_get_resinfo") return { words: texture.describe(access.level(lane)), resident: true };
    if (sampler === null) return texture.load(access.position(lane), access.level(lane));
    const lookup = access.lookup(lane);
    if (gathers) return texture.gather(sampler, lookup, channels[0]);
    if (opcode.name !== "image_get_lod") return texture.sample(sampler, lookup);
    const [bounded, computed] = texture.levelOfDetail(sampler, lookup);
    return { words: [texture.levelAt(sampler, bounded), computed, 0, 0].map(f32ToBits), resident: true };
  };

  return ({ words }, access, lanes) => {
    const sampler =
      src3 === Operand.None ? null : decodeSampler(samplerFromRdna(words.subarray(src3, src3 + 4), opcode.generation));
    // All lanes read before any writes, since a result may replace a neighbour's coordinate.
    const texels = lanes.map((lane) => fetch(access, sampler, lane));
    texels.forEach((texel, k) => {
      const first = vgprPlace(dst) + lanes[k];
      if (!texel.resident && modifiers & (Modifier.Tfe | Modifier.Lwe)) {
        if (modifiers & Modifier.Tfe) words[first + registers * ROW] = 1;
        return;
      }
      const chosen = gathers ? texel.words : channels.map((channel) => texel.words[channel]);
      const values = halves ? chosen.map((word) => access.texture.shape.format.toHalf(word)) : chosen;
      for (let i = 0; i < registers; i++) {
        words[first + i * ROW] = perRegister === 1 ? values[i] : values[2 * i] | ((values.at(2 * i + 1) ?? 0) << 16);
      }
    });
  };
}

function storing(instruction: Instruction, target: Target): Work {
  const channels = channelsOf(instruction);
  const halves = (instruction.modifiers & Modifier.D16) !== 0;
  const packed = halves && target.features.packedD16;
  return ({ words }, access, lanes) => {
    for (const lane of lanes) {
      const data = vgprPlace(instruction.src1) + lane;
      const texel = [0, 0, 0, 0];
      channels.forEach((channel, i) => {
        const word = packed ? words[data + (i >> 1) * ROW] >>> (16 * (i & 1)) : words[data + i * ROW];
        texel[channel] = halves ? access.texture.shape.format.fromHalf(word) : word;
      });
      access.texture.store(access.position(lane), access.level(lane), texel);
    }
  };
}

function updating(instruction: Instruction): Work {
  const { opcode, dst, src1: data } = instruction;
  const operation = opcode.name.slice("image_atomic_".length);
  const compares = operation.endsWith("cmpswap");
  const words = channelsOf(instruction).length / (compares ? 2 : 1);
  const transfer = atomic(operation, 4 * words, dst, data, compares ? data + words : Operand.None);
  if (transfer === undefined || (words !== 1 && words !== 2)) throw notEmulated(`${opcode.mnemonic} with this dmask`);
  return (wave, access, lanes) => {
    const { format } = access.texture.shape;
    if (format.bytes !== transfer.bytes) {
      throw new LaunchFault(`an atomic of ${transfer.bytes} bytes does not suit texels of ${format.name}`);
    }
    lanes.forEach((lane, k) => {
      const address = access.texture.addressOf(access.position(lane), 0);
      addresses[k] = address !== null && wave.machine.memory.isResident(address) ? address : NOWHERE;
    });
    accessAdjacent(wave, transfer, 0, lanes.length);
  };
}
