/**
 * Overlaps memory latencies. Where a node would wait for a load, later loads that do not depend on it are issued
 * first, with the arithmetic for their addresses, as far as a budget of VGPRs allows. Each wait looks a fixed
 * distance ahead.
 */
import type { Node } from "./node.ts";
import type { WordTables } from "./reduce-pressure.ts";

const WINDOW = 96;
const LONGEST_CHAIN = 16;
/** SGPRs that the loads moved to one place may take. */
const SCALAR_BUDGET = 24;

export function hoistLoads(
  nodes: readonly Node[],
  pressure: Int32Array,
  budget: number,
  { definer }: WordTables,
): Node[] {
  const order: Node[] = [];
  /** By index: one more than its place in `order`. */
  const place = new Int32Array(nodes.length);
  /** The loads placed up to here have been waited for. */
  let arrived = 0;
  const emit = (node: Node): void => void (place[node.index] = order.push(node));
  const outstanding = (word: number): number => {
    const load = definer[word];
    return load !== null && load.isLoad && place[load.index] > arrived ? place[load.index] : 0;
  };

  /** What must move for `load` to come before all that is not yet placed, in its present order; null if something cannot. */
  const chainOf = (load: Node): Node[] | null => {
    const chain = [load];
    for (const node of chain) {
      for (const word of node.uses) {
        const source = definer[word];
        if (outstanding(word) > 0) return null;
        if (source === null || place[source.index] > 0 || chain.includes(source)) continue;
        if (source.isLoad || source.ordered || chain.push(source) > LONGEST_CHAIN) return null;
      }
    }
    return chain.sort((a, b) => a.index - b.index);
  };

  const hoistTo = (at: number): void => {
    let written = 0;
    let peak = 0;
    let scalars = 0;
    for (let index = at; index < Math.min(nodes.length, at + WINDOW) && !nodes[index].isFence; index++) {
      const node = nodes[index];
      if (place[index] > 0) continue;
      const movable =
        node.isLoad && (node.invariant || (node.reads & written) === 0) && peak + node.vectorDefs <= budget;
      const chain = movable && scalars < SCALAR_BUDGET ? chainOf(node) : null;
      // An address is counted as dead after its load, but as live beside it.
      const widest = chain === null ? 0 : Math.min(2, chain.length - 1) + node.vectorDefs;
      if (chain === null || pressure[at] + widest > budget + 2) {
        written |= node.writes;
        peak = Math.max(peak, pressure[index]);
        continue;
      }
      chain.forEach(emit);
      for (let between = at; between < index; between++) pressure[between] += node.vectorDefs;
      peak += node.vectorDefs;
      scalars += node.defs.length - node.vectorDefs;
    }
  };

  nodes.forEach((node, index) => {
    node.index = index;
    for (const word of node.defs) definer[word] = node;
  });
  for (const node of nodes) {
    if (place[node.index] > 0) continue;
    let awaited = 0;
    for (const word of node.uses) awaited = Math.max(awaited, outstanding(word));
    if (awaited > 0) {
      hoistTo(node.index);
      arrived = awaited;
    }
    emit(node);
  }
  for (const node of nodes) for (const word of node.defs) definer[word] = null;
  return order;
}
