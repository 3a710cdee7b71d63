/** What Evergreen and Cayman can do to the data shares and to random access targets. The values are the hardware's. */
import { Generation } from "../../target/chips.ts";

/** For the local and the global data share alike. */
export const enum ShareOp {
  ADD = 0,
  SUB = 1,
  RSUB = 2,
  INC = 3,
  DEC = 4,
  MIN_INT = 5,
  MAX_INT = 6,
  MIN_UINT = 7,
  MAX_UINT = 8,
  AND = 9,
  OR = 10,
  XOR = 11,
  MSKOR = 12,
  WRITE = 13,
  WRITE_REL = 14,
  WRITE2 = 15,
  CMP_STORE = 16,
  CMP_STORE_SPF = 17,
  BYTE_WRITE = 18,
  SHORT_WRITE = 19,
  ADD_RET = 32,
  SUB_RET = 33,
  RSUB_RET = 34,
  INC_RET = 35,
  DEC_RET = 36,
  MIN_INT_RET = 37,
  MAX_INT_RET = 38,
  MIN_UINT_RET = 39,
  MAX_UINT_RET = 40,
  AND_RET = 41,
  OR_RET = 42,
  XOR_RET = 43,
  MSKOR_RET = 44,
  XCHG_RET = 45,
  XCHG_REL_RET = 46,
  XCHG2_RET = 47,
  CMP_XCHG_RET = 48,
  CMP_XCHG_SPF_RET = 49,
  READ_RET = 50,
  READ_REL_RET = 51,
  READ2_RET = 52,
  READWRITE_RET = 53,
  BYTE_READ_RET = 54,
  UBYTE_READ_RET = 55,
  SHORT_READ_RET = 56,
  USHORT_READ_RET = 57,
  ATOMIC_ORDERED_ALLOC_RET = 63,
}

export interface ShareOpcode {
  /** Without `LDS_` or `GDS_`. The first is printed. */
  readonly names: readonly string[];
  /** The address among them. */
  readonly sources: number;
  /** In the LDS, the first goes to queue A and the second to queue B. */
  readonly results: number;
}

/** Indexed by `ShareOp`. */
export function shareTable(): (ShareOpcode | null)[] {
  const table = new Array<ShareOpcode | null>(64).fill(null);
  const row = (op: ShareOp, names: string, sources: number, results: number): void => {
    table[op] = { names: names.split(" "), sources, results };
  };
  row(ShareOp.ADD, "ADD", 2, 0);
  row(ShareOp.SUB, "SUB", 2, 0);
  row(ShareOp.RSUB, "RSUB", 2, 0);
  row(ShareOp.INC, "INC", 2, 0);
  row(ShareOp.DEC, "DEC", 2, 0);
  row(ShareOp.MIN_INT, "MIN_INT", 2, 0);
  row(ShareOp.MAX_INT, "MAX_INT", 2, 0);
  row(ShareOp.MIN_UINT, "MIN_UINT", 2, 0);
  row(ShareOp.MAX_UINT, "MAX_UINT", 2, 0);
  row(ShareOp.AND, "AND", 2, 0);
  row(ShareOp.OR, "OR", 2, 0);
  row(ShareOp.XOR, "XOR", 2, 0);
  row(ShareOp.MSKOR, "MSKOR", 3, 0);
  row(ShareOp.WRITE, "WRITE", 2, 0);
  row(ShareOp.WRITE_REL, "WRITE_REL", 3, 0);
  row(ShareOp.WRITE2, "WRITE2", 3, 0);
  row(ShareOp.CMP_STORE, "CMPST CMP_STORE", 3, 0);
  row(ShareOp.CMP_STORE_SPF, "CMP_STORE_SPF", 3, 0);
  row(ShareOp.BYTE_WRITE, "BYTE_WRITE", 2, 0);
  row(ShareOp.SHORT_WRITE, "SHORT_WRITE", 2, 0);
  row(ShareOp.ADD_RET, "ADD_RET", 2, 1);
  row(ShareOp.SUB_RET, "SUB_RET", 2, 1);
  row(ShareOp.RSUB_RET, "RSUB_RET", 2, 1);
  row(ShareOp.INC_RET, "INC_RET", 2, 1);
  row(ShareOp.DEC_RET, "DEC_RET", 2, 1);
  row(ShareOp.MIN_INT_RET, "MIN_INT_RET", 2, 1);
  row(ShareOp.MAX_INT_RET, "MAX_INT_RET", 2, 1);
  row(ShareOp.MIN_UINT_RET, "MIN_UINT_RET", 2, 1);
  row(ShareOp.MAX_UINT_RET, "MAX_UINT_RET", 2, 1);
  row(ShareOp.AND_RET, "AND_RET", 2, 1);
  row(ShareOp.OR_RET, "OR_RET", 2, 1);
  row(ShareOp.XOR_RET, "XOR_RET", 2, 1);
  row(ShareOp.MSKOR_RET, "MSKOR_RET", 3, 1);
  row(ShareOp.XCHG_RET, "WRXCHG_RET XCHG_RET", 2, 1);
  row(ShareOp.XCHG_REL_RET, "XCHG_REL_RET", 3, 2);
  row(ShareOp.XCHG2_RET, "XCHG2_RET", 3, 2);
  row(ShareOp.CMP_XCHG_RET, "CMPST_RET CMP_XCHG_RET", 3, 1);
  row(ShareOp.CMP_XCHG_SPF_RET, "CMP_XCHG_SPF_RET", 3, 1);
  row(ShareOp.READ_RET, "READ_RET", 1, 1);
  row(ShareOp.READ_REL_RET, "READ_REL_RET", 1, 2);
  row(ShareOp.READ2_RET, "READ2_RET", 2, 2);
  row(ShareOp.READWRITE_RET, "READWRITE_RET", 3, 1);
  row(ShareOp.BYTE_READ_RET, "BYTE_READ_RET", 1, 1);
  row(ShareOp.UBYTE_READ_RET, "UBYTE_READ_RET", 1, 1);
  row(ShareOp.SHORT_READ_RET, "SHORT_READ_RET", 1, 1);
  row(ShareOp.USHORT_READ_RET, "USHORT_READ_RET", 1, 1);
  row(ShareOp.ATOMIC_ORDERED_ALLOC_RET, "ATOMIC_ORDERED_ALLOC_RET", 1, 1);
  return table;
}

export const enum RatOp {
  NOP = 0,
  STORE_TYPED = 1,
  STORE_RAW = 2,
  STORE_RAW_FDENORM = 3,
  CMPXCHG_INT = 4,
  CMPXCHG_FLT = 5,
  CMPXCHG_FDENORM = 6,
  ADD = 7,
  SUB = 8,
  RSUB = 9,
  MIN_INT = 10,
  MIN_UINT = 11,
  MAX_INT = 12,
  MAX_UINT = 13,
  AND = 14,
  OR = 15,
  XOR = 16,
  MSKOR = 17,
  INC_UINT = 18,
  DEC_UINT = 19,
  STORE_DWORD = 20,
  STORE_SHORT = 21,
  STORE_BYTE = 22,
  NOP_RTN = 32,
  XCHG_RTN = 34,
  XCHG_FDENORM_RTN = 35,
  CMPXCHG_INT_RTN = 36,
  CMPXCHG_FLT_RTN = 37,
  CMPXCHG_FDENORM_RTN = 38,
  ADD_RTN = 39,
  SUB_RTN = 40,
  RSUB_RTN = 41,
  MIN_INT_RTN = 42,
  MIN_UINT_RTN = 43,
  MAX_INT_RTN = 44,
  MAX_UINT_RTN = 45,
  AND_RTN = 46,
  OR_RTN = 47,
  XOR_RTN = 48,
  MSKOR_RTN = 49,
  INC_UINT_RTN = 50,
  DEC_UINT_RTN = 51,
}

/** Each operation's names, indexed by `RatOp`. Cayman's manual omits `MSKOR`, which llc uses there for every byte store. */
export function ratTable(generation: Generation): (readonly string[] | null)[] {
  const table = new Array<readonly string[] | null>(64).fill(null);
  const row = (op: RatOp, names: string, only: Generation = generation): void => {
    if (only === generation) table[op] = names.split(" ");
  };
  row(RatOp.NOP, "NOP");
  row(RatOp.STORE_TYPED, "STORE_TYPED");
  row(RatOp.STORE_RAW, "STORE_RAW", Generation.Evergreen);
  row(RatOp.STORE_RAW_FDENORM, "STORE_RAW_FDENORM", Generation.Evergreen);
  row(RatOp.CMPXCHG_INT, "ATOMIC_CMPXCHG_INT CMPXCHG_INT");
  row(RatOp.CMPXCHG_FLT, "ATOMIC_CMPXCHG_FLT CMPXCHG_FLT", Generation.Evergreen);
  row(RatOp.CMPXCHG_FDENORM, "ATOMIC_CMPXCHG_FDENORM CMPXCHG_FDENORM", Generation.Evergreen);
  row(RatOp.ADD, "ATOMIC_ADD ADD");
  row(RatOp.SUB, "ATOMIC_SUB SUB");
  row(RatOp.RSUB, "ATOMIC_RSUB RSUB");
  row(RatOp.MIN_INT, "ATOMIC_MIN_INT MIN_INT");
  row(RatOp.MIN_UINT, "ATOMIC_MIN_UINT MIN_UINT");
  row(RatOp.MAX_INT, "ATOMIC_MAX_INT MAX_INT");
  row(RatOp.MAX_UINT, "ATOMIC_MAX_UINT MAX_UINT");
  row(RatOp.AND, "ATOMIC_AND AND");
  row(RatOp.OR, "ATOMIC_OR OR");
  row(RatOp.XOR, "ATOMIC_XOR XOR");
  row(RatOp.MSKOR, "MSKOR");
  row(RatOp.INC_UINT, "ATOMIC_INC_UINT INC_UINT");
  row(RatOp.DEC_UINT, "ATOMIC_DEC_UINT DEC_UINT");
  row(RatOp.STORE_DWORD, "STORE_DWORD", Generation.Cayman);
  row(RatOp.STORE_SHORT, "STORE_SHORT", Generation.Cayman);
  row(RatOp.STORE_BYTE, "STORE_BYTE", Generation.Cayman);
  row(RatOp.NOP_RTN, "NOP_RTN");
  row(RatOp.XCHG_RTN, "ATOMIC_XCHG_INT_RTN XCHG_RTN");
  row(RatOp.XCHG_FDENORM_RTN, "ATOMIC_XCHG_FDENORM_RTN XCHG_FDENORM_RTN", Generation.Evergreen);
  row(RatOp.CMPXCHG_INT_RTN, "ATOMIC_CMPXCHG_INT_RTN CMPXCHG_INT_RTN");
  row(RatOp.CMPXCHG_FLT_RTN, "ATOMIC_CMPXCHG_FLT_RTN CMPXCHG_FLT_RTN", Generation.Evergreen);
  row(RatOp.CMPXCHG_FDENORM_RTN, "ATOMIC_CMPXCHG_FDENORM_RTN CMPXCHG_FDENORM_RTN", Generation.Evergreen);
  row(RatOp.ADD_RTN, "ATOMIC_ADD_RTN ADD_RTN");
  row(RatOp.SUB_RTN, "ATOMIC_SUB_RTN SUB_RTN");
  row(RatOp.RSUB_RTN, "ATOMIC_RSUB_RTN RSUB_RTN");
  row(RatOp.MIN_INT_RTN, "ATOMIC_MIN_INT_RTN MIN_INT_RTN");
  row(RatOp.MIN_UINT_RTN, "ATOMIC_MIN_UINT_RTN MIN_UINT_RTN");
  row(RatOp.MAX_INT_RTN, "ATOMIC_MAX_INT_RTN MAX_INT_RTN");
  row(RatOp.MAX_UINT_RTN, "ATOMIC_MAX_UINT_RTN MAX_UINT_RTN");
  row(RatOp.AND_RTN, "ATOMIC_AND_RTN AND_RTN");
  row(RatOp.OR_RTN, "ATOMIC_OR_RTN OR_RTN");
  row(RatOp.XOR_RTN, "ATOMIC_XOR_RTN XOR_RTN");
  row(RatOp.MSKOR_RTN, "MSKOR_RTN");
  row(RatOp.INC_UINT_RTN, "ATOMIC_INC_UINT_RTN INC_UINT_RTN");
  row(RatOp.DEC_UINT_RTN, "ATOMIC_DEC_UINT_RTN DEC_UINT_RTN");
  return table;
}
