/** Selection: one walk over the region tree, which makes the machine blocks and turns each phi into copies on edges. */
import type { Block } from "../../../ir/block.ts";
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import type { Region } from "../../../passes/structurise.ts";
import { Entry, Kind, MachineBlock, type MachineFunction, Node, type Operand, type Variable } from "../machine.ts";
import { selectArithmetic } from "./arithmetic.ts";
import { selectChoice, selectComparison, selectPredicate } from "./conditions.ts";
import { Exports } from "./exports.ts";
import { placeFrame } from "./frame.ts";
import { receiveArguments, returnResult } from "./interface.ts";
import { selectIntrinsic } from "./intrinsics.ts";
import { MemorySelector } from "./memory.ts";
import { Selector } from "./selector.ts";

export function select(fn: MachineFunction, regions: readonly Region[]): void {
  const s = new Selector(fn);
  receiveArguments(s);
  placeFrame(fn);
  for (const { phis } of fn.source.blocks) {
    for (const phi of phis) {
      const variable = fn.newVariable();
      variable.isJoin = true;
      s.define(phi, variable.operand);
    }
  }
  new Walker(s).run(regions);
  const inputs = s.inputs.flatMap((pack) => pack.members);
  fn.blocks[0].nodes = inputs.map((input) => new Node(Kind.Define, AluOp.NOP, [input], [])).concat(fn.blocks[0].nodes);
}

class Walker {
  /** What remains to be done, last first. It stands in for recursion over the nesting. */
  private readonly agenda: (Region | (() => void))[] = [];
  /** For each open loop, the arms that leave it. */
  private readonly exits: MachineBlock[][] = [];
  private openIfs = 0;
  /** The last block that all lanes run, once. */
  private outside: MachineBlock;
  private readonly memory: MemorySelector;
  private readonly exports: Exports;

  constructor(private readonly s: Selector) {
    this.outside = s.block;
    this.memory = new MemorySelector(s);
    this.exports = new Exports(s);
  }

  run(regions: readonly Region[]): void {
    this.schedule(regions);
    for (let next = this.agenda.pop(); next !== undefined; next = this.agenda.pop()) {
      if (typeof next === "function") next();
      else if (next.kind === "loop") this.openLoop(next.body);
      else {
        const { body, succs } = next.block;
        for (let i = 0; i < body.length; i++) this.selectValue(body[i]);
        if (next.kind === "if") this.openIf(next.block, next.whenTrue, next.whenFalse);
        else if (next.kind === "break") this.selectBreak(next.block, next.when);
        else if (succs.length > 0) this.copyPhis(next.block, succs[0]);
      }
    }
    this.exports.finish();
    const end = this.s.fn.source.blocks.find((block) => block.terminator.op === Op.Return)!.terminator;
    returnResult(this.s, end);
  }

  private schedule(regions: readonly Region[]): void {
    for (let i = regions.length - 1; i >= 0; i--) this.agenda.push(regions[i]);
  }

  private startBlock(entry: Entry, preds: readonly MachineBlock[]): MachineBlock {
    const blocks = this.s.fn.blocks;
    const block = new MachineBlock(blocks.length, entry, this.exits.length);
    for (const pred of preds) block.preds.push(pred);
    blocks.push(block);
    if (this.openIfs + this.exits.length === 0) this.outside = block;
    return (this.s.block = block);
  }

  private openLoop(body: readonly Region[]): void {
    this.exits.push([]);
    const header = this.startBlock(Entry.LoopHeader, [this.s.block]);
    this.agenda.push(() => {
      header.preds.push(this.s.block);
      this.startBlock(Entry.LoopExit, this.exits.pop()!);
    });
    this.schedule(body);
  }

  /** An arm with no regions comes second, where it may need no code at all. */
  private openIf(block: Block, whenTrue: readonly Region[], whenFalse: readonly Region[]): void {
    const first = whenTrue.length > 0 ? 0 : 1;
    selectPredicate(this.s, block.terminator.args[0], first === 0);
    const head = this.s.block;
    let firstEnd = head;
    this.openIfs++;
    this.agenda.push(() => {
      this.openIfs--;
      this.startBlock(Entry.Join, [firstEnd, this.s.block]);
    });
    this.schedule(first === 0 ? whenFalse : whenTrue);
    this.agenda.push(() => {
      firstEnd = this.s.block;
      this.startBlock(Entry.Else, [head]);
      this.copyPhis(block, block.succs[1 - first]);
    });
    this.schedule(first === 0 ? whenTrue : whenFalse);
    this.startBlock(Entry.Then, [head]);
    this.copyPhis(block, block.succs[first]);
  }

  private selectBreak(block: Block, when: boolean): void {
    selectPredicate(this.s, block.terminator.args[0], !when);
    const head = this.s.block;
    const staying = this.startBlock(Entry.Then, [head]);
    const leaving = this.startBlock(Entry.Else, [head]);
    leaving.leaves = true;
    this.exits[this.exits.length - 1].push(leaving);
    this.copyPhis(block, block.succs[when ? 0 : 1]);
    this.startBlock(Entry.Join, [staying]);
    this.copyPhis(block, block.succs[when ? 1 : 0]);
  }

  private copyPhis(from: Block, to: Block): void {
    if (to.phis.length === 0) return;
    const index = to.preds.indexOf(from);
    const readsPhi = (phi: Value): boolean => this.s.use(phi.args[index]).variable?.isJoin === true;
    if (to.phis.length === 1 || !to.phis.some(readsPhi)) {
      for (const phi of to.phis) this.s.copy(this.s.use(phi).variable!, this.s.use(phi.args[index]));
      return;
    }
    const copies = new Map<Variable, Operand>();
    for (const phi of to.phis) {
      const [target, source] = [this.s.use(phi).variable!, this.s.use(phi.args[index])];
      if (source.variable !== target) copies.set(target, source);
    }
    copyAtOnce(this.s, copies);
  }

  private selectValue(value: Value): void {
    const s = this.s;
    s.position = value.position;
    switch (value.op) {
      case Op.Jump:
      case Op.Branch:
      case Op.Return:
        return;
      case Op.Tuple:
        return s.defineWords(
          value,
          value.args.map((word) => s.use(word)),
        );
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
        if (value.intrinsic.name !== "r600.store.swizzle") return selectIntrinsic(s, value);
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

/** A copy is made once nothing still wants its target's old value. What then remains are cycles. */
function copyAtOnce(s: Selector, copies: Map<Variable, Operand>): void {
  const readers = new Map<Variable | null, number>();
  for (const { variable } of copies.values()) readers.set(variable, (readers.get(variable) ?? 0) + 1);
  const copyChain = (first: Variable): void => {
    for (let target: Variable | null = first; target !== null && copies.has(target) && !readers.get(target);) {
      const source: Operand = copies.get(target)!;
      copies.delete(target);
      s.copy(target, source);
      target = source.variable;
      readers.set(target, (readers.get(target) ?? 1) - 1);
    }
  };
  for (const target of copies.keys()) copyChain(target);
  for (const [target, source] of copies) {
    const saved = s.fn.newVariable();
    s.copy(saved, source);
    copies.set(target, saved.operand);
    readers.set(source.variable, 0);
    copyChain(source.variable!);
  }
}
