/** The registers that an instruction reads and writes, and the check that its kernel has declared them. */
import { addressParts } from "../../../isa/gcn/image-address.ts";
import { type Instruction, Modifier, Operand, operandAt } from "../../../isa/gcn/instruction.ts";
import type { InstructionSet } from "../../../isa/gcn/instruction-set.ts";
import { Format, isVectorAlu, Place, PLACES, Trait } from "../../../isa/gcn/opcode.ts";
import { flatScratchCode, registerCount, xnackMaskCode } from "../../../isa/gcn/operands.ts";
import { registerName } from "../../../isa/gcn/registers.ts";
import { LaunchFault } from "../../../launch/launch.ts";
import { Generation, isRdna } from "../../../target/chips.ts";
import type { Machine } from "../machine.ts";

/** One more than the greatest operand code. */
export const OPERAND_CODES = 512;

/** ttmp7 to ttmp9, in which gfx12 starts a wave with its ids. */
export const enum IdRegister {
  GroupYZ = 115,
  Wave,
  GroupX,
}

/** Operand codes, one for each 32-bit register. EXEC is read only where it is named. */
export interface RegisterUse {
  readonly reads: readonly number[];
  readonly writes: readonly number[];
  /** Of `reads`, the data that goes to memory. */
  readonly stored: readonly number[];
}

export function isRegister(operand: number): boolean {
  return operand >= Operand.Vgpr0 || (operand >= 0 && operand < Operand.Zero && operand !== Operand.Null);
}

function addRegisters(registers: number[], first: number, count: number): void {
  for (let i = 0; i < count; i++) registers.push(first + i);
}

function addOperand(registers: number[], set: InstructionSet, instruction: Instruction, place: Place): void {
  const first = operandAt(instruction, place);
  if (isRegister(first)) addRegisters(registers, first, registerCount(set, instruction, place));
}

/** Of an image address that is in several parts. */
export function addressRegisters(instruction: Instruction): number[] {
  const firsts = [instruction.src0, ...instruction.moreAddresses!];
  return addressParts(instruction).flatMap((size, part) => Array.from({ length: size }, (_, i) => firsts[part] + i));
}

export function registerUse(set: InstructionSet, instruction: Instruction): RegisterUse {
  const { opcode, modifiers } = instruction;
  const { traits } = opcode;
  const reads: number[] = [];
  const writes: number[] = [];
  const stored: number[] = [];
  const maskWords = set.features.waveSize >> 5;
  for (let place: Place = 0; place < PLACES; place++) {
    addOperand(place < Place.Src0 ? writes : reads, set, instruction, place);
  }
  if (traits & Trait.ReadsVcc) addRegisters(reads, Operand.Vcc, maskWords);
  if (traits & Trait.ReadsM0 || modifiers & Modifier.Lds) reads.push(Operand.M0);
  if (traits & Trait.WritesM0) writes.push(Operand.M0);
  if (traits & Trait.WritesExec && !(traits & Trait.OnlyExec)) {
    // A scalar instruction writes as much of EXEC as its type says, whatever the size of the wave.
    const words = opcode.format === Format.Sop1 ? registerCount(set, instruction, Place.Dst) : maskWords;
    addRegisters(writes, Operand.Exec, words);
  }
  if (opcode.format === Format.Vop1 && opcode.name.startsWith("v_swap_")) writes.push(instruction.src0);
  if (instruction.moreAddresses !== null) reads.push(...addressRegisters(instruction));
  if (instruction.partner !== null) {
    const second = registerUse(set, instruction.partner);
    reads.push(...second.reads);
    writes.push(...second.writes);
  }
  if (traits & Trait.Stores && !isVectorAlu(opcode)) {
    addOperand(stored, set, instruction, opcode.format === Format.Smem ? Place.Src2 : Place.Src1);
  }
  return { reads, writes, stored };
}

export function nameOf({ program }: Machine, register: number): string {
  return registerName(program.set.scalars, register, 1);
}

/**
 * VCC, XNACK_MASK and FLAT_SCRATCH are the top SGPRs of a wave's allocation, in that order downward. So whether there
 * is room for a numbered SGPR depends on which of them the launch uses anywhere. An RDNA wave has every SGPR.
 */
export function checkDeclared(machine: Machine, { reads, writes }: RegisterUse): void {
  const { kernel, target } = machine;
  const before = machine.numberedSgprs + machine.reservedSgprs;
  for (let i = 0; i < reads.length; i++) noteRegister(machine, reads[i], false);
  for (let i = 0; i < writes.length; i++) noteRegister(machine, writes[i], true);
  const { numberedSgprs, reservedSgprs } = machine;
  if (!isRdna(target.generation) && numberedSgprs + reservedSgprs > Math.max(kernel.sgprs, before)) {
    const top = reservedSgprs > 0 ? `, of which the top ${reservedSgprs} are reserved` : "";
    machine.breakRule(`s${numberedSgprs - 1} is beyond the ${kernel.sgprs} SGPRs that are declared${top}`);
  }
}

function noteRegister(machine: Machine, register: number, isWritten: boolean): void {
  const { kernel, target, program } = machine;
  if (register >= Operand.Vgpr0) {
    if (register - Operand.Vgpr0 < kernel.vgprs) return;
    throw new LaunchFault(`${nameOf(machine, register)} is beyond the ${kernel.vgprs} VGPRs that are declared`);
  }
  const { set } = program;
  const pair = register & ~1;
  const holdsId = target.features.hasArchitectedIds && register >= IdRegister.GroupYZ && register <= IdRegister.GroupX;
  let reserved = target.xnack === "on" || target.xnack === "any" ? 4 : 0;
  if (register < set.scalars.sgprs) machine.numberedSgprs = Math.max(machine.numberedSgprs, register + 1);
  else if (pair === flatScratchCode(set)) reserved = target.generation >= Generation.Gfx8 ? 6 : 4;
  else if (pair === xnackMaskCode(set)) reserved = 4;
  else if (pair === Operand.Vcc) reserved = Math.max(reserved, 2);
  else if (register < Operand.M0 && (isWritten || !holdsId)) {
    machine.breakRule(`${nameOf(machine, register)} belongs to the trap handler`);
  }
  machine.reservedSgprs = Math.max(machine.reservedSgprs, reserved);
}
