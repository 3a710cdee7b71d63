/** Makes the IR's types from LLVM's, refusing those that are malformed or beyond the limits. */
import { I1, I8, Kind, Type, type Types } from "../../ir/types.ts";
import { AddressSpace } from "../../support/address-space.ts";
import type { SkerryError } from "../../support/diagnostics.ts";
import { MAX_INTEGER_BITS, MAX_NESTING, MAX_TYPE_PARTS, MAX_VECTOR_LENGTH, tooDeep, tooLarge } from "../limits.ts";

/** Stands for every type without a size: opaque structs, functions, labels, and whatever contains one. */
export const UNSIZED = new Type(Kind.Void, 0, 1);
/** The type of an operand that is metadata. */
export const METADATA = new Type(Kind.Void, 0, 1);

export interface FunctionType {
  readonly result: Type;
  readonly parameters: readonly Type[];
  readonly variadic: boolean;
}

/** What the numbers 0 to 5 meant until 2018. */
const LEGACY_SPACES: readonly AddressSpace[] = [
  AddressSpace.Private,
  AddressSpace.Global,
  AddressSpace.Constant,
  AddressSpace.Local,
  AddressSpace.Flat,
  AddressSpace.Region,
];
const MAX_ADDRESS_SPACE = 0xffffff;

export class TypeMaker {
  /** Of each array and struct. */
  private readonly extents = new Map<Type, { readonly depth: number; readonly parts: number }>();
  private readonly pointers: (Type | undefined)[] = new Array<Type | undefined>(10).fill(undefined);
  private lastVector: Type = UNSIZED;

  constructor(
    readonly types: Types,
    /** Address spaces have their old numbers. */
    readonly legacy: boolean,
    private readonly error: (message: string) => SkerryError,
  ) {}

  space(number: number): AddressSpace {
    if (number > MAX_ADDRESS_SPACE) throw this.error(`there is no address space ${number}`);
    return this.legacy && number < LEGACY_SPACES.length ? LEGACY_SPACES[number] : number | 0;
  }

  int(bits: number): Type {
    if (bits === 1 || bits === 8) return bits === 1 ? I1 : I8;
    if (bits === 0) throw this.error("an integer needs at least one bit");
    if (bits > MAX_INTEGER_BITS) throw this.error(tooLarge("an integer", bits, MAX_INTEGER_BITS, "bits"));
    return this.types.int(bits | 0);
  }

  /** `number` is the address space as the input numbers it. */
  pointer(number: number): Type {
    if (number >= this.pointers.length) return this.types.pointer(this.space(number));
    return (this.pointers[number] ??= this.types.pointer(this.space(number)));
  }

  vector(element: Type, length: number): Type {
    const last = this.lastVector;
    if (last.element === element && last.length === length && last !== UNSIZED) return last;
    if (length === 0) throw this.error("a vector needs at least one element");
    if (length > MAX_VECTOR_LENGTH) throw this.error(tooLarge("a vector", length, MAX_VECTOR_LENGTH, "elements"));
    if (element.kind === Kind.Void || element.kind >= Kind.Vector) {
      throw this.error(`a vector cannot hold ${element.toString()}`);
    }
    return (this.lastVector = this.types.vector(element, length | 0));
  }

  array(element: Type, length: number): Type {
    if (element.kind === Kind.Void) return UNSIZED;
    const limit = Math.floor(Number.MAX_SAFE_INTEGER / 8);
    if (element.size * length > limit) throw this.error(tooLarge("an array", element.size * length, limit, "bytes"));
    return this.nested(this.types.array(element, length), [element]);
  }

  struct(fields: readonly Type[], packed: boolean): Type {
    if (fields.some((field) => field.kind === Kind.Void)) return UNSIZED;
    return this.nested(this.types.struct(fields, packed), fields);
  }

  private nested(type: Type, members: readonly Type[]): Type {
    let depth = 1;
    let parts = 1;
    for (const member of members) {
      const inner = this.extents.get(member);
      depth = Math.max(depth, 1 + (inner?.depth ?? 0));
      parts += inner?.parts ?? 1;
    }
    if (depth > MAX_NESTING) throw this.error(tooDeep("types"));
    if (parts > MAX_TYPE_PARTS) throw this.error(tooLarge("a type", parts, MAX_TYPE_PARTS, "parts"));
    this.extents.set(type, { depth, parts });
    return type;
  }
}
