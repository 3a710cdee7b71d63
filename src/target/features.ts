/** What a chip can do. Code asks for a feature, never for a chip's name. */
import { Generation } from "./chips.ts";

export interface Features {
  /** On RDNA, the size that the target was asked for: 32 or 64. */
  readonly waveSize: number;
  readonly maxLdsBytes: number;
  readonly ldsBanks: number;
  /** RDNA: each SIMD has half as many VGPRs again. */
  readonly hasLargeVgprFile: boolean;

  // How a wave starts
  /** The hardware sets up the scratch address: there is no scratch descriptor, wave offset or FLAT_SCRATCH to write. */
  readonly hasArchitectedScratch: boolean;
  /** The work-item ids come in v0, ten bits each. */
  readonly hasPackedIds: boolean;
  /** The work-group ids come in trap registers: X in ttmp9, Y and Z in the halves of ttmp7. */
  readonly hasArchitectedIds: boolean;
  /** The MODE register has the IEEE and DX10_CLAMP bits. */
  readonly hasIeeeMode: boolean;

  // Arithmetic
  readonly hasF64: boolean;
  /** f64 floor, ceil, trunc and round-to-even are instructions. */
  readonly hasF64Rounding: boolean;
  readonly hasFma32: boolean;
  /** A fused f32 multiply-add costs no more than a multiply. */
  readonly fastFma32: boolean;
  /** There is an unfused f32 multiply-add, which flushes denormals. */
  readonly hasMad32: boolean;
  readonly hasF32Denormals: boolean;
  /** f16 and i16 arithmetic. */
  readonly has16BitOps: boolean;
  /** Arithmetic on two 16-bit halves at once. */
  readonly hasPackedOps: boolean;
  /** 64-bit integer add, subtract, shift and compare are cheaper whole than as two words. */
  readonly hasInt64Ops: boolean;
  /** A 32 by 32 bit multiply with a 64-bit addend and result. */
  readonly hasWideMad: boolean;
  /** Multiplies of 24-bit integers: unsigned, signed, and the upper word of both. */
  readonly hasMulU24: boolean;
  readonly hasMulS24: boolean;
  readonly hasMulHi24: boolean;
  /** Field extracts and inserts, funnel shifts, bit counts and bit reversal. */
  readonly hasBitFields: boolean;
  readonly hasScalarMulHi: boolean;
  /** A vector add or subtract that writes no carry. */
  readonly hasAddWithoutCarry: boolean;
  readonly hasAbsAndByteSwap: boolean;
  /** Conversions between half and float. */
  readonly hasHalfConversions: boolean;
  /** Instructions that take floats apart (ldexp, frexp, class), the steps of a division, and all that doubles need. */
  readonly hasFloatHelpers: boolean;
  readonly hasUnsignedSaturation: boolean;
  readonly hasSignedSaturation: boolean;
  /** A conversion from a float to an integer saturates, and gives 0 for a NaN. */
  readonly conversionsSaturate: boolean;
  /** Sine and cosine take any argument; without this, only 256 turns either way. */
  readonly hasFullRangeTrig: boolean;
  /** Minimum and maximum flush denormals as the mode says; without this they let them through. */
  readonly minMaxFlush: boolean;
  readonly hasMadMix: boolean;
  readonly hasFmaMix: boolean;
  /** `v_fmac_f32` and `v_xnor_b32`. */
  readonly hasFmac: boolean;
  readonly hasDot: boolean;
  /** 1/(2 pi) is an inline constant. */
  readonly hasInverseTwoPi: boolean;
  /** A vector instruction reads two scalar operands, and has a literal in any encoding. */
  readonly hasWideConstantBus: boolean;
  readonly hasSdwa: boolean;
  readonly hasDpp: boolean;
  /** f32 and f16 arithmetic in the scalar unit. */
  readonly hasScalarFloats: boolean;
  readonly hasRayTracing: boolean;

  // Memory
  readonly hasFlat: boolean;
  /** The GLOBAL and SCRATCH formats, and offsets in FLAT. */
  readonly hasGlobal: boolean;
  /** Where LDS and scratch appear among flat addresses can be read from registers. */
  readonly hasApertureRegisters: boolean;
  /** Buffer instructions take a 64-bit address. */
  readonly hasAddr64: boolean;
  /** Loads and stores of three words. */
  readonly hasThreeWordAccess: boolean;
  readonly packedD16: boolean;
  /** An image's address may be in halves. */
  readonly hasA16: boolean;
  /** LS runs as part of HS, and ES as part of GS, with eight system SGPRs in front of their arguments. */
  readonly mergesStages: boolean;
  /** LDS instructions are bounded by M0. */
  readonly ldsNeedsM0: boolean;
  /** Stores have a wait counter of their own. */
  readonly hasStoreCounter: boolean;
  /** So have LDS, scalar memory and samplers, each with its own wait instruction. */
  readonly hasSplitCounters: boolean;
  /** A `global` instruction's offset is at least minus this, and less than this. */
  readonly globalOffsets: number;
  /** A `flat` instruction's offset is less than this. */
  readonly flatOffsets: number;
  readonly supportsXnack: boolean;
  readonly supportsSramEcc: boolean;
  /** TeraScale: vertex fetches have a cache and a clause kind of their own; without it they go by the texture cache. */
  readonly hasVertexCache: boolean;

  // Errata
  /** The chip initialises SGPRs wrongly unless a program declares exactly 96. */
  readonly sgprInitBug: boolean;
  /** In wave32 the chip initialises SGPRs wrongly unless the user and system SGPRs together number at least 16. */
  readonly userSgprInitBug: boolean;
  /** Exports can hang unless a shader runs at a raised priority, and lowers it after each run of them. */
  readonly exportPriorityBug: boolean;
  /** The condition that `v_div_scale_f64` writes cannot be used. */
  readonly divScaleConditionBug: boolean;
  /** `v_frexp_*` and `v_fract_f64` go wrong on infinities and NaNs. */
  readonly frexpBug: boolean;
  /** A gather or a store of packed halves is taken to use a register for each channel. */
  readonly imageD16SizeBug: boolean;
  /** TeraScale: an ALU clause that also pushes or pops goes wrong when the stack crosses the end of an entry. */
  readonly aluPushBug: boolean;
  /** TeraScale: a shift takes the whole of its count, not only the low five bits. */
  readonly shiftsByWholeCount: boolean;
}

/** What every chip of a generation has. */
export function generationFeatures(generation: Generation): Features {
  const gcn = generation >= Generation.Gfx6;
  const gfx7 = generation >= Generation.Gfx7;
  const gfx8 = generation >= Generation.Gfx8;
  const gfx9 = generation >= Generation.Gfx9;
  const gfx10 = generation >= Generation.Gfx10;
  const gfx10_3 = generation >= Generation.Gfx10_3;
  const gfx11 = generation >= Generation.Gfx11;
  const gfx12 = generation >= Generation.Gfx12;
  return {
    waveSize: gfx10 ? 32 : 64,
    maxLdsBytes: gfx7 ? 65536 : generation >= Generation.Evergreen ? 32768 : 0,
    ldsBanks: 32,
    hasLargeVgprFile: gfx12,

    hasArchitectedScratch: gfx11,
    hasPackedIds: gfx11,
    hasArchitectedIds: gfx12,
    hasIeeeMode: gcn && !gfx12,

    hasF64: gcn,
    hasF64Rounding: gfx7,
    hasFma32: gcn,
    fastFma32: gfx9,
    hasMad32: !gfx10_3,
    hasF32Denormals: gcn,
    has16BitOps: gfx8,
    hasPackedOps: gfx9,
    hasInt64Ops: gcn,
    hasWideMad: gfx7,
    hasMulU24: generation >= Generation.Evergreen,
    hasMulS24: generation >= Generation.Cayman,
    hasMulHi24: gcn,
    hasBitFields: generation >= Generation.Evergreen,
    hasScalarMulHi: gfx9,
    hasAddWithoutCarry: gfx9,
    hasAbsAndByteSwap: gcn,
    hasHalfConversions: generation >= Generation.Evergreen,
    hasFloatHelpers: gcn,
    hasUnsignedSaturation: gfx8,
    hasSignedSaturation: gfx9,
    conversionsSaturate: gcn,
    hasFullRangeTrig: gfx9,
    minMaxFlush: gfx9,
    hasMadMix: false,
    hasFmaMix: gfx10,
    hasFmac: gfx10,
    hasDot: gfx10_3,
    hasInverseTwoPi: gfx8,
    hasWideConstantBus: gfx10,
    hasSdwa: gfx8 && !gfx11,
    hasDpp: gfx8,
    hasScalarFloats: generation >= Generation.Gfx11_5,
    hasRayTracing: gfx10_3,

    hasFlat: gfx7,
    hasGlobal: gfx9,
    hasApertureRegisters: gfx9,
    hasAddr64: gcn && !gfx8,
    hasThreeWordAccess: gfx7,
    packedD16: gfx9,
    hasA16: gfx9,
    mergesStages: gfx9,
    ldsNeedsM0: gcn && !gfx9,
    hasStoreCounter: gfx10,
    hasSplitCounters: gfx12,
    globalOffsets: gfx12 ? 2 ** 23 : gfx10 && !gfx11 ? 2048 : gfx9 ? 4096 : 0,
    // gfx10.1 has the field, but ignores it for global memory.
    flatOffsets: gfx12 ? 2 ** 23 : gfx11 ? 4096 : gfx10_3 ? 2048 : gfx9 && !gfx10 ? 4096 : 0,
    supportsXnack: gfx9 && !gfx10_3,
    supportsSramEcc: false,
    hasVertexCache: generation < Generation.Cayman,

    sgprInitBug: false,
    userSgprInitBug: false,
    exportPriorityBug: generation === Generation.Gfx11_5,
    divScaleConditionBug: generation === Generation.Gfx6,
    frexpBug: generation === Generation.Gfx6,
    imageD16SizeBug: generation === Generation.Gfx8 || generation === Generation.Gfx9,
    aluPushBug: false,
    shiftsByWholeCount: generation === Generation.R600,
  };
}
