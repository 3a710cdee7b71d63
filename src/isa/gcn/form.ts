/**
 * A form is a layout applied to one opcode: the bits that never change, and the fields that the opcode uses.
 *
 * Each slot of an instruction equals the form's base for that slot plus what its fields hold. The decoder adds them
 * up. The encoder takes them away, and the instruction fits only if nothing is left, so no value is ever cut short and
 * no modifier dropped.
 */
import { Generation } from "../../target/chips.ts";
import { Encoding, Instruction, Operand } from "./instruction.ts";
import { FieldKind, fieldMask, type Layout, layoutWords } from "./layout.ts";
import * as memory from "./layouts/memory.ts";
import * as rdna from "./layouts/rdna-memory.ts";
import * as scalar from "./layouts/scalar.ts";
import * as vector from "./layouts/vector.ts";
import { Format, Immediate, isAtomic, type Opcode, OperandType, Place, PLACES, Restriction, Trait } from "./opcode.ts";
import type { Shortcut } from "./shortcut.ts";
import { readSlots, Slot, SLOTS } from "./slots.ts";

export const MAX_WORDS = 5;

export interface FormField {
  readonly slot: Slot;
  readonly word: number;
  readonly shift: number;
  readonly mask: number;
  /** What the field's lowest bit is worth. */
  readonly unit: number;
  /** The sign bit of a signed field, else 0. */
  readonly sign: number;
  /** 1 for a bit that is stored inverted. */
  readonly flip: number;
}

export interface Form {
  readonly layout: Layout;
  readonly words: number;
  readonly fixedBits: Int32Array;
  readonly fields: readonly FormField[];
  readonly base: Float64Array;
  /** An operand that has no field because it equals the one at `tiedTo`; -1 if there is none. */
  readonly tied: Place | -1;
  readonly tiedTo: Place;
  /** Made when first wanted; null for a form that has none. */
  shortcut: Shortcut | null | undefined;
}

const describe: Record<Format, (generation: Generation) => Layout[]> = {
  [Format.Sop1]: scalar.sop1,
  [Format.Sop2]: scalar.sop2,
  [Format.Sopc]: scalar.sopc,
  [Format.Sopk]: scalar.sopk,
  [Format.Sopp]: scalar.sopp,
  [Format.Smem]: scalar.smem,
  [Format.Vop1]: vector.vop1,
  [Format.Vop2]: vector.vop2,
  [Format.Vopc]: vector.vopc,
  [Format.Vop3]: vector.vop3,
  [Format.Vop3p]: vector.vop3p,
  [Format.Vopd]: vector.vopd,
  [Format.Vinterp]: vector.vinterp,
  [Format.Vintrp]: vector.vintrp,
  [Format.LdsDirect]: memory.ldsDirect,
  [Format.Ds]: memory.ds,
  [Format.Mubuf]: memory.mubuf,
  [Format.Mtbuf]: memory.mtbuf,
  [Format.Mimg]: memory.mimg,
  [Format.Flat]: memory.flat,
  [Format.Global]: memory.global,
  [Format.Scratch]: memory.scratch,
  [Format.Exp]: memory.exp,
};

const describeRdna: Partial<Record<Format, (generation: Generation, format: Format) => Layout[]>> = {
  [Format.Mubuf]: (generation) => rdna.buffer(generation, false),
  [Format.Mtbuf]: (generation) => rdna.buffer(generation, true),
  [Format.Mimg]: rdna.mimg,
  [Format.Flat]: rdna.flat,
  [Format.Global]: rdna.flat,
  [Format.Scratch]: rdna.flat,
};

const layouts: Layout[][][] = [];

export function layoutsOf(generation: Generation, format: Format): readonly Layout[] {
  const changed = generation >= Generation.Gfx10 ? describeRdna[format] : undefined;
  return ((layouts[generation] ??= [])[format] ??= changed?.(generation, format) ?? describe[format](generation));
}

export function hasEncoding(opcode: Opcode, encoding: Encoding): boolean {
  const { traits } = opcode;
  switch (encoding) {
    case Encoding.Native:
      return opcode.format !== Format.Vopd || opcode.code < 16;
    case Encoding.Vop3:
      return (traits & Trait.HasVop3) !== 0;
    case Encoding.Sdwa:
      return (traits & Trait.HasSdwa) !== 0;
    case Encoding.Dpp:
      return (traits & Trait.HasDpp) !== 0;
    case Encoding.Dpp8:
      return (traits & Trait.HasDpp) !== 0 && opcode.generation >= Generation.Gfx10;
    case Encoding.Vop3Dpp:
    case Encoding.Vop3Dpp8:
      return (traits & Trait.HasVop3Dpp) !== 0;
    case Encoding.Partner:
      return opcode.format === Format.Vopd;
  }
}

/** Empty when the opcode lacks the encoding. */
export function formsOf(opcode: Opcode, encoding: Encoding): readonly Form[] {
  return opcode.forms[encoding] ?? (opcode.forms[encoding] = makeForms(opcode, encoding));
}

function makeForms(opcode: Opcode, encoding: Encoding): Form[] {
  if (!hasEncoding(opcode, encoding)) return [];
  return layoutsOf(opcode.generation, opcode.format)
    .filter((layout) => layout.encoding === encoding && (layout.when?.(opcode) ?? true))
    .map((layout) => makeForm(opcode, layout));
}

function makeForm(opcode: Opcode, layout: Layout): Form {
  const base = new Float64Array(SLOTS);
  readSlots(new Instruction(opcode), base);
  base[Slot.Modifiers] = layout.implies ?? 0;
  for (let place = 0; place < PLACES; place++) {
    if (opcode.types[place] === OperandType.Mask)
      base[place] = opcode.traits & Trait.OnlyExec ? Operand.Exec : Operand.Vcc;
    if (opcode.restrictions[place] === Restriction.Literal) base[place] = Operand.Literal;
  }

  const fixedBits = new Int32Array(MAX_WORDS);
  const fields: FormField[] = [];
  for (let i = 0; i < layout.fields.length; i++) {
    const field = layout.fields[i];
    const { kind, argument } = field;
    const word = field.low >> 5;
    const shift = field.low & 31;
    if (kind === FieldKind.Fixed) fixedBits[word] |= argument << shift;
    if (kind === FieldKind.Opcode) fixedBits[word] |= ((opcode.code + argument) & fieldMask(field)) << shift;
    if (kind === FieldKind.OpcodeHigh) fixedBits[word] |= (opcode.code >> argument) << shift;
    const slot = field.slots.find((each) => needsField(opcode, each));
    if (slot === undefined) continue;
    if (slot === Slot.Dst && opcode.traits & Trait.OnlyExec) {
      fixedBits[word] |= Operand.Exec << shift;
      continue;
    }
    if (slot !== Slot.Modifiers) base[slot] = kind === FieldKind.Vgpr && mayBeVgpr(opcode, slot) ? Operand.Vgpr0 : 0;
    const mask = fieldMask(field);
    const sign = kind === FieldKind.Signed ? (mask + 1) >> 1 : 0;
    fields.push({ slot, word, shift, mask, unit: 1 << argument, sign, flip: kind === FieldKind.Inverted ? 1 : 0 });
  }

  let tied: Place | -1 = accumulator(opcode);
  let tiedTo = Place.Dst;
  if (isAtomic(opcode) && opcode.results.length > 0 && base[Slot.Dst] === Operand.None) {
    tied = Place.Dst;
    tiedTo = opcode.format === Format.Smem ? Place.Src2 : Place.Src1;
  }
  return { layout, words: layoutWords(layout), fixedBits, fields, base, tied, tiedTo, shortcut: undefined };
}

/** The source that is the result's register, or -1. */
export function accumulator(opcode: Opcode): Place | -1 {
  return opcode.traits & Trait.Accumulates ? Place.Src0 + opcode.sources.length - 1 : -1;
}

function needsField(opcode: Opcode, slot: Slot): boolean {
  if (slot < PLACES) {
    const place: number = slot;
    const implied = opcode.restrictions[place] === Restriction.Literal || place === accumulator(opcode);
    return opcode.types[place] !== OperandType.None && !implied;
  }
  switch (slot) {
    case Slot.Immediate:
      return opcode.immediate !== Immediate.None || opcode.format === Format.Smem || opcode.format >= Format.Ds;
    case Slot.Immediate2:
      return opcode.immediate !== Immediate.None || opcode.format >= Format.Vinterp;
    case Slot.Src0Select:
      return opcode.sources.length > 0;
    case Slot.DstSelect:
    case Slot.DstUnused:
      return opcode.results.length > 0;
    default:
      return true;
  }
}

function mayBeVgpr(opcode: Opcode, slot: Slot): boolean {
  if (slot >= PLACES || opcode.types[slot] === OperandType.Mask) return false;
  return opcode.restrictions[slot] === Restriction.None || opcode.restrictions[slot] === Restriction.Vgpr;
}
