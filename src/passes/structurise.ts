/**
 * Nests lowered code in the fixed shape into ifs, loops and breaks, which is all that TeraScale can run. The function is
 * not changed: the result is a list of steps in which each block stands once, in its own order, and a lane that follows
 * the steps runs just the blocks that it would have run.
 *
 * The nesting is the dominator tree's. A block with one predecessor goes into that predecessor's arm; any other follows
 * the whole of its dominator's `if`, or the loop that is left to reach it. A lane that takes an edge to such a block
 * notes the block's index as its goal, and falls through. A block tests the goal only if lanes with another can pass it.
 * The blocks are in topological order, so those goals are greater, and one maximum per subtree says whether there are
 * any. Code that was structured already gets no test, and notes no goal.
 *
 * There is no `continue`: a loop has one latch, and going there is like going to any other join.
 *
 * The cost is linear, but for a walk over the loops that each edge leaves.
 */
import type { Block } from "../ir/block.ts";
import { Dominators } from "../ir/cfg.ts";
import { findLoops, type Loop, loopContains } from "../ir/loops.ts";
import type { Func } from "../ir/module.ts";
import { byteTable, int32Table } from "../support/tables.ts";

export const enum StepKind {
  /** The instructions of `block`, but for its terminator. */
  Run,
  /** The lanes take the edge from `block` to `to`, which is the next block that they meet. */
  Follow,
  /** The lanes take the edge from `block` to `to`, which becomes their goal. */
  Aim,
  /** Each lane takes one of the two edges of `block`, whose end becomes its goal. */
  Choose,
  /** Opens an arm for the lanes that `block` sends to `to`. */
  If,
  /** Opens an arm for the lanes whose goal is `to`. */
  IfGoal,
  /** Every `if` has one. */
  Else,
  EndIf,
  /** It repeats until every lane has left by a break. */
  Loop,
  EndLoop,
  /** The lanes that `block` sends to `to` aim there, and leave the innermost loop. */
  Break,
  /** The lanes whose goal lies after `to` leave the innermost loop. */
  BreakIfBeyond,
}

export class Step {
  /** Of a step that gives lanes a goal: a test may lie on their way there. Otherwise the goal need not be noted. */
  isTested = false;

  constructor(
    readonly kind: StepKind,
    readonly block: Block,
    readonly to: Block,
  ) {}
}

export function structurise(fn: Func): Step[] {
  if (fn.blocks.length === 1) return [new Step(StepKind.Run, fn.blocks[0], fn.blocks[0])];
  const steps = new Nester(fn).run();
  markTestedGoals(steps);
  return steps;
}

/** The outermost loop that holds a block of `innermost` but not the block `to`. */
function outermostLeft(innermost: Loop | null, to: number): Loop | null {
  let left = null;
  for (let loop = innermost; loop !== null && !loopContains(loop, to); loop = loop.parent) left = loop;
  return left;
}

function otherSuccessor({ succs }: Block, one: Block): Block {
  return succs[succs[0] === one ? 1 : 0];
}

class Nester {
  private readonly blocks: readonly Block[];
  private readonly loops: readonly (Loop | null)[];
  private readonly steps: Step[] = [];
  /** The steps whose arms and loops are still open. Each ends with the subtree of its `to`. */
  private readonly open: Step[] = [];

  // By block.
  /** The dominator tree, with what follows a loop hung from its preheader. A subtree is a range of blocks. */
  private readonly parent: Int32Array;
  private readonly lastOfSubtree: Int32Array;
  /** Lanes with a later goal pass it. */
  private readonly isPassed: Uint8Array;
  private readonly isGoal: Uint8Array;
  /** Of a header: some lanes that leave the loop must leave the one around it too. */
  private readonly breaksFurther: Uint8Array;

  constructor(fn: Func) {
    const count = fn.blocks.length;
    this.blocks = fn.blocks;
    this.loops = findLoops(fn);
    this.parent = new Dominators(fn).parent;
    this.lastOfSubtree = int32Table(count);
    this.isPassed = byteTable(count);
    this.isGoal = byteTable(count);
    this.breaksFurther = byteTable(count);
  }

  run(): Step[] {
    const { blocks, open } = this;
    this.findTree();
    this.findPassed();
    for (let index = 0; index < blocks.length; index++) {
      this.place(blocks[index]);
      while (open.length > 0 && this.lastOfSubtree[open[open.length - 1].to.index] === index) this.close(open.pop()!);
    }
    return this.steps;
  }

  private findTree(): void {
    const { parent, lastOfSubtree } = this;
    for (let index = parent.length - 1; index > 0; index--) {
      const left = outermostLeft(this.loops[parent[index]], index);
      if (left !== null) parent[index] = left.header - 1;
      if (lastOfSubtree[index] === 0) lastOfSubtree[index] = index;
      if (lastOfSubtree[parent[index]] === 0) lastOfSubtree[parent[index]] = lastOfSubtree[index];
    }
  }

  private findPassed(): void {
    const { blocks, loops, parent } = this;
    // The greatest goal with which a lane falls out of each block, and out of each subtree.
    const fromBlock = int32Table(blocks.length);
    const fromSubtree = int32Table(blocks.length);
    for (let index = blocks.length - 1; index >= 0; index--) {
      const { succs } = blocks[index];
      for (let i = 0; i < succs.length; i++) {
        const goal = succs[i].index;
        const left = outermostLeft(loops[index], goal);
        if (left === null) {
          fromBlock[index] = Math.max(fromBlock[index], goal);
          continue;
        }
        fromSubtree[left.header] = Math.max(fromSubtree[left.header], goal);
        for (let loop = loops[index]!; loop !== left; loop = loop.parent!) this.breaksFurther[loop.header] = 1;
      }
      fromSubtree[index] = Math.max(fromSubtree[index], fromBlock[index]);
      fromSubtree[parent[index]] = Math.max(fromSubtree[parent[index]], fromSubtree[index]);
    }
    const passing = fromBlock;
    for (let index = 1; index < blocks.length; index++) {
      if (passing[parent[index]] > index) this.isPassed[index] = 1;
      passing[parent[index]] = Math.max(passing[parent[index]], fromSubtree[index]);
    }
  }

  private add(kind: StepKind, block: Block, to: Block): Step {
    const step = new Step(kind, block, to);
    this.steps.push(step);
    return step;
  }

  private place(block: Block): void {
    const { index, succs } = block;
    const loop = this.loops[index];
    if (this.isGoal[index] === 1 && this.isPassed[index] === 1) this.open.push(this.add(StepKind.IfGoal, block, block));
    if (loop !== null && loop.header === index) this.open.push(this.add(StepKind.Loop, block, block));
    this.add(StepKind.Run, block, block);
    if (succs.length === 0) return;
    if (succs.length === 1) return this.takeEdge(block, succs[0]);

    const exit =
      loop === null ? -1 : !loopContains(loop, succs[0].index) ? 0 : !loopContains(loop, succs[1].index) ? 1 : -1;
    if (exit >= 0) {
      this.add(StepKind.Break, block, succs[exit]);
      this.isGoal[succs[exit].index] = 1;
      this.takeEdge(block, succs[1 - exit]);
    } else if (succs[0].preds.length === 1 || succs[1].preds.length === 1) {
      this.open.push(this.add(StepKind.If, block, this.blocks[index + 1]));
      this.takeEdge(block, this.blocks[index + 1]);
    } else {
      this.add(StepKind.Choose, block, block).isTested = true;
      this.isGoal[succs[0].index] = this.isGoal[succs[1].index] = 1;
    }
  }

  /** The edge stays in its loop. */
  private takeEdge(from: Block, to: Block): void {
    const isNext = to.preds.length === 1 || this.loops[to.index]?.header === to.index;
    this.add(isNext ? StepKind.Follow : StepKind.Aim, from, to);
    if (!isNext) this.isGoal[to.index] = 1;
  }

  private close({ kind, block, to }: Step): void {
    if (kind === StepKind.Loop) {
      this.add(StepKind.EndLoop, block, block);
      if (this.breaksFurther[block.index] === 0) return;
      this.add(StepKind.BreakIfBeyond, block, this.blocks[this.loops[block.index]!.parent!.latch]);
      return;
    }
    if (kind === StepKind.If) {
      const other = otherSuccessor(block, to);
      const arm = this.add(StepKind.Else, block, other);
      this.takeEdge(block, other);
      if (other.preds.length === 1) return void this.open.push(arm);
    } else if (kind === StepKind.IfGoal) {
      this.add(StepKind.Else, block, block);
    }
    this.add(StepKind.EndIf, block, block);
  }
}

function markTestedGoals(steps: readonly Step[]): void {
  let nextBlock = 0;
  // The first block to follow the next test.
  let afterTest = Infinity;
  for (let i = steps.length - 1; i >= 0; i--) {
    const step = steps[i];
    if (step.kind === StepKind.Run) nextBlock = step.block.index;
    else if (step.kind === StepKind.IfGoal || step.kind === StepKind.BreakIfBeyond) afterTest = nextBlock;
    else if (step.kind === StepKind.Aim || step.kind === StepKind.Break) step.isTested = afterTest <= step.to.index;
  }
}
