/** Turns every use of a sliced object into loads and stores of whole slices, which have no `MemoryAccess`. */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { emptyList } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I32, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import {
  alignmentAt,
  assemble,
  extractMember,
  fromInteger,
  memberOffset,
  offsetPointer,
  resize,
  shiftBy,
  toInteger,
} from "../edit.ts";
import { repeatByte } from "../expand/memory-intrinsics.ts";
import type { Slice, Slicing } from "./slices.ts";
import { hasMembers, lengthOf, type StackObject, type StackUses, VARIES } from "./uses.ts";

/** A place in a sliced object: `offset` bytes past its start, or past `variable` bytes where that is not null. */
interface Place {
  readonly slicing: Slicing;
  readonly offset: number;
  readonly variable: Value | null;
  /** Where it varies, it is known to lie `phase` bytes past a multiple of `stride`. */
  readonly stride: number;
  readonly phase: number;
}

function placeIn(slicing: Slicing, offset: number, variable: Value | null = null): Place {
  return { slicing, offset, variable, stride: 1, phase: 0 };
}

function alignedTo({ slicing, offset, variable }: Place, align: number): Place {
  return { slicing, offset, variable, stride: Math.min(align, slicing.object.alloca.imm2), phase: 0 };
}

function advance({ slicing, offset, variable, stride, phase }: Place, bytes: number): Place {
  return { slicing, offset: offset + bytes, variable, stride, phase: (phase + bytes) % stride };
}

/** The slices that a varying place may be: in an array of vectors, one component of each. */
function candidates({ slicing, stride, phase }: Place): Slice[] {
  return slicing.slices.filter((slice) => slice.offset % stride === phase);
}

export class SliceRewriter {
  private readonly builder: Builder;
  /** By value id, for the pointers into sliced objects. */
  private readonly places: (Place | null)[];

  constructor(
    private readonly fn: Func,
    private readonly uses: StackUses,
    slicings: Map<StackObject, Slicing>,
  ) {
    this.builder = new Builder(fn, fn.blocks[0]);
    this.places = new Array<Place | null>(fn.valueCount).fill(null);
    for (const [{ alloca }, slicing] of slicings) this.places[alloca.id] = placeIn(slicing, 0);
  }

  run(): void {
    for (let b = 0; b < this.fn.blocks.length; b++) this.rewriteBlock(this.fn.blocks[b]);
  }

  private rewriteBlock(block: Block): void {
    const { builder, places } = this;
    const body = block.body;
    block.body = emptyList();
    builder.block = block;
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      const { op, args } = value;
      const place = args.length === 0 ? null : places[args[0].id];
      builder.position = value.position;
      if ((op === Op.MemCopy || op === Op.MemMove) && (place ?? places[args[1].id]) !== null) this.copy(value);
      else if (place !== null) this.rewrite(value, place);
      else if (places[value.id] === null) block.body.push(value);
    }
  }

  private rewrite(value: Value, place: Place): void {
    const { slices, whole } = place.slicing;
    switch (value.op) {
      case Op.AddrSpaceCast:
      case Op.PtrAdd:
        this.places[value.id] = this.derive(value, place);
        break;
      case Op.Load:
        value.replacement = whole ? this.get(slices[0]) : this.read(alignedTo(place, value.access.align), value.type);
        break;
      case Op.Store:
        if (whole) this.set(slices[0], value.args[1]);
        else this.write(alignedTo(place, value.access.align), value.args[1]);
        break;
      case Op.MemSet:
        for (const slice of place.slicing.covering(place.offset, lengthOf(value)!)) {
          this.setBits(slice, repeatByte(this.builder, value.args[1], this.fn.types.int(8 * slice.bytes)));
        }
        break;
      case Op.LifetimeStart:
        // Without this, a variable of a loop's body would seem to carry its value round the loop.
        if (value.args[0].op === Op.Alloca)
          for (const slice of slices) this.set(slice, this.fn.undef(slice.variable.type));
        break;
      default:
    }
  }

  private derive(pointer: Value, from: Place): Place {
    const offset = this.uses.offsetOf[pointer.id];
    if (offset !== VARIES) return placeIn(from.slicing, offset);
    if (pointer.op === Op.AddrSpaceCast) return from;
    const step = resize(this.builder, pointer.args[1], I32, Op.SExt);
    const variable = from.variable === null ? step : this.builder.binary(Op.Add, from.variable, step);
    return placeIn(from.slicing, from.offset, variable);
  }

  private get({ variable }: Slice): Value {
    return this.builder.emit(Op.Load, variable.type, [variable]);
  }

  private set({ variable }: Slice, value: Value): void {
    this.builder.emit(Op.Store, VOID, [variable, value]);
  }

  private setBits(slice: Slice, value: Value): void {
    this.set(slice, this.reinterpret(value, slice.variable.type));
  }

  private reinterpret(value: Value, type: Type): Value {
    return value.type === type ? value : fromInteger(this.builder, toInteger(this.builder, value), type);
  }

  private read(place: Place, type: Type): Value {
    const builder = this.builder;
    if (hasMembers(type)) {
      return assemble(builder, type, (i) => this.read(advance(place, memberOffset(type, i)), type.member(i)));
    }
    if (place.variable !== null) {
      const elements = this.vectorOf(candidates(place));
      return this.reinterpret(
        builder.emit(Op.ExtractElement, elements.type.element, [elements, this.index(place)]),
        type,
      );
    }
    const slices = place.slicing.covering(place.offset, type.storeSize);
    if (slices.length === 1 && slices[0].offset === place.offset) return this.reinterpret(this.get(slices[0]), type);
    const integer = this.fn.types.int(8 * type.storeSize);
    const parts = slices.map((slice) => {
      const shift = 8 * (slice.offset - place.offset);
      const bits = shiftBy(builder, Op.LShr, toInteger(builder, this.get(slice)), Math.max(-shift, 0));
      return shiftBy(builder, Op.Shl, resize(builder, bits, integer), Math.max(shift, 0));
    });
    return fromInteger(
      builder,
      parts.reduce((a, b) => builder.binary(Op.Or, a, b)),
      type,
    );
  }

  private write(place: Place, value: Value): void {
    const builder = this.builder;
    const type = value.type;
    if (hasMembers(type)) {
      for (let i = 0; i < type.length; i++)
        this.write(advance(place, memberOffset(type, i)), extractMember(builder, value, i));
    } else if (place.variable !== null) {
      const elements = this.vectorOf(candidates(place));
      const element = this.reinterpret(value, elements.type.element);
      const updated = builder.emit(Op.InsertElement, elements.type, [elements, element, this.index(place)]);
      candidates(place).forEach((slice, i) => this.set(slice, extractMember(builder, updated, i)));
    } else {
      for (const slice of place.slicing.covering(place.offset, type.storeSize)) {
        const shift = 8 * (slice.offset - place.offset);
        this.setBits(slice, shift === 0 ? value : shiftBy(builder, Op.LShr, toInteger(builder, value), shift));
      }
    }
  }

  private vectorOf(slices: Slice[]): Value {
    const type = this.fn.types.vector(slices[0].variable.type, slices.length);
    return assemble(this.builder, type, (i) => this.get(slices[i]));
  }

  private index({ offset, variable, stride, phase }: Place): Value {
    const bytes = this.builder.binary(Op.Add, variable!, this.fn.i32(offset - phase));
    return shiftBy(this.builder, Op.LShr, bytes, Math.log2(stride));
  }

  /** Goes by the destination's slices if it has any. Everything is read before anything is written, in case of overlap. */
  private copy(transfer: Value): void {
    const builder = this.builder;
    const [toPointer, fromPointer] = transfer.args;
    const to = this.places[toPointer.id];
    const from = this.places[fromPointer.id];
    const guide = (to ?? from)!;
    const slices = guide.slicing.covering(guide.offset, lengthOf(transfer)!);
    const values = slices.map(({ offset, variable }) => {
      const step = offset - guide.offset;
      if (from !== null) return this.read(advance(from, step), variable.type);
      const align = alignmentAt(Math.max(transfer.imm2, 1), step);
      return builder.load(variable.type, offsetPointer(builder, fromPointer, step), align);
    });
    slices.forEach((slice, i) => {
      const step = slice.offset - guide.offset;
      if (to !== null) this.set(slice, values[i]);
      else
        builder.store(offsetPointer(builder, toPointer, step), values[i], alignmentAt(Math.max(transfer.imm, 1), step));
    });
  }
}
