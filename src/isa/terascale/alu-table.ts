/**
 * Every ALU operation's opcode and slots. R600 and R700 share one numbering, Evergreen and Cayman another. An
 * operation with three sources is in the OP3 format, whose opcodes are numbered apart.
 *
 * The numbers are from the microcode chapters of AMD's four manuals. Cayman's does not say how many slots a former
 * transcendental takes, nor any manual how many `FMA_64` does: there the table follows Mesa.
 */
import { Generation } from "../../target/chips.ts";
import { AluOp } from "./alu-op.ts";

/** Where in a group an operation may stand. */
export const enum Units {
  /** Any one slot. */
  Any,
  /** One of X, Y, Z and W. */
  Vector,
  /** The fifth slot. */
  Trans,
  /** X and Y together, or Z and W together. */
  Pair,
  /** X, Y and Z together, and W as well if the result goes there. */
  Triple,
  /** X, Y, Z and W together. */
  Quad,
}

export const enum AluFlag {
  /** Sources take negation and absolute value. */
  FloatIn = 1 << 0,
  /** The result takes an output modifier and a clamp. */
  FloatOut = 1 << 1,
  /** The first two sources can change places. */
  Commutative = 1 << 2,
  Predicate = 1 << 3,
  Kill = 1 << 4,
  /** Only on chips with `hasF64`. */
  Double = 1 << 5,
  /** Loads the address register. */
  Address = 1 << 6,
}

export interface AluOpcode {
  readonly op: AluOp;
  /** The first is printed: llc's, where it has one. */
  readonly names: readonly string[];
  readonly sources: number;
  readonly opcode: number;
  readonly units: Units;
  /** A set of `AluFlag`. */
  readonly flags: number;
}

const NONE = -1;
/** The letters for `Units`, in its order. A row has one for each generation, or `-`. */
const UNIT_LETTERS = "avt234";

/** Indexed by `AluOp`; null where the generation lacks the operation. */
export function aluTable(generation: Generation): (AluOpcode | null)[] {
  const table: (AluOpcode | null)[] = [];
  const row = (
    op: AluOp,
    names: string,
    sources: number,
    early: number,
    late: number,
    slots: string,
    flags: number,
  ): void => {
    const units = UNIT_LETTERS.indexOf(slots[generation]);
    const opcode = generation < Generation.Evergreen ? early : late;
    table[op] = units < 0 ? null : { op, names: names.split(" "), sources, opcode, units, flags };
  };
  const FloatIn = AluFlag.FloatIn;
  const FloatOut = AluFlag.FloatOut;
  const Commutative = AluFlag.Commutative;
  const Predicate = AluFlag.Predicate;
  const Kill = AluFlag.Kill;
  const Double = AluFlag.Double;
  const Address = AluFlag.Address;
  const Float = FloatIn | FloatOut;

  row(AluOp.ADD, "ADD", 2, 0, 0, "aaaa", Float | Commutative);
  row(AluOp.MUL, "MUL", 2, 1, 1, "aaaa", Float | Commutative);
  row(AluOp.MUL_IEEE, "MUL_IEEE", 2, 2, 2, "aaaa", Float | Commutative);
  row(AluOp.MAX, "MAX", 2, 3, 3, "aaaa", Float);
  row(AluOp.MIN, "MIN", 2, 4, 4, "aaaa", Float);
  row(AluOp.MAX_DX10, "MAX_DX10", 2, 5, 5, "aaaa", Float | Commutative);
  row(AluOp.MIN_DX10, "MIN_DX10", 2, 6, 6, "aaaa", Float | Commutative);
  row(AluOp.FRACT, "FRACT", 1, 16, 16, "aaaa", Float);
  row(AluOp.TRUNC, "TRUNC", 1, 17, 17, "aaaa", Float);
  row(AluOp.CEIL, "CEIL", 1, 18, 18, "aaaa", Float);
  row(AluOp.RNDNE, "RNDNE", 1, 19, 19, "aaaa", Float);
  row(AluOp.FLOOR, "FLOOR", 1, 20, 20, "aaaa", Float);
  row(AluOp.MOV, "MOV", 1, 25, 25, "aaaa", Float);
  row(AluOp.NOP, "NOP", 0, 26, 26, "aaaa", 0);
  row(AluOp.MULADD, "MULADD", 3, 16, 20, "aaaa", Float | Commutative);
  row(AluOp.MULADD_M2, "MULADD_M2", 3, 17, 21, "aaaa", Float | Commutative);
  row(AluOp.MULADD_M4, "MULADD_M4", 3, 18, 22, "aaaa", Float | Commutative);
  row(AluOp.MULADD_D2, "MULADD_D2", 3, 19, 23, "aaaa", Float | Commutative);
  row(AluOp.MULADD_IEEE, "MULADD_IEEE", 3, 20, 24, "aaaa", Float | Commutative);
  row(AluOp.MULADD_IEEE_M2, "MULADD_IEEE_M2", 3, 21, NONE, "aa--", Float | Commutative);
  row(AluOp.MULADD_IEEE_M4, "MULADD_IEEE_M4", 3, 22, NONE, "aa--", Float | Commutative);
  row(AluOp.MULADD_IEEE_D2, "MULADD_IEEE_D2", 3, 23, NONE, "aa--", Float | Commutative);
  row(AluOp.FMA, "FMA", 3, NONE, 7, "--vv", Float | Commutative);
  row(AluOp.MUL_LIT, "MUL_LIT", 3, 12, 31, "tttv", Float);
  row(AluOp.MUL_LIT_M2, "MUL_LIT_M2", 3, 13, NONE, "tt--", Float);
  row(AluOp.MUL_LIT_M4, "MUL_LIT_M4", 3, 14, NONE, "tt--", Float);
  row(AluOp.MUL_LIT_D2, "MUL_LIT_D2", 3, 15, NONE, "tt--", Float);
  row(AluOp.EXP_IEEE, "EXP_IEEE", 1, 97, 129, "ttt3", Float);
  row(AluOp.LOG_CLAMPED, "LOG_CLAMPED", 1, 98, 130, "ttt3", Float);
  row(AluOp.LOG_IEEE, "LOG_IEEE", 1, 99, 131, "ttt3", Float);
  row(AluOp.RECIP_CLAMPED, "RECIP_CLAMPED", 1, 100, 132, "ttt3", Float);
  row(AluOp.RECIP_FF, "RECIP_FF", 1, 101, 133, "ttt3", Float);
  row(AluOp.RECIP_IEEE, "RECIP_IEEE", 1, 102, 134, "ttt3", Float);
  row(AluOp.RECIPSQRT_CLAMPED, "RECIPSQRT_CLAMPED", 1, 103, 135, "ttt3", Float);
  row(AluOp.RECIPSQRT_FF, "RECIPSQRT_FF", 1, 104, 136, "ttt3", Float);
  row(AluOp.RECIPSQRT_IEEE, "RECIPSQRT_IEEE", 1, 105, 137, "ttt3", Float);
  row(AluOp.SQRT_IEEE, "SQRT_IEEE", 1, 106, 138, "ttt3", Float);
  row(AluOp.SIN, "SIN", 1, 110, 141, "ttt3", Float);
  row(AluOp.COS, "COS", 1, 111, 142, "ttt3", Float);
  row(AluOp.SETE, "SETE", 2, 8, 8, "aaaa", Float | Commutative);
  row(AluOp.SETGT, "SETGT", 2, 9, 9, "aaaa", Float);
  row(AluOp.SETGE, "SETGE", 2, 10, 10, "aaaa", Float);
  row(AluOp.SETNE, "SETNE", 2, 11, 11, "aaaa", Float | Commutative);
  row(AluOp.SETE_DX10, "SETE_DX10", 2, 12, 12, "aaaa", FloatIn | Commutative);
  row(AluOp.SETGT_DX10, "SETGT_DX10", 2, 13, 13, "aaaa", FloatIn);
  row(AluOp.SETGE_DX10, "SETGE_DX10", 2, 14, 14, "aaaa", FloatIn);
  row(AluOp.SETNE_DX10, "SETNE_DX10", 2, 15, 15, "aaaa", FloatIn | Commutative);
  row(AluOp.SETE_INT, "SETE_INT", 2, 58, 58, "aaaa", Commutative);
  row(AluOp.SETGT_INT, "SETGT_INT", 2, 59, 59, "aaaa", 0);
  row(AluOp.SETGE_INT, "SETGE_INT", 2, 60, 60, "aaaa", 0);
  row(AluOp.SETNE_INT, "SETNE_INT", 2, 61, 61, "aaaa", Commutative);
  row(AluOp.SETGT_UINT, "SETGT_UINT", 2, 62, 62, "aaaa", 0);
  row(AluOp.SETGE_UINT, "SETGE_UINT", 2, 63, 63, "aaaa", 0);
  row(AluOp.CNDE, "CNDE", 3, 24, 25, "aaaa", Float);
  row(AluOp.CNDGT, "CNDGT", 3, 25, 26, "aaaa", Float);
  row(AluOp.CNDGE, "CNDGE", 3, 26, 27, "aaaa", Float);
  row(AluOp.CNDE_INT, "CNDE_INT", 3, 28, 28, "aaaa", 0);
  row(AluOp.CNDGT_INT, "CNDGT_INT", 3, 29, 29, "aaaa", 0);
  row(AluOp.CNDGE_INT, "CNDGE_INT", 3, 30, 30, "aaaa", 0);
  row(AluOp.AND_INT, "AND_INT", 2, 48, 48, "aaaa", Commutative);
  row(AluOp.OR_INT, "OR_INT", 2, 49, 49, "aaaa", Commutative);
  row(AluOp.XOR_INT, "XOR_INT", 2, 50, 50, "aaaa", Commutative);
  row(AluOp.NOT_INT, "NOT_INT", 1, 51, 51, "aaaa", 0);
  row(AluOp.ADD_INT, "ADD_INT", 2, 52, 52, "aaaa", Commutative);
  row(AluOp.SUB_INT, "SUB_INT", 2, 53, 53, "aaaa", 0);
  row(AluOp.MAX_INT, "MAX_INT", 2, 54, 54, "aaaa", Commutative);
  row(AluOp.MIN_INT, "MIN_INT", 2, 55, 55, "aaaa", Commutative);
  row(AluOp.MAX_UINT, "MAX_UINT", 2, 56, 56, "aaaa", Commutative);
  row(AluOp.MIN_UINT, "MIN_UINT", 2, 57, 57, "aaaa", Commutative);
  row(AluOp.ASHR_INT, "ASHR ASHR_INT", 2, 112, 21, "taaa", 0);
  row(AluOp.LSHR_INT, "LSHR LSHR_INT", 2, 113, 22, "taaa", 0);
  row(AluOp.LSHL_INT, "LSHL LSHL_INT", 2, 114, 23, "taaa", 0);
  row(AluOp.ADDC_UINT, "ADDC_UINT", 2, NONE, 82, "--aa", Commutative);
  row(AluOp.SUBB_UINT, "SUBB_UINT", 2, NONE, 83, "--aa", 0);
  row(AluOp.MULLO_INT, "MULLO_INT", 2, 115, 143, "ttt4", Commutative);
  row(AluOp.MULHI_INT, "MULHI_INT", 2, 116, 144, "ttt4", Commutative);
  row(AluOp.MULLO_UINT, "MULLO_UINT", 2, 117, 145, "ttt4", Commutative);
  row(AluOp.MULHI_UINT, "MULHI MULHI_UINT", 2, 118, 146, "ttt4", Commutative);
  row(AluOp.RECIP_INT, "RECIP_INT", 1, 119, 147, "ttt-", 0);
  row(AluOp.RECIP_UINT, "RECIP_UINT", 1, 120, 148, "ttt-", 0);
  row(AluOp.MUL_INT24, "MUL_INT24", 2, NONE, 91, "---v", Commutative);
  row(AluOp.MULHI_INT24, "MULHI_INT24", 2, NONE, 92, "---v", Commutative);
  row(AluOp.MULADD_INT24, "MULADD_INT24", 3, NONE, 8, "---v", Commutative);
  row(AluOp.MUL_UINT24, "MUL_UINT24", 2, NONE, 181, "--vv", Commutative);
  row(AluOp.MULHI_UINT24, "MULHI_UINT24", 2, NONE, 178, "--vv", Commutative);
  row(AluOp.MULADD_UINT24, "MULADD_UINT24", 3, NONE, 16, "--vv", Commutative);
  row(AluOp.BFREV_INT, "BFREV_INT", 1, NONE, 81, "--aa", 0);
  row(AluOp.BFM_INT, "BFM_INT", 2, NONE, 160, "--vv", 0);
  row(AluOp.BFE_UINT, "BFE_UINT", 3, NONE, 4, "--vv", 0);
  row(AluOp.BFE_INT, "BFE_INT", 3, NONE, 5, "--vv", 0);
  row(AluOp.BFI_INT, "BFI_INT", 3, NONE, 6, "--vv", 0);
  row(AluOp.BIT_ALIGN_INT, "BIT_ALIGN_INT", 3, NONE, 12, "--vv", 0);
  row(AluOp.BYTE_ALIGN_INT, "BYTE_ALIGN_INT", 3, NONE, 13, "--vv", 0);
  row(AluOp.BCNT_INT, "BCNT_INT", 1, NONE, 170, "--vv", 0);
  row(AluOp.FFBH_UINT, "FFBH_UINT", 1, NONE, 171, "--vv", 0);
  row(AluOp.FFBL_INT, "FFBL_INT", 1, NONE, 172, "--vv", 0);
  row(AluOp.FFBH_INT, "FFBH_INT", 1, NONE, 173, "--vv", 0);
  row(AluOp.MBCNT_32HI_INT, "MBCNT_32HI_INT", 1, NONE, 179, "--vv", 0);
  row(AluOp.LERP_UINT, "LERP_UINT", 3, NONE, 11, "--vv", 0);
  row(AluOp.SAD_ACCUM_UINT, "SAD_ACCUM_UINT", 3, NONE, 14, "--vv", 0);
  row(AluOp.SAD_ACCUM_HI_UINT, "SAD_ACCUM_HI_UINT", 3, NONE, 15, "--vv", 0);
  row(AluOp.FLT_TO_INT, "FLT_TO_INT", 1, 107, 80, "ttaa", FloatIn);
  row(AluOp.FLT_TO_UINT, "FLT_TO_UINT", 1, 121, 154, "tttv", FloatIn);
  row(AluOp.INT_TO_FLT, "INT_TO_FLT", 1, 108, 155, "tttv", FloatOut);
  row(AluOp.UINT_TO_FLT, "UINT_TO_FLT", 1, 109, 156, "tttv", FloatOut);
  row(AluOp.FLT_TO_INT_RPI, "FLT_TO_INT_RPI", 1, NONE, 176, "--vv", FloatIn);
  row(AluOp.FLT_TO_INT_FLOOR, "FLT_TO_INT_FLOOR", 1, NONE, 177, "--vv", FloatIn);
  row(AluOp.FLT_TO_UINT4, "FLT_TO_UINT4", 1, NONE, 174, "--44", FloatIn);
  row(AluOp.FLT32_TO_FLT16_RTZ, "FLT32_TO_FLT16_RTZ", 1, NONE, 161, "---v", FloatIn);
  row(AluOp.FLT32_TO_FLT16, "FLT32_TO_FLT16", 1, NONE, 162, "--vv", FloatIn);
  row(AluOp.FLT16_TO_FLT32, "FLT16_TO_FLT32", 1, NONE, 163, "--vv", Float);
  row(AluOp.UBYTE0_FLT, "UBYTE0_FLT", 1, NONE, 164, "--vv", FloatOut);
  row(AluOp.UBYTE1_FLT, "UBYTE1_FLT", 1, NONE, 165, "--vv", FloatOut);
  row(AluOp.UBYTE2_FLT, "UBYTE2_FLT", 1, NONE, 166, "--vv", FloatOut);
  row(AluOp.UBYTE3_FLT, "UBYTE3_FLT", 1, NONE, 167, "--vv", FloatOut);
  row(AluOp.OFFSET_TO_FLT, "OFFSET_TO_FLT", 1, NONE, 180, "--vv", FloatOut);
  row(AluOp.DOT4, "DOT4", 2, 80, 190, "4444", Float | Commutative);
  row(AluOp.DOT4_IEEE, "DOT4_IEEE", 2, 81, 191, "4444", Float | Commutative);
  row(AluOp.CUBE, "CUBE", 2, 82, 192, "4444", Float);
  row(AluOp.MAX4, "MAX4", 1, 83, 193, "4444", Float);
  row(AluOp.DOT, "DOT", 2, NONE, 208, "--vv", Float | Commutative);
  row(AluOp.DOT_IEEE, "DOT_IEEE", 2, NONE, 175, "--vv", Float | Commutative);
  row(AluOp.MUL_PREV, "MUL_PREV", 1, NONE, 209, "--vv", Float);
  row(AluOp.MUL_IEEE_PREV, "MUL_IEEE_PREV", 1, NONE, 210, "--vv", Float);
  row(AluOp.ADD_PREV, "ADD_PREV", 1, NONE, 211, "--vv", Float);
  row(AluOp.MULADD_PREV, "MULADD_PREV", 2, NONE, 212, "--vv", Float | Commutative);
  row(AluOp.MULADD_IEEE_PREV, "MULADD_IEEE_PREV", 2, NONE, 213, "--vv", Float | Commutative);
  row(AluOp.BCNT_ACCUM_PREV_INT, "BCNT_ACCUM_PREV_INT", 1, NONE, 182, "--vv", 0);
  row(AluOp.MBCNT_32LO_ACCUM_PREV_INT, "MBCNT_32LO_ACCUM_PREV_INT", 1, NONE, 183, "--vv", 0);
  row(AluOp.SAD_ACCUM_PREV_UINT, "SAD_ACCUM_PREV_UINT", 2, NONE, 207, "--vv", 0);
  row(AluOp.PRED_SETE, "PRED_SETE", 2, 32, 32, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETGT, "PRED_SETGT", 2, 33, 33, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETGE, "PRED_SETGE", 2, 34, 34, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETNE, "PRED_SETNE", 2, 35, 35, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETE_INT, "PRED_SETE_INT", 2, 66, 66, "aaaa", Predicate);
  row(AluOp.PRED_SETGT_INT, "PRED_SETGT_INT", 2, 67, 67, "aaaa", Predicate);
  row(AluOp.PRED_SETGE_INT, "PRED_SETGE_INT", 2, 68, 68, "aaaa", Predicate);
  row(AluOp.PRED_SETNE_INT, "PRED_SETNE_INT", 2, 69, 69, "aaaa", Predicate);
  row(AluOp.PRED_SETGT_UINT, "PRED_SETGT_UINT", 2, 30, 30, "aaaa", Predicate);
  row(AluOp.PRED_SETGE_UINT, "PRED_SETGE_UINT", 2, 31, 31, "aaaa", Predicate);
  row(AluOp.PRED_SET_INV, "PRED_SET_INV", 1, 36, 36, "aaaa", Float | Predicate);
  row(AluOp.PRED_SET_POP, "PRED_SET_POP", 2, 37, 37, "aaaa", Float | Predicate);
  row(AluOp.PRED_SET_CLR, "PRED_SET_CLR", 0, 38, 38, "aaaa", Float | Predicate);
  row(AluOp.PRED_SET_RESTORE, "PRED_SET_RESTORE", 1, 39, 39, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETE_PUSH, "PRED_SETE_PUSH", 2, 40, 40, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETGT_PUSH, "PRED_SETGT_PUSH", 2, 41, 41, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETGE_PUSH, "PRED_SETGE_PUSH", 2, 42, 42, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETNE_PUSH, "PRED_SETNE_PUSH", 2, 43, 43, "aaaa", Float | Predicate);
  row(AluOp.PRED_SETE_PUSH_INT, "PRED_SETE_PUSH_INT", 2, 74, 74, "aaaa", Predicate);
  row(AluOp.PRED_SETGT_PUSH_INT, "PRED_SETGT_PUSH_INT", 2, 75, 75, "aaaa", Predicate);
  row(AluOp.PRED_SETGE_PUSH_INT, "PRED_SETGE_PUSH_INT", 2, 76, 76, "aaaa", Predicate);
  row(AluOp.PRED_SETNE_PUSH_INT, "PRED_SETNE_PUSH_INT", 2, 77, 77, "aaaa", Predicate);
  row(AluOp.PRED_SETLT_PUSH_INT, "PRED_SETLT_PUSH_INT", 2, 78, 78, "aaaa", Predicate);
  row(AluOp.PRED_SETLE_PUSH_INT, "PRED_SETLE_PUSH_INT", 2, 79, 79, "aaaa", Predicate);
  row(AluOp.KILLE, "KILLE", 2, 44, 44, "aaaa", Float | Kill);
  row(AluOp.KILLGT, "KILLGT", 2, 45, 45, "aaaa", Float | Kill);
  row(AluOp.KILLGE, "KILLGE", 2, 46, 46, "aaaa", Float | Kill);
  row(AluOp.KILLNE, "KILLNE", 2, 47, 47, "aaaa", Float | Kill);
  row(AluOp.KILLE_INT, "KILLE_INT", 2, 70, 70, "aaaa", Kill);
  row(AluOp.KILLGT_INT, "KILLGT_INT", 2, 71, 71, "aaaa", Kill);
  row(AluOp.KILLGE_INT, "KILLGE_INT", 2, 72, 72, "aaaa", Kill);
  row(AluOp.KILLNE_INT, "KILLNE_INT", 2, 73, 73, "aaaa", Kill);
  row(AluOp.KILLGT_UINT, "KILLGT_UINT", 2, 64, 64, "aaaa", Kill);
  row(AluOp.KILLGE_UINT, "KILLGE_UINT", 2, 65, 65, "aaaa", Kill);
  row(AluOp.INTERP_XY, "INTERP_XY", 2, NONE, 214, "--44", Float);
  row(AluOp.INTERP_ZW, "INTERP_ZW", 2, NONE, 215, "--44", Float);
  row(AluOp.INTERP_X, "INTERP_X", 2, NONE, 216, "--22", Float);
  row(AluOp.INTERP_Z, "INTERP_Z", 2, NONE, 217, "--22", Float);
  row(AluOp.INTERP_LOAD_P0, "INTERP_LOAD_P0", 1, NONE, 224, "--vv", Float);
  row(AluOp.INTERP_LOAD_P10, "INTERP_LOAD_P10", 1, NONE, 225, "--vv", Float);
  row(AluOp.INTERP_LOAD_P20, "INTERP_LOAD_P20", 1, NONE, 226, "--vv", Float);
  row(AluOp.ADD_64, "ADD_64", 2, 23, 203, "2222", Float | Double | Commutative);
  row(AluOp.MUL_64, "MUL_64", 2, 27, 202, "4444", Float | Double | Commutative);
  row(AluOp.FMA_64, "FMA_64", 3, NONE, 10, "--44", Float | Double | Commutative);
  row(AluOp.MULADD_64, "MULADD_64", 3, 8, NONE, "44--", Float | Double | Commutative);
  row(AluOp.MULADD_64_M2, "MULADD_64_M2", 3, 9, NONE, "44--", Float | Double | Commutative);
  row(AluOp.MULADD_64_M4, "MULADD_64_M4", 3, 10, NONE, "44--", Float | Double | Commutative);
  row(AluOp.MULADD_64_D2, "MULADD_64_D2", 3, 11, NONE, "44--", Float | Double | Commutative);
  row(AluOp.MIN_64, "MIN_64", 2, NONE, 188, "--22", Float | Double | Commutative);
  row(AluOp.MAX_64, "MAX_64", 2, NONE, 189, "--22", Float | Double | Commutative);
  row(AluOp.FRACT_64, "FRACT_64", 1, 123, 198, "2222", Float | Double);
  row(AluOp.FREXP_64, "FREXP_64", 1, 7, 196, "4444", Float | Double);
  row(AluOp.LDEXP_64, "LDEXP_64", 2, 122, 197, "2222", Float | Double);
  row(AluOp.FLT64_TO_FLT32, "FLT64_TO_FLT32", 1, 28, 205, "2222", Float | Double);
  row(AluOp.FLT32_TO_FLT64, "FLT32_TO_FLT64", 1, 29, 206, "2222", Float | Double);
  row(AluOp.SETE_64, "SETE_64", 2, NONE, 184, "--22", FloatIn | Double | Commutative);
  row(AluOp.SETNE_64, "SETNE_64", 2, NONE, 185, "--22", FloatIn | Double | Commutative);
  row(AluOp.SETGT_64, "SETGT_64", 2, NONE, 186, "--22", FloatIn | Double);
  row(AluOp.SETGE_64, "SETGE_64", 2, NONE, 187, "--22", FloatIn | Double);
  row(AluOp.CNDNE_64, "CNDNE_64", 3, NONE, 9, "--22", Float | Double);
  row(AluOp.PRED_SETGT_64, "PRED_SETGT_64", 2, 124, 199, "2222", FloatIn | Double | Predicate);
  row(AluOp.PRED_SETE_64, "PRED_SETE_64", 2, 125, 200, "2222", FloatIn | Double | Predicate);
  row(AluOp.PRED_SETGE_64, "PRED_SETGE_64", 2, 126, 201, "2222", FloatIn | Double | Predicate);
  row(AluOp.RECIP_64, "RECIP_64", 2, NONE, 149, "--t3", Float | Double);
  row(AluOp.RECIP_CLAMPED_64, "RECIP_CLAMPED_64", 2, NONE, 150, "--t3", Float | Double);
  row(AluOp.RECIPSQRT_64, "RECIPSQRT_64", 2, NONE, 151, "--t3", Float | Double);
  row(AluOp.RECIPSQRT_CLAMPED_64, "RECIPSQRT_CLAMPED_64", 2, NONE, 152, "--t3", Float | Double);
  row(AluOp.SQRT_64, "SQRT_64", 2, NONE, 153, "--t3", Float | Double);
  row(AluOp.MUL_64_ALT, "MUL_64_ALT", 2, NONE, 27, "--44", Float | Double | Commutative);
  row(AluOp.FLT64_TO_FLT32_ALT, "FLT64_TO_FLT32_ALT", 1, NONE, 28, "--22", Float | Double);
  row(AluOp.FLT32_TO_FLT64_ALT, "FLT32_TO_FLT64_ALT", 1, NONE, 29, "--22", Float | Double);
  row(AluOp.MOVA, "MOVA", 1, 21, NONE, "vv--", FloatIn | Address);
  row(AluOp.MOVA_FLOOR, "MOVA_FLOOR", 1, 22, NONE, "vv--", FloatIn | Address);
  row(AluOp.MOVA_INT, "MOVA_INT", 1, 24, 204, "vvvv", Address);
  row(AluOp.MOVA_GPR_INT, "MOVA_GPR_INT", 1, 96, NONE, "tt--", Address);
  row(AluOp.SET_CF_IDX0, "SET_CF_IDX0", 0, NONE, 88, "--a-", 0);
  row(AluOp.SET_CF_IDX1, "SET_CF_IDX1", 0, NONE, 89, "--a-", 0);
  row(AluOp.SET_MODE, "SET_MODE", 2, NONE, 87, "--aa", 0);
  row(AluOp.SET_LDS_SIZE, "SET_LDS_SIZE", 2, NONE, 90, "--aa", 0);
  row(AluOp.STORE_FLAGS, "STORE_FLAGS", 1, NONE, 218, "--vv", 0);
  row(AluOp.LOAD_STORE_FLAGS, "LOAD_STORE_FLAGS", 1, NONE, 219, "--vv", 0);
  row(AluOp.GROUP_BARRIER, "GROUP_BARRIER", 0, NONE, 84, "--aa", 0);
  row(AluOp.GROUP_SEQ_BEGIN, "GROUP_SEQ_BEGIN", 0, NONE, 85, "--a-", 0);
  row(AluOp.GROUP_SEQ_END, "GROUP_SEQ_END", 0, NONE, 86, "--a-", 0);
  row(AluOp.LDS_IDX_OP, "LDS_IDX_OP", 3, NONE, 17, "--vv", 0);
  return table;
}
