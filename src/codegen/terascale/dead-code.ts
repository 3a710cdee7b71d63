/** Removes the nodes whose results nothing needs, in one backward sweep. Selection leaves many: all that it folds. */
import { byteTable } from "../../support/tables.ts";
import { type MachineFunction, Role, Trait } from "./machine.ts";

export function removeDeadCode({ blocks, operands, roles, variableCount }: MachineFunction): void {
  const needed = byteTable(variableCount);
  for (let index = blocks.length - 1; index >= 0; index--) {
    const block = blocks[index];
    for (let node = block.last; node !== null; node = node.previous) {
      let isNeeded = node.results === node.sources || (node.traits & Trait.Ordered) !== 0;
      for (let at = node.results; at < node.sources && !isNeeded; at++) {
        const role: Role = roles[operands[at]];
        isNeeded = needed[operands[at]] === 1 || role === Role.Join || role === Role.Goal;
      }
      if (!isNeeded) block.remove(node);
      else for (let at = node.sources; at < node.end; at++) if (operands[at] > 0) needed[operands[at]] = 1;
    }
  }
}
