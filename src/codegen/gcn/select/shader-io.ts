/** Selection of what goes in and out of a shader: arguments, results, interpolation and exports. */
import { type Func, ParameterFlag } from "../../../ir/module.ts";
import { Op } from "../../../ir/ops.ts";
import { F32, VOID } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Format } from "../../../isa/gcn/opcode.ts";
import { piecesOf, wordsOfPiece } from "../../../passes/lower/abi-words.ts";
import { Generation } from "../../../target/chips.ts";
import { Abi } from "../../../target/target.ts";
import { Bank, Drain, type MachineInstruction, Pinned, type Ref, Role } from "../machine.ts";
import {
  type Lanes,
  LIVE_MASK,
  loadExec,
  placeScalarInputs,
  RING_POINTER,
  type Shader,
  standIn,
} from "../shader-entry.ts";
import { finishGds } from "./memory-model.ts";
import { type Selector, wordsIn } from "./selector.ts";

const COLOUR_TARGET = 0;
const DEPTH_TARGET = 8;
const NULL_TARGET = 9;
/** Operand codes: `ttmp8`, and `src_pops_exiting_wave_id`. */
const WAVE_INFO = 116;
const EXITING_WAVE_ID = 239;
/** `v_interp_mov_f32` reads the first vertex's value. */
const FIRST_VERTEX = 2;
/** The wait pass sees to the loads of attributes. */
const NO_EXPORT_WAIT = 7;
/** How far back to look for an M0 that is still right. */
const M0_REACH = 64;

/** The bank of each returned word: floats of up to 32 bits go in VGPRs, and all else in SGPRs. */
function resultBanks(s: Selector): Bank[] {
  const { result } = s.source.signature;
  return (result === VOID ? [] : piecesOf(result)).flatMap((piece) => {
    const bank = piece.element.isFloat && piece.element.bits <= F32.bits ? Bank.Vector : Bank.Scalar;
    return new Array<Bank>(wordsOfPiece(s.features, piece)).fill(bank);
  });
}

export function selectShaderEntry(s: Selector, shader: Shader): void {
  const { fn, source } = s;
  if (fn.target.abi === Abi.Hsa) throw source.error("a shader cannot be compiled for amdhsa: use mesa3d or amdpal");
  if (fn.target.abi === Abi.Mesa) s.input(RING_POINTER, Bank.Scalar, 2);
  source.arguments.forEach((argument, index) => {
    const bank = (source.signature.parameters[index].flags & ParameterFlag.InReg) !== 0 ? Bank.Scalar : Bank.Vector;
    const words = Array.from({ length: wordsIn(argument.type) }, (_, i) => s.input(`argument ${index}.${i}`, bank, 1));
    shader.arguments.push(words);
    s.define(argument, s.carry(argument, words));
  });
  placeScalarInputs(fn, shader, resultBanks(s).filter((bank) => bank === Bank.Scalar).length);
}

export function keepsQuadsToTheEnd(fn: Func): boolean {
  return fn.attributes.has("amdgpu-ps-wqm-outputs");
}

/** The first active lane may be one that was killed, and is on again only to fill its quad. */
function readLiveLane(s: Selector, word: Ref, live: Ref): Ref {
  const { fn } = s;
  const lane = fn.newRegister(Bank.Scalar, 1);
  s.saluInto(lane, fn.maskOpcode("s_ff1_i32_b64"), live, Operand.None).ordered = true;
  return s.append(fn.instruction("v_readlane_b32", fn.newRegister(Bank.Scalar, 1), word, lane)).dst;
}

export function selectShaderReturn(s: Selector, shader: Shader, value: Value): void {
  const { fn } = s;
  const banks = resultBanks(s);
  if (banks.length === 0) return void s.effect("s_endpgm");
  const live = keepsQuadsToTheEnd(s.source) ? fn.inputs.get(LIVE_MASK) : undefined;
  const pinned = new Pinned();
  const next = [Operand.Sgpr0, Operand.Vgpr0];
  for (const result of value.args) {
    s.wordsOf(result).forEach((word, i) => {
      const register = next[banks[i]]++;
      if ((result.op === Op.Tuple && result.args.length === banks.length ? result.args[i] : result).op === Op.Undef)
        return;
      if (banks[i] === Bank.Vector) return void pinned.use(s.vgpr(word), register);
      pinned.use(
        live !== undefined && s.isVector(word) ? readLiveLane(s, word, live) : s.sgpr(word),
        standIn(fn, shader, register),
      );
      if (standIn(fn, shader, register) !== register) shader.movesOut.push([standIn(fn, shader, register), register]);
    });
  }
  // The code that follows knows nothing of what is outstanding, and expects only the live lanes.
  const exit =
    live === undefined ? s.append(fn.pseudo(Role.Wait)) : s.effect(fn.maskOpcode("s_mov_b64"), Operand.Exec, live);
  exit.ordered = true;
  exit.drain = Drain.Everything;
  exit.pinned = pinned;
}

/** Null when it is none of these intrinsics. */
export function selectShaderIo(s: Selector, value: Value): Ref | null {
  switch (value.intrinsic.name) {
    case "amdgcn.interp.mov": {
      const move = interpolate(s, value, "v_interp_mov_f32", 1, Operand.None);
      move.immediate2 = s.immediate(value, 0) & 3;
      return move.dst;
    }
    case "amdgcn.interp.p1": {
      const first = interpolate(s, value, "v_interp_p1_f32", 1, vectorOperand(s, value, 0));
      // With half the banks it runs in two steps, and reads its source in both.
      first.earlyClobber = s.features.ldsBanks === 16;
      return first.dst;
    }
    case "amdgcn.interp.p2": {
      const second = interpolate(
        s,
        value,
        "v_interp_p2_f32",
        2,
        vectorOperand(s, value, 1),
        vectorOperand(s, value, 0),
      );
      second.tied = 2;
      return second.dst;
    }
    case "amdgcn.interp.p1.f16": {
      const i = vectorOperand(s, value, 0);
      if (s.features.ldsBanks !== 16) return interpolate(s, value, "v_interp_p1ll_f16", 1, i).dst;
      const base = interpolate(s, value, "v_interp_mov_f32", 1, Operand.None);
      base.immediate2 = FIRST_VERTEX;
      return interpolate(s, value, "v_interp_p1lv_f16", 1, i, base.dst).dst;
    }
    case "amdgcn.interp.p2.f16":
      return interpolate(
        s,
        value,
        s.fn.set.find("v_interp_p2_legacy_f16")?.name ?? "v_interp_p2_f16",
        2,
        vectorOperand(s, value, 1),
        vectorOperand(s, value, 0),
      ).dst;
    case "amdgcn.lds.param.load":
    case "amdgcn.lds.direct.load":
      return loadAttribute(s, value);
    case "amdgcn.interp.inreg.p10":
    case "amdgcn.interp.inreg.p2":
    case "amdgcn.interp.inreg.p10.f16":
    case "amdgcn.interp.inreg.p2.f16":
    case "amdgcn.interp.p10.rtz.f16":
    case "amdgcn.interp.p2.rtz.f16":
      return interpolateInRegisters(s, value);
    case "amdgcn.ds.ordered.add":
    case "amdgcn.ds.ordered.swap":
      return countInOrder(s, value);
    case "amdgcn.wave.id":
      if (!s.features.hasArchitectedIds) return null;
      return s.salu("s_bfe_u32", WAVE_INFO, s.constant((5 << 16) | 25));
    case "amdgcn.pops.exiting.wave.id":
      if (s.fn.target.generation < Generation.Gfx9 || s.fn.target.generation >= Generation.Gfx11) return null;
      return s.effect("s_mov_b32", s.fn.newRegister(Bank.Scalar, 1), EXITING_WAVE_ID).dst;
    case "amdgcn.reloc.constant": {
      const move = s.append(s.fn.instruction("s_mov_b32", s.fn.newRegister(Bank.Scalar, 1), Operand.Literal));
      move.symbol = { name: value.intrinsic.symbol as string, kind: "abs32_lo", addend: 0 };
      return move.dst;
    }
    case "amdgcn.exp":
    case "amdgcn.exp.row":
      return selectExport(s, value, 4);
    case "amdgcn.exp.compr":
      return selectExport(s, value, 2);
    case "amdgcn.init.exec":
    case "amdgcn.init.exec.from.input":
      return initialiseExec(s, value);
    default:
      return null;
  }
}

function vectorOperand(s: Selector, value: Value, index: number): Ref {
  if (index >= value.args.length || wordsIn(value.args[index].type) !== 1) {
    throw s.source.error(`operand ${index + 1} of llvm.${value.intrinsic.name} must be one word`, value);
  }
  return s.vgpr(s.ref(value.args[index]));
}

function setM0(s: Selector, ref: Ref): void {
  const source = s.sgpr(ref);
  const last = s.block.body.slice(-M0_REACH).findLast(({ dst, role }) => dst === Operand.M0 || role !== Role.Real);
  if (last?.dst !== Operand.M0 || last.src0 !== source) s.saluInto(Operand.M0, "s_mov_b32", source);
}

/** The channel is operand `at`, and the attribute the next. */
function attributeOf(s: Selector, value: Value, at: number): number {
  const [index, number] = [s.immediate(value, at), s.immediate(value, at + 1)];
  if (index >>> 0 > 3 || number >>> 0 > 63)
    throw s.source.error("there are 64 attributes, of four channels each", value);
  return 4 * number + index;
}

/** The last operand says where the primitive's values are in LDS. */
function interpolate(
  s: Selector,
  value: Value,
  name: string,
  at: number,
  weight: Ref,
  addend: Ref = Operand.None,
): MachineInstruction {
  // gfx11 has given one of these names to an instruction that takes its values from registers.
  if (s.require(name, value).format === Format.Vinterp) throw s.unsupported(`llvm.${value.intrinsic.name}`, value);
  const instruction = s.fn.instruction(name, s.fn.newRegister(Bank.Vector, 1), Operand.None, weight);
  instruction.src2 = addend;
  instruction.immediate = attributeOf(s, value, at);
  if (name.endsWith("f16") && s.immediate(value, at + 2) !== 0) instruction.modifiers = Modifier.High;
  setM0(s, s.ref(value.args[value.args.length - 1]));
  s.append(instruction);
  s.resetM0();
  return instruction;
}

/** From gfx11 on, a quad loads an attribute's three values into its first three lanes. Its wait fields stay at their safest. */
function loadAttribute(s: Selector, value: Value): Ref {
  const name = value.intrinsic.name.slice("amdgcn.".length).replaceAll(".", "_");
  s.require(name, value);
  const load = s.fn.instruction(name, s.fn.newRegister(Bank.Vector, 1));
  if (name === "lds_param_load") load.immediate = attributeOf(s, value, 0);
  setM0(s, s.ref(value.args[value.args.length - 1]));
  return s.append(load).dst;
}

function interpolateInRegisters(s: Selector, value: Value): Ref {
  const parts = value.intrinsic.name.split(".");
  const isFirst = parts.includes("p10");
  const halves = parts.includes("f16");
  const name = `v_interp_${isFirst ? "p10" : "p2"}${parts.includes("rtz") ? "_rtz" : ""}${halves ? "_f16" : ""}_f32`;
  if (s.require(name, value).format !== Format.Vinterp) throw s.unsupported(`llvm.${value.intrinsic.name}`, value);
  const [values, weight, addend] = [0, 1, 2].map((index) => vectorOperand(s, value, index));
  const instruction = s.append(s.fn.instruction(name, s.fn.newRegister(Bank.Vector, 1), values, weight));
  instruction.src2 = addend;
  instruction.immediate2 = NO_EXPORT_WAIT;
  if (halves && s.immediate(value, 3) !== 0) instruction.opSel = isFirst ? 5 : 1;
  return instruction.dst;
}

function selectExport(s: Selector, value: Value, registers: number): Ref {
  const hasMaskBits = s.fn.target.generation < Generation.Gfx11;
  const byRow = value.intrinsic.name === "amdgcn.exp.row";
  if (hasMaskBits ? byRow : registers === 2) throw s.unsupported(`llvm.${value.intrinsic.name}`, value);
  const instruction = s.fn.instruction("exp");
  instruction.selector = s.bitField(value, 0, 6);
  instruction.dmask = s.immediate(value, 1) & 15;
  if (registers === 2) instruction.modifiers = Modifier.Compressed;
  if (s.immediate(value, 2 + registers) !== 0) instruction.modifiers |= Modifier.Done;
  if (hasMaskBits && s.immediate(value, 3 + registers) !== 0) instruction.modifiers |= Modifier.ValidMask;
  if (byRow) instruction.modifiers |= Modifier.RowEnable;
  if (byRow) setM0(s, s.ref(value.args[value.args.length - 1]));
  for (let i = 0; i < registers; i++) {
    const channels = registers === 2 ? 3 << (2 * i) : 1 << i;
    if ((instruction.dmask & channels) === 0) continue;
    // Assembly has no way to enable half of a pair.
    instruction.dmask |= channels;
    instruction.setSource(i, vectorOperand(s, value, 2 + i));
  }
  instruction.ordered = true;
  s.append(instruction);
  return Operand.None;
}

/** The hardware waits for a pixel shader's last export, which says what pixels are left. RDNA waits only if it expects one. */
export function exportNothing(s: Selector): void {
  const { generation } = s.fn.target;
  const stated = (name: string, usual: number): boolean => Number(s.source.attributes.get(name) ?? usual) !== 0;
  const colour = stated("amdgpu-color-export", 1);
  if (generation >= Generation.Gfx10 && !colour && !stated("amdgpu-depth-export", 0)) return;
  s.maskOp("s_mov_b64", s.constantMask(false), Operand.None, Operand.Exec);
  const instruction = s.effect("exp");
  const hasNull = generation < Generation.Gfx11;
  instruction.selector = hasNull ? NULL_TARGET : colour ? COLOUR_TARGET : DEPTH_TARGET;
  instruction.modifiers = Modifier.Done | (hasNull ? Modifier.ValidMask : 0);
}

/** One of GDS's counters, which wavefronts reach in the order of their launch. The offset field holds the controls. */
function countInOrder(s: Selector, value: Value): Ref {
  const { fn } = s;
  const { generation } = fn.target;
  const [index, releases, isDone] = [5, 6, 7].map((operand) => s.immediate(value, operand));
  const words = generation >= Generation.Gfx10 ? (index >> 24) & 15 : 1;
  const stage = ["cs", "ps", "vs", "gs"].indexOf(fn.shader?.stage ?? "cs");
  const allowed = generation >= Generation.Gfx10 ? 0x0f00003f : 0x3f;
  if ((index & ~allowed) !== 0 || words < 1 || words > 4 || isDone > releases || stage < 0) {
    throw s.unsupported(`llvm.${value.intrinsic.name} with these controls, in this stage,`, value);
  }
  s.require("ds_ordered_count", value);
  const data = vectorOperand(s, value, 1);
  s.saluInto(Operand.M0, "s_mov_b32", s.ref(value.args[0]));
  const count = s.effect("ds_ordered_count", fn.newRegister(Bank.Vector, 1), data);
  const swaps = Number(value.intrinsic.name.endsWith("swap"));
  const controls =
    releases | (isDone << 1) | (generation < Generation.Gfx11 ? stage << 2 : 0) | (swaps << 4) | ((words - 1) << 6);
  count.immediate = (controls << 8) | ((index & 0x3f) << 2);
  count.modifiers = Modifier.Gds;
  finishGds(s);
  s.resetM0();
  return count.dst;
}

/** It counts from the start of its block, where `../quad-mode.ts` has put it. */
function initialiseExec(s: Selector, value: Value): Ref {
  const { fn } = s;
  const { shader } = fn;
  if (shader === null) throw s.unsupported(`llvm.${value.intrinsic.name} outside a shader`, value);
  const lanes: Lanes =
    value.intrinsic.name === "amdgcn.init.exec"
      ? { words: [s.immediate(value, 0), value.args[0].imm2] }
      : { shift: s.immediate(value, 1), argument: s.ref(value.args[0]) };
  const argument = "argument" in lanes ? lanes.argument : Operand.None;
  if (argument !== Operand.None && !shader.arrivals.has(argument))
    throw s.source.error("the count of lanes must be an inreg argument", value);
  if (s.current.index === 0) shader.initialExec = lanes;
  else for (const each of loadExec(fn, lanes, argument, fn.newRegister(Bank.Scalar, 1))) s.append(each).ordered = true;
  return Operand.None;
}
