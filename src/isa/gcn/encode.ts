/**
 * Instructions to machine words, by the forms of `form.ts`. It refuses what the words cannot say; `check.ts` has the
 * rules on what they can say but the hardware cannot do. Nothing is allocated.
 */
import { Generation } from "../../target/chips.ts";
import { type Form, formsOf, MAX_WORDS } from "./form.ts";
import { addressParts } from "./image-address.ts";
import { Encoding, hasLiteral, type Instruction, Operand, operandAt } from "./instruction.ts";
import type { InstructionSet } from "./instruction-set.ts";
import { Format, OperandType, type Place, PLACES } from "./opcode.ts";
import { namedRegisters } from "./operands.ts";
import { printInstruction } from "./print.ts";
import { toHardware } from "./quirks.ts";
import { isOperand, VGPR_COUNT } from "./registers.ts";
import { readSlots, Slot, SLOTS } from "./slots.ts";

/** The most that `encode` writes. */
export const MAX_INSTRUCTION_WORDS = MAX_WORDS + 1;

const FITS = -1;
const values = new Float64Array(SLOTS);
const built = new Int32Array(MAX_WORDS);

export function encodedWords(instruction: Instruction): number {
  const forms = formsOf(instruction.opcode, instruction.encoding);
  if (forms.length === 0) throw new Error(`${instruction.opcode.mnemonic} lacks the encoding asked for`);
  let chosen = 0;
  if (forms[0].words !== forms[forms.length - 1].words) {
    const fits = (form: Form): boolean =>
      instruction.opcode.format === Format.Mimg
        ? holdsAddresses(instruction, form)
        : build(instruction, form, 0) === FITS;
    chosen = Math.max(forms.findIndex(fits), 0);
  }
  return forms[chosen].words + (hasLiteral(instruction) ? 1 : 0);
}

/** Writes the instruction at `words[at]`, and gives the position after it. */
export function encode(set: InstructionSet, instruction: Instruction, words: Int32Array, at: number): number {
  const form = chooseForm(set, instruction);
  if (typeof form === "number") {
    throw new Error(`cannot encode its ${slotName(form)} on ${set.chipName}: ${printInstruction(set, instruction)}`);
  }
  let end = at;
  for (let word = 0; word < form.words; word++) words[end++] = built[word];
  if (hasLiteral(instruction)) words[end++] = instruction.literal & literalMask(instruction);
  if (end > words.length) throw new Error("no room for an instruction");
  return end;
}

/** The part of an instruction that its encoding cannot hold, or null when it can be encoded. */
export function misfit(set: InstructionSet, instruction: Instruction): Slot | null {
  const form = chooseForm(set, instruction);
  return typeof form === "number" ? form : null;
}

export function slotName(slot: Slot): string {
  if (slot < PLACES)
    return ["result", "second result", "first source", "second source", "third source", "fourth source"][slot];
  return slot === Slot.Immediate || slot === Slot.Immediate2 ? "immediate" : "modifiers";
}

/** A literal that only f16 operands read may be given signed, and is stored with a high half of zero. */
function literalMask({ opcode, src0, src1, src2, partner }: Instruction): number {
  const wide =
    (src0 === Operand.Literal && opcode.sources[0] !== OperandType.F16) ||
    (src1 === Operand.Literal && opcode.sources[1] !== OperandType.F16) ||
    (src2 === Operand.Literal && opcode.sources[2] !== OperandType.F16);
  return wide || partner !== null ? -1 : 0xffff;
}

/** Leaves the form's words in `built`. Where no form fits, gives the slot that is to blame. */
function chooseForm(set: InstructionSet, instruction: Instruction): Form | Slot {
  const { partner, opcode } = instruction;
  if (partner === null) return opcode.format === Format.Vopd ? Slot.Modifiers : chooseOwnForm(set, instruction);
  if (opcode.format !== Format.Vopd || partner.encoding !== Encoding.Partner) return Slot.Modifiers;
  if (((instruction.dst ^ partner.dst) & 1) === 0) return Slot.Dst;
  const second = chooseOwnForm(set, partner);
  if (typeof second === "number") return second;
  const low = built[0];
  const high = built[1];
  const form = chooseOwnForm(set, instruction);
  built[0] |= low;
  built[1] |= high;
  return form;
}

function chooseOwnForm(set: InstructionSet, instruction: Instruction): Form | Slot {
  const forms = formsOf(instruction.opcode, instruction.encoding);
  if (forms.length === 0) return Slot.Modifiers;
  let absent = 0;
  for (let place: Place = 0; place < PLACES; place++) {
    const code = operandAt(instruction, place);
    const count = namedRegisters(set, instruction, place);
    if (count === 0) {
      if (code !== Operand.None) return place as number;
      if (instruction.opcode.types[place] !== OperandType.None) absent |= 1 << place;
    } else if (code === Operand.None ? place !== forms[0].tied : !isOperand(set.scalars, code, count)) {
      return place as number;
    } else if (code === Operand.Literal && forms[0].layout.literal !== true) return place as number;
  }
  if (hasLiteral(instruction)) {
    const range = (literalMask(instruction) >>> 0) + 1;
    const { literal } = instruction;
    if (!Number.isInteger(literal) || literal < -range / 2 || literal >= range) return Slot.Immediate;
  }

  // A scalar offset or address that is left out calls for another form, not for an empty field.
  const format = instruction.opcode.format;
  if (format === Format.Smem) absent &= ~(1 << Slot.Src1);
  if (format === Format.Global || format === Format.Scratch) absent &= ~(1 << Slot.Src2);
  if (format === Format.Scratch) absent &= ~(1 << Slot.Src0);

  // gfx12 has a field for each part of an address, and no way to say that it is one tuple.
  const alwaysInParts = format === Format.Mimg && set.generation >= Generation.Gfx12;
  if (alwaysInParts && instruction.moreAddresses === null && addressParts(instruction).length > 1) return Slot.Src0;

  let blamed = FITS;
  for (let i = 0; i < forms.length; i++) {
    const slot = build(instruction, forms[i], absent);
    if (slot === FITS) return forms[i];
    blamed = Math.max(blamed, slot);
  }
  return blamed;
}

/** Gives `FITS` or the first slot of which something is left over. `absent` has a bit for each operand turned off. */
function build(instruction: Instruction, form: Form, absent: number): number {
  const { base, fields, tied } = form;
  if (!holdsAddresses(instruction, form)) return Slot.Src0;
  readSlots(instruction, values);
  if (tied !== -1 && values[tied] === values[form.tiedTo]) values[tied] = Operand.None;
  if (instruction.opcode.generation >= Generation.Gfx11) toHardware(instruction.opcode, instruction.encoding, values);
  if (instruction.encoding === Encoding.Partner) values[Slot.Dst] &= ~1;
  // A source that is not there keeps its default bit.
  if (base[Slot.OpSelHi] === 0 && instruction.src2 === Operand.None) values[Slot.OpSelHi] |= 4;
  for (let place = 0; absent >> place !== 0; place++) if ((absent >> place) & 1) values[place] = base[place];
  for (let word = 0; word < form.words; word++) built[word] = form.fixedBits[word];
  for (let i = 0; i < fields.length; i++) {
    const field = fields[i];
    const rest = values[field.slot] - base[field.slot];
    if (rest === 0 && field.flip === 0) continue;
    const held = ((rest / field.unit) & field.mask) >>> 0;
    values[field.slot] -= (held - 2 * (held & field.sign)) * field.unit;
    built[field.word] |= (held ^ field.flip) << field.shift;
  }
  for (let slot = 0; slot < SLOTS; slot++) if (values[slot] !== base[slot]) return slot;
  return instruction.moreAddresses === null ? FITS : buildAddresses(instruction, instruction.moreAddresses, form);
}

function holdsAddresses({ moreAddresses }: Instruction, form: Form): boolean {
  return moreAddresses === null || moreAddresses.length <= (form.layout.addresses?.length ?? 0);
}

function buildAddresses(instruction: Instruction, more: readonly number[], form: Form): number {
  const sizes = addressParts(instruction);
  if (sizes.length !== more.length + 1) return Slot.Src0;
  for (let i = 0; i < more.length; i++) {
    const register = more[i] - Operand.Vgpr0;
    if (register < 0 || register + sizes[i + 1] > VGPR_COUNT) return Slot.Src0;
    const bit = form.layout.addresses?.[i] ?? 0;
    built[bit >> 5] |= register << bit;
  }
  return FITS;
}
