/** What a runtime reads in an object, where the emulator would not miss it. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, compile } from "../../src/api/index.ts";
import type { MetadataMap } from "../../src/object/message-pack.ts";
import { findSymbol } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { findKernelMetadata, readMetadata } from "../../src/object/read-metadata.ts";
import { needs, tool } from "../object/llvm.ts";

const cpu = "gfx900";
const metadataIn = (bytes: Uint8Array) => readMetadata(readElf(bytes))[0];
const kernelReport = (ir: string) =>
  compile(ir, { cpu, optLevel: 0, verify: true }).report.functions.find(({ name }) => name === "k")!;

const FORMATS = ["1:1:4:%d; // 'é'\\n", "2:0:done"];
const PRINTS = `define amdgpu_kernel void @k(i32 %n) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %word = load volatile i32, ptr addrspace(4) %hidden
  ret void }
!llvm.printf.fmts = !{!0, !1}
!0 = !{!"1:1:4:%d; // 'é'\\5Cn"}
!1 = !{!"2:0:done"}`;

function buffersIn(bytes: Uint8Array) {
  const args = findKernelMetadata(readElf(bytes), "k")![".args"] as { ".value_kind": string; ".offset": number }[];
  const buffers = args.filter((arg) => arg[".value_kind"].endsWith("_buffer"));
  return Object.fromEntries(buffers.map((arg) => [arg[".value_kind"], arg[".offset"]]));
}

test("a module that prints asks for the printf buffer, and lists its formats", () => {
  const { bytes } = compile(PRINTS, { cpu });
  assert.deepEqual(metadataIn(bytes)["amdhsa.printf"], FORMATS);
  assert.deepEqual(buffersIn(bytes), { hidden_printf_buffer: 80, hidden_hostcall_buffer: 88 });
  assert.deepEqual(buffersIn(compile(PRINTS, { cpu, codeObjectVersion: 4 }).bytes), { hidden_printf_buffer: 32 });
  assert.deepEqual(metadataIn(assemble(compile(PRINTS, { cpu, emit: "asm" }).text).bytes), metadataIn(bytes));
  const silent = compile(PRINTS.replace("llvm.printf.fmts", "other"), { cpu, codeObjectVersion: 4 });
  assert.deepEqual(buffersIn(silent.bytes), { hidden_hostcall_buffer: 32 });
});

test("the formats of all inputs are listed, bitcode's too", needs("llvm-as-22"), () => {
  const inputs = [
    { file: "a.bc", content: tool("llvm-as-22", ["-o", "-"], PRINTS) },
    { file: "b.ll", content: `!llvm.printf.fmts = !{!0}\n!0 = !{!"3:0:more"}` },
  ];
  assert.deepEqual(metadataIn(compile(inputs, { cpu }).bytes)["amdhsa.printf"], [...FORMATS, "3:0:more"]);
});

test("a kernel gets the LDS that its attribute states, or more if its variables need it", () => {
  const kernel = (size: string, body: string) =>
    `define amdgpu_kernel void @k() "amdgpu-lds-size"="${size}" { ${body} ret void }`;
  const variable = "@v = addrspace(3) global [8 x i32] poison\n";
  const store = "store volatile i32 1, ptr addrspace(3) @v";
  assert.equal(kernelReport(kernel("1024,2048", "")).ldsBytes, 1024);
  assert.equal(kernelReport(variable + kernel("516", store)).ldsBytes, 516);
  assert.equal(kernelReport(variable + kernel("4", store)).ldsBytes, 32);
  assert.throws(() => kernelReport(kernel("65540", "")), /needs 65540 bytes of local memory/);
});

test("the host finds a linkonce variable that no code names", () => {
  const ir = `@seen = linkonce_odr protected addrspace(1) externally_initialized global ptr @f
    @unseen = linkonce_odr hidden addrspace(1) global i32 1
    define linkonce_odr hidden void @f() { ret void }`;
  const object = readElf(compile(ir, { cpu, emit: "hsaco" }).bytes);
  assert.equal(findSymbol(object, "seen")?.size, 8);
  assert.equal(findSymbol(object, "unseen"), undefined);
});

test("a stack of unknown depth still has room for the frames that are known", () => {
  const frame = (name: string, callee: string) => `define void @${name}(ptr addrspace(5) %outer) {
    %frame = alloca [20000 x i8], addrspace(5)
    call void @${callee}(ptr addrspace(5) %frame)
    ret void }`;
  const ir = `${frame("c", "a")} ${frame("b", "c")} ${frame("a", "b")}
    define amdgpu_kernel void @k() { call void @a(ptr addrspace(5) null) ret void }`;
  const { scratchBytes, dynamicStack } = kernelReport(ir);
  assert.ok(dynamicStack && scratchBytes >= 60000, `${scratchBytes} bytes`);
});

test("a call through a pointer has the registers for a function of another object", () => {
  const calling = (callee: string) =>
    kernelReport(`declare void @far()\ndefine amdgpu_kernel void @k(ptr %f) { call void ${callee}() ret void }`);
  assert.equal(calling("%f").vectorRegisters, 64);
  assert.equal(calling("%f").scalarRegisters, calling("@far").scalarRegisters);
});

test("PAL is told a pixel shader's LDS in the chip's units", () => {
  const ir = `@v = addrspace(3) global [300 x i32] poison
    define amdgpu_ps void @ps() { store volatile i32 1, ptr addrspace(3) @v ret void }
    !amdgpu.pal.metadata.msgpack = !{!0}
    !0 = !{!"\\81\\AEamdpal.version\\92\\03\\00"}`;
  const sizes = ["gfx1030", "gfx1100"].map((chip) => {
    const { bytes } = compile(ir, { cpu: chip, triple: "amdgcn-amd-amdpal" });
    const [pipeline] = metadataIn(bytes)["amdpal.pipelines"] as MetadataMap[];
    return (pipeline[".graphics_registers"] as MetadataMap)[".ps_extra_lds_size"];
  });
  assert.deepEqual(sizes, [1536, 2048]);
});
