/** Follows the address of each `alloca` to its uses, in one sweep, to learn whether it can live in registers, and how. */
import type { Func } from "../../ir/module.ts";
import { Flag, Op } from "../../ir/ops.ts";
import { Kind, type Type } from "../../ir/types.ts";
import { constantBits, type Value } from "../../ir/value.ts";
import { int32Table } from "../../support/tables.ts";
import { alignmentAt, memberOffset } from "../edit.ts";
import { allocaBytes } from "../frame.ts";

const MAX_BYTES = 4096;
/** A longer copy would hold too many registers at once. */
const MAX_COPY_BYTES = 512;
const CONSTANT_DEPTH = 6;

/** The offset of a pointer that depends on a value. */
export const VARIES = 1 << 31;

export interface Access {
  readonly offset: number;
  readonly type: Type;
  readonly align: number;
}

/** A copy or a fill of part of an object. */
export interface Span {
  readonly offset: number;
  readonly bytes: number;
}

/** What an `alloca` reserves. */
export class StackObject {
  readonly bytes: number;
  staysInMemory: boolean;
  readonly accesses: Access[] = [];
  readonly spans: Span[] = [];

  constructor(readonly alloca: Value) {
    this.bytes = allocaBytes(alloca);
    this.staysInMemory = this.bytes > MAX_BYTES;
  }

  holds(offset: number, bytes: number): boolean {
    return offset >= 0 && offset + bytes <= this.bytes;
  }
}

export class StackUses {
  readonly objects: StackObject[];
  /** By value id: the object that a pointer points into, and where. */
  readonly objectOf: (StackObject | null)[];
  readonly offsetOf: Int32Array;
  /** The copies from one object to another. */
  readonly copies: Value[] = [];

  constructor(fn: Func, allocas: Value[]) {
    const objectOf = (this.objectOf = new Array<StackObject | null>(fn.valueCount).fill(null));
    this.offsetOf = int32Table(fn.valueCount);
    this.objects = allocas.map((alloca) => (objectOf[alloca.id] = new StackObject(alloca)));
    for (let b = 0; b < fn.blocks.length; b++) this.visit(fn.blocks[b].body);
    for (let b = 0; b < fn.blocks.length; b++) this.visit(fn.blocks[b].phis);
  }

  private visit(users: readonly Value[]): void {
    for (let u = 0; u < users.length; u++) {
      const args = users[u].args;
      for (let i = 0; i < args.length; i++) {
        const object = this.objectOf[args[i].id];
        if (object !== null && !this.record(object, users[u], i)) object.staysInMemory = true;
      }
    }
  }

  /** False for a use that needs the object to have an address. */
  private record(object: StackObject, user: Value, operand: number): boolean {
    const offset = this.offsetOf[user.args[operand].id];
    switch (user.op) {
      case Op.PtrAdd:
      case Op.AddrSpaceCast: {
        const step = user.op === Op.PtrAdd ? smallConstant(user.args[1], CONSTANT_DEPTH) : 0;
        this.objectOf[user.id] = object;
        this.offsetOf[user.id] = offset === VARIES || step === null || !isSmall(offset + step) ? VARIES : offset + step;
        return user.type.kind === Kind.Pointer;
      }
      case Op.Load:
      case Op.Store: {
        const type = user.op === Op.Load ? user.type : user.args[1].type;
        object.accesses.push({ offset, type, align: user.access.align });
        return operand === 0 && user.access.isPlain && object.holds(offset === VARIES ? 0 : offset, type.storeSize);
      }
      case Op.MemCopy:
      case Op.MemMove:
      case Op.MemSet: {
        const bytes = lengthOf(user) ?? Infinity;
        object.spans.push({ offset, bytes });
        if (operand === 1 && this.objectOf[user.args[0].id] !== null) this.copies.push(user);
        if (user.op !== Op.MemSet && bytes > MAX_COPY_BYTES) return false;
        return (user.flags & Flag.Volatile) === 0 && object.holds(offset, bytes);
      }
      default:
        return user.op === Op.LifetimeStart || user.op === Op.LifetimeEnd;
    }
  }
}

/** Of a copy or a fill. */
export function lengthOf(transfer: Value): number | null {
  return smallConstant(transfer.args[2], CONSTANT_DEPTH);
}

function isSmall(value: number): boolean {
  return Math.abs(value) < 1 << 24;
}

/** The signed value of an expression of constants, such as an index that was itself a variable a round ago. */
function smallConstant(value: Value, depth: number): number | null {
  const { op, args, type } = value;
  if (depth === 0 || type.kind !== Kind.Int) return null;
  let result: number;
  if (op === Op.Const) {
    const isWord = type.bits === 32 || (type.bits === 64 && value.imm2 === value.imm >> 31);
    result = isWord ? value.imm : Number(BigInt.asIntN(type.bits, constantBits(value)));
  } else if (op === Op.SExt || op === Op.ZExt || op === Op.Trunc) {
    const a = smallConstant(args[0], depth - 1);
    if (a === null || (a < 0 && op === Op.ZExt)) return null;
    result = a;
  } else if (op === Op.Add || op === Op.Sub || op === Op.Mul || op === Op.Shl) {
    const a = smallConstant(args[0], depth - 1);
    const b = a === null ? null : smallConstant(args[1], depth - 1);
    if (a === null || b === null || (op === Op.Shl && b < 0)) return null;
    result = op === Op.Add ? a + b : op === Op.Sub ? a - b : a * (op === Op.Mul ? b : 2 ** b);
  } else {
    return null;
  }
  const spare = Math.max(32 - type.bits, 0);
  return isSmall(result) && (result << spare) >> spare === result ? result | 0 : null;
}

/** An aggregate, or a vector whose elements are whole bytes. */
export function hasMembers(type: Type): boolean {
  return type.isAggregate || (type.kind === Kind.Vector && type.element.bits % 8 === 0);
}

/** The accesses of single scalars that an access stands for. */
export function scalarAccesses({ offset, type, align }: Access, found: Access[] = []): Access[] {
  if (!hasMembers(type)) found.push({ offset, type, align });
  for (let i = 0; hasMembers(type) && i < type.length; i++) {
    const step = memberOffset(type, i);
    const member = {
      offset: offset === VARIES ? VARIES : offset + step,
      type: type.member(i),
      align: alignmentAt(align, step),
    };
    scalarAccesses(member, found);
  }
  return found;
}
