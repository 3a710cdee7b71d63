/** The instructions that read and write memory. Work-items take turns, so every access is atomic and in order. */
import { AtomicOp, Op } from "../ir/ops.ts";
import { F16, F32, F64, type Type } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { LaunchFault } from "../launch/launch.ts";
import type { AddressSpace } from "../support/address-space.ts";
import {
  type Datum,
  elementAt,
  fillDatum,
  joinElements,
  memberOffset,
  readBits,
  signed,
  truth,
  unsigned,
  writeBits,
} from "./datum.ts";
import type { FloatUnits } from "./floats.ts";
import { integerOperation } from "./integers.ts";
import type { Routine } from "./machine.ts";
import type { Place } from "./spaces.ts";

export interface AddressSpaces {
  locate(space: AddressSpace, pointer: bigint, bytes: number, align: number, write: boolean): Place;
}

/** A `Load`, `Store`, `AtomicRmw` or `CmpXchg`. A store's result means nothing. */
export function access(spaces: AddressSpaces, routine: Routine, value: Value, operands: readonly Datum[]): Datum {
  const { op, type } = value;
  const { space, bytes, align, signExtend } = value.access;
  const [pointer, a, b] = operands as readonly bigint[];
  const place = spaces.locate(space, pointer, bytes, align, op !== Op.Load);
  if (op === Op.Store) {
    if (typeof operands[1] === "bigint") writeBits(place.view, place.at, bytes, a);
    else writeDatum(place, value.args[1].type, operands[1]);
    return 0n;
  }
  if (op === Op.Load && !routine.fn.lowered) return readDatum(place, type);
  const old = readBits(place.view, place.at, bytes);
  if (op === Op.Load) return signExtend ? unsigned(32, signed(8 * bytes, old)) : old;
  if (op === Op.CmpXchg) {
    const matches = old === unsigned(8 * bytes, a);
    if (matches) writeBits(place.view, place.at, bytes, b);
    return type.isAggregate ? [old, truth(matches)] : old;
  }
  const next = update(value.imm, type, 8 * bytes, routine.evaluator.floats, old, unsigned(8 * bytes, a));
  writeBits(place.view, place.at, bytes, next);
  return old;
}

export function readDatum({ view, at }: Place, type: Type): Datum {
  return fillDatum(type, (member, offset) => unsigned(member.bits, readBits(view, offset, member.storeSize)), at);
}

export function writeDatum({ view, at }: Place, type: Type, datum: Datum): void {
  if (typeof datum === "bigint") return writeBits(view, at, type.storeSize, datum);
  datum.forEach((member, i) => writeDatum({ view, at: at + memberOffset(type, i) }, type.member(i), member));
}

const PLAIN_UPDATES: Partial<Record<AtomicOp, Op>> = {
  [AtomicOp.Add]: Op.Add,
  [AtomicOp.Sub]: Op.Sub,
  [AtomicOp.And]: Op.And,
  [AtomicOp.Or]: Op.Or,
  [AtomicOp.Xor]: Op.Xor,
  [AtomicOp.SMax]: Op.SMax,
  [AtomicOp.SMin]: Op.SMin,
  [AtomicOp.UMax]: Op.UMax,
  [AtomicOp.UMin]: Op.UMin,
  [AtomicOp.SubSaturate]: Op.USubSat,
  [AtomicOp.FAdd]: Op.FAdd,
  [AtomicOp.FSub]: Op.FSub,
  [AtomicOp.FMax]: Op.MaxNum,
  [AtomicOp.FMin]: Op.MinNum,
  [AtomicOp.FMaximum]: Op.Maximum,
  [AtomicOp.FMinimum]: Op.Minimum,
};

export function update(
  kind: AtomicOp,
  type: Type,
  bits: number,
  floats: FloatUnits,
  old: bigint,
  operand: bigint,
): bigint {
  const op = PLAIN_UPDATES[kind];
  if (op !== undefined && op < Op.FAdd) return integerOperation(op, bits, old, operand, 0n);
  if (op !== undefined) {
    const element = type.element.isFloat ? type.element : bits === 16 ? F16 : bits === 32 ? F32 : F64;
    const width = element.bits;
    return joinElements(bits / width, width, (i) =>
      floats.of(element).operate(op, elementAt(old, width, i), elementAt(operand, width, i), 0n),
    );
  }
  switch (kind) {
    case AtomicOp.Exchange:
      return operand;
    case AtomicOp.Nand:
      return ~(old & operand);
    case AtomicOp.IncrementWrap:
      return old >= operand ? 0n : old + 1n;
    case AtomicOp.DecrementWrap:
      return old === 0n || old > operand ? operand : old - 1n;
    case AtomicOp.SubConditional:
      return old >= operand ? old - operand : old;
    default:
      throw new LaunchFault(`the interpreter has no atomic operation ${kind}`);
  }
}

/** A `MemCopy`, `MemMove` or `MemSet`. */
export function transfer(spaces: AddressSpaces, value: Value, operands: readonly Datum[]): void {
  const [to, from, length] = operands as readonly bigint[];
  const bytes = Number(length);
  if (bytes === 0) return;
  const target = bytesAt(spaces.locate(value.args[0].type.space, to, bytes, value.imm, true), bytes);
  if (value.op === Op.MemSet) target.fill(Number(from));
  else target.set(bytesAt(spaces.locate(value.args[1].type.space, from, bytes, value.imm2, false), bytes));
}

export function bytesAt({ view, at }: Place, bytes: number): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset + at, bytes);
}
