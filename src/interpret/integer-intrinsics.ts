/** GCN's integer intrinsics that shuffle or sum the parts of a word. The caller wraps each result to its width. */
import { elementAt, joinElements, signed, unsigned } from "./datum.ts";
import { saturateSigned, saturateUnsigned } from "./integers.ts";

type IntegerIntrinsic = (operands: readonly bigint[]) => bigint;

export const INTEGER_INTRINSICS: Readonly<Record<string, IntegerIntrinsic | undefined>> = {
  "amdgcn.alignbyte": ([high, low, bytes]) => ((high << 32n) | low) >> (8n * (bytes & 3n)),
  "amdgcn.perm": ([high, low, selectors]) =>
    joinElements(4, 8, (i) => selectByte((high << 32n) | low, Number(elementAt(selectors, 8, i)))),
  "amdgcn.lerp": ([a, b, rounding]) =>
    joinElements(4, 8, (i) => (elementAt(a, 8, i) + elementAt(b, 8, i) + elementAt(rounding, 1, 8 * i)) >> 1n),
  "amdgcn.sffbh": ([a]) => {
    const magnitude = Number(a) ^ (Number(a) >> 31);
    return BigInt(magnitude === 0 ? -1 : Math.clz32(magnitude));
  },
  "amdgcn.sad.u8": ([a, b, start]) => start + sumOfParts(8, a, b, distance),
  "amdgcn.sad.hi.u8": ([a, b, start]) => start + (sumOfParts(8, a, b, distance) << 16n),
  "amdgcn.sad.u16": ([a, b, start]) => start + sumOfParts(16, a, b, distance),
  "amdgcn.msad.u8": ([a, b, start]) => start + sumOfParts(8, a, b, maskedDistance),
  "amdgcn.qsad.pk.u16.u8": slidingSums(16, distance),
  "amdgcn.mqsad.pk.u16.u8": slidingSums(16, maskedDistance),
  "amdgcn.mqsad.u32.u8": slidingSums(32, maskedDistance),
  "amdgcn.cvt.pk.i16": (operands) => joinElements(2, 16, (i) => saturateSigned(16, signed(32, operands[i]))),
  "amdgcn.cvt.pk.u16": (operands) => joinElements(2, 16, (i) => saturateUnsigned(16, operands[i])),
  "amdgcn.udot2": dotProduct(16, false),
  "amdgcn.udot4": dotProduct(8, false),
  "amdgcn.udot8": dotProduct(4, false),
  "amdgcn.sdot2": dotProduct(16, true),
  "amdgcn.sdot4": dotProduct(8, true),
  "amdgcn.sdot8": dotProduct(4, true),
};

/** 0 to 7 are the bytes, 8 to 11 the signs of the four halves, 12 is zero, and the rest are all ones. */
function selectByte(bytes: bigint, selector: number): bigint {
  if (selector < 8) return elementAt(bytes, 8, selector);
  if (selector < 12) return -elementAt(bytes, 1, 16 * (selector - 8) + 15);
  return selector === 12 ? 0n : -1n;
}

function distance(a: bigint, b: bigint): bigint {
  return a > b ? a - b : b - a;
}

function maskedDistance(a: bigint, reference: bigint): bigint {
  return reference === 0n ? 0n : distance(a, reference);
}

/** Compares a word with each of the four that start at the first bytes of a pair. */
function slidingSums(bits: number, term: (x: bigint, y: bigint) => bigint): IntegerIntrinsic {
  return ([bytes, reference, starts]) =>
    joinElements(4, bits, (i) => elementAt(starts, bits, i) + sumOfParts(8, bytes >> BigInt(8 * i), reference, term));
}

function sumOfParts(bits: number, a: bigint, b: bigint, term: (x: bigint, y: bigint) => bigint): bigint {
  let sum = 0n;
  for (let i = 0; i < 32 / bits; i++) sum += term(elementAt(a, bits, i), elementAt(b, bits, i));
  return sum;
}

function dotProduct(bits: number, isSigned: boolean): IntegerIntrinsic {
  return ([a, b, start, clamp]) => {
    const read = isSigned ? signed : unsigned;
    const sum = read(32, start) + sumOfParts(bits, a, b, (x, y) => read(bits, x) * read(bits, y));
    return clamp === 0n ? sum : (isSigned ? saturateSigned : saturateUnsigned)(32, sum);
  };
}
