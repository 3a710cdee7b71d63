/** Reads floats, and integers too long for a double, as bits. */
import type { Func } from "../../ir/module.ts";
import { Kind, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";

const DIGIT_0 = 48;
const LETTER_A = 97;
const LOWER_CASE = 32;

const scratch = new DataView(new ArrayBuffer(8));

/** The constant that `text` spells; null when `type` has none such. */
export function readNumeral(fn: Func, type: Type, text: string): Value | null {
  if (type.kind === Kind.Int) return readInteger(fn, type, text);
  if (!type.isFloat) return null;
  if (!loadDouble(text)) return /^0x[HRL]/.test(text) ? readRawFloat(fn, type, text) : null;
  const number = scratch.getFloat64(0);
  if (type.kind === Kind.Float && Math.fround(number) === number) {
    scratch.setFloat32(0, number);
    return fn.constant(type, scratch.getInt32(0));
  }
  const high = scratch.getInt32(0);
  const low = scratch.getInt32(4);
  if (type.kind === Kind.Double) return fn.constant(type, low, high);
  if (type.kind === Kind.Quad) return null;
  const bits = narrow(high, low, type.kind === Kind.Half ? 5 : 8, type.bits);
  return Number.isInteger(bits) ? fn.constant(type, bits | 0) : null;
}

/** NaN when the text is no float. */
export function readDouble(text: string): number {
  return loadDouble(text) ? scratch.getFloat64(0) : NaN;
}

/** Leaves the double in `scratch`. Hexadecimal gives its bits. */
function loadDouble(text: string): boolean {
  if (text.length > 2 && text.length <= 18 && text[0] === "0" && (text[1] === "x" || text[1] === "X"))
    return loadBits(text);
  scratch.setFloat64(0, Number(text));
  return /^[-+]?\d+(\.\d*)?(e[-+]?\d+)?$/i.test(text);
}

function loadBits(text: string): boolean {
  let high = 0;
  let low = 0;
  for (let at = 2; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const letter = (code | LOWER_CASE) - LETTER_A;
    const digit =
      code >= DIGIT_0 && code < DIGIT_0 + 10 ? code - DIGIT_0 : letter >= 0 && letter < 6 ? 10 + letter : -1;
    if (digit < 0) return false;
    high = (high << 4) | (low >>> 28);
    low = (low << 4) | digit;
  }
  scratch.setInt32(0, high);
  scratch.setInt32(4, low);
  return true;
}

function readInteger(fn: Func, type: Type, text: string): Value | null {
  if (/^-?\d+$/.test(text)) return fn.bigConstant(type, BigInt(text));
  if (!/^[us]0x[0-9a-f]+$/i.test(text)) return null;
  const bits = BigInt(text.slice(1));
  // A signed one takes its sign from the highest bit that is set.
  return fn.bigConstant(type, text[0] === "s" ? BigInt.asIntN(bits.toString(2).length, bits) : bits);
}

function readRawFloat(fn: Func, type: Type, text: string): Value | null {
  const kind = text[2] === "H" ? Kind.Half : text[2] === "R" ? Kind.BFloat : Kind.Quad;
  const digits = text.slice(3);
  if (type.kind !== kind || !/^[0-9a-f]+$/i.test(digits) || digits.length * 4 > type.bits) return null;
  // An fp128 is written with its lower half first, and fewer digits than that half has are the upper one.
  const lower = kind === Kind.Quad && digits.length < 16 ? "" : digits.slice(0, 16);
  return fn.bigConstant(type, BigInt(`0x${digits.slice(lower.length)}${lower || "0".repeat(16)}`));
}

/** The bits, in a narrower format, of the double in `scratch`. No integer when that format cannot hold it. */
function narrow(high: number, low: number, exponentBits: number, bits: number): number {
  const fractionBits = bits - 1 - exponentBits;
  const unit = 2 ** fractionBits;
  const greatest = 2 ** exponentBits - 1;
  const bias = greatest >> 1;
  const sign = high < 0 ? 2 ** (bits - 1) : 0;
  const exponent = ((high >>> 20) & 0x7ff) - 1023;
  const fraction = ((high & 0xfffff) * 2 ** 32 + (low >>> 0)) / 2 ** (52 - fractionBits);
  const subnormal = exponent <= -bias;
  const field = subnormal ? Math.abs(scratch.getFloat64(0)) * 2 ** (bias - 1) * unit : fraction;
  if (!Number.isInteger(field) || (exponent > bias && exponent !== 1024)) return NaN;
  return sign + (subnormal ? 0 : Math.min(exponent + bias, greatest)) * unit + field;
}
