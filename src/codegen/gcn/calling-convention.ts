/** LLVM's calling convention for AMDGPU functions: where arguments and results go, and which registers a call keeps. */
import { Convention, ParameterFlag, type Signature } from "../../ir/module.ts";
import { Operand } from "../../isa/gcn/instruction.ts";
import { alignUp } from "../../support/numbers.ts";
import type { Features } from "../../target/features.ts";
import { Bank } from "./machine.ts";

export const RETURN_ADDRESS = 30;
/** Both count from the start of the wavefront's scratch memory, in the units of `stackScale`. */
export const STACK_POINTER = 32;
export const FRAME_POINTER = 33;
export const STACK_ALIGN = 16;
/** A few SGPRs that hold nothing when a function starts or returns. */
export const VOLATILE_SGPRS = 40;
/** Where a tail call keeps the callee's address while the epilogue runs. */
export const TAIL_CALLEE = VOLATILE_SGPRS + 2;

export interface ImplicitArgument {
  /** The intrinsic that reads it. */
  readonly name: string;
  /** The attribute by which a function says that it has no use for it. */
  readonly unwanted: string;
  readonly register: number;
  readonly size: number;
}

/** The three work-item ids in one register, ten bits each. */
export const PACKED_IDS = "work-item ids";

export const IMPLICIT_ARGUMENTS: readonly ImplicitArgument[] = [
  { name: "amdgcn.dispatch.ptr", unwanted: "amdgpu-no-dispatch-ptr", register: 4, size: 2 },
  { name: "amdgcn.queue.ptr", unwanted: "amdgpu-no-queue-ptr", register: 6, size: 2 },
  { name: "amdgcn.implicitarg.ptr", unwanted: "amdgpu-no-implicitarg-ptr", register: 8, size: 2 },
  { name: "amdgcn.dispatch.id", unwanted: "amdgpu-no-dispatch-id", register: 10, size: 2 },
  { name: "amdgcn.workgroup.id.x", unwanted: "amdgpu-no-workgroup-id-x", register: 12, size: 1 },
  { name: "amdgcn.workgroup.id.y", unwanted: "amdgpu-no-workgroup-id-y", register: 13, size: 1 },
  { name: "amdgcn.workgroup.id.z", unwanted: "amdgpu-no-workgroup-id-z", register: 14, size: 1 },
  { name: PACKED_IDS, unwanted: "", register: Operand.Vgpr0 + 31, size: 1 },
];

export function bankOfRegister(code: number): Bank {
  return code >= Operand.Vgpr0 ? Bank.Vector : Bank.Scalar;
}

/** A callee leaves it as it found it. From register 40 on, eight that it keeps alternate with eight that it need not. */
export function isPreserved(convention: Convention, code: number, { hasArchitectedScratch }: Features): boolean {
  if (code >= Operand.Vgpr0) return code >= Operand.Vgpr0 + 40 && (code & 8) !== 0;
  if (code >= Operand.Vcc) return false;
  if (code < 4) return !hasArchitectedScratch;
  if (convention === Convention.Gfx) return code < 35 || code >= 64;
  return code >= RETURN_ADDRESS && ((code & 8) === 0 || code < 32 || code >= 104);
}

export function clobberedBy(convention: Convention, features: Features): number[] {
  const scalars = Array.from({ length: Operand.Vcc + 2 }, (_, code) => code);
  const vectors = Array.from({ length: 256 }, (_, register) => Operand.Vgpr0 + register);
  return [...scalars, ...vectors].filter((code) => !isPreserved(convention, code, features));
}

/** Where one word of an argument goes: in `register`, or when that is `Operand.None`, `offset` bytes up the stack. */
export interface Home {
  readonly register: number;
  readonly offset: number;
}

export interface ArgumentLayout {
  /** For each parameter, each of its words. A `byval` one has the place of its copy. */
  readonly homes: Home[][];
  readonly stackBytes: number;
}

export function layOutArguments(signature: Signature, words: readonly number[], features: Features): ArgumentLayout {
  const graphics = signature.convention === Convention.Gfx;
  // Scalar arguments take what the scratch descriptor and the implicit arguments leave.
  let scalar = graphics ? 4 : features.hasArchitectedScratch ? 0 : 16;
  let vector: number = Operand.Vgpr0;
  let stackBytes = 0;
  const onStack = (bytes: number, align: number): Home => {
    const offset = alignUp(stackBytes, align);
    stackBytes = offset + alignUp(bytes, 4);
    return { register: Operand.None, offset };
  };
  const homes = signature.parameters.map(({ flags, pointee, align }, index) => {
    if ((flags & ParameterFlag.ByValue) !== 0 && pointee !== null)
      return [onStack(Math.max(pointee.size, 4), Math.max(align || pointee.align, 4))];
    const inRegister = (flags & ParameterFlag.InReg) !== 0;
    return Array.from({ length: words[index] }, (): Home => {
      if (!graphics && scalar === 4) scalar = 16;
      if (inRegister && scalar < RETURN_ADDRESS) return { register: scalar++, offset: 0 };
      const fits = graphics ? !inRegister && vector < Operand.Vgpr0 + 32 : vector < Operand.Vgpr0 + 31;
      return fits ? { register: vector++, offset: 0 } : onStack(4, 4);
    });
  });
  return { homes, stackBytes };
}
