/** The tokens of LLVM's text. Keywords that are parsed alike share a token, and differ in the value that comes with it. */
import { Ordering } from "../../ir/memory-access.ts";
import { Convention, Linkage, ParameterFlag } from "../../ir/module.ts";
import { Flag, FloatPredicate, IntPredicate, Op } from "../../ir/ops.ts";
import { Kind } from "../../ir/types.ts";
import { NO_SIGNED_OFFSET_WRAP } from "../build/element-address.ts";

export const enum Token {
  End,
  Comma,
  Equals,
  Star,
  Ellipsis,
  Bang,
  LeftParen,
  RightParen,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  LeftAngle,
  RightAngle,

  /** `%name` and `name:`. The value is a key: twice the number, or one more than twice the name's id. */
  Local,
  Label,
  /** `@name`; the value is the name's id. */
  Global,
  Comdat,
  /** `#1`, `!1`, `^1`; the value is the number. */
  AttributeGroup,
  MetadataId,
  Summary,
  /** `!name`; the value is an `Attachment`. */
  MetadataName,
  DebugRecord,
  /** An integer that a double holds exactly, in `Lexer.number`. */
  Integer,
  /** Any other number, to be read from its text. */
  Numeral,
  String,
  /** `c"…"` */
  Bytes,
  /** A word that is no keyword, such as an attribute that changes nothing here. */
  Word,

  /** The value is the width. */
  IntType,
  /** The value is a `Kind`. */
  SimpleType,
  Ptr,
  /** With `(N)` after it, if N is one digit, which is then the value; otherwise that is -1. */
  AddrSpace,
  /** `<N x`; the value is N. */
  VectorOf,
  Opaque,
  Metadata,
  LabelType,
  Times,

  Boolean,
  Zero,
  Undef,
  Splat,
  /** A kind of constant that is refused, and would otherwise pass for an attribute. */
  ForeignConstant,
  Asm,

  Define,
  Declare,
  Attributes,
  Target,
  /** Starts a line at the top level that changes nothing here. */
  Ignored,
  ModuleAsm,
  Type,
  Linkage,
  /** The value is 1 for a constant. */
  Variable,
  Alias,
  Convention,
  NumberedConvention,
  ParameterFlag,
  Align,

  /** The value is a set of `Flag`. */
  Flag,
  /** The value is an `IntPredicate`, plus 16 times a `FloatPredicate`; either may be 0 for none. */
  Predicate,
  Ordering,
  Volatile,
  Atomic,
  SyncScope,
  To,
  Tail,

  // For these the value is an `Op`.
  Binary,
  Unary,
  Cast,
  Compare,
  Instruction,
}

export const enum Attachment {
  Other,
  FpMath,
  InvariantLoad,
  NonTemporal,
  OnDevice,
}

/** The value of `external` and `extern_weak` has this bit: a variable so marked has no initial value. */
export const DECLARED_ONLY = 0x100;
/** And that of `common` has this one. */
export const COMMON = 0x200;

type Row = readonly [Token, Readonly<Record<string, number>>];

function predicates(): Record<string, number> {
  const table: Record<string, number> = {
    eq: IntPredicate.Eq,
    ne: IntPredicate.Ne,
    ult: IntPredicate.Ult,
    ule: IntPredicate.Ule,
    ugt: IntPredicate.Ugt,
    uge: IntPredicate.Uge,
    slt: IntPredicate.Slt,
    sle: IntPredicate.Sle,
    sgt: IntPredicate.Sgt,
    sge: IntPredicate.Sge,
  };
  "olt oeq ole ogt one oge ord uno ult ueq ule ugt une uge".split(" ").forEach((name, index) => {
    table[name] = (table[name] ?? 0) + 16 * (FloatPredicate.Olt + index);
  });
  return table;
}

// prettier-ignore
export function keywordRows(): Row[] {
  return [
    [Token.SimpleType, {
      void: Kind.Void, half: Kind.Half, bfloat: Kind.BFloat, float: Kind.Float, double: Kind.Double, fp128: Kind.Quad,
    }],
    [Token.IntType, { i1: 1, i8: 8, i16: 16, i32: 32, i64: 64 }],
    [Token.Ptr, { ptr: 0 }],
    [Token.AddrSpace, { addrspace: -1 }],
    [Token.Opaque, { opaque: 0 }],
    [Token.Metadata, { metadata: 0 }],
    [Token.LabelType, { label: 0 }],
    [Token.Times, { x: 0 }],
    [Token.Boolean, { false: 0, true: 1 }],
    [Token.Zero, { zeroinitializer: 0, null: 0 }],
    [Token.Undef, { undef: 0, poison: 0 }],
    [Token.Splat, { splat: 0 }],
    [Token.ForeignConstant, { blockaddress: 0, dso_local_equivalent: 0, no_cfi: 0, ptrauth: 0 }],
    [Token.Asm, { asm: 0 }],
    [Token.Define, { define: 0 }],
    [Token.Declare, { declare: 0 }],
    [Token.Attributes, { attributes: 0 }],
    [Token.Target, { target: 0 }],
    [Token.Ignored, { source_filename: 0, deplibs: 0, uselistorder: 0, uselistorder_bb: 0 }],
    [Token.ModuleAsm, { module: 0 }],
    [Token.Type, { type: 0 }],
    [Token.Linkage, {
      private: Linkage.Internal, internal: Linkage.Internal, linker_private: Linkage.Internal,
      weak: Linkage.Weak, weak_odr: Linkage.Weak, common: Linkage.Weak | COMMON, appending: Linkage.External,
      linkonce: Linkage.LinkOnce, linkonce_odr: Linkage.LinkOnce, available_externally: Linkage.AvailableExternally,
      external: Linkage.External | DECLARED_ONLY, extern_weak: Linkage.Weak | DECLARED_ONLY,
    }],
    [Token.Variable, { global: 0, constant: 1 }],
    [Token.Alias, { alias: 0 }],
    [Token.Convention, {
      ccc: Convention.C, fastcc: Convention.C, coldcc: Convention.C, spir_func: Convention.C,
      amdgpu_kernel: Convention.Kernel, spir_kernel: Convention.Kernel,
      amdgpu_vs: Convention.Vertex, amdgpu_ps: Convention.Pixel, amdgpu_cs: Convention.Compute,
      amdgpu_gs: Convention.Geometry, amdgpu_hs: Convention.Hull, amdgpu_es: Convention.Export,
      amdgpu_ls: Convention.Local, amdgpu_gfx: Convention.Gfx,
      amdgpu_cs_chain: -1, amdgpu_cs_chain_preserve: -1, amdgpu_gfx_whole_wave: -1,
    }],
    [Token.NumberedConvention, { cc: 0 }],
    [Token.ParameterFlag, {
      inreg: ParameterFlag.InReg, zeroext: ParameterFlag.ZeroExtend, signext: ParameterFlag.SignExtend,
      noalias: ParameterFlag.NoAlias, readonly: ParameterFlag.ReadOnly, readnone: ParameterFlag.ReadOnly,
      writeonly: ParameterFlag.WriteOnly, byval: ParameterFlag.ByValue, byref: ParameterFlag.ByReference,
      sret: ParameterFlag.StructReturn, noundef: 0,
    }],
    [Token.Align, { align: 0 }],
    [Token.Flag, {
      nuw: Flag.NoUnsignedWrap, nsw: Flag.NoSignedWrap, exact: Flag.Exact, disjoint: Flag.Disjoint,
      nneg: Flag.NonNegative, inbounds: Flag.InBounds, nusw: NO_SIGNED_OFFSET_WRAP, samesign: 0,
      nnan: Flag.NoNaNs, ninf: Flag.NoInfinities, nsz: Flag.NoSignedZeros, arcp: Flag.AllowReciprocal,
      contract: Flag.Contract, afn: Flag.Approximate, reassoc: Flag.Reassociate, fast: Flag.FastMath,
    }],
    [Token.Predicate, predicates()],
    [Token.Ordering, {
      unordered: Ordering.Unordered, monotonic: Ordering.Monotonic, acquire: Ordering.Acquire,
      release: Ordering.Release, acq_rel: Ordering.AcquireRelease, seq_cst: Ordering.SequentiallyConsistent,
    }],
    [Token.Volatile, { volatile: 0 }],
    [Token.Atomic, { atomic: 0 }],
    [Token.SyncScope, { syncscope: 0, singlethread: 1 }],
    [Token.To, { to: 0 }],
    [Token.Tail, { tail: Flag.Tail, musttail: Flag.Tail | Flag.MustTail, notail: 0 }],
    [Token.Binary, {
      add: Op.Add, sub: Op.Sub, mul: Op.Mul, udiv: Op.UDiv, sdiv: Op.SDiv, urem: Op.URem, srem: Op.SRem,
      and: Op.And, or: Op.Or, xor: Op.Xor, shl: Op.Shl, lshr: Op.LShr, ashr: Op.AShr,
      fadd: Op.FAdd, fsub: Op.FSub, fmul: Op.FMul, fdiv: Op.FDiv, frem: Op.FRem,
    }],
    [Token.Unary, { fneg: Op.FNeg, freeze: Op.Freeze }],
    [Token.Cast, {
      trunc: Op.Trunc, zext: Op.ZExt, sext: Op.SExt, fptrunc: Op.FpTrunc, fpext: Op.FpExt, fptosi: Op.FpToSI,
      fptoui: Op.FpToUI, sitofp: Op.SIToFp, uitofp: Op.UIToFp, bitcast: Op.Bitcast, ptrtoint: Op.PtrToInt,
      ptrtoaddr: Op.PtrToInt, inttoptr: Op.IntToPtr, addrspacecast: Op.AddrSpaceCast,
    }],
    [Token.Compare, { icmp: Op.ICmp, fcmp: Op.FCmp }],
    [Token.Instruction, {
      getelementptr: Op.PtrAdd, select: Op.Select, extractelement: Op.ExtractElement, insertelement: Op.InsertElement,
      shufflevector: Op.Shuffle, extractvalue: Op.ExtractValue, insertvalue: Op.InsertValue, phi: Op.Phi,
      alloca: Op.Alloca, load: Op.Load, store: Op.Store, atomicrmw: Op.AtomicRmw, cmpxchg: Op.CmpXchg, fence: Op.Fence,
      call: Op.Call, br: Op.Branch, switch: Op.Switch, ret: Op.Return, unreachable: Op.Unreachable,
    }],
    [Token.MetadataName, {
      "!fpmath": Attachment.FpMath, "!invariant.load": Attachment.InvariantLoad, "!nontemporal": Attachment.NonTemporal,
      "!amdgpu.no.remote.memory": Attachment.OnDevice, "!amdgpu.no.fine.grained.memory": Attachment.OnDevice,
    }],
  ];
}
