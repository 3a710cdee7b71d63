import assert from "node:assert/strict";
import { test } from "node:test";
import { SkerryError } from "../../src/support/diagnostics.ts";
import { type Fault, READERS } from "../../tools/mutate/protocol.ts";
import { readSeeds } from "../../tools/mutate/seeds.ts";
import { supervise } from "../../tools/mutate/supervise.ts";
import { Trials } from "../../tools/mutate/trials.ts";

const seeds = readSeeds(false);

test("each reader accepts some mutated inputs and refuses the rest, and a seed always gives the same one", () => {
  const [trials, others] = [new Trials(seeds), new Trials(seeds)];
  for (const reader of READERS) {
    let accepted = 0;
    for (let seed = 0; seed < 20 || (accepted === 0 && seed < 100); seed++) {
      try {
        trials.make(reader, seed).perform();
        accepted++;
      } catch (error) {
        assert.ok(error instanceof SkerryError, `${reader} ${seed}: ${String(error)}`);
      }
    }
    assert.ok(accepted > 0, reader);
    assert.deepEqual(others.make(reader, 19).input, trials.make(reader, 19).input);
  }
});

test("a thread that dies is replaced, and its successor is told why", async () => {
  const script = `
    const { workerData: { counts, stopped }, parentPort } = require("node:worker_threads");
    if (stopped !== null) parentPort.postMessage({ seed: counts[0]++, detail: stopped });
    for (const recurse = () => recurse(); counts[0] < counts[1]; counts[0]++) if (counts[0] === 3) recurse();`;
  const faults: Fault[] = [];
  await supervise({ seeds, readers: ["ir"], first: 0, count: 6 }, (fault) => faults.push(fault), script);
  assert.deepEqual(faults, [{ seed: 3, detail: "RangeError: Maximum call stack size exceeded" }]);
});
