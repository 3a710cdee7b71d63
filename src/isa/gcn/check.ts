/** The rules on instructions that can be encoded but that the hardware does not carry out as written. */
import { Generation } from "../../target/chips.ts";
import { accumulator } from "./form.ts";
import { Encoding, hasLiteral, type Instruction, Modifier, Operand, operandAt } from "./instruction.ts";
import type { InstructionSet } from "./instruction-set.ts";
import {
  Format,
  Immediate,
  isAtomic,
  isFloat,
  isVectorAlu,
  OperandType,
  Place,
  PLACES,
  Restriction,
  Trait,
} from "./opcode.ts";
import { registerCount } from "./operands.ts";
import { isInlineConstant } from "./registers.ts";

export interface Violation {
  readonly message: string;
  /** The operand to blame, if one is. */
  readonly place?: Place;
}

export function checkInstruction(set: InstructionSet, instruction: Instruction): Violation | null {
  for (let place: Place = 0; place < PLACES; place++) {
    const code = operandAt(instruction, place);
    const message =
      code === Operand.None ? null : (checkOperand(instruction, place, code) ?? checkModifiers(instruction, place));
    if (message !== null) return { message, place };
  }
  if (instruction.partner !== null) return checkPair(instruction, instruction.partner);
  if (isVectorAlu(instruction.opcode)) return checkConstantBus(set, instruction) ?? checkOverlap(set, instruction);
  const message = checkMemory(instruction);
  return message === null ? null : { message };
}

function checkOperand({ opcode, encoding }: Instruction, place: Place, code: number): string | null {
  const isVgpr = code >= Operand.Vgpr0;
  const isConstant = code === Operand.Literal || isInlineConstant(code);
  if (code === Operand.LdsDirect) {
    const reversed = /rev_/.test(opcode.name) && opcode.sources.length > 1;
    const allowed = isVectorAlu(opcode) && place === Place.Src0 && encoding !== Encoding.Sdwa && !reversed;
    return allowed ? null : "lds_direct cannot be used here";
  }
  if (place < Place.Src0 && !isVgpr && code >= Operand.Zero) return "the result must be a register";
  if (
    opcode.format === Format.Smem &&
    place !== Place.Src1 &&
    (code === Operand.M0 || code >> 1 === Operand.Exec >> 1)
  ) {
    return place === Place.Src0 ? null : "scalar memory cannot use m0 or exec for data";
  }
  switch (opcode.types[place] === OperandType.Mask ? Restriction.ScalarRegister : opcode.restrictions[place]) {
    case Restriction.Vgpr:
      return isVgpr ? null : "this operand must be a VGPR";
    case Restriction.ScalarRegister:
      return isVgpr || isConstant ? "this operand must be a scalar register" : null;
    case Restriction.ScalarOrInline:
      return isVgpr || code === Operand.Literal ? "this operand must be a scalar register or an inline constant" : null;
    case Restriction.M0OrInline:
      return code === Operand.M0 || isInlineConstant(code) ? null : "this operand must be m0 or an inline constant";
    case Restriction.Scalar:
      return isVgpr ? "this operand cannot be a VGPR" : null;
    default:
      return null;
  }
}

function checkModifiers(instruction: Instruction, place: Place): string | null {
  const { opcode } = instruction;
  if (place < Place.Src0 || opcode.format === Format.Vop3p) return null;
  const bit = 1 << (place - Place.Src0);
  const type = opcode.types[place];
  if (instruction.sext & bit && isFloat(type)) return "sext is only for integer operands";
  if (!((instruction.neg | instruction.abs) & bit)) return null;
  if (place === accumulator(opcode)) return "the addend cannot have neg or abs";
  return isFloat(type) || (opcode.traits & Trait.Negates && type !== OperandType.Mask)
    ? null
    : "neg and abs are only for float operands";
}

/** Whether reading an operand takes the one path from the scalar unit to the vector unit. */
export function usesConstantBus(code: number): boolean {
  return (
    code !== Operand.None &&
    code < Operand.Vgpr0 &&
    !isInlineConstant(code) &&
    code !== Operand.LdsDirect &&
    code !== Operand.Null
  );
}

/** The same register, or the one literal, can be read several times for the price of one. */
function checkConstantBus(set: InstructionSet, instruction: Instruction): Violation | null {
  const { opcode } = instruction;
  if (opcode.immediate === Immediate.Attribute) return null;
  const limit = set.generation < Generation.Gfx10 || opcode.traits & Trait.OneScalar ? 1 : 2;
  const message = `the instruction reads more than ${limit === 1 ? "one scalar register or literal" : "two scalar registers or literals"}`;
  const reads = new Set<number>();
  const key = (code: number, count: number): number => 4 * code + count;
  if (opcode.traits & Trait.ReadsVcc) reads.add(key(Operand.Vcc, set.features.waveSize >> 5));
  if (opcode.traits & Trait.ReadsM0) reads.add(key(Operand.M0, 1));
  if (hasLiteral(instruction)) reads.add(key(Operand.Literal, 0));
  for (let place = Place.Src0; place < Place.Src3; place++) {
    const code = operandAt(instruction, place);
    const selectsLane = code === Operand.M0 && place === Place.Src1 && opcode.name === "v_writelane_b32";
    if (!usesConstantBus(code) || code === Operand.Literal || selectsLane) continue;
    reads.add(key(code, code < Operand.Zero ? registerCount(set, instruction, place) : 0));
    if (reads.size > limit) return { message, place };
  }
  return reads.size > limit ? { message } : null;
}

/**
 * The two halves of VOPD read their sources together, each from a register bank of its own. One line of RDNA 4's manual
 * lets both read the same register, but a later one does not, and nor does llvm-mc.
 */
export function checkPair(first: Instruction, second: Instruction): Violation | null {
  const bothMove =
    first.opcode.generation >= Generation.Gfx12 && first.src1 === Operand.None && second.src1 === Operand.None;
  for (let place = Place.Src0; place < Place.Src3 && !bothMove; place++) {
    const a = operandAt(first, place);
    const b = operandAt(second, place);
    const clash = a >= Operand.Vgpr0 && b >= Operand.Vgpr0 && ((a ^ b) & (place === Place.Src2 ? 1 : 3)) === 0;
    if (clash) return { message: "the two instructions' sources must be in different register banks", place };
  }
  let one: number = Operand.None;
  let other: number = Operand.None;
  for (let i = 0; i < 6; i++) {
    const code = operandAt(i < 3 ? first : second, Place.Src0 + (i % 3));
    if (!usesConstantBus(code) || code === one || code === other) continue;
    if (other !== Operand.None) return { message: "the pair reads more than two scalar registers or literals" };
    other = one;
    one = code;
  }
  return null;
}

function checkOverlap(set: InstructionSet, instruction: Instruction): Violation | null {
  if (!(instruction.opcode.traits & Trait.EarlyClobber)) return null;
  const end = instruction.dst + registerCount(set, instruction, Place.Dst);
  for (let place = Place.Src0; place < Place.Src3; place++) {
    const code = operandAt(instruction, place);
    if (code < end && code + registerCount(set, instruction, place) > instruction.dst) {
      return { message: "this source cannot overlap the result", place };
    }
  }
  return null;
}

function checkMemory({ opcode, modifiers, dmask, immediate, src2 }: Instruction): string | null {
  const has = (modifier: number): boolean => (modifiers & modifier) !== 0;
  switch (opcode.format) {
    case Format.Smem:
      return immediate < 0 && opcode.types[Place.Src0] === OperandType.B128
        ? "a buffer's offset cannot be negative"
        : null;
    case Format.Ds:
      return opcode.traits & Trait.GdsOnly && !has(Modifier.Gds) ? "the instruction needs gds" : null;
    case Format.Mubuf:
    case Format.Mtbuf:
      if (has(Modifier.Addr64) && has(Modifier.Offen | Modifier.Idxen)) return "addr64 cannot go with offen or idxen";
      if (has(Modifier.Tfe) && (has(Modifier.Lds) || opcode.traits & Trait.Stores))
        return "tfe is only for loads to registers";
      return opcode.name === "buffer_store_lds_dword" && !has(Modifier.Lds) ? "the instruction needs lds" : null;
    case Format.Mimg:
      if (opcode.traits & Trait.Gathers && ![1, 2, 4, 8].includes(dmask))
        return "a gather's dmask must have one bit set";
      if (!isAtomic(opcode)) return null;
      return (opcode.types[Place.Src1] === OperandType.B64 ? [3, 15] : [1, 3]).includes(dmask)
        ? null
        : "invalid dmask for this atomic";
    case Format.Scratch:
      return src2 === Operand.Exec + 1 ? "exec_hi cannot be an address" : null;
    default:
      return null;
  }
}
