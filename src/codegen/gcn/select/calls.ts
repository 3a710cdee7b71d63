/** Selection of both sides of a call: a function's arguments and return, and the call itself. */
import { Convention, Func, isCallable, ParameterFlag, type Signature } from "../../../ir/module.ts";
import { Flag, Op } from "../../../ir/ops.ts";
import { Kind, type Type } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { layOutKernelArguments } from "../../../passes/kernel-arguments.ts";
import { AddressSpace } from "../../../support/address-space.ts";
import { alignUp } from "../../../support/numbers.ts";
import { Abi } from "../../../target/target.ts";
import {
  type ArgumentLayout,
  bankOfRegister,
  clobberedBy,
  FRAME_POINTER,
  IMPLICIT_ARGUMENTS,
  isPreserved,
  layOutArguments,
  PACKED_IDS,
  RETURN_ADDRESS,
  STACK_ALIGN,
  STACK_POINTER,
  TAIL_CALLEE,
} from "../calling-convention.ts";
import { NOBODY_WAITS } from "../divergence.ts";
import { findKernelInput, type InputRow } from "../kernel-entry.ts";
import { Bank, Drain, Memory, Pinned, type Ref, Role } from "../machine.ts";
import { RING_POINTER } from "../shader-entry.ts";
import { accessStack, pointerIntoFrame } from "./frame.ts";
import { addWide } from "./integer.ts";
import { drain } from "./memory-model.ts";
import { type Selector, wordsIn } from "./selector.ts";
import { selectShaderEntry, selectShaderReturn } from "./shader-io.ts";

const KERNEL_ARGUMENTS = "amdgcn.kernarg.segment.ptr";
/** The bare ABI has no dispatch id. A function gets the kernel's argument pointer in its place. */
const GRID_CARRIER = "amdgcn.dispatch.id";
const AXES = ["x", "y", "z"];

function resultFields({ type }: Value): readonly Type[] {
  return type.kind === Kind.Struct ? type.fields : [type];
}

function layOutCall(s: Selector, call: Value): ArgumentLayout & { resultWords: number } {
  const resultWords = resultFields(call).reduce((sum, field) => sum + wordsIn(field), 0);
  const words = call.args.slice(1).map(({ type }) => wordsIn(type));
  return { ...layOutArguments(call.signature, words, s.features), resultWords };
}

/** Why a call cannot be a jump that lets the callee return to this function's caller; null if it can. */
function obstacleToJump(s: Selector, call: Value): string | null {
  const { convention } = call.signature;
  if (!s.fn.isCallable || (call.flags & Flag.Tail) === 0) return "that is not in a function's return position";
  if (convention !== s.source.signature.convention) return "to a function of another convention";
  // The lanes that wait would never be woken.
  if (s.divergence.nextWaiting[call.block!.index] !== NOBODY_WAITS) return "that only some lanes may make";
  const { homes, stackBytes, resultWords } = layOutCall(s, call);
  if (stackBytes > 0) return "with arguments on the stack";
  const results = Array.from({ length: resultWords }, (_, i) => Operand.Vgpr0 + i);
  const written = [...homes.flat().map(({ register }) => register), ...results];
  const overwrites = written.some((register) => isPreserved(convention, register, s.features));
  return overwrites ? "with arguments or results in registers that must be preserved" : null;
}

function movesStackPointer(s: Selector, body: readonly Value[]): boolean {
  for (let i = 0; i < body.length; i++) {
    const { op } = body[i];
    if (op === Op.Alloca || (op === Op.Call && obstacleToJump(s, body[i]) !== null)) return true;
    if (op === Op.Intrinsic && body[i].intrinsic.name.startsWith("stack")) return true;
  }
  return false;
}

/** Lays out the frame and, for a callable function, defines its arguments. */
export function selectEntry(s: Selector): void {
  const { fn, source } = s;
  fn.hasStackPointer = source.blocks.some(({ body }) => movesStackPointer(s, body));
  if (fn.shader !== null) selectShaderEntry(s, fn.shader);
  if (!fn.isCallable) return;
  requireCopiesOnStack(s, source.signature);
  fn.frameRegister = fn.hasStackPointer ? FRAME_POINTER : STACK_POINTER;
  const words = source.arguments.map(({ type }) => wordsIn(type));
  const { homes, stackBytes } = layOutArguments(source.signature, words, s.features);
  fn.variablesOffset = alignUp(stackBytes, STACK_ALIGN);
  fn.scratchBytes = fn.variablesOffset + source.frameBytes + (source.frameAlign > STACK_ALIGN ? source.frameAlign : 0);
  source.arguments.forEach((argument, index) => {
    const byValue = (source.signature.parameters[index].flags & ParameterFlag.ByValue) !== 0;
    const parts = homes[index].map(({ register, offset }, word) => {
      if (register !== Operand.None) return s.inputAt(`argument ${index}.${word}`, register, 1);
      return byValue ? pointerIntoFrame(s, offset) : accessStack(s, fn.frameRegister, Operand.None, offset).dst;
    });
    s.define(argument, s.carry(argument, parts));
  });
}

function requireCopiesOnStack(s: Selector, { parameters }: Signature, call?: Value): void {
  for (const { flags, type } of parameters) {
    if ((flags & ParameterFlag.ByValue) !== 0 && type.space !== AddressSpace.Private)
      throw s.source.error(
        `a byval argument must be in address space 5, not ${type.space}, unless it is inlined`,
        call,
      );
  }
}

export function selectReturn(s: Selector, value: Value): void {
  const { fn, source } = s;
  if (fn.shader !== null) return selectShaderReturn(s, fn.shader, value);
  if (!fn.isCallable) return void s.effect("s_endpgm");
  const words = value.args.flatMap((result) => s.wordsOf(result));
  const pinned = new Pinned();
  fn.resultVgprs = Math.max(fn.resultVgprs, words.length);
  words.forEach((word, i) => pinned.use(s.vgpr(word), Operand.Vgpr0 + i));
  if (source.signature.convention === Convention.Gfx && (source.signature.resultFlags & ParameterFlag.InReg) !== 0) {
    throw s.unsupported("an inreg result of an amdgpu_gfx function", value);
  }
  const exit = s.effect("s_setpc_b64", Operand.None, RETURN_ADDRESS);
  exit.role = Role.Return;
  exit.pinned = pinned;
}

/** What an intrinsic without operands reads, in whatever way this function receives it; null if it is none of those. */
export function implicitInput(s: Selector, name: string): Ref | null {
  const { fn, source } = s;
  const axis = AXES.indexOf(name.slice(-1));
  if (name.startsWith("amdgcn.workgroup.id.") && s.features.hasArchitectedIds) return architectedId(s, axis);
  if (name === RING_POINTER) return fn.inputs.get(name) ?? null;
  if (name.startsWith("amdgcn.workitem.id.") && fn.shader !== null) return s.constant(0);
  if (name.startsWith("amdgcn.workitem.id.") && (fn.isCallable || s.features.hasPackedIds)) {
    const packed = packedId(s, axis);
    return axis === 0
      ? s.valu("v_and_b32", s.constant(0x3ff), packed)
      : s.valu("v_bfe_u32", packed, s.constant(10 * axis), s.constant(10));
  }
  if (source.isKernel) {
    if (name === "amdgcn.implicitarg.ptr") {
      source.usesHiddenArguments = true;
      const offset = s.pair(s.constant(layOutKernelArguments(source, fn.target).hiddenOffset), s.constant(0));
      return addWide(s, implicitInput(s, KERNEL_ARGUMENTS) as Ref, offset, true);
    }
    const input = findKernelInput(name);
    return input === undefined ? null : s.input(name, input.bank, input.size);
  }
  if (name === KERNEL_ARGUMENTS) {
    // As in LLVM, only a kernel has arguments in memory. But the bare ABI keeps the grid's sizes before them.
    return fn.target.abi === Abi.None ? implicitInput(s, GRID_CARRIER) : s.pair(s.constant(0), s.constant(0));
  }
  const row = IMPLICIT_ARGUMENTS.find((each) => each.name === name);
  if (row === undefined) return null;
  // A shader or an `amdgpu_gfx` function is given none of these.
  return source.signature.convention === Convention.C
    ? s.inputAt(name, row.register, row.size)
    : fn.join(Array.from({ length: row.size }, () => s.constant(0)));
}

/** The register that has all the work-item ids, with this axis among those that are filled in. */
function packedId(s: Selector, axis: number): Ref {
  if (s.fn.isCallable) return implicitInput(s, PACKED_IDS) as Ref;
  s.fn.enabledInputs |= (findKernelInput(`amdgcn.workitem.id.${AXES[axis]}`) as InputRow).flag;
  return s.input("amdgcn.workitem.id.x", Bank.Vector, 1);
}

/** The trap registers keep the work-group ids throughout: X in one, and Y and Z in the halves of another. */
function architectedId(s: Selector, axis: number): Ref {
  const TRAP_REGISTERS = 108;
  s.fn.enabledInputs |= (findKernelInput(`amdgcn.workgroup.id.${AXES[axis]}`) as InputRow).flag;
  if (axis === 0) return s.salu("s_mov_b32", TRAP_REGISTERS + 9);
  return s.salu(axis === 1 ? "s_and_b32" : "s_lshr_b32", TRAP_REGISTERS + 7, s.constant(axis === 1 ? 0xffff : 16));
}

function packedIds(s: Selector, wanted: (attribute: string) => boolean): Ref | null {
  const axes = AXES.filter((axis) => wanted(`amdgpu-no-workitem-id-${axis}`));
  if (axes.length === 0) return null;
  if (s.fn.shader !== null) return s.constant(0);
  if (s.fn.isCallable || s.features.hasPackedIds) return packedId(s, AXES.indexOf(axes[axes.length - 1]));
  return axes
    .map((axis) => {
      const id = implicitInput(s, `amdgcn.workitem.id.${axis}`) as Ref;
      return axis === "x" ? id : s.valu("v_lshlrev_b32", s.constant(10 * AXES.indexOf(axis)), id);
    })
    .reduce((all, id) => s.valu("v_or_b32", all, id));
}

function passImplicitArguments(s: Selector, callee: Func | null, pinned: Pinned): void {
  const wanted = (attribute: string): boolean =>
    !s.source.attributes.has(attribute) && callee?.attributes.has(attribute) !== true;
  const passesGrid = s.fn.target.abi === Abi.None && (s.source.isKernel || s.fn.isCallable);
  for (const { name, unwanted, register } of IMPLICIT_ARGUMENTS) {
    let ref: Ref | null = null;
    if (name === PACKED_IDS) ref = packedIds(s, wanted);
    else if (name === GRID_CARRIER && passesGrid) ref = implicitInput(s, KERNEL_ARGUMENTS);
    else if (wanted(unwanted)) ref = implicitInput(s, name);
    if (ref !== null) pinned.use(bankOfRegister(register) === Bank.Vector ? s.vgpr(ref) : s.sgpr(ref), register);
  }
}

function copyToStack(s: Selector, pointer: Ref, offset: number, bytes: number, align: number): void {
  for (let done = 0; done < bytes;) {
    const whole = align >= 4 && done + 4 <= bytes;
    const piece = accessStack(s, Operand.Zero, pointer, done, Operand.None, whole ? "dword" : "ubyte").dst;
    accessStack(s, STACK_POINTER, Operand.None, offset + done, piece, whole ? "dword" : "byte");
    done += whole ? 4 : 1;
  }
}

export function selectCall(s: Selector, call: Value): Ref {
  const { fn } = s;
  const { signature } = call;
  const [target, ...args] = call.args;
  if (!isCallable(signature.convention))
    throw s.source.error("only functions of the C, fast or amdgpu_gfx convention can be called", call);
  const callee = target.op === Op.Address && target.imm === 0 && target.symbol instanceof Func ? target.symbol : null;
  requireCopiesOnStack(s, signature, call);
  const { homes, resultWords } = layOutCall(s, call);
  const obstacle = obstacleToJump(s, call);
  if (obstacle !== null && (call.flags & Flag.MustTail) !== 0) throw s.unsupported(`a musttail call ${obstacle}`, call);

  const pinned = new Pinned();
  const inRegisters: [Ref, number][] = [];
  args.forEach((arg, index) => {
    const { flags, pointee, align } = signature.parameters[index];
    if ((flags & ParameterFlag.ByValue) !== 0 && pointee !== null)
      return copyToStack(s, s.ref(arg), homes[index][0].offset, pointee.size, align || pointee.align);
    s.wordsOf(arg).forEach((word, i) => {
      const { register, offset } = homes[index][i];
      if (register === Operand.None) accessStack(s, STACK_POINTER, Operand.None, offset, word);
      else inRegisters.push([word, register]);
    });
  });
  if (signature.convention === Convention.C) passImplicitArguments(s, callee, pinned);
  if (target.type.bits !== 64) throw s.unsupported("a call through a pointer that does not have 64 bits", call);
  const address = s.sgpr(s.ref(target));
  for (const [word, register] of inRegisters)
    pinned.use(bankOfRegister(register) === Bank.Vector ? s.vgpr(word) : s.sgpr(word), register);

  drain(s, Drain.BetweenFunctions);
  // What follows a jump is selected as after any call, and is dropped when the epilogue is added.
  const jump =
    obstacle === null
      ? s.effect("s_setpc_b64", Operand.None, TAIL_CALLEE)
      : s.effect("s_swappc_b64", RETURN_ADDRESS, address);
  if (obstacle === null) pinned.use(address, TAIL_CALLEE);
  else pinned.clobbers = clobberedBy(signature.convention, s.features);
  jump.role = obstacle === null ? Role.Return : Role.Call;
  jump.memory = Memory.All;
  jump.pinned = pinned;
  fn.hasClobbers = true;
  if (obstacle !== null) fn.overwritten.add(RETURN_ADDRESS).add(RETURN_ADDRESS + 1);
  fn.resultVgprs = Math.max(fn.resultVgprs, resultWords);
  fn.callees.add(callee?.name ?? null);
  fn.usesFlatScratch ||= s.features.hasFlat && callee?.attributes.has("amdgpu-no-flat-scratch-init") !== true;
  s.resetM0();

  let next = 0;
  const receive = (): Ref => {
    const word = fn.newRegister(Bank.Vector, 1);
    pinned.define(word, Operand.Vgpr0 + next++);
    return word;
  };
  const results = resultFields(call).map((field) => Array.from({ length: wordsIn(field) }, receive));
  return call.type.kind === Kind.Struct ? s.carryFields(call, results) : s.carry(call, results[0]);
}
