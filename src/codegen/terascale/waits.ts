/**
 * Makes a fetch, a fence or a barrier wait for the writes that it must see. Writes to global and scratch memory are
 * posted; one that asks for an acknowledgement has arrived after the next `WAIT_ACK`. One forward sweep: a loop is
 * taken to start with all the writes that it holds still pending.
 */
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { CfInstruction, WriteType } from "../../isa/terascale/program.ts";
import { byteTable } from "../../support/tables.ts";
import { Entry, Kind, type MachineBlock, type MachineFunction, type Node, Trait } from "./machine.ts";

const MEMORIES = Trait.Global | Trait.Scratch;

export function insertWaits(fn: MachineFunction): void {
  const { blocks } = fn;
  const writes: Node[] = [];
  // By block: at first what a header's loop writes, then what is pending at its end.
  const pendingIn = findWrites(blocks, writes);
  let awaited = 0;
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    let pending = block.entry === Entry.LoopHeader ? pendingIn[index] : 0;
    for (let i = 0; i < block.preds.length; i++) pending |= pendingIn[block.preds[i].index];
    for (let node = block.first; node !== null; node = node.next) {
      if (node.kind === Kind.Control) {
        pending |= node.traits & MEMORIES;
      } else if ((node.traits & pending) !== 0) {
        // Before the whole run of fetches, so as not to split their clause.
        let first = node;
        while (node.kind === Kind.Fetch && first.previous?.kind === Kind.Fetch) first = first.previous;
        block.insert(fn.newControl(new CfInstruction(CfOp.WAIT_ACK), [], 0), first);
        awaited |= pending;
        pending = 0;
      }
      if (node.kind === Kind.Fence) block.remove(node);
    }
    pendingIn[index] = pending;
  }
  for (let i = 0; i < writes.length; i++) {
    const { traits, cf } = writes[i];
    if ((traits & awaited) === 0) continue;
    cf!.type |= WriteType.Acknowledged;
    cf!.mark = 1;
  }
}

/** Adds every write to `writes`. Gives the memories that each header's loop writes. */
function findWrites(blocks: readonly MachineBlock[], writes: Node[]): Uint8Array {
  const writtenInLoop = byteTable(blocks.length);
  const headers = [0];
  for (let index = 0; index < blocks.length; index++) {
    const { entry, first } = blocks[index];
    if (entry === Entry.LoopHeader) headers.push(index);
    if (entry === Entry.LoopExit) writtenInLoop[headers[headers.length - 2]] |= writtenInLoop[headers.pop()!];
    for (let node = first; node !== null; node = node.next) {
      if (node.kind !== Kind.Control) continue;
      writtenInLoop[headers[headers.length - 1]] |= node.traits & MEMORIES;
      writes.push(node);
    }
  }
  return writtenInLoop;
}
