/** What a seed decides beside the program: the chip, its modes, and how few registers the kernel gets. */
import { Random } from "../../src/support/random.ts";
import { allChips, Family, Generation, isRdna } from "../../src/target/chips.ts";
import { Abi, resolveTarget, type Target } from "../../src/target/target.ts";
import type { Limits } from "./generate.ts";
import { NOT_ON_HOST } from "./host.ts";
import { type Feature, type Program } from "./program.ts";
import { writeProgram } from "./writer.ts";

/** Compiled code on the emulator; the IR after the shared passes; llc's code on the emulator; the CPU. */
export const SUBJECTS = ["skerry", "passes", "llc", "lli"] as const;
export type Subject = (typeof SUBJECTS)[number];

export interface Trial {
  readonly subject: Subject;
  readonly target: Target;
  readonly optLevels: readonly (0 | 2)[];
  /** Attributes that leave the kernel few registers, or none. */
  readonly budget: string;
  readonly verify: boolean;
}

/** By `Generation`. */
const GENERATION_NAMES = "R600 R700 Evergreen Cayman gfx6 gfx7 gfx8 gfx9 gfx10.1 gfx10.3 gfx11 gfx11.5 gfx12".split(
  " ",
);

/** The names of the chips, in a list for each generation. */
export function everyGeneration(): string[][] {
  const lists = GENERATION_NAMES.map((): string[] => []);
  for (const { name, generation } of allChips()) lists[generation].push(name);
  return lists;
}

/** The row of the final count that a target belongs to, and the row's place. */
export function rowOf({ generation, features }: Target): { name: string; rank: number } {
  const name = GENERATION_NAMES[generation] + (isRdna(generation) ? ` wave${features.waveSize}` : "");
  return { name, rank: 2 * generation + Number(isRdna(generation) && features.waveSize === 64) };
}

/** The lists of chips take turns. All else follows from the seed and the chip, so those two repeat a trial. */
export function planTrial(subject: Subject, chips: readonly (readonly string[])[], seed: number, verify = true): Trial {
  const random = new Random(~seed);
  const chosen = random.pick(chips[seed % chips.length]);
  // For the CPU, the interpreter needs a chip that keeps denormals.
  const cpu = subject === "lli" ? "gfx900" : chosen;
  const { family, generation } = resolveTarget({ cpu });
  const modes = `+wavefrontsize${random.pick([32, 64])}${random.chance(0.25) ? ",+cumode" : ""}`;
  const isMesa = random.chance(0.15) && family === Family.Gcn;
  const target = resolveTarget({
    cpu,
    triple: isMesa ? "amdgcn-mesa-mesa3d" : undefined,
    features: isRdna(generation) ? modes : "",
  });
  const budget =
    family === Family.TeraScale
      ? `"amdgpu-num-vgpr"="${random.pick([3, 4, 6, 12])}" `
      : `"amdgpu-num-vgpr"="24" "amdgpu-num-sgpr"="${random.pick([24, 32, 40])}" `;
  const isTight = subject === "skerry" && random.chance(0.3);
  return { subject, target, optLevels: [0, 2], budget: isTight ? budget : "", verify };
}

/** Leaves out the features that mean nothing, or have no single right answer, in this trial, `wanted` or not. */
export function limitsOf(trial: Trial, unwanted: readonly Feature[] = [], wanted: readonly Feature[] = []): Limits {
  const limits = ownLimitsOf(trial);
  const never = [...limits.never, ...unwanted];
  return { ...limits, never, always: [...limits.always, ...wanted.filter((feature) => !never.includes(feature))] };
}

function ownLimitsOf({ subject, target, budget }: Trial): Limits {
  const crowded = budget !== "";
  if (subject === "lli") return { never: NOT_ON_HOST, always: [], crowded, isShader: false };
  if (target.family === Family.TeraScale) {
    const never: Feature[] = ["flat", "indirect", "recursion", "lanes", "hardware", "wide-atomics"];
    const isShader = target.generation < Generation.Evergreen;
    if (isShader) never.push("local", "constant", "barriers", "atomics", "float-atomics");
    return {
      never,
      always: isShader && target.features.hasF64 ? ["flush", "flush-doubles"] : ["flush"],
      crowded,
      isShader,
    };
  }
  const never: Feature[] = [];
  if (target.abi !== Abi.Hsa || !target.features.hasFlat) never.push("flat");
  if (!target.features.hasDpp) never.push("dpp");
  return { never, always: [], crowded, isShader: false };
}

export function sourceOf(program: Program, { target, budget }: Trial): string {
  return writeProgram(program, {
    kind: program.isShader ? "vertex" : target.family === Family.TeraScale ? "r600" : "amdgcn",
    triple: target.triple,
    cpu: target.chip.name,
    features: [...target.switches].map(([name, isOn]) => (isOn ? "+" : "-") + name).join(),
    waveSize: target.features.waveSize,
    attributes: budget,
  });
}
