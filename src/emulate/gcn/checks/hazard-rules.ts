/**
 * The dependencies that hardware does not see, and for which a program must leave wait states. They are the table in
 * section 4.5 of each generation's manual, with the two errata of gfx6 that LLVM records.
 *
 * A rule has a cause, which befalls a register, and picks the registers that make an instruction its second half.
 */
import { Encoding, type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Format, isVectorAlu, isVectorMemory, type Opcode } from "../../../isa/gcn/opcode.ts";
import { remembered } from "../../../support/remembered.ts";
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

type OpcodeTest = (opcode: Opcode) => boolean;

interface HazardRule {
  readonly cause: Cause;
  readonly waitStates: number;
  readonly applies: OpcodeTest;
  readonly registers: Pick;
}

/** The rules of which an opcode can be the second half. */
export type HazardRules = (opcode: Opcode) => readonly HazardRule[];

const NONE: readonly number[] = [];
const VCC = [Operand.Vcc, Operand.Vcc + 1];
const EXEC = [Operand.Exec, Operand.Exec + 1];

function hardwareRegister({ immediate }: Instruction): number[] {
  return [immediate & 63];
}

function isEmptiness(source: number): boolean {
  return source === Operand.Vccz || source === Operand.Execz;
}

function when(applies: (instruction: Instruction) => boolean, pick: Pick): Pick {
  return (instruction, use) => (applies(instruction) ? pick(instruction, use) : NONE);
}

function named(pattern: RegExp): OpcodeTest {
  return ({ name }) => pattern.test(name);
}

export function hazardRules(generation: Generation): HazardRules {
  const [Gfx6, Gfx7, Gfx8, Gfx9] = [Generation.Gfx6, Generation.Gfx7, Generation.Gfx8, Generation.Gfx9];
  const rules: HazardRule[] = [];
  const rule = (
    first: Generation,
    last: Generation,
    cause: Cause,
    waitStates: number,
    applies: OpcodeTest,
    registers: Pick,
  ): void => {
    if (generation >= first && generation <= last) rules.push({ cause, waitStates, applies, registers });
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

  const isSmem: OpcodeTest = ({ format }) => format === Format.Smem;
  const testsEmptiness = ({ src0, src1, src2 }: Instruction): boolean =>
    isEmptiness(src0) || isEmptiness(src1) || isEmptiness(src2);
  const isDpp = ({ encoding }: Instruction): boolean => encoding === Encoding.Dpp;
  const isToLds = ({ modifiers }: Instruction): boolean => (modifiers & Modifier.Lds) !== 0;

  rule(Gfx6, Gfx9, Cause.SetRegister, 2, named(/^s_getreg/), hardwareRegister);
  rule(Gfx6, Gfx7, Cause.SetRegister, 1, named(/^s_setreg/), hardwareRegister);
  rule(Gfx8, Gfx9, Cause.SetRegister, 2, named(/^s_setreg/), hardwareRegister);
  rule(Gfx6, Gfx9, Cause.VectorWrite, 5, isVectorAlu, when(testsEmptiness, emptinessTested));
  rule(Gfx6, Gfx9, Cause.VectorWrite, 4, named(/^v_(read|write)lane/), laneSelect);
  rule(Gfx6, Gfx9, Cause.VectorWrite, 4, named(/^v_div_fmas/), vcc);
  rule(Gfx6, Gfx6, Cause.VectorWrite, 4, isSmem, scalarsRead);
  rule(Gfx6, Gfx6, Cause.ScalarWrite, 4, named(/^s_buffer_load/), scalarsRead);
  rule(Gfx7, Gfx9, Cause.WideStore, 1, isVectorAlu, written);
  rule(Gfx8, Gfx9, Cause.VectorWrite, 5, isVectorMemory, scalarsRead);
  rule(Gfx8, Gfx9, Cause.VectorWrite, 2, isVectorAlu, when(isDpp, vectorsRead));
  rule(Gfx8, Gfx9, Cause.VectorWrite, 5, isVectorAlu, when(isDpp, exec));
  rule(Gfx8, Gfx9, Cause.ScalarWrite, 1, named(/^s_sendmsg|^s_ttracedata/), m0);
  rule(Gfx9, Gfx9, Cause.ScalarWrite, 1, named(/^s_movrel|_addtid_/), m0);
  rule(Gfx9, Gfx9, Cause.ScalarWrite, 1, isVectorMemory, when(isToLds, m0));
  const known = new Map<Opcode, HazardRule[]>();
  const rulesOf = (opcode: Opcode): HazardRule[] => rules.filter(({ applies }) => applies(opcode));
  return (opcode) => remembered(known, opcode, rulesOf);
}

/** The cause that an instruction is, and the registers that it befalls. */
export function causeOf(instruction: Instruction, use: RegisterUse): [Cause, readonly number[]] {
  const { opcode, src3 } = instruction;
  if (isVectorAlu(opcode)) return [Cause.VectorWrite, use.writes];
  if (opcode.name.startsWith("s_setreg")) return [Cause.SetRegister, hardwareRegister(instruction)];
  if (opcode.format <= Format.Sopp) return [Cause.ScalarWrite, use.writes];
  // A buffer store whose offset is in an SGPR takes long enough to issue.
  const isWide = isVectorMemory(opcode) && use.stored.length > 2 && !isRegister(src3);
  return [Cause.WideStore, isWide ? use.stored : NONE];
}
