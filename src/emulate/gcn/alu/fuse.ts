/**
 * Compiles a hot run of vector instructions into one loop over the lanes.
 *
 * The loop is JavaScript text that calls the same lane functions as the plain loops do. It is faster
 * than they are: operands are at constant places, scalars are read once, and a value that one instruction hands to the
 * next stays in a variable. That is sound because lanes are independent, so a run ends where one instruction reads
 * another's mask as a whole. Only the common types are fused, for one setting of the MODE register.
 */
import { Encoding, type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Format, is16Bit, OperandType, Trait } from "../../../isa/gcn/opcode.ts";
import { compileText } from "../../compile-text.ts";
import { inSequence, sourcePlace } from "../sources.ts";
import { type Action, Mode, vgprPlace, type Wave } from "../wave.ts";
import { LEAST_SINGLE } from "./lane-loop.ts";
import type { LaneOp, SourceType } from "./lane-op.ts";
import type { VectorOps } from "./vector.ts";

/** The engine stops inlining after about this many lane functions. */
const MOST_FUSED = 8;
/** With the hints among them. */
export const LONGEST_RUN = 2 * MOST_FUSED;

/** How a word becomes a source of each integer type. */
const INTEGER_READS: Partial<Record<SourceType, string>> = {
  i32: "",
  b64: "",
  u32: " >>> 0",
  i24: " << 8 >> 8",
  u24: " & 0xffffff",
};

const HALVED_TYPES = [OperandType.F16, OperandType.PackedF16, OperandType.PackedB16, OperandType.PackedBf16];

function isSingle(type: string): boolean {
  return type.startsWith("f32");
}

function isFusible(instruction: Instruction, op: LaneOp): boolean {
  const { opcode, encoding, modifiers, omod, opSel, dst, dst2 } = instruction;
  const isPlainSource = (type: SourceType, index: number): boolean => {
    const operand = sourceOf(instruction, index);
    const changesSign = (((instruction.abs | instruction.neg) >> index) & 1) !== 0;
    if (operand === Operand.None || (operand > Operand.InverseTwoPi && operand < Operand.Literal)) return false;
    if (type === "b64" || type === "bit") return operand !== Operand.Literal && !changesSign;
    return (isSingle(type) || type in INTEGER_READS) && !HALVED_TYPES.includes(opcode.sources[index]);
  };
  return (
    encoding <= Encoding.Vop3 &&
    (opcode.format < Format.Vop3p || opcode.format === Format.Vopd) &&
    (op.result === "bit" || dst >= Operand.Vgpr0) &&
    !is16Bit(opcode.results[0]) &&
    (opcode.traits & (Trait.WritesExec | Trait.ReadsVcc | Trait.ReadsM0)) === 0 &&
    ((modifiers & Modifier.Clamp) | omod | opSel) === 0 &&
    dst !== Operand.Exec &&
    dst2 !== Operand.Exec &&
    (isSingle(op.result) || ["i32", "u32", "b64", "bit"].includes(op.result)) &&
    op.sources.every(isPlainSource)
  );
}

function sourceOf({ src0, src1, src2 }: Instruction, index: number): number {
  return [src0, src1, src2][index];
}

export interface Fused {
  /** How many of the instructions it does. */
  readonly count: number;
  readonly run: Action;
}

/** Fuses as many as it can from the first, for waves in the mode that `wave` is in. Null if it can fuse none. */
export function fuse(instructions: readonly Instruction[], ops: VectorOps, wave: Wave): Fused | null {
  if (wave.mode & Mode.Rounding) return null;
  const writer = new LoopWriter(wave);
  let count = 0;
  for (const instruction of instructions) {
    const parts = partsOf(instruction);
    const fits = (part: Instruction): boolean => {
      const op = ops.find(part.opcode.name);
      return op !== undefined && isFusible(part, op) && !writer.readsMaskWhole(part, op);
    };
    if (parts === null || writer.length + parts.length > MOST_FUSED || !parts.every(fits)) break;
    for (const part of parts) writer.append(part, ops.find(part.opcode.name)!);
    count++;
  }
  const run = writer.finish();
  return run && { count, run };
}

/** RDNA's hints and dependency waits do no work, so a run goes on through them. */
export function isHint({ opcode }: Instruction): boolean {
  return opcode.name === "s_delay_alu" || opcode.name === "s_waitcnt_depctr";
}

function partsOf(instruction: Instruction): Instruction[] | null {
  const { partner } = instruction;
  return partner !== null ? inSequence(instruction, partner) : isHint(instruction) ? [] : [instruction];
}

/** The variables that hold a VGPR's present value, as a word or as a float. */
interface Held {
  word?: string;
  float?: string;
  /** The wave's words do not have it yet. */
  unsaved: boolean;
}

class LoopWriter {
  private readonly before: string[] = [];
  private readonly body: string[] = [];
  private readonly ops: LaneOp[] = [];
  private readonly vgprs = new Map<number, Held>();
  /** By the first register of a mask that the run writes, the variable with the lane's bit. */
  private readonly masks = new Map<number, string>();
  private variables = 0;

  constructor(private readonly wave: Wave) {}

  get length(): number {
    return this.ops.length;
  }

  readsMaskWhole(instruction: Instruction, op: LaneOp): boolean {
    const isMask = (register: number): boolean =>
      this.masks.has(this.wave.machine.waveSize > 32 ? register & ~1 : register);
    return op.sources.some((type, index) => {
      const first = sourceOf(instruction, index);
      return type !== "bit" && (isMask(first) || (type === "b64" && isMask(first + 1)));
    });
  }

  append(instruction: Instruction, op: LaneOp): void {
    const sources = [0, 1, 2].map((index) => (index < op.sources.length ? this.read(instruction, op, index) : "0"));
    const call = `lane${this.ops.length}(${sources.join(", ")}, wave, lane)`;
    const { dst, dst2 } = instruction;
    if (op.result === "bit") this.masks.set(dst, this.define(call));
    else if (isSingle(op.result)) {
      const rounded = this.define(`Math.fround(${call})`);
      this.vgprs.set(dst, { float: this.flush(rounded, op.result, this.wave.leastResult32), unsaved: true });
    } else this.vgprs.set(dst, { word: this.define(`${call} | 0`), unsaved: true });
    if (op.result === "b64") this.vgprs.set(dst + 1, { word: this.define("wave.high"), unsaved: true });
    if (op.carries) this.masks.set(dst2, this.define("wave.carry"));
    this.ops.push(op);
  }

  finish(): Action | null {
    if (this.ops.length === 0) return null;
    for (const [operand, held] of this.vgprs) this.save(operand, held);
    const after: string[] = [];
    for (const [mask, bit] of this.masks) {
      this.before.push(`let low${mask} = 0, high${mask} = 0;`);
      this.body.push(`if (lane < 32) low${mask} |= ${bit} << lane; else high${mask} |= ${bit} << lane;`);
      after.push(`words[${mask}] = low${mask};`);
      if (this.wave.machine.waveSize > 32) after.push(`words[${mask + 1}] = high${mask};`);
    }
    const make = compileText<(...lanes: LaneOp["lane"][]) => Action>(`
      (${this.ops.map((_, index) => `lane${index}`).join(", ")}) => (wave) => {
        wave.listActiveLanes();
        const { words, floats, lanes, laneCount, quietBits } = wave;
        ${this.before.join("\n")}
        for (let k = 0; k < laneCount; k++) {
          const lane = lanes[k] & 63;
          ${this.body.join("\n")}
        }
        ${after.join("\n")}
      }`);
    return make && make(...this.ops.map((op) => op.lane));
  }

  private define(expression: string, lines = this.body): string {
    const name = `x${this.variables++}`;
    lines.push(`const ${name} = ${expression};`);
    return name;
  }

  private read(instruction: Instruction, op: LaneOp, index: number): string {
    const type = op.sources[index];
    const operand = sourceOf(instruction, index);
    const abs = ((instruction.abs >> index) & 1) !== 0;
    const neg = ((instruction.neg >> index) & 1) !== 0;
    const place = sourcePlace(operand, instruction.opcode.sources[index], false, index, []);
    if (type === "bit") return this.masks.get(operand) ?? this.define(`words[${place} + (lane >> 5)] >> lane & 1`);
    if (operand === Operand.Literal) this.before.push(`words[${place}] = ${instruction.literal};`);
    if (isSingle(type)) {
      const value = this.flush(this.float(operand, place, index), type, this.wave.leastInput32);
      return `${neg ? "-" : ""}${abs ? "Math.abs" : ""}(${value})`;
    }
    if (type === "b64") this.body.push(`wave.high${"ABC"[index]} = ${this.word(operand, place, 1)};`);
    return `(${this.word(operand, place, 0)}${abs ? " & 0x7fffffff" : ""}${neg ? " ^ 1 << 31" : ""})${INTEGER_READS[type]}`;
  }

  private word(operand: number, place: number, part: number): string {
    if (operand < Operand.Vgpr0) return this.define(`words[${place + part}]`, this.before);
    const held = this.held(operand + part);
    if (held.word === undefined) this.save(operand + part, held);
    return (held.word ??= this.define(`words[${vgprPlace(operand + part)} + lane]`));
  }

  /** As the plain readers do, this notes whether a NaN is quiet. */
  private float(operand: number, place: number, index: number): string {
    let value: string;
    let bits: string;
    if (operand < Operand.Vgpr0) {
      value = this.define(`floats[${place}]`, this.before);
      bits = this.word(operand, place, 0);
    } else {
      const held = this.held(operand);
      if (held.float === undefined) this.save(operand, held);
      value = held.float ??= this.define(`floats[${place} + lane]`);
      bits = held.unsaved ? "-1" : `words[${place} + lane]`;
    }
    this.body.push(`if (${value} !== ${value}) quietBits[${index}] = ${bits} & 0x400000;`);
    return value;
  }

  private flush(value: string, type: string, byMode: number): string {
    const least = type === "f32 kept" ? 0 : type === "f32 flushed" ? LEAST_SINGLE : byMode;
    return least === 0 ? value : this.define(`Math.abs(${value}) < ${least} ? ${value} * 0 : ${value}`);
  }

  private held(operand: number): Held {
    const held = this.vgprs.get(operand) ?? { unsaved: false };
    this.vgprs.set(operand, held);
    return held;
  }

  private save(operand: number, held: Held): void {
    if (!held.unsaved) return;
    held.unsaved = false;
    const at = `[${vgprPlace(operand)} + lane]`;
    const { word, float } = held;
    if (word !== undefined) this.body.push(`words${at} = ${word};`);
    else this.body.push(`if (${float} === ${float}) floats${at} = ${float}; else words${at} = 0x7fc00000;`);
  }
}
