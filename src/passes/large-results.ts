/**
 * Returns in memory what does not fit the result registers, by the convention of LLVM's AMDGPU target. The caller passes
 * the address of a variable as a first argument, and the callee stores the result there as it would anywhere else. Linear.
 */
import type { Builder } from "../ir/builder.ts";
import { Convention, type Func, isCallable, type Signature } from "../ir/module.ts";
import { Flag, Op } from "../ir/ops.ts";
import { type Type, type Types, VOID } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { detachedBuilder, expandAll, insertBeforeTerminator, prepend } from "./edit.ts";
import { piecesOf, wordsOfPiece } from "./lower/abi-words.ts";
import { wordCount } from "./lower/widths.ts";

const RESULT_REGISTERS = 32;
const GRAPHICS_RESULT_REGISTERS = 136;
const STACK_ALIGN = 16;

/** On some chip: it counts no 16-bit elements as packed. */
export function mayReturnInMemory({ convention, result }: Signature): boolean {
  if (result === VOID || !isCallable(convention)) return false;
  return (
    piecesOf(result).reduce((sum, { length, element }) => sum + length * wordCount(element.bits), 0) > RESULT_REGISTERS
  );
}

function returnsInMemory(signature: Signature, { family, features }: Target): boolean {
  if (family !== Family.Gcn || !mayReturnInMemory(signature)) return false;
  const words = piecesOf(signature.result).reduce((sum, piece) => sum + wordsOfPiece(features, piece), 0);
  return words > (signature.convention === Convention.Gfx ? GRAPHICS_RESULT_REGISTERS : RESULT_REGISTERS);
}

export function expandLargeResults(fn: Func, target: Target): void {
  if (returnsInMemory(fn.signature, target)) storeResult(fn);
  const entry = detachedBuilder(fn);
  expandAll(
    fn,
    (value) => value.op === Op.Call && returnsInMemory(value.signature, target),
    (builder, call) => {
      if ((call.flags & Flag.MustTail) === 0) return loadResult(builder, entry, call);
      throw fn.error(`a musttail call with its result on the stack is not supported on ${target.chip.name}`, call);
    },
  );
  prepend(fn.blocks[0], entry.block.body);
}

/** Private memory is reached a word at a time, so more than that gains nothing. */
function alignmentOf(type: Type): number {
  return Math.min(type.align, 4);
}

function withResultParameter(signature: Signature, types: Types): Signature {
  const place = { type: types.pointer(AddressSpace.Private), name: "", flags: 0, align: 0, pointee: null };
  return { ...signature, result: VOID, resultFlags: 0, parameters: [place, ...signature.parameters] };
}

function storeResult(fn: Func): void {
  const place = fn.newValue(Op.Argument, fn.types.pointer(AddressSpace.Private), []);
  fn.arguments.unshift(place);
  fn.arguments.forEach((argument, index) => (argument.imm = index));
  const builder = detachedBuilder(fn);
  for (const block of fn.blocks) {
    const exit = block.terminator;
    if (exit.op !== Op.Return) continue;
    builder.position = exit.position;
    insertBeforeTerminator(block, builder.store(place, exit.args[0], alignmentOf(fn.signature.result)));
    exit.args = [];
  }
  fn.signature = withResultParameter(fn.signature, fn.types);
}

function loadResult(builder: Builder, entry: Builder, call: Value): Value {
  const { fn } = builder;
  const place = entry.emit(Op.Alloca, fn.types.pointer(AddressSpace.Private), [fn.i32(1)], 0, call.type.size);
  place.imm2 = Math.min(call.type.align, STACK_ALIGN);
  builder.emit(Op.LifetimeStart, VOID, [place]);
  // The variable is in this frame, so the call cannot be a tail call.
  const args = [call.args[0], place, ...call.args.slice(1)];
  builder.emit(Op.Call, VOID, args, 0, 0, withResultParameter(call.signature, fn.types));
  const result = builder.load(call.type, place, alignmentOf(call.type));
  builder.emit(Op.LifetimeEnd, VOID, [place]);
  return result;
}
