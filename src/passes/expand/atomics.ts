/**
 * Expands the atomic operations that the hardware lacks into compare-exchange loops. Hardware atomics work on whole
 * words, so one on a byte or two exchanges the word around it. Private memory has no other user, and needs no atomics.
 */
import type { Builder } from "../../ir/builder.ts";
import { isSegment, type MemoryAccess, Ordering, Scope } from "../../ir/memory-access.ts";
import type { Func } from "../../ir/module.ts";
import { AtomicOp, IntPredicate, Op } from "../../ir/ops.ts";
import { F32, F64, I1, I32, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { Family, Generation } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import { assemble, expandAll, fromInteger, resize, toInteger } from "../edit.ts";
import { emitLoop } from "./control.ts";

export function expandAtomics(fn: Func, target: Target): void {
  const wanted = (value: Value): boolean =>
    (value.op === Op.AtomicRmw || value.op === Op.CmpXchg) && !isNative(value, target);
  expandAll(fn, wanted, (builder, atomic) => {
    const { space, bytes, align } = atomic.access;
    if (space === AddressSpace.Private) return withoutAtomicity(builder, atomic);
    if (bytes > widestAtomic(target)) {
      throw fn.error(`${target.chip.name} has no atomic operations on ${8 * bytes} bits`, atomic);
    }
    if (align < bytes) throw fn.error(`an atomic operation on ${bytes} bytes must be aligned to its size`, atomic);
    const cell = new Cell(builder, atomic);
    return atomic.op === Op.CmpXchg ? exchangePart(builder, cell, atomic) : updateInLoop(builder, cell, atomic);
  });
}

function widestAtomic(target: Target): number {
  return target.family === Family.Gcn ? 8 : 4;
}

/** The host's memory is reached over PCIe, whose only atomics are exchange, add and compare-exchange. */
function mayCrossBus({ space, scope, onDevice }: MemoryAccess): boolean {
  return scope === Scope.System && !isSegment(space) && !onDevice;
}

function isNative(atomic: Value, target: Target): boolean {
  const { space, bytes, align } = atomic.access;
  if (space === AddressSpace.Private || bytes < 4 || bytes > widestAtomic(target) || align < bytes) return false;
  if (atomic.op === Op.CmpXchg) return true;
  if (target.family === Family.Gcn && mayCrossBus(atomic.access))
    return atomic.imm === AtomicOp.Exchange || atomic.imm === AtomicOp.Add;
  const inLds = space === AddressSpace.Local && target.family === Family.Gcn;
  switch (atomic.imm) {
    case AtomicOp.FAdd:
      return inLds && atomic.type === F32 && target.generation >= Generation.Gfx8;
    case AtomicOp.FMin:
    case AtomicOp.FMax:
      return inLds && (atomic.type === F32 || atomic.type === F64);
    case AtomicOp.IncrementWrap:
    case AtomicOp.DecrementWrap:
      return true;
    default:
      return atomic.imm <= AtomicOp.UMin && atomic.imm !== AtomicOp.Nand;
  }
}

/** The word, or the pair of words, that holds an atomic's operand. */
class Cell {
  private readonly access: MemoryAccess;
  private readonly type: Type;
  private readonly address: Value;
  /** For an operand smaller than a word, where its bits start. */
  private readonly shift: Value | null = null;

  constructor(
    private readonly builder: Builder,
    atomic: Value,
  ) {
    const fn = builder.fn;
    const { bytes, align } = atomic.access;
    const size = Math.max(bytes, 4);
    this.access = atomic.access.resized(size, size);
    this.type = fn.types.int(8 * size);
    this.address = atomic.args[0];
    if (bytes >= 4) return;
    this.shift = fn.i32(0);
    if (align >= 4) return;
    const offset = fn.types.offset(this.address.type);
    const byte = builder.binary(Op.And, builder.convert(Op.PtrToInt, this.address, offset), fn.constant(offset, 3));
    this.address = builder.ptrAdd(this.address, builder.binary(Op.Sub, fn.constant(offset, 0), byte));
    this.shift = builder.binary(Op.Shl, resize(builder, byte, I32), fn.i32(3));
  }

  load(): Value {
    const access = this.access.resized(this.access.bytes, this.access.align);
    access.ordering = Ordering.Monotonic;
    return this.builder.emit(Op.Load, this.type, [this.address], 0, 0, access);
  }

  /** Gives what the cell held. */
  compareExchange(expected: Value, replacement: Value): Value {
    const builder = this.builder;
    const result = builder.fn.types.struct([this.type, I1]);
    return builder.extractValue(
      builder.emit(Op.CmpXchg, result, [this.address, expected, replacement], 0, 0, this.access),
      0,
    );
  }

  extract(contents: Value, type: Type): Value {
    const builder = this.builder;
    return fromInteger(builder, this.shift === null ? contents : builder.binary(Op.LShr, contents, this.shift), type);
  }

  insert(contents: Value, operand: Value): Value {
    const builder = this.builder;
    const bits = resize(builder, toInteger(builder, operand), this.type);
    if (this.shift === null) return bits;
    const mask = builder.binary(Op.Shl, builder.fn.i32(2 ** operand.type.bits - 1), this.shift);
    const others = builder.binary(Op.And, contents, builder.binary(Op.Xor, mask, builder.fn.i32(-1)));
    return builder.binary(Op.Or, others, builder.binary(Op.Shl, bits, this.shift));
  }
}

/** The loop compares bits, not floats, so that it ends for a NaN too. */
function updateInLoop(builder: Builder, cell: Cell, atomic: Value): Value {
  const [before] = emitLoop(builder, [cell.load()], ([expected]) => {
    const updated = apply(builder, atomic.imm, cell.extract(expected, atomic.type), atomic.args[1]);
    const found = cell.compareExchange(expected, cell.insert(expected, updated));
    return { next: [found], again: builder.icmp(IntPredicate.Ne, found, expected) };
  });
  return cell.extract(before, atomic.type);
}

/** A failure that only the rest of the word has caused is no failure, so the exchange is tried again. */
function exchangePart(builder: Builder, cell: Cell, atomic: Value): Value {
  const [, expected, replacement] = atomic.args;
  const [last] = emitLoop(builder, [cell.load()], ([guess]) => {
    const whole = cell.insert(guess, expected);
    const found = cell.compareExchange(whole, cell.insert(guess, replacement));
    const partMatches = builder.icmp(IntPredicate.Eq, cell.extract(found, expected.type), expected);
    return { next: [found], again: builder.binary(Op.And, partMatches, builder.icmp(IntPredicate.Ne, found, whole)) };
  });
  const old = cell.extract(last, expected.type);
  const results = [old, builder.icmp(IntPredicate.Eq, old, expected)];
  return assemble(builder, atomic.type, (i) => results[i]);
}

function withoutAtomicity(builder: Builder, atomic: Value): Value {
  const [address, operand, replacement] = atomic.args;
  const old = builder.load(operand.type, address, atomic.access.align);
  if (atomic.op === Op.AtomicRmw) {
    builder.store(address, apply(builder, atomic.imm, old, operand), atomic.access.align);
    return old;
  }
  const matches = builder.icmp(IntPredicate.Eq, old, operand);
  builder.store(address, builder.select(matches, replacement, old), atomic.access.align);
  return assemble(builder, atomic.type, (i) => (i === 0 ? old : matches));
}

const PLAIN_OPERATIONS: Partial<Record<AtomicOp, Op>> = {
  [AtomicOp.Add]: Op.Add,
  [AtomicOp.Sub]: Op.Sub,
  [AtomicOp.And]: Op.And,
  [AtomicOp.Or]: Op.Or,
  [AtomicOp.Xor]: Op.Xor,
  [AtomicOp.SMax]: Op.SMax,
  [AtomicOp.SMin]: Op.SMin,
  [AtomicOp.UMax]: Op.UMax,
  [AtomicOp.UMin]: Op.UMin,
  [AtomicOp.FAdd]: Op.FAdd,
  [AtomicOp.FSub]: Op.FSub,
  [AtomicOp.FMax]: Op.MaxNum,
  [AtomicOp.FMin]: Op.MinNum,
  [AtomicOp.FMaximum]: Op.Maximum,
  [AtomicOp.FMinimum]: Op.Minimum,
  [AtomicOp.SubSaturate]: Op.USubSat,
};

/** What memory holds after `operation`. */
function apply(builder: Builder, operation: AtomicOp, old: Value, operand: Value): Value {
  const constant = (value: number): Value => builder.fn.constant(old.type, value);
  switch (operation) {
    case AtomicOp.Exchange:
      return operand;
    case AtomicOp.Nand:
      return builder.binary(Op.Xor, builder.binary(Op.And, old, operand), constant(-1));
    case AtomicOp.IncrementWrap: {
      const raised = builder.binary(Op.Add, old, constant(1));
      return builder.select(builder.icmp(IntPredicate.Uge, old, operand), constant(0), raised);
    }
    case AtomicOp.DecrementWrap:
      // Zero wraps round to the greatest number, which the minimum turns into the operand as well.
      return builder.binary(Op.UMin, builder.binary(Op.Add, old, constant(-1)), operand);
    case AtomicOp.SubConditional:
      return builder.select(builder.icmp(IntPredicate.Uge, old, operand), builder.binary(Op.Sub, old, operand), old);
    default:
      return builder.binary(PLAIN_OPERATIONS[operation]!, old, operand);
  }
}
