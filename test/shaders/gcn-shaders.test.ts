/** Whole GCN shaders, as a driver would write them, give on the emulator what they give on the interpreter. */
import assert from "node:assert/strict";
import { agree, floats, input, noise, noiseTexture, range, testCompilers, words } from "./harness.ts";

/** Odd, so that there are helpers, and more than one wavefront. */
const PIXELS = [11, 7];
const COUNT = 77;
const UV = { corners: "f32", data: [0.1, -0.2, 2.3, 0.4, -0.3, 1.9] };
const TEXTURE = noiseTexture({ size: [16, 16], levels: 5 });
const SAMPLER = { sampler: "linear", mipFilter: "linear", wrap: ["repeat", "mirror"] };

function table(descriptors, addressHigh = "0xffff8000") {
  const placed = Object.entries(descriptors).map(([at, is]) => ({ at: Number(at), is }));
  return { buffer: "u8", length: 4096, descriptors: placed, ...(addressHigh && { addressHigh }) };
}

/** `inputs` replace the rasteriser's, by number. */
function pixelLaunch(descriptors, inputs = {}, rest = {}) {
  const scalars = [descriptors, { value: "f32", data: 0.5 }, { system: "primitiveMask" }];
  const args = [...scalars, ...range(16, (index) => inputs[index] ?? null)];
  return { shader: "main", pixels: PIXELS, args, attributes: [UV, { flat: "u32", data: 4 }], ...rest };
}

function withoutDpp(source) {
  const swizzle = (_, quad) => `ds.swizzle(i32 %si, i32 ${0x8000 + Number(quad)})`;
  return source.replace(/update\.dpp\.i32\(i32 poison, i32 %si, i32 (\d+).*/g, swizzle);
}

for (const cpu of ["tahiti", "gfx900"]) {
  testCompilers(`${cpu}: a textured pixel shader with an alpha test`, (compiler) => {
    const tint = { view: { buffer: "f32", data: [0, 0, 0, 0, 1.75] } };
    const launch = pixelLaunch(table({ 0: TEXTURE, 48: SAMPLER, 64: tint }));
    const hopeless = { ...launch, args: launch.args.with(1, { value: "f32", data: 2 }) };
    const [{ exports, discarded }, none] = agree(compiler, input("ps-tex-alphatest"), [launch, hopeless], { cpu });
    assert.equal(none.discarded.length, COUNT);
    assert.ok(discarded.length > 10 && discarded.length < COUNT - 10);
    assert.equal(exports.get("color0").bits, 16);
    assert.deepEqual(
      [...exports.get("color0").channels],
      range(COUNT, (pixel) => (discarded.includes(pixel) ? 0 : 15)),
    );
  });

  testCompilers(`${cpu}: helpers and demoted pixels feed derivatives, and touch no memory`, (compiler) => {
    const source = input("ps-deriv-demote-store");
    const covered = range(COUNT, (pixel) => Number(pixel % 5 !== 1));
    const faces = range(COUNT, (pixel) => Number(pixel % 3 !== 2));
    // Each pixel stores at the count that it drew. gfx6 needs that aligned, so there only the first is in range.
    const counter = { view: { shared: "counter" }, records: cpu === "tahiti" ? 9 : 100 };
    const descriptors = table({ 0: TEXTURE, 48: SAMPLER, 64: counter });
    const launch = pixelLaunch(descriptors, { 12: { lanes: "u32", data: faces } }, { covered });
    const file = {
      buffers: { counter: { buffer: "u32", data: range(32, (i) => (i === 1 ? 8 : 0)) } },
      launches: [launch],
    };
    const [{ buffers, discarded }] = agree(compiler, cpu === "tahiti" ? withoutDpp(source) : source, file, { cpu });
    const [, count, stored] = words(buffers.get("counter"));
    assert.equal(count, 8 + covered.filter(Boolean).length);
    assert.notEqual(stored, 0);
    assert.deepEqual(
      discarded,
      range(COUNT).filter((pixel) => covered[pixel] && !faces[pixel]),
    );
  });
}

for (const stage of ["vs", "cs"]) {
  testCompilers(`${stage}: a shader has scratch memory`, (compiler) => {
    const source = `define amdgpu_${stage} float @main(float inreg %scale, i32 %index) {
      %array = alloca [80 x float], addrspace(5)
      %own = getelementptr float, ptr addrspace(5) %array, i32 %index
      %number = uitofp i32 %index to float
      store volatile float %number, ptr addrspace(5) %own
      %back = load volatile float, ptr addrspace(5) %own
      %scaled = fmul float %back, %scale
      ret float %scaled
    }`;
    const launch = {
      shader: "main",
      count: 70,
      args: [{ value: "f32", data: 3 }, { system: "index" }],
      returns: { vgprs: 1 },
    };
    for (const options of [{ cpu: "tahiti" }, { cpu: "gfx900" }, { cpu: "fiji", triple: "amdgcn--" }]) {
      assert.deepEqual(
        floats(agree(compiler, source, [launch], options)[0].returned),
        range(70, (index) => 3 * index),
      );
    }
  });
}

testCompilers("a shader part returns registers", (compiler) => {
  const launch = pixelLaunch(
    table({}),
    { 14: { lanes: "f32", data: range(COUNT) } },
    { returns: { sgprs: 1, vgprs: 2 } },
  );
  const [{ returned }] = agree(compiler, input("ps-main-part-returns-regs"), [launch], { cpu: "gfx900" });
  const [alpha, s, coverage] = floats(returned).slice(3 * 38);
  assert.deepEqual([alpha, coverage], [0.5, 38]);
  assert.ok(Math.abs(s - 1) < 1e-6, "the middle pixel lies halfway between two corners");
});

testCompilers("a shader with no inputs kills every pixel", (compiler) => {
  const [{ discarded }] = agree(compiler, input("ps-no-inputs"), [{ shader: "main", pixels: PIXELS }], {
    cpu: "gfx900",
  });
  assert.deepEqual(discarded, range(COUNT));
});

for (const space of [6, 4]) {
  testCompilers(`each lane has its own descriptor, from address space ${space}`, (compiler, name) => {
    const source = input("ps-nonuniform-descriptor").replaceAll("addrspace(6)", `addrspace(${space})`);
    const green = { texture: { buffer: "u8", data: [0, 255, 0, 255] }, format: "rgba8unorm", size: [1, 1] };
    const other = noiseTexture({ size: [8, 4], levels: 3 }, 2);
    const descriptors = table({ 0: TEXTURE, 48: SAMPLER, 96: green, 128: other }, space === 6 ? "0xffff8000" : null);
    const launch = pixelLaunch(descriptors, {
      13: { lanes: "u32", data: range(COUNT, (pixel) => [0, 3, 4][pixel % 3]) },
    });
    const check = () => agree(compiler, source, [launch], { cpu: "gfx900" });
    // llc takes every 32-bit pointer to be uniform, and loads the first lane's descriptor for all.
    if (name === "llc" && space === 6) return assert.throws(check, /main on gfx900/);
    const [{ exports }] = check();
    assert.deepEqual(floats(exports.get("color0").bytes).slice(4, 8), [0, 1, 0, 1]);
  });
}

for (const options of [{ cpu: "tahiti" }, { cpu: "gfx900" }, { cpu: "gfx900", triple: "amdgcn-amd-amdpal" }]) {
  testCompilers(`${Object.values(options).join(" ")}: a vertex shader fetches and transforms`, (compiler) => {
    // Small integers, so that it does not matter whether the sums are fused.
    const vertices = { view: { buffer: "f32", data: noise(8 * 71, 3) }, stride: 32, format: "rgba32float" };
    const matrix = noise(20, 4);
    const descriptors = table({ 0: vertices, 16: { view: { buffer: "f32", data: matrix } } });
    const zero = { lanes: "u32", data: 0 };
    const instances = { lanes: "u32", data: range(70, (vertex) => vertex % 22) };
    const args = [descriptors, { value: "i32", data: 2 }, { system: "index" }, zero, zero, instances];
    const [{ exports }] = agree(compiler, input("vs-mvp"), [{ shader: "main", count: 70, args }], options);
    const position = floats(exports.get("position0").bytes);
    const first = vertices.view.data.slice(16, 22);
    assert.equal(
      position[0],
      range(4).reduce((sum, i) => sum + matrix[i] * first[i], matrix[0]),
    );
    assert.equal(position[4 * 69], matrix[69 % 22], "a vertex beyond the buffer is zeros");
    assert.deepEqual(floats(exports.get("param0").bytes).slice(0, 4), [first[4], first[5], 0, 0]);
  });
}
