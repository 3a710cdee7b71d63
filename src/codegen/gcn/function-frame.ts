/**
 * A callable function's prologue and epilogue, added once its registers are known. The preserved VGPRs that it uses
 * go to its frame, and the preserved SGPRs to the lanes of a VGPR. A VGPR whose lanes hold SGPRs is saved in every
 * lane, since writing a lane takes no notice of EXEC.
 */
import { Operand } from "../../isa/gcn/instruction.ts";
import { alignUp } from "../../support/numbers.ts";
import { accessFrame, accessLane } from "./allocate/spills.ts";
import { FRAME_POINTER, isPreserved, STACK_ALIGN, STACK_POINTER, VOLATILE_SGPRS } from "./calling-convention.ts";
import { Bank, Condition, Drain, type MachineFunction, type MachineInstruction, Role } from "./machine.ts";
import { stackScale } from "./stack-access.ts";
import { waitForEverything } from "./wait-instructions.ts";

/** Of the registers that the function writes, those that its caller expects to find unchanged. */
export function registersToSave(fn: MachineFunction, bank: Bank, written: readonly number[]): number[] {
  const results = exitOf(fn).at(-1)?.pinned?.useRegisters ?? [];
  const saved = written.filter(
    (code) => isPreserved(fn.source.signature.convention, code, fn.target.features) && !results.includes(code),
  );
  if (bank === Bank.Vector) return saved;
  return [...new Set([...saved, ...(fn.hasStackPointer ? [FRAME_POINTER] : []), ...fn.overwritten])];
}

/** The instructions of the block that returns. */
function exitOf(fn: MachineFunction): MachineInstruction[] {
  return fn.blocks[fn.blocks.length - 1].body;
}

export interface Saved {
  readonly scalars: readonly number[];
  readonly vectors: readonly number[];
  /** The VGPRs whose lanes hold SGPRs, and the first of their lanes that is free. */
  readonly holders: readonly number[];
  readonly firstLane: number;
}

export function addFunctionFrame(fn: MachineFunction, { scalars, vectors, holders, firstLane }: Saved): void {
  for (const code of scalars) fn.scalarRegisters = Math.max(fn.scalarRegisters, code + 1);
  for (const code of vectors) fn.vectorRegisters = Math.max(fn.vectorRegisters, code - Operand.Vgpr0 + 1);
  const start = alignUp(fn.scratchBytes, 4);
  fn.scratchBytes = alignUp(start + 4 * (vectors.length + holders.length), STACK_ALIGN);
  const transfer = (registers: readonly number[], first: number, stores: boolean): MachineInstruction[] =>
    registers.flatMap((register, i) =>
      accessFrame(fn, STACK_POINTER, start + 4 * (first + i), register, stores, VOLATILE_SGPRS + 4),
    );
  const inEveryLane = (code: MachineInstruction[]): MachineInstruction[] => {
    if (code.length === 0) return code;
    fn.scalarRegisters = Math.max(fn.scalarRegisters, VOLATILE_SGPRS + 2);
    const allLanes = fn.instruction(fn.maskOpcode("s_or_saveexec_b64"), VOLATILE_SGPRS, Operand.MinusOne);
    return [allLanes, ...code, fn.instruction(fn.maskOpcode("s_mov_b64"), Operand.Exec, VOLATILE_SGPRS)];
  };
  const lanes = (stores: boolean): MachineInstruction[] =>
    scalars.map((register, i) => accessLane(fn, holders, firstLane + i, register, stores));

  // The caller's loads and stores may still be under way.
  const settle = waitForEverything(fn);
  const prologue = [
    ...settle,
    ...inEveryLane(transfer(holders, vectors.length, true)),
    ...lanes(true),
    ...transfer(vectors, 0, true),
  ];
  const epilogue = (): MachineInstruction[] => [
    ...(fn.hasStackPointer ? [fn.instruction("s_mov_b32", STACK_POINTER, FRAME_POINTER)] : []),
    ...transfer(vectors, 0, false),
    ...lanes(false),
    ...inEveryLane(transfer(holders, vectors.length, false)),
  ];
  if (fn.hasStackPointer) {
    const grow = fn.instruction("s_add_i32", STACK_POINTER, STACK_POINTER, Operand.Literal);
    grow.literal = fn.scratchBytes * stackScale(fn);
    prologue.push(fn.instruction("s_mov_b32", FRAME_POINTER, STACK_POINTER), grow);
  }
  fn.blocks[0].body.unshift(...prologue);
  // The function is left by its return and by each tail call, after which nothing in the block runs.
  for (const block of fn.blocks) {
    const at = block.body.findIndex(({ role }) => role === Role.Return);
    if (at < 0) continue;
    block.body[at].drain = Drain.BetweenFunctions;
    block.body = [...block.body.slice(0, at), ...epilogue(), block.body[at]];
    for (const { scalar } of block.scalar.succs) scalar.preds = scalar.preds.filter((pred) => pred !== block);
    block.scalar.succs = [];
    block.condition = Condition.Always;
  }
}
