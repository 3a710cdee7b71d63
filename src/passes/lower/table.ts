/** Which operations are expanded, on which types, and by what. The rows depend on a chip's features alone. */
import { Op } from "../../ir/ops.ts";
import type { Features } from "../../target/features.ts";
import { extendFloat, floatToInteger, integerToFloat, truncateFloat, truncateToSingle } from "./convert.ts";
import { divide } from "./divide.ts";
import { type Expansion, ExpansionTable, On } from "./expander.ts";
import {
  approximateExactly,
  changeSignBit,
  classifyBits,
  copySign,
  minOrMaxFloat,
  multiplyAdd,
  remainder,
  roundDouble,
  roundHalfAway,
} from "./float-arithmetic.ts";
import {
  divideFloats,
  divideFlushed,
  divideQuickly,
  quickSquareRoot,
  squareRootDouble,
  squareRootSingle,
} from "./float-divide.ts";
import {
  absolute,
  countOnesInWord,
  extractField,
  findBit,
  funnelRight,
  insertBits,
  minOrMax,
  multiply24,
  reverseBits,
  saturateSigned,
  saturateUnsigned,
  swapBytes,
} from "./integer.ts";
import {
  addWords,
  bitwise,
  compareMultiword,
  countOnes,
  countZeros,
  funnelLeft,
  funnelPair,
  multiplyHighPair,
  multiplyWords,
  reverseWords,
  selectWords,
  shiftMultiword,
} from "./multiword.ts";
import { fusedThroughWider, multiplyThenAdd, throughSingle } from "./short-floats.ts";
import {
  softAdd,
  softCanonicalize,
  softCompare,
  softDivide,
  softFma,
  softLdexp,
  softMinOrMax,
  softMultiply,
  softSquareRoot,
} from "./soft-float.ts";
import { exp2, exponential, log2, logarithm, power, sineOrCosine } from "./transcendental.ts";

/** Targets are made afresh for each compilation, so tables are kept by what their features say. */
const tables = new Map<string, ExpansionTable>();
const byIdentity = new WeakMap<Features, ExpansionTable>();

export function expansionsFor(features: Features): ExpansionTable {
  let table = byIdentity.get(features);
  if (table !== undefined) return table;
  const key = Object.values(features).join();
  table = tables.get(key);
  if (table === undefined) {
    table = new ExpansionTable();
    addIntegerRows(table, features);
    addFloatRows(table, features);
    addShortFloatRows(table, features);
    addSoftFloatRows(table, features);
    tables.set(key, table);
  }
  byIdentity.set(features, table);
  return table;
}

function refusal(what: string): Expansion {
  return (b, { type }) => {
    throw b.unsupported(type.isFloat ? `${what} of ${type.toString()}` : what);
  };
}

function addIntegerRows(table: ExpansionTable, features: Features): void {
  const byWords = features.hasInt64Ops ? On.Wide : On.Multiword;
  table.add([Op.Add, Op.Sub], byWords, addWords);
  table.add([Op.Shl, Op.LShr, Op.AShr], byWords, shiftMultiword);
  table.add([Op.ICmp], byWords, compareMultiword);
  table.add([Op.And, Op.Or, Op.Xor], On.Multiword, bitwise);
  table.add([Op.Select], On.Multiword, selectWords);
  table.add([Op.Mul], On.Multiword, multiplyWords);
  table.add([Op.MulHiU, Op.MulHiS], On.Pair, multiplyHighPair);
  table.add([Op.UDiv, Op.SDiv, Op.URem, Op.SRem], On.Word | On.Pair, divide);
  table.add([Op.UDiv, Op.SDiv, Op.URem, Op.SRem], On.Wide, refusal("division of more than 64 bits"));
  table.add([Op.SMin, Op.SMax, Op.UMin, Op.UMax], On.Multiword, minOrMax);
  table.add([Op.Abs], On.Multiword, absolute);
  table.add([Op.Ctlz, Op.Cttz], On.Integers, countZeros);
  table.add([Op.Ctpop], On.Multiword, countOnes);
  table.add([Op.BitReverse, Op.ByteSwap], On.Multiword, reverseWords);
  table.add([Op.FShl], On.Word, (b, { args }) => funnelLeft(b, args[0], args[1], args[2]));
  table.add([Op.FShl, Op.FShr], On.Pair, funnelPair);
  table.add([Op.UAddSat, Op.USubSat], features.hasUnsignedSaturation ? On.Multiword : On.Integers, saturateUnsigned);
  table.add([Op.SAddSat, Op.SSubSat], features.hasSignedSaturation ? On.Multiword : On.Integers, saturateSigned);
  if (!features.hasAbsAndByteSwap) {
    table.add([Op.Abs], On.Word, absolute);
    table.add([Op.ByteSwap], On.Word, swapBytes);
  }
  if (!features.hasBitFields) {
    table.add([Op.BfeU, Op.BfeS], On.Word, extractField);
    table.add([Op.Bfi], On.Word, insertBits);
    table.add([Op.FShr], On.Word, funnelRight);
    table.add([Op.Ctpop], On.Word, countOnesInWord);
    table.add([Op.BitReverse], On.Word, reverseBits);
    table.add([Op.FindHighBit, Op.FindLowBit], On.Word, findBit);
  }
  if (!features.hasMulU24) table.add([Op.MulU24], On.Word, multiply24);
  if (!features.hasMulS24) table.add([Op.MulS24], On.Word, multiply24);
  if (!features.hasMulHi24) table.add([Op.MulHiU24, Op.MulHiS24], On.Word, multiply24);
}

function addFloatRows(table: ExpansionTable, features: Features): void {
  const minima = [Op.MinNum, Op.MaxNum, Op.Minimum, Op.Maximum, Op.MinimumNum, Op.MaximumNum];
  table.add(minima, On.Floats, minOrMaxFloat);
  table.add([Op.CopySign], On.Floats, copySign);
  table.add([Op.FMulAdd], On.Floats, multiplyAdd);
  table.add([Op.Round], On.Floats, roundHalfAway);
  table.add([Op.FDiv], On.Single | On.Double, divideFloats);
  table.add([Op.FRem], On.Single | On.Double, remainder);
  table.add([Op.Sqrt], On.Single, squareRootSingle);
  table.add([Op.Sqrt], On.Double, squareRootDouble);
  if (!features.hasF64Rounding) table.add([Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint], On.Double, roundDouble);

  table.add([Op.Exp2], On.Single, exp2);
  table.add([Op.Exp, Op.Exp10], On.Single, exponential);
  table.add([Op.Log2], On.Single, log2);
  table.add([Op.Log, Op.Log10], On.Single, logarithm);
  table.add([Op.Pow], On.Single, power);
  table.add([Op.Sin, Op.Cos], On.Single, sineOrCosine);
  table.add([Op.Exp, Op.Exp2, Op.Exp10, Op.Exp2Approx], On.Double, refusal("an exponential"));
  table.add([Op.Log, Op.Log2, Op.Log10, Op.Log2Approx], On.Double, refusal("a logarithm"));
  table.add([Op.Pow], On.Double, refusal("a power"));
  table.add([Op.Sin, Op.Cos, Op.SinTurns, Op.CosTurns], On.Double, refusal("a sine or cosine"));
  table.add([Op.FMad], On.Double, multiplyThenAdd);

  table.add([Op.FpExt], On.Single | On.Double, extendFloat);
  table.add([Op.FpTrunc], On.Half | On.BFloat, truncateFloat);
  table.add([Op.FpTrunc], On.Single, truncateToSingle);
  table.add([Op.SIToFp, Op.UIToFp], On.Floats, integerToFloat);
  table.add([Op.FpToSI, Op.FpToUI], On.Word | On.Pair, floatToInteger);
}

function addShortFloatRows(table: ExpansionTable, features: Features): void {
  const lacking = features.has16BitOps ? On.BFloat : On.BFloat | On.Half;
  const library = [Op.FDiv, Op.FRem, Op.Sqrt, Op.Ldexp, Op.Exp, Op.Exp2, Op.Exp10, Op.Log, Op.Log2, Op.Log10];
  table.add([...library, Op.Pow, Op.Sin, Op.Cos], On.Half | On.BFloat, throughSingle);
  const basic = [Op.FAdd, Op.FSub, Op.FMul, Op.FMin, Op.FMax, Op.FCmp, Op.Canonicalize];
  const minima = [Op.MinNum, Op.MaxNum, Op.Minimum, Op.Maximum, Op.MinimumNum, Op.MaximumNum];
  const rounding = [Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint, Op.Round, Op.Fract];
  const approximations = [Op.Rcp, Op.Rsq, Op.SqrtApprox, Op.Exp2Approx, Op.Log2Approx, Op.SinTurns, Op.CosTurns];
  table.add([...basic, ...minima, ...rounding, ...approximations], lacking, throughSingle);
  table.add([Op.FNeg, Op.FAbs], lacking, changeSignBit);
  table.add([Op.IsFpClass], lacking, classifyBits);
  table.add([Op.Fma], lacking, fusedThroughWider);
  table.add([Op.FMulAdd, Op.FMad], lacking, multiplyThenAdd);
}

function addSoftFloatRows(table: ExpansionTable, features: Features): void {
  const both = On.Single | On.Double;
  if (!features.hasFma32) table.add([Op.Fma], both, softFma);
  if (!features.hasFloatHelpers) {
    table.add([Op.FDiv], both, (b, operation) => divideQuickly(b, operation) ?? softDivide(b, operation));
    if (features.hasFma32)
      table.add([Op.FDiv], On.Single, (b, operation) => divideQuickly(b, operation) ?? divideFlushed(b, operation));
    table.add([Op.Sqrt], both, (b, operation) => quickSquareRoot(b, operation) ?? softSquareRoot(b, operation));
    table.add([Op.Ldexp], both, softLdexp);
    table.add([Op.IsFpClass], both, classifyBits);
    table.add([Op.Canonicalize], both, softCanonicalize);
    table.add([Op.FMin, Op.FMax], On.Double, softMinOrMax);
    table.add([Op.Rcp, Op.Rsq, Op.SqrtApprox, Op.Fract], On.Double, approximateExactly);
  }
  if (!features.hasF64) {
    table.add([Op.FAdd, Op.FSub], On.Double, softAdd);
    table.add([Op.FMul], On.Double, softMultiply);
    table.add([Op.Fma], On.Double, softFma);
    table.add([Op.FCmp], On.Double, softCompare);
    table.add([Op.FNeg, Op.FAbs], On.Double, changeSignBit);
  }
}
