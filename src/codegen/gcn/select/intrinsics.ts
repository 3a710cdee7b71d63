/** Selection of target intrinsics: those of the table, and the few that need more than a row. */
import { resourceForm } from "../../../ir/resource-forms.ts";
import { F16, F32, F64, type Type } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Immediate, OperandType } from "../../../isa/gcn/opcode.ts";
import { registersOfType } from "../../../isa/gcn/operands.ts";
import { AddressSpace } from "../../../support/address-space.ts";
import { remembered } from "../../../support/remembered.ts";
import { Generation } from "../../../target/chips.ts";
import { Abi } from "../../../target/target.ts";
import { Bank, Memory, Pinned, type Ref } from "../machine.ts";
import { selectBuffer, selectGlobalLoadToLds, selectScalarBufferLoad } from "./buffers.ts";
import { implicitInput } from "./calls.ts";
import { availableName, floatSource } from "./float.ts";
import { restoreStack, saveStack } from "./frame.ts";
import { selectImage, selectRayTest } from "./images.ts";
import { intrinsicRow } from "./intrinsic-table.ts";
import { selectLaneMode } from "./lane-modes.ts";
import { selectLaneIntrinsic } from "./lanes.ts";
import { selectMatrixIntrinsic } from "./matrix.ts";
import { drain, finishGds, selectBarrier } from "./memory-model.ts";
import { selectRdnaIntrinsic } from "./rdna-intrinsics.ts";
import type { Selector } from "./selector.ts";
import { selectShaderIo } from "./shader-io.ts";

const GET_REALTIME = 131;
const SHADER_CYCLES = 29;
const LARGEST_F32 = 0x7f7fffff;
const LARGEST_F64_HIGH = 0x7fefffff;

export function selectIntrinsic(s: Selector, value: Value): Ref {
  const { name } = value.intrinsic;
  const form = resourceForm(value.intrinsic);
  if (form !== null) return form.kind === "buffer" ? selectBuffer(s, value, form) : selectImage(s, value, form);
  const special = selectSpecial(s, value);
  if (special !== null) return special;
  const row = intrinsicRow(name);
  if (row !== undefined) return row.ordered ? selectOrdered(s, value, row.opcode) : selectVector(s, value, row.opcode);
  const found =
    implicitInput(s, name) ??
    selectLaneIntrinsic(s, value) ??
    selectMatrixIntrinsic(s, value) ??
    selectShaderIo(s, value) ??
    selectLaneMode(s, value) ??
    selectRdnaIntrinsic(s, value);
  if (found !== null) return found;
  if (name.startsWith("amdgcn.ds.gws.")) return syncWaves(s, value);
  throw s.unsupported(`llvm.${name}`, value);
}

function floatTypeOf(type: OperandType): Type | null {
  return type === OperandType.F16 ? F16 : type === OperandType.F32 ? F32 : type === OperandType.F64 ? F64 : null;
}

/** The width of the floats that it works on. Where its result is no float, `imm` has it, or the operand's own type. */
function floatBits({ type, imm, args }: Value): number {
  return type.isFloat ? type.bits : imm !== 0 ? imm : args[0].type.bits;
}

/** By pattern: the names for half, float and double. */
const namesByFormat = new Map<string, readonly string[]>();

function spellOut(pattern: string): string[] {
  return ["f16", "f32", "f64"].map((format) => pattern.replace("*", format).replace("exp_i32_f16", "exp_i16_f16"));
}

function selectVector(s: Selector, value: Value, pattern: string): Ref {
  if (pattern.startsWith("v_dot")) return selectDot(s, value, pattern);
  const name = availableName(s, remembered(namesByFormat, pattern, spellOut)[Math.min(floatBits(value) >> 5, 2)]);
  const { sources } = s.require(name, value);
  const operands = [Operand.None, Operand.None, Operand.None] as Ref[];
  for (let i = 0; i < 3 && i < value.args.length; i++) {
    const type = floatTypeOf(sources[i]);
    if (type !== null) operands[i] = floatSource(s, value.args[i], type, i);
    else operands[i] = sources[i] === OperandType.B128 ? s.vgpr(s.ref(value.args[i])) : s.ref(value.args[i]);
  }
  return s.valu(name, operands[0], operands[1], operands[2]);
}

function selectDot(s: Selector, value: Value, plain: string): Ref {
  // From gfx11 on, one opcode serves signed and mixed operands.
  const mixed = plain.replace(/_i([48])$/, "_iu$1");
  const isMixed = mixed !== plain && s.fn.set.find(mixed) !== undefined;
  const { name } = s.require(isMixed ? mixed : plain, value);
  // What an inline constant puts in a packed operand's upper half differs between generations.
  const [a, b, c] = value.args.slice(0, 3).map((arg) => s.vgpr(s.ref(arg)));
  if (isMixed) s.neg = 0b011;
  if (value.args.length > 3 && s.immediate(value, 3) !== 0) s.modifiers = Modifier.Clamp;
  return s.valu(name, a, b, c);
}

function selectOrdered(s: Selector, value: Value, name: string): Ref {
  const { fn } = s;
  const { results, immediate } = s.require(name, value);
  const size = registersOfType(fn.set, results[0] ?? OperandType.None);
  const source = value.args.length > 1 ? s.sgpr(s.ref(value.args[1])) : Operand.None;
  const instruction = s.effect(name, size === 0 ? Operand.None : fn.newRegister(Bank.Scalar, size), source);
  const bits = name.startsWith("s_sendmsg_rtn") ? 8 : 16;
  if (value.args.length > 0 && immediate !== Immediate.None) instruction.immediate = s.bitField(value, 0, bits);
  return instruction.dst;
}

/** Null when it is none of these. */
function selectSpecial(s: Selector, value: Value): Ref | null {
  const { name } = value.intrinsic;
  const { args } = value;
  const { fn } = s;
  switch (name) {
    case "skerry.aperture":
      return aperture(s, value);
    case "amdgcn.s.buffer.load":
      return selectScalarBufferLoad(s, value);
    case "amdgcn.image.bvh.intersect.ray":
      return selectRayTest(s, value);
    case "amdgcn.global.load.lds":
      return selectGlobalLoadToLds(s, value);
    case "amdgcn.div.scale":
      return divideScale(s, value);
    case "amdgcn.div.fmas": {
      const condition = s.sgpr(s.ref(args[3]));
      const result = selectVector(s, value, "v_div_fmas_*");
      s.block.body[s.block.body.length - 1].pinned = new Pinned().use(condition, Operand.Vcc);
      return result;
    }
    case "amdgcn.rsq.clamp":
      return fn.set.find("v_rsq_clamp_f32") === undefined ? clampedInverseRoot(s, value) : null;
    case "amdgcn.s.barrier":
      selectBarrier(s);
      return Operand.None;
    case "amdgcn.wave.barrier":
    case "amdgcn.sched.barrier":
    case "amdgcn.sched.group.barrier":
    case "amdgcn.unreachable":
      drain(s, 0);
      return Operand.None;
    case "amdgcn.s.sendmsg":
    case "amdgcn.s.sendmsghalt":
    case "amdgcn.s.ttracedata": {
      s.saluInto(Operand.M0, "s_mov_b32", s.ref(args[args.length - 1]));
      const message = s.effect(`s_${name.slice("amdgcn.s.".length)}`);
      if (args.length === 2) message.immediate = s.bitField(value, 0, 16);
      s.resetM0();
      return Operand.None;
    }
    case "amdgcn.ds.append":
    case "amdgcn.ds.consume": {
      s.saluInto(Operand.M0, "s_mov_b32", s.ref(args[0]));
      const counter = s.effect(
        name === "amdgcn.ds.append" ? "ds_append" : "ds_consume",
        fn.newRegister(Bank.Vector, 1),
      );
      counter.memory = Memory.Local;
      s.resetM0();
      return counter.dst;
    }
    case "amdgcn.s.bitreplicate":
      return s.salu(s.require("s_bitreplicate_b64_b32", value).name, s.ref(args[0]));
    case "amdgcn.s.quadmask":
    case "amdgcn.s.wqm":
      return s.salu(`s_${name.slice("amdgcn.s.".length)}_b${value.type.bits}`, s.ref(args[0]));
    case "amdgcn.s.sendmsg.rtn":
      return selectOrdered(s, value, `s_sendmsg_rtn_b${value.type.bits}`);
    case "readcyclecounter":
      if (fn.set.find("s_memtime") === undefined) return s.pair(shaderCycles(s), s.constant(0));
      return selectOrdered(s, value, "s_memtime");
    case "readsteadycounter":
      if (fn.set.find("s_sendmsg_rtn_b64") !== undefined) {
        return Object.assign(s.effect("s_sendmsg_rtn_b64", fn.newRegister(Bank.Scalar, 2)), { immediate: GET_REALTIME })
          .dst;
      }
      // LangRef asks for zero where there is no such counter.
      return fn.set.find("s_memrealtime") === undefined
        ? s.pair(s.constant(0), s.constant(0))
        : selectOrdered(s, value, "s_memrealtime");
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
      return null;
  }
}

/**
 * Global wave sync. M0 names the resource in its upper half, and a wait must follow at once. Before gfx9 the hardware
 * does not replay one that a context switch has dropped, which would take a loop that no test here could check.
 */
function syncWaves(s: Selector, value: Value): Ref {
  const { args, intrinsic } = value;
  const { name } = s.require(intrinsic.name.slice("amdgcn.".length).replaceAll(".", "_"), value);
  if (s.fn.target.generation < Generation.Gfx9) throw s.unsupported(`llvm.${intrinsic.name}`, value);
  const data = args.length > 1 ? s.vgpr(s.ref(args[0])) : Operand.None;
  s.saluInto(Operand.M0, "s_lshl_b32", s.ref(args[args.length - 1]), s.constant(16));
  const sync = s.effect(name, Operand.None, data);
  sync.modifiers = Modifier.Gds;
  sync.memory = Memory.All;
  finishGds(s);
  s.resetM0();
  return Operand.None;
}

/** From gfx11 on the clock is a hardware register, of which every such chip has the low twenty bits. */
function shaderCycles(s: Selector): Ref {
  const read = s.effect("s_getreg_b32", s.fn.newRegister(Bank.Scalar, 1));
  read.immediate = (19 << 11) | SHADER_CYCLES;
  return read.dst;
}

function clampedInverseRoot(s: Selector, value: Value): Ref {
  const format = `f${value.type.bits}`;
  const largest = (sign: number): Ref =>
    value.type === F64 ? s.pair(s.constant(-1), s.constant(LARGEST_F64_HIGH | sign)) : s.constant(LARGEST_F32 | sign);
  const below = s.valu(`v_min_${format}`, largest(0), selectVector(s, value, "v_rsq_*"));
  return s.valu(`v_max_${format}`, largest(1 << 31), below);
}

function divideScale(s: Selector, value: Value): Ref {
  const numerator = s.ref(value.args[0]);
  const denominator = s.ref(value.args[1]);
  const scaled = s.immediate(value, 2) === 0 ? denominator : numerator;
  const instruction = s.vector(
    value.type.fields[0] === F64 ? "v_div_scale_f64" : "v_div_scale_f32",
    scaled,
    denominator,
    numerator,
  );
  return s.carryFields(value, [s.split(instruction.dst), s.split(instruction.dst2)]);
}

/** The upper word of the flat addresses of local or private memory. */
function aperture(s: Selector, value: Value): Ref {
  const { fn } = s;
  const local = s.immediate(value, 0) === AddressSpace.Local;
  // A shader is told neither where its scratch memory is among flat addresses, nor where the queue is.
  if (fn.shader !== null && !(local && s.features.hasApertureRegisters))
    throw s.unsupported(`a shader's generic pointer to ${local ? "local" : "private"} memory`, value);
  if (!local && fn.target.abi === Abi.None && !s.features.hasArchitectedScratch) {
    throw s.unsupported("in the bare ABI, which has no flat scratch, a generic pointer to private memory", value);
  }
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
