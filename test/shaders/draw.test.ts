/** `skerry draw`, from its arguments to its PNG. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { encode } from "fast-png";
import { command } from "../../src/cli/commands/draw.ts";
import { readPng } from "../../src/cli/png.ts";
import { scratchFolder } from "../object/llvm.ts";

const folder = scratchFolder();

function draw(line) {
  const output = join(folder, "out.png");
  assert.equal(command.run([...line.split(" "), "-o", output]), 0);
  return readPng(readFileSync(output));
}

function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

test("the example is the same picture on both families", () => {
  const floor = (family, how) =>
    draw(`examples/floor.${family}.ll ${how} --texture examples/tiles.png --mipmaps --size 32x21`);
  const { width, height, pixels: expected } = floor("gcn", "--interpret");
  assert.deepEqual([width, height, expected[3], expected[4 * (10 * 32 + 16) + 3]], [32, 21, 0, 255]);
  assert.ok(new Set(new Uint32Array(expected.buffer)).size > 200);
  for (const [family, cpu] of [
    ["r600", "rv770"],
    ["r600", "cayman"],
    ["gcn", "tahiti"],
    ["gcn", "gfx900"],
  ]) {
    const { pixels } = floor(family, `--cpu ${cpu}`);
    const worst = Math.max(...pixels.map((byte, at) => Math.abs(byte - expected[at])));
    assert.ok(worst <= 1, `${cpu} is off by ${worst}`);
  }
});

const TINTED = `target triple = "r600--"
  define amdgpu_ps void @main(<4 x float> inreg %place) {
    %texel = call <4 x float> @llvm.r600.tex(<4 x float> %place, i32 0, i32 0, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)
    %tint = load <4 x float>, ptr addrspace(8) null
    %colour = fmul <4 x float> %texel, %tint
    call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
    ret void
  }`;

test("each kind of PNG comes through a shader as it is", () => {
  const copy = (image) => {
    const texture = file("in.png", encode({ width: 1, height: 2, ...image }));
    return [
      ...draw(`${file("tinted.ll", TINTED)} --cpu rv770 --texture ${texture} --size 1x2 --constants 1,1,0,1`).pixels,
    ];
  };
  assert.deepEqual(copy({ channels: 4, data: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8) }), [1, 2, 0, 4, 5, 6, 0, 8]);
  assert.deepEqual(
    copy({ channels: 2, depth: 16, data: Uint16Array.of(514, 65535, 0, 257) }),
    [2, 2, 0, 255, 0, 0, 0, 1],
  );
  assert.deepEqual(
    copy({ channels: 1, depth: 2, data: Uint8Array.of(0x40, 0xc0) }),
    [85, 85, 0, 255, 255, 255, 0, 255],
  );
  const palette = [
    [9, 8, 7],
    [6, 5, 4],
  ];
  assert.deepEqual(
    copy({ channels: 1, depth: 1, palette, data: Uint8Array.of(0x80, 0) }),
    [6, 5, 0, 255, 9, 8, 0, 255],
  );
});

test("a launch file can stand in for the options, and mistakes are named", () => {
  const shader = `${file("tinted.ll", TINTED)} --cpu cayman`;
  const launch = {
    shader: "main",
    pixels: [2, 1],
    covered: [0, 1],
    attributes: [{ flat: "f32", data: 0 }],
    constantBuffers: { 0: { buffer: "f32", data: [1, 1, 1, 1] } },
    textures: { 16: { texture: { buffer: "f32", data: 0.2 }, format: "r32float", size: [1] } },
    samplers: { 0: { sampler: "point" } },
  };
  const launchFile = file("launch.json", JSON.stringify({ launches: [launch] }));
  assert.deepEqual([...draw(`${shader} --launch ${launchFile}`).pixels], [0, 0, 0, 0, 51, 0, 0, 255]);
  assert.throws(() => draw(`${shader} --launch ${launchFile} --size 2x2`), /--size does not go with --launch/);
  assert.throws(() => draw(`${shader} --size 0x4`), /--size takes WIDTHxHEIGHT/);
  assert.throws(() => draw(`${shader} --constants 1,1,1,1`), /nothing is bound to texture 16/);
  assert.throws(() => draw(`${shader} --texture ${launchFile}`), /not a PNG file/);
  const cut = file("cut.png", readFileSync("examples/tiles.png").subarray(0, 100));
  assert.throws(() => draw(`${shader} --texture ${cut}`), /the PNG file is damaged/);
});
