/**
 * Writes the WebAssembly function that runs several vector instructions, four lanes at a time. Its argument is where
 * the wave's words are. A value that one instruction hands to the next stays in a local, and masks are gathered until
 * the loop has ended, so the scalar registers do not change while it runs.
 */
import { type Instruction, Operand } from "../../../isa/gcn/instruction.ts";
import type { LaneOp } from "../alu/lane-op.ts";
import { sourcePlace } from "../sources.ts";
import { vgprPlace, type Wave } from "../wave.ts";
import { type Extras, flushDenormals, isNan, type Operation } from "./operations.ts";
import { type Quad, QuadWriter } from "./quads.ts";
import { LocalType, Simd, varying, Wasm, type WasmUnit } from "./wasm.ts";

export const MOST_FUSED = 32;
const CANONICAL_NAN = 0x7fc00000;

const enum Local {
  Words,
  /** `Words`, plus the bytes of the lanes that are done. */
  Row,
  Lane,
  /** One for each mask that is written. */
  FirstMask,
  FirstQuad = FirstMask + MOST_FUSED,
}

export function sourceOf({ src0, src1, src2 }: Instruction, index: number): number {
  return index === 0 ? src0 : index === 1 ? src1 : src2;
}

/** What follows the opcode of an access to the word at `place`: no promise of alignment, and an offset. */
function at(place: number): number[] {
  return [0, ...varying(4 * place)];
}

export class LoopWriter {
  length = 0;
  private readonly q = new QuadWriter(Local.FirstQuad);
  private readonly active: Quad;
  /** By operand code: the present value of each register that has been read or written. */
  private readonly registers = new Map<number, Quad>();
  private readonly written = new Set<number>();
  /** By its first register, each mask that has been written. */
  private readonly masks = new Map<number, Quad>();

  /** The function suits waves of this one's size and mode. */
  constructor(private readonly wave: Wave) {
    const { q } = this;
    q.emit(Wasm.Get, Local.Words, Wasm.Set, Local.Row, Wasm.Loop, Wasm.Nothing);
    this.pushMaskBits(Operand.Exec);
    q.emit(Wasm.Const32, 15, Wasm.And32, Wasm.If, Wasm.Nothing);
    this.active = this.readMask(Operand.Exec);
  }

  /** It reads, as a number, a register of a mask that is still being gathered. */
  readsMaskWhole(instruction: Instruction, op: LaneOp): boolean {
    const isMask = (register: number): boolean =>
      this.masks.has(this.wave.machine.waveSize > 32 ? register & ~1 : register);
    return op.sources.some((type, index) => {
      const first = sourceOf(instruction, index);
      return type !== "bit" && (isMask(first) || (type === "b64" && isMask(first + 1)));
    });
  }

  append(instruction: Instruction, op: LaneOp, operation: Operation): void {
    const { q, wave } = this;
    const { dst, dst2 } = instruction;
    const [a, b, c] = op.sources.map((_, index) => this.read(instruction, op, index));
    const highs = op.sources.map((type, index) => (type === "b64" ? this.word(instruction, index, 1) : a));
    const extras: Extras = { highs, high: a, carry: a, ieee: wave.ieee };
    const result = operation(q, a, b, c, extras);
    if (op.result === "bit") this.masks.set(dst, result);
    else if (!op.result.startsWith("f32")) this.write(dst, result);
    else
      this.write(
        dst,
        q.select(isNan(q, result), q.constant(CANONICAL_NAN), this.flush(result, op.result, wave.leastResult32)),
      );
    if (op.result === "b64") this.write(dst + 1, extras.high);
    if (op.carries) this.masks.set(dst2, extras.carry);
    this.length++;
  }

  finish(unit: WasmUnit): (words: number) => void {
    const { q, active } = this;
    const { waveSize } = this.wave.machine;
    for (const operand of this.written) {
      const merged = q.select(active, this.registers.get(operand)!, this.loadRow(operand));
      q.get(Local.Row);
      q.get(merged);
      q.instruction(Simd.Store, ...at(vgprPlace(operand)));
    }
    [...this.masks.values()].forEach((mask, index) => {
      q.get(q.apply(Simd.And, mask, active));
      q.instruction(Simd.SignBits);
      q.emit(Wasm.Widen, Wasm.Get, Local.Lane, Wasm.ShiftLeft64);
      q.emit(Wasm.Get, Local.FirstMask + index, Wasm.Or64, Wasm.Set, Local.FirstMask + index);
    });
    q.emit(Wasm.End, Wasm.Get, Local.Row, Wasm.Const32, 16, Wasm.Add32, Wasm.Set, Local.Row);
    // A constant's one byte is signed and holds no more than 63, so the test is for a lane below the last.
    q.emit(Wasm.Get, Local.Lane, Wasm.Const64, 4, Wasm.Add64, Wasm.Tee, Local.Lane);
    q.emit(Wasm.Const64, waveSize - 1, Wasm.Less64, Wasm.BranchIf, 0, Wasm.End);
    [...this.masks.keys()].forEach((register, index) => {
      const store = waveSize > 32 ? Wasm.Store64 : Wasm.Store64Low;
      q.emit(Wasm.Get, Local.Words, Wasm.Get, Local.FirstMask + index, store, ...at(register));
    });
    const locals = [
      [1, LocalType.Word],
      [1 + MOST_FUSED, LocalType.Long],
      [q.count, LocalType.Vector],
    ] as const;
    return unit.compile(locals, q.code);
  }

  private read(instruction: Instruction, op: LaneOp, index: number): Quad {
    const { q } = this;
    const type = op.sources[index];
    const operand = sourceOf(instruction, index);
    if (type === "bit") return this.masks.get(operand) ?? this.readMask(this.placeOf(instruction, index));
    let value = this.word(instruction, index, 0);
    if ((instruction.abs >> index) & 1) value = q.apply(Simd.And, value, q.constant(0x7fffffff));
    if ((instruction.neg >> index) & 1) value = q.apply(Simd.Xor, value, q.constant(1 << 31));
    if (type === "u24") return q.apply(Simd.And, value, q.constant(0xffffff));
    if (type === "i24") return q.shiftBy(Simd.ShiftRightSigned, q.shiftBy(Simd.ShiftLeft, value, 8), 8);
    return type.startsWith("f32") ? this.flush(value, type, this.wave.leastInput32) : value;
  }

  /** `least` is the mode's, for the types that follow it. */
  private flush(value: Quad, type: string, least: number): Quad {
    return type === "f32 flushed" || (type === "f32" && least > 0) ? flushDenormals(this.q, value) : value;
  }

  private placeOf(instruction: Instruction, index: number): number {
    return sourcePlace(sourceOf(instruction, index), instruction.opcode.sources[index], false, index, []);
  }

  private word(instruction: Instruction, index: number, part: number): Quad {
    const { q, registers } = this;
    const operand = sourceOf(instruction, index);
    if (operand === Operand.Literal) return q.constant(instruction.literal);
    if (operand < Operand.Vgpr0) {
      q.get(Local.Words);
      q.instruction(Simd.LoadInAll, ...at(this.placeOf(instruction, index) + part));
      return q.define(true);
    }
    if (!registers.has(operand + part)) registers.set(operand + part, this.loadRow(operand + part));
    return registers.get(operand + part)!;
  }

  private loadRow(operand: number): Quad {
    this.q.get(Local.Row);
    this.q.instruction(Simd.Load, ...at(vgprPlace(operand)));
    return this.q.define();
  }

  private write(operand: number, value: Quad): void {
    this.registers.set(operand, value);
    this.written.add(operand);
  }

  /** Leaves on the stack a word whose lowest bit is the present lane's. */
  private pushMaskBits(place: number): void {
    this.q.emit(Wasm.Get, Local.Words, Wasm.Load64, ...at(place), Wasm.Get, Local.Lane, Wasm.ShiftRight64, Wasm.Narrow);
  }

  private readMask(place: number): Quad {
    const { q } = this;
    this.pushMaskBits(place);
    q.instruction(Simd.Splat);
    return q.hasBits(q.define(), q.words(1, 2, 4, 8));
  }
}
