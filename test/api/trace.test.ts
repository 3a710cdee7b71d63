import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { run } from "../../src/api/index.ts";

const collatz = readFileSync("examples/collatz.ll", "utf8");
const launches = {
  launches: [{ kernel: "collatz", global: [66], local: [66], args: [{ buffer: "i32", length: 66 }] }],
};

for (const cpu of ["gfx900", "cypress"]) {
  test(`a trace on ${cpu} follows the wavefront that is asked for, and changes no result`, () => {
    const trace = (traceWave: number) => {
      const lines: string[] = [];
      assert.deepEqual(run(collatz, launches, { cpu, traceWave, onTrace: (line) => lines.push(line) }), plain);
      return lines;
    };
    let progress = 0;
    const plain = run(collatz, launches, { cpu, onProgress: (instructions) => (progress = instructions) });
    assert.equal(progress, plain.launches[0].stats.instructions);
    const [first, second, third] = [0, 1, 2].map(trace);
    // Work-items 64 and 65 start from 65 and 66, which lead to 196 and 33.
    assert.match(second.join("\n"), / = \[65 66\]$[^]* = \[196 33\]$/m);
    assert.match(first.join("\n"), / = \[1 2 3 4 5 6 7 8 \.\.\.\]$/m);
    assert.deepEqual(third, []);
    // On TeraScale a group counts once, and its last instruction has a star.
    const issued = [...first, ...second].filter(
      (line) => /^collatz\+0x\w+ /.test(line) && !/^.{21} {2}\w+ {2}/.test(line),
    );
    assert.equal(issued.length, progress);
  });
}
