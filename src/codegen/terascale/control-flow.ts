/**
 * Joins the blocks' clauses into a control-flow program, and sizes its stack. A push, a pop or a break is folded into
 * the ALU clause beside it where the chip allows.
 */
import { Convention } from "../../ir/module.ts";
import { CfKind, CfOp } from "../../isa/terascale/cf-table.ts";
import { Generation } from "../../target/chips.ts";
import { Entry, Kind, type MachineBlock, type MachineFunction, Statement, Trait } from "./machine.ts";

/** A declared entry always counts as this many pushes. */
const PUSHES_IN_DECLARED_ENTRY = 4;
const MOST_POPS = 7;
/** In slots. To jump over an ALU clause this short would take about as long as to run it. */
const SHORT_CLAUSE = 16;

export interface ControlFlow {
  readonly program: Statement[];
  readonly stackEntries: number;
}

export function buildControlFlow(fn: MachineFunction): ControlFlow {
  return new Linker(fn).run();
}

interface OpenLoop {
  readonly start: number;
  readonly breaks: Statement[];
}

class Linker {
  private readonly program: Statement[] = [];
  private readonly loops: OpenLoop[] = [];
  /** For each open `if`, the branch that goes to its end. */
  private readonly jumps: (Statement | null)[] = [];
  /** The last `POP` that ended an `if`, and the branches to just after it. */
  private lastPop: Statement | null = null;
  private landing: Statement[] = [];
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
    const { blocks, isa, statements } = this.fn;
    if (this.fn.source.signature.convention === Convention.Vertex) {
      // The driver's fetch shader loads the attributes, into the registers from 1 on.
      this.emit(CfOp.CALL_FS, 0);
      this.stackEntries = 1;
    }
    for (let index = 0; index < blocks.length; index++) {
      let block = blocks[index];
      if (block.entry === Entry.Then && this.isBareBreak(block)) {
        this.foldBreak(blocks[index - 1]);
        block = blocks[(index += 2)];
      } else {
        this.enter(block);
      }
      for (let i = block.firstStatement; i < block.endStatement; i++) program.push(statements[i]);
      if (block.leaves) this.loops[this.loops.length - 1].breaks.push(this.emit(CfOp.LOOP_BREAK, 0));
    }
    // Cayman has an instruction for it. Before that it is a bit, which not every instruction has.
    const last = this.lastOf(blocks[blocks.length - 1]);
    if (isa.cf[CfOp.END] !== null) this.emit(CfOp.END, 0);
    else (last !== null && isa.cf[last.op]!.kind >= CfKind.Export ? last : this.emit(CfOp.NOP, 0)).endsProgram = true;
    return { program, stackEntries: this.stackEntries };
  }

  private emit(op: CfOp, address: number, popCount: number = 0): Statement {
    const statement = new Statement(op, 0, null);
    statement.address = address;
    statement.popCount = popCount;
    this.program.push(statement);
    return statement;
  }

  private lastOf({ firstStatement, endStatement }: MachineBlock): Statement | null {
    return firstStatement === endStatement ? null : this.fn.statements[endStatement - 1];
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

  private isWholeArm({ index, leaves }: MachineBlock): boolean {
    const next = this.fn.blocks[index + 1].entry;
    return !leaves && (next === Entry.Else || next === Entry.Join);
  }

  private isEmptyArm(arm: MachineBlock): boolean {
    return this.lastOf(arm) === null && this.isWholeArm(arm);
  }

  /** With no lane active it does nothing, and soon. */
  private isShortArm(arm: MachineBlock): boolean {
    const clause = this.lastOf(arm);
    if (!this.isWholeArm(arm) || arm.endStatement - arm.firstStatement > 1) return false;
    if (clause !== null && (clause.op !== CfOp.ALU || clause.size > SHORT_CLAUSE)) return false;
    for (let node = arm.first; node !== null; node = node.next) if (node.kind === Kind.Barrier) return false;
    return true;
  }

  private isBareBreak(arm: MachineBlock): boolean {
    const other = this.fn.blocks[arm.index + 1];
    return other.leaves && this.lastOf(other) === null;
  }

  private foldBreak(head: MachineBlock): void {
    if (this.isCayman) {
      head.last!.traits |= Trait.Breaks;
    } else {
      // The manual defines it by a sequence that pushes.
      this.lastOf(head)!.op = CfOp.ALU_BREAK;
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
    if (!this.isShortArm(arm)) jumps[jumps.length - 1] = this.emit(CfOp.JUMP, 0);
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
    const last = this.lastOf(isEmpty ? this.fn.blocks[arm.index - 1] : arm);
    const previous = program[program.length - 1];
    if (previous === this.lastPop && previous.popCount < MOST_POPS) {
      // Several ifs end here, and one instruction pops for them all.
      previous.popCount++;
      for (let i = 0; i < this.landing.length; i++) this.landing[i].popCount++;
    } else if (last === previous && last.op === CfOp.ALU && !this.crossesEntry()) {
      last.op = CfOp.ALU_POP_AFTER;
    } else {
      this.lastPop = this.emit(CfOp.POP, program.length + 1, 1);
      this.landing = [];
    }
    const jump = this.jumps.pop()!;
    if (jump === null) return;
    jump.address = program.length;
    jump.popCount = 1;
    if (program[program.length - 1] === this.lastPop) this.landing.push(jump);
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
