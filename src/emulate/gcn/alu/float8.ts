/** gfx12's 8-bit floats, as OCP defines them: fp8 is E4M3, which has no infinity, and bf8 is E5M2. */
import { f16FromBits, f32ToBits, frexpExponent, isNegative, roundEven } from "../../../support/float.ts";
import { type LaneOps, op } from "./lane-op.ts";

export function fp8FromBits(bits: number): number {
  // Placed in a half, the same fields have a bias that is greater by 8.
  return (bits & 0x7f) === 0x7f ? NaN : 256 * f16FromBits(((bits & 0x80) << 8) | ((bits & 0x7f) << 7));
}

export function bf8FromBits(bits: number): number {
  return f16FromBits((bits & 0xff) << 8);
}

interface Format {
  readonly read: (bits: number) => number;
  readonly fractionBits: number;
  readonly minExponent: number;
  /** The bits of the greatest finite value. What follows them is an infinity, or in fp8 the NaN. */
  readonly greatest: number;
}

/** `saturates` is the MODE register's FP16_OVFL. */
function toBits({ fractionBits, minExponent, greatest }: Format, value: number, saturates: boolean): number {
  if (Number.isNaN(value)) return 0x7f;
  const sign = isNegative(value) ? 0x80 : 0;
  const size = Math.abs(value);
  if (size === Infinity) return sign | (greatest + 1);
  const exponent = size === 0 ? minExponent : Math.max(frexpExponent(size) - 1, minExponent);
  const bits = ((exponent - minExponent) << fractionBits) + roundEven(size * 2 ** (fractionBits - exponent));
  return sign | Math.min(bits, saturates ? greatest : greatest + 1);
}

export function eightBitOps(): LaneOps {
  const formats: Record<string, Format> = {
    fp8: { read: fp8FromBits, fractionBits: 3, minExponent: -6, greatest: 0x7e },
    bf8: { read: bf8FromBits, fractionBits: 2, minExponent: -14, greatest: 0x7b },
  };
  const ops: LaneOps = {};
  for (const [name, format] of Object.entries(formats)) {
    const { read } = format;
    ops[`v_cvt_f32_${name}`] = op("f32", ["i32"], read);
    ops[`v_cvt_pk_f32_${name}`] = op("b64", ["i32"], (a, _b, _c, wave) => {
      wave.high = f32ToBits(read(a >> 8));
      return f32ToBits(read(a));
    });
    ops[`v_cvt_pk_${name}_f32`] = op(
      "u16",
      ["f32", "f32"],
      (a, b, _c, { limitsHalves }) => toBits(format, a, limitsHalves) | (toBits(format, b, limitsHalves) << 8),
    );
    for (const [second, { read: readSecond }] of Object.entries(formats)) {
      ops[`v_dot4_f32_${name}_${second}`] = op("f32 kept", ["i32", "i32", "f32 kept"], (a, b, c) => {
        for (let bit = 0; bit < 32; bit += 8) c += read(a >> bit) * readSecond(b >> bit);
        return c;
      });
    }
  }
  return ops;
}
