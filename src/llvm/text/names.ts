/** Gives each distinct name a dense number. An open-addressed hash table, probed with bytes so that no string is cut. */

export function hashStep(hash: number, code: number): number {
  return (Math.imul(hash, 31) + code) | 0;
}

export class Names {
  readonly texts: string[] = [];
  private readonly hashes: number[] = [];
  /** One more than a name's number, or 0. At most a quarter are used. */
  private slots = new Int32Array(256);

  /** The number of the ASCII name in `bytes`, or -1. */
  find(bytes: Uint8Array, start: number, end: number, hash: number): number {
    const slots = this.slots;
    const mask = slots.length - 1;
    for (let slot = scatter(hash) & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const id = slots[slot] - 1;
      if (this.hashes[id] !== hash >> 1) continue;
      const text = this.texts[id];
      if (text.length !== end - start) continue;
      let at = start;
      while (at < end && bytes[at] === text.charCodeAt(at - start)) at++;
      if (at === end) return id;
    }
    return -1;
  }

  intern(text: string): number {
    let hash = 0;
    for (let i = 0; i < text.length; i++) hash = hashStep(hash, text.charCodeAt(i));
    const mask = this.slots.length - 1;
    for (let slot = scatter(hash) & mask; this.slots[slot] !== 0; slot = (slot + 1) & mask) {
      if (this.texts[this.slots[slot] - 1] === text) return this.slots[slot] - 1;
    }
    return this.add(text, hash);
  }

  /** For a name that is not there yet. */
  add(text: string, hash: number): number {
    const id = this.texts.length;
    this.texts.push(text);
    this.hashes.push(hash >> 1);
    if (4 * id < this.slots.length) {
      this.place(id);
    } else {
      this.slots = new Int32Array(4 * this.slots.length);
      for (let each = 0; each <= id; each++) this.place(each);
    }
    return id;
  }

  private place(id: number): void {
    const mask = this.slots.length - 1;
    let slot = scatter(this.hashes[id] << 1) & mask;
    while (this.slots[slot] !== 0) slot = (slot + 1) & mask;
    this.slots[slot] = id + 1;
  }
}

/** Ignores the lowest bit, which `hashes` drops to keep its entries small integers. */
function scatter(hash: number): number {
  return Math.imul(hash >> 1, 0x9e3779b1) >>> 8;
}
