/** Shaders for RDNA give on the emulator what they give on the interpreter. */
import { compile } from "../../src/api/compile.ts";
import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble } from "../../src/assembly/assemble.ts";
import { SourceText } from "../../src/support/diagnostics.ts";
import { resolveTarget } from "../../src/target/target.ts";
import {
  faultOf,
  input,
  interpreted,
  MESA,
  noise,
  noiseTexture,
  outcomes,
  range,
  testCompilers,
  words,
} from "./harness.ts";

const UV = { corners: "f32", data: [0.1, -0.2, 2.3, 0.4, -0.3, 1.9] };
const TEXTURE = noiseTexture({ size: [16, 16], levels: 5 });
const SAMPLER = { sampler: "linear", mipFilter: "linear", wrap: ["repeat", "mirror"] };

/** But for the arguments, in which the interpreter has GCN's descriptors. */
function agree(compiler, source, launches, options) {
  const [expected] = interpreted(source, launches, options);
  const [actual] = outcomes(compiler(source, options), launches, options);
  assert.deepEqual({ ...actual, args: null }, { ...expected, args: null });
  return [expected];
}

function table(descriptors) {
  const placed = Object.entries(descriptors).map(([at, is]) => ({ at: Number(at), is }));
  return { buffer: "u8", length: 4096, descriptors: placed, addressHigh: "0xffff8000" };
}

function pixelLaunch(resource, inputs = {}, rest = {}) {
  const scalars = [
    table({ 0: TEXTURE, 48: SAMPLER, 64: resource }),
    { value: "f32", data: 0.5 },
    { system: "primitiveMask" },
  ];
  const args = [...scalars, ...range(16, (index) => inputs[index] ?? null)];
  return { shader: "main", pixels: [11, 7], args, attributes: [UV, { flat: "u32", data: 4 }], ...rest };
}

const TINTED = pixelLaunch({ view: { buffer: "f32", data: [0, 0, 0, 0, 1.75] } });

for (const cpu of ["gfx1010", "gfx1030"]) {
  testCompilers(`${cpu}: a textured pixel shader with an alpha test`, (compiler) => {
    const [{ discarded }] = agree(compiler, input("ps-tex-alphatest"), [TINTED], { cpu });
    assert.ok(discarded.length > 10 && discarded.length < 67);
  });
}

for (const cpu of ["gfx1100", "gfx1150", "gfx1201"]) {
  testCompilers(`${cpu}: the same, with parameter loads and packed halves`, (compiler) => {
    const [expected] = interpreted(input("ps-tex-alphatest"), [TINTED]);
    const [actual] = outcomes(compiler(input("ps-tex-alphatest-gfx11"), { cpu }), [TINTED], { cpu });
    assert.deepEqual(actual.discarded, expected.discarded);
    // Two channels of 32 bits take the place of four of 16.
    const packed = words(actual.exports.get("color0").bytes).filter((_, index) => index % 4 < 2);
    assert.deepEqual(packed, words(expected.exports.get("color0").bytes));
  });
}

testCompilers("gfx1100: an interpolation must wait for its parameter", (compiler) => {
  const options = { cpu: "gfx1100", triple: MESA };
  const listing = new TextDecoder().decode(compiler(input("ps-tex-alphatest-gfx11"), { ...options, emit: "asm" }));
  const faultAfter = (pattern, replacement) =>
    faultOf(assemble(new SourceText("ps.s", listing.replace(pattern, replacement)), resolveTarget(options)), TINTED);
  const unwaited = /wait_exp:\d|s_waitcnt expcnt\(\d\)/g;
  assert.match(
    faultAfter(unwaited, (wait) => (wait[0] === "s" ? "" : "wait_exp:7")),
    /is read before .*expcnt/,
  );
  const overtaking = "v_mov_b32 $1, 0\nlds_param_load $1, attr0.x wait_vdst:1\n$&";
  assert.match(faultAfter(/lds_param_load (v\d+)/, overtaking), /wait_vdst may be at most 0/);
});

testCompilers("gfx1030: helpers and demoted pixels feed derivatives, and touch no memory", (compiler) => {
  const covered = range(77, (pixel) => Number(pixel % 5 !== 1));
  const faces = { lanes: "u32", data: range(77, (pixel) => Number(pixel % 3 !== 2)) };
  const launch = pixelLaunch({ view: { shared: "counter" }, records: 8 }, { 12: faces }, { covered });
  const file = {
    buffers: { counter: { buffer: "u32", data: range(32, (i) => (i === 1 ? 8 : 0)) } },
    launches: [launch],
  };
  agree(compiler, input("ps-deriv-demote-store"), file, { cpu: "gfx1030" });
});

testCompilers("gfx1030: a vertex shader fetches and transforms", (compiler) => {
  const vertices = { view: { buffer: "f32", data: noise(8 * 71, 3) }, stride: 32, format: "rgba32float" };
  const descriptors = table({ 0: vertices, 16: { view: { buffer: "f32", data: noise(20, 4) } } });
  const zero = { lanes: "u32", data: 0 };
  const args = [descriptors, { value: "i32", data: 2 }, { system: "index" }, zero, zero, zero];
  agree(compiler, input("vs-mvp"), [{ shader: "main", count: 70, args }], { cpu: "gfx1030" });
});

testCompilers("gfx1150: exports are made at a raised priority, which drops after them", (compiler) => {
  const options = { cpu: "gfx1150", triple: MESA };
  const listing = new TextDecoder().decode(compiler(input("ps-tex-alphatest-gfx11"), { ...options, emit: "asm" }));
  const faultWithout = (pattern) =>
    faultOf(assemble(new SourceText("ps.s", listing.replace(pattern, "")), resolveTarget(options)), TINTED);
  assert.match(faultWithout(/s_setprio 2/g), /an export needs s_setprio 2/);
  assert.match(faultWithout(/s_setprio 0/g), /must be followed by s_setprio 0/);
  assert.match(faultWithout(/s_nop 0/g), /2 wait states/);
});

/** Each pixel exports the lanes that run with it. */
const BALLOT = `define amdgpu_ps void @main(<2 x float> %ij) {
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %pair = bitcast i64 %mask to <2 x float>
  %low = extractelement <2 x float> %pair, i32 0
  %high = extractelement <2 x float> %pair, i32 1
  call void @llvm.amdgcn.exp.f32(i32 0, i32 3, float %low, float %high, float poison, float poison, i1 true, i1 true)
  ret void
}`;
const PAL = "amdgcn-amd-amdpal";
const PAL_3 = `!amdgpu.pal.metadata.msgpack = !{!0}\n!0 = !{!"\\81\\AEamdpal.version\\92\\03\\00"}`;

function lanesOf(program, options = {}) {
  const [{ exports }] = outcomes(program, [{ shader: "main", pixels: [8, 8], args: [null] }], options);
  const [low, high] = words(exports.get("color0").bytes);
  return (low.toString(2) + high.toString(2)).replaceAll("0", "").length;
}

testCompilers("a shader runs in the wave size that PAL's registers give, or else the features", (compiler) => {
  for (const lanes of [32, 64]) {
    const options = { cpu: "gfx1030", features: `+wavefrontsize${lanes}` };
    assert.equal(lanesOf(compiler(BALLOT, { ...options, triple: PAL })), lanes);
    assert.equal(lanesOf(compiler(BALLOT, options), options), lanes);
    assert.equal(lanesOf(compiler(`${BALLOT}\n${PAL_3}`, { ...options, triple: PAL }), options), lanes);
  }
});

test("the wave size reaches the emulator and the interpreter from PAL's named fields and from the IR", () => {
  const wide = BALLOT.replace("%ij) {", '%ij) "target-features"="+wavefrontsize64" {');
  assert.equal(lanesOf(compile(`${wide}\n${PAL_3}`, { cpu: "gfx1100", triple: PAL }).bytes), 64);
  for (const interpret of [false, true]) assert.equal(lanesOf(wide, { cpu: "gfx1100", triple: MESA, interpret }), 64);
});

testCompilers("gfx1100: a textured pixel shader in waves of 64", (compiler) => {
  const options = { cpu: "gfx1100", features: "+wavefrontsize64" };
  const [expected] = interpreted(input("ps-tex-alphatest"), [TINTED]);
  const [actual] = outcomes(compiler(input("ps-tex-alphatest-gfx11"), options), [TINTED], options);
  assert.deepEqual(actual.discarded, expected.discarded);
});

test("an image address is scattered where that spares copies, into no more parts than the chip takes", () => {
  const listing = (cpu, name, order) => {
    const parameters = range(order.length, (i) => `float %a${i}`);
    const source = `define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, ${parameters.join()}) {
      %v = call float @llvm.amdgcn.image.sample.${name}(i32 1, ${order.map((i) => parameters[i]).join()}, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
      ret float %v
    }`;
    return compile(source, { cpu, triple: MESA, emit: "asm", verify: true }).text;
  };
  const backward = [5, 4, 3, 2, 1, 0];
  assert.match(listing("gfx1010", "l.2d", [2, 0, 1]), /image_sample_l v\d+, \[v2, v0, v1\]/);
  assert.match(listing("gfx1030", "l.2d", [0, 1, 2]), /image_sample_l v\d+, v\[0:2\]/);
  assert.match(listing("gfx1010", "d.2d", backward), /image_sample_d v\d+, v\[\d+:\d+\]/);
  assert.match(listing("gfx1030", "d.2d", backward), /\[v5, v4, v3, v2, v1, v0\]/);
  assert.match(listing("gfx1100", "d.2d", backward), /\[v5, v4, v3, v2, v\[\d+:\d+\]\]/);
  assert.doesNotMatch(listing("gfx1030", "d.2d", backward), /v_mov/);
});

test("a shader is given only the local memory that it uses", () => {
  const source = `@table = addrspace(3) global [300 x i32] poison
    define amdgpu_ps float @ps(float %a) {\n ret float %a\n }
    define amdgpu_cs void @cs(i32 %a) {\n store volatile i32 %a, ptr addrspace(3) @table\n ret void\n }`;
  const { functions } = compile(source, { cpu: "gfx1030", triple: PAL }).report;
  assert.deepEqual(
    functions.map(({ ldsBytes }) => ldsBytes),
    [0, 1200],
  );
});

test("gfx1201: a compute shader asks for its work-group's ids", () => {
  const source = `define amdgpu_cs float @main() {
    %z = call i32 @llvm.amdgcn.workgroup.id.z()
    %r = uitofp i32 %z to float
    ret float %r
  }`;
  const idBits = (cpu) => (compile(source, { cpu, triple: PAL }).report.functions[0].config.COMPUTE_PGM_RSRC2 >> 7) & 7;
  assert.deepEqual(["gfx1100", "gfx1201"].map(idBits), [0, 7]);
});
