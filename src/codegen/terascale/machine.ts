/**
 * The machine IR: blocks of nodes over one-word variables. A variable gets its channel while it is bundled and its
 * register afterwards, and keeps both for life. It is not SSA: a phi is a variable that each incoming edge copies to.
 *
 * The blocks are in the order of the final program, and each says which construct it opens or closes. Every `if` has
 * both arms, if only as empty blocks. A break is an `if` whose second arm leaves the loop.
 *
 * A node is the only object that an instruction needs. Its operands are a range of one array of the function's, and what
 * is known of variables is in tables by id. Those arrays grow, so a pass that adds nodes or variables must not keep them.
 */
import type { Func } from "../../ir/module.ts";
import { AluOp } from "../../isa/terascale/alu-op.ts";
import type { CfOp } from "../../isa/terascale/cf-table.ts";
import { type TeraScaleIsa, teraScaleIsa } from "../../isa/terascale/isa.ts";
import type { CfInstruction, FetchInstruction } from "../../isa/terascale/program.ts";
import { Channel, inlineConstant } from "../../isa/terascale/source.ts";
import { NO_POSITION } from "../../support/diagnostics.ts";
import { int32Table } from "../../support/tables.ts";
import type { Target } from "../../target/target.ts";
import {
  inline,
  kindOf,
  modifiersOf,
  NO_OPERAND,
  type Operand,
  OperandKind,
  operandOf,
  toggled,
  type Variable,
} from "./operand.ts";

export const NONE = -1;
export const CHANNELS = 4;
/** A frame in registers runs down this channel, which ids and stores want least. */
export const FRAME_CHANNEL = Channel.W;

export const LDS_OFFSET_SHIFT = 6;

/** Variables that share one register, each in a channel of its own. */
export class Pack {
  readonly members: Variable[] = [];

  /** A register given here is fixed. */
  constructor(
    readonly id: number,
    public register: number,
  ) {}
}

export const enum Role {
  /** It is written once. */
  Plain,
  /** It is written on several paths, so it is kept whether or not a later node reads it. */
  Join,
  /** A join that says where lanes are going. It is read where their other values are not seen, so it is never spilled. */
  Goal,
  /** It is only carried into the node that constrains its place, so spilling it would free nothing. */
  Carrier,
}

export const enum Kind {
  /** One result or none. On Cayman it may be repeated over several slots. */
  Alu,
  /** Sources slot by slot. It has one result, or one for each slot, with its channel fixed. */
  Wide,
  /** Gives its results no instruction: they are inputs, or undefined. */
  Define,
  /** `detail` is a `ShareOp`, and above `LDS_OFFSET_SHIFT` how many words further on its second address is. */
  Lds,
  /** Takes result `detail` of one, which the bundler splits off. */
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
  /** Holds its sources until the program ends. */
  Keep,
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
  /** An access to the frame that has had its index moved to the address register. */
  Relative = 1 << 5,
  /** A spill or a reload. The word is kept in the channel of its element that the variable `detail` has. */
  Spill = 1 << 6,
  /** A predicate that takes the lanes which fail it out of their loop, as Cayman's can. */
  Breaks = 1 << 7,
  /** Its result is clamped to 0 to 1. */
  Clamp = 1 << 8,
}

/** In `MachineFunction.fields`, for a result that nothing reads from a register. */
export const UNREAD = 1;

export class Node {
  previous: Node | null = null;
  next: Node | null = null;
  /** A set of `Trait`. */
  traits = 0;
  detail = 0;
  /** The `position` of the IR value that it was selected for. */
  origin = NO_POSITION;
  fetch: FetchInstruction | null = null;
  cf: CfInstruction | null = null;
  /** Its place in the program; after bundling, its group's. */
  time = 0;
  /** Once bundled, a bit for each slot that it takes. */
  slots = 0;

  /** Among the function's `operands`, its results run from `results` to `sources`, and its sources on to `end`. */
  constructor(
    readonly kind: Kind,
    readonly op: AluOp,
    public results: number,
    readonly sources: number,
    public end: number,
  ) {}
}

/** What the instructions of an ALU group have in common. */
export class Group {
  /** A bit for each slot that is taken, and three for its bank swizzle. */
  slots = 0;
  swizzles = 0;
  literals = 0;
  /** Nothing else may join it. */
  isClosed = false;
  address = 0;
}

/** How many of five slots a set has. */
export function slotCountOf(slots: number): number {
  return (slots & 1) + ((slots >> 1) & 1) + ((slots >> 2) & 1) + ((slots >> 3) & 1) + (slots >> 4);
}

/** A control-flow instruction: a clause, a branch, or a node's own. */
export class Statement {
  address = 0;
  popCount = 0;
  endsProgram = false;
  /** A clause has the groups or the fetches of the times from `start` up to `end`. */
  end: number;
  /** Of an ALU clause: its slots, and the windows of constants that it locks. */
  size = 0;
  window0 = NONE;
  window1 = NONE;

  /** `node` is the one that it stands for, or the first of its fetches. */
  constructor(
    public op: CfOp,
    public start: number,
    readonly node: Node | null,
  ) {
    this.end = start;
  }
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
  first: Node | null = null;
  last: Node | null = null;
  /** An arm that ends by leaving the innermost loop. */
  leaves = false;
  /** Times of their own, before and after its nodes'. */
  start = 0;
  end = 0;
  /** Set by `findLiveOut`, and kept up by coalescing. */
  liveOut: Variable[] = [];
  /** Its range of the function's `statements`. */
  firstStatement = 0;
  endStatement = 0;

  /**
   * `preds` are the edges that one lane can take. A lane that falls through to its goal writes nothing on the way, so it
   * has an edge straight there, and the edges to the tests that it passes lead no further.
   */
  constructor(
    readonly index: number,
    readonly entry: Entry,
    readonly loopDepth: number,
    public preds: MachineBlock[],
  ) {}

  /** For code that is seldom run. */
  nodes(): Node[] {
    const nodes: Node[] = [];
    for (let node = this.first; node !== null; node = node.next) nodes.push(node);
    return nodes;
  }

  /** Before `next`, or at the end. */
  insert(node: Node, next: Node | null): Node {
    const previous = next === null ? this.last : next.previous;
    node.previous = previous;
    node.next = next;
    if (previous === null) this.first = node;
    else previous.next = node;
    if (next === null) this.last = node;
    else next.previous = node;
    return node;
  }

  /** The node keeps its own links, so a walk may go on from it. */
  remove({ previous, next }: Node): void {
    if (previous === null) this.first = next;
    else previous.next = next;
    if (next === null) this.last = previous;
    else next.previous = previous;
  }
}

export interface SymbolAddress {
  readonly symbol: string;
  readonly addend: number;
}

/** What one attempt at a function may use. */
export interface Budget {
  readonly registers: number;
  /** How many words may be live at once before some are spilled. */
  readonly words: number;
  /** A larger frame goes to scratch memory. */
  readonly frameWords: number;
}

export class MachineFunction {
  readonly isa: TeraScaleIsa;
  readonly blocks: MachineBlock[] = [];

  /** The results and sources of all nodes, without modifiers. */
  operands: Int32Array;
  /**
   * Beside each source, its modifiers; and once it is bundled, its whole `Source` but for the number of a register.
   * Beside a result, `UNREAD` or zero.
   */
  fields: Int32Array;
  operandCount = 0;
  readonly literals: number[] = [];
  readonly symbols: SymbolAddress[] = [];
  private readonly interned = new Map<number | string, Operand>();

  /** One more than the greatest id. */
  variableCount = 1;
  /** By variable: its channel or `NONE`, its `Role`, and the id of its pack or zero. */
  channels: Int32Array;
  roles: Int32Array;
  packIds: Int32Array;
  readonly packs: (Pack | null)[] = [null];
  /** By variable: the time of its last read, which coalescing leaves for bundling. */
  lastReads: Int32Array | null = null;
  /** By variable, once they are assigned. */
  registerOf: Int32Array | null = null;

  /** What bundling makes: the blocks' statements, and by time the ALU groups. */
  readonly statements: Statement[] = [];
  readonly groups: (Group | null)[] = [];

  /** The registers that the hardware or the caller fills, and those that hold the frame. */
  inputRegisters = 0;
  frameBase = 0;
  frameRegisters = 0;
  /** In 16-byte elements. */
  scratchElements = 0;
  spills = 0;
  kills = false;
  registers = 0;

  constructor(
    readonly source: Func,
    readonly target: Target,
    readonly budget: Budget,
  ) {
    this.isa = teraScaleIsa(target.generation);
    let expected = 16;
    for (let i = 0; i < source.blocks.length; i++) expected += source.blocks[i].body.length;
    expected += expected >> 1;
    this.operands = int32Table(3 * expected);
    this.fields = int32Table(3 * expected);
    this.channels = int32Table(expected);
    this.roles = int32Table(expected);
    this.packIds = int32Table(expected);
  }

  newVariable(channel: number, role: Role): Variable {
    const variable = this.variableCount++;
    if (variable === this.channels.length) {
      this.channels = doubled(this.channels);
      this.roles = doubled(this.roles);
      this.packIds = doubled(this.packIds);
    }
    this.channels[variable] = channel;
    this.roles[variable] = role;
    return variable;
  }

  newPack(register: number = NONE): Pack {
    const pack = new Pack(this.packs.length, register);
    this.packs.push(pack);
    return pack;
  }

  newMember(pack: Pack, channel: number, role: Role): Variable {
    const variable = this.newVariable(channel, role);
    this.packIds[variable] = pack.id;
    pack.members.push(variable);
    return variable;
  }

  packOf(variable: Variable): Pack | null {
    return this.packs[this.packIds[variable]];
  }

  /** A bit for each channel that a member of the variable's pack has. */
  channelsInPackOf(variable: Variable): number {
    const pack = this.packOf(variable);
    let taken = 0;
    for (let i = 0; pack !== null && i < pack.members.length; i++) {
      const channel = this.channels[pack.members[i]];
      if (channel !== NONE) taken |= 1 << channel;
    }
    return taken;
  }

  immediate(bits: number): Operand {
    const select = inlineConstant(bits);
    if (select >= 0) return inline(select);
    let operand = this.interned.get(bits | 0);
    if (operand === undefined) {
      operand = operandOf(OperandKind.Literal, this.literals.push(bits | 0) - 1);
      this.interned.set(bits | 0, operand);
    }
    return operand;
  }

  address(symbol: string, addend: number): Operand {
    const key = `${symbol}+${addend}`;
    let operand = this.interned.get(key);
    if (operand === undefined) {
      operand = operandOf(OperandKind.Symbol, this.symbols.push({ symbol, addend }) - 1);
      this.interned.set(key, operand);
    }
    return operand;
  }

  /** These two copy, so they are for code that is seldom run. */
  resultsOf({ results, sources }: Node): Variable[] {
    return this.operandsIn(results, sources);
  }

  sourcesOf({ sources, end }: Node): Operand[] {
    return this.operandsIn(sources, end);
  }

  private operandsIn(from: number, to: number): Operand[] {
    const operands: Operand[] = [];
    for (let at = from; at < to; at++) operands.push(this.operands[at]);
    return operands;
  }

  /** The result and the last sources may be `NO_OPERAND`. */
  newNode(kind: Kind, op: AluOp, result: Variable, a: Operand, b: Operand, c: Operand): Node {
    const results = this.operandCount;
    if (result !== NO_OPERAND) this.addOperand(result);
    const sources = this.operandCount;
    if (a !== NO_OPERAND) this.addOperand(a);
    if (b !== NO_OPERAND) this.addOperand(b);
    if (c !== NO_OPERAND) this.addOperand(c);
    return new Node(kind, op, results, sources, this.operandCount);
  }

  newLongNode(kind: Kind, op: AluOp, results: readonly Variable[], sources: readonly Operand[]): Node {
    const first = this.operandCount;
    for (let i = 0; i < results.length; i++) this.addOperand(results[i]);
    for (let i = 0; i < sources.length; i++) this.addOperand(sources[i]);
    return new Node(kind, op, first, first + results.length, this.operandCount);
  }

  private addOperand(operand: Operand): void {
    const at = this.operandCount++;
    if (at === this.operands.length) {
      this.operands = doubled(this.operands);
      this.fields = doubled(this.fields);
    }
    const modifiers = modifiersOf(operand);
    this.operands[at] = toggled(operand, modifiers);
    this.fields[at] = modifiers;
  }

  /** `from` has no modifiers. */
  newCopy(to: Variable, from: Operand): Node {
    if (kindOf(from) === OperandKind.Undefined) return this.newDefinition(to);
    const node = this.newNode(Kind.Alu, AluOp.MOV, to, from, NO_OPERAND, NO_OPERAND);
    if (from > 0) node.traits = Trait.Copy;
    return node;
  }

  newDefinition(variable: Variable): Node {
    return this.newNode(Kind.Define, AluOp.NOP, variable, NO_OPERAND, NO_OPERAND, NO_OPERAND);
  }

  newControl(cf: CfInstruction, sources: readonly Operand[], traits: number): Node {
    const node = this.newLongNode(Kind.Control, AluOp.NOP, [], sources);
    node.cf = cf;
    node.traits = traits;
    return node;
  }

  newFetch(fetch: FetchInstruction, results: readonly Variable[], sources: readonly Operand[], traits: number): Node {
    const node = this.newLongNode(Kind.Fetch, AluOp.NOP, results, sources);
    node.fetch = fetch;
    node.traits = traits;
    return node;
  }
}

export function doubled(table: Int32Array): Int32Array {
  const larger = int32Table(2 * table.length);
  larger.set(table);
  return larger;
}
