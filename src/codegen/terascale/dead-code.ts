/** Removes the nodes whose results nothing needs, in one backward sweep. Selection leaves many: all that it folds. */
import { type MachineFunction, type Node, Trait } from "./machine.ts";

export function removeDeadCode(fn: MachineFunction): void {
  const needed = new Uint8Array(fn.variables.length);
  const isNeeded = ({ results, traits }: Node): boolean => {
    for (let i = 0; i < results.length; i++) if (needed[results[i].id] === 1 || results[i].isJoin) return true;
    return results.length === 0 || (traits & Trait.Ordered) !== 0;
  };
  for (let index = fn.blocks.length - 1; index >= 0; index--) {
    const nodes = fn.blocks[index].nodes;
    let kept = nodes.length;
    for (let i = nodes.length - 1; i >= 0; i--) {
      const node = nodes[i];
      if (!isNeeded(node)) continue;
      nodes[--kept] = node;
      for (let at = 0; at < node.sources.length; at++) {
        const variable = node.sources[at].variable;
        if (variable !== null) needed[variable.id] = 1;
      }
    }
    if (kept > 0) fn.blocks[index].nodes = nodes.slice(kept);
  }
}
