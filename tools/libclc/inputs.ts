/** Generated inputs. They get tamer step by step, for a function that uses an integer as an index or a count. */
import { Kind, type Type } from "../../src/ir/types.ts";
import { memberOffset, writeBits } from "../../src/interpret/datum.ts";
import { FloatUnits } from "../../src/interpret/floats.ts";
import type { Launch, LaunchArgument, LaunchBuffer } from "../../src/launch/launch.ts";
import type { Random } from "../../src/support/random.ts";
import type { Wrapper } from "./wrapper.ts";

export const TEMPERS = ["wild", "small", "tiny", "zero"] as const;
export type Temper = (typeof TEMPERS)[number];

const NOTABLE_FLOATS = [0, 0.5, 1, 1.5, 2, 2.5, 255, 65504, 2 ** 23, 2 ** 31, 2 ** 32, 2 ** 63, Infinity, NaN];

function anyBits(bits: number, random: Random): bigint {
  let value = 0n;
  for (let done = 0; done < bits; done += 32) value = (value << 32n) | BigInt(random.word() >>> 0);
  return BigInt.asUintN(bits, value);
}

function integerBits(bits: number, temper: Temper, random: Random): bigint {
  if (temper !== "wild")
    return BigInt(temper === "small" ? random.between(1, 7) : temper === "tiny" ? random.below(2) : 0);
  switch (random.below(5)) {
    case 0:
      return BigInt(random.between(-4, 40));
    case 1:
      return (1n << BigInt(random.pick([bits - 1, random.below(bits)]))) - BigInt(random.below(2));
    case 2:
      return BigInt.asIntN(random.between(1, bits), anyBits(bits, random));
    default:
      return anyBits(bits, random);
  }
}

function floatBits(type: Type, random: Random): bigint {
  const unit = new FloatUnits(new Map(), false).of(type);
  const sign = random.chance(0.35) ? -1 : 1;
  switch (random.below(8)) {
    case 0: {
      // Some chips pass a half as a single, and converting a NaN need not keep its bits.
      const bits = anyBits(type.bits, random);
      return type.bits === 16 ? unit.write(unit.read(bits)) : bits;
    }
    case 1:
      return unit.write(sign * random.pick(NOTABLE_FLOATS));
    case 2:
      return unit.write(sign * unit.format.minNormal * 2 ** random.between(-8, 2) * random.fraction());
    case 3:
      return unit.write(sign * random.fraction() * 2 ** random.between(-30, 66));
    default:
      return unit.write(sign * (random.fraction() + random.fraction() / 2 ** 32) * 2 ** random.below(6));
  }
}

function elementBits(type: Type, temper: Temper, random: Random): bigint {
  const isFloat = type.isFloat && type.kind !== Kind.Quad;
  return BigInt.asUintN(type.bits, isFloat ? floatBits(type, random) : integerBits(type.bits, temper, random));
}

function writeValue(view: DataView, at: number, type: Type, temper: Temper, random: Random): void {
  if (type.isAggregate) {
    for (let i = 0; i < type.length; i++) writeValue(view, at + memberOffset(type, i), type.member(i), temper, random);
    return;
  }
  let bits = 0n;
  for (let i = 0; i < type.length; i++)
    bits = (bits << BigInt(type.element.bits)) | elementBits(type.element, temper, random);
  writeBits(view, at, type.storeSize, bits);
}

/** For memory whose type is not known: words that are of interest as integers, singles or the tops of doubles. */
function writeWords(view: DataView, at: number, bytes: number, temper: Temper, random: Random): void {
  const pool = Int32Array.from({ length: 61 }, () => {
    if (temper === "tiny" || temper === "zero") return temper === "tiny" ? random.below(2) : 0;
    if (temper === "small") return random.between(1, 7);
    const moderate = (random.word() & 0x83ffffff) + 0x3e000000;
    const notable = random.pick([0, 1 << 31, -1, 0x7fffffff, 0x7f800000, 0x3f800000, 0xffff, 1]);
    return random.pick([moderate, moderate, random.word(), random.word(), random.between(-4, 40), notable]);
  });
  for (let i = 0; i + 4 <= bytes; i += 4) view.setInt32(at + i, pool[random.below(pool.length)], true);
}

export function bufferOf(name: string, bytes: Uint8Array): LaunchBuffer {
  return {
    name,
    contents: { type: "u8", bytes, pointers: [], descriptors: [] },
    save: null,
    shape: null,
    addressHigh: null,
  };
}

/** One work-group. The buffers are shared ones, since those have the same addresses wherever the launch runs. */
export function launchOf(kernel: string, lanes: number, args: readonly LaunchArgument[]): Launch {
  const sharedBuffers = args.flatMap((arg) =>
    arg.kind === "pointer" && arg.target.kind === "buffer" ? [arg.target.buffer] : [],
  );
  const size = [lanes, 1, 1] as const;
  const grid = { dimensions: 1, global: size, local: size, offset: [0, 0, 0] as const };
  return {
    name: kernel,
    place: kernel,
    kernel,
    ...grid,
    dynamicLocal: 0,
    args,
    sharedBuffers,
    globals: [],
    keepGlobals: false,
    shader: null,
  };
}

export function launchOfWrapper(
  { kernel, lanes, recordBytes, inputs }: Wrapper,
  temper: Temper,
  random: Random,
): Launch {
  const view = new DataView(new ArrayBuffer(Math.max(lanes * recordBytes, 4)));
  for (let lane = 0; lane < lanes; lane++) {
    for (const { offset, type, bytes } of inputs) {
      const at = lane * recordBytes + offset;
      if (type !== null) writeValue(view, at, type, temper, random);
      else writeWords(view, at, bytes, temper === "small" ? "wild" : temper, random);
    }
  }
  const buffer = bufferOf("records", new Uint8Array(view.buffer));
  return launchOf(kernel, lanes, [{ kind: "pointer", target: { kind: "buffer", buffer, offset: 0 } }]);
}
