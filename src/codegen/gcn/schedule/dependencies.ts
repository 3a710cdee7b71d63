/** Which nodes of a block must stay after which, by their words and by memory. Linear in the nodes and their operands. */
import { int32Table } from "../../../support/tables.ts";
import { Memory } from "../machine.ts";
import type { Node, Workspace } from "./node.ts";

/** What one kind of memory has seen so far. */
class Accesses {
  lastWrite = -1;
  readonly readsSince: number[] = [];

  constructor(readonly memory: Memory) {}
}

export class Dependencies {
  /** Node after node, the indices of those that it must follow, in ascending order; `beforeStart` says where. */
  readonly before: number[] = [];
  readonly beforeStart: Int32Array;
  /** Likewise, those that must follow it. */
  readonly after: Int32Array;
  readonly afterStart: Int32Array;

  private readonly memories = [new Accesses(Memory.Global), new Accesses(Memory.Local), new Accesses(Memory.Private)];

  constructor(nodes: readonly Node[], space: Workspace) {
    const { before } = this;
    const { words, definer } = space;
    const beforeStart = (this.beforeStart = int32Table(nodes.length + 1));
    // It holds counts until all edges are known.
    const afterStart = (this.afterStart = int32Table(nodes.length + 1));
    let lastOrdered = -1;
    let fence = -1;
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index];
      node.index = index;
      if (node.isFence) {
        for (let earlier = Math.max(fence, 0); earlier < index; earlier++)
          if (afterStart[earlier] === 0) this.add(earlier, index);
        fence = index;
      } else {
        if (fence >= 0) this.add(fence, index);
        for (let i = node.firstUse; i < node.endOfUses; i++)
          if (definer[words[i]] > 0) this.add(definer[words[i]] - 1, index);
        if (node.ordered && lastOrdered >= 0) this.add(lastOrdered, index);
        if ((node.reads | node.writes) !== 0) this.orderAccess(node);
      }
      if (node.ordered) lastOrdered = index;
      space.noteDefinitions(node);
      beforeStart[index + 1] = before.length;
    }
    space.forgetDefinitions(nodes);

    const after = (this.after = int32Table(before.length));
    for (let index = 1; index <= nodes.length; index++) afterStart[index] += afterStart[index - 1];
    for (let index = nodes.length - 1; index >= 0; index--) {
      for (let i = beforeStart[index]; i < beforeStart[index + 1]; i++) after[--afterStart[before[i]]] = index;
    }
  }

  /** `later` is the newest node. Its edges come nearly in order, so insertion sorts them quickly. */
  private add(earlier: number, later: number): void {
    const { before } = this;
    const first = this.beforeStart[later];
    let at = before.push(earlier) - 1;
    for (; at > first && before[at - 1] > earlier; at--) before[at] = before[at - 1];
    before[at] = earlier;
    this.afterStart[earlier]++;
  }

  private orderAccess({ index, reads, writes, invariant }: Node): void {
    for (let kind = 0; kind < this.memories.length; kind++) {
      const seen = this.memories[kind];
      if ((writes & seen.memory) !== 0) {
        for (let i = 0; i < seen.readsSince.length; i++) this.add(seen.readsSince[i], index);
        if (seen.readsSince.length > 0) seen.readsSince.length = 0;
        seen.lastWrite = index;
      } else if ((reads & seen.memory) !== 0) {
        if (!invariant && seen.lastWrite >= 0) this.add(seen.lastWrite, index);
        seen.readsSince.push(index);
      }
    }
  }
}
