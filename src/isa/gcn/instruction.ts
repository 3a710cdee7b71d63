/**
 * One GCN or RDNA instruction with its registers chosen. The parser, the decoder and the compiler make these; the encoder, the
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
 * | VINTRP        | vdst          |           |         | i or j  | addend      |         |
 * | EXP           |               |           | x       | y       | z           | w       |
 *
 * A SOPK instruction that reads its register has it in `src0`. `v_madmk` and `v_madak` have their constant as a
 * `Literal` operand in its place in a * b + c. A memory operand that the modifiers turn off is `None`: the address
 * without `offen`, `idxen` or `addr64`, the result of an atomic without `glc` or of a load to LDS, an export's
 * channel outside `dmask`. A scalar, buffer or image atomic returns its result in its data's registers.
 */
import { type Opcode, Place } from "./opcode.ts";

/** Operand codes, as in the nine-bit source fields. A tuple goes by its first register. */
export const enum Operand {
  None = -1,
  Sgpr0 = 0,
  Vcc = 106,
  /** From gfx11 on the hardware has this and `Null` the other way round; only the encoder and the decoder know. */
  M0 = 124,
  /** Reads as zero and drops what is written. */
  Null = 125,
  Exec = 126,
  /** The integers 0 to 64 follow, then -1 to -16. */
  Zero = 128,
  MinusOne = 193,
  SharedBase = 235,
  PrivateBase = 237,
  /** Then -0.5, 1, -1, 2, -2, 4 and -4. */
  Half = 240,
  InverseTwoPi = 248,
  Vccz = 251,
  Execz = 252,
  Scc = 253,
  LdsDirect = 254,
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
  Dpp8,
  /** These two also serve the opcodes whose own format is VOP3 or VOP3P. */
  Vop3Dpp,
  Vop3Dpp8,
  /** The `partner` of a VOPD instruction. */
  Partner,
}

/** One-bit fields. */
export const enum Modifier {
  Clamp = 1 << 0,
  /** On gfx12, only an atomic has it: it returns the old value. */
  Glc = 1 << 1,
  Slc = 1 << 2,
  Gds = 1 << 3,
  Offen = 1 << 4,
  Idxen = 1 << 5,
  Addr64 = 1 << 6,
  Lds = 1 << 7,
  Tfe = 1 << 8,
  Lwe = 1 << 9,
  Unorm = 1 << 10,
  Da = 1 << 11,
  R128 = 1 << 12,
  A16 = 1 << 13,
  D16 = 1 << 14,
  Done = 1 << 15,
  /** An export of four halves: `src0` goes with the low two bits of `dmask`, `src1` with the high two. */
  Compressed = 1 << 16,
  ValidMask = 1 << 17,
  /** DPP: a lane with no source reads zero. */
  BoundControl = 1 << 18,
  /** An interpolation reads the attribute's high half. */
  High = 1 << 19,
  /** A scalar access with a register offset is encoded as having an immediate one too, which is zero. */
  ZeroOffset = 1 << 20,
  Dlc = 1 << 21,
  /** DPP reads lanes that are switched off too. */
  FetchInactive = 1 << 22,
  RowEnable = 1 << 23,
  /** An LDS load need not wait for vector memory to read its sources. */
  IgnoresVmSources = 1 << 24,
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

/** What few instructions have. The others share one record, which makes an instruction less than half the size. */
class RareFields {
  /** The second offset of a two-address DS opcode, or the counter that VINTERP and LDSDIR wait for. */
  readonly immediate2: number = 0;
  readonly omod: number = 0;
  /** One bit for each source, as is `sext`; bit 3 is for the result. */
  readonly opSel: number = 0;
  readonly sext: number = 0;
  readonly src0Select: SdwaSelect = SdwaSelect.Dword;
  readonly src1Select: SdwaSelect = SdwaSelect.Dword;
  readonly dstSelect: SdwaSelect = SdwaSelect.Dword;
  readonly dstUnused: SdwaUnused = SdwaUnused.Pad;
  /** VOP3P: the high lane reads a source's high half. For a `Trait.Mixed` opcode, the source is an f16. */
  readonly opSelHi: number = 7;
  readonly negHi: number = 0;
  /** For DPP8, three bits for each lane. */
  readonly dppControl: number = 0;
  readonly rowMask: number = 15;
  readonly bankMask: number = 15;
  /** gfx12's cache policy. The lowest bit of an atomic's hint is `Modifier.Glc` instead. */
  readonly scope: number = 0;
  readonly temporalHint: number = 0;
  /** The channels of an image access, or those that an export enables. */
  readonly dmask: number = 0;
  /** MTBUF's format (before gfx10, the data format plus 16 times the number format), an image's `dim` or an export's target. */
  readonly selector: number = 0;
  /** The registers in an image address, which the encoding does not record; 0 for the fewest that the opcode takes. */
  readonly addressRegisters: number = 0;
  /** When an image address is not one tuple: the parts after `src0`, each by its first register. */
  readonly moreAddresses: readonly number[] | null = null;
  /** VOPD's second instruction. The literal is the first one's. */
  readonly partner: Instruction | null = null;
  /** The text leaves out the status register that LWE alone adds, as llvm-mc demands. Set by the decoder. */
  readonly omitsStatus: boolean = false;
}

export const NOTHING_RARE = new RareFields();

// prettier-ignore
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
  /** A set of `Modifier`. */
  modifiers = 0;
  /** One bit for each source, as is `abs`. VOP3P's `neg_lo`. */
  neg = 0;
  abs = 0;
  /** Set by the decoder: the words that it read, which another tool's encoding may make more than `encodedWords`. */
  decodedWords = 0;
  /** Never changed in place, so copies of an instruction may share it. */
  rare = NOTHING_RARE;

  constructor(public opcode: Opcode) {}

  get immediate2(): number { return this.rare.immediate2; }
  set immediate2(value: number) { if (value !== this.rare.immediate2) this.change({ immediate2: value }); }
  get omod(): number { return this.rare.omod; }
  set omod(value: number) { if (value !== this.rare.omod) this.change({ omod: value }); }
  get opSel(): number { return this.rare.opSel; }
  set opSel(value: number) { if (value !== this.rare.opSel) this.change({ opSel: value }); }
  get sext(): number { return this.rare.sext; }
  set sext(value: number) { if (value !== this.rare.sext) this.change({ sext: value }); }
  get src0Select(): SdwaSelect { return this.rare.src0Select; }
  set src0Select(value: SdwaSelect) { if (value !== this.rare.src0Select) this.change({ src0Select: value }); }
  get src1Select(): SdwaSelect { return this.rare.src1Select; }
  set src1Select(value: SdwaSelect) { if (value !== this.rare.src1Select) this.change({ src1Select: value }); }
  get dstSelect(): SdwaSelect { return this.rare.dstSelect; }
  set dstSelect(value: SdwaSelect) { if (value !== this.rare.dstSelect) this.change({ dstSelect: value }); }
  get dstUnused(): SdwaUnused { return this.rare.dstUnused; }
  set dstUnused(value: SdwaUnused) { if (value !== this.rare.dstUnused) this.change({ dstUnused: value }); }
  get opSelHi(): number { return this.rare.opSelHi; }
  set opSelHi(value: number) { if (value !== this.rare.opSelHi) this.change({ opSelHi: value }); }
  get negHi(): number { return this.rare.negHi; }
  set negHi(value: number) { if (value !== this.rare.negHi) this.change({ negHi: value }); }
  get dppControl(): number { return this.rare.dppControl; }
  set dppControl(value: number) { if (value !== this.rare.dppControl) this.change({ dppControl: value }); }
  get rowMask(): number { return this.rare.rowMask; }
  set rowMask(value: number) { if (value !== this.rare.rowMask) this.change({ rowMask: value }); }
  get bankMask(): number { return this.rare.bankMask; }
  set bankMask(value: number) { if (value !== this.rare.bankMask) this.change({ bankMask: value }); }
  get scope(): number { return this.rare.scope; }
  set scope(value: number) { if (value !== this.rare.scope) this.change({ scope: value }); }
  get temporalHint(): number { return this.rare.temporalHint; }
  set temporalHint(value: number) { if (value !== this.rare.temporalHint) this.change({ temporalHint: value }); }
  get dmask(): number { return this.rare.dmask; }
  set dmask(value: number) { if (value !== this.rare.dmask) this.change({ dmask: value }); }
  get selector(): number { return this.rare.selector; }
  set selector(value: number) { if (value !== this.rare.selector) this.change({ selector: value }); }
  get addressRegisters(): number { return this.rare.addressRegisters; }
  set addressRegisters(value: number) { if (value !== this.rare.addressRegisters) this.change({ addressRegisters: value }); }
  get moreAddresses(): readonly number[] | null { return this.rare.moreAddresses; }
  set moreAddresses(value: readonly number[] | null) { if (value !== this.rare.moreAddresses) this.change({ moreAddresses: value }); }
  get partner(): Instruction | null { return this.rare.partner; }
  set partner(value: Instruction | null) { if (value !== this.rare.partner) this.change({ partner: value }); }
  get omitsStatus(): boolean { return this.rare.omitsStatus; }
  set omitsStatus(value: boolean) { if (value !== this.rare.omitsStatus) this.change({ omitsStatus: value }); }

  private change(fields: Partial<RareFields>): void {
    this.rare = Object.assign(new RareFields(), this.rare, fields);
  }
}

export function operandAt(instruction: Instruction, place: Place): number {
  switch (place) {
    case Place.Dst:
      return instruction.dst;
    case Place.Dst2:
      return instruction.dst2;
    case Place.Src0:
      return instruction.src0;
    case Place.Src1:
      return instruction.src1;
    case Place.Src2:
      return instruction.src2;
    case Place.Src3:
      return instruction.src3;
  }
}

export function setOperand(instruction: Instruction, place: Place, code: number): void {
  if (place === Place.Dst) instruction.dst = code;
  else if (place === Place.Dst2) instruction.dst2 = code;
  else if (place === Place.Src0) instruction.src0 = code;
  else if (place === Place.Src1) instruction.src1 = code;
  else if (place === Place.Src2) instruction.src2 = code;
  else instruction.src3 = code;
}

export function hasLiteral(instruction: Instruction): boolean {
  return (
    instruction.src0 === Operand.Literal ||
    instruction.src1 === Operand.Literal ||
    instruction.src2 === Operand.Literal ||
    (instruction.rare.partner !== null && hasLiteral(instruction.rare.partner))
  );
}

export function isLongEncoding(encoding: Encoding): boolean {
  return encoding === Encoding.Vop3 || encoding === Encoding.Vop3Dpp || encoding === Encoding.Vop3Dpp8;
}
