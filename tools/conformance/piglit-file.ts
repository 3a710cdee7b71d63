/**
 * The syntax of piglit's OpenCL program tests: a `[config]` section, then a `[test]` for each launch, each a list of
 * `key: value` lines. They fill a `.program_test` file, or a comment that opens with an exclamation mark in a `.cl` file.
 */
import { elementSize, type ElementType, isFloatType, packElements } from "../../src/launch/elements.ts";
import { ldexp } from "../../src/support/float.ts";
import { Random } from "../../src/support/random.ts";

export interface Section {
  /** A test's settings start as those of `[config]`. */
  readonly settings: Map<string, string>;
  readonly inputs: string[];
  readonly outputs: string[];
}

export interface PiglitFile {
  readonly config: ReadonlyMap<string, string>;
  readonly tests: readonly Section[];
}

export function parsePiglitFile(text: string, isSource: boolean): PiglitFile {
  const body = isSource ? (/\/\*!([^]*)!\*\//.exec(text)?.[1] ?? "") : text;
  const config: Section = { settings: new Map(), inputs: [], outputs: [] };
  const tests: Section[] = [];
  const joined = body.replace(/#.*/g, "").replace(/\\[ \t]*\n/g, " ");
  for (const [, heading, key, value] of joined.matchAll(/^[ \t]*(?:\[ *(\w+) *\]|(\w+)[ \t]*:(.*))/gm)) {
    const section = tests.at(-1) ?? config;
    if (heading === "test") tests.push({ settings: new Map(config.settings), inputs: [], outputs: [] });
    else if (key === "arg_in") section.inputs.push(value.trim());
    else if (key === "arg_out") section.outputs.push(value.trim());
    else if (key !== undefined) section.settings.set(key, value.trim());
  }
  return { config: config.settings, tests };
}

export interface PiglitArgument {
  readonly index: number;
  readonly isBuffer: boolean;
  readonly isNull: boolean;
  readonly type: ElementType;
  /** Of a vector. */
  readonly lanes: number;
  /** Vectors of three are padded to four. */
  readonly bytes: Uint8Array;
  readonly tolerance: { readonly ulp: number } | { readonly abs: number };
}

const TYPES: Readonly<Record<string, ElementType | undefined>> = {
  char: "i8",
  uchar: "u8",
  short: "i16",
  ushort: "u16",
  int: "i32",
  uint: "u32",
  long: "i64",
  ulong: "u64",
  half: "f16",
  float: "f32",
  double: "f64",
};

/** `INDEX [buffer] TYPE[LANES][[LENGTH]] (VALUES | repeat VALUES | random | NULL) [tolerance N [ulp]]` */
export function parseArgument(line: string): PiglitArgument {
  const [given, slack = "0"] = line.split(/\s+tolerance\s+/);
  const words = given.split(/\s+/);
  const index = Number(words.shift());
  const isBuffer = words[0] === "buffer";
  const [shape, ...values] = words.slice(isBuffer ? 1 : 0);
  const [, name, lanesText, lengthText] = /^([a-z]+)(\d+)?(?:\[(\d+)\])?$/.exec(shape) ?? [];
  const type = TYPES[name];
  if (type === undefined || values.length === 0) throw new Error(`cannot read the argument '${line.slice(0, 60)}'`);
  const lanes = Number(lanesText ?? 1);
  const amount = Number(parseNumber(type, slack.split(/\s+/)[0]));
  return {
    index,
    isBuffer,
    isNull: values[0].toLowerCase() === "null",
    type,
    lanes,
    bytes: argumentBytes(type, lanes, Number(lengthText ?? 1), values),
    tolerance: slack.endsWith("ulp") ? { ulp: amount } : { abs: amount },
  };
}

function argumentBytes(type: ElementType, lanes: number, length: number, words: readonly string[]): Uint8Array {
  const stride = lanes === 3 ? 4 : lanes;
  const size = elementSize(type);
  const bytes = new Uint8Array(length * stride * size);
  const keyword = words[0].toLowerCase();
  if (keyword === "random") new Random(length).fill(bytes);
  if (keyword === "null" || keyword === "random") return bytes;
  const values = words.slice(keyword === "repeat" ? 1 : 0).map((word) => elementBytes(type, word));
  if (keyword !== "repeat" && values.length !== lanes * length) {
    throw new Error(`${values.length} values are given for ${lanes * length} elements`);
  }
  for (let i = 0; i < length * lanes; i++) {
    bytes.set(values[i % values.length], (Math.floor(i / lanes) * stride + (i % lanes)) * size);
  }
  return bytes;
}

function elementBytes(type: ElementType, word: string): Uint8Array {
  const bytes = packElements(type, [parseNumber(type, word)]);
  // A number cannot carry the sign of a NaN.
  if (word.toLowerCase() === "-nan") bytes[bytes.length - 1] |= 0x80;
  return bytes;
}

/** As C's `strtod` and `strtoll` read them. */
function parseNumber(type: ElementType, word: string): number | bigint {
  const text = word.toLowerCase().replace(/^[+-]/, "");
  const negative = word.startsWith("-");
  if (!isFloatType(type)) return (negative ? -1n : 1n) * BigInt(text.replace(/^0(?=\d)/, "0o"));
  const sign = negative ? -1 : 1;
  if (text.startsWith("inf")) return sign * Infinity;
  const hex = /^0x([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+))?$/.exec(text);
  if (hex !== null) return sign * ldexp(Number(`0x${hex[1]}${hex[2]}`), Number(hex[3] ?? 0) - 4 * hex[2].length);
  if (text !== "nan" && Number.isNaN(Number(text))) throw new Error(`'${word}' is not a number`);
  return sign * Number(text);
}
