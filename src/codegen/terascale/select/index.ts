/** Selection: one walk over the structuriser's steps, which makes the machine blocks and the edges between them. */
import type { Block } from "../../../ir/block.ts";
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { type Step, StepKind } from "../../../passes/structurise.ts";
import { Entry, MachineBlock, type MachineFunction, NONE, Role } from "../machine.ts";
import type { Operand, Variable } from "../operand.ts";
import { selectArithmetic } from "./arithmetic.ts";
import { choose, selectChoice, selectComparison, selectPredicate } from "./conditions.ts";
import { Exports } from "./exports.ts";
import { placeFrame } from "./frame.ts";
import { receiveArguments, returnResult } from "./interface.ts";
import { selectIntrinsic } from "./intrinsics.ts";
import { MemorySelector } from "./memory.ts";
import { copyPhis, definePhis } from "./phis.ts";
import { Selector } from "./selector.ts";

export function select(fn: MachineFunction, steps: readonly Step[]): void {
  const s = new Selector(fn);
  receiveArguments(s);
  placeFrame(fn);
  definePhis(s);
  new Walker(s).run(steps);
  s.defineInputs();
}

class Walker {
  /** For each open `if`, its head and then the end of its first arm; for each open loop, its header. */
  private readonly open: MachineBlock[] = [];
  /** For each open loop, the arms that leave it. */
  private readonly exits: MachineBlock[][] = [];
  /** By IR block: where lanes make it their goal. */
  private readonly aimers: (MachineBlock[] | null)[];
  private readonly goal: Variable;
  /** Where the last IR block is that all lanes run, once. */
  private outside: MachineBlock;
  private readonly memory: MemorySelector;
  private readonly exports: Exports;

  constructor(private readonly s: Selector) {
    this.aimers = new Array<MachineBlock[] | null>(s.fn.source.blocks.length).fill(null);
    this.goal = s.fn.newVariable(NONE, Role.Goal);
    this.outside = s.block;
    this.memory = new MemorySelector(s);
    this.exports = new Exports(s);
  }

  run(steps: readonly Step[]): void {
    for (let i = 0; i < steps.length; i++) this.take(steps[i]);
    this.exports.finish();
    returnResult(this.s, steps[steps.length - 1].block.terminator);
  }

  private take(step: Step): void {
    const { s, open, goal } = this;
    const { block, to } = step;
    switch (step.kind) {
      case StepKind.Run:
        return this.selectBlock(block);
      case StepKind.Follow:
        return copyPhis(s, block, to);
      case StepKind.Aim:
        return this.aim(block, to, step.isTested);
      case StepKind.Choose:
        return this.aimAtEither(block);
      case StepKind.If:
        selectPredicate(s, block.terminator.args[0], to === block.succs[0]);
        return this.openIf();
      case StepKind.IfGoal:
        s.predicate(AluOp.PRED_SETE_INT, goal, s.immediate(to.index));
        return this.openIf();
      case StepKind.Else: {
        const head = open.pop()!;
        open.push(s.block);
        return this.startBlock(Entry.Else, [head]);
      }
      case StepKind.EndIf:
        return this.startBlock(Entry.Join, [open.pop()!, s.block]);
      case StepKind.Loop:
        this.exits.push([]);
        this.startBlock(Entry.LoopHeader, [s.block]);
        return void open.push(s.block);
      case StepKind.EndLoop:
        open.pop()!.preds.push(s.block);
        return this.startBlock(Entry.LoopExit, this.exits.pop()!);
      case StepKind.Break:
        selectPredicate(s, block.terminator.args[0], to !== block.succs[0]);
        return this.leaveLoop(step);
      case StepKind.BreakIfBeyond:
        s.predicate(AluOp.PRED_SETGE_UINT, s.immediate(to.index), goal);
        return this.leaveLoop(null);
    }
  }

  private startBlock(entry: Entry, preds: MachineBlock[]): void {
    const { blocks } = this.s.fn;
    blocks.push((this.s.block = new MachineBlock(blocks.length, entry, this.exits.length, preds)));
  }

  private openIf(): void {
    this.open.push(this.s.block);
    this.startBlock(Entry.Then, [this.s.block]);
  }

  /** Follows a predicate that holds for the lanes which stay. */
  private leaveLoop(edge: Step | null): void {
    const { s } = this;
    const head = s.block;
    this.startBlock(Entry.Then, [head]);
    const staying = s.block;
    this.startBlock(Entry.Else, [head]);
    s.block.leaves = true;
    this.exits[this.exits.length - 1].push(s.block);
    if (edge !== null) this.aim(edge.block, edge.to, edge.isTested);
    this.startBlock(Entry.Join, [staying]);
  }

  private aim(from: Block, to: Block, notesGoal: boolean): void {
    const { s } = this;
    copyPhis(s, from, to);
    if (notesGoal) s.copy(this.goal, s.immediate(to.index));
    const aimers = this.aimers[to.index];
    if (aimers === null) this.aimers[to.index] = [s.block];
    else aimers.push(s.block);
  }

  /** Neither successor's phis are live on the way to the other, so all lanes may make the copies of both. */
  private aimAtEither(block: Block): void {
    const { s } = this;
    const [first, second] = block.succs;
    const goal = choose(s, block.terminator.args[0], s.immediate(first.index), s.immediate(second.index));
    this.aim(block, first, false);
    this.aim(block, second, false);
    s.copy(this.goal, goal);
  }

  /** A block that is a goal always starts a machine block, since it follows an `if`, a loop or a test. */
  private selectBlock({ index, body }: Block): void {
    const { block } = this.s;
    block.preds = this.aimers[index] ?? block.preds;
    if (this.open.length === 0) this.outside = block;
    for (let i = 0; i < body.length; i++) this.selectValue(body[i]);
  }

  private selectValue(value: Value): void {
    const s = this.s;
    s.position = value.position;
    switch (value.op) {
      case Op.Jump:
      case Op.Branch:
      case Op.Return:
        return;
      case Op.Tuple: {
        const words: Operand[] = [];
        for (let i = 0; i < value.args.length; i++) words.push(s.use(value.args[i]));
        return s.defineWords(value, words);
      }
      case Op.Word:
        return s.define(value, s.word(value.args[0], value.imm));
      case Op.ICmp:
      case Op.FCmp:
        return selectComparison(s, value);
      case Op.Select:
        return s.define(value, selectChoice(s, value));
      case Op.Load:
      case Op.Store:
      case Op.AtomicRmw:
      case Op.CmpXchg:
      case Op.Fence:
        return this.memory.select(value);
      case Op.Intrinsic:
        if (value.intrinsic.name !== "r600.store.swizzle") return selectIntrinsic(s, this.memory, value);
        return this.exports.select(value, this.outside === s.block ? null : this.outside);
      case Op.Call:
        throw s.refuse(describeCall(value), value);
      case Op.Alloca:
        throw s.refuse("an alloca whose size is not known, or that is in a loop,", value);
      case Op.InlineAsm:
        throw s.refuse("inline assembly", value);
      default:
        return selectArithmetic(s, value);
    }
  }
}

/** Every other call has been inlined. */
function describeCall({ args: [callee] }: Value): string {
  if (callee.op !== Op.Address) return "an indirect call";
  const { symbol } = callee;
  const isDefined = "blocks" in symbol && (symbol.blocks as Block[]).length > 0;
  return isDefined
    ? `a call to @${symbol.name} that cannot be inlined, such as a recursive one,`
    : `a call to the undefined function @${symbol.name}`;
}
