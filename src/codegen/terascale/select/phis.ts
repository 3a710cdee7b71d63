/** Turns the phis of a block into copies on one of its edges. */
import { type Block, predecessorIndex } from "../../../ir/block.ts";
import { NONE, Role } from "../machine.ts";
import type { Operand, Variable } from "../operand.ts";
import type { Selector } from "./selector.ts";

export function copyPhis(s: Selector, from: Block, to: Block): void {
  const { phis } = to;
  if (phis.length === 0) return;
  const edge = predecessorIndex(to, from);
  // Only round a loop can a phi be given one of its own block's.
  let exchanges = false;
  for (let i = 0; i < phis.length && to.index <= from.index; i++) {
    const source = s.use(phis[i].args[edge]);
    exchanges ||= source !== s.use(phis[i]) && source >= s.use(phis[0]) && source <= s.use(phis[phis.length - 1]);
  }
  if (exchanges) {
    const copies = phis.map((phi): [Variable, Operand] => [s.use(phi), s.use(phi.args[edge])]);
    return copyAtOnce(s, new Map(copies.filter(([target, source]) => target !== source)));
  }
  for (let i = 0; i < phis.length; i++) s.copy(s.use(phis[i]), s.use(phis[i].args[edge]));
}

/** The variables of one block's phis are consecutive. */
export function definePhis(s: Selector): void {
  const { blocks } = s.fn.source;
  for (let b = 0; b < blocks.length; b++) {
    const { phis } = blocks[b];
    for (let i = 0; i < phis.length; i++) s.define(phis[i], s.fn.newVariable(NONE, Role.Join));
  }
}

/** A copy is made once nothing still wants its target's old value. What then remains are cycles. */
function copyAtOnce(s: Selector, copies: Map<Variable, Operand>): void {
  const readers = new Map<Operand, number>();
  for (const source of copies.values()) readers.set(source, (readers.get(source) ?? 0) + 1);
  const copyChain = (first: Variable): void => {
    for (let target = first; copies.has(target) && !readers.get(target);) {
      const source = copies.get(target)!;
      copies.delete(target);
      s.copy(target, source);
      readers.set(source, (readers.get(source) ?? 1) - 1);
      target = source;
    }
  };
  for (const target of copies.keys()) copyChain(target);
  for (const [target, source] of copies) {
    const saved = s.newVariable();
    s.copy(saved, source);
    copies.set(target, saved);
    readers.set(source, 0);
    copyChain(source);
  }
}
