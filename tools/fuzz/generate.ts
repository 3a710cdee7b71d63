/**
 * Makes a random program from a seed. Each program uses a random subset of the features, which finds more than using
 * all of them every time (Groce and others, "Swarm Testing", 2012).
 */
import { encodeBase64, packElements } from "../../src/launch/elements.ts";
import { Random } from "../../src/support/random.ts";
import { observe } from "./effects.ts";
import { freshValue } from "./expressions.ts";
import { Arenas, SCALAR_COUNT, SECTION_BYTES, WORK_BYTES } from "./memory.ts";
import { assignment, expression, type Feature, FEATURES, type Helper, type Program, type Variable } from "./program.ts";
import { Palette, type Scope } from "./scope.ts";
import { randomBody } from "./statements.ts";
import { interestingFloat, interestingInteger, type ValueType, WORD } from "./types.ts";

export interface FeatureLimits {
  readonly never?: readonly Feature[];
  readonly always?: readonly Feature[];
}

const RARE_FEATURES: readonly Feature[] = ["odd", "flush", "irreducible", "aggregates", "lanes", "barriers"];
const GROUP_SIZES = [1, 3, 7, 8, 13, 16, 20, 33, 64, 70, 130];

export function generateProgram(seed: number, { never = [], always = [] }: FeatureLimits = {}): Program {
  const random = new Random(seed);
  const picked = FEATURES.filter((feature) => random.chance(RARE_FEATURES.includes(feature) ? 0.25 : 0.55));
  const features = new Set([...picked.filter((feature) => !never.includes(feature)), ...always]);
  // A work-item that has returned reaches no barrier, and holds no value for another lane to read.
  if (features.has("barriers")) features.delete("returns");
  const types = new Palette(random, features);
  const arenas = new Arenas(random, features);
  const helpers: Helper[] = [];
  const scope: Scope = {
    random,
    features,
    types,
    arenas,
    variables: makeVariables(random, types, random.pick([4, 8, 12, 40])),
    helpers,
    loops: [],
    converged: !features.has("returns"),
    orderly: true,
    uniform: false,
    depth: 3,
  };
  if (features.has("calls")) for (let i = random.between(1, 2); i > 0; i--) helpers.push(makeHelper(scope));
  const body = [
    ...scope.variables.map((variable) =>
      assignment(variable, freshValue({ ...scope, uniform: variable.uniform }, variable.type)),
    ),
    ...randomBody(scope, random.between(4, 20)),
    ...scope.variables.map((variable) =>
      observe(
        scope,
        expression(variable.type, [], (out) => out.get(variable)),
      ),
    ),
  ];
  const groupSize = random.pick(GROUP_SIZES);
  const groups = groupSize > 33 ? 1 : random.between(1, 2);
  const work = new Uint8Array(WORK_BYTES * (groups * groupSize + 1));
  random.fill(work);
  return {
    seed,
    body,
    helpers,
    flushesSingles: features.has("flush"),
    groups,
    groupSize,
    buffers: [makeInput(random), new Uint8Array(arenas.outputBytes * groups * groupSize), work],
    scalars: Array.from({ length: SCALAR_COUNT }, () => Number(BigInt.asIntN(32, interestingInteger(random, 32)))),
  };
}

/** The first two are words, one of each kind. */
function makeVariables(random: Random, types: Palette, count: number): Variable[] {
  const uniformShare = random.pick([0.1, 0.3, 0.8]);
  return Array.from({ length: count }, (_, index) => ({
    name: `x${index}`,
    type: index < 2 ? WORD : types.any(),
    uniform: index < 2 ? index === 1 : random.chance(uniformShare),
  }));
}

function makeHelper(outer: Scope): Helper {
  const { random } = outer;
  const own = makeVariables(random, outer.types, 3);
  const borrowed = (type: ValueType, index: number): Variable => ({ name: `p${index}`, type, uniform: false });
  const parameters = Array.from({ length: random.between(1, 3) }, (_, index) =>
    borrowed(random.pick(outer.variables).type, index),
  );
  const scope: Scope = { ...outer, variables: [...own, ...parameters, ...parameters], converged: false, depth: 2 };
  return {
    name: `helper${outer.helpers.length}`,
    attribute: random.pick(["", "", "noinline ", "alwaysinline "]),
    parameters,
    result: random.pick(parameters),
    body: randomBody(scope, random.between(1, 5)),
  };
}

function makeInput(random: Random): Uint8Array {
  const input = new Uint8Array(4 * SECTION_BYTES);
  const section = (index: number, type: "u16" | "u32" | "u64", make: (bits: number) => bigint): void => {
    const bits = Number(type.slice(1));
    input.set(
      packElements(
        type,
        Array.from({ length: (8 * SECTION_BYTES) / bits }, () => make(bits)),
      ),
      index * SECTION_BYTES,
    );
  };
  section(0, "u32", (bits) => (random.chance(0.4) ? BigInt(random.word()) : interestingInteger(random, bits)));
  (["u16", "u32", "u64"] as const).forEach((type, index) =>
    section(index + 1, type, (bits) => interestingFloat(random, bits)),
  );
  return input;
}

/** The contents of a launch file that runs the program. */
export function launchFileOf({ groups, groupSize, buffers, scalars }: Program): object {
  const args = [
    ...buffers.map((bytes) =>
      bytes.some(Boolean) ? { buffer: "u8", base64: encodeBase64(bytes) } : { buffer: "u8", length: bytes.length },
    ),
    ...scalars.map((data) => ({ value: "i32", data })),
  ];
  return { launches: [{ kernel: "fuzz", global: [groups * groupSize], local: [groupSize], args }] };
}
