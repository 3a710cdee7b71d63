/** Edits that several passes share. Each is one sweep, or is local to the blocks it is given. */
import { Block, replacePredecessor } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { sortBlocks } from "../ir/cfg.ts";
import { emptyList } from "../ir/lists.ts";
import type { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { Kind, type Type } from "../ir/types.ts";
import { NO_ARGS, redirectOperands, type Value } from "../ir/value.ts";

export function forEachInstruction(fn: Func, visit: (value: Value) => void): void {
  for (let b = 0; b < fn.blocks.length; b++) {
    const { phis, body } = fn.blocks[b];
    for (let i = 0; i < phis.length; i++) visit(phis[i]);
    for (let i = 0; i < body.length; i++) visit(body[i]);
  }
}

/** Makes every `replacement` take effect. */
export function redirectAll(fn: Func): void {
  for (let b = 0; b < fn.blocks.length; b++) {
    redirectEach(fn.blocks[b].phis);
    redirectEach(fn.blocks[b].body);
  }
}

function redirectEach(values: readonly Value[]): void {
  for (let i = 0; i < values.length; i++) redirectOperands(values[i]);
}

/** A builder whose instructions wait outside the function until `prepend` places them. */
export function detachedBuilder(fn: Func): Builder {
  return new Builder(fn, new Block(-1));
}

export function prepend(block: Block, values: Value[]): void {
  for (let i = 0; i < values.length; i++) values[i].block = block;
  block.body = values.concat(block.body);
}

export function insertBeforeTerminator(block: Block, value: Value): void {
  const terminator = block.terminator;
  value.block = block;
  block.body[block.body.length - 1] = value;
  block.body.push(terminator);
}

/** Moves all of a block's instructions but its terminator to the end of `to`, which has none at present. */
export function moveBody(from: Block, to: Block): void {
  const body = from.body;
  for (let i = 0; i < body.length - 1; i++) {
    body[i].block = to;
    to.body.push(body[i]);
  }
  if (body.length > 1) from.body = [from.terminator];
}

/** Makes a block's terminator a jump. The caller mends the predecessors of the blocks that it gains and loses. */
export function turnIntoJump(block: Block, to: Block): void {
  const terminator = block.terminator;
  terminator.op = Op.Jump;
  terminator.args = NO_ARGS;
  terminator.data = null;
  block.succs = [to];
}

/** Emits what stands for `value` and gives its result, if it has one. It may leave the builder in a new block. */
export type Expansion = (builder: Builder, value: Value) => Value | null;

/**
 * Rebuilds a block with the wanted instructions expanded. The builder's last block inherits the successors.
 * Says whether it left a replacement to be followed.
 */
export function expandInBlock(fn: Func, block: Block, wanted: (value: Value) => boolean, expand: Expansion): boolean {
  const { body, succs } = block;
  let first = 0;
  while (first < body.length && !wanted(body[first])) first++;
  if (first === body.length) return false;
  let replaced = false;
  const builder = new Builder(fn, block);
  block.body = body.slice(0, first);
  block.succs = emptyList();
  for (let i = first; i < body.length; i++) {
    const value = body[i];
    if (wanted(value)) {
      builder.position = value.position;
      redirectOperands(value);
      value.replacement = expand(builder, value);
      replaced ||= value.replacement !== null;
    } else {
      builder.append(value);
    }
  }
  builder.block.succs = succs;
  if (builder.block !== block) inheritEdges(builder.block, block);
  return replaced;
}

/** `heir` has been given the successors of `old`, and takes its place among their predecessors. */
export function inheritEdges(heir: Block, old: Block): void {
  for (let i = 0; i < heir.succs.length; i++) replacePredecessor(heir.succs[i], old, heir);
}

/** Expands the wanted instructions of a whole function, and keeps its blocks in reverse postorder. */
export function expandAll(fn: Func, wanted: (value: Value) => boolean, expand: Expansion): void {
  const count = fn.blocks.length;
  let replaced = false;
  for (let i = 0; i < count; i++) if (expandInBlock(fn, fn.blocks[i], wanted, expand)) replaced = true;
  if (replaced) redirectAll(fn);
  if (fn.blocks.length !== count) sortBlocks(fn);
}

export function offsetPointer(builder: Builder, pointer: Value, bytes: number): Value {
  if (bytes === 0) return pointer;
  return builder.ptrAdd(pointer, builder.fn.constant(builder.fn.types.offset(pointer.type), bytes));
}

/** The alignment of an address `offset` bytes past one aligned to `align`. */
export function alignmentAt(align: number, offset: number): number {
  return offset === 0 ? align : Math.min(align, offset & -offset);
}

/** Truncates an integer, or extends it with `extension`. */
export function resize(builder: Builder, value: Value, to: Type, extension: Op = Op.ZExt): Value {
  if (value.type === to) return value;
  return builder.convert(to.bits < value.type.bits ? Op.Trunc : extension, value, to);
}

/** The bits of a scalar or a vector, as one integer. */
export function toInteger(builder: Builder, value: Value): Value {
  const types = builder.fn.types;
  const type = value.type;
  if (type.element.kind === Kind.Pointer) {
    value = builder.convert(Op.PtrToInt, value, types.like(type, types.int(type.element.bits)));
  }
  return value.type.kind === Kind.Int ? value : builder.convert(Op.Bitcast, value, types.int(type.bits));
}

/** The scalar or vector that the low bits of an integer make. */
export function fromInteger(builder: Builder, bits: Value, type: Type): Value {
  const types = builder.fn.types;
  const isPointer = type.element.kind === Kind.Pointer;
  const plain = isPointer ? types.like(type, types.int(type.element.bits)) : type;
  let value = resize(builder, bits, types.int(type.bits));
  if (value.type !== plain) value = builder.convert(Op.Bitcast, value, plain);
  return isPointer ? builder.convert(Op.IntToPtr, value, type) : value;
}

/** A shift by a constant, which is left out when it is zero. */
export function shiftBy(builder: Builder, op: Op, value: Value, amount: number): Value {
  return amount === 0 ? value : builder.binary(op, value, builder.fn.constant(value.type, amount));
}

/** Where the element or field at `index` lies in memory. */
export function memberOffset(type: Type, index: number): number {
  if (type.kind === Kind.Struct) return type.offsets[index];
  return index * (type.kind === Kind.Vector ? type.element.storeSize : type.element.size);
}

export function extractMember(builder: Builder, whole: Value, index: number): Value {
  if (whole.type.isAggregate) return builder.extractValue(whole, index);
  return builder.emit(Op.ExtractElement, whole.type.element, [whole, builder.fn.i32(index)]);
}

/** A vector, array or struct, from its members. */
export function assemble(builder: Builder, type: Type, member: (index: number) => Value): Value {
  let whole = builder.fn.undef(type);
  for (let i = 0; i < type.length; i++) {
    whole = type.isAggregate
      ? builder.emit(Op.InsertValue, type, [whole, member(i)], 0, i)
      : builder.emit(Op.InsertElement, type, [whole, member(i), builder.fn.i32(i)]);
  }
  return whole;
}
