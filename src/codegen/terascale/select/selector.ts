/**
 * What the selection rules share: the operands that IR values have become, and the means to emit nodes. A rule may
 * look through the value that it uses, since whatever then goes unused is removed as dead code.
 */
import { stageOf } from "../../../ir/module.ts";
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { inlineConstant, Select, SourceBit } from "../../../isa/terascale/source.ts";
import { NO_POSITION, type SkerryError } from "../../../support/diagnostics.ts";
import { int32Table } from "../../../support/tables.ts";
import { Entry, Kind, MachineBlock, type MachineFunction, type Node, NONE, type Pack, Role } from "../machine.ts";
import {
  inline,
  kindOf,
  NO_OPERAND,
  type Operand,
  OperandKind,
  toggled,
  UNDEFINED,
  valueOf,
  type Variable,
  ZERO,
} from "../operand.ts";
import { Survey } from "./survey.ts";

const SIGN = 1 << 31;

export class Selector {
  /** Of the IR value that is being selected. */
  position = NO_POSITION;
  block: MachineBlock;
  readonly survey: Survey;
  /** By the id of a condition: its inverse, where that is what was computed. */
  readonly inverses: Int32Array;
  /** By value id: its only word or its first, and where all its words are in `tupleWords`, or zero. */
  private readonly words: Int32Array;
  private readonly tuples: Int32Array;
  private readonly tupleWords: Operand[] = [NO_OPERAND];
  /** By register: the words that the program finds there when it starts. */
  private readonly inputs: Pack[] = [];

  constructor(readonly fn: MachineFunction) {
    const { valueCount } = fn.source;
    this.survey = new Survey(fn.source);
    this.inverses = int32Table(valueCount);
    this.words = int32Table(valueCount);
    this.tuples = int32Table(valueCount);
    fn.blocks.push((this.block = new MachineBlock(0, Entry.Start, 0, [])));
  }

  usesOf(value: Value): number {
    return this.survey.uses[value.id];
  }

  define(value: Value, operand: Operand): void {
    this.words[value.id] = operand;
  }

  defineWords(value: Value, words: readonly Operand[]): void {
    this.words[value.id] = words[0];
    this.tuples[value.id] = this.tupleWords.length;
    for (let i = 0; i < words.length; i++) this.tupleWords.push(words[i]);
  }

  /** A value's only word, or its first. A condition is all ones or zero. */
  use(value: Value): Operand {
    const word = this.words[value.id];
    return word === NO_OPERAND ? (this.words[value.id] = this.leaf(value)) : word;
  }

  word(value: Value, index: number): Operand {
    if (index === 0) return this.use(value);
    const tuple = this.tuples[value.id];
    if (tuple !== 0) return this.tupleWords[tuple + index];
    return index === 1 && value.op === Op.Const ? this.immediate(value.imm2) : this.use(value);
  }

  wordsOf(value: Value): Operand[] {
    const words: Operand[] = [];
    for (let i = 0; 32 * i < value.type.bits; i++) words.push(this.word(value, i));
    return words;
  }

  immediate(bits: number): Operand {
    return this.fn.immediate(bits);
  }

  private leaf(value: Value): Operand {
    switch (value.op) {
      case Op.Const:
        return this.immediate(value.type.bits === 1 ? -value.imm : value.imm);
      case Op.FrameAddress:
        return this.immediate(value.imm);
      case Op.Address:
        // A shader's fetch buffers are its constant buffers, so none holds the variable.
        if (stageOf(this.fn.source.signature.convention) !== null) {
          throw this.refuse(`the global @${value.symbol.name} in a shader`, value);
        }
        return this.fn.address(value.symbol.name, value.imm);
      case Op.Undef:
        return UNDEFINED;
      case Op.Zero:
        return ZERO;
      default:
        throw new Error(`value ${value.id} is used before it is defined`);
    }
  }

  /** A float, or with `index` 1 a double's high word, with its sign operations as modifiers. OP3 has no `abs`. */
  float(value: Value, takesAbs: boolean = true, index: number = 0): Operand {
    let modifiers = 0;
    let at = value;
    for (; at.type.bits === 32 * (index + 1); at = at.args[0]) {
      if (at.op === Op.FAbs && takesAbs) modifiers |= SourceBit.Absolute;
      else if (at.op !== Op.FNeg) break;
      else if ((modifiers & SourceBit.Absolute) === 0) modifiers ^= SourceBit.Negate;
    }
    const operand = this.word(at, index);
    if (modifiers !== 0 || kindOf(operand) !== OperandKind.Literal) return toggled(operand, modifiers);
    const bits = this.fn.literals[valueOf(operand)];
    const opposite: Select = inlineConstant(bits ^ SIGN);
    return bits < 0 && opposite > 0 && opposite !== Select.OneInt
      ? toggled(inline(opposite), SourceBit.Negate)
      : operand;
  }

  newVariable(): Variable {
    return this.fn.newVariable(NONE, Role.Plain);
  }

  add(node: Node): Node {
    node.origin = this.position;
    return this.block.insert(node, null);
  }

  /** Emits a node that has no result. */
  effect(kind: Kind, op: AluOp, a: Operand = NO_OPERAND, b: Operand = NO_OPERAND): Node {
    return this.add(this.fn.newNode(kind, op, NO_OPERAND, a, b, NO_OPERAND));
  }

  /** Ends the block by leaving on only the lanes that pass a test. */
  predicate(op: AluOp, a: Operand, b: Operand): void {
    this.effect(Kind.Predicate, op, a, b);
  }

  alu1(op: AluOp, a: Operand): Operand {
    return this.alu3(op, a, NO_OPERAND, NO_OPERAND);
  }

  alu2(op: AluOp, a: Operand, b: Operand): Operand {
    return this.alu3(op, a, b, NO_OPERAND);
  }

  alu3(op: AluOp, a: Operand, b: Operand, c: Operand): Operand {
    const result = this.fn.newVariable(NONE, Role.Plain);
    this.add(this.fn.newNode(Kind.Alu, op, result, a, b, c));
    return result;
  }

  /** Emits an operation over `count` slots from `first` on, and gives the result of each. */
  wide(op: AluOp, first: number, count: number, sources: readonly Operand[]): Variable[] {
    const results: Variable[] = [];
    for (let i = 0; i < count; i++) results.push(this.fn.newVariable(first + i, Role.Plain));
    this.add(this.fn.newLongNode(Kind.Wide, op, results, sources));
    return results;
  }

  withImmediate(op: AluOp, a: Operand, bits: number): Operand {
    return this.alu2(op, a, this.immediate(bits));
  }

  /** So that it counts modulo 32, as in the IR. */
  shiftCount(count: Operand): Operand {
    return this.fn.target.features.shiftsByWholeCount ? this.withImmediate(AluOp.AND_INT, count, 31) : count;
  }

  copy(to: Variable, from: Operand): void {
    this.add(this.fn.newCopy(to, from));
  }

  /** A copy for a node that constrains its operand's place. Coalescing computes the operand there if it can. */
  carry(operand: Operand, channel: number = NONE, pack: Pack | null = null): Variable {
    const { fn } = this;
    const carrier = pack === null ? fn.newVariable(channel, Role.Carrier) : fn.newMember(pack, channel, Role.Carrier);
    this.copy(carrier, operand);
    return carrier;
  }

  /** New variables that share a register. */
  newPack(count: number): Variable[] {
    if (count === 1) return [this.newVariable()];
    const pack = this.fn.newPack();
    for (let i = 0; i < count; i++) this.fn.newMember(pack, NONE, Role.Plain);
    return pack.members.slice();
  }

  /** Puts word i in channel i of one register. Undefined words are left out. */
  gather(words: readonly Operand[]): Operand[] {
    const { fn } = this;
    if (words.length === 1) return [this.carry(words[0], 0)];
    const fits = (word: Variable, i: number): boolean =>
      words.indexOf(word) === i &&
      (fn.channels[word] === i || (fn.channels[word] === NONE && ((fn.channelsInPackOf(word) >> i) & 1) === 0));
    if (this.sharesRegister(words) && words.every(fits)) {
      words.forEach((word, i) => (fn.channels[word] = i));
      return words.slice();
    }
    const pack = fn.newPack();
    const carriers = words.slice();
    for (let i = 0; i < words.length; i++) if (words[i] !== UNDEFINED) carriers[i] = this.carry(words[i], i, pack);
    return carriers;
  }

  /** Puts the words in any channels of one register, but for those that a swizzle can supply. */
  gatherSwizzled(words: readonly Operand[]): Operand[] {
    const stored = words.filter((word) => !isSwizzleConstant(word));
    const isOne = stored.length > 0 && stored.every((word) => word > 0 && word === stored[0]);
    if ((isOne && this.mayUseInPlace) || this.sharesRegister(stored)) return words.slice();
    const pack = this.fn.newPack();
    const carriers = stored.map((word, i) => (stored.indexOf(word) === i ? this.carry(word, NONE, pack) : word));
    return words.map((word) => (isSwizzleConstant(word) ? word : carriers[stored.indexOf(word)]));
  }

  /** Only in the first attempt: a spilled word would come back in a register of its own. */
  get mayUseInPlace(): boolean {
    return this.fn.budget.words === Infinity;
  }

  private sharesRegister(words: readonly Operand[]): boolean {
    const { packIds } = this.fn;
    const isWithFirst = (word: Operand): boolean =>
      word > 0 && packIds[word] !== 0 && packIds[word] === packIds[words[0]];
    return this.mayUseInPlace && words.length > 0 && words.every(isWithFirst);
  }

  input(register: number, channel: number): Operand {
    const { fn, inputs } = this;
    while (inputs.length <= register) fn.inputRegisters = inputs.push(fn.newPack(inputs.length));
    const pack = inputs[register];
    return pack.members.find((member) => fn.channels[member] === channel) ?? fn.newMember(pack, channel, Role.Plain);
  }

  /** Once all are known. */
  defineInputs(): void {
    const [entry] = this.fn.blocks;
    const { first } = entry;
    for (const { members } of this.inputs)
      for (const input of members) entry.insert(this.fn.newDefinition(input), first);
  }

  refuse(what: string, at: Value): SkerryError {
    return this.fn.source.error(`${what} is not supported on ${this.fn.target.chip.name}`, at);
  }
}

function isSwizzleConstant(word: Operand): boolean {
  return word === UNDEFINED || word === ZERO || word === inline(Select.One);
}

export function isConstant(value: Value, bits: number): boolean {
  return value.op === Op.Const && value.type.bits <= 32 && value.imm === bits;
}
