/** The format of a typed buffer access: a data format in the low four bits, and a number format in the next three. */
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

export const bufferFormat: ModifierSyntax = {
  names: ["format", "dfmt", "nfmt"],

  print({ selector, opcode }) {
    const parts: string[] = [];
    if ((selector & 15) !== DEFAULT_BUFFER_FORMAT) parts.push(dataFormats()[selector & 15]);
    if (selector >> 4 !== 0) parts.push(numberFormats(opcode.generation)[selector >> 4]);
    return parts.length === 0 ? "" : `format:[${parts.join(",")}]`;
  },

  read(scanner, instruction, name) {
    const setData = (format: number): number => (instruction.selector = (instruction.selector & ~15) | format);
    const setNumber = (format: number): number => (instruction.selector = (instruction.selector & 15) | (format << 4));
    scanner.expect(":");
    if (name === "dfmt") setData(scanner.integer(name, 0, 15));
    else if (name === "nfmt") setNumber(scanner.integer(name, 0, 7));
    else if (!scanner.accept("[")) instruction.selector = scanner.integer(name, 0, 127);
    else {
      do {
        if (scanner.peekWord().startsWith("BUF_NUM")) {
          setNumber(readName(scanner, numberFormats(instruction.opcode.generation), "a number format"));
        } else setData(readName(scanner, dataFormats(), "a data format"));
      } while (scanner.accept(","));
      scanner.expect("]");
    }
  },
};
