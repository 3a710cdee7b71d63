/** Each of the emulator's checks: a kernel that runs, and one small change that must stop it. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { range, runX, type Setup } from "./harness.ts";

type Change = [from: string, to: string] | Setup;

function breaks(name: string, body: string, change: Change, message: RegExp, setup: Setup = {}, items = 2) {
  test(name, () => {
    runX(body, range(items), setup);
    const broken = Array.isArray(change)
      ? () => runX(body.replace(...change), range(items), setup)
      : () => runX(body, range(items), { ...setup, ...change });
    assert.throws(broken, message);
  });
}

/** The assembler would refuse the broken group, so its last instruction says not to check. */
function breaksGroup(name: string, groups: string, change: Change, message: RegExp, setup: Setup = {}) {
  breaks(name, `ALU { ${groups} UNCHECKED } KC0[CB0:0-16]`, change, message, setup);
}

const cayman = { cpu: "cayman" };
const lds = { ldsWords: 4 };

// Slots
breaksGroup(
  "a vector operation in the transcendental slot",
  "MOV T4.X, 1; NOT_INT * T5.X, 1",
  ["NOT_INT", "BCNT_INT"],
  /needs slot X/,
);
breaksGroup("two transcendentals", "MOV T4.X, 1.0; SIN * T4.Y, 1.0", ["MOV", "COS"], /needs slot T/);
breaksGroup("a fifth slot on Cayman", "MOV T4.X, 1; MOV * T5.X, 1", cayman, /needs slot X/);
breaksGroup("slots out of order", "MOV T4.Y, 1; MOV * T4.Z, 1", ["T4.Z", "T4.X"], /not in the order/);
breaksGroup(
  "half a double",
  "ADD_64 T4.X, T2.Y, T2.Y; ADD_64 * T4.Y, T2.X, T2.X",
  ["ADD_64 *", "ADD *"],
  /must be in 2 slots/,
);
breaksGroup(
  "a modifier on a double's low word",
  "ADD_64 T4.X, -T2.Y, T2.Y; ADD_64 * T4.Y, T2.X, T2.X",
  ["T4.Y, T2", "T4.Y, -T2"],
  /low word/,
);
breaksGroup(
  "doubles on a chip without them",
  "ADD_64 T4.X, T2.Y, T2.Y; ADD_64 * T4.Y, T2.X, T2.X",
  { cpu: "redwood" },
  /redwood has no ADD_64/,
);
breaksGroup("Cayman's sine in one slot", "SIN * T4.X, T2.X", cayman, /must be in 3 slots/);
breaksGroup(
  "Cayman's slots disagreeing",
  "SIN T4.X, T2.X; SIN T4.Y, T2.X; SIN * T4.Z, T2.X",
  ["Y, T2.X", "Y, T2.Y"],
  /disagree/,
  cayman,
);
breaksGroup("two predicates", "SETE T4.X, 0, 0; PRED_SETE * T4.Y, 0, 0", ["SETE", "PRED_SETE"], /two predicate/);
breaksGroup(
  "a predicate from what is none",
  "PRED_SETE * Pred,T4.X, 0, 0",
  ["PRED_SETE", "SETE"],
  /computes no predicate/,
);

// Operands
breaksGroup(
  "a read port",
  "ADD T4.X, T0.X, T1.X; MOV * T4.Y, T2.X BS:VEC_201",
  ["201", "102"],
  /T2.X and T1.X need the same read port in cycle 1/,
);
breaksGroup(
  "a register in a constant's cycle",
  "MULLO_INT * T4.X, 7, T2.X BS:SCL_122",
  ["7, T2.X BS:SCL_122", "T2.X, 7 BS:VEC_201"],
  /no such bank swizzle/,
);
breaksGroup(
  "the transcendental unit's first cycle",
  "MOV T4.X, 1; MULADD * T5.X, 2.0, T2.X, T2.Y BS:SCL_122",
  ["122", "210"],
  /cycle 0, which a constant takes/,
);
breaksGroup(
  "three constants in the transcendental slot",
  "MOV T4.X, 1; MULADD * T5.X, 2.0, 1.0, T2.X BS:SCL_122",
  ["T2.X", "0.5"],
  /three constants/,
);
breaksGroup(
  "three pairs of constants",
  "ADD T4.X, KC0[0].X, KC0[1].Z; MOV * T4.Y, KC0[0].Y",
  ["KC0[0].Y", "KC0[0].Z"],
  /two pairs/,
);
breaksGroup("a constant outside the locked line", "MOV * T4.X, KC0[15].X", ["15", "16"], /KC0\[16\] is outside/);
breaksGroup("a constant with no lock", "MOV * T4.X, KC0[1].X", ["KC0[1]", "KC1[1]"], /KC1\[1\] is outside/);
breaks(
  "a constant buffer that is not bound",
  "ALU { MOV * T4.X, KC0[1].X } KC0[CB0:0-16]",
  ["CB0", "CB1"],
  /constant buffer 1/,
);
breaks(
  "a constant beyond the arguments",
  "ALU { MOV * T4.X, KC0[1].X } KC0[CB0:16-32]",
  ["16-32", "160-176"],
  /beyond the kernel's arguments/,
);
breaksGroup("a modifier on an integer", "ADD * T4.X, -T2.X, T2.Y", ["ADD", "ADD_INT"], /no input modifier/);
breaksGroup("a clamp on an integer", "ADD_SAT * T4.X, T2.X, T2.Y", ["ADD", "ADD_INT"], /no output modifier/);
breaksGroup("PV of an empty slot", "MOV * T4.X, 1; MOV * T4.Y, PV.X", ["PV.X", "PV.Y"], /PV.Y holds no result/);
breaksGroup("PS of an empty slot", "SIN * T4.X, 1.0; MOV * T4.Y, PS", ["SIN", "MOV"], /PS holds no result/);
breaks("PV from another clause", "ALU { MOV * T4.X, 1; MOV * T4.Y, PV.X }", ["; ", "}\nALU {"], /PV.X holds no result/);
breaks(
  "a clause temporary from another clause",
  "ALU { MOV * T127.X, 1; MOV * T4.Y, T127.X }",
  ["; ", "}\nALU {"],
  /T127 is read before/,
);

// Registers
breaksGroup("a write beyond the declared registers", "MOV * T11.X, 1", { gprs: 11 }, /T11 is beyond the 11 declared/);
breaksGroup("a read beyond them", "MOV * T4.X, T11.X", { gprs: 11 }, /T11 is beyond/);
breaks("a fetch beyond them", "TEX { VTX_READ_32 T11.X, T3.Y, 0, #1 }", ["T11", "T127"], /T127 is beyond/);
breaks("a store beyond them", "MEM_RAT_CACHELESS STORE_RAW T11.X, T3.X", { gprs: 11 }, /T11 is beyond/);
breaks("too many registers", "", { gprs: 125 }, /125 registers are declared/, { gprs: 124 });
const INDEXED = "MOVA_INT * AR.x, T0.X; MOV * T4.Y, T(5 + AR.x).X";
breaksGroup("the address register in its own group", INDEXED, ["MOVA_INT *", "MOVA_INT"], /group that loads it/);
breaks("the address register from another clause", `ALU { ${INDEXED} }`, ["; ", "}\nALU {"], /has not been loaded/);
breaksGroup("two MOVA", "MOVA_INT AR.x, T0.X; MOV * T0.Y (MASKED), T0.X", ["MOV *", "MOVA_INT *"], /two MOVA/);
breaksGroup("MOVA into a register", INDEXED, ["AR.x,", "T4.X,"], /MOVA_INT writes/);
breaksGroup("an indexed clause temporary", `MOV * T124.X, 0; ${INDEXED}`, ["T(5", "T(124"], /cannot be indexed/);
breaksGroup(
  "a constant indexed by the address register",
  INDEXED,
  ["T(5 + AR.x)", "KC0[0 + AR.x]"],
  /only by the loop index/,
);
breaksGroup(
  "an indexed read just after the write",
  "MOVA_INT * AR.x, T0.X; MOV * T7.X, 1; MOV * T4.Y, T(5 + AR.x).X",
  ["T7", "T6"],
  /T6.X is written in one group/,
);
breaksGroup(
  "a read just after the indexed write",
  "MOVA_INT * AR.x, T0.X; MOV * T(5 + AR.x).X, 1; MOV * T4.Y, T7.X",
  ["T7", "T6"],
  /T6.X is written in one group/,
);

// The LDS
const READ = "LDS_READ_RET * OQAP, 12; MOV * T4.Y, OQAP";
breaksGroup("a result left in the queue", READ, ["Y, OQAP", "Y, OQA"], /left in the LDS queue/, lds);
breaksGroup("a result taken in its own group", READ, ["RET *", "RET"], /queue A is empty/, lds);
breaksGroup("a second result that there is not", READ, ["Y, OQAP", "Y, OQBP"], /queue B is empty/, lds);
breaksGroup(
  "popping and not popping",
  "LDS_READ_RET * OQAP, 0; ADD_INT * T4.Y, OQAP, OQAP",
  ["Y, OQAP", "Y, OQA"],
  /both pops/,
  lds,
);
breaksGroup("two LDS operations", "LDS_WRITE * 0, 0; LDS_WRITE * 0, 0 SLOT:Y", ["*", ""], /two LDS/, lds);
breaksGroup("beyond the LDS", READ, { ldsWords: 3 }, /address 12 is beyond the 12 bytes/, lds);
breaksGroup("an unaligned LDS word", READ, ["12", "10"], /not aligned/, lds);
const UNLESS_LAST = (limit: number) =>
  `ALU_PUSH_BEFORE { PRED_SETGT_INT * ExecMask,PredicateBit, ${limit}, T0.X }\nALU_POP_AFTER { GROUP_BARRIER }`;
breaks("a barrier that some lanes miss", UNLESS_LAST(9), ["9", "1"], /only some work-items/);
breaks("a barrier that a wavefront misses", UNLESS_LAST(99), ["99", "64"], /another has ended/, {}, 65);

// Clauses
const fetches = (count: number) => "VTX_READ_32 T4.X, T3.Y, 0, #1;".repeat(count);
test("an oversized fetch clause", () => {
  const clause = (count: number) => `JUMP @on COND:FALSE\non: TEX ${count - 1} { ${fetches(count)} }`;
  runX(clause(16), [0]);
  assert.throws(() => runX(clause(17), [0]), /17 fetches/);
});
breaks("a clause that ends before its literals", "ALU 1, { MOV * T4.X, 77 }", ["1,", "0,"], /ends within this group/);
breaks(
  "a fetch that depends on its clause",
  `TEX { VTX_READ_32 T4.X, T3.Y, 0, #1; VTX_READ_32 T5.X, T3.Y, 0, #1 }`,
  ["T4.X", "T3._X"],
  /earlier fetch/,
);
breaks("a vertex clause without a vertex cache", `VTX { ${fetches(1)} }`, { cpu: "caicos" }, /no vertex cache/);
breaks("a fetch in a data share clause", `TEX { ${fetches(1)} }`, ["TEX", "GDS"], /kind of clause/);
breaks(
  "an extension without its clause",
  "ALU_EXTENDED\nALU { MOV * T4.X, 1 }",
  ["\n", "\nCF_NOP\n"],
  /not followed by an ALU clause/,
);

// Memory
breaks(
  "a fetch beyond a buffer",
  "TEX { VTX_READ_32 T4.X, T3.Y, 12, #1 }",
  ["12", "16"],
  /k\+0x\w+: a read of .* past the end/,
);
breaks("a fetch buffer that is not bound", `TEX { ${fetches(1)} }`, ["#1", "#4"], /fetch buffer 4/);
breaks(
  "a store by byte address",
  "ALU { LSHR * T4.X, T3.Y, 2 }\nMEM_RAT_CACHELESS STORE_RAW T2.X, T4.X",
  ["Y, 2", "Y, 0"],
  /a write of 4 bytes/,
);
breaks(
  "an atomic without the cache",
  "MEM_RAT ATOMIC_ADD T2, T3.X",
  ["MEM_RAT", "MEM_RAT_CACHELESS"],
  /needs the cache/,
);
breaks("an atomic with channels masked", "MEM_RAT ATOMIC_ADD T2, T3.X", ["T2", "T2.X"], /wrong channel mask/);
const ATOMIC =
  "ALU { MOV * T2.Y, T0.X }\nMEM_RAT ATOMIC_ADD_RTN T2, T3.X TYPE:WRITE_IND_ACK MARK\nWAIT_ACK\nTEX { VTX_READ_32 T4.X, T0.X, 0, #160 }";
breaks("an atomic's result without a wait", ATOMIC, ["WAIT_ACK", ""], /result is read before WAIT_ACK/);
breaks("an atomic's result without an acknowledgement", ATOMIC, ["_IND_ACK", "_IND"], /result is read before WAIT_ACK/);
const SPILL = "MEM_SCRATCH T2.XYZW BASE:1 TYPE:WRITE_ACK MARK\nWAIT_ACK\nTEX { MEM_RD_SCRATCH T4.X, T0.X BASE:1 }";
const scratch = { scratchWords: 8 };
breaks(
  "scratch read with too short a wait",
  SPILL,
  ["WAIT_ACK", "WAIT_ACK ADDR:1"],
  /scratch memory is read before/,
  scratch,
);
breaks("scratch written without a mark", SPILL, [" MARK", ""], /scratch memory is read before/, scratch);
breaks("scratch read through the cache", SPILL, ["BASE:1 }", "BASE:1 UNCACHED:0 }"], /must be uncached/, scratch);
breaks(
  "scratch beyond what is declared",
  SPILL,
  { scratchWords: 4 },
  /element 1 is beyond the 16 declared bytes/,
  scratch,
);

// The stack
const PUSH = "ALU_PUSH_BEFORE { MOV * T4.X, 1 }\n";
const nested = (depth: number) => `${PUSH.repeat(depth)}POP @0 POP:${depth}`;
breaks("a stack beyond what is declared", nested(4), { stack: 1 }, /needs 2 entries, and 1 are declared/);
breaks("Cayman's larger reserve", nested(3), cayman, /needs 2 entries/, { stack: 1 });
breaks("a pop too many", nested(1), ["POP:1", "POP:2"], /the stack is empty/);
breaks("a pop too few", nested(2), ["POP:2", "POP:1"], /entries left on the stack/);
breaks("a push that fills an entry, on a chip with the bug", nested(4), { cpu: "barts" }, /saves the wrong mask/);
const loop = (name: string, body: string) =>
  `LOOP_START_DX10 @${name}_out\n${name}: ${body}\nLOOP_BREAK @${name}_end\n${name}_end: END_LOOP @${name}\n${name}_out:`;
breaks(
  "a push in Cayman's nested loops",
  loop("outer", loop("inner", nested(1))),
  cayman,
  /unreliable in nested loops/,
  { stack: 3 },
);
breaks("a pop that would take a loop", loop("only", nested(1)), ["POP:1", "POP:2"], /has a loop on top/);

test("lenient mode warns once for each instruction, and goes on", () => {
  const warnings: string[] = [];
  const setup = { gprs: 4, stack: 0, lenient: true, onWarning: (message: string) => warnings.push(message) };
  assert.deepEqual(runX(`${PUSH}ALU_POP_AFTER { ADD_INT * T2.X, T2.X, 1 }`, range(70), setup), range(71).slice(1));
  assert.deepEqual(
    warnings.map((each) => each.replace(/^k\+0x\w+: /, "")),
    ["T4 is beyond the 4 declared registers", "the stack needs 1 entries, and 0 are declared"],
  );
});
