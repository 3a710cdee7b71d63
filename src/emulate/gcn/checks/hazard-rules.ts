/**
 * The dependencies that hardware does not see, and for which a program must leave wait states. They are the table in
 * section 4.5 of each generation's manual, with the two errata of gfx6 that LLVM records.
 *
 * A rule has a cause, which befalls a register, and picks the registers that make an instruction its second half.
 */
import { Encoding, type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Format, isVectorAlu } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import { isRegister, type RegisterUse } from "./registers.ts";

export const enum Cause {
  VectorWrite,
  ScalarWrite,
  /** Its register is the number of a hardware register. */
  SetRegister,
  /** A store of more than two words is still reading its data. */
  WideStore,
  Count,
}

type Pick = (instruction: Instruction, use: RegisterUse) => readonly number[];

export interface HazardRule {
  readonly cause: Cause;
  readonly waitStates: number;
  readonly registers: Pick;
}

const NONE: readonly number[] = [];
const VCC = [Operand.Vcc, Operand.Vcc + 1];
const EXEC = [Operand.Exec, Operand.Exec + 1];

export function isVectorMemory({ opcode }: Instruction): boolean {
  return opcode.format >= Format.Mubuf && opcode.format <= Format.Scratch;
}

function hardwareRegister({ immediate }: Instruction): number[] {
  return [immediate & 63];
}

function when(applies: (instruction: Instruction) => boolean, pick: Pick): Pick {
  return (instruction, use) => (applies(instruction) ? pick(instruction, use) : NONE);
}

function named(pattern: RegExp): (instruction: Instruction) => boolean {
  return ({ opcode }) => pattern.test(opcode.name);
}

export function hazardRules(generation: Generation): HazardRule[] {
  const [Gfx6, Gfx7, Gfx8, Gfx9] = [Generation.Gfx6, Generation.Gfx7, Generation.Gfx8, Generation.Gfx9];
  const rules: HazardRule[] = [];
  const rule = (first: Generation, last: Generation, cause: Cause, waitStates: number, registers: Pick): void => {
    if (generation >= first && generation <= last) rules.push({ cause, waitStates, registers });
  };
  const m0: Pick = () => [Operand.M0];
  const scalarsRead: Pick = (_, { reads }) => reads.filter((register) => register < Operand.Vgpr0);
  const vectorsRead: Pick = (_, { reads }) => reads.filter((register) => register >= Operand.Vgpr0);
  const written: Pick = (_, { writes }) => writes;
  const laneSelect: Pick = ({ src1 }) => (isRegister(src1) ? [src1] : NONE);
  const emptinessTested: Pick = ({ src0, src1, src2 }) =>
    [src0, src1, src2].flatMap((source) => (source === Operand.Vccz ? VCC : source === Operand.Execz ? EXEC : NONE));
  const vcc: Pick = () => VCC;
  const exec: Pick = () => EXEC;

  const isValu = ({ opcode }: Instruction): boolean => isVectorAlu(opcode);
  const isSmem = ({ opcode }: Instruction): boolean => opcode.format === Format.Smem;
  const isDpp = ({ encoding }: Instruction): boolean => encoding === Encoding.Dpp;
  const isToLds = ({ modifiers }: Instruction): boolean => (modifiers & Modifier.Lds) !== 0;

  rule(Gfx6, Gfx9, Cause.SetRegister, 2, when(named(/^s_getreg/), hardwareRegister));
  rule(Gfx6, Gfx7, Cause.SetRegister, 1, when(named(/^s_setreg/), hardwareRegister));
  rule(Gfx8, Gfx9, Cause.SetRegister, 2, when(named(/^s_setreg/), hardwareRegister));
  rule(Gfx6, Gfx9, Cause.VectorWrite, 5, when(isValu, emptinessTested));
  rule(Gfx6, Gfx9, Cause.VectorWrite, 4, when(named(/^v_(read|write)lane/), laneSelect));
  rule(Gfx6, Gfx9, Cause.VectorWrite, 4, when(named(/^v_div_fmas/), vcc));
  rule(Gfx6, Gfx6, Cause.VectorWrite, 4, when(isSmem, scalarsRead));
  rule(Gfx6, Gfx6, Cause.ScalarWrite, 4, when(named(/^s_buffer_load/), scalarsRead));
  rule(Gfx7, Gfx9, Cause.WideStore, 1, when(isValu, written));
  rule(Gfx8, Gfx9, Cause.VectorWrite, 5, when(isVectorMemory, scalarsRead));
  rule(Gfx8, Gfx9, Cause.VectorWrite, 2, when(isDpp, vectorsRead));
  rule(Gfx8, Gfx9, Cause.VectorWrite, 5, when(isDpp, exec));
  rule(Gfx8, Gfx9, Cause.ScalarWrite, 1, when(named(/^s_sendmsg|^s_ttracedata/), m0));
  rule(Gfx9, Gfx9, Cause.ScalarWrite, 1, when(named(/^s_movrel|_addtid_/), m0));
  rule(Gfx9, Gfx9, Cause.ScalarWrite, 1, when(isToLds, m0));
  return rules;
}

/** The cause that an instruction is, and the registers that it befalls. */
export function causeOf(instruction: Instruction, use: RegisterUse): [Cause, readonly number[]] {
  const { opcode, src3 } = instruction;
  if (isVectorAlu(opcode)) return [Cause.VectorWrite, use.writes];
  if (opcode.name.startsWith("s_setreg")) return [Cause.SetRegister, hardwareRegister(instruction)];
  if (opcode.format <= Format.Sopp) return [Cause.ScalarWrite, use.writes];
  // A buffer store whose offset is in an SGPR takes long enough to issue.
  const isWide = isVectorMemory(instruction) && use.stored.length > 2 && !isRegister(src3);
  return [Cause.WideStore, isWide ? use.stored : NONE];
}
