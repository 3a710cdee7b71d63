/** Makes a failing program smaller, by greedy edits that keep it well defined: see `program.ts`. */
import { constant, type Expression, type Program, type Statement } from "./program.ts";
import { literal } from "./types.ts";

/** Edits `program` in place until no edit leaves it failing, or `attempts` have been tried. */
export function shrink(program: Program, stillFails: () => boolean, attempts = 3000): void {
  let left = attempts;
  let progress = true;

  /** Replaces `count` items, and puts them back if the failure is gone. */
  const tryEdit = <Item>(list: Item[], start: number, count: number, replacement: readonly Item[]): boolean => {
    if (left-- <= 0) return false;
    const removed = list.splice(start, count, ...replacement);
    const kept = stillFails();
    if (kept) progress = true;
    else list.splice(start, replacement.length, ...removed);
    return kept;
  };

  const dropStatements = (body: Statement[]): void => {
    for (let chunk = Math.ceil(body.length / 2); chunk >= 1; chunk >>= 1) {
      for (let end = body.length; end > 0; end -= chunk)
        tryEdit(body, Math.max(end - chunk, 0), Math.min(chunk, end), []);
    }
    for (let i = 0; i < body.length; i++) {
      if (body[i].bodies.some((inner) => inner.length > 0 && tryEdit(body, i, 1, inner))) i--;
      else body[i].bodies.forEach(dropStatements);
    }
  };

  const simplifyOperands = (operands: Expression[]): void => {
    for (let i = 0; i < operands.length; i++) {
      if (!simplerThan(operands[i]).some((simpler) => tryEdit(operands, i, 1, [simpler])))
        simplifyOperands(operands[i].operands);
    }
  };

  const simplifyStatements = (body: Statement[]): void => {
    for (const each of body) {
      simplifyOperands(each.operands);
      each.bodies.forEach(simplifyStatements);
    }
  };

  const helpers = program.helpers.flatMap((helper) => (helper.cycle.length === 0 ? [helper] : helper.cycle));
  const roots = [program.body, ...helpers.map((helper) => helper.body)];
  while (progress && left > 0) {
    progress = false;
    roots.forEach(dropStatements);
    roots.forEach(simplifyStatements);
  }
}

/** Each has fewer nodes, so shrinking ends. */
function simplerThan({ type, operands }: Expression): Expression[] {
  if (operands.length === 0) return [];
  const nearest = (within: Expression): Expression[] =>
    within.type.text === type.text ? [within] : within.operands.flatMap(nearest);
  return [
    constant(
      type,
      literal(type, () => 1n),
    ),
    ...operands.flatMap(nearest),
  ];
}
