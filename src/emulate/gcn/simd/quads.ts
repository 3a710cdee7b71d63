/** Writes WebAssembly that computes on four lanes at once. Each result is a new local, named by its number. */
import { Simd, varying, Wasm } from "./wasm.ts";

/** A word for each of four lanes. A condition is all ones where it holds, and zero elsewhere. */
export type Quad = number;

export type Shift = Simd.ShiftLeft | Simd.ShiftRight | Simd.ShiftRightSigned;

export class QuadWriter {
  readonly code: number[] = [];
  count = 0;
  /** Those that are the same in every lane. */
  private readonly uniform = new Set<Quad>();
  private readonly constants = new Map<number, Quad>();

  constructor(private readonly firstLocal: number) {}

  emit(...bytes: number[]): void {
    for (let i = 0; i < bytes.length; i++) this.code.push(bytes[i]);
  }

  get(local: number): void {
    this.emit(Wasm.Get, ...varying(local));
  }

  /** An instruction whose operands are on the stack, and whose result stays there. */
  instruction(opcode: Simd, ...immediates: number[]): void {
    this.emit(Wasm.Vector, ...varying(opcode), ...immediates);
  }

  /** Names what is on top of the stack. */
  define(isUniform = false): Quad {
    const quad = this.firstLocal + this.count++;
    this.emit(Wasm.Set, ...varying(quad));
    if (isUniform) this.uniform.add(quad);
    return quad;
  }

  apply(opcode: Simd, ...operands: Quad[]): Quad {
    for (const operand of operands) this.get(operand);
    this.instruction(opcode);
    // What works on pairs of lanes may leave their two words different.
    const isByLane = opcode <= Simd.Select ? opcode !== Simd.DoubleLess : opcode >= Simd.Add && opcode < Simd.LongAdd;
    return this.define(isByLane && operands.every((operand) => this.uniform.has(operand)));
  }

  words(...lanes: number[]): Quad {
    this.instruction(Simd.Const, ...lanes.flatMap((word) => [0, 8, 16, 24].map((bit) => (word >> bit) & 0xff)));
    return this.define(lanes.every((word) => word === lanes[0]));
  }

  constant(word: number): Quad {
    const quad = this.constants.get(word | 0) ?? this.words(word, word, word, word);
    this.constants.set(word | 0, quad);
    return quad;
  }

  /** Bit by bit. */
  select(condition: Quad, whenSet: Quad, whenClear: Quad): Quad {
    return this.apply(Simd.Select, whenSet, whenClear, condition);
  }

  /** Where all these bits are set. */
  hasBits(value: Quad, bits: Quad): Quad {
    return this.apply(Simd.Equal, this.apply(Simd.And, value, bits), bits);
  }

  /** Lanes 0 to 3 are those of `first`, and 4 to 7 those of `second`. */
  shuffle(first: Quad, second: Quad, lanes: readonly number[]): Quad {
    this.get(first);
    this.get(second);
    this.instruction(Simd.Shuffle, ...lanes.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte)));
    return this.define();
  }

  /** `count` is below 32. */
  shiftBy(shift: Shift, value: Quad, count: number): Quad {
    this.get(value);
    this.emit(Wasm.Const32, count);
    this.instruction(shift);
    return this.define(this.uniform.has(value));
  }

  /** By the low five bits of `count`. WebAssembly shifts all lanes alike, so counts that differ take a step for each bit. */
  shift(shift: Shift, value: Quad, count: Quad): Quad {
    if (this.uniform.has(count)) {
      this.get(value);
      this.get(count);
      this.instruction(Simd.Extract, 0);
      this.instruction(shift);
      return this.define();
    }
    let result = value;
    for (let step = 1; step < 32; step *= 2)
      result = this.select(this.hasBits(count, this.constant(step)), this.shiftBy(shift, result, step), result);
    return result;
  }
}
