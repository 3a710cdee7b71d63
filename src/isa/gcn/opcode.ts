/** What the tables say of one instruction on one chip. */
import type { Generation } from "../../target/chips.ts";
import type { Form } from "./form.ts";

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
  /** Two instructions issued together. */
  Vopd,
  Vinterp,
  Vintrp,
  /** LDSDIR, or VDSDIR. */
  LdsDirect,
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
  B160,
  B320,
  B1024,
  Bf16,
  PackedBf16,
}

/** Where an `Instruction` keeps an operand. */
export const enum Place {
  Dst,
  Dst2,
  Src0,
  Src1,
  Src2,
  Src3,
}

export const PLACES = 6;

/** What an opcode demands of an operand, beyond what its format does. */
export const enum Restriction {
  None,
  Vgpr,
  ScalarRegister,
  /** A scalar register or an inline constant. */
  ScalarOrInline,
  /** Anything but a VGPR. */
  Scalar,
  /** Always the literal. */
  Literal,
  M0OrInline,
}

/** What `Instruction.immediate` means, where it is not a plain memory offset. */
export const enum Immediate {
  None,
  /** The decoder extends its sign, and the encoder takes -32768 to 32767. */
  Signed,
  Unsigned,
  /** Unsigned, and left out of the text when zero. */
  Optional,
  Branch,
  Waitcnt,
  HardwareRegister,
  Message,
  IndexMode,
  Swizzle,
  /** Four times an attribute's number, plus its channel. `v_interp_mov_f32` has its parameter in `immediate2`. */
  Attribute,
  /** An offset, with the kind of probe in `immediate2`. */
  Probe,
  /** An offset, with the number of cache lines in `immediate2`. */
  Prefetch,
  Dependencies,
  Delay,
  Version,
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
  WritesM0 = 1 << 12,
  /** It leaves some or all of its result's register as it was, without naming it as a source. */
  Merges = 1 << 13,
  /** It saturates an integer result under `Modifier.Clamp`. */
  Clamps = 1 << 14,
  /** It takes `neg` and `abs` although its sources are plain bits. */
  Negates = 1 << 15,
  /** A VOP3 opcode whose `opSel` picks halves of registers. */
  SelectsHalves = 1 << 16,
  /** A VOP3P opcode whose sources are each one f16 or one f32. */
  Mixed = 1 << 17,
  /** A DS opcode with two addresses. */
  TwoOffsets = 1 << 18,
  /** A DS opcode that must have `Modifier.Gds`. */
  GdsOnly = 1 << 19,
  /** A load that takes `Modifier.Lds`. */
  LoadsToLds = 1 << 20,
  /** It returns four texels whatever the `dmask`. */
  Gathers = 1 << 21,
  /** Its result may not overlap a source. */
  EarlyClobber = 1 << 22,
  HasVop3Dpp = 1 << 23,
  /** A compare that writes EXEC alone, which is then its `dst`. */
  OnlyExec = 1 << 24,
  /** Its `opSel` picks a byte of an 8-bit float's register. */
  SelectsByte = 1 << 25,
  /** Its `opSel` holds DPP's fetch-inactive and bound-control bits. */
  Permutes = 1 << 26,
  /** Its `opSel` picks the indices of a sparse matrix. */
  Sparse = 1 << 27,
  /** It intersects rays, and its address is not an image's. */
  Rays = 1 << 28,
  /** It has one read of the constant bus where other opcodes have two. */
  OneScalar = 1 << 29,
  /** Its registers are always written with `.l` or `.h`. */
  NamedHalves = 1 << 30,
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
  readonly generation: Generation;
  readonly immediate: Immediate;
  /** By `Place`: `results` and `sources` together, padded with `None`. */
  readonly types: readonly OperandType[];
  /** By `Place`. */
  readonly restrictions: readonly Restriction[];
  /** By `Encoding`: the cache of `formsOf`. */
  readonly forms: (readonly Form[] | undefined)[];
}

export function isAtomic(opcode: Opcode): boolean {
  return (opcode.traits & Trait.Loads) !== 0 && (opcode.traits & Trait.Stores) !== 0;
}

export function isVectorAlu(opcode: Opcode): boolean {
  return opcode.format >= Format.Vop1 && opcode.format <= Format.Vintrp;
}

export function isVectorMemory(opcode: Opcode): boolean {
  return opcode.format >= Format.Mubuf && opcode.format <= Format.Scratch;
}

export function isFloat(type: OperandType): boolean {
  return (
    type === OperandType.F32 ||
    type === OperandType.F64 ||
    type === OperandType.F16 ||
    type === OperandType.PackedF16 ||
    isBfloat(type)
  );
}

export function isBfloat(type: OperandType): boolean {
  return type === OperandType.Bf16 || type === OperandType.PackedBf16;
}

export function is16Bit(type: OperandType): boolean {
  return type === OperandType.B16 || type === OperandType.F16 || type === OperandType.Bf16;
}
