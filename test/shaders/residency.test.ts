/** TFE and LWE: the registers that a fetch may leave unwritten start as garbage, so the compiler must zero them. */
import assert from "node:assert/strict";
import { assemble } from "../../src/api/assemble.ts";
import { agree, input, interpreted, MESA, noiseTexture, outcomes, range, testCompilers, words } from "./harness.ts";

const SPARSE = noiseTexture({ size: [2, 2], nonResident: [1, 2] });
const CENTRES = [
  { lanes: "f32", data: [0.25, 0.75, 0.25, 0.75] },
  { lanes: "f32", data: [0.25, 0.25, 0.75, 0.75] },
];

/** Each pixel fetches its own texel, and has 8 words of the buffer `out`. */
function everyFetch(source) {
  const pointers = range(4, (pixel) => ({ at: 8 * pixel, to: { shared: "out", offset: 32 * pixel } }));
  const pointer = { lanes: "u64", length: 4, pointers };
  const texels = [
    { lanes: "i32", data: [0, 1, 0, 1] },
    { lanes: "i32", data: [0, 0, 1, 1] },
  ];
  // A gather at a corner reads that corner's texel four times.
  const corners = texels.map(({ data }) => ({ lanes: "f32", data }));
  const view = { view: SPARSE.texture, stride: 4, format: "rgba8unorm", nonResident: [1, 2] };
  return [...source.matchAll(/@(\w+)\(<\d x i32> inreg/g)].map(([, shader]) => {
    const launch = { shader, pixels: [2, 2] };
    const returns = { vgprs: 1 };
    if (shader.includes("only_z")) return { ...launch, args: [SPARSE, ...texels], returns };
    if (shader.startsWith("buffer")) return { ...launch, args: [view, { system: "index" }, pointer], returns };
    const coordinates = shader.startsWith("load") ? texels : shader.startsWith("gather") ? corners : CENTRES;
    return { ...launch, args: [SPARSE, { sampler: "point", wrap: "clamp" }, ...coordinates, pointer] };
  });
}

for (const cpu of ["fiji", "gfx900"]) {
  testCompilers(`${cpu}: every shape of fetch with a status, on texels in and out of memory`, (compiler) => {
    // The status goes after the data, not over it, and channels outside the mask, which are undefined, are left out.
    const source = input("image-tfe-lwe")
      .replace(
        /(@load_dmask1_x4_tfe[^]*?)store volatile <4 x float> %d/,
        "$1%x = extractelement <4 x float> %d, i32 0\n store volatile float %x",
      )
      .replaceAll(
        "store volatile i32 %e, ptr addrspace(1) %o",
        "%p = getelementptr i32, ptr addrspace(1) %o, i32 4\n store volatile i32 %e, ptr addrspace(1) %p",
      );
    const file = { buffers: { out: { buffer: "u32", length: 32 } }, launches: everyFetch(source) };
    const results = agree(compiler, source, file, { cpu });
    const out = words(results.find(({ name }) => name === "sample_dmaskf_x4_tfe").buffers.get("out"));
    assert.equal(results.length, 20);
    assert.deepEqual(out.slice(8, 13), [0, 0, 0, 0, 1]);
    assert.deepEqual(out.slice(24, 29).map(Boolean), [true, true, true, true, false]);
  });
}

/** It exports its status as a depth, and if `withData` its texel as a colour. */
const sampling = (withData) => `
  define amdgpu_ps void @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t) {
    %fetched = call { <4 x half>, i32 } @llvm.amdgcn.image.sample.lz.2d.sl_v4f16i32s.f32(i32 15, float %s, float %t,
      <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 1, i32 0)
    %texel = extractvalue { <4 x half>, i32 } %fetched, 0
    %status = extractvalue { <4 x half>, i32 } %fetched, 1
    %failed = icmp ne i32 %status, 0
    %kept = select i1 ${withData ? "false" : "%failed"}, <4 x half> zeroinitializer, <4 x half> %texel
    %rg = shufflevector <4 x half> %kept, <4 x half> poison, <2 x i32> <i32 0, i32 1>
    %ba = shufflevector <4 x half> %kept, <4 x half> poison, <2 x i32> <i32 2, i32 3>
    %depth = bitcast i32 %status to float
    call void @llvm.amdgcn.exp.f32(i32 8, i32 1, float %depth, float poison, float poison, float poison, i1 false, i1 false)
    call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 15, <2 x half> %rg, <2 x half> %ba, i1 true, i1 true)
    ret void
  }`;

/** The listing with the last write of one register before the fetch, which zeroes it, taken out. */
function withoutZeroing(listing, register) {
  const lines = listing.split("\n");
  const fetch = lines.findIndex((line) => line.includes("image_sample"));
  const zeroing = lines.findLastIndex((line, at) => at < fetch && line.match(`v_mov_b32\\w* v${register},`));
  return zeroing < 0 ? null : lines.with(zeroing, "s_nop 0").join("\n");
}

for (const [cpu, registers] of [
  ["fiji", 5],
  ["gfx900", 3],
] as const) {
  for (const strict of [true, false]) {
    const title = `${cpu}, ${registers === 3 ? "" : "un"}packed D16, strict null ${strict ? "on" : "off"}`;
    testCompilers(`${title}: a non-resident texel needs the zeroing`, (compiler) => {
      // Without strict null a failed fetch's data is undefined, so there the shader must not use it.
      const source = sampling(strict);
      const options = { cpu, features: `${strict ? "+" : "-"}enable-prt-strict-null` };
      const launches = [{ shader: "main", pixels: [2, 2], args: [SPARSE, { sampler: "point" }, ...CENTRES] }];
      const [{ exports }] = agree(compiler, source, launches, options);
      assert.deepEqual(
        words(exports.get("depth").bytes).filter((_, at) => at % 4 === 0),
        [0, 1, 1, 0],
      );
      assert.deepEqual(words(exports.get("color0").bytes).map(Boolean), [
        true,
        true,
        false,
        false,
        false,
        false,
        true,
        true,
      ]);

      const listing = new TextDecoder().decode(compiler(source, { ...options, emit: "asm" }));
      const results = (text) => outcomes(assemble(text, { cpu, triple: MESA }).bytes, launches, { cpu });
      const expected = interpreted(source, launches);
      assert.deepEqual(results(listing), expected);
      const [first, last] = /image_sample\w* v\[(\d+):(\d+)\]/.exec(listing).slice(1).map(Number);
      assert.equal(last - first + 1, registers);
      for (const register of strict ? range(registers, (index) => first + index) : [last]) {
        const broken = withoutZeroing(listing, register);
        assert.ok(broken !== null, `nothing zeroes v${register}`);
        assert.notDeepEqual(results(broken), expected, `v${register} needs no zeroing`);
      }
    });
  }
}
