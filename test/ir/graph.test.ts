import assert from "node:assert/strict";
import { test } from "node:test";
import { addEdge, type Block, predecessorIndex, removePredecessor } from "../../src/ir/block.ts";
import { Builder } from "../../src/ir/builder.ts";
import { Dominators, sortBlocks } from "../../src/ir/cfg.ts";
import { Convention, Func } from "../../src/ir/module.ts";
import { F32, I32, I64, Types, VOID } from "../../src/ir/types.ts";
import { constantBits } from "../../src/ir/value.ts";
import { randomInts } from "../passes/harness.ts";

function emptyFunction() {
  const signature = { convention: Convention.C, result: VOID, resultFlags: 0, parameters: [], variadic: false };
  return new Func("f", signature, new Types(true));
}

function reachedWithout(entry: Block, barred: Block) {
  const reached = new Set(entry === barred ? [] : [entry]);
  for (const block of reached) for (const succ of block.succs) if (succ !== barred) reached.add(succ);
  return reached;
}

test("a block dominates just those that cannot be reached without it, in irreducible graphs too", () => {
  const kinds = new Set<boolean>();
  for (let seed = 0; seed < 200; seed++) {
    const random = randomInts(seed);
    const fn = emptyFunction();
    const count = 3 + random(12);
    while (fn.blocks.length < count) fn.newBlock();
    for (const from of fn.blocks) {
      for (const to of new Set([1 + random(count - 1), 1 + random(count - 1)])) addEdge(from, fn.blocks[to]);
    }
    sortBlocks(fn);
    const dominators = new Dominators(fn);
    const avoiding = fn.blocks.map((block) => reachedWithout(fn.blocks[0], block));
    const dominates = (above: Block, below: Block) => !avoiding[above.index].has(below);
    for (const a of fn.blocks) {
      for (const b of fn.blocks) {
        assert.equal(dominators.dominates(a.index, b.index), dominates(a, b), `seed ${seed}`);
        const nearest = fn.blocks.findLast((above) => dominates(above, a) && dominates(above, b))!;
        assert.equal(dominators.common(a.index, b.index), nearest.index, `seed ${seed}`);
      }
    }
    const reducible = fn.blocks.every((to) => to.preds.every((from) => from.index < to.index || dominates(to, from)));
    assert.equal(dominators.reducible, reducible, `seed ${seed}`);
    kinds.add(reducible);
  }
  assert.equal(kinds.size, 2);
});

test("phis stay with their edges as two wide joins lose predecessors", () => {
  const random = randomInts(1);
  const fn = emptyFunction();
  const joins = [fn.newBlock(), fn.newBlock()];
  const sources = Array.from({ length: 80 }, () => fn.newBlock());
  for (const source of sources) addEdge(source, joins[0]);
  for (const source of sources.toReversed()) addEdge(source, joins[1]);
  const numbersOf = (join: Block) => join.preds.map((pred) => fn.i32(pred.index));
  for (const join of joins) new Builder(fn, join).phi(I32, numbersOf(join));
  while (sources.length > 0) {
    const [gone] = sources.splice(random(sources.length), 1);
    for (const join of joins) {
      removePredecessor(join, gone);
      assert.equal(join.preds.length, sources.length);
      for (const source of sources) assert.equal(join.phis[0].args[predecessorIndex(join, source)].imm, source.index);
    }
  }
});

test("a function has one value for each constant, however it is asked for", () => {
  const fn = emptyFunction();
  const types = [fn.types.int(7), I32, F32, fn.types.int(40), I64, fn.types.int(128)];
  const numbers = Array.from({ length: 130 }, (_, bit) => [1n << BigInt(bit), -BigInt(bit)]).flat();
  for (const type of types) {
    const made = new Map(numbers.map((number) => [BigInt.asUintN(type.bits, number), fn.bigConstant(type, number)]));
    for (const [bits, value] of made) {
      assert.equal(constantBits(value), bits);
      assert.equal(value.type, type);
      assert.equal(fn.bigConstant(type, bits), value);
    }
    assert.equal(fn.constant(type, -5), fn.bigConstant(type, -5n));
    assert.notEqual(fn.undef(type), fn.constant(type, 0));
  }
});
