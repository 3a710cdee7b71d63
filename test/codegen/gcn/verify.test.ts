import { findLiveness } from "../../../src/codegen/gcn/liveness.ts";
import { assignWholeWave } from "../../../src/codegen/gcn/whole-wave-registers.ts";
import assert from "node:assert/strict";
import { test } from "node:test";
import { allocateRegisters } from "../../../src/codegen/gcn/allocate/index.ts";
import { removeDeadCode } from "../../../src/codegen/gcn/dead-code.ts";
import { Bank, isVirtual, MachineFunction, Role } from "../../../src/codegen/gcn/machine.ts";
import { select } from "../../../src/codegen/gcn/select/index.ts";
import { watchAllocation } from "../../../src/codegen/gcn/verify/allocation.ts";
import { verifyCode } from "../../../src/codegen/gcn/verify/code.ts";
import { verifyMachineFunction } from "../../../src/codegen/gcn/verify/form.ts";
import { separateWholeWave } from "../../../src/codegen/gcn/whole-wave.ts";
import { Operand } from "../../../src/isa/gcn/instruction.ts";
import { readModule } from "../../../src/llvm/read.ts";
import { prepareFunction, prepareModule } from "../../../src/passes/pipeline.ts";
import { resolveTarget } from "../../../src/target/target.ts";
import { kernel, repeat } from "./harness.ts";

/** Values of both banks that change places round a divergent loop, and are all needed after it. */
function rotation(count: number) {
  const each = (line) => ["v", "s"].map((bank) => repeat(count, (i) => line(bank, i))).join("\n");
  return kernel(
    `${each((b, i) => `%${b}p${i} = getelementptr i32, G ${b === "v" ? "%ip" : "%in"}, i32 ${i}\n%${b}a${i} = load i32, G %${b}p${i}`)}
    br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    ${each((b, i) => `%${b}${i} = phi i32 [ %${b}a${i}, %entry ], [ %${b}${(i + 1) % count}, %loop ]`)}
    %next = add i32 %i, 1
    %more = icmp ult i32 %i, %x
    br i1 %more, label %loop, label %done
  done:
    %h0 = add i32 %t, 0
    ${repeat(2 * count, (i) => `%m${i} = mul i32 %h${i}, 31\n%h${i + 1} = xor i32 %m${i}, %${"vs"[i % 2]}${i >> 1}`)}
    store i32 %h${2 * count}, G %op
    ret void`,
    { attributes: '"amdgpu-num-vgpr"="24" "amdgpu-num-sgpr"="24"' },
  );
}

const WHOLE_WAVE = kernel(`%a = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %b = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a, i32 273, i32 15, i32 15, i1 false)
  %c = add i32 %a, %b
  %d = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %c)
  store i32 %d, G %op
  ret void`);

function selected(source: string, cpu = "gfx900") {
  const module = readModule(source, { file: "test.ll" });
  const options = { target: resolveTarget({ cpu }), optimise: true };
  prepareModule(module, options);
  const ir = module.functions.find(({ name }) => name === "k")!;
  prepareFunction(ir, options);
  const fn = new MachineFunction(ir, options.target, () => assert.fail());
  separateWholeWave(fn);
  select(fn);
  removeDeadCode(fn);
  return fn;
}

const instructionsOf = (fn: MachineFunction) => fn.blocks.flatMap(({ body }) => body);
const named = (list, name: string) => list.filter(({ opcode }) => opcode.name === name);
const remove = (fn: MachineFunction, gone) => {
  for (const block of fn.blocks) block.body = block.body.filter((each) => !gone.includes(each));
};

/** Allocates, lets `spoil` change the result given the instructions that were added, and checks it. */
function allocate(source: string, spoil, cpu?: string) {
  const fn = selected(source, cpu);
  assignWholeWave(fn);
  findLiveness(fn);
  const before = new Set(instructionsOf(fn));
  const check = watchAllocation(fn, "rest");
  allocateRegisters(fn, () => {
    spoil(
      fn,
      instructionsOf(fn).filter((each) => !before.has(each)),
    );
    check();
  });
  return fn;
}

const BROKEN_ALLOCATIONS: [string, number, (fn, added) => unknown, RegExp][] = [
  ["a source in the wrong register", 4, (fn) => named(instructionsOf(fn), "v_xor_b32").at(-1).src1++, /must hold/],
  ["a lost exchange", 4, (fn, added) => remove(fn, named(added, "v_swap_b32").slice(0, 1)), /must hold/],
  ["a lost store", 26, (fn, added) => remove(fn, named(added, "buffer_store_dword").slice(0, 1)), /of the frame must/],
  ["a reload from another slot", 26, (_, added) => (named(added, "buffer_load_dword").at(-1).immediate ^= 4), /frame/],
  ["a spill to the wrong lane", 26, (_, added) => named(added, "v_writelane_b32")[0].src1++, /lane \d+ of v\d+ must/],
  [
    "spilled SGPRs in a VGPR that holds words",
    26,
    (_, added) => {
      for (const each of named(added, "v_writelane_b32")) each.dst = Operand.Vgpr0;
      for (const each of named(added, "v_readlane_b32")) each.src0 = Operand.Vgpr0;
    },
    /v0 is written in every lane/,
  ],
  ["a copy into EXEC", 4, (_, added) => (named(added, "s_mov_b32")[0].dst = Operand.Exec), /exec must hold/],
  ["a lost instruction", 4, (fn) => remove(fn, named(instructionsOf(fn), "global_store_dword")), /lost|moved/],
];

test("the allocation checker passes copies in cycles, through lanes and through memory", () => {
  for (const cpu of ["tahiti", "gfx900", "gfx1100"]) {
    const fn = allocate(rotation(26), () => {}, cpu);
    assert.ok(fn.scalarSpills > 0 && fn.vectorSpills > 0);
  }
});

for (const [name, count, spoil, message] of BROKEN_ALLOCATIONS) {
  test(`the allocation checker finds ${name}`, () => assert.throws(() => allocate(rotation(count), spoil), message));
}

test("the allocation checker finds an edge's copies that reach the lanes of the other edge", () => {
  const source = kernel(`%y = mul i32 %x, %x
    store volatile i32 %y, G %op
    %odd = trunc i32 %x to i1
    br i1 %odd, label %then, label %join
  then:
    store volatile i32 %y, G %op
    store volatile i32 %x, G %op
    br label %join
  join:
    %a = phi i32 [ %x, %entry ], [ 5, %then ]
    store i32 %a, G %op
    ret void`);
  /** Gives the far edge a copy over `%y`, which only the near one needs. */
  const copyOver = (narrows: string | null) => (fn) => {
    const { body } = fn.blocks[0];
    const at = body.findIndex(({ role }) => role === Role.Edge);
    const { src0: mask, dst: saved } = body[at];
    const y = named(body, "v_mul_lo_u32")[0].dst;
    const copy = fn.instruction("v_mov_b32", y, Operand.Zero);
    const switches = [fn.instruction("s_mov_b64", saved, Operand.Exec)];
    if (narrows === "s_andn2_b64") switches.push(fn.instruction(narrows, Operand.Exec, Operand.Exec, mask));
    else if (narrows !== null) switches[0] = fn.instruction(narrows, saved, mask);
    body.splice(at, 0, ...switches, copy, fn.instruction("s_mov_b64", Operand.Exec, saved));
  };
  allocate(source, copyOver("s_andn2_b64"));
  assert.throws(() => allocate(source, copyOver(null)), /must hold %\d+, but gets 0/);
  assert.throws(() => allocate(source, copyOver("s_and_saveexec_b64")), /must hold %\d+, but gets 0/);
});

test("the allocation checker follows whole-wave values, and keeps other words out of their registers", () => {
  const assign = (spoil) => {
    const fn = selected(WHOLE_WAVE);
    const check = watchAllocation(fn, "whole-wave");
    assignWholeWave(fn);
    spoil(instructionsOf(fn).find(({ dppControl }) => dppControl === 273));
    check();
  };
  assign(() => {});
  assert.throws(() => assign((shift) => (shift.src0 = shift.dst)), /must hold/);
  assert.throws(() => allocate(WHOLE_WAVE, (fn) => fn.wholeWaveRegisters.push(Operand.Vgpr0)), /in every lane/);
});

const virtualXor = (fn) => named(instructionsOf(fn), "v_xor_b32").find(({ src1 }) => isVirtual(src1));

const BROKEN_FORMS: [string, (fn) => unknown, RegExp][] = [
  ["a one-sided edge", (fn) => fn.blocks[1].vector.preds.pop(), /does not know of it|do not match/],
  ["a word with no definition", (fn) => (virtualXor(fn).src1 = fn.newRegister(Bank.Vector, 1)), /before its def/],
  ["a vector word with two", (fn) => (virtualXor(fn).dst = fn.part(virtualXor(fn).src1, 0)), /again/],
  [
    "an operand of the wrong size",
    (fn) => (virtualXor(fn).src1 = fn.join([virtualXor(fn).src1, virtualXor(fn).src1])),
    /2 words/,
  ],
  [
    "an edge with no marker",
    (fn) =>
      remove(
        fn,
        instructionsOf(fn).filter(({ role }) => role === Role.Edge),
      ),
    /marker/,
  ],
];

for (const [name, spoil, message] of BROKEN_FORMS) {
  test(`the machine verifier finds ${name}`, () => {
    const fn = selected(rotation(3));
    verifyMachineFunction(fn);
    spoil(fn);
    assert.throws(() => verifyMachineFunction(fn), message);
  });
}

test("finished code must keep to the constant bus, to alignment and to the registers declared", () => {
  const fn = allocate(rotation(3), () => {});
  const faultOf = (...operands) => {
    fn.blocks.forEach((block, index) => (block.body = index === 0 ? [fn.instruction(...operands)] : []));
    return () => verifyCode(fn);
  };
  faultOf("v_xor_b32", Operand.Vgpr0, 0, Operand.Vgpr0)();
  assert.throws(faultOf("v_xor_b32", Operand.Vgpr0, 0, 1), /more than one scalar/);
  assert.throws(faultOf("s_mov_b64", 1, 2), /misaligned/);
  assert.throws(faultOf("v_mov_b32", Operand.Vgpr0 + fn.vectorRegisters, 0), /not declared/);
});
