/** After allocation: removes the blocks, EXEC writes and skips that have turned out to do nothing useful. */
import { appended, emptyList } from "../../ir/lists.ts";
import { Operand } from "../../isa/gcn/instruction.ts";
import { Format, isVectorAlu } from "../../isa/gcn/opcode.ts";
import { byteTable } from "../../support/tables.ts";
import { Condition, type MachineBlock, type MachineFunction, type MachineInstruction, Role } from "./machine.ts";

/** A taken branch costs about as much as this many instructions with no lanes. */
const SHORT_BLOCK = 8;

function restoresExec(instruction: MachineInstruction | undefined): boolean {
  return instruction?.dst === Operand.Exec && instruction.opcode.name.startsWith("s_mov_");
}

/** It is cheap and harmless with EXEC empty. An instruction that reads a lane or has an effect is not. */
function mayRunEmpty({ role, opcode, dst, ordered }: MachineInstruction): boolean {
  if (role !== Role.Real || (ordered && dst !== Operand.Exec)) return false;
  if (isVectorAlu(opcode)) return dst >= Operand.Vgpr0 || opcode.format === Format.Vopc;
  return opcode.format <= Format.Sopk;
}

export function tidyBranches(fn: MachineFunction): void {
  const { blocks } = fn;
  /** Where the wavefront first has something to do. A jump backward is left as it is. */
  const landing: MachineBlock[] = blocks.slice();
  for (let index = blocks.length - 1; index >= 0; index--) {
    const block = blocks[index];
    const { succs } = block.scalar;
    for (let i = 0; i < succs.length; i++) succs[i] = landing[succs[i].index];
    if (succs.length === 2 && succs[0] === succs[1]) makeUnconditional(block);
    if (succs.length !== 1) continue;
    if (restoresExec(block.body.at(-1)) && restoresExec(succs[0].body[0])) block.body.pop();
    if (block.body.length === 0 && index > 0 && succs[0] !== block) landing[index] = succs[0];
  }

  const reached = byteTable(blocks.length);
  reached[0] = 1;
  for (const block of blocks) {
    if (reached[block.index] === 0) continue;
    const { succs } = block.scalar;
    for (let i = 0; i < succs.length; i++) {
      if (landing[succs[i].index].index > succs[i].index) succs[i] = landing[succs[i].index];
      reached[succs[i].index] = 1;
    }
  }
  fn.setBlocks(blocks.filter((block) => reached[block.index] === 1));
  for (const block of fn.blocks) block.scalar.preds = emptyList();
  for (const block of fn.blocks) {
    if (block.condition === Condition.ExecZero && skipsLittle(block)) makeUnconditional(block);
    for (const succ of block.scalar.succs) succ.scalar.preds = appended(succ.scalar.preds, block);
  }
}

function makeUnconditional(block: MachineBlock): void {
  block.condition = Condition.Always;
  block.scalar.succs.shift();
}

function skipsLittle(block: MachineBlock): boolean {
  const [after, skipped] = block.scalar.succs;
  if (skipped.index !== block.index + 1 || after.index !== block.index + 2) return false;
  const { succs } = skipped.scalar;
  return (
    succs.length === 1 && succs[0] === after && skipped.body.length <= SHORT_BLOCK && skipped.body.every(mayRunEmpty)
  );
}
