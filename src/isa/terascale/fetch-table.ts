/** The instructions of fetch clauses, in all four generations. */
import type { Generation } from "../../target/chips.ts";

export const enum FetchOp {
  VTX_FETCH,
  VTX_SEMANTIC,
  VTX_GET_BUFFER_RESINFO,
  MEM_RD_SCRATCH,
  MEM_RD_REDUCTION,
  MEM_RD_SCATTER,
  LOCAL_DS_WRITE,
  LOCAL_DS_READ,
  GDS,
  TF_WRITE,
  TEX_LD,
  TEX_GET_TEXTURE_RESINFO,
  TEX_GET_NUMBER_OF_SAMPLES,
  TEX_GET_COMP_TEX_LOD,
  TEX_GET_GRADIENTS_H,
  TEX_GET_GRADIENTS_V,
  TEX_GET_LERP,
  TEX_SET_TEXTURE_OFFSETS,
  TEX_KEEP_GRADIENTS,
  TEX_SET_GRADIENTS_H,
  TEX_SET_GRADIENTS_V,
  TEX_PASS,
  TEX_SET_CUBEMAP_INDEX,
  TEX_FETCH4,
  TEX_SAMPLE,
  TEX_SAMPLE_L,
  TEX_SAMPLE_LB,
  TEX_SAMPLE_LZ,
  TEX_SAMPLE_G,
  TEX_SAMPLE_G_L,
  TEX_SAMPLE_G_LB,
  TEX_SAMPLE_G_LZ,
  TEX_SAMPLE_C,
  TEX_SAMPLE_C_L,
  TEX_SAMPLE_C_LB,
  TEX_SAMPLE_C_LZ,
  TEX_SAMPLE_C_G,
  TEX_SAMPLE_C_G_L,
  TEX_SAMPLE_C_G_LB,
  TEX_SAMPLE_C_G_LZ,
  TEX_GATHER4,
  TEX_GATHER4_O,
  TEX_GATHER4_C,
  TEX_GATHER4_C_O,
}

/** Which words an instruction is made of. */
export const enum FetchKind {
  Vertex,
  /** A vertex fetch whose destination comes from the host's semantic table. */
  Semantic,
  Texture,
  MemoryRead,
  GlobalShare,
  /** R700's data share, which is not Evergreen's LDS. */
  ShareWrite,
  ShareRead,
}

export interface FetchOpcode {
  readonly op: FetchOp;
  /** The first is printed: llc's, where it has one. */
  readonly names: readonly string[];
  readonly kind: FetchKind;
  /** As in the first word: bits 4:0, and where those hold 2, bits 10:8 as well. */
  readonly opcode: number;
}

const NONE = -1;

/** Indexed by `FetchOp`; null where the generation lacks the operation. Rows give R600, R700, Evergreen and Cayman. */
export function fetchTable(generation: Generation): (FetchOpcode | null)[] {
  const table: (FetchOpcode | null)[] = [];
  const row = (op: FetchOp, names: string, kind: FetchKind, ...opcodes: number[]): void => {
    const opcode = opcodes[generation];
    table[op] = opcode === NONE ? null : { op, names: names.split(" "), kind, opcode };
  };
  row(FetchOp.VTX_FETCH, "VTX_FETCH", FetchKind.Vertex, 0, 0, 0, 0);
  row(FetchOp.VTX_SEMANTIC, "VTX_SEMANTIC", FetchKind.Semantic, 1, 1, 1, 1);
  row(FetchOp.VTX_GET_BUFFER_RESINFO, "VTX_GET_BUFFER_RESINFO", FetchKind.Vertex, NONE, NONE, 14, 14);
  row(FetchOp.MEM_RD_SCRATCH, "MEM_RD_SCRATCH", FetchKind.MemoryRead, NONE, 0x002, 0x002, 0x002);
  row(FetchOp.MEM_RD_REDUCTION, "MEM_RD_REDUCTION", FetchKind.MemoryRead, NONE, 0x102, NONE, NONE);
  row(FetchOp.MEM_RD_SCATTER, "MEM_RD_SCATTER", FetchKind.MemoryRead, NONE, 0x202, 0x202, 0x202);
  row(FetchOp.LOCAL_DS_WRITE, "LOCAL_DS_WRITE", FetchKind.ShareWrite, NONE, 0x402, NONE, NONE);
  row(FetchOp.LOCAL_DS_READ, "LOCAL_DS_READ", FetchKind.ShareRead, NONE, 0x502, NONE, NONE);
  row(FetchOp.GDS, "GDS", FetchKind.GlobalShare, NONE, NONE, 0x402, 0x402);
  row(FetchOp.TF_WRITE, "TF_WRITE", FetchKind.GlobalShare, NONE, NONE, 0x502, 0x502);
  row(FetchOp.TEX_LD, "TEX_LD", FetchKind.Texture, 3, 3, 3, 3);
  row(FetchOp.TEX_GET_TEXTURE_RESINFO, "TEX_GET_TEXTURE_RESINFO", FetchKind.Texture, 4, 4, 4, 4);
  row(FetchOp.TEX_GET_NUMBER_OF_SAMPLES, "TEX_GET_NUMBER_OF_SAMPLES", FetchKind.Texture, 5, 5, 5, 5);
  row(FetchOp.TEX_GET_COMP_TEX_LOD, "TEX_GET_COMP_TEX_LOD", FetchKind.Texture, 6, 6, 6, 6);
  row(FetchOp.TEX_GET_GRADIENTS_H, "TEX_GET_GRADIENTS_H", FetchKind.Texture, 7, 7, 7, 7);
  row(FetchOp.TEX_GET_GRADIENTS_V, "TEX_GET_GRADIENTS_V", FetchKind.Texture, 8, 8, 8, 8);
  row(FetchOp.TEX_GET_LERP, "TEX_GET_LERP", FetchKind.Texture, 9, 9, NONE, NONE);
  row(FetchOp.TEX_SET_TEXTURE_OFFSETS, "TEX_SET_TEXTURE_OFFSETS", FetchKind.Texture, NONE, NONE, 9, 9);
  row(FetchOp.TEX_KEEP_GRADIENTS, "TEX_KEEP_GRADIENTS", FetchKind.Texture, NONE, 10, 10, 10);
  row(FetchOp.TEX_SET_GRADIENTS_H, "TEX_SET_GRADIENTS_H", FetchKind.Texture, 11, 11, 11, 11);
  row(FetchOp.TEX_SET_GRADIENTS_V, "TEX_SET_GRADIENTS_V", FetchKind.Texture, 12, 12, 12, 12);
  row(FetchOp.TEX_PASS, "TEX_PASS", FetchKind.Texture, 13, 13, 13, 13);
  row(FetchOp.TEX_SET_CUBEMAP_INDEX, "TEX_SET_CUBEMAP_INDEX", FetchKind.Texture, 14, 14, NONE, NONE);
  row(FetchOp.TEX_FETCH4, "TEX_FETCH4", FetchKind.Texture, 15, 15, NONE, NONE);
  row(FetchOp.TEX_SAMPLE, "TEX_SAMPLE", FetchKind.Texture, 16, 16, 16, 16);
  row(FetchOp.TEX_SAMPLE_L, "TEX_SAMPLE_L", FetchKind.Texture, 17, 17, 17, 17);
  row(FetchOp.TEX_SAMPLE_LB, "TEX_SAMPLE_LB", FetchKind.Texture, 18, 18, 18, 18);
  row(FetchOp.TEX_SAMPLE_LZ, "TEX_SAMPLE_LZ", FetchKind.Texture, 19, 19, 19, 19);
  row(FetchOp.TEX_SAMPLE_G, "TEX_SAMPLE_G", FetchKind.Texture, 20, 20, 20, 20);
  row(FetchOp.TEX_SAMPLE_G_L, "TEX_SAMPLE_G_L", FetchKind.Texture, 21, 21, NONE, NONE);
  row(FetchOp.TEX_SAMPLE_G_LB, "TEX_SAMPLE_G_LB", FetchKind.Texture, 22, 22, 22, 22);
  row(FetchOp.TEX_SAMPLE_G_LZ, "TEX_SAMPLE_G_LZ", FetchKind.Texture, 23, 23, NONE, NONE);
  row(FetchOp.TEX_SAMPLE_C, "TEX_SAMPLE_C", FetchKind.Texture, 24, 24, 24, 24);
  row(FetchOp.TEX_SAMPLE_C_L, "TEX_SAMPLE_C_L", FetchKind.Texture, 25, 25, 25, 25);
  row(FetchOp.TEX_SAMPLE_C_LB, "TEX_SAMPLE_C_LB", FetchKind.Texture, 26, 26, 26, 26);
  row(FetchOp.TEX_SAMPLE_C_LZ, "TEX_SAMPLE_C_LZ", FetchKind.Texture, 27, 27, 27, 27);
  row(FetchOp.TEX_SAMPLE_C_G, "TEX_SAMPLE_C_G", FetchKind.Texture, 28, 28, 28, 28);
  row(FetchOp.TEX_SAMPLE_C_G_L, "TEX_SAMPLE_C_G_L", FetchKind.Texture, 29, 29, NONE, NONE);
  row(FetchOp.TEX_SAMPLE_C_G_LB, "TEX_SAMPLE_C_G_LB", FetchKind.Texture, 30, 30, 30, 30);
  row(FetchOp.TEX_SAMPLE_C_G_LZ, "TEX_SAMPLE_C_G_LZ", FetchKind.Texture, 31, 31, NONE, NONE);
  row(FetchOp.TEX_GATHER4, "TEX_GATHER4", FetchKind.Texture, NONE, NONE, 21, 21);
  row(FetchOp.TEX_GATHER4_O, "TEX_GATHER4_O", FetchKind.Texture, NONE, NONE, 23, 23);
  row(FetchOp.TEX_GATHER4_C, "TEX_GATHER4_C", FetchKind.Texture, NONE, NONE, 29, 29);
  row(FetchOp.TEX_GATHER4_C_O, "TEX_GATHER4_C_O", FetchKind.Texture, NONE, NONE, 31, 31);
  return table;
}
