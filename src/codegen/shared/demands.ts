/**
 * The core of both allocation checkers, after Rideau and Leroy, "Validating Register Allocation and Spilling" (2010).
 *
 * Allocated code is walked backwards. A read demands that a place hold a value; a copy passes the demand on to its
 * source; the value's definition meets it. The allocation is right if no place is written while something else is
 * demanded of it, none must hold two values at once, and no demand reaches the start. Liveness is never asked for.
 * Demands only grow from one round to the next, so the cost is the size of the code times the depth of its loops.
 */

/** Places and values are numbers, which only the back end can put in words. */
export interface Names {
  readonly place: (place: number) => string;
  readonly value: (value: number) => string;
}

/** What must be where, at one point of the code. Each method steps back over something, and throws if that is wrong. */
export class Demands {
  constructor(
    private readonly names: Names,
    private readonly byPlace: Map<number, number> = new Map(),
  ) {}

  clone(): Demands {
    return new Demands(this.names, new Map(this.byPlace));
  }

  read(place: number, value: number): void {
    const other = this.byPlace.get(place);
    if (other === undefined) this.byPlace.set(place, value);
    else if (other !== value) this.fail(place, other, `and ${this.names.value(value)} too`);
  }

  define(place: number, value: number): void {
    const wanted = this.take(place);
    if (wanted !== undefined && wanted !== value) this.fail(place, wanted, `but gets ${this.names.value(value)}`);
  }

  /** After `define`, for a value that has other definitions: they could otherwise meet the demand for an old copy. */
  outdate(value: number): void {
    for (const [place, wanted] of this.byPlace) if (wanted === value) this.fail(place, value, "but has an old copy");
  }

  destroy(place: number): void {
    const wanted = this.byPlace.get(place);
    if (wanted !== undefined) this.fail(place, wanted, "but is overwritten");
  }

  copy(to: number, from: number): void {
    const wanted = this.take(to);
    if (wanted !== undefined) this.read(from, wanted);
  }

  swap(a: number, b: number): void {
    const wanted = this.take(a);
    this.copy(b, a);
    if (wanted !== undefined) this.read(b, wanted);
  }

  /** Each value is another before this point, or with null any at all. */
  substitute(earlier: (value: number) => number | null): void {
    for (const [place, wanted] of this.byPlace) {
      const value = earlier(wanted);
      if (value === null) this.byPlace.delete(place);
      else if (value !== wanted) this.byPlace.set(place, value);
    }
  }

  /** Whether that added any. */
  absorb(other: Demands): boolean {
    const before = this.byPlace.size;
    for (const [place, value] of other.byPlace) this.read(place, value);
    return this.byPlace.size > before;
  }

  /** At the start of the function, where a place holds a value only if `isGiven` says so. */
  start(isGiven: (place: number, value: number) => boolean): void {
    for (const [place, value] of this.byPlace) if (!isGiven(place, value)) this.fail(place, value, "but never gets it");
  }

  /** Removes the demand on a place, and gives it. */
  take(place: number): number | undefined {
    const wanted = this.byPlace.get(place);
    if (wanted !== undefined) this.byPlace.delete(place);
    return wanted;
  }

  private fail(place: number, value: number, fault: string): never {
    throw new Error(`${this.names.place(place)} must hold ${this.names.value(value)}, ${fault}`);
  }
}

/** A function's blocks, by their indices. */
export interface Paths {
  readonly count: number;
  readonly predecessors: (block: number) => readonly { readonly index: number }[];
  /** Takes the demands at a block's end to its start, for the path to `successor`, which is -1 if there is none. */
  readonly walk: (block: number, successor: number, demands: Demands) => void;
}

/** Gives the demands at the start of the first block. */
export function propagate({ count, predecessors, walk }: Paths, names: Names): Demands {
  const atStart = Array.from({ length: count }, () => new Demands(names));
  const successors = atStart.map((): number[] => []);
  for (let block = 0; block < count; block++)
    for (const { index } of predecessors(block)) successors[index].push(block);
  const isStale = new Uint8Array(count).fill(1);
  while (isStale.includes(1)) {
    for (let block = count - 1; block >= 0; block--) {
      if (isStale[block] === 0) continue;
      isStale[block] = 0;
      for (const successor of successors[block].length > 0 ? successors[block] : [-1]) {
        const demands = successor < 0 ? new Demands(names) : atStart[successor].clone();
        walk(block, successor, demands);
        if (atStart[block].absorb(demands)) for (const { index } of predecessors(block)) isStale[index] = 1;
      }
    }
  }
  return atStart[0];
}
