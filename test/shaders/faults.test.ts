/** What is wrong in a shader's launch or in its code is named. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble } from "../../src/api/assemble.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { resultsToJson } from "../../src/launch/result-json.ts";
import { run } from "../../src/api/run.ts";
import { faultOf, noiseTexture } from "./harness.ts";

test("a mistake in a shader's launch is named by its place", () => {
  const texture = (description) => ({ args: [noiseTexture({ size: [4, 4], ...description })] });
  const mistakes: [object, RegExp][] = [
    [{ count: 1 }, /needs either "pixels"/],
    [{ global: [1] }, /unknown key "global"/],
    [{ pixels: [16384, 16384] }, /pixels: there are at most/],
    [{ covered: [1] }, /covered: has 1 entries, but there are 4 pixels/],
    [{ args: [{ lanes: "f32", data: [1, 2, 3] }] }, /args\[0\]: has 3 elements; expected 4, or 1/],
    [{ args: [{ local: 4 }] }, /no local arguments/],
    [
      { attributes: [{ corners: "f32", data: [1, 2] }] },
      /attributes\[0\]: expected one to 4 elements for each of three/,
    ],
    [{ args: [{ sampler: "linear", wrap: "wrap" }] }, /args\[0\].wrap: expected one of repeat, mirror/],
    [{ args: [{ view: { buffer: null } }] }, /view: expected a buffer/],
    [{ args: [{ buffer: "u8", length: 1, addressHigh: 0x8000 }] }, /addressHigh: expected a word below/],
    [{ samplers: { first: { sampler: "point" } } }, /the key "first" is not a number from 0 to 31/],
    [texture({ format: "rgba8unrm" }), /format: unknown name "rgba8unrm".*rgba8unorm/],
    [texture({ levels: 4 }), /levels: expected an integer from 1 to 3/],
    [texture({ layers: 2 }), /layers: a 2d texture has none/],
    [texture({ nonResident: [16] }), /nonResident\[0\]: expected an integer from 0 to 15/],
  ];
  for (const [fields, message] of mistakes) {
    assert.throws(() => readLaunches({ launches: [{ shader: "main", pixels: [2, 2], ...fields }] }), { message });
  }
});

test("the interpreter holds a launch to the shader's parameters", () => {
  const source = `define amdgpu_ps void @main(i32 inreg %a, <2 x float> %b) { ret void }`;
  const fault = (fields) => faultOf(source, { shader: "main", pixels: [1, 1], ...fields }, { interpret: true });
  const word = { value: "i32", data: 1 };
  assert.match(fault({}), /args\[0\]: is missing/);
  assert.match(fault({ args: [{ system: "index" }] }), /args\[0\]: the parameter is inreg/);
  assert.match(
    fault({ args: [word, { lanes: "f32", data: 1 }] }),
    /args\[1\]: has 1 words, but the parameter of main has 2/,
  );
  assert.match(fault({ pixels: undefined, count: 1 }), /'main' is a pixel shader, and needs "pixels"/);
  assert.match(
    fault({ args: [noiseTexture({ size: [64, 64] })] }),
    /a texture needs 16384 bytes, but args\[0\] has 2048/,
  );
});

/** A pixel shader with 4 VGPRs, which has the image in s[0:7] and the primitive mask in s8. */
function pixelShader(code, enabled = 2, addressed = enabled) {
  const text = `.section .AMDGPU.config
    .long 0xb028, 0x40, 0x286cc, ${enabled}, 0x286d0, ${addressed}
    .text
    .type main,@function
    main:
    ${code.replaceAll("; ", "\n")}
    s_endpgm`;
  return assemble(text, { cpu: "gfx900", triple: "amdgcn--" }).bytes;
}

const LAUNCH = {
  shader: "main",
  pixels: [1, 1],
  args: [noiseTexture({ size: [4, 4] }), { system: "primitiveMask" }],
  attributes: [{ flat: "f32", data: 2 }],
};
const EXPORT = "exp mrt0 v0, off, v1, off done vm";

test("the GCN emulator faults on a shader that breaks the hardware's rules", () => {
  const broken: [Uint8Array, RegExp][] = [
    [pixelShader("v_interp_mov_f32 v0, p0, attr0.x"), /m0 does not hold the primitive mask/],
    [pixelShader("s_mov_b32 m0, s8; v_interp_mov_f32 v0, p0, attr1.x"), /the launch has no attribute 1/],
    [pixelShader(`${EXPORT}; v_mov_b32 v1, 0`), /v1 is written before s_waitcnt covers the export/],
    [pixelShader(`${EXPORT}; ${EXPORT}`), /an export follows the one that has 'done'/],
    [pixelShader("exp mrt0 v0, off, off, off vm"), /ends without an export that has 'done'/],
    [pixelShader("exp pos0 v0, off, off, off done"), /a pixel shader cannot export there/],
    [pixelShader("image_load v0, v3, s[0:7] dmask:1"), /v4 is beyond the 4 VGPRs/],
    [
      pixelShader("image_load v1, v2, s[0:7] dmask:1; s_nop 0; image_load v2, v0, s[0:7] dmask:1"),
      /v1 is read before s_waitcnt/,
    ],
    [pixelShader(EXPORT, 0x100), /enables no barycentric pair/],
    [pixelShader(EXPORT, 0x810), /POS_W_FLOAT without a perspective pair/],
    [pixelShader(EXPORT, 3, 2), /gives no register/],
  ];
  for (const [object, message] of broken) assert.match(faultOf(object, LAUNCH), message);
});

test("exports are in the JSON results", () => {
  const object = pixelShader(`${EXPORT}; s_waitcnt expcnt(0); v_mov_b32 v1, 0`);
  const [{ shader }] = resultsToJson(run(object, { launches: [LAUNCH] }).launches).launches;
  const base64 = Buffer.from(Float32Array.of(0.5, 0, 0.5, 0).buffer).toString("base64");
  assert.deepEqual(shader, {
    exports: { color0: { bits: 32, base64, channels: { base64: btoa("\x05") } } },
    discarded: [],
  });
});
