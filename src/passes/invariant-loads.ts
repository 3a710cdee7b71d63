/**
 * Marks the loads of global memory that nothing can have written since the kernel began. Only those may go through the
 * scalar cache, which does not see vector stores.
 *
 * Memory is divided into regions, a bit each: one for each `noalias` argument, and one for all the rest. One forward
 * data-flow problem finds the regions that each pointer may point into, and a second the regions written on the way
 * to each load. Both sweep the blocks in reverse postorder until nothing changes, which is twice for most functions. A nest
 * so deep that it takes `MAX_SWEEPS` gets the safe answer instead.
 */
import type { Block } from "../ir/block.ts";
import { Effect } from "../ir/intrinsics.ts";
import { emptyList } from "../ir/lists.ts";
import { isSegment, Ordering, Scope } from "../ir/memory-access.ts";
import { type Func, Global, ParameterFlag } from "../ir/module.ts";
import { isLeaf, Op } from "../ir/ops.ts";
import { Kind, type Types } from "../ir/types.ts";
import { hasSideEffects, type Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import { int32Table } from "../support/tables.ts";

const REST = 1;
const EVERYWHERE = -1;
const REGION_BITS = 32;
const MAX_SWEEPS = 32;

/** Nothing writes it while a kernel runs. */
export function isConstantSpace(space: AddressSpace, types: Types): boolean {
  if (space >= AddressSpace.Parameter) return !types.widePointers;
  return space === AddressSpace.Constant || space === AddressSpace.Constant32;
}

export function markInvariantLoads(fn: Func): void {
  const regions = new Regions(fn);
  const blocks = fn.blocks;
  // For each block, the regions that it writes; then, those written by its end on any path.
  const writtenAfter = int32Table(blocks.length);
  const effects = regions.effects;
  let writtenAnywhere = 0;
  for (let i = 0; i < effects.length; i++) writtenAnywhere |= regions.writtenBy(effects[i]);
  // After a synchronisation, other work-items' writes count as well.
  for (let i = 0; i < effects.length; i++) {
    writtenAfter[effects[i].block!.index] |= regions.writtenBy(effects[i]) | publishedBy(effects[i], writtenAnywhere);
  }
  if (!fn.isKernel) writtenAfter[0] = EVERYWHERE;
  for (let sweeps = 1; spread(blocks, writtenAfter); sweeps++) if (sweeps === MAX_SWEEPS) writtenAfter.fill(EVERYWHERE);

  let block: Block | null = null;
  let written = 0;
  for (let i = 0; i < effects.length; i++) {
    const value = effects[i];
    if (value.block !== block) {
      block = value.block!;
      written = fn.isKernel ? writtenBefore(block, writtenAfter) : EVERYWHERE;
    }
    if (value.op === Op.Load && regions.isUntouched(value, written)) value.access.invariant = true;
    written |= regions.writtenBy(value) | publishedBy(value, writtenAnywhere);
  }
}

function writtenBefore({ preds }: Block, writtenAfter: Int32Array): number {
  let written = 0;
  for (let i = 0; i < preds.length; i++) written |= writtenAfter[preds[i].index];
  return written;
}

/** Says whether it found more. */
function spread(blocks: readonly Block[], writtenAfter: Int32Array): boolean {
  let changed = false;
  for (let b = 1; b < blocks.length; b++) {
    const written = writtenAfter[b] | writtenBefore(blocks[b], writtenAfter);
    changed ||= writtenAfter[b] !== written;
    writtenAfter[b] = written;
  }
  return changed;
}

/** The writes of others that an instruction may make visible. Beyond the work-group, the writer may be another kernel. */
function publishedBy(value: Value, writtenByKernel: number): number {
  if (value.op === Op.Intrinsic) return (value.intrinsic.effects & Effect.Ordered) !== 0 ? writtenByKernel : 0;
  if (value.op > Op.Fence || value.access.ordering <= Ordering.Monotonic) return 0;
  return value.access.scope <= Scope.WorkGroup ? writtenByKernel : writtenByKernel | REST;
}

class Regions {
  /** The instructions that may touch memory, in order. */
  readonly effects = emptyList<Value>();
  private readonly pointers = emptyList<Value>();
  /** By value id. Zero is memory that cannot be written, or no memory at all. */
  private readonly ofPointer: Int32Array;

  constructor(private readonly fn: Func) {
    this.ofPointer = int32Table(fn.valueCount);
    let nextBit = 1;
    for (let index = 0; index < fn.arguments.length; index++) {
      const flags = fn.signature.parameters[index].flags;
      const alone = (flags & ParameterFlag.NoAlias) !== 0 && fn.isKernel;
      if (alone && (flags & ParameterFlag.ReadOnly) !== 0) continue;
      this.ofPointer[fn.arguments[index].id] = alone && nextBit < REGION_BITS ? 1 << nextBit++ : REST;
    }
    let throughPhis = false;
    for (let b = 0; b < fn.blocks.length; b++) {
      const count = this.pointers.length;
      this.gather(fn.blocks[b].phis);
      throughPhis ||= this.pointers.length > count;
      this.gather(fn.blocks[b].body);
    }
    for (let sweeps = 1; this.deriveAll() && throughPhis; sweeps++) {
      if (sweeps < MAX_SWEEPS) continue;
      this.ofPointer.fill(EVERYWHERE);
      break;
    }
  }

  private gather(values: readonly Value[]): void {
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      if (value.type.kind === Kind.Pointer) this.pointers.push(value);
      if (value.op >= Op.Load && value.op < Op.Jump) this.effects.push(value);
    }
  }

  /** Says whether it found more. */
  private deriveAll(): boolean {
    const { pointers, ofPointer } = this;
    let changed = false;
    for (let i = 0; i < pointers.length; i++) {
      const found = this.derive(pointers[i]);
      changed ||= ofPointer[pointers[i].id] !== found;
      ofPointer[pointers[i].id] = found;
    }
    return changed;
  }

  writtenBy(value: Value): number {
    switch (value.op) {
      case Op.Store:
      case Op.AtomicRmw:
      case Op.CmpXchg:
        return isSegment(value.access.space) ? 0 : this.of(value.args[0]);
      case Op.Intrinsic:
        return (value.intrinsic.effects & Effect.WritesMemory) !== 0 ? EVERYWHERE : 0;
      case Op.InlineAsm:
        return hasSideEffects(value) || value.args.length > 0 ? EVERYWHERE : 0;
      default:
        return value.op === Op.Call ? EVERYWHERE : 0;
    }
  }

  isUntouched(load: Value, written: number): boolean {
    const access = load.access;
    if (!access.isPlain) return false;
    if (isConstantSpace(access.space, this.fn.types)) return true;
    return access.space === AddressSpace.Global && (this.of(load.args[0]) & written) === 0;
  }

  private of(pointer: Value): number {
    if (!isLeaf(pointer.op) || pointer.op === Op.Argument) return this.ofPointer[pointer.id];
    if (pointer.op === Op.Address) return pointer.symbol instanceof Global && pointer.symbol.constant ? 0 : REST;
    return pointer.op === Op.Undef ? 0 : REST;
  }

  private derive({ op, args }: Value): number {
    if (op === Op.PtrAdd || op === Op.AddrSpaceCast || op === Op.Freeze) return this.of(args[0]);
    if (op === Op.Select) return this.of(args[1]) | this.of(args[2]);
    if (op !== Op.Phi) return EVERYWHERE;
    let found = 0;
    for (let i = 0; i < args.length; i++) found |= this.of(args[i]);
    return found;
  }
}
