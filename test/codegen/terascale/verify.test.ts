import assert from "node:assert/strict";
import { test } from "node:test";
import { assignRegisters } from "../../../src/codegen/terascale/assign.ts";
import { bundle } from "../../../src/codegen/terascale/bundle.ts";
import { coalesce } from "../../../src/codegen/terascale/coalesce.ts";
import { removeDeadCode } from "../../../src/codegen/terascale/dead-code.ts";
import { Kind, MachineFunction, Trait, UNREAD } from "../../../src/codegen/terascale/machine.ts";
import { select } from "../../../src/codegen/terascale/select/index.ts";
import { spill } from "../../../src/codegen/terascale/spill.ts";
import { watchAllocation } from "../../../src/codegen/terascale/verify/allocation.ts";
import { verifyMachineFunction } from "../../../src/codegen/terascale/verify/form.ts";
import { insertWaits } from "../../../src/codegen/terascale/waits.ts";
import { AluOp } from "../../../src/isa/terascale/alu-op.ts";
import { isGpr, Select, selectOf } from "../../../src/isa/terascale/source.ts";
import { readModule } from "../../../src/llvm/read.ts";
import { prepareFunction, prepareModule } from "../../../src/passes/pipeline.ts";
import { structurise } from "../../../src/passes/structurise.ts";
import { resolveTarget } from "../../../src/target/target.ts";
import { lines } from "./harness.ts";

const COUNT = 12;

/** Three arguments' words change places round a loop, and are all needed after it. */
const ROTATION = `target triple = "r600--"
define amdgpu_ps void @main(<4 x i32> inreg %a0, <4 x i32> inreg %a1, <4 x i32> inreg %a2) {
entry:
  ${lines(COUNT, (i) => `%w${i} = extractelement <4 x i32> %a${i >> 2}, i32 ${i & 3}`)}
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ${lines(COUNT, (i) => `%v${i} = phi i32 [ %w${i}, %entry ], [ %v${(i + 1) % COUNT}, %loop ]`)}
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %w0
  br i1 %more, label %loop, label %done
done:
  %h0 = add i32 %w4, %w8
  ${lines(COUNT, (i) => `%m${i} = add i32 %h${i}, 31\n%h${i + 1} = xor i32 %m${i}, %v${i}`)}
  %half = insertelement <4 x i32> zeroinitializer, i32 %h${COUNT}, i32 0
  %row = insertelement <4 x i32> %half, i32 %m1, i32 1
  %color = bitcast <4 x i32> %row to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %color, i32 0, i32 0)
  ret void
}`;

function allocated(cpu: string, words: number, change = (_fn) => {}) {
  const module = readModule(ROTATION, { file: "test.ll" });
  const options = { target: resolveTarget({ cpu }), optimise: true };
  prepareModule(module, options);
  const ir = module.functions.find(({ name }) => name === "main")!;
  prepareFunction(ir, options);
  const steps = structurise(ir);
  const fn = new MachineFunction(ir, options.target, { registers: 100, words, frameWords: 0 });
  select(fn, steps);
  removeDeadCode(fn);
  change(fn);
  const check = watchAllocation(fn);
  for (const pass of [spill, coalesce, insertWaits, bundle, assignRegisters]) pass(fn);
  return { fn, check };
}

const nodesOf = (fn) => fn.blocks.flatMap((block) => block.nodes());
const spills = (fn, kind) => nodesOf(fn).filter((node) => node.kind === kind && (node.traits & Trait.Spill) !== 0);
const remove = (fn, node) => fn.blocks.find((block) => block.nodes().includes(node)).remove(node);
const lastXor = (fn) => nodesOf(fn).findLast(({ op }) => op === AluOp.XOR_INT);
const copyInLoop = (fn) =>
  fn.blocks.flatMap((block) => (block.loopDepth > 0 ? block.nodes() : [])).findLast(({ op }) => op === AluOp.MOV);

test("the allocation checker passes cycles of copies and spills, and inputs stay until they are stored", () => {
  for (const cpu of ["r600", "rv770", "cypress", "cayman"]) {
    allocated(cpu, Infinity).check();
    const { fn, check } = allocated(cpu, 8);
    assert.ok(fn.spills > 0);
    check();
  }
});

test("a variable that is left undefined and never read does not cut short one that it is merged with", () => {
  const undefineBeforeCopies = (fn) => {
    const block = fn.blocks.at(-1);
    for (const node of block.nodes().filter(({ traits }) => (traits & Trait.Copy) !== 0))
      block.insert(fn.newDefinition(fn.operands[node.results]), node);
  };
  allocated("cypress", Infinity, undefineBeforeCopies).check();
});

const BROKEN_ALLOCATIONS: [string, number, (fn) => unknown, RegExp][] = [
  ["a lost copy", Infinity, (fn) => remove(fn, copyInLoop(fn)), /must hold/],
  ["a lost node", Infinity, (fn) => remove(fn, lastXor(fn)), /lost/],
  ["a node in too early a group", Infinity, (fn) => lastXor(fn).time--, /must hold|twice/],
  ["a result that is not written", Infinity, (fn) => (fn.fields[lastXor(fn).results] = UNREAD), /must hold/],
  [
    "two live values in one register",
    Infinity,
    (fn) => fn.registerOf.forEach((register, i) => fn.packOf(i) === null && register > 0 && (fn.registerOf[i] = 1)),
    /must hold|twice/,
  ],
  [
    "a clause temporary that outlives its clause",
    Infinity,
    (fn) => (fn.registerOf[fn.operands[nodesOf(fn).find(({ op }) => op === AluOp.ADD_INT).results]] = 127),
    /must hold|may not be/,
  ],
  [
    "the wrong channel of PV",
    Infinity,
    (fn) => {
      const { sources } = lastXor(fn);
      const at = isGpr(fn.fields[sources]) ? sources + 1 : sources;
      assert.equal(selectOf(fn.fields[at]), Select.PreviousVector);
      fn.fields[at] ^= 1 << 10;
    },
    /PV\.. must hold/,
  ],
  ["a lost store", 8, (fn) => remove(fn, spills(fn, Kind.Control).at(-1)), /scratch\[\d+\]\.. must hold/],
  ["a reload from another element", 8, (fn) => (spills(fn, Kind.Fetch).at(-1).fetch.arrayBase ^= 1), /scratch/],
];

for (const [name, words, spoil, message] of BROKEN_ALLOCATIONS) {
  test(`the allocation checker finds ${name}`, () => {
    const { fn, check } = allocated("cypress", words);
    spoil(fn);
    assert.throws(check, message);
  });
}

const BROKEN_FORMS: [string, (fn) => unknown, RegExp][] = [
  ["a broken list", (fn) => (lastXor(fn).previous = null), /list/],
  ["a missing source", (fn) => lastXor(fn).end--, /XOR_INT has 1 sources/],
  [
    "a branch with no predicate",
    (fn) =>
      remove(
        fn,
        nodesOf(fn).find(({ kind }) => kind === Kind.Predicate),
      ),
    /predicate/,
  ],
  ["a slot that is not the node's", (fn) => (lastXor(fn).slots = 31), /slots/],
  [
    "a pack with a channel twice",
    (fn) => (fn.channels[fn.packs[1].members[0]] = fn.channels[fn.packs[1].members[1]]),
    /shares/,
  ],
];

for (const [name, spoil, message] of BROKEN_FORMS) {
  test(`the machine verifier finds ${name}`, () => {
    const { fn } = allocated("cypress", Infinity);
    verifyMachineFunction(fn);
    spoil(fn);
    assert.throws(() => verifyMachineFunction(fn), message);
  });
}
