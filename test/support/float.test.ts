import assert from "node:assert/strict";
import { test } from "node:test";
import * as float from "../../src/support/float.ts";
import { DOUBLE, HALF, Rounding, SINGLE } from "../../src/support/float.ts";
import {
  addRounded,
  fma16,
  fma32,
  fma64,
  fmaRounded,
  multiplyRounded,
  roundScaledInteger,
} from "../../src/support/float-exact.ts";
import { Random } from "../../src/support/random.ts";

test("every half survives the trip through a number", () => {
  for (let bits = 0; bits < 0x10000; bits++) {
    const isNan = (bits & 0x7fff) > 0x7c00;
    assert.equal(float.f16ToBits(float.f16FromBits(bits)), isNan ? 0x7e00 : bits);
  }
  assert.equal(float.f16FromBits(0x3555), 0.333251953125);
});

test("a double rounds to the nearer half, and a tie to the even one", () => {
  for (let bits = 0; bits < 0x7bff; bits++) {
    const middle = (float.f16FromBits(bits) + float.f16FromBits(bits + 1)) / 2;
    assert.equal(float.f16ToBits(middle), bits + (bits & 1));
    assert.equal(float.f16ToBits(middle * (1 + 2 ** -40)), bits + 1);
    assert.equal(float.f16ToBits(-middle * (1 - 2 ** -40)), bits | 0x8000);
    assert.equal(float.f16ToBits(middle, Rounding.Up), bits + 1);
    assert.equal(float.f16ToBits(-middle, Rounding.Up), bits | 0x8000);
  }
  assert.equal(float.f16ToBits(65520), 0x7c00);
  assert.equal(float.f16ToBits(1e9, Rounding.TowardZero), 0x7bff);
});

test("rounding exact integers agrees with the machine's own sums, products and conversions", () => {
  const random = new Random(1);
  for (let i = 0; i < 3000; i++) {
    const a = float.f64FromWords(random.word(), random.word());
    const b = random.chance(0.5) ? float.f64FromWords(random.word(), random.word()) : a * (random.fraction() - 1.5);
    assert.equal(addRounded(DOUBLE, a, b, Rounding.NearestEven), a + b);
    assert.equal(multiplyRounded(DOUBLE, a, b, Rounding.NearestEven), a * b);
    const integer = BigInt(random.word()) * BigInt(random.word()) * BigInt(random.word());
    assert.equal(roundScaledInteger(DOUBLE, integer), Number(integer));
  }
});

test("the fast fused multiply-adds agree with exact integers, also where the sum cancels", () => {
  const random = new Random(2);
  const formats = [
    [HALF, fma16],
    [SINGLE, fma32],
    [DOUBLE, fma64],
  ] as const;
  for (const [format, fma] of formats) {
    const pick = () => {
      const bits = random.between(1, format.precision);
      const fraction = 1 + (random.chance(0.5) ? 2 ** -bits : random.fraction() + random.fraction() * 2 ** -32);
      return float.roundTo(format, fraction * (random.chance(0.5) ? 1 : -1) * 2 ** random.between(-6, 6));
    };
    for (let i = 0; i < 5000; i++) {
      const [a, b] = [pick(), pick()];
      const c = float.roundTo(format, random.chance(0.3) ? -a * b : pick() * 2 ** -random.below(2 * format.precision));
      // A scale sends the sum through integers; halving an operand and the addend undoes it.
      assert.equal(fma(a, b, c), fmaRounded(format, a / 2, b, c / 2, Rounding.NearestEven, 1));
    }
  }
});

test("fma rounds once where a double and then a float would round twice", () => {
  const [a, c] = [1 + 2 ** -12, 2 ** -80];
  assert.equal(Math.fround(a * a + c), 1 + 2 ** -11);
  assert.equal(fma32(a, a, c), 1 + 2 ** -11 + 2 ** -23);
  assert.equal(fma64(1e308, 10, -Infinity), -Infinity);
  assert.equal(fma64(-0, 1, -0), -0);
});

test("directed rounding picks the neighbour on its side, and signs zeros", () => {
  assert.equal(addRounded(SINGLE, 1, 2 ** -60, Rounding.Up), 1 + 2 ** -23);
  assert.equal(addRounded(SINGLE, 1, -(2 ** -60), Rounding.TowardZero), 1 - 2 ** -24);
  assert.equal(addRounded(DOUBLE, 1, -1, Rounding.Down), -0);
  assert.equal(multiplyRounded(DOUBLE, 0, 1, Rounding.Down), 0);
  assert.equal(multiplyRounded(DOUBLE, 1e300, 1e300, Rounding.Down), Number.MAX_VALUE);
  assert.equal(multiplyRounded(DOUBLE, 1e-300, 1e-300, Rounding.Up), Number.MIN_VALUE);
});

test("ldexp and frexp reach the denormals", () => {
  assert.equal(float.ldexp(1e308, -2097), Number.MIN_VALUE);
  assert.equal(float.ldexp(Number.MIN_VALUE, 2097), 2 ** 1023);
  assert.equal(float.ldexp(3, -1075), 2 * Number.MIN_VALUE);
  assert.equal(float.ldexp(-1, -(2 ** 31)), -0);
  assert.deepEqual(
    [float.frexpMantissa(-3 * Number.MIN_VALUE), float.frexpExponent(-3 * Number.MIN_VALUE)],
    [-0.75, -1072],
  );
  assert.equal(float.flushDenormal(SINGLE, -1e-40), -0);
});
