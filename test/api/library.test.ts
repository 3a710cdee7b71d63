import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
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
  const types = [...readFileSync("src/api/index.ts", "utf8").matchAll(/^export (type )?\{([^}]*)\}/gm)]
    .flatMap(([, , names]) => names.split(",").map((name) => name.trim().split(" ").at(-1)!))
    .filter((name) => name !== "" && !(name in library));
  const promised = `AssembleOptions AssembleResult CompileOptions CompileResult Cpu Diagnostic DisassembleOptions
    DisassembleResult Emit FunctionReport LaunchFailure LaunchResult LaunchStats LaunchSuccess Report RunOptions RunResult
    SavedFile ShaderExport ShaderOutputs Source SourceFile SourceLocation`;
  assert.deepEqual(new Set(types), new Set(promised.split(/\s+/)));
  const manual = readFileSync("docs/library.md", "utf8");
  assert.deepEqual(
    [...types, ...Object.keys(library)].filter((name) => !new RegExp(`\`${name}[\`(]`).test(manual)),
    [],
  );
});

test("arguments of the wrong type are refused, and bytes of any realm are taken", () => {
  for (const [call, message] of [
    [() => compile(undefined), /the source must be a string or a Uint8Array/],
    [() => compile(new ArrayBuffer(4)), /the source must be/],
    [() => compile([saxpy]), /each file must be \{ file, content \}/],
    [() => compile(saxpy, "gfx900"), /the options must be an object/],
    [() => compile(saxpy, { features: ["+xnack"] }), /'features' must be a string/],
    [() => compile(saxpy, { link: saxpy }), /'link' must be a list/],
    [() => assemble(null, { cpu: "fiji" }), /the source must be/],
    [() => disassemble("saxpy.o"), /the code must be a Uint8Array/],
    [() => run(saxpy, launches, { maxSteps: -1 }), /'maxSteps' must be a whole number/],
    [() => run(saxpy), /launch/],
  ] as const) {
    assert.throws(call, { name: "SkerryError", message });
  }
  const foreign = (bytes: Uint8Array): Uint8Array => runInNewContext("Uint8Array.from(bytes)", { bytes });
  const { bytes } = compile(foreign(Buffer.from(saxpy)));
  assert.deepEqual(bytes, compile(saxpy).bytes);
  assert.ok(run(foreign(bytes), foreign(Buffer.from(launches))).launches[0].ok);
  const readInclude = (file: string) => ({ file, content: "s_endpgm" });
  assert.deepEqual([...code(assemble('.include "end"', { cpu: "fiji", readInclude }).bytes)], [0, 0, 0x81, 0xbf]);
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

test("each array of a result fills its buffer", () => {
  const shader = readFileSync("examples/mandelbrot.gcn.launch.json", "utf8").replace(/\[240, 180\]/, "[2, 2]");
  const withShared = {
    buffers: { y: { buffer: "f32", length: 3, save: "y.bin" } },
    launches: [0, 1].map(() => ({
      ...JSON.parse(launches).launches[0],
      args: [
        { shared: "y" },
        { buffer: "f32", length: 3, save: "x.bin" },
        { value: "f32", data: 1 },
        { value: "u32", data: 3 },
      ],
      globals: { g: { buffer: "u8" } },
    })),
  };
  const source = `${saxpy}@g = addrspace(1) global i32 1`;
  const results = [
    ...(["obj", "asm", "hsaco", "raw", "gallium"] as const).map((emit) => compile(saxpy, { emit })),
    assemble("s_endpgm", { cpu: "fiji" }),
    ...[false, true].flatMap((interpret) => [
      run(source, withShared, { interpret }),
      run(readFileSync("examples/mandelbrot.gcn.ll"), shader, { cpu: "gfx900", interpret }),
    ]),
  ];
  const visit = (value: unknown, path: string): void => {
    if (value instanceof Uint8Array) assert.equal(value.buffer.byteLength, value.length, path);
    else if (value instanceof Map) visit([...value], path);
    else if (typeof value === "object" && value !== null) {
      assert.ok(!("error" in value), JSON.stringify(value));
      for (const [key, each] of Object.entries(value)) visit(each, `${path}.${key}`);
    }
  };
  visit(results, "results");
});
