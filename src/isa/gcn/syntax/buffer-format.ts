/**
 * The format of a typed buffer access. GCN has a data format in the low four bits, and a number format in the next three.
 * RDNA numbers the pairs that make sense in a row.
 */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import type { ModifierSyntax } from "./modifiers.ts";
import { readName } from "./names.ts";

export const DEFAULT_BUFFER_FORMAT = 1;

// prettier-ignore
const DATA_FORMATS = [
  "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10", "8_8_8_8", "32_32",
  "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
];

function dataFormats(): string[] {
  return DATA_FORMATS.map((name) => `BUF_DATA_FORMAT_${name}`);
}

function numberFormats(generation: Generation): string[] {
  const sixth = generation < Generation.Gfx8 ? "SNORM_OGL" : "RESERVED_6";
  return ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", sixth, "FLOAT"].map(
    (name) => `BUF_NUM_FORMAT_${name}`,
  );
}

/** By data format, a bit for each number format that goes with it. */
const GFX10_PAIRS = [0x01, 0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0xbf, 0xbf, 0x3f, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0];
const GFX11_PAIRS = [0x01, 0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0x80, 0x80, 0x33, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0];

/** By RDNA's number: the format as GCN has it. */
export function unifiedFormats(generation: Generation): number[] {
  return (generation < Generation.Gfx11 ? GFX10_PAIRS : GFX11_PAIRS).flatMap((allowed, data) =>
    [0, 1, 2, 3, 4, 5, 6, 7].filter((number) => (allowed >> number) & 1).map((number) => data | (number << 4)),
  );
}

function unifiedNames(generation: Generation): string[] {
  const suffixes = numberFormats(generation).map((name) => name.slice("BUF_NUM_FORMAT".length));
  return unifiedFormats(generation).map(
    (pair) => `BUF_FMT_${DATA_FORMATS[pair & 15]}${pair === 0 ? "" : suffixes[pair >> 4]}`,
  );
}

export const bufferFormat: ModifierSyntax = {
  names: ["format", "dfmt", "nfmt"],

  print({ selector, opcode: { generation } }) {
    if (selector === DEFAULT_BUFFER_FORMAT) return "";
    if (generation >= Generation.Gfx10) {
      const name = unifiedNames(generation)[selector];
      return name === undefined ? `format:${selector}` : `format:[${name}]`;
    }
    const parts: string[] = [];
    if ((selector & 15) !== DEFAULT_BUFFER_FORMAT) parts.push(dataFormats()[selector & 15]);
    if (selector >> 4 !== 0) parts.push(numberFormats(generation)[selector >> 4]);
    return `format:[${parts.join(",")}]`;
  },

  read(scanner, instruction, name) {
    const { generation } = instruction.opcode;
    const unified = generation >= Generation.Gfx10;
    scanner.expect(":");
    if (name !== "format" && unified) scanner.fail(`this chip takes format, not ${name}`);
    if (name === "dfmt") instruction.selector = (instruction.selector & ~15) | scanner.integer(name, 0, 15);
    else if (name === "nfmt") instruction.selector = (instruction.selector & 15) | (scanner.integer(name, 0, 7) << 4);
    else if (!scanner.accept("[")) instruction.selector = scanner.integer(name, 0, 127);
    else {
      const start = scanner.start();
      if (!unified) instruction.selector = readPair(scanner, generation);
      else if (scanner.peekWord().startsWith("BUF_FMT"))
        instruction.selector = readName(scanner, unifiedNames(generation), "a format of this chip");
      else instruction.selector = unifiedFormats(generation).indexOf(readPair(scanner, generation));
      if (instruction.selector < 0) scanner.fail("this chip has no such pair of formats", start);
      scanner.expect("]");
    }
  },
};

function readPair(scanner: ExpressionScanner, generation: Generation): number {
  let data = DEFAULT_BUFFER_FORMAT;
  let number = 0;
  do {
    if (scanner.peekWord().startsWith("BUF_NUM"))
      number = readName(scanner, numberFormats(generation), "a number format");
    else data = readName(scanner, dataFormats(), "a data format");
  } while (scanner.accept(","));
  return data | (number << 4);
}
