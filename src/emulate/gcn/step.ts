/** An instruction made ready to run: decoded once, with its action and all that the checks need to know of it. */
import { type Instruction, Operand } from "../../isa/gcn/instruction.ts";
import { type InstructionSet, instructionSet } from "../../isa/gcn/instruction-set.ts";
import { Format, isVectorAlu, Trait } from "../../isa/gcn/opcode.ts";
import { LaunchFault } from "../../launch/launch.ts";
import type { Chip } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import { compileExecUpdate, compileScalar, type ScalarOps, scalarOps } from "./alu/scalar.ts";
import { compileScalarFloat, compileVector, VectorOps } from "./alu/vector.ts";
import { outstandingAfter, overwritingQueue, type Queue } from "./checks/counters.ts";
import { type HazardRules, hazardRules } from "./checks/hazard-rules.ts";
import { type HazardPlan, hazardPlan } from "./checks/hazards.ts";
import { type RegisterUse, registerUse } from "./checks/registers.ts";
import { compileControl } from "./control.ts";
import { type Machine, notEmulated } from "./machine.ts";
import { compileBuffer } from "./memory/buffer.ts";
import { compileFlat } from "./memory/flat.ts";
import { compileImage } from "./memory/image.ts";
import { compileLds } from "./memory/lds.ts";
import { compileScalarMemory } from "./memory/scalar.ts";
import { compileExport } from "./shader/exports.ts";
import { compileParameterLoad } from "./shader/interpolate.ts";
import { changed, constantWords, withoutNull } from "./sources.ts";
import { issueCycles } from "./timing.ts";
import type { Action, Wave } from "./wave.ts";

/** What is the same for every program of a chip and a wave size. It outlives a run, so that hot loops stay compiled. */
export interface ChipTables {
  readonly set: InstructionSet;
  readonly scalar: ScalarOps;
  readonly vector: VectorOps;
  readonly hazards: HazardRules;
  readonly constants: Int32Array;
}

/** By the words in a lane mask. */
const tablesByChip: Map<Chip, ChipTables>[] = [];

export function chipTables(target: Target): ChipTables {
  const known = (tablesByChip[target.features.waveSize >> 5] ??= new Map<Chip, ChipTables>());
  let tables = known.get(target.chip);
  if (tables === undefined) {
    const set = instructionSet(target);
    const hazards = hazardRules(target.generation);
    tables = { set, scalar: scalarOps(), vector: new VectorOps(target), hazards, constants: constantWords(set) };
    known.set(target.chip, tables);
  }
  return tables;
}

/** Which operands an index applies to, as in bits 12 to 15 of M0. */
const enum Indexed {
  Src0 = 1,
  Src1 = 2,
  Src2 = 4,
  Dst = 8,
}

/** Steps whose work one action does, for waves whose MODE register holds `mode`. */
export interface Block {
  readonly steps: readonly Step[];
  readonly mode: number;
  readonly run: Action;
}

export class Step {
  /** The address of the next instruction. */
  readonly end: number;
  readonly literal: number;
  readonly use: RegisterUse;
  readonly hazards: HazardPlan;
  readonly queue: Queue;
  /** The wait that a VINTERP instruction carries with it. */
  readonly awaits: readonly number[] | null;
  readonly cycles: number;
  readonly isVectorAlu: boolean;
  /** For a `movrel`, the operands to which M0 is added: a set of `Indexed`. */
  readonly relative: number;
  readonly run: Action;
  /** The launch whose register counts this was last checked against. */
  checkedFor: Machine | null = null;
  /** For a vector ALU instruction: how often it has run alone, and then the fused run that starts with it. */
  heat = 0;
  block: Block | null = null;
  private variants: Map<number, Step> | null = null;

  constructor(
    readonly instruction: Instruction,
    readonly pc: number,
    private readonly target: Target,
  ) {
    const { opcode } = instruction;
    const tables = chipTables(target);
    this.end = pc + 4 * instruction.decodedWords;
    this.literal = instruction.literal;
    this.use = registerUse(tables.set, instruction);
    this.hazards = hazardPlan(instruction, this.use, tables.hazards, target);
    this.queue = overwritingQueue(instruction);
    this.awaits = opcode.format === Format.Vinterp ? outstandingAfter({ exp: instruction.immediate2 }) : null;
    this.cycles = issueCycles(instruction, this.use, this.hazards.length, target);
    this.isVectorAlu = isVectorAlu(opcode);
    this.relative = opcode.traits & Trait.ReadsM0 ? relativeOperands(opcode.name) : 0;
    this.run = compileAction(withoutNull(instruction), this.use, tables, target);
  }

  /** This instruction with the index in M0 added to its registers, so that it runs and is checked like any other. */
  indexed({ words }: Wave): Step {
    const m0 = words[Operand.M0] >>> 0;
    const operands = this.relative || (m0 >> 12) & 15;
    const index = this.relative ? m0 : m0 & 0xff;
    const key = index * 16 + operands;
    let variant = (this.variants ??= new Map<number, Step>()).get(key);
    if (variant === undefined) {
      variant = new Step(this.addIndex(index, operands), this.pc, this.target);
      this.variants.set(key, variant);
    }
    return variant;
  }

  private addIndex(indices: number, operands: number): Instruction {
    const { instruction } = this;
    const hasTwoIndices = instruction.opcode.name.includes("_movrelsd_2_");
    const limit = this.isVectorAlu ? Operand.Vgpr0 + 256 : chipTables(this.target).set.scalars.sgprs;
    const move = (operand: number, which: Indexed): number => {
      const index = !hasTwoIndices ? indices : (which === Indexed.Dst ? indices >> 16 : indices) & 0x3ff;
      if ((operands & which) === 0 || (this.isVectorAlu && operand < Operand.Vgpr0)) return operand;
      if (operand + index >= limit) throw new LaunchFault(`the index in m0, ${index}, leads out of the register file`);
      return operand + index;
    };
    const accumulates = instruction.src2 === instruction.dst && /^v_f?mac_/.test(instruction.opcode.name);
    return changed(instruction, {
      dst: move(instruction.dst, Indexed.Dst),
      src0: move(instruction.src0, Indexed.Src0),
      src1: move(instruction.src1, Indexed.Src1),
      src2: move(instruction.src2, accumulates ? Indexed.Dst : Indexed.Src2),
    });
  }
}

function relativeOperands(name: string): number {
  const [, source, destination] = /_movrel(s?)(d?)_/.exec(name) ?? [];
  return (source ? Indexed.Src0 : 0) | (destination ? Indexed.Dst : 0);
}

function compileAction(instruction: Instruction, use: RegisterUse, tables: ChipTables, target: Target): Action {
  const { opcode } = instruction;
  if (isVectorAlu(opcode)) return compileVector(instruction, tables.vector, target);
  switch (opcode.format) {
    case Format.Smem:
      return compileScalarMemory(instruction, use, target);
    case Format.Ds:
      return compileLds(instruction, use, target);
    case Format.Mubuf:
    case Format.Mtbuf:
      return compileBuffer(instruction, use, target);
    case Format.Mimg:
      return compileImage(instruction, use, target);
    case Format.LdsDirect:
      return compileParameterLoad(instruction, use);
    case Format.Exp:
      return compileExport(instruction, use);
    case Format.Flat:
    case Format.Global:
    case Format.Scratch:
      return compileFlat(instruction, use, target);
    default: {
      const { scalar } = tables;
      const action =
        compileScalar(instruction, scalar) ??
        compileExecUpdate(instruction, scalar) ??
        compileControl(instruction, use) ??
        compileScalarFloat(instruction, tables.vector);
      if (action === undefined) throw notEmulated(opcode.mnemonic);
      return action;
    }
  }
}
