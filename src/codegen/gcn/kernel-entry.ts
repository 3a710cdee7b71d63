/** How a kernel starts: which registers the hardware fills for it, and the code that sets up scratch memory. */
import { alignUp } from "../../ir/types.ts";
import { Operand } from "../../isa/gcn/instruction.ts";
import { flatScratchCode } from "../../isa/gcn/operands.ts";
import { Generation } from "../../target/chips.ts";
import { kernelUserSgprs } from "../../target/occupancy.ts";
import { KernelInput } from "../../target/program.ts";
import { Abi, type Target } from "../../target/target.ts";
import { STACK_ALIGN, STACK_POINTER } from "./calling-convention.ts";
import { Bank, type MachineFunction, type MachineInstruction, type Pinned } from "./machine.ts";
import { moveConstant } from "./moves.ts";
import { stackScale } from "./stack-access.ts";

export interface InputRow {
  /** The intrinsic that reads it, if any does. */
  readonly name: string;
  readonly flag: number;
  readonly bank: Bank;
  readonly size: number;
}

/** In the order in which the hardware places those that are enabled. */
const INPUTS: readonly InputRow[] = [
  { name: "", flag: KernelInput.PrivateSegmentBuffer, bank: Bank.Scalar, size: 4 },
  { name: "amdgcn.dispatch.ptr", flag: KernelInput.DispatchPointer, bank: Bank.Scalar, size: 2 },
  { name: "amdgcn.queue.ptr", flag: KernelInput.QueuePointer, bank: Bank.Scalar, size: 2 },
  { name: "amdgcn.kernarg.segment.ptr", flag: KernelInput.KernargPointer, bank: Bank.Scalar, size: 2 },
  { name: "amdgcn.dispatch.id", flag: KernelInput.DispatchId, bank: Bank.Scalar, size: 2 },
  { name: "", flag: KernelInput.FlatScratchInit, bank: Bank.Scalar, size: 2 },
  { name: "amdgcn.workgroup.id.x", flag: KernelInput.WorkGroupIdX, bank: Bank.Scalar, size: 1 },
  { name: "amdgcn.workgroup.id.y", flag: KernelInput.WorkGroupIdY, bank: Bank.Scalar, size: 1 },
  { name: "amdgcn.workgroup.id.z", flag: KernelInput.WorkGroupIdZ, bank: Bank.Scalar, size: 1 },
  { name: "", flag: KernelInput.ScratchWaveOffset, bank: Bank.Scalar, size: 1 },
  { name: "amdgcn.workitem.id.x", flag: 0, bank: Bank.Vector, size: 1 },
  { name: "amdgcn.workitem.id.y", flag: KernelInput.WorkItemIdY, bank: Bank.Vector, size: 1 },
  { name: "amdgcn.workitem.id.z", flag: KernelInput.WorkItemIdZ | KernelInput.WorkItemIdY, bank: Bank.Vector, size: 1 },
];

const ABOVE_INPUTS = 16;
const FLAT_SCRATCH_REGISTER = 20;

export function findKernelInput(intrinsic: string): InputRow | undefined {
  return INPUTS.find((row) => row.name === intrinsic);
}

/** The runtime passes the scratch descriptor in the first user SGPRs. */
function receivesScratchDescriptor({ target, isCallable }: MachineFunction): boolean {
  return isCallable || target.abi === Abi.Hsa || target.abi === Abi.Mesa;
}

/** The four SGPRs that describe scratch memory for the whole function. A descriptor that we build lies above all inputs. */
export function scratchDescriptor(fn: MachineFunction): number {
  if (fn.shader !== null && !fn.hasStackPointer) return fn.shader.firstFree + 4;
  return receivesScratchDescriptor(fn) || fn.hasStackPointer ? 0 : ABOVE_INPUTS;
}

/** A callee wants the descriptor in the first SGPRs, so inputs that arrive there are first moved this far up. */
function inputShift(fn: MachineFunction): number {
  return fn.hasStackPointer && !receivesScratchDescriptor(fn) && !fn.target.features.hasArchitectedScratch
    ? ABOVE_INPUTS
    : 0;
}

function isEnabled(fn: MachineFunction, row: InputRow): boolean {
  return (fn.enabledInputs & row.flag) === row.flag;
}

/** The first register of an enabled input; for null, the first SGPR after them all. */
function registerOf(fn: MachineFunction, wanted: InputRow | null): number {
  const bank = wanted?.bank ?? Bank.Scalar;
  let register = bank === Bank.Scalar ? inputShift(fn) : Operand.Vgpr0;
  for (const row of INPUTS) {
    if (bank === Bank.Scalar && row.flag === KernelInput.WorkGroupIdX) {
      const ids = INPUTS.filter((each) => each.name.includes("workgroup") && isEnabled(fn, each)).length;
      register = kernelUserSgprs(fn.target, register, ids);
    }
    if (row === wanted) break;
    const elsewhere = fn.target.features.hasArchitectedIds && row.name.includes("workgroup");
    if (row.bank === bank && isEnabled(fn, row) && !elsewhere) register += row.size;
  }
  return register;
}

function registerOfFlag(fn: MachineFunction, flag: KernelInput): number {
  return registerOf(fn, INPUTS.find((row) => row.flag === flag) as InputRow);
}

/**
 * A bare object gives only the number of its user SGPRs, so it must take every input up to the last that it wants. Where
 * an erratum pads that number, it takes them all.
 */
function inputsOfBareKernel({ enabledInputs, target }: MachineFunction): number {
  const order = [
    KernelInput.KernargPointer,
    KernelInput.DispatchPointer,
    KernelInput.QueuePointer,
    KernelInput.DispatchId,
  ];
  const isPadded = kernelUserSgprs(target, 0, 0) > 0;
  const last = order.findLastIndex((input, i) => i === 0 || isPadded || (enabledInputs & input) !== 0);
  return order.slice(0, last + 1).reduce((all, input) => all | input, 0);
}

/** Enables the inputs that the code still uses, and pins each to its register. */
export function bindKernelInputs(fn: MachineFunction): void {
  const entry = fn.blocks[0].body[0].pinned as Pinned;
  const rows = entry.defs.map((ref) => INPUTS.find((row) => fn.inputs.get(row.name) === ref) as InputRow);
  // A program with no SGPR enabled at all may hang, so the first work-group id always is.
  fn.enabledInputs = rows.reduce((flags, row) => flags | row.flag, fn.enabledInputs | KernelInput.WorkGroupIdX);
  if (fn.target.abi === Abi.None) fn.enabledInputs |= inputsOfBareKernel(fn);
  const setsUpScratch = fn.usesScratch && !fn.target.features.hasArchitectedScratch;
  if (setsUpScratch) fn.enabledInputs |= KernelInput.ScratchWaveOffset;
  if (setsUpScratch && receivesScratchDescriptor(fn)) fn.enabledInputs |= KernelInput.PrivateSegmentBuffer;
  if (setsUpScratch && fn.usesFlatScratch) fn.enabledInputs |= KernelInput.FlatScratchInit;
  rows.forEach((row, i) => (entry.defRegisters[i] = registerOf(fn, row)));
  fn.scalarRegisters = registerOf(fn, null);
  fn.vectorRegisters = fn.target.features.hasPackedIds
    ? 1
    : INPUTS.filter((row) => row.bank === Bank.Vector && isEnabled(fn, row)).length;
}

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
