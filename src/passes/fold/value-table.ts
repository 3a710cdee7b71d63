/**
 * Value numbering: an open-addressed hash table of instructions, keyed by operation and operand ids. There are no
 * scopes to pop. An entry is used only if its block dominates the asker's, and is otherwise overwritten, so that a
 * computation repeated in many sibling blocks keeps one slot.
 */
import { MemoryAccess } from "../../ir/memory-access.ts";
import { Op } from "../../ir/ops.ts";
import type { Type } from "../../ir/types.ts";
import type { Payload, Value } from "../../ir/value.ts";

/** Its first two operands may be exchanged. */
export function isCommutative(op: Op): boolean {
  switch (op) {
    case Op.Add:
    case Op.Mul:
    case Op.And:
    case Op.Or:
    case Op.Xor:
    case Op.SMin:
    case Op.SMax:
    case Op.UMin:
    case Op.UMax:
    case Op.UAddSat:
    case Op.SAddSat:
    case Op.MulHiU:
    case Op.MulHiS:
    case Op.MulU24:
    case Op.MulS24:
    case Op.MulHiU24:
    case Op.MulHiS24:
    case Op.MadWideU:
    case Op.MadWideS:
    case Op.FAdd:
    case Op.FMul:
    case Op.Fma:
    case Op.FMad:
    case Op.FMin:
    case Op.FMax:
      return true;
    default:
      return false;
  }
}

/** The first two operands count alike, so that `a + b` meets `b + a`. */
function hashOf(op: Op, args: Value[], imm: number): number {
  let hash = (op + (imm << 8)) | 0;
  for (let i = 0; i < args.length; i++) {
    const mixed = Math.imul(args[i].id + 1, 0x9e3779b1);
    hash = ((i < 2 ? hash : Math.imul(hash, 31)) + (mixed ^ (mixed >>> 15))) | 0;
  }
  hash = Math.imul(hash, 0x85ebca6b);
  return hash ^ (hash >>> 16);
}

function sameOperands(op: Op, a: Value[], b: Value[]): boolean {
  if (a.length !== b.length) return false;
  const exchanged = a.length > 1 && a[0] === b[1] && a[1] === b[0] && isCommutative(op);
  for (let i = exchanged ? 2 : 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function samePayload(a: Payload, b: Payload): boolean {
  if (a === b) return true;
  if (!(a instanceof MemoryAccess && b instanceof MemoryAccess)) return false;
  return a.space === b.space && a.bytes === b.bytes && a.signExtend === b.signExtend;
}

export class ValueTable {
  private entries: (Value | null)[];
  private hashes: Int32Array;
  private count = 0;
  /** Where the last `find` ended, and what it hashed to. */
  private slot = 0;
  private hash = 0;

  constructor(expected: number) {
    const size = 1 << (32 - Math.clz32(Math.max(expected * 2, 63)));
    this.entries = new Array<Value | null>(size).fill(null);
    this.hashes = new Int32Array(size);
  }

  find(op: Op, type: Type, args: Value[], imm: number, data: Payload): Value | null {
    const { entries, hashes } = this;
    const mask = entries.length - 1;
    const hash = (this.hash = hashOf(op, args, imm));
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const entry = entries[slot];
      if (
        entry === null ||
        (hashes[slot] === hash &&
          entry.op === op &&
          entry.type === type &&
          entry.imm === imm &&
          samePayload(entry.data, data) &&
          sameOperands(op, entry.args, args))
      ) {
        this.slot = slot;
        return entry;
      }
    }
  }

  /** Makes `value` the answer to the last `find`. */
  remember(value: Value): void {
    if (this.entries[this.slot] === null) this.count++;
    this.entries[this.slot] = value;
    this.hashes[this.slot] = this.hash;
    if (this.count * 2 > this.entries.length) this.grow();
  }

  private grow(): void {
    const { entries, hashes } = this;
    const size = entries.length * 4;
    this.entries = new Array<Value | null>(size).fill(null);
    this.hashes = new Int32Array(size);
    for (let i = 0; i < entries.length; i++) {
      if (entries[i] === null) continue;
      let slot = hashes[i] & (size - 1);
      while (this.entries[slot] !== null) slot = (slot + 1) & (size - 1);
      this.entries[slot] = entries[i];
      this.hashes[slot] = hashes[i];
    }
  }
}
