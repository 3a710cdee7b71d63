/** Random statements: assignments, calls and control flow. Every loop has a counter of its own, so every program ends. */
import { callChoices } from "./calls.ts";
import { effectChoices } from "./effects.ts";
import { bitOf, randomCondition, randomExpression } from "./expressions.ts";
import { offsetBy } from "./memory.ts";
import {
  assignment,
  constant,
  expression,
  type Expression,
  type Statement,
  statement,
  type Variable,
} from "./program.ts";
import { choose, type Scope } from "./scope.ts";
import { WORD } from "./types.ts";
import type { FunctionWriter, Label } from "./writer.ts";

/** At most `most` statements, and fewer when the allowance runs out. */
export function randomBody(scope: Scope, least: number, most: number): Statement[] {
  const body: Statement[] = [];
  while (body.length < least || (body.length < most && scope.allowance.left > 0)) body.push(randomStatement(scope));
  return body;
}

function randomStatement(scope: Scope): Statement {
  const { random, features } = scope;
  const hasRoom = --scope.allowance.left > 0 && scope.depth > 0;
  const flat = { ...scope, depth: random.between(1, 3) };
  const nests = (feature: "branches" | "loops" | "irreducible"): boolean => hasRoom && features.has(feature);
  // A maze is nearly all control flow, with just enough arithmetic to show which way each lane went.
  const isPlain = !features.has("maze") || random.chance(0.1);
  return choose(random, [
    isPlain ? [22, () => assign(flat)] : [8, () => leaveTrace(scope)],
    [isPlain ? 1.5 : 4, () => passAround(scope)],
    ...(isPlain ? effectChoices(flat) : []),
    ...callChoices(flat),
    [nests("branches") && 7, () => conditional(scope)],
    [nests("branches") && 1.2, () => multiway(scope)],
    [nests("loops") && 4, () => loop(scope)],
    [nests("loops") && scope.converged && features.has("barriers") && 1.5, () => convergedLoop(scope)],
    [nests("branches") && (isPlain ? 1 : 4), () => crossroads(scope)],
    [nests("branches") && 1, () => partlyDefined(scope)],
    [features.has("loops") && 1, () => walk(flat)],
    [nests("irreducible") && 1.5, () => tangle(scope)],
    [scope.loops.length > 0 && 4, () => leaveLoop(scope, randomCondition(scope))],
    [scope.loops.length > 0 && 2, () => leaveLoopTogether(scope)],
    [features.has("returns") && !scope.converged && 1, () => earlyReturn(scope)],
  ]);
}

/** A body that only some lanes may reach. */
function nested(scope: Scope, changes: Partial<Scope> = {}, least = 0): Statement[] {
  const length = scope.random.between(least, 3);
  return randomBody({ ...scope, converged: false, depth: scope.depth - 1, ...changes }, Math.min(length, 1), length);
}

function assign(scope: Scope): Statement {
  const variable = scope.random.pick(scope.variables);
  return assignment(variable, randomExpression({ ...scope, uniform: variable.uniform }, variable.type));
}

function leaveTrace({ random, variables }: Scope): Statement {
  const variable = variables[random.below(3)];
  const step = String(random.between(1, 63));
  return statement([], (out) =>
    out.set(variable, out.binary("add", WORD, out.binary("mul", WORD, out.get(variable), "5"), step)),
  );
}

/** Copies one variable to another, or exchanges the two. No instruction comes of it, only phis that trade places. */
function passAround({ random, variables }: Scope): Statement {
  const from = random.chance(0.7) ? variables[2 * random.below(2)] : random.pick(variables);
  const others = variables.filter(
    (each) => each !== from && each.type.text === from.type.text && each.uniform === from.uniform,
  );
  const to = others.length === 0 ? from : random.pick(others);
  const exchanges = random.chance(0.6);
  return statement([], (out) => {
    const old = out.get(to);
    out.set(to, out.get(from));
    if (exchanges) out.set(from, old);
  });
}

/** Gives each body a block that goes on to one join; an empty body's edge goes straight there. */
function fanOut(out: FunctionWriter, bodies: readonly Statement[][], dispatch: (targets: Label[]) => void): void {
  const join = out.newLabel();
  const targets = bodies.map((body) => (body.length === 0 ? join : out.newLabel()));
  dispatch(targets);
  bodies.forEach((body, index) => {
    if (body.length === 0) return;
    out.begin(targets[index]);
    out.run(body);
    out.jump(join);
  });
  out.begin(join);
}

function conditional(scope: Scope): Statement {
  const bodies = [nested(scope, {}, 1), scope.random.chance(0.5) ? nested(scope) : []];
  if (scope.random.chance(0.3)) bodies.reverse();
  return ifElse(randomCondition(scope), bodies);
}

function ifElse(when: Expression, bodies: Statement[][]): Statement {
  const emit: Statement["emit"] = (out, [condition]) =>
    fanOut(out, bodies, ([whenTrue, whenFalse]) => out.branch(condition, whenTrue, whenFalse));
  return statement([when], emit, bodies);
}

/** Lets about five lanes of each 64 run `body`. That tries the high lanes at little cost to the interpreter. */
export function inFewLanes({ random, arenas }: Scope, body: Statement[]): Statement {
  const [factor, start] = [2 * random.below(32) + 1, random.below(64)];
  const emit: Statement["emit"] = (out) => {
    const shuffled = out.binary(
      "mul",
      WORD,
      out.binary("add", WORD, out.use(arenas.item), String(start)),
      String(factor),
    );
    const isChosen = out.binary("icmp ult", WORD, out.below(shuffled, 64), "5");
    fanOut(out, [body, []], ([whenTrue, whenFalse]) => out.branch(isChosen, whenTrue, whenFalse));
  };
  return statement([], emit, [body]);
}

/** Blocks that each go on to the next or skip some, so that both edges of a branch often lead to phis. */
function crossroads(scope: Scope): Statement {
  const { random } = scope;
  const count = random.between(3, 4);
  const bodies = Array.from({ length: count }, () => [
    passAround(scope),
    ...(random.chance(0.4) ? nested(scope, { orderly: false, depth: 0 }) : [leaveTrace(scope)]),
  ]);
  const skips = bodies.slice(1).map((_, index) => random.between(index + 2, count));
  const senses = skips.map(() => random.chance(0.5));
  const emit: Statement["emit"] = (out, conditions) => {
    const labels = [...bodies, []].map(() => out.newLabel());
    out.jump(labels[0]);
    bodies.forEach((body, index) => {
      const [next, far] = [labels[index + 1], labels[skips[index]]];
      out.begin(labels[index]);
      out.run(body);
      if (index === count - 1) out.jump(next);
      else out.branch(conditions[index], senses[index] ? next : far, senses[index] ? far : next);
    });
    out.begin(labels[count]);
  };
  return statement(
    skips.map(() => randomCondition(scope)),
    emit,
    bodies,
  );
}

/** Gives a value on one path only, and later uses it on that path only. */
function partlyDefined(scope: Scope): Statement {
  const variable = scope.random.pick(scope.variables);
  const partial: Variable = { ...variable, name: "partial" };
  const [first, between] = [nested(scope, {}, 1), nested(scope)];
  const emit: Statement["emit"] = (out, [condition]) => {
    const keep = statement([], () => out.set(partial, out.get(variable)));
    out.set(partial, "poison");
    fanOut(out, [[...first, keep], []], ([whenTrue, whenFalse]) => out.branch(condition, whenTrue, whenFalse));
    out.run(between);
    const { text } = variable.type;
    out.set(variable, out.value(`select i1 ${condition}, ${text} ${out.get(partial)}, ${text} ${out.get(variable)}`));
  };
  return statement([randomCondition(scope)], emit, [first, between]);
}

/** A loop that steps a pointer through up to four words, passing each on to the next. */
function walk(scope: Scope): Statement {
  const { space, base } = scope.arenas.writable(scope, 16);
  const [carried] = scope.variables;
  return statement([randomExpression({ ...scope, uniform: scope.random.chance(0.4) }, WORD)], (out, [count]) => {
    const type = { ...WORD, text: out.pointer(space) };
    const cursor: Variable = { name: "cursor", type, uniform: false };
    const [header, exit] = [out.newLabel(), out.newLabel()];
    const last = offsetBy(out, space, out.use(base), out.below(count, 4), 4);
    out.set(cursor, out.use(base));
    out.jump(header);
    out.begin(header);
    const at = out.get(cursor);
    const old = out.value(`load i32, ${type.text} ${at}, align 4`);
    out.effect(`store i32 ${out.get(carried)}, ${type.text} ${at}, align 4`);
    out.set(carried, old);
    out.set(cursor, offsetBy(out, space, at, "4"));
    out.branch(out.binary("icmp ult", type, at, last), header, exit);
    out.begin(exit);
  });
}

function multiway(scope: Scope): Statement {
  const { random } = scope;
  // Lanes that reach one block by different cases may run it apart.
  const bodies = Array.from({ length: random.between(2, 4) }, () => nested(scope, { orderly: false }));
  const cases = [0, 1, 2, 3, 4, 5, 6, 7].filter(() => random.chance(0.5));
  const chosen = [...bodies.keys(), ...cases.map(() => random.below(bodies.length))];
  const values = [...cases, 8, 9, 10, 11].slice(0, chosen.length - 1);
  if (random.chance(0.3)) values.reverse();
  const emit: Statement["emit"] = (out, [selector]) =>
    fanOut(out, bodies, (labels) => {
      const targets = chosen.map((index) => labels[index]);
      const list = values.map((value, index) => `i32 ${value}, label %${targets[index + 1].name}`).join(" ");
      out.terminate(`switch i32 ${out.below(selector, 16)}, label %${targets[0].name} [ ${list} ]`, targets);
    });
  return statement([randomExpression({ ...scope, depth: 1, uniform: random.chance(0.3) }, WORD)], emit, bodies);
}

function counted(
  trips: Statement["operands"],
  key: object,
  body: Statement[],
  testsFirst: boolean,
  copy: Variable | null,
): Statement {
  const counter: Variable = { name: "counter", type: WORD, uniform: true };
  const emit: Statement["emit"] = (out, [given]) => {
    const [header, start, latch, exit] = [0, 1, 2, 3].map(() => out.newLabel());
    const limit = out.below(given, 4);
    const goesOn = (): string => out.binary(testsFirst ? "icmp ult" : "icmp ule", WORD, out.get(counter), limit);
    out.set(counter, "0");
    out.jump(header);
    out.begin(header);
    if (testsFirst) {
      out.branch(goesOn(), start, exit);
      out.begin(start);
    }
    if (copy !== null) out.set(copy, out.get(counter));
    out.loops.set(key, { latch, exit });
    out.run(body);
    out.loops.delete(key);
    out.jump(latch);
    out.begin(latch);
    out.set(counter, out.binary("add nuw nsw", WORD, out.get(counter), "1"));
    if (testsFirst) out.jump(header);
    else out.branch(goesOn(), header, exit);
    out.begin(exit);
  };
  return statement(trips, emit, [body]);
}

function loop(scope: Scope): Statement {
  const { random } = scope;
  const key = {};
  const trips = random.chance(scope.features.has("maze") ? 0.5 : 0.25)
    ? constant(WORD, "3")
    : randomExpression({ ...scope, depth: 1, uniform: random.chance(0.4) }, WORD);
  const copy = random.chance(0.5) ? random.pick(scope.variables.filter(({ type }) => type.text === WORD.text)) : null;
  return counted([trips], key, nested(scope, { loops: [...scope.loops, key] }, 1), random.chance(0.4), copy);
}

/** Every work-item makes every trip, so its body may have barriers. */
function convergedLoop(scope: Scope): Statement {
  const scalar = scope.random.pick(scope.arenas.scalars);
  const trips = expression(WORD, [], (out) => out.use(scalar));
  return counted([trips], {}, nested(scope, { converged: true }, 1), false, null);
}

function leaveLoop(scope: Scope, when: Expression): Statement {
  const key = scope.random.pick(scope.loops);
  const way = scope.random.pick(["exit", "exit", "latch"] as const);
  return statement([when], (out, [condition]) => {
    const target = out.loops.get(key);
    if (target === undefined) return;
    const rest = out.newLabel();
    out.branch(condition, target[way], rest);
    out.begin(rest);
  });
}

/** A uniform branch out of a loop, which only some lanes come to. */
function leaveLoopTogether(scope: Scope): Statement {
  const { random, arenas } = scope;
  const bodies = [[leaveTrace(scope), leaveLoop(scope, bitOf(scope, random.pick(arenas.scalars)))], []];
  return ifElse(bitOf(scope, arenas.item), bodies);
}

function earlyReturn(scope: Scope): Statement {
  return statement([randomCondition(scope)], (out, [condition]) => {
    const [leave, rest] = [out.newLabel(), out.newLabel()];
    out.branch(condition, leave, rest);
    out.begin(leave);
    out.leave();
    out.begin(rest);
  });
}

/** Blocks that jump to each other at will until their fuel runs out. It is entered at two of them. */
function tangle(scope: Scope): Statement {
  const { random } = scope;
  const bodies = Array.from({ length: random.between(2, 4) }, () =>
    nested(scope, { orderly: false, depth: Math.min(scope.depth - 1, 1) }),
  );
  const fuel: Variable = { name: "fuel", type: WORD, uniform: false };
  const jumps = bodies.map(() => random.below(bodies.length));
  const secondEntry = random.between(1, bodies.length - 1);
  const emit: Statement["emit"] = (out, [entry, steering]) => {
    const labels = bodies.map(() => out.newLabel());
    const exit = out.newLabel();
    out.set(fuel, "5");
    out.branch(entry, labels[0], labels[secondEntry]);
    bodies.forEach((body, index) => {
      out.begin(labels[index]);
      out.run(body);
      const left = out.binary("sub", WORD, out.get(fuel), "1");
      out.set(fuel, left);
      const choice = out.newLabel();
      out.branch(out.binary("icmp eq", WORD, left, "0"), exit, choice);
      out.begin(choice);
      const bit = out.value(`trunc i32 ${out.binary("lshr", WORD, steering, left)} to i1`);
      out.branch(bit, labels[jumps[index]], labels[(index + 1) % labels.length]);
    });
    out.begin(exit);
  };
  return statement([randomCondition(scope), randomExpression({ ...scope, depth: 1 }, WORD)], emit, bodies);
}
