import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { disassemble } from "../../src/assembly/disassemble.ts";
import { AluOp } from "../../src/isa/terascale/alu-op.ts";
import { endProgram, vertexRead } from "../../src/isa/terascale/build.ts";
import { CfKind, CfOp } from "../../src/isa/terascale/cf-table.ts";
import { decoderFor, wordsOf } from "../../src/isa/terascale/decode.ts";
import { encodeCf, encodeFetch, encodeGroup, literalSlots } from "../../src/isa/terascale/encode.ts";
import { FetchOp } from "../../src/isa/terascale/fetch-table.ts";
import { maximumOf } from "../../src/isa/terascale/formats.ts";
import { checkGroup, GroupFault } from "../../src/isa/terascale/group-rules.ts";
import { teraScaleIsa } from "../../src/isa/terascale/isa.ts";
import { printAlu, printCf, printFetch } from "../../src/isa/terascale/print-instruction.ts";
import { printProgram } from "../../src/isa/terascale/print.ts";
import { AluGroup, AluInstruction, CfInstruction, FetchInstruction } from "../../src/isa/terascale/program.ts";
import { gpr, literal } from "../../src/isa/terascale/source.ts";
import { checkKernel } from "../../src/emulate/terascale/check.ts";
import { Kernel } from "../../src/emulate/terascale/kernel.ts";
import { runObject } from "../../src/emulate/run.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { findSection } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { Random } from "../../src/support/random.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { needs, tool } from "../object/llvm.ts";
import { codeOf, hoistClauses, objectOf, range } from "./harness.ts";

const CHIPS = ["rv670", "rv770", "cypress", "cayman"];
const isaOf = (cpu: string) => teraScaleIsa(resolveTarget({ cpu }).generation);
const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const present = <T>(rows: readonly (T | null)[]) => rows.filter((row) => row !== null);

function randomness(seed: number) {
  const words = new Int32Array(1 << 16);
  new Random(seed).fill(words);
  let next = 0;
  return (limit: number) => (words[next++ & 0xffff] >>> 0) % limit;
}

for (const cpu of CHIPS) {
  const isa = isaOf(cpu);
  const decoder = decoderFor(isa);

  test(`${cpu}: every row, with random fields, comes back from bytes and from text`, () => {
    const below = randomness(1);
    const lines: string[] = [];
    const words: number[] = [];
    const scramble = (instruction: object, format) => {
      for (const field of format.fields) if (below(3) > 0) instruction[field.key] = below(maximumOf(field) + 1);
    };
    const valid = (rows: readonly unknown[]) => range(64).filter((op) => rows[op] !== null);

    for (const row of present(isa.cf)) {
      for (const ratOp of row.kind === CfKind.Rat ? valid(isa.rat) : [0, 0, 0, 0]) {
        const instruction = new CfInstruction(row.op);
        scramble(instruction, isa.cfFormats[row.kind]);
        instruction.ratOp = ratOp;
        const encoded = new Int32Array(2);
        encodeCf(isa, instruction, encoded, 0);
        assert.deepEqual(decoder.controlFlow(encoded, 0), instruction);
        lines.push(printCf(isa, instruction));
        words.push(...encoded);
      }
    }
    for (const row of present(isa.fetch)) {
      for (const shareOp of row.op === FetchOp.GDS ? valid(isa.share) : [0, 0, 0, 0]) {
        const fetch = new FetchInstruction(row.op);
        scramble(fetch, isa.fetchFormats[row.kind]);
        if (row.op === FetchOp.GDS) fetch.shareOp = shareOp;
        const encoded = new Int32Array(4);
        encodeFetch(isa, fetch, encoded, 0);
        assert.deepEqual(decoder.fetch(encoded, 0), fetch);
        lines.push(printFetch(isa, fetch));
        words.push(...encoded);
      }
    }
    for (const row of present(isa.alu)) {
      for (const ldsOp of row.op === AluOp.LDS_IDX_OP ? valid(isa.share) : [0, 0, 0, 0]) {
        const format = isa.aluFormatOf(row);
        const any = (bits) => below(bits.mask + 1);
        const source = (bits, absolute) =>
          (below(2) === 0 ? any(bits) : (any(bits) & ~511) | (bits.mask && 219 + below(37))) | (any(absolute) << 13);
        const alu = new AluInstruction(
          row.op,
          any(format.dstGpr),
          below(4),
          source(format.src0, format.abs0),
          source(format.src1, format.abs1),
          any(format.src2),
        );
        for (const flag of ["dstRelative", "clamp", "updateExecMask", "updatePredicate", "fogMerge"])
          alu[flag] = any(format[flag]) === 1;
        if (row.sources < 3) alu.write = below(2) === 1;
        Object.assign(alu, {
          ldsOp,
          outputModifier: any(format.outputModifier),
          indexMode: below(7),
          bankSwizzle: below(6),
        });
        Object.assign(alu, { predicate: [0, 2, 3][below(3)], ldsOffset: below(2 ** format.ldsOffset.length) });
        const group = new AluGroup([alu], range(2 * literalSlots([alu])));
        const encoded = new Int32Array(2 * group.slotCount);
        encodeGroup(isa, group, encoded, 0);
        assert.deepEqual(decoder.group(encoded, 0, encoded.length), group);
        lines.push(`${printAlu(isa, alu, true)} UNCHECKED`, ...["0, 1", "2, 3"].slice(0, group.slotCount - 1));
        words.push(...encoded);
      }
    }
    assert.deepEqual([...wordsOf(codeOf(cpu, lines.join("\n")))], words);
  });

  test(`${cpu}: damaged programs still come back from text`, () => {
    const below = randomness(2);
    const sample = codeOf(
      cpu,
      hoistClauses(`ALU { ADD T1.X, T0.Y, 2.5; SETE * T1.Y, 1.0, KC0[1].W; NOP * } KC0[CB0:0-16]
      top: TEX { VTX_READ_32 T1.X, T1.X, 8, #1; TEX_SAMPLE T2.XYZW, T1.XYZW }
      JUMP @top
      CF_END`),
    );
    for (const round of range(80)) {
      const code = sample.slice(0, sample.length - below(2) * below(20));
      for (const _ of range(1 + (round & 3))) code[below(code.length)] ^= 1 << below(8);
      assert.equal(
        hex(
          codeOf(cpu, round & 4 ? disassemble(code, resolveTarget({ cpu }), { raw: true }) : printProgram(isa, code)),
        ),
        hex(code),
      );
    }
  });
}

/** One clause, and the end. */
function programOf(
  isa: ReturnType<typeof isaOf>,
  clause: CfInstruction,
  write: (words: Int32Array, at: number) => number,
) {
  const words = new Int32Array(32);
  clause.address = 2;
  encodeCf(isa, endProgram(isa), words, encodeCf(isa, clause, words, 0));
  return new Uint8Array(words.buffer, 0, 4 * write(words, 4));
}

test("the group rules and the emulator's checks agree on random groups", () => {
  const below = randomness(3);
  const target = resolveTarget({ cpu: "cypress" });
  const isa = isaOf("cypress");
  const emulatorAccepts = (instructions: AluInstruction[]) => {
    const group = new AluGroup(instructions, range(2 * literalSlots(instructions)));
    const clause = Object.assign(new CfInstruction(CfOp.ALU), { mode0: 1, count: group.slotCount - 1 });
    const code = programOf(isa, clause, (words, at) => encodeGroup(isa, group, words, at));
    let accepted = true;
    const options = { lenient: true, onWarning: () => (accepted = false) };
    checkKernel(new Kernel("k", target, code, { gprs: 8, stackEntries: 0, ldsBytes: 0, scratchWords: 0 }, options));
    return accepted;
  };
  const source = () => (below(5) > 0 ? gpr(below(5), below(3) >> 1) : [128, 129, 130, literal(0)][below(4)]);
  const counts = { legal: 0, illegal: 0 };
  for (const _ of range(80)) {
    const slots = [0, null, 2, below(2) === 0 ? 3 : null, 0].map((channel) => {
      if (channel === null) return null;
      return below(2) === 0
        ? new AluInstruction(AluOp.ADD, 7, channel, source(), source())
        : new AluInstruction(AluOp.MULADD, 7, channel, source(), source(), source());
    });
    const instructions = present(slots);
    if (checkGroup(isa, slots) === GroupFault.None) {
      counts.legal++;
      assert.ok(emulatorAccepts(instructions));
      continue;
    }
    counts.illegal++;
    for (const choice of range(instructions.length === 3 ? 144 : 0)) {
      [choice % 6, Math.floor(choice / 6) % 6, Math.floor(choice / 36)].forEach(
        (swizzle, at) => (instructions[at].bankSwizzle = swizzle),
      );
      assert.ok(!emulatorAccepts(instructions));
    }
  }
  assert.ok(counts.legal > 15 && counts.illegal > 15, JSON.stringify(counts));
});

test("a 32-bit global load has llc's bytes on barts and on cayman", () => {
  const expected = { barts: "4001051005f05f130000080000000000", cayman: "4001050005f05f130000000000000000" };
  for (const [cpu, bytes] of Object.entries(expected)) {
    const isa = isaOf(cpu);
    const fetch = vertexRead(isa, 4, 5, 5, 1);
    const code = programOf(isa, new CfInstruction(CfOp.TEX), (words, at) => encodeFetch(isa, fetch, words, at));
    assert.equal(hex(code.subarray(16)), bytes);
    assert.match(
      printProgram(isa, code, { showEncoding: true }),
      /VTX_READ_32 T5\.X, T5\.X, 0, #1 +; encoding: \[0x40,0x01,0x05,/,
    );
  }
});

test("the assembler chooses bank swizzles and literals, and counts clauses", () => {
  const code = codeOf(
    "rv770",
    hoistClauses("ALU { ADD T0.X, T1.X, 2.5; MUL T0.Y, T2.X, 2.5; RECIP_IEEE * T0.W, -4.0 }\nCF_END"),
  );
  assert.deepEqual(
    printProgram(isaOf("rv770"), code)
      .trim()
      .split(/\s*\n\s*/),
    [
      "ALU 3, @2, KC0[], KC1[]",
      "CF_END",
      "ALU clause starting at 2:",
      "ADD   T0.X, T1.X, literal.x",
      "MUL   T0.Y, T2.X, literal.x, BS:VEC_120/SCL_212",
      "RECIP_IEEE * T0.W, literal.y",
      "1075838976(2.500000e+00), -1065353216(-4.000000e+00)",
    ],
  );
});

test("the assembler says what is wrong, and where", () => {
  const rows: [string, string, RegExp][] = [
    ["cypress", "MULADD T0.X, T1.X, T2.X, T3.X\nMOV * T0.Y, T4.X", /:2:1: error: illegal group: no bank swizzle fits/],
    [
      "cypress",
      "ADD T0.X, T1.X, T2.X\nMOV * T0.Y, T2.X BS:VEC_201\nADD T0.X, T1.X, T2.X BS:VEC_012\nMOV * T0.Y, T3.X BS:VEC_012",
      /:4:1: .*no bank swizzle/,
    ],
    ["cypress", "SIN T0.X, T0.X\nCOS * T0.Y, T0.X", /need the same slot/],
    ["cypress", "MOV T0.Y, 0\nMOV * T0.X, 0", /order of their slots/],
    ["cayman", "MULLO_INT * T0.X, T0.X, T0.Y", /spans several slots/],
    ["cayman", "MOV * T0.X, PS", /no PS/],
    ["cypress", "MULADD T0.X, 2, 3, 4\nADD * T0.Y, 5, 6", /only four literals/],
    ["cypress", "MULADD * T0.X, KC0[0].X, KC0[1].X, KC0[2].X", /two pairs of constants/],
    ["cypress", "MULADD * T0.X, |T0.X|, T0.X, T0.X", /:1:16: .*no absolute value/],
    ["cypress", "MOV * T128.X, 0", /from 0 to 127/],
    ["cypress", "MOV T0.X, 0", /group.*\*/],
    ["cypress", "MOV * T0.X, literal.z\n1, 2\nCF_END", /literals/],
    ["cypress", "1, 2", /no group/],
    ["cayman", "RECIP_UINT * T0.X, T0.X", /Cayman has no RECIP_UINT/],
    ["redwood", "FMA * T0.X, T0.X, T0.X, T0.X", /redwood has no FMA/],
    ["cypress", "MULAD * T0.X, 0", /did you mean 'MULADD'/],
    ["cypress", "JUMP @nowhere", /nowhere/],
    ["cypress", "JUMP @0 POP:8", /POP must be from 0 to 7/],
    ["cypress", "TEX @f\nf: VTX_READ_32 T0.X, T0.X, 0, #1", /aligned to 16 bytes/],
    ["cypress", `ALU @a\na: ${"NOP *\n".repeat(129)}`, /129 slots/],
    ["cypress", "CF_END\nALU clause starting at 0:", /slot 1/],
  ];
  for (const [cpu, text, message] of rows) assert.throws(() => codeOf(cpu, text), message, text);
});

const KERNEL = `
@shared = addrspace(3) global [64 x i32] undef
@table = addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define amdgpu_kernel void @first(ptr addrspace(1) %out, float %f) {
  %a = call float @llvm.fabs.f32(float %f)
  %s = call float @llvm.sin.f32(float %a)
  %m = fmul float %s, -2.0
  store float %m, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @second(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, i8 %b) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %v = load <4 x i32>, ptr addrspace(1) %in
  %x = extractelement <4 x i32> %v, i32 %id
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %x, ptr addrspace(3) %mine
  call void @llvm.r600.group.barrier()
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %join ]
  %y = load i32, ptr addrspace(3) @shared
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %k
  %z = load i32, ptr addrspace(4) %at
  %more = icmp sgt i32 %z, %y
  br i1 %more, label %then, label %join
then:
  store i8 %b, ptr addrspace(1) %out
  br label %join
join:
  %next = mul i32 %k, 33333
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store <4 x i32> %v, ptr addrspace(1) %out
  ret void
}`;

const SHADER = `
define amdgpu_ps void @shade(<4 x float> inreg %a, <4 x float> inreg %b) {
  %t = call <4 x float> @llvm.r600.tex(<4 x float> %a, i32 0, i32 0, i32 0, i32 3, i32 2, i32 1, i32 1, i32 0, i32 1)
  %m = fmul <4 x float> %t, %b
  %s = fadd <4 x float> %m, <float 1.0, float 2.5, float 0.5, float -3.0>
  call void @llvm.r600.store.swizzle(<4 x float> %s, i32 0, i32 0)
  ret void
}`;

for (const [cpu, source] of [
  ["r600", SHADER],
  ["rv770", SHADER],
  ["barts", KERNEL],
  ["cayman", KERNEL],
]) {
  test(`${cpu}: llc's spelling and encodings are ours`, needs("llc-22"), () => {
    const llc = (...flags: string[]) => tool("llc-22", ["-mtriple=r600--", `-mcpu=${cpu}`, ...flags], source);
    const object = llc("-filetype=obj");
    const text = (bytes: Uint8Array) => hex(findSection(readElf(bytes), ".text")!.bytes);
    const listing = disassemble(object, resolveTarget({ cpu }));
    assert.equal(text(objectOf(cpu, listing)), text(object));

    const theirs = llc("-show-mc-encoding").toString();
    // llc does not print an export's type and base.
    // Between functions it pads with a GCN instruction, where we put zeros.
    if (source === KERNEL)
      assert.equal(text(objectOf(cpu, theirs)), text(object).replaceAll("000080bf000080bf", "0".repeat(16)));
    const instructions = (lines: string) =>
      [...lines.matchAll(/^\s*(\S.*?),?\s*; encoding: \[(0x.*)\]/gm)]
        .map(
          ([, spelling, bytes]) =>
            `${spelling
              .replace(/\s+/g, " ")
              .replace(/, BS/, " BS")
              .replace(/^EXPORT.*/, "EXPORT")} ${bytes}`,
        )
        .filter((line) => !line.startsWith("@"));
    const file = readElf(object);
    const ours = file.symbols
      .filter((symbol) => source.includes(`void @${symbol.name}(`))
      .map(({ value, size }) =>
        printProgram(isaOf(cpu), findSection(file, ".text")!.bytes.subarray(value, value + size), {
          showEncoding: true,
        }),
      );
    const known = new Set(instructions(ours.join("")));
    assert.ok(known.size > 8);
    assert.deepEqual(
      instructions(theirs).filter((line) => !known.has(line)),
      [],
    );
  });
}

test("the example in the manual runs, and disassembles with labels and without counts", () => {
  const manual = readFileSync(new URL("../../docs/terascale.md", import.meta.url), "utf8");
  const [program, alu] = [...manual.matchAll(/```asm\n(.*?)```/gs)].map((match) => match[1]);
  const object = objectOf("cypress", program);
  const args = [
    { buffer: "f32", length: 3 },
    { buffer: "f32", data: [1, 2, 3] },
  ];
  const [result] = runObject(
    object,
    readLaunches({ launches: [{ kernel: "scale", global: [3], args }] }, { file: "launch" }),
  );
  assert.ok(result.ok);
  assert.deepEqual([...new Float32Array(result.args[0]!.slice().buffer)], [2.5, 5, 7.5]);
  assert.match(disassemble(object, resolveTarget({ cpu: "cypress" })), /ALU @(\S+), KC0\[CB0:0-16\].*\n\1:\s+LSHL/s);
  assert.equal(codeOf("cypress", alu).length, 8 * 7);
});
