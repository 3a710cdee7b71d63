/** The local data share's operations. Lanes take their turns in order, which makes each atomic. */
import { ShareOp } from "../../isa/terascale/memory-ops.ts";
import { f32FromBits } from "../../support/float.ts";
import type { Unit } from "./units.ts";
import { LANES, type Wave } from "./wave.ts";

/** What sets an operation that returns the old value apart from its twin that does not. */
const RETURNS = 32;

/** What a word becomes, for the operations that change one word. `op` is one that returns nothing. */
export function combine(op: ShareOp, old: number, first: number, second: number): number {
  switch (op) {
    case ShareOp.ADD:
      return old + first;
    case ShareOp.SUB:
      return old - first;
    case ShareOp.RSUB:
      return first - old;
    case ShareOp.INC:
      return old >>> 0 >= first >>> 0 ? 0 : old + 1;
    case ShareOp.DEC:
      return old === 0 || old >>> 0 > first >>> 0 ? first : old - 1;
    case ShareOp.MIN_INT:
      return Math.min(old, first);
    case ShareOp.MAX_INT:
      return Math.max(old, first);
    case ShareOp.MIN_UINT:
      return Math.min(old >>> 0, first >>> 0);
    case ShareOp.MAX_UINT:
      return Math.max(old >>> 0, first >>> 0);
    case ShareOp.AND:
      return old & first;
    case ShareOp.OR:
      return old | first;
    case ShareOp.XOR:
      return old ^ first;
    case ShareOp.MSKOR:
      return (old & ~first) | second;
    case ShareOp.CMP_STORE:
      return old === first ? second : old;
    case ShareOp.CMP_STORE_SPF:
      return f32FromBits(old) === f32FromBits(first) ? second : old;
    default:
      return first;
  }
}

export function runLds(wave: Wave, unit: Unit, rows: readonly number[], lanes: Uint8Array, laneCount: number): void {
  const { kernel, lds } = wave.device;
  const { ldsOp: op, ldsOffset } = unit.instruction;
  if (op === ShareOp.ATOMIC_ORDERED_ALLOC_RET) throw kernel.fault(unit.address, "only the global data share allocates");
  const at = (address: number, bytes: number): number => {
    if (address < 0 || address + bytes > lds.byteLength) {
      throw kernel.fault(
        unit.address,
        `LDS address ${address >>> 0} is beyond the ${lds.byteLength} bytes that the work-group has`,
      );
    }
    if (address % bytes !== 0) kernel.violate(unit.address, `LDS address ${address} is not aligned to ${bytes} bytes`);
    return address - (address % bytes);
  };
  const exchange = (address: number, how: ShareOp, first: number, second: number): number => {
    const place = at(address, 4);
    const old = lds.getInt32(place, true);
    lds.setInt32(place, combine(how, old, first, second), true);
    return old;
  };
  const read = (address: number): number => lds.getInt32(at(address, 4), true);
  const distance = 4 * ldsOffset * (op === ShareOp.WRITE2 || op === ShareOp.XCHG2_RET ? 64 : 1);

  const results = new Int32Array(2 * LANES);
  for (let turn = 0; turn < laneCount; turn++) {
    const lane = lanes[turn];
    const address = wave.words[rows[0] + lane];
    const first = wave.words[rows[1] + lane];
    const second = wave.words[rows[2] + lane];
    switch (op) {
      case ShareOp.READ_RET:
        results[lane] = read(address);
        break;
      case ShareOp.READ_REL_RET:
      case ShareOp.READ2_RET:
        results[lane] = read(address);
        results[LANES + lane] = read(op === ShareOp.READ2_RET ? first : address + distance);
        break;
      case ShareOp.READWRITE_RET:
        results[lane] = read(address);
        exchange(first, ShareOp.WRITE, second, 0);
        break;
      case ShareOp.BYTE_READ_RET:
        results[lane] = lds.getInt8(at(address, 1));
        break;
      case ShareOp.UBYTE_READ_RET:
        results[lane] = lds.getUint8(at(address, 1));
        break;
      case ShareOp.SHORT_READ_RET:
        results[lane] = lds.getInt16(at(address, 2), true);
        break;
      case ShareOp.USHORT_READ_RET:
        results[lane] = lds.getUint16(at(address, 2), true);
        break;
      case ShareOp.BYTE_WRITE:
        lds.setInt8(at(address, 1), first);
        break;
      case ShareOp.SHORT_WRITE:
        lds.setInt16(at(address, 2), first, true);
        break;
      case ShareOp.WRITE_REL:
      case ShareOp.WRITE2:
      case ShareOp.XCHG_REL_RET:
      case ShareOp.XCHG2_RET:
        results[lane] = exchange(address, ShareOp.WRITE, first, 0);
        results[LANES + lane] = exchange(address + distance, ShareOp.WRITE, second, 0);
        break;
      default:
        results[lane] = exchange(address, op & ~RETURNS, first, second);
    }
  }
  if ((op & RETURNS) !== 0) wave.ldsQueue.push(results);
}
