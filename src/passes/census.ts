/** One sweep that says which of the rarer things a function contains, so that the passes for the others can be skipped. */
import type { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { AddressSpace } from "../support/address-space.ts";
import { isFlatPointer } from "./address-spaces.ts";
import { isResourceIntrinsic } from "./expand/resources.ts";
import { isWaveIntrinsic } from "./expand/wave-intrinsics.ts";
import { isWideArithmetic } from "./expand/wide-integers.ts";

export const enum Contains {
  Branches = 1 << 0,
  Allocas = 1 << 1,
  FlatAccesses = 1 << 2,
  MemoryIntrinsics = 1 << 3,
  Switches = 1 << 4,
  Atomics = 1 << 5,
  WideArithmetic = 1 << 6,
  /** It is a kernel. */
  Kernel = 1 << 7,
  WaveIntrinsics = 1 << 8,
  Resources = 1 << 9,
}

/** A set of `Contains`. */
export function takeCensus(fn: Func): number {
  let found = (fn.isKernel ? Contains.Kernel : 0) | (fn.blocks.length > 1 ? Contains.Branches : 0);
  for (let b = 0; b < fn.blocks.length; b++) {
    const body = fn.blocks[b].body;
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      const op = value.op;
      if (op >= Op.Alloca && isWaveIntrinsic(value)) found |= Contains.WaveIntrinsics;
      if (op === Op.Intrinsic && isResourceIntrinsic(value)) found |= Contains.Resources;
      if (op < Op.Alloca) {
        if (isWideArithmetic(value)) found |= Contains.WideArithmetic;
      } else if (op === Op.Alloca || op === Op.LifetimeStart || op === Op.LifetimeEnd) {
        found |= Contains.Allocas;
      } else if (op <= Op.CmpXchg) {
        if (value.access.space === AddressSpace.Flat) found |= Contains.FlatAccesses;
        if (op >= Op.AtomicRmw) found |= Contains.Atomics;
      } else if (op >= Op.MemCopy && op <= Op.MemSet) {
        found |= Contains.MemoryIntrinsics;
        if (value.args.some((arg) => isFlatPointer(arg.type))) found |= Contains.FlatAccesses;
      } else if (op === Op.Switch) {
        found |= Contains.Switches;
      }
    }
  }
  return found;
}
