/**
 * The word formats of all four generations, as bit fields. The encoder, the decoder, the printer and the parser all
 * read these, and nothing else knows a bit's position. A bit that no field covers is reserved and must be zero.
 */
import { Generation } from "../../target/chips.ts";
import { CfKind } from "./cf-table.ts";
import { FetchKind } from "./fetch-table.ts";
import type { CfInstruction, FetchInstruction } from "./program.ts";

export interface Bits {
  readonly word: number;
  readonly shift: number;
  /** Zero for a field that the format lacks, and -1 for a whole word. */
  readonly mask: number;
}

export type NumericKey<T> = Exclude<{ [K in keyof T]: T[K] extends number ? K : never }[keyof T], "op"> & string;

export interface Field<T> extends Bits {
  readonly key: NumericKey<T>;
  /** Its name as a modifier in assembly. */
  readonly label: string;
  /** For a value that is split: the bits above these are here. */
  readonly rest: Bits | null;
}

export interface Format<T> {
  readonly opcode: Bits;
  readonly fields: readonly Field<T>[];
}

/** ALU instructions are most of any program, so their fields are read by name, not in a loop. */
export interface AluFormat {
  /** Selector, relative, channel and negate. */
  readonly src0: Bits;
  readonly src1: Bits;
  readonly src2: Bits;
  readonly abs0: Bits;
  readonly abs1: Bits;
  readonly indexMode: Bits;
  readonly predicate: Bits;
  readonly last: Bits;
  readonly updateExecMask: Bits;
  readonly updatePredicate: Bits;
  readonly write: Bits;
  readonly fogMerge: Bits;
  readonly outputModifier: Bits;
  readonly opcode: Bits;
  readonly bankSwizzle: Bits;
  readonly dstGpr: Bits;
  readonly dstRelative: Bits;
  readonly dstChannel: Bits;
  readonly clamp: Bits;
  readonly ldsOp: Bits;
  /** A bit in each, the lowest first. */
  readonly ldsOffset: readonly Bits[];
}

export interface AluFormats {
  readonly op2: AluFormat;
  readonly op3: AluFormat;
  readonly lds: AluFormat;
}

function bits(word: number, high: number, low: number = high): Bits {
  return { word, shift: low, mask: (-1 >>> (31 - high + low)) | 0 };
}

export function readBits(words: Int32Array, at: number, field: Bits): number {
  return ((words[at + field.word] >>> field.shift) & field.mask) >>> 0;
}

export function maximumOf<T>(field: Field<T>): number {
  return field.rest === null ? field.mask >>> 0 : (field.mask + 1) * (field.rest.mask + 1) - 1;
}

export function aluFormats(generation: Generation): AluFormats {
  const r600 = generation === Generation.R600;
  const absent = { word: 0, shift: 0, mask: 0 };
  const op2: AluFormat = {
    src0: bits(0, 12, 0),
    src1: bits(0, 25, 13),
    indexMode: bits(0, 28, 26),
    predicate: bits(0, 30, 29),
    last: bits(0, 31),
    src2: absent,
    abs0: bits(1, 0),
    abs1: bits(1, 1),
    updateExecMask: bits(1, 2),
    updatePredicate: bits(1, 3),
    write: bits(1, 4),
    fogMerge: r600 ? bits(1, 5) : absent,
    outputModifier: r600 ? bits(1, 7, 6) : bits(1, 6, 5),
    opcode: bits(1, 17, r600 ? 8 : 7),
    bankSwizzle: bits(1, 20, 18),
    dstGpr: bits(1, 27, 21),
    dstRelative: bits(1, 28),
    dstChannel: bits(1, 30, 29),
    clamp: bits(1, 31),
    ldsOp: absent,
    ldsOffset: [],
  };
  const op3: AluFormat = {
    ...op2,
    src2: bits(1, 12, 0),
    opcode: bits(1, 17, 13),
    abs0: absent,
    abs1: absent,
    updateExecMask: absent,
    updatePredicate: absent,
    write: absent,
    fogMerge: absent,
    outputModifier: absent,
  };
  const lds: AluFormat = {
    ...op3,
    src0: bits(0, 11, 0),
    src1: bits(0, 24, 13),
    src2: bits(1, 11, 0),
    ldsOp: bits(1, 26, 21),
    ldsOffset: [bits(1, 27), bits(1, 12), bits(1, 28), bits(1, 31), bits(0, 12), bits(0, 25)],
    dstGpr: absent,
    dstRelative: absent,
    clamp: absent,
  };
  return { op2, op3, lds };
}

type FieldMaker<T> = (key: NumericKey<T>, label: string, place: Bits, rest?: Bits) => Field<T>;

function field<T>(key: NumericKey<T>, label: string, place: Bits, rest?: Bits): Field<T> {
  return { word: place.word, shift: place.shift, mask: place.mask, key, label, rest: rest ?? null };
}

function when<T>(condition: boolean, ...fields: Field<T>[]): Field<T>[] {
  return condition ? fields : [];
}

/** Indexed by `CfKind`. */
export function cfFormats(generation: Generation): Format<CfInstruction>[] {
  const f: FieldMaker<CfInstruction> = field;
  const r600 = generation === Generation.R600;
  const early = generation < Generation.Evergreen;
  const cayman = generation === Generation.Cayman;
  const opcode = bits(1, 29, early ? 23 : 22);
  const aluOpcode = bits(1, 29, 26);
  const barrier = f("barrier", "BARRIER", bits(1, 31));
  const wholeQuad = f("wholeQuadMode", "WQM", bits(1, 30));
  const ending = [
    f("validPixelMode", "VPM", bits(1, early ? 22 : 20)),
    ...when(!cayman, f("endOfProgram", "EOP", bits(1, 21))),
    barrier,
  ];

  const word0 = early
    ? [f("address", "ADDR", bits(0, 31, 0))]
    : [f("address", "ADDR", bits(0, 23, 0)), f("jumpTableSelect", "TABLE", bits(0, 26, 24))];
  const word1 = [
    f("popCount", "POP", bits(1, 2, 0)),
    f("constant", "CONST", bits(1, 7, 3)),
    f("condition", "COND", bits(1, 9, 8)),
    f("count", "COUNT", bits(1, early ? 12 : 15, 10), early && !r600 ? bits(1, 19) : undefined),
    ...when(early, f("callCount", "CALL_COUNT", bits(1, 18, 13))),
    ...when(!cayman, wholeQuad),
    ...ending,
  ];
  const locks = [
    f("bank0", "BANK0", bits(0, 25, 22)),
    f("bank1", "BANK1", bits(0, 29, 26)),
    f("mode0", "MODE0", bits(0, 31, 30)),
    f("mode1", "MODE1", bits(1, 1, 0)),
    f("line0", "LINE0", bits(1, 9, 2)),
    f("line1", "LINE1", bits(1, 17, 10)),
  ];
  const output = [
    f("type", "TYPE", bits(0, 14, 13)),
    f("gpr", "GPR", bits(0, 21, 15)),
    f("gprRelative", "REL", bits(0, 22)),
    f("indexGpr", "INDEX_GPR", bits(0, 29, 23)),
    f("elementSize", "ELEM_SIZE", bits(0, 31, 30)),
    f("burst", "BURST", early ? bits(1, 20, 17) : bits(1, 19, 16)),
    early ? wholeQuad : f("mark", "MARK", bits(1, 30)),
  ];
  const arrayBase = f("arrayBase", "BASE", bits(0, 12, 0));
  const buffer = [f("arraySize", "SIZE", bits(1, 11, 0)), f("channelMask", "MASK", bits(1, 15, 12)), ...ending];

  const formats: Format<CfInstruction>[] = [];
  formats[CfKind.Plain] = formats[CfKind.Branch] = formats[CfKind.Fetch] = { opcode, fields: [...word0, ...word1] };
  formats[CfKind.Alu] = {
    opcode: aluOpcode,
    fields: [
      f("address", "ADDR", bits(0, 21, 0)),
      ...locks,
      f("count", "COUNT", bits(1, 24, 18)),
      r600 ? f("waterfall", "WATERFALL", bits(1, 25)) : f("altConst", "ALT_CONST", bits(1, 25)),
      wholeQuad,
      barrier,
    ],
  };
  formats[CfKind.AluExtension] = {
    opcode: aluOpcode,
    fields: [f("bankIndexModes", "BANK_INDEX", bits(0, 11, 4)), ...locks, barrier],
  };
  formats[CfKind.WaveSync] = {
    opcode,
    fields: [
      f("syncOp", "OP", bits(0, 31, 30)),
      f("syncValue", "VALUE", bits(0, 9, 0)),
      f("resource", "RESOURCE", bits(0, 20, 16)),
      f("syncSigned", "SIGNED", bits(0, 25)),
      f("valueIndexMode", "VIM", bits(0, 27, 26)),
      f("resourceIndexMode", "RIM", bits(0, 29, 28)),
      ...word1,
    ],
  };
  formats[CfKind.Export] = { opcode, fields: [...output, arrayBase, f("swizzle", "SEL", bits(1, 11, 0)), ...ending] };
  formats[CfKind.Memory] = { opcode, fields: [...output, arrayBase, ...buffer] };
  formats[CfKind.Rat] = {
    opcode,
    fields: [
      f("resource", "RAT", bits(0, 3, 0)),
      f("ratOp", "RAT_INST", bits(0, 9, 4)),
      f("resourceIndexMode", "RIM", bits(0, 12, 11)),
      ...output,
      ...buffer,
    ],
  };
  return formats;
}

/** Indexed by `FetchKind`. */
export function fetchFormats(generation: Generation): Format<FetchInstruction>[] {
  const f: FieldMaker<FetchInstruction> = field;
  const r600 = generation === Generation.R600;
  const early = generation < Generation.Evergreen;
  const cayman = generation === Generation.Cayman;
  const opcode = bits(0, 4, 0);
  const memoryOpcode = { word: 0, shift: 0, mask: 0x71f };

  const from = [
    f("wholeQuad", "WHOLE_QUAD", bits(0, 7)),
    f("srcGpr", "SRC_GPR", bits(0, 22, 16)),
    f("srcRelative", "SRC_REL", bits(0, 23)),
  ];
  const addressChannel = f("srcSwizzle", "SRC_SEL", bits(0, 25, 24));
  const dstGpr = f("dstGpr", "DST_GPR", bits(1, 6, 0));
  const dstSwizzle = f("dstSwizzle", "DST_SEL", bits(1, 20, 9));
  const to = [dstGpr, f("dstRelative", "DST_REL", bits(1, 7)), dstSwizzle];
  const conversion = [
    f("dataFormat", "FORMAT", bits(1, 27, 22)),
    f("numberFormat", "NUM", bits(1, 29, 28)),
    f("signed", "SIGNED", bits(1, 30)),
    f("noZero", "NO_ZERO", bits(1, 31)),
    f("endianSwap", "ENDIAN", bits(2, 17, 16)),
  ];
  const megaFetch = f("megaFetch", "MEGA", bits(2, 19));
  const toLds = [f("ldsRequest", "LDS_REQ", bits(0, 30)), f("coalesced", "COALESCED", bits(0, 31))];
  const vertex = [
    ...from,
    addressChannel,
    f("resource", "BUFFER", bits(0, 15, 8)),
    f("offset", "OFFSET", bits(2, 15, 0)),
    f("fetchType", "TYPE", bits(0, 6, 5)),
    ...conversion,
    f("useConstFields", "CONST_FIELDS", bits(1, 21)),
    f("noStride", "NO_STRIDE", bits(2, 18)),
    ...(cayman
      ? [f("ldsAddressChannel", "LDS_SEL", bits(0, 27, 26)), f("structured", "STRUCTURED", bits(0, 29, 28)), ...toLds]
      : [megaFetch, f("megaFetchCount", "MEGA_COUNT", bits(0, 31, 26))]),
    ...when(!r600, f("altConst", "ALT_CONST", bits(2, 20))),
    ...when(!early, f("resourceIndexMode", "RIM", bits(2, 22, 21))),
  ];
  const shareFrom = [f("srcGpr", "SRC_GPR", bits(0, 17, 11)), f("srcRelative", "SRC_REL", bits(0, 19, 18))];
  const shareTo = [dstGpr, f("dstRelative", "DST_REL", bits(1, 8, 7))];

  const formats: Format<FetchInstruction>[] = [];
  formats[FetchKind.Vertex] = { opcode, fields: [...to, ...vertex] };
  formats[FetchKind.Semantic] = { opcode, fields: [f("semantic", "SEMANTIC", bits(1, 7, 0)), dstSwizzle, ...vertex] };
  formats[FetchKind.Texture] = {
    opcode,
    fields: [
      ...to,
      ...from,
      f("srcSwizzle", "SRC_SEL", bits(2, 31, 20)),
      f("resource", "RID", bits(0, 15, 8)),
      f("sampler", "SID", bits(2, 19, 15)),
      f("coordinateTypes", "CT", bits(1, 31, 28)),
      early ? f("modifier", "BC_FRAC", bits(0, 5)) : f("modifier", "MOD", bits(0, 6, 5)),
      f("lodBias", "LOD_BIAS", bits(1, 27, 21)),
      f("offsetX", "OFFSET_X", bits(2, 4, 0)),
      f("offsetY", "OFFSET_Y", bits(2, 9, 5)),
      f("offsetZ", "OFFSET_Z", bits(2, 14, 10)),
      ...when(!r600, f("altConst", "ALT_CONST", bits(0, 24))),
      ...when(!early, f("resourceIndexMode", "RIM", bits(0, 26, 25)), f("samplerIndexMode", "SIM", bits(0, 28, 27))),
    ],
  };
  formats[FetchKind.MemoryRead] = {
    opcode: memoryOpcode,
    fields: [
      ...to,
      ...from,
      addressChannel,
      f("arrayBase", "BASE", bits(2, 12, 0)),
      f("arraySize", "SIZE", bits(2, 31, 20)),
      f("elementSize", "ELEM_SIZE", bits(0, 6, 5)),
      f("uncached", "UNCACHED", bits(0, 11)),
      f("indexed", "INDEXED", bits(0, 12)),
      f("burst", "BURST", bits(0, 29, 26)),
      ...conversion,
      ...when(early, megaFetch),
      ...(cayman
        ? [f("ldsAddressChannel", "LDS_SEL", bits(0, 14, 13)), ...toLds]
        : [f("requestSize", "REQ_SIZE", bits(0, 14, 13))]),
    ],
  };
  formats[FetchKind.GlobalShare] = {
    opcode: memoryOpcode,
    fields: [
      ...shareTo,
      f("dstSwizzle", "DST_SEL", bits(2, 11, 0)),
      ...shareFrom,
      f("srcSwizzle", "SRC_SEL", bits(0, 28, 20)),
      f("shareOp", "GDS_OP", bits(1, 14, 9)),
      f("offset", "OFFSET", bits(1, 22, 16)),
      f("resource", "UAV", bits(1, 29, 26)),
      f("resourceIndexMode", "RIM", bits(1, 25, 24)),
      f("allocConsume", "ALLOC_CONSUME", bits(1, 30)),
      f("broadcast", "BROADCAST", bits(1, 31)),
    ],
  };
  formats[FetchKind.ShareWrite] = {
    opcode: memoryOpcode,
    fields: [
      ...shareFrom,
      f("srcSwizzle", "SRC_SEL", bits(0, 31, 20)),
      f("offset", "OFFSET", bits(1, 7, 0)),
      f("stride", "STRIDE", bits(1, 24, 16)),
      f("waveRelative", "WAVE_REL", bits(1, 31)),
      f("burst", "BURST", bits(2, 3, 0)),
    ],
  };
  formats[FetchKind.ShareRead] = {
    opcode: memoryOpcode,
    fields: [
      ...shareTo,
      ...shareFrom,
      f("srcSwizzle", "SRC_SEL", bits(0, 25, 20)),
      f("offset", "OFFSET", bits(0, 31, 26)),
      f("writeMask", "MASK", bits(1, 12, 9)),
      f("broadcast", "BROADCAST", bits(1, 16)),
      f("waterfall", "WATERFALL", bits(1, 17)),
      f("mux", "MUX", bits(1, 22, 20)),
      f("burst", "BURST", bits(2, 3, 0)),
    ],
  };
  return formats.map((format) => ({ ...format, fields: [...format.fields, f("filler", "FILLER", bits(3, 31, 0))] }));
}
