/** Where a family of chips plugs in to the assembler and the disassembler, which know nothing of instructions. */
import type { ObjectFile, ObjectSymbol, Relocation, Section } from "../object/object-file.ts";
import type { SourceText } from "../support/diagnostics.ts";
import type { Expression, ExpressionScanner } from "../support/expression.ts";
import type { Target } from "../target/target.ts";
import type { Linkage } from "./relocations.ts";
import type { SectionBuilder } from "./sections.ts";
import type { SymbolTable } from "./symbols.ts";

/** The assembly under way. Offsets named `at` are in the present statement's text, and place errors. */
export interface Output {
  target: Target;
  /** The section being written: `size`, `putWords`, `setWord`. */
  readonly section: SectionBuilder;
  readonly symbols: SymbolTable;
  readonly linkage: Linkage;
  /**
   * Fills in `width` bytes at `offset` of the present section, which must be zeros, with a value or a relocation.
   * With `relative`, a bare symbol stands for its distance from the field.
   */
  fixup(offset: number, width: number, expression: Expression, at: number, relative?: boolean): void;
  /**
   * Runs when the whole file has been read, so that `symbols.evaluate` knows every label. A `StatementError` that it
   * throws is placed in the present statement.
   */
  later(action: () => void): void;
  /** Hands the statements that follow to `each`, up to the directive `end`; then calls `done`. */
  block(end: string, each: (scanner: ExpressionScanner) => void, done: () => void): void;
  /** Hands `read` the lines up to the directive `end`, comments and all, with where they start. */
  rawBlock<T>(end: string, read: (text: string, source: SourceText | null, offset: number) => T): T;
  /** Appends to the note section. */
  note(bytes: Uint8Array): void;
}

/** Errors are thrown as `StatementError`; the assembler reports them and goes on to the next statement. */
export interface FamilyAssembler {
  /** The word that pads code. */
  readonly padding: number;
  /** A statement that is no label, directive or macro. The scanner must be left at its end. */
  instruction(scanner: ExpressionScanner): void;
  /** False when the family has no such directive. `name` has its dot, and has been read. */
  directive?(name: string, scanner: ExpressionScanner): boolean;
  /** Called before each label, before each directive that is not a condition or a macro, and at the end. */
  flush?(): void;
}

/** A relocation, as the disassembler spells it. */
export interface Reference extends Relocation {
  /** Quoted if need be; with `remainder` added, it is the relocation's target. */
  readonly name: string;
  readonly remainder: number;
}

/** A piece of a listing. */
export interface Statement {
  readonly offset: number;
  readonly size: number;
  /** The offset in the section that it branches to, if any. */
  readonly target?: number;
  /** Whole lines, each ending in a newline. `label` is the name at `target`, if one could be put there. */
  print(label?: string): string;
}

/** One section, as a family's disassembler sees it. Offsets count from its start. */
export interface SectionView {
  readonly bytes: Uint8Array;
  referenceAt(offset: number): Reference | undefined;
  referencesWithin(start: number, end: number): Reference[];
  /** The bytes as data directives, relocations included. */
  data(start: number, end: number): Statement[];
}

/** Statements that cover `start` to `end`, which lies between symbols. With `isFunction`, a function starts there. */
export type FamilyDisassembler = (
  target: Target,
  view: SectionView,
  start: number,
  end: number,
  isFunction: boolean,
) => Statement[];

/** A structure that has directives of its own, such as a kernel descriptor. */
export interface RecordStatement extends Statement {
  /** Its directives define the symbol at which it starts. */
  readonly definesSymbol: boolean;
}

export interface AssemblyFamily {
  readonly assembler: (output: Output) => FamilyAssembler;
  readonly disassembler: FamilyDisassembler;
  /** What an object's listing starts with. */
  readonly preamble?: (target: Target) => string;
  /** The record that starts at a symbol and ends by `end`, if there is one. */
  readonly record?: (
    target: Target,
    object: ObjectFile,
    symbol: ObjectSymbol,
    view: SectionView,
    end: number,
  ) => RecordStatement | null;
  /** A note section as directives; null to have it as data. */
  readonly notes?: (section: Section, object: ObjectFile) => string | null;
}
