/**
 * Turns lowered code in the fixed shape into nested ifs, loops and breaks, which is all that TeraScale can run. No block
 * is copied, and the result is still IR in the fixed shape.
 *
 * The nesting is the dominator tree's. A block with one predecessor goes into that predecessor's arm; any other follows
 * the whole of its dominator's `if`, or the loop that is left to reach it. A lane that takes an edge to such a block
 * notes the block's index in one variable, `goal`, and falls through. A block tests `goal` only if lanes with another
 * goal can pass it. The blocks are in topological order, so those goals are greater, and one maximum per subtree says
 * whether there are any. Code that was structured already gets no test, and `goal` then disappears.
 *
 * There is no `continue`: a loop has one latch, and going there is like going to any other join.
 *
 * The cost is linear, but for a walk over the loops that each edge leaves.
 */
import type { Block } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { Dominators } from "../ir/cfg.ts";
import { findLoops, type Loop, loopContains } from "../ir/loops.ts";
import type { Func } from "../ir/module.ts";
import { IntPredicate, Op } from "../ir/ops.ts";
import { I32, VOID } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { insertBeforeTerminator, turnIntoJump } from "./edit.ts";
import { removeDeadCode } from "./fold/index.ts";
import { removeTrivialPhis } from "./simplify-cfg.ts";
import { buildSsa } from "./ssa.ts";
import { Carrier } from "./structure/carry.ts";
import { connectRegions, emptyBlock, type Region } from "./structure/regions.ts";

export { firstBlock, type Region } from "./structure/regions.ts";

/** Gives the function's body. Walking it from the top meets the blocks in their new order. */
export function structurise(fn: Func): Region[] {
  if (fn.blocks.length === 1) return [{ kind: "block", block: fn.blocks[0] }];
  const carrier = new Carrier(fn);
  const top = new TreeBuilder(fn, carrier).build();
  for (const block of fn.blocks) {
    block.preds = [];
    block.succs = [];
  }
  connectRegions(fn, top);
  carrier.carryOutOfLoops();
  buildSsa(fn, carrier.variables);
  removeTrivialPhis(fn);
  removeDeadCode(fn);
  return top;
}

/** The outermost loop that holds a block of `innermost` but not the block `to`. */
function outermostLeft(innermost: Loop | null, to: number): Loop | null {
  let left = null;
  for (let loop = innermost; loop !== null && !loopContains(loop, to); loop = loop.parent) left = loop;
  return left;
}

class TreeBuilder {
  private readonly blocks: Block[];
  private readonly loops: (Loop | null)[];
  /** The dominator tree, with what follows a loop hung from its preheader. */
  private readonly parent: Int32Array;
  /** By block: lanes with a later goal pass it. */
  private readonly needsTest: Uint8Array;
  /** By header: some lanes that leave the loop must leave the one around it too. */
  private readonly breaksFurther: Uint8Array;
  /** By block: the sequence that it is in. */
  private readonly home: (Region[] | null)[];
  private readonly goal: Value;

  constructor(
    private readonly fn: Func,
    private readonly carrier: Carrier,
  ) {
    this.blocks = fn.blocks.slice();
    const loops = (this.loops = findLoops(fn));
    this.parent = new Dominators(fn).parent.map((above, index) => {
      const left = outermostLeft(loops[above], index);
      return left === null ? above : left.header - 1;
    });
    this.needsTest = new Uint8Array(fn.blocks.length);
    this.breaksFurther = new Uint8Array(fn.blocks.length);
    this.home = new Array<Region[] | null>(fn.blocks.length).fill(null);
    this.goal = carrier.newVariable(I32);
  }

  build(): Region[] {
    const top: Region[] = (this.home[0] = []);
    this.findTests();
    this.carrier.demotePhis(this.parent, this.loops);
    for (const block of this.blocks) this.place(block, (this.home[block.index] ??= this.homeOfJoin(block.index)));
    return top;
  }

  private findTests(): void {
    const { blocks, loops, parent } = this;
    // The greatest goal with which a lane falls out of each block, and out of each subtree.
    const fromBlock = new Int32Array(blocks.length);
    const fromSubtree = new Int32Array(blocks.length);
    for (const { index, succs } of blocks) {
      for (const { index: goal } of succs) {
        const left = outermostLeft(loops[index], goal);
        if (left === null) fromBlock[index] = Math.max(fromBlock[index], goal);
        else fromSubtree[left.header] = Math.max(fromSubtree[left.header], goal);
        for (let loop = loops[index]; left !== null && loop !== left; loop = loop!.parent)
          this.breaksFurther[loop!.header] = 1;
      }
    }
    for (let i = blocks.length - 1; i > 0; i--) {
      fromSubtree[i] = Math.max(fromSubtree[i], fromBlock[i]);
      fromSubtree[parent[i]] = Math.max(fromSubtree[parent[i]], fromSubtree[i]);
    }
    const passing = fromBlock;
    for (let i = 1; i < blocks.length; i++) {
      this.needsTest[i] = passing[parent[i]] > i ? 1 : 0;
      passing[parent[i]] = Math.max(passing[parent[i]], fromSubtree[i]);
    }
  }

  private homeOfJoin(index: number): Region[] {
    const sequence = this.home[this.parent[index]]!;
    if (this.needsTest[index] === 0) return sequence;
    const whenTrue: Region[] = [];
    sequence.push({ kind: "if", block: this.testGoal(IntPredicate.Eq, index), whenTrue, whenFalse: [] });
    return whenTrue;
  }

  private testGoal(predicate: IntPredicate, index: number): Block {
    const builder = new Builder(this.fn, this.fn.newBlock());
    const goal = builder.emit(Op.Load, I32, [this.goal]);
    builder.emit(Op.Branch, VOID, [builder.icmp(predicate, goal, this.fn.i32(index))]);
    return builder.block;
  }

  private place(block: Block, sequence: Region[]): void {
    const loop = this.loops[block.index];
    const succs = block.succs;
    const exit = succs.findIndex((succ) => loop !== null && !loopContains(loop, succ.index));
    if (exit >= 0) {
      this.aim(block, succs[exit]);
      sequence.push({ kind: "break", block, when: exit === 0 });
      this.goOn(block, succs[1 - exit], sequence, null);
    } else if (succs.length < 2) {
      sequence.push({ kind: "block", block });
      if (succs.length === 1) this.goOn(block, succs[0], sequence, block);
    } else if (succs.some((succ) => succ.preds.length === 1)) {
      const arms: Region[][] = [[], []];
      sequence.push({ kind: "if", block, whenTrue: arms[0], whenFalse: arms[1] });
      succs.forEach((succ, i) => this.goOn(block, succ, arms[i], block));
    } else {
      const goals = succs.map((succ) => this.fn.i32(succ.index));
      const choice = this.fn.newValue(Op.Select, I32, [block.terminator.args[0], ...goals]);
      insertBeforeTerminator(block, choice);
      this.carrier.storeAtEnd(block, this.goal, choice);
      turnIntoJump(block, succs[0]);
      sequence.push({ kind: "block", block });
    }
  }

  /** Follows an edge that stays in its loop. `aiming` is a block that may set the goal for it, if there is one. */
  private goOn(from: Block, to: Block, sequence: Region[], aiming: Block | null): void {
    const loop = this.loops[to.index];
    if (to.preds.length === 1) {
      this.home[to.index] = sequence;
    } else if (loop?.header !== to.index) {
      if (aiming === null) sequence.push({ kind: "block", block: (aiming = emptyBlock(this.fn)) });
      this.aim(aiming, to);
    } else if (from.index < to.index) {
      sequence.push({ kind: "loop", body: (this.home[to.index] = []) });
      if (this.breaksFurther[to.index] === 0) return;
      sequence.push({ kind: "break", block: this.testGoal(IntPredicate.Ugt, loop.parent!.latch), when: true });
    }
  }

  private aim(block: Block, goal: Block): void {
    this.carrier.storeAtEnd(block, this.goal, this.fn.i32(goal.index));
  }
}
