/** A seeded source of random numbers: a counter through an integer hash. The same seed always gives the same sequence. */

/** Spreads every bit of a word over the whole result, which is a signed word. No two words give the same one. */
export function scramble(word: number): number {
  let mixed = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}

export class Random {
  private readonly key: number;
  private counter = 0;

  constructor(seed: number) {
    this.key = scramble(seed ^ 0x2545f491);
  }

  /** A signed word. */
  word(): number {
    this.counter = (this.counter + 0x9e3779b9) | 0;
    return scramble(scramble(this.counter) ^ this.key);
  }

  /** At least 0 and less than 1. */
  fraction(): number {
    return (this.word() >>> 0) / 0x100000000;
  }

  /** An integer that is at least 0 and less than `limit`. */
  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  /** An integer from `least` to `most`, both included. */
  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  fill(array: Int32Array | Uint32Array | Uint8Array): void {
    for (let i = 0; i < array.length; i++) array[i] = this.word();
  }
}
