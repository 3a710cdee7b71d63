/** What the scalar unit can do. The divergence analysis and the selector must agree on it. */
import { Op } from "../../ir/ops.ts";
import { F32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import type { Target } from "../../target/target.ts";

/** The scalar cache does not see vector stores, and reads only whole, aligned words. */
export function isScalarLoad(load: Value): boolean {
  const { space, invariant, isPlain, bytes, align } = load.access;
  const constant = space === AddressSpace.Constant || space === AddressSpace.Constant32;
  return (constant || (space === AddressSpace.Global && invariant && isPlain)) && bytes >= 4 && align >= 4;
}

/** The scalar opcode, on chips that have them, for an operation on f32 or between it and i32; otherwise null. */
export function scalarFloatName({ op, type, operandType }: Value): string | null {
  if (op === Op.FpToSI || op === Op.FpToUI)
    return operandType !== F32 ? null : op === Op.FpToSI ? "s_cvt_i32_f32" : "s_cvt_u32_f32";
  // prettier-ignore
  switch (type === F32 ? op : null) {
    case Op.FAdd:   return "s_add_f32";
    case Op.FSub:   return "s_sub_f32";
    case Op.FMul:   return "s_mul_f32";
    case Op.Fma:    return "s_fmac_f32";
    case Op.FMin:   return "s_min_f32";
    case Op.FMax:   return "s_max_f32";
    case Op.Floor:  return "s_floor_f32";
    case Op.Ceil:   return "s_ceil_f32";
    case Op.FTrunc: return "s_trunc_f32";
    case Op.Rint:   return "s_rndne_f32";
    case Op.SIToFp: return "s_cvt_f32_i32";
    case Op.UIToFp: return "s_cvt_f32_u32";
    default:        return null;
  }
}

/**
 * The estimate with which a division begins. Where the divisor is uniform it is read back into an SGPR, since all that
 * follows is multiplies, which are slow in the vector unit.
 */
export function isReadBack({ op, args }: Value, target: Target): boolean {
  return op === Op.FpToUI && args[0].op === Op.FMul && args[0].args[0].op === Op.Rcp && target.features.hasScalarMulHi;
}

export function hasScalarForm(value: Value, target: Target): boolean {
  switch (value.op) {
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.MulU24:
    case Op.MulS24:
    case Op.And:
    case Op.Or:
    case Op.Xor:
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
    case Op.FShr:
    case Op.SMin:
    case Op.SMax:
    case Op.UMin:
    case Op.UMax:
    case Op.Abs:
    case Op.Ctpop:
    case Op.BitReverse:
    case Op.FindHighBit:
    case Op.FindLowBit:
    case Op.Bfi:
    case Op.FNeg:
    case Op.FAbs:
    case Op.Select:
    case Op.Tuple:
    case Op.Word:
      return true;
    case Op.BfeU:
    case Op.BfeS:
      return value.args[1].op === Op.Const && value.args[2].op === Op.Const;
    case Op.MulHiU24:
    case Op.MulHiS24:
    case Op.MulHiU:
    case Op.MulHiS:
    case Op.MadWideU:
    case Op.MadWideS:
      return target.features.hasScalarMulHi;
    case Op.Intrinsic:
      return (
        value.args.length === 0 ||
        value.intrinsic.name === "skerry.aperture" ||
        value.intrinsic.name === "amdgcn.s.buffer.load"
      );
    default:
      return target.features.hasScalarFloats && scalarFloatName(value) !== null;
  }
}
