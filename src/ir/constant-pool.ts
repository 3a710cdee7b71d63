/** Finds a function's one value for each constant. An open-addressed hash table, which is at most half full. */
import type { Op } from "./ops.ts";
import type { Type } from "./types.ts";
import type { Value } from "./value.ts";

const FIRST_SIZE = 64;

export class ConstantPool {
  private slots = new Array<Value | null>(FIRST_SIZE).fill(null);
  private count = 0;

  /** `data` holds the bits of a constant of more than 64, and is otherwise null. */
  find(op: Op, type: Type, low: number, high: number, data: bigint | null): Value | null {
    const slots = this.slots;
    const mask = slots.length - 1;
    for (let slot = hashOf(type, low, high, data) & mask; ; slot = (slot + 1) & mask) {
      const value = slots[slot];
      if (value === null) return null;
      if (value.imm === low && value.type === type && value.imm2 === high && value.op === op && value.data === data) {
        return value;
      }
    }
  }

  add(value: Value): void {
    if (++this.count * 2 > this.slots.length) {
      const old = this.slots;
      this.slots = new Array<Value | null>(old.length * 4).fill(null);
      for (let i = 0; i < old.length; i++) if (old[i] !== null) this.place(old[i]!);
    }
    this.place(value);
  }

  private place(value: Value): void {
    const slots = this.slots;
    const mask = slots.length - 1;
    let slot = hashOf(value.type, value.imm, value.imm2, value.data as bigint | null) & mask;
    while (slots[slot] !== null) slot = (slot + 1) & mask;
    slots[slot] = value;
  }
}

/** A prime, so that every bit of a wide constant counts. */
const MODULUS = 2147483629n;

function hashOf(type: Type, low: number, high: number, data: bigint | null): number {
  const rest = data === null ? high ^ (high >> 13) : Number(data % MODULUS);
  const hash = Math.imul(low ^ (low >> 16) ^ (rest << 7) ^ (type.bits << 20), 0x9e3779b1);
  return hash ^ (hash >> 15);
}
