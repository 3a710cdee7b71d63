/**
 * How a function reaches its stack. With a scratch descriptor, scalar offsets count the bytes of all lanes. With
 * architected scratch there are instructions for it, and all offsets count one lane's bytes.
 */
import { Modifier, Operand } from "../../isa/gcn/instruction.ts";
import { scratchDescriptor } from "./kernel-entry.ts";
import { type MachineFunction, type MachineInstruction, Memory, type Ref } from "./machine.ts";

/** An instruction's own offset must be below this. */
export const STACK_OFFSETS = 4096;

/** What a scalar offset counts for each byte of a lane. */
export function stackScale({ target: { features } }: MachineFunction): number {
  return features.hasArchitectedScratch ? 1 : features.waveSize;
}

/**
 * A load or store, such as `load_dword`, without its data. `base` is an SGPR or `Operand.Zero`, and `pointer` a VGPR or
 * `Operand.None`; with architected scratch, not both.
 */
export function stackAccess(
  fn: MachineFunction,
  operation: string,
  base: Ref,
  pointer: Ref,
  offset: number,
): MachineInstruction {
  const architected = fn.target.features.hasArchitectedScratch;
  const access = fn.instruction(`${architected ? "scratch" : "buffer"}_${operation}`, Operand.None, pointer);
  access.memory = Memory.Private;
  access.immediate = offset;
  if (architected) {
    access.src2 = base === Operand.Zero ? Operand.None : base;
    return access;
  }
  access.src2 = scratchDescriptor(fn);
  access.src3 = base;
  if (pointer !== Operand.None) access.modifiers = Modifier.Offen;
  return access;
}
