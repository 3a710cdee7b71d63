/** Loads, stores and atomics. An access of any type becomes the fewest legal accesses of words, halves and bytes. */
import { truncate } from "../../ir/lists.ts";
import { type MemoryAccess, Ordering } from "../../ir/memory-access.ts";
import { Flag, Op } from "../../ir/ops.ts";
import { I32, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { Family } from "../../target/chips.ts";
import { alignmentAt, memberOffset } from "../edit.ts";
import { hasConstant, trailingZeros } from "../fold/known-bits.ts";
import { widenConstantPointer } from "./address.ts";
import { BitQueue } from "./bit-queue.ts";
import type { Expander } from "./expander.ts";
import { largestAccess } from "./legal-access.ts";
import { isScalar, type Parts, scalarCount } from "./parts.ts";
import { registerType, wordCount } from "./widths.ts";

/** An access to be made, of which `at` gives the parts. */
class Place {
  readonly address: Value;
  readonly access: MemoryAccess;

  constructor(
    private readonly b: Expander,
    pointer: Value,
    access: MemoryAccess,
  ) {
    this.address = pointer;
    this.access = access;
    const space = access.space;
    if (b.target.family === Family.Gcn && space >= AddressSpace.Parameter) {
      throw b.unsupported(`an access to address space ${space}`);
    }
    const short = space === AddressSpace.Constant32 && b.fn.types.widePointers;
    // Without flat instructions, the only generic pointers that can be made are to global memory.
    const generic = space === AddressSpace.Flat && !b.features.hasFlat;
    const constant = space === AddressSpace.Constant || space >= AddressSpace.Constant32;
    if (!short && !generic && (!constant || access.invariant)) return;
    this.access = access.resized(access.bytes, access.align);
    this.access.invariant ||= constant;
    if (generic) this.access.space = AddressSpace.Global;
    if (short) {
      this.access.space = AddressSpace.Constant;
      // A constant that stays within the object can be added after widening, in an offset field.
      const added = hasConstant(pointer, Op.Add) && (pointer.flags & (Flag.NoUnsignedWrap | Flag.InBounds)) !== 0;
      const offset = added ? Math.max(pointer.args[1].imm, 0) : 0;
      this.address = b.add(
        widenConstantPointer(b, offset > 0 ? pointer.args[0] : pointer),
        offset,
        Flag.NoUnsignedWrap,
      );
    }
  }

  at(offset: number): Value {
    return offset === 0 ? this.address : this.b.add(this.address, offset, Flag.NoUnsignedWrap);
  }

  accessAt(offset: number, bytes: number): MemoryAccess {
    const access = this.access;
    return bytes === access.bytes ? access : access.resized(bytes, alignmentAt(access.align, offset));
  }

  /** The usual case: the type is a word, a pair or a vector of words, and one access can take it. */
  takesWhole(type: Type): boolean {
    if (type.isAggregate || (type.element.bits !== 32 && !(type.bits === 64 && isScalar(type)))) return false;
    return (type.bits === 32 && this.access.align >= 4) || this.pieceAt(0, type.storeSize) === type.storeSize;
  }

  /** How many of the `bytes` at `offset` one access can take. */
  pieceAt(offset: number, bytes: number): number {
    const { b, access } = this;
    // Before there were scratch instructions, a flat access that reaches private memory had to be one word.
    const mayBePrivate =
      access.space === AddressSpace.Flat && !b.features.hasGlobal && (b.fn.frameBytes > 0 || !b.fn.isKernel);
    const atomic = access.ordering !== Ordering.NotAtomic;
    const space = mayBePrivate && !atomic ? AddressSpace.Private : access.space;
    const size = largestAccess(b.target, space, bytes, alignmentAt(access.align, offset));
    if (size < bytes && atomic && space !== AddressSpace.Private) {
      throw b.unsupported(`an atomic access of ${bytes} bytes aligned to ${access.align}`);
    }
    return size;
  }
}

export function lowerLoad(b: Expander, parts: Parts, load: Value): void {
  const place = new Place(b, parts.scalar(load.args[0]), load.access);
  const type = load.type;
  if (!place.takesWhole(type)) return parts.setList(load, loadScalars(b, place, type, 0));
  const whole = b.emit(Op.Load, b.wordsType(type.bits >> 5), [place.address], 0, 0, place.access);
  if (isScalar(type)) parts.setScalar(load, whole);
  else parts.setList(load, b.split(whole));
}

function loadScalars(b: Expander, place: Place, type: Type, start: number): Value[] {
  if (type.isAggregate) {
    return Array.from({ length: type.length }, (_, i) =>
      loadScalars(b, place, type.member(i), start + memberOffset(type, i)),
    ).flat();
  }
  const queue = new BitQueue(b);
  const end = start + type.storeSize;
  for (let offset = start; offset < end;) {
    let size = Math.min(end - offset, 4);
    let piece = size < 4 ? loadWithinWord(b, place, offset, size) : null;
    if (piece === null) {
      size = place.pieceAt(offset, end - offset);
      piece = b.emit(Op.Load, b.wordsType(wordCount(size * 8)), [place.at(offset)], 0, 0, place.accessAt(offset, size));
    }
    queue.push(piece, size * 8);
    offset += size;
  }
  return queue.takeScalars(type);
}

const ALIGNED_POINTERS = /\.(dispatch|queue|implicitarg|kernarg\.segment)\.ptr$/;

/** How far an address is past a multiple of 4, or -1 if that is not known. */
function misalignment(address: Value): number {
  if (address.op === Op.Const) return address.imm & 3;
  const displaced = hasConstant(address, Op.Add);
  const base = displaced ? address.args[0] : address;
  const aligned = trailingZeros(base) >= 2 || (base.op === Op.Intrinsic && ALIGNED_POINTERS.test(base.intrinsic.name));
  return !aligned ? -1 : displaced ? address.args[1].imm & 3 : 0;
}

/** Scalar loads and constant buffers give only whole words, so unchanging bytes are taken from the word around them. */
function loadWithinWord(b: Expander, place: Place, offset: number, bytes: number): Value | null {
  const access = place.access;
  if (!access.invariant || !access.isPlain) return null;
  const skip = access.align >= 4 ? offset & 3 : misalignment(place.at(offset));
  if (skip < 0 || skip + bytes > 4) return null;
  const address = b.add(place.address, offset - skip);
  return b.lshr(b.emit(Op.Load, I32, [address], 0, 0, access.resized(4, 4)), skip * 8);
}

export function lowerStore(b: Expander, parts: Parts, store: Value): void {
  const place = new Place(b, parts.scalar(store.args[0]), store.access);
  const stored = store.args[1];
  const type = stored.type;
  if (!place.takesWhole(type)) return storeScalars(b, place, type, parts.list(stored), 0);
  storePiece(b, place, 0, type.storeSize, isScalar(type) ? b.split(parts.scalar(stored)) : parts.list(stored).slice());
}

function storeScalars(b: Expander, place: Place, type: Type, scalars: readonly Value[], start: number): void {
  if (type.isAggregate) {
    for (let i = 0, first = 0; i < type.length; i++) {
      const member = scalars.slice(first, (first += scalarCount(type.member(i))));
      storeScalars(b, place, type.member(i), member, start + memberOffset(type, i));
    }
    return;
  }
  const queue = new BitQueue(b);
  queue.pushAll(scalars, type.element.bits);
  queue.push(b.i32(0), -type.bits & 7);
  const end = start + type.storeSize;
  for (let offset = start; offset < end;) {
    const size = place.pieceAt(offset, end - offset);
    storePiece(b, place, offset, size, queue.takeWords(size * 8));
    offset += size;
  }
}

/** Memory may keep what it has in place of undefined words, such as the fourth element of a vector of three. */
function storePiece(b: Expander, place: Place, offset: number, size: number, words: Value[]): void {
  let count = words.length;
  while (count > 0 && words[count - 1].op === Op.Undef && place.access.isPlain) count--;
  if (count === 0) return;
  if (count === 3 && !b.features.hasThreeWordAccess) count = words.length;
  const access = place.accessAt(offset, Math.min(size, count * 4));
  truncate(words, count);
  b.emit(Op.Store, VOID, [place.at(offset), b.join(words)], 0, 0, access);
}

export function lowerAtomic(b: Expander, parts: Parts, atomic: Value): void {
  const place = new Place(b, parts.scalar(atomic.args[0]), atomic.access);
  const type = atomic.args[1].type;
  if (!isScalar(type) || (type.bits !== 32 && !(type.bits === 64 && b.features.hasInt64Ops))) {
    throw b.unsupported(`an atomic operation on ${type.toString()}`);
  }
  const args = atomic.args.slice();
  for (let i = 0; i < args.length; i++) args[i] = i === 0 ? place.address : parts.scalar(args[i]);
  const old = b.emit(atomic.op, registerType(b, type), args, atomic.flags, atomic.imm, place.access);
  parts.setList(atomic, atomic.op === Op.CmpXchg ? [old, b.eq(old, args[1])] : [old]);
}
