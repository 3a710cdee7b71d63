/**
 * Joins the blocks' clauses into a control-flow program, and sizes its stack. A push, a pop or a break is folded into
 * the ALU clause beside it where the chip allows.
 */
import { Convention } from "../../ir/module.ts";
import { branch, endProgram } from "../../isa/terascale/build.ts";
import { CfKind, CfOp } from "../../isa/terascale/cf-table.ts";
import { type CfInstruction, ExecMaskOp } from "../../isa/terascale/program.ts";
import { Generation } from "../../target/chips.ts";
import { Entry, type MachineBlock, type MachineFunction } from "./machine.ts";

/** A declared entry always counts as this many pushes. */
const PUSHES_IN_DECLARED_ENTRY = 4;

export interface ControlFlow {
  readonly program: CfInstruction[];
  readonly stackEntries: number;
}

export function buildControlFlow(fn: MachineFunction): ControlFlow {
  return new Linker(fn).run();
}

interface OpenLoop {
  readonly start: number;
  readonly breaks: CfInstruction[];
}

class Linker {
  private readonly program: CfInstruction[] = [];
  private readonly loops: OpenLoop[] = [];
  /** For each open `if`, the branch that goes to its end. */
  private readonly jumps: (CfInstruction | null)[] = [];
  private stackEntries = 0;
  private readonly isCayman: boolean;
  /** How many pushes a loop takes the room of. */
  private readonly entrySize: number;

  constructor(private readonly fn: MachineFunction) {
    this.isCayman = fn.target.generation === Generation.Cayman;
    this.entrySize = fn.target.features.waveSize <= 32 ? 8 : 4;
  }

  run(): ControlFlow {
    const { program } = this;
    const { blocks, isa } = this.fn;
    if (this.fn.source.signature.convention === Convention.Vertex) {
      // The driver's fetch shader loads the attributes, into the registers from 1 on.
      this.emit(CfOp.CALL_FS, 0);
      this.stackEntries = 1;
    }
    for (let index = 0; index < blocks.length; index++) {
      let block = blocks[index];
      if (block.entry === Entry.Then && this.isBareBreak(block)) {
        this.foldBreak();
        block = blocks[(index += 2)];
      } else {
        this.enter(block);
      }
      for (const instruction of block.code) program.push(instruction);
      if (block.leaves) this.loops[this.loops.length - 1].breaks.push(this.emit(CfOp.LOOP_BREAK, 0));
    }
    const last = blocks[blocks.length - 1].code.at(-1);
    const canEnd = last !== undefined && isa.cf[CfOp.END] === null && isa.cfRow(last).kind >= CfKind.Export;
    if (canEnd) last.endOfProgram = 1;
    else program.push(endProgram(isa));
    return { program, stackEntries: this.stackEntries };
  }

  private emit(op: CfOp, address: number, popCount: number = 0): CfInstruction {
    const instruction = branch(op, address, popCount);
    this.program.push(instruction);
    return instruction;
  }

  private enter(block: MachineBlock): void {
    const { program, loops } = this;
    if (block.entry === Entry.Then) this.openIf(block);
    else if (block.entry === Entry.Else) this.openElse(block);
    else if (block.entry === Entry.Join) this.closeIf(block);
    else if (block.entry === Entry.LoopHeader) {
      loops.push({ start: program.length, breaks: [] });
      this.emit(CfOp.LOOP_START_DX10, 0);
      this.noteDepth(0);
    } else if (block.entry === Entry.LoopExit) {
      const { start, breaks } = loops.pop()!;
      for (const each of breaks) each.address = program.length;
      this.emit(CfOp.LOOP_END, start + 1);
      program[start].address = program.length;
    }
  }

  private isEmptyArm({ code, index, leaves }: MachineBlock): boolean {
    const next = this.fn.blocks[index + 1].entry;
    return code.length === 0 && !leaves && (next === Entry.Else || next === Entry.Join);
  }

  private isBareBreak(arm: MachineBlock): boolean {
    const other = this.fn.blocks[arm.index + 1];
    return other.leaves && other.code.length === 0;
  }

  private foldBreak(): void {
    const clause = this.program[this.program.length - 1];
    if (this.isCayman) {
      const { instructions } = clause.groups![clause.groups!.length - 1];
      const predicate = instructions.find(({ updateExecMask }) => updateExecMask)!;
      predicate.outputModifier = ExecMaskOp.Break;
    } else {
      // The manual defines it by a sequence that pushes.
      clause.op = CfOp.ALU_BREAK;
      this.noteDepth(1);
    }
  }

  private openIf(arm: MachineBlock): void {
    const { program, jumps } = this;
    jumps.push(null);
    this.noteDepth(0);
    if (this.crossesEntry() || (this.isCayman && this.loops.length > 1)) {
      const clause = program.pop()!;
      this.emit(CfOp.PUSH, program.length + 1);
      program.push(clause);
    } else {
      program[program.length - 1].op = CfOp.ALU_PUSH_BEFORE;
    }
    if (!this.isEmptyArm(arm)) jumps[jumps.length - 1] = this.emit(CfOp.JUMP, 0);
  }

  private openElse(arm: MachineBlock): void {
    if (this.isEmptyArm(arm)) return;
    const jump = this.jumps.pop()!;
    if (jump !== null) jump.address = this.program.length;
    this.jumps.push(this.emit(CfOp.ELSE, 0));
  }

  private closeIf(join: MachineBlock): void {
    const { program } = this;
    const arm = this.fn.blocks[join.index - 1];
    const isEmpty = arm.entry === Entry.Else && this.isEmptyArm(arm);
    const last = (isEmpty ? this.fn.blocks[arm.index - 1] : arm).code.at(-1);
    if (last === program[program.length - 1] && last.op === CfOp.ALU && !this.crossesEntry())
      last.op = CfOp.ALU_POP_AFTER;
    else this.emit(CfOp.POP, program.length + 1, 1);
    const jump = this.jumps.pop()!;
    if (jump === null) return;
    jump.address = program.length;
    jump.popCount = 1;
  }

  private get depth(): number {
    return this.entrySize * this.loops.length + this.jumps.length;
  }

  /** Where an ALU clause that also pushes or pops goes wrong: the manual's depth, and one more that Mesa avoids. */
  private crossesEntry(): boolean {
    return this.fn.target.features.aluPushBug && (this.depth + 1) % this.entrySize <= 1;
  }

  /** With any push outstanding, the hardware also keeps the current masks on the stack. */
  private noteDepth(morePushes: number): void {
    const pushes = this.jumps.length + morePushes;
    const reserve = pushes === 0 ? 0 : this.fn.target.generation === Generation.Evergreen ? 1 : 2;
    const entries = Math.ceil((this.depth + morePushes + reserve) / PUSHES_IN_DECLARED_ENTRY);
    this.stackEntries = Math.max(this.stackEntries, entries);
  }
}
