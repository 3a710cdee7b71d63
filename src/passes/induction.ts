/**
 * Makes better use of the values that move by the same distance on every turn of a loop, on GCN. A 64-bit address of that
 * kind becomes a phi with that distance added, in place of the extension, the scaling and the sum that made it from an
 * index. A loop that tests its counter's old value tests the new one, so that the two can share a register.
 *
 * A 32-bit index counts only if all its arithmetic promises not to wrap. That promise holds where the address is used,
 * so the access must happen on every turn that is completed, the first included. Each pointer holds two registers, so a
 * loop gets only a few. One sweep over the loops of code in the fixed shape, with bounded work for each access.
 */
import type { Block } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { mapped } from "../ir/lists.ts";
import { findLoops, type Loop, loopContains } from "../ir/loops.ts";
import type { Func } from "../ir/module.ts";
import { Flag, IntPredicate, isPure, Op } from "../ir/ops.ts";
import { I1, I32, I64 } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { insertBeforeTerminator } from "./edit.ts";
import { FoldingBuilder } from "./fold/builder.ts";
import { countTrailingZeros, hasConstant, isPowerOfTwo, shiftAmount } from "./fold/known-bits.ts";
import { addsSmallConstant } from "./memory/location.ts";

const POINTERS_PER_LOOP = 4;
/** The instructions that may be looked at for one address. */
const FUEL = 24;

/** How far a value moves on each turn: `scale` times `factor`, if there is one, which is extended as `signed` says. */
interface Step {
  readonly scale: number;
  readonly factor: Value | null;
  readonly signed: boolean;
}

const STILL: Step = { scale: 0, factor: null, signed: true };

export function simplifyInductions(fn: Func, target: Target): void {
  if (target.family !== Family.Gcn) return;
  const loops = findLoops(fn);
  let stepper: Stepper | null = null;
  for (let index = 0; index < loops.length; index++) {
    const loop = loops[index];
    if (loop?.header !== index) continue;
    // With `addr64` the instruction adds the base itself.
    if (!target.features.hasAddr64) (stepper ??= new Stepper(fn, target, loop)).visit(loop, loops);
    testNewCount(fn, loop);
  }
}

/** `count == last` at the end of a turn is `count + step == last + step`, whatever wraps. */
function testNewCount(fn: Func, loop: Loop): void {
  const latch = fn.blocks[loop.latch];
  const branch = latch.terminator;
  if (branch.op !== Op.Branch) return;
  const { op, imm: predicate, args } = branch.args[0];
  if (op !== Op.ICmp || (predicate !== IntPredicate.Eq && predicate !== IntPredicate.Ne)) return;
  const [count, last] = args[0].op === Op.Phi ? args : [args[1], args[0]];
  if (count.op !== Op.Phi || count.block?.index !== loop.header || (last.block?.index ?? -1) >= loop.header) return;
  const next = count.args[1];
  if (!hasConstant(next, Op.Add) || next.args[0] !== count) return;

  const step = next.args[1];
  // On the last turn the sum has not been used until now, and so has promised nothing.
  next.flags = 0;
  const beyond =
    last.op === Op.Const ? fn.i32((last.imm + step.imm) | 0) : fn.newValue(Op.Add, I32, [last, step], next.position);
  if (last.op !== Op.Const) insertBeforeTerminator(fn.blocks[loop.header - 1], beyond);
  const test = fn.newValue(Op.ICmp, I1, [next, beyond], branch.position);
  test.imm = predicate;
  test.data = I32;
  insertBeforeTerminator(latch, test);
  branch.args[0] = test;
}

class Stepper {
  private folder: FoldingBuilder | null = null;
  /** For the present loop, each address that has been replaced, and its pointer. */
  private readonly pointers = new Map<Value, Value>();
  private fuel = 0;

  constructor(
    private readonly fn: Func,
    private readonly target: Target,
    private loop: Loop,
  ) {}

  /** An outer loop is left alone, since its pointers would hold their registers through the inner ones. */
  visit(loop: Loop, loops: readonly (Loop | null)[]): void {
    for (let index = loop.header; index <= loop.latch; index++) if (loops[index] !== loop) return;
    this.loop = loop;
    this.pointers.clear();
    for (let index = loop.header, reached = index; index <= loop.latch; index++) {
      const { body, succs } = this.fn.blocks[index];
      const isOnEveryTurn = reached === index;
      for (let i = 0; isOnEveryTurn && i < body.length; i++) {
        if (body[i].op >= Op.Load && body[i].op <= Op.CmpXchg) this.visitAccess(body[i]);
      }
      for (const succ of succs) if (succ.index <= loop.latch) reached = Math.max(reached, succ.index);
    }
  }

  private visitAccess(access: Value): void {
    const user = addsSmallConstant(access.args[0]) ? access.args[0] : access;
    const address = user.args[0];
    if (address.op !== Op.Add || address.type !== I64 || !this.isInside(address)) return;
    if (!this.pointers.has(address) && this.pointers.size < POINTERS_PER_LOOP) {
      this.fuel = FUEL;
      const step = this.stepOf(address, 0);
      if (step !== null && isCheap(step)) this.pointers.set(address, this.makePointer(address, step));
    }
    user.args[0] = this.pointers.get(address) ?? address;
  }

  private isInside({ block }: Value): boolean {
    return block !== null && loopContains(this.loop, block.index);
  }

  private isStill(value: Value): boolean {
    if (!this.isInside(value)) return true;
    return this.fuel-- > 0 && isPure(value.op) && value.args.every((arg) => this.isStill(arg));
  }

  /** Null unless it is the same on every turn. For a word, `promise` is the flag that its extension relies on. */
  private stepOf(value: Value, promise: number): Step | null {
    if (!this.isInside(value)) return STILL;
    if (this.fuel-- <= 0) return null;
    const moving = value.op === Op.Tuple ? this.stepOfPair(value) : this.stepOfArithmetic(value, promise);
    return moving ?? (this.isStill(value) ? STILL : null);
  }

  private stepOfArithmetic(value: Value, promise: number): Step | null {
    const { op, args } = value;
    const signed = promise !== Flag.NoUnsignedWrap;
    if (op === Op.Phi) {
      const next = args[1];
      return this.isHeaderPhi(value) && (next.flags & promise) !== 0 ? this.increment(next, value, signed) : null;
    }
    if ((value.flags & promise) !== promise) return null;
    if (hasConstant(value, Op.Shl)) return scaled(this.stepOf(args[0], promise), 2 ** shiftAmount(value));
    if (op !== Op.Add && op !== Op.Mul) return null;
    const first = this.stepOf(args[0], promise);
    const second = first === null ? null : this.stepOf(args[1], promise);
    if (first === null || second === null || (first.scale !== 0 && second.scale !== 0)) return null;
    const [moving, other] = first.scale === 0 ? [second, args[0]] : [first, args[1]];
    if (op === Op.Add || moving.scale === 0) return moving;
    if (other.op === Op.Const) return scaled(moving, signed ? other.imm : other.imm >>> 0);
    return moving.factor === null ? { scale: moving.scale, factor: other, signed } : null;
  }

  /** A word that is extended and perhaps scaled, or a 64-bit counter. */
  private stepOfPair(pair: Value): Step | null {
    const [low, high] = pair.args;
    if (pair.type !== I64) return null;
    if (this.isHeaderPhi(low) && this.isHeaderPhi(high)) {
      const next = wholeOf(low.args[1], 0);
      return next !== null && next === wholeOf(high.args[1], 1) ? this.increment(next, pair, true) : null;
    }
    if (!hasConstant(high, Op.AShr) && !hasConstant(high, Op.LShr)) return null;
    const word = high.args[0];
    const amount = shiftAmount(high);
    const promise = high.op === Op.AShr ? Flag.NoSignedWrap : Flag.NoUnsignedWrap;
    if (low === word) return high.op === Op.AShr && amount === 31 ? this.stepOf(word, promise) : null;
    const isScaled = hasConstant(low, Op.Shl) && low.args[0] === word && shiftAmount(low) === 32 - amount;
    return isScaled ? scaled(this.stepOf(word, promise), 2 ** (32 - amount)) : null;
  }

  private isHeaderPhi({ op, block }: Value): boolean {
    return op === Op.Phi && block?.index === this.loop.header;
  }

  /** If `next` is `counter` plus something that does not change. */
  private increment({ op, args }: Value, counter: Value, signed: boolean): Step | null {
    if (op !== Op.Add || (args[0] !== counter && args[1] !== counter)) return null;
    const amount = args[args[0] === counter ? 1 : 0];
    if (amount.op === Op.Const && amount.type === I32)
      return { scale: signed ? amount.imm : amount.imm >>> 0, factor: null, signed };
    return this.isStill(amount) ? { scale: 1, factor: amount, signed } : null;
  }

  private makePointer(address: Value, step: Step): Value {
    const { fn, loop } = this;
    const b = (this.folder ??= new FoldingBuilder(fn, this.target));
    const [preheader, header, latch] = [fn.blocks[loop.header - 1], fn.blocks[loop.header], fn.blocks[loop.latch]];
    b.block = preheader;
    b.position = address.position;
    const jump = preheader.body.pop() as Value;
    const start = b.split(this.onFirstTurn(b, address));
    const distance = this.distance(b, step);
    preheader.body.push(jump);

    const plain = new Builder(fn, header);
    plain.position = address.position;
    const phis = mapped(start, (word) => plain.phi(I32, [word, word]));
    const pointer = plain.emit(Op.Tuple, I64, phis);
    header.body.unshift(header.body.pop() as Value);
    advanceIn(latch, plain, pointer, distance);
    return pointer;
  }

  private onFirstTurn(b: FoldingBuilder, value: Value): Value {
    if (!this.isInside(value)) return value;
    if (value.op === Op.Phi) return value.args[0];
    const args = mapped(value.args, (arg) => this.onFirstTurn(b, arg));
    return b.emit(value.op, value.type, args, 0, value.imm, value.data);
  }

  private distance(b: FoldingBuilder, { scale, factor, signed }: Step): Value {
    if (factor === null) return b.i64(scale, scale >> 31);
    const unit = this.onFirstTurn(b, factor);
    const wide = unit.type.bits === 64 ? unit : signed ? b.signedPair(unit) : b.unsignedPair(unit);
    return b.shl(wide, countTrailingZeros(scale));
  }
}

/** It goes before the branch's comparison, whose mask would otherwise have to outlast the carry. */
function advanceIn(latch: Block, b: Builder, pointer: Value, distance: Value): void {
  b.block = latch;
  const { body, terminator } = latch;
  const test = terminator.op === Op.Branch ? terminator.args[0] : null;
  const tail = body.splice(test !== null && test.op === Op.ICmp && body.at(-2) === test ? -2 : -1);
  const next = b.emit(Op.Add, I64, [pointer, distance]);
  for (let i = 0; i < 2; i++) pointer.args[i].args[1] = b.emit(Op.Word, I32, [next], 0, i);
  body.push(...tail);
}

/** The value that this is word number `index` of, or null. */
function wholeOf({ op, imm, args }: Value, index: number): Value | null {
  return op === Op.Word && imm === index ? args[0] : null;
}

function scaled(step: Step | null, times: number): Step | null {
  if (step === null || Math.abs(step.scale * times) >= 2 ** 31) return null;
  return { scale: (step.scale * times) | 0, factor: step.factor, signed: step.signed };
}

/** It moves, by a distance that takes no multiplication to find. */
function isCheap({ scale, factor }: Step): boolean {
  return factor === null ? scale !== 0 && scale === (scale | 0) : scale > 0 && isPowerOfTwo(scale);
}
