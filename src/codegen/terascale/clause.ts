/** An ALU clause that is being filled: its groups, its size, and the lines of constants that it locks. */
import { aluClause } from "../../isa/terascale/build.ts";
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { emptySlots, groupOf, internLiteral } from "../../isa/terascale/group-rules.ts";
import { type CfInstruction, KCacheMode, MAX_LITERALS, type SymbolLiteral } from "../../isa/terascale/program.ts";
import { kcache, type Source } from "../../isa/terascale/source.ts";
import { BANK_WORD_BITS, NONE, type Operand, OperandKind } from "./machine.ts";

/** A lock covers two lines of sixteen constants, which have four words each. */
const WINDOW_WORD_BITS = 7;
const WINDOW_BITS = BANK_WORD_BITS - WINDOW_WORD_BITS;

export class OpenGroup {
  readonly slots = emptySlots();
  /** A bit for each slot that is taken. */
  taken = 0;
  /** A bit for each read port that is taken, and how many sources are cached constants. */
  ports = 0;
  constants = 0;
  readonly literals: number[] = [];
  symbols: SymbolLiteral[] | null = null;

  /** The index of the literal that holds an operand, which is added if new; `NONE` if there is no room. */
  literalFor({ kind, value, symbol }: Operand): number {
    if (kind === OperandKind.Literal) return internLiteral(this.literals, value);
    const known = this.symbols?.find((each) => each.symbol === symbol && each.addend === value);
    if (known !== undefined) return known.index;
    if (this.literals.length === MAX_LITERALS) return NONE;
    // No number is mistaken for it, since zero is an inline constant.
    const index = this.literals.push(0) - 1;
    (this.symbols ??= []).push({ index, symbol, addend: value });
    return index;
  }

  keepLiterals(count: number): void {
    while (this.literals.length > count) this.literals.pop();
    if (this.symbols !== null) this.symbols = this.symbols.filter(({ index }) => index < count);
  }
}

export class OpenClause {
  readonly groups: OpenGroup[] = [];
  slotCount = 0;
  private readonly windows: number[] = [];

  /** Group i has the time `start + i`. */
  constructor(public start: number) {}

  get end(): number {
    return this.start + this.groups.length;
  }

  /** Locks the constants among `sources`: all of them, or if they do not fit, none. */
  lock(sources: readonly Operand[]): boolean {
    const { windows } = this;
    const before = windows.length;
    for (let i = 0; i < sources.length; i++) {
      const window = sources[i].value >> WINDOW_WORD_BITS;
      if (sources[i].kind === OperandKind.Constant && !windows.includes(window)) windows.push(window);
    }
    if (windows.length <= 2) return true;
    windows.length = before;
    return false;
  }

  constant({ value }: Operand): Source {
    return kcache(this.windows.indexOf(value >> WINDOW_WORD_BITS), (value >> 2) & 31, value & 3);
  }

  finish(): CfInstruction {
    const groups = this.groups.map(({ slots, literals, symbols }) => {
      const group = groupOf(slots, literals);
      group.symbols = symbols;
      return group;
    });
    const cf = aluClause(CfOp.ALU, groups);
    const lockOf = (window: number): number[] => [
      KCacheMode.TwoLines,
      window >> WINDOW_BITS,
      2 * (window & ((1 << WINDOW_BITS) - 1)),
    ];
    if (this.windows.length > 0) [cf.mode0, cf.bank0, cf.line0] = lockOf(this.windows[0]);
    if (this.windows.length > 1) [cf.mode1, cf.bank1, cf.line1] = lockOf(this.windows[1]);
    return cf;
  }
}
