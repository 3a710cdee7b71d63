/** One sweep that says which of the rarer things a function contains, so that the passes for the others can be skipped. */
import type { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import { isFlatPointer } from "./address-spaces.ts";
import { isResourceIntrinsic } from "./expand/resources.ts";
import { isWaveIntrinsic } from "./expand/wave-intrinsics.ts";
import { isWideArithmetic } from "./expand/wide-integers.ts";
import { mayReturnInMemory } from "./large-results.ts";
import { isVariadic } from "./variadics.ts";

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
  /** Only in a body that was read after the module's passes. */
  Variadics = 1 << 10,
  /** Its own, or a callee's. */
  LargeResults = 1 << 11,
}

/** A set of `Contains`. */
export function takeCensus(fn: Func): number {
  let found = (fn.isKernel ? Contains.Kernel : 0) | (fn.blocks.length > 1 ? Contains.Branches : 0);
  if (mayReturnInMemory(fn.signature)) found |= Contains.LargeResults;
  for (let b = 0; b < fn.blocks.length; b++) found |= censusOfBody(fn.blocks[b].body);
  return found;
}

function censusOfBody(body: readonly Value[]): number {
  let found = 0;
  for (let i = 0; i < body.length; i++) {
    const value = body[i];
    const op = value.op;
    if (op === Op.Load || op === Op.Store) {
      if (value.access.space === AddressSpace.Flat) found |= Contains.FlatAccesses;
    } else if (op >= Op.Alloca) {
      if (op !== Op.Jump && op !== Op.Branch) found |= censusOfEffect(value);
    } else if ((op >= Op.UDiv && op <= Op.SRem) || (op >= Op.FpToSI && op <= Op.UIToFp)) {
      if (isWideArithmetic(value)) found |= Contains.WideArithmetic;
    }
  }
  return found;
}

function censusOfEffect(value: Value): number {
  const results =
    value.op === Op.Call && mayReturnInMemory(value.signature) ? Contains.LargeResults | Contains.Allocas : 0;
  if (isVariadic(value)) return results | Contains.Variadics | Contains.Allocas | Contains.FlatAccesses;
  switch (value.op) {
    case Op.Intrinsic:
      return (
        (isWaveIntrinsic(value) ? Contains.WaveIntrinsics : 0) | (isResourceIntrinsic(value) ? Contains.Resources : 0)
      );
    case Op.Alloca:
      return Contains.Allocas | (isWaveIntrinsic(value) ? Contains.WaveIntrinsics : 0);
    case Op.LifetimeStart:
    case Op.LifetimeEnd:
      return Contains.Allocas;
    case Op.AtomicRmw:
    case Op.CmpXchg:
      return Contains.Atomics | (value.access.space === AddressSpace.Flat ? Contains.FlatAccesses : 0);
    case Op.MemCopy:
    case Op.MemMove:
    case Op.MemSet:
      return (
        Contains.MemoryIntrinsics | (value.args.some((arg) => isFlatPointer(arg.type)) ? Contains.FlatAccesses : 0)
      );
    case Op.Switch:
      return Contains.Switches;
    default:
      return results;
  }
}
