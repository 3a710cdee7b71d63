/**
 * Reads and writes of scratch memory, for frames and for spills. R600 has no fetch for it and no acknowledgements: it
 * reads by a control-flow instruction, in order with the writes, into all four channels of a register.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { scratchRead, scratchWrite } from "../../isa/terascale/build.ts";
import { FetchOp } from "../../isa/terascale/fetch-table.ts";
import { type CfInstruction, SWIZZLE_XYZW, WriteType } from "../../isa/terascale/program.ts";
import { CHANNELS, Kind, type MachineFunction, type Node, Role, Trait } from "./machine.ts";
import type { Operand, Variable } from "./operand.ts";

/** On R600, the bit of a memory instruction's type that later asks for an acknowledgement. */
const READ_TYPE = WriteType.Acknowledged;

export function fetchesScratch({ isa }: MachineFunction): boolean {
  return isa.fetch[FetchOp.MEM_RD_SCRATCH] !== null;
}

function transfer(fn: MachineFunction, element: number, channelMask: number, index: Operand | null): CfInstruction {
  const cf = scratchWrite(0, channelMask, element);
  if (index === null) return cf;
  cf.type = WriteType.Indexed;
  cf.arraySize = fn.scratchElements - element - 1;
  return cf;
}

/** Word i of `words` must be in channel i of one register, and `index` in channel X of one. */
export function writeScratch(fn: MachineFunction, element: number, words: Operand[], index: Operand | null): Node {
  const cf = transfer(fn, element, (1 << words.length) - 1, index);
  return fn.newControl(
    cf,
    index === null ? words : [...words, index],
    Trait.Ordered | (fetchesScratch(fn) ? Trait.Scratch : 0),
  );
}

export function fetchScratch(fn: MachineFunction, element: number, results: Variable[], index: Operand | null): Node {
  const fetch = scratchRead(0, SWIZZLE_XYZW, element);
  if (index === null) return fn.newFetch(fetch, results, [], Trait.Scratch);
  fetch.indexed = 1;
  fetch.arraySize = fn.scratchElements - element - 1;
  return fn.newFetch(fetch, results, [index], Trait.Scratch);
}

/** R600's read, which makes its own four results. `index` must be in channel X. */
export function importScratch(fn: MachineFunction, element: number, index: Operand | null): Node {
  const pack = fn.newPack();
  for (let channel = 0; channel < CHANNELS; channel++) fn.newMember(pack, channel, Role.Carrier);
  const node = fn.newLongNode(Kind.Import, AluOp.NOP, pack.members, index === null ? [] : [index]);
  node.cf = transfer(fn, element, (1 << CHANNELS) - 1, index);
  node.cf.type |= READ_TYPE;
  node.traits = Trait.Ordered;
  return node;
}
