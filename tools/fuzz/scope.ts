/** What the generator knows at one place in a program, and the choices that all its parts make. */
import type { Random } from "../../src/support/random.ts";
import type { Arena, Arenas } from "./memory.ts";
import type { Feature, Helper, Variable } from "./program.ts";
import { array, BFLOAT, float, int, struct, type ValueType, withLanes, WORD } from "./types.ts";

export interface Scope {
  readonly random: Random;
  readonly features: ReadonlySet<Feature>;
  readonly types: Palette;
  readonly arenas: Arenas;
  /** The arenas that this function was given as `byval` arguments. */
  readonly copies: readonly Arena[];
  readonly variables: readonly Variable[];
  readonly helpers: readonly Helper[];
  /** The loops that a statement here may leave or continue. */
  readonly loops: readonly object[];
  /** Every work-item of the group is here, so it may wait at a barrier. */
  readonly converged: boolean;
  /** Which lanes are here together is defined, as it is not in an irreducible cycle. */
  readonly orderly: boolean;
  /** Expressions take only uniform values. */
  readonly uniform: boolean;
  /** How many more levels statements or expressions may nest. */
  readonly depth: number;
  /** How many more statements the program is meant to have. It nests no further once they are used up. */
  readonly allowance: { left: number };
}

/** A weight, which `false` makes zero, and what to make. */
export type Choice<Made> = readonly [number | false, () => Made];

export function choose<Made>(random: Random, choices: readonly Choice<Made>[]): Made {
  let left = random.fraction() * choices.reduce((sum, [weight]) => sum + Number(weight), 0);
  return choices.find(([weight]) => (left -= Number(weight)) < 0)![1]();
}

/** The few types that one program is made of, so that its values meet each other. */
export class Palette {
  readonly ints: readonly ValueType[];
  readonly floats: readonly ValueType[];
  readonly laneCounts: readonly number[];
  readonly aggregates: readonly ValueType[];

  constructor(
    private readonly random: Random,
    features: ReadonlySet<Feature>,
  ) {
    const when = <Item>(feature: Feature, ...items: Item[]): Item[] => (features.has(feature) ? items : []);
    const odd = random.chance(0.5) ? random.between(2, 130) : random.pick([3, 7, 24, 31, 33, 48, 63, 65, 96, 128]);
    this.ints = [32, 32, ...when("narrow", 8, 16), ...when("wide", 64), ...when("odd", odd)].map((bits) => int(bits));
    this.floats = [
      ...when("half", float(16)),
      ...when("bfloat", BFLOAT),
      ...when("float", float(32), float(32)),
      ...when("double", float(64)),
    ];
    this.laneCounts = when("vectors", random.pick([2, 4]), random.pick([1, 2, 3, 3, 4, 5, 8]));
    const inner = array(this.scalar(), random.between(1, 3));
    this.aggregates = when("aggregates", inner, struct([this.plain(), inner, this.scalar()]));
  }

  scalar(): ValueType {
    return this.random.chance(0.1) ? int(1) : this.random.pick([...this.ints, ...this.floats]);
  }

  /** A scalar or a vector. */
  plain(): ValueType {
    const isVector = this.laneCounts.length > 0 && this.random.chance(0.3);
    return withLanes(this.scalar(), isVector ? this.random.pick(this.laneCounts) : 0);
  }

  any(): ValueType {
    return this.aggregates.length > 0 && this.random.chance(0.12) ? this.random.pick(this.aggregates) : this.plain();
  }

  int(lanes: number): ValueType {
    return withLanes(this.random.pick(this.ints), lanes);
  }

  float(lanes: number): ValueType {
    return withLanes(this.random.pick(this.floats), lanes);
  }
}

/** The first three are words, and of those only the second is uniform. */
export function makeVariables(random: Random, types: Palette, count: number): Variable[] {
  const uniformShare = random.pick([0.1, 0.3, 0.8]);
  return Array.from({ length: count }, (_, index) => ({
    name: `x${index}`,
    type: index < 3 ? WORD : types.any(),
    uniform: index < 3 ? index === 1 : random.chance(uniformShare),
  }));
}
