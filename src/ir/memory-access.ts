/** How a load, a store, an atomic or a fence touches memory. */
import { AddressSpace } from "../support/address-space.ts";

export const enum Ordering {
  NotAtomic,
  Unordered,
  Monotonic,
  Acquire,
  Release,
  AcquireRelease,
  SequentiallyConsistent,
}

/** Who must agree on an atomic's order, from the narrowest. */
export const enum Scope {
  SingleThread,
  Wavefront,
  WorkGroup,
  Agent,
  System,
}

export class MemoryAccess {
  /** For a compare-exchange, strong enough for success and for failure. */
  ordering: Ordering = Ordering.NotAtomic;
  scope: Scope = Scope.System;
  /** A `one-as` scope: it orders only its own address space. */
  oneAddressSpace = false;
  volatile = false;
  nonTemporal = false;
  /** An atomic update's memory is not remote, or not fine-grained, so the chip itself carries it out. */
  onDevice = false;
  /** Nothing writes the memory while the kernel runs, or nothing can have before this load. */
  invariant = false;
  /** In lowered code, a load of one or two bytes fills its word with the sign, not with zeros. */
  signExtend = false;

  constructor(
    public space: AddressSpace,
    public bytes: number,
    public align: number,
  ) {}

  /** Neither volatile nor atomic, so it may be split, merged or dropped. */
  get isPlain(): boolean {
    return !this.volatile && this.ordering === Ordering.NotAtomic;
  }

  /** The same kind of access, of another size. */
  resized(bytes: number, align: number): MemoryAccess {
    const copy = new MemoryAccess(this.space, bytes, align);
    copy.ordering = this.ordering;
    copy.scope = this.scope;
    copy.oneAddressSpace = this.oneAddressSpace;
    copy.volatile = this.volatile;
    copy.nonTemporal = this.nonTemporal;
    copy.onDevice = this.onDevice;
    copy.invariant = this.invariant;
    return copy;
  }
}

/** A memory of its own, where 0 is an address and null is all ones. The other spaces are views of global memory, or flat. */
export function isSegment(space: AddressSpace): boolean {
  return space === AddressSpace.Local || space === AddressSpace.Private || space === AddressSpace.Region;
}

export function acquires(ordering: Ordering): boolean {
  return ordering === Ordering.Acquire || ordering >= Ordering.AcquireRelease;
}

export function releases(ordering: Ordering): boolean {
  return ordering >= Ordering.Release;
}
