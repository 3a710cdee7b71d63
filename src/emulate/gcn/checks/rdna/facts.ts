/** What RDNA's rules need to know of an instruction, worked out once. */
import { type Instruction, Operand } from "../../../../isa/gcn/instruction.ts";
import {
  Format,
  isAtomic,
  isVectorAlu,
  isVectorMemory,
  type Opcode,
  OperandType,
  Trait,
} from "../../../../isa/gcn/opcode.ts";
import { remembered } from "../../../../support/remembered.ts";
import { Generation } from "../../../../target/chips.ts";
import type { Target } from "../../../../target/target.ts";
import { awaitedCounts, type Counts } from "../counters.ts";
import { isRegister, type RegisterUse } from "../registers.ts";
import { formFault } from "./forms.ts";

export const enum Unit {
  /** Branches, waits and the like. */
  Flow,
  ScalarAlu,
  ScalarMemory,
  VectorAlu,
  Lds,
  /** Buffers, images, and the global and scratch segments. */
  VectorMemory,
  Flat,
  Export,
  LdsDirect,
}

/** The fields of `s_waitcnt_depctr` (`s_wait_alu`). Each is drained by a wait in which it is zero. */
export const enum Dependency {
  SaSdst = 1,
  VaVcc = 1 << 1,
  VmVsrc = 7 << 2,
  VaSdst = 7 << 9,
  VaVdst = 15 << 12,
}

/** What follows from the opcode alone. */
type Kind = Pick<
  Facts,
  "unit" | "isTranscendental" | "isMatrix" | "isPermute" | "isFloatAtomic" | "isCallOrReturn" | "clauseType"
>;

const kinds = new Map<Opcode, Kind>();
const NONE: readonly number[] = [];

export class Facts {
  readonly name: string;
  readonly unit: Unit;
  readonly scalarsRead: readonly number[];
  readonly scalarsWritten: readonly number[];
  readonly vectorsRead: readonly number[];
  readonly vectorsWritten: readonly number[];
  /** The registers that a vector instruction reads as one bit for each lane. */
  readonly masksRead: readonly number[];
  readonly writesExec: boolean;
  readonly isTranscendental: boolean;
  readonly isMatrix: boolean;
  readonly isPermute: boolean;
  readonly isFloatAtomic: boolean;
  readonly isCallOrReturn: boolean;
  readonly counts: Counts | undefined;
  /** The instructions of a hard clause must be alike in this. Null for one that none may hold. */
  readonly clauseType: string | null;
  /** A rule that the instruction breaks wherever it stands. */
  readonly fault: string | null;
  private readonly dependencies: number;

  constructor(
    readonly instruction: Instruction,
    { reads, writes }: RegisterUse,
    target: Target,
  ) {
    const { opcode, immediate, src2 } = instruction;
    const { name } = opcode;
    this.name = name;
    const kind = remembered(kinds, opcode, kindOf);
    this.unit = kind.unit;
    this.scalarsRead = only(reads, false);
    this.scalarsWritten = only(writes, false);
    this.vectorsRead = only(reads, true);
    this.vectorsWritten = only(writes, true);
    const mask =
      opcode.sources[2] === OperandType.Mask
        ? src2
        : kind.unit === Unit.VectorAlu && name.startsWith("v_div_fmas")
          ? Operand.Vcc
          : Operand.None;
    this.masksRead = !isRegister(mask) ? NONE : target.features.waveSize === 32 ? [mask] : [mask, mask + 1];
    this.writesExec = this.scalarsWritten.some(isExec);
    this.isTranscendental = kind.isTranscendental;
    this.isMatrix = kind.isMatrix;
    this.isPermute = kind.isPermute;
    this.isFloatAtomic = kind.isFloatAtomic;
    this.isCallOrReturn = kind.isCallOrReturn;
    this.counts = awaitedCounts(instruction);
    this.dependencies = name === "s_waitcnt_depctr" ? immediate : name === "s_wait_idle" ? 0 : -1;
    this.clauseType = kind.clauseType;
    this.fault = formFault(instruction, target);
  }

  drains(dependency: Dependency): boolean {
    return (this.dependencies & dependency) === 0;
  }

  /** An instruction that sends VGPRs elsewhere issues only when the vector ALU has written all its results. */
  drainsVectorResults(): boolean {
    return (this.unit >= Unit.Lds && this.unit <= Unit.Export) || this.drains(Dependency.VaVdst);
  }
}

export function isExec(register: number): boolean {
  return (register & ~1) === Operand.Exec;
}

/** The VGPRs of a list, or else the others. Most lists are all of one sort, and need no copy. */
function only(registers: readonly number[], vectors: boolean): readonly number[] {
  let count = 0;
  for (let i = 0; i < registers.length; i++) if (registers[i] >= Operand.Vgpr0 === vectors) count++;
  if (count === 0) return NONE;
  return count === registers.length ? registers : registers.filter((each) => each >= Operand.Vgpr0 === vectors);
}

function kindOf(opcode: Opcode): Kind {
  const { name } = opcode;
  const unit = unitOf(opcode);
  return {
    unit,
    isTranscendental: /^v_(s_)?(rcp|rsq|sqrt|exp|log|sin|cos)_/.test(name),
    isMatrix: /^v_s?wmma/.test(name),
    isPermute: name.startsWith("v_permlane"),
    isFloatAtomic: name.includes("_atomic_f"),
    isCallOrReturn: /^s_(setpc|swappc|call)_/.test(name),
    clauseType: clauseTypeOf(opcode, unit),
  };
}

function unitOf(opcode: Opcode): Unit {
  if (isVectorAlu(opcode)) return Unit.VectorAlu;
  if (isVectorMemory(opcode)) return opcode.format === Format.Flat ? Unit.Flat : Unit.VectorMemory;
  if (opcode.format === Format.Smem) return Unit.ScalarMemory;
  if (opcode.format === Format.Ds) return Unit.Lds;
  if (opcode.format === Format.Exp) return Unit.Export;
  if (opcode.format === Format.LdsDirect) return Unit.LdsDirect;
  return opcode.format === Format.Sopp || /^s_(waitcnt|version)/.test(opcode.name) ? Unit.Flow : Unit.ScalarAlu;
}

function clauseTypeOf(opcode: Opcode, unit: Unit): string | null {
  if (unit === Unit.ScalarMemory) return "scalar memory";
  if (unit === Unit.VectorAlu) return "vector ALU";
  if (unit === Unit.Lds) return "LDS";
  if (unit !== Unit.VectorMemory && unit !== Unit.Flat) return null;
  const { generation, format, traits, name } = opcode;
  const space = unit === Unit.Flat ? "flat" : "vector memory";
  if (generation < Generation.Gfx11) return space;
  const access = isAtomic(opcode) ? "atomic" : traits & Trait.Stores ? "store" : "load";
  if (format !== Format.Mimg || generation >= Generation.Gfx12) return `${space} ${access}`;
  return /^image_(sample|gather|get_lod|msaa)/.test(name) ? "image sample" : `image ${access}`;
}
