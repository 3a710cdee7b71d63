/** What the tables say of one instruction on one chip. */

export const enum Format {
  Sop1,
  Sop2,
  Sopc,
  Sopk,
  Sopp,
  /** SMRD before gfx8. */
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Vintrp,
  Ds,
  Mubuf,
  Mtbuf,
  Mimg,
  Flat,
  Global,
  Scratch,
  Exp,
}

/** How an operand's bits are read, which decides its size and the meaning of constants and modifiers. */
export const enum OperandType {
  None,
  B16,
  F16,
  PackedB16,
  PackedF16,
  B32,
  F32,
  B64,
  F64,
  /** One bit for each lane. */
  Mask,
  B96,
  B128,
  B256,
  B512,
}

/** What an instruction does beyond its operands. */
export const enum Trait {
  ReadsScc = 1 << 0,
  WritesScc = 1 << 1,
  /** Reads VCC in every encoding, without naming it. */
  ReadsVcc = 1 << 2,
  ReadsM0 = 1 << 3,
  WritesExec = 1 << 4,
  Loads = 1 << 5,
  Stores = 1 << 6,
  /** Its immediate is a distance in words. */
  Branch = 1 << 7,
  /** Its result's register is also its last source. */
  Accumulates = 1 << 8,
  /** A VOP1, VOP2 or VOPC opcode with a 64-bit form. */
  HasVop3 = 1 << 9,
  HasSdwa = 1 << 10,
  HasDpp = 1 << 11,
}

export interface Opcode {
  /** The same in every generation, and one for each behaviour: gfx9's spelling where gfx9 has the instruction. */
  readonly name: string;
  /** The spelling in this generation's assembly. */
  readonly mnemonic: string;
  readonly format: Format;
  /** The opcode field in that format. */
  readonly code: number;
  /** For `dst` and `dst2`. */
  readonly results: readonly OperandType[];
  /** For `src0` to `src3`; `None` where a place is unused. */
  readonly sources: readonly OperandType[];
  /** A set of `Trait`. */
  readonly traits: number;
  /** The name of the opcode that does the same with `src0` and `src1` exchanged; its own if it commutes. */
  readonly swapped: string | null;
}
