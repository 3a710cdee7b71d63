/** Which registers the hardware fills for a kernel, and where its scratch descriptor is. */
import { Operand } from "../../isa/gcn/instruction.ts";
import { kernelUserSgprs } from "../../target/occupancy.ts";
import { KernelInput } from "../../target/program.ts";
import { Abi } from "../../target/target.ts";
import { Bank, type MachineFunction, type Pinned } from "./machine.ts";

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

export function findKernelInput(intrinsic: string): InputRow | undefined {
  return INPUTS.find((row) => row.name === intrinsic);
}

/** The runtime passes the scratch descriptor in the first user SGPRs. */
export function receivesScratchDescriptor({ target, isCallable }: MachineFunction): boolean {
  return isCallable || target.abi === Abi.Hsa || target.abi === Abi.Mesa;
}

/** The four SGPRs that describe scratch memory for the whole function. A descriptor that we build lies above all inputs. */
export function scratchDescriptor(fn: MachineFunction): number {
  if (fn.shader !== null && !fn.hasStackPointer) return fn.shader.firstFree + 4;
  return receivesScratchDescriptor(fn) || fn.hasStackPointer ? 0 : ABOVE_INPUTS;
}

/** A callee wants the descriptor in the first SGPRs, so inputs that arrive there are first moved this far up. */
export function inputShift(fn: MachineFunction): number {
  return fn.hasStackPointer && !receivesScratchDescriptor(fn) && !fn.target.features.hasArchitectedScratch
    ? ABOVE_INPUTS
    : 0;
}

function isEnabled(fn: MachineFunction, row: InputRow): boolean {
  return (fn.enabledInputs & row.flag) === row.flag;
}

/** The first register of an enabled input; for null, the first SGPR after them all. */
export function registerOf(fn: MachineFunction, wanted: InputRow | null): number {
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

export function registerOfFlag(fn: MachineFunction, flag: KernelInput): number {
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
