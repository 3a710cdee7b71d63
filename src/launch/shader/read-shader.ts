/** Reads the part of a launch that only shaders have. */
import { f16FromBits, f16ToBits, f32FromBits, f32ToBits } from "../../support/float.ts";
import { elementSize, type ElementType, viewOf } from "../elements.ts";
import type { Entry } from "../entry.ts";
import type { Attribute, Contents, LaunchArgument, PointerTarget, ShaderArgument, ShaderLaunch } from "../launch.ts";
import { readBuffer, readSampler, readTexture } from "./read-descriptors.ts";

/** What the reader of the whole file lends. `name` is how a fault speaks of the thing. */
export interface CommonReader {
  argument(entry: Entry, name: string): LaunchArgument;
  target(entry: Entry, name: string): PointerTarget;
  /** Of an entry whose `key` holds an element type. It may also have the keys in `others`. */
  elements(entry: Entry, key: string, others: readonly string[]): Contents;
}

export const SHADER_KEYS = [
  "shader",
  "count",
  "pixels",
  "covered",
  "attributes",
  "returns",
  "constantBuffers",
  "textures",
  "samplers",
];

export const MAX_SHADER_ITEMS = 1 << 24;
export const MAX_PIXELS_ALONG = 16384;
const MAX_ATTRIBUTES = 32;
const SYSTEM_VALUES = ["index", "primitiveMask"] as const;

export function readShader(entry: Entry, common: CommonReader): ShaderLaunch {
  if (entry.get("pixels").isPresent === entry.get("count").isPresent) {
    throw entry.error('needs either "pixels", for a pixel shader, or "count"');
  }
  const pixels = entry.get("pixels").or(null, readPixels);
  const items = pixels === null ? entry.get("count").integer(1, MAX_SHADER_ITEMS) : pixels[0] * pixels[1];
  for (const key of ["covered", "attributes"]) {
    if (pixels === null && entry.get(key).isPresent) throw entry.get(key).error('goes only with "pixels"');
  }
  const attributes = entry.get("attributes").or([], (list) => list.items());
  if (attributes.length > MAX_ATTRIBUTES) throw entry.get("attributes").error(`there are at most ${MAX_ATTRIBUTES}`);
  const returns = entry.get("returns");
  if (returns.isPresent) returns.allowKeys(["sgprs", "vgprs"]);
  const returned = (key: string, most: number): number =>
    returns.or(0, () => returns.get(key).or(0, (count) => count.integer(0, most)));
  const [sgprs, vgprs] = [returned("sgprs", 102), returned("vgprs", 256)];
  if (items * (sgprs + vgprs) > 4 * MAX_SHADER_ITEMS) throw returns.error("is too much for so many items");
  return {
    items,
    pixels,
    covered: entry.get("covered").or(null, (flags) => readCoverage(flags, items)),
    args: entry
      .get("args")
      .or([], (args) => args.items())
      .map((arg, index) => readArgument(arg, `args[${index}]`, items, pixels !== null, common)),
    attributes: attributes.map((attribute) => readAttribute(attribute, common)),
    returns: { sgprs, vgprs },
    constantBuffers: readSlots(entry, "constantBuffers", 16, (slot, name) =>
      readBuffer(slot, (each) => common.target(each, name)),
    ),
    textures: readSlots(entry, "textures", 256, (slot, name) => readTexture(slot, (each) => common.target(each, name))),
    samplers: readSlots(entry, "samplers", 32, readSampler),
  };
}

function readPixels(entry: Entry): [number, number] {
  const sides = entry.items().map((side) => side.integer(1, MAX_PIXELS_ALONG));
  if (sides.length !== 2) throw entry.error("expected a width and a height");
  if (sides[0] * sides[1] > MAX_SHADER_ITEMS) throw entry.error(`there are at most ${MAX_SHADER_ITEMS} pixels`);
  return [sides[0], sides[1]];
}

function readCoverage(entry: Entry, pixels: number): Uint8Array {
  const flags = entry.items();
  if (flags.length !== pixels) throw entry.error(`has ${flags.length} entries, but there are ${pixels} pixels`);
  return Uint8Array.from(flags, (flag) => flag.integer(0, 1));
}

function readArgument(
  entry: Entry,
  name: string,
  items: number,
  isPixel: boolean,
  common: CommonReader,
): ShaderArgument {
  if (entry.value === null) {
    if (!isPixel) throw entry.error("only a pixel shader's argument can be left to the rasteriser");
    return { kind: "rasterised" };
  }
  if (entry.get("system").isPresent) {
    entry.allowKeys(["system"]);
    return { kind: SYSTEM_VALUES[entry.get("system").choice(SYSTEM_VALUES)] };
  }
  if (!entry.get("lanes").isPresent) {
    const argument = common.argument(entry, name);
    if (argument.kind === "local") throw entry.error("a shader has no local arguments");
    return argument;
  }
  const contents = common.elements(entry, "lanes", ["components", "pointers", "descriptors"]);
  const { type, bytes } = contents;
  const components = entry.get("components").or(1, (count) => count.integer(1, 32));
  const itemBytes = components * elementSize(type);
  if (bytes.length !== itemBytes && bytes.length !== items * itemBytes) {
    const given = bytes.length / elementSize(type);
    throw entry.error(`has ${given} elements; expected ${items * components}, or ${components} for all lanes alike`);
  }
  return { kind: "lanes", contents, itemBytes };
}

function readAttribute(entry: Entry, common: CommonReader): Attribute {
  const flat = entry.get("flat").isPresent;
  if (!flat && !entry.get("corners").isPresent) throw entry.error('expected one of the keys "corners" and "flat"');
  const { type, bytes } = common.elements(entry, flat ? "flat" : "corners", []);
  if (!flat && type !== "f32" && type !== "f16") throw entry.get("corners").expected("f32 or f16");
  const each = flat ? bytes.length : bytes.length / 3;
  if (each === 0 || each > 16 || each % elementSize(type) !== 0) {
    throw entry.error(`expected one to ${16 / elementSize(type)} elements${flat ? "" : " for each of three corners"}`);
  }
  const corner = (index: number): number[] => {
    const padded = new Uint8Array(16);
    if (type === "f32") viewOf(padded).setFloat32(12, 1, true);
    padded.set(bytes.subarray(index * each, (index + 1) * each));
    return [...new Int32Array(padded.buffer)];
  };
  const origin = corner(0);
  const towards = (index: number): number[] =>
    flat ? [0, 0, 0, 0] : corner(index).map((word, channel) => difference(type, word, origin[channel]));
  return { flat, origin, across: towards(1), down: towards(2) };
}

function difference(type: ElementType, a: number, b: number): number {
  if (type === "f32") return f32ToBits(f32FromBits(a) - f32FromBits(b));
  const half = (shift: number): number =>
    f16ToBits(f16FromBits((a >>> shift) & 0xffff) - f16FromBits((b >>> shift) & 0xffff)) << shift;
  return half(0) | half(16);
}

function readSlots<Bound>(
  launch: Entry,
  key: string,
  count: number,
  read: (slot: Entry, name: string) => Bound,
): Map<number, Bound> {
  const table = launch.get(key);
  return new Map(
    table
      .or([], () => table.keys())
      .map((slot) => {
        if (!/^(0|[1-9]\d*)$/.test(slot) || Number(slot) >= count) {
          throw table.error(`the key "${slot}" is not a number from 0 to ${count - 1}`);
        }
        return [Number(slot), read(table.get(slot), `${key}.${slot}`)];
      }),
  );
}
