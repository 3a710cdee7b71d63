import { readMetadata } from "../../../src/object/read-metadata.ts";
import assert from "node:assert/strict";
import { test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { assemble, compile, run } from "../../../src/api/index.ts";
import { readElf } from "../../../src/object/read-elf.ts";
import { needs, tool } from "../../object/llvm.ts";
import { agreesWithInterpreter, repeat } from "./harness.ts";

const MESA = "amdgcn-mesa-mesa3d";
const PAL = "amdgcn-amd-amdpal";
const PIXELS = [11, 7];
const COUNT = 77;
const range = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));
const lanes = (type, make) => ({ lanes: type, data: range(COUNT, make) });
const NOISE = range(4096, (i) => Math.imul(i + 1, 0x9e3779b1) >>> 24);
const texture = (shape) => ({ texture: { buffer: "u8", data: NOISE }, format: "rgba8unorm", ...shape });
const SAMPLER = { sampler: "linear", mipFilter: "linear" };

function outcome(program, file, options) {
  const [{ ok, error, buffers, shader }] = run(program, file, options).launches;
  assert.ok(ok, `${options.cpu}: ${error}`);
  return { buffers, ...shader };
}

function agrees(source, launch, { chips = ["tahiti", "fiji", "gfx900"], triple = MESA, buffers } = {}) {
  const file = { buffers, launches: [{ shader: "main", ...launch }] };
  const expected = outcome(source, file, { cpu: "gfx900", triple, interpret: true });
  for (const cpu of chips) {
    const { bytes } = compile(source, { cpu, triple, verify: true });
    assert.deepEqual(outcome(bytes, file, { cpu }), expected, `${cpu} ${triple}`);
  }
  return expected;
}

const exportOf = (value) =>
  `call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float ${value}, float poison, float poison, float poison, i1 true, i1 true)`;

/** `%n` is each pixel's own number. `%s` and `%t` are interpolated, so helpers have them too. */
const pixelShader = (body, result = "void") => `
  define amdgpu_ps ${result} @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %out, i32 inreg %prim, <2 x float> %ij, <2 x i32> %own) {
  entry:
    %n = extractelement <2 x i32> %own, i32 0
    %at = shl i32 %n, 2
    %i = extractelement <2 x float> %ij, i32 0
    %j = extractelement <2 x float> %ij, i32 1
    ${["s", "t"]
      .map(
        (name, channel) => `%${name}1 = call float @llvm.amdgcn.interp.p1(float %i, i32 ${channel}, i32 0, i32 %prim)
    %${name} = call float @llvm.amdgcn.interp.p2(float %${name}1, float %j, i32 ${channel}, i32 0, i32 %prim)`,
      )
      .join("\n")}
    ${body}
  }`;
const SAMPLE =
  "call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 2, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)";
const store = (value) =>
  `call void @llvm.amdgcn.raw.buffer.store.i32(i32 ${value}, <4 x i32> %out, i32 %at, i32 0, i32 0)`;

function drawn(source, rest = {}) {
  const own = { lanes: "u32", components: 2, data: range(2 * COUNT, (i) => i >> 1) };
  const scalars = [
    texture({ size: [16, 16], levels: 5 }),
    SAMPLER,
    { view: { shared: "out" } },
    { system: "primitiveMask" },
  ];
  const attributes = [{ corners: "f32", data: [0.1, -0.2, 2.3, 0.4, -0.3, 1.9] }];
  const launch = { pixels: PIXELS, args: [...scalars, null, own], attributes, ...rest };
  const result = agrees(source, launch, { buffers: { out: { buffer: "u32", length: COUNT } } });
  return { ...result, out: [...new Uint32Array(result.buffers.get("out").slice().buffer)] };
}

test("a lane killed in a loop stops there, and the others return their registers", () => {
  const body = `br label %loop
  loop:
    %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
    %next = add i32 %turn, 1
    %fatal = urem i32 %n, 7
    %stays = icmp ne i32 %next, %fatal
    call void @llvm.amdgcn.kill(i1 %stays)
    ${store("%next")}
    %again = icmp ult i32 %next, 4
    br i1 %again, label %loop, label %end
  end:
    %r = insertvalue { i32, float } { i32 9, float poison }, float %s, 1
    ret { i32, float } %r`;
  const { out, discarded } = drawn(pixelShader(body, "{ i32, float }"), { returns: { sgprs: 1, vgprs: 1 } });
  assert.deepEqual(out.slice(0, 7), [4, 0, 1, 2, 3, 4, 4]);
  assert.deepEqual(
    discarded,
    range(COUNT).filter((n) => n % 7 >= 1 && n % 7 <= 4),
  );
});

for (const [what, ending] of [
  ["some", "icmp ugt i32 %low, 0"],
  ["all", "icmp ugt i32 %low, 9"],
]) {
  test(`demoting ${what} pixels stops their stores but not their part in derivatives`, () => {
    const { out, discarded } = drawn(
      pixelShader(`%low = urem i32 %n, 3
      %stays = ${ending}
      call void @llvm.amdgcn.wqm.demote(i1 %stays)
      ${store(5)}
      %c = ${SAMPLE}
      ${exportOf("%c")}
      ret void`),
    );
    assert.deepEqual(
      out,
      range(COUNT, (n) => (what === "some" && n % 3 > 0 ? 5 : 0)),
    );
    assert.equal(discarded.length, out.filter((word) => word === 0).length);
  });
}

test("helpers do not count in a ballot that no derivative needs", () => {
  const { out } = drawn(
    pixelShader(`%mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
    %wide = call i64 @llvm.ctpop.i64(i64 %mask)
    %count = trunc i64 %wide to i32
    ${store("%count")}
    %c = ${SAMPLE}
    ${exportOf("%c")}
    ret void`),
  );
  assert.ok(out[0] > 0 && out[0] < 64);
});

const POINTER = `%words = bitcast <4 x i32> %out to <2 x i64>
  %descriptor = extractelement <2 x i64> %words, i32 0
  %address = and i64 %descriptor, ${2 ** 48 - 1}
  %base = inttoptr i64 %address to ptr addrspace(1)
  %p = getelementptr i8, ptr addrspace(1) %base, i32 %at`;
const EVERY_THIRD = "%low = urem i32 %n, 3\n%stays = icmp ne i32 %low, 0";

/** What each pixel stores, when every third is a helper and a derivative is still to come. */
const amongHelpers = (body) =>
  drawn(
    pixelShader(`${EVERY_THIRD}
    call void @llvm.amdgcn.wqm.demote(i1 %stays)
    ${POINTER}
    ${body}
    %c = ${SAMPLE}
    ${exportOf("%c")}
    ret void`),
  ).out;
const inLivePixels = (value) => range(COUNT, (n) => (n % 3 === 0 ? 0 : value(n)));

test("helpers leave a compare-exchange loop", () => {
  for (const [operation, operand, result] of [
    ["fadd", "float 1.0", 0x3f800000],
    ["add", "i8 7", 7],
  ]) {
    const out = amongHelpers(`%old = atomicrmw ${operation} ptr addrspace(1) %p, ${operand} monotonic`);
    assert.deepEqual(
      out,
      inLivePixels(() => result),
    );
  }
});

test("helpers do not load from an address that an atomic gave on the turn before", () => {
  const out = amongHelpers(`br label %loop
  loop:
    %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
    %offset = phi i32 [ 0, %entry ], [ %old, %loop ]
    %sum = phi i32 [ 2, %entry ], [ %more, %loop ]
    %q = getelementptr i32, ptr addrspace(1) %p, i32 %offset
    %loaded = load i32, ptr addrspace(1) %q
    %more = add i32 %sum, %loaded
    %old = atomicrmw and ptr addrspace(1) %p, i32 123456789 syncscope("agent") monotonic
    %next = add i32 %turn, 1
    %again = icmp ult i32 %next, 3
    br i1 %again, label %loop, label %end
  end:
    ${store("%more")}`);
  assert.deepEqual(
    out,
    inLivePixels(() => 2),
  );
});

test("a vote's result is never taken from a helper, and a reduction counts none", () => {
  const chosen = amongHelpers(`%early = icmp ult i32 %n, 40
    %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %early)
    %mine = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %mask)
    %choice = select i1 %mine, i32 3, i32 4
    ${store("%choice")}`);
  assert.deepEqual(
    chosen,
    inLivePixels((n) => (n < 40 ? 3 : 4)),
  );
  const counts = amongHelpers(`%count = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 1, i32 0)\n${store("%count")}`);
  assert.equal(counts.filter((count) => count === counts[1]).length, counts[1]);
});

test("a scalar result is not read from a killed lane that fills a quad", () => {
  const body = `${EVERY_THIRD}
    %early = icmp ult i32 %n, 50
    br i1 %early, label %some, label %end
  some:
    call void @llvm.amdgcn.kill(i1 %stays)
    br label %end
  end:
    %size = extractelement <4 x i32> %out, i32 2
    %more = add i32 %size, 5
    %first = insertvalue { i32, float } poison, i32 %more, 0
    %both = insertvalue { i32, float } %first, float %s, 1
    ret { i32, float } %both`;
  const source = pixelShader(body, "{ i32, float }").replace("%own) {", '%own) "amdgpu-ps-wqm-outputs" {');
  drawn(source, { returns: { sgprs: 1, vgprs: 1 } });
});

test("a whole-wave sum in a branch leaves the other lanes' registers alone", () => {
  const step = (i) => `%m${i} = call i32 @llvm.amdgcn.ds.swizzle(i32 %w${i}, i32 ${0x1f | (1 << (10 + i))})
    %w${i + 1} = add i32 %w${i}, %m${i}`;
  const source = `define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %u) {
  entry:
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    %p = getelementptr i32, ptr addrspace(1) %in, i32 %id
    %x = load i32, ptr addrspace(1) %p
    %other = mul i32 %x, %id
    %odd = icmp slt i32 %x, 0
    br i1 %odd, label %sum, label %end
  sum:
    %w0 = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 %u)
    ${repeat(5, step)}
    %upper = call i32 @llvm.amdgcn.readlane.i32(i32 %w5, i32 63)
    %both = add i32 %w5, %upper
    %total = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %both)
    br label %end
  end:
    %r = phi i32 [ %other, %entry ], [ %total, %sum ]
    %q = getelementptr i32, ptr addrspace(1) %out, i32 %id
    store i32 %r, ptr addrspace(1) %q
    ret void }`;
  // The source reads lane 63.
  agreesWithInterpreter(source, { features: "+wavefrontsize64" });
});

test("a whole-wave value that passes through a call is refused", () => {
  const source = `declare i32 @f(i32)
    define amdgpu_cs float @main(i32 %x) {
    %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
    %called = call i32 @f(i32 %all)
    %last = call i32 @llvm.amdgcn.readlane.i32(i32 %called, i32 63)
    %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %last)
    %bits = bitcast i32 %r to float
    ret float %bits }`;
  assert.throws(
    () => compile(source, { cpu: "gfx900", triple: MESA }),
    /:3:\d+: error: a whole-wave value cannot pass/,
  );
});

test("buffers move every size, at large offsets, and by a scalar offset that differs between lanes", () => {
  const types = ["i8", "i16", "i32", "<3 x i16>", "<2 x i32>", "<3 x i32>", "<4 x i32>", "<8 x i32>"];
  const copy = (type, i) => `%from${i} = add nuw i32 %at, ${i * 4}
    %to${i} = add nuw i32 %wide, ${i * 32}
    %v${i} = call ${type} @llvm.amdgcn.raw.buffer.load(<4 x i32> %in, i32 %from${i}, i32 %group, i32 0)
    call void @llvm.amdgcn.raw.buffer.store(${type} %v${i}, <4 x i32> %out, i32 %to${i}, i32 0, i32 0)`;
  const source = `define amdgpu_vs void @main(<4 x i32> inreg %in, <4 x i32> inreg %out, i32 %n) {
    %at = shl i32 %n, 2
    %wide = shl i32 %n, 8
    %group = and i32 %n, 12
    ${types.map(copy).join("\n")}
    %each = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %in, i32 %at, i32 0)
    %old = call i32 @llvm.amdgcn.raw.buffer.atomic.cmpswap.i32(i32 %each, i32 0, <4 x i32> %out, i32 %wide, i32 28, i32 0)
    %far = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 3, <4 x i32> %out, i32 4124, i32 64, i32 0)
    ret void }`;
  const args = [{ view: { buffer: "u8", data: NOISE } }, { view: { shared: "out" } }, { system: "index" }];
  const { buffers } = agrees(
    source,
    { count: COUNT, args },
    { buffers: { out: { buffer: "u8", length: 256 * COUNT } } },
  );
  assert.equal(buffers.get("out")[256 * 5], NOISE[4 * 5 + 4]);
  assert.equal(new Uint32Array(buffers.get("out").slice().buffer)[(4124 + 64) / 4], 3 * COUNT);
});

const SHAPES = {
  "1d": [1, 1, { size: [16], levels: 3 }],
  "2d": [2, 2, { size: [8, 8], levels: 3 }],
  "3d": [3, 3, { size: [4, 4, 4], levels: 2 }],
  "1darray": [2, 1, { size: [8], dimension: "1darray", layers: 2, levels: 2 }],
  "2darray": [3, 2, { size: [4, 4], dimension: "2darray", layers: 2, levels: 2 }],
};

/** Only the third channel of the mask is read. */
function fetching(variant, dimension, type = "float", data = "float") {
  const [axes, slopes] = SHAPES[dimension];
  const has = (part) => variant.split(".").includes(part);
  const operands = [
    ...(has("o") ? ["i32 257"] : []),
    ...(has("c") ? ["float 0.5"] : []),
    ...range(has("d") ? 2 * slopes : 0, (i) => `${type} ${(i + 1) / 16}`),
    ...["%s", "%t", "0.25"].slice(0, axes).map((each) => `${type} ${each}`),
    ...(has("l") ? [`${type} 0.5`] : []),
  ];
  const mask = has("gather4") || has("c") ? 1 : 13;
  return `define amdgpu_vs float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x, float %y) {
    ${["%s", "%t"].map((name, i) => `${name} = ${type === "half" ? "fptrunc" : "bitcast"} float %${"xy"[i]} to ${type}`).join("\n")}
    %c = call <4 x ${data}> @llvm.amdgcn.image.${variant}.${dimension}(i32 ${mask}, ${operands.join(", ")}, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
    %z = extractelement <4 x ${data}> %c, i32 ${has("c") ? 0 : 2}
    %r = ${data === "half" ? "fpext" : "bitcast"} ${data} %z to float
    ret float %r }`;
}

test("samples agree in each dimension, and with halves for data and addresses", () => {
  for (const [dimension, [, , shape]] of Object.entries(SHAPES)) {
    const args = [texture(shape), SAMPLER, lanes("f32", (i) => i / 64), lanes("f32", (i) => (i % 9) / 8)];
    const launch = { count: COUNT, args, returns: { vgprs: 1 } };
    for (const variant of ["sample.l.o", "sample.c.d"])
      agrees(fetching(variant, dimension), launch, { chips: ["tahiti"] });
    agrees(fetching("sample.d", dimension, "half", "half"), launch, { chips: ["gfx900"] });
    if (dimension === "2d")
      agrees(fetching("gather4.lz", dimension, "float", "half"), launch, { chips: ["fiji", "gfx900"] });
  }
  assert.match(compile(fetching("sample.lz", "2d"), { cpu: "gfx900", triple: MESA, emit: "asm" }).text, /dmask:0x8\b/);
});

test("RDNA's image instructions are llc's, but for registers", needs("llc-22"), () => {
  const shapeOf = (text) =>
    String(text)
      .match(/^\s*image_.*/m)[0]
      .replace(/^(\s*\w+).*dmask:\w+/, "$1")
      .trim();
  for (const cpu of ["gfx1030", "gfx1100", "gfx1201"]) {
    const source = fetching("sample.c.d.o", "2darray", "half", "half").replace(
      /image\.sample\.c\.d\.o\.2darray/,
      "$&.v4f16.f16.f16",
    );
    const ours = compile(source, { cpu, triple: MESA, emit: "asm", verify: true }).text;
    const theirs = tool("llc-22", [`-mtriple=${MESA}`, `-mcpu=${cpu}`], source);
    assert.equal(shapeOf(ours), shapeOf(Buffer.from(theirs)));
    tool("llvm-mc-22", [`-triple=${MESA}`, `-mcpu=${cpu}`], ours);
  }
});

test("a shader finds its scratch memory under each ABI, and can call", () => {
  const source = (call) => `
    define internal amdgpu_gfx i32 @twice(i32 %x) noinline { %r = shl i32 %x, 1
      ret i32 %r }
    define amdgpu_vs { i32, float } @main(i32 inreg %u, i32 %n) {
      %array = alloca [80 x i32], addrspace(5)
      %p = getelementptr i32, ptr addrspace(5) %array, i32 %n
      store volatile i32 %n, ptr addrspace(5) %p
      %d = ${call ? "call amdgpu_gfx i32 @twice(i32 %n)" : "shl i32 %n, 1"}
      %kept = load volatile i32, ptr addrspace(5) %p
      %sum = add i32 %d, %kept
      %f = uitofp i32 %sum to float
      %a = insertvalue { i32, float } poison, i32 %u, 0
      %b = insertvalue { i32, float } %a, float %f, 1
      ret { i32, float } %b }`;
  const launch = {
    count: COUNT,
    args: [{ value: "i32", data: 7 }, { system: "index" }],
    returns: { sgprs: 1, vgprs: 1 },
  };
  for (const triple of [MESA, "amdgcn--"]) for (const call of [false, true]) agrees(source(call), launch, { triple });
  const { text } = compile(source(false), { cpu: "gfx900", triple: PAL, emit: "asm" });
  assert.match(text, /s_getpc_b64 s\[(\d+):\d+\]\s+s_mov_b32 s\1, s0\s+s_load_dwordx4 s\[\d+:\d+\], s\[\1:/);
});

test("pixel inputs obey the hardware's rules, and the gallium header has them", () => {
  const inputs = (used, attributes = "") => {
    const parameters = range(16, (i) => `${i === 3 ? "<3 x float>" : i < 7 ? "<2 x float>" : "float"} %a${i}`);
    const source = `define amdgpu_ps float @main(${parameters.join(", ")}) ${attributes} { ret float ${used} }`;
    const { report, bytes } = compile(source, { cpu: "gfx900", triple: MESA, emit: "gallium" });
    const [{ config, vectorRegisters }] = report.functions;
    assert.deepEqual([...new Uint32Array(bytes.slice(4, 12).buffer)], [vectorRegisters, config.SPI_PS_INPUT_ADDR]);
    return [config.SPI_PS_INPUT_ENA, config.SPI_PS_INPUT_ADDR, vectorRegisters];
  };
  assert.deepEqual(inputs("1.0"), [1, 1, 2]);
  assert.deepEqual(inputs("%a8"), [0x101, 0x101, 3]);
  assert.deepEqual(inputs("%a8", '"InitialPSInputAddr"="32"'), [0x120, 0x120, 3]);
  assert.deepEqual(inputs("%a11", '"InitialPSInputAddr"="32"'), [0x801, 0x821, 5]);
});

test("PAL metadata keeps the front end's, and its listing assembles to the same", () => {
  const given = encode({
    "amdpal.version": [2, 6],
    "amdpal.pipelines": [{ ".name": "p", ".registers": { 11275: 0x80 } }],
  });
  const escaped = [...given].map((byte) => `\\${byte.toString(16).padStart(2, "0")}`).join("");
  const source = `define amdgpu_ps void @main() { %a = alloca i32, addrspace(5)
      store volatile i32 0, ptr addrspace(5) %a
      ret void }
    !amdgpu.pal.metadata.msgpack = !{!0}
    !0 = !{!"${escaped}"}`;
  const options = { cpu: "gfx1030", triple: PAL };
  const metadata = readMetadata(readElf(compile(source, options).bytes));
  const [pipeline] = metadata[0]["amdpal.pipelines"];
  assert.equal(pipeline[".name"], "p");
  assert.equal(pipeline[".registers"][0x2c0b], 0x81, "scratch is enabled beside the given bit");
  assert.equal(pipeline[".registers"][0xa1b6], 1 << 15, "wave32");
  assert.equal(pipeline[".hardware_stages"][".ps"][".entry_point_symbol"], "main");
  const listing = compile(source, { ...options, emit: "asm" }).text;
  assert.deepEqual(readMetadata(readElf(assemble(listing, options).bytes)), metadata);
});
