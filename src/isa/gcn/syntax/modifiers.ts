/** The words that follow an instruction's operands: which of them an opcode takes, in what order, and how each reads. */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import { Encoding, type Instruction, Modifier, Operand } from "../instruction.ts";
import { Format, Immediate, isFloat, type Opcode, OperandType, Place, Trait } from "../opcode.ts";
import { bufferFormat } from "./buffer-format.ts";
import { dppControl } from "./dpp.ts";
import { symbolicForms } from "./immediates.ts";
import { hex, readName } from "./names.ts";

export interface ModifierSyntax {
  /** The words that can start it. */
  readonly names: readonly string[];
  /** Empty when it has its default. */
  print(instruction: Instruction): string;
  /** Reads what follows the word `name`. */
  read(scanner: ExpressionScanner, instruction: Instruction, name: string): void;
}

type NumberKey = { [Key in keyof Instruction]: Instruction[Key] extends number ? Key : never }[keyof Instruction];

function numbers(instruction: Instruction): Record<NumberKey, number> {
  return instruction;
}

function flag(name: string, modifier: Modifier): ModifierSyntax {
  return {
    names: [name, `no${name}`],
    print: (instruction) => (instruction.modifiers & modifier ? name : ""),
    read(_, instruction, word) {
      if (word === name) instruction.modifiers |= modifier;
    },
  };
}

function number(name: string, key: NumberKey, most: number, show: (value: number) => string): ModifierSyntax {
  return {
    names: [name],
    print: (instruction) => show(instruction[key]) && `${name}:${show(instruction[key])}`,
    read(scanner, instruction) {
      scanner.expect(":");
      numbers(instruction)[key] = scanner.integer(name, 0, most);
    },
  };
}

function decimalUnlessZero(value: number): string {
  return value === 0 ? "" : String(value);
}

function choice(name: string, key: NumberKey, choices: readonly string[]): ModifierSyntax {
  return {
    names: [name],
    print: (instruction) => `${name}:${choices[instruction[key]]}`,
    read(scanner, instruction) {
      scanner.expect(":");
      numbers(instruction)[key] = readName(scanner, choices, `a value of ${name}`);
    },
  };
}

/** `name:[0,1,0]`, whose elements are the bits at `positions`. */
function bitList(name: string, key: NumberKey, positions: readonly number[], usual: 0 | 1): ModifierSyntax {
  return {
    names: [name],
    print(instruction) {
      const bits = positions.map((position) => (instruction[key] >> position) & 1);
      return bits.every((bit) => bit === usual) ? "" : `${name}:[${bits.join(",")}]`;
    },
    read(scanner, instruction) {
      scanner.expect(":");
      scanner.expect("[");
      for (const position of positions) numbers(instruction)[key] &= ~(1 << position);
      let index = 0;
      do {
        const start = scanner.start();
        const bit = scanner.integer(`an element of ${name}`, 0, 1);
        if (index < positions.length) numbers(instruction)[key] |= bit << positions[index];
        else if (index > 3) scanner.fail(`${name} has ${positions.length} elements here`, start);
        index++;
      } while (scanner.accept(","));
      scanner.expect("]");
    },
  };
}

/** The encoder knows the range. */
const offset: ModifierSyntax = {
  names: ["offset"],
  print({ opcode, immediate, src1, modifiers }) {
    if (opcode.format === Format.Smem) {
      return src1 !== Operand.None && (immediate !== 0 || modifiers & Modifier.ZeroOffset)
        ? `offset:${hex(immediate)}`
        : "";
    }
    if (immediate === 0) return "";
    return `offset:${symbolicForms[opcode.immediate]?.print(immediate, opcode.generation) ?? immediate}`;
  },
  read(scanner, instruction) {
    const { opcode } = instruction;
    scanner.expect(":");
    instruction.immediate =
      symbolicForms[opcode.immediate]?.read(scanner, opcode.generation) ?? Number(scanner.absolute());
    if (opcode.format === Format.Smem && instruction.src1 !== Operand.None && instruction.immediate === 0) {
      instruction.modifiers |= Modifier.ZeroOffset;
    }
  },
};

const OUTPUT_SCALES = ["", "mul:2", "mul:4", "div:2"];

const outputScale: ModifierSyntax = {
  names: ["mul", "div"],
  print: (instruction) => OUTPUT_SCALES[instruction.omod],
  read(scanner, instruction, name) {
    scanner.expect(":");
    const start = scanner.start();
    const factor = scanner.absolute();
    instruction.omod = factor === 1n ? 0 : OUTPUT_SCALES.indexOf(`${name}:${factor}`);
    if (instruction.omod < 0) scanner.fail("the output modifiers are mul:2, mul:4 and div:2", start);
  },
};

/** Both values set the bit: the old syntax said what a lane reads, and the new one says what the bit is. */
const boundControl: ModifierSyntax = {
  names: ["bound_ctrl"],
  print: (instruction) => (instruction.modifiers & Modifier.BoundControl ? "bound_ctrl:1" : ""),
  read(scanner, instruction) {
    scanner.expect(":");
    scanner.integer("bound_ctrl", 0, 1);
    instruction.modifiers |= Modifier.BoundControl;
  },
};

const SELECTS = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const UNUSED = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];

function onlyIf(condition: boolean | number, ...modifiers: ModifierSyntax[]): ModifierSyntax[] {
  return condition ? modifiers : [];
}

export function modifiersOf(opcode: Opcode, encoding: Encoding): ModifierSyntax[] {
  const { format, generation, traits } = opcode;
  const cache = [flag("glc", Modifier.Glc), flag("slc", Modifier.Slc)];
  const lds = onlyIf(traits & Trait.LoadsToLds, flag("lds", Modifier.Lds));
  switch (format) {
    case Format.Smem:
      return [
        ...onlyIf(generation >= Generation.Gfx9 && opcode.sources.length > 0, offset),
        ...onlyIf(generation >= Generation.Gfx8 && traits & (Trait.Loads | Trait.Stores), cache[0]),
      ];
    case Format.Ds: {
      const pair = [
        number("offset0", "immediate", 255, decimalUnlessZero),
        number("offset1", "immediate2", 255, decimalUnlessZero),
      ];
      return [...(traits & Trait.TwoOffsets ? pair : [offset]), flag("gds", Modifier.Gds)];
    }
    case Format.Mubuf:
    case Format.Mtbuf:
      if (opcode.sources.length === 0) return [];
      if (opcode.types[Place.Src0] === OperandType.None) return [offset, flag("lds", Modifier.Lds), ...cache];
      return [
        ...onlyIf(format === Format.Mtbuf, bufferFormat),
        flag("idxen", Modifier.Idxen),
        flag("offen", Modifier.Offen),
        ...onlyIf(generation < Generation.Gfx8, flag("addr64", Modifier.Addr64)),
        offset,
        ...cache,
        ...lds,
        flag("tfe", Modifier.Tfe),
      ];
    case Format.Mimg:
      return [
        number("dmask", "dmask", 15, (value) => (value === 0 ? "" : hex(value))),
        flag("unorm", Modifier.Unorm),
        ...cache,
        generation < Generation.Gfx9 ? flag("r128", Modifier.R128) : flag("a16", Modifier.A16),
        flag("tfe", Modifier.Tfe),
        flag("lwe", Modifier.Lwe),
        flag("da", Modifier.Da),
        ...onlyIf(generation >= Generation.Gfx8, flag("d16", Modifier.D16)),
      ];
    case Format.Flat:
    case Format.Global:
    case Format.Scratch:
      return [offset, ...cache, ...lds];
    case Format.Exp:
      return [flag("done", Modifier.Done), flag("compr", Modifier.Compressed), flag("vm", Modifier.ValidMask)];
    default:
      return format < Format.Smem ? [] : aluModifiers(opcode, encoding);
  }
}

function aluModifiers(opcode: Opcode, encoding: Encoding): ModifierSyntax[] {
  const { format, generation, traits } = opcode;
  const sources = opcode.sources.map((_, index) => index);
  const clamp = flag("clamp", Modifier.Clamp);
  const floating = opcode.types.some(isFloat);
  const hasResult = opcode.results.length > 0 && format !== Format.Vopc;
  if (encoding === Encoding.Dpp) {
    return [dppControl, number("row_mask", "rowMask", 15, hex), number("bank_mask", "bankMask", 15, hex), boundControl];
  }
  if (encoding === Encoding.Sdwa) {
    return [
      clamp,
      ...onlyIf(hasResult && floating && generation >= Generation.Gfx9, outputScale),
      ...onlyIf(hasResult, choice("dst_sel", "dstSelect", SELECTS), choice("dst_unused", "dstUnused", UNUSED)),
      ...onlyIf(sources.length > 0, choice("src0_sel", "src0Select", SELECTS)),
      ...onlyIf(sources.length > 1, choice("src1_sel", "src1Select", SELECTS)),
    ];
  }
  if (format === Format.Vop3p) {
    return [
      bitList("op_sel", "opSel", sources, 0),
      bitList("op_sel_hi", "opSelHi", sources, traits & Trait.Mixed ? 0 : 1),
      ...onlyIf(!(traits & Trait.Mixed), bitList("neg_lo", "neg", sources, 0), bitList("neg_hi", "negHi", sources, 0)),
      clamp,
    ];
  }
  if (format !== Format.Vop3 && encoding !== Encoding.Vop3) return [];
  return [
    ...onlyIf(opcode.immediate === Immediate.Attribute && format === Format.Vop3, flag("high", Modifier.High)),
    ...onlyIf(traits & Trait.SelectsHalves, bitList("op_sel", "opSel", [...sources, 3], 0)),
    ...onlyIf(floating || (traits & Trait.Clamps && generation >= Generation.Gfx8), clamp),
    ...onlyIf(hasResult && floating, outputScale),
  ];
}
