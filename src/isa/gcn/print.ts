/** Instructions to text, in LLVM's syntax. The text of an instruction that encodes assembles to the same words. */
import { Generation } from "../../target/chips.ts";
import { addressParts } from "./image-address.ts";
import { Encoding, Instruction, Modifier, Operand, operandAt } from "./instruction.ts";
import type { InstructionSet } from "./instruction-set.ts";
import { Format, Immediate, is16Bit, OperandType, Place, Restriction, Trait } from "./opcode.ts";
import { halfConstant, inlineConstant, inlineLow, registerCount, registersOfType } from "./operands.ts";
import { halfBit } from "./quirks.ts";
import { isInlineConstant, registerName } from "./registers.ts";
import { symbolicForms } from "./syntax/immediates.ts";
import { dataPlace, dataRegisters, Item } from "./syntax/items.ts";
import { CHANNELS, exportTargets, hex, PARAMETERS } from "./syntax/names.ts";
import { SUFFIXES, syntaxOf } from "./syntax/syntax.ts";

const INLINE_FLOATS = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
const INVERSE_TWO_PI_F64 = "0.15915494309189532";

/** `symbolic` stands for the branch target or the literal: a label, say, or `table@rel32@lo+4`. */
export function printInstruction(set: InstructionSet, instruction: Instruction, symbolic?: string): string {
  const { opcode, encoding } = instruction;
  const { items, modifiers } = syntaxOf(opcode, encoding);
  const { partner } = instruction;
  const needsSuffix = encoding !== Encoding.Native || (opcode.traits & Trait.HasVop3 && items.length > 0);
  let text = needsSuffix ? opcode.mnemonic + SUFFIXES[encoding] : opcode.mnemonic;
  let separator = " ";
  for (let i = 0; i < items.length; i++) {
    const item = printItem(set, instruction, items[i], symbolic);
    if (item === "") continue;
    text += separator + item;
    separator = items[i] === Item.ExportTarget ? " " : ", ";
  }
  for (let i = 0; i < modifiers.length; i++) {
    const modifier = modifiers[i].print(instruction);
    if (modifier !== "") text += ` ${modifier}`;
  }
  if (partner === null) return text;
  const withLiteral = Object.assign(new Instruction(partner.opcode), partner, { literal: instruction.literal });
  return `${text} :: ${printInstruction(set, withLiteral, symbolic)}`;
}

function printItem(set: InstructionSet, instruction: Instruction, item: Item, symbolic?: string): string {
  switch (item) {
    case Item.Data: {
      const code = operandAt(instruction, dataPlace(instruction.opcode));
      return code === Operand.None ? "" : registerName(set.scalars, code, dataRegisters(set, instruction));
    }
    case Item.Immediate:
      return instruction.opcode.traits & Trait.Branch && symbolic !== undefined
        ? symbolic
        : printImmediate(instruction);
    case Item.ScalarOffset:
      if (instruction.src1 !== Operand.None) return registerName(set.scalars, instruction.src1, 1);
      return hex(set.generation < Generation.Gfx8 ? instruction.immediate / 4 : instruction.immediate);
    case Item.Offset:
      return hex(instruction.immediate);
    case Item.Immediate2:
      return String(instruction.immediate2);
    case Item.Parameter:
      return PARAMETERS[instruction.immediate2] ?? `invalid_param_${instruction.immediate2}`;
    case Item.ExportTarget:
      return exportTargets(set.generation)[instruction.selector] ?? `invalid_target_${instruction.selector}`;
    default:
      return printOperand(set, instruction, item as number, symbolic);
  }
}

function printImmediate({ opcode, immediate }: Instruction): string {
  if (opcode.immediate === Immediate.Attribute) return `attr${immediate >> 2}.${CHANNELS[immediate & 3]}`;
  if (opcode.immediate === Immediate.Optional && immediate === 0) return "";
  const symbolic = symbolicForms[opcode.immediate]?.print(immediate, opcode.generation) ?? null;
  if (symbolic !== null) return symbolic;
  const decimal = opcode.immediate === Immediate.Branch || (opcode.format === Format.Sopp && immediate <= 64);
  return decimal ? String(immediate) : hex(immediate & 0xffff);
}

function printOperand(set: InstructionSet, instruction: Instruction, written: Place, symbolic?: string): string {
  const { opcode } = instruction;
  // A compressed export names each of its two registers twice.
  const place: Place =
    instruction.modifiers & Modifier.Compressed ? Place.Src0 + ((written - Place.Src0) >> 1) : written;
  const code = operandAt(instruction, place);
  if (code === Operand.None) return place === Place.Dst ? "" : opcode.format === Format.Smem ? "null" : "off";
  if (place === Place.Src0 && instruction.moreAddresses !== null) {
    const sizes = addressParts(instruction);
    return `[${[code, ...instruction.moreAddresses].map((part, i) => registerName(set.scalars, part, sizes[i])).join(", ")}]`;
  }
  const constant = code === Operand.Literal || isInlineConstant(code);
  let text: string;
  if (code === Operand.Literal) text = symbolic ?? printLiteral(set, instruction, place);
  else if (constant) text = printInline(set, opcode.types[place], code);
  else text = registerName(set.scalars, code, registerCount(set, instruction, place));
  if (code >= Operand.Vgpr0 && is16Bit(opcode.types[place]) && namesHalves(instruction))
    text += instruction.opSel & halfBit(place) ? ".h" : ".l";

  if (place < Place.Src0 || (opcode.format === Format.Vop3p && !(opcode.traits & Trait.Mixed))) return text;
  const bit = 1 << (place - Place.Src0);
  if (instruction.sext & bit) return `sext(${text})`;
  if (instruction.abs & bit) return instruction.neg & bit ? `-|${text}|` : `|${text}|`;
  if (instruction.neg & bit) return constant ? `neg(${text})` : `-${text}`;
  return text;
}

/** The formats that have no `op_sel` of their own say `.l` and `.h` instead. */
function namesHalves({ opcode, opSel }: Instruction): boolean {
  return (opcode.traits & Trait.NamedHalves) !== 0 || (opSel !== 0 && opcode.format < Format.Vop3);
}

function printInline(set: InstructionSet, type: OperandType, code: number): string {
  if (code < Operand.Half) return String(inlineLow(set, type, code));
  if (code === Operand.InverseTwoPi && registersOfType(set, type) === 2) return INVERSE_TWO_PI_F64;
  return INLINE_FLOATS[code - Operand.Half];
}

/** `lit()` keeps a value that has an inline constant from becoming one. */
function printLiteral(set: InstructionSet, { opcode, literal }: Instruction, place: Place): string {
  const type = opcode.types[place];
  const value = type === OperandType.F16 ? literal & 0xffff : literal >>> 0;
  const text = hex(type === OperandType.B16 ? value | 0 : value);
  const inlined =
    inlineConstant(set, type, value, 0) !== Operand.None ||
    (type === OperandType.F64 && inlineConstant(set, type, 0, value) !== Operand.None) ||
    (type === OperandType.F16 && halfConstant(set, value) !== Operand.None);
  return inlined && opcode.restrictions[place] !== Restriction.Literal ? `lit(${text})` : text;
}
