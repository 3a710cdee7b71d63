/** Selection of target intrinsics. One that is a single vector instruction is a row of a table. */
import { F16, F32, F64, type Type } from "../../../ir/types.ts";
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { AddressSpace } from "../../../support/address-space.ts";
import { Generation } from "../../../target/chips.ts";
import { Abi } from "../../../target/target.ts";
import { Bank, Memory, Pinned, type Ref } from "../machine.ts";
import { implicitInput } from "./calls.ts";
import { availableName, floatSource } from "./float.ts";
import { restoreStack, saveStack } from "./frame.ts";
import { drain, EVERY_COUNTER } from "./memory.ts";
import type { Selector } from "./selector.ts";

/** Intrinsic, then opcode. A `*` stands for the float format of the first operand. */
const PLAIN_ROWS = `
  div.fixup v_div_fixup_*   frexp.mant v_frexp_mant_*
  mbcnt.lo v_mbcnt_lo_u32_b32   mbcnt.hi v_mbcnt_hi_u32_b32`;

let plainOpcodes: Map<string, string> | undefined;

function plainOpcode(intrinsic: string): string | undefined {
  plainOpcodes ??= new Map(
    [...PLAIN_ROWS.matchAll(/(\S+) (\S+)/g)].map(([, name, opcode]) => [`amdgcn.${name}`, opcode]),
  );
  return plainOpcodes.get(intrinsic);
}

function formatName(type: Type): string {
  return `f${type.bits}`;
}

function floatTypeOf(type: OperandType): Type | null {
  return type === OperandType.F16 ? F16 : type === OperandType.F32 ? F32 : type === OperandType.F64 ? F64 : null;
}

function selectPlain(s: Selector, value: Value, pattern: string, format: Type = value.type): Ref {
  const name = availableName(s, pattern.replace("*", formatName(format)));
  const opcode = s.fn.set.find(name);
  if (opcode === undefined) throw s.unsupported(`llvm.${value.intrinsic.name}`, value);
  const [a, b, c] = value.args.slice(0, 3).map((arg, i) => {
    const type = floatTypeOf(opcode.sources[i]);
    return type === null ? s.ref(arg) : floatSource(s, arg, type, i);
  });
  return s.valu(name, a, b, c);
}

function immediate(s: Selector, value: Value, index: number): number {
  const arg = value.args[index];
  if (arg.op !== Op.Const)
    throw s.source.error(`operand ${index + 1} of llvm.${value.intrinsic.name} must be a constant`, value);
  return arg.imm;
}

export function selectIntrinsic(s: Selector, value: Value): Ref {
  const { name } = value.intrinsic;
  const { args } = value;
  const { fn } = s;
  const input = implicitInput(s, name);
  if (input !== null) return input;
  const plain = plainOpcode(name);
  if (plain !== undefined) return selectPlain(s, value, plain);
  switch (name) {
    case "skerry.aperture":
      return aperture(s, value);
    case "amdgcn.frexp.exp": {
      const format = args[0].type === F16 ? F16 : args[0].type.bits === 64 ? F64 : F32;
      return selectPlain(s, value, format === F16 ? "v_frexp_exp_i16_f16" : "v_frexp_exp_i32_*", format);
    }
    case "amdgcn.div.scale":
      return divideScale(s, value);
    case "amdgcn.div.fmas": {
      const condition = s.sgpr(s.ref(args[3]));
      const result = selectPlain(s, value, "v_div_fmas_*");
      s.block.body[s.block.body.length - 1].pinned = new Pinned().use(condition, Operand.Vcc);
      return result;
    }
    case "amdgcn.readfirstlane":
      return s.mapWords(s.ref(args[0]), (word) => (s.isVector(word) ? s.copy(Bank.Scalar, word) : word));
    case "amdgcn.readlane": {
      const lane = s.inline(s.ref(args[1]), OperandType.B32);
      const index = lane === Operand.None ? s.sgpr(s.ref(args[1])) : lane;
      return s.mapWords(
        s.ref(args[0]),
        (word) => s.effect("v_readlane_b32", fn.newRegister(Bank.Scalar, 1), s.vgpr(word), index).dst,
      );
    }
    case "amdgcn.ballot": {
      const mask = s.maskOp("s_and_b64", s.ref(args[0]), Operand.Exec);
      return value.type.bits === 32 ? fn.part(mask, 0) : fn.maskSize === 2 ? mask : s.pair(mask, s.constant(0));
    }
    case "amdgcn.s.barrier":
      drain(s, EVERY_COUNTER);
      s.effect("s_barrier").memory = Memory.All;
      return Operand.None;
    case "amdgcn.wave.barrier":
      drain(s, 0);
      return Operand.None;
    case "amdgcn.s.sendmsg":
    case "amdgcn.s.sendmsghalt":
      s.saluInto(Operand.M0, "s_mov_b32", s.ref(args[1]));
      s.effect(name === "amdgcn.s.sendmsg" ? "s_sendmsg" : "s_sendmsghalt").immediate = immediate(s, value, 0) & 0xffff;
      s.resetM0();
      return Operand.None;
    case "stacksave":
      return saveStack(s);
    case "stackrestore":
      restoreStack(s, s.ref(args[0]));
      return Operand.None;
    case "trap":
      return trap(s);
    case "debugtrap":
      if (fn.target.abi === Abi.Hsa) s.effect("s_trap").immediate = 3;
      return Operand.None;
    default:
      throw s.unsupported(`llvm.${name}`, value);
  }
}

function divideScale(s: Selector, value: Value): Ref {
  const numerator = s.ref(value.args[0]);
  const denominator = s.ref(value.args[1]);
  const scaled = immediate(s, value, 2) === 0 ? denominator : numerator;
  const instruction = s.vector(`v_div_scale_${formatName(value.type.fields[0])}`, scaled, denominator, numerator);
  return s.carryFields(value, [s.split(instruction.dst), s.split(instruction.dst2)]);
}

/** The upper word of the flat addresses of local or private memory. */
function aperture(s: Selector, value: Value): Ref {
  const { fn } = s;
  const local = immediate(s, value, 0) === AddressSpace.Local;
  if (!s.features.hasFlat) throw s.unsupported("a generic pointer to local or private memory", value);
  if (fn.target.generation >= Generation.Gfx9)
    return fn.part(s.salu("s_mov_b64", local ? Operand.SharedBase : Operand.PrivateBase), 1);
  const hidden = fn.target.abi === Abi.Hsa && fn.target.codeObjectVersion >= 5;
  const base = s.sgpr(implicitInput(s, hidden ? "amdgcn.implicitarg.ptr" : "amdgcn.queue.ptr") as Ref);
  const load = fn.instruction("s_load_dword", fn.newRegister(Bank.Scalar, 1), base);
  load.immediate = hidden ? (local ? 196 : 192) : local ? 64 : 68;
  return s.append(load).dst;
}

/** HSA's trap handler ends the queue; before gfx9 it must be told which. With no handler the wavefront just ends. */
function trap(s: Selector): Ref {
  const { abi, generation } = s.fn.target;
  if (abi !== Abi.Hsa) {
    s.effect("s_endpgm");
    return Operand.None;
  }
  if (generation < Generation.Gfx9)
    s.effect("s_mov_b64", Operand.Sgpr0, s.sgpr(implicitInput(s, "amdgcn.queue.ptr") as Ref));
  s.effect("s_trap").immediate = 2;
  return Operand.None;
}
