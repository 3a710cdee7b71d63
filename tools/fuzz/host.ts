/** Runs a random program on this machine's CPU with `lli`, one work-item after another, to check the interpreter. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import type { Feature, Program } from "./program.ts";
import { type Dialect, writeProgram } from "./writer.ts";

/** What needs a GPU. */
export const NOT_ON_HOST: readonly Feature[] = ["barriers", "lanes", "hardware", "flush", "flush-doubles"];

const HOST: Dialect = { kind: "host", triple: "", cpu: "", features: "", waveSize: 1, attributes: "" };

let runtimeFlags: string[] | undefined;

/** Code for a CPU rounds to bfloat by calling clang's runtime library, which `lli` does not load by itself. */
function findRuntime(): string[] {
  const { status, stdout } = spawnSync("clang-22", ["--rtlib=compiler-rt", "--print-libgcc-file-name"]);
  const path = status === 0 ? String(stdout).trim() : "";
  return existsSync(path) ? [`--extra-archive=${path}`] : [];
}

/** The buffers' final bytes, or null when `lli` fails. */
export function runOnHost(program: Program): Uint8Array[] | null {
  const { buffers, groups, groupSize, scalars } = program;
  const globals = buffers.map((bytes, index) => {
    const escaped = Buffer.from(bytes).toString("hex").replace(/../g, "\\$&");
    return `@buffer${index} = global [${bytes.length} x i8] c"${escaped}", align 256`;
  });
  const args = [...buffers.map((_, index) => `ptr @buffer${index}`), ...scalars.map((value) => `i32 ${value}`)];
  const main = `
declare i64 @write(i32, ptr, i64)
define i32 @main() {
entry:
  br label %each
each:
  %id = phi i32 [ 0, %entry ], [ %next, %each ]
  %item = urem i32 %id, ${groupSize}
  %group = udiv i32 %id, ${groupSize}
  call void @fuzz(${args.join(", ")}, i32 %item, i32 %group)
  %next = add i32 %id, 1
  %more = icmp ult i32 %next, ${groups * groupSize}
  br i1 %more, label %each, label %done
done:
${buffers.map((bytes, index) => `  call i64 @write(i32 1, ptr @buffer${index}, i64 ${bytes.length})`).join("\n")}
  ret i32 0
}`;
  const input = [writeProgram(program, HOST), ...globals, main].join("\n");
  const flags = ["-O0", ...(runtimeFlags ??= findRuntime()), "-"];
  const { status, stdout } = spawnSync("lli-22", flags, { input, timeout: 30_000, maxBuffer: 1 << 28 });
  if (status !== 0) return null;
  let end = 0;
  return buffers.map(({ length }) => stdout.subarray(end, (end += length)));
}
