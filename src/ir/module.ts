/** A module: its functions and its global variables. */
import { AddressSpace } from "../support/address-space.ts";
import { inputError, NO_POSITION, type SkerryError, type SourceText } from "../support/diagnostics.ts";
import { Block } from "./block.ts";
import { ConstantPool } from "./constant-pool.ts";
import { emptyList } from "./lists.ts";
import { Op } from "./ops.ts";
import { I1, I32, type Type, type Types } from "./types.ts";
import { NO_ARGS, Value } from "./value.ts";

export class Module {
  triple = "";
  functions: Func[] = [];
  globals: Global[] = [];
  /** Those that other modules can see. Uses within this one name the symbol itself. */
  aliases: Alias[] = [];
  /** The module flags that are integers, such as `amdhsa_code_object_version`. */
  readonly flags = new Map<string, number>();
  /** What the front end says of a PAL pipeline: MessagePack, or in the older form, registers and their values in turn. */
  pipeline: Uint8Array | readonly number[] | undefined = undefined;
  /** The strings of `!llvm.printf.fmts`, with which a runtime prints what the code leaves in the printf buffer. */
  printfFormats: string[] = [];

  constructor(readonly types: Types) {}
}

export const enum Linkage {
  External,
  /** Also private. */
  Internal,
  /** May be overridden, and must be kept. */
  Weak,
  /** May be overridden, and may be dropped when nothing can use it. */
  LinkOnce,
  AvailableExternally,
}

export function isOverridable(linkage: Linkage): boolean {
  return linkage === Linkage.Weak || linkage === Linkage.LinkOnce;
}

export abstract class GlobalValue {
  linkage: Linkage = Linkage.External;
  visibility: "default" | "hidden" | "protected" = "default";
  source: SourceText | null = null;
  position = NO_POSITION;

  constructor(
    public name: string,
    public space: AddressSpace,
  ) {}
}

/** A name for an address. */
export interface Alias {
  /** Carries the name, the linkage and the visibility. */
  readonly name: GlobalValue;
  readonly symbol: Func | Global;
  readonly offset: number;
}

/** An address within a global's initial bytes. */
export interface AddressField {
  readonly offset: number;
  readonly bytes: number;
  readonly symbol: GlobalValue;
  readonly addend: number;
}

/** An entry of `llvm.global_ctors` or `llvm.global_dtors` is `{ i32 priority, ptr function, ptr data }`. */
export const enum ConstructorEntry {
  FunctionOffset = 8,
  DataOffset = 16,
  Bytes = 24,
}

/** A variable. Its type is forgotten once its initial value is laid out. */
export class Global extends GlobalValue {
  defined = false;
  constant = false;
  /** A weak one that gives way to a larger of its kind when modules are linked. */
  common = false;
  size = 0;
  align = 1;
  /** Null when all are zero or undefined. */
  bytes: Uint8Array | null = null;
  /** Its initial value is not `undef`, which matters in local memory, where nothing can be initialised. */
  initialised = false;
  addresses: AddressField[] = [];
  /** A section that the linker reads, which keeps the variable whether or not anything names it. */
  section: string | null = null;
}

/** It stays though no code names it. Another object would bring its own `linkonce` copy, but the host looks one up by name. */
export function isWantedOutside({ linkage, visibility, section }: Global): boolean {
  if (section !== null || linkage === Linkage.External || linkage === Linkage.Weak) return true;
  return linkage === Linkage.LinkOnce && visibility !== "hidden";
}

export const enum Convention {
  C,
  Kernel,
  Vertex,
  Pixel,
  Compute,
  Geometry,
  Hull,
  Export,
  Local,
  Gfx,
}

/** Other functions call it; the hardware starts all the rest. */
export function isCallable(convention: Convention): boolean {
  return convention === Convention.C || convention === Convention.Gfx;
}

/** By `Convention`. */
const STAGES = [null, null, "vs", "ps", "cs", "gs", "hs", "es", "ls", null] as const;

/** Null for what is not a shader. */
export function stageOf(convention: Convention): (typeof STAGES)[number] {
  return STAGES[convention];
}

export const enum ParameterFlag {
  InReg = 1 << 0,
  ZeroExtend = 1 << 1,
  SignExtend = 1 << 2,
  NoAlias = 1 << 3,
  ReadOnly = 1 << 4,
  WriteOnly = 1 << 5,
  ByValue = 1 << 6,
  ByReference = 1 << 7,
  StructReturn = 1 << 8,
  WithPointee = ByValue | ByReference | StructReturn,
}

export interface Parameter {
  readonly type: Type;
  readonly name: string;
  /** A set of `ParameterFlag`. */
  readonly flags: number;
  /** Of what a pointer points to; 0 when not given. */
  readonly align: number;
  /** The type named by `byval`, `byref` or `sret`. */
  readonly pointee: Type | null;
}

export interface Signature {
  readonly convention: Convention;
  readonly result: Type;
  /** A set of `ParameterFlag`. */
  readonly resultFlags: number;
  readonly parameters: readonly Parameter[];
  readonly variadic: boolean;
}

const SMALL_WORDS = 33;
const NO_ATTRIBUTES: ReadonlyMap<string, string> = /* @__PURE__ */ new Map();

/** Of one function, with all that the passes make of it. A few wide vectors or integers can expand to any number. */
const MAX_VALUES = 4_000_000;

export class Func extends GlobalValue {
  /** The entry, which has no predecessors, is first. Empty for a declaration. */
  blocks = emptyList<Block>();
  readonly arguments = emptyList<Value>();
  /** Both kinds: `noinline` maps to the empty string, `"target-cpu"="gfx900"` to its value. */
  attributes: ReadonlyMap<string, string> = NO_ATTRIBUTES;
  /** Attachments that are plain lists, such as `reqd_work_group_size` and `kernel_arg_type`. */
  readonly metadata = new Map<string, readonly (string | number)[]>();
  /** One more than the greatest `Value.id`: the size of a side table. */
  valueCount = 0;
  /** It is in the form of machine words that `docs/ir.md` describes. */
  lowered = false;
  /** The private and local memory that its variables were given. */
  frameBytes = 0;
  frameAlign = 4;
  ldsBytes = 0;
  /** A kernel that reads the arguments which the runtime places after the explicit ones, or calls what may. */
  usesHiddenArguments = false;
  private bodyReader: (() => void) | null = null;
  private readonly constants = new ConstantPool();
  /** Shift amounts and the like, which are most of the constants asked for, need no hashing. */
  private readonly smallWords = new Array<Value | null>(SMALL_WORDS).fill(null);

  constructor(
    name: string,
    public signature: Signature,
    readonly types: Types,
  ) {
    super(name, AddressSpace.Flat);
    for (let index = 0; index < signature.parameters.length; index++) {
      const argument = this.newValue(Op.Argument, signature.parameters[index].type, NO_ARGS);
      argument.imm = index;
      this.arguments.push(argument);
    }
  }

  get isKernel(): boolean {
    return this.signature.convention === Convention.Kernel;
  }

  /**
   * For a kernel that names no symbol and that nothing names: until `readBody`, it has one empty block. A body that is
   * read just before it is compiled is still in the processor's cache, and is garbage before V8 has to copy it.
   */
  deferBody(read: () => void): void {
    this.bodyReader = read;
    this.newBlock();
  }

  /** Does nothing unless the body was deferred. */
  readBody(): void {
    const read = this.bodyReader;
    if (read === null) return;
    this.bodyReader = null;
    this.blocks.pop();
    read();
  }

  /** A value that is in no block yet. */
  newValue(op: Op, type: Type, args: Value[], position: number = NO_POSITION): Value {
    if (this.valueCount === MAX_VALUES)
      throw this.error(`@${this.name} is too large: the limit is ${MAX_VALUES} operations`);
    return new Value(this.valueCount++, op, type, args, position);
  }

  newBlock(): Block {
    const block = new Block(this.blocks.length);
    this.blocks.push(block);
    return block;
  }

  setBlocks(blocks: Block[]): void {
    for (let i = 0; i < blocks.length; i++) blocks[i].index = i;
    this.blocks = blocks;
  }

  /**
   * The one `Const` of a scalar type with these bits. Up to 64 bits, `imm` is the low word and `imm2` the high one,
   * with zeros above the type's width; a wider one has its bits in `data` as well.
   */
  constant(type: Type, low: number, high: number = low >> 31): Value {
    if (type === I32) return this.i32(low);
    const bits = type.bits;
    if (bits <= 32) return this.pooled(Op.Const, type, bits === 32 ? low | 0 : low & (-1 >>> (32 - bits)), 0, null);
    if (bits <= 64) return this.pooled(Op.Const, type, low | 0, high & (-1 >>> (64 - bits)), null);
    return this.bigConstant(type, (BigInt(high | 0) << 32n) | BigInt(low >>> 0));
  }

  bigConstant(type: Type, value: bigint): Value {
    const low = Number(BigInt.asIntN(32, value)) | 0;
    if (type.bits <= 32) return this.constant(type, low);
    const high = Number(BigInt.asIntN(32, value >> 32n)) | 0;
    if (type.bits <= 64) return this.constant(type, low, high);
    return this.pooled(Op.Const, type, low, high, BigInt.asUintN(type.bits, value));
  }

  i32(value: number): Value {
    const word = value | 0;
    if (word < 0 || word >= SMALL_WORDS) return this.pooled(Op.Const, I32, word, 0, null);
    return (this.smallWords[word] ??= this.newConstant(Op.Const, I32, word, 0, null));
  }

  bool(value: boolean): Value {
    return this.constant(I1, value ? 1 : 0);
  }

  undef(type: Type): Value {
    return this.pooled(Op.Undef, type, 0, 0, null);
  }

  /** `type` is the pointer's, or in lowered code the integer's of that width. */
  address(symbol: GlobalValue, offset = 0, type: Type = this.types.pointer(symbol.space)): Value {
    const value = this.newValue(Op.Address, type, NO_ARGS);
    value.data = symbol;
    value.imm = offset;
    return value;
  }

  /** The diagnostic for something in this function that is wrong or unsupported. */
  error(message: string, at: Value | null = null): SkerryError {
    const position = at === null || at.position === NO_POSITION ? this.position : at.position;
    return inputError(position === NO_POSITION ? `in @${this.name}: ${message}` : message, this.source, position);
  }

  private pooled(op: Op, type: Type, low: number, high: number, data: bigint | null): Value {
    return this.constants.find(op, type, low, high, data) ?? this.newConstant(op, type, low, high, data);
  }

  private newConstant(op: Op, type: Type, low: number, high: number, data: bigint | null): Value {
    const value = this.newValue(op, type, NO_ARGS);
    value.imm = low;
    value.imm2 = high;
    value.data = data;
    if (op === Op.Const && type.bits <= 32) {
      value.knownZero = ~low;
      value.signBits = Math.clz32(low ^ (low >> 31));
    }
    this.constants.add(value);
    return value;
  }
}
