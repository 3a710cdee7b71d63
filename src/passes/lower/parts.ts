/**
 * What stands for each value as read: one lowered value for a scalar, and for a vector, an array or a struct the list
 * of its scalars in order. Leaves are lowered when asked for, and remembered unless that took an instruction, which
 * the next use might not be able to see.
 */
import { filledList } from "../../ir/lists.ts";
import { Op } from "../../ir/ops.ts";
import { I1, I32, I64, Kind, type Type } from "../../ir/types.ts";
import { constantBits, type Value } from "../../ir/value.ts";
import type { Expander } from "./expander.ts";
import { bigConstant } from "./multiword.ts";
import { wordCount } from "./widths.ts";

export function isScalar(type: Type): boolean {
  return type.kind < Kind.Vector;
}

/** How many scalars come before member `index`; with the type's length, how many there are in all. */
export function scalarsBefore(type: Type, index: number): number {
  if (type.kind === Kind.Vector) return index;
  if (type.kind !== Kind.Struct) return index * scalarCount(type.element);
  let count = 0;
  for (let i = 0; i < index; i++) count += scalarCount(type.fields[i]);
  return count;
}

export function scalarCount(type: Type): number {
  return isScalar(type) ? 1 : scalarsBefore(type, type.length);
}

/** The type of each scalar, appended to `types`. */
export function scalarTypes(type: Type, types: Type[] = []): Type[] {
  if (isScalar(type)) types.push(type);
  else for (let i = 0; i < type.length; i++) scalarTypes(type.member(i), types);
  return types;
}

export class Parts {
  private readonly scalars: (Value | null)[];
  private readonly lists: (readonly Value[] | null)[];

  constructor(private readonly b: Expander) {
    this.scalars = new Array<Value | null>(b.fn.valueCount).fill(null);
    this.lists = new Array<readonly Value[] | null>(b.fn.valueCount).fill(null);
  }

  scalar(value: Value): Value {
    return this.scalars[value.id] ?? this.lowerLeaf(value);
  }

  /** For a value of any type. */
  list(value: Value): readonly Value[] {
    if (isScalar(value.type)) return [this.scalar(value)];
    return this.lists[value.id] ?? this.lowerCompoundLeaf(value);
  }

  /** Element `index` of a vector; a scalar stands for all of its elements. */
  element(value: Value, index: number): Value {
    return isScalar(value.type) ? this.scalar(value) : this.list(value)[index];
  }

  setScalar(value: Value, lowered: Value): void {
    this.scalars[value.id] = lowered;
  }

  setList(value: Value, lowered: readonly Value[]): void {
    if (isScalar(value.type)) this.scalars[value.id] = lowered[0];
    else this.lists[value.id] = lowered;
  }

  undef(type: Type): Value {
    return this.b.fn.undef(type === I1 ? I1 : this.b.wordsType(wordCount(type.bits)));
  }

  /** A scalar of an `Undef` or a `Zero`. */
  private blank(value: Value, type: Type): Value {
    if (value.op !== Op.Undef && value.op !== Op.Zero)
      throw new Error(`value ${value.id} is used before it is defined`);
    return value.op === Op.Undef ? this.undef(type) : this.b.like(this.undef(type), 0);
  }

  private lowerCompoundLeaf(value: Value): Value[] {
    const type = value.type;
    const list = filledList(scalarCount(type), value);
    if (type.kind === Kind.Vector) {
      for (let i = 0; i < list.length; i++) {
        list[i] = value.op === Op.Aggregate ? this.scalar(value.args[i]) : this.blank(value, type.element);
      }
    } else if (value.op === Op.Aggregate) {
      value.args.flatMap((member) => this.list(member)).forEach((scalar, i) => (list[i] = scalar));
    } else {
      scalarTypes(type).forEach((each, i) => (list[i] = this.blank(value, each)));
    }
    if (list.every((scalar) => scalar.block === null)) this.lists[value.id] = list;
    return list;
  }

  private lowerLeaf(value: Value): Value {
    const lowered = this.leafFor(value);
    if (lowered.block === null) this.scalars[value.id] = lowered;
    return lowered;
  }

  private leafFor(value: Value): Value {
    const b = this.b;
    const type = value.type;
    switch (value.op) {
      case Op.Const:
        if (type === I1 || type === I32 || type === I64) return value;
        if (type.bits > 64) return bigConstant(b, constantBits(value), wordCount(type.bits));
        return type.bits <= 32 ? b.i32(value.imm) : b.i64(value.imm, value.imm2);
      case Op.Address:
        return b.add(b.leaf(Op.Address, b.wordsType(wordCount(type.bits)), 0, value.data), value.imm);
      case Op.FrameAddress:
        return b.frameAddress(value.imm);
      default:
        return this.blank(value, type);
    }
  }
}
