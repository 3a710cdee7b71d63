/**
 * One GCN instruction with its registers chosen. The parser, the decoder and the compiler make these; the encoder, the
 * printer and the emulator read them.
 *
 * Operands have the same places in every encoding, and one that an encoding implies is still filled in: the VCC of a
 * 32-bit compare, carry or `v_cndmask_b32`, and the addend of `v_mac_f32`, which equals `dst`.
 *
 * | format        | dst           | dst2      | src0    | src1    | src2        | src3    |
 * | ------------- | ------------- | --------- | ------- | ------- | ----------- | ------- |
 * | SOP1, 2, C, K | sdst          |           | ssrc0   | ssrc1   |             |         |
 * | SMEM          | loaded        |           | base    | soffset | stored      |         |
 * | VOP*          | vdst, or mask | carry out | src0    | src1    | src2, carry |         |
 * | DS            | loaded        |           | address | data0   | data1       |         |
 * | FLAT          | loaded        |           | address | stored  | saddr       |         |
 * | MUBUF, MTBUF  | loaded        |           | address | stored  | descriptor  | soffset |
 * | MIMG          | loaded        |           | address | stored  | descriptor  | sampler |
 * | EXP           |               |           | x       | y       | z           | w       |
 *
 * A SOPK instruction that reads its register has it in `src0`. `v_madmk` and `v_madak` have their constant as a
 * `Literal` operand in its place in a * b + c.
 */
import type { Opcode } from "./opcode.ts";

/** Operand codes, as in the nine-bit source fields. A tuple goes by its first register. */
export const enum Operand {
  None = -1,
  Sgpr0 = 0,
  Vcc = 106,
  M0 = 124,
  Exec = 126,
  /** The integers 0 to 64 follow, then -1 to -16. */
  Zero = 128,
  SharedBase = 235,
  PrivateBase = 237,
  Vccz = 251,
  Execz = 252,
  Scc = 253,
  Literal = 255,
  Vgpr0 = 256,
}

export const enum Encoding {
  /** The opcode's own format: for VOP1, VOP2 and VOPC, the 32-bit one. */
  Native,
  /** The 64-bit form of a VOP1, VOP2, VOPC or VINTRP opcode. */
  Vop3,
  Sdwa,
  Dpp,
}

/** One-bit fields. */
export const enum Modifier {
  Clamp = 1 << 0,
  Glc = 1 << 1,
  Slc = 1 << 2,
  Gds = 1 << 3,
  Offen = 1 << 4,
  Idxen = 1 << 5,
  Addr64 = 1 << 6,
  Lds = 1 << 7,
  Tfe = 1 << 8,
}

export const enum SdwaSelect {
  Byte0,
  Byte1,
  Byte2,
  Byte3,
  Word0,
  Word1,
  Dword,
}

export const enum SdwaUnused {
  Pad,
  SignExtend,
  Preserve,
}

export class Instruction {
  encoding: Encoding = Encoding.Native;
  dst: number = Operand.None;
  dst2: number = Operand.None;
  src0: number = Operand.None;
  src1: number = Operand.None;
  src2: number = Operand.None;
  src3: number = Operand.None;
  /** The word that follows the instruction, as a signed integer, when an operand is `Literal`. */
  literal = 0;
  /** SOPK's and SOPP's constant, or a memory offset in bytes (in elements for the two-address DS opcodes). */
  immediate = 0;
  /** The second offset of a two-address DS opcode. */
  immediate2 = 0;
  /** A set of `Modifier`. */
  modifiers = 0;
  /** One bit for each source, as are `abs`, `sext` and `opSel`. */
  neg = 0;
  abs = 0;
  omod = 0;
  opSel = 0;
  sext = 0;
  src0Select: SdwaSelect = SdwaSelect.Dword;
  src1Select: SdwaSelect = SdwaSelect.Dword;
  dstSelect: SdwaSelect = SdwaSelect.Dword;
  dstUnused: SdwaUnused = SdwaUnused.Pad;

  constructor(public opcode: Opcode) {}
}
