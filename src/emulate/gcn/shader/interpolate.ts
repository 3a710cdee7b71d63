/** The interpolation instructions. Attributes come from the launch, not through LDS, but M0 must still say where they are. */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { PRIMITIVE_MASK } from "../../../launch/shader/invocations.ts";
import { fma32, fmaRounded } from "../../../support/float-exact.ts";
import { f16FromBits, f16ToBits, f32FromBits, f32ToBits, HALF, Rounding } from "../../../support/float.ts";
import { flush } from "../alu/lane-loop.ts";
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
