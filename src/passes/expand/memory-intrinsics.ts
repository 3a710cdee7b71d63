/**
 * Expands `memcpy`, `memmove` and `memset`: short ones of known length into a run of accesses, the rest into a loop of
 * wide accesses and a tail. Lowering later splits whatever is too wide for its alignment or its address space.
 */
import type { Builder } from "../../ir/builder.ts";
import type { Func } from "../../ir/module.ts";
import { Flag, IntPredicate, Op } from "../../ir/ops.ts";
import { I32, type Type } from "../../ir/types.ts";
import { constantBits, type Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { alignmentAt, assemble, expandAll, offsetPointer, resize } from "../edit.ts";
import { spacesMayMeet } from "../memory/location.ts";
import { emitIf, emitLoop } from "./control.ts";

const WIDEST = 16;
/** A straight run may have this many pieces, and a copy keeps this many in registers at once. */
const MAX_PIECES = 16;
const PIECES_IN_FLIGHT = 4;

export function expandMemoryIntrinsics(fn: Func): void {
  const wanted = (value: Value): boolean => value.op >= Op.MemCopy && value.op <= Op.MemSet;
  expandAll(fn, wanted, (builder, value) => {
    new Transfer(builder, value).emit();
    return null;
  });
}

/** Where the two pointers stand, and what both are then known to be aligned to, beyond their own alignments. */
interface Cursor {
  readonly to: Value;
  /** For `memset`, the byte. */
  readonly from: Value;
  readonly step: number;
}

class Transfer {
  private readonly fn: Func;
  private readonly isFill: boolean;
  private readonly toAlign: number;
  private readonly fromAlign: number;
  /** The bytes in one piece. Unaligned pieces become single bytes, so they are kept short. */
  private readonly width: number;

  constructor(
    private readonly builder: Builder,
    private readonly call: Value,
  ) {
    this.fn = builder.fn;
    this.isFill = call.op === Op.MemSet;
    this.toAlign = Math.max(call.imm, 1);
    this.fromAlign = this.isFill ? WIDEST : Math.max(call.imm2, 1);
    this.width = Math.min(this.toAlign, this.fromAlign) >= 4 ? WIDEST : 4;
  }

  emit(): void {
    const [to, from, length] = this.call.args;
    const mayOverlap = this.call.op === Op.MemMove && spacesMayMeet(to.type.space, from.type.space);
    // Offsets are signed words here, so a greater length is treated as one that is not known.
    const known = length.op === Op.Const && constantBits(length) < 2n ** 31n ? Number(constantBits(length)) : Infinity;
    if (known <= this.width * (mayOverlap ? PIECES_IN_FLIGHT : MAX_PIECES)) {
      this.run({ to, from, step: WIDEST }, 0, known);
    } else if (mayOverlap) {
      emitIf(
        this.builder,
        this.isBelow(to, from),
        () => this.loops(known, false),
        () => this.loops(known, true),
      );
    } else {
      this.loops(known, false);
    }
  }

  private isBelow(a: Value, b: Value): Value {
    const builder = this.builder;
    if (a.type === b.type) return builder.icmp(IntPredicate.Ult, a, b);
    const flat = this.fn.types.pointer(AddressSpace.Flat);
    const widen = (pointer: Value): Value =>
      pointer.type === flat ? pointer : builder.convert(Op.AddrSpaceCast, pointer, flat);
    return builder.icmp(IntPredicate.Ult, widen(a), widen(b));
  }

  private loops(known: number, backwards: boolean): void {
    const { builder, fn, width } = this;
    const [to, from, length] = this.call.args;
    const narrow = known !== Infinity || to.type.bits === 32 || (!this.isFill && from.type.bits === 32);
    const counter = narrow ? I32 : fn.types.offset(to.type);
    const zero = fn.constant(counter, 0);
    let parts: (() => void)[];
    if (known === Infinity) {
      const end = resize(builder, length, counter);
      const middle = builder.binary(Op.And, end, fn.constant(counter, -width));
      const guarded = (start: Value, stop: Value, step: number) => (): void =>
        emitIf(builder, builder.icmp(IntPredicate.Ne, start, stop), () => this.loop(start, stop, step, backwards));
      parts = [guarded(zero, middle, width), guarded(middle, end, 1)];
    } else {
      const middle = known - (known % width);
      parts = [
        (): void => this.loop(zero, fn.bigConstant(counter, BigInt(middle)), width, backwards),
        (): void => this.run({ to, from, step: WIDEST }, middle, known),
      ];
    }
    for (const part of backwards ? parts.reverse() : parts) part();
  }

  /** The range must not be empty. */
  private loop(start: Value, stop: Value, step: number, backwards: boolean): void {
    const { builder, fn } = this;
    const [to, from] = this.call.args;
    emitLoop(builder, [backwards ? stop : start], ([position]) => {
      const next = builder.binary(Op.Add, position, fn.constant(position.type, backwards ? -step : step));
      const advance = (pointer: Value): Value =>
        builder.ptrAdd(
          pointer,
          resize(builder, backwards ? next : position, fn.types.offset(pointer.type)),
          Flag.InBounds,
        );
      this.run({ to: advance(to), from: this.isFill ? from : advance(from), step }, 0, step);
      return { next: [next], again: builder.icmp(IntPredicate.Ne, next, backwards ? start : stop) };
    });
  }

  /** Moves the bytes from `start` to `end`. All loads of a batch come before its stores, so one batch may overlap. */
  private run({ to, from, step }: Cursor, start: number, end: number): void {
    const builder = this.builder;
    const volatile = (this.call.flags & Flag.Volatile) !== 0;
    const batchBytes = this.width * PIECES_IN_FLIGHT;
    for (let batch = start; batch < end; batch += batchBytes) {
      const pieces = this.pieces(batch, Math.min(end, batch + batchBytes));
      const values = pieces.map(([offset, type]) => {
        if (this.isFill) return repeatByte(builder, from, type);
        const align = alignmentAt(Math.min(this.fromAlign, step), offset);
        const load = builder.load(type, offsetPointer(builder, from, offset), align);
        load.access.volatile = volatile;
        return load;
      });
      pieces.forEach(([offset], i) => {
        const align = alignmentAt(Math.min(this.toAlign, step), offset);
        builder.store(offsetPointer(builder, to, offset), values[i], align).access.volatile = volatile;
      });
    }
  }

  private pieces(start: number, end: number): [offset: number, type: Type][] {
    const types = this.fn.types;
    const pieces: [number, Type][] = [];
    for (let offset = start; offset < end;) {
      const bytes = Math.min(this.width, 1 << (31 - Math.clz32(end - offset)));
      pieces.push([offset, bytes > 4 ? types.vector(I32, bytes >> 2) : types.int(8 * bytes)]);
      offset += bytes;
    }
    return pieces;
  }
}

/** An integer, or a vector of them, in which every byte is `byte`. */
export function repeatByte(builder: Builder, byte: Value, type: Type): Value {
  const element = type.element;
  const ones = builder.fn.bigConstant(element, (1n << BigInt(element.bits)) / 255n);
  const filled = builder.binary(Op.Mul, resize(builder, byte, element), ones);
  return type === element ? filled : assemble(builder, type, () => filled);
}
