/**
 * The address spaces as one work-item sees them. Global and constant pointers are addresses in device memory; local
 * and private ones count from 0, and their null is -1; a flat pointer reaches those two through an aperture.
 */
import type { Func } from "../ir/module.ts";
import type { Type } from "../ir/types.ts";
import { LaunchFault } from "../launch/launch.ts";
import { addressOf, LOCAL_APERTURE, type Memory, PRIVATE_APERTURE, type Region } from "../launch/memory.ts";
import { AddressSpace } from "../support/address-space.ts";
import { scramble } from "../support/random.ts";
import { unsigned } from "./datum.ts";

const NULL_OFFSET = 0xffffffffn;
const MAX_SEGMENT_BYTES = 1 << 24;

/** Local or private memory. It starts as garbage. */
export class Segment {
  view = new DataView(new ArrayBuffer(0));
  /** The bytes in use. */
  size = 0;

  constructor(
    readonly name: string,
    private readonly seed: number,
  ) {}

  /** The address of that many more bytes. Whole words are given, since sub-word accesses may be widened. */
  reserve(bytes: number, align: number): number {
    const start = Math.ceil(this.size / align) * align;
    this.size = Math.ceil((start + bytes) / 4) * 4;
    if (this.size > MAX_SEGMENT_BYTES) throw new LaunchFault(`${this.name} grows beyond ${MAX_SEGMENT_BYTES} bytes`);
    if (this.size > this.view.byteLength) {
      const old = new Int32Array(this.view.buffer);
      const words = new Int32Array(Math.max(this.size / 4, 2 * old.length));
      words.set(old);
      for (let i = old.length; i < words.length; i++) words[i] = scramble(scramble(this.seed) + i + 1);
      this.view = new DataView(words.buffer);
    }
    return start;
  }
}

export interface Place {
  readonly view: DataView;
  readonly at: number;
}

export class MemoryMap {
  private readonly localBase: bigint;
  private readonly privateBase: bigint;
  private readonly apertureBytes: bigint;

  constructor(
    readonly memory: Memory,
    private readonly kernarg: Region,
  ) {
    // TeraScale has no flat instructions, but its IR may have flat pointers until their spaces are inferred.
    const wide = memory.addressBits === 64;
    this.localBase = wide ? BigInt(LOCAL_APERTURE) << 32n : 0xe0000000n;
    this.privateBase = wide ? BigInt(PRIVATE_APERTURE) << 32n : 0xf0000000n;
    this.apertureBytes = wide ? 1n << 32n : 0x10000000n;
  }

  /** A pointer to the byte at `offset` in the kernel's arguments. */
  argumentPointer(space: AddressSpace, offset: number): bigint {
    return this.baseOf(AddressSpace.Parameter) - this.baseOf(space) + BigInt(offset);
  }

  /** The memory that a flat pointer is in. */
  spaceOf(flat: bigint): AddressSpace {
    if (flat >= this.localBase && flat < this.localBase + this.apertureBytes) return AddressSpace.Local;
    if (flat >= this.privateBase && flat < this.privateBase + this.apertureBytes) return AddressSpace.Private;
    return AddressSpace.Global;
  }

  cast(pointer: bigint, from: Type, to: Type): bigint {
    if (pointer === nullOf(from.space) && from.space !== AddressSpace.Parameter) return nullOf(to.space);
    return unsigned(to.bits, pointer + this.baseOf(from.space) - this.baseOf(to.space));
  }

  locate(space: AddressSpace, pointer: bigint, bytes: number, write: boolean, local: Segment, stack: Segment): Place {
    if (space === AddressSpace.Flat) {
      space = this.spaceOf(pointer);
      pointer -= this.baseOf(space);
    }
    if (space === AddressSpace.Local || space === AddressSpace.Private) {
      const segment = space === AddressSpace.Local ? local : stack;
      const at = Number(pointer);
      if (at + bytes <= segment.size) return { view: segment.view, at };
      const access = `a ${write ? "write" : "read"} of ${bytes} bytes at 0x${pointer.toString(16)}`;
      throw new LaunchFault(`${access} is outside the ${segment.size} bytes of ${segment.name}`);
    }
    const isArguments = space === AddressSpace.Parameter && this.memory.addressBits === 32;
    if (space !== AddressSpace.Global && space !== AddressSpace.Constant && !isArguments) {
      throw new LaunchFault(`the interpreter has no address space ${space}`);
    }
    const address =
      addressOf(Number(pointer & 0xffffffffn), Number(pointer >> 32n)) + (isArguments ? this.kernarg.base : 0);
    const region = write ? this.memory.writable(address, bytes) : this.memory.readable(address, bytes);
    return { view: region.view, at: address - region.base };
  }

  /** The flat address of a space's byte 0. */
  private baseOf(space: AddressSpace): bigint {
    if (space === AddressSpace.Local) return this.localBase;
    if (space === AddressSpace.Private) return this.privateBase;
    return space === AddressSpace.Parameter ? BigInt(this.kernarg.base) : 0n;
  }
}

/** A 32-bit constant pointer has the upper word that the function names. */
export function widenShortPointer({ attributes }: Func, pointer: bigint): bigint {
  const high = BigInt(Number(attributes.get("amdgpu-32bit-address-high-bits") ?? 0) >>> 0);
  return unsigned(32, pointer) | (high << 32n);
}

function nullOf(space: AddressSpace): bigint {
  return space === AddressSpace.Local || space === AddressSpace.Private || space === AddressSpace.Region
    ? NULL_OFFSET
    : 0n;
}
