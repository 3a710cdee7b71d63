import { readMetadata } from "../../src/object/read-metadata.ts";
import assert from "node:assert/strict";
import { test } from "node:test";
import { readConfigs } from "../../src/object/config.ts";
import {
  decodeDescriptor,
  defaultDescriptor,
  descriptorField,
  descriptorFields,
  directiveOf,
  encodeDescriptor,
  formatDescriptor,
} from "../../src/object/descriptor.ts";
import {
  decodeKernelCode,
  defaultKernelCode,
  encodeKernelCode,
  formatKernelCode,
  KERNEL_CODE_FIELDS,
} from "../../src/object/kernel-code.ts";
import { findSection } from "../../src/object/object-file.ts";
import { metadataOf } from "../../src/object/program/metadata.ts";
import { configOf, hiddenArgumentBytes } from "../../src/object/program/setup.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { KernelInput } from "../../src/target/program.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { needs, tool } from "./llvm.ts";
import { sampleFunction } from "./sample-program.ts";

const assembled = (triple: string, cpu: string, text: string, section: string, features = "") => {
  const object = readElf(
    tool("llvm-mc-22", [`-triple=${triple}`, `-mcpu=${cpu}`, `-mattr=${features}`, "-filetype=obj"], text),
  );
  return Buffer.from(findSection(object, section)!.bytes);
};

test("each descriptor directive sets the bits that llvm-mc sets, over the same defaults", needs("llvm-mc-22"), () => {
  for (const [cpu, features] of [
    ["gfx900", ""],
    ["gfx1010", ""],
    ["gfx1030", "+wavefrontsize64,+cumode"],
    ["gfx1100", "+wavefrontsize64"],
    ["gfx1201", ""],
  ]) {
    const target = resolveTarget({ cpu, features });
    const base = { ...defaultDescriptor(target), next_free_vgpr: 41, next_free_sgpr: 43 };
    const changes = descriptorFields(target)
      .filter((name) => !/next_free|xnack|size32/.test(name) && (name !== "shared_vgpr_count" || features !== ""))
      .map(
        (name) =>
          [
            name,
            base[name] !== 0 ? 0 : name === "user_sgpr_count" ? 16 : 2 ** descriptorField(name, target)![2] - 1,
          ] as const,
      );
    const blocks = changes.map(
      ([name, value], index) =>
        `.amdhsa_kernel k${index}\n.amdhsa_next_free_vgpr 41\n.amdhsa_next_free_sgpr 43\n.amdhsa_${directiveOf(name, target)} ${value}\n.end_amdhsa_kernel\n`,
    );
    const theirs = assembled(target.triple, cpu, `.rodata\n${blocks.join("")}`, ".rodata", features);
    changes.forEach(([name, value], index) => {
      const ours = Buffer.from(encodeDescriptor({ ...base, [name]: value }, target));
      assert.deepEqual(ours, theirs.subarray(64 * index, 64 * index + 64), `${cpu} ${name}`);
    });
  }
});

test("a decoded descriptor encodes to the same bytes, for every count of SGPRs", () => {
  for (const [cpu, most] of [
    ["tahiti", 102],
    ["hawaii", 100],
    ["tonga", 90],
    ["fiji", 102],
    ["gfx900", 102],
  ] as const) {
    const target = resolveTarget({ cpu });
    for (let count = 0; count <= most; count++) {
      const bytes = encodeDescriptor(
        { ...defaultDescriptor(target), next_free_sgpr: count, next_free_vgpr: 2 * count },
        target,
      );
      assert.deepEqual(encodeDescriptor(decodeDescriptor(bytes, target), target), bytes);
    }
    assert.equal(formatDescriptor("k", defaultDescriptor(target), target).includes("fp16_overflow"), cpu === "gfx900");
  }
});

test("each field of amd_kernel_code_t lies where llvm-mc puts it", needs("llvm-mc-22"), () => {
  const target = resolveTarget({ cpu: "gfx90c", triple: "amdgcn-mesa-mesa3d" });
  const codes = Object.entries(KERNEL_CODE_FIELDS)
    .filter(([name]) => !/wgp|mem_ordered|fwd_progress|wavefront_size/.test(name))
    .map(([name, [, , width]]) => ({ ...defaultKernelCode(target), [name]: 2 ** Math.min(width, 31) - 1 }));
  const text = `.amd_kernel_code_t\n.end_amd_kernel_code_t\n${codes.map(formatKernelCode).join("")}`;
  const theirs = assembled(target.triple, "gfx90c", text, ".text");
  [defaultKernelCode(target), ...codes].forEach((code, index) => {
    const bytes = theirs.subarray(256 * index, 256 * index + 256);
    assert.deepEqual(decodeKernelCode(bytes), code);
    assert.deepEqual(Buffer.from(encodeKernelCode(code)), bytes);
  });
});

const llc = (triple: string, cpu: string, ir: string, ...more: string[]) =>
  readElf(tool("llc-22", [`-mtriple=${triple}`, `-mcpu=${cpu}`, "-filetype=obj", ...more], ir));

test("hidden arguments are llc's", needs("llc-22"), () => {
  const ir = `define amdgpu_kernel void @k() "amdgpu-no-hostcall-ptr" "amdgpu-no-queue-ptr" {
    %at = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
    %word = load volatile i32, ptr addrspace(4) %at
    ret void }`;
  for (const [cpu, version] of [
    ["fiji", 4],
    ["fiji", 5],
    ["gfx900", 6],
  ] as const) {
    const target = resolveTarget({ cpu, codeObjectVersion: version });
    const attributes = new Map([
      ["amdgpu-no-hostcall-ptr", ""],
      ["amdgpu-no-queue-ptr", ""],
    ]);
    const fn = sampleFunction("k", []);
    const hiddenBytes = hiddenArgumentBytes(target, attributes);
    const kernel = { ...fn.kernel!, arguments: [], explicitBytes: 0, hiddenOffset: 0, hiddenBytes, attributes };
    const ours = metadataOf({ target, functions: [{ ...fn, kernel }], data: [], externals: [] });
    const [theirs] = readMetadata(llc(target.triple, cpu, ir, `-amdhsa-code-object-version=${version}`));
    for (const key of ["amdhsa.target", "amdhsa.version"]) assert.deepEqual(ours[key], theirs[key]);
    for (const key of [".args", ".kernarg_segment_size", ".kernarg_segment_align", ".uses_dynamic_stack"]) {
      assert.deepEqual(ours["amdhsa.kernels"][0][key], theirs["amdhsa.kernels"][0][key], key);
    }
  }
});

test("LDS and scratch are in llc's units in the config registers", needs("llc-22"), () => {
  const ir = `@shared = internal addrspace(3) global [300 x i32] poison
    define amdgpu_kernel void @k(i32 %i) {
      %own = alloca [100 x i32], addrspace(5)
      %at = getelementptr i32, ptr addrspace(5) %own, i32 %i
      store volatile i32 1, ptr addrspace(5) %at
      store volatile i32 1, ptr addrspace(3) @shared
      ret void }`;
  for (const cpu of ["tahiti", "fiji", "gfx1030", "gfx1100", "gfx1201"]) {
    const [theirs] = readConfigs(llc("amdgcn--", cpu, ir));
    const kernel = { ...sampleFunction("k", []).kernel!, inputs: KernelInput.ScratchWaveOffset };
    const ours = configOf({ ...sampleFunction("k", []), kernel }, resolveTarget({ cpu, triple: "amdgcn--" }));
    assert.deepEqual(Object.keys(ours), Object.keys(theirs));
    assert.equal(ours.COMPUTE_TMPRING_SIZE, theirs.COMPUTE_TMPRING_SIZE);
    assert.equal(ours.COMPUTE_PGM_RSRC2! >> 15, theirs.COMPUTE_PGM_RSRC2! >> 15);
  }
});
