import assert from "node:assert/strict";
import { lstatSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findSection } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { folder, node, read, skerry, write } from "./built-command.ts";
import "./endings.ts";

const SAXPY = "examples/saxpy.ll";
const LAUNCH = "--launch examples/saxpy.launch.json";
const RESULT = /args\[0\] +f32\[6\] +102\.5 205 307\.5 410 512\.5 615\n/;
const code = (bytes: Uint8Array) => Buffer.from(findSection(readElf(bytes), ".text")!.bytes);

function done(line: string, input?: string | Uint8Array) {
  const result = skerry(line, input);
  assert.equal(result.status, 0, `${line}: ${result.err}`);
  return result;
}

test("each subcommand has help with an example", () => {
  for (const name of ["compile", "llc", "as", "dis", "run", "draw", "playground", "cpus"]) {
    assert.match(done(`${name} --help`).out, new RegExp(`^usage: skerry ${name}.*example:\\n  skerry ${name}`, "s"));
  }
  assert.match(done("--version").out, /^skerry \d+\.\d+\.\d+\n$/);
  assert.match(done("cpus").out, /^gfx600 .* tahiti$/m);
});

test("wrong usage exits with 2, or with 1 as llc does", () => {
  for (const [line, status, message] of [
    ["compil", 2, /did you mean 'compile'/],
    ["help compil", 2, /did you mean 'compile'/],
    ["compile", 2, /no input file/],
    [`compile ${SAXPY} --cpi gfx900`, 2, /did you mean '--cpu'/],
    [`compile ${SAXPY} --emit elf`, 2, /obj, asm, hsaco, raw or gallium/],
    [`run ${SAXPY}`, 2, /--launch is missing/],
    [`llc ${SAXPY} -stop-after=x`, 1, /'-stop-after' is not supported/],
    ["compile missing.ll", 1, /cannot read 'missing.ll': no such file/],
    [`compile ${SAXPY} -o examples`, 1, /cannot write 'examples': it is a directory/],
  ] as const) {
    const result = skerry(line);
    assert.deepEqual([result.status, result.out], [status, ""], line);
    assert.match(result.err, message);
  }
});

test("an object, its listing and its disassembly are the same code, which runs", () => {
  done(`compile ${SAXPY} -o a.o --report a.json`);
  done("as - -o b.o", done(`compile ${SAXPY}`).out);
  done("dis a.o -o c.s");
  done("as c.s -o c.o");
  assert.deepEqual(code(read("b.o")), code(read("a.o")));
  assert.deepEqual(code(read("c.o")), code(read("a.o")));
  assert.equal(JSON.parse(read("a.json").toString()).functions[0].codeBytes, code(read("a.o")).length);
  done(`compile ${SAXPY} -o a.hsaco`);
  assert.ok(readElf(read("a.hsaco")).shared);
  for (const input of ["c.s", "a.hsaco", SAXPY, `${SAXPY} --interpret`])
    assert.match(done(`run ${input} ${LAUNCH}`).out, RESULT);
});

test("the assembler finds included files, and shows warnings", () => {
  write("examples/end.inc", '.warning "included"\ns_endpgm\n');
  const source = '.include "end.inc"\n';
  const { bytes, err } = done("as - --cpu fiji -Iexamples -o -", source);
  assert.equal(code(bytes).toString("hex"), "000081bf");
  assert.match(err, /^examples.end\.inc:1:\d+: warning: included/);
  assert.match(skerry("as - --cpu fiji -o -", source).err, /^<stdin>:1:\d+: error: .*end\.inc/);
  assert.match(done("dis - --raw --cpu fiji", code(bytes)).out, /s_endpgm/);
});

test("an error has its place and a caret, and leaves the earlier output", () => {
  write("bad.ll", read(SAXPY).toString().replace("%first, %item", "%first, %nowhere"));
  write("kept.o", "earlier");
  const before = readdirSync(folder);
  const { status, err } = skerry("compile bad.ll -o kept.o");
  assert.equal(status, 1);
  assert.match(err, /^bad\.ll:9:\d+: error: .*nowhere.*\n  %i = add .*\n +\^\n$/);
  assert.equal(skerry(`compile ${SAXPY} -o kept.o --report no/such/folder.json`).status, 1);
  assert.equal(read("kept.o").toString(), "earlier");
  assert.deepEqual(readdirSync(folder), before);
});

test("output goes through a link, not over it", () => {
  symlinkSync("behind.s", join(folder, "link.s"));
  done(`compile ${SAXPY} -o link.s`);
  assert.ok(lstatSync(join(folder, "link.s")).isSymbolicLink());
  assert.match(read("behind.s").toString(), /s_endpgm/);
});

test("--json prints an entry for each launch, whatever goes wrong", () => {
  const [launch] = JSON.parse(read("examples/saxpy.launch.json").toString()).launches;
  write("two.json", JSON.stringify({ launches: [{ ...launch, kernel: "saxby" }, launch] }));
  const outcomes = (input: string) => {
    const { status, out } = skerry("run - --launch two.json --json", input);
    return [status, ...JSON.parse(out).launches.map((each: { ok: boolean }) => each.ok)];
  };
  assert.deepEqual(outcomes(read(SAXPY).toString()), [1, false, true]);
  assert.deepEqual(outcomes("define"), [1, false, false]);
});

test("llc's command line", () => {
  const source = read(SAXPY).toString();
  write("k.ll", Buffer.from(`\ufeff${source.replaceAll("\n", "\r\n")}`, "utf16le"));
  write("flags.txt", "--mcpu 'GFX900'\n-filetype=obj -enable-misched=false -misched ilpmax");
  done("llc @flags.txt -O=2 k.ll");
  assert.deepEqual(code(read("k.o")), code(node(["bin/skerry-llc.js", "-filetype", "obj"], source).bytes));

  assert.match(done("llc -mattr=+xnack -mattr -xnack", source).out, /gfx900:xnack-/);
  assert.match(done("llc -amdhsa-code-object-version=4", source).out, /code_object_version 4/);
  assert.match(done("llc -denormal-fp-math-f32=preserve-sign", source).out, /float_denorm_mode_32 0/);
  assert.match(done("llc -show-mc-encoding", source).out, /v_fma_f32.*encoding: \[/);
  assert.match(done("llc -fp-contract=off", source).out, /v_mul_f32.*v_add_f32/s);
  const old = done("llc -mtriple=r600-- -mcpu=SI", source);
  assert.match(old.out, /buffer_store_dword/);
  assert.match(old.err, /warning: @saxpy was made for gfx900, but is compiled for tahiti/);
});

test("the passes can be shown and timed", () => {
  const { err } = done(`compile ${SAXPY} --verify --dump-passes --time-passes`);
  assert.match(err, /; \*\*\* after lower \*\*\*\n/);
  assert.match(err, /^read +[\d.]+ ms.*^total +[\d.]+ ms +100\.0%$/ms);
});

test("the library is the same compiler, by import and by require", () => {
  const use = `process.stdout.write(skerry.compile(fs.readFileSync("${SAXPY}")).bytes)`;
  const expected = done(`compile ${SAXPY} --emit obj`).bytes;
  const imports = 'import * as skerry from "skerry"; import fs from "node:fs";';
  assert.deepEqual(node(["--input-type=module", "-e", imports + use]).bytes, expected);
  assert.deepEqual(node(["-e", `const skerry = require("skerry"); ${use}`]).bytes, expected);
});

test("many files compile each by itself, alike on any number of threads, and a bad one stops no other", () => {
  const saxpy = read("examples/saxpy.ll").toString();
  write("examples/other.ll", saxpy.replace("@saxpy", "@other"));
  write("saxpy.ll", saxpy);
  write("wrong.ll", "define void @f() { frobnicate }");
  const alone = skerry("compile examples/other.ll --emit obj").bytes;
  for (const threads of [1, 2]) {
    const inputs = "wrong.ll examples/saxpy.ll missing.ll saxpy.ll examples/other.ll";
    const { status, err } = skerry(`compile ${inputs} --out-dir out${threads} -j ${threads} --report all.json`);
    assert.equal(status, 1);
    assert.match(err, /^wrong\.ll:1:20: error/m);
    assert.match(err, /cannot read 'missing\.ll'/);
    assert.match(err, /2 of 5 files failed\n$/);
    assert.deepEqual(read(`out${threads}/examples/other.o`), alone);
    assert.deepEqual(
      JSON.parse(read("all.json").toString()).map(({ output, functions }) => [output, functions[0].name]),
      [
        [`out${threads}/examples/saxpy.o`, "saxpy"],
        [`out${threads}/saxpy.o`, "saxpy"],
        [`out${threads}/examples/other.o`, "other"],
      ],
    );
  }
  assert.match(skerry("compile saxpy.ll saxpy.bc --out-dir out").err, /would both become 'out\/saxpy\.o'/);
});
