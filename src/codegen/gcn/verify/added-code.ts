/** Reads the instructions that allocation has added, for what they do to registers and to memory. */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType, Trait } from "../../../isa/gcn/opcode.ts";
import { inlineLow, isInlineConstant } from "../../../isa/gcn/operands.ts";
import { reverseBits } from "../../../support/bits.ts";
import type { MachineFunction, MachineInstruction } from "../machine.ts";
import { constantValue, framePlace, lanePlace } from "./places.ts";

export const enum Act {
  Read,
  Define,
  Destroy,
  Copy,
  Swap,
}

/** One thing that happens to a place. `operand` is a value, or for a copy and a swap another place. */
export interface Step {
  readonly act: Act;
  readonly place: number;
  readonly operand: number;
}

export function step(act: Act, place: number, operand: number = 0): Step {
  return { act, place, operand };
}

export class AddedCode {
  /** The VGPRs whose lanes hold SGPRs. */
  readonly holders = new Set<number>();
  /** The constant that was last loaded into an SGPR, for a far offset. */
  private lastConstant = 0;

  constructor(
    private readonly fn: MachineFunction,
    /** The bytes of the frame that the function's own variables take. */
    private readonly variableBytes: number,
  ) {}

  /** Appends what the instruction at `at` does, and gives how many instructions that took. */
  read(body: readonly MachineInstruction[], at: number, steps: Step[]): number {
    const instruction = body[at];
    const { opcode, dst, src0, src1 } = instruction;
    const { name } = opcode;
    const copy = (to: number, from: number, size: number = 1): void => {
      for (let k = 0; k < size; k++) steps.push(step(Act.Copy, to + k, from + k));
    };
    const destroy = (first: number, size: number): void => {
      for (let k = 0; k < size; k++) steps.push(step(Act.Destroy, first + k));
    };
    const size = name.endsWith("b64") ? 2 : 1;
    const constant = this.constantOf(instruction);
    if (constant !== null) {
      if (dst < Operand.Vgpr0) this.lastConstant = constant;
      for (let k = 0; k < size; k++)
        steps.push(step(Act.Define, dst + k, constantValue(k === 0 ? constant : constant >> 31)));
      return 1;
    }
    const savesScc = name === "s_cselect_b32" && src0 === Operand.Zero + 1 && src1 === Operand.Zero;
    const restoresScc = name === "s_cmp_lg_u32" && src1 === Operand.Zero;
    if ((opcode.traits & Trait.WritesScc) !== 0 && !restoresScc) destroy(Operand.Scc, 1);
    if (isExchange(body, at)) {
      steps.push(step(Act.Swap, dst, src1));
      return 3;
    }
    if (/^[sv]_mov_b(32|64)$/.test(name)) copy(dst, src0, size);
    else if (savesScc) copy(dst, Operand.Scc);
    else if (restoresScc) copy(Operand.Scc, src0);
    else if (name === "v_swap_b32") steps.push(step(Act.Swap, dst, src0));
    else if (name === "v_writelane_b32") copy(this.laneOf(dst, src1), src0);
    else if (name === "v_readlane_b32") copy(dst, this.laneOf(src0, src1));
    else if (name.endsWith("_store_dword")) copy(this.slotOf(instruction), src1);
    else if (name.endsWith("_load_dword")) copy(dst, this.slotOf(instruction));
    else if (name.startsWith("s_and_saveexec")) {
      copy(dst, Operand.Exec, size);
      destroy(Operand.Exec, size);
    } else if (/^s_(andn2_b|wqm_b|add_i32)/.test(name)) destroy(dst, size);
    else throw new Error(`the checker does not know what an added ${name} does`);
    return 1;
  }

  private constantOf({ opcode: { name }, src0, literal, immediate }: MachineInstruction): number | null {
    if (name === "s_movk_i32") return immediate;
    const reverses = name === "s_brev_b32" || name === "v_bfrev_b32";
    if (!reverses && !/^[sv]_mov_b(32|64)$/.test(name)) return null;
    if (src0 !== Operand.Literal && !isInlineConstant(src0)) return null;
    const bits = src0 === Operand.Literal ? literal : inlineLow(this.fn.set, OperandType.B32, src0);
    return reverses ? reverseBits(bits) : bits;
  }

  private laneOf(holder: number, selector: number): number {
    const lane = selector - Operand.Zero;
    if (lane < 0 || lane >= this.fn.target.features.waveSize) throw new Error("a spill names no lane of the wave");
    this.holders.add(holder);
    return lanePlace(holder, lane);
  }

  private slotOf({ opcode, src2, src3, immediate }: MachineInstruction): number {
    const { fn } = this;
    const isBuffer = opcode.name.startsWith("buffer");
    const base = isBuffer ? src3 : src2 === Operand.None ? Operand.Zero : src2;
    const far = base === fn.frameRegister ? 0 : this.lastConstant / (isBuffer ? fn.target.features.waveSize : 1);
    const offset = far + immediate;
    if (offset % 4 !== 0 || offset < this.variableBytes || offset + 4 > fn.scratchBytes)
      throw new Error(`byte ${offset} of the frame is no place for a spill`);
    return framePlace(offset);
  }
}

/** `a ^= b; b ^= a; a ^= b`. */
function isExchange(body: readonly MachineInstruction[], at: number): boolean {
  const { opcode, src0: a, src1: b } = body[at];
  const isStep = (result: number, index: number): boolean => {
    const each = body.at(at + index);
    return each?.opcode === opcode && each.dst === result && each.src0 === a && each.src1 === b;
  };
  return opcode.name.endsWith("_xor_b32") && a !== b && [a, b, a].every(isStep);
}
