import { readMetadata } from "../../src/object/read-metadata.ts";
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { getInt64, packWords, viewOf } from "../../src/object/bytes.ts";
import { formatMetadata } from "../../src/object/format-metadata.ts";
import { linkSharedObject } from "../../src/object/link.ts";
import { loadObject } from "../../src/object/load.ts";
import { findSection, findSymbol, type ObjectFile, SymbolType } from "../../src/object/object-file.ts";
import { parseMetadata } from "../../src/object/parse-metadata.ts";
import { reportFunction } from "../../src/object/program/report.ts";
import { programToListing } from "../../src/object/program/to-listing.ts";
import { programToObject } from "../../src/object/program/to-object.ts";
import { programToGallium, programToRaw } from "../../src/object/program/to-raw.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { writeElf } from "../../src/object/write-elf.ts";
import { SkerryError } from "../../src/support/diagnostics.ts";
import type { Resources } from "../../src/target/program.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { needs, scratchFolder, tool } from "./llvm.ts";
import { RESOURCES, sampleFunction, sampleProgram } from "./sample-program.ts";

const folder = scratchFolder();
const gfx900 = resolveTarget({ cpu: "gfx900" });

/** All that an object means, free of the order of its tables. */
function meaning({ osAbi, abiVersion, flags, sections, symbols }: ObjectFile) {
  const contents = sections.map(({ name, type, flags, align, size, bytes, relocations }) => {
    const named = relocations.map((each) => ({ ...each, symbol: symbols[each.symbol].name }));
    return [name, { type, flags, align, size, bytes: Buffer.from(bytes).toString("hex"), named }];
  });
  const defined = symbols
    .filter(({ section, type }) => section >= 0 && type !== SymbolType.Section)
    .map((symbol) => [symbol.name, { ...symbol, section: sections[symbol.section].name }]);
  return { osAbi, abiVersion, flags, sections: Object.fromEntries(contents), symbols: Object.fromEntries(defined) };
}

for (const [cpu, triple, codeObjectVersion] of [
  ["gfx900", "amdgcn-amd-amdhsa", 6],
  ["gfx906", "amdgcn-amd-amdhsa", 5],
  ["tonga", "amdgcn-amd-amdhsa", 4],
  ["hawaii", "amdgcn-unknown-amdhsa-opencl", 6],
  ["gfx9-generic", "amdgcn-amd-amdhsa", 6],
  ["tahiti", "amdgcn-mesa-mesa3d", 6],
  ["gfx90c", "amdgcn-mesa-mesa3d", 6],
  ["fiji", "amdgcn--", 6],
  ["verde", "amdgcn", 6],
  ["stoney", "amdgcn--amdhsa", 6],
] as const) {
  test(`llvm-mc makes our object of our listing: ${cpu}, ${triple}`, needs("llvm-mc-22"), () => {
    const program = sampleProgram(resolveTarget({ cpu, triple, codeObjectVersion }));
    const flags = [`-triple=${triple}`, `-mcpu=${cpu}`, "-filetype=obj"];
    const theirs = readElf(tool("llvm-mc-22", flags, programToListing(program, false)));
    assert.deepEqual(meaning(readElf(writeElf(programToObject(program)))), meaning(theirs));
  });
}

/** Follows each of the sample's references through a loaded image. */
function checkLoaded(object: ObjectFile) {
  const base = 2 ** 32 - 0x1000;
  const image = loadObject(object, base);
  const view = viewOf(image.bytes);
  const address = (name: string) => image.symbolAddresses[object.symbols.indexOf(findSymbol(object, name)!)];
  // A literal counts from 4 bytes before its field.
  const reached = (instruction: number) => {
    const start = address("first") + 8 * instruction;
    return start + view.getInt32(start + 4 - base, true);
  };
  assert.equal(reached(0), address("table"));
  assert.equal(view.getInt32(address("first") + 12 - base, true), address("table") < address("first") ? -1 : 0);
  assert.equal(getInt64(view, reached(2) - base), address("counter"));
  assert.equal(reached(3), address("callee"));
  assert.equal(getInt64(view, address("pointer") + 8 - base), address("table") + 8);
  assert.equal(address("first.kd") + getInt64(view, address("first.kd") + 16 - base), address("first"));
  assert.equal(view.getUint32(address("table") + 36 - base, true), 4);
  assert.equal(address("first") % 256, 0);
}

test("an object and the code object that we link from it load alike", () => {
  const object = programToObject(sampleProgram(gfx900));
  checkLoaded(readElf(writeElf(object)));
  checkLoaded(readElf(linkSharedObject(object)));
});

test("ld.lld takes our object, and we load what it makes", needs("ld.lld-22"), () => {
  writeFileSync(join(folder, "a.o"), writeElf(programToObject(sampleProgram(gfx900))));
  tool("ld.lld-22", ["-shared", "--fatal-warnings", join(folder, "a.o"), "-o", join(folder, "a.so")]);
  checkLoaded(readElf(readFileSync(join(folder, "a.so"))));
});

test("LLVM finds our code object's kernels by its segments and hash table alone", needs("llvm-readelf-22"), () => {
  const bytes = linkSharedObject(programToObject(sampleProgram(gfx900)));
  // No section headers: their offset, their count and the index of their names.
  bytes.fill(0, 40, 48).fill(0, 60, 64);
  const shown = tool(
    "llvm-readelf-22",
    ["--hash-symbols", "--dyn-relocations", "--notes", "-l", "-"],
    bytes,
  ).toString();
  for (const pattern of [/OBJECT +GLOBAL .* first\.kd/, /R_AMDGPU_RELATIVE64/, /amdhsa\.kernels/])
    assert.match(shown, pattern);
  assert.doesNotMatch(shown, /callee/);
  const loads = [...shown.matchAll(/LOAD +(\w+) (\w+) \w+ \w+ \w+ (...)/g)];
  assert.deepEqual(
    loads.map((load) => load[3]),
    ["R  ", "R E", "RW "],
  );
  for (const [, offset, address] of loads) assert.equal(Number(offset) % 4096, Number(address) % 4096);
});

test("linking names every undefined symbol", () => {
  const references = ["sin", "cos"].map((symbol) => ({ symbol, kind: "rel32_lo", addend: 4 }) as const);
  const program = { ...sampleProgram(gfx900), functions: [sampleFunction("k", references)] };
  assert.throws(() => linkSharedObject(programToObject(program)), /undefined symbols 'sin', 'cos'/);
});

test("bare code has no header, and reaches the constants that follow it", () => {
  const sample = sampleProgram(resolveTarget({ cpu: "tahiti" }));
  const functions = [sampleFunction("k", [{ symbol: "table", kind: "rel32_lo", addend: 4 }])];
  const program = { ...sample, functions, data: [sample.data[1]] };
  const raw = programToRaw(program);
  assert.deepEqual(raw.subarray(0, 20), packWords([0x8000ff00, 16, 0xbf810000, 0, 1]));
  assert.deepEqual(programToGallium(program), Uint8Array.of(...packWords([23, 9, 0]), ...raw));
  assert.throws(() => programToRaw(sample), /variable 'counter'/);
  assert.throws(() => programToGallium(sample), /one entry point, but there are 2/);
});

test("register counts take in the reserved pairs", () => {
  const sgprs = (cpu: string, changes: Partial<Resources>) =>
    reportFunction(sampleFunction("k", [], { ...RESOURCES, ...changes }), resolveTarget({ cpu })).scalarRegisters;
  assert.equal(sgprs("tahiti", { usesVcc: false }), 21);
  assert.equal(sgprs("tahiti", {}), 23);
  assert.equal(sgprs("hawaii", { usesFlatScratch: true }), 25);
  assert.equal(sgprs("fiji", { usesFlatScratch: true }), 27);
  assert.equal(sgprs("gfx900", { usesVcc: false }), 25);
  assert.equal(sgprs("gfx900:xnack-", {}), 23);
  assert.equal(sgprs("tonga", {}), 96);
  assert.equal(sgprs("fiji", { scalarRegisters: 0, usesVcc: false }), 8);
});

test("what the hardware cannot give is refused, not wrapped", () => {
  for (const [cpu, changes, cause] of [
    ["gfx900", { vectorRegisters: 257 }, /257 VGPRs/],
    ["gfx900", { scalarRegisters: 103 }, /103 SGPRs/],
    ["tahiti", { scalarRegisters: 103 }, /103 SGPRs/],
    ["tonga", { scalarRegisters: 95 }, /95 SGPRs/],
    ["tahiti", { ldsBytes: 32769 }, /32768/],
    ["gfx900", { scratchBytes: 131057 }, /131056/],
    ["cypress", { vectorRegisters: 129 }, /129 GPRs/],
    ["cypress", { stackEntries: 256 }, /stack/],
  ] as const) {
    const fn = sampleFunction("k", [], { ...RESOURCES, ...changes });
    assert.throws(() => reportFunction(fn, resolveTarget({ cpu })), cause);
  }
});

test("a TeraScale program is ELF32 with llc's config registers", () => {
  const target = resolveTarget({ cpu: "cypress" });
  const functions = [sampleFunction("k", [], { ...RESOURCES, stackEntries: 2, scratchBytes: 0 })];
  const object = readElf(writeElf(programToObject({ target, functions, data: [], externals: [] })));
  assert.deepEqual([object.is64, object.flags], [false, 9]);
  assert.deepEqual(findSection(object, ".AMDGPU.config")?.bytes, packWords([166100, 0x209, 165900, 0, 166120, 300]));
});

test("metadata comes back from its YAML", () => {
  const [metadata] = readMetadata(programToObject(sampleProgram(gfx900)));
  const yaml = formatMetadata(metadata).replace(/\t\.(end_)?amdgpu_metadata\n/g, "");
  assert.deepEqual(parseMetadata(yaml, null, 0), metadata);
  assert.throws(() => parseMetadata("a: [1", null, 0), /invalid metadata/);
});

test("a damaged file gives a diagnostic or loads, and never another exception", () => {
  const object = programToObject(sampleProgram(gfx900));
  let refused = 0;
  const attempt = (bytes: Uint8Array) => {
    try {
      const read = readElf(bytes);
      if (read.sections.every(({ size, address, align }) => size + address + align < 2 ** 20)) loadObject(read, 0);
      readMetadata(read);
    } catch (error) {
      if (!(error instanceof SkerryError)) throw error;
      refused++;
    }
  };
  for (const bytes of [writeElf(object), linkSharedObject(object)]) {
    for (let at = 0; at < bytes.length; at++) attempt(bytes.with(at, bytes[at] ^ 0xa5));
    for (let length = 0; length < bytes.length; length += 61) attempt(bytes.subarray(0, length));
  }
  assert.ok(refused > 500, `${refused} refused`);
});
