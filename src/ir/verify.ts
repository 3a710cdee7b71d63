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
  const { blocks } = fn;
  if (blocks.length === 0) return;
  if (blocks[0].preds.length > 0) fail(fn, "the entry block has a predecessor");
  for (let index = 0; index < blocks.length; index++) {
    if (blocks[index].index !== index) fail(fn, `block ${index} has the index ${blocks[index].index}`);
  }
  for (const block of blocks) checkEdges(fn, block);
  const values = new ValueChecker(fn);
  for (const block of blocks) values.list(block);
  for (const { phis, body } of blocks) {
    for (let i = 0; i < phis.length; i++) values.check(phis[i]);
    for (let i = 0; i < body.length; i++) values.check(body[i]);
  }
}

class ValueChecker {
  /** By id: the value that has it, and for one in a block its place there. */
  private readonly owners: (Value | undefined)[];
  private readonly places: number[];
  private readonly rowLength: number;
  private readonly dominators: Int32Array;

  constructor(private readonly fn: Func) {
    this.owners = new Array<Value | undefined>(fn.valueCount);
    this.places = new Array<number>(fn.valueCount);
    this.rowLength = (fn.blocks.length + 31) >> 5;
    this.dominators = dominatorSets(fn, this.rowLength);
  }

  list(block: Block): void {
    const { phis, body } = block;
    for (let place = 0; place < phis.length + body.length; place++) {
      const value = place < phis.length ? phis[place] : body[place - phis.length];
      if (!this.claim(value, value)) fail(this.fn, "it is listed twice", value);
      this.places[value.id] = place;
      checkPlace(this.fn, block, value, place);
    }
  }

  check(value: Value): void {
    for (let i = 0; i < value.args.length; i++) {
      const fault = this.operandFault(value, i);
      if (fault !== null) fail(this.fn, `operand ${i} ${fault}`, value);
    }
    const fault = typeFault(this.fn, value);
    if (fault !== null) fail(this.fn, fault, value);
  }

  /** Whether this is the first sight of `value`. */
  private claim(value: Value, user: Value): boolean {
    const { id } = value;
    const owner = this.owners[id];
    if (owner === value) return false;
    if (owner !== undefined || !(id >= 0 && id < this.fn.valueCount)) {
      fail(this.fn, `the id ${id} is not this value's own in this function`, user);
    }
    this.owners[id] = value;
    return true;
  }

  private operandFault(user: Value, index: number): string | null {
    const used = user.args[index];
    const isNew = this.claim(used, user);
    if (used.replacement !== null) return "has been replaced";
    if (isLeaf(used.op)) return isNew ? leafFault(this.fn, used) : null;
    if (isNew) return "is in no block";
    const isPhi = user.op === Op.Phi;
    const above = used.block!.index;
    const below = (isPhi ? user.block!.preds[index] : user.block!).index;
    const isDominated =
      above === below
        ? isPhi || this.places[used.id] < this.places[user.id]
        : ((this.dominators[below * this.rowLength + (above >> 5)] >> above) & 1) === 1;
    return isDominated ? null : "has a definition that does not dominate it";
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
  const { index, succs, preds } = block;
  if (block.body.length === 0) fail(fn, `b${index} is empty`);
  for (let i = 0; i < succs.length + preds.length; i++) {
    const isSuccessor = i < succs.length;
    const others = isSuccessor ? succs : preds;
    const place = isSuccessor ? i : i - succs.length;
    const other = others[place];
    if (others.indexOf(other) < place) fail(fn, `two edges join b${index} to one block`);
    if (fn.blocks[other.index] !== other) fail(fn, `b${index} is joined to a block that is not in the function`);
    if (!(isSuccessor ? other.preds : other.succs).includes(block))
      fail(fn, `the edge between b${index} and b${other.index} is known at one end only`);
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

/** For each block, a row of bits for those that dominate it. Every block dominates an unreachable one. */
function dominatorSets({ blocks }: Func, rowLength: number): Int32Array {
  const sets = new Int32Array(blocks.length * rowLength).fill(-1, rowLength);
  sets[0] = 1;
  for (let changed = true; changed;) {
    changed = false;
    for (const { index, preds } of blocks) {
      for (let word = 0; word < rowLength; word++) {
        const at = index * rowLength + word;
        let common = -1;
        for (let i = 0; i < preds.length; i++) common &= sets[preds[i].index * rowLength + word];
        const kept = sets[at] & (common | (word === index >> 5 ? 1 << index : 0));
        changed ||= kept !== sets[at];
        sets[at] = kept;
      }
    }
  }
  return sets;
}
