/** Removes the instructions and phis whose results nothing uses, in one backward sweep over use counts. */
import { Operand } from "../../isa/gcn/instruction.ts";
import { Trait } from "../../isa/gcn/opcode.ts";
import {
  Condition,
  isVirtual,
  type MachineFunction,
  type MachineInstruction,
  type Phi,
  type Pinned,
  type Ref,
  Role,
  sizeOf,
} from "./machine.ts";

function countUses(fn: MachineFunction, instruction: MachineInstruction, counts: Int32Array, step: number): void {
  for (let i = instruction.useCount - 1; i >= 0; i--) {
    const ref = instruction.use(i);
    if (isVirtual(ref)) for (let word = sizeOf(ref) - 1; word >= 0; word--) counts[fn.word(ref, word)] += step;
  }
}

function isUsed(fn: MachineFunction, ref: Ref, counts: Int32Array): boolean {
  if (ref === Operand.None || !isVirtual(ref)) return false;
  for (let word = sizeOf(ref) - 1; word >= 0; word--) if (counts[fn.word(ref, word)] > 0) return true;
  return false;
}

function livePhis(phis: Phi[], counts: Int32Array): Phi[] {
  if (phis.length === 0) return phis;
  for (const phi of phis) if (counts[phi.word] === 0) for (const word of phi.operands) counts[word]--;
  return phis.filter((phi) => counts[phi.word] > 0);
}

export function removeDeadCode(fn: MachineFunction): void {
  const counts = new Int32Array(fn.wordCount);
  for (const block of fn.blocks) {
    for (const phi of block.scalar.phis) for (const word of phi.operands) counts[word]++;
    for (const phi of block.vector.phis) for (const word of phi.operands) counts[word]++;
    for (const instruction of block.body) countUses(fn, instruction, counts, 1);
  }
  for (let index = fn.blocks.length - 1; index >= 0; index--) {
    const block = fn.blocks[index];
    const kept: MachineInstruction[] = [];
    let sccIsLive = block.condition === Condition.Scc0 || block.condition === Condition.Scc1;
    for (let i = block.body.length - 1; i >= 0; i--) {
      const instruction = block.body[i];
      const { traits } = instruction.opcode;
      const writesScc = (traits & Trait.WritesScc) !== 0;
      if (
        instruction.ordered ||
        (writesScc && sccIsLive) ||
        isUsed(fn, instruction.dst, counts) ||
        isUsed(fn, instruction.dst2, counts) ||
        instruction.pinned?.defs.some((ref) => isUsed(fn, ref, counts)) === true
      ) {
        kept.push(instruction);
        sccIsLive = (traits & Trait.ReadsScc) !== 0 || (sccIsLive && !writesScc);
        if (instruction.role === Role.Entry) dropUnusedInputs(fn, instruction.pinned as Pinned, counts);
      } else {
        countUses(fn, instruction, counts, -1);
      }
    }
    block.body = kept.reverse();
    block.scalar.phis = livePhis(block.scalar.phis, counts);
    block.vector.phis = livePhis(block.vector.phis, counts);
  }
}

function dropUnusedInputs(fn: MachineFunction, entry: Pinned, counts: Int32Array): void {
  for (let i = entry.defs.length - 1; i >= 0; i--) {
    if (isUsed(fn, entry.defs[i], counts)) continue;
    entry.defs.splice(i, 1);
    entry.defRegisters.splice(i, 1);
  }
}
