/** Which functions and variables a function names. */
import { emptyList } from "../ir/lists.ts";
import type { Func, GlobalValue } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";

/** A place where an `Address` is an operand, or a member of a constant. */
export interface AddressUse {
  readonly operands: Value[];
  readonly index: number;
}

export function findAddresses(fn: Func): AddressUse[] {
  const found = emptyList<AddressUse>();
  for (let b = 0; b < fn.blocks.length; b++) {
    findInOperandsOf(fn.blocks[b].phis, found);
    findInOperandsOf(fn.blocks[b].body, found);
  }
  return found;
}

function findInOperandsOf(users: readonly Value[], found: AddressUse[]): void {
  for (let u = 0; u < users.length; u++) {
    const operands = users[u].args;
    for (let index = 0; index < operands.length; index++) {
      const op = operands[index].op;
      if (op === Op.Address) found.push({ operands, index });
      else if (op === Op.Aggregate) findInOperandsOf([operands[index]], found);
    }
  }
}

/** In the order of their first use. */
export function symbolsUsedBy(fn: Func): Set<GlobalValue> {
  return new Set(findAddresses(fn).map(({ operands, index }) => operands[index].symbol));
}
