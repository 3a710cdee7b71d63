/** The words that follow an instruction's operands: which of them an opcode takes, in what order, and how each reads. */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import { DIMENSIONS, isSampling } from "../image-address.ts";
import { Encoding, type Instruction, isLongEncoding, Modifier, Operand } from "../instruction.ts";
import { Format, Immediate, is16Bit, isFloat, type Opcode, OperandType, Place, Trait } from "../opcode.ts";
import { bufferFormat } from "./buffer-format.ts";
import { scope, temporalHint } from "./cache-policy.ts";
import { dpp8Control, dppControl } from "./dpp.ts";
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
    const spelledOut = opcode.format === Format.Smem && opcode.generation === Generation.Gfx9;
    if (spelledOut && instruction.src1 !== Operand.None && instruction.immediate === 0) {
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

/** Before gfx11 both values set the bit: the old syntax said what a lane reads, and the new one says what the bit is. */
const boundControl: ModifierSyntax = {
  names: ["bound_ctrl"],
  print: (instruction) => (instruction.modifiers & Modifier.BoundControl ? "bound_ctrl:1" : ""),
  read(scanner, instruction) {
    scanner.expect(":");
    const value = scanner.integer("bound_ctrl", 0, 1);
    if (value === 1 || instruction.opcode.generation < Generation.Gfx11) instruction.modifiers |= Modifier.BoundControl;
  },
};

/** `name:1` or `name:0`. */
function bit(name: string, modifier: Modifier, printsZero = false): ModifierSyntax {
  return {
    names: [name],
    print: ({ modifiers }) => (modifiers & modifier ? `${name}:1` : printsZero ? `${name}:0` : ""),
    read(scanner, instruction) {
      scanner.expect(":");
      if (scanner.integer(name, 0, 1) === 1) instruction.modifiers |= modifier;
    },
  };
}

/** A number whose bits lie at `positions` of `opSel`. */
function inOpSel(name: string, positions: readonly number[]): ModifierSyntax {
  return {
    names: [name],
    print({ opSel }) {
      const value = positions.reduce((sum, position, i) => sum | (((opSel >> position) & 1) << i), 0);
      return value === 0 ? "" : `${name}:${value}`;
    },
    read(scanner, instruction) {
      scanner.expect(":");
      const value = scanner.integer(name, 0, (1 << positions.length) - 1);
      positions.forEach((position, i) => (instruction.opSel |= ((value >> i) & 1) << position));
    },
  };
}

const DIMENSION_PREFIX = "SQ_RSRC_IMG_";

export const dimension: ModifierSyntax = {
  names: ["dim"],
  print: ({ selector }) => `dim:${DIMENSION_PREFIX}${DIMENSIONS[selector]}`,
  read(scanner, instruction) {
    scanner.expect(":");
    scanner.accept(DIMENSION_PREFIX);
    instruction.selector = readName(scanner, DIMENSIONS, "a dimension");
  },
};

const SELECTS = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const UNUSED = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];

function onlyIf(condition: boolean | number, ...modifiers: ModifierSyntax[]): ModifierSyntax[] {
  return condition ? modifiers : [];
}

export function modifiersOf(opcode: Opcode, encoding: Encoding): ModifierSyntax[] {
  const { format, generation, traits } = opcode;
  const rdna = generation >= Generation.Gfx10;
  const gfx12 = generation >= Generation.Gfx12;
  const slc = flag("slc", Modifier.Slc);
  const cache = gfx12
    ? [temporalHint, scope]
    : [flag("glc", Modifier.Glc), slc, ...onlyIf(rdna, flag("dlc", Modifier.Dlc))];
  const lds = onlyIf(traits & Trait.LoadsToLds && generation < Generation.Gfx11, flag("lds", Modifier.Lds));
  switch (format) {
    case Format.Smem:
      return [
        ...onlyIf(
          generation >= Generation.Gfx9 && opcode.sources.length > 0 && opcode.immediate !== Immediate.Prefetch,
          offset,
        ),
        ...onlyIf(
          generation >= Generation.Gfx8 && traits & (Trait.Loads | Trait.Stores),
          ...cache.filter((each) => each !== slc),
        ),
      ];
    case Format.Ds: {
      const pair = [
        number("offset0", "immediate", 255, decimalUnlessZero),
        number("offset1", "immediate2", 255, decimalUnlessZero),
      ];
      return [...(traits & Trait.TwoOffsets ? pair : [offset]), ...onlyIf(!gfx12, flag("gds", Modifier.Gds))];
    }
    case Format.LdsDirect:
      if (!gfx12) return [number("wait_vdst", "immediate2", 15, String)];
      return [number("wait_va_vdst", "immediate2", 15, String), bit("wait_vm_vsrc", Modifier.IgnoresVmSources, true)];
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
      if (traits & Trait.Rays) return [flag("a16", Modifier.A16)];
      return [
        number("dmask", "dmask", 15, (value) => (value === 0 ? "" : hex(value))),
        ...onlyIf(rdna, dimension),
        ...onlyIf(!gfx12 || isSampling(opcode), flag("unorm", Modifier.Unorm)),
        ...cache,
        ...onlyIf(generation !== Generation.Gfx9, flag("r128", Modifier.R128)),
        ...onlyIf(generation >= Generation.Gfx9, flag("a16", Modifier.A16)),
        flag("tfe", Modifier.Tfe),
        flag("lwe", Modifier.Lwe),
        ...onlyIf(!rdna, flag("da", Modifier.Da)),
        ...onlyIf(generation >= Generation.Gfx8, flag("d16", Modifier.D16)),
      ];
    case Format.Flat:
    case Format.Global:
    case Format.Scratch:
      return [offset, ...cache, ...lds];
    case Format.Exp:
      if (generation >= Generation.Gfx11) return [flag("done", Modifier.Done), flag("row_en", Modifier.RowEnable)];
      return [flag("done", Modifier.Done), flag("compr", Modifier.Compressed), flag("vm", Modifier.ValidMask)];
    default:
      return format < Format.Smem ? [] : [...aluModifiers(opcode, encoding), ...laneModifiers(opcode, encoding)];
  }
}

function laneModifiers({ generation }: Opcode, encoding: Encoding): ModifierSyntax[] {
  const inactive = onlyIf(generation >= Generation.Gfx10, bit("fi", Modifier.FetchInactive));
  if (encoding === Encoding.Dpp8 || encoding === Encoding.Vop3Dpp8) return [dpp8Control, ...inactive];
  if (encoding !== Encoding.Dpp && encoding !== Encoding.Vop3Dpp) return [];
  return [
    dppControl,
    number("row_mask", "rowMask", 15, hex),
    number("bank_mask", "bankMask", 15, hex),
    boundControl,
    ...inactive,
  ];
}

function aluModifiers(opcode: Opcode, encoding: Encoding): ModifierSyntax[] {
  const { format, generation, traits } = opcode;
  const sources = opcode.sources.map((_, index) => index);
  const clamp = flag("clamp", Modifier.Clamp);
  const floating = opcode.types.some(isFloat);
  const hasResult = opcode.results.length > 0 && format !== Format.Vopc;
  if (format === Format.Vinterp) {
    return [clamp, bitList("op_sel", "opSel", [...sources, 3], 0), number("wait_exp", "immediate2", 7, String)];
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
      traits & Trait.Sparse ? inOpSel("index_key", [0, 1]) : bitList("op_sel", "opSel", sources, 0),
      bitList("op_sel_hi", "opSelHi", sources, traits & Trait.Mixed ? 0 : 1),
      ...onlyIf(!(traits & Trait.Mixed), bitList("neg_lo", "neg", sources, 0), bitList("neg_hi", "negHi", sources, 0)),
      clamp,
    ];
  }
  if (format !== Format.Vop3 && !isLongEncoding(encoding)) return [];
  if (traits & Trait.Permutes) return [bitList("op_sel", "opSel", [0, 1], 0)];
  const halves = traits & Trait.SelectsHalves || (generation >= Generation.Gfx11 && opcode.types.some(is16Bit));
  // An addend that is the result's register has the result's bit.
  const named =
    traits & Trait.Accumulates ? [0, 1, 3] : sources.filter((index) => opcode.sources[index] !== OperandType.Mask);
  return [
    ...onlyIf(opcode.immediate === Immediate.Attribute && format === Format.Vop3, flag("high", Modifier.High)),
    ...onlyIf(halves, bitList("op_sel", "opSel", [...named, 3], 0)),
    ...onlyIf(traits & Trait.SelectsByte, inOpSel("byte_sel", sources.length === 1 ? [1, 0] : [2, 3])),
    ...onlyIf(floating || (traits & Trait.Clamps && generation >= Generation.Gfx8), clamp),
    ...onlyIf(hasResult && floating, outputScale),
  ];
}
