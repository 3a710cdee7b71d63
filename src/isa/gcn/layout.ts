/** The terms in which `layouts/` describes machine words. Bits are numbered across words, as in AMD's manuals. */
import type { Encoding, Modifier } from "./instruction.ts";
import type { Opcode } from "./opcode.ts";
import { Slot } from "./slots.ts";

export const enum FieldKind {
  Unsigned,
  Signed,
  /** A VGPR's number, unless the opcode makes the operand scalar. */
  Vgpr,
  Inverted,
  /** Has the same value in every instruction of the layout. */
  Fixed,
  Opcode,
  /** The top of an opcode that outgrew its field. */
  OpcodeHigh,
}

export interface Field {
  readonly kind: FieldKind;
  readonly high: number;
  readonly low: number;
  /** The field holds the first of these that the opcode uses. */
  readonly slots: readonly Slot[];
  /** The bit of the slot's value at which the field starts; a fixed field's value; what is added to an opcode. */
  readonly argument: number;
}

/** One way to write instructions of a format. The encoder takes the first that can hold all of an instruction. */
export interface Layout {
  readonly encoding: Encoding;
  readonly fields: readonly Field[];
  /** A literal may follow. */
  readonly literal?: boolean;
  /** The modifier that this layout stands for. */
  readonly implies?: Modifier;
  /** For each of `moreAddresses` that there is room for, the bit at which its byte starts. */
  readonly addresses?: readonly number[];
  /** Narrows the layout to some of the format's opcodes. */
  readonly when?: (opcode: Opcode) => boolean;
}

/** A number, or an operand by its code. `from` leaves out low bits that are held elsewhere or must be zero. */
export function bits(high: number, low: number, slot: Slot | readonly Slot[], from = 0): Field {
  return { kind: FieldKind.Unsigned, high, low, slots: typeof slot === "number" ? [slot] : slot, argument: from };
}

export function signed(high: number, low: number, slot: Slot): Field {
  return { kind: FieldKind.Signed, high, low, slots: [slot], argument: 0 };
}

export function vgpr(high: number, low: number, ...slots: Slot[]): Field {
  return { kind: FieldKind.Vgpr, high, low, slots, argument: 0 };
}

export function inverted(bit: number, slot: Slot, from: number): Field {
  return { kind: FieldKind.Inverted, high: bit, low: bit, slots: [slot], argument: from };
}

export function flag(bit: number, modifier: Modifier): Field {
  return bits(bit, bit, Slot.Modifiers, 31 - Math.clz32(modifier));
}

export function fixed(high: number, low: number, value: number): Field {
  return { kind: FieldKind.Fixed, high, low, slots: [], argument: value };
}

export function opcodeField(high: number, low: number, base = 0): Field {
  return { kind: FieldKind.Opcode, high, low, slots: [], argument: base };
}

export function opcodeHighBit(bit: number, from: number): Field {
  return { kind: FieldKind.OpcodeHigh, high: bit, low: bit, slots: [], argument: from };
}

export function onlyIf(condition: boolean, ...fields: Field[]): Field[] {
  return condition ? fields : [];
}

export function fieldMask(field: Field): number {
  return -1 >>> (31 - field.high + field.low);
}

export function layoutWords(layout: Layout): number {
  return (
    (layout.fields.reduce((last, field) => Math.max(last, field.high), Math.max(0, ...(layout.addresses ?? []))) >> 5) +
    1
  );
}
