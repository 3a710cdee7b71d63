/**
 * Addresses in the stack. A kernel's frame is at zero. A function's starts with its stack arguments, where the stack
 * pointer was when it was called; its variables follow.
 */
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { STACK_ALIGN, STACK_POINTER } from "../calling-convention.ts";
import { Bank, type MachineInstruction, type Ref } from "../machine.ts";
import { STACK_OFFSETS, stackAccess, stackScale } from "../stack-access.ts";
import { vectorAdd } from "./integer.ts";
import type { Selector } from "./selector.ts";

function laneShift(s: Selector): Ref {
  return s.constant(Math.log2(stackScale(s.fn)));
}

/** The private pointer that is `offset` bytes into the frame. */
export function pointerIntoFrame(s: Selector, offset: number): Ref {
  const { frameRegister } = s.fn;
  if (frameRegister === Operand.Zero) return s.constant(offset);
  const base = s.remember("frame", () => s.salu("s_lshr_b32", frameRegister, laneShift(s)));
  return offset === 0 ? base : s.salu("s_add_i32", base, s.constant(offset));
}

/** The variables want more alignment than the stack has, so where they start is known only at run time. */
export function isRealigned(s: Selector): boolean {
  return s.fn.frameRegister !== Operand.Zero && s.source.frameAlign > STACK_ALIGN;
}

export function pointerToVariable(s: Selector, offset: number): Ref {
  const { variablesOffset } = s.fn;
  if (!isRealigned(s)) return pointerIntoFrame(s, variablesOffset + offset);
  const align = s.source.frameAlign;
  const start = s.remember("variables", () =>
    s.salu("s_and_b32", pointerIntoFrame(s, variablesOffset + align - 1), s.constant(-align)),
  );
  return offset === 0 ? start : s.salu("s_add_i32", start, s.constant(offset));
}

/** Loads a word, or with `data` stores it, at `pointer` plus `offset` from what the scalar register `base` marks. */
export function accessStack(
  s: Selector,
  base: number,
  pointer: Ref,
  offset: number,
  data: Ref = Operand.None,
  suffix = "dword",
): MachineInstruction {
  const { fn } = s;
  const excess = offset - (offset % STACK_OFFSETS);
  let scalar: Ref = base;
  let vector = pointer;
  if (excess > 0 && pointer !== Operand.None) vector = vectorAdd(s, pointer, s.constant(excess));
  else if (excess > 0) scalar = s.salu("s_add_i32", base, s.constant(excess * stackScale(fn)));
  const stores = data !== Operand.None;
  const access = stackAccess(
    fn,
    `${stores ? "store" : "load"}_${suffix}`,
    scalar,
    vector === Operand.None ? vector : s.vgpr(vector),
    offset - excess,
  );
  if (stores) access.src1 = s.vgpr(data);
  else access.dst = fn.newRegister(Bank.Vector, 1);
  access.ordered = stores;
  fn.usesScratch = true;
  return s.append(access);
}

export function saveStack(s: Selector): Ref {
  const read = s.saluInto(s.fn.newRegister(Bank.Scalar, 1), "s_lshr_b32", STACK_POINTER, laneShift(s));
  read.ordered = true;
  return read.dst;
}

export function restoreStack(s: Selector, pointer: Ref): void {
  s.saluInto(STACK_POINTER, "s_lshl_b32", pointer, laneShift(s));
}

/** The count is the greatest that any lane asks for; an earlier pass has seen to that. */
export function selectDynamicAlloca(s: Selector, alloca: Value): Ref {
  const roundUp = (value: Ref, align: number): Ref =>
    s.salu("s_and_b32", s.salu("s_add_i32", value, s.constant(align - 1)), s.constant(-align));
  const start = alloca.imm2 > STACK_ALIGN ? roundUp(saveStack(s), alloca.imm2) : saveStack(s);
  const bytes = s.salu("s_mul_i32", s.ref(alloca.args[0]), s.constant(alloca.imm));
  restoreStack(s, s.salu("s_add_i32", start, roundUp(bytes, STACK_ALIGN)));
  s.fn.dynamicStack = true;
  return start;
}
