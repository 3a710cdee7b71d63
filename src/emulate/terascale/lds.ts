/** The local data share's operations. Lanes take their turns in order, which makes each atomic. */
import { ShareOp } from "../../isa/terascale/memory-ops.ts";
import { f32FromBits } from "../../support/float.ts";
import type { Step } from "./prepare.ts";
import type { Wave } from "./wave.ts";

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

export function runLds(wave: Wave, step: Step, lanes: Uint8Array, count: number): void {
  const { words, ldsQueue } = wave;
  const { lds } = wave.device;
  const { a, aSpread, b, bSpread } = step;
  const op = step.unit.instruction.ldsOp;
  if (op === ShareOp.READ_RET) {
    const results = ldsQueue.next[0];
    for (let turn = 0; turn < count; turn++) {
      const lane = lanes[turn];
      results[lane] = lds[wordOf(wave, step, lds, words[(a + (lane & aSpread)) | 0], 4)];
    }
  } else if (op === ShareOp.WRITE) {
    for (let turn = 0; turn < count; turn++) {
      const lane = lanes[turn];
      lds[wordOf(wave, step, lds, words[(a + (lane & aSpread)) | 0], 4)] = words[(b + (lane & bSpread)) | 0];
    }
  } else {
    for (let turn = 0; turn < count; turn++) runForLane(wave, step, lanes[turn]);
  }
  if ((op & RETURNS) !== 0) ldsQueue.push();
}

/** The index of the word that holds an access. */
function wordOf(wave: Wave, step: Step, lds: Int32Array, address: number, bytes: number): number {
  if ((address & (bytes - 1)) !== 0 || address >>> 2 >= lds.length) reportAddress(wave, step, address, bytes);
  return address >> 2;
}

export function reportAddress({ device: { kernel, lds } }: Wave, { unit }: Step, address: number, bytes: number): void {
  if (address < 0 || address + bytes > lds.byteLength) {
    const limit = `the ${lds.byteLength} bytes that the work-group has`;
    throw kernel.fault(unit.address, `LDS address ${address >>> 0} is beyond ${limit}`);
  }
  kernel.violate(unit.address, `LDS address ${address} is not aligned to ${bytes} bytes`);
}

/** Gives the bytes at the top of a word, for the caller to shift down with or without their sign. */
function read(wave: Wave, step: Step, address: number, bytes: number): number {
  const { lds } = wave.device;
  return lds[wordOf(wave, step, lds, address, bytes)] << (32 - 8 * ((address & (4 - bytes)) + bytes));
}

function writeBytes(wave: Wave, step: Step, address: number, bytes: number, value: number): void {
  const { lds } = wave.device;
  const at = wordOf(wave, step, lds, address, bytes);
  const shift = 8 * (address & (4 - bytes));
  const mask = ((1 << (8 * bytes)) - 1) << shift;
  lds[at] = (lds[at] & ~mask) | ((value << shift) & mask);
}

function exchange(wave: Wave, step: Step, address: number, op: ShareOp, first: number, second: number): number {
  const { lds } = wave.device;
  const at = wordOf(wave, step, lds, address, 4);
  const old = lds[at];
  lds[at] = combine(op, old, first, second);
  return old;
}

function runForLane(wave: Wave, step: Step, lane: number): void {
  const { ldsOp: op, ldsOffset } = step.unit.instruction;
  const address = wave.words[step.placeOf(0, lane)];
  const first = wave.words[step.placeOf(1, lane)];
  const second = wave.words[step.placeOf(2, lane)];
  const distance = 4 * ldsOffset * (op === ShareOp.WRITE2 || op === ShareOp.XCHG2_RET ? 64 : 1);
  const results = wave.ldsQueue.next;
  switch (op) {
    case ShareOp.READ_REL_RET:
    case ShareOp.READ2_RET:
      results[0][lane] = read(wave, step, address, 4);
      results[1][lane] = read(wave, step, op === ShareOp.READ2_RET ? first : address + distance, 4);
      return;
    case ShareOp.READWRITE_RET:
      results[0][lane] = read(wave, step, address, 4);
      return void exchange(wave, step, first, ShareOp.WRITE, second, 0);
    case ShareOp.BYTE_READ_RET:
      return void (results[0][lane] = read(wave, step, address, 1) >> 24);
    case ShareOp.UBYTE_READ_RET:
      return void (results[0][lane] = read(wave, step, address, 1) >>> 24);
    case ShareOp.SHORT_READ_RET:
      return void (results[0][lane] = read(wave, step, address, 2) >> 16);
    case ShareOp.USHORT_READ_RET:
      return void (results[0][lane] = read(wave, step, address, 2) >>> 16);
    case ShareOp.BYTE_WRITE:
      return writeBytes(wave, step, address, 1, first);
    case ShareOp.SHORT_WRITE:
      return writeBytes(wave, step, address, 2, first);
    case ShareOp.WRITE_REL:
    case ShareOp.WRITE2:
    case ShareOp.XCHG_REL_RET:
    case ShareOp.XCHG2_RET:
      results[0][lane] = exchange(wave, step, address, ShareOp.WRITE, first, 0);
      results[1][lane] = exchange(wave, step, address + distance, ShareOp.WRITE, second, 0);
      return;
    case ShareOp.ATOMIC_ORDERED_ALLOC_RET:
      throw wave.device.kernel.fault(step.unit.address, "only the global data share allocates");
    default:
      results[0][lane] = exchange(wave, step, address, op & ~RETURNS, first, second);
  }
}
