/** Each form of the image, buffer, interpolation, arithmetic and lane intrinsics: the emulator against the interpreter. */
import { agree, noise, noiseTexture, range, testCompilers } from "./harness.ts";

const PIXELS = [5, 3];
const COUNT = 15;
const CHIPS = ["tahiti", "fiji", "gfx900"];

const isRdna = (cpu) => cpu.startsWith("gfx1");

const wordsIn = (type) =>
  (/<(\d+) x/.exec(type)?.[1] ?? 1) * (/half|i16/.test(type) ? 0.5 : /double|i64/.test(type) ? 2 : 1);

/**
 * A pixel shader that exports the words of `%r`, of the given type. It has the floats %f0.. and the integers %i0.., which
 * differ by lane, the halves %h0.. and the shorts %s0.. made of them, and the descriptors %image, %sampler and %view.
 */
function shader(name, type, body) {
  const count = type === "void" ? 0 : Math.ceil(wordsIn(type));
  const widen = wordsIn(type) < 1 ? `%short = bitcast ${type} %r to i16\n%wide = zext i16 %short to i32` : "";
  const cast = `${widen}\n%words = bitcast ${widen ? "i32 %wide" : `${type} %r`} to <${count} x float>`;
  const channels = range(4, (i) => (i < count ? `float %w${i}` : "float 0.0"));
  const used = (count, letters) => range(count).filter((i) => new RegExp(`%[${letters}]${i}\\b`).test(body));
  return `define amdgpu_ps void @${name}(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %view,
      i32 inreg %primitive, <2 x float> %unused, <2 x float> %ij, <12 x float> %floats, <4 x i32> %integers) {
    ${used(12, "fh")
      .map((i) => `%f${i} = extractelement <12 x float> %floats, i32 ${i}\n%h${i} = fptrunc float %f${i} to half`)
      .join("\n")}
    ${used(4, "is")
      .map((i) => `%i${i} = extractelement <4 x i32> %integers, i32 ${i}\n%s${i} = trunc i32 %i${i} to i16`)
      .join("\n")}
    ${body}
    ${count > 0 ? cast : ""}
    ${range(count, (i) => `%w${i} = extractelement <${count} x float> %words, i32 ${i}`).join("\n")}
    call void @llvm.amdgcn.exp.f32(i32 0, i32 15, ${channels.join()}, i1 true, i1 true)
    ret void
  }`;
}

const OPERAND_TYPES = { f: "float", h: "half", i: "i32", s: "i16" };
const DESCRIPTORS = { image: "<8 x i32> %image", sampler: "<4 x i32> %sampler", view: "<4 x i32> %view" };

/** An operand is one of those names, a number for an i32, or anything with its type. */
function call(type, name, operands, result = "%r") {
  const spell = (operand) =>
    typeof operand === "number"
      ? `i32 ${operand}`
      : (DESCRIPTORS[operand] ?? (operand.includes(" ") ? operand : `${OPERAND_TYPES[operand[0]]} %${operand}`));
  return `${type === "void" ? "" : `${result} = `}call ${type} @llvm.amdgcn.${name}(${operands.map(spell).join(", ")})`;
}

/** A case is its result's type, its name and operands, and what it needs before it and in its launch. */
function check(compiler, cpu, cases, features?) {
  const named = cases.map(([type, name, operands, extras = {}], index) => ({
    shader: `case${index}.${name}`,
    body: `${extras.before ?? ""}\n${call(type, name, operands)}`,
    type,
    ...extras,
  }));
  const launches = named.map(({ shader, shape = SHAPES["2d"], view = {}, limit = 3 }, index) => ({
    shader,
    pixels: PIXELS,
    attributes: [
      { corners: "f16", data: [1, -2, 3, 0.5, 7, 0.25] },
      { corners: "f32", data: [3, 5, 11] },
    ],
    args: [
      noiseTexture(shape, index),
      { sampler: "linear", mipFilter: "linear", wrap: ["mirror", "repeat", "clamp"] },
      { view: { buffer: "u8", data: noise(160, index).map((byte) => byte & 0x3f) }, ...view },
      { system: "primitiveMask" },
      null,
      null,
      { lanes: "f32", components: 12, data: noise(12 * COUNT, index).map((byte) => byte / 128 - 0.25) },
      {
        lanes: "i32",
        components: 4,
        data: noise(4 * COUNT, index).map((byte) => (limit ? byte % limit : Math.imul(byte, 0x9e3779b1))),
      },
    ],
  }));
  agree(compiler, named.map(({ shader: name, type, body }) => shader(name, type, body)).join("\n"), launches, {
    cpu,
    features,
  });
}

const SHAPES = {
  "1d": { size: [8], levels: 3 },
  "2d": { size: [8, 4], levels: 3 },
  "3d": { size: [4, 4, 4], levels: 2 },
  cube: { size: [4, 4], dimension: "cube", levels: 2 },
  "1darray": { size: [8], dimension: "1darray", layers: 3, levels: 3 },
  "2darray": { size: [4, 4], dimension: "2darray", layers: 3, levels: 3 },
  "2dmsaa": { size: [4, 4], dimension: "2dmsaa", samples: 2 },
  "2darraymsaa": { size: [4, 2], dimension: "2darraymsaa", layers: 2, samples: 4 },
};
const COORDINATES = { "1d": 1, "2d": 2, "3d": 3, cube: 3, "1darray": 2, "2darray": 3, "2dmsaa": 3, "2darraymsaa": 4 };
const V4 = "<4 x float>";

function sampleCase(name, dimension, { type = V4, dmask = 15, narrow = false, narrowGradients = narrow } = {}) {
  const has = (suffix) => name.split(".").includes(suffix);
  const gradients = has("d") || has("cd") ? 2 * (dimension === "cube" ? 2 : Number(dimension[0])) : 0;
  const address = range(
    gradients + COORDINATES[dimension] + Number(has("l") || has("cl")),
    (i) => `${(i < gradients ? narrowGradients : narrow) ? "h" : "f"}${i}`,
  );
  const leading = [has("o") && 0x013f02, has("b") && (narrow ? "h10" : "f10"), has("c") && "f11"].filter(Boolean);
  const operands = [dmask, ...leading, ...address, "image", "sampler", "i1 false", 0, 0];
  return [type, `image.${name}.${dimension}`, operands, { shape: SHAPES[dimension] }];
}

function imageCases(cpu) {
  const filtered = Object.keys(SHAPES).filter((dimension) => !dimension.includes("msaa"));
  const at = (dimension, more = 0, kind = "i") => range(COORDINATES[dimension] + more, (i) => `${kind}${i}`);
  const access = (type, name, dimension, leading, { more = 0, kind = "i", format = "rgba8unorm" } = {}) => [
    type,
    `image.${name}.${dimension}`,
    [...leading, ...at(dimension, more, kind), "image", 0, 0],
    { shape: { ...SHAPES[dimension], format } },
  ];
  const vector = (element) =>
    `${range(3, (i) => `%d${i} = insertelement <4 x ${element}> ${i ? `%d${i - 1}` : "zeroinitializer"}, ${element} %${element[0]}${i}, i32 ${i}`).join("\n")}`;
  const storing = (name, dimension, element, options?) => {
    const [type, full, operands, extras] = access("void", name, dimension, [`<4 x ${element}> %d2`, 15], options);
    return [type, full, operands, { ...extras, before: vector(element) }];
  };
  const cases = [
    ...filtered.flatMap((dimension) =>
      ["sample", "sample.l", "sample.c.d.cl.o"].map((name) => sampleCase(name, dimension)),
    ),
    ...["lz", "b", "cl", "c.b.cl.o", cpu < "gfx11" || !isRdna(cpu) ? "cd" : "d", "c.lz.o"].map((suffix) =>
      sampleCase(`sample.${suffix}`, "2d"),
    ),
    ...["gather4", isRdna(cpu) ? "gather4.c.lz.o" : "gather4.c.l.o", "gather4.b.cl"].map((name) =>
      sampleCase(name, "2darray", { dmask: 2 }),
    ),
    sampleCase("getlod", "2d", { type: "<2 x float>", dmask: 3 }),
    sampleCase("sample", "2d", { type: "<2 x float>", dmask: 10 }),
    ...Object.keys(SHAPES).flatMap((dimension) => [
      access(V4, "load", dimension, [15]),
      storing("store", dimension, "float"),
    ]),
    ...filtered.map((dimension) => access(V4, "load.mip", dimension, [15], { more: 1 })),
    ...filtered.map((dimension) => [
      V4,
      `image.getresinfo.${dimension}`,
      [15, "i0", "image", 0, 0],
      { shape: SHAPES[dimension] },
    ]),
    storing("store.mip", "2darray", "float", { more: 1, format: "rg16snorm" }),
    access("void", "store", "2d", ["f0", 4]),
    ...["swap", "add", "smin", "umax", "xor", "inc"].map((name) =>
      access("i32", `atomic.${name}`, "2d", ["i3"], { format: "r32uint" }),
    ),
    access("i32", "atomic.cmpswap", "1d", ["i3", "i2"], { format: "r32uint" }),
    access("i64", "atomic.add", "2d", ["i64 81985529216486895"], { format: "rg32uint" }),
  ];
  if (cpu === "tahiti") return cases;
  const halves = [
    sampleCase("sample", "2d", { type: "<4 x half>" }),
    sampleCase("gather4", "2d", { type: "<4 x half>", dmask: 8 }),
    access("<2 x half>", "load", "2d", [6]),
    storing("store", "2d", "half"),
  ];
  if (cpu === "fiji") return halves;
  if (isRdna(cpu)) {
    // Gradients and coordinates of different widths, either way.
    for (const dimension of ["1d", "2d", "3d"]) {
      for (const narrow of [false, true])
        halves.push(sampleCase("sample.c.d.cl", dimension, { narrow, narrowGradients: !narrow }));
    }
  }
  return cases.concat(
    halves,
    ["1d", "2d", "3d"].flatMap((dimension) =>
      ["sample.c.b.cl.o", "sample.d"].map((name) => sampleCase(name, dimension, { narrow: true })),
    ),
    [access(V4, "load.mip", "2d", [15], { more: 1, kind: "s" })],
  );
}

function bufferCases(cpu) {
  const before = `%at = shl i32 %i0, 2
    %data = shufflevector <12 x float> %floats, <12 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
    %halves = fptrunc <4 x float> %data to <4 x half>`;
  const raw = (type, name, data = []) => [
    type,
    `raw.${name}`,
    [...data, "view", "i32 %at", 0, 0],
    { before, limit: 45, view: { records: 152 } },
  ];
  const struct = (type, name, data, format, own = []) => [
    type,
    `struct.${name}`,
    [...data, "view", "i0", 0, 0, ...own, 0],
    { before, limit: 12, view: { stride: 16, format, swizzle: type === "void" ? "rgba" : "gr1a" } },
  ];
  const formats = ["rgba8snorm", "rg16uscaled", "rgb10a2unorm", "rg11b10float", "rgba16float", "rgb32float"];
  const cases = [
    raw("<2 x float>", "buffer.load"),
    raw("i16", "buffer.load"),
    raw("void", "buffer.store", ["f0"]),
    ...["swap", "sub", "umin", "or", "dec"].map((name) => raw("i32", `buffer.atomic.${name}`, ["i1"])),
    raw("i32", "buffer.atomic.cmpswap", ["i1", "i2"]),
    struct(V4, "buffer.load", [], "r32float"),
    struct("i64", "buffer.atomic.add", ["i64 4294967295"], "r32float"),
    ...formats.map((format) => struct(V4, "buffer.load.format", [], format)),
    ...formats.map((format) => struct("void", "buffer.store.format", [`${V4} %data`], format)),
    struct(V4, "tbuffer.load", [], "r32float", [5 + 16 * 5]),
    struct("void", "tbuffer.store", [`${V4} %data`], "r32float", [12 + 16 * 1]),
    ["<2 x float>", "s.buffer.load", ["view", 156, 0]],
  ];
  if (cpu === "tahiti") return cases;
  return cases.concat([
    struct("<4 x half>", "buffer.load.format", [], "rgba8unorm"),
    struct("half", "tbuffer.load", [], "r32float", [2]),
    struct("void", "buffer.store.format", ["<4 x half> %halves"], "rgba16unorm"),
  ]);
}

function arithmeticCases(cpu) {
  const before = `%pair = shufflevector <4 x i32> %integers, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
    %long = bitcast <2 x i32> %pair to i64
    %double = bitcast i64 %long to double
    %small = and i32 %i2, 31
    %byte = and i32 %i2, 3
    %zero = fmul float %f0, 0.0
    %huge = bitcast i32 %i3 to float
    %a = bitcast i32 %i0 to <2 x i16>
    %x = sitofp <2 x i16> %a to <2 x half>
    %j = extractelement <2 x float> %ij, i32 1`;
  const cases = [
    ...["cubeid", "cubema", "cubesc", "cubetc", "fmed3"].map((name) => ["float", name, ["f0", "f1", "f2"]]),
    ["<2 x half>", "cvt.pkrtz", ["f0", "float %huge"]],
    ...["i16", "u16"].flatMap((kind) => [
      ["<2 x i16>", `cvt.pknorm.${kind}`, ["f0", "f1"]],
      ["<2 x i16>", `cvt.pk.${kind}`, ["i0", "i32 %small"]],
    ]),
    ["i32", "cvt.pk.u8.f32", ["f0", "i32 %byte", "i1"]],
    ["float", "fmul.legacy", ["float %zero", "float 0x7FF0000000000000"]],
    ["float", "rsq.clamp", ["float %zero"]],
    ["double", "trig.preop", ["double %double", "i32 %small"]],
    ["float", "interp.mov", [1, 0, 1, "i32 %primitive"]],
    ["float", "interp.p2", ["f0", "float %j", 0, 1, "i32 %primitive"]],
  ];
  if (cpu === "tahiti")
    cases.push(...["rcp.legacy", "rsq.legacy", "log.clamp"].map((name) => ["float", name, ["float %zero"]]));
  else {
    cases.push(
      ["i64", "qsad.pk.u16.u8", ["i64 %long", "i2", "i64 281483566841860"]],
      ["i64", "mqsad.pk.u16.u8", ["i64 %long", "i32 %small", "i64 281483566841860"]],
      ["<4 x i32>", "mqsad.u32.u8", ["i64 %long", "i2", "<4 x i32> %integers"]],
      ["float", "interp.p1.f16", ["float %j", 0, 0, "i1 true", "i32 %primitive"]],
      ["half", "interp.p2.f16", ["f0", "float %j", 0, 0, "i1 false", "i32 %primitive"]],
    );
  }
  if (cpu === "gfx906")
    cases.push(["float", "fdot2", ["<2 x half> %x", "<2 x half> splat (half 0.5)", "f0", "i1 false"]]);
  return cases.map((each) => [...each, { before, limit: 0 }]);
}

function laneCases() {
  const swizzle = (from, pattern, to) => call("i32", "ds.swizzle", [`i32 ${from}`, pattern], to);
  const odd = "%odd = trunc i32 %i0 to i1";
  const sumOfQuad = `${call("i32", "set.inactive", ["i0", 100], "%all")}
    ${swizzle("%all", 0x80b1, "%beside")}
    %two = add i32 %all, %beside
    ${swizzle("%two", 0x804e, "%below")}
    %sum = add i32 %two, %below`;
  return [
    ["i32", "strict.wwm", ["i32 %sum"], { before: sumOfQuad }],
    ["i32", "wqm", ["i32 %moved"], { before: swizzle("%i0", 0x80ff, "%moved") }],
    ["i64", "ballot", ["i1 %odd"], { before: odd }],
    ["i64", "ballot", ["i1 %any"], { before: `${odd}\n${call("i1", "wqm.vote", ["i1 %odd"], "%any")}` }],
    [
      "i32",
      "wqm",
      ["i32 %moved"],
      {
        before: `${call("i1", "ps.live", [], "%live")}\n%flag = zext i1 %live to i32\n${swizzle("%flag", 0x80ff, "%moved")}`,
      },
    ],
  ];
}

for (const cpu of CHIPS) {
  testCompilers(`${cpu}: images`, (compiler) => check(compiler, cpu, imageCases(cpu)));
  testCompilers(`${cpu}: buffers`, (compiler) => check(compiler, cpu, bufferCases(cpu)));
}
// The chips take the cases in turns. RDNA numbers a typed buffer's formats in another way.
[["gfx1010"], ["gfx1030", "+wavefrontsize64"], ["gfx1150"], ["gfx1201"]].forEach(([cpu, features], turn) => {
  const cases = [...imageCases(cpu), ...bufferCases(cpu).filter(([, name]) => !name.includes("tbuffer"))];
  const share = cases.filter((_, index) => index % 2 === turn % 2);
  testCompilers(`${cpu}: images and buffers`, (compiler) => check(compiler, cpu, share, features));
});
for (const cpu of ["tahiti", "fiji", "gfx906"]) {
  testCompilers(`${cpu}: arithmetic, interpolation and lanes`, (compiler) =>
    check(compiler, cpu, [...arithmeticCases(cpu), ...laneCases()]),
  );
}
