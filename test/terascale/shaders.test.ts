/** Vertex and pixel shaders in assembly, on all four generations, against values worked out from the manuals. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { codeOf, range } from "./harness.ts";
import { exportsOf, GENERATIONS, isEarly, lanes, launchShader, shade } from "./shader-harness.ts";

function onEach(name, body, cpus = GENERATIONS) {
  for (const cpu of cpus) test(`${name} (${cpu})`, () => body(cpu));
}

const EARLY = ["r600", "rv770"];
const counting = (count) => ({ buffer: "f32", data: range(count) });
const firsts = (rows) => rows.map((row) => row[0]);
const integers = (rows) => rows.map((row) => [...new Int32Array(Float32Array.from(row).buffer)]);
const COLOR = "EXPORT_DONE T0.XYZW TYPE:PIXEL";
const POSITION = "EXPORT_DONE T0.XYZW TYPE:POS BASE:60";

onEach("exports swizzle, give constants, mask and burst", (cpu) => {
  const body = `CALL_FS
    EXPORT_DONE T1.W01X TYPE:POS BASE:60
    EXPORT_DONE T1.Y_Z_ TYPE:PARAM BASE:3 BURST:1`;
  const args = [lanes([[0]]), lanes([[1, 2, 3, 4]]), lanes([[5, 6, 7, 8]])];
  assert.deepEqual(exportsOf(launchShader(cpu, body, { count: 1, args })), {
    position0: [[4, 0, 1, 1]],
    param3: [[2, null, 3, null]],
    param4: [[6, null, 7, null]],
  });
});

onEach(
  "a vertex's inputs arrive with the fetch shader",
  (cpu) => {
    const launch = { count: 70, args: [lanes([[0]]), lanes(range(70).map((vertex) => [vertex]))] };
    const run = (first) =>
      firsts(exportsOf(launchShader(cpu, `${first}\n${POSITION.replace("T0", "T1")}`, launch)).position0);
    assert.deepEqual(run("CALL_FS"), range(70));
    assert.notDeepEqual(run(""), range(70));
  },
  [...GENERATIONS, "rs880", "rv710"],
);

onEach("stream-out writes the enabled channels", (cpu) => {
  const body = `${isEarly(cpu) ? "MEM_STREAM2" : "MEM_STREAM0_BUF2"} T0.YZ BASE:4 SIZE:4095\n${POSITION}`;
  const result = launchShader(cpu, body, { count: 1, args: [lanes([[1, 2, 3, 4]])] });
  assert.deepEqual(exportsOf(result)["stream2.4"], [[null, 2, 3, null]]);
});

onEach("exports keep to their stage, targets and order", (cpu) => {
  const pixel = (body) => launchShader(cpu, body, { pixels: [1, 1] }).error;
  const vertex = (body) => launchShader(cpu, body, { count: 1 }).error;
  assert.match(pixel(POSITION), /only a vertex shader can export a position/);
  assert.match(vertex(COLOR), /only a pixel shader can export a pixel/);
  assert.match(pixel(`${COLOR} BASE:7 BURST:1`), /no pixel export 8/);
  assert.match(pixel("EXPORT T0.XYZW TYPE:PIXEL"), /ends without the EXPORT_DONE of a pixel/);
  assert.match(pixel(`${COLOR}\n${COLOR} BASE:1`), /after the EXPORT_DONE/);
  assert.match(vertex(`${POSITION}\nEXPORT T0.XYZW TYPE:PARAM`), /EXPORT_DONE of a parameter/);
  assert.match(pixel(COLOR.replace("T0", "T8")), /T8 is beyond the 8 declared/);
  assert.match(pixel(`CALL_FS\n${COLOR}`), /only a vertex shader can run CALL_FS/);
});

onEach("constants come through the cache, and by fetches of 16-byte elements", (cpu) => {
  const constantBuffers = { 3: counting(4 * 40), 15: counting(8) };
  const cached = "ALU { MOV T0.X, KC0[17].Y; MOV * T0.Y, KC1[1].W } KC0[CB3:16-48], KC1[CB15:0-16]";
  assert.deepEqual(shade(cpu, cached, [[0]], { constantBuffers }), [[4 * 33 + 1, 7, 0, 0]]);
  assert.throws(
    () => shade(cpu, cached.replace("[17]", "[24]"), [[0]], { constantBuffers }),
    /constant 40 is beyond constant buffer 3/,
  );
  const fetched = (indices) =>
    shade(cpu, `${isEarly(cpu) ? "VTX" : "TEX"} { VTX_READ_128 T0.WZYX, T0.X, 16, #3 }`, indices, {
      constantBuffers,
      args: [lanes(indices, "i32")],
    });
  assert.deepEqual(fetched([[0], [9]]), [
    [7, 6, 5, 4],
    [43, 42, 41, 40],
  ]);
  assert.throws(() => fetched([[39]]), /beyond constant buffer 3/);
});

onEach(
  "the constant file is indexed by any channel of the address register",
  (cpu) => {
    const launch = { constantBuffers: { 0: counting(1024) } };
    const waterfall = cpu === "r600" ? "WATERFALL" : "";
    const load = "MOVA T0.X (MASKED), T0.X; MOVA_FLOOR * T0.Y (MASKED), T0.X";
    const body = `ALU { ${load}; MOV * T0.Y, C[2 + AR.x].X; MOV T0.Z, C[2 + AR.y].X; MOV * T0.W, C[255].W } ${waterfall}`;
    assert.deepEqual(shade(cpu, body, [[1.5], [-1.25], [254]], launch), [
      [1.5, 16, 12, 1023],
      [-1.25, 4, 0, 1023],
      [254, NaN, NaN, 1023],
    ]);
    const refuses = (text, message) => assert.throws(() => shade(cpu, text, [[0]], launch), message);
    refuses(`ALU { ${load}; MOV * T0.X, C[0 + AR.z].X } ${waterfall}`, /has not been loaded/);
    refuses(
      `ALU { ${load}; MOV T0.X, C[0 + AR.x].X; MOV * T0.Y, C[0 + AR.y].X UNCHECKED } ${waterfall}`,
      /two channels/,
    );
    refuses("ALU { ADD * T0.X, C[0].X, KC0[0].X } KC0[CB0:0-16]", /both the constant file and the constant cache/);
    if (cpu === "r600") refuses(body.replace("WATERFALL", ""), /lacks WATERFALL/);
  },
  EARLY,
);

test("a group reads four single constants on R600, and two pairs on R700", () => {
  const run = (cpu, more) =>
    shade(cpu, `ALU { ADD T0.X, C[0].X, C[1].X; ${more} UNCHECKED }`, [[0]], {
      constantBuffers: { 0: counting(32) },
    })[0];
  assert.deepEqual(run("r600", "ADD * T0.Y, C[2].X, C[3].X"), [4, 20, 0, 0]);
  assert.throws(() => run("r600", "MULADD * T0.Y, C[0].Y, C[1].Y, C[2].X"), /more than four constants/);
  assert.deepEqual(run("rv770", "ADD * T0.Y, C[0].Y, C[1].Y"), [4, 6, 0, 0]);
  assert.throws(() => run("rv770", "MOV * T0.Y, C[2].X"), /more than two pairs/);
});

onEach("a killed pixel leaves nothing, but still serves its quad", (cpu) => {
  const body = `ALU { KILLGT * T0.X (MASKED), 0.0, T0.X }
    ALU { ADD * T0.X, T0.X, T0.X }
    TEX { TEX_GET_GRADIENTS_H T0.X___, T0.XYZW }
    ${COLOR}`;
  const launch = { pixels: [4, 1], args: [lanes([[-1], [2], [0], [-3]])] };
  const result = launchShader(cpu, body, launch, { kills: true });
  assert.deepEqual(firsts(exportsOf(result).color0), [null, 6, -6, null]);
  assert.deepEqual(result.shader.discarded, [0, 3]);
  assert.match(launchShader(cpu, body, launch).error, /lacks KILL_ENABLE/);
  assert.match(launchShader(cpu, body, { count: 1 }).error, /only a pixel shader can kill/);
  const early = body.replace("T0.X }", "T0.X; MOV * T1.X, 0.0 }");
  assert.match(launchShader(cpu, early, launch, { kills: true }).error, /last group of its clause/);
});

test("each kill makes its own comparison", () => {
  const expected = {
    KILLE: [1],
    KILLNE: [0, 2],
    KILLGT: [2],
    KILLGE: [1, 2],
    KILLGT_UINT: [0, 2],
    KILLGE_UINT: [0, 1, 2],
  };
  for (const name of ["KILLE", "KILLNE", "KILLGT", "KILLGE"]) expected[`${name}_INT`] = expected[name];
  for (const [name, discarded] of Object.entries(expected)) {
    const launch = {
      pixels: [3, 1],
      args: [
        lanes(
          [
            [-1, 1],
            [1, 1],
            [2, 1],
          ],
          name.endsWith("INT") ? "i32" : "f32",
        ),
      ],
    };
    const result = launchShader("rv770", `ALU { ${name} * T0.X (MASKED), T0.X, T0.Y }\n${COLOR}`, launch, {
      kills: true,
    });
    assert.deepEqual(result.shader.discarded, discarded, name);
  }
});

onEach("whole quad mode runs the lanes that a branch has turned off", (cpu) => {
  const body = (mode) => `ALU_PUSH_BEFORE { PRED_SETGT * ExecMask,Pred,PredicateBit (MASKED), T0.X, 0.0 }
    ALU { MOV * T0.Y, 1.0 } ${mode}
    ALU_POP_AFTER { MOV * T0.Z, 1.0 }`;
  const rows = [[1], [0], [0], [0]];
  assert.deepEqual(shade(cpu, body("WQM"), rows), [
    [1, 1, 1, 0],
    [0, 1, 0, 0],
    [0, 0, 0, 0],
    [0, 0, 0, 0],
  ]);
  assert.deepEqual(shade(cpu, body(""), rows)[1], [0, 0, 0, 0]);
});

onEach("DOT4 sums over the four slots", (cpu) => {
  const body =
    "ALU { DOT4 T0.X, T0.X, T0.X; DOT4 T0.Y (MASKED), T0.Y, 1.0; DOT4 T0.Z, T0.Z, 0.5; DOT4 * T0.W (MASKED), T0.W, 0.0 }";
  assert.deepEqual(
    shade(cpu, body, [[3, 2, 8, 100]]).map((row) => row.slice(0, 3)),
    [[15, 2, 15]],
  );
  assert.throws(() => shade(cpu, body.replace("DOT4", "DOT4_SAT"), [[0]]), /disagree on its output modifiers/);
});

onEach("CUBE gives T, S, twice the major axis and the face", (cpu) => {
  const body = "ALU { CUBE T0.X, T0.Z, T0.Y; CUBE T0.Y, T0.Z, T0.X; CUBE T0.Z, T0.X, T0.Z; CUBE * T0.W, T0.Y, T0.Z }";
  const directions = [
    [4, 1, 2],
    [-4, 1, 2],
    [1, 4, 2],
    [1, -4, 2],
    [1, 2, 4],
    [1, 2, -4],
    [3, 3, 3],
  ];
  // As in OpenGL's table of cube map faces.
  const expected = [
    [-1, -2, 8, 0],
    [-1, 2, -8, 1],
    [2, 1, 8, 2],
    [-2, 1, -8, 3],
    [-2, 1, 8, 4],
    [-2, -1, -8, 5],
    [-3, 3, 6, 4],
  ];
  assert.deepEqual(shade(cpu, body, directions), expected);
  assert.deepEqual(shade(cpu, body.replaceAll("CUBE", "CUBE_SAT"), [[1, 2, -4]]), [[0, 0, 0, 5]]);
  assert.throws(
    () => shade(cpu, body.replace("T0.X, T0.Z, T0.Y", "T0.X, T0.Z, T0.X"), directions),
    /not ZZXY and YXZZ/,
  );
});

test("R600 and R700 have the opcodes of their manuals", () => {
  const opcodes = {
    MOVA: 21,
    MOVA_FLOOR: 22,
    MOVA_INT: 24,
    KILLGT: 45,
    DOT4: 80,
    CUBE: 82,
    EXP_IEEE: 97,
    RECIP_IEEE: 102,
  };
  Object.assign(opcodes, {
    FLT_TO_INT: 107,
    INT_TO_FLT: 108,
    SIN: 110,
    COS: 111,
    ASHR: 112,
    LSHL: 114,
    MULLO_INT: 115,
  });
  for (const [name, opcode] of Object.entries(opcodes)) {
    const sources = /KILL|DOT|CUBE|SH|MUL/.test(name) ? "T0.X, T0.X" : "T0.X";
    const word = (cpu) =>
      new DataView(codeOf(cpu, `${name} * T0.X, ${sources} UNCHECKED`).slice().buffer).getUint32(4, true);
    // ALU_INST is bits 17:8 of the second word on R600, and bits 17:7 on R700.
    assert.deepEqual([(word("r600") >> 8) & 0x3ff, (word("rv770") >> 7) & 0x7ff], [opcode, opcode], name);
  }
});

test("shifts are transcendental on R600 alone, and conversions to integers until Evergreen", () => {
  const reaches = (cpu, operation) => {
    try {
      return shade(cpu, `ALU { ${operation}; MOV * T0.Y, PS }`, [[0]]) !== undefined;
    } catch (error) {
      assert.match(error.message, /PS holds no result/);
      return false;
    }
  };
  const inTransSlot = (operation) => ["r600", "rv670", "rv770", "redwood"].map((cpu) => reaches(cpu, operation));
  for (const name of ["LSHL", "LSHR", "ASHR"])
    assert.deepEqual(inTransSlot(`${name} * T0.X, T0.X, 1`), [true, true, false, false]);
  assert.deepEqual(inTransSlot("FLT_TO_INT * T0.X, T0.X"), [true, true, true, false]);
  assert.deepEqual(inTransSlot("MULLO_INT * T0.X, T0.X, 1"), [true, true, true, true]);
  assert.throws(
    () => shade("r600", "ALU { LSHL T0.X, T0.X, 1; LSHR * T0.Y, T0.X, 1 UNCHECKED }", [[0]]),
    /needs slot T/,
  );
});

test("the first R600 chips do not mask a shift's count", () => {
  const body = "ALU { LSHL * T0.Y, T0.X, 33; LSHR * T0.Z, T0.X, 33; ASHR * T0.W, T0.X, 33; INT_TO_FLT * T0.W, T0.W }";
  const run = (cpu) => shade(cpu, body, [[0]], { args: [lanes([[-0x7ffffff8]], "i32")] })[0];
  assert.deepEqual([...integers([run("r600")])[0].slice(1, 3), run("r600")[3]], [0, 0, -1]);
  for (const cpu of ["rv670", "rv770"]) assert.deepEqual(integers([run(cpu)])[0].slice(1, 3), [16, 0x40000004]);
});

test("angles are radians on R600 and turns after it, within pi until Evergreen", () => {
  const run = (cpu, angle) => shade(cpu, "ALU { COS * T0.Y, T0.X; SIN * T0.X, T0.X }", [[angle]])[0].slice(0, 2);
  assert.deepEqual(run("r600", 0.25), [Math.sin(0.25), Math.cos(0.25)].map(Math.fround));
  assert.equal(run("r600", -Math.PI)[1], -1);
  for (const cpu of ["rv770", "redwood"]) assert.deepEqual(run(cpu, 0.25), [1, 0]);
  for (const cpu of EARLY) assert.throws(() => run(cpu, 3.25), /outside its domain/);
  assert.deepEqual(run("redwood", 3.25), [1, 0]);
});

onEach(
  "registers are indexed through AR.x",
  (cpu) => {
    const args = [lanes([[1], [0]], "i32"), lanes([[10]]), lanes([[20]])];
    for (const load of ["MOVA_INT", "MOVA_GPR_INT"]) {
      const body = `ALU { ${load} * AR.x (MASKED), T0.X; MOV * T0.X, T(1 + AR.x).X }`;
      assert.deepEqual(firsts(shade(cpu, body, [[], []], { args })), [20, 10]);
    }
  },
  EARLY,
);

test("a push reserves two subentries before Evergreen", () => {
  const body = `${"ALU_PUSH_BEFORE { MOV * T1.X, 0.0 }\n".repeat(3)}POP @.Lend POP:3\n.Lend:`;
  for (const cpu of EARLY) assert.throws(() => shade(cpu, body, [[1]]), /needs 2 entries/);
  assert.deepEqual(shade("cypress", body, [[1]]), [[1, 0, 0, 0]]);
});

test("R600 reads scratch memory by control flow, and R700 by a fetch after a wait", () => {
  const run = (cpu, body) =>
    shade(
      cpu,
      body,
      [[0], [0]],
      {
        args: [
          lanes([[0]]),
          lanes([
            [1, 2, 3, 4],
            [5, 6, 7, 8],
          ]),
        ],
      },
      { scratchWords: 8 },
    );
  const expected = [
    [1, 2, 3, 4],
    [5, 6, 7, 8],
  ];
  assert.deepEqual(run("r600", "MEM_SCRATCH T1.XYZW BASE:1\nMEM_SCRATCH T0.XYZW BASE:1 TYPE:2"), expected);
  const later = "MEM_SCRATCH T1.XYZW BASE:1 TYPE:WRITE_ACK\nWAIT_ACK\nVTX { MEM_RD_SCRATCH T0.XYZW, T0.X BASE:1 }";
  assert.deepEqual(run("rv770", later), expected);
  assert.throws(() => run("rv770", later.replace("WAIT_ACK", "")), /before WAIT_ACK/);
});

// Level 0 is 4 x 4 and holds 0 to 15, level 1 holds 16 to 19, and level 2 holds 20.
const TEXTURED = {
  textures: { 16: { texture: counting(21), format: "r32float", size: [4, 4], levels: 3 } },
  samplers: { 0: { sampler: "point" }, 1: { sampler: "linear", mipFilter: "linear" } },
};
/** Runs a fetch clause on one quad, whose top left pixel has `origin` and whose coordinates change by `step`. */
function onQuad(cpu, clause, origin, step = 0, type = "f32") {
  const [x, y, z = 0, w = 0] = origin;
  const rows = range(4).map((pixel) => [x + (pixel & 1) * step, y + (pixel >> 1) * step, z, w]);
  const args = [lanes(rows, type), lanes([[0.5, 0]]), lanes([[1, -1]], "i32")];
  return shade(cpu, `TEX { ${clause} }`, rows, { ...TEXTURED, pixels: [2, 2], args });
}
const fetchOf = (name, more = "") =>
  `TEX_${name} T0.XYZW, T0.XYZW RID:16 ${more}${more.includes("CT:") ? "" : " CT:NNNN"}`;

onEach("samples take swizzles, offsets and coordinate types", (cpu) => {
  const at = (clause, origin) => onQuad(cpu, clause, origin)[0];
  assert.deepEqual(firsts(onQuad(cpu, fetchOf("SAMPLE"), [0.125, 0.375], 0.25)), [4, 5, 8, 9]);
  assert.deepEqual(at("TEX_SAMPLE T0.1X_0, T0.YX00 RID:16 CT:NNNN", [0.125, 0.375, 7, 7]), [1, 1, 7, 0]);
  assert.equal(at(fetchOf("SAMPLE", "OFFSET_X:4 OFFSET_Y:-2"), [0.125, 0.375])[0], 2);
  assert.equal(at(fetchOf("SAMPLE", "SID:1 OFFSET_X:1"), [0.125, 0.375])[0], 4.5);
  assert.equal(at(fetchOf("SAMPLE", "CT:UNNN"), [2.5, 0.375])[0], 6);
});

onEach("each variant finds its level and its reference", (cpu) => {
  const value = (clause, z, w, step) => onQuad(cpu, clause, [0.125, 0.125, z, w], step)[0][0];
  assert.equal(value(fetchOf("SAMPLE"), 0, 2, 0.5), 16);
  assert.equal(value(fetchOf("SAMPLE_L"), 0, 2, 0.5), 20);
  assert.equal(value(fetchOf("SAMPLE_LZ"), 0, 2, 0.5), 0);
  assert.equal(value(fetchOf("SAMPLE_LB"), 0, 1, 0.5), 20);
  assert.equal(value(fetchOf("SAMPLE_LB", "LOD_BIAS:-16"), 0, 0, 0.5), 0);
  const gradients = "TEX_SET_GRADIENTS_H T1.____, T1.XY00; TEX_SET_GRADIENTS_V T1.____, T1.YX00";
  assert.equal(value(`${gradients}; ${fetchOf("SAMPLE_G")}`, 0, 0, 0), 16);
  assert.throws(() => value(fetchOf("SAMPLE_G"), 0, 0, 0), /gradients that its own clause has set/);
  if (cpu !== "r600") assert.equal(value(`TEX_KEEP_GRADIENTS T1.____, T0.XY00; ${fetchOf("SAMPLE_G")}`, 0, 0, 1), 20);
  assert.deepEqual(
    [16, 17].map((w) => value(fetchOf("SAMPLE_C"), 99, w, 0.5)),
    [1, 0],
  );
  assert.deepEqual(
    [20, 21].map((z) => value(fetchOf("SAMPLE_C_L"), z, 2, 0)),
    [1, 0],
  );
  assert.deepEqual(
    [20, 21].map((z) => value(fetchOf("SAMPLE_C_LB"), z, 1, 0.5)),
    [1, 0],
  );
  assert.deepEqual(onQuad(cpu, fetchOf("GET_COMP_TEX_LOD"), [0, 0], 4)[0].slice(0, 2), [4, 2]);
});

onEach("loads and queries take integers", (cpu) => {
  assert.deepEqual(firsts(onQuad(cpu, fetchOf("LD"), [0, 0, 0, 1], 1, "i32")), [16, 17, 18, 19]);
  assert.equal(onQuad(cpu, fetchOf("LD", "OFFSET_X:-2 OFFSET_Y:2"), [2, 2], 0, "i32")[0][0], 13);
  assert.deepEqual(integers(onQuad(cpu, fetchOf("GET_TEXTURE_RESINFO"), [1, 0], 0, "i32"))[0], [2, 2, 1, 3]);
});

onEach("gradients are coarse unless fine ones are asked for", (cpu) => {
  const slopes = (name) => firsts(shade(cpu, `TEX { ${name} }`, [[1], [2], [4], [8]], { pixels: [2, 2] }));
  assert.deepEqual(slopes(fetchOf("GET_GRADIENTS_H")), [1, 1, 1, 1]);
  assert.deepEqual(slopes(fetchOf("GET_GRADIENTS_V")), [3, 3, 3, 3]);
  if (isEarly(cpu)) return;
  assert.deepEqual(slopes(fetchOf("GET_GRADIENTS_H", "MOD:1")), [1, 1, 4, 4]);
  assert.deepEqual(slopes(fetchOf("GET_GRADIENTS_V", "MOD:1")), [3, 6, 3, 6]);
});

test("gathers come in each generation's order", () => {
  assert.deepEqual(onQuad("cayman", fetchOf("GATHER4"), [0.5, 0.5])[0], [9, 10, 6, 5]);
  assert.deepEqual(onQuad("redwood", fetchOf("GATHER4"), [0.5, 0.5])[0], [6, 9, 10, 5]);
  const moved = `TEX_SET_TEXTURE_OFFSETS T2.____, T2.XY00; ${fetchOf("GATHER4_O")}`;
  assert.deepEqual(onQuad("cayman", moved, [0.5, 0.5])[0], [6, 7, 3, 2]);
});

onEach("fetch clauses keep to their rules", (cpu) => {
  const refuses = (clause, message) => assert.throws(() => onQuad(cpu, clause, [0, 0]), message);
  refuses("TEX_SAMPLE T1._Y__, T0.XYZW RID:16; TEX_SAMPLE T0.XYZW, T1.XY00 RID:16", /earlier fetch of the same clause/);
  refuses(fetchOf("SAMPLE").replace("16", "17"), /main\+0x\w+: nothing is bound to texture 17/);
  refuses(fetchOf("SAMPLE", "SID:18"), /there is no sampler 18/);
  refuses(fetchOf("PASS"), /does not support TEX_PASS/);
  const inVertex = launchShader(cpu, `TEX { ${fetchOf("SAMPLE")} }\n${POSITION}`, { ...TEXTURED, count: 1 });
  assert.match(inVertex.error, /needs the quads of a pixel shader/);
});
