/** Where an access of lowered code goes, as a base and a constant offset, and whether two accesses can meet. */
import { Effect } from "../../ir/intrinsics.ts";
import { isSegment } from "../../ir/memory-access.ts";
import { Op } from "../../ir/ops.ts";
import { redirectOperands, resolve, type Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";

/** The base of every `FrameAddress`. */
const FRAME = {};
/** The base of the constant addresses whose high word is zero. Others are their own. */
const ZERO = {};

export class Location {
  readonly space: AddressSpace;
  readonly bytes: number;
  /** A value, a symbol, `FRAME` or `ZERO`. Only its identity matters. */
  readonly base: unknown;
  readonly offset: number;
  readonly end: number;

  /** `instruction` is a load or a store. */
  constructor(readonly instruction: Value) {
    redirectOperands(instruction);
    const address = instruction.args[0];
    this.space = instruction.access.space;
    this.bytes = instruction.access.bytes;
    if (
      address.op === Op.Address ||
      address.op === Op.FrameAddress ||
      (address.op === Op.Const && address.imm2 === 0)
    ) {
      this.base = address.op === Op.Const ? ZERO : address.op === Op.Address ? address.data : FRAME;
      this.offset = address.op === Op.Const ? address.imm >>> 0 : address.imm;
    } else if (addsSmallConstant(address)) {
      this.base = resolve(address.args[0]);
      this.offset = address.args[1].imm;
    } else {
      this.base = address;
      this.offset = 0;
    }
    this.end = this.offset + this.bytes;
  }

  hasSameBase(other: Location): boolean {
    return this.base === other.base && this.space === other.space;
  }

  mayOverlap(other: Location): boolean {
    if (this.hasSameBase(other)) return this.offset < other.end && other.offset < this.end;
    return spacesMayMeet(this.space, other.space);
  }
}

export function addsSmallConstant({ op, type, args }: Value): boolean {
  return op === Op.Add && args[1].op === Op.Const && (type.bits === 32 || args[1].imm2 === args[1].imm >> 31);
}

export function spacesMayMeet(a: AddressSpace, b: AddressSpace): boolean {
  return a === b || a === AddressSpace.Flat || b === AddressSpace.Flat || !(isSegment(a) || isSegment(b));
}

/** A load or a store that can be reasoned about by its location alone. */
export function isPlainAccess(value: Value): boolean {
  return (value.op === Op.Load || value.op === Op.Store) && value.access.isPlain;
}

/** No plain access may be moved past it, nor be known to repeat one from before it. */
export function isMemoryBarrier(value: Value): boolean {
  if (value.op === Op.Load || value.op === Op.Store) return !value.access.isPlain;
  if (value.op !== Op.Intrinsic) return value.op > Op.Store && value.op < Op.Jump;
  return (value.intrinsic.effects & (Effect.ReadsMemory | Effect.WritesMemory | Effect.Ordered)) !== 0;
}
