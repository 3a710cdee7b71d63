/** What llc's code does not exercise: the values are worked out here, apart from the emulator. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { doubleWords, floatBits, range, runKernel, runX } from "./harness.ts";

const IF_ODD = "ALU_PUSH_BEFORE { AND_INT * T4.X, T0.X, 1; PRED_SETNE_INT * ExecMask,PredicateBit, PV.X, 0 }";

test("a group reads before it writes, so it can swap", () => {
  assert.deepEqual(runKernel("ALU { MOV T2.X, T2.Y; MOV * T2.Y, T2.X }", [[1, 2, 3, 4]]), [[2, 1, 3, 4]]);
});

test("if and else, whether lanes diverge or not", () => {
  const body = `${IF_ODD}
    JUMP @else
    ALU { ADD_INT * T2.X, T2.X, 100 }
    else: ELSE @end POP:1
    ALU_POP_AFTER { ADD_INT * T2.X, T2.X, 200 }
    end:`;
  assert.deepEqual(runX(body, [1, 2, 3]), [201, 102, 203]);
  assert.deepEqual(runX(body, [1]), [201]);
  assert.deepEqual(runX(body.replace("PRED_SETNE", "PRED_SETE"), [1]), [101]);
});

test("lanes leave a loop, or skip part of a round, on their own", () => {
  // The sum of the odd numbers up to the input.
  const loop = (leave: string, skip: string) => `
    ALU { MOV T4.X, 0; MOV * T4.Y, 0 }
    LOOP_START_DX10 @out
    top: ${leave}
    ${skip}
    ALU { ADD_INT * T4.Y, T4.Y, T4.X }
    end: END_LOOP @top
    out: ALU { MOV * T2.X, T4.Y }`;
  const step = "ADD_INT * T4.X, T4.X, 1";
  const goOn = `${step}; PRED_SETGE_INT * ExecMask,PredicateBit, T2.X, T4.X`;
  const odd = "AND_INT * T5.X, T4.X, 1; PRED_SETNE_INT * ExecMask,PredicateBit, PV.X, 0";
  const expected = range(70).map((limit) => Math.ceil(limit / 2) ** 2);
  const byInstructions = loop(
    `ALU_PUSH_BEFORE { ${step}; PRED_SETGT_INT * ExecMask,PredicateBit, T4.X, T2.X }\nLOOP_BREAK @end\nPOP @0 POP:1`,
    `ALU_PUSH_BEFORE { ${odd.replace("SETNE", "SETE")} }\nCONTINUE @end\nPOP @0 POP:1`,
  );
  assert.deepEqual(runX(byInstructions, range(70)), expected);
  assert.deepEqual(runX(byInstructions, range(70), { cpu: "cedar", stack: 3 }), expected);
  assert.deepEqual(runX(loop(`ALU_BREAK { ${goOn} }`, `ALU_CONTINUE { ${odd} }`), range(70)), expected);
  assert.deepEqual(
    runX(loop(`ALU { ${goOn} EXEC:BREAK }`, `ALU { ${odd} EXEC:CONTINUE }`), range(70), { cpu: "cayman" }),
    expected,
  );
});

test("a predicate chooses lanes within a clause", () => {
  const body =
    "ALU { PRED_SETGT_INT * Pred,PredicateBit, T2.X, 5; MOV T2.X, 77 Pred_sel_one; MOV * T2.Y, 88 Pred_sel_zero }";
  assert.deepEqual(runKernel(body, [[9], [3]]), [
    [77, 0, 0, 0],
    [3, 88, 0, 0],
  ]);
});

test("a subroutine returns", () => {
  assert.deepEqual(
    runX("CALL @sub\nCALL @sub\nJUMP @end COND:FALSE\nsub: ALU { ADD_INT * T2.X, T2.X, 7 }\nRETURN\nend:", [1]),
    [15],
  );
});

test("each lane has its own address register, and one that strays reads T0", () => {
  const body = `ALU { MOV * T5.X, 50; MOV * T6.X, 60; MOV * T7.X, 70; MOVA_INT * AR.x, T2.X
    ADD_INT * T(5 + AR.x).X, T(5 + AR.x).X, 1; MOV * T2.X, T(5 + AR.x).X; MOV * T2.Y, T6.X }`;
  assert.deepEqual(
    runKernel(body, [[0], [1], [2], [90]]).map((row) => row.slice(0, 2)),
    [
      [51, 60],
      [61, 61],
      [71, 60],
      [3, 60],
    ],
  );
});

test("constants come from four windows, one of which may follow the loop index", () => {
  const windows = `ALU_EXTENDED KC2[CB0:16-32], KC3[CB0:32-48]
    ALU { MOV T2.X, KC0[17].X; MOV * T2.Y, KC1[3].Y; MOV T2.Z, KC2[0].Z; MOV * T2.W, KC3[1].W } KC0[CB0:0-32], KC1[CB0:16-32]`;
  const word = (constant: number, channel: number) => 1000 + 4 * (constant - 3) + channel;
  assert.deepEqual(runKernel(windows, [[0]]), [[word(17, 0), word(19, 1), word(16, 2), word(33, 3)]]);
  const counted = `LOOP_START @out
    top: ALU_BREAK { MOV T2.Y, KC0[3 + AL].X; MOV * T2.Z, KC1[3].X; PRED_SETNE_INT * ExecMask,PredicateBit, LOOP_IDX, T2.X } KC0[CB0:0-32], KC1[CB0:0-32 + AL]
    END_LOOP @top
    out:`;
  assert.deepEqual(runKernel(counted, [[2], [20]]), [
    [2, word(5, 0), word(3, 0), 0],
    [20, word(23, 0), word(19, 0), 0],
  ]);
});

test("wavefronts exchange values through the LDS across a barrier", () => {
  const body = `ALU { LSHL * T4.X, T0.X, 2; LDS_WRITE * PV.X, T2.X; SUB_INT * T4.Y, 516, T4.X; GROUP_BARRIER
    LDS_READ2_RET * OQAP, T4.Y, T4.X; SUB_INT * T2.X, OQAP, OQBP }`;
  assert.deepEqual(
    runX(body, range(130), { ldsWords: 130 }),
    range(130).map((id) => 129 - 2 * id),
  );
});

const RETURN_SLOT = `MBCNT_32LO_ACCUM_PREV_INT T5.X, -1; MBCNT_32HI_INT * T5.Y, -1
  MULADD_UINT24 * T5.Y, SE_ID, 256, HW_WAVE_ID; MULADD_UINT24 * T4.Y, PV.Y, 64, T5.X`;

test("an atomic returns the old value through the return buffer", () => {
  const body = (op: string, operands: string) => `
    ALU { ${RETURN_SLOT}; LSHR * T6.X, @counter, 2; ${operands} }
    MEM_RAT ${op} T4, T6.X TYPE:WRITE_IND_ACK MARK
    WAIT_ACK
    TEX { VTX_READ_32 T2.X, T4.Y, 0, #160 }`;
  const data = ".data\ncounter: .long 5";
  assert.deepEqual(
    runX(body("ATOMIC_ADD_RTN", "MOV * T4.X, 2"), range(100), { data }),
    range(100).map((id) => 5 + 2 * id),
  );
  for (const [cpu, compared] of [
    ["cypress", "W"],
    ["cayman", "Z"],
  ]) {
    const swap = body("ATOMIC_CMPXCHG_INT_RTN", `ADD_INT T4.X, T0.X, 20; MOV * T4.${compared}, T2.X`);
    assert.deepEqual(runX(swap, [4, 5, 5, 21, 0], { cpu, data }), [5, 5, 21, 21, 23]);
  }
});

test("constants are fetched from .text by offset, and other data from global memory", () => {
  const body = `ALU { MOV T4.X, @table+4; MOV * T4.Y, @pointer }
    TEX { VTX_READ_16 T2.X, T4.X, 2, #2 SIGNED; VTX_READ_32 T4.Z, T4.Y, 0, #1 }`.replace("T4.Z,", "T4.__X,");
  const data = "table: .long 1, 0xfffe0002\n.section .rodata\npointer: .long target\ntarget: .long 42";
  assert.deepEqual(runKernel(`${body}\nTEX { VTX_READ_32 T2._X, T4.Z, 0, #1 }`, [[0]], { data }), [[-2, 42, 0, 0]]);
});

test("scratch memory is each lane's own, and an index is clamped", () => {
  const body = `ALU { MOV * T4.X, 1 }
    MEM_SCRATCH T2.XYZW BASE:1 BURST:1 TYPE:WRITE_ACK MARK
    MEM_SCRATCH T2.Y, T4.X BASE:1 SIZE:1 TYPE:WRITE_IND_ACK MARK
    WAIT_ACK
    TEX { MEM_RD_SCRATCH T2._YY, T2.X BASE:1 SIZE:1 INDEXED; MEM_RD_SCRATCH T2.___Z, T0.X BASE:1 }`;
  assert.deepEqual(
    runKernel(
      body,
      [
        [0, 7, 8],
        [9, 17, 18],
      ],
      { scratchWords: 12 },
    ),
    [
      [0, 7, 7, 8],
      [9, 17, 17, 18],
    ],
  );
});

test("doubles take their high words first", () => {
  for (const cpu of ["cypress", "cayman"]) {
    const run = (group: string, ...values: number[]) =>
      runKernel(`ALU { ${group} }`, [doubleWords(...values)], { cpu })[0];
    const four = (op: string, more: string[]) =>
      ["T2.X", "T2.Y", "T4.Z", "* T4.W"]
        .map((to, slot) => `${op} ${to}, ${slot < 3 ? `T2.Y, T2.W${more[0]}` : `T2.X, T2.Z${more[1]}`}`)
        .join(";");
    const add = "ADD_64 T2.X, T2.Y, -T2.W; ADD_64 * T2.Y, T2.X, T2.Z";
    assert.deepEqual(run(add, 0.1, 0.7), doubleWords(0.1 - 0.7, 0.7));
    assert.deepEqual(run(add, 3e-320, 1e-320), doubleWords(0, 1e-320));
    assert.deepEqual(
      run(`SET_MODE * T0.X (MASKED), T0.X, T12.X; ${add}`, 3e-320, 1e-320),
      doubleWords(3e-320 - 1e-320, 1e-320),
    );
    assert.deepEqual(run(four("MUL_64", ["", ""]), 0.1, 0.7), doubleWords(0.1 * 0.7, 0.7));
    const [above, below] = [1 + 2 ** -30, 1 - 2 ** -30];
    assert.deepEqual(
      run(four("FMA_64", [", -ONE_DBL_M", ", ONE_DBL_L"]), above, below),
      doubleWords(-(2 ** -60), below),
    );
    assert.equal(run("SETGT_64 T2.X, T2.Y, T2.W; SETGT_64 * T4.Y, T2.X, T2.Z", 1 + 2 ** -52, 1)[0], -1);
    assert.equal(run("FLT64_TO_FLT32 T2.X, T2.Y; FLT64_TO_FLT32 * T4.Y, T2.X", 0.1, 0)[0], floatBits(0.1));
    assert.deepEqual(run("FLT32_TO_FLT64 T2.Z, 0.1; FLT32_TO_FLT64 * T2.W, 0", 5, 0), doubleWords(5, Math.fround(0.1)));
    const reciprocal = (to: string) => `RECIP_64 ${to}, T2.Y, T2.X`;
    const slots = cpu === "cayman" ? ["T4.X", "T2.Y", "* T4.Z"] : ["* T2.Y"];
    assert.equal(run(slots.map(reciprocal).join(";"), 3, 0)[1], doubleWords(1 / 3)[1]);
  }
});

test("single operations", () => {
  const f = floatBits;
  const rows: [string, number[], number][] = [
    ["MUL", [0, f(Infinity)], 0],
    ["MUL_IEEE", [0, f(Infinity)], 0x7fc00000],
    ["ADD", [1, 1], 0],
    ["ADD_SAT", [f(0.75), f(0.75)], f(1)],
    ["MAX_DX10", [f(2), f(NaN)], f(2)],
    ["MIN", [f(2), f(NaN)], 0x7fc00000],
    ["FLT_TO_INT", [f(2.5)], 2],
    ["FLT_TO_INT", [f(-2.75)], -3],
    ["FLT_TO_INT_FLOOR", [f(-2.25)], -3],
    ["FLT_TO_UINT", [f(5e9)], -1],
    ["SIN", [f(1.25)], f(1)],
    ["COS", [f(0.5)], f(-1)],
    ["MULHI_INT", [-3, 0x7fffffff], -2],
    ["MULHI", [-1, -1], -2],
    ["RECIP_UINT", [3], 0x55555555],
    ["BFE_INT", [0xf0, 4, 4], -1],
    ["BFE_INT", [-0x80000000, 28, 8], -8],
    ["BFE_UINT", [-1, 4, 0], 0],
    ["BFM_INT", [3, 4], 0x70],
    ["BFREV_INT", [6], 0x60000000],
    ["BYTE_ALIGN_INT", [0x11223344, 0x55667788, 1], 0x44556677],
    ["FFBH_INT", [-256], 24],
    ["LERP_UINT", [0x0102, 0x0203, 0x0100], 0x0202],
    ["SAD_ACCUM_UINT", [0x0105, 0x0302, 10], 15],
    ["UBYTE2_FLT", [0x00ff0000], f(255)],
  ];
  for (const [op, values, expected] of rows) {
    const sources = values.map((_, index) => `T2.${"XYZ"[index]}`).join(", ");
    assert.equal(runKernel(`ALU { ${op} * T2.X, ${sources} }`, [values])[0][0], expected, op);
  }
  assert.deepEqual(
    runX("ALU { MOV T4.X, 0; FLT_TO_INT * T2.X, T2.X }", [f(-2.75)]),
    [-2],
    "the transcendental unit truncates",
  );
  const dot = "DOT4 T2.X, T2.X, T2.X; DOT4 T4.Y, T2.Y, T2.Y; DOT4 T4.Z, T2.Z, T2.Z; DOT4 * T4.W, T2.W, 0.5";
  assert.equal(runKernel(`ALU { ${dot} }`, [[1, 2, 3, 4].map(f)])[0][0], f(16));
});

test("a seed makes approximate operations err by one step, but not exact results", () => {
  const inputs = [4, 3, 5, 7, 11, 13, 17, 19].map(floatBits);
  const body = "ALU { RECIP_IEEE * T2.X, T2.X }";
  const exact = runX(body, inputs);
  assert.deepEqual(
    runX(body, inputs, { seed: 1 }).map((bits, at) => Math.abs(bits - exact[at])),
    [0, 1, 1, 1, 1, 1, 1, 1],
  );
});

test("what cannot be run is refused by name", () => {
  assert.throws(() => runX("TEX { TEX_SAMPLE T2.XYZW, T2.XYZW }", [0]), /a kernel has no textures/);
  assert.throws(() => runX("ALU { KILLGT * T4.X, 1.0, 0.0 }", [0]), /only a pixel shader can kill/);
  assert.throws(() => runX("top: JUMP @top COND:FALSE", [0], { maxSteps: 1000 }), /stopped after 1000 instructions/);
});

test("a clause gives the same results once it is hot and has been fused", () => {
  const special = [0, -0, 1e-40, -1e-39, 3e-20, -2.5, 7, 3e38, Infinity, NaN].map(floatBits).concat(0x7f800001, -1, 33);
  const inputs = range(64).map((lane) => [lane, lane * 5, lane >> 2].map((at) => special[at % special.length]));
  const work = [
    "MULADD_IEEE T5.X, T2.X, -T2.Y, T2.Z; MUL_IEEE T5.Y, |T2.X|, 0.5; MOV * T5.Z, -T2.Y; ADD_INT * T5.W, PV.X, KC0[3].Y",
    "ADD * T124.X, T2.X, -1e-40; MOV T5.X, PV.X; CNDGT T5.Y, -PV.X, T2.Y, PV.X; RECIP_IEEE * T5.Z, T2.Z; SETGT_DX10 * T5.W, PS, T124.X",
    "MOV T5.X, T2.X; MOV * T5.Y, T2.Y; MOV T5.X, T5.Y; MOV T5.Y, T5.X; BIT_ALIGN_INT T5.Z, T5.X, T5.Y, T2.Z; MAX_DX10 * T5.W, -|KC0[3].X|, T2.X",
    `LSHL * T6.X, T0.X, 2; LDS_WRITE PV.X, T2.X; AND_INT * T6.Y, PV.X, 124; LDS_READ_REL_RET * OQAP, T6.Y OFFSET:9
     MOV T5.X, OQAP; MOV * T5.Y, OQBP; ADD T5.Z, PV.X, PV.Y; SUB_INT * T5.W, PV.X, PV.Y`,
  ];
  for (const groups of work) {
    const repeated = (rounds: number) => `
      ALU { MOV * T4.X, ${rounds} }
      LOOP_START_DX10 @out
      top: ALU_BREAK { ${groups}; ADD_INT * T4.X, T4.X, -1; PRED_SETNE_INT * ExecMask,PredicateBit, PV.X, 0 } KC0[CB0:0-16]
      END_LOOP @top
      out: ALU { MOV T2.X, T5.X; MOV T2.Y, T5.Y; MOV T2.Z, T5.Z; MOV * T2.W, T5.W }`;
    const [cold, hot] = [1, 60].map((rounds) => runKernel(repeated(rounds), inputs, { ldsWords: 64 }));
    assert.deepEqual(hot, cold, groups);
  }
});

test("a fused clause still checks its LDS addresses", () => {
  const body = `
    ALU { MOV * T4.X, 0 }
    LOOP_START_DX10 @out
    top: ALU { ADD_INT * T4.X, T4.X, 4; LDS_READ_RET * OQAP, PV.X; MOV * T2.X, OQAP }
    END_LOOP @top
    out:`;
  assert.throws(() => runX(body, range(64), { ldsWords: 400 }), /LDS address 1600 is beyond the 1600 bytes/);
});
