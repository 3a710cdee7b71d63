/** The hardware's atomic operations. */
import { AtomicOp, Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { RatOp, ShareOp } from "../../../isa/terascale/memory-ops.ts";

/** Added to an atomic's opcode, in the LDS as in a random access target, to have the old value back. */
export const RETURNING = 32;

/** The operation in the LDS and in global memory. Other kinds have become loops. */
// prettier-ignore
export function atomicOps({ op, imm }: Value): [ShareOp, RatOp] {
  if (op === Op.CmpXchg) return [ShareOp.CMP_STORE, RatOp.CMPXCHG_INT];
  switch (imm as AtomicOp) {
    case AtomicOp.Exchange: return [ShareOp.WRITE, RatOp.STORE_RAW];
    case AtomicOp.Add: return [ShareOp.ADD, RatOp.ADD];
    case AtomicOp.Sub: return [ShareOp.SUB, RatOp.SUB];
    case AtomicOp.And: return [ShareOp.AND, RatOp.AND];
    case AtomicOp.Or: return [ShareOp.OR, RatOp.OR];
    case AtomicOp.Xor: return [ShareOp.XOR, RatOp.XOR];
    case AtomicOp.SMax: return [ShareOp.MAX_INT, RatOp.MAX_INT];
    case AtomicOp.SMin: return [ShareOp.MIN_INT, RatOp.MIN_INT];
    case AtomicOp.UMax: return [ShareOp.MAX_UINT, RatOp.MAX_UINT];
    case AtomicOp.UMin: return [ShareOp.MIN_UINT, RatOp.MIN_UINT];
    case AtomicOp.IncrementWrap: return [ShareOp.INC, RatOp.INC_UINT];
    case AtomicOp.DecrementWrap: return [ShareOp.DEC, RatOp.DEC_UINT];
    default: throw new Error(`atomic operation ${imm} was not expanded`);
  }
}
