/**
 * Checks a function against the rules of the IR, in either form. It shares no logic with the passes: dominators are found
 * by another algorithm than theirs, the intersection of bit sets, which takes space quadratic in the blocks.
 */
import type { Block } from "./block.ts";
import type { Func } from "./module.ts";
import { isLeaf, isTerminator, Op } from "./ops.ts";
import { printValue } from "./print.ts";
import type { Value } from "./value.ts";
import { leafFault, typeFault } from "./verify-types.ts";

/** Throws a plain `Error` at the first fault. Blocks may be in any order, and unreachable. */
export function verifyFunction(fn: Func): void {
  if (fn.blocks.length === 0) return;
  if (fn.blocks[0].preds.length > 0) fail(fn, "the entry block has a predecessor");
  const places = new Int32Array(fn.valueCount).fill(-1);
  const owners = new Array<Value | undefined>(fn.valueCount);
  const claim = (value: Value, user: Value): void => {
    if (!(value.id >= 0 && value.id < fn.valueCount) || (owners[value.id] ??= value) !== value) {
      fail(fn, `the id ${value.id} is not this value's own in this function`, user);
    }
  };
  fn.blocks.forEach((block, index) => {
    if (block.index !== index) fail(fn, `block ${index} has the index ${block.index}`);
  });
  for (const block of fn.blocks) {
    checkEdges(fn, block);
    [...block.phis, ...block.body].forEach((value, place) => {
      claim(value, value);
      if (places[value.id] >= 0) fail(fn, "it is listed twice", value);
      places[value.id] = place;
      checkPlace(fn, block, value, place);
    });
  }

  const dominators = dominatorSets(fn);
  const dominates = (above: Block, below: Block): boolean =>
    ((dominators[below.index][above.index >> 5] >> above.index) & 1) === 1;
  const checkOperand = (block: Block, user: Value, used: Value, index: number): void => {
    claim(used, user);
    if (used.replacement !== null) fail(fn, `operand ${index} has been replaced`, user);
    if (isLeaf(used.op)) {
      const fault = leafFault(fn, used);
      if (fault !== null) fail(fn, `operand ${index} ${fault}`, user);
      return;
    }
    if (used.block === null || places[used.id] < 0) return fail(fn, `operand ${index} is in no block`, user);
    const isPhi = user.op === Op.Phi;
    const late = !isPhi && used.block === block && places[used.id] >= places[user.id];
    if (late || !dominates(used.block, isPhi ? block.preds[index] : block)) {
      fail(fn, `the definition of operand ${index} does not dominate it`, user);
    }
  };
  for (const block of fn.blocks) {
    for (const value of [...block.phis, ...block.body]) {
      value.args.forEach((used, index) => checkOperand(block, value, used, index));
      const fault = typeFault(fn, value);
      if (fault !== null) fail(fn, fault, value);
    }
  }
}

function fail(fn: Func, fault: string, value: Value | null = null): never {
  throw new Error(`in @${fn.name}: ${value === null ? "" : `${describe(fn, value)}: `}${fault}`);
}

function describe(fn: Func, value: Value): string {
  try {
    return `"${printValue(fn, value)}" in b${value.block?.index ?? "?"}`;
  } catch {
    // It is too broken to print.
    return `%v${value.id}`;
  }
}

function checkEdges(fn: Func, block: Block): void {
  const name = `b${block.index}`;
  if (block.body.length === 0) fail(fn, `${name} is empty`);
  for (const [others, back] of [
    [block.succs, (other: Block): Block[] => other.preds],
    [block.preds, (other: Block): Block[] => other.succs],
  ] as const) {
    if (new Set(others).size < others.length) fail(fn, `two edges join ${name} to one block`);
    for (const other of others) {
      if (fn.blocks[other.index] !== other) fail(fn, `${name} is joined to a block that is not in the function`);
      if (!back(other).includes(block))
        fail(fn, `the edge between ${name} and b${other.index} is known at one end only`);
    }
  }
}

function checkPlace(fn: Func, block: Block, value: Value, place: number): void {
  const { op } = value;
  if (value.block !== block) fail(fn, `it is listed in b${block.index}`, value);
  if (isLeaf(op)) fail(fn, "a leaf is in a block", value);
  if ((op === Op.Phi) !== place < block.phis.length) fail(fn, "phis, and nothing else, belong in `phis`", value);
  if (op === Op.Phi && value.args.length !== block.preds.length)
    fail(fn, `its block has ${block.preds.length} predecessors`, value);
  if (isTerminator(op) !== (value === block.terminator))
    fail(fn, "a terminator, and nothing else, ends a block", value);
  if (!isTerminator(op)) return;
  const count = block.succs.length;
  if (op === Op.Switch) {
    const reached = new Set([0, ...value.indices]);
    if (reached.size !== count || value.indices.some((index) => index >= count))
      fail(fn, "its cases and successors differ", value);
  } else if (count !== (op === Op.Jump ? 1 : op === Op.Branch ? 2 : 0)) {
    fail(fn, `its block has ${count} successors`, value);
  }
}

/** For each block, those that dominate it. Every block dominates an unreachable one. */
function dominatorSets(fn: Func): Int32Array[] {
  const length = (fn.blocks.length + 31) >> 5;
  const sets = fn.blocks.map((_, index) => new Int32Array(length).fill(index === 0 ? 0 : -1));
  sets[0][0] = 1;
  for (let changed = true; changed;) {
    changed = false;
    for (const block of fn.blocks) {
      const set = sets[block.index];
      for (const pred of block.preds) {
        for (let word = 0; word < length; word++) {
          const kept = set[word] & (sets[pred.index][word] | (word === block.index >> 5 ? 1 << block.index : 0));
          changed ||= kept !== set[word];
          set[word] = kept;
        }
      }
    }
  }
  return sets;
}
