/**
 * The machine IR: blocks of nodes over one-word variables. A variable gets its channel while it is bundled and its
 * register afterwards, and keeps both for life. It is not SSA: a phi is a variable that each incoming edge copies to.
 *
 * The blocks are in the order of the final program, and each says which construct it opens or closes. Every `if` has
 * both arms, if only as empty blocks, so no edge is critical. A break is an `if` whose second arm leaves the loop.
 */
import type { Func } from "../../ir/module.ts";
import { AluOp } from "../../isa/terascale/alu-op.ts";
import type { Slots } from "../../isa/terascale/group-rules.ts";
import { type TeraScaleIsa, teraScaleIsa } from "../../isa/terascale/isa.ts";
import type { CfInstruction, FetchInstruction } from "../../isa/terascale/program.ts";
import { Channel, GPR_COUNT, inlineConstant, type Source } from "../../isa/terascale/source.ts";
import { NO_POSITION } from "../../support/diagnostics.ts";
import type { Target } from "../../target/target.ts";

export const NONE = -1;
export const CHANNELS = 4;
/** A frame in registers runs down this channel, which ids and stores want least. */
export const FRAME_CHANNEL = Channel.W;
/** Until registers are assigned, an instruction names a variable by its id plus this. */
export const FIRST_VIRTUAL = GPR_COUNT;

/** Variables that share one register, each in a channel of its own. */
export class Pack {
  readonly members: Variable[] = [];

  /** A register given here is fixed. */
  constructor(public register: number = NONE) {}

  add(variable: Variable): Variable {
    variable.pack = this;
    this.members.push(variable);
    return variable;
  }
}

export class Variable {
  register = NONE;
  pack: Pack | null = null;
  /** The variable that it was coalesced into. */
  merged: Variable | null = null;
  /** The times at which it holds a value: sorted pairs of a write and the last read. See `liveness.ts`. */
  segments: number[] = NO_SEGMENTS;
  /** It is written on several paths, so it is kept whether or not a later node reads it. */
  isJoin = false;
  /** It is only carried into the node that constrains its place, so spilling it would free nothing. */
  isCarrier = false;
  readonly operand: Operand;

  constructor(
    readonly id: number,
    public channel: number,
  ) {
    this.operand = new Operand(OperandKind.Variable, this, 0);
  }
}

export const NO_SEGMENTS: number[] = [];

export function rootOf(variable: Variable): Variable {
  let root = variable;
  while (root.merged !== null) root = root.merged;
  if (root !== variable) variable.merged = root;
  return root;
}

export const enum OperandKind {
  Variable,
  /** `value` is the hardware's selector. */
  Inline,
  Literal,
  /** The address of `symbol`, plus `value`. */
  Symbol,
  /** `value` is what `constantWord` gives. */
  Constant,
  /** Any value will do. */
  Undefined,
}

export class Operand {
  constructor(
    readonly kind: OperandKind,
    public variable: Variable | null,
    readonly value: number,
    /** `SourceBit.Negate` and `SourceBit.Absolute`. */
    readonly modifiers: number = 0,
    readonly symbol: string = "",
  ) {}

  modified(modifiers: number): Operand {
    return modifiers === this.modifiers
      ? this
      : new Operand(this.kind, this.variable, this.value, modifiers, this.symbol);
  }
}

export function inline(select: Source): Operand {
  return new Operand(OperandKind.Inline, null, select);
}

export function immediate(bits: number): Operand {
  const select = inlineConstant(bits);
  return select < 0 ? new Operand(OperandKind.Literal, null, bits | 0) : inline(select);
}

export const BANK_WORD_BITS = 14;

/** A word of a constant buffer, read through the constant cache. */
export function constantWord(bank: number, word: number): Operand {
  return new Operand(OperandKind.Constant, null, (bank << BANK_WORD_BITS) | word);
}

export const enum Kind {
  /** One result or none. On Cayman it may be repeated over several slots. */
  Alu,
  /** Sources slot by slot. It has one result, or one for each slot, with its channel fixed. */
  Wide,
  /** Gives its results no instruction: they are inputs, or undefined. */
  Define,
  /** Holds its sources until the program ends. */
  Keep,
  /** `detail` is a `ShareOp`. */
  Lds,
  /** Takes the result of one, which the bundler splits off. */
  LdsPop,
  /** Reads word `detail` of a frame in registers, moved by a source if there is one. */
  FrameRead,
  /** The same, with the value as first source. */
  FrameWrite,
  Barrier,
  Kill,
  /** Ends a block by turning off the lanes that do not take the first arm. */
  Predicate,
  /** Result i is element i of what `fetch` reads. */
  Fetch,
  /** `cf` writes memory, exports or waits. The sources are its data, then its index if it has one. */
  Control,
  /** `cf` reads all four channels of a register from memory. */
  Import,
  Fence,
}

export const enum Trait {
  /** A `MOV` between variables, which coalescing may remove. */
  Copy = 1 << 0,
  /** Fetches of memory that can change may not move above it. */
  Ordered = 1 << 1,
  /** A fetch of memory that nothing has written. */
  Invariant = 1 << 2,
  /** Which memory it writes, or needs earlier writes to have reached. */
  Global = 1 << 3,
  Scratch = 1 << 4,
  /** Its result is clamped to 0 to 1. */
  Clamp = 1 << 5,
  /** An access to the frame that has had its index moved to the address register. */
  Relative = 1 << 6,
}

export class Node {
  /** A set of `Trait`. */
  traits = 0;
  detail = 0;
  /** The `position` of the IR value that it was selected for. */
  origin = NO_POSITION;
  fetch: FetchInstruction | null = null;
  cf: CfInstruction | null = null;
  /** Of a spill or a reload. The word is kept in the channel of its element that this variable has. */
  spilled: Variable | null = null;
  /** Its place in the program; after bundling, its group's. */
  time = 0;
  /** A bit for each source that is read from PV or PS, and for each result that nothing reads from a register. */
  forwarded = 0;
  unread = 0;
  /** Once bundled, result i is written by `slots[slot + i]`. */
  slots: Slots | null = null;
  slot = 0;

  constructor(
    readonly kind: Kind,
    readonly op: AluOp,
    readonly results: Variable[],
    readonly sources: Operand[],
  ) {}
}

export function copyNode(to: Variable, from: Operand): Node {
  if (from.kind === OperandKind.Undefined) return new Node(Kind.Define, AluOp.NOP, [to], []);
  const node = new Node(Kind.Alu, AluOp.MOV, [to], [from]);
  if (from.variable !== null && from.modifiers === 0) node.traits = Trait.Copy;
  return node;
}

export function controlNode(cf: CfInstruction, sources: Operand[], traits: number): Node {
  const node = new Node(Kind.Control, AluOp.NOP, [], sources);
  node.cf = cf;
  node.traits = traits;
  return node;
}

export function fetchNode(fetch: FetchInstruction, results: Variable[], sources: Operand[], traits: number): Node {
  const node = new Node(Kind.Fetch, AluOp.NOP, results, sources);
  node.fetch = fetch;
  node.traits = traits;
  return node;
}

/** What control flow does just before a block. */
export const enum Entry {
  Start,
  Then,
  Else,
  Join,
  LoopHeader,
  LoopExit,
}

export class MachineBlock {
  nodes: Node[] = [];
  readonly preds: MachineBlock[] = [];
  /** An arm that ends by leaving the innermost loop. */
  leaves = false;
  /** Times of their own, before and after its nodes'. */
  start = 0;
  end = 0;
  /** Set by `findLiveOut`, and kept up by coalescing. */
  liveOut: Variable[] = [];
  /** What bundling makes of the nodes. */
  readonly code: CfInstruction[] = [];

  constructor(
    readonly index: number,
    readonly entry: Entry,
    readonly loopDepth: number,
  ) {}
}

export class MachineFunction {
  readonly isa: TeraScaleIsa;
  readonly blocks: MachineBlock[] = [];
  readonly variables: Variable[] = [];
  /** The registers that the hardware or the caller fills, and those that hold the frame. */
  inputRegisters = 0;
  frameBase = 0;
  frameRegisters = 0;
  /** In 16-byte elements. */
  scratchElements = 0;
  spills = 0;
  kills = false;
  /** Pairs of the first and the last time of each ALU clause. */
  readonly aluClauseTimes: number[] = [];
  registers = 0;

  constructor(
    readonly source: Func,
    readonly target: Target,
    readonly budget: Budget,
  ) {
    this.isa = teraScaleIsa(target.generation);
  }

  newVariable(channel: number = NONE): Variable {
    const variable = new Variable(this.variables.length, channel);
    this.variables.push(variable);
    return variable;
  }
}

/** What one attempt at a function may use. */
export interface Budget {
  readonly registers: number;
  /** How many words may be live at once before some are spilled. */
  readonly words: number;
  /** A larger frame goes to scratch memory. */
  readonly frameWords: number;
}

/** Gives each node and each end of a block a time of its own. */
export function numberNodes(fn: MachineFunction): void {
  let time = 0;
  for (const block of fn.blocks) {
    block.start = time++;
    const nodes = block.nodes;
    for (let i = 0; i < nodes.length; i++) nodes[i].time = time++;
    block.end = time;
  }
}
