/**
 * Helper lanes, kill and demote, as ordinary control flow round a mask of the live lanes.
 *
 * A shader that takes derivatives starts with whole quads on, and keeps them up to its last derivative. Until then,
 * what helpers must skip (`helper-lanes.ts`) runs under `if (live)`. A lane leaves for good in one of two ways. On the
 * *trunk*, the blocks outside loops that every lane passes, it is just taken out of EXEC. Elsewhere it branches to the
 * return. A wavefront with no live lane ends at once. Linear.
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Dominators } from "../../ir/cfg.ts";
import { findLoops } from "../../ir/loops.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I1, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { expandAll } from "../../passes/edit.ts";
import { fixShape } from "../../passes/shape/index.ts";
import { Guards } from "./guards.ts";
import { findHelperLimits, takesDerivatives } from "./helper-lanes.ts";
import { endsLanes, isNamed } from "./lane-needs.ts";
import type { MachineFunction } from "./machine.ts";
import { keepsQuadsToTheEnd } from "./select/shader-io.ts";

function findTrunk(fn: Func): Set<Block> {
  const { parent } = new Dominators(fn);
  const loops = findLoops(fn);
  const trunk = new Set([fn.blocks[0]]);
  for (let index = fn.blocks.length - 1; index > 0; index = parent[index])
    if (loops[index] === null) trunk.add(fn.blocks[index]);
  return trunk;
}

/** The place in `all` of the last instruction that needs helper lanes, or -1. */
function lastNeedOfQuads({ source, shader }: MachineFunction, all: readonly Value[]): number {
  if (shader === null) return -1;
  const isPixel = shader.stage === "ps";
  if (isPixel && keepsQuadsToTheEnd(source)) return all.length - 1;
  const needs = (value: Value): boolean =>
    isNamed(value, "amdgcn.wqm") || (isPixel && (takesDerivatives(value) || isNamed(value, "amdgcn.strict.wqm")));
  return all.some(needs) ? all.findLastIndex((value) => needs(value) || isNamed(value, "amdgcn.softwqm")) : -1;
}

export function arrangeQuadMode(fn: MachineFunction): void {
  const { source, shader } = fn;
  if (shader === null && !source.blocks.some(({ body }) => body.some(endsLanes))) return;
  for (const { body } of source.blocks) {
    const at = body.findIndex(
      (value) => value.op === Op.Intrinsic && value.intrinsic.name.startsWith("amdgcn.init.exec"),
    );
    if (at > 0) body.unshift(...body.splice(at, 1));
  }
  const all = source.blocks.flatMap((block) => block.body);
  const last = lastNeedOfQuads(fn, all);
  const ending = all.find(endsLanes);
  if (last < 0 && ending === undefined) return;
  if (shader === null)
    throw source.error(`llvm.${ending?.intrinsic.name} is supported only in a shader's own code`, ending);
  shader.wholeQuads = last >= 0;

  const trunk = findTrunk(source);
  const onTrunk = new Set(all.filter((value) => trunk.has(value.block as Block)));
  // Helper lanes leave just before this one.
  const exactFrom =
    last < 0 ? 0 : all.findIndex((value, at) => at > last && onTrunk.has(value) && value.op !== Op.ExtractValue);
  const inQuads = new Set(exactFrom < 0 ? all : all.slice(0, exactFrom));
  const { exact, exits } = findHelperLimits(source, inQuads);
  const guards = new Guards(source);
  const live = (b: Builder): Value => b.intrinsic("amdgcn.live.mask", I1, []);
  const keep = (b: Builder, lanes: Value): Value => b.intrinsic("skerry.keep", VOID, [lanes]);
  if (last >= 0 && exactFrom >= 0) insertBefore(source, all[exactFrom], (b) => keep(b, live(b)));
  for (const [branch, leavesOn] of exits) {
    insertBefore(source, branch, (b) => {
      const lanes = leavesOn ? b.binary(Op.Xor, live(b), source.bool(true)) : live(b);
      branch.args = [b.binary(leavesOn ? Op.Or : Op.And, branch.args[0], lanes)];
    });
  }

  let branchesToReturn = false;
  const endLanes = (b: Builder, value: Value): null => {
    const [stays] = value.args;
    if (value.args.length !== 1 || stays.type !== I1)
      throw source.error(`llvm.${value.intrinsic.name} takes one i1`, value);
    if (stays.op === Op.Const && stays.imm !== 0) return null;
    abandonUnless(b, b.intrinsic("skerry.retire", I1, [stays]));
    const helps = inQuads.has(value) && isNamed(value, "amdgcn.wqm.demote");
    const lanes = helps ? b.intrinsic("skerry.live.quads", I1, []) : stays;
    if (onTrunk.has(value)) keep(b, lanes);
    else leaveUnless(b, lanes);
    branchesToReturn ||= !onTrunk.has(value);
    return null;
  };
  expandAll(
    source,
    (value) => endsLanes(value) || exact.has(value),
    (b, value) => (endsLanes(value) ? endLanes(b, value) : guards.runIf(b, live(b), value)),
  );
  guards.finish();
  fixShape(source);
  const exit = source.blocks[source.blocks.length - 1].terminator;
  // The lanes that branched to the return are on again there.
  if (branchesToReturn && exit.args.length > 0) {
    const quads = exactFrom < 0;
    insertBefore(source, exit, (b) => keep(b, quads ? b.intrinsic("skerry.live.quads", I1, []) : live(b)));
  }
}

function insertBefore(fn: Func, value: Value, emit: (b: Builder) => unknown): void {
  const block = value.block as Block;
  const rest = block.body.splice(block.body.indexOf(value));
  emit(new Builder(fn, block));
  block.body = block.body.concat(rest);
}

/** The wavefront never comes back, but the edge keeps the trunk as it was. */
function abandonUnless(b: Builder, anyLive: Value): void {
  const [abandon, after] = [b.fn.newBlock(), b.fn.newBlock()];
  b.branch(anyLive, after, abandon);
  b.block = abandon;
  b.intrinsic("skerry.abandon", VOID, []);
  b.jump(after);
  b.block = after;
}

function leaveUnless(b: Builder, stays: Value): void {
  const [leave, after] = [b.fn.newBlock(), b.fn.newBlock()];
  b.branch(stays, after, leave);
  b.block = leave;
  b.emit(Op.Unreachable, VOID, []);
  b.block = after;
}
