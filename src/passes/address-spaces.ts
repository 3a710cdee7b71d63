/**
 * Finds which memory each flat pointer points into, and accesses that memory directly: it is faster, and gfx6 and
 * TeraScale have no flat instructions at all.
 *
 * What is known flows forward from casts through `PtrAdd`, selects and phis, in sweeps until nothing changes. A flat
 * address of global memory is that global address, so a cast at the access is enough. Local and private pointers are
 * narrower, so their arithmetic is repeated at that width, and the flat original dies unless something else needs it.
 */
import { Builder } from "../ir/builder.ts";
import { emptyList, mapped } from "../ir/lists.ts";
import type { Func } from "../ir/module.ts";
import { Flag, IntPredicate, isLeaf, Op } from "../ir/ops.ts";
import { Kind, type Type } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import type { Target } from "../target/target.ts";
import { forEachInstruction, resize } from "./edit.ts";
import { removeDeadCode } from "./fold/dead-code.ts";
import { SIGNED } from "./fold/evaluate.ts";

/** Below every address space in the lattice, as `Flat` is above: null, undefined, or not reached yet. */
const NOWHERE = -1;

export function isFlatPointer(type: Type): boolean {
  return type.kind === Kind.Pointer && type.space === AddressSpace.Flat;
}

function isNarrow(space: number): boolean {
  return space === AddressSpace.Local || space === AddressSpace.Private;
}

function join(a: number, b: number): number {
  if (a === b || b === NOWHERE) return a;
  return a === NOWHERE ? b : AddressSpace.Flat;
}

/** How many of an instruction's first operands are addresses that it accesses. */
function addressCount(op: Op): number {
  if (op === Op.MemCopy || op === Op.MemMove) return 2;
  return (op >= Op.Load && op <= Op.CmpXchg) || op === Op.MemSet ? 1 : 0;
}

export function inferAddressSpaces(fn: Func, target: Target): void {
  new Inference(fn).rewrite();
  removeDeadCode(fn);
  if (!target.features.hasFlat) assumeGlobal(fn, target);
}

class Inference {
  /** By value id. */
  private readonly spaces: Int8Array;
  private readonly narrowed: (Value | null)[];
  private readonly builder: Builder;

  constructor(private readonly fn: Func) {
    this.spaces = new Int8Array(fn.valueCount).fill(NOWHERE);
    this.narrowed = new Array<Value | null>(fn.valueCount).fill(null);
    this.builder = new Builder(fn, fn.blocks[0]);
    const pointers: Value[] = [];
    forEachInstruction(fn, (value) => {
      if (isFlatPointer(value.type)) pointers.push(value);
    });
    const solve = (): void => {
      for (let changed = true; changed;) {
        changed = false;
        for (const pointer of pointers) {
          const space = join(this.spaces[pointer.id], this.derive(pointer));
          changed ||= this.spaces[pointer.id] !== space;
          this.spaces[pointer.id] = space;
        }
      }
    };
    solve();
    // What is computed from null alone, as `offsetof` is, belongs to no address space.
    for (const pointer of pointers)
      if (this.spaces[pointer.id] === NOWHERE) this.spaces[pointer.id] = AddressSpace.Flat;
    solve();
  }

  private spaceOf(pointer: Value): number {
    if (!isLeaf(pointer.op)) return this.spaces[pointer.id];
    if (pointer.op === Op.Undef || (pointer.op === Op.Const && pointer.imm === 0 && pointer.imm2 === 0)) return NOWHERE;
    // Whoever launches a kernel has no local or private memory to point to.
    const isGlobal = pointer.op === Op.Address || (pointer.op === Op.Argument && this.fn.isKernel);
    return isGlobal ? AddressSpace.Global : AddressSpace.Flat;
  }

  private derive({ op, args }: Value): number {
    switch (op) {
      case Op.AddrSpaceCast: {
        const from = args[0].type.space;
        if (from === AddressSpace.Global || from === AddressSpace.Constant) return AddressSpace.Global;
        return isNarrow(from) ? from : AddressSpace.Flat;
      }
      case Op.PtrAdd:
        return this.spaceOf(args[0]);
      case Op.Select:
        return join(this.spaceOf(args[1]), this.spaceOf(args[2]));
      case Op.Phi:
        return args.reduce((space, arg) => join(space, this.spaceOf(arg)), NOWHERE);
      default:
        return AddressSpace.Flat;
    }
  }

  rewrite(): void {
    const builder = this.builder;
    const phis: Value[] = [];
    for (const block of this.fn.blocks) {
      builder.block = block;
      for (const phi of block.phis.filter((each) => isNarrow(this.spaces[each.id]))) {
        this.narrowed[phi.id] = builder.phi(this.fn.types.pointer(this.spaces[phi.id]), emptyList());
        phis.push(phi);
      }
      const body = block.body;
      block.body = emptyList();
      for (const value of body) {
        builder.position = value.position;
        this.rewriteUses(value);
        builder.append(value);
        if (isNarrow(this.spaces[value.id])) this.narrowed[value.id] = this.repeatNarrow(value);
      }
    }
    for (const phi of phis) {
      const narrow = this.narrowed[phi.id]!;
      narrow.args = mapped(phi.args, (arg) => this.narrow(arg, narrow.type));
    }
  }

  /** The null of local and private memory is all ones. */
  private narrow(pointer: Value, type: Type): Value {
    if (!isLeaf(pointer.op)) return this.narrowed[pointer.id]!;
    return pointer.op === Op.Undef ? this.fn.undef(type) : this.fn.constant(type, -1);
  }

  private repeatNarrow({ op, args, flags, id }: Value): Value {
    const builder = this.builder;
    const type = this.fn.types.pointer(this.spaces[id]);
    if (op === Op.AddrSpaceCast) return args[0];
    if (op === Op.Select) return builder.select(args[0], this.narrow(args[1], type), this.narrow(args[2], type));
    const offset = resize(builder, args[1], this.fn.types.offset(type));
    return builder.ptrAdd(this.narrow(args[0], type), offset, flags & Flag.InBounds);
  }

  private rewriteUses(value: Value): void {
    const args = value.args;
    if (value.op === Op.ICmp && isFlatPointer(args[0].type)) {
      const space = this.spaceOf(args[0]);
      if (!isNarrow(space) || this.spaceOf(args[1]) !== space) return;
      const type = (value.data = this.fn.types.pointer(space));
      value.args = mapped(args, (arg) => this.narrow(arg, type));
      // Null, and a step back from address 0, must stay below every object, as they are among flat addresses.
      if (value.imm !== IntPredicate.Eq && value.imm !== IntPredicate.Ne) value.imm |= SIGNED;
    }
    for (let i = 0; i < addressCount(value.op); i++) {
      const space = isFlatPointer(args[i].type) ? this.spaceOf(args[i]) : AddressSpace.Flat;
      if (space === AddressSpace.Flat || space === NOWHERE) continue;
      const type = this.fn.types.pointer(space);
      setAddress(
        value,
        i,
        isNarrow(space) ? this.narrow(args[i], type) : this.builder.convert(Op.AddrSpaceCast, args[i], type),
      );
    }
  }
}

function setAddress(access: Value, index: number, pointer: Value): void {
  access.args[index] = pointer;
  if (access.op <= Op.CmpXchg) access.access.space = pointer.type.space;
}

/** In a kernel that never makes a flat pointer to local or private memory, and calls nothing that could, all are global. */
function assumeGlobal(fn: Func, target: Target): void {
  let provable = fn.isKernel;
  forEachInstruction(fn, ({ op, args }) => {
    if (op === Op.Call || (op === Op.AddrSpaceCast && isNarrow(args[0].type.element.space))) provable = false;
  });
  const global = fn.types.pointer(AddressSpace.Global);
  for (const block of fn.blocks) {
    const builder = new Builder(fn, block);
    const body = block.body;
    block.body = emptyList();
    for (const value of body) {
      for (let i = 0; i < addressCount(value.op); i++) {
        if (!isFlatPointer(value.args[i].type)) continue;
        if (!provable) {
          throw fn.error(
            `${target.chip.name} has no flat address space, and this pointer's own cannot be inferred`,
            value,
          );
        }
        setAddress(value, i, builder.convert(Op.AddrSpaceCast, value.args[i], global));
      }
      builder.append(value);
    }
  }
}
