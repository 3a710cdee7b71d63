/** Raw accesses through GCN's buffer descriptors. A word outside the buffer reads as zero, and is not written. */
import type { Value } from "../ir/value.ts";
import { LaunchFault } from "../launch/launch.ts";
import { AddressSpace } from "../support/address-space.ts";
import { elementAt, joinElements, readBits, unsigned, writeBits } from "./datum.ts";
import type { Place } from "./spaces.ts";
import type { WorkItem } from "./work-item.ts";

export function makeDescriptor([base, stride, records, flags]: readonly bigint[]): bigint {
  return unsigned(48, base) | (unsigned(16, stride) << 48n) | (unsigned(32, records) << 64n) | (flags << 96n);
}

export function loadFromBuffer(item: WorkItem, operands: readonly bigint[], value: Value): bigint {
  const { size, places } = locateWords(item, operands, value.type.storeSize, false);
  return joinElements(places.length, 8 * size, (i) =>
    places[i] === null ? 0n : readBits(places[i].view, places[i].at, size),
  );
}

export function storeToBuffer(item: WorkItem, [datum, ...operands]: readonly bigint[], value: Value): bigint {
  const { size, places } = locateWords(item, operands, value.args[0].type.storeSize, true);
  for (const [i, place] of places.entries()) {
    if (place !== null) writeBits(place.view, place.at, size, elementAt(datum, 8 * size, i));
  }
  return 0n;
}

function locateWords(
  item: WorkItem,
  [descriptor, laneOffset, scalarOffset]: readonly bigint[],
  bytes: number,
  write: boolean,
): { size: number; places: (Place | null)[] } {
  if (elementAt(descriptor, 16, 3) !== 0n) throw new LaunchFault("the interpreter has no buffers with a stride");
  const size = bytes % 4 === 0 ? 4 : Math.min(bytes, 2);
  const places = Array.from({ length: bytes / size }, (_, index) => {
    const offset = laneOffset + scalarOffset + BigInt(index * size);
    if (offset + BigInt(size) > elementAt(descriptor, 32, 2)) return null;
    return item.locate(AddressSpace.Global, unsigned(48, descriptor) + offset, size, 1, write);
  });
  return { size, places };
}
