/**
 * Text to instructions, in LLVM's syntax. Operands are read once, as written; the suffix or the modifiers then choose
 * the encoding, and without either the 32-bit one is tried before the 64-bit one. What comes out can be encoded, and
 * passes `checkInstruction`.
 */
import type { Expression, ExpressionScanner } from "../../support/expression.ts";
import { StatementError } from "../../support/scanner.ts";
import { didYouMean } from "../../support/suggest.ts";
import { checkInstruction } from "./check.ts";
import { misfit } from "./encode.ts";
import { accumulator, formsOf, hasEncoding } from "./form.ts";
import { Encoding, Instruction, Modifier, Operand, operandAt, SdwaUnused, setOperand } from "./instruction.ts";
import type { InstructionSet } from "./instruction-set.ts";
import {
  Format,
  isAtomic,
  isFloat,
  isVectorAlu,
  type Opcode,
  OperandType,
  Place,
  PLACES,
  Restriction,
  Trait,
} from "./opcode.ts";
import { namedRegisters } from "./operands.ts";
import { Slot } from "./slots.ts";
import { constantOf } from "./syntax/constants.ts";
import { dppControl } from "./syntax/dpp.ts";
import { dataPlace, dataRegisters, Item } from "./syntax/items.ts";
import { readItems, type WrittenOperands } from "./syntax/read-items.ts";
import type { Written } from "./syntax/read-operand.ts";
import { SUFFIXES, syntaxOf } from "./syntax/syntax.ts";

/** The literal or the branch target, where its value is not known yet. The instruction has zero in its place. */
export interface Unresolved {
  readonly expression: Expression;
  readonly at: number;
}

export interface Parsed {
  readonly instruction: Instruction;
  readonly unresolved: Unresolved | null;
}

/** Spellings that LLVM takes on chips which have only the other. */
const ALIASES: Readonly<Record<string, string>> = { v_mul_lo_i32: "v_mul_lo_u32" };

/** Reads a whole statement. Throws a `StatementError`. */
export function parseInstruction(set: InstructionSet, scanner: ExpressionScanner): Parsed {
  const start = scanner.start();
  const [opcode, suffix] = readMnemonic(set, scanner);
  const instruction = new Instruction(opcode);
  const operands = readItems(set, scanner, instruction);
  const encoding = suffix ?? impliedEncoding(opcode, scanner, operands.written);
  if (!hasEncoding(opcode, encoding))
    scanner.fail(`${opcode.mnemonic} has no ${SUFFIXES[encoding]} form on ${set.chipName}`, start);
  instruction.encoding = encoding;
  readModifiers(scanner, instruction);

  let result = bind(set, instruction, operands, start);
  if (
    result instanceof StatementError &&
    suffix === null &&
    encoding === Encoding.Native &&
    opcode.traits & Trait.HasVop3
  ) {
    instruction.encoding = Encoding.Vop3;
    result = bind(set, instruction, operands, start);
  }
  if (result instanceof StatementError) throw result;
  return { instruction, unresolved: result ?? operands.branch };
}

function readMnemonic(set: InstructionSet, scanner: ExpressionScanner): [Opcode, Encoding | null] {
  const start = scanner.start();
  const word = scanner.word().toLowerCase();
  if (word === "") scanner.fail("expected an instruction, a directive or a label");
  const index = SUFFIXES.findIndex((each) => word.endsWith(each));
  const suffix: Encoding | null = index < 0 ? null : index;
  const mnemonic = suffix === null ? word : word.slice(0, -SUFFIXES[suffix].length);
  const opcode =
    set.byMnemonic(mnemonic) ?? (Object.hasOwn(ALIASES, mnemonic) ? set.byMnemonic(ALIASES[mnemonic]) : undefined);
  if (opcode === undefined) {
    const spelling = set.find(mnemonic)?.mnemonic;
    const hint =
      spelling === undefined ? didYouMean(mnemonic, set.mnemonicsLike(mnemonic)) : `, where it is spelt ${spelling}`;
    return scanner.fail(`'${mnemonic}' is not an instruction on ${set.chipName}${hint}`, start);
  }
  const isLong = opcode.format === Format.Vop3 || opcode.format === Format.Vop3p;
  if (isLong && suffix === Encoding.Native) scanner.fail(`${mnemonic} has no _e32 form on ${set.chipName}`, start);
  return [opcode, isLong && suffix === Encoding.Vop3 ? Encoding.Native : suffix];
}

function impliedEncoding(
  opcode: Opcode,
  scanner: ExpressionScanner,
  written: readonly (Written | undefined)[],
): Encoding {
  if (!isVectorAlu(opcode)) return Encoding.Native;
  const words: string[] = scanner.atEnd() ? [] : (scanner.text.slice(scanner.at).match(/\w+/g) ?? []);
  if (words.some((word) => dppControl.names.includes(word))) return Encoding.Dpp;
  if (words.some((word) => /^(dst|src\d)_/.test(word)) || written.some((each) => each?.sext)) return Encoding.Sdwa;
  return words.length > 0 && opcode.traits & Trait.HasVop3 ? Encoding.Vop3 : Encoding.Native;
}

function readModifiers(scanner: ExpressionScanner, instruction: Instruction): void {
  const { opcode, encoding } = instruction;
  const { modifiers } = syntaxOf(opcode, encoding);
  if (encoding === Encoding.Sdwa && opcode.format !== Format.Vopc && opcode.results.length > 0) {
    instruction.dstUnused = SdwaUnused.Preserve;
  }
  if (opcode.traits & Trait.Mixed) instruction.opSelHi = 0;
  const seen: string[] = [];
  for (; !scanner.atEnd(); scanner.accept(",")) {
    const start = scanner.start();
    const word = scanner.word();
    const modifier = modifiers.find(({ names }) => names.includes(word));
    if (modifier === undefined) {
      if (/^$|^\d|^[vs]\d*$/.test(word)) scanner.fail(`too many operands for ${opcode.mnemonic}`, start);
      const hint = didYouMean(
        word,
        modifiers.flatMap(({ names }) => names),
      );
      return scanner.fail(`${opcode.mnemonic} does not take '${word}' here${hint}`, start);
    }
    const key = modifier === dppControl ? "a DPP control" : word;
    if (seen.includes(key)) scanner.fail(`${key} is given twice`, start);
    seen.push(key);
    modifier.read(scanner, instruction, word);
  }
  if (encoding === Encoding.Dpp && !seen.includes("a DPP control"))
    scanner.fail("expected a DPP control, such as row_shr:1");
  if (opcode.traits & Trait.GdsOnly) instruction.modifiers |= Modifier.Gds;
}

/** Puts the operands in the instruction, for its encoding. Gives the error, or the literal that is not known yet. */
function bind(
  set: InstructionSet,
  instruction: Instruction,
  operands: WrittenOperands,
  start: number,
): StatementError | Unresolved | null {
  const { opcode } = instruction;
  const { written } = operands;
  const literals: (number | Unresolved)[] = [];
  const isShort =
    instruction.encoding === Encoding.Native && opcode.format !== Format.Vop3 && opcode.format !== Format.Vop3p;
  instruction.abs = instruction.sext = 0;
  if (opcode.format !== Format.Vop3p) instruction.neg = 0;

  for (let place: Place = 0; place < PLACES; place++) {
    const operand = written[place];
    if (operand === undefined) continue;
    const folds = isShort && operand.code === Operand.Literal && isFloat(opcode.types[place]) && !isSymbolic(operand);
    const code =
      operand.code === Operand.Literal ? bindConstant(set, opcode, place, operand, folds, literals) : operand.code;
    setOperand(instruction, place, code);
    if (folds || !(operand.neg || operand.abs || operand.sext)) continue;
    const packed = opcode.format === Format.Vop3p && !(opcode.traits & Trait.Mixed);
    if (place < Place.Src0 || packed) return new StatementError("this operand cannot have a modifier", operand.at);
    instruction.neg |= Number(operand.neg) << (place - Place.Src0);
    instruction.abs |= Number(operand.abs) << (place - Place.Src0);
    instruction.sext |= Number(operand.sext) << (place - Place.Src0);
  }
  if (literals.some((literal) => literal !== literals[0]))
    return new StatementError("an instruction can have only one literal", start);
  instruction.literal = typeof literals[0] === "number" ? literals[0] : 0;

  const addend = accumulator(opcode);
  if (addend !== -1) setOperand(instruction, addend, instruction.dst);
  const returnsInPlace = isAtomic(opcode) && syntaxOf(opcode, instruction.encoding).items.includes(Item.Data);
  if (returnsInPlace && instruction.modifiers & Modifier.Glc)
    instruction.dst = operandAt(instruction, dataPlace(opcode));
  return findMistake(set, instruction, written, start) ?? (typeof literals[0] === "object" ? literals[0] : null);
}

function isSymbolic({ value }: Written): boolean {
  return value !== null && value.kind !== "number";
}

function bindConstant(
  set: InstructionSet,
  opcode: Opcode,
  place: Place,
  operand: Written,
  folds: boolean,
  literals: (number | Unresolved)[],
): number {
  const { value, at } = operand;
  if (value !== null && value.kind !== "number") literals.push({ expression: value, at });
  else {
    const { inline, literal } = constantOf(set, opcode.types[place], operand, value?.value ?? 0n, folds);
    if (inline !== Operand.None && !operand.forcesLiteral && opcode.restrictions[place] !== Restriction.Literal)
      return inline;
    if (literal === null) throw new StatementError("no inline constant or 32-bit literal has this value", at);
    literals.push(literal);
  }
  return Operand.Literal;
}

function findMistake(
  set: InstructionSet,
  instruction: Instruction,
  written: readonly (Written | undefined)[],
  start: number,
): StatementError | null {
  const { opcode } = instruction;
  const data = syntaxOf(opcode, instruction.encoding).items.includes(Item.Data) ? dataPlace(opcode) : null;
  if (opcode.format === Format.Mimg && (instruction.modifiers & (Modifier.Lwe | Modifier.Tfe)) === Modifier.Lwe) {
    instruction.omitsStatus = written[dataPlace(opcode)]?.count !== dataRegisters(set, instruction);
  }
  for (let place: Place = 0; place < PLACES; place++) {
    const operand = written[place];
    if (operand === undefined) continue;
    const count = place === data ? dataRegisters(set, instruction) : namedRegisters(set, instruction, place);
    const fits =
      operand.code === Operand.None
        ? count === 0
        : operand.count === count || (operand.count === 0 && count > 0 && count < 3);
    if (!fits)
      return new StatementError(
        `expected ${count === 0 ? "off" : count === 1 ? "one register" : `${count} registers`}`,
        operand.at,
      );
  }
  const slot = misfit(set, instruction);
  if (slot !== null) return new StatementError(explain(instruction, slot), written[slot]?.at ?? start);
  const violation = checkInstruction(set, instruction);
  return violation && new StatementError(violation.message, written[violation.place ?? PLACES]?.at ?? start);
}

function explain(instruction: Instruction, slot: Slot): string {
  const { opcode, encoding } = instruction;
  if (slot === Slot.Immediate || slot === Slot.Immediate2) return "the offset or constant is out of range";
  if (slot >= PLACES) return "this encoding cannot have these modifiers";
  const place: Place = slot as number;
  const code = operandAt(instruction, place);
  const base = formsOf(opcode, encoding)[0].base[slot];
  if (base === Operand.Vgpr0) return "this operand must be a VGPR";
  if (base === Operand.Literal) return "this operand must be a constant";
  if (base === Operand.Vcc && opcode.types[place] === OperandType.Mask)
    return "this operand must be vcc in this encoding";
  if (code === Operand.Literal) return "this operand cannot be a literal in this encoding";
  return code >= Operand.Vgpr0 ? "this operand cannot be a VGPR" : "this operand must be an ordinary register";
}
