/** What a written number becomes in an operand of a given type, by LLVM's rules. */
import { bf16ToBits, f16ToBits, f32ToBits, f64High, f64Low, HALF, roundTo, SINGLE } from "../../../support/float.ts";
import { StatementError } from "../../../support/scanner.ts";
import { Operand } from "../instruction.ts";
import type { InstructionSet } from "../instruction-set.ts";
import { is16Bit, isBfloat, OperandType } from "../opcode.ts";
import { halfConstant, inlineConstant, registersOfType } from "../operands.ts";
import type { Written } from "./read-operand.ts";

export interface Constant {
  /** `Operand.None` when no inline constant has the value. */
  readonly inline: number;
  /** Null when no literal has it. */
  readonly literal: number | null;
}

/** With `foldsSign`, the encoding has no bits for `neg` and `abs`, so they change the number itself. */
export function constantOf(
  set: InstructionSet,
  type: OperandType,
  written: Written,
  integer: bigint,
  foldsSign: boolean,
): Constant {
  const signed = (word: number, sign: number): number =>
    foldsSign ? (written.abs ? word & ~sign : word) ^ (written.neg ? sign : 0) : word;
  const fail = (message: string): never => {
    throw new StatementError(message, written.at);
  };
  const { float } = written;
  if (registersOfType(set, type) === 2) {
    const low = float === null ? Number(BigInt.asIntN(32, integer)) : f64Low(float);
    const high = signed(float === null ? Number(integer >> 32n) : f64High(float), 1 << 31);
    const inline = inlineConstant(set, type, low, high);
    if (float !== null) return { inline, literal: type === OperandType.F64 ? high : null };
    if (high !== 0 && high !== low >> 31) return { inline, literal: null };
    // An integer in an f64 operand is the high word.
    const asHigh = type === OperandType.F64 && inline === Operand.None;
    return { inline: asHigh ? inlineConstant(set, type, 0, low) : inline, literal: low };
  }

  const isHalf = type === OperandType.F16 || type === OperandType.PackedF16;
  let bits: number;
  if (float === null) {
    const width = is16Bit(type) ? 16 : 32;
    if (BigInt.asIntN(width, integer) !== integer && BigInt.asUintN(width, integer) !== integer)
      fail(`the number does not fit in ${width} bits`);
    bits = Number(integer) | 0;
  } else {
    const format = isHalf ? HALF : SINGLE;
    const rounded = roundTo(format, float);
    const lost = !Number.isFinite(rounded) || (rounded !== float && Math.abs(rounded) < format.minNormal);
    if (lost) fail(`the number is out of the range of f${format.bits}`);
    bits = isHalf ? f16ToBits(float) : isBfloat(type) ? bf16ToBits(float) : f32ToBits(float);
  }
  if (type !== OperandType.F16) {
    bits = signed(bits, 1 << 31);
    return { inline: inlineConstant(set, isHalf || isBfloat(type) ? type : OperandType.B32, bits, 0), literal: bits };
  }
  bits = signed(bits, 1 << 15) & 0xffff;
  return { inline: Math.max(inlineConstant(set, type, bits, 0), halfConstant(set, bits)), literal: bits };
}
