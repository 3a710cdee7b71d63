/** Which registers have a memory operation outstanding, for each counter, and how long ago it was issued. */
import { byteTable, int32Table } from "../../support/tables.ts";
import type { Counter } from "./machine.ts";

export const COUNTERS = 6;
export const NO_WAIT = 255;

/** Beside the registers, a counter tracks these. */
export const enum Marker {
  /** Any operation at all. */
  Anything = 512,
  /** One that may finish out of turn, so that only a count of zero says anything. */
  Unordered,
  /** A scalar load of memory that a later store may change. */
  MutableLoad,
  /** A load of an attribute, which the export counter counts. */
  AttributeLoad,
}

const KEY_BITS = 10;
const KEYS = 1 << KEY_BITS;
/** Older operations than this are treated as this old, which errs toward waiting. */
const OLDEST = 62;

/** Pairs of an entry and its age. */
export type Snapshot = readonly number[];

export class Scoreboard {
  private readonly issued = int32Table(COUNTERS);
  private readonly finished = int32Table(COUNTERS);
  /** By counter and key: the number of the last operation. */
  private readonly stamps = int32Table(COUNTERS * KEYS);
  private readonly touched: number[] = [];
  /** By key: a bit for each counter that may have something outstanding for it. This spares most exact questions. */
  readonly suspects = byteTable(KEYS);
  /** A bit for each counter that has anything outstanding. */
  busy = 0;

  constructor() {
    this.take();
  }

  has(counter: Counter, key: number): boolean {
    return this.stamps[counter * KEYS + key] > this.finished[counter];
  }

  issue(counter: Counter): void {
    this.issued[counter]++;
    this.mark(counter, Marker.Anything, 1);
  }

  /** The last operation issued concerns these keys. */
  mark(counter: Counter, first: number, count: number): void {
    for (let key = first; key < first + count; key++) this.stamp(counter, key, this.issued[counter]);
  }

  /** The highest count at which the operations on these keys have certainly finished. */
  countFor(counter: Counter, first: number, count: number): number {
    let latest = 0;
    for (let key = first; key < first + count; key++) {
      const stamp = this.stamps[counter * KEYS + key];
      if (stamp <= this.finished[counter]) this.suspects[key] &= ~(1 << counter);
      else if (stamp > latest) latest = stamp;
    }
    if (latest === 0) return NO_WAIT;
    return this.has(counter, Marker.Unordered) ? 0 : Math.min(this.issued[counter] - latest, OLDEST);
  }

  wait(counter: Counter, count: number): void {
    this.finished[counter] = Math.max(this.finished[counter], this.issued[counter] - count);
    if (!this.has(counter, Marker.Anything)) this.busy &= ~(1 << counter);
  }

  /** Gives what is outstanding, and forgets it. */
  take(): Snapshot {
    const { touched, stamps, issued, finished } = this;
    const snapshot: number[] = [];
    while (touched.length > 0) {
      const entry = touched.pop() as number;
      const counter = entry >> KEY_BITS;
      if (stamps[entry] > finished[counter]) snapshot.push(entry, Math.min(issued[counter] - stamps[entry], OLDEST));
      stamps[entry] = 0;
      this.suspects[entry & (KEYS - 1)] = 0;
    }
    for (let counter = 0; counter < COUNTERS; counter++) {
      finished[counter] = 0;
      issued[counter] = OLDEST + 1;
    }
    this.busy = 0;
    return snapshot;
  }

  /** Adds what is outstanding along another path, after `take`. Gives whether that was news. */
  merge(snapshot: Snapshot): boolean {
    let news = false;
    for (let i = 0; i < snapshot.length; i += 2) {
      const stamp = OLDEST + 1 - snapshot[i + 1];
      if (stamp <= this.stamps[snapshot[i]]) continue;
      this.stamp(snapshot[i] >> KEY_BITS, snapshot[i] & (KEYS - 1), stamp);
      news = true;
    }
    return news;
  }

  private stamp(counter: Counter, key: number, stamp: number): void {
    const entry = counter * KEYS + key;
    if (this.stamps[entry] === 0) this.touched.push(entry);
    this.stamps[entry] = stamp;
    this.suspects[key] |= 1 << counter;
    if (key === Marker.Anything) this.busy |= 1 << counter;
  }
}
