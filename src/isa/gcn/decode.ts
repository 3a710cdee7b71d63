/**
 * Machine words to instructions. The top nine bits pick a few layouts, which are tried with the most fixed bits first.
 * Bits that the opcode does not use are ignored, as the hardware ignores them.
 */
import { Generation } from "../../target/chips.ts";
import { type Form, formsOf, layoutsOf, MAX_WORDS } from "./form.ts";
import { addressParts } from "./image-address.ts";
import { Encoding, hasLiteral, Instruction, Modifier, Operand, operandAt, setOperand } from "./instruction.ts";
import { allFormats, type InstructionSet } from "./instruction-set.ts";
import { FieldKind, fieldMask, type Layout } from "./layout.ts";
import { Format, type Opcode, type Place, PLACES, Trait } from "./opcode.ts";
import { namedRegisters } from "./operands.ts";
import { fromHardware } from "./quirks.ts";
import { isOperand } from "./registers.ts";
import { SLOTS, writeSlots } from "./slots.ts";

const PREFIX_SHIFT = 23;

interface Candidate {
  readonly format: Format;
  readonly layout: Layout;
  readonly mask: Int32Array;
  readonly pattern: Int32Array;
  readonly fixedCount: number;
}

/** By generation; then by generation and prefix. */
const everyCandidate: Candidate[][] = [];
const candidatesByPrefix: Candidate[][][] = [];
const values = new Float64Array(SLOTS);

/** Null when the words are no instruction of this chip, or end too soon. */
export function decode(set: InstructionSet, words: Int32Array, at: number): Instruction | null {
  if (at >= words.length) return null;
  const candidates = candidatesFor(set.generation, words[at] >>> PREFIX_SHIFT);
  for (let i = 0; i < candidates.length; i++) {
    const { format, layout, mask, pattern } = candidates[i];
    let word = 0;
    while (word < MAX_WORDS && (words[at + word] & mask[word]) === pattern[word]) word++;
    if (word < MAX_WORDS) continue;
    const code = readCode(layout, words, at);
    const opcode = code < 0 ? undefined : set.byCode(format, code);
    const form = opcode && formsOf(opcode, layout.encoding).find((each) => each.layout === layout);
    if (opcode && form) return readForm(set, opcode, form, words, at);
  }
  return null;
}

function readCode({ fields }: Layout, words: Int32Array, at: number): number {
  let code = 0;
  for (let i = 0; i < fields.length; i++) {
    const { kind, low, argument } = fields[i];
    if (kind !== FieldKind.Opcode && kind !== FieldKind.OpcodeHigh) continue;
    const held = (words[at + (low >> 5)] >>> low) & fieldMask(fields[i]);
    code += kind === FieldKind.Opcode ? held - argument : held << argument;
  }
  return code;
}

function readPartner(set: InstructionSet, first: Instruction, words: Int32Array, at: number): Instruction | null {
  const layout = layoutsOf(set.generation, Format.Vopd)[1];
  const opcode = set.byCode(Format.Vopd, readCode(layout, words, at));
  const partner = opcode && readForm(set, opcode, formsOf(opcode, Encoding.Partner)[0], words, at);
  if (!partner) return null;
  partner.dst |= ~first.dst & 1;
  if (opcode.traits & Trait.Accumulates) partner.src2 = partner.dst;
  return partner;
}

/** False when the words have too few parts for the address. */
function readAddresses(
  set: InstructionSet,
  instruction: Instruction,
  bits: readonly number[],
  words: Int32Array,
  at: number,
): boolean {
  const sizes = addressParts(instruction).slice(1);
  const more = bits.slice(0, sizes.length).map((bit) => Operand.Vgpr0 + ((words[at + (bit >> 5)] >>> bit) & 255));
  if (more.length > 0) instruction.moreAddresses = more;
  return more.length === sizes.length && more.every((code, i) => isOperand(set.scalars, code, sizes[i]));
}

function readForm(set: InstructionSet, opcode: Opcode, form: Form, words: Int32Array, at: number): Instruction | null {
  if (at + form.words > words.length) return null;
  values.set(form.base);
  for (let i = 0; i < form.fields.length; i++) {
    const field = form.fields[i];
    const held = (((words[at + field.word] >>> field.shift) & field.mask) ^ field.flip) >>> 0;
    values[field.slot] += (held - 2 * (held & field.sign)) * field.unit;
  }
  if (set.generation >= Generation.Gfx11) fromHardware(opcode, form.layout.encoding, values);
  if (form.tied !== -1) values[form.tied] = values[form.tiedTo];
  const instruction = new Instruction(opcode);
  instruction.encoding = form.layout.encoding;
  writeSlots(instruction, values);
  instruction.omitsStatus = (instruction.modifiers & (Modifier.Lwe | Modifier.Tfe)) === Modifier.Lwe;
  const { addresses } = form.layout;
  if (addresses?.length && !readAddresses(set, instruction, addresses, words, at)) return null;
  if (opcode.format === Format.Vopd && instruction.encoding === Encoding.Native) {
    instruction.partner = readPartner(set, instruction, words, at);
    if (instruction.partner === null) return null;
  }

  for (let place: Place = 0; place < PLACES; place++) {
    const count = namedRegisters(set, instruction, place);
    const code = operandAt(instruction, place);
    if (count === 0) setOperand(instruction, place, Operand.None);
    else if (!isOperand(set.scalars, code, count)) return null;
    else if (code === Operand.Literal && form.layout.literal !== true) return null;
  }
  if (hasLiteral(instruction)) {
    if (at + form.words >= words.length) return null;
    instruction.literal = words[at + form.words];
  }
  instruction.decodedWords = form.words + (hasLiteral(instruction) ? 1 : 0);
  return instruction;
}

function candidatesFor(generation: Generation, prefix: number): readonly Candidate[] {
  const byPrefix = (candidatesByPrefix[generation] ??= []);
  if (byPrefix[prefix] !== undefined) return byPrefix[prefix];
  everyCandidate[generation] ??= allFormats()
    .flatMap((format) => layoutsOf(generation, format).map((layout) => candidateOf(format, layout)))
    .filter(({ layout }) => layout.encoding !== Encoding.Partner)
    .toSorted((a, b) => b.fixedCount - a.fixedCount);
  return (byPrefix[prefix] = everyCandidate[generation].filter(
    ({ mask, pattern }) => (prefix & (mask[0] >>> PREFIX_SHIFT)) === pattern[0] >>> PREFIX_SHIFT,
  ));
}

function candidateOf(format: Format, layout: Layout): Candidate {
  const mask = new Int32Array(MAX_WORDS);
  const pattern = new Int32Array(MAX_WORDS);
  let fixedCount = 0;
  for (const field of layout.fields) {
    if (field.kind !== FieldKind.Fixed) continue;
    mask[field.low >> 5] |= fieldMask(field) << field.low;
    pattern[field.low >> 5] |= field.argument << field.low;
    fixedCount += field.high - field.low + 1;
  }
  return { format, layout, mask, pattern, fixedCount };
}
