/** The lowered form as `docs/ir.md` states it, written apart from the table that produces it. */
import assert from "node:assert/strict";
import type { Func } from "../../src/ir/module.ts";
import { Op } from "../../src/ir/ops.ts";
import { printValue } from "../../src/ir/print.ts";
import { F16, F32, F64, I1, I32, I64, Kind } from "../../src/ir/types.ts";
import type { Value } from "../../src/ir/value.ts";
import { AddressSpace } from "../../src/support/address-space.ts";
import { Family } from "../../src/target/chips.ts";
import { Abi, type Target } from "../../src/target/target.ts";

const STRUCTURAL = [Op.Tuple, Op.Word, Op.ExtractValue, Op.Alloca];
const WORD = [Op.Add, Op.Sub, Op.Mul, Op.MulHiU, Op.MulHiS, Op.And, Op.Or, Op.Xor, Op.Shl, Op.LShr, Op.AShr];
const WORD_LIMITS = [Op.SMin, Op.SMax, Op.UMin, Op.UMax];
const BIT_FIELDS = [Op.FShr, Op.Ctpop, Op.BitReverse, Op.FindHighBit, Op.FindLowBit, Op.BfeU, Op.BfeS, Op.Bfi];
const FLOAT = [Op.FAdd, Op.FSub, Op.FMul, Op.Fma, Op.FNeg, Op.FAbs, Op.FMin, Op.FMax, Op.Fract, Op.Canonicalize];
const ROUNDING = [Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint];
const ROOTS = [Op.Rcp, Op.Rsq, Op.SqrtApprox];
const NOT_DOUBLE = [Op.FMad, Op.Exp2Approx, Op.Log2Approx, Op.SinTurns, Op.CosTurns];

function isLegalMemory({ space, bytes, align }, { features, abi, family }: Target) {
  if (![1, 2, 4, 8, 16].includes(bytes) && !(bytes === 12 && features.hasThreeWordAccess)) return false;
  const aligned = align >= Math.min(bytes, 4);
  if (space === AddressSpace.Private) return aligned && bytes <= 4;
  if (space === AddressSpace.Local) return aligned && bytes <= (family === Family.Gcn ? 8 : 4);
  return aligned || (abi === Abi.Hsa && features.hasFlat);
}

function isLegalOnGcn(value: Value, target: Target) {
  const { op, type } = value;
  const { features } = target;
  if (op === Op.Load || op === Op.Store) return isLegalMemory(value.access, target);
  if (op === Op.Phi || op === Op.Select) return type.bits <= 32;
  if (op > Op.Load || STRUCTURAL.includes(op)) return true;
  if (op === Op.ICmp) return value.operandType === I32 || value.operandType === I64;
  if (op === Op.FCmp || op === Op.IsFpClass) {
    return [F32, F64].includes(value.operandType) || (value.operandType === F16 && features.has16BitOps);
  }
  if (op === Op.FpExt || op === Op.FpTrunc)
    return [F16, F64].includes(type === F32 ? value.operandType : value.operandType === F32 ? type : I1);
  if (op === Op.SIToFp || op === Op.UIToFp) return value.operandType === I32 && [F32, F64].includes(type);
  if (op === Op.FpToSI || op === Op.FpToUI) return type === I32 && [F32, F64].includes(value.operandType);
  if (type === I1) return [Op.And, Op.Or, Op.Xor].includes(op);
  if (type === I64)
    return (
      [Op.Add, Op.Sub, Op.Shl, Op.LShr, Op.AShr].includes(op) ||
      ([Op.MadWideU, Op.MadWideS].includes(op) && features.hasWideMad)
    );
  if (type === I32) {
    if (op === Op.UAddSat || op === Op.USubSat) return features.hasUnsignedSaturation;
    if (op === Op.SAddSat || op === Op.SSubSat) return features.hasSignedSaturation;
    return [
      ...WORD,
      ...WORD_LIMITS,
      ...BIT_FIELDS,
      Op.Abs,
      Op.ByteSwap,
      Op.MulU24,
      Op.MulS24,
      Op.MulHiU24,
      Op.MulHiS24,
    ].includes(op);
  }
  if (type === F64)
    return [...FLOAT, ...ROOTS, Op.Ldexp].includes(op) || (ROUNDING.includes(op) && features.hasF64Rounding);
  if (type !== F32 && !(type === F16 && features.has16BitOps)) return false;
  return [...FLOAT, ...ROUNDING, ...ROOTS, ...NOT_DOUBLE, Op.Ldexp].includes(op);
}

function isLegalOnTeraScale(value: Value, target: Target) {
  const { op, type } = value;
  const { features } = target;
  if (op === Op.Load || op === Op.Store) return isLegalMemory(value.access, target);
  if (op === Op.Phi || op === Op.Select) return type.bits <= 32;
  if (op === Op.Intrinsic) return !/^amdgcn\.(div|frexp)/.test(value.intrinsic.name);
  if (op > Op.Load || STRUCTURAL.includes(op)) return true;
  const involves = (format) => type === format || value.data === format;
  if (involves(F64) && !features.hasF64) return false;
  if (op === Op.ICmp) return involves(I32);
  if (op === Op.FCmp) return involves(F32) || involves(F64);
  if (op === Op.FpExt || op === Op.FpTrunc)
    return involves(F32) && (involves(F64) || (involves(F16) && features.hasHalfConversions));
  if ([Op.SIToFp, Op.UIToFp, Op.FpToSI, Op.FpToUI].includes(op)) return involves(I32) && involves(F32);
  if (op === Op.Fma) return (type === F32 || type === F64) && features.hasFma32;
  if (op === Op.MulU24 || op === Op.MulS24) return op === Op.MulU24 ? features.hasMulU24 : features.hasMulS24;
  if (type === I1) return [Op.And, Op.Or, Op.Xor].includes(op);
  if (type === I32) return [...WORD, ...WORD_LIMITS, ...(features.hasBitFields ? BIT_FIELDS : [])].includes(op);
  if (type === F64) return [Op.FAdd, Op.FSub, Op.FMul, Op.FNeg, Op.FAbs].includes(op);
  return type === F32 && op !== Op.Canonicalize && [...FLOAT, ...ROUNDING, ...ROOTS, ...NOT_DOUBLE].includes(op);
}

export function checkLoweredForm(fn: Func, target: Target) {
  const isLegal = target.family === Family.Gcn ? isLegalOnGcn : isLegalOnTeraScale;
  for (const block of fn.blocks) {
    for (const value of [...block.phis, ...block.body]) {
      const constantsFit = value.args.every((arg) => arg.op !== Op.Const || [I1, I32, I64].includes(arg.type));
      if (isLegal(value, target) && constantsFit && value.type.kind !== Kind.Pointer) continue;
      assert.fail(`${target.chip.name} cannot take ${printValue(fn, value)}`);
    }
  }
}
