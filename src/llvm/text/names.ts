/** Gives each distinct name a dense number. An open-addressed hash table, probed with bytes so that no string is cut. */

/** The hash stays a small integer, which V8's interpreter need not allocate. */
export function hashStep(hash: number, code: number): number {
  return (hash * 31 + code) & 0x1ffffff;
}

export class Names {
  readonly texts: string[] = [];
  private readonly hashes: number[] = [];
  /** One more than a name's number, or 0. At most a quarter are used. */
  private slots = new Int32Array(16);

  /** The number of the name that `source` has from `start` to `end`. */
  internSlice(source: string, start: number, end: number, hash: number): number {
    const slots = this.slots;
    const mask = slots.length - 1;
    for (let slot = scatter(hash) & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const id = slots[slot] - 1;
      if (
        this.hashes[id] === hash &&
        this.texts[id].length === end - start &&
        source.startsWith(this.texts[id], start)
      ) {
        return id;
      }
    }
    return this.add(source.slice(start, end), hash);
  }

  intern(text: string): number {
    let hash = 0;
    for (let i = 0; i < text.length; i++) hash = hashStep(hash, text.charCodeAt(i));
    return this.internSlice(text, 0, text.length, hash);
  }

  private add(text: string, hash: number): number {
    const id = this.texts.length;
    this.texts.push(text);
    this.hashes.push(hash);
    if (4 * id < this.slots.length) {
      this.place(id);
    } else {
      this.slots = new Int32Array(8 * this.slots.length);
      for (let each = 0; each <= id; each++) this.place(each);
    }
    return id;
  }

  private place(id: number): void {
    const mask = this.slots.length - 1;
    let slot = scatter(this.hashes[id]) & mask;
    while (this.slots[slot] !== 0) slot = (slot + 1) & mask;
    this.slots[slot] = id + 1;
  }
}

function scatter(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> 7;
}
