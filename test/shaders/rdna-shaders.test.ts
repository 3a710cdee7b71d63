/** Shaders for RDNA give on the emulator what they give on the interpreter. */
import assert from "node:assert/strict";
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

for (const cpu of ["gfx1100", "gfx1201"]) {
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
