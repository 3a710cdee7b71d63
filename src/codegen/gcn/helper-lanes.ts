/**
 * What the helper lanes of a shader must not run while whole quads are on.
 *
 * They skip all that others could see, and so lack its results. What derivatives and branches are computed from, they
 * run. Of the rest they skip the votes, in which they would count, and whatever would do harm with an operand that they
 * lack. They leave a loop at once where they cannot know whether to go round, since it might never end for them. Linear.
 */
import type { Block } from "../../ir/block.ts";
import { Effect } from "../../ir/intrinsics.ts";
import { findLoops, loopContains } from "../../ir/loops.ts";
import { Ordering } from "../../ir/memory-access.ts";
import type { Func } from "../../ir/module.ts";
import { isTerminator, Op } from "../../ir/ops.ts";
import { resourceForm } from "../../ir/resource-forms.ts";
import { I1 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { forEachInstruction } from "../../passes/edit.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { modeAskedBy, scalarOperands } from "./lane-needs.ts";
import { LaneMode } from "./machine.ts";

export interface HelperLimits {
  /** The instructions that only live lanes run. */
  readonly exact: Set<Value>;
  /** The branches at which helpers must leave a loop, each with the condition that leaves it. */
  readonly exits: Map<Value, boolean>;
}

/** It reads its neighbours' coordinates. */
export function takesDerivatives(value: Value): boolean {
  return (
    value.op === Op.Intrinsic &&
    (value.intrinsic.effects & Effect.Convergent) !== 0 &&
    resourceForm(value.intrinsic) !== null
  );
}

/** A helper lane must not do it. */
function isVisible(value: Value): boolean {
  if (value.op === Op.Store || value.op === Op.AtomicRmw || value.op === Op.CmpXchg)
    return value.access.space !== AddressSpace.Private;
  if (value.op !== Op.Intrinsic) return value.op === Op.Call;
  const { effects, name } = value.intrinsic;
  if (/^amdgcn\.(exp|ds\.append|ds\.consume)/.test(name)) return true;
  return (effects & (Effect.WritesMemory | Effect.Ordered)) === Effect.WritesMemory;
}

export function findHelperLimits(fn: Func, inQuads: ReadonlySet<Value>): HelperLimits {
  const exits = findBlindExits(fn, inQuads);
  const needed = findNeeded(fn, inQuads, exits);
  const users = new Map<Value, Value[]>();
  forEachInstruction(fn, (value) => {
    for (const arg of value.args) if (users.get(arg)?.push(value) === undefined) users.set(arg, [value]);
  });
  const exact = new Set([...inQuads].filter((value) => isVisible(value) || (!needed.has(value) && isForLive(value))));
  const unknown = new Set(exact);
  for (const operand of unknown) {
    for (const user of users.get(operand) ?? []) {
      unknown.add(user);
      if (!inQuads.has(user) || needed.has(user)) continue;
      if (trusts(user, operand)) exact.add(user);
      else if (repeatsItsBlock(user)) exits.set(user, (user.block as Block).succs[0] !== user.block);
    }
  }
  return { exact, exits };
}

/** A vote, or a load such as the one that starts a compare-exchange loop. */
function isForLive(value: Value): boolean {
  if (value.op === Op.Load) return value.access.ordering !== Ordering.NotAtomic;
  return value.op === Op.Intrinsic && value.intrinsic.effects === (Effect.Convergent | Effect.Uniform);
}

/** It takes the operand for an address, or may take one lane's for all. */
function trusts(user: Value, operand: Value): boolean {
  if (user.op !== Op.Intrinsic) return user.op === Op.Load || user.op === Op.InlineAsm;
  if (modeAskedBy(user) !== undefined) return false;
  if ((user.intrinsic.effects & (Effect.Convergent | Effect.Ordered)) !== 0) return true;
  return scalarOperands(user).some((index) => user.args[index] === operand);
}

function repeatsItsBlock({ op, block }: Value): boolean {
  return op === Op.Branch && block !== null && block.succs.includes(block);
}

/** The loops' exits whose conditions no helper has, whichever way it came. */
function findBlindExits(fn: Func, inQuads: ReadonlySet<Value>): Map<Value, boolean> {
  const loops = findLoops(fn);
  const exits = new Map<Value, boolean>();
  const lacking = new Set<Value>();
  const lacks = (value: Value): boolean => lacking.has(value);
  for (const value of inQuads) {
    const { op, type, args } = value;
    const chooses = op === Op.Select || (type === I1 && (op === Op.And || op === Op.Or));
    if (!isVisible(value) && !(chooses ? args.slice(-2).every(lacks) : args.some(lacks))) continue;
    lacking.add(value);
    const { index, succs } = value.block as Block;
    const loop = loops[index];
    if (op !== Op.Branch || loop === null) continue;
    const side = succs.findIndex((succ) => !loopContains(loop, succ.index));
    if (side >= 0) exits.set(value, side === 0);
  }
  return exits;
}

/** A loop of one block has one way out, so its branch matters only if something else in it does. */
function findNeeded(fn: Func, inQuads: ReadonlySet<Value>, exits: ReadonlyMap<Value, boolean>): Set<Value> {
  const isRoot = (value: Value): boolean =>
    (isTerminator(value.op) && !exits.has(value) && !repeatsItsBlock(value)) ||
    takesDerivatives(value) ||
    (value.op === Op.Store && !isVisible(value)) ||
    (value.op === Op.Intrinsic && /w[qw]m$|kill$/.test(value.intrinsic.name));
  const needed = new Set([...inQuads].filter(isRoot));
  // A whole-wave value may be begun in whole quads and ended after them.
  forEachInstruction(fn, (value) => {
    if (modeAskedBy(value) === LaneMode.Wave) needed.add(value);
  });
  for (const value of needed) {
    if (value.block === null || isVisible(value)) continue;
    for (const arg of value.args) needed.add(arg);
    if (!exits.has(value.block.terminator)) needed.add(value.block.terminator);
  }
  return needed;
}
