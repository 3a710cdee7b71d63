/**
 * Marks the loads of global memory that nothing can have written since the kernel began. Only those may go through the
 * scalar cache, which does not see vector stores.
 *
 * Memory is divided into regions, a bit each: one for each `noalias` argument, and one for all the rest. One forward
 * data-flow problem finds the regions that each pointer may point into, and a second the regions written on the way
 * to each load. Both sweep the blocks in reverse postorder until nothing changes, which is twice for most functions.
 */
import { Effect } from "../ir/intrinsics.ts";
import { type MemoryAccess, Ordering, Scope } from "../ir/memory-access.ts";
import { type Func, Global, ParameterFlag } from "../ir/module.ts";
import { isLeaf, Op } from "../ir/ops.ts";
import { Kind, type Types } from "../ir/types.ts";
import { hasSideEffects, type Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";

const REST = 1;
const EVERYWHERE = -1;
const REGION_BITS = 32;

/** Nothing writes it while a kernel runs. */
export function isConstantSpace(space: AddressSpace, types: Types): boolean {
  if (space >= AddressSpace.Parameter) return !types.widePointers;
  return space === AddressSpace.Constant || space === AddressSpace.Constant32;
}

export function markInvariantLoads(fn: Func): void {
  const regions = new Regions(fn);
  // What is written by the end of each block. After a synchronisation, other work-items' writes count as well.
  const writtenAfter = new Int32Array(fn.blocks.length);
  const accesses = fn.blocks.map((block) => block.body.filter((value) => value.op >= Op.Load && value.op < Op.Jump));
  let writtenAnywhere = 0;
  for (const each of accesses) for (let i = 0; i < each.length; i++) writtenAnywhere |= regions.writtenBy(each[i]);

  const sweep = (mark: boolean): boolean => {
    let changed = false;
    for (const block of fn.blocks) {
      let written = fn.isKernel ? 0 : EVERYWHERE;
      for (let i = 0; i < block.preds.length; i++) written |= writtenAfter[block.preds[i].index];
      const values = accesses[block.index];
      for (let i = 0; i < values.length; i++) {
        const value = values[i];
        if (mark && value.op === Op.Load && regions.isUntouched(value, written)) value.access.invariant = true;
        written |= regions.writtenBy(value) | publishedBy(value, writtenAnywhere);
      }
      changed ||= writtenAfter[block.index] !== written;
      writtenAfter[block.index] = written;
    }
    return changed;
  };
  while (fn.blocks.length > 1 && sweep(false));
  sweep(true);
}

/** The writes of others that an instruction may make visible. Beyond the work-group, the writer may be another kernel. */
function publishedBy(value: Value, writtenByKernel: number): number {
  if (value.op === Op.Intrinsic) return (value.intrinsic.effects & Effect.Ordered) !== 0 ? writtenByKernel : 0;
  if (value.op > Op.Fence || value.access.ordering <= Ordering.Monotonic) return 0;
  return value.access.scope <= Scope.WorkGroup ? writtenByKernel : writtenByKernel | REST;
}

function reachesGlobalMemory({ space }: MemoryAccess): boolean {
  return space !== AddressSpace.Local && space !== AddressSpace.Private && space !== AddressSpace.Region;
}

class Regions {
  /** By value id. Zero is memory that cannot be written, or no memory at all. */
  private readonly ofPointer: Int32Array;

  constructor(private readonly fn: Func) {
    const ofPointer = (this.ofPointer = new Int32Array(fn.valueCount));
    let nextBit = 1;
    fn.signature.parameters.forEach(({ flags }, index) => {
      const alone = (flags & ParameterFlag.NoAlias) !== 0 && fn.isKernel;
      if (alone && (flags & ParameterFlag.ReadOnly) !== 0) return;
      const region = alone && nextBit < REGION_BITS ? 1 << nextBit++ : REST;
      ofPointer[fn.arguments[index].id] = region;
    });

    const pointers: Value[] = [];
    for (const { phis, body } of fn.blocks) {
      for (let i = 0; i < phis.length; i++) if (phis[i].type.kind === Kind.Pointer) pointers.push(phis[i]);
      for (let i = 0; i < body.length; i++) if (body[i].type.kind === Kind.Pointer) pointers.push(body[i]);
    }
    for (let changed = true; changed;) {
      changed = false;
      for (let i = 0; i < pointers.length; i++) {
        const found = this.derive(pointers[i]);
        changed ||= ofPointer[pointers[i].id] !== found;
        ofPointer[pointers[i].id] = found;
      }
    }
  }

  writtenBy(value: Value): number {
    switch (value.op) {
      case Op.Store:
      case Op.AtomicRmw:
      case Op.CmpXchg:
        return reachesGlobalMemory(value.access) ? this.of(value.args[0]) : 0;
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
