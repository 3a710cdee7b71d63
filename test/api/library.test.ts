import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as library from "../../src/api/index.ts";
import { assemble, compile, cpus, disassemble, run, SkerryError } from "../../src/api/index.ts";
import { findSection, findSymbol } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";

const saxpy = readFileSync("examples/saxpy.ll", "utf8");
const launches = readFileSync("examples/saxpy.launch.json", "utf8");
const code = (bytes: Uint8Array) => findSection(readElf(bytes), ".text")!.bytes;

function firstBuffer(program: string | Uint8Array, launch: string | object) {
  const [result] = run(program, launch).launches;
  assert.ok(result.ok, result.error);
  return result.args[0]!.slice().buffer;
}

test("the package exports only what it promises", () => {
  assert.deepEqual(Object.keys(library).sort(), ["SkerryError", "assemble", "compile", "cpus", "disassemble", "run"]);
});

test("the example compiles, reassembles and runs on every GCN chip and ABI", () => {
  const targets = [
    ...cpus().flatMap(({ name, family }) =>
      family === "gcn" ? [{ cpu: name, triple: cpus().find((each) => each.name === name)!.triple }] : [],
    ),
    ...["tahiti", "fiji", "gfx900"].flatMap((cpu) =>
      ["amdgcn--", "amdgcn-mesa-mesa3d"].map((triple) => ({ cpu, triple })),
    ),
    { cpu: "gfx906:sramecc-:xnack+", codeObjectVersion: 4 },
  ];
  for (const target of targets) {
    const { bytes } = compile(saxpy, { ...target, verify: true });
    assert.deepEqual([...new Float32Array(firstBuffer(bytes, launches))], [102.5, 205, 307.5, 410, 512.5, 615]);
    assert.deepEqual(code(assemble(compile(saxpy, { ...target, emit: "asm" }).text!).bytes), code(bytes));
    assert.deepEqual(code(assemble(disassemble(bytes).text, target).bytes), code(bytes));
  }
});

test("variables that are visible or used are kept, and addresses among them are right", () => {
  const source = `
    @table = internal addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30]
    @unused = internal addrspace(1) global i32 1
    @visible = addrspace(1) global i32 2
    @start = addrspace(1) global ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i32 1)
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) {
      %from = load ptr addrspace(4), ptr addrspace(1) @start
      %at = getelementptr i32, ptr addrspace(4) %from, i32 %i
      %word = load i32, ptr addrspace(4) %at
      store i32 %word, ptr addrspace(1) %out
      ret void
    }`;
  const launch = {
    launches: [
      {
        kernel: "k",
        global: [1],
        args: [
          { buffer: "i32", length: 1 },
          { value: "i32", data: 1 },
        ],
      },
    ],
  };
  for (const emit of ["obj", "hsaco"] as const) {
    const { bytes } = compile(source, { cpu: "gfx900", emit });
    const kept = ["table", "unused", "visible", "start"].filter((name) => findSymbol(readElf(bytes), name));
    assert.deepEqual(kept, ["table", "visible", "start"]);
    assert.deepEqual([...new Int32Array(firstBuffer(bytes, launch))], [30]);
  }
  const external = source.replace(/@start = .*/, "@start = external addrspace(1) global ptr addrspace(4)");
  assert.throws(() => compile(external, { cpu: "gfx900", emit: "hsaco" }), /undefined symbol 'start'/);
});

test("errors and warnings are data", () => {
  assert.throws(
    () => compile(saxpy.replace("%first, %item", "%first, %nowhere"), { file: "k.ll" }),
    (error) => {
      assert.ok(error instanceof SkerryError);
      const { file, line, column } = error.diagnostics[0].location!;
      assert.deepEqual([file, line, column], ["k.ll", 9, 24]);
      return true;
    },
  );
  assert.deepEqual(compile(saxpy).warnings, []);
  const { warnings, report } = compile(saxpy, { cpu: "fiji", features: "-xnak" });
  assert.equal(report.cpu, "gfx803");
  assert.match(warnings.map(({ message }) => message).join(), /made for gfx900.*did you mean 'xnack'/);
});

test("options that cannot be met are refused", () => {
  const flagged = `${saxpy}!llvm.module.flags = !{!1}\n!1 = !{i32 1, !"amdhsa_code_object_version", i32 500}`;
  assert.equal(readElf(compile(flagged).bytes).abiVersion, 3);
  assert.throws(() => compile(flagged, { codeObjectVersion: 4 }), /made for code object version 5/);
  assert.throws(() => compile(saxpy, { cpu: "cypress" }), /TeraScale chip/);
  assert.throws(() => compile(saxpy, { emit: "elf" }), /emit must be/);
  assert.throws(() => compile("define void @f() { ret void }"), /names no chip/);
  assert.throws(() => disassemble(Uint8Array.of(1, 2, 3, 4)), /not an ELF file/);
});
