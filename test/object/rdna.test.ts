import { readMetadata } from "../../src/object/read-metadata.ts";
import assert from "node:assert/strict";
import { test } from "node:test";
import { chooseTarget } from "../../src/api/choose-target.ts";
import { readModule } from "../../src/llvm/read.ts";
import { viewOf } from "../../src/object/bytes.ts";
import { decodeDescriptor, encodeDescriptor, RSRC2 } from "../../src/object/descriptor.ts";
import { decodeKernelCode, defaultKernelCode } from "../../src/object/kernel-code.ts";
import { findSection } from "../../src/object/object-file.ts";
import { programToObject } from "../../src/object/program/to-object.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { allChips, isRdna } from "../../src/target/chips.ts";
import { groupOccupancy, registerOccupancy } from "../../src/target/occupancy.ts";
import { KernelInput } from "../../src/target/program.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { needs, tool } from "./llvm.ts";
import { RESOURCES, sampleFunction } from "./sample-program.ts";

const MODES = [
  ["gfx1010", ""],
  ["gfx1030", "+wavefrontsize64"],
  ["gfx1100", ""],
  ["gfx1100", "+wavefrontsize64,+cumode"],
  ["gfx1101", "+cumode"],
  ["gfx1201", ""],
];

test("a kernel's descriptor, metadata and padding are llc's", needs("llc-22"), () => {
  const unused = ["dispatch-id", "dispatch-ptr", "queue-ptr", "implicitarg-ptr", "flat-scratch-init", "lds-kernel-id"];
  const ir = `define amdgpu_kernel void @k(i32 %i) ${unused.map((input) => `"amdgpu-no-${input}"`).join(" ")} {
    %own = alloca [100 x i32], addrspace(5)
    %at = getelementptr i32, ptr addrspace(5) %own, i32 %i
    store volatile i32 1, ptr addrspace(5) %at
    call void asm sideeffect ".fill 70, 4, 0xbf800000", "~{v40},~{s30}"()
    ret void }`;
  for (const [cpu, features] of MODES) {
    const target = resolveTarget({ cpu, features });
    const flags = [`-mtriple=${target.triple}`, `-mcpu=${cpu}`, `-mattr=${features}`, "-filetype=obj"];
    const theirs = readElf(tool("llc-22", flags, ir));
    const [theirKernel] = readMetadata(theirs)[0]["amdhsa.kernels"];
    const theirText = findSection(theirs, ".text")!.bytes;
    const fn = sampleFunction("k", []);
    const ids = KernelInput.WorkGroupIdX | KernelInput.WorkGroupIdY | KernelInput.WorkGroupIdZ;
    const scratch = KernelInput.PrivateSegmentBuffer | KernelInput.ScratchWaveOffset;
    const inputs =
      KernelInput.KernargPointer |
      KernelInput.WorkItemIdZ |
      ids |
      (target.features.hasArchitectedScratch ? 0 : scratch);
    const kernel = { ...fn.kernel!, inputs, explicitBytes: 4, hiddenBytes: 0 };
    const mode = { denormals32: 3, denormals16And64: 3, ieee: true, dx10Clamp: true };
    const counts = { vectorRegisters: 41, scalarRegisters: 31, usesVcc: false, ldsBytes: 0, scratchBytes: 404 };
    const resources = { ...RESOURCES, ...counts, mode, dynamicStack: false };
    const code = theirText.slice(0, theirs.symbols.find(({ name }) => name === "k")!.size);
    const ours = programToObject({ target, functions: [{ ...fn, kernel, resources, code }], data: [], externals: [] });

    const [ourDescriptor, theirDescriptor] = [ours, theirs].map((object) => findSection(object, ".rodata")!.bytes);
    // llc does not see how long inline assembly is.
    const comparable = (bytes: Uint8Array) => ({ ...decodeDescriptor(bytes, target), inst_pref_size: 0 });
    assert.deepEqual(comparable(ourDescriptor), comparable(theirDescriptor), `${cpu} ${features}`);
    assert.equal(decodeDescriptor(ourDescriptor, target).inst_pref_size, target.features.hasPackedIds ? 3 : 0);
    assert.deepEqual(encodeDescriptor(decodeDescriptor(ourDescriptor, target), target), ourDescriptor);
    assert.deepEqual(Buffer.from(findSection(ours, ".text")!.bytes), Buffer.from(theirText));
    assert.equal(viewOf(theirText).getUint32(theirText.length - 4, true), 0xbf9f0000);
    const [ourKernel] = readMetadata(ours)[0]["amdhsa.kernels"];
    for (const key of [".wavefront_size", ".workgroup_processor_mode", ".sgpr_count", ".vgpr_count"]) {
      assert.equal(ourKernel[key], theirKernel[key], `${cpu} ${key}`);
    }
  }
});

test("the defaults of amd_kernel_code_t are llvm-mc's", needs("llvm-mc-22"), () => {
  for (const [cpu, features] of [...MODES, ...["10-1", "10-3", "11", "12"].map((v) => [`gfx${v}-generic`, ""])]) {
    const target = resolveTarget({ cpu, features, triple: "amdgcn-mesa-mesa3d" });
    const flags = [`-triple=${target.triple}`, `-mcpu=${cpu}`, `-mattr=${features}`, "-filetype=obj"];
    const object = readElf(tool("llvm-mc-22", flags, ".amd_kernel_code_t\n.end_amd_kernel_code_t\n"));
    // llvm-mc 22 extends FWD_PROGRESS, the top bit of one register, as a sign over all of the next.
    const theirs = findSection(object, ".text")!.bytes.fill(0, RSRC2, RSRC2 + 4);
    assert.deepEqual(defaultKernelCode(target), decodeKernelCode(theirs), cpu);
  }
});

test("occupancy is llc's on every RDNA chip, in both wave sizes and both modes", needs("llc-22"), () => {
  const cases = allChips()
    .filter(({ generation }) => isRdna(generation))
    .flatMap(({ name }, index) =>
      ["+wavefrontsize32", "+wavefrontsize64"].flatMap((wave) => [
        { cpu: name, features: wave, vgprs: 97 + 5 * index, lds: 0 },
        { cpu: name, features: index % 2 === 0 ? wave : `${wave},+cumode`, vgprs: 4, lds: 4096 + 2048 * index },
      ]),
    );
  const kernels = cases.map(
    ({ cpu, features, vgprs, lds }, index) => `define amdgpu_kernel void @k${index}() "target-cpu"="${cpu}"
      "target-features"="${features}" "amdgpu-flat-work-group-size"="256,256" "amdgpu-lds-size"="${lds}" {
      call void asm sideeffect "", "~{v${vgprs - 1}}"()
      ret void }`,
  );
  const listing = String(tool("llc-22", ["-mtriple=amdgcn--", "-mcpu=gfx1010"], kernels.join("\n")));
  const theirs = [...listing.matchAll(/; Occupancy: (\d+)/g)].map((match) => Number(match[1]));
  cases.forEach((each, index) => {
    const target = resolveTarget(each);
    const ours = Math.min(registerOccupancy(target, each.vgprs, 108), groupOccupancy(target, 256, each.lds));
    assert.equal(ours, theirs[index], JSON.stringify(each));
  });
});

test("the wave size and the mode come from the IR, unless the options give them", () => {
  const choose = (attributes: string[], options = {}) => {
    const ir = attributes.map(
      (list, i) => `define amdgpu_kernel void @k${i}() "target-features"="${list}" { ret void }`,
    );
    const warnings = [];
    const target = chooseTarget(readModule(ir.join("\n"), { file: "k.ll" }), { cpu: "gfx1100", ...options }, warnings);
    return [target.features.waveSize, target.wgpMode, warnings.length];
  };
  assert.deepEqual(choose([""]), [32, true, 0]);
  assert.deepEqual(choose(["+cumode,+wavefrontsize64", "+cumode"]), [64, false, 0]);
  assert.deepEqual(choose(["+cumode", ""]), [32, true, 0]);
  assert.deepEqual(choose(["+wavefrontsize64"], { features: "+wavefrontsize32,+cumode" }), [32, false, 1]);
  assert.deepEqual(choose(["+wavefrontsize32"], { cpu: "gfx900" }), [64, false, 0]);
  assert.throws(() => choose(["+wavefrontsize64", "+wavefrontsize32"]), /two wave sizes/);
});
