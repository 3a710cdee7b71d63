/**
 * Arithmetic on two 16-bit values at once. Lowering takes vectors apart, so pairs are found again, as in Larsen and
 * Amarasinghe's superword-level parallelism: from each `Or` that puts two halves into a word, up through the operands
 * for as long as both halves are made in the same way and that saves instructions.
 *
 * A block is planned before it is selected, with bounded work for each `Or`. A packed instruction follows the later of
 * the two that it stands for. Those are selected as ever, and are dead code unless something else needs them.
 */
import { Op } from "../../../ir/ops.ts";
import { F16 } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { isConstantField } from "../../../passes/fold/bit-rules.ts";
import { hasConstant, isConstant, leadingZeros } from "../../../passes/fold/known-bits.ts";
import type { Ref } from "../machine.ts";
import type { Selector } from "./selector.ts";

const PAIRS_PER_ROOT = 128;

/** Sixteen bits of a value; or with no value, a constant. */
interface Half {
  readonly value: Value | null;
  readonly high: boolean;
  readonly constant: number;
  /** As a float. */
  readonly negated: boolean;
}

/** How a packed opcode would make one half. */
interface Recipe {
  readonly name: string;
  readonly operands: readonly Half[];
  readonly saturates: boolean;
}

/** One packed instruction. */
class Pack {
  /** For each operand, the instruction that makes both its halves, if there is one. */
  readonly makers: (Pack | null)[] = [];
  /** The instructions saved, by it and its makers. */
  gain = 0;
  /** How many of its two values are yet to be selected; -1 until it is chosen. */
  awaited = -1;
  result: Ref = Operand.None;

  constructor(
    readonly values: readonly [Value, Value],
    readonly low: Recipe,
    readonly high: Recipe,
  ) {}
}

/** For the body of the selector's current block; null if it has nothing to pack. */
export function planPacking(s: Selector, body: readonly Value[]): Packer | null {
  if (!s.features.hasPackedOps || s.fn.laneModes !== null) return null;
  let packer: Packer | null = null;
  for (let i = 0; i < body.length; i++) {
    const side = body[i].op === Op.Or ? lowSideOf(body[i]) : -1;
    if (side >= 0) (packer ??= new Packer(s)).planRoot(body[i], side);
  }
  return packer?.hasWork === true ? packer : null;
}

class Packer {
  /** By the two halves that they make. Null where nothing would be gained. */
  private readonly packs = new Map<number, Pack | null>();
  private readonly roots = new Map<Value, Pack>();
  private readonly awaiting = new Map<Value, Pack[]>();
  private fuel = 0;

  constructor(private readonly s: Selector) {}

  get hasWork(): boolean {
    return this.roots.size > 0;
  }

  /** The word that a packed instruction has already made for this value, or null. */
  resultFor(value: Value): Ref | null {
    return this.roots.get(value)?.result ?? null;
  }

  /** To be called for each value, once it is selected. */
  follow(value: Value): void {
    for (const pack of this.awaiting.get(value) ?? []) if (--pack.awaited === 0) this.emit(pack);
  }

  planRoot(root: Value, lowSide: number): void {
    this.fuel = PAIRS_PER_ROOT;
    const pack = this.packFor(this.half(root.args[lowSide], false), this.half(root.args[1 - lowSide], true));
    if (pack === null) return;
    this.roots.set(root, pack);
    const chosen = [pack];
    for (const each of chosen) {
      if (each.awaited >= 0) continue;
      each.awaited = 2;
      for (const value of each.values) this.awaiting.set(value, [...(this.awaiting.get(value) ?? []), each]);
      for (const maker of each.makers) if (maker !== null) chosen.push(maker);
    }
  }

  /** Null unless it is better than making the halves apart and joining them, which takes one instruction. */
  private packFor(low: Half, high: Half): Pack | null {
    if (low.value === null || high.value === null || low.value === high.value) return null;
    const place = (id: number, half: Half): number => 2 * id + (half.high ? 1 : 0);
    const key = place(low.value.id, low) * 2 * this.s.source.valueCount + place(high.value.id, high);
    const known = this.packs.get(key);
    if (known !== undefined || this.fuel-- <= 0) return known ?? null;

    const first = this.recipeFor(low.value, low.high);
    const second = this.recipeFor(high.value, high.high);
    if (first === null || second?.name !== first.name || first.saturates !== second.saturates) return null;
    const pack = new Pack([low.value, high.value], first, second);
    pack.gain = pack.values.every((value) => this.s.absorbsVector(value)) ? 1 : 0;
    first.operands.forEach((operand, i) => {
      const maker = this.packFor(operand, second.operands[i]);
      pack.makers.push(maker);
      pack.gain += maker?.gain ?? (operand.value === second.operands[i].value ? 0 : -1);
    });
    this.packs.set(key, pack.gain >= 0 ? pack : null);
    return pack.gain >= 0 ? pack : null;
  }

  /** Where a half comes from, behind what only moves it or tidies the other half. */
  private half(value: Value, high: boolean): Half {
    if (value.op === Op.Const) return constantHalf(high ? value.imm >> 16 : value.imm);
    if (this.s.is(value.op, value) && value.type.bits === 32) {
      const moves = high ? hasConstant(value, Op.Shl) : hasConstant(value, Op.LShr) || hasConstant(value, Op.AShr);
      if (moves && value.args[1].imm === 16) return this.stepTo(value.args[0], !high);
      if (!high && keepsLowHalf(value)) return this.stepTo(value.args[0], false);
    }
    return { value, high, constant: 0, negated: false };
  }

  /** A long trail is cut short, which is as right as following it. */
  private stepTo(value: Value, high: boolean): Half {
    return this.fuel-- > -PAIRS_PER_ROOT ? this.half(value, high) : { value, high, constant: 0, negated: false };
  }

  private floatHalf(value: Value, negated: boolean): Half {
    const isNegation = this.s.is(Op.FNeg, value) && value.type === F16;
    return { ...this.half(isNegation ? value.args[0] : value, false), negated: negated !== isNegation };
  }

  private recipeFor(value: Value, high: boolean): Recipe | null {
    if (value.block !== this.s.current || this.s.isScalar(value)) return null;
    if (value.type === F16) return high ? null : this.floatRecipe(value);
    if (value.type.bits !== 32 || value.args.length < 2) return null;
    return this.shiftRecipe(value, high) ?? (high ? null : this.integerRecipe(value));
  }

  private floatRecipe({ op, args }: Value): Recipe | null {
    const name = floatName(op);
    if (name === null) return null;
    const operands = args.map((arg, i) => this.floatHalf(arg, op === Op.FSub && i === 1));
    return recipe(name, op === Op.Canonicalize ? [operands[0], constantHalf(0x3c00)] : operands);
  }

  /** Folding has merged shifts with the moves and extensions round them. */
  private shiftRecipe({ op, args }: Value, high: boolean): Recipe | null {
    const [x, { op: amountOp, imm: amount }] = args;
    if (amountOp !== Op.Const || (amount & ~31) !== 0) return null;
    const shift = (name: string, fromHigh: boolean): Recipe =>
      recipe(name, [constantHalf(amount & 15), this.half(x, fromHigh)]);
    if (op === Op.Shl) return high === amount >= 16 ? shift("v_pk_lshlrev_b16", false) : null;
    const signed = op === Op.AShr || op === Op.BfeS;
    const name = signed ? "v_pk_ashrrev_i16" : "v_pk_lshrrev_b16";
    if (high) return null;
    if (op === Op.BfeU || op === Op.BfeS) {
      if (amount >= 16) return null;
      if (isConstant(args[2], 16) && isShort(x, true)) return shift("v_pk_ashrrev_i16", false);
      return isConstant(args[2], 16 - amount) ? shift(name, false) : null;
    }
    return (op === Op.LShr || op === Op.AShr) && (amount >= 16 || isShort(x, signed))
      ? shift(name, amount >= 16)
      : null;
  }

  private integerRecipe(value: Value): Recipe | null {
    const { op, args } = value;
    const halves = (values: readonly Value[]): Half[] => values.map((each) => this.half(each, false));
    if (op === Op.Add) {
      const side = args.findIndex((arg) => isProduct(arg) && this.s.absorbsVector(arg));
      if (side >= 0) return recipe("v_pk_mad_u16", halves([...args[side].args, args[1 - side]]));
      return recipe("v_pk_add_u16", halves(args));
    }
    if (op === Op.Sub || isProduct(value))
      return recipe(op === Op.Sub ? "v_pk_sub_u16" : "v_pk_mul_lo_u16", halves(args));

    const signed = op === Op.SMin || op === Op.SMax;
    const exact = this.saturated(value) ?? value;
    if (!exact.args.every((arg) => isShort(arg, signed))) return null;
    const type = signed ? "i16" : "u16";
    if (exact !== value || op === Op.USubSat)
      return recipe(`v_pk_${exact.op === Op.Add ? "add" : "sub"}_${type}`, halves(exact.args), true);
    if (op < Op.SMin || op > Op.UMax) return null;
    return recipe(`v_pk_${op === Op.SMin || op === Op.UMin ? "min" : "max"}_${type}`, halves(args));
  }

  /** The sum or difference that a value confines to the range of 16 bits, or null. */
  private saturated({ op, args: [inner, most] }: Value): Value | null {
    if (op === Op.UMin) return isConstant(most, 0xffff) && this.s.absorbs(Op.Add, inner) ? inner : null;
    if (op !== Op.SMin || !isConstant(most, 0x7fff) || !this.s.absorbs(Op.SMax, inner)) return null;
    const [exact, least] = inner.args;
    return isConstant(least, -0x8000) && (this.s.absorbs(Op.Add, exact) || this.s.absorbs(Op.Sub, exact))
      ? exact
      : null;
  }

  private emit(pack: Pack): void {
    const { s } = this;
    const { name, operands, saturates } = pack.low;
    const type = name.endsWith("f16") ? OperandType.F16 : OperandType.B16;
    const sources: Ref[] = [Operand.None, Operand.None, Operand.None];
    let [opSel, opSelHi, neg, negHi] = [0, 0b111, 0, 0];
    operands.forEach((low, i) => {
      const high = pack.high.operands[i];
      const [ref, lowIsHigh, highIsHigh] = this.source(low, high, pack.makers[i], type);
      sources[i] = ref;
      if (lowIsHigh) opSel |= 1 << i;
      if (!highIsHigh) opSelHi &= ~(1 << i);
      if (low.negated) neg |= 1 << i;
      if (high.negated) negHi |= 1 << i;
    });
    const instruction = s.vector(name, sources[0], sources[1], sources[2]);
    instruction.opSel = opSel;
    instruction.opSelHi = opSelHi;
    instruction.neg = neg;
    instruction.negHi = negHi;
    instruction.modifiers = saturates ? Modifier.Clamp : 0;
    pack.result = instruction.dst;
    if (type !== OperandType.F16) return;
    // The bits above a half mean nothing, so other users can have theirs from here too.
    s.define(pack.values[0], pack.result);
    s.define(pack.values[1], s.valu("v_lshrrev_b32", s.constant(16), pack.result));
  }

  /** An operand that holds both halves, and for each whether it is that operand's high one. */
  private source(low: Half, high: Half, maker: Pack | null, type: OperandType): [Ref, boolean, boolean] {
    const { s } = this;
    if (maker !== null) return [maker.result, false, true];
    const word = ({ value, constant }: Half): Ref => (value === null ? s.constant(constant) : s.ref(value));
    if (low.value !== high.value) {
      const selector = (low.high ? 0x0302 : 0x0100) | ((high.high ? 0x0706 : 0x0504) << 16);
      return [s.valu("v_perm_b32", word(high), word(low), s.constant(selector)), false, true];
    }
    if (low.value !== null) return [this.inRegister(word(low)), low.high, high.high];
    // Generations differ on the high half of an inline constant, but agree on the low one.
    const inline = low.constant === high.constant ? s.inline(word(low), type) : Operand.None;
    if (inline !== Operand.None) return [inline, false, false];
    return [s.sgpr(s.constant(low.constant | (high.constant << 16))), false, true];
  }

  private inRegister(ref: Ref): Ref {
    return this.s.constantOf(ref) === null ? ref : this.s.sgpr(ref);
  }
}

/** Which operand of an `Or` has only a low half, if the other has only a high one; otherwise -1. */
function lowSideOf({ type, args }: Value): number {
  if (type.bits !== 32 || (args[0].knownZero | args[1].knownZero) !== -1) return -1;
  const side = leadingZeros(args[0]) >= 16 ? 0 : 1;
  return leadingZeros(args[side]) >= 16 && (args[1 - side].knownZero & 0xffff) === 0xffff ? side : -1;
}

function keepsLowHalf(value: Value): boolean {
  if (hasConstant(value, Op.And)) return (value.args[1].imm & 0xffff) === 0xffff;
  return isConstantField(value) && value.args[1].imm === 0 && (value.args[2].imm & 31) >= 16;
}

function constantHalf(bits: number): Half {
  return { value: null, high: false, constant: bits & 0xffff, negated: false };
}

function recipe(name: string, operands: readonly Half[], saturates = false): Recipe {
  return { name, operands, saturates };
}

/** It is the extension of its low half. */
function isShort(value: Value, signed: boolean): boolean {
  return signed ? value.signBits > 16 : leadingZeros(value) >= 16;
}

function isProduct({ op }: Value): boolean {
  return op === Op.Mul || op === Op.MulU24 || op === Op.MulS24;
}

function floatName(op: Op): string | null {
  // prettier-ignore
  switch (op) {
    case Op.FAdd:
    case Op.FSub:         return "v_pk_add_f16";
    case Op.FMul:
    case Op.Canonicalize: return "v_pk_mul_f16";
    case Op.Fma:          return "v_pk_fma_f16";
    case Op.FMin:         return "v_pk_min_f16";
    case Op.FMax:         return "v_pk_max_f16";
    default:              return null;
  }
}
