/** Removes the instructions and phis whose results nothing uses, in one backward sweep that marks what is used. */
import { truncate } from "../../ir/lists.ts";
import { Trait } from "../../isa/gcn/opcode.ts";
import { byteTable } from "../../support/tables.ts";
import {
  Condition,
  type Flow,
  type MachineBlock,
  type MachineFunction,
  type Pinned,
  type Ref,
  Refs,
  Role,
} from "./machine.ts";

class UsedWords {
  private readonly members: readonly number[];
  readonly marks: Uint8Array;

  constructor(fn: MachineFunction) {
    this.members = fn.members;
    this.marks = byteTable(fn.wordCount);
  }

  /** `ref` must be virtual, here and in `hasAny`. */
  add(ref: Ref): void {
    for (let at = ref >> Refs.SizeBits, end = at + (ref & Refs.SizeMask); at < end; at++)
      this.marks[this.members[at]] = 1;
  }

  hasAny(ref: Ref): boolean {
    for (let at = ref >> Refs.SizeBits, end = at + (ref & Refs.SizeMask); at < end; at++)
      if (this.marks[this.members[at]] === 1) return true;
    return false;
  }
}

export function removeDeadCode(fn: MachineFunction): void {
  const { blocks } = fn;
  const used = new UsedWords(fn);
  for (let index = 0; index < blocks.length; index++) {
    markBackEdges(blocks[index].scalar, index, used);
    markBackEdges(blocks[index].vector, index, used);
  }
  for (let index = blocks.length - 1; index >= 0; index--) {
    const block = blocks[index];
    sweepBody(block, used);
    sweepPhis(block.scalar, used);
    sweepPhis(block.vector, used);
  }
}

/** The sweep comes to these operands before it knows whether their phis are used. */
function markBackEdges({ preds, phis }: Flow, index: number, { marks }: UsedWords): void {
  for (let place = 0; place < preds.length; place++) {
    if (preds[place].index >= index) for (let i = 0; i < phis.length; i++) marks[phis[i].operands[place]] = 1;
  }
}

function sweepPhis({ phis }: Flow, { marks }: UsedWords): void {
  let kept = 0;
  for (let i = 0; i < phis.length; i++) if (marks[phis[i].word] === 1) phis[kept++] = phis[i];
  truncate(phis, kept);
  for (let i = 0; i < kept; i++) {
    const { operands } = phis[i];
    for (let place = 0; place < operands.length; place++) marks[operands[place]] = 1;
  }
}

function sweepBody(block: MachineBlock, used: UsedWords): void {
  const { body } = block;
  let sccIsLive = block.condition === Condition.Scc0 || block.condition === Condition.Scc1;
  let firstKept = body.length;
  for (let at = body.length - 1; at >= 0; at--) {
    const instruction = body[at];
    const { dst, dst2, src0, src1, src2, src3, pinned } = instruction;
    const { traits } = instruction.opcode;
    const writesScc = (traits & Trait.WritesScc) !== 0;
    const isWanted =
      instruction.ordered ||
      (dst >= Refs.FirstVirtual && used.hasAny(dst)) ||
      (writesScc && sccIsLive) ||
      (dst2 >= Refs.FirstVirtual && used.hasAny(dst2)) ||
      (pinned !== null && definesAny(pinned, used));
    if (!isWanted) continue;
    body[--firstKept] = instruction;
    sccIsLive = (traits & Trait.ReadsScc) !== 0 || (sccIsLive && !writesScc);
    if (src0 >= Refs.FirstVirtual) used.add(src0);
    if (src1 >= Refs.FirstVirtual) used.add(src1);
    if (src2 >= Refs.FirstVirtual) used.add(src2);
    if (src3 >= Refs.FirstVirtual) used.add(src3);
    if (pinned === null) continue;
    for (const ref of pinned.uses) if (ref >= Refs.FirstVirtual) used.add(ref);
    if (instruction.role === Role.Entry) dropUnusedInputs(pinned, used);
  }
  if (firstKept > 0) block.body = body.slice(firstKept);
}

function definesAny({ defs }: Pinned, used: UsedWords): boolean {
  return defs.some((ref) => ref >= Refs.FirstVirtual && used.hasAny(ref));
}

function dropUnusedInputs(entry: Pinned, used: UsedWords): void {
  for (let i = entry.defs.length - 1; i >= 0; i--) {
    if (used.hasAny(entry.defs[i])) continue;
    entry.defs.splice(i, 1);
    entry.defRegisters.splice(i, 1);
  }
}
