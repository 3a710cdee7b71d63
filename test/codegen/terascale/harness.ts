/** Compiles a kernel `@k(out, in)` for TeraScale, and compares the emulator's results with the interpreter's. */
import assert from "node:assert/strict";
import { compile, type CompileOptions, run } from "../../../src/api/index.ts";
import { randomInts } from "../../passes/harness.ts";

export { kernel } from "../../passes/harness.ts";

/** With and without doubles, the push erratum, narrow waves and a transcendental slot. */
export const CHIPS = ["cypress", "redwood", "cedar", "cayman"];
const WORDS = 1024;

export interface Setup extends CompileOptions {
  readonly items?: number;
  /** The most registers that the kernel asks for. */
  readonly registers?: number;
  /** What the launch passes after `out` and `in`. */
  readonly moreArgs?: readonly object[];
}

function prepared(source: string, { registers }: Setup) {
  const text = source.replaceAll("amdgcn.workitem.id", "r600.read.tidig");
  return registers === undefined ? text : text.replace(/(@k\(.*\)) \{/, `$1 "amdgpu-num-vgpr"="${registers}" {`);
}

export function listing(source: string, cpu: string, setup: Setup = {}) {
  const { bytes } = compile(prepared(source, setup), { cpu, triple: "r600--", emit: "asm", verify: true, ...setup });
  return new TextDecoder().decode(bytes);
}

/** Gives the kernel's report. */
export function assertRuns(source: string, cpu: string, setup: Setup = {}) {
  const text = prepared(source, setup);
  const random = randomInts(11);
  const args = [
    { buffer: "u32", length: WORDS },
    { buffer: "u32", data: Array.from({ length: WORDS }, () => random(2 ** 32)) },
    ...(setup.moreArgs ?? []),
  ];
  const size = [setup.items ?? 7];
  const launches = { launches: [{ kernel: "k", global: size, local: size, args }] };
  const options = { cpu, triple: "r600--", verify: true, ...setup };
  const { bytes, report } = compile(text, options);
  const [expected, actual] = [run(text, launches, { ...options, interpret: true }), run(bytes, launches, { cpu })].map(
    ({ launches: [result] }) => {
      if (!result.ok) assert.fail(`${cpu}: ${result.error}\n${text}`);
      return result.args.slice(0, 2).map((buffer) => Buffer.from(buffer!).toString("hex"));
    },
  );
  assert.deepEqual(actual, expected, `${cpu} gives other results for\n${text}`);
  return report.functions.find(({ name }) => name === "k")!;
}

export function lines(count: number, line: (i: number) => string) {
  return Array.from({ length: count }, (_, i) => line(i)).join("\n");
}
