/** The numbers that mutations put in. */
import type { Random } from "../../src/support/random.ts";

/** Where a field ends, or a limit has been passed. */
const EDGE_BITS = [5, 6, 7, 8, 31, 32, 32, 53, 63, 64];

/** Large sizes that are still allowed are slow rather than wrong, so the middle powers of two are rare. */
export function nearNumber(random: Random, old: bigint): bigint {
  const kind = random.below(100);
  if (kind < 35) return BigInt(random.below(10));
  if (kind < 55) return old + BigInt(random.between(-2, 2));
  if (kind < 65) return BigInt(random.below(70));
  if (kind < 72) return -old - BigInt(random.below(2));
  const bits = kind < 99 ? random.pick(EDGE_BITS) : random.between(9, 130);
  return (random.chance(0.1) ? -1n : 1n) * ((1n << BigInt(bits)) + BigInt(random.between(-1, 1)));
}

/** How many changes an input gets: mostly one, so that it gets far. */
export function changeCount(random: Random): number {
  return random.chance(0.7) ? 1 : random.between(2, 4);
}
