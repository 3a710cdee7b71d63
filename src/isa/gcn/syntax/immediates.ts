/**
 * The symbolic forms of 16-bit immediates, in both directions. A printer gives null for a value that its form cannot
 * say, and a reader gives null when its form does not come next; a plain number then serves.
 */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import { Immediate } from "../opcode.ts";
import { packWaitcnt, unpackWaitcnt, type WaitCounts, waitcntMaxima } from "../waitcnt.ts";
import { type Names, readName, readNameOrNumber } from "./names.ts";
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

function hardwareRegisters(generation: Generation): Names {
  const names: Record<number, string> = {
    1: "HW_REG_MODE",
    2: "HW_REG_STATUS",
    3: "HW_REG_TRAPSTS",
    4: "HW_REG_HW_ID",
    5: "HW_REG_GPR_ALLOC",
    6: "HW_REG_LDS_ALLOC",
    7: "HW_REG_IB_STS",
  };
  if (generation < Generation.Gfx9) return names;
  return {
    ...names,
    15: "HW_REG_SH_MEM_BASES",
    16: "HW_REG_TBA_LO",
    17: "HW_REG_TBA_HI",
    18: "HW_REG_TMA_LO",
    19: "HW_REG_TMA_HI",
  };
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
  return {
    1: "MSG_INTERRUPT",
    [Message.Gs]: "MSG_GS",
    [Message.GsDone]: "MSG_GS_DONE",
    [Message.System]: "MSG_SYSMSG",
    ...(generation >= Generation.Gfx8 && { 4: "MSG_SAVEWAVE" }),
    ...(generation >= Generation.Gfx9 && {
      5: "MSG_STALL_WAVE_GEN",
      6: "MSG_HALT_WAVES",
      7: "MSG_ORDERED_PS_DONE",
      8: "MSG_EARLY_PRIM_DEALLOC",
      9: "MSG_GS_ALLOC_REQ",
      10: "MSG_GET_DOORBELL",
    }),
  };
}

/** Null for a message that takes no operation. */
function operations(message: Message, generation: Generation): Names | null {
  const geometry = { 1: "GS_OP_CUT", 2: "GS_OP_EMIT", 3: "GS_OP_EMIT_CUT" };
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
  const id = readNameOrNumber(scanner, messages(generation), /^MSG_/, "a message", 15);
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
