/**
 * The symbolic forms of 16-bit immediates, in both directions. A printer gives null for a value that its form cannot
 * say, and a reader gives null when its form does not come next; a plain number then serves.
 */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import { Immediate } from "../opcode.ts";
import { packWaitcnt, unpackWaitcnt, type WaitCounts, waitcntMaxima } from "../waitcnt.ts";
import { type Names, readName, readNameOrNumber } from "./names.ts";
import { printDelay, printDependencies, readDelay, readDependencies, readVersion } from "./scheduling.ts";
import { printSwizzle, readSwizzle } from "./swizzle.ts";

export interface SymbolicForm {
  print(value: number, generation: Generation): string | null;
  read(scanner: ExpressionScanner, generation: Generation): number | null;
}

export const symbolicForms: Partial<Record<Immediate, SymbolicForm>> = {
  [Immediate.Waitcnt]: { print: printWaitcnt, read: readWaitcnt },
  [Immediate.HardwareRegister]: { print: printHardwareRegister, read: readHardwareRegister },
  [Immediate.Message]: { print: printMessage, read: readMessage },
  [Immediate.IndexMode]: { print: printIndexMode, read: readIndexMode },
  [Immediate.Swizzle]: { print: printSwizzle, read: readSwizzle },
  [Immediate.Dependencies]: { print: printDependencies, read: readDependencies },
  [Immediate.Delay]: { print: printDelay, read: readDelay },
  [Immediate.Version]: { print: () => null, read: readVersion },
};

const COUNTERS = ["vm", "exp", "lgkm"] as const;

function printWaitcnt(value: number, generation: Generation): string | null {
  const counts = unpackWaitcnt(generation, value);
  if (packWaitcnt(generation, counts.vm, counts.exp, counts.lgkm) !== value) return null;
  const awaited = COUNTERS.filter((counter) => counts[counter] < waitcntMaxima(generation)[counter]);
  return (awaited.length > 0 ? awaited : COUNTERS).map((counter) => `${counter}cnt(${counts[counter]})`).join(" ");
}

function readWaitcnt(scanner: ExpressionScanner, generation: Generation): number | null {
  const counterAhead = (): RegExpExecArray | null => /^(vm|exp|lgkm)cnt(_sat)?$/.exec(scanner.peekWord());
  if (counterAhead() === null) return null;
  const maxima = waitcntMaxima(generation);
  const counts = { ...maxima };
  do {
    const match = counterAhead() ?? scanner.fail("expected vmcnt, expcnt or lgkmcnt");
    const counter = match[1] as keyof WaitCounts;
    const name = scanner.word();
    scanner.expect("(");
    counts[counter] = scanner.integer(name, 0, match[2] ? Infinity : maxima[counter]);
    scanner.expect(")");
  } while (scanner.accept("&") || scanner.accept(",") || !scanner.atEnd());
  return packWaitcnt(generation, counts.vm, counts.exp, counts.lgkm);
}

/** A name, its number, the first generation that has it, and the first that does not. */
type Dated = readonly [name: string, number: number, from?: Generation, until?: Generation];

function namesIn(generation: Generation, prefix: string, rows: readonly Dated[]): Names {
  const present = rows.filter(([, , from = 0, until = Infinity]) => generation >= from && generation < until);
  return Object.fromEntries(present.map(([name, number]) => [number, prefix + name]));
}

function hardwareRegisters(generation: Generation): Names {
  return namesIn(generation, "HW_REG_", [
    ["MODE", 1],
    ["STATUS", 2],
    ["TRAPSTS", 3, Generation.Gfx6, Generation.Gfx12],
    ["HW_ID", 4, Generation.Gfx6, Generation.Gfx10],
    ["STATE_PRIV", 4, Generation.Gfx12],
    ["GPR_ALLOC", 5],
    ["LDS_ALLOC", 6],
    ["IB_STS", 7],
    ["PERF_SNAPSHOT_DATA", 10, Generation.Gfx12],
    ["PERF_SNAPSHOT_PC_LO", 11, Generation.Gfx12],
    ["PERF_SNAPSHOT_PC_HI", 12, Generation.Gfx12],
    ["SH_MEM_BASES", 15, Generation.Gfx9, Generation.Gfx12],
    ["PERF_SNAPSHOT_DATA1", 15, Generation.Gfx12],
    ["TBA_LO", 16, Generation.Gfx9, Generation.Gfx11],
    ["PERF_SNAPSHOT_DATA2", 16, Generation.Gfx12],
    ["TBA_HI", 17, Generation.Gfx9, Generation.Gfx11],
    ["EXCP_FLAG_PRIV", 17, Generation.Gfx12],
    ["TMA_LO", 18, Generation.Gfx9, Generation.Gfx11],
    ["PERF_SNAPSHOT_PC_LO", 18, Generation.Gfx11, Generation.Gfx12],
    ["EXCP_FLAG_USER", 18, Generation.Gfx12],
    ["TMA_HI", 19, Generation.Gfx9, Generation.Gfx11],
    ["PERF_SNAPSHOT_PC_HI", 19, Generation.Gfx11, Generation.Gfx12],
    ["TRAP_CTRL", 19, Generation.Gfx12],
    ["FLAT_SCR_LO", 20, Generation.Gfx10, Generation.Gfx12],
    ["SCRATCH_BASE_LO", 20, Generation.Gfx12],
    ["FLAT_SCR_HI", 21, Generation.Gfx10, Generation.Gfx12],
    ["SCRATCH_BASE_HI", 21, Generation.Gfx12],
    ["XNACK_MASK", 22, Generation.Gfx10, Generation.Gfx10_3],
    ["HW_ID1", 23, Generation.Gfx10],
    ["HW_ID2", 24, Generation.Gfx10],
    ["POPS_PACKER", 25, Generation.Gfx10, Generation.Gfx11],
    ["PERF_SNAPSHOT_DATA", 27, Generation.Gfx11, Generation.Gfx12],
    ["SHADER_CYCLES", 29, Generation.Gfx10_3, Generation.Gfx12],
    ["SHADER_CYCLES_LO", 29, Generation.Gfx12],
    ["SHADER_CYCLES_HI", 30, Generation.Gfx12],
    ["DVGPR_ALLOC_LO", 31, Generation.Gfx12],
    ["DVGPR_ALLOC_HI", 32, Generation.Gfx12],
  ]);
}

function printHardwareRegister(value: number, generation: Generation): string {
  const id = value & 63;
  const offset = (value >> 6) & 31;
  const size = (value >> 11) + 1;
  const name = hardwareRegisters(generation)[id] ?? id;
  return offset === 0 && size === 32 ? `hwreg(${name})` : `hwreg(${name}, ${offset}, ${size})`;
}

function readHardwareRegister(scanner: ExpressionScanner, generation: Generation): number | null {
  if (!scanner.acceptCall("hwreg")) return null;
  const id = readNameOrNumber(scanner, hardwareRegisters(generation), /^HW_REG_/, "a hardware register", 63);
  let offset = 0;
  let size = 32;
  if (scanner.accept(",")) {
    offset = scanner.integer("the bit offset", 0, 31);
    scanner.expect(",");
    size = scanner.integer("the number of bits", 1, 32);
  }
  scanner.expect(")");
  return id | (offset << 6) | ((size - 1) << 11);
}

const enum Message {
  Gs = 2,
  GsDone = 3,
  System = 15,
}

function messages(generation: Generation): Names {
  return namesIn(generation, "MSG_", [
    ["INTERRUPT", 1],
    ["GS", Message.Gs, Generation.Gfx6, Generation.Gfx11],
    ["HS_TESSFACTOR", 2, Generation.Gfx11],
    ["GS_DONE", Message.GsDone, Generation.Gfx6, Generation.Gfx11],
    ["DEALLOC_VGPRS", 3, Generation.Gfx11],
    ["SAVEWAVE", 4, Generation.Gfx8, Generation.Gfx11],
    ["STALL_WAVE_GEN", 5, Generation.Gfx9, Generation.Gfx12],
    ["HALT_WAVES", 6, Generation.Gfx9, Generation.Gfx12],
    ["ORDERED_PS_DONE", 7, Generation.Gfx9, Generation.Gfx11],
    ["EARLY_PRIM_DEALLOC", 8, Generation.Gfx9, Generation.Gfx10],
    ["GS_ALLOC_REQ", 9, Generation.Gfx9],
    ["GET_DOORBELL", 10, Generation.Gfx9, Generation.Gfx11],
    ["GET_DDID", 11, Generation.Gfx10, Generation.Gfx11],
    ["SYSMSG", Message.System, Generation.Gfx6, Generation.Gfx11],
    ["RTN_GET_DOORBELL", 128, Generation.Gfx11],
    ["RTN_GET_DDID", 129, Generation.Gfx11],
    ["RTN_GET_TMA", 130, Generation.Gfx11],
    ["RTN_GET_REALTIME", 131, Generation.Gfx11],
    ["RTN_SAVE_WAVE", 132, Generation.Gfx11],
    ["RTN_GET_TBA", 133, Generation.Gfx11],
    ["RTN_GET_TBA_TO_PC", 134, Generation.Gfx11],
    ["RTN_GET_SE_AID_ID", 135, Generation.Gfx12],
  ]);
}

/** Null for a message that takes no operation. */
function operations(message: Message, generation: Generation): Names | null {
  const geometry = { 1: "GS_OP_CUT", 2: "GS_OP_EMIT", 3: "GS_OP_EMIT_CUT" };
  if (generation >= Generation.Gfx11) return null;
  if (message === Message.Gs) return geometry;
  if (message === Message.GsDone) return { 0: "GS_OP_NOP", ...geometry };
  if (message !== Message.System) return null;
  return {
    1: "SYSMSG_OP_ECC_ERR_INTERRUPT",
    2: "SYSMSG_OP_REG_RD",
    ...(generation < Generation.Gfx9 && { 3: "SYSMSG_OP_HOST_TRAP_ACK" }),
    4: "SYSMSG_OP_TTRACE_PC",
  };
}

function printMessage(value: number, generation: Generation): string | null {
  if (generation >= Generation.Gfx11) {
    const known = messages(generation)[value];
    return known === undefined ? null : `sendmsg(${known})`;
  }
  const id: Message = value & 15;
  const operation = (value >> 4) & 7;
  const stream = (value >> 8) & 3;
  if ((id | (operation << 4) | (stream << 8)) !== value) return null;
  const name = messages(generation)[id];
  const names = operations(id, generation);
  if (name !== undefined && names === null && value < 16) return `sendmsg(${name})`;
  if (names?.[operation] !== undefined) {
    if (id !== Message.System && operation !== 0) return `sendmsg(${name}, ${names[operation]}, ${stream})`;
    if (stream === 0) return `sendmsg(${name}, ${names[operation]})`;
  }
  return `sendmsg(${id}, ${operation}, ${stream})`;
}

function readMessage(scanner: ExpressionScanner, generation: Generation): number | null {
  if (!scanner.acceptCall("sendmsg")) return null;
  const start = scanner.start();
  const byName = scanner.peekWord().startsWith("MSG_");
  const id = readNameOrNumber(
    scanner,
    messages(generation),
    /^MSG_/,
    "a message",
    generation < Generation.Gfx11 ? 15 : 255,
  );
  const names = operations(id, generation);
  let operation = 0;
  let stream = 0;
  if (scanner.accept(",")) {
    if (byName && names === null) scanner.fail("this message takes no operation");
    operation = readNameOrNumber(scanner, names ?? {}, /^(GS|SYSMSG)_OP_/, "an operation", 7);
    if (scanner.accept(",")) stream = scanner.integer("the stream", 0, 3);
  } else if (byName && names !== null) scanner.fail("this message needs an operation", start);
  scanner.expect(")");
  return id | (operation << 4) | (stream << 8);
}

const INDEX_MODES = ["SRC0", "SRC1", "SRC2", "DST"];

function printIndexMode(value: number): string | null {
  return value > 15 ? null : `gpr_idx(${INDEX_MODES.filter((_, bit) => (value >> bit) & 1).join(",")})`;
}

function readIndexMode(scanner: ExpressionScanner): number {
  if (!scanner.acceptCall("gpr_idx")) return scanner.integer("the index mode", 0, 15);
  if (scanner.accept(")")) return 0;
  let mode = 0;
  do mode |= 1 << readName(scanner, INDEX_MODES, "an index mode");
  while (scanner.accept(","));
  scanner.expect(")");
  return mode;
}
