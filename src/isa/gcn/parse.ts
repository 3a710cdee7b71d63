/**
 * Text to instructions, in LLVM's syntax. Operands are read once, as written; the suffix or the modifiers then choose
 * the encoding, and without either the 32-bit one is tried before the 64-bit one. What comes out can be encoded, and
 * passes `checkInstruction`.
 */
import type { Expression, ExpressionScanner } from "../../support/expression.ts";
import { StatementError } from "../../support/scanner.ts";
import { didYouMean } from "../../support/suggest.ts";
import { Generation } from "../../target/chips.ts";
import { checkInstruction } from "./check.ts";
import { misfit } from "./encode.ts";
import { accumulator, formsOf, hasEncoding } from "./form.ts";
import { addressParts, addressTupleSize } from "./image-address.ts";
import { Encoding, Instruction, Modifier, Operand, operandAt, SdwaUnused, setOperand } from "./instruction.ts";
import type { InstructionSet } from "./instruction-set.ts";
import {
  Format,
  is16Bit,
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
import { halfBit } from "./quirks.ts";
import { Slot } from "./slots.ts";
import { bufferFormat } from "./syntax/buffer-format.ts";
import { constantOf } from "./syntax/constants.ts";
import { dppControl } from "./syntax/dpp.ts";
import { dataPlace, dataRegisters, Item } from "./syntax/items.ts";
import { dimension, type ModifierSyntax } from "./syntax/modifiers.ts";
import { readItems, type WrittenOperands } from "./syntax/read-items.ts";
import type { Written } from "./syntax/read-operand.ts";
import { SUFFIXES, syntaxOf } from "./syntax/syntax.ts";

/** The literal or the branch target, where its value is not known yet. The instruction has zero in its place. */
export interface Unresolved {
  readonly expression: Expression;
  readonly at: number;
}

type Literal = number | Unresolved;

export interface Parsed {
  readonly instruction: Instruction;
  readonly unresolved: Unresolved | null;
}

/** Further spellings that LLVM takes, on chips which have no instruction of that name. */
const ALIASES: Readonly<Record<string, string>> = {
  v_mul_lo_i32: "v_mul_lo_u32",
  flat_atomic_csub_u32: "flat_atomic_csub",
  image_atomic_min_num_flt: "image_atomic_fmin",
  image_atomic_max_num_flt: "image_atomic_fmax",
  ds_bvh_stack_rtn_b32: "ds_bvh_stack_push4_pop1_rtn_b32",
  ds_subrev_u32: "ds_rsub_u32",
  ds_subrev_u64: "ds_rsub_u64",
  ds_subrev_rtn_u32: "ds_rsub_rtn_u32",
  ds_subrev_rtn_u64: "ds_rsub_rtn_u64",
};

/** Reads a whole statement. Throws a `StatementError`. */
export function parseInstruction(set: InstructionSet, scanner: ExpressionScanner): Parsed {
  const start = scanner.start();
  const [opcode, suffix] = readMnemonic(set, scanner);
  const instruction = new Instruction(opcode);
  const operands = readItems(set, scanner, instruction);
  const literals: Literal[] = [];
  let encodings = [Encoding.Native];
  if (opcode.format === Format.Vopd) {
    if (!hasEncoding(opcode, Encoding.Native)) scanner.fail(`${opcode.mnemonic} can only come second`, start);
    instruction.partner = readPartner(set, scanner, literals);
  } else if (isVectorAlu(opcode) || suffix !== null) {
    const wanted = possibleEncodings(opcode, suffix, scanner, operands.written);
    encodings = wanted.filter((each) => hasEncoding(opcode, each));
    if (encodings.length === 0)
      scanner.fail(`${opcode.mnemonic} has no ${suffix ?? SUFFIXES[wanted[0]]} form on ${set.chipName}`, start);
  }
  // The last encoding takes every modifier that the others do.
  instruction.encoding = encodings[encodings.length - 1];
  const modifiers = readModifiers(scanner, instruction);
  const needsLong = modifiers.some(
    (word) => !syntaxOf(opcode, encodings[0]).modifiers.some(({ names }) => names.includes(word)),
  );

  let mistake: StatementError | null = null;
  for (const encoding of needsLong ? encodings.slice(-1) : encodings) {
    const all = [...literals];
    instruction.encoding = encoding;
    mistake = bind(set, instruction, operands.written, all) ?? findMistake(set, instruction, operands, all, start);
    if (mistake === null) return { instruction, unresolved: typeof all[0] === "object" ? all[0] : operands.branch };
  }
  throw mistake;
}

function readPartner(set: InstructionSet, scanner: ExpressionScanner, literals: Literal[]): Instruction {
  if (set.features.waveSize !== 32) scanner.fail("dual instructions are only for waves of 32", 0);
  scanner.expect("::");
  const start = scanner.start();
  const partner = new Instruction(readMnemonic(set, scanner)[0]);
  if (partner.opcode.format !== Format.Vopd) scanner.fail("expected a v_dual instruction", start);
  partner.encoding = Encoding.Partner;
  const { written } = readItems(set, scanner, partner);
  const mistake = bind(set, partner, written, literals) ?? findWrongSize(set, partner, written);
  if (mistake !== null) throw mistake;
  return partner;
}

function readMnemonic(set: InstructionSet, scanner: ExpressionScanner): [Opcode, string | null] {
  const start = scanner.start();
  const word = scanner.word().toLowerCase();
  if (word === "") scanner.fail("expected an instruction, a directive or a label");
  const suffix = /_(e32|e64(_dpp)?|sdwa|dpp)$/.exec(word)?.[0] ?? null;
  const mnemonic = suffix === null ? word : word.slice(0, -suffix.length);
  const opcode =
    set.byMnemonic(mnemonic) ?? (Object.hasOwn(ALIASES, mnemonic) ? set.byMnemonic(ALIASES[mnemonic]) : undefined);
  if (opcode !== undefined) return [opcode, suffix];
  const hint = didYouMean(mnemonic, set.mnemonicsLike(mnemonic));
  return scanner.fail(`'${mnemonic}' is not an instruction on ${set.chipName}${hint}`, start);
}

/** Shortest first. */
function possibleEncodings(
  opcode: Opcode,
  suffix: string | null,
  scanner: ExpressionScanner,
  written: WrittenOperands["written"],
): Encoding[] {
  const words: string[] = scanner.atEnd() ? [] : (scanner.text.slice(scanner.at).match(/\w+/g) ?? []);
  const selects = words.some((word) => /^(dst|src\d)_/.test(word)) || written.some((each) => each?.sext);
  if (suffix === "_sdwa" || (suffix === null && selects)) return [Encoding.Sdwa];
  const isLong = opcode.format === Format.Vop3 || opcode.format === Format.Vop3p;
  let both = isLong ? [Encoding.Vop3, Encoding.Native] : [Encoding.Native, Encoding.Vop3];
  if (suffix === null || suffix.endsWith("_dpp")) {
    if (words.includes("dpp8")) both = [Encoding.Dpp8, Encoding.Vop3Dpp8];
    else if (suffix !== null || words.some((word) => dppControl.names.includes(word)))
      both = [Encoding.Dpp, Encoding.Vop3Dpp];
  }
  return suffix === "_e32" ? [both[0]] : suffix?.startsWith("_e64") ? [both[1]] : both;
}

/** Gives the words that start them. */
function readModifiers(scanner: ExpressionScanner, instruction: Instruction): string[] {
  const { opcode, encoding } = instruction;
  const { modifiers } = syntaxOf(opcode, encoding);
  if (encoding === Encoding.Sdwa && opcode.format !== Format.Vopc && opcode.results.length > 0) {
    instruction.dstUnused = SdwaUnused.Preserve;
  }
  if (opcode.traits & Trait.Mixed) instruction.opSelHi = 0;
  if (opcode.traits & Trait.GdsOnly) instruction.modifiers |= Modifier.Gds;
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
    const earlier = seen.find((each) => each === word || (modifier !== bufferFormat && modifier.names.includes(each)));
    if (earlier !== undefined)
      scanner.fail(earlier === word ? `${word} is given twice` : `${word} cannot go with ${earlier}`, start);
    seen.push(word);
    modifier.read(scanner, instruction, word);
  }
  const lacks = (needed: ModifierSyntax): boolean =>
    modifiers.includes(needed) && !seen.some((word) => needed.names.includes(word));
  if (lacks(dppControl)) scanner.fail("expected a DPP control, such as row_shr:1");
  if (lacks(dimension)) scanner.fail("expected a dimension, such as dim:2D");
  return seen;
}

/** Puts the operands in the instruction, for its encoding, and adds the literals among them to `literals`. */
function bind(
  set: InstructionSet,
  instruction: Instruction,
  written: WrittenOperands["written"],
  literals: Literal[],
): StatementError | null {
  const { opcode, encoding } = instruction;
  const isShort =
    (encoding === Encoding.Native || encoding === Encoding.Partner) &&
    opcode.format !== Format.Vop3 &&
    opcode.format !== Format.Vop3p;
  const packed = opcode.format === Format.Vop3p && !(opcode.traits & Trait.Mixed);
  instruction.abs = instruction.sext = 0;
  if (!packed) instruction.neg = 0;

  for (let place: Place = 0; place < PLACES; place++) {
    const operand = written[place];
    const type = opcode.types[place];
    if (operand === undefined) {
      if (type === OperandType.Mask)
        setOperand(instruction, place, opcode.traits & Trait.OnlyExec ? Operand.Exec : Operand.Vcc);
      continue;
    }
    const folds =
      isShort &&
      operand.code === Operand.Literal &&
      (isFloat(type) || (opcode.traits & Trait.Negates) !== 0) &&
      !isSymbolic(operand);
    const code =
      operand.code === Operand.Literal ? bindConstant(set, opcode, place, operand, folds, literals) : operand.code;
    setOperand(instruction, place, code);
    if (operand.half !== "") {
      const halved =
        set.generation >= Generation.Gfx11 &&
        code >= Operand.Vgpr0 &&
        (is16Bit(type) || opcode.format === Format.Vinterp);
      if (!halved) return new StatementError("this operand cannot be half a register", operand.at);
      if (operand.half === "h") instruction.opSel |= halfBit(place);
    }
    if (folds || !(operand.neg || operand.abs || operand.sext)) continue;
    if (place < Place.Src0 || packed) return new StatementError("this operand cannot have a modifier", operand.at);
    instruction.neg |= Number(operand.neg) << (place - Place.Src0);
    instruction.abs |= Number(operand.abs) << (place - Place.Src0);
    instruction.sext |= Number(operand.sext) << (place - Place.Src0);
  }
  instruction.literal = typeof literals[0] === "number" ? literals[0] : 0;

  const addend = accumulator(opcode);
  if (addend !== -1) setOperand(instruction, addend, instruction.dst);
  const returnsInPlace = isAtomic(opcode) && syntaxOf(opcode, encoding).items.includes(Item.Data);
  if (returnsInPlace && instruction.modifiers & Modifier.Glc)
    instruction.dst = operandAt(instruction, dataPlace(opcode));
  return null;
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
  literals: Literal[],
): number {
  const { value, at } = operand;
  if (value !== null && value.kind !== "number") literals.push({ expression: value, at });
  else {
    const { inline, literal } = constantOf(set, opcode.types[place], operand, value?.value ?? 0n, folds);
    // From gfx11 on this opcode reads an inline float into both halves, which is not what was written.
    const repeats = opcode.name === "v_pk_fmac_f16" && set.generation >= Generation.Gfx11 && inline >= Operand.Half;
    if (
      inline !== Operand.None &&
      !repeats &&
      !operand.forcesLiteral &&
      opcode.restrictions[place] !== Restriction.Literal
    )
      return inline;
    if (literal === null) throw new StatementError("no inline constant or 32-bit literal has this value", at);
    literals.push(literal);
  }
  return Operand.Literal;
}

function findMistake(
  set: InstructionSet,
  instruction: Instruction,
  operands: WrittenOperands,
  literals: readonly Literal[],
  start: number,
): StatementError | null {
  const { written } = operands;
  if (literals.some((literal) => literal !== literals[0]))
    return new StatementError("an instruction can have only one literal", start);
  const wrongSize = findWrongAddress(set, instruction, operands) ?? findWrongSize(set, instruction, written);
  if (wrongSize !== null) return wrongSize;
  const slot = misfit(set, instruction);
  if (slot !== null) return new StatementError(explain(instruction, slot), written[slot]?.at ?? start);
  const violation = checkInstruction(set, instruction);
  return violation && new StatementError(violation.message, written[violation.place ?? PLACES]?.at ?? start);
}

function findWrongSize(
  set: InstructionSet,
  instruction: Instruction,
  written: WrittenOperands["written"],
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
      operand.code === Operand.None ? count === 0 : count > 0 && (operand.count === count || operand.count === 0);
    if (!fits)
      return new StatementError(
        `expected ${count === 0 ? "off" : count === 1 ? "one register" : `${count} registers`}`,
        operand.at,
      );
  }
  return null;
}

/** Five to seven registers may be named as eight, which LLVM once needed. */
function findWrongAddress(
  set: InstructionSet,
  instruction: Instruction,
  { written, address }: WrittenOperands,
): StatementError | null {
  const first = written[Place.Src0];
  if (instruction.opcode.format !== Format.Mimg || set.generation < Generation.Gfx10 || first === undefined)
    return null;
  const inParts = instruction.moreAddresses !== null || set.generation >= Generation.Gfx12;
  const sizes = inParts ? addressParts(instruction) : [addressTupleSize(instruction)];
  const given = (address ?? [first]).map(({ count }) => count);
  if (String(given) === String(sizes) || (!inParts && given[0] === 8 && sizes[0] > 4 && sizes[0] < 8)) return null;
  return new StatementError(
    `the address must be ${sizes.length > 1 ? `a list of ${sizes.join(" + ")}` : sizes[0]} registers`,
    first.at,
  );
}

function explain(instruction: Instruction, slot: Slot): string {
  const { opcode, encoding } = instruction;
  if (slot === Slot.Immediate || slot === Slot.Immediate2) return "the offset or constant is out of range";
  if (instruction.partner !== null && slot === Slot.Dst) return "the results must be VGPRs, one even and one odd";
  if (slot >= PLACES) return "this encoding cannot have these modifiers";
  const place: Place = slot as number;
  const code = operandAt(instruction, place);
  const base = formsOf(opcode, encoding)[0].base[slot];
  if (code >= Operand.Vgpr0 + 128 && is16Bit(opcode.types[place]) && opcode.generation >= Generation.Gfx11)
    return "this encoding reaches only v0 to v127";
  if (base === Operand.Vgpr0) return "this operand must be a VGPR";
  if (base === Operand.Literal) return "this operand must be a constant";
  if (base === Operand.Vcc && opcode.types[place] === OperandType.Mask)
    return "this operand must be vcc in this encoding";
  if (code === Operand.Literal) return "this operand cannot be a literal in this encoding";
  return code >= Operand.Vgpr0 ? "this operand cannot be a VGPR" : "this operand must be an ordinary register";
}
