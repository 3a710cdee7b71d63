/** The control-flow instructions of all four generations. R700's three `_ACK` clauses are known only from Mesa. */
import type { Generation } from "../../target/chips.ts";

export const enum CfOp {
  NOP,
  TEX,
  VTX,
  VTX_TC,
  GDS,
  TEX_ACK,
  VTX_ACK,
  VTX_TC_ACK,
  ALU,
  ALU_PUSH_BEFORE,
  ALU_POP_AFTER,
  ALU_POP2_AFTER,
  ALU_EXTENDED,
  ALU_CONTINUE,
  ALU_BREAK,
  ALU_REACTIVATE_BEFORE,
  ALU_VALID_PIXEL_MODE,
  ALU_ELSE_AFTER,
  LOOP_START,
  LOOP_END,
  LOOP_START_DX10,
  LOOP_START_NO_AL,
  LOOP_CONTINUE,
  LOOP_BREAK,
  JUMP,
  PUSH,
  PUSH_ELSE,
  ELSE,
  POP,
  POP_JUMP,
  POP_PUSH,
  POP_PUSH_ELSE,
  CALL,
  CALL_FS,
  RETURN,
  EMIT_VERTEX,
  EMIT_CUT_VERTEX,
  CUT_VERTEX,
  KILL,
  WAIT_ACK,
  JUMPTABLE,
  GLOBAL_WAVE_SYNC,
  HALT,
  END,
  LDS_DEALLOC,
  PUSH_WQM,
  POP_WQM,
  ELSE_WQM,
  JUMP_ANY,
  REACTIVATE,
  REACTIVATE_WQM,
  INTERRUPT,
  INTERRUPT_AND_SLEEP,
  SET_PRIORITY,
  EXPORT,
  EXPORT_DONE,
  MEM_SCRATCH,
  MEM_REDUCTION,
  MEM_RING,
  MEM_RING1,
  MEM_RING2,
  MEM_RING3,
  MEM_EXPORT,
  MEM_EXPORT_COMBINED,
  MEM_RAT,
  MEM_RAT_CACHELESS,
  MEM_RAT_COMBINED_CACHELESS,
  MEM_STREAM0,
  MEM_STREAM1,
  MEM_STREAM2,
  MEM_STREAM3,
  MEM_STREAM0_BUF0,
  MEM_STREAM0_BUF1,
  MEM_STREAM0_BUF2,
  MEM_STREAM0_BUF3,
  MEM_STREAM1_BUF0,
  MEM_STREAM1_BUF1,
  MEM_STREAM1_BUF2,
  MEM_STREAM1_BUF3,
  MEM_STREAM2_BUF0,
  MEM_STREAM2_BUF1,
  MEM_STREAM2_BUF2,
  MEM_STREAM2_BUF3,
  MEM_STREAM3_BUF0,
  MEM_STREAM3_BUF1,
  MEM_STREAM3_BUF2,
  MEM_STREAM3_BUF3,
}

/** Which words an instruction is made of. */
export const enum CfKind {
  Plain,
  /** `address` is another control-flow instruction's. */
  Branch,
  /** Runs a fetch clause. */
  Fetch,
  /** Runs an ALU clause. */
  Alu,
  /** Stands before an `Alu` instruction and locks two more sets of constants for it. */
  AluExtension,
  WaveSync,
  Export,
  Memory,
  /** Writes to a random access target. */
  Rat,
}

export interface CfOpcode {
  readonly op: CfOp;
  /** The first is printed: llc's, where it has one. */
  readonly names: readonly string[];
  readonly kind: CfKind;
  /** `Alu` and `AluExtension` are numbered apart from the rest. */
  readonly opcode: number;
}

const NONE = -1;

/** Indexed by `CfOp`; null where the generation lacks the operation. Rows give R600, R700, Evergreen and Cayman. */
export function cfTable(generation: Generation): (CfOpcode | null)[] {
  const table: (CfOpcode | null)[] = [];
  const row = (op: CfOp, names: string, kind: CfKind, ...opcodes: number[]): void => {
    const opcode = opcodes[generation];
    table[op] = opcode === NONE ? null : { op, names: names.split(" "), kind, opcode };
  };
  row(CfOp.NOP, "CF_NOP", CfKind.Plain, 0, 0, 0, 0);
  row(CfOp.TEX, "TEX TC", CfKind.Fetch, 1, 1, 1, 1);
  row(CfOp.VTX, "VTX VC", CfKind.Fetch, 2, 2, 2, NONE);
  row(CfOp.VTX_TC, "VTX_TC", CfKind.Fetch, 3, 3, NONE, NONE);
  row(CfOp.GDS, "GDS", CfKind.Fetch, NONE, NONE, 3, 3);
  row(CfOp.TEX_ACK, "TEX_ACK TC_ACK", CfKind.Fetch, NONE, 27, 27, 27);
  row(CfOp.VTX_ACK, "VTX_ACK VC_ACK", CfKind.Fetch, NONE, 28, 28, NONE);
  row(CfOp.VTX_TC_ACK, "VTX_TC_ACK", CfKind.Fetch, NONE, 29, NONE, NONE);
  row(CfOp.ALU, "ALU", CfKind.Alu, 8, 8, 8, 8);
  row(CfOp.ALU_PUSH_BEFORE, "ALU_PUSH_BEFORE", CfKind.Alu, 9, 9, 9, 9);
  row(CfOp.ALU_POP_AFTER, "ALU_POP_AFTER", CfKind.Alu, 10, 10, 10, 10);
  row(CfOp.ALU_POP2_AFTER, "ALU_POP2_AFTER", CfKind.Alu, 11, 11, 11, 11);
  row(CfOp.ALU_EXTENDED, "ALU_EXTENDED", CfKind.AluExtension, NONE, NONE, 12, 12);
  row(CfOp.ALU_CONTINUE, "ALU_CONTINUE", CfKind.Alu, 13, 13, 13, NONE);
  row(CfOp.ALU_BREAK, "ALU_BREAK", CfKind.Alu, 14, 14, 14, NONE);
  row(CfOp.ALU_REACTIVATE_BEFORE, "ALU_REACTIVATE_BEFORE", CfKind.Alu, NONE, NONE, NONE, 13);
  row(CfOp.ALU_VALID_PIXEL_MODE, "ALU_VALID_PIXEL_MODE", CfKind.Alu, NONE, NONE, NONE, 14);
  row(CfOp.ALU_ELSE_AFTER, "ALU_ELSE_AFTER", CfKind.Alu, 15, 15, 15, 15);
  row(CfOp.LOOP_START, "LOOP_START", CfKind.Branch, 4, 4, 4, 4);
  row(CfOp.LOOP_END, "END_LOOP LOOP_END", CfKind.Branch, 5, 5, 5, 5);
  row(CfOp.LOOP_START_DX10, "LOOP_START_DX10", CfKind.Branch, 6, 6, 6, 6);
  row(CfOp.LOOP_START_NO_AL, "LOOP_START_NO_AL", CfKind.Branch, 7, 7, 7, 7);
  row(CfOp.LOOP_CONTINUE, "CONTINUE LOOP_CONTINUE", CfKind.Branch, 8, 8, 8, 8);
  row(CfOp.LOOP_BREAK, "LOOP_BREAK", CfKind.Branch, 9, 9, 9, 9);
  row(CfOp.JUMP, "JUMP", CfKind.Branch, 10, 10, 10, 10);
  row(CfOp.PUSH, "PUSH", CfKind.Branch, 11, 11, 11, 11);
  row(CfOp.PUSH_ELSE, "PUSH_ELSE", CfKind.Branch, 12, 12, NONE, NONE);
  row(CfOp.ELSE, "ELSE", CfKind.Branch, 13, 13, 13, 13);
  row(CfOp.POP, "POP", CfKind.Branch, 14, 14, 14, 14);
  row(CfOp.POP_JUMP, "POP_JUMP", CfKind.Branch, 15, 15, NONE, NONE);
  row(CfOp.POP_PUSH, "POP_PUSH", CfKind.Branch, 16, 16, NONE, NONE);
  row(CfOp.POP_PUSH_ELSE, "POP_PUSH_ELSE", CfKind.Branch, 17, 17, NONE, NONE);
  row(CfOp.CALL, "CALL", CfKind.Branch, 18, 18, 18, 18);
  row(CfOp.CALL_FS, "CALL_FS", CfKind.Plain, 19, 19, 19, 19);
  row(CfOp.RETURN, "RETURN", CfKind.Plain, 20, 20, 20, 20);
  row(CfOp.EMIT_VERTEX, "EMIT_VERTEX", CfKind.Plain, 21, 21, 21, 21);
  row(CfOp.EMIT_CUT_VERTEX, "EMIT_CUT_VERTEX", CfKind.Plain, 22, 22, 22, 22);
  row(CfOp.CUT_VERTEX, "CUT_VERTEX", CfKind.Plain, 23, 23, 23, 23);
  row(CfOp.KILL, "KILL", CfKind.Plain, 24, 24, 24, 24);
  row(CfOp.WAIT_ACK, "WAIT_ACK", CfKind.Plain, NONE, 26, 26, 26);
  row(CfOp.JUMPTABLE, "JUMPTABLE", CfKind.Branch, NONE, NONE, 29, 29);
  row(CfOp.GLOBAL_WAVE_SYNC, "GLOBAL_WAVE_SYNC", CfKind.WaveSync, NONE, NONE, 30, 30);
  row(CfOp.HALT, "HALT", CfKind.Plain, NONE, NONE, 31, 31);
  row(CfOp.END, "CF_END END", CfKind.Plain, NONE, NONE, NONE, 32);
  row(CfOp.LDS_DEALLOC, "LDS_DEALLOC", CfKind.Plain, NONE, NONE, NONE, 33);
  row(CfOp.PUSH_WQM, "PUSH_WQM", CfKind.Branch, NONE, NONE, NONE, 34);
  row(CfOp.POP_WQM, "POP_WQM", CfKind.Branch, NONE, NONE, NONE, 35);
  row(CfOp.ELSE_WQM, "ELSE_WQM", CfKind.Branch, NONE, NONE, NONE, 36);
  row(CfOp.JUMP_ANY, "JUMP_ANY", CfKind.Branch, NONE, NONE, NONE, 37);
  row(CfOp.REACTIVATE, "REACTIVATE", CfKind.Plain, NONE, NONE, NONE, 38);
  row(CfOp.REACTIVATE_WQM, "REACTIVATE_WQM", CfKind.Plain, NONE, NONE, NONE, 39);
  row(CfOp.INTERRUPT, "INTERRUPT", CfKind.Plain, NONE, NONE, NONE, 40);
  row(CfOp.INTERRUPT_AND_SLEEP, "INTERRUPT_AND_SLEEP", CfKind.Plain, NONE, NONE, NONE, 41);
  row(CfOp.SET_PRIORITY, "SET_PRIORITY", CfKind.Plain, NONE, NONE, NONE, 42);
  row(CfOp.EXPORT, "EXPORT", CfKind.Export, 39, 39, 83, 83);
  row(CfOp.EXPORT_DONE, "EXPORT_DONE", CfKind.Export, 40, 40, 84, 84);
  row(CfOp.MEM_SCRATCH, "MEM_SCRATCH MEM_WR_SCRATCH", CfKind.Memory, 36, 36, 80, 80);
  row(CfOp.MEM_REDUCTION, "MEM_REDUCTION", CfKind.Memory, 37, 37, NONE, NONE);
  row(CfOp.MEM_RING, "MEM_RING", CfKind.Memory, 38, 38, 82, 82);
  row(CfOp.MEM_RING1, "MEM_RING1", CfKind.Memory, NONE, NONE, 88, 88);
  row(CfOp.MEM_RING2, "MEM_RING2", CfKind.Memory, NONE, NONE, 89, 89);
  row(CfOp.MEM_RING3, "MEM_RING3", CfKind.Memory, NONE, NONE, 90, 90);
  row(CfOp.MEM_EXPORT, "MEM_EXPORT", CfKind.Memory, 41, 58, 85, 85);
  row(CfOp.MEM_EXPORT_COMBINED, "MEM_EXPORT_COMBINED", CfKind.Memory, NONE, NONE, 91, 91);
  row(CfOp.MEM_RAT, "MEM_RAT", CfKind.Rat, NONE, NONE, 86, 86);
  row(CfOp.MEM_RAT_CACHELESS, "MEM_RAT_CACHELESS", CfKind.Rat, NONE, NONE, 87, 87);
  row(CfOp.MEM_RAT_COMBINED_CACHELESS, "MEM_RAT_COMBINED_CACHELESS", CfKind.Rat, NONE, NONE, 92, 92);
  row(CfOp.MEM_STREAM0, "MEM_STREAM0", CfKind.Memory, 32, 32, NONE, NONE);
  row(CfOp.MEM_STREAM1, "MEM_STREAM1", CfKind.Memory, 33, 33, NONE, NONE);
  row(CfOp.MEM_STREAM2, "MEM_STREAM2", CfKind.Memory, 34, 34, NONE, NONE);
  row(CfOp.MEM_STREAM3, "MEM_STREAM3", CfKind.Memory, 35, 35, NONE, NONE);
  row(CfOp.MEM_STREAM0_BUF0, "MEM_STREAM0_BUF0", CfKind.Memory, NONE, NONE, 64, 64);
  row(CfOp.MEM_STREAM0_BUF1, "MEM_STREAM0_BUF1", CfKind.Memory, NONE, NONE, 65, 65);
  row(CfOp.MEM_STREAM0_BUF2, "MEM_STREAM0_BUF2", CfKind.Memory, NONE, NONE, 66, 66);
  row(CfOp.MEM_STREAM0_BUF3, "MEM_STREAM0_BUF3", CfKind.Memory, NONE, NONE, 67, 67);
  row(CfOp.MEM_STREAM1_BUF0, "MEM_STREAM1_BUF0", CfKind.Memory, NONE, NONE, 68, 68);
  row(CfOp.MEM_STREAM1_BUF1, "MEM_STREAM1_BUF1", CfKind.Memory, NONE, NONE, 69, 69);
  row(CfOp.MEM_STREAM1_BUF2, "MEM_STREAM1_BUF2", CfKind.Memory, NONE, NONE, 70, 70);
  row(CfOp.MEM_STREAM1_BUF3, "MEM_STREAM1_BUF3", CfKind.Memory, NONE, NONE, 71, 71);
  row(CfOp.MEM_STREAM2_BUF0, "MEM_STREAM2_BUF0", CfKind.Memory, NONE, NONE, 72, 72);
  row(CfOp.MEM_STREAM2_BUF1, "MEM_STREAM2_BUF1", CfKind.Memory, NONE, NONE, 73, 73);
  row(CfOp.MEM_STREAM2_BUF2, "MEM_STREAM2_BUF2", CfKind.Memory, NONE, NONE, 74, 74);
  row(CfOp.MEM_STREAM2_BUF3, "MEM_STREAM2_BUF3", CfKind.Memory, NONE, NONE, 75, 75);
  row(CfOp.MEM_STREAM3_BUF0, "MEM_STREAM3_BUF0", CfKind.Memory, NONE, NONE, 76, 76);
  row(CfOp.MEM_STREAM3_BUF1, "MEM_STREAM3_BUF1", CfKind.Memory, NONE, NONE, 77, 77);
  row(CfOp.MEM_STREAM3_BUF2, "MEM_STREAM3_BUF2", CfKind.Memory, NONE, NONE, 78, 78);
  row(CfOp.MEM_STREAM3_BUF3, "MEM_STREAM3_BUF3", CfKind.Memory, NONE, NONE, 79, 79);
  return table;
}
