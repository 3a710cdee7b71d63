/**
 * Makes a random program from a seed. Each program uses a random subset of the features, which finds more than using
 * all of them every time (Groce and others, "Swarm Testing", 2012).
 */
import { Random } from "../../src/support/random.ts";
import { makeCycle, makeHelper } from "./calls.ts";
import { observe } from "./effects.ts";
import { freshValue } from "./expressions.ts";
import { makeInput } from "./launch.ts";
import { Arenas, COUNTER_BYTES, SCALAR_COUNT, SHARED_BYTES, WORK_BYTES } from "./memory.ts";
import { assignment, expression, type Feature, FEATURES, type Helper, type Program, type Variable } from "./program.ts";
import { choose, makeVariables, Palette, type Scope } from "./scope.ts";
import { inFewLanes, randomBody } from "./statements.ts";
import { int, interestingInteger } from "./types.ts";

export interface Limits {
  readonly never: readonly Feature[];
  readonly always: readonly Feature[];
  /** The kernel has few registers, and should keep enough values alive to run out. */
  readonly crowded: boolean;
  readonly isShader: boolean;
}

const RARE_FEATURES: readonly Feature[] = [
  "odd",
  "bfloat",
  "recursion",
  "flush",
  "flush-doubles",
  "irreducible",
  "aggregates",
  "lanes",
  "barriers",
];
const SMALL_GROUPS = [1, 2, 3, 4, 5, 5, 6, 7, 8];
const LARGE_GROUPS = [33, 40, 64, 64, 70, 130];

/** Most programs are small: a fault of one operation shows soonest there, since less can hide it. */
function statementCount(random: Random): number {
  return choose(random, [
    [58, () => random.between(2, 5)],
    [38, () => random.between(6, 12)],
    [4, () => random.between(13, 50)],
  ]);
}

export function generateProgram(seed: number, { never, always, crowded, isShader }: Limits): Program {
  const random = new Random(seed);
  const picked = FEATURES.filter((feature) => random.chance(RARE_FEATURES.includes(feature) ? 0.25 : 0.55));
  const features = new Set([...picked.filter((feature) => !never.includes(feature)), ...always]);
  // A work-item that has returned reaches no barrier, and holds no value for another lane to read.
  if (features.has("barriers")) features.delete("returns");
  // One attribute governs both, but a half that is computed as a single is not flushed.
  if (features.has("flush-doubles")) features.delete("half");
  const isMaze = features.has("maze") && features.has("branches") && features.has("loops");
  if (!isMaze) features.delete("maze");
  const size = statementCount(random);
  const groupSize = random.pick(random.chance(0.3) ? LARGE_GROUPS : SMALL_GROUPS);
  const isLarge = LARGE_GROUPS.includes(groupSize);
  const isSparse = isLarge && random.chance(features.has("barriers") || features.has("lanes") ? 0.5 : 0.95);
  const groups = !isLarge && !isShader && random.chance(0.2) ? 2 : 1;
  const types = new Palette(random, features);
  const arenas = new Arenas(random, features);
  const helpers: Helper[] = [];
  const scope: Scope = {
    random,
    features,
    types,
    arenas,
    copies: [],
    variables: makeVariables(random, types, random.between(4, 4 + (size >> 1))),
    helpers,
    loops: [],
    converged: !features.has("returns") && !isSparse,
    orderly: true,
    uniform: false,
    depth: isMaze ? 4 : 3,
    allowance: { left: isMaze ? size + 10 : size },
  };
  if (features.has("recursion")) helpers.push(makeCycle(scope));
  if (features.has("calls")) for (let i = random.between(1, 2); i > 0; i--) helpers.push(makeHelper(scope, size));
  const held = [...scope.variables, ...(crowded ? makeBallast(random) : [])];
  const body = [
    ...held.map((variable) => assignment(variable, freshValue({ ...scope, uniform: variable.uniform }, variable.type))),
    ...randomBody(scope, 1, scope.allowance.left),
    ...held.map((variable) =>
      observe(
        scope,
        expression(variable.type, [], (out) => out.get(variable)),
      ),
    ),
  ];
  const work = new Int32Array((SHARED_BYTES + WORK_BYTES * groups * groupSize) / 4);
  random.fill(work);
  work.fill(0, COUNTER_BYTES / 4, SHARED_BYTES / 4);
  return {
    seed,
    body: isSparse ? [inFewLanes(scope, body)] : body,
    helpers,
    flushed: [...(features.has("flush") ? [32] : []), ...(features.has("flush-doubles") ? [64] : [])],
    groups,
    groupSize,
    groupShape: makeShape(random, groupSize),
    isShader,
    buffers: [makeInput(random), new Uint8Array(arenas.outputBytes * groups * groupSize), new Uint8Array(work.buffer)],
    scalars: Array.from({ length: SCALAR_COUNT }, () => Number(BigInt.asIntN(32, interestingInteger(random, 32)))),
  };
}

function makeShape(random: Random, size: number): number[] {
  if (size % 2 === 1 || random.chance(0.7)) return [size, 1, 1];
  return size % 4 === 0 && random.chance(0.5) ? [2, size / 4, 2] : [size / 2, 2, 1];
}

/** Wide values that are only loaded and stored: they take many registers for few instructions. */
function makeBallast(random: Random): Variable[] {
  return [false, true].map((uniform) => ({ name: "ballast", type: int(32, random.pick([12, 16, 16, 20])), uniform }));
}
