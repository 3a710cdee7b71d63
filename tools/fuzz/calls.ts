/**
 * The functions of a random program, and calls to them. A helper calls only those made before it, except in a cycle,
 * whose members pass on a count of the levels that are left. A cycle calls nothing else and its bodies are short, so it
 * needs only a few small frames of stack.
 */
import { observe, variableOf } from "./effects.ts";
import { randomCondition, randomExpression } from "./expressions.ts";
import { ARENA_ALIGN, type Arena } from "./memory.ts";
import {
  assignment,
  expression,
  type Expression,
  type Helper,
  type Signature,
  type Statement,
  statement,
  type Variable,
} from "./program.ts";
import { type Choice, makeVariables, type Scope } from "./scope.ts";
import { randomBody } from "./statements.ts";
import { WORD } from "./types.ts";
import { BLOCK, type FunctionWriter, RESULT } from "./writer.ts";

const MOST_FRAMES = 4;
/** The first parameter of a cycle's members. No statement assigns to it. */
const LEVELS: Variable = { name: "levels", type: WORD, uniform: false };
const ATTRIBUTES = ["", "", "noinline ", "alwaysinline "];

function makeSignature(scope: Scope): Signature {
  const { random, features } = scope;
  const parameters = Array.from({ length: random.between(1, 3) }, (_, index) => ({
    name: `p${index}`,
    type: random.pick(scope.variables).type,
    uniform: false,
  }));
  const usesMemory = features.has("byval");
  return {
    parameters,
    result: random.pick(parameters),
    byValue: parameters.filter(() => usesMemory && random.chance(0.4)),
    returnsInMemory: usesMemory && random.chance(0.4),
    align: random.pick([1, 2, 4, 4, 8, ARENA_ALIGN]),
    blockBytes:
      usesMemory && features.has("private") && random.chance(0.5)
        ? Math.min(random.pick(scope.arenas.privates(scope)).bytes, random.pick([7, 8, 16, 22, 32]))
        : 0,
  };
}

function scopeInside(outer: Scope, { parameters, blockBytes }: Signature, statements: number): Scope {
  return {
    ...outer,
    variables: [...makeVariables(outer.random, outer.types, 4), ...parameters, ...parameters],
    copies: blockBytes === 0 ? [] : [{ space: 5, bytes: blockBytes, base: BLOCK }],
    converged: false,
    depth: 2,
    allowance: { left: statements },
  };
}

export function makeHelper(outer: Scope, size: number): Helper {
  const { random } = outer;
  const signature = makeSignature(outer);
  const body = randomBody(scopeInside(outer, signature, random.between(1, 1 + (size >> 1))), 1, 5);
  return { ...signature, name: `helper${outer.helpers.length}`, attribute: random.pick(ATTRIBUTES), body, cycle: [] };
}

/** Functions of one signature, each of which calls the next. Gives the one to call from outside. */
export function makeCycle(outer: Scope): Helper {
  const { random } = outer;
  const signature = makeSignature(outer);
  const parameters = [LEVELS, ...signature.parameters];
  const cycle: Helper[] = [];
  for (let i = random.pick([1, 1, 1, 2, 2, 3]); i > 0; i--)
    cycle.push({ ...signature, parameters, name: `recur${i}`, attribute: random.pick(ATTRIBUTES), body: [], cycle });
  cycle.forEach(({ body, result }, index) => {
    // Made into a loop, a function runs together the lanes that leave it at different depths.
    const scope = { ...scopeInside(outer, signature, random.between(1, 3)), helpers: [], orderly: false };
    const brief = { ...scope, depth: 1 };
    const kept = random.pick(signature.parameters);
    body.push(
      ...randomBody(scope, 0, random.below(3)),
      recurse(brief, cycle[(index + 1) % cycle.length]),
      ...(random.chance(0.15) ? [recurse(brief, random.pick(cycle))] : []),
      ...randomBody(scope, 0, random.below(2)),
    );
    const read = expression(kept.type, [], (out) => out.get(kept));
    body.push(random.chance(0.5) ? observe(scope, read) : assignment(result, randomExpression(brief, result.type)));
  });
  return cycle[0];
}

/** A cycle is not called from nested loops, which would multiply its cost. */
export function callChoices(scope: Scope): Choice<Statement>[] {
  if (!scope.orderly) return [];
  return scope.helpers.map((helper) => [
    helper.cycle.length === 0 ? 1.4 : scope.loops.length < 2 && 4,
    () => call(scope, helper),
  ]);
}

function call(scope: Scope, helper: Helper): Statement {
  const { operands, emit } = callOf(scope, helper, false);
  if (helper.cycle.length === 0) return statement(operands, emit);
  const levels = randomExpression({ ...scope, uniform: scope.random.chance(0.5) }, WORD);
  return statement([levels, ...operands], (out, [count, ...names]) =>
    emit(out, [out.below(count, MOST_FRAMES), ...names]),
  );
}

/** A call within a cycle, which is made only while levels are left. */
function recurse(scope: Scope, helper: Helper): Statement {
  const isTail = scope.random.chance(0.5);
  const { operands, emit } = callOf(scope, helper, isTail);
  return statement(operands, (out, names) => {
    const [deeper, rest] = [out.newLabel(), out.newLabel()];
    const levels = out.get(LEVELS);
    out.branch(out.binary("icmp ne", WORD, levels, "0"), deeper, rest);
    out.begin(deeper);
    emit(out, [out.binary("sub", WORD, levels, "1"), ...names]);
    if (!isTail) out.jump(rest);
    out.begin(rest);
  });
}

/** `emit` wants the count of levels before the names of `operands`, if there is one. A tail call ends its block. */
function callOf(scope: Scope, helper: Helper, isTail: boolean): Pick<Statement, "operands" | "emit"> {
  const { random } = scope;
  const { parameters, byValue, blockBytes, align } = helper;
  const { type } = helper.result;
  const operands: Expression[] = parameters
    .filter((parameter) => parameter !== LEVELS)
    .map((parameter) => randomExpression(scope, parameter.type));
  if (scope.features.has("indirect") && random.chance(helper.cycle.length === 0 ? 0.7 : 0.2))
    operands.push(randomCondition(scope));
  const block: Arena | null =
    blockBytes === 0 ? null : random.pick(scope.arenas.privates(scope).filter(({ bytes }) => bytes >= blockBytes));
  const result = variableOf(scope, type);
  // These read the caller's originals back, which the callee must have left alone.
  const witnesses = byValue.map((parameter) => variableOf(scope, parameter.type));
  const emit = (out: FunctionWriter, names: string[]): void => {
    const passed = parameters.map((parameter, index) => {
      if (!byValue.includes(parameter)) return names[index];
      const original = out.allocate(parameter.type.text, `align ${align}`);
      out.storePrivate(parameter.type, names[index], original, align);
      return original;
    });
    const places = helper.returnsInMemory ? [isTail ? RESULT : out.allocate(type.text, `align ${align}`)] : [];
    const all = [...places, ...passed, ...(block === null ? [] : [out.use(block.base)])];
    const value = out.call(helper, all, isTail, names[parameters.length]);
    if (isTail) return out.effect(helper.returnsInMemory ? "ret void" : `ret ${type.text} ${value}`);
    witnesses.forEach((witness, index) =>
      out.set(witness, out.loadPrivate(witness.type, passed[parameters.indexOf(byValue[index])], align)),
    );
    out.set(result, helper.returnsInMemory ? out.loadPrivate(type, places[0], align) : value);
  };
  return { operands, emit };
}
