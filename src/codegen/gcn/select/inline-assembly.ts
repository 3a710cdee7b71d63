/** Selection of inline assembly: its constraints become pinned operands. The text waits until they have registers. */
import { Op } from "../../../ir/ops.ts";
import { Kind, type Type, VOID } from "../../../ir/types.ts";
import type { InlineAssembly, Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { quoteSymbol } from "../../../support/symbol-name.ts";
import { bankOfRegister, FRAME_POINTER, RETURN_ADDRESS } from "../calling-convention.ts";
import { ANY_REGISTER, type AssemblyOperand, Bank, Pinned, type Ref, Role, sizeOf } from "../machine.ts";
import { type Selector, wordsIn } from "./selector.ts";

const SPECIAL_REGISTERS: Readonly<Record<string, readonly [number, number]>> = {
  vcc: [Operand.Vcc, 2],
  vcc_lo: [Operand.Vcc, 1],
  vcc_hi: [Operand.Vcc + 1, 1],
  m0: [Operand.M0, 1],
  exec: [Operand.Exec, 2],
  exec_lo: [Operand.Exec, 1],
  exec_hi: [Operand.Exec + 1, 1],
};
const MAX_WORDS = 16;

/** The first code and the count of the registers that `{v3}`, `{s[4:7]}` or `{vcc}` names; null for anything else. */
function namedRegisters(constraint: string): readonly [number, number] | null {
  const name = constraint.slice(1, -1).toLowerCase();
  const match = /^([vs])(?:gpr)?(?:(\d+)|\[(\d+)(?::(\d+))?\])$/.exec(name);
  if (match === null) return Object.hasOwn(SPECIAL_REGISTERS, name) ? SPECIAL_REGISTERS[name] : null;
  const first = Number(match[2] ?? match[3]);
  const count = Number(match[4] ?? first) - first + 1;
  if (count < 1 || first + count > (match[1] === "v" ? 256 : Operand.Vcc)) return null;
  return [(match[1] === "v" ? Operand.Vgpr0 : Operand.Sgpr0) + first, count];
}

/** The function has set it aside, but can do without it for a while. */
function isBorrowed({ fn }: Selector, register: number): boolean {
  // Only a callable function that moves the stack pointer has a use for the frame pointer.
  if (register === FRAME_POINTER) return fn.isCallable ? !fn.hasStackPointer : fn.hasStackPointer;
  return (fn.isCallable || fn.hasStackPointer) && (register === RETURN_ADDRESS || register === RETURN_ADDRESS + 1);
}

/** These, M0 and EXEC are never allocated, so values are copied to and from them. */
function isUnallocated(s: Selector, first: number, count: number): boolean {
  if (first >= Operand.M0) return first < Operand.Vgpr0;
  return count <= 2 && isBorrowed(s, first) && isBorrowed(s, first + count - 1);
}

class Statement {
  readonly pinned = new Pinned();
  readonly operands: AssemblyOperand[] = [];
  /** What gives each result once the statement has been appended. */
  readonly results: (() => Ref)[] = [];
  earlyClobber = false;

  constructor(
    private readonly s: Selector,
    private readonly value: Value,
  ) {}

  output(constraint: string, type: Type): void {
    const { s, pinned } = this;
    const [register, bank] = this.place(constraint.replace("&", ""));
    const size = type.bits === 1 && bank === Bank.Scalar ? s.fn.maskSize : this.wordsOf(type);
    this.earlyClobber ||= constraint.includes("&");
    if (isUnallocated(s, register, size)) {
      this.operands.push({ register, size });
      this.results.push(
        () => s.effect(size === 2 ? "s_mov_b64" : "s_mov_b32", s.fn.newRegister(bank, size), register).dst,
      );
      return;
    }
    const ref = s.fn.newRegister(bank, size);
    this.operands.push({ def: pinned.defs.length });
    pinned.define(ref, register);
    const isNumber = type.bits === 1 && bank === Bank.Vector;
    this.results.push(() =>
      isNumber ? s.valu("v_cmp_ne_u32", s.constant(0), s.valu("v_and_b32", s.constant(1), ref)) : ref,
    );
  }

  input(constraint: string, operand: Value): void {
    const { s, pinned } = this;
    if (
      /^([inABCIJ]|D[AB])|^[vs]+[in]$/.test(constraint.replace("^", "")) &&
      (operand.op === Op.Const || operand.op === Op.Address)
    ) {
      return void this.operands.push({ text: constantText(operand) });
    }
    const tied = /^\d+$/.test(constraint) ? this.operands.at(Number(constraint)) : undefined;
    const def = tied !== undefined && "def" in tied ? tied.def : -1;
    const [register, bank] =
      def < 0 ? this.place(constraint) : [pinned.defRegisters[def], s.fn.bankOf(pinned.defs[def])];
    this.wordsOf(operand.type);
    let ref = s.ref(operand);
    if (operand.type.bits === 1 && bank === Bank.Vector)
      ref = s.valu("v_cndmask_b32", s.constant(0), s.constant(1), ref);
    if (isUnallocated(s, register, sizeOf(ref))) {
      s.saluInto(register, sizeOf(ref) === 2 ? "s_mov_b64" : "s_mov_b32", ref);
      return void this.operands.push({ register, size: sizeOf(ref) });
    }
    if (def >= 0 && sizeOf(ref) !== sizeOf(pinned.defs[def]))
      throw s.source.error("tied operands of inline assembly differ in size", this.value);
    if (def >= 0 && register === ANY_REGISTER) pinned.ties.set(def, pinned.uses.length);
    this.operands.push({ use: pinned.uses.length });
    pinned.use(bank === Bank.Vector ? s.vgpr(ref) : s.sgpr(ref), register);
  }

  private wordsOf(type: Type): number {
    if (wordsIn(type) > MAX_WORDS)
      throw this.s.unsupported(`an inline assembly operand of more than ${MAX_WORDS} registers`, this.value);
    return wordsIn(type);
  }

  private place(constraint: string): [number, Bank] {
    const named = constraint.startsWith("{") ? namedRegisters(constraint) : null;
    if (named !== null) return [named[0], bankOfRegister(named[0])];
    if (/^(v|\^?VA)/.test(constraint)) return [ANY_REGISTER, Bank.Vector];
    if (/^[sr]/.test(constraint)) return [ANY_REGISTER, Bank.Scalar];
    throw this.s.unsupported(`the inline assembly constraint '${constraint}'`, this.value);
  }
}

function constantText({ op, type, imm, imm2, symbol }: Value): string {
  if (op === Op.Address) return `${quoteSymbol(symbol.name)}${imm > 0 ? "+" : ""}${imm || ""}`;
  if (imm >= -16 && imm <= 64 && (type.bits <= 32 || imm2 === imm >> 31)) return `${imm}`;
  const low = (imm >>> 0).toString(16);
  return type.bits <= 32 || imm2 === 0 ? `0x${low}` : `0x${(imm2 >>> 0).toString(16)}${low.padStart(8, "0")}`;
}

export function selectInlineAssembly(s: Selector, value: Value): Ref {
  const { text, constraints, sideEffects } = value.data as InlineAssembly;
  const types = value.type.kind === Kind.Struct ? value.type.fields : value.type === VOID ? [] : [value.type];
  const all = constraints.split(",").filter((constraint) => constraint !== "");
  const outputs = all.filter((constraint) => constraint.startsWith("="));
  const inputs = all.filter((constraint) => !/^[=~]/.test(constraint));
  if (all.some((constraint) => constraint.includes("*")))
    throw s.unsupported("a memory operand of inline assembly", value);
  if (outputs.length !== types.length || inputs.length !== value.args.length) {
    throw s.source.error("the constraints of the inline assembly do not match its operands", value);
  }
  const statement = new Statement(s, value);
  outputs.forEach((constraint, i) => statement.output(constraint.slice(1), types[i]));
  inputs.forEach((constraint, i) => statement.input(constraint, value.args[i]));
  const { pinned, operands } = statement;
  for (const [name] of constraints.matchAll(/\{[^}]*\}/g)) {
    const [first, count] = namedRegisters(name) ?? [0, 0];
    for (let code = first; code < first + count; code++) {
      s.fn.namedByAssembly.add(code);
      if (isBorrowed(s, code)) s.fn.overwritten.add(code);
    }
  }
  pinned.clobbers = all.flatMap((constraint) => {
    const [first, count] = (constraint.startsWith("~") ? namedRegisters(constraint.slice(1)) : null) ?? [0, 0];
    return isUnallocated(s, first, count) ? [] : Array.from({ length: count }, (_, k) => first + k);
  });

  // As an `s_add_u32` it shows that it may write SCC.
  const instruction = s.append(s.fn.instruction("s_add_u32"));
  instruction.role = Role.Assembly;
  instruction.pinned = pinned;
  instruction.assembly = { text, operands, origin: value };
  instruction.earlyClobber = statement.earlyClobber;
  const namesM0 = /\{m0\}/i.test(constraints);
  instruction.ordered = sideEffects || types.length === 0 || namesM0 || constraints.includes("~{memory}");
  s.fn.hasClobbers = true;
  const results = statement.results.map((result) => result());
  if (namesM0) s.resetM0();
  if (value.type.kind === Kind.Struct)
    return s.carryFields(
      value,
      results.map((ref) => s.split(ref)),
    );
  return results[0] ?? Operand.None;
}
