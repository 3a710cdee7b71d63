/** The places and the values that the allocation checker speaks of, as numbers. */
import { Operand } from "../../../isa/gcn/instruction.ts";
import type { Names } from "../../shared/demands.ts";
import type { MachineFunction } from "../machine.ts";

// A register's place is its operand code. Then come the lanes of VGPRs, and the bytes of the frame.
const LANES = 512;
const FRAME = LANES + 256 * 64;

export function lanePlace(vgpr: number, lane: number): number {
  return LANES + 64 * (vgpr - Operand.Vgpr0) + lane;
}

export function framePlace(offset: number): number {
  return FRAME + offset;
}

/** Each lane has its own. */
export function isPerLane(place: number): boolean {
  return place >= FRAME || (place >= Operand.Vgpr0 && place < LANES);
}

export function isRegister(code: number): boolean {
  return code >= Operand.Vgpr0 || (code >= 0 && code < Operand.Zero && code !== Operand.Null) || code === Operand.Scc;
}

// A value is a word of the machine IR, or one of these two.
const CONSTANTS = 2 ** 32;

export function constantValue(bits: number): number {
  return CONSTANTS + (bits >>> 0);
}

/** What the code had in a register that it named itself, before allocation. */
export function namedValue(code: number): number {
  return -1 - code;
}

export function valueOfWord(fn: MachineFunction, word: number): number {
  const constant = fn.constants[word];
  return constant === null ? word : constantValue(constant);
}

function placeName(place: number): string {
  if (place >= FRAME) return `byte ${place - FRAME} of the frame`;
  if (place >= LANES) return `lane ${place % 64} of v${(place - LANES) >> 6}`;
  if (place >= Operand.Vgpr0) return `v${place - Operand.Vgpr0}`;
  if (place === Operand.Scc) return "scc";
  if (place === Operand.M0) return "m0";
  return place >> 1 === Operand.Exec >> 1 ? "exec" : place >> 1 === Operand.Vcc >> 1 ? "vcc" : `s${place}`;
}

export const NAMES: Names = {
  place: placeName,
  value: (value) =>
    value < 0 ? `what ${placeName(-1 - value)} had` : value >= CONSTANTS ? `${(value - CONSTANTS) | 0}` : `%${value}`,
};
