import assert from "node:assert/strict";
import { test } from "node:test";
import { LaunchAbi } from "../../src/launch/abi.ts";
import { workGroups } from "../../src/launch/grid.ts";
import { highWord, Memory } from "../../src/launch/memory.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { resultsToJson } from "../../src/launch/result-json.ts";
import { type Dispatch, type KernelFacts, runLaunches } from "../../src/launch/run.ts";

function dispatchOf(abi: LaunchAbi, launch: object, facts: Partial<KernelFacts> = {}) {
  let dispatch: Dispatch | undefined;
  const launches = readLaunches({ launches: [{ kernel: "k", ...launch }] });
  const [result] = runLaunches(launches, abi === LaunchAbi.R600 ? 32 : 64, (host) => {
    dispatch = host.dispatch({ abi, staticLocalBytes: 20, ...facts });
    return { instructions: 7 };
  });
  return { dispatch: dispatch!, result };
}

const SHAPE = { global: [8, 6], local: [4, 2], offset: [100, 200] };
const ARGS = [{ value: "u8", data: 9 }, { value: "i64", data: 5 }, { local: 8 }];
const wordsOf = ({ kernarg }: Dispatch, start: number, count: number) => [
  ...kernarg.words.subarray(start / 4, start / 4 + count),
];

test("r600 has the grid sizes in front, aligns arguments from byte 36, and the dimensions and offsets behind", () => {
  const { dispatch } = dispatchOf(LaunchAbi.R600, { ...SHAPE, args: ARGS });
  assert.deepEqual(wordsOf(dispatch, 0, 18), [2, 3, 1, 8, 6, 1, 4, 2, 1, 9, 0, 5, 0, 128, 2, 100, 200, 0]);
  assert.equal(dispatch.localBytes, 136);
});

test("mesa3d has nothing in front, and its sizes in the dispatch packet", () => {
  const { dispatch } = dispatchOf(LaunchAbi.Mesa, { ...SHAPE, args: ARGS });
  assert.deepEqual(wordsOf(dispatch, 0, 9), [9, 0, 5, 0, 128, 2, 100, 200, 0]);
  assert.deepEqual([...dispatch.packet.words.subarray(1, 6)], [0x20004, 1, 8, 6, 1]);
});

test("amdhsa's hidden arguments follow the code object version", () => {
  const old = dispatchOf(LaunchAbi.HsaV4, { ...SHAPE, args: ARGS }).dispatch;
  assert.deepEqual(wordsOf(old, 24, 6), [100, 0, 200, 0, 0, 0]);
  const { dispatch } = dispatchOf(LaunchAbi.HsaV5, { ...SHAPE, global: [9, 6], args: ARGS });
  assert.deepEqual(wordsOf(dispatch, 24, 17), [2, 3, 1, 0x20004, 0x10001, 0, 0, 0, 0, 0, 100, 0, 200, 0, 0, 0, 2]);
  assert.deepEqual(
    [...workGroups(dispatch.grid)].slice(0, 3).map(({ items }) => items),
    [8, 8, 2],
  );
});

test("without a local size the runner picks one that divides the grid and suits the kernel", () => {
  assert.deepEqual(dispatchOf(LaunchAbi.Mesa, { global: [1000, 6] }).dispatch.grid.local, [250, 1, 1]);
  assert.deepEqual(
    dispatchOf(LaunchAbi.Mesa, { global: [10, 9] }, { maxWorkGroupSize: 32 }).dispatch.grid.local,
    [10, 3, 1],
  );
});

test("a launch that does not fit its kernel fails by place", () => {
  const errorOf = (launch: object, facts: Partial<KernelFacts>) => {
    const { result } = dispatchOf(LaunchAbi.Mesa, { global: [8], ...launch }, facts);
    return result.ok ? "" : result.error;
  };
  assert.match(errorOf({ local: [3] }, {}), /^launches\[0\]\.local: does not divide/);
  assert.match(errorOf({ local: [4] }, { requiredWorkGroupSize: [8, 1, 1] }), /requires work-groups of 8 x 1 x 1/);
  assert.match(errorOf({ args: ARGS }, { parameters: [] }), /there are 3, but k takes 0/);
  assert.match(errorOf({ args: [ARGS[1]] }, { parameters: [{ offset: 0, size: 4 }] }), /args\[0\]: takes 8 bytes/);
});

test("results have the documented JSON form", () => {
  const { result } = dispatchOf(LaunchAbi.HsaV5, {
    global: [1],
    args: [{ buffer: "u8", data: [1, 2, 3] }, { buffer: null }],
  });
  assert.deepEqual(resultsToJson([result]), {
    launches: [{ name: "k", ok: true, args: [{ base64: "AQID" }, null], stats: { instructions: 7 } }],
  });
});

for (const bits of [32, 64] as const) {
  test(`with ${bits}-bit addresses a fault says which buffer was missed, and by how much`, () => {
    const memory = new Memory(bits);
    const first = memory.allocate("args[0]", 10);
    const table = memory.allocate("@table", 16, { readOnly: true });
    memory.store32(first.base + 6, -2);
    assert.equal(memory.load16(first.base + 6), 0xfffe);
    assert.throws(
      () => memory.load32(first.base + 8),
      /a read of 4 bytes .* ends 2 bytes past the end of args\[0\] \(10 bytes\)/,
    );
    assert.throws(() => memory.load8(table.base - 1), /starts 1 byte before @table/);
    assert.throws(() => memory.store8(table.base, 0), /@table, which is read-only/);
    assert.throws(() => memory.load8(0), /null pointer/);
  });
}

test("a buffer straddles a multiple of 4 GiB, so that a lost carry faults", () => {
  const memory = new Memory(64);
  const { base } = memory.allocate("args[0]", 1024, { straddle: true });
  assert.equal(base % 256, 0);
  assert.equal(highWord(base + 256), highWord(base) + 1);
  assert.throws(() => memory.load8(base + 256 - 2 ** 32), /far from every buffer/);
});
