/**
 * Values that inactive lanes compute too: those that feed a cross-lane operation under `strict.wwm` or `strict.wqm`, and
 * the attributes that a quad shares from gfx11 on.
 *
 * The allocator shares a VGPR between lanes on different paths, and copies only the active ones. So these values never
 * meet it. Before selection they are cut off from the rest, with `skerry.widen` on the way in and `skerry.narrow` on the way
 * out. After selection, `whole-wave-registers.ts` gives them VGPRs of their own.
 */
import { Builder } from "../../ir/builder.ts";
import { Effect, intrinsic } from "../../ir/intrinsics.ts";
import { type Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I1, Kind } from "../../ir/types.ts";
import { hasSideEffects, type Value } from "../../ir/value.ts";
import { Divergence, Level } from "./divergence.ts";
import { modeAskedBy } from "./lane-needs.ts";
import { LaneMode, type MachineFunction } from "./machine.ts";

/** A whole quad must run it, whatever is done with the result. */
function loadsForQuad(value: Value): boolean {
  return (
    value.op === Op.Intrinsic && value.intrinsic.name.startsWith("amdgcn.lds.") && modeAskedBy(value) !== undefined
  );
}

/** It reads such a load from the other lanes of its quad, active or not. */
function interpolates(value: Value): boolean {
  return value.op === Op.Intrinsic && value.intrinsic.name.startsWith("amdgcn.interp.");
}

function setsInactive(value: Value): boolean {
  return value.op === Op.Intrinsic && value.intrinsic.name === "amdgcn.set.inactive";
}

function crossesLanes(value: Value): boolean {
  if (value.op !== Op.Intrinsic || (value.intrinsic.effects & Effect.Convergent) === 0) return false;
  return !setsInactive(value) && !/w[qw]m$/.test(value.intrinsic.name);
}

/** Only the active lanes can have it. */
function isOpaque(value: Value): boolean {
  return (
    value.block === null ||
    value.op === Op.Phi ||
    value.op === Op.InlineAsm ||
    (hasSideEffects(value) && !loadsForQuad(value))
  );
}

/** By value: the lanes that must compute it. Only a cross-lane operation can show what inactive lanes hold. */
function findDemands(fn: Func, roots: readonly Value[]): Uint8Array {
  const demands = new Uint8Array(fn.valueCount);
  const sought = new Uint8Array(fn.valueCount);
  const pending = roots.map((root): [Value, LaneMode, boolean] => [root, modeAskedBy(root) as LaneMode, false]);
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    const [value, mode] = item;
    const shows = item[2] || loadsForQuad(value) || (crossesLanes(value) && !isOpaque(value));
    const reached = shows ? demands : sought;
    if (reached[value.id] >= mode) continue;
    reached[value.id] = mode;
    if ((shows && isOpaque(value)) || loadsForQuad(value)) continue;
    for (const arg of value.args.slice(setsInactive(value) ? 1 : 0)) pending.push([arg, mode, shows]);
  }
  return demands;
}

/** What `set.inactive` gave the inactive lanes would be lost in a phi or a call. */
function refuseLostLanes(fn: Func, demands: Uint8Array): void {
  const seen = new Set(
    fn.blocks
      .flatMap(({ phis, body }) => [...phis, ...body])
      .filter((value) => demands[value.id] > 0 && isOpaque(value)),
  );
  for (const value of seen) {
    if (setsInactive(value))
      throw fn.error("a whole-wave value cannot pass through a phi, a call or inline assembly", value);
    if (modeAskedBy(value) === undefined) for (const arg of value.args) seen.add(arg);
  }
}

export function separateWholeWave(machine: MachineFunction): void {
  const fn = machine.source;
  const roots: Value[] = [];
  for (const { body } of fn.blocks) for (const value of body) if (modeAskedBy(value) !== undefined) roots.push(value);
  if (roots.length === 0) return;
  const demands = findDemands(fn, roots);
  if (demands.every((mode) => mode === 0)) return;
  refuseLostLanes(fn, demands);
  const { levels } = new Divergence(fn, machine.target);
  const modes = (machine.laneModes = new Map<Value, LaneMode>());
  /** By value: what stands for it on the other side. */
  const crossings = new Map<Value, Value>();
  const cross = (b: Builder, value: Value): void => {
    if (value.type === I1 || value.type.bits === 0 || value.type.kind === Kind.Struct) return;
    if (modes.has(value)) {
      crossings.set(value, b.intrinsic("skerry.narrow", value.type, [value]));
    } else if (demands[value.id] > 0 && levels[value.id] !== Level.Scalar) {
      const name = levels[value.id] === Level.Divergent ? "skerry.widen" : "amdgcn.readfirstlane";
      crossings.set(value, b.intrinsic(name, value.type, [value]));
    }
  };
  const redirect = (value: Value): void => {
    value.args = value.args.map((arg, i) => {
      if (loadsForQuad(arg) && interpolates(value)) return arg;
      const isWhole = modes.has(value) && !loadsForQuad(value) && !(i === 0 && setsInactive(value));
      return isWhole === modes.has(arg) ? arg : (crossings.get(arg) ?? arg);
    });
  };
  const modeOf = (value: Value): LaneMode => {
    if (value.op === Op.ExtractValue) return modes.get(value.args[0]) ?? LaneMode.Active;
    const isPerLane = levels[value.id] === Level.Divergent || crossesLanes(value);
    return isPerLane && !isOpaque(value) ? demands[value.id] : LaneMode.Active;
  };
  for (const block of fn.blocks) {
    const { body, phis } = block;
    const b = new Builder(fn, block);
    block.body = [];
    for (const value of block.index === 0 ? fn.arguments : phis) cross(b, value);
    for (const value of body) {
      if (modeOf(value) !== LaneMode.Active) modes.set(value, modeOf(value));
      redirect(value);
      if (modes.has(value) && setsInactive(value)) value.data = intrinsic("skerry.widen");
      cross(b, b.append(value));
    }
  }
  for (const { phis } of fn.blocks) phis.forEach(redirect);
}
