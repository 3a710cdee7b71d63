/** The tree of structured control flow, and the graph of blocks that it stands for. */
import { addEdge, type Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { VOID } from "../../ir/types.ts";

/**
 * Regions run in sequence. Each but a loop starts with the instructions of its `block`. An `if` or a `loop` is never
 * last in its sequence, and the block that follows it holds the phis of its join or its exit.
 */
export type Region =
  /** The block ends in a `Jump` to whatever comes next, or in the `Return`. */
  | { readonly kind: "block"; readonly block: Block }
  /** The block ends in a `Branch`. One arm may be empty. */
  | { readonly kind: "if"; readonly block: Block; readonly whenTrue: Region[]; readonly whenFalse: Region[] }
  /** The block ends in a `Branch`, and the innermost loop is left if its condition equals `when`. */
  | { readonly kind: "break"; readonly block: Block; readonly when: boolean }
  /** Repeats until a `break`. It follows a `block`, its preheader. */
  | { readonly kind: "loop"; readonly body: Region[] };

export function firstBlock(region: Region): Block {
  return region.kind === "loop" ? firstBlock(region.body[0]) : region.block;
}

export function emptyBlock(fn: Func): Block {
  const builder = new Builder(fn, fn.newBlock());
  builder.emit(Op.Jump, VOID, []);
  return builder.block;
}

interface Cursor {
  readonly sequence: Region[];
  next: number;
  /** Where the sequence's end leads, and where a break does. */
  readonly follow: Block | null;
  readonly exit: Block | null;
}

/** Gives the function the tree's edges and order. The blocks must have no edges and no phis. */
export function connectRegions(fn: Func, top: Region[]): void {
  const order: Block[] = [];
  const open: Cursor[] = [{ sequence: top, next: 0, follow: null, exit: null }];
  while (open.length > 0) {
    const cursor = open[open.length - 1];
    const { sequence, exit } = cursor;
    if (cursor.next === sequence.length) {
      open.pop();
      continue;
    }
    const region = sequence[cursor.next++];
    const joins = region.kind === "if" || region.kind === "loop";
    if (joins && cursor.next === sequence.length) sequence.push({ kind: "block", block: emptyBlock(fn) });
    const follow = cursor.next < sequence.length ? firstBlock(sequence[cursor.next]) : cursor.follow;
    if (region.kind === "loop") {
      open.push({ sequence: region.body, next: 0, follow: firstBlock(region), exit: follow });
      continue;
    }
    order.push(region.block);
    let succs = [follow];
    if (region.kind === "break") {
      succs = region.when ? [exit, follow] : [follow, exit];
    } else if (region.kind === "if") {
      const arms = [region.whenTrue, region.whenFalse];
      succs = arms.map((arm) => (arm.length > 0 ? firstBlock(arm[0]) : follow));
      for (const arm of arms.reverse()) open.push({ sequence: arm, next: 0, follow, exit });
    }
    for (const succ of succs) if (succ !== null) addEdge(region.block, succ);
  }
  fn.setBlocks(order);
}
