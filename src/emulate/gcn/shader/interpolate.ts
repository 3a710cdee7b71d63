/** The interpolation instructions. Attributes come from the launch, not through LDS, but M0 must still say where they are. */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { PRIMITIVE_MASK } from "../../../launch/shader/invocations.ts";
import { fma32, fmaRounded } from "../../../support/float-exact.ts";
import { f16FromBits, f16ToBits, f32FromBits, f32ToBits, HALF, Rounding, SINGLE } from "../../../support/float.ts";
import { flush } from "../alu/lane-loop.ts";
import { Queue } from "../checks/counters.ts";
import type { RegisterUse } from "../checks/registers.ts";
import { notEmulated } from "../machine.ts";
import { type Action, vgprPlace } from "../wave.ts";
import { exportsOf } from "./exports.ts";

const OUTPUT_SCALES = [1, 2, 4, 0.5];

export function compileInterpolation(instruction: Instruction): Action {
  const { opcode, dst, src1, src2, immediate, immediate2, modifiers, abs, neg, omod, opSel } = instruction;
  const { name } = opcode;
  const isSecond = name.includes("_p2_");
  const isHalf = name.endsWith("_f16");
  const half = (word: number): number => f16FromBits((modifiers & Modifier.High ? word >>> 16 : word) & 0xffff);
  const parameter = isHalf ? half : f32FromBits;
  const signed = (value: number, source: number): number =>
    ((abs >> source) & 1 ? Math.abs(value) : value) * ((neg >> source) & 1 ? -1 : 1);
  const modified = (value: number): number => {
    const scaled = value * OUTPUT_SCALES[omod];
    return modifiers & Modifier.Clamp ? Math.min(Math.max(scaled || 0, 0), 1) : scaled;
  };

  return (wave) => {
    const { words, floats, lanes, machine } = wave;
    const { origin, across, down } = exportsOf(wave, "interpolate").invocations.attribute(immediate >> 2);
    if (words[Operand.M0] !== PRIMITIVE_MASK) machine.breakRule("m0 does not hold the primitive mask");
    const channel = immediate & 3;
    wave.listActiveLanes();
    for (const lane of lanes.subarray(0, wave.laneCount)) {
      const to = vgprPlace(dst) + lane;
      if (name === "v_interp_mov_f32") {
        words[to] = [across, down, origin, origin][immediate2 & 3][channel];
        continue;
      }
      const slope = parameter((isSecond ? down : across)[channel]);
      const weight = signed(floats[vgprPlace(src1) + lane], 1);
      const third = words[vgprPlace(isHalf ? src2 : dst) + lane];
      const fromRegister = isSecond || name.includes("p1lv");
      const start = fromRegister ? signed((isSecond ? f32FromBits : half)(third), 2) : parameter(origin[channel]);
      if (!(isSecond && isHalf)) {
        words[to] = f32ToBits(flush(modified(fma32(slope, weight, start)), wave.leastResult32));
        continue;
      }
      const bits = f16ToBits(modified(fmaRounded(HALF, slope, weight, start, Rounding.NearestEven)));
      if (name.includes("legacy")) words[to] = bits;
      else words[to] = opSel & 8 ? (words[to] & 0xffff) | (bits << 16) : (words[to] & ~0xffff) | bits;
    }
  };
}

/** From gfx11 on: gives the first three lanes of each quad that has an active lane an attribute's origin and slopes. */
export function compileParameterLoad({ opcode, dst, immediate }: Instruction, { writes }: RegisterUse): Action {
  if (opcode.name !== "lds_param_load") throw notEmulated(opcode.mnemonic);
  return (wave) => {
    const { words, lanes, machine } = wave;
    const { origin, across, down } = exportsOf(wave, "load a parameter").invocations.attribute(immediate >> 2);
    if (words[Operand.M0] !== PRIMITIVE_MASK) machine.breakRule("m0 does not hold the primitive mask");
    const quad = [...[origin, across, down].map((values) => values[immediate & 3]), 0];
    wave.listActiveLanes();
    for (const lane of lanes.subarray(0, wave.laneCount)) words.set(quad, vgprPlace(dst) + (lane & ~3));
    wave.counters.issue(Queue.Parameter, writes, wave.cycle);
  };
}

/** VINTERP: a multiply-add on what a parameter load left in the lanes of the quad, active or not. */
export function compileQuadInterpolation({
  opcode,
  dst,
  src0,
  src1,
  src2,
  neg,
  opSel,
  modifiers,
}: Instruction): Action {
  const isSecond = opcode.name.includes("_p2_");
  const isHalf = opcode.name.includes("_f16_");
  const format = isHalf && isSecond ? HALF : SINGLE;
  const read = (word: number, source: number, half: boolean): number =>
    (half ? f16FromBits((word >>> ((opSel >> source) & 1 ? 16 : 0)) & 0xffff) : f32FromBits(word)) *
    ((neg >> source) & 1 ? -1 : 1);
  const shift = format === HALF && opSel & 8 ? 16 : 0;
  const kept = format === HALF ? ~(0xffff << shift) : 0;
  return (wave) => {
    const { words } = wave;
    wave.listActiveLanes();
    const lanes = [...wave.lanes.subarray(0, wave.laneCount)];
    const results = lanes.map((lane) => {
      const slope = read(words[vgprPlace(src0) + (lane & ~3) + (isSecond ? 2 : 1)], 0, isHalf);
      const start = read(words[vgprPlace(src2) + (isSecond ? lane : lane & ~3)], 2, isHalf && !isSecond);
      const rounding = opcode.name.includes("_rtz_") ? Rounding.TowardZero : Rounding.NearestEven;
      const sum = fmaRounded(format, slope, read(words[vgprPlace(src1) + lane], 1, false), start, rounding);
      const value = modifiers & Modifier.Clamp ? Math.min(Math.max(sum || 0, 0), 1) : sum;
      return format === HALF ? f16ToBits(value) : f32ToBits(flush(value, wave.leastResult32));
    });
    const row = vgprPlace(dst);
    lanes.forEach((lane, k) => (words[row + lane] = (words[row + lane] & kept) | (results[k] << shift)));
  };
}
