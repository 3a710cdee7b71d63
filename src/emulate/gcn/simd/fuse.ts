/**
 * Compiles a hot run of vector instructions into one WebAssembly loop, which is about ten times as fast as any loop over
 * lanes in JavaScript. That is sound because lanes are independent, so a run ends where one instruction reads another's
 * mask as a whole. Only common opcodes are fused, in their plain forms, and for one setting of the MODE register.
 */
import { Encoding, type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import type { LaneOp, SourceType } from "../alu/lane-op.ts";
import type { VectorOps } from "../alu/vector.ts";
import { inSequence } from "../sources.ts";
import { type Action, Area, Mode, ROW, type Wave } from "../wave.ts";
import { LoopWriter, MOST_FUSED, sourceOf } from "./loop-writer.ts";
import { type Operation, quadOperations } from "./operations.ts";
import { WasmUnit } from "./wasm.ts";

/** With the hints among them. */
export const LONGEST_RUN = 2 * MOST_FUSED;
/** A work-group's waves have a place each in the loops' memory, for as many VGPRs as a wave can have. */
const MOST_WAVES = 32;
const WAVE_BYTES = 4 * (Area.Vgprs + 256 * ROW);

export interface Fused {
  /** How many of the instructions it does. */
  readonly count: number;
  readonly run: Action;
}

export class Fuser {
  /** Made when first wanted, so short launches never pay for it. */
  private unit: WasmUnit | null | undefined;

  constructor(private readonly ops: VectorOps) {}

  /** Fuses as many as it can from the first, for waves in the mode that `wave` is in. Null if it can fuse none. */
  fuse(instructions: readonly Instruction[], wave: Wave): Fused | null {
    if (this.unit === undefined) this.unit = WasmUnit.create(MOST_WAVES * WAVE_BYTES);
    if (this.unit === null || wave.mode & Mode.Rounding) return null;
    const writer = new LoopWriter(wave);
    const fits = (part: Instruction): boolean => {
      const op = operationOf(part) && this.ops.find(part.opcode.name);
      return op !== undefined && isPlain(part, op) && !writer.readsMaskWhole(part, op);
    };
    let count = 0;
    for (const instruction of instructions) {
      const parts = partsOf(instruction);
      if (parts === null || writer.length + parts.length > MOST_FUSED || !parts.every(fits)) break;
      for (const part of parts) writer.append(part, this.ops.find(part.opcode.name)!, operationOf(part)!);
      count++;
    }
    if (writer.length === 0) return null;
    const { buffer } = this.unit.memory;
    const loop = writer.finish(this.unit);
    const run: Action = (each) => {
      if (each.home !== buffer) each.moveTo(buffer, each.index * WAVE_BYTES);
      loop(each.index * WAVE_BYTES);
    };
    return { count, run };
  }
}

function operationOf({ opcode }: Instruction): Operation | undefined {
  return quadOperations().get(opcode.name.replace("v_dual_", "v_"));
}

function isPlain(instruction: Instruction, op: LaneOp): boolean {
  const { encoding, modifiers, omod, opSel, dst, dst2 } = instruction;
  const isPlainSource = (type: SourceType, index: number): boolean => {
    const operand = sourceOf(instruction, index);
    const changesSign = (((instruction.abs | instruction.neg) >> index) & 1) !== 0;
    if (operand === Operand.None || (operand > Operand.InverseTwoPi && operand < Operand.Literal)) return false;
    return (type !== "b64" && type !== "bit") || (operand !== Operand.Literal && !changesSign);
  };
  return (
    encoding <= Encoding.Vop3 &&
    ((modifiers & Modifier.Clamp) | omod | opSel) === 0 &&
    dst >> 1 !== Operand.Exec >> 1 &&
    dst2 >> 1 !== Operand.Exec >> 1 &&
    op.sources.every(isPlainSource)
  );
}

/** RDNA's hints and dependency waits do no work, so a run goes on through them. */
export function isHint({ opcode }: Instruction): boolean {
  return opcode.name === "s_delay_alu" || opcode.name === "s_waitcnt_depctr";
}

function partsOf(instruction: Instruction): Instruction[] | null {
  const { partner } = instruction;
  return partner !== null ? inSequence(instruction, partner) : isHint(instruction) ? [] : [instruction];
}
