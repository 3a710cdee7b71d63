import assert from "node:assert/strict";
import { test } from "node:test";
import { readElf } from "../../src/object/read-elf.ts";
import { allChips, Family } from "../../src/target/chips.ts";
import { elfIdentity, targetOfElf } from "../../src/target/elf-identity.ts";
import { groupOccupancy, registerLimits, registerOccupancy } from "../../src/target/occupancy.ts";
import { Abi, parseTargetId, resolveTarget, targetId } from "../../src/target/target.ts";
import { needs, tool } from "../object/llvm.ts";

test("triples are taken in any spelling", () => {
  for (const [triple, abi, text] of [
    ["amdgcn", Abi.None, "amdgcn"],
    ["amdgcn-unknown-linux-gnu", Abi.None, "amdgcn-unknown-linux-gnu"],
    ["amdgcn-amdhsa", Abi.Hsa, "amdgcn--amdhsa"],
    ["AMDGCN-AMD-AMDHSA", Abi.Hsa, "amdgcn-amd-amdhsa"],
    ["amdgcn--mesa3d", Abi.Mesa, "amdgcn--mesa3d"],
    ["amdgcn-amd-amdpal", Abi.Pal, "amdgcn-amd-amdpal"],
  ] as const) {
    const target = resolveTarget({ cpu: "Fiji", triple });
    assert.deepEqual([target.abi, target.triple], [abi, text]);
  }
});

test("a target id wins over the features, and comes back from its text", () => {
  const target = resolveTarget({ cpu: "gfx906:xnack-", features: "+xnack,-sramecc,+sramecc" });
  assert.equal(targetId(target), "amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-");
  assert.equal(targetId(resolveTarget(parseTargetId(targetId(target)))), targetId(target));
  assert.equal(parseTargetId("amdgcn-amd-amdhsa--gfx9-generic:xnack-").cpu, "gfx9-generic:xnack-");
});

test("what cannot be a target is refused by name", () => {
  for (const [options, cause] of [
    [{ cpu: "tahity" }, /unknown chip 'tahity'; did you mean 'tahiti'/],
    [{ cpu: "gfx90a" }, /gfx90a is a CDNA chip/],
    [{ cpu: "gfx1250" }, /gfx1250.*not support/],
    [{ cpu: "cypress", triple: "amdgcn--" }, /cypress is a TeraScale chip/],
    [{ cpu: "fiji", triple: "r600--" }, /fiji is a GCN chip/],
    [{ cpu: "fiji", triple: "x86_64-linux-gnu" }, /not for an AMD GPU/],
    [{ cpu: "fiji:xnack+" }, /fiji has no xnack/],
    [{ cpu: "gfx900:xnack" }, /not a setting/],
    [{ cpu: "gfx900", features: "+wavefrontsize32" }, /wavefrontsize32/],
    [{ cpu: "gfx1010", features: "+architected-flat-scratch" }, /cannot be switched on for gfx1010/],
    [{ cpu: "gfx900", codeObjectVersion: 3 }, /version 3/],
    [{ cpu: "gfx9-generic", codeObjectVersion: 5 }, /version 6/],
  ] as const) {
    assert.throws(() => resolveTarget(options), cause);
  }
});

test("an ELF header names its target", () => {
  for (const { name } of allChips()) {
    assert.equal(targetOfElf(elfIdentity(resolveTarget({ cpu: name }))).chip.name, name);
  }
  const identity = elfIdentity(resolveTarget({ cpu: "gfx906:xnack+:sramecc-", codeObjectVersion: 4 }));
  const { xnack, sramEcc, codeObjectVersion, abi } = targetOfElf(identity);
  assert.deepEqual([xnack, sramEcc, codeObjectVersion, abi], ["on", "off", 4, Abi.Hsa]);
  assert.throws(() => targetOfElf(identity, "fiji"), /is for gfx906, not for fiji/);
  assert.throws(() => targetOfElf({ ...identity, flags: 0x3f }), /gfx90a is a CDNA chip/);
  assert.throws(() => targetOfElf({ ...identity, flags: 0 }), /--cpu/);
  assert.equal(targetOfElf({ ...identity, flags: 0 }, "fiji").chip.name, "gfx803");
});

test("ELF headers are llc's", needs("llc-22"), () => {
  for (const options of [
    ...allChips().map(({ name }) => ({ cpu: name, features: "" })),
    { cpu: "gfx906", features: "+xnack,-sramecc" },
    { cpu: "gfx906", features: "-xnack", triple: "amdgcn--" },
    { cpu: "gfx906", features: "", triple: "amdgcn-mesa-mesa3d" },
  ]) {
    const target = resolveTarget(options);
    const flags = [
      `-mtriple=${target.triple}`,
      `-mcpu=${options.cpu}`,
      `-mattr=${options.features}`,
      "-filetype=obj",
      "-O0",
    ];
    const source = target.family === Family.Gcn ? "" : "define amdgpu_kernel void @k() { ret void }";
    const { is64, osAbi, abiVersion, flags: word } = readElf(tool("llc-22", flags, source));
    assert.deepEqual(elfIdentity(target), { is64, osAbi, abiVersion, flags: word }, JSON.stringify(options));
  }
});

test("registers are limited by the work-group and by the attributes", () => {
  const limits = (cpu: string, size: number, attributes = {}) => {
    const { vgprs, sgprs } = registerLimits(resolveTarget({ cpu }), size, new Map(Object.entries(attributes)), false);
    return [vgprs, sgprs];
  };
  assert.deepEqual(limits("gfx900", 256), [256, 102]);
  assert.deepEqual(limits("tahiti", 1024), [64, 102]);
  assert.deepEqual(limits("tonga", 64), [256, 94]);
  assert.deepEqual(limits("gfx900", 256, { "amdgpu-waves-per-eu": "10" }), [24, 76]);
  assert.deepEqual(limits("tahiti", 256, { "amdgpu-waves-per-eu": "8,9" }), [32, 62]);
  assert.deepEqual(limits("fiji", 256, { "amdgpu-num-vgpr": "40", "amdgpu-num-sgpr": "50" }), [40, 48]);
});

test("occupancy falls with registers and with LDS", () => {
  const tahiti = resolveTarget({ cpu: "tahiti" });
  assert.deepEqual(
    [24, 25, 64, 65, 129].map((vgprs) => registerOccupancy(tahiti, vgprs, 8)),
    [10, 9, 4, 3, 1],
  );
  assert.deepEqual(
    [48, 49, 72, 96].map((sgprs) => registerOccupancy(tahiti, 4, sgprs)),
    [10, 9, 7, 5],
  );
  assert.deepEqual(
    [0, 16384, 32768].map((lds) => groupOccupancy(tahiti, 256, lds)),
    [10, 4, 2],
  );
});
