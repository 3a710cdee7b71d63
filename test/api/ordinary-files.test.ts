/** Files as editors and shells save them, slips of the keyboard, and names that look like something else. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assemble, compile, disassemble, run } from "../../src/api/index.ts";
import { resultsToJson } from "../../src/launch/result-json.ts";
import { findSection } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { readMetadata } from "../../src/object/read-metadata.ts";

const example = (name: string) => readFileSync(`examples/${name}`, "utf8");
const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const SAVED_AS = {
  CRLF: (text: string) => Buffer.from(crlf(text)),
  "CR alone": (text: string) => Buffer.from(text.replaceAll("\n", "\r")),
  "UTF-8 with a byte order mark": (text: string) => Buffer.from(`\ufeff${text}`),
  "UTF-16 from PowerShell": (text: string) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le"),
  "big-endian UTF-16": (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "Latin-1, with tabs and no last newline": (text: string) =>
    Buffer.from(
      text
        .replace("; ", "; café ")
        .replace(/(?<=\w) (?=[%v])/g, "\t")
        .trimEnd(),
      "latin1",
    ),
};

for (const [form, save] of Object.entries(SAVED_AS)) {
  test(`${form} makes no difference to IR, assembly, an included file or a launch file`, () => {
    const ir = example("saxpy.ll");
    const { bytes } = compile(ir);
    assert.deepEqual(compile(save(ir)).bytes, bytes);
    for (const cpu of ["gfx900", "cypress"]) {
      const listing = compile(example("collatz.ll"), { cpu, emit: "asm" }).text!;
      const source = `.macro m a\n.byte \\a ; one\n.endm\n${listing}\n.data\nm 1\n`;
      const object = assemble(source, { cpu }).bytes;
      assert.deepEqual(assemble(save(source), { cpu }).bytes, object);
      const readInclude = (file: string) => ({ file, content: save(source) });
      assert.deepEqual(assemble('.include "a.s"', { cpu, readInclude }).bytes, object);
    }
    const launches = example("saxpy.launch.json");
    assert.deepEqual(run(bytes, save(launches)), run(bytes, launches));
  });
}

test("a chip's name may be in any case, and a misspelt one gets a suggestion", () => {
  const [ir, assembly] = [example("collatz.ll"), example("reverse.s")];
  assert.deepEqual(compile(ir, { cpu: "Cypress" }).bytes, compile(ir, { cpu: "cypress" }).bytes);
  assert.deepEqual(assemble(assembly, { cpu: "GFX900" }).bytes, assemble(assembly, { cpu: "gfx900" }).bytes);
  assert.deepEqual(compile(example("saxpy.ll").replace("gfx900", "GFX900")).bytes, compile(example("saxpy.ll")).bytes);
  assert.throws(() => compile(ir, { cpu: "cypres" }), /did you mean 'cypress'/);
});

test("a launch file's mistake is named by its place, and a misspelt kernel or key gets a suggestion", () => {
  const [ir, launches] = [example("saxpy.ll"), example("saxpy.launch.json")];
  assert.throws(() => run(ir, launches.replace("2.5 }", '"x" }')), /:\d+:\d+: error: launches\[0\]\.args\[2\]\.data: /);
  assert.throws(() => run(ir, launches.replace('"global"', '"globl"')), /launches\[0\]: .*did you mean 'global'/);
  assert.throws(() => run(ir, `// mine\n${launches}`), /:1:1: error: JSON has no comments/);
  assert.throws(() => run(ir, launches.replace("[64]", "[64,]")), /JSON allows no comma before '\]'/);
  for (const options of [{}, { interpret: true }, { cpu: "cypress", triple: "r600--" }]) {
    const [result] = run(ir, launches.replace('"saxpy"', '"saxpi"'), options).launches;
    assert.match(result.ok ? "" : result.error, /did you mean 'saxpy'/);
  }
});

test("a space that was copied from a web page is named", () => {
  assert.throws(() => compile(example("saxpy.ll").replace("ret void", "ret\xa0void")), /no-break space/);
});

test("assembly takes other scripts in names without quotes", () => {
  const source = ".macro 値 größe\n.long \\größe\n.endm\nначало: 値 7\ns_branch начало";
  const object = readElf(assemble(source, { cpu: "gfx900" }).bytes);
  assert.equal(object.symbols[0].name, "начало");
  assert.deepEqual([...object.sections[0].bytes], [7, 0, 0, 0, 0xfe, 0xff, 0x82, 0xbf]);
});

// prettier-ignore
const NAMES = [
  "v0", "s1", "exec", "vcc_lo", "m0", "scc", "null", "off", "abs", "max", "T0.X", "PV", "s_endpgm", "1f", "12", "0x10", ".",
  "true", "1e3", "~", "__proto__", "constructor", "größe 値", "a;b", "a//b", 'a"b', "a\\b", "a\nb", "a: b", "- x", "#",
];
const quoted = (name: string) =>
  `"${name.replace(/["\\\n]/g, (c) => `\\${c.charCodeAt(0).toString(16).padStart(2, "0")}`)}"`;

function contents(bytes: Uint8Array) {
  const object = readElf(bytes);
  const nameOf = (index: number) => object.symbols[index].name;
  return {
    code: findSection(object, ".text")!.bytes,
    references: object.sections.flatMap(({ relocations }) => relocations.map(({ symbol }) => nameOf(symbol))).sort(),
    symbols: object.symbols.map(({ name, type }) => `${name} ${type}`).sort(),
    metadata: readMetadata(object),
  };
}

for (const [cpu, triple] of [
  ["gfx900", "amdgcn-amd-amdhsa"],
  ["tahiti", "amdgcn-mesa-mesa3d"],
  ["cypress", "r600--"],
]) {
  test(`names that look like registers, numbers or keywords stay names on ${triple}`, () => {
    const kernel = (name: string, parameter: string, value: string) =>
      `define amdgpu_kernel void @${quoted(name)}(ptr addrspace(1) %${quoted(parameter)}) {
        store i32 ${value}, ptr addrspace(1) %${quoted(parameter)}
        ret void
      }\n`;
    const asKernels = NAMES.map((name) => kernel(name, name, "1")).join("");
    const asVariables = NAMES.map(
      (name, i) =>
        `@${quoted(name)} = addrspace(4) constant i32 ${i}\n` +
        kernel(`k${i}`, "p", `ptrtoint (ptr addrspace(4) @${quoted(name)} to i32)`),
    ).join("");
    for (const source of [asKernels, asVariables]) {
      const { bytes } = compile(source, { cpu, triple });
      const listing = compile(source, { cpu, triple, emit: "asm" }).text!;
      const expected = contents(bytes);
      for (const name of NAMES)
        assert.ok(
          readElf(bytes).symbols.some((symbol) => symbol.name === name),
          name,
        );
      assert.deepEqual(contents(assemble(listing, { cpu, triple }).bytes), expected);
      assert.deepEqual(contents(assemble(disassemble(bytes).text, { cpu, triple }).bytes), expected);
    }
  });
}

test("they stay names in PAL's metadata, and in the JSON of results", () => {
  const options = { cpu: "gfx900", triple: "amdgcn--amdpal" };
  const functions = ["12", "0x10", "__proto__"].map((name) => `define void @"${name}"() { ret void }`).join("\n");
  const note = (bytes: Uint8Array) => Buffer.from(findSection(readElf(bytes), ".note")!.bytes).toString("latin1");
  const written = note(compile(functions, options).bytes);
  for (const key of ["\xa212", "\xa40x10", "\xa9__proto__"]) assert.ok(written.includes(key), key);
  assert.equal(note(assemble(compile(functions, { ...options, emit: "asm" }).text!, options).bytes), written);

  const source = "@__proto__ = addrspace(1) global i8 7\ndefine amdgpu_kernel void @constructor() { ret void }";
  const launches =
    '{"launches": [{"kernel": "constructor", "global": [1], "globals": {"__proto__": {"buffer": "u8"}}}]}';
  const json = JSON.stringify(resultsToJson(run(source, launches, { cpu: "gfx900" }).launches));
  assert.match(json, /"name":"constructor".*"globals":\{"__proto__":\{"base64":"Bw=="\}\}/);
});
