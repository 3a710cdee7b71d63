/**
 * A TeraScale program in memory: a list of control-flow instructions, some of which own a clause of ALU groups or of
 * fetches. Each class has one shape, with the fields of every format that it can take; `formats.ts` says which of
 * them an instruction encodes. Addresses count 64-bit slots from the start of the program.
 */
import { AluOp } from "./alu-op.ts";
import type { CfOp } from "./cf-table.ts";
import type { FetchOp } from "./fetch-table.ts";
import { RatOp, ShareOp } from "./memory-ops.ts";
import { Channel, type Source } from "./source.ts";

export const SLOT_BYTES = 8;
/** The slot after X, Y, Z and W. Cayman has none. */
export const TRANS_SLOT = 4;
export const MAX_LITERALS = 4;
export const MAX_ALU_CLAUSE_SLOTS = 128;

/** What a relative operand adds. Only R600 and R700 have the address register's Y, Z and W. */
export const enum IndexMode {
  ArX,
  ArY,
  ArZ,
  ArW,
  Loop,
  Global,
  GlobalArX,
}

export const enum PredicateSelect {
  Off = 0,
  Zero = 2,
  One = 3,
}

export const enum OutputModifier {
  None,
  Double,
  Quadruple,
  Halve,
}

/** On Cayman, how `updateExecMask` turns a lane off. It is kept in `outputModifier`. */
export const enum ExecMaskOp {
  Deactivate,
  Break,
  Continue,
  Kill,
}

export class AluInstruction {
  /** False leaves the result in PV or PS alone. An operation with three sources always writes, the LDS never. */
  write: boolean;
  dstRelative = false;
  clamp = false;
  updateExecMask = false;
  updatePredicate = false;
  /** R600 only. */
  fogMerge = false;
  outputModifier: number = OutputModifier.None;
  indexMode: IndexMode = IndexMode.ArX;
  predicate: PredicateSelect = PredicateSelect.Off;
  /** The cycles in which the sources are read; `checkGroup` chooses it. */
  bankSwizzle = 0;
  ldsOp: ShareOp = ShareOp.ADD;
  /** In words, for the LDS operations with a second address. */
  ldsOffset = 0;

  /** In a vector slot, `dstChannel` is the slot, also when nothing is written. Unused sources stay 0. */
  constructor(
    public op: AluOp,
    public dstGpr: number = 0,
    public dstChannel: Channel = Channel.X,
    public src0: Source = 0,
    public src1: Source = 0,
    public src2: Source = 0,
  ) {
    this.write = op !== AluOp.LDS_IDX_OP;
  }

  source(index: number): Source {
    return index === 0 ? this.src0 : index === 1 ? this.src1 : this.src2;
  }
}

/** Instructions that issue together: all read before any writes. */
export class AluGroup {
  /** `instructions` are in the order of their slots, without gaps. */
  constructor(
    readonly instructions: AluInstruction[],
    readonly literals: number[] = [],
  ) {}

  get slotCount(): number {
    return this.instructions.length + ((this.literals.length + 1) >> 1);
  }
}

/** What one channel of a fetch or an export takes. A swizzle is four of these, three bits each, X lowest. */
export const enum Pick {
  X,
  Y,
  Z,
  W,
  Zero,
  One,
  Masked = 7,
}

export function swizzle(x: number, y: number, z: number, w: number): number {
  return x | (y << 3) | (z << 6) | (w << 9);
}

export function pickOf(picks: number, channel: number): Pick {
  return (picks >> (3 * channel)) & 7;
}

export const SWIZZLE_XYZW = 0o3210;

/** The formats that move bits unchanged; `syntax.ts` names the rest. */
export const enum DataFormat {
  Bits8 = 1,
  Bits16 = 5,
  Bits8x2 = 7,
  Bits32 = 13,
  Bits16x2 = 15,
  Bits8x4 = 26,
  Bits32x2 = 29,
  Bits16x4 = 31,
  Bits32x4 = 34,
  Bits32x3 = 47,
}

export const enum NumberFormat {
  Normalised,
  Integer,
  Scaled,
}

export const enum FetchType {
  Vertex,
  Instance,
  NoIndexOffset,
}

/** Every field but `op` is a plain number, as the hardware holds it; flags are 0 or 1. */
export class FetchInstruction {
  dstGpr = 0;
  dstRelative = 0;
  dstSwizzle = SWIZZLE_XYZW;
  srcGpr = 0;
  srcRelative = 0;
  /** A vertex fetch or a memory read has only the first pick: the channel of its address. */
  srcSwizzle = 0;
  /** The buffer or the texture. */
  resource = 0;
  resourceIndexMode = 0;
  wholeQuad = 0;
  altConst = 0;
  /** The fourth word, which the hardware ignores. AMD's own compiler does not leave it zero. */
  filler = 0;

  // Vertex fetches and memory reads
  offset = 0;
  fetchType = 0;
  megaFetch = 0;
  megaFetchCount = 0;
  useConstFields = 0;
  dataFormat = 0;
  numberFormat = 0;
  signed = 0;
  noZero = 0;
  endianSwap = 0;
  noStride = 0;
  semantic = 0;
  ldsAddressChannel = 0;
  structured = 0;
  ldsRequest = 0;
  coalesced = 0;

  // Memory reads
  arrayBase = 0;
  arraySize = 0;
  /** Words in an element, less one. */
  elementSize = 0;
  /** Registers read, less one. */
  burst = 0;
  indexed = 0;
  uncached = 0;
  requestSize = 0;

  // Textures
  sampler = 0;
  samplerIndexMode = 0;
  modifier = 0;
  lodBias = 0;
  /** A bit for each coordinate that is normalised. */
  coordinateTypes = 0;
  offsetX = 0;
  offsetY = 0;
  offsetZ = 0;

  // Data shares
  shareOp = 0;
  allocConsume = 0;
  broadcast = 0;
  stride = 0;
  waveRelative = 0;
  writeMask = 0;
  waterfall = 0;
  mux = 0;

  constructor(public op: FetchOp) {}
}

export const enum KCacheMode {
  None,
  /** 16 constants. */
  OneLine,
  TwoLines,
  /** Two lines, counted from the loop index. */
  LoopIndexed,
}

export const enum ExportType {
  Pixel,
  Position,
  Parameter,
}

/** The bits of a memory write's `type`. */
export const enum WriteType {
  Indexed = 1,
  /** Counts towards `WAIT_ACK`. */
  Acknowledged = 2,
}

/** Every field but `op` and the clauses is a plain number, as the hardware holds it; flags are 0 or 1. */
export class CfInstruction {
  /** The clause of an `Alu` instruction. */
  groups: AluGroup[] | null = null;
  /** The clause of a `Fetch` instruction. */
  fetches: FetchInstruction[] | null = null;
  /** A branch's target, or where a clause starts. */
  address = 0;
  /** A clause's slots or fetches, less one. */
  count = 0;
  /** Wait for all earlier instructions. */
  barrier = 1;
  endOfProgram = 0;
  validPixelMode = 0;
  wholeQuadMode = 0;

  // Branches
  popCount = 0;
  condition = 0;
  constant = 0;
  callCount = 0;
  jumpTableSelect = 0;

  // ALU clauses. `ALU_EXTENDED` holds sets 2 and 3 in the same fields. A line is 16 constants.
  bank0 = 0;
  mode0 = 0;
  line0 = 0;
  bank1 = 0;
  mode1 = 0;
  line1 = 0;
  /** Two bits for each of the four sets. */
  bankIndexModes = 0;
  altConst = 0;
  waterfall = 0;

  // Exports and memory writes
  /** An `ExportType`, or a set of `WriteType`. */
  type = 0;
  gpr = 0;
  gprRelative = 0;
  indexGpr = 0;
  swizzle = SWIZZLE_XYZW;
  channelMask = 15;
  arrayBase = 0;
  arraySize = 0;
  /** Words in an element, less one. */
  elementSize = 0;
  /** Registers written, less one. */
  burst = 0;
  mark = 0;
  ratOp: number = RatOp.NOP;
  /** The random access target, or the resource of a global wave sync. */
  resource = 0;
  resourceIndexMode = 0;

  // Global wave syncs
  syncOp = 0;
  syncValue = 0;
  syncSigned = 0;
  valueIndexMode = 0;

  constructor(public op: CfOp) {}
}
