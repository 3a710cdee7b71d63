/**
 * Takes a function from the IR as read to the lowered form of `docs/ir.md`, in one sweep in reverse postorder and
 * without new blocks. An instruction passes down through four layers, each of which knows nothing of those above:
 *
 * 1. `vectors.ts`, `memory.ts` and `calls.ts` take vectors and aggregates apart into scalars.
 * 2. `scalar.ts` and `widths.ts` put each scalar into whole words.
 * 3. `table.ts` names an expansion for each operation that the chip lacks.
 * 4. The folding builder simplifies what is left, and shares what it has seen before.
 *
 * The layers make parts freely, used or not, and dead code is removed at the end. The time is linear in the output.
 */
import type { Block } from "../../ir/block.ts";
import { emptyList, filledList } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { F32, I1, I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Target } from "../../target/target.ts";
import { removeDeadCode } from "../fold/dead-code.ts";
import { lowerPointerAdd } from "./address.ts";
import { bitcast } from "./bit-queue.ts";
import { lowerArguments, lowerCall, lowerReturn } from "./calls.ts";
import { Expander } from "./expander.ts";
import { lowerAtomic, lowerLoad, lowerStore } from "./memory.ts";
import { isScalar, Parts } from "./parts.ts";
import { Phis } from "./phis.ts";
import { lowerScalar } from "./scalar.ts";
import { expansionsFor } from "./table.ts";
import {
  elementwise,
  extractElement,
  extractValue,
  insertElement,
  insertValue,
  reduce,
  shuffle,
  twoResults,
} from "./vectors.ts";

/** The blocks must be in reverse postorder. */
export function lower(fn: Func, target: Target): void {
  const b = new Expander(fn, target, expansionsFor(target.features));
  const parts = new Parts(b);
  const phis = new Phis(b, parts);
  for (let i = 0; i < fn.blocks.length; i++) lowerBlock(b, parts, phis, fn.blocks[i]);
  phis.finish();
  fn.lowered = true;
  removeDeadCode(fn);
}

function lowerBlock(b: Expander, parts: Parts, phis: Phis, block: Block): void {
  const { body, succs } = block;
  b.block = block;
  block.body = emptyList();
  if (block.index === 0) lowerArguments(b, parts);
  else if (block.phis.length > 0) phis.enter();
  for (let i = 0; i < body.length - 1; i++) {
    const value = body[i];
    b.position = value.position;
    if (value.op >= Op.Phi) lowerEffect(b, parts, value);
    else if (isOnWords(value)) lowerInPlace(b, parts, value);
    else lowerPure(b, parts, value);
  }
  const terminator = body[body.length - 1];
  b.position = terminator.position;
  for (let i = 0; i < succs.length; i++) if (succs[i].phis.length > 0) phis.supply(succs[i]);
  lowerEffect(b, parts, terminator);
}

/** Its types are those of lowered code already, so the instruction itself can stay. That is most of any program. */
function isOnWords({ op, type, data }: Value): boolean {
  if (type === I32) return op < Op.UCmp;
  if (type === F32) return op < Op.ICmp && op !== Op.Ldexp;
  return type === I1 && (op === Op.FCmp ? data === F32 : op === Op.ICmp && data === I32);
}

function lowerInPlace(b: Expander, parts: Parts, value: Value): void {
  const args = value.args;
  for (let i = 0; i < args.length; i++) args[i] = parts.scalar(args[i]);
  parts.setScalar(value, b.adopt(value));
}

function lowerPure(b: Expander, parts: Parts, value: Value): void {
  const { op, type, args } = value;
  switch (op) {
    case Op.ExtractElement:
      return parts.setScalar(value, extractElement(b, parts, value));
    case Op.InsertElement:
      return parts.setList(value, insertElement(b, parts, value));
    case Op.Shuffle:
      return parts.setList(value, shuffle(parts, value));
    case Op.ExtractValue:
      return parts.setList(value, extractValue(parts, value));
    case Op.InsertValue:
      return parts.setList(value, insertValue(parts, value));
    case Op.Reduce:
      return parts.setScalar(value, reduce(b, parts, value));
    case Op.Bitcast:
      return parts.setList(value, bitcast(b, parts.list(args[0]), args[0].type, type));
    default:
      break;
  }
  if (op === Op.Frexp || (op >= Op.UAddOverflow && op <= Op.SMulOverflow)) {
    return parts.setList(value, twoResults(b, parts, value));
  }
  if (!isScalar(type)) return parts.setList(value, elementwise(b, parts, value));
  if (op === Op.PtrAdd && type.bits <= 64) return parts.setScalar(value, lowerPointerAdd(b, parts, value));
  const operands = filledList(args.length, value);
  for (let i = 0; i < args.length; i++) operands[i] = parts.scalar(args[i]);
  parts.setScalar(value, lowerScalar(b, op, type, args[args.length - 1].type, operands, value.flags, value.imm));
}

function lowerEffect(b: Expander, parts: Parts, value: Value): void {
  switch (value.op) {
    case Op.Load:
      return lowerLoad(b, parts, value);
    case Op.Store:
      return lowerStore(b, parts, value);
    case Op.AtomicRmw:
    case Op.CmpXchg:
      return lowerAtomic(b, parts, value);
    case Op.Call:
    case Op.Intrinsic:
    case Op.InlineAsm:
    case Op.Alloca:
      return lowerCall(b, parts, value);
    case Op.Return:
      return lowerReturn(b, parts, value);
    case Op.Branch:
      value.args[0] = parts.scalar(value.args[0]);
      b.append(value);
      return;
    case Op.Fence:
    case Op.Jump:
    case Op.Unreachable:
      b.append(value);
      return;
    default:
      throw new Error(`operation ${value.op} should have been expanded before lowering`);
  }
}
