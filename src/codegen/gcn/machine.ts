/**
 * The machine IR. Its instructions are the encoder's own, with virtual operands that allocation overwrites in place.
 *
 * A virtual register is always one 32-bit word. An operand is a list of words that must be adjacent at that instruction
 * alone, so liveness and spilling are exact to the word, and joining or splitting a tuple costs no instruction.
 * Words are assigned once, except the masks that gather lanes for a block.
 *
 * Blocks are in two graphs. Vector registers follow the paths that one lane can take; scalar registers follow the
 * path that the wavefront takes, which visits both sides of a divergent branch.
 */
import { appended, emptyList } from "../../ir/lists.ts";
import { type Func, isCallable } from "../../ir/module.ts";
import type { Value } from "../../ir/value.ts";
import { Instruction, Operand } from "../../isa/gcn/instruction.ts";
import { type InstructionSet, instructionSet } from "../../isa/gcn/instruction-set.ts";
import type { Opcode } from "../../isa/gcn/opcode.ts";
import { NO_POSITION } from "../../support/diagnostics.ts";
import type { Fixup } from "../../target/program.ts";
import type { Target } from "../../target/target.ts";
import { maxWorkGroupSize } from "../shared/work-group.ts";
import type { Shader } from "./shader-entry.ts";
import type { InlineAssembler } from "./splice-assembly.ts";

export const enum Bank {
  Scalar,
  Vector,
  /** Needs no register. Only a phi may keep one; the emitter turns the others into operand codes or moves. */
  Constant,
}

/** An operand code below 512; otherwise a place in `MachineFunction.members` times 32, plus a number of words. */
export type Ref = number;

/** The bundler inlines these, so the hottest loops take a `Ref` apart with them and not by calls. */
export const enum Refs {
  SizeBits = 5,
  SizeMask = (1 << SizeBits) - 1,
  FirstWord = 16,
  FirstVirtual = FirstWord << SizeBits,
}

export function isVirtual(ref: Ref): boolean {
  return ref >= Refs.FirstVirtual;
}

export function sizeOf(ref: Ref): number {
  return ref & Refs.SizeMask;
}

export function refOf(word: number): Ref {
  return (word << Refs.SizeBits) | 1;
}

export const enum Role {
  Real,
  /** Defines the registers that hold something when the function starts. */
  Entry,
  /**
   * Where the vector copies for the edge to `target` go. Without `src0` all active lanes take the edge. With it, those
   * in that mask do (those outside it, when `neg` is set), and `dst` is a spare mask for switching the others off.
   */
  Edge,
  /** Defines `dst` without giving it a value. */
  Undefined,
  /** Waits for the counters in `drain`, where anything can be outstanding. */
  Wait,
  /** `dst` gets the address of `symbol`, or of its place in the GOT, relative to the program counter. */
  Address,
  /** A call, and a callable function's return: real instructions that later passes must recognise. */
  Call,
  Return,
  /** Inline assembly: first a whole statement, then each of its instructions, whose encodings must stay. */
  Assembly,
  /** An instruction of inline assembly that nothing may be put in front of. */
  Verbatim,
  /** Stores `src0` as the word numbered `immediate`; loads that word to `dst`. */
  Spill,
  Reload,
}

/** The lanes that run an instruction. In any mode but the first, its vector result is a whole-wave value. */
export const enum LaneMode {
  Active,
  ActiveOfWhole,
  Quads,
  Wave,
}

/** What a memory instruction may touch. */
export const enum Memory {
  None = 0,
  Global = 1 << 0,
  Local = 1 << 1,
  Private = 1 << 2,
  All = Global | Local | Private,
}

/** Kinds of outstanding operation. A chip may count several of them together. */
export const enum Counter {
  Load,
  Lds,
  Export,
  Store,
  ScalarMemory,
  Sample,
}

/** Sets of `Counter`. */
export const enum Drain {
  Loads = (1 << Counter.Load) | (1 << Counter.Sample),
  VectorMemory = Loads | (1 << Counter.Store),
  Lds = 1 << Counter.Lds,
  Everything = (2 << Counter.Sample) - 1,
  /** As in LLVM, stores that have a counter of their own may be under way at a call and at a return. */
  BetweenFunctions = Everything & ~(1 << Counter.Store),
}

/** For a pinned operand: allocation chooses, and writes its choice in this one's place. */
export const ANY_REGISTER = -1;

/** Operands beyond an instruction's own, most in registers that a calling convention or a constraint names. */
export class Pinned {
  readonly uses: Ref[] = [];
  readonly useRegisters: number[] = [];
  readonly defs: Ref[] = [];
  readonly defRegisters: number[] = [];
  /** Operand codes of the registers whose contents are lost. */
  clobbers: readonly number[] = [];
  /** For a result in `ANY_REGISTER`, the use whose registers it must have. */
  readonly ties = new Map<number, number>();

  use(ref: Ref, register: number): this {
    this.uses.push(ref);
    this.useRegisters.push(register);
    return this;
  }

  define(ref: Ref, register: number): this {
    this.defs.push(ref);
    this.defRegisters.push(register);
    return this;
  }
}

/** What stands for an instruction's literal until the program is linked. */
export interface SymbolUse {
  readonly name: string;
  readonly kind: Fixup["kind"];
  readonly addend: number;
}

/** What `$N` stands for: a pinned operand by its index, a register that is never allocated, or a constant. */
export type AssemblyOperand = { use: number } | { def: number } | { register: number; size: number } | { text: string };

export interface AssemblyStatement {
  readonly text: string;
  readonly operands: readonly AssemblyOperand[];
  readonly origin: Value;
}

/** What an instruction wants of register allocation. The bit of a bank is `1 << bank`. */
export const enum Needs {
  Scalars = 1 << Bank.Scalar,
  Vectors = 1 << Bank.Vector,
  /** Some source is more than any one register will do for: it is a tuple, tied or pinned. */
  Placing = 1 << 2,
}

export const SOURCES = 4;

export class MachineInstruction extends Instruction {
  role: Role = Role.Real;
  /** It stays even when its results are unused, and keeps its order among its like. */
  ordered = false;
  memory: Memory = Memory.None;
  mode: LaneMode = LaneMode.Active;
  /** No store before it writes what it reads. */
  invariant = false;
  /** The source whose registers `dst` must reuse, or -1. */
  tied = -1;
  /** Its results may not share a register with its sources. */
  earlyClobber = false;
  pinned: Pinned | null = null;
  assembly: AssemblyStatement | null = null;
  symbol: SymbolUse | null = null;
  target: MachineBlock | null = null;
  /** A set of `Drain`: what must have finished first. */
  drain = 0;
  /** The `position` of the IR value that it was selected for. */
  origin = NO_POSITION;
  /** Rises through the function; set by `numberInstructions`. */
  position = 0;
  /** Set by `OperandWords`: where it lists the words of the results and then, each once, those of the sources. */
  firstDef = 0;
  firstUse = 0;
  endOfUses = 0;
  /** Likewise: a set of `Needs`. */
  needs = 0;

  // The bundler's own constructor would spread `arguments`, which is slow.
  constructor(opcode: Opcode) {
    super(opcode);
  }

  source(index: number): Ref {
    return index === 0 ? this.src0 : index === 1 ? this.src1 : index === 2 ? this.src2 : this.src3;
  }

  setSource(index: number, ref: Ref): void {
    if (index === 0) this.src0 = ref;
    else if (index === 1) this.src1 = ref;
    else if (index === 2) this.src2 = ref;
    else this.src3 = ref;
  }

  /** The sources, then the pinned uses. */
  get useCount(): number {
    return this.pinned === null ? SOURCES : SOURCES + this.pinned.uses.length;
  }

  use(index: number): Ref {
    return index < SOURCES ? this.source(index) : (this.pinned as Pinned).uses[index - SOURCES];
  }

  /** `dst`, `dst2`, then the pinned results. */
  get defCount(): number {
    return this.pinned === null ? 2 : 2 + this.pinned.defs.length;
  }

  def(index: number): Ref {
    return index === 0 ? this.dst : index === 1 ? this.dst2 : (this.pinned as Pinned).defs[index - 2];
  }
}

export const NO_WORD = 0;
export const NO_WORDS: readonly number[] = [];

export class Phi {
  /** One word for each predecessor in its bank's graph; `NO_WORD` where any value will do. */
  operands: number[] = [];
  /** Its register at the block's start, or -1 when it is in memory. */
  register = -1;

  constructor(readonly word: number) {}
}

/** A block's place in one of the two graphs. */
export class Flow {
  preds = emptyList<MachineBlock>();
  succs = emptyList<MachineBlock>();
  phis = emptyList<Phi>();
  /** From `findLiveness` on: the words of this bank, without the block's phis, and with the operands of its successors'. */
  liveIn = NO_WORDS;
  liveOut = NO_WORDS;
  /** The most that are live at once in the block. */
  pressure = 0;
  /** For a loop's header, the index of the last block that goes back to it; otherwise -1. */
  latch = -1;
}

/** When a block goes to the first of two successors. A condition and its opposite differ in the lowest bit. */
export const enum Condition {
  Scc0,
  Scc1,
  ExecZero,
  ExecNonZero,
  Always,
}

export class MachineBlock {
  index = -1;
  /** Without the final branch, which follows from `condition` and `scalar.succs`. */
  body = emptyList<MachineInstruction>();
  condition: Condition = Condition.Always;
  readonly scalar = new Flow();
  readonly vector = new Flow();
  /** The positions of its phis and of its end. */
  start = 0;
  end = 0;

  flow(bank: Bank): Flow {
    return bank === Bank.Scalar ? this.scalar : this.vector;
  }
}

export function link(bank: Bank, from: MachineBlock, to: MachineBlock): void {
  const source = from.flow(bank);
  const target = to.flow(bank);
  source.succs = appended(source.succs, to);
  target.preds = appended(target.preds, from);
}

const narrowNames = new Map<string, string>();

export class MachineFunction {
  readonly set: InstructionSet;
  /** The words in a lane mask. */
  readonly maskSize: number;
  readonly maxWorkGroupSize: number;
  blocks = emptyList<MachineBlock>();

  /** The lists of words that operands name. A word is also a place here, which holds the word itself. */
  readonly members: number[] = [];
  readonly banks: Bank[] = [];
  /** The value of a word that is a constant or a copy of one; otherwise null. */
  readonly constants = emptyList<number | null>();

  /** From `findLiveness` on: the lists that each instruction's `firstDef`, `firstUse` and `endOfUses` point into. */
  operandWords: Int32Array = new Int32Array(0);

  /** The words that the function finds in registers when it starts, by the name of what they hold. */
  readonly inputs = new Map<string, Ref>();
  /** Where a calling convention puts such words. A kernel's inputs move as others are enabled, and are not listed. */
  readonly inputRegisters = new Map<Ref, number>();
  /** It returns to a caller; otherwise the hardware starts it, and it ends its wavefront. */
  readonly isCallable: boolean;
  /** Null for a kernel or a callable function. */
  shader: Shader | null = null;
  /** The IR values that inactive lanes compute too, and the VGPRs set aside for them. */
  laneModes: Map<Value, LaneMode> | null = null;
  readonly wholeWaveRegisters: number[] = [];
  /** Null stands for an indirect call. */
  readonly callees = new Set<string | null>();
  /** It calls, or allocates at run time, so the stack pointer must be beyond its frame. */
  hasStackPointer = false;
  dynamicStack = false;
  /** Those of the return address and the frame pointer that a call or inline assembly overwrites. */
  readonly overwritten = new Set<number>();
  /** The operand codes that the constraints of its inline assembly name. Nothing can be set aside in these. */
  readonly namedByAssembly = new Set<number>();
  /** The most VGPRs in which it returns a result, or receives one. */
  resultVgprs = 0;
  /** It has a call or inline assembly, either of which may empty any register. */
  hasClobbers = false;
  hasImages = false;
  /** The scalar operand that marks the start of its frame. */
  frameRegister: number = Operand.Zero;
  /** Where in the frame the IR's variables begin. */
  variablesOffset = 0;
  /** A set of `KernelInput`. */
  enabledInputs = 0;
  usesScratch = false;
  usesFlatScratch = false;
  scratchBytes: number;
  scalarRegisters = 0;
  vectorRegisters = 0;
  /** A pair that allocation leaves free, for long branches. */
  spareSgprs = 0;
  usesVcc = false;
  scalarSpills = 0;
  vectorSpills = 0;

  constructor(
    readonly source: Func,
    readonly target: Target,
    readonly assemble: InlineAssembler,
  ) {
    this.set = instructionSet(target);
    this.maskSize = target.features.waveSize / 32;
    this.maxWorkGroupSize = maxWorkGroupSize(source);
    this.scratchBytes = source.frameBytes;
    this.isCallable = isCallable(source.signature.convention);
    while (this.members.length < Refs.FirstWord) this.addMember(NO_WORD, Bank.Constant, null);
  }

  get wordCount(): number {
    return this.members.length;
  }

  newRegister(bank: Bank, size: number): Ref {
    const first = this.members.length;
    for (let i = 0; i < size; i++) this.addMember(first + i, bank, null);
    return (first << Refs.SizeBits) | size;
  }

  newConstant(value: number): Ref {
    const word = this.members.length;
    this.addMember(word, Bank.Constant, value | 0);
    return refOf(word);
  }

  /** The words of `parts`, one after another. */
  join(parts: readonly Ref[]): Ref {
    const first = this.members.length;
    for (let i = 0; i < parts.length; i++) {
      const start = parts[i] >> Refs.SizeBits;
      for (let at = start; at < start + (parts[i] & Refs.SizeMask); at++)
        this.addMember(this.members[at], this.banks[at], null);
    }
    return (first << Refs.SizeBits) | (this.members.length - first);
  }

  word(ref: Ref, index: number): number {
    return this.members[(ref >> Refs.SizeBits) + index];
  }

  /** One word of an operand, as an operand. */
  part(ref: Ref, index: number): Ref {
    return (this.members[(ref >> Refs.SizeBits) + index] << Refs.SizeBits) | 1;
  }

  /** The bank of its first word, which in an instruction is that of all. */
  bankOf(ref: Ref): Bank {
    return this.banks[ref >> Refs.SizeBits];
  }

  /** It is virtual, and in that bank. */
  isIn(bank: Bank, ref: Ref): boolean {
    return ref >= Refs.FirstVirtual && this.banks[ref >> Refs.SizeBits] === bank;
  }

  opcode(name: string): Opcode {
    const opcode = this.set.find(name);
    if (opcode === undefined) throw new Error(`${this.target.chip.name} has no ${name}`);
    return opcode;
  }

  /** The opcode for lane masks, given its name for 64 lanes. */
  maskOpcode(name: string): string {
    if (this.maskSize === 2) return name;
    let narrow = narrowNames.get(name);
    if (narrow === undefined) narrowNames.set(name, (narrow = name.replace("b64", "b32")));
    return narrow;
  }

  instruction(
    name: string,
    dst: Ref = Operand.None,
    src0: Ref = Operand.None,
    src1: Ref = Operand.None,
  ): MachineInstruction {
    const instruction = new MachineInstruction(this.opcode(name));
    instruction.dst = dst;
    instruction.src0 = src0;
    instruction.src1 = src1;
    return instruction;
  }

  pseudo(role: Role): MachineInstruction {
    const instruction = this.instruction("s_nop");
    instruction.role = role;
    return instruction;
  }

  setBlocks(blocks: MachineBlock[]): void {
    for (let i = 0; i < blocks.length; i++) blocks[i].index = i;
    this.blocks = blocks;
  }

  private addMember(word: number, bank: Bank, constant: number | null): void {
    this.members.push(word);
    this.banks.push(bank);
    this.constants.push(constant);
  }
}

export function numberInstructions(fn: MachineFunction): void {
  let position = 0;
  for (let index = 0; index < fn.blocks.length; index++) {
    const block = fn.blocks[index];
    const { body } = block;
    block.start = ++position;
    for (let at = 0; at < body.length; at++) body[at].position = ++position;
    block.end = ++position;
  }
}
