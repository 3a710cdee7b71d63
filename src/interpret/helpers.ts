/**
 * What a pixel shader's helper lanes run: the intrinsics that need whole quads, all that those are computed from, and
 * the branches on the way to them. A helper skips the rest, as it does in hardware, where it would read through
 * addresses that nothing has set or count in a ballot.
 */
import type { Block } from "../ir/block.ts";
import { Effect } from "../ir/intrinsics.ts";
import type { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";

function needsQuad(value: Value): boolean {
  if (value.op !== Op.Intrinsic) return false;
  const { name, effects } = value.intrinsic;
  const derives = (effects & Effect.Convergent) !== 0 && /^(amdgcn\.image|r600\.(t|dd))/.test(name);
  return derives || name === "amdgcn.wqm" || name === "amdgcn.strict.wqm";
}

/** No operand says that these are needed. */
function hasHiddenUse(value: Value): boolean {
  if (value.op === Op.Intrinsic) return /^amdgcn\.(kill|softwqm)$/.test(value.intrinsic.name);
  const writes = value.op === Op.Store || value.op === Op.MemCopy || value.op === Op.MemMove || value.op === Op.MemSet;
  return writes && (value.op === Op.Store ? value.access.space : value.args[0].type.space) === AddressSpace.Private;
}

/** By `Value.id`, 1 for what helpers run. A helper ends at the first terminator that has 0. */
export function findQuadWork(fn: Func): Uint8Array {
  const needed = new Uint8Array(fn.valueCount);
  const pending: Value[] = [];
  const need = (value: Value): void => {
    if (needed[value.id] === 0) pending.push(value);
    needed[value.id] = 1;
  };
  const leading = new Set<Block>(fn.blocks.filter((block) => block.body.some(needsQuad)));
  for (const block of leading) {
    for (const value of block.body) if (needsQuad(value) || hasHiddenUse(value)) need(value);
    for (const pred of block.preds) {
      need(pred.body.at(-1)!);
      leading.add(pred);
    }
  }
  while (pending.length > 0) pending.pop()!.args.forEach(need);
  return needed;
}
