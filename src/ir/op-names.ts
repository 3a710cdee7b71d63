/** How the printer spells operations: an LLVM instruction, or after `@` an intrinsic without its `llvm.`. */
import { Op } from "./ops.ts";

// prettier-ignore
function spellings(): Record<Op, string> {
  return {
    [Op.Const]: "constant", [Op.Undef]: "undef", [Op.Zero]: "zeroinitializer", [Op.Aggregate]: "aggregate",
    [Op.Address]: "address", [Op.FrameAddress]: "frame", [Op.Argument]: "argument",

    [Op.Add]: "add", [Op.Sub]: "sub", [Op.Mul]: "mul", [Op.UDiv]: "udiv", [Op.SDiv]: "sdiv", [Op.URem]: "urem",
    [Op.SRem]: "srem", [Op.And]: "and", [Op.Or]: "or", [Op.Xor]: "xor", [Op.Shl]: "shl", [Op.LShr]: "lshr",
    [Op.AShr]: "ashr", [Op.SMin]: "@smin", [Op.SMax]: "@smax", [Op.UMin]: "@umin", [Op.UMax]: "@umax", [Op.Abs]: "@abs",
    [Op.Ctlz]: "@ctlz", [Op.Cttz]: "@cttz", [Op.Ctpop]: "@ctpop", [Op.BitReverse]: "@bitreverse",
    [Op.ByteSwap]: "@bswap", [Op.FShl]: "@fshl", [Op.FShr]: "@fshr", [Op.UAddSat]: "@uadd.sat",
    [Op.SAddSat]: "@sadd.sat", [Op.USubSat]: "@usub.sat", [Op.SSubSat]: "@ssub.sat",
    [Op.UAddOverflow]: "@uadd.with.overflow", [Op.SAddOverflow]: "@sadd.with.overflow",
    [Op.USubOverflow]: "@usub.with.overflow", [Op.SSubOverflow]: "@ssub.with.overflow",
    [Op.UMulOverflow]: "@umul.with.overflow", [Op.SMulOverflow]: "@smul.with.overflow",
    [Op.UCmp]: "@ucmp", [Op.SCmp]: "@scmp",

    [Op.MulHiU]: "@skerry.mulhi.u", [Op.MulHiS]: "@skerry.mulhi.s", [Op.MulU24]: "@amdgcn.mul.u24",
    [Op.MulS24]: "@amdgcn.mul.i24", [Op.MulHiU24]: "@amdgcn.mulhi.u24", [Op.MulHiS24]: "@amdgcn.mulhi.i24",
    [Op.MadWideU]: "@skerry.mad.wide.u", [Op.MadWideS]: "@skerry.mad.wide.s", [Op.BfeU]: "@amdgcn.ubfe",
    [Op.BfeS]: "@amdgcn.sbfe", [Op.Bfi]: "@skerry.bfi", [Op.FindHighBit]: "@skerry.find.high.bit",
    [Op.FindLowBit]: "@skerry.find.low.bit",

    [Op.FAdd]: "fadd", [Op.FSub]: "fsub", [Op.FMul]: "fmul", [Op.FDiv]: "fdiv", [Op.FRem]: "frem", [Op.FNeg]: "fneg",
    [Op.FAbs]: "@fabs", [Op.CopySign]: "@copysign", [Op.Fma]: "@fma", [Op.FMulAdd]: "@fmuladd", [Op.Sqrt]: "@sqrt",
    [Op.MinNum]: "@minnum", [Op.MaxNum]: "@maxnum", [Op.Minimum]: "@minimum", [Op.Maximum]: "@maximum",
    [Op.MinimumNum]: "@minimumnum", [Op.MaximumNum]: "@maximumnum", [Op.Floor]: "@floor", [Op.Ceil]: "@ceil",
    [Op.FTrunc]: "@trunc", [Op.Rint]: "@rint", [Op.Round]: "@round", [Op.Ldexp]: "@ldexp", [Op.Frexp]: "@frexp",
    [Op.Exp]: "@exp", [Op.Exp2]: "@exp2", [Op.Exp10]: "@exp10", [Op.Log]: "@log", [Op.Log2]: "@log2",
    [Op.Log10]: "@log10", [Op.Pow]: "@pow", [Op.Sin]: "@sin", [Op.Cos]: "@cos", [Op.Canonicalize]: "@canonicalize",

    [Op.FMad]: "@amdgcn.fmad.ftz", [Op.FMin]: "@skerry.fmin", [Op.FMax]: "@skerry.fmax", [Op.Fract]: "@amdgcn.fract",
    [Op.Rcp]: "@amdgcn.rcp", [Op.Rsq]: "@amdgcn.rsq", [Op.SqrtApprox]: "@amdgcn.sqrt", [Op.Exp2Approx]: "@amdgcn.exp2",
    [Op.Log2Approx]: "@amdgcn.log", [Op.SinTurns]: "@amdgcn.sin", [Op.CosTurns]: "@amdgcn.cos",

    [Op.ICmp]: "icmp", [Op.FCmp]: "fcmp", [Op.IsFpClass]: "@is.fpclass",

    [Op.Trunc]: "trunc", [Op.ZExt]: "zext", [Op.SExt]: "sext", [Op.FpTrunc]: "fptrunc", [Op.FpExt]: "fpext",
    [Op.FpToSI]: "fptosi", [Op.FpToUI]: "fptoui", [Op.FpToSISat]: "@fptosi.sat", [Op.FpToUISat]: "@fptoui.sat",
    [Op.SIToFp]: "sitofp", [Op.UIToFp]: "uitofp", [Op.Bitcast]: "bitcast", [Op.PtrToInt]: "ptrtoint",
    [Op.IntToPtr]: "inttoptr", [Op.AddrSpaceCast]: "addrspacecast",

    [Op.Select]: "select", [Op.Freeze]: "freeze", [Op.PtrAdd]: "getelementptr", [Op.ExtractElement]: "extractelement",
    [Op.InsertElement]: "insertelement", [Op.Shuffle]: "shufflevector", [Op.ExtractValue]: "extractvalue",
    [Op.InsertValue]: "insertvalue", [Op.Reduce]: "@vector.reduce", [Op.Tuple]: "tuple", [Op.Word]: "word",

    [Op.Phi]: "phi", [Op.Alloca]: "alloca", [Op.Load]: "load", [Op.Store]: "store",
    [Op.AtomicRmw]: "atomicrmw", [Op.CmpXchg]: "cmpxchg", [Op.Fence]: "fence", [Op.MemCopy]: "@memcpy",
    [Op.MemMove]: "@memmove", [Op.MemSet]: "@memset", [Op.LifetimeStart]: "@lifetime.start",
    [Op.LifetimeEnd]: "@lifetime.end", [Op.Call]: "call", [Op.Intrinsic]: "@intrinsic", [Op.InlineAsm]: "asm",

    [Op.Jump]: "br", [Op.Branch]: "br", [Op.Switch]: "switch", [Op.Return]: "ret", [Op.Unreachable]: "unreachable",
  };
}

let table: Record<Op, string> | undefined;

export function opSpelling(op: Op): string {
  return (table ??= spellings())[op];
}

/** For messages. */
export function opName(op: Op): string {
  return opSpelling(op).replace(/^@(skerry\.)?/, "");
}

/** In the order of `AtomicOp`, with spaces between. */
export const ATOMIC_OP_NAMES =
  "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin fmaximum fminimum uinc_wrap udec_wrap usub_cond usub_sat";
