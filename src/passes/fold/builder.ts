/**
 * A builder for lowered code that makes an instruction only as a last resort. It puts constants second, folds them,
 * applies the rules of the files beside this one, and looks for an equal instruction in a dominating block. A new
 * instruction gets its known bits. All of that takes constant time, since no rule looks more than a few operands deep.
 *
 * Blocks must be visited after their dominators, and each filled from the top.
 */
import { Builder } from "../../ir/builder.ts";
import { Dominators } from "../../ir/cfg.ts";
import { Effect, type Intrinsic } from "../../ir/intrinsics.ts";
import { filledList } from "../../ir/lists.ts";
import type { MemoryAccess } from "../../ir/memory-access.ts";
import type { Func } from "../../ir/module.ts";
import { Flag, IntPredicate, Op, swapPredicate } from "../../ir/ops.ts";
import { F32, I1, I32, I64, Kind, type Type } from "../../ir/types.ts";
import { NO_ARGS, type Payload, type Value } from "../../ir/value.ts";
import type { Features } from "../../target/features.ts";
import type { FloatMode } from "../../target/program.ts";
import type { Target } from "../../target/target.ts";
import { floatModeOf } from "../float-mode.ts";
import { foldLogic, foldSelect, foldWordCompare } from "./condition-rules.ts";
import { foldConversion, foldFloatOperation, foldFloatTest } from "./float-rules.ts";
import { computeKnownBits, highMask, lowMask, maximum, setKnownBits } from "./known-bits.ts";
import { foldPairCompare, foldPairOperation, foldTuple, foldWordOf } from "./pair-rules.ts";
import { isCommutative, ValueTable } from "./value-table.ts";
import { foldWordOperation } from "./word-rules.ts";

/** A number stands for a constant of the other operand's width, extended with its sign. */
export type Operand = Value | number;

const KEEP_ALL_DENORMALS = 3;

export class FoldingBuilder extends Builder {
  readonly features: Features;
  readonly mode: FloatMode;
  private readonly dominators: Dominators;
  private readonly table: ValueTable;

  /** The function's blocks must follow their dominators. */
  constructor(
    fn: Func,
    readonly target: Target,
  ) {
    super(fn, fn.blocks[0]);
    this.features = target.features;
    this.mode = floatModeOf(fn, target);
    this.dominators = new Dominators(fn);
    this.table = new ValueTable(fn);
  }

  override emit(op: Op, type: Type, args: Value[], flags = 0, imm = 0, data: Payload = null): Value {
    return this.build(op, type, args, flags, imm, data, null);
  }

  /** Emits an instruction that exists already but is in no block's body. The result may be another value. */
  adopt(value: Value): Value {
    return this.build(value.op, value.type, value.args, value.flags, value.imm, value.data, value);
  }

  /** `old` is an instruction to use again, in place of a new one. */
  protected build(
    op: Op,
    type: Type,
    args: Value[],
    flags: number,
    imm: number,
    data: Payload,
    old: Value | null,
  ): Value {
    const pure = op < Op.Phi;
    if (pure) {
      if (args.length > 1 && (args[0].op <= Op.Undef || args[1].op === Op.Undef)) imm = this.arrange(op, args, imm);
      const folded = this.fold(op, type, args, flags, imm, data);
      if (folded !== null) return folded;
    }
    const numbered = pure || isRepeatable(op, data);
    if (numbered) {
      const equal = this.table.find(op, type, args, imm, data);
      if (equal !== null && this.isAvailable(equal)) {
        equal.flags &= flags | provenFlags(equal);
        return equal;
      }
    }
    const value = old ?? this.fn.newValue(op, type, args, this.position);
    value.imm = imm;
    value.data = data;
    value.flags = flags;
    if (type === I32) {
      computeKnownBits(value);
      if (op === Op.Add) value.flags |= provenFlags(value);
    }
    if (numbered) this.table.remember(value);
    value.block = this.block;
    this.block.body.push(value);
    return value;
  }

  /** Takes an undefined integer operand to be zero, and puts a constant second. Returns the new `imm`. */
  private arrange(op: Op, args: Value[], imm: number): number {
    const compares = op === Op.ICmp || op === Op.FCmp;
    if (op < Op.FAdd || compares) {
      for (let i = 0; i < 2; i++) if (args[i].op === Op.Undef) args[i] = this.like(args[i], 0);
    }
    const first = args[0];
    if (first.op > Op.Undef || args[1].op <= Op.Undef || !(compares || isCommutative(op))) return imm;
    args[0] = args[1];
    args[1] = first;
    return compares ? swapPredicate(imm) : imm;
  }

  private fold(op: Op, type: Type, args: Value[], flags: number, imm: number, data: Payload): Value | null {
    if (op < Op.FAdd) {
      if (type === I32) return foldWordOperation(this, op, args, flags);
      return type === I1 ? foldLogic(this, op, args[0], args[1]) : foldPairOperation(this, op, args, flags);
    }
    if (op < Op.ICmp) return foldFloatOperation(this, op, type, args, flags);
    switch (op) {
      case Op.ICmp:
        return data === I32
          ? foldWordCompare(this, imm, args[0], args[1])
          : foldPairCompare(this, imm, args[0], args[1]);
      case Op.FCmp:
      case Op.IsFpClass:
        return foldFloatTest(this, op, data as Type, args, flags, imm);
      case Op.Select:
        return foldSelect(this, args[0], args[1], args[2]);
      case Op.Tuple:
        return foldTuple(this, args);
      case Op.Word:
        return foldWordOf(this, args[0], imm);
      default:
        return op < Op.Select ? foldConversion(this, op, type, args[0], data as Type) : null;
    }
  }

  /** Whether the current block may use it. */
  isAvailable(value: Value): boolean {
    const home = value.block;
    return home === null || home === this.block || this.dominators.dominates(home.index, this.block.index);
  }

  keepsDenormals(type: Type): boolean {
    return (type === F32 ? this.mode.denormals32 : this.mode.denormals16And64) === KEEP_ALL_DENORMALS;
  }

  flushesDenormals(type: Type): boolean {
    return (type === F32 ? this.mode.denormals32 : this.mode.denormals16And64) === 0;
  }

  // Leaves

  i32(word: number): Value {
    return this.fn.i32(word);
  }

  i64(low: number, high: number): Value {
    return this.fn.constant(I64, low | 0, high | 0);
  }

  /** The one `Address` or `FrameAddress` with these fields. */
  leaf(op: Op, type: Type, imm: number, data: Payload): Value {
    const known = this.table.find(op, type, NO_ARGS, imm, data);
    if (known !== null) return known;
    const made = this.fn.newValue(op, type, NO_ARGS);
    made.imm = imm;
    made.data = data;
    this.table.remember(made);
    return made;
  }

  /** Frames are small, and aligned to a word. */
  frameAddress(offset: number): Value {
    const address = this.leaf(Op.FrameAddress, I32, offset, null);
    setKnownBits(address, highMask(2) | (~offset & 3), 1);
    return address;
  }

  /** `operand` as a value as wide as `model`. */
  like(model: Value, operand: Operand): Value {
    if (typeof operand !== "number") return operand;
    const bits = model.type.bits;
    if (bits <= 32) return bits === 1 ? this.fn.bool(operand !== 0) : this.i32(operand);
    if (bits === 64) return this.i64(operand, operand < 0 ? -1 : 0);
    const words = filledList(bits >> 5, this.i32(operand < 0 ? -1 : 0));
    words[0] = this.i32(operand);
    return this.join(words);
  }

  // Values of several words

  wordsType(count: number): Type {
    return count === 1 ? I32 : count === 2 ? I64 : this.fn.types.vector(I32, count);
  }

  /** The integer type of the same size as a value. */
  typeOf(value: Value): Type {
    const type = value.type;
    return type.kind === Kind.Int || type.kind === Kind.Vector ? type : type.bits <= 32 ? I32 : I64;
  }

  word(whole: Value, index: number): Value {
    if (whole.op === Op.Tuple) return whole.args[index];
    return whole.type.bits <= 32 ? whole : this.build(Op.Word, I32, [whole], 0, index, null, null);
  }

  low(whole: Value): Value {
    return this.word(whole, 0);
  }

  /** The last word, which holds the sign. */
  high(whole: Value): Value {
    return this.word(whole, (whole.type.bits - 1) >> 5);
  }

  split(whole: Value): Value[] {
    const words = filledList((whole.type.bits + 31) >> 5, whole);
    for (let i = 0; i < words.length; i++) words[i] = this.word(whole, i);
    return words;
  }

  /** The array becomes the tuple's own. */
  join(words: Value[]): Value {
    return words.length === 1 ? words[0] : this.build(Op.Tuple, this.wordsType(words.length), words, 0, 0, null, null);
  }

  pair(low: Value, high: Value): Value {
    return this.build(Op.Tuple, I64, [low, high], 0, 0, null, null);
  }

  unsignedPair(low: Value): Value {
    return this.pair(low, this.i32(0));
  }

  signedPair(low: Value): Value {
    return this.pair(low, this.signOf(low));
  }

  // Integers. The first operand gives the width.

  integer(op: Op, a: Value, b: Operand, flags = 0): Value {
    return this.emit(op, this.typeOf(a), [a, this.like(a, b)], flags);
  }

  override unary(op: Op, a: Value, flags = 0): Value {
    return this.emit(op, this.typeOf(a), [a], flags);
  }

  add(a: Value, b: Operand, flags = 0): Value {
    return this.integer(Op.Add, a, b, flags);
  }

  sub(a: Value, b: Operand): Value {
    return this.integer(Op.Sub, a, b);
  }

  negate(a: Value): Value {
    return this.integer(Op.Sub, this.like(a, 0), a);
  }

  mul(a: Value, b: Operand): Value {
    return this.integer(Op.Mul, a, b);
  }

  and(a: Value, b: Operand): Value {
    return this.integer(Op.And, a, b);
  }

  or(a: Value, b: Operand): Value {
    return this.integer(Op.Or, a, b);
  }

  xor(a: Value, b: Operand): Value {
    return this.integer(Op.Xor, a, b);
  }

  not(a: Value): Value {
    return this.integer(Op.Xor, a, -1);
  }

  shift(op: Op, a: Value, amount: Operand, flags = 0): Value {
    return this.emit(op, this.typeOf(a), [a, typeof amount === "number" ? this.i32(amount) : amount], flags);
  }

  shl(a: Value, amount: Operand, flags = 0): Value {
    return this.shift(Op.Shl, a, amount, flags);
  }

  lshr(a: Value, amount: Operand): Value {
    return this.shift(Op.LShr, a, amount);
  }

  ashr(a: Value, amount: Operand): Value {
    return this.shift(Op.AShr, a, amount);
  }

  /** A word filled with the sign of a word. */
  signOf(word: Value): Value {
    return this.ashr(word, 31);
  }

  /** The word that starts `amount` bits into the pair. */
  funnel(high: Value, low: Value, amount: Operand): Value {
    return this.emit(Op.FShr, I32, [high, low, this.like(low, amount)]);
  }

  bfi(mask: Value, whereSet: Value, whereClear: Value): Value {
    return this.emit(Op.Bfi, I32, [mask, whereSet, whereClear]);
  }

  /** Bits of a word, extended to a word. */
  field(word: Value, offset: number, width: number, signed: boolean): Value {
    if (offset + width >= 32) return signed ? this.ashr(word, offset) : this.lshr(word, offset);
    if (offset === 0 && !signed) return this.and(word, lowMask(width));
    return this.emit(signed ? Op.BfeS : Op.BfeU, I32, [word, this.i32(offset), this.i32(width)]);
  }

  override icmp(predicate: IntPredicate, a: Value, b: Operand): Value {
    return this.emit(Op.ICmp, I1, [a, this.like(a, b)], 0, predicate, this.typeOf(a));
  }

  eq(a: Value, b: Operand): Value {
    return this.icmp(IntPredicate.Eq, a, b);
  }

  ne(a: Value, b: Operand): Value {
    return this.icmp(IntPredicate.Ne, a, b);
  }

  /** Two numbers are words. */
  override select(condition: Value, whenTrue: Operand, whenFalse: Operand): Value {
    const model = typeof whenTrue !== "number" ? whenTrue : typeof whenFalse !== "number" ? whenFalse : this.i32(0);
    return this.emit(Op.Select, this.typeOf(model), [
      condition,
      this.like(model, whenTrue),
      this.like(model, whenFalse),
    ]);
  }
}

/** It reads memory or the machine's state, but would give the same again. */
function isRepeatable(op: Op, data: Payload): boolean {
  if (op === Op.Load) return (data as MemoryAccess).invariant && (data as MemoryAccess).isPlain;
  return op === Op.Intrinsic && ((data as Intrinsic).effects & ~(Effect.Divergent | Effect.Uniform)) === 0;
}

/** An address may take its constant as an offset only if the sum cannot wrap. */
function provenFlags(value: Value): number {
  if (value.op !== Op.Add || value.type !== I32) return 0;
  const fits = maximum(value.args[0]) + maximum(value.args[1]) <= 0xffffffff;
  return fits ? Flag.NoUnsignedWrap : 0;
}
