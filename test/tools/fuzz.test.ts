import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { interpret } from "../../src/interpret/interpret.ts";
import { readModule } from "../../src/llvm/read.ts";
import { generateProgram } from "../../tools/fuzz/generate.ts";
import { launchesOf } from "../../tools/fuzz/launch.ts";
import { everyGeneration, limitsOf, planTrial, sourceOf, type Subject } from "../../tools/fuzz/plan.ts";
import { Pool, type Settings } from "../../tools/fuzz/pool.ts";
import type { Feature, Program } from "../../tools/fuzz/program.ts";
import { shrink } from "../../tools/fuzz/shrink.ts";
import { NO_VERDICT, runTrial } from "../../tools/fuzz/trial.ts";
import { isOnPath } from "../../tools/support/command.ts";

function plan(subject: Subject, cpu: string | null, seed: number, wanted: Feature[] = []) {
  const trial = planTrial(subject, cpu === null ? everyGeneration() : [[cpu]], seed);
  return { trial, program: generateProgram(seed, limitsOf(trial, [], wanted)) };
}

function outputOf(program: Program, source: string, seed: number) {
  const launches = launchesOf(program);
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

test("random programs keep their meaning, on every generation", () => {
  for (let seed = 0; seed < 3 * everyGeneration().length; seed++) {
    const { trial, program } = plan(seed % 10 === 9 ? "passes" : "skerry", null, seed);
    assert.equal(runTrial(program, trial), null, `seed ${seed}`);
  }
});

test("recursion, arguments in memory, bfloat and float atomics are generated, and keep their meaning", () => {
  const wanted: Feature[] = ["recursion", "byval", "bfloat", "float-atomics"];
  const plans = Array.from({ length: 60 }, (_, seed) => plan("skerry", "gfx900", seed, wanted));
  const forms = [/tail call .*@recur/, /call .*@recur2/, /byval/, /sret/, /= fadd .*bfloat/, /atomicrmw f/];
  for (const form of forms) {
    const found = plans.find(({ trial, program }) => form.test(sourceOf(program, trial)));
    assert.ok(found !== undefined, String(form));
    assert.equal(runTrial(found.program, found.trial), null, String(form));
  }
});

test("a chip is given no feature that it lacks, even when that is asked for", () => {
  const sources = (cpu: string) =>
    Array.from({ length: 30 }, (_, seed) => {
      const { trial, program } = plan("skerry", cpu, seed, ["recursion", "float", "float-atomics"]);
      return sourceOf(program, trial);
    }).join("");
  const [evergreen, r700] = [sources("cypress"), sources("rv770")];
  assert.match(evergreen, /atomicrmw f/);
  assert.doesNotMatch(evergreen, /@recur/);
  assert.doesNotMatch(r700, /@recur|atomicrmw/);
});

test("a worker that crashes or hangs loses one program, and the rest are run", async () => {
  const script = `const { first, end } = JSON.parse(process.argv[2]);
    for (let seed = first; seed < end; seed++) {
      if (seed === 1) throw new RangeError("too deep");
      while (seed === 3);
      require("node:fs").writeSync(1, JSON.stringify({ kind: "passed", seed }) + "\\n");
    }`;
  const write = (folder: string) => {
    writeFileSync(join(folder, "worker.cjs"), script);
    return join(folder, "worker.cjs");
  };
  const heard: string[] = [];
  const pool = new Pool(3000, ({ kind, text }) => heard.push(text ?? kind), write);
  await pool.run([{ first: 0, stride: 1, end: 5, settings: {} as Settings }]);
  assert.deepEqual(heard, ["passed", "crash: RangeError: too deep", "passed", "hang: no result in 3 s", "passed"]);
});

test("the interpreter agrees with lli", { skip: !isOnPath("lli-22") }, () => {
  const outcomes = Array.from({ length: 8 }, (_, seed) => {
    const trial = planTrial("lli", [["gfx900"]], seed);
    // With bfloat, lli would need clang's runtime library too.
    return runTrial(generateProgram(seed, limitsOf(trial, ["bfloat"])), trial);
  }).filter((outcome) => outcome !== NO_VERDICT);
  assert.ok(outcomes.length >= 6);
  assert.deepEqual(
    outcomes.filter((outcome) => outcome !== null),
    [],
  );
});
