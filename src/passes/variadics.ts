/**
 * Makes variadic functions ordinary, by the convention of LLVM's AMDGPU target. The caller packs the extra arguments
 * into a buffer on its stack, each at a multiple of four bytes, and passes the buffer's flat address as one more
 * argument. A `va_list` is such an address. It runs before inlining, which can then take these calls too. Linear.
 */
import type { Builder } from "../ir/builder.ts";
import type { Func, Module, Signature } from "../ir/module.ts";
import { Flag, Op } from "../ir/ops.ts";
import { type Types, VOID } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import { alignUp } from "../support/numbers.ts";
import { detachedBuilder, expandAll, offsetPointer, prepend } from "./edit.ts";

const SLOT_BYTES = 4;

export function expandVariadics({ functions }: Module): void {
  for (const fn of functions) if (fn.signature.variadic || hasVariadicCalls(fn)) expandVariadicsIn(fn);
}

function hasVariadicCalls({ blocks }: Func): boolean {
  for (let b = 0; b < blocks.length; b++) {
    const body = blocks[b].body;
    for (let i = 0; i < body.length; i++) if (body[i].op >= Op.Call && isVariadic(body[i])) return true;
  }
  return false;
}

export function expandVariadicsIn(fn: Func): void {
  const list = fn.signature.variadic ? addListParameter(fn) : null;
  if (fn.blocks.length === 0) return;
  const entry = detachedBuilder(fn);
  expandAll(fn, isVariadic, (builder, value) => {
    if (value.op === Op.Call) return packArguments(builder, entry, value);
    const [to, from] = value.args;
    const { name } = value.intrinsic;
    if (value.args.length !== (name === "va_copy" ? 2 : 1))
      throw fn.error(`llvm.${name} has the wrong operands`, value);
    if (name === "va_end") return null;
    const pointer = fn.types.pointer(AddressSpace.Flat);
    const address = name === "va_copy" ? builder.load(pointer, from, SLOT_BYTES) : list;
    if (address === null) throw fn.error("llvm.va_start is only for variadic functions", value);
    builder.store(to, address, SLOT_BYTES);
    return null;
  });
  prepend(fn.blocks[0], entry.block.body);
}

export function isVariadic(value: Value): boolean {
  if (value.op === Op.Call) return value.signature.variadic;
  return value.op === Op.Intrinsic && value.intrinsic.name.startsWith("va_");
}

function withListParameter(signature: Signature, types: Types): Signature {
  const list = { type: types.pointer(AddressSpace.Flat), name: "varargs", flags: 0, align: 0, pointee: null };
  return { ...signature, parameters: [...signature.parameters, list], variadic: false };
}

function addListParameter(fn: Func): Value {
  if (fn.isKernel) throw fn.error("a kernel cannot be variadic");
  fn.signature = withListParameter(fn.signature, fn.types);
  const list = fn.newValue(Op.Argument, fn.types.pointer(AddressSpace.Flat), []);
  list.imm = fn.arguments.push(list) - 1;
  return list;
}

function packArguments(builder: Builder, entry: Builder, call: Value): Value | null {
  const { fn } = builder;
  const { types } = fn;
  const firstExtra = 1 + call.signature.parameters.length;
  const extras = call.args.slice(firstExtra);
  const bytes = extras.reduce((sum, { type }) => sum + alignUp(type.size, SLOT_BYTES), 0);
  const buffer = entry.emit(
    Op.Alloca,
    types.pointer(AddressSpace.Private),
    [fn.i32(1)],
    0,
    Math.max(bytes, SLOT_BYTES),
  );
  buffer.imm2 = SLOT_BYTES;

  builder.emit(Op.LifetimeStart, VOID, [buffer]);
  let offset = 0;
  for (const extra of extras) {
    builder.store(offsetPointer(builder, buffer, offset), extra, SLOT_BYTES);
    offset += alignUp(extra.type.size, SLOT_BYTES);
  }
  const list = builder.convert(Op.AddrSpaceCast, buffer, types.pointer(AddressSpace.Flat));
  // The buffer is in this frame, so the call cannot be a tail call.
  const args = [...call.args.slice(0, firstExtra), list];
  const result = builder.emit(
    Op.Call,
    call.type,
    args,
    call.flags & ~Flag.Tail,
    0,
    withListParameter(call.signature, types),
  );
  builder.emit(Op.LifetimeEnd, VOID, [buffer]);
  return call.type === VOID ? null : result;
}
