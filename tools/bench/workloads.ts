/**
 * Inputs of any size for the OpenCL kernels of `examples/`, with the right results. Those come from the plainest
 * definition of each problem, in double precision, and not from the kernel's algorithm.
 */
import { createHash } from "node:crypto";
import type { ElementType } from "../../src/launch/elements.ts";
import type { Rule } from "../conformance/expect.ts";

/** As a launch file has it, but that a buffer may say what it must hold afterwards. */
export type Argument =
  | { readonly buffer: ElementType; readonly data: readonly number[]; readonly expected?: Rule }
  | { readonly buffer: ElementType; readonly length: number; readonly expected: Rule }
  | { readonly value: ElementType; readonly data: number }
  | { readonly local: number };

export interface Workload {
  readonly global: readonly number[];
  readonly local: readonly number[];
  readonly args: readonly Argument[];
}

/** By the name of the kernel and of its file. `scale` is a whole number: 1 gives the launch file in `examples/`. */
export const WORKLOADS: Readonly<Record<string, (scale: number) => Workload>> = {
  fft,
  histogram,
  matmul,
  nbody,
  options,
  reduce,
  scan,
  sha256,
  sobel,
  sort,
  spmv,
  stencil,
  transpose,
};

/** The contents of a launch file and of an expect file. */
export function describe(kernel: string, { global, local, args }: Workload): { launch: string; expect: string } {
  const launch = { kernel, global, local, args: args.map((each) => ({ ...each, expected: undefined })) };
  const rules = args.map((each) => ("expected" in each ? each.expected : null));
  return { launch: JSON.stringify({ launches: [launch] }), expect: JSON.stringify({ launches: [{ args: rules }] }) };
}

function fft(scale: number): Workload {
  const [points, blocks] = [128, 2 * scale ** 2];
  const signal = randoms(2 * points * blocks, -9, 9);
  const turns = table(points, (i) => (-2 * Math.PI * i) / points);
  const [cosines, sines] = [turns.map(Math.cos), turns.map(Math.sin)];
  const spectrum = table(signal.length, (i) => {
    const [start, frequency] = [i - (i % (2 * points)), (i >> 1) % points];
    return sumOf(points, (time) => {
      const [real, imaginary] = [signal[start + 2 * time], signal[start + 2 * time + 1]];
      const [cos, sin] = [cosines[(frequency * time) % points], sines[(frequency * time) % points]];
      return i % 2 === 0 ? real * cos - imaginary * sin : real * sin + imaginary * cos;
    });
  });
  const args: Argument[] = [{ buffer: "f32", data: signal, expected: near(spectrum, 2) }];
  return { global: [(blocks * points) / 2], local: [points / 2], args };
}

function histogram(scale: number): Workload {
  const bytes = randoms(2000 * scale ** 2, 0, 15).map((root) => root * root);
  const counts = table(256, () => 0);
  for (const byte of bytes) counts[byte]++;
  const args = [input("u8", bytes), output("u32", counts), value("u32", bytes.length / 4)];
  return { global: [128 * scale], local: [64], args };
}

function matmul(scale: number): Workload {
  const n = 32 * Math.ceil(scale ** (2 / 3));
  const [a, b] = [randoms(n * n, 0, 9), randoms(n * n, -4, 4)];
  const c = table(n * n, (i) => sumOf(n, (k) => a[i - (i % n) + k] * b[k * n + (i % n)]));
  return {
    global: [n, n],
    local: [16, 16],
    args: [input("f32", a), input("f32", b), output("f32", c), value("i32", n)],
  };
}

function nbody(scale: number): Workload {
  const [count, softening] = [128 * Math.ceil(scale / 4), 0.5];
  const bodies = randoms(4 * count, 1, 20);
  const offset = (from: number, to: number, axis: number): number => bodies[4 * to + axis] - bodies[4 * from + axis];
  const pulls = table(4 * count, (i) => {
    const [body, axis] = [i >> 2, i & 3];
    if (axis === 3) return 0;
    return sumOf(count, (other) => {
      const squared = sumOf(3, (each) => offset(body, other, each) ** 2) + softening;
      return (bodies[4 * other + 3] * offset(body, other, axis)) / squared ** 1.5;
    });
  });
  const args = [input("f32", bodies), roughOutput(pulls, 3), { local: 64 * 16 }, value("f32", softening)];
  return { global: [count], local: [64], args };
}

function options(scale: number): Workload {
  const [count, rate, volatility] = [128 * scale ** 2, 0.02, 0.3];
  const [prices, strikes] = [randoms(count, 5, 30), randoms(count, 10, 40)];
  const years = randoms(count, 1, 20).map((quarters) => quarters / 4);
  const calls = table(count, (i) => {
    const spread = volatility * Math.sqrt(years[i]);
    const d = (Math.log(prices[i] / strikes[i]) + rate * years[i]) / spread + spread / 2;
    return prices[i] * normal(d) - strikes[i] * Math.exp(-rate * years[i]) * normal(d - spread);
  });
  const inputs = [prices, strikes, years].map((data) => input("f32", data));
  const args = [...inputs, roughOutput(calls, 3), value("f32", rate), value("f32", volatility)];
  return { global: [count], local: [64], args };
}

/** The normal distribution function, by its power series. */
function normal(d: number): number {
  let sum = 0;
  for (let term = d, odd = 3; sum + term !== sum; term *= (d * d) / odd, odd += 2) sum += term;
  return 0.5 + (sum * Math.exp((-d * d) / 2)) / Math.sqrt(2 * Math.PI);
}

function reduce(scale: number): Workload {
  const [size, groups] = [128, 2 * scale];
  const data = randoms(1500 * scale ** 2, -9, 9);
  const sums = table(groups, () => 0);
  for (const [i, each] of data.entries()) sums[Math.floor(i / size) % groups] += each;
  const args = [input("i32", data), output("i32", sums), { local: 4 * size }, value("u32", data.length)];
  return { global: [size * groups], local: [size], args };
}

function scan(scale: number): Workload {
  const block = 256;
  const data = randoms(2 * block * scale ** 2, 0, 9);
  const sums: number[] = [];
  for (let i = 0; i < data.length; i++) sums.push(i % block === 0 ? 0 : sums[i - 1] + data[i - 1]);
  const args = [input("u32", data), output("u32", sums), { local: 4 * block }];
  return { global: [data.length / 2], local: [block / 2], args };
}

function sha256(scale: number): Workload {
  const [chains, links] = [64 * scale, 1 + scale];
  const words = randoms(8 * chains, 0, 9);
  const digests = table(chains, (chain) => {
    let bytes = Buffer.from(Uint32Array.from(words.slice(8 * chain, 8 * chain + 8)).buffer).swap32();
    for (let link = 0; link < links; link++) bytes = createHash("sha256").update(bytes).digest();
    return bytes.swap32();
  });
  const expected: Rule = { type: "u32", base64: Buffer.concat(digests).toString("base64") };
  return { global: [chains], local: [64], args: [{ buffer: "u32", data: words, expected }, value("u32", links)] };
}

function sobel(scale: number): Workload {
  const [width, height] = [30 * scale, 20 * scale];
  const image = randoms(width * height, 0, 99);
  const within = (place: number, size: number): number => Math.max(0, Math.min(place, size - 1));
  const edges = table(image.length, (i) => {
    const at = (dx: number, dy: number): number =>
      image[within(Math.floor(i / width) + dy, height) * width + within((i % width) + dx, width)];
    const across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    return Math.min(255, Math.abs(across) + Math.abs(down));
  });
  const args = [input("u8", image), output("u8", edges), value("i32", width), value("i32", height)];
  return { ...covering(width, height), args };
}

function sort(scale: number): Workload {
  const [block, blocks] = [256, 2 * scale ** 2];
  const keys = randoms(block * blocks, -99, 99);
  const sorted = table(blocks, (i) => keys.slice(i * block, (i + 1) * block).sort((a, b) => a - b)).flat();
  const args: Argument[] = [
    { buffer: "i32", data: keys, expected: { type: "i32", data: sorted } },
    { local: 4 * block },
  ];
  return { global: [keys.length / 2], local: [block / 2], args };
}

function spmv(scale: number): Workload {
  const rows = 120 * scale ** 2;
  const starts = [0];
  for (const length of randoms(rows, 0, 9)) starts.push(starts[starts.length - 1] + length);
  const [columns, values, x] = [randoms(starts[rows], 0, rows - 1), randoms(starts[rows], 1, 9), randoms(rows, -9, 9)];
  const y = table(rows, (row) =>
    sumOf(starts[row + 1] - starts[row], (i) => values[starts[row] + i] * x[columns[starts[row] + i]]),
  );
  const matrix = [input("i32", starts), input("i32", columns), input("f32", values)];
  const args = [...matrix, input("f32", x), output("f32", y), value("i32", rows)];
  return { global: [64 * Math.ceil(rows / 64)], local: [64], args };
}

function stencil(scale: number): Workload {
  const [width, height, rate] = [30 * scale, 20 * scale, 0.25];
  const heat = randoms(width * height, 0, 99);
  const next = heat.map((here, i) => {
    const isBorder = i < width || i >= heat.length - width || i % width === 0 || i % width === width - 1;
    return isBorder ? here : here + rate * sumOf(4, (side) => heat[i + [-1, 1, -width, width][side]] - here);
  });
  const args = [input("f32", heat), output("f32", next), value("i32", width), value("i32", height), value("f32", rate)];
  return { ...covering(width, height), args };
}

function transpose(scale: number): Workload {
  const [width, height] = [30 * scale, 20 * scale];
  const matrix = randoms(width * height, 0, 999);
  const flipped = table(matrix.length, (i) => matrix[(i % height) * width + Math.floor(i / height)]);
  const args = [input("u16", matrix), output("u16", flipped), value("u32", width), value("u32", height)];
  return { ...covering(width, height), args };
}

/** Enough square work-groups for a rectangle. */
function covering(width: number, height: number): Omit<Workload, "args"> {
  return { global: [width, height].map((side) => 16 * Math.ceil(side / 16)), local: [16, 16] };
}

function input(buffer: ElementType, data: readonly number[]): Argument {
  return { buffer, data };
}

function value(type: ElementType, data: number): Argument {
  return { value: type, data };
}

function output(buffer: ElementType, data: readonly number[]): Argument {
  return { buffer, length: data.length, expected: { type: buffer, data } };
}

function roughOutput(data: readonly number[], decimals: number): Argument {
  return { buffer: "f32", length: data.length, expected: near(data, decimals) };
}

/** Floats that must be right to the last of these decimal places. */
function near(data: readonly number[], decimals: number): Rule {
  return { type: "f32", data: data.map((each) => Number(each.toFixed(decimals))), abs: 1 / 10 ** decimals };
}

/** Whole numbers from `least` to `most`, the same on every call with the same arguments. */
function randoms(count: number, least: number, most: number): number[] {
  let state = count + 31 * most;
  return table(count, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return least + Math.floor((state / 2 ** 32) * (most - least + 1));
  });
}

function table<Item>(length: number, item: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => item(index));
}

function sumOf(count: number, term: (index: number) => number): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += term(index);
  return sum;
}
