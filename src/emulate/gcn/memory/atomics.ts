/**
 * What each atomic operation makes of the value in memory, under the name that buffer and flat instructions give it.
 * Words are signed numbers. Pairs are rare enough to be unsigned BigInts.
 */
import {
  bf16FromBits,
  bf16ToBits,
  f16FromBits,
  f16ToBits,
  f32FromBits,
  f32ToBits,
  f64FromBits,
} from "../../../support/float.ts";
import { flush } from "../alu/lane-loop.ts";
import type { Wave } from "../wave.ts";

export type Update<Value> = (old: Value, data: Value, second: Value, wave: Wave) => Value;

/** Whether `candidate` takes the place of `old`. A number replaces a NaN, and -0 is less than +0. */
function replaces(old: number, candidate: number, pick: (a: number, b: number) => number): boolean {
  return !Number.isNaN(candidate) && (Number.isNaN(old) || Object.is(pick(old, candidate), candidate));
}

function addHalves(read: (bits: number) => number, write: (value: number) => number): Update<number> {
  return (old, data) =>
    write(read(old & 0xffff) + read(data & 0xffff)) | (write(read(old >>> 16) + read(data >>> 16)) << 16);
}

export function wordUpdate(name: string): Update<number> | undefined {
  const updates: Record<string, Update<number> | undefined> = {
    swap: (_old, data) => data,
    cmpswap: (old, data, expected) => (old === expected ? data : old),
    add: (old, data) => old + data,
    sub: (old, data) => old - data,
    rsub: (old, data) => data - old,
    smin: (old, data) => Math.min(old, data),
    smax: (old, data) => Math.max(old, data),
    umin: (old, data) => Math.min(old >>> 0, data >>> 0),
    umax: (old, data) => Math.max(old >>> 0, data >>> 0),
    and: (old, data) => old & data,
    or: (old, data) => old | data,
    xor: (old, data) => old ^ data,
    inc: (old, data) => (old >>> 0 >= data >>> 0 ? 0 : old + 1),
    dec: (old, data) => (old === 0 || old >>> 0 > data >>> 0 ? data : old - 1),
    mskor: (old, mask, bits) => (old & ~mask) | bits,
    wrap: (old, data, second) => (old >>> 0 >= data >>> 0 ? old - data : old + second),
    csub: (old, data) => Math.max((old >>> 0) - (data >>> 0), 0),
    cond_sub: (old, data) => (old >>> 0 >= data >>> 0 ? old - data : old),
    pk_add_f16: addHalves(f16FromBits, f16ToBits),
    pk_add_bf16: addHalves(bf16FromBits, bf16ToBits),
    fcmpswap: (old, data, expected) => (f32FromBits(old) === f32FromBits(expected) ? data : old),
    fmin: (old, data) => (replaces(f32FromBits(old), f32FromBits(data), Math.min) ? data : old),
    fmax: (old, data) => (replaces(f32FromBits(old), f32FromBits(data), Math.max) ? data : old),
    fadd: (old, data, _second, { leastInput32, leastResult32 }) => {
      const sum = flush(f32FromBits(old), leastInput32) + flush(f32FromBits(data), leastInput32);
      return f32ToBits(flush(sum, leastResult32));
    },
  };
  return updates[name];
}

export function pairUpdate(name: string): Update<bigint> | undefined {
  const isLess = (a: bigint, b: bigint): boolean => BigInt.asIntN(64, a) < BigInt.asIntN(64, b);
  const updates: Record<string, Update<bigint> | undefined> = {
    swap: (_old, data) => data,
    cmpswap: (old, data, expected) => (old === expected ? data : old),
    add: (old, data) => old + data,
    sub: (old, data) => old - data,
    rsub: (old, data) => data - old,
    smin: (old, data) => (isLess(data, old) ? data : old),
    smax: (old, data) => (isLess(old, data) ? data : old),
    umin: (old, data) => (data < old ? data : old),
    umax: (old, data) => (data > old ? data : old),
    and: (old, data) => old & data,
    or: (old, data) => old | data,
    xor: (old, data) => old ^ data,
    inc: (old, data) => (old >= data ? 0n : old + 1n),
    dec: (old, data) => (old === 0n || old > data ? data : old - 1n),
    mskor: (old, mask, bits) => (old & ~mask) | bits,
    fcmpswap: (old, data, expected) => (f64FromBits(old) === f64FromBits(expected) ? data : old),
    fmin: (old, data) => (replaces(f64FromBits(old), f64FromBits(data), Math.min) ? data : old),
    fmax: (old, data) => (replaces(f64FromBits(old), f64FromBits(data), Math.max) ? data : old),
  };
  return updates[name];
}
