/**
 * Passes lowered code through the folding builder again, in one sweep in reverse postorder. Knowing now how each value
 * is used, it also does what lowering could not: it narrows 64-bit operations and loads to the words that are wanted,
 * moves a sign extension into its load, and contracts a multiply into the one add that uses it. Linear time.
 */
import type { Block } from "../../ir/block.ts";
import { emptyList, filledList } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { Flag, Op } from "../../ir/ops.ts";
import { F32, I1, I32, type Type } from "../../ir/types.ts";
import { redirectOperands, type Value } from "../../ir/value.ts";
import type { Target } from "../../target/target.ts";
import { FoldingBuilder } from "./builder.ts";
import { removeDeadCode } from "./dead-code.ts";
import { ALL_WORDS, Demand, HIGH_WORD, LOW_WORD, needsOnlyLowWords } from "./demand.ts";
import { computeKnownBits, countTrailingZeros, isConstant, mergeKnownBits } from "./known-bits.ts";
import { shiftWords } from "./pair-rules.ts";

/** Each block must follow its dominators. */
export function simplify(fn: Func, target: Target): void {
  const demand = new Demand(fn);
  const b = new FoldingBuilder(fn, target);
  for (let i = 0; i < fn.blocks.length; i++) simplifyBlock(b, demand, fn.blocks[i]);
  removeDeadCode(fn);
}

function simplifyBlock(b: FoldingBuilder, demand: Demand, block: Block): void {
  const { phis, body } = block;
  b.block = block;
  block.body = emptyList();
  for (let i = 0; i < phis.length; i++) {
    const phi = phis[i];
    if (demand.words[phi.id] === 0) continue;
    redirectOperands(phi);
    replace(b, demand, phi, foldPhi(b, phi));
  }
  for (let i = 0; i < body.length; i++) {
    const value = body[i];
    const demanded = demand.words[value.id];
    if (demanded === 0) continue;
    redirectOperands(value);
    b.position = value.position;
    const op = value.op;
    let better: Value | null = null;
    if (op === Op.FAdd || op === Op.FSub) better = contract(b, demand, value);
    else if (op === Op.BfeS) better = extendInLoad(demand, value);
    else if (demanded !== ALL_WORDS) better = narrow(b, value, demanded);
    better ??= b.adopt(value);
    replace(b, demand, value, better);
  }
}

function replace(b: FoldingBuilder, demand: Demand, value: Value, better: Value): void {
  if (better === value) return;
  // Lowering has dropped any `freeze`, whose users must agree on the value.
  const replacement = better.op === Op.Undef && value.type.bits <= 32 ? b.like(value, 0) : better;
  value.replacement = replacement;
  if (replacement.id < demand.uses.length) demand.uses[replacement.id] += demand.uses[value.id];
}

/** What a phi of the builder's block stands for: itself, unless it has one defined operand only. */
export function foldPhi(b: FoldingBuilder, phi: Value): Value {
  let only: Value | null = null;
  for (let i = 0; i < phi.args.length; i++) {
    const arg = phi.args[i];
    if (arg === only || arg === phi || arg.op === Op.Undef) continue;
    if (only !== null) {
      if (phi.type !== I1) mergeKnownBits(phi, 0);
      return phi;
    }
    only = arg;
  }
  if (only === null) return b.fn.undef(phi.type);
  return only.block !== b.block && b.isAvailable(only) ? only : phi;
}

/** Computes only the demanded words of a value of several. */
function narrow(b: FoldingBuilder, value: Value, demanded: number): Value | null {
  const { op, args } = value;
  const unused = b.fn.undef(I32);
  if (op === Op.Tuple) {
    for (let i = 0; i < args.length; i++) if (((demanded >> i) & 1) === 0) args[i] = unused;
    return null;
  }
  if (op === Op.Load) return narrowLoad(b, value, demanded);
  // An amount that has only now become constant is not yet reduced to the bits that count.
  const shifts = (op === Op.Shl || op === Op.LShr || op === Op.AShr) && args[1].op === Op.Const;
  const amount = shifts ? args[1].imm & 63 : 0;
  if (needsOnlyLowWords(value, demanded)) {
    if (op === Op.Add || op === Op.Sub) return b.pair(b.integer(op, b.low(args[0]), b.low(args[1])), unused);
    if (op === Op.Shl) return b.pair(amount < 32 ? b.shl(b.low(args[0]), amount) : b.i32(0), unused);
    return b.pair(b.add(b.mul(args[0], args[1]), b.low(args[2])), unused);
  }
  if (amount === 0 || (demanded !== LOW_WORD && demanded !== HIGH_WORD)) return null;
  return shiftWords(b, op, args[0], amount);
}

function narrowLoad(b: FoldingBuilder, load: Value, demanded: number): Value | null {
  const access = load.access;
  const total = access.bytes >> 2;
  const first = countTrailingZeros(demanded);
  const count = Math.min(32 - Math.clz32(demanded), total) - first;
  if (count === total || (count === 3 && !b.features.hasThreeWordAccess)) return null;
  const align = Math.min(access.align, first === 0 ? Infinity : 4 * (first & -first));
  const address = b.add(load.args[0], first * 4, Flag.NoUnsignedWrap);
  const narrowed = b.emit(Op.Load, b.wordsType(count), [address], 0, 0, access.resized(count * 4, align));
  const words = filledList(total, b.fn.undef(I32));
  for (let i = 0; i < count; i++) words[first + i] = b.word(narrowed, i);
  return b.join(words);
}

/** Lets a load that nothing else uses do the work of a `BfeS`. */
function extendInLoad(demand: Demand, { args }: Value): Value | null {
  const load = args[0];
  if (load.op !== Op.Load || !isUsedOnce(demand, load) || !load.access.isPlain) return null;
  if (!isConstant(args[1], 0) || !isConstant(args[2], load.access.bytes * 8) || load.access.bytes > 2) return null;
  load.data = load.access.resized(load.access.bytes, load.access.align);
  load.access.signExtend = true;
  computeKnownBits(load);
  return load;
}

function isUsedOnce(demand: Demand, value: Value): boolean {
  return value.id < demand.uses.length && demand.uses[value.id] === 1;
}

/** The one instruction that may stand for a multiply and an add, if there is one that costs no more than either. */
export function multiplyAddFor(b: FoldingBuilder, type: Type, mayFuse: boolean): Op | null {
  // Where denormals are flushed anyway, the unfused instruction gives exactly what the two would.
  if (type === F32 && b.features.hasMad32 && b.flushesDenormals(F32)) return Op.FMad;
  if (!mayFuse) return null;
  if (type === F32) return b.features.fastFma32 ? Op.Fma : null;
  return (type.bits === 64 ? b.features.hasF64 && b.features.hasFma32 : b.features.has16BitOps) ? Op.Fma : null;
}

function contract(b: FoldingBuilder, demand: Demand, sum: Value): Value | null {
  const type = sum.type;
  for (let i = 0; i < 2; i++) {
    const product = sum.args[i];
    if (product.op !== Op.FMul || product.type !== type) continue;
    if (product.block !== b.block || !isUsedOnce(demand, product)) continue;
    const flags = sum.flags & product.flags;
    const op = multiplyAddFor(b, type, (flags & Flag.Contract) !== 0);
    if (op === null) continue;
    const args = [product.args[0], product.args[1], sum.args[1 - i]];
    if (sum.op === Op.FSub) args[i === 0 ? 2 : 1] = b.emit(Op.FNeg, type, [args[i === 0 ? 2 : 1]]);
    return b.emit(op, type, args, flags);
  }
  return null;
}
