/** The sizes of operands, and the values of inline constants. */
import { Generation } from "../../target/chips.ts";
import { addressParts, addressTupleSize } from "./image-address.ts";
import { type Instruction, Modifier, Operand, operandAt } from "./instruction.ts";
import type { InstructionSet } from "./instruction-set.ts";
import { Format, is16Bit, isAtomic, isBfloat, OperandType, Place, Trait } from "./opcode.ts";

export { is16Bit } from "./opcode.ts";
export { isInlineConstant } from "./registers.ts";

/** 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi), in the order of their codes. */
const INLINE_F16 = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
// prettier-ignore
const INLINE_F32 = [
  0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983,
];
// prettier-ignore
const INLINE_F64_HIGH = [
  0x3fe00000, 0xbfe00000, 0x3ff00000, 0xbff00000, 0x40000000, 0xc0000000, 0x40100000, 0xc0100000, 0x3fc45f30,
];
const INVERSE_TWO_PI_F64_LOW = 0x6dc9c882;
const LARGEST_INTEGER = 64;

/** `Operand.None` on gfx6. */
export function flatScratchCode(set: InstructionSet): number {
  return set.scalars.flatScratch;
}

/** `Operand.None` on a chip without XNACK. */
export function xnackMaskCode(set: InstructionSet): number {
  return set.scalars.xnackMask;
}

export function registersOfType(set: InstructionSet, type: OperandType): number {
  switch (type) {
    case OperandType.None:
      return 0;
    case OperandType.B64:
    case OperandType.F64:
      return 2;
    case OperandType.Mask:
      return set.features.waveSize >> 5;
    case OperandType.B96:
      return 3;
    case OperandType.B128:
      return 4;
    case OperandType.B160:
      return 5;
    case OperandType.B256:
      return 8;
    case OperandType.B320:
      return 10;
    case OperandType.B1024:
      return 32;
    case OperandType.B512:
      return 16;
    default:
      return 1;
  }
}

/**
 * The code of the inline constant that an operand of this type reads as these bits, or `Operand.None`. Only the type's
 * own bits count. A packed type reads all 32, before `opSel` and `opSelHi` choose among them.
 */
export function inlineConstant(set: InstructionSet, type: OperandType, low: number, high: number): number {
  const wide = registersOfType(set, type) === 2;
  const narrow = is16Bit(type);
  const integer = narrow ? (low << 16) >> 16 : low | 0;
  if (integer >= -16 && integer <= LARGEST_INTEGER && (!wide || (high | 0) === integer >> 31)) {
    return Operand.Zero + (integer < 0 ? LARGEST_INTEGER - integer : integer);
  }
  let index: number;
  if (wide) index = INLINE_F64_HIGH.indexOf(high >>> 0);
  else if (isBfloat(type)) index = INLINE_F32.findIndex((bits) => bits >>> 16 === (narrow ? low & 0xffff : low));
  else if (readsHalfConstants(set, type)) index = INLINE_F16.indexOf(narrow ? low & 0xffff : low);
  else index = narrow ? -1 : INLINE_F32.indexOf(low >>> 0);
  if (index < 0) return Operand.None;
  const code = Operand.Half + index;
  if (code === Operand.InverseTwoPi && !set.features.hasInverseTwoPi) return Operand.None;
  return wide && (low | 0) !== inlineLow(set, type, code) ? Operand.None : code;
}

/** The code that is written as this f16 value, whether or not the chip reads it as one; or `Operand.None`. */
export function halfConstant(set: InstructionSet, bits: number): number {
  const code = Operand.Half + INLINE_F16.indexOf(bits);
  return code < Operand.Half || (code === Operand.InverseTwoPi && !set.features.hasInverseTwoPi) ? Operand.None : code;
}

/** The low word, signed, that an operand of this type reads from an inline constant. */
export function inlineLow(set: InstructionSet, type: OperandType, code: number): number {
  if (code < Operand.Half) return inlineInteger(code);
  if (registersOfType(set, type) === 2) return code === Operand.InverseTwoPi ? INVERSE_TWO_PI_F64_LOW : 0;
  if (isBfloat(type)) return INLINE_F32[code - Operand.Half] >>> 16;
  return (readsHalfConstants(set, type) ? INLINE_F16 : INLINE_F32)[code - Operand.Half] | 0;
}

/** The high word, signed, that a 64-bit operand reads from an inline constant. */
export function inlineHigh(code: number): number {
  return code < Operand.Half ? inlineInteger(code) >> 31 : INLINE_F64_HIGH[code - Operand.Half] | 0;
}

function inlineInteger(code: number): number {
  const index = code - Operand.Zero;
  return index > LARGEST_INTEGER ? LARGEST_INTEGER - index : index;
}

/** 16-bit integer operands, and all operands before there was 16-bit arithmetic, read the f32 patterns. */
function readsHalfConstants(set: InstructionSet, type: OperandType): boolean {
  return (type === OperandType.F16 || type === OperandType.PackedF16) && set.features.has16BitOps;
}

/** How many registers an operand takes, given the instruction's modifiers; 0 when they turn it off. */
export function registerCount(set: InstructionSet, instruction: Instruction, place: Place): number {
  const { opcode, modifiers } = instruction;
  const count = registersOfType(set, opcode.types[place]);
  const format = opcode.format;
  if (count === 0 || (format <= Format.Ds && format !== Format.Smem)) return count;
  if (place === Place.Dst) {
    if (modifiers & Modifier.Lds || (isAtomic(opcode) && !(modifiers & Modifier.Glc))) return 0;
    const status = modifiers & (Modifier.Tfe | Modifier.Lwe) ? 1 : 0;
    return (
      (format === Format.Mimg && !(opcode.traits & Trait.Rays) ? imageResultRegisters(set, instruction) : count) +
      status
    );
  }
  switch (format) {
    case Format.Smem:
      return place === Place.Src1 && instruction.src1 === Operand.None ? 0 : count;
    case Format.Mubuf:
    case Format.Mtbuf:
      if (place !== Place.Src0) return count;
      if (modifiers & Modifier.Addr64) return 2;
      return (modifiers & Modifier.Offen ? 1 : 0) + (modifiers & Modifier.Idxen ? 1 : 0);
    case Format.Mimg:
      if (place === Place.Src0) {
        if (instruction.moreAddresses !== null) return addressParts(instruction)[0];
        return (
          instruction.addressRegisters || (set.generation < Generation.Gfx10 ? count : addressTupleSize(instruction))
        );
      }
      if (place === Place.Src1) return imageDataRegisters(set, instruction);
      return count;
    case Format.Scratch:
      return place !== Place.Src1 && operandAt(instruction, place) === Operand.None ? 0 : count;
    case Format.Global:
      if (instruction.src2 === Operand.None) return place === Place.Src2 ? 0 : count;
      return place === Place.Src0 ? count - 1 : count;
    case Format.Exp: {
      const channel = place - Place.Src0;
      const enabling = modifiers & Modifier.Compressed ? 3 << (2 * channel) : 1 << channel;
      return instruction.dmask & enabling ? 1 : 0;
    }
    default:
      return count;
  }
}

/** As `registerCount`, but for a status register that the text leaves out. */
export function namedRegisters(set: InstructionSet, instruction: Instruction, place: Place): number {
  const count = registerCount(set, instruction, place);
  return instruction.omitsStatus && place === Place.Dst && count > 1 ? count - 1 : count;
}

function imageDataRegisters(set: InstructionSet, instruction: Instruction): number {
  const { dmask } = instruction;
  const enabled = (dmask & 1) + ((dmask >> 1) & 1) + ((dmask >> 2) & 1) + ((dmask >> 3) & 1);
  const channels = instruction.opcode.traits & Trait.Gathers ? 4 : enabled || 1;
  return instruction.modifiers & Modifier.D16 && set.features.packedD16 ? (channels + 1) >> 1 : channels;
}

/** A compare-and-swap sends two values and gets one back. */
function imageResultRegisters(set: InstructionSet, instruction: Instruction): number {
  const count = imageDataRegisters(set, instruction);
  return instruction.opcode.types[Place.Src1] === OperandType.B64 ? (count + 1) >> 1 : count;
}
