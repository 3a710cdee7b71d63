/** The counters in the immediate of `s_waitcnt`. A counter at its maximum is not waited for. */
import { Generation } from "../../target/chips.ts";

export interface WaitCounts {
  readonly vm: number;
  readonly exp: number;
  readonly lgkm: number;
}

const GFX6_MAXIMA: WaitCounts = { vm: 15, exp: 7, lgkm: 15 };
const GFX9_MAXIMA: WaitCounts = { vm: 63, exp: 7, lgkm: 15 };
const RDNA_MAXIMA: WaitCounts = { vm: 63, exp: 7, lgkm: 63 };

export function waitcntMaxima(generation: Generation): WaitCounts {
  return generation < Generation.Gfx9 ? GFX6_MAXIMA : generation < Generation.Gfx10 ? GFX9_MAXIMA : RDNA_MAXIMA;
}

/** A count beyond a counter's maximum becomes the maximum. */
export function packWaitcnt(generation: Generation, vm: number, exp: number, lgkm: number): number {
  const maxima = waitcntMaxima(generation);
  const vmBits = Math.min(vm, maxima.vm);
  if (generation >= Generation.Gfx11)
    return (vmBits << 10) | (Math.min(lgkm, maxima.lgkm) << 4) | Math.min(exp, maxima.exp);
  return (vmBits & 15) | ((vmBits >> 4) << 14) | (Math.min(exp, maxima.exp) << 4) | (Math.min(lgkm, maxima.lgkm) << 8);
}

export function unpackWaitcnt(generation: Generation, immediate: number): WaitCounts {
  const maxima = waitcntMaxima(generation);
  if (generation >= Generation.Gfx11)
    return { vm: (immediate >> 10) & 63, exp: immediate & 7, lgkm: (immediate >> 4) & 63 };
  return {
    vm: ((immediate & 15) | ((immediate >> 14) << 4)) & maxima.vm,
    exp: (immediate >> 4) & maxima.exp,
    lgkm: (immediate >> 8) & maxima.lgkm,
  };
}
