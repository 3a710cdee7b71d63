import assert from "node:assert/strict";
import { test } from "node:test";
import { interpret } from "../../src/interpret/interpret.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { readModule } from "../../src/llvm/read.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { generateProgram, launchFileOf } from "../../tools/fuzz/generate.ts";
import type { Program } from "../../tools/fuzz/program.ts";
import { shrink } from "../../tools/fuzz/shrink.ts";
import { featureLimits, NO_VERDICT, planTrial, runTrial, sourceOf, type Trial } from "../../tools/fuzz/trial.ts";
import { isOnPath } from "../../tools/support/command.ts";

function plan(subject: Trial["subject"], cpu: string, seed: number) {
  const trial = planTrial(subject, resolveTarget({ cpu }), seed);
  return { trial, program: generateProgram(seed, featureLimits(trial, [])) };
}

function outputOf(program: Program, source: string, seed: number) {
  const launches = readLaunches(launchFileOf(program));
  const options = { seed, scramblePoison: true, checkClaims: true };
  const [result] = interpret(readModule(source, { file: "fuzz.ll" }), launches, options);
  assert.ok(result.ok, result.ok ? "" : result.error);
  return result.args;
}

test("a seed always gives the same program, and no garbage reaches its results", () => {
  for (let seed = 0; seed < 10; seed++) {
    const { trial, program } = plan("passes", "gfx900", seed);
    const source = sourceOf(program, trial);
    assert.equal(sourceOf(plan("passes", "gfx900", seed).program, trial), source);
    assert.deepEqual(outputOf(program, source, 1), outputOf(program, source, 2), `seed ${seed}`);
  }
});

test("a compiler that confuses two operations is caught, and the program shrinks to a few lines", () => {
  const caughtIn = (seed: number) => {
    const { trial, program } = plan("passes", "gfx900", seed);
    const differs = () => {
      const source = sourceOf(program, trial);
      const [right, wrong] = [source, source.replaceAll("= xor ", "= or ")].map((text) => outputOf(program, text, 0));
      return right.some((bytes, index) => bytes !== null && Buffer.compare(bytes, wrong[index]!) !== 0);
    };
    if (program.groupSize > 8 || !differs()) return null;
    shrink(program, differs);
    return sourceOf(program, trial);
  };
  let source: string | null = null;
  for (let seed = 0; seed < 40 && source === null; seed++) source = caughtIn(seed);
  assert.match(source ?? "", /= xor /);
  assert.ok(source!.split("\n").length < 50, source!);
});

test("the shared passes keep the meaning of random programs", () => {
  for (let seed = 0; seed < 16; seed++) {
    const { trial, program } = plan("passes", ["tahiti", "fiji", "gfx900", "cypress"][seed % 4], seed);
    assert.equal(runTrial(program, trial), null, `seed ${seed}`);
  }
});

test("the interpreter agrees with lli", { skip: !isOnPath("lli-22") }, () => {
  const outcomes = Array.from({ length: 8 }, (_, seed) => {
    const { trial, program } = plan("lli", "gfx900", seed);
    return runTrial(program, trial);
  }).filter((outcome) => outcome !== NO_VERDICT);
  assert.ok(outcomes.length >= 6);
  assert.deepEqual(
    outcomes.filter((outcome) => outcome !== null),
    [],
  );
});
