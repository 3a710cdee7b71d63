/** The interpreter and the emulators share the texture unit, so it is held to values that follow from its rules. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { texelFormats } from "../../src/launch/shader/texel-format.ts";
import { f32FromBits, f32ToBits } from "../../src/support/float.ts";
import { floats, interpreted, range } from "./harness.ts";

/** The four channels of the first pixel. An operand that is a list has a value for each pixel of one quad. */
function fetch(name, operands, texture, sampler = {}, dmask = 15) {
  const parameters = operands.map((_, index) => `float %a${index}`).join();
  const source = `define amdgpu_ps void @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, ${parameters}) {
    %v = call <4 x float> @llvm.amdgcn.image.${name}(i32 ${dmask}, ${parameters}, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
    ${range(4, (i) => `%v${i} = extractelement <4 x float> %v, i32 ${i}`).join("\n")}
    call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v0, float %v1, float %v2, float %v3, i1 1, i1 1)
    ret void
  }`;
  const args = [texture, { sampler: "point", ...sampler }, ...operands.map((data) => ({ lanes: "f32", data }))];
  return floats(interpreted(source, [{ shader: "main", pixels: [2, 2], args }])[0].exports.get("color0").bytes).slice(
    0,
    4,
  );
}

const grey = (data, description) => ({ texture: { buffer: "f32", data }, format: "r32float", ...description });
const red = (...request: Parameters<typeof fetch>) => fetch(...request)[0];
const SQUARE = grey([0, 8, 16, 40], { size: [2, 2] });
const LEVELS = grey([...range(16, () => 1), 2, 2, 2, 2, 4], { size: [4, 4], levels: 3 });

test("each wrap mode picks its texel", () => {
  const row = grey([1, 2, 3], { size: [3] });
  const along = (wrap, border) => range(9, (i) => red("sample.lz.1d", [(i - 2.5) / 3], row, { wrap, border })).join("");
  assert.equal(along("repeat"), "123123123");
  assert.equal(along("mirror"), "321123321");
  assert.equal(along("clamp"), "111123333");
  assert.equal(along("mirrorOnce"), "321123333");
  assert.equal(along("border"), "000123000");
  assert.equal(along("mirrorOnceBorder", "white"), "321123111");
});

test("a bilinear filter weighs four texels, and a gather lists them", () => {
  const linear = { sampler: "linear", wrap: "clamp" };
  assert.deepEqual(fetch("sample.lz.2d", [0.5, 0.5], SQUARE, linear), [16, 0, 0, 1]);
  assert.equal(red("sample.lz.2d", [0.375, 0.625], SQUARE, linear), 0.25 * 2 + 0.75 * 22);
  assert.equal(red("sample.lz.2d", [0, 0.25], SQUARE, { sampler: "linear" }), 4);
  assert.equal(red("sample.lz.2d", [1.5, 1], SQUARE, { ...linear, normalized: false }), 24);
  assert.deepEqual(fetch("gather4.lz.2d", [0.5, 0.5], SQUARE, {}, 1), [16, 40, 8, 0]);
  assert.equal(red("sample.lz.3d", [0.5, 0.5, 0.625], grey([0, 8], { size: [1, 1, 2] }), linear), 6);
});

test("the level follows from the quad's derivatives, the bias and the clamps", () => {
  const across = (step) => [[0, step, 0, step], 0];
  assert.deepEqual(
    [0.25, 0.5, 1, 8].map((step) => red("sample.2d", across(step), LEVELS)),
    [1, 2, 4, 4],
  );
  assert.equal(red("sample.2d", [0, [0, 0, 0.5, 0.5]], LEVELS), 2);
  assert.equal(red("sample.b.2d", [1, ...across(0.5)], LEVELS), 4);
  assert.equal(red("sample.cl.2d", [...across(0.25), 1], LEVELS), 2);
  assert.equal(red("sample.d.2d", [0.3, 0.4, 0, 0, 0, 0], LEVELS), 2);
  assert.equal(red("sample.l.2d", [0, 0, 1.25], LEVELS, { mipFilter: "linear" }), 2.5);
  assert.equal(red("sample.l.2d", [0, 0, 2], LEVELS, { mipFilter: "none" }), 1);
  assert.equal(red("sample.2d", across(1), LEVELS, { maxLod: 1 }), 2);
  assert.equal(red("sample.2d", across(1), LEVELS, { lodBias: -1 }), 2);
  assert.deepEqual(fetch("getlod.2d", across(4), LEVELS).slice(0, 2), [2, 4]);
});

test("a comparison comes before the filter", () => {
  assert.equal(red("sample.c.lz.2d", [16, 0.5, 0.5], SQUARE, { sampler: "linear" }), 0.5);
  assert.equal(red("sample.c.lz.2d", [16, 0.5, 0.5], SQUARE, { sampler: "linear", compare: "less" }), 0.25);
});

test("layers and faces are rounded and clamped, never filtered", () => {
  const layers = grey(range(12), { size: [1, 1], dimension: "2darray", layers: 12 });
  assert.deepEqual(
    [-1, 2.6, 99].map((layer) => red("sample.lz.2darray", [0, 0, layer], layers, { sampler: "linear" })),
    [0, 3, 11],
  );
  const cubes = grey(range(48), { size: [2, 2], dimension: "cube", layers: 12 });
  assert.equal(red("sample.lz.cube", [1.75, 1.25, 8 + 2], cubes), 4 * (6 + 2) + 1);
});

test("formats expand as their names say", () => {
  const texel = (format, buffer, data, swizzle = "rgba") =>
    fetch("sample.lz.1d", [0], { texture: { buffer, data }, format, size: [1], swizzle });
  assert.deepEqual(texel("rgba8unorm", "u8", [0, 51, 255, 0], "bg1r"), [1, Math.fround(0.2), 1, 0]);
  assert.deepEqual(texel("rg8snorm", "i8", [-128, 127]), [-1, 1, 0, 1]);
  assert.deepEqual(texel("rg16sscaled", "i16", [-300, 7]), [-300, 7, 0, 1]);
  assert.deepEqual(texel("rg16float", "f16", [1.5, -2]), [1.5, -2, 0, 1]);
  assert.deepEqual(texel("rgb10a2uscaled", "u32", 5 + (6 << 10) + (7 << 20) + (1 << 30)), [5, 6, 7, 1]);
  assert.deepEqual(texel("rg11b10float", "u32", (15 << 6) + (16 << 17) + (14 << 27)), [1, 2, 0.5, 1]);
  assert.deepEqual(texel("r5g6b5unorm", "u16", 0x07e0), [0, 1, 0, 1]);
  assert.deepEqual(
    texel("rgba8srgb", "u8", [188, 0, 255, 51]).map((value) => Number(value).toFixed(3)),
    ["0.503", "0.000", "1.000", "0.200"],
  );
});

test("every format stores what it loaded, and saturates", () => {
  for (const format of texelFormats()) {
    const [original, copy] = [Uint8Array.from(range(16, (i) => 0x21 + i)), new Uint8Array(16)];
    format.write(new DataView(copy.buffer), 0, format.read(new DataView(original.buffer), 0));
    assert.deepEqual(copy.subarray(0, format.bytes), original.subarray(0, format.bytes), format.name);
    if (!format.name.endsWith("norm")) continue;
    format.write(new DataView(copy.buffer), 0, [f32ToBits(7)]);
    assert.equal(f32FromBits(format.read(new DataView(copy.buffer), 0)[0]), 1, format.name);
  }
});
