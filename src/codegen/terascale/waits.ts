/**
 * Makes a fetch, a fence or a barrier wait for the writes that it must see. Writes to global and scratch memory are
 * posted; one that asks for an acknowledgement has arrived after the next `WAIT_ACK`. One forward sweep: a loop is
 * taken to start with all the writes that it holds still pending.
 */
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { CfInstruction, WriteType } from "../../isa/terascale/program.ts";
import { controlNode, Entry, Kind, type MachineFunction, type Node, Trait } from "./machine.ts";

const MEMORIES = Trait.Global | Trait.Scratch;

export function insertWaits(fn: MachineFunction): void {
  const writes: Node[] = [];
  const writtenInLoop = new Uint8Array(fn.blocks.length);
  const headers = [0];
  for (const { index, entry, nodes } of fn.blocks) {
    if (entry === Entry.LoopHeader) headers.push(index);
    if (entry === Entry.LoopExit) writtenInLoop[headers[headers.length - 2]] |= writtenInLoop[headers.pop()!];
    for (let i = 0; i < nodes.length; i++) {
      if (nodes[i].kind !== Kind.Control) continue;
      writtenInLoop[headers[headers.length - 1]] |= nodes[i].traits & MEMORIES;
      writes.push(nodes[i]);
    }
  }

  const pendingAfter = new Uint8Array(fn.blocks.length);
  let awaited = 0;
  for (const block of fn.blocks) {
    let pending = block.entry === Entry.LoopHeader ? writtenInLoop[block.index] : 0;
    for (const pred of block.preds) pending |= pendingAfter[pred.index];
    pendingAfter[block.index] = pending;
    if (!block.nodes.some(touchesMemory)) continue;
    const nodes: Node[] = [];
    for (const node of block.nodes) {
      if (node.kind === Kind.Control) {
        pending |= node.traits & MEMORIES;
      } else if ((node.traits & pending) !== 0) {
        // Before the whole run of fetches, so as not to split their clause.
        let at = nodes.length;
        while (node.kind === Kind.Fetch && at > 0 && nodes[at - 1].kind === Kind.Fetch) at--;
        nodes.splice(at, 0, controlNode(new CfInstruction(CfOp.WAIT_ACK), [], 0));
        awaited |= pending;
        pending = 0;
      }
      if (node.kind !== Kind.Fence) nodes.push(node);
    }
    block.nodes = nodes;
    pendingAfter[block.index] = pending;
  }
  for (const { traits, cf } of writes) {
    if ((traits & awaited) === 0) continue;
    cf!.type |= WriteType.Acknowledged;
    cf!.mark = 1;
  }
}

function touchesMemory({ traits }: Node): boolean {
  return (traits & MEMORIES) !== 0;
}
