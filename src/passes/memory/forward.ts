/**
 * Replaces a load by the value that an earlier load or store of the same place had. It remembers a fixed number of
 * recent accesses, which bounds both the time and how far a value is kept in a register, and carries them into a block
 * that has one predecessor.
 *
 * On the way, a load of part of a word of the kernel's arguments or its dispatch packet becomes a load of that word,
 * which the scalar cache can serve, and which its neighbours share.
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { emptyList, filledList, truncate } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I32 } from "../../ir/types.ts";
import { Value } from "../../ir/value.ts";
import { isMemoryBarrier, isPlainAccess, Location } from "./location.ts";

const REMEMBERED = 24;

/** Leaves replacements for its caller to follow, and says whether there are any. */
export function forwardMemory(fn: Func): boolean {
  const builder = new Builder(fn, fn.blocks[0]);
  const knownAfter = emptyList<Location[]>();
  let replaced = false;
  for (let b = 0; b < fn.blocks.length; b++) {
    const block = fn.blocks[b];
    const known = block.preds.length === 1 ? knownAfter[block.preds[0].index].slice() : emptyList<Location>();
    if (forwardIn(builder, block, known)) replaced = true;
    knownAfter.push(known);
  }
  return replaced;
}

/** Says whether it replaced a load. Most blocks stay as they are, so the body is rebuilt only from the first that goes. */
function forwardIn(builder: Builder, block: Block, known: Location[]): boolean {
  const body = block.body;
  const made = emptyList<Value>();
  let rebuilding = false;
  builder.block = block;
  block.body = made;
  for (let i = 0; i < body.length; i++) {
    const value = body[i];
    if (value.op >= Op.Load) {
      if (isPlainAccess(value)) visitAccess(builder, new Location(value), known);
      else if (isMemoryBarrier(value)) truncate(known, 0);
    }
    if (value.replacement === null) {
      if (rebuilding) block.body.push(value);
    } else if (!rebuilding) {
      rebuilding = true;
      block.body = body.slice(0, i).concat(made);
    }
  }
  if (!rebuilding) block.body = body;
  return rebuilding;
}

function visitAccess(builder: Builder, location: Location, known: Location[]): void {
  const instruction = location.instruction;
  if (instruction.op === Op.Store) {
    let kept = 0;
    for (let i = 0; i < known.length; i++) if (!known[i].mayOverlap(location)) known[kept++] = known[i];
    truncate(known, kept);
  } else if (instruction.access.signExtend) {
    return;
  } else if (isPartOfKnownWord(location)) {
    builder.position = instruction.position;
    const word = loadWholeWord(builder, location);
    visitAccess(builder, new Location(word), known);
    if (word.replacement === null) builder.append(word);
    instruction.replacement = extractBytes(builder, word.replacement ?? word, location.offset & 3, instruction);
    return;
  } else {
    for (let i = known.length - 1; i >= 0; i--) {
      if (!provides(known[i], location)) continue;
      builder.position = instruction.position;
      instruction.replacement = extract(builder, known[i], location);
      return;
    }
  }
  if (known.push(location) > REMEMBERED) known.shift();
}

/** The pointers that intrinsics give are aligned, and point to whole words. */
function isPartOfKnownWord({ base, offset, bytes, instruction }: Location): boolean {
  if (bytes >= 4 || !instruction.access.invariant || (offset & 3) + bytes > 4) return false;
  return base instanceof Value && base.op === Op.Intrinsic && base.intrinsic.name.endsWith(".ptr");
}

/** The load is in no block yet. */
function loadWholeWord(builder: Builder, { base, offset, instruction }: Location): Value {
  const fn = builder.fn;
  const { type, flags } = instruction.args[0];
  const start = offset & ~3;
  const address =
    start === 0 ? (base as Value) : builder.emit(Op.Add, type, [base as Value, fn.constant(type, start)], flags);
  const load = fn.newValue(Op.Load, I32, [address], instruction.position);
  load.data = instruction.access.resized(4, 4);
  return load;
}

/** Whole words, or a part of one word. */
function provides(earlier: Location, load: Location): boolean {
  if (!earlier.hasSameBase(load) || load.offset < earlier.offset || load.end > earlier.end) return false;
  // An invariant load may have been widened, over neighbours that are written and that it sees out of date.
  if (earlier.instruction.access.invariant && !load.instruction.access.invariant) return false;
  return ((load.offset - earlier.offset) % 4) + Math.min(load.bytes, 4) <= 4;
}

function extract(builder: Builder, earlier: Location, load: Location): Value {
  const { op, args } = earlier.instruction;
  if (op === Op.Load && earlier.bytes === load.bytes) return earlier.instruction;
  return extractBytes(
    builder,
    op === Op.Load ? earlier.instruction : args[1],
    load.offset - earlier.offset,
    load.instruction,
  );
}

/** What `load` would give if memory held `whole` from `skipped` bytes before its address. */
export function extractBytes(builder: Builder, whole: Value, skipped: number, load: Value): Value {
  const fn = builder.fn;
  const bytes = load.access.bytes;
  if (bytes > 4) {
    const words = filledList(bytes >> 2, whole);
    for (let i = 0; i < words.length; i++) words[i] = wordOf(builder, whole, (skipped >> 2) + i);
    return builder.emit(Op.Tuple, load.type, words);
  }
  const word = wordOf(builder, whole, skipped >> 2);
  if (bytes === 4) return word;
  const shifted = builder.emit(Op.LShr, I32, [word, fn.i32(8 * (skipped & 3))]);
  return builder.emit(Op.And, I32, [shifted, fn.i32((1 << (8 * bytes)) - 1)]);
}

export function wordOf(builder: Builder, whole: Value, index: number): Value {
  return whole.type.bits <= 32 ? whole : builder.emit(Op.Word, I32, [whole], 0, index);
}
