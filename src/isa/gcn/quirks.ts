/**
 * Two things that bit fields cannot say about gfx11 and later, done to the slots on the way in and out. M0 and null have
 * each other's codes. And a 32-bit encoding reaches only the first 128 VGPRs with a 16-bit operand, and has the half in
 * the bit that this frees.
 */
import { Generation } from "../../target/chips.ts";
import { Encoding, Operand } from "./instruction.ts";
import { Format, is16Bit, type Opcode, Place, PLACES } from "./opcode.ts";
import { Slot } from "./slots.ts";

const HIGH_HALF = 128;

/** The hardware's code for null. */
export function nullCode(generation: Generation): number {
  return generation < Generation.Gfx11 ? Operand.Null : Operand.M0;
}

/** The bit of `opSel` that goes with an operand. */
export function halfBit(place: Place): number {
  return place === Place.Dst ? 8 : 1 << (place - Place.Src0);
}

function hasHalfInCode(opcode: Opcode, encoding: Encoding, place: Place, code: number): boolean {
  const short = encoding === Encoding.Native || encoding === Encoding.Dpp || encoding === Encoding.Dpp8;
  return (
    short &&
    opcode.format >= Format.Vop1 &&
    opcode.format <= Format.Vopc &&
    code >= Operand.Vgpr0 &&
    is16Bit(opcode.types[place])
  );
}

export function toHardware(opcode: Opcode, encoding: Encoding, values: Float64Array): void {
  for (let place: Place = 0; place < PLACES; place++) {
    const code = values[place];
    if (code === Operand.M0 || code === Operand.Null) values[place] = code ^ 1;
    if (!hasHalfInCode(opcode, encoding, place, code)) continue;
    const high = values[Slot.OpSel] & halfBit(place);
    values[place] = code & HIGH_HALF ? NaN : code + (high ? HIGH_HALF : 0);
    values[Slot.OpSel] -= high;
  }
}

export function fromHardware(opcode: Opcode, encoding: Encoding, values: Float64Array): void {
  for (let place: Place = 0; place < PLACES; place++) {
    const code = values[place];
    if (code === Operand.M0 || code === Operand.Null) values[place] = code ^ 1;
    if (!hasHalfInCode(opcode, encoding, place, code) || !(code & HIGH_HALF)) continue;
    values[place] -= HIGH_HALF;
    values[Slot.OpSel] += halfBit(place);
  }
}
