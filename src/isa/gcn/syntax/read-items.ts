/** Reads what stands between an instruction's mnemonic and its modifiers. Commas are optional, as in LLVM. */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import { Encoding, type Instruction, Modifier, Operand } from "../instruction.ts";
import type { InstructionSet } from "../instruction-set.ts";
import { Format, Immediate, isAtomic, isVectorAlu, type Opcode, OperandType, Place, Trait } from "../opcode.ts";
import type { Unresolved } from "../parse.ts";
import { bufferFormat, DEFAULT_BUFFER_FORMAT } from "./buffer-format.ts";
import { symbolicForms } from "./immediates.ts";
import { dataPlace, Item } from "./items.ts";
import { CHANNELS, exportTargets, PARAMETERS, readName } from "./names.ts";
import { readOperand, Written } from "./read-operand.ts";
import { syntaxOf } from "./syntax.ts";

export interface WrittenOperands {
  /** By `Place`. */
  readonly written: (Written | undefined)[];
  branch: Unresolved | null;
  /** The parts of an image address in brackets. */
  address: Written[] | null;
}

const MODIFIER_AHEAD = /\w+\s*:(?!:)|::|(?:clamp|[gd]lc|row_mirror|row_half_mirror)\b/y;
const MAX_IMAGE_ADDRESS = 16;

/** Immediates go straight into the instruction; operands wait until its encoding is known. */
export function readItems(set: InstructionSet, scanner: ExpressionScanner, instruction: Instruction): WrittenOperands {
  const { opcode } = instruction;
  const operands: WrittenOperands = { written: [], branch: null, address: null };
  const { items } = syntaxOf(opcode, Encoding.Native);
  if (isVectorAlu(opcode) && opcode.immediate === Immediate.None) {
    readAluOperands(set, scanner, opcode, operands.written);
    return operands;
  }
  if (opcode.format === Format.Mtbuf) instruction.selector = DEFAULT_BUFFER_FORMAT;
  for (const item of items) {
    if (item === items[0] && lacksResult(opcode, scanner)) continue;
    if (item === Item.Src3 && opcode.format === Format.Mtbuf) readEarlyFormat(scanner, instruction);
    if (operandsEnd(scanner)) {
      if (item === Item.ScalarOffset || opcode.immediate === Immediate.Optional) break;
      scanner.fail(`too few operands for ${opcode.mnemonic}`);
    }
    readItem(set, scanner, instruction, item, operands);
    scanner.accept(",");
  }
  if (opcode.format === Format.Exp) enableChannels(scanner, instruction, operands.written);
  return operands;
}

function operandsEnd(scanner: ExpressionScanner): boolean {
  MODIFIER_AHEAD.lastIndex = scanner.start();
  return scanner.atEnd() || MODIFIER_AHEAD.test(scanner.text);
}

function mentions(scanner: ExpressionScanner, word: RegExp): boolean {
  return word.test(scanner.text.slice(scanner.at));
}

/** A load to LDS names no result, nor does a flat atomic that returns nothing. */
function lacksResult(opcode: Opcode, scanner: ExpressionScanner): boolean {
  if (opcode.traits & Trait.LoadsToLds) return mentions(scanner, /[\s,]lds\b/);
  return isAtomic(opcode) && opcode.format >= Format.Flat && !mentions(scanner, /\bglc\b|_RETURN\b/);
}

/** A 32-bit encoding's VCC operands can be left out, all together. */
function readAluOperands(
  set: InstructionSet,
  scanner: ExpressionScanner,
  opcode: Opcode,
  written: (Written | undefined)[],
): void {
  const places: readonly number[] = syntaxOf(opcode, Encoding.Native).items;
  const given: Written[] = [];
  for (; given.length < places.length && !operandsEnd(scanner); scanner.accept(","))
    given.push(readOperand(set.scalars, scanner));
  const isMask = (place: number): boolean => opcode.types[place] === OperandType.Mask;
  const omits = given.length < places.length;
  if (omits && (opcode.format === Format.Vop3 || given.length + places.filter(isMask).length !== places.length)) {
    scanner.fail(`too few operands for ${opcode.mnemonic}`);
  }
  let next = 0;
  for (const place of places) {
    written[place] =
      omits && isMask(place) ? Object.assign(new Written(scanner.at), { code: Operand.Vcc }) : given[next++];
  }
}

function readItem(
  set: InstructionSet,
  scanner: ExpressionScanner,
  instruction: Instruction,
  item: Item,
  operands: WrittenOperands,
): void {
  const { opcode } = instruction;
  if (item === Item.Immediate) operands.branch = readImmediate(scanner, instruction);
  else if (item === Item.Immediate2) instruction.immediate2 = scanner.integer("this operand", 0, 127);
  else if (item === Item.Offset) instruction.immediate = Number(scanner.absolute());
  else if (
    item === Item.Src0 &&
    opcode.format === Format.Mimg &&
    set.generation >= Generation.Gfx10 &&
    scanner.accept("[")
  ) {
    operands.address = [];
    do operands.address.push(readOperand(set.scalars, scanner));
    while (scanner.accept(","));
    scanner.expect("]");
    const [first, ...more] = operands.address;
    operands.written[Place.Src0] = first;
    if (more.length > 0) instruction.moreAddresses = more.map(({ code }) => code);
  } else if (item === Item.Parameter)
    instruction.immediate2 = readName(scanner, PARAMETERS, "a parameter: p10, p20 or p0");
  else if (item === Item.ExportTarget)
    instruction.selector = readName(scanner, exportTargets(set.generation), "an export target");
  else {
    const operand = readOperand(set.scalars, scanner);
    if (item === Item.ScalarOffset && operand.value !== null) {
      const offset = scanner.scope.constant(operand.value) ?? scanner.fail("the offset must be known here", operand.at);
      instruction.immediate = Number(offset) * (set.generation < Generation.Gfx8 ? 4 : 1);
      if (mentions(scanner, /\boffset\b/)) scanner.fail("the offset is given twice");
      return;
    }
    operands.written[item === Item.Data ? dataPlace(opcode) : item === Item.ScalarOffset ? Place.Src1 : item] = operand;
    if (item === Item.ScalarOffset) instruction.src1 = operand.code;
    if (item === Item.Src0 && opcode.format === Format.Mimg)
      instruction.addressRegisters = Math.min(operand.count, MAX_IMAGE_ADDRESS);
  }
}

function readImmediate(scanner: ExpressionScanner, instruction: Instruction): Unresolved | null {
  const { immediate: kind, generation } = instruction.opcode;
  const at = scanner.start();
  if (kind === Immediate.Attribute) {
    const [, number, channel] =
      /^attr(\d+)\.([xyzw])$/.exec(scanner.word()) ?? scanner.fail("expected an attribute, such as attr0.x", at);
    if (Number(number) > 32) scanner.fail("the last attribute is attr32", at);
    instruction.immediate = 4 * Number(number) + CHANNELS.indexOf(channel);
    return null;
  }
  if (kind === Immediate.Branch) {
    const expression = scanner.expression();
    if (expression.kind !== "number") return { expression, at };
    scanner.at = at;
  }
  const value = symbolicForms[kind]?.read(scanner, generation) ?? scanner.integer("the constant", -0x8000, 0xffff);
  instruction.immediate = kind === Immediate.Signed || kind === Immediate.Branch ? (value << 16) >> 16 : value & 0xffff;
  return null;
}

/** The older syntax has a typed buffer's format before the offset. */
function readEarlyFormat(scanner: ExpressionScanner, instruction: Instruction): void {
  for (; bufferFormat.names.includes(scanner.peekWord()); scanner.accept(","))
    bufferFormat.read(scanner, instruction, scanner.word());
}

/** A compressed export takes the first and third of its operands. */
function enableChannels(scanner: ExpressionScanner, instruction: Instruction, written: (Written | undefined)[]): void {
  const compressed = mentions(scanner, /\bcompr\b/);
  if (compressed) {
    instruction.modifiers |= Modifier.Compressed;
    written[Place.Src1] = written[Place.Src2];
    written.length = Place.Src2;
  }
  for (let channel = 0; channel < 4; channel++) {
    const operand = written[Place.Src0 + (compressed ? channel >> 1 : channel)];
    if (operand?.code !== Operand.None) instruction.dmask |= 1 << channel;
  }
}
