/** The code with which a kernel or a shader sets up its scratch memory. */
import { Operand } from "../../isa/gcn/instruction.ts";
import { flatScratchCode } from "../../isa/gcn/operands.ts";
import { alignUp } from "../../support/numbers.ts";
import { Generation } from "../../target/chips.ts";
import { KernelInput } from "../../target/program.ts";
import { Abi, type Target } from "../../target/target.ts";
import { STACK_ALIGN, STACK_POINTER } from "./calling-convention.ts";
import {
  inputShift,
  receivesScratchDescriptor,
  registerOf,
  registerOfFlag,
  scratchDescriptor,
} from "./kernel-entry.ts";
import { Bank, type MachineFunction, type MachineInstruction } from "./machine.ts";
import { moveConstant } from "./moves.ts";
import { stackScale } from "./stack-access.ts";

const FLAT_SCRATCH_REGISTER = 20;

/** The last word of a swizzled descriptor that adds the lane's number to the index, with 4 bytes for each lane. */
export function scratchFormat({ generation, features }: Target): number {
  if (generation >= Generation.Gfx10) return features.waveSize === 32 ? 0x31c16000 : 0x31e16000;
  return generation >= Generation.Gfx9 ? 0xe00000 : generation === Generation.Gfx8 ? 0xe80000 : 0xe8f000;
}

/** The loader supplies the address. */
export function buildScratchDescriptor(fn: MachineFunction, descriptor: number): MachineInstruction[] {
  const address = [0, 1].map((word) => {
    const move = fn.instruction("s_mov_b32", descriptor + word, Operand.Literal);
    move.symbol = { name: `SCRATCH_RSRC_DWORD${word}`, kind: "abs32", addend: 0 };
    return move;
  });
  return [
    ...address,
    moveConstant(fn, Bank.Scalar, descriptor + 2, -1),
    moveConstant(fn, Bank.Scalar, descriptor + 3, scratchFormat(fn.target)),
  ];
}

/** PAL keeps it in a table, the low word of whose address is in `table`. The high word is the code's, unless it is stated. */
export function loadPalDescriptor(
  fn: MachineFunction,
  descriptor: number,
  table: number,
  offset: number,
): MachineInstruction[] {
  const high = Number(fn.source.attributes.get("amdgpu-git-ptr-high") ?? -1) | 0;
  const pointer = descriptor + 2;
  const load = fn.instruction("s_load_dwordx4", descriptor, pointer);
  load.immediate = offset;
  return [
    high === -1 ? fn.instruction("s_getpc_b64", pointer) : moveConstant(fn, Bank.Scalar, pointer + 1, high),
    fn.instruction("s_mov_b32", pointer, table),
    load,
    // Its stride is for 64 lanes.
    ...(fn.maskSize === 1 ? [fn.instruction("s_bitset0_b32", descriptor + 3, Operand.Zero + 21)] : []),
  ];
}

/** The instructions that come before all others. They read inputs that nothing has had time to overwrite. */
export function kernelPrologue(fn: MachineFunction): MachineInstruction[] {
  if (fn.hasStackPointer) fn.scratchBytes = alignUp(fn.scratchBytes, STACK_ALIGN);
  const code = fn.usesScratch && !fn.target.features.hasArchitectedScratch ? setUpScratch(fn) : [];
  if (fn.hasStackPointer) code.push(moveConstant(fn, Bank.Scalar, STACK_POINTER, fn.scratchBytes * stackScale(fn)));
  return code;
}

function setUpScratch(fn: MachineFunction): MachineInstruction[] {
  if (fn.scratchBytes === 0 && !fn.hasStackPointer) {
    fn.enabledInputs &= ~KernelInput.ScratchWaveOffset;
    return [];
  }
  const waveOffset = registerOfFlag(fn, KernelInput.ScratchWaveOffset);
  const descriptor = scratchDescriptor(fn);
  const code: MachineInstruction[] = [];
  for (let shift = inputShift(fn), to = shift; shift > 0 && to < registerOf(fn, null); to++)
    code.push(fn.instruction("s_mov_b32", to, to - shift));
  if (fn.usesFlatScratch) code.push(...setUpFlatScratch(fn, waveOffset));
  if (fn.target.abi === Abi.Pal) code.push(...loadPalDescriptor(fn, descriptor, Operand.Sgpr0, 0));
  else if (!receivesScratchDescriptor(fn)) code.push(...buildScratchDescriptor(fn, descriptor));
  code.push(fn.instruction("s_add_u32", descriptor, descriptor, waveOffset));
  code.push(fn.instruction("s_addc_u32", descriptor + 1, descriptor + 1, Operand.Zero));
  return code;
}

function setUpFlatScratch(fn: MachineFunction, waveOffset: number): MachineInstruction[] {
  const init = registerOfFlag(fn, KernelInput.FlatScratchInit);
  if (fn.target.generation >= Generation.Gfx10) {
    // The pair has become two hardware registers, each written whole.
    const write = (half: number): MachineInstruction =>
      Object.assign(fn.instruction("s_setreg_b32", Operand.None, init + half), {
        immediate: (31 << 11) | (FLAT_SCRATCH_REGISTER + half),
      });
    return [
      fn.instruction("s_add_u32", init, init, waveOffset),
      fn.instruction("s_addc_u32", init + 1, init + 1, Operand.Zero),
      write(0),
      write(1),
    ];
  }
  const low = flatScratchCode(fn.set);
  if (fn.target.generation >= Generation.Gfx9) {
    return [
      fn.instruction("s_add_u32", low, init, waveOffset),
      fn.instruction("s_addc_u32", low + 1, init + 1, Operand.Zero),
    ];
  }
  // Here the pair is a lane's size, then the wavefront's offset in units of 256 bytes.
  return [
    fn.instruction("s_mov_b32", low, init + 1),
    fn.instruction("s_add_i32", init, init, waveOffset),
    fn.instruction("s_lshr_b32", low + 1, init, Operand.Zero + 8),
  ];
}
