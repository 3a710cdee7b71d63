/** Checks the fixed shape of `docs/ir.md`, from its definition, with none of the code that makes it. */
import type { Block } from "../../ir/block.ts";
import { Dominators, reversePostorder } from "../../ir/cfg.ts";
import { findLoops, type Loop, loopContains } from "../../ir/loops.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";

export function checkShape(fn: Func): void {
  const loops = findLoops(fn);
  const last = fn.blocks.length - 1;
  if (reversePostorder(fn).length !== fn.blocks.length) throw new Error(`@${fn.name} has an unreachable block`);
  const check = (block: Block, holds: boolean, fault: string): void => {
    if (!holds) throw new Error(`block ${block.index} of @${fn.name} ${fault}`);
  };

  for (const block of fn.blocks) {
    const { index, preds, terminator } = block;
    const goesOn = terminator.op === Op.Jump || terminator.op === Op.Branch;
    check(block, index === last ? terminator.op === Op.Return : goesOn, "has the wrong kind of terminator");
    const loop = loops[index];
    if (loop?.header === index) {
      check(block, preds[0].index === index - 1 && preds[0].succs.length === 1, "does not follow a preheader");
      check(block, loops[loop.latch] === loop, "has its latch in another loop");
      check(block, loop.parent === null || loop.latch < loop.parent.latch, "heads a loop that overlaps another");
      continue;
    }
    for (const pred of preds) {
      check(block, pred.index < index, "has a back edge but is no header");
      check(block, loop === null || loopContains(loop, pred.index), "is entered from outside its loop");
    }
    if (loop !== null && loop.latch !== index) {
      const staysInside = block.succs.some((succ) => loopContains(loop, succ.index));
      check(block, staysInside, "lies within a loop that it is no part of");
    }
  }

  // In a preorder, whatever lies between a block and the one it hangs from is dominated by that one.
  const dominators = new Dominators(fn);
  const open = [0];
  for (const block of fn.blocks.slice(1)) {
    let above = dominators.parent[block.index];
    for (let loop: Loop | null = loops[above]; loop !== null && loop.latch < block.index; loop = loop.parent) {
      above = loop.header - 1;
    }
    while (open.length > 0 && open[open.length - 1] !== above) open.pop();
    check(block, open.length > 0, "is apart from the other blocks that its dominator dominates");
    open.push(block.index);
  }
}
