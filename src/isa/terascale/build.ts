/** The instructions whose many fields have one usual setting. That setting is also what assembly leaves unsaid. */
import { Generation } from "../../target/chips.ts";
import { AluOp } from "./alu-op.ts";
import { CfOp } from "./cf-table.ts";
import { FetchOp } from "./fetch-table.ts";
import type { TeraScaleIsa } from "./isa.ts";
import type { RatOp, ShareOp } from "./memory-ops.ts";
import {
  AluInstruction,
  CfInstruction,
  DataFormat,
  FetchInstruction,
  FetchType,
  NumberFormat,
  WriteType,
} from "./program.ts";
import { Channel, type Source } from "./source.ts";

/** `CF_END`: an instruction of its own on Cayman, and before that a `NOP` with the end-of-program bit. */
export function endProgram(isa: TeraScaleIsa): CfInstruction {
  if (isa.cf[CfOp.END] !== null) return new CfInstruction(CfOp.END);
  const instruction = new CfInstruction(CfOp.NOP);
  instruction.endOfProgram = 1;
  return instruction;
}

/** An LDS operation, in slot X. Addresses are in bytes. */
export function ldsInstruction(op: ShareOp, address: Source, src1: Source = 0, src2: Source = 0): AluInstruction {
  const instruction = new AluInstruction(AluOp.LDS_IDX_OP, 0, Channel.X, address, src1, src2);
  instruction.ldsOp = op;
  return instruction;
}

/** Writes to RAT 0 at the word address in X of `indexGpr`. `op` is `MEM_RAT` or `MEM_RAT_CACHELESS`. */
export function ratWrite(op: CfOp, ratOp: RatOp, gpr: number, indexGpr: number, channelMask: number): CfInstruction {
  const instruction = new CfInstruction(op);
  instruction.ratOp = ratOp;
  instruction.type = WriteType.Indexed;
  instruction.gpr = gpr;
  instruction.indexGpr = indexGpr;
  instruction.channelMask = channelMask;
  return instruction;
}

/** Writes channels of a register to the same channels of a 16-byte scratch element. */
export function scratchWrite(gpr: number, channelMask: number, element: number): CfInstruction {
  const instruction = new CfInstruction(CfOp.MEM_SCRATCH);
  instruction.gpr = gpr;
  instruction.channelMask = channelMask;
  instruction.arrayBase = element;
  instruction.elementSize = 3;
  return instruction;
}

/** Reads a 16-byte scratch element. */
export function scratchRead(dstGpr: number, dstSwizzle: number, element: number): FetchInstruction {
  const fetch = new FetchInstruction(FetchOp.MEM_RD_SCRATCH);
  fetch.dstGpr = dstGpr;
  fetch.dstSwizzle = dstSwizzle;
  fetch.arrayBase = element;
  fetch.elementSize = 3;
  fetch.uncached = 1;
  fetch.dataFormat = DataFormat.Bits32x4;
  fetch.numberFormat = NumberFormat.Integer;
  return fetch;
}

/** The format that `vertexRead` uses for a size in bytes; 0 if there is none. */
export function rawFormatOf(bytes: number): number {
  switch (bytes) {
    case 1:
      return DataFormat.Bits8;
    case 2:
      return DataFormat.Bits16;
    case 4:
      return DataFormat.Bits32;
    case 8:
      return DataFormat.Bits32x2;
    case 12:
      return DataFormat.Bits32x3;
    case 16:
      return DataFormat.Bits32x4;
    default:
      return 0;
  }
}

/**
 * `VTX_READ_8` to `VTX_READ_128`, from the byte address in X of `srcGpr` into the first channels of `dstGpr`. Set
 * `srcSwizzle` and `dstSwizzle` for other channels, and `offset` to add a constant.
 */
export function vertexRead(
  isa: TeraScaleIsa,
  bytes: number,
  dstGpr: number,
  srcGpr: number,
  buffer: number,
): FetchInstruction {
  const fetch = new FetchInstruction(FetchOp.VTX_FETCH);
  fetch.dstGpr = dstGpr;
  fetch.dstSwizzle |= (0o7777 << (3 * ((bytes + 3) >> 2))) & 0o7777;
  fetch.srcGpr = srcGpr;
  fetch.resource = buffer;
  fetch.fetchType = FetchType.NoIndexOffset;
  fetch.dataFormat = rawFormatOf(bytes);
  fetch.numberFormat = NumberFormat.Integer;
  if (isa.generation !== Generation.Cayman) {
    fetch.megaFetch = 1;
    fetch.megaFetchCount = bytes;
  }
  return fetch;
}
