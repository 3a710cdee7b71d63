/** Selection of RDNA's matrix multiplies, and of the dot products that take their operands' signs as flags. */
import type { Value } from "../../../ir/value.ts";
import { Modifier } from "../../../isa/gcn/instruction.ts";
import { registersOfType } from "../../../isa/gcn/operands.ts";
import { Bank, type Ref, sizeOf } from "../machine.ts";
import type { Selector } from "./selector.ts";

/** Null when it is no such intrinsic. */
export function selectMatrixIntrinsic(s: Selector, value: Value): Ref | null {
  const match = /^amdgcn\.(?:((?:wmma|swmmac)\..*?)(?:\.tied)?|sudot([48]))$/.exec(value.intrinsic.name);
  if (match === null) return null;
  const { fn } = s;
  const name =
    match[2] === undefined
      ? `v_${match[1].replaceAll(".", "_")}`
      : match[2] === "4"
        ? "v_dot4_i32_iu8"
        : "v_dot8_i32_iu4";
  const { results, sources } = s.require(name, value);
  const isSparse = name.startsWith("v_swmmac");
  const hasSigns = /_iu[48]$/.test(name);
  const operands = value.args.filter(({ type }) => type.bits > 1).map((arg) => s.vgpr(s.ref(arg)));
  const [a, b, addend, index] = operands;
  const wanted = [sources[0], sources[1], results[0]].map((type) => registersOfType(fn.set, type));
  if (operands.length !== (isSparse ? 4 : 3) || wanted.some((size, i) => size !== sizeOf(operands[i]))) {
    throw s.unsupported(`llvm.${value.intrinsic.name} on these types, with ${s.features.waveSize} lanes,`, value);
  }

  // The result replaces the addend, which keeps it apart from the two factors, as the hardware needs.
  const isFactor = (word: Ref): boolean => s.split(a).includes(word) || s.split(b).includes(word);
  const accumulator = s.mapWords(addend, (word) => (isFactor(word) ? s.copy(Bank.Vector, word) : word));
  const instruction = s.append(fn.instruction(name, fn.newRegister(Bank.Vector, sizeOf(addend)), a, b));
  instruction.src2 = isSparse ? index : accumulator;
  if (isSparse) instruction.src3 = accumulator;
  instruction.tied = isSparse ? 3 : 2;
  const last = value.args.length - 1;
  const flag = value.args[last].type.bits === 1 && s.immediate(value, last) !== 0;
  if (hasSigns) instruction.neg = s.immediate(value, 0) | (s.immediate(value, 2) << 1);
  // The last flag clamps integers, and puts 16-bit results in the upper halves of their registers.
  if (flag && hasSigns) instruction.modifiers = Modifier.Clamp;
  else if (flag) instruction.opSel = 4;
  return instruction.dst;
}
