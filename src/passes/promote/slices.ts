/**
 * Cuts each object into slices, so that every write covers whole ones; each slice becomes a variable. An array with a
 * variable index is cut into equal elements, which a vector operation then chooses among.
 */
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { type Type, VOID } from "../../ir/types.ts";
import { NO_ARGS, type Value } from "../../ir/value.ts";
import { Family } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import { type Access, lengthOf, scalarAccesses, type StackObject, type StackUses, VARIES } from "./uses.ts";

export interface Slice {
  readonly offset: number;
  readonly bytes: number;
  /** An `Alloca` in no block, whose type is that of the slice's contents. */
  readonly variable: Value;
}

export class Slicing {
  readonly slices: Slice[] = [];
  /** By byte: the index of its slice. */
  readonly sliceAt: Uint16Array;

  constructor(
    readonly object: StackObject,
    /** Every access is of the whole object, with one type. */
    readonly whole: boolean,
  ) {
    this.sliceAt = new Uint16Array(whole ? 0 : object.bytes);
  }

  add(fn: Func, offset: number, bytes: number, type: Type): void {
    this.sliceAt.fill(this.slices.length, offset, offset + bytes);
    this.slices.push({ offset, bytes, variable: fn.newValue(Op.Alloca, type, NO_ARGS) });
  }

  /** The slices that hold any of these bytes. */
  covering(offset: number, bytes: number): Slice[] {
    return bytes === 0 ? [] : this.slices.slice(this.sliceAt[offset], this.sliceAt[offset + bytes - 1] + 1);
  }
}

/** By byte: whether a slice must start there, and the type of a scalar that does. */
interface Outline {
  readonly cuts: Uint8Array;
  readonly types: (Type | null)[];
}

/** The objects that can live in registers. */
export function sliceObjects(fn: Func, uses: StackUses, target: Target): Map<StackObject, Slicing> {
  const slicings = new Map<StackObject, Slicing>();
  const outlines = new Map<StackObject, Outline>();
  for (const object of uses.objects) {
    if (object.staysInMemory) continue;
    const type = object.accesses[0]?.type ?? VOID;
    if (object.spans.length === 0 && object.accesses.every((each) => each.offset === 0 && each.type === type)) {
      const slicing = new Slicing(object, true);
      slicing.add(fn, 0, object.bytes, type);
      slicings.set(object, slicing);
    } else if (object.accesses.some((each) => each.offset === VARIES)) {
      const slicing = sliceIndexed(fn, object, target);
      if (slicing !== null) slicings.set(object, slicing);
    } else {
      outlines.set(object, outline(object));
    }
  }
  // Going both ways carries an outline along a chain of copies, so that a pointer is copied as a pointer.
  for (const copy of [...uses.copies, ...uses.copies.toReversed()]) shareOutline(copy, uses, outlines);
  for (const [object, each] of outlines) slicings.set(object, sliceByOutline(fn, object, each));
  return slicings;
}

function scalarsOf(object: StackObject): Access[] {
  const scalars: Access[] = [];
  for (const access of object.accesses) scalarAccesses(access, scalars);
  return scalars;
}

function outline(object: StackObject): Outline {
  const cuts = new Uint8Array(object.bytes + 1);
  const types = new Array<Type | null>(object.bytes + 1).fill(null);
  for (const { offset, type } of scalarsOf(object)) {
    cuts[offset] = cuts[offset + type.storeSize] = 1;
    types[offset] ??= type;
  }
  for (const { offset, bytes } of object.spans) cuts[offset] = cuts[offset + bytes] = 1;
  cuts[object.bytes] = 1;
  return { cuts, types };
}

function shareOutline(copy: Value, uses: StackUses, outlines: Map<StackObject, Outline>): void {
  const [a, b] = [0, 1].map((i) => outlines.get(uses.objectOf[copy.args[i].id]!));
  if (a === undefined || b === undefined) return;
  let inA = uses.offsetOf[copy.args[0].id];
  let inB = uses.offsetOf[copy.args[1].id];
  for (let left = lengthOf(copy)!; left > 0; left--, inA++, inB++) {
    a.cuts[inA] = b.cuts[inB] |= a.cuts[inA];
    a.types[inA] ??= b.types[inB];
    b.types[inB] ??= a.types[inA];
  }
}

/** What no scalar fits exactly is cut into integers of a word or less. */
function sliceByOutline(fn: Func, object: StackObject, { cuts, types }: Outline): Slicing {
  const slicing = new Slicing(object, false);
  for (let offset = 0; offset < object.bytes;) {
    const room = cuts.indexOf(1, offset + 1) - offset;
    const scalar = types[offset];
    const word = offset % 4 === 0 && room >= 4 ? 4 : offset % 2 === 0 && room >= 2 ? 2 : 1;
    const type = scalar?.bits === 8 * room ? scalar : fn.types.int(8 * word);
    slicing.add(fn, offset, type.storeSize, type);
    offset += type.storeSize;
  }
  return slicing;
}

/**
 * Choosing among n elements costs about 2n instructions, against one slow access to scratch memory. TeraScale's scratch
 * is slower still, and it has registers to spare.
 */
function paysToIndex({ bytes, accesses, alloca }: StackObject, elementBytes: number, target: Target): boolean {
  const allowance = target.family === Family.Gcn ? 1 : 2;
  let selects = 0;
  for (const { offset, type, align } of accesses) {
    if (offset !== VARIES) continue;
    const choices = bytes / Math.min(align, alloca.imm2);
    if (choices > 16 * allowance) return false;
    selects += (choices * type.storeSize) / elementBytes;
  }
  return bytes <= 128 && selects <= 512 * allowance;
}

function sliceIndexed(fn: Func, object: StackObject, target: Target): Slicing | null {
  const scalars = scalarsOf(object);
  const indexed = scalars.filter((each) => each.offset === VARIES);
  if (indexed.length === 0) return null;
  const size = indexed[0].type.storeSize;
  const fits = (offset: number, bytes: number): boolean => offset % size === 0 && bytes % size === 0;
  const regular =
    // The alignments prove that each variable offset is a whole number of elements.
    object.alloca.imm2 % size === 0 &&
    fits(0, object.bytes) &&
    indexed.every(({ type, align }) => type.storeSize === size && align >= size) &&
    scalars.every(({ offset, type }) => fits(offset, type.storeSize)) &&
    object.spans.every(({ offset, bytes }) => fits(offset, bytes));
  if (!regular || !paysToIndex(object, size, target)) return null;
  const element = indexed[0].type.isFloat ? indexed[0].type : fn.types.int(8 * size);
  const slicing = new Slicing(object, false);
  for (let offset = 0; offset < object.bytes; offset += size) slicing.add(fn, offset, size, element);
  return slicing;
}
