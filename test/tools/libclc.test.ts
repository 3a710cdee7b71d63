import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../../src/api/index.ts";
import { runObject } from "../../src/emulate/run.ts";
import { interpret } from "../../src/interpret/interpret.ts";
import { readModule } from "../../src/llvm/read.ts";
import { Random } from "../../src/support/random.ts";
import { judge } from "../../tools/libclc/compare.ts";
import { launchOfWrapper, TEMPERS } from "../../tools/libclc/inputs.ts";
import { wrap } from "../../tools/libclc/wrapper.ts";

/** Judges the code for one body against the interpreter's run of another. */
function verdict(meant, compiled = meant, parameters = "float %a, float %b, float %c") {
  const define = (body) => `define float @f(${parameters}) {\n${body}\nret float %r\n}\n`;
  const wrapper = wrap(readModule(define(meant), { file: "f.ll" }).functions[0], { lanes: 32, pointeeBytes: 64 });
  const module = readModule(define(meant) + wrapper.text, { file: "f.ll" });
  const { bytes } = compile(define(compiled) + wrapper.text, { cpu: "gfx900" });
  const contest = {
    launch: (temper) => launchOfWrapper(wrapper, temper, new Random(1)),
    reference: (launch, seed) =>
      interpret(module, [launch], { seed, scramblePoison: seed > 0, takeLiberties: seed > 0 })[0],
    subject: (launch) => runObject(bytes, [launch])[0],
  };
  return judge(contest, TEMPERS).kind;
}

const SPLIT = "%m = fmul float %a, %b\n%r = fadd float %m, %c";
const fused = (name) => `%r = call float @llvm.${name}.f32(float %a, float %b, float %c)`;

test("a rounding that the IR leaves open is allowed, and one that it fixes is not", () => {
  assert.equal(verdict(fused("fma")), "identical");
  assert.equal(verdict(fused("fmuladd"), SPLIT), "allowed");
  assert.equal(verdict(fused("fma"), SPLIT), "mismatch");
});

test("an approximation must still be close", () => {
  const divide = "%r = fdiv arcp float %a, %b";
  assert.equal(verdict(divide, "%q = fdiv float %a, %b\n%r = fmul float %q, 0x3FF0001000000000"), "mismatch");
});

test("poison excuses only the words that it reaches", () => {
  const convert = (op) => `%i = ${op}\n%r = bitcast i32 %i to float`;
  const meant = convert("fptoui float %a to i32");
  const wrapping = (add) => `%w = fptosi float %a to i64\n%t = trunc i64 %w to i32\n${convert(`add i32 %t, ${add}`)}`;
  assert.equal(verdict(meant, wrapping(0)), "partial");
  assert.equal(verdict(meant, wrapping(1)), "mismatch");
});

test("an index is tamed until the reference runs, and memory behind pointers is compared", () => {
  const parameters = "ptr addrspace(5) %p, ptr addrspace(3) %q, i32 %i";
  const body = (store) =>
    `%at = getelementptr float, ptr addrspace(5) %p, i32 %i\n%r = load float, ptr addrspace(5) %at\n${store}`;
  const store = "store float %r, ptr addrspace(3) %q";
  assert.equal(verdict(body(store), body(store), parameters), "identical");
  assert.equal(verdict(body(store), body(""), parameters), "mismatch");
  assert.equal(verdict("%r = load float, ptr addrspace(1) null"), "skipped");
});
