/**
 * An ALU source operand, packed into one number. The low 13 bits are the hardware's: selector, relative, channel,
 * negate. Then comes the absolute-value bit.
 */
export type Source = number;

export const enum Channel {
  X,
  Y,
  Z,
  W,
}

/** Or these into a `Source`. */
export const enum SourceBit {
  Relative = 1 << 9,
  Negate = 1 << 12,
  Absolute = 1 << 13,
}

/** The selectors. One that names a single value is also a whole `Source`. */
export const enum Select {
  /** Below this are the registers. */
  KCache0 = 128,
  KCache1 = 160,
  /** The head of the LDS output queue A. */
  QueueA = 219,
  QueueB = 220,
  /** The same, and both queues advance at the end of the group. */
  QueueAPop = 221,
  QueueBPop = 222,
  LdsDirectA = 223,
  LdsDirectB = 224,
  TimeHigh = 227,
  TimeLow = 228,
  MaskHigh = 229,
  MaskLow = 230,
  HardwareWaveId = 231,
  SimdId = 232,
  EngineId = 233,
  HardwareGroupId = 234,
  WaveIdInGroup = 235,
  WavesInGroup = 236,
  OddAlu = 237,
  LoopIndex = 238,
  ParameterBase = 240,
  NewPrimitiveMask = 241,
  PrimitiveMaskHigh = 242,
  PrimitiveMaskLow = 243,
  OneDoubleLow = 244,
  OneDoubleHigh = 245,
  HalfDoubleLow = 246,
  HalfDoubleHigh = 247,
  Zero = 248,
  One = 249,
  OneInt = 250,
  MinusOneInt = 251,
  Half = 252,
  Literal = 253,
  PreviousVector = 254,
  PreviousScalar = 255,
  /** From Evergreen on. Before it, the 256 selectors from here are the constant file. */
  KCache2 = 256,
  KCache3 = 288,
  KCacheEnd = 320,
  /** A pixel shader's inputs, from Evergreen on. */
  Parameter = 448,
}

export const CONSTANT_FILE = 256;
export const GPR_COUNT = 128;
const CHANNEL_SHIFT = 10;

export function source(select: number, channel: Channel): Source {
  return select | (channel << CHANNEL_SHIFT);
}

export function gpr(index: number, channel: Channel): Source {
  return source(index, channel);
}

/** Constant `index` of the clause's locked set 0 to 3. */
export function kcache(set: number, index: number, channel: Channel): Source {
  const first = set < 2 ? Select.KCache0 + 32 * set : Select.KCache2 + 32 * (set - 2);
  return source(first + index, channel);
}

/** The group's literal 0 to 3. */
export function literal(index: number): Source {
  return source(Select.Literal, index);
}

export function previousVector(channel: Channel): Source {
  return source(Select.PreviousVector, channel);
}

export function selectOf(operand: Source): number {
  return operand & 511;
}

export function channelOf(operand: Source): Channel {
  return (operand >> CHANNEL_SHIFT) & 3;
}

export function isGpr(operand: Source): boolean {
  return selectOf(operand) < GPR_COUNT;
}

/** Equal for two operands that read the same register or constant, whatever their channels and modifiers. */
export function addressOf(operand: Source): number {
  return operand & ~((3 << CHANNEL_SHIFT) | SourceBit.Negate | SourceBit.Absolute);
}

/** The operand that gives these 32 bits without a literal; -1 if there is none. */
export function inlineConstant(bits: number): Source {
  switch (bits | 0) {
    case 0:
      return Select.Zero;
    case 1:
      return Select.OneInt;
    case -1:
      return Select.MinusOneInt;
    case 0x3f800000:
      return Select.One;
    case 0x3f000000:
      return Select.Half;
    default:
      return -1;
  }
}
