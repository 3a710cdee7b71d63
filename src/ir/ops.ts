/**
 * The IR's operations. Unless a comment says otherwise, one means what LLVM's instruction or intrinsic of that name
 * does, takes the same operands, and works on vectors element by element. `docs/ir.md` says which of them survive
 * lowering, and on which types.
 */

export const enum Op {
  // Leaves, which are in no block.
  /** An integer, float or pointer, as bits: see `Func.constant`. */
  Const,
  /** Also poison. */
  Undef,
  /** A vector, array or struct of all zeros. */
  Zero,
  /** A vector, array or struct whose members, `args`, are constants. */
  Aggregate,
  /** The address of the global or function in `data`, plus `imm` bytes. */
  Address,
  /** A private pointer `imm` bytes into the function's frame. */
  FrameAddress,
  /** The parameter numbered `imm`. */
  Argument,

  // Integers
  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,
  SMin,
  SMax,
  UMin,
  UMax,
  /** One operand. This and the two counts have `Flag.PoisonEdge` in place of LLVM's second operand. */
  Abs,
  Ctlz,
  Cttz,
  Ctpop,
  BitReverse,
  ByteSwap,
  FShl,
  FShr,
  UAddSat,
  SAddSat,
  USubSat,
  SSubSat,
  /** The six `with.overflow` intrinsics, which give a struct of the result and a flag. */
  UAddOverflow,
  SAddOverflow,
  USubOverflow,
  SSubOverflow,
  UMulOverflow,
  SMulOverflow,
  /** The three-way comparisons. */
  UCmp,
  SCmp,

  // 32-bit integer operations that the hardware has and LLVM does not.
  /** The upper word of the 64-bit product. */
  MulHiU,
  MulHiS,
  /** Products of the operands' low 24 bits, zero- or sign-extended. */
  MulU24,
  MulS24,
  MulHiU24,
  MulHiS24,
  /** (a: i32, b: i32, addend: i64) gives the i64 a * b + addend. */
  MadWideU,
  MadWideS,
  /** (value, offset, width) extracts a field; offset and width count modulo 32. */
  BfeU,
  BfeS,
  /** (mask, a, b) gives (mask & a) | (~mask & b). */
  Bfi,
  /** Leading and trailing zeros, but -1 for an operand of zero. */
  FindHighBit,
  FindLowBit,

  // Floats
  FAdd,
  FSub,
  FMul,
  FDiv,
  FRem,
  FNeg,
  FAbs,
  CopySign,
  Fma,
  FMulAdd,
  Sqrt,
  MinNum,
  MaxNum,
  Minimum,
  Maximum,
  MinimumNum,
  MaximumNum,
  Floor,
  Ceil,
  FTrunc,
  /** Also `nearbyint` and `roundeven`. */
  Rint,
  Round,
  Ldexp,
  Frexp,
  Exp,
  Exp2,
  Exp10,
  Log,
  Log2,
  Log10,
  Pow,
  Sin,
  Cos,
  Canonicalize,

  // Float operations that the hardware has and LLVM does not.
  /** a * b + c, rounded twice, with denormals flushed. */
  FMad,
  /** IEEE 754-2008 minNum and maxNum: a NaN loses to a number, but in IEEE mode a signalling one gives a quiet one. */
  FMin,
  FMax,
  Fract,
  /** Approximations to about one unit in the last place, which flush f32 denormals. */
  Rcp,
  Rsq,
  SqrtApprox,
  Exp2Approx,
  Log2Approx,
  /** Approximate sine and cosine of an angle in whole turns. */
  SinTurns,
  CosTurns,

  // Tests. These and the conversions have their operand's scalar type in `data`.
  /** `imm` is an `IntPredicate`. */
  ICmp,
  /** `imm` is a `FloatPredicate`. */
  FCmp,
  /** One operand; `imm` is the mask of classes. */
  IsFpClass,

  // Conversions
  Trunc,
  ZExt,
  SExt,
  FpTrunc,
  FpExt,
  FpToSI,
  FpToUI,
  FpToSISat,
  FpToUISat,
  SIToFp,
  UIToFp,
  Bitcast,
  PtrToInt,
  IntToPtr,
  AddrSpaceCast,

  Select,
  Freeze,
  /** (pointer, bytes): what is left of `getelementptr`. The offset has the type that `Types.offset` gives. */
  PtrAdd,

  // Vectors and aggregates
  ExtractElement,
  InsertElement,
  /** Two operands; `data` is the mask, with -1 for poison. */
  Shuffle,
  /** One level at a time: `imm` is the index. */
  ExtractValue,
  InsertValue,
  /** Folds a vector from the left with the operation in `imm`. `FAdd` and `FMul` have a start value as first operand. */
  Reduce,
  /** In lowered code, a value of several words, from its words. */
  Tuple,
  /** In lowered code, word `imm` of a value of several. */
  Word,

  // Nothing from here on may be moved or merged by looking at its operands alone.
  /** Operand i comes from the block's predecessor i. */
  Phi,
  /** (count) reserves count times `imm` bytes, aligned to `imm2`. */
  Alloca,
  /** (pointer). This and the four after it have a `MemoryAccess` in `data`. */
  Load,
  /** (pointer, value) */
  Store,
  /** (pointer, value); `imm` is an `AtomicOp`. */
  AtomicRmw,
  /** (pointer, expected, new) */
  CmpXchg,
  Fence,
  /** (to, from, bytes); `imm` and `imm2` are the two alignments. */
  MemCopy,
  MemMove,
  /** (to, byte, bytes); `imm` is the alignment. */
  MemSet,
  /** (pointer) */
  LifetimeStart,
  LifetimeEnd,
  /** (callee, arguments…); `data` is the `Signature` at the call. */
  Call,
  /** `data` is an `Intrinsic`, which says what its effects are. */
  Intrinsic,
  /** `data` is an `InlineAssembly`. */
  InlineAsm,

  // Terminators. Their targets are the block's `succs`.
  Jump,
  /** (condition) goes to the first successor when true. */
  Branch,
  /** (value, cases…); `data` gives each case's index in `succs`. The default is successor 0. */
  Switch,
  Return,
  Unreachable,
}

export function isLeaf(op: Op): boolean {
  return op <= Op.Argument;
}

/** Its result depends on its operands alone, and it is safe to compute where it was not asked for. */
export function isPure(op: Op): boolean {
  return op < Op.Phi;
}

export function isTerminator(op: Op): boolean {
  return op >= Op.Jump;
}

export const enum Flag {
  NoUnsignedWrap = 1 << 0,
  NoSignedWrap = 1 << 1,
  Exact = 1 << 2,
  /** An `Or` whose operands share no bit. */
  Disjoint = 1 << 3,
  /** A `ZExt` or `UIToFp` whose operand is not negative. */
  NonNegative = 1 << 4,
  /** A `PtrAdd` that stays within its object. */
  InBounds = 1 << 5,
  /** A count of zero's bits, or the `Abs` of the least integer, is poison. */
  PoisonEdge = 1 << 6,

  NoNaNs = 1 << 7,
  NoInfinities = 1 << 8,
  NoSignedZeros = 1 << 9,
  AllowReciprocal = 1 << 10,
  Contract = 1 << 11,
  Approximate = 1 << 12,
  Reassociate = 1 << 13,
  FastMath = 0x7f << 7,
  /** `!fpmath` allows an error of 1 unit in the last place; of 2 or more; of 2.5 or more. Each implies the former. */
  Within1Ulp = 1 << 14,
  Within2Ulp = 1 << 15,
  Within2AndHalfUlp = 1 << 16,

  /** On `MemCopy`, `MemMove` and `MemSet`, and on a buffer or image intrinsic. */
  Volatile = 1 << 17,
  /** On `Call`. After the module's passes, a callable function has it only on calls that are in return position. */
  Tail = 1 << 18,
  /** The call must not make the stack grow. It is read with `Tail` as well. */
  MustTail = 1 << 19,
  /** A lowered `Add` that was a `PtrAdd`: unless a constant has changed places, its first operand is the pointer. */
  PointerFirst = 1 << 20,
}

/** Bits 0 to 2 say which of less, equal and greater make it true, as in GCN's compare opcodes; bit 3 is "signed". */
export const enum IntPredicate {
  Ult = 1,
  Eq = 2,
  Ule = 3,
  Ugt = 4,
  Ne = 5,
  Uge = 6,
  Slt = 9,
  Sle = 11,
  Sgt = 12,
  Sge = 14,
}

/** Bits 0 to 3 say which of less, equal, greater and unordered make it true, as in GCN's compare opcodes. */
export const enum FloatPredicate {
  False,
  Olt,
  Oeq,
  Ole,
  Ogt,
  One,
  Oge,
  Ord,
  Uno,
  Ult,
  Ueq,
  Ule,
  Ugt,
  Une,
  Uge,
  True,
}

/** The predicate, of either kind, that gives the same answer with the operands exchanged. */
export function swapPredicate(predicate: number): number {
  return (predicate & 0b1010) | ((predicate & 1) << 2) | ((predicate >> 2) & 1);
}

/** The predicate of `compare`, an `ICmp` or an `FCmp`, that gives the opposite answer. */
export function invertPredicate(compare: Op, predicate: number): number {
  return predicate ^ (compare === Op.ICmp ? 0b111 : 0b1111);
}

export const enum AtomicOp {
  Exchange,
  Add,
  Sub,
  And,
  Nand,
  Or,
  Xor,
  SMax,
  SMin,
  UMax,
  UMin,
  FAdd,
  FSub,
  FMax,
  FMin,
  FMaximum,
  FMinimum,
  IncrementWrap,
  DecrementWrap,
  SubConditional,
  SubSaturate,
}
