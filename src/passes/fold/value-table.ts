/**
 * Value numbering. Most values have one use, so an instruction is filed under its youngest operand, where it is found
 * without hashing and near what was just touched. Only when that place is taken does it go to an open-addressed hash table.
 *
 * There are no scopes to pop. An entry is used only if its block dominates the asker's, and is otherwise overwritten, so
 * that a computation repeated in many sibling blocks keeps one place.
 */
import { MemoryAccess } from "../../ir/memory-access.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import type { Type } from "../../ir/types.ts";
import type { Payload, Value } from "../../ir/value.ts";
import { int32Table } from "../../support/tables.ts";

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

function matches(entry: Value, op: Op, type: Type, args: Value[], imm: number, data: Payload): boolean {
  if (entry.op !== op || entry.type !== type || entry.imm !== imm) return false;
  return sameOperands(op, entry.args, args) && samePayload(entry.data, data);
}

function emptyTable(size: number): (Value | null)[] {
  return new Array<Value | null>(size).fill(null);
}

const NO_OPERAND = -1;

export class ValueTable {
  /** By value id: the first instruction whose youngest operand it was. */
  private readonly firstUsers: (Value | null)[];
  private entries: (Value | null)[];
  private hashes: Int32Array;
  private count = 0;
  /** Where the last `find` ended: at an operand's id, or else at a slot, with what it hashed to. */
  private operand = NO_OPERAND;
  private slot = 0;
  private hash = 0;

  constructor({ valueCount, lowered }: Func) {
    // Lowering about doubles the ids; simplifying adds few.
    this.firstUsers = emptyTable(lowered ? valueCount + (valueCount >> 2) : 2 * valueCount);
    this.entries = emptyTable(1 << (32 - Math.clz32((valueCount >> (lowered ? 2 : 1)) | 15)));
    this.hashes = int32Table(this.entries.length);
  }

  find(op: Op, type: Type, args: Value[], imm: number, data: Payload): Value | null {
    let youngest = NO_OPERAND;
    for (let i = 0; i < args.length; i++) if (args[i].op > Op.Undef && args[i].id > youngest) youngest = args[i].id;
    if (youngest !== NO_OPERAND) {
      const firstUsers = this.firstUsers;
      while (firstUsers.length <= youngest) firstUsers.push(null);
      const first = firstUsers[youngest];
      this.operand = youngest;
      if (first === null || matches(first, op, type, args, imm, data)) return first;
    }
    this.operand = NO_OPERAND;
    return this.findHashed(op, type, args, imm, data);
  }

  /** Makes `value` the answer to the last `find`. */
  remember(value: Value): void {
    if (this.operand !== NO_OPERAND) {
      this.firstUsers[this.operand] = value;
      return;
    }
    if (this.entries[this.slot] === null) this.count++;
    this.entries[this.slot] = value;
    this.hashes[this.slot] = this.hash;
    if (this.count * 2 > this.entries.length) this.grow();
  }

  private findHashed(op: Op, type: Type, args: Value[], imm: number, data: Payload): Value | null {
    const { entries, hashes } = this;
    const mask = entries.length - 1;
    const hash = (this.hash = hashOf(op, args, imm));
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const entry = entries[slot];
      if (entry === null || (hashes[slot] === hash && matches(entry, op, type, args, imm, data))) {
        this.slot = slot;
        return entry;
      }
    }
  }

  private grow(): void {
    const { entries, hashes } = this;
    const size = entries.length * 4;
    this.entries = emptyTable(size);
    this.hashes = int32Table(size);
    for (let i = 0; i < entries.length; i++) {
      if (entries[i] === null) continue;
      let slot = hashes[i] & (size - 1);
      while (this.entries[slot] !== null) slot = (slot + 1) & (size - 1);
      this.entries[slot] = entries[i];
      this.hashes[slot] = hashes[i];
    }
  }
}
