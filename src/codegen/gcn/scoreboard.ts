/** Which registers have a memory operation outstanding, for each counter, and how long ago it was issued. */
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

const KEYS = Marker.AttributeLoad + 1;
/** Older operations than this are treated as this old, which errs toward waiting. */
const OLDEST = 62;

/** Pairs of an entry and its age. */
export type Snapshot = readonly number[];

export class Scoreboard {
  private readonly issued = new Int32Array(COUNTERS);
  private readonly finished = new Int32Array(COUNTERS);
  /** By counter and key: the number of the last operation. */
  private readonly stamps = new Int32Array(COUNTERS * KEYS);
  private readonly touched: number[] = [];

  isBusy(counter: Counter): boolean {
    return this.has(counter, Marker.Anything);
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
    for (let key = first; key < first + count; key++) this.stamp(counter * KEYS + key, this.issued[counter]);
  }

  /** The highest count at which the operations on these keys have certainly finished. */
  countFor(counter: Counter, first: number, count: number): number {
    let latest = 0;
    for (let at = counter * KEYS + first, end = at + count; at < end; at++) latest = Math.max(latest, this.stamps[at]);
    if (latest <= this.finished[counter]) return NO_WAIT;
    return this.has(counter, Marker.Unordered) ? 0 : Math.min(this.issued[counter] - latest, OLDEST);
  }

  wait(counter: Counter, count: number): void {
    this.finished[counter] = Math.max(this.finished[counter], this.issued[counter] - count);
  }

  /** Gives what is outstanding, and forgets it. */
  take(): Snapshot {
    const snapshot: number[] = [];
    for (const entry of this.touched) {
      const counter = Math.floor(entry / KEYS);
      if (this.stamps[entry] > this.finished[counter])
        snapshot.push(entry, Math.min(this.issued[counter] - this.stamps[entry], OLDEST));
      this.stamps[entry] = 0;
    }
    this.touched.length = 0;
    this.finished.fill(0);
    this.issued.fill(OLDEST + 1);
    return snapshot;
  }

  /** Adds what is outstanding along another path, after `take`. Gives whether that was news. */
  merge(snapshot: Snapshot): boolean {
    let news = false;
    for (let i = 0; i < snapshot.length; i += 2) {
      const stamp = OLDEST + 1 - snapshot[i + 1];
      if (stamp <= this.stamps[snapshot[i]]) continue;
      this.stamp(snapshot[i], stamp);
      news = true;
    }
    return news;
  }

  private stamp(entry: number, stamp: number): void {
    if (this.stamps[entry] === 0) this.touched.push(entry);
    this.stamps[entry] = stamp;
  }
}
