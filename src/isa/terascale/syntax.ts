/** The words of the assembly syntax, and what a mnemonic implies, which the printer and the parser must agree on. */
import { Generation } from "../../target/chips.ts";
import { ratWrite, scratchRead, scratchWrite, vertexRead } from "./build.ts";
import { CfKind, CfOp, type CfOpcode } from "./cf-table.ts";
import { FetchKind, FetchOp, type FetchOpcode } from "./fetch-table.ts";
import type { TeraScaleIsa } from "./isa.ts";
import { RatOp } from "./memory-ops.ts";
import { CfInstruction, FetchInstruction } from "./program.ts";
import { Select } from "./source.ts";

export const CHANNEL_LETTERS = "XYZW";
/** By `Pick`; the seventh is reserved. */
export const PICK_LETTERS = "XYZW01R_";
/** The sizes in bytes of `VTX_READ_8` to `VTX_READ_128`. */
export const VERTEX_READ_SIZES: readonly number[] = [1, 2, 4, 8, 12, 16];

/** By `IndexMode`. */
export const INDEX_NAMES: readonly string[] = ["AR.x", "AR.y", "AR.z", "AR.w", "AL", "GLOBAL", "GLOBAL_AR.x"];
/** By the relative mode of a fetch or an export. */
export const RELATIVE_NAMES: readonly string[] = ["", "AL", "GLOBAL", "RESERVED"];
export const BANK_SWIZZLE_NAMES: readonly string[] = [
  "VEC_012/SCL_210",
  "VEC_021/SCL_122",
  "VEC_120/SCL_212",
  "VEC_102/SCL_221",
  "VEC_201",
  "VEC_210",
];
export const PREDICATE_NAMES: readonly string[] = ["Pred_sel_off", "", "Pred_sel_zero", "Pred_sel_one"];
export const OUTPUT_MODIFIER_NAMES: readonly string[] = ["", "* 2.0", "* 4.0", "/ 2.0"];
export const EXEC_MASK_OP_NAMES: readonly string[] = ["DEACTIVATE", "BREAK", "CONTINUE", "KILL"];

/** From `Select.QueueA` to `Select.PreviousScalar`. */
const SPECIAL_SOURCES =
  "OQA OQB OQAP OQBP LDS_DIRECT_A LDS_DIRECT_B - - TIME_HI TIME_LO MASK_HI MASK_LO HW_WAVE_ID SIMD_ID SE_ID " +
  "HW_THREADGRP_ID WAVE_ID_IN_GRP NUM_THREADGRP_WAVES HW_ALU_ODD LOOP_IDX - PARAM_BASE_ADDR NEW_PRIM_MASK " +
  "PRIM_MASK_HI PRIM_MASK_LO ONE_DBL_L ONE_DBL_M HALF_DBL_L HALF_DBL_M 0.0 1.0 1 -1 0.5 literal PV PS";
let specialSources: string[] | undefined;

/** The name of a selector that is no register or stored constant; null if it has none. */
export function specialSourceName(isa: TeraScaleIsa, select: number): string | null {
  if (select < (isa.generation < Generation.Evergreen ? Select.OneDoubleLow : Select.QueueA)) return null;
  const name = (specialSources ??= SPECIAL_SOURCES.split(" ")).at(select - Select.QueueA);
  return name === undefined || name === "-" ? null : name;
}

const DATA_FORMATS =
  "INVALID 8 4_4 3_3_2 - 16 16_FLOAT 8_8 5_6_5 6_5_5 1_5_5_5 4_4_4_4 5_5_5_1 32 32_FLOAT 16_16 16_16_FLOAT 8_24 " +
  "8_24_FLOAT 24_8 24_8_FLOAT 10_11_11 10_11_11_FLOAT 11_11_10 11_11_10_FLOAT 2_10_10_10 8_8_8_8 10_10_10_2 " +
  "X24_8_32_FLOAT 32_32 32_32_FLOAT 16_16_16_16 16_16_16_16_FLOAT - 32_32_32_32 32_32_32_32_FLOAT - 1 1_REVERSED " +
  "GB_GR BG_RG 32_AS_8 32_AS_8_8 5_9_9_9_SHAREDEXP 8_8_8 16_16_16 16_16_16_FLOAT 32_32_32 32_32_32_FLOAT " +
  "BC1 BC2 BC3 BC4 BC5 APC0 APC1 APC2 APC3 APC4 APC5 APC6 APC7 CTX1";

/** The names of a modifier's values, by value; an empty or missing one is written as a number. */
export function valueNames(label: string, row: CfOpcode | FetchOpcode, controlFlow: boolean): readonly string[] {
  switch (label) {
    case "TYPE":
      if (!controlFlow) return ["VERTEX", "INSTANCE", "NO_INDEX_OFFSET"];
      return row.kind === CfKind.Export
        ? ["PIXEL", "POS", "PARAM"]
        : ["WRITE", "WRITE_IND", "WRITE_ACK", "WRITE_IND_ACK"];
    case "COND":
      return ["ACTIVE", "FALSE", "BOOL", "NOT_BOOL"];
    case "TABLE":
      return ["CONST_A", "CONST_B", "CONST_C", "CONST_D", "IDX0", "IDX1"];
    case "OP":
      return ["SEMA_V", "SEMA_P", "BARRIER", "INIT"];
    case "RIM":
    case "SIM":
    case "VIM":
      return ["NONE", "IDX0", "IDX1"];
    case "NUM":
      return ["NORM", "INT", "SCALED"];
    case "ENDIAN":
      return ["NONE", "8IN16", "8IN32"];
    case "FORMAT":
      return DATA_FORMATS.split(" ").map((name) => (name === "-" ? "" : `FMT_${name}`));
    case "CT":
      return Array.from({ length: 16 }, (_, types) => [0, 1, 2, 3].map((bit) => "UN"[(types >> bit) & 1]).join(""));
    default:
      return [];
  }
}

/** These modifiers are written with a sign. */
export function isSignedModifier(label: string): boolean {
  return label === "LOD_BIAS" || label.startsWith("OFFSET_");
}

/** A control-flow instruction as its mnemonic alone gives it. */
export function plainCf(row: CfOpcode): CfInstruction {
  if (row.kind === CfKind.Rat) return ratWrite(row.op, RatOp.NOP, 0, 0, 15);
  return row.op === CfOp.MEM_SCRATCH ? scratchWrite(0, 15, 0) : new CfInstruction(row.op);
}

/** A fetch as its mnemonic alone gives it. `readBytes` is nonzero for `VTX_READ_*`. */
export function plainFetch(isa: TeraScaleIsa, row: FetchOpcode, readBytes: number): FetchInstruction {
  if (readBytes !== 0) return vertexRead(isa, readBytes, 0, 0, 0);
  return row.op === FetchOp.MEM_RD_SCRATCH ? scratchRead(0, 0, 0) : new FetchInstruction(row.op);
}

/** How many picks a fetch's source has. */
export function sourcePickCount(kind: FetchKind): number {
  if (kind === FetchKind.Texture || kind === FetchKind.ShareWrite) return 4;
  return kind === FetchKind.GlobalShare ? 3 : kind === FetchKind.ShareRead ? 2 : 1;
}
