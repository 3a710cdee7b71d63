/**
 * Accesses through GCN's buffer descriptors: raw and structured, plain, typed and atomic. What is outside the buffer
 * reads as zero and is not written. Plain accesses are checked a word at a time, and the others whole.
 */
import { AtomicOp } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { LaunchFault } from "../launch/launch.ts";
import { IDENTITY_SWIZZLE, type TexelFormat, texelFormat } from "../launch/shader/texel-format.ts";
import { AddressSpace } from "../support/address-space.ts";
import { update } from "./accesses.ts";
import { type Datum, elementAt, joinElements, readBits, truth, unsigned, writeBits } from "./datum.ts";
import type { Place } from "./spaces.ts";
import type { WorkItem } from "./work-item.ts";

export function makeDescriptor([base, stride, records, flags]: readonly bigint[]): bigint {
  return unsigned(48, base) | (unsigned(16, stride) << 48n) | (unsigned(32, records) << 64n) | (flags << 96n);
}

class Buffer {
  private readonly stride: number;
  private readonly records: number;
  readonly flags: number;

  constructor(
    private readonly item: WorkItem,
    private readonly descriptor: bigint,
    /** Null for a raw access. */
    private readonly index: number | null,
    private readonly offset: number,
    /** It is added after the range check. */
    private readonly scalarOffset: number,
  ) {
    this.stride = Number(unsigned(14, descriptor >> 48n));
    this.flags = Number(elementAt(descriptor, 32, 3));
    this.records = Number(elementAt(descriptor, 32, 2));
    if (elementAt(descriptor, 1, 63) !== 0n || (this.flags & (1 << 23)) !== 0) {
      throw new LaunchFault("the interpreter has no buffers that are swizzled or add the lane's number");
    }
  }

  get isResident(): boolean {
    return !this.isInRange(0) || this.item.machine.map.memory.isResident(this.address);
  }

  /** Null out of range. */
  place(distance: number, bytes: number, write: boolean): Place | null {
    if (!this.isInRange(distance)) return null;
    return this.item.locate(AddressSpace.Global, BigInt(this.address + distance), bytes, 1, write);
  }

  private get address(): number {
    return Number(unsigned(48, this.descriptor)) + (this.index ?? 0) * this.stride + this.offset + this.scalarOffset;
  }

  private isInRange(distance: number): boolean {
    return (this.index !== null && this.stride !== 0 ? this.index : this.offset + distance) < this.records;
  }
}

/** `llvm.amdgcn.s.buffer.load`, for which the range is all the records' bytes. */
export function loadConstant(item: WorkItem, [descriptor, offset]: readonly bigint[], value: Value): bigint {
  const bytes = elementAt(descriptor, 32, 2) * (unsigned(14, descriptor >> 48n) || 1n);
  const flat = makeDescriptor([descriptor, 0n, bytes > 0xffffffffn ? 0xffffffffn : bytes, 0n]);
  return loadPlain(new Buffer(item, flat, null, Number(offset), 0), value.type.storeSize);
}

const NAME = /^amdgcn\.(raw|struct)(?:\.ptr)?\.(t?)buffer\.(load|store|atomic)(?:\.(\w+))?$/;

/** Undefined for any other intrinsic. */
export function accessBuffer(item: WorkItem, value: Value, operands: readonly bigint[]): Datum | undefined {
  const [, addressing, typed, direction, variant] = NAME.exec(value.intrinsic.name) ?? [];
  if (direction === undefined || variant === "lds") return undefined;
  const data = direction === "load" ? 0 : variant === "cmpswap" ? 2 : 1;
  const numbers = operands.slice(data + 1).map(Number);
  const index = addressing === "struct" ? numbers.shift()! : null;
  const [offset, scalarOffset, ownFormat] = numbers;
  const buffer = new Buffer(item, operands[data], index, offset, scalarOffset);
  if (direction === "atomic") {
    const bytes = value.args[0].type.storeSize;
    return updateByName(item, value, variant, item.isHelper ? null : buffer.place(0, bytes, true), operands);
  }
  let format: TexelFormat | null = null;
  if (typed !== "") format = texelFormat(ownFormat & 15, ownFormat >> 4);
  else if (variant === "format") format = texelFormat((buffer.flags >> 15) & 15, (buffer.flags >> 12) & 7);
  if (direction === "load") return load(buffer, value, format, typed === "" ? buffer.flags : IDENTITY_SWIZZLE);
  if (!item.isHelper) store(buffer, value, format, operands[0]);
  return 0n;
}

function load(buffer: Buffer, { type: whole }: Value, format: TexelFormat | null, swizzle: number): Datum {
  const type = whole.isAggregate ? whole.fields[0] : whole;
  if (whole.isAggregate && !buffer.isResident) return [0n, 1n];
  let datum: bigint;
  if (format === null) datum = loadPlain(buffer, type.storeSize);
  else {
    const place = buffer.isResident ? buffer.place(0, format.bytes, false) : null;
    const { view, at } = place ?? { view: new DataView(new ArrayBuffer(format.bytes)), at: 0 };
    datum = packChannels(type.bits, type.element.bits, format, format.swizzled(format.read(view, at), swizzle));
  }
  return whole.isAggregate ? [datum, truth(false)] : datum;
}

function store(buffer: Buffer, value: Value, format: TexelFormat | null, datum: bigint): void {
  const { type } = value.args[0];
  if (format !== null) {
    const place = buffer.isResident ? buffer.place(0, format.bytes, true) : null;
    if (place !== null) format.write(place.view, place.at, unpackChannels(type.bits, type.element.bits, format, datum));
    return;
  }
  const size = pieceOf(type.storeSize);
  for (let i = 0; i < type.storeSize / size; i++) {
    const place = buffer.place(i * size, size, true);
    if (place !== null) writeBits(place.view, place.at, size, elementAt(datum, 8 * size, i));
  }
}

function pieceOf(bytes: number): number {
  return bytes % 4 === 0 ? 4 : bytes % 2 === 0 ? 2 : 1;
}

function loadPlain(buffer: Buffer, bytes: number): bigint {
  const size = pieceOf(bytes);
  return joinElements(bytes / size, 8 * size, (i) => {
    const place = buffer.place(i * size, size, false);
    return place === null ? 0n : readBits(place.view, place.at, size);
  });
}

/** A value of `bits`, with elements of `elementBits`, from a texel's words. Those that are missing are zeros. */
export function packChannels(bits: number, elementBits: number, format: TexelFormat, words: readonly number[]): bigint {
  const width = Math.min(elementBits, 32);
  return joinElements(bits / width, width, (i) =>
    BigInt(width === 16 ? format.toHalf(words[i] ?? 0) : (words[i] ?? 0)),
  );
}

export function unpackChannels(bits: number, elementBits: number, format: TexelFormat, datum: bigint): number[] {
  const width = Math.min(elementBits, 32);
  const elements = Array.from({ length: bits / width }, (_, i) => Number(elementAt(datum, width, i)) | 0);
  return width === 16 ? elements.map((half) => format.fromHalf(half)) : elements;
}

const ATOMICS: Readonly<Record<string, AtomicOp | undefined>> = {
  swap: AtomicOp.Exchange,
  add: AtomicOp.Add,
  sub: AtomicOp.Sub,
  smin: AtomicOp.SMin,
  umin: AtomicOp.UMin,
  smax: AtomicOp.SMax,
  umax: AtomicOp.UMax,
  and: AtomicOp.And,
  or: AtomicOp.Or,
  xor: AtomicOp.Xor,
  inc: AtomicOp.IncrementWrap,
  dec: AtomicOp.DecrementWrap,
  fadd: AtomicOp.FAdd,
  fmin: AtomicOp.FMin,
  fmax: AtomicOp.FMax,
};

/** A buffer or image atomic. With no place it does nothing, and gives zero. */
export function updateByName(
  item: WorkItem,
  { type }: Value,
  name: string,
  place: Place | null,
  [operand, expected]: readonly bigint[],
): bigint {
  const kind = ATOMICS[name];
  if (kind === undefined && name !== "cmpswap") throw new LaunchFault(`the interpreter has no atomic '${name}'`);
  if (place === null) return 0n;
  const old = readBits(place.view, place.at, type.storeSize);
  const swapped = old === expected ? operand : old;
  const next =
    kind === undefined ? swapped : update(kind, type, type.bits, item.routine.evaluator.floats, old, operand);
  writeBits(place.view, place.at, type.storeSize, next);
  return old;
}
