/** IR types, with their layout in memory. Each type exists once, so types compare with `===`. */
import { AddressSpace } from "../support/address-space.ts";
import { alignUp, compact } from "../support/numbers.ts";

export const enum Kind {
  Void,
  Int,
  Half,
  BFloat,
  Float,
  Double,
  /** `fp128`, which can be moved but not computed with. */
  Quad,
  Pointer,
  Vector,
  Array,
  Struct,
}

const NO_TYPES: readonly Type[] = [];
const NO_OFFSETS: readonly number[] = [];

export class Type {
  /** Of a vector or an array; any other type is its own element. */
  element: Type = this;
  /** The elements of a vector or an array, or the fields of a struct; otherwise 1. */
  length = 1;
  fields: readonly Type[] = NO_TYPES;
  offsets: readonly number[] = NO_OFFSETS;
  packed = false;
  /** Of a pointer. */
  space: AddressSpace = AddressSpace.Flat;
  /** The distance between two of these in an array. */
  readonly size: number;
  /** The bytes that a load or a store touches. */
  readonly storeSize: number;
  readonly isFloat: boolean;
  readonly isAggregate: boolean;

  constructor(
    readonly kind: Kind,
    /** The width of a scalar or a vector; eight times the size of an array or a struct. */
    readonly bits: number,
    readonly align: number,
  ) {
    this.storeSize = compact(Math.ceil(bits / 8));
    this.size = alignUp(this.storeSize, align);
    this.isFloat = kind >= Kind.Half && kind <= Kind.Quad;
    this.isAggregate = kind >= Kind.Array;
  }

  /** The type of the element or field at `index`. */
  member(index: number): Type {
    return this.kind === Kind.Struct ? this.fields[index] : this.element;
  }

  toString(): string {
    switch (this.kind) {
      case Kind.Int:
        return `i${this.bits}`;
      case Kind.Pointer:
        return this.space === AddressSpace.Flat ? "ptr" : `ptr addrspace(${this.space})`;
      case Kind.Vector:
        return `<${this.length} x ${this.element.toString()}>`;
      case Kind.Array:
        return `[${this.length} x ${this.element.toString()}]`;
      case Kind.Struct: {
        const body = this.length === 0 ? "{}" : `{ ${this.fields.join(", ")} }`;
        return this.packed ? `<${body}>` : body;
      }
      default:
        return ["void", "", "half", "bfloat", "float", "double", "fp128"][this.kind];
    }
  }
}

export const VOID = new Type(Kind.Void, 0, 1);
export const I1 = new Type(Kind.Int, 1, 1);
export const I8 = new Type(Kind.Int, 8, 1);
export const I16 = new Type(Kind.Int, 16, 2);
export const I32 = new Type(Kind.Int, 32, 4);
export const I64 = new Type(Kind.Int, 64, 8);
export const F16 = new Type(Kind.Half, 16, 2);
export const BF16 = new Type(Kind.BFloat, 16, 2);
export const F32 = new Type(Kind.Float, 32, 4);
export const F64 = new Type(Kind.Double, 64, 8);
export const F128 = new Type(Kind.Quad, 128, 16);

function powerOfTwoAtLeast(value: number): number {
  return value <= 1 ? 1 : 1 << Math.ceil(Math.log2(value));
}

/** Makes a module's derived types. AMD's two data layouts differ only in the width of pointers. */
export class Types {
  private readonly ints = new Map<number, Type>([I1, I8, I16, I32, I64].map((type) => [type.bits, type]));
  private readonly pointers = new Map<number, Type>();
  private readonly vectors = new Map<Type, Map<number, Type>>();
  private readonly arrays = new Map<Type, Map<number, Type>>();
  private readonly structs = new Map<string, Type>();
  /** Stand for types in the keys of `structs`. */
  private readonly numbers = new Map<Type, number>();

  constructor(
    /** GCN's layout, where flat, global and constant pointers have 64 bits. On TeraScale all have 32. */
    readonly widePointers: boolean,
  ) {}

  int(bits: number): Type {
    let type = this.ints.get(bits);
    if (type === undefined)
      this.ints.set(bits, (type = new Type(Kind.Int, bits, Math.min(powerOfTwoAtLeast(bits / 8), 8))));
    return type;
  }

  pointer(space: AddressSpace): Type {
    let type = this.pointers.get(space);
    if (type === undefined) {
      const bits = this.pointerBits(space);
      this.pointers.set(space, (type = new Type(Kind.Pointer, bits, powerOfTwoAtLeast(bits / 8))));
      type.space = space;
    }
    return type;
  }

  /** The integer type of the offsets that are added to a pointer. */
  offset(pointer: Type): Type {
    return pointer.bits === 64 ? I64 : I32;
  }

  vector(element: Type, length: number): Type {
    return this.vectors.get(element)?.get(length) ?? addSequence(this.vectors, Kind.Vector, element, length);
  }

  array(element: Type, length: number): Type {
    return this.arrays.get(element)?.get(length) ?? addSequence(this.arrays, Kind.Array, element, length);
  }

  struct(fields: readonly Type[], packed = false): Type {
    const numbers = fields.map((field) => intern(this.numbers, field, () => this.numbers.size));
    return intern(this.structs, `${packed} ${numbers.join()}`, () => layOutStruct(fields, packed));
  }

  /** `element`, or a vector of it when `shape` is a vector. */
  like(shape: Type, element: Type): Type {
    return shape.kind === Kind.Vector ? this.vector(element, shape.length) : element;
  }

  private pointerBits(space: number): number {
    if (!this.widePointers) return 32;
    return [64, 64, 32, 32, 64, 32, 32, 160, 128, 192][space] ?? 64;
  }
}

function intern<Key, Made>(table: Map<Key, Made>, key: Key, make: () => Made): Made {
  let made = table.get(key);
  if (made === undefined) table.set(key, (made = make()));
  return made;
}

function addSequence(table: Map<Type, Map<number, Type>>, kind: Kind, element: Type, length: number): Type {
  const bits = compact((kind === Kind.Vector ? element.bits : element.size * 8) * length);
  const type = new Type(kind, bits, kind === Kind.Vector ? powerOfTwoAtLeast(bits / 8) : element.align);
  type.element = element;
  type.length = length;
  intern(table, element, () => new Map<number, Type>()).set(length, type);
  return type;
}

function layOutStruct(fields: readonly Type[], packed: boolean): Type {
  const offsets: number[] = [];
  let end = 0;
  let align = 1;
  for (const field of fields) {
    if (!packed) {
      end = alignUp(end, field.align);
      align = Math.max(align, field.align);
    }
    offsets.push(end);
    end += field.size;
  }
  const type = new Type(Kind.Struct, compact(alignUp(end, align) * 8), align);
  type.length = fields.length;
  type.fields = fields;
  type.offsets = offsets;
  type.packed = packed;
  return type;
}
