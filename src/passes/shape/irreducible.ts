/**
 * Gives each cycle with several entries a single one. Every edge to an entry goes to a new header instead, with a
 * number that says where it was going, and the header dispatches on that number. No code is copied, so the size stays
 * linear and a barrier stays one barrier. Dominance among the old blocks is unchanged, so only the entries' phis move.
 *
 * Cycles are strongly connected components, and the cycles within one are those left when its entries are taken away
 * (Steensgaard's loop nest). That costs the size of the graph times the depth of the nest, and only if it is irreducible.
 */
import { type Block, replaceSuccessor } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { sortBlocks } from "../../ir/cfg.ts";
import { emptyList } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { IntPredicate } from "../../ir/ops.ts";
import { I32, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { stronglyConnectedComponents } from "../components.ts";
import { redirectAll } from "../edit.ts";
import { splitEdge } from "./edges.ts";

/** The blocks must be in reverse postorder, and are so afterwards. */
export function makeReducible(fn: Func): void {
  const regions = [fn.blocks.slice()];
  for (let region = regions.pop(); region !== undefined; region = regions.pop()) {
    for (const cycle of cyclesWithin(region)) {
      const isEntry = (block: Block): boolean => block.preds.some((pred) => !cycle.has(pred));
      const entries = [...cycle].filter(isEntry);
      regions.push([...cycle].filter((block) => !isEntry(block)));
      if (entries.length > 1) addDispatchingHeader(fn, entries);
    }
  }
  redirectAll(fn);
  sortBlocks(fn);
}

function cyclesWithin(region: Block[]): Set<Block>[] {
  const numbers = new Map(region.map((block, number) => [block, number]));
  const edges = region.map((block) => block.succs.flatMap((succ) => numbers.get(succ) ?? []));
  return stronglyConnectedComponents(edges)
    .filter((component) => component.length > 1)
    .map((component) => new Set(component.map((number) => region[number])));
}

function addDispatchingHeader(fn: Func, entries: Block[]): void {
  const header = fn.newBlock();
  const builder = new Builder(fn, header);
  const selector = builder.phi(I32, emptyList());
  // Only one entry runs after each dispatch, so the entries share the header's phis.
  const shared = new Map<Type, Value[]>();
  entries.forEach((entry, number) => {
    const firstEdge = header.preds.length;
    for (const pred of entry.preds.slice()) {
      const from = pred.succs.includes(header) ? splitEdge(fn, pred, entry) : pred;
      replaceSuccessor(from, entry, header);
      header.preds.push(from);
      selector.args.push(fn.i32(number));
    }
    const used = new Map<Type, number>();
    for (const phi of entry.phis) {
      const ofType = shared.get(phi.type) ?? [];
      const slot = used.get(phi.type) ?? 0;
      shared.set(phi.type, ofType);
      used.set(phi.type, slot + 1);
      const carrier = (ofType[slot] ??= builder.phi(phi.type, emptyList()));
      padWithUndefined(fn, carrier, firstEdge);
      for (const arg of phi.args) carrier.args.push(arg);
      phi.replacement = carrier;
    }
    entry.phis = emptyList();
    entry.preds = emptyList();
  });
  for (const phi of header.phis) padWithUndefined(fn, phi, header.preds.length);
  dispatch(builder, selector, entries, 0);
}

function padWithUndefined(fn: Func, phi: Value, count: number): void {
  while (phi.args.length < count) phi.args.push(fn.undef(phi.type));
}

/** A search tree over two or more targets, which `selector` numbers from `first`. */
function dispatch(builder: Builder, selector: Value, targets: Block[], first: number): void {
  const middle = targets.length >> 1;
  const halves = [targets.slice(0, middle), targets.slice(middle)];
  const heads = halves.map((half) => (half.length === 1 ? half[0] : builder.fn.newBlock()));
  builder.branch(builder.icmp(IntPredicate.Ult, selector, builder.fn.i32(first + middle)), heads[0], heads[1]);
  halves.forEach((half, i) => {
    builder.block = heads[i];
    if (half.length > 1) dispatch(builder, selector, half, first + i * middle);
  });
}
