/** Which functions and variables a function names. */
import type { Func, GlobalValue } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";

/** Calls `visit` with each place where an `Address` is an operand or a member of a constant. */
export function forEachAddress(fn: Func, visit: (operands: Value[], index: number) => void): void {
  for (let b = 0; b < fn.blocks.length; b++) {
    visitOperands(fn.blocks[b].phis, visit);
    visitOperands(fn.blocks[b].body, visit);
  }
}

function visitOperands(users: readonly Value[], visit: (operands: Value[], index: number) => void): void {
  for (let i = 0; i < users.length; i++) visitAddresses(users[i].args, visit);
}

function visitAddresses(operands: Value[], visit: (operands: Value[], index: number) => void): void {
  for (let i = 0; i < operands.length; i++) {
    const op = operands[i].op;
    if (op === Op.Address) visit(operands, i);
    else if (op === Op.Aggregate) visitAddresses(operands[i].args, visit);
  }
}

/** In the order of their first use. */
export function symbolsUsedBy(fn: Func): Set<GlobalValue> {
  const used = new Set<GlobalValue>();
  forEachAddress(fn, (operands, index) => used.add(operands[index].symbol));
  return used;
}
