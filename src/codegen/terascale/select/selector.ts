/**
 * What the selection rules share: the operands that IR values have become, and the means to emit nodes. A rule may
 * look through the value that it uses, since whatever then goes unused is removed as dead code.
 */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { Select, SourceBit } from "../../../isa/terascale/source.ts";
import type { SkerryError } from "../../../support/diagnostics.ts";
import { NO_POSITION } from "../../../support/diagnostics.ts";
import {
  CHANNELS,
  copyNode,
  Entry,
  immediate,
  inline,
  Kind,
  MachineBlock,
  type MachineFunction,
  Node,
  NONE,
  Operand,
  OperandKind,
  Pack,
  type Variable,
} from "../machine.ts";

const SIGN = 1 << 31;

export class Selector {
  /** Of the IR value that is being selected. */
  position = NO_POSITION;
  block: MachineBlock;
  readonly undefinedWord = new Operand(OperandKind.Undefined, null, Select.Zero);
  readonly zero = inline(Select.Zero);
  /** By value id. */
  readonly uses: Int32Array;
  /** By the id of a condition: its inverse, where that is what was computed. */
  readonly inverses: (Operand | null)[];
  /** The words that the program finds in registers when it starts. */
  readonly inputs: Pack[] = [];
  private readonly words: (Operand | null)[];
  private readonly tuples: (Operand[] | null)[];

  constructor(readonly fn: MachineFunction) {
    const { valueCount, blocks } = fn.source;
    this.words = new Array<Operand | null>(valueCount).fill(null);
    this.tuples = new Array<Operand[] | null>(valueCount).fill(null);
    this.inverses = new Array<Operand | null>(valueCount).fill(null);
    this.uses = new Int32Array(valueCount);
    for (const { phis, body } of blocks) {
      this.countUses(phis);
      this.countUses(body);
    }
    fn.blocks.push((this.block = new MachineBlock(0, Entry.Start, 0)));
  }

  private countUses(values: readonly Value[]): void {
    for (let i = 0; i < values.length; i++) {
      const args = values[i].args;
      for (let a = 0; a < args.length; a++) this.uses[args[a].id]++;
    }
  }

  define(value: Value, operand: Operand): void {
    this.words[value.id] = operand;
  }

  defineWords(value: Value, words: Operand[]): void {
    this.words[value.id] = words[0];
    this.tuples[value.id] = words;
  }

  /** A value's only word, or its first. A condition is all ones or zero. */
  use(value: Value): Operand {
    return (this.words[value.id] ??= this.leaf(value));
  }

  word(value: Value, index: number): Operand {
    const tuple = this.tuples[value.id];
    if (tuple !== null) return tuple[index];
    return index === 1 && value.op === Op.Const ? immediate(value.imm2) : this.use(value);
  }

  wordsOf(value: Value): Operand[] {
    const words: Operand[] = [];
    for (let i = 0; 32 * i < value.type.bits; i++) words.push(this.word(value, i));
    return words;
  }

  private leaf(value: Value): Operand {
    switch (value.op) {
      case Op.Const:
        return immediate(value.type.bits === 1 ? -value.imm : value.imm);
      case Op.FrameAddress:
        return immediate(value.imm);
      case Op.Address:
        return new Operand(OperandKind.Symbol, null, value.imm, 0, value.symbol.name);
      case Op.Undef:
        return this.undefinedWord;
      case Op.Zero:
        return this.zero;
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
    if (operand.kind !== OperandKind.Literal || modifiers !== 0) return operand.modified(modifiers);
    const opposite = immediate(operand.value ^ SIGN);
    const isInline = opposite.kind === OperandKind.Inline && operand.value < 0;
    return isInline && opposite.value !== (Select.OneInt as number) ? opposite.modified(SourceBit.Negate) : operand;
  }

  add(node: Node): Node {
    node.origin = this.position;
    this.block.nodes.push(node);
    return node;
  }

  /** Emits a node of one new result. */
  emit(kind: Kind, op: AluOp, sources: Operand[], detail: number = 0): Operand {
    const result = this.fn.newVariable();
    this.add(new Node(kind, op, [result], sources)).detail = detail;
    return result.operand;
  }

  alu1(op: AluOp, a: Operand): Operand {
    return this.emit(Kind.Alu, op, [a]);
  }

  alu2(op: AluOp, a: Operand, b: Operand): Operand {
    return this.emit(Kind.Alu, op, [a, b]);
  }

  alu3(op: AluOp, a: Operand, b: Operand, c: Operand): Operand {
    return this.emit(Kind.Alu, op, [a, b, c]);
  }

  withImmediate(op: AluOp, a: Operand, bits: number): Operand {
    return this.alu2(op, a, immediate(bits));
  }

  /** So that it counts modulo 32, as in the IR. */
  shiftCount(count: Operand): Operand {
    return this.fn.target.features.shiftsByWholeCount ? this.withImmediate(AluOp.AND_INT, count, 31) : count;
  }

  copy(to: Variable, from: Operand): void {
    this.add(copyNode(to, from));
  }

  /** A copy for a node that constrains its operand's place. Coalescing computes the operand there if it can. */
  carry(operand: Operand, channel: number = NONE, pack: Pack | null = null): Variable {
    const carrier = this.fn.newVariable(channel);
    carrier.isCarrier = true;
    pack?.add(carrier);
    this.copy(carrier, operand);
    return carrier;
  }

  /** New variables that share a register. */
  newPack(count: number): Variable[] {
    if (count === 1) return [this.fn.newVariable()];
    const pack = new Pack();
    for (let i = 0; i < count; i++) pack.add(this.fn.newVariable());
    return pack.members.slice();
  }

  /** Puts word i in channel i of one register. Undefined words are left out. */
  gather(words: readonly Operand[]): Operand[] {
    if (words.length === 1) return [this.carry(words[0], 0).operand];
    const fits = (word: Operand, channel: number): boolean => {
      const { pack, channel: has } = word.variable!;
      return has === channel || (has === NONE && pack!.members.every((other) => other.channel !== channel));
    };
    const inPlace =
      words.every((word) => word.variable !== null) &&
      this.sharesRegister(words) &&
      words.every((word, i) => fits(word, i) && words.findIndex((other) => other.variable === word.variable) === i);
    if (inPlace) {
      words.forEach((word, i) => (word.variable!.channel = i));
      return words.slice();
    }
    const pack = new Pack();
    return words.map((word, i) => (word.kind === OperandKind.Undefined ? word : this.carry(word, i, pack).operand));
  }

  /** Puts the words in any channels of one register, but for those that a swizzle can supply. */
  gatherSwizzled(words: readonly Operand[]): Operand[] {
    const stored = words.filter((word) => !isSwizzleConstant(word));
    const first = stored.length > 0 ? stored[0].variable : null;
    const isOne = first !== null && stored.every((word) => word.variable === first);
    if ((isOne && this.mayUseInPlace) || this.sharesRegister(stored)) return words.slice();
    const pack = new Pack();
    const carriers = stored.map((word, i) =>
      stored.indexOf(word) === i ? this.carry(word, NONE, pack).operand : word,
    );
    return words.map((word) => (isSwizzleConstant(word) ? word : carriers[stored.indexOf(word)]));
  }

  /** Only in the first attempt: a spilled word would come back in a register of its own. */
  get mayUseInPlace(): boolean {
    return this.fn.budget.words === Infinity;
  }

  private sharesRegister(words: readonly Operand[]): boolean {
    const pack = words.length > 0 ? (words[0].variable?.pack ?? null) : null;
    return this.mayUseInPlace && pack !== null && words.every((word) => word.variable?.pack === pack);
  }

  input(register: number, channel: number): Operand {
    const pack = (this.inputs[register] ??= new Pack(register));
    this.fn.inputRegisters = Math.max(this.fn.inputRegisters, register + 1);
    return (pack.members.find((each) => each.channel === channel) ?? pack.add(this.fn.newVariable(channel))).operand;
  }

  /** Results for a wide node, in the slots from `first` on. */
  slotResults(first: number, count: number = CHANNELS): Variable[] {
    const results: Variable[] = [];
    for (let i = 0; i < count; i++) results.push(this.fn.newVariable(first + i));
    return results;
  }

  refuse(what: string, at: Value): SkerryError {
    return this.fn.source.error(`${what} is not supported on ${this.fn.target.chip.name}`, at);
  }
}

function isSwizzleConstant({ kind, value }: Operand): boolean {
  const select: Select = value;
  return (
    kind === OperandKind.Undefined || (kind === OperandKind.Inline && (select === Select.Zero || select === Select.One))
  );
}

export function isConstant(value: Value, bits: number): boolean {
  return value.op === Op.Const && value.type.bits <= 32 && value.imm === bits;
}

export function operandsOf(variables: readonly Variable[]): Operand[] {
  return variables.map((variable) => variable.operand);
}
