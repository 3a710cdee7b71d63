/**
 * Makes a vertex shader of a random program, for the chips that run no kernels. The input is a constant buffer. The
 * output and the work area are private arrays, which are exported at the end.
 */
import { ARENA_ALIGN, WORK_BYTES } from "./memory.ts";
import type { Program } from "./program.ts";

const PARAMETERS = 32;
const ROW = "<4 x i32>";

/** `@main`, which calls `@fuzz`. */
export function writeVertexShader({ buffers, groupSize }: Program, usesWork: boolean): string {
  const outputBytes = buffers[1].length / groupSize;
  const lines = [
    `%given = bitcast <4 x float> %floats to ${ROW}`,
    ...[0, 1, 2, 3].map((i) => `%given${i} = extractelement ${ROW} %given, i32 ${i}`),
    `%output = alloca [${outputBytes} x i8], align ${ARENA_ALIGN}, addrspace(5)`,
    `%work = alloca [${WORK_BYTES} x i8], align ${ARENA_ALIGN}, addrspace(5)`,
  ];
  const places = (name: string, bytes: number): string[] =>
    Array.from({ length: bytes / 16 }, (_, i) => {
      lines.push(`%${name}${i} = getelementptr ${ROW}, ptr addrspace(5) %${name}, i32 ${i}`);
      lines.push(`store ${ROW} ${name === "work" ? "%given" : "zeroinitializer"}, ptr addrspace(5) %${name}${i}`);
      return `%${name}${i}`;
    });
  const rows = [...places("output", outputBytes), ...places("work", usesWork ? WORK_BYTES : 0)];
  const pointers = "ptr addrspace(8) null, ptr addrspace(5) %output, ptr addrspace(5) %work";
  lines.push(`call void @fuzz(${pointers}, i32 %given1, i32 %given2, i32 %given3, i32 %given0, i32 0)`);
  rows.forEach((place, i) => {
    // Rows beyond the last parameter are added to earlier ones.
    lines.push(`%row${i} = load ${ROW}, ptr addrspace(5) ${place}`);
    lines.push(`%sum${i} = add ${ROW} %row${i}, ${i < PARAMETERS ? "zeroinitializer" : `%sum${i - PARAMETERS}`}`);
    if (i < rows.length - PARAMETERS) return;
    lines.push(`%export${i} = bitcast ${ROW} %sum${i} to <4 x float>`);
    lines.push(`call void @llvm.r600.store.swizzle(<4 x float> %export${i}, i32 ${i % PARAMETERS}, i32 2)`);
  });
  return `declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)

define amdgpu_vs void @main(<4 x float> inreg %floats) #0 {
${lines.map((line) => `  ${line}\n`).join("")}  ret void
}`;
}
