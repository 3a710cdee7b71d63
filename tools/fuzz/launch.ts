/** What a random program is run on. */
import { packElements } from "../../src/launch/elements.ts";
import type { Launch } from "../../src/launch/launch.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { Random } from "../../src/support/random.ts";
import { SECTION_BYTES } from "./memory.ts";
import type { Program } from "./program.ts";
import { float, interestingFloat, interestingInteger } from "./types.ts";

const STOCK_BYTES = 32 * SECTION_BYTES;

/** For each section of the input, many values to take a run of. Making them costs more than a small trial does. */
let stocks: Uint8Array[] | undefined;

function makeStocks(): Uint8Array[] {
  const random = new Random(0);
  const stock = (type: "u16" | "u32" | "u64", make: (random: Random, bits: number) => bigint): Uint8Array => {
    const bits = Number(type.slice(1));
    const values = Array.from({ length: (8 * STOCK_BYTES) / bits }, () => make(random, bits));
    return packElements(type, values);
  };
  return [
    stock("u32", (_, bits) => (random.chance(0.4) ? BigInt(random.word()) : interestingInteger(random, bits))),
    ...(["u16", "u32", "u64"] as const).map((type) => stock(type, (_, bits) => interestingFloat(random, float(bits)))),
  ];
}

export function makeInput(random: Random): Uint8Array {
  stocks ??= makeStocks();
  const input = new Uint8Array(stocks.length * SECTION_BYTES);
  stocks.forEach((stock, section) => {
    const start = 8 * random.below((STOCK_BYTES - SECTION_BYTES) / 8);
    input.set(stock.subarray(start, start + SECTION_BYTES), section * SECTION_BYTES);
  });
  return input;
}

function describe(program: Program, source: (index: number) => object): object {
  const { groups, groupSize, groupShape: local, buffers, scalars } = program;
  const buffer = (index: number): object => ({ buffer: "u8", ...source(index) });
  if (program.isShader) {
    const data = Array.from({ length: groupSize }, (_, item) => [item, ...scalars]).flat();
    const args = [{ lanes: "i32", components: 4, data }];
    return { launches: [{ shader: "main", count: groupSize, args, constantBuffers: { 0: buffer(0) } }] };
  }
  const args = [...[...buffers.keys()].map(buffer), ...scalars.map((data) => ({ value: "i32", data }))];
  return { launches: [{ kernel: "fuzz", global: local.with(0, groups * local[0]), local, args }] };
}

export function launchesOf(program: Program): Launch[] {
  const file = describe(program, (index) => ({ file: String(index) }));
  return readLaunches(file, { readFile: (name) => program.buffers[Number(name)] });
}

/** The text of a launch file that needs no other. */
export function launchFileOf(program: Program): string {
  const source = (index: number): object => ({ base64: Buffer.from(program.buffers[index]).toString("base64") });
  return JSON.stringify(describe(program, source));
}
