/**
 * A quick way to encode what a compiler makes by the thousand: instructions with nothing rare. A shortcut is derived
 * from a form, and declines whatever the form cannot hold. It takes the operands for legal ones, which `encode` checks.
 */
import { Generation } from "../../target/chips.ts";
import { type Form, formsOf } from "./form.ts";
import { Instruction, NOTHING_RARE, Operand } from "./instruction.ts";
import { Format, is16Bit, isAtomic, type Opcode, Place } from "./opcode.ts";
import { readSlots, Slot, SLOTS } from "./slots.ts";

/** Where one slot goes: what is left after taking `base` away must lie within `mask`, and is rotated to its bits. */
interface Site {
  readonly base: number;
  readonly mask: number;
  /** The sign bit of a signed field, else 0. */
  readonly sign: number;
  readonly word: number;
  readonly shift: number;
}

export interface Shortcut {
  readonly fixedBits: Int32Array;
  /** By `Slot`, up to `Slot.Abs`. */
  readonly sites: readonly Site[];
}

export const DECLINED = -1;

/** Writes the instruction at `words[at]`, and gives the position after it, or `DECLINED`. */
export function encodePlain(instruction: Instruction, words: Int32Array, at: number): number {
  const { opcode } = instruction;
  if (instruction.rare !== NOTHING_RARE) return DECLINED;
  if (opcode.generation >= Generation.Gfx11 && namesM0OrNull(instruction)) return DECLINED;
  const forms = formsOf(opcode, instruction.encoding);
  let end = DECLINED;
  for (let i = 0; i < forms.length && end === DECLINED; i++) {
    const form = forms[i];
    if (form.shortcut === undefined) form.shortcut = makeShortcut(opcode, form);
    if (form.shortcut === null) break;
    end = encodeIn(form, instruction, words, at);
  }
  return end;
}

function encodeIn(form: Form, instruction: Instruction, words: Int32Array, at: number): number {
  const { dst, src0, src1, src2 } = instruction;
  const { fixedBits, sites } = form.shortcut as Shortcut;
  let end = at;
  for (let word = 0; word < form.words; word++) words[end++] = fixedBits[word];
  const leftOver =
    put(sites[Slot.Dst], dst, words, at) |
    put(sites[Slot.Dst2], instruction.dst2, words, at) |
    put(sites[Slot.Src0], src0, words, at) |
    put(sites[Slot.Src1], src1, words, at) |
    put(sites[Slot.Src2], form.tied === Place.Src2 && src2 === dst ? Operand.None : src2, words, at) |
    put(sites[Slot.Src3], instruction.src3, words, at) |
    put(sites[Slot.Immediate], instruction.immediate, words, at) |
    put(sites[Slot.Modifiers], instruction.modifiers, words, at) |
    put(sites[Slot.Neg], instruction.neg, words, at) |
    put(sites[Slot.Abs], instruction.abs, words, at);
  if (leftOver !== 0) return DECLINED;
  if (src0 !== Operand.Literal && src1 !== Operand.Literal && src2 !== Operand.Literal) return end;
  if (form.layout.literal !== true || instruction.literal !== (instruction.literal | 0)) return DECLINED;
  words[end] = instruction.literal;
  return end + 1;
}

/** Gives 1 if it does not fit, else 0. */
function put(site: Site, value: number, words: Int32Array, at: number): number {
  const rest = value - site.base;
  if (rest === 0) return 0;
  const held = rest & site.mask;
  words[at + site.word] |= (held << site.shift) | (held >>> -site.shift);
  return rest === held - 2 * (held & site.sign) ? 0 : 1;
}

function namesM0OrNull({ dst, dst2, src0, src1, src2, src3 }: Instruction): boolean {
  const pair = Operand.M0 >> 1;
  return (
    dst >> 1 === pair ||
    dst2 >> 1 === pair ||
    src0 >> 1 === pair ||
    src1 >> 1 === pair ||
    src2 >> 1 === pair ||
    src3 >> 1 === pair
  );
}

function makeShortcut(opcode: Opcode, form: Form): Shortcut | null {
  const { format } = opcode;
  // These depend on more than their fields: on halves of registers, a partner, or the parts of an address.
  if (opcode.types.some(is16Bit) || isAtomic(opcode) || format === Format.Vopd || format === Format.Mimg) return null;
  const usual = new Float64Array(SLOTS);
  readSlots(new Instruction(opcode), usual);
  for (let slot = Slot.Immediate2; slot < SLOTS; slot++) if (usual[slot] !== form.base[slot]) return null;

  const sites: Site[] = [];
  for (let slot = Slot.Dst; slot <= Slot.Abs; slot++)
    sites.push({ base: form.base[slot] | 0, mask: 0, sign: 0, word: 0, shift: 0 });
  const fixedBits = form.fixedBits.slice();
  for (const { slot, word, shift, mask, unit, sign, flip } of form.fields) {
    fixedBits[word] |= flip << shift;
    // A slot that has several fields gets only the first.
    if (slot > Slot.Abs || flip !== 0 || mask * unit >= 2 ** 31 || mask < 0 || sites[slot].mask !== 0) continue;
    const from = 31 - Math.clz32(unit);
    sites[slot] = { base: sites[slot].base, mask: mask << from, sign: sign << from, word, shift: (shift - from) & 31 };
  }
  return { fixedBits, sites };
}
