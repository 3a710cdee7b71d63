import assert from "node:assert/strict";
import { test } from "node:test";
import { printModule } from "../../src/ir/print.ts";
import { Random } from "../../src/support/random.ts";
import { needs, tool } from "../object/llvm.ts";
import { input, read, readsOrRefuses } from "./harness.ts";

/** Bitcode keeps only the attributes that have a meaning here, and sorts them. */
function printed(source: Uint8Array): string {
  const module = read(source);
  for (const fn of module.functions) {
    const kept = [...fn.attributes].filter(([key]) => /-|^(noinline|alwaysinline|convergent)$/.test(key));
    fn.attributes = new Map(kept.sort(([a], [b]) => a.localeCompare(b)));
  }
  const names = module.functions
    .filter((fn) => fn.blocks.length > 0)
    .map((fn) => fn.signature.parameters.map((each) => each.name));
  return printModule(module, { renumber: true }) + names.join("\n");
}

test("text and bitcode of one module give the same IR", needs("llvm-as-22", "llvm-dis-22"), () => {
  for (const bitcode of [tool("llvm-as-22", ["-"], input("everything.ll")), input("hip_virt_tree_O2.bc")]) {
    assert.equal(printed(bitcode), printed(tool("llvm-dis-22", ["-"], bitcode)));
  }
});

test("so they do with the typed pointers of LLVM 14", needs("llvm-dis-14"), () => {
  const bitcode = input("clang14_ocl_O2.bc");
  assert.equal(printed(bitcode), printed(tool("llvm-dis-14", ["-"], bitcode)));
});

test("a wrapper changes nothing", () => {
  const bare = input("clang14_ocl_O2.bc");
  const wrapper = new Uint8Array(new Uint32Array([0x0b17c0de, 0, 20, bare.length, 0]).buffer);
  assert.match(printed(bare), /define .*amdgpu_kernel void @nbody/);
  assert.equal(printed(Buffer.concat([wrapper, bare, Buffer.alloc(12)])), printed(bare));
});

test("bitcode that is cut short is refused as such", () => {
  const whole = input("hip_virt_tree_O2.bc");
  for (let length = 4; length < whole.length - 64; length += 97) {
    assert.throws(() => read(whole.subarray(0, length)), { name: "SkerryError", message: /bitcode is cut short/ });
  }
});

test("damaged bitcode gives valid IR or a diagnostic", () => {
  const random = new Random(1);
  let refused = 0;
  for (const whole of [input("hip_virt_tree_O2.bc"), input("clang14_ocl_O2.bc")]) {
    for (let round = 0; round < 200; round++) {
      const damaged = Uint8Array.from(whole);
      damaged[random.below(whole.length)] ^= 1 << random.below(8);
      if (!readsOrRefuses(damaged)) refused++;
    }
  }
  assert.ok(refused > 50, `${refused} were refused`);
});

test("data before a function is refused, as it is in text", needs("llvm-as-22"), () => {
  for (const kind of ["prefix", "prologue"]) {
    const bitcode = tool("llvm-as-22", ["-"], `define void @f() ${kind} i32 1 { ret void }`);
    assert.throws(() => read(bitcode), new RegExp(`${kind} data is not supported`));
  }
});
