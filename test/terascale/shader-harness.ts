/** Small TeraScale shaders from text, and their exports as numbers. */
import type { EmulatorOptions } from "../../src/emulate/options.ts";
import { runObject } from "../../src/emulate/run.ts";
import type { LaunchResult } from "../../src/launch/launch.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { hoistClauses, objectOf } from "./harness.ts";

export const GENERATIONS = ["r600", "rv770", "redwood", "cayman"];
export const isEarly = (cpu: string) => /^r[sv]?\d/.test(cpu);

export interface ShaderSetup extends EmulatorOptions {
  stack?: number;
  kills?: boolean;
  scratchWords?: number;
}

/** For each target and item, four floats; null for a channel that was not written. */
export function exportsOf(result: LaunchResult): Record<string, (number | null)[][]> {
  if (!result.ok) throw new Error(result.error);
  const targets = [...result.shader!.exports].map(([target, { bytes, channels }]) => {
    const floats = new Float32Array(bytes.slice().buffer);
    const rows = [...channels].map((mask, item) =>
      [0, 1, 2, 3].map((at) => ((mask >> at) & 1 ? floats[4 * item + at] : null)),
    );
    return [target, rows];
  });
  return Object.fromEntries(targets);
}

/** A pixel shader if the launch has `pixels`, or else a vertex shader. It has eight registers. */
export function launchShader(cpu: string, body: string, launch: Record<string, unknown>, setup: ShaderSetup = {}) {
  const { stack = 1, kills = false, scratchWords = 0 } = setup;
  const registers = isEarly(cpu) ? [0x28850, 0x288bc, 0x28868, 0x288b8] : [0x28844, 0x28914, 0x28860, 0x28910];
  const [resources, ring] = registers.slice("pixels" in launch ? 0 : 2);
  const source = `
    .section .AMDGPU.config
    .long ${resources}, ${8 | (stack << 8)}, ${ring}, ${scratchWords}, 0x2880c, ${kills ? 64 : 0}
    .text
    .type main,@function
    main:
    ${hoistClauses(`${body}\nCF_END`)}
    .size main, .-main`;
  const launches = readLaunches({ launches: [{ name: "test", shader: "main", ...launch }] }, { file: "launch" });
  return runObject(objectOf(cpu, source), launches, setup)[0];
}

/** An argument with a row for each item, or one for all. */
export function lanes(rows: number[][], type = "f32") {
  return { lanes: type, components: 4, data: rows.flatMap((row) => [0, 1, 2, 3].map((at) => row[at] ?? 0)) };
}

/** Runs `body` on a row of pixels, with each of `rows` in T0, and gives what T0 then holds. */
export function shade(cpu: string, body: string, rows: number[][], launch = {}, setup: ShaderSetup = {}) {
  const whole = { pixels: [rows.length, 1], args: [lanes(rows)], ...launch };
  return exportsOf(launchShader(cpu, `${body}\nEXPORT_DONE T0.XYZW TYPE:PIXEL`, whole, setup)).color0;
}
