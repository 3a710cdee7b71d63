/**
 * One pass over the statements, then the work that had to wait for later symbols. An error ends its own statement and
 * no other, so one run reports them all.
 */
import { NOTE_SECTION } from "../object/notes.ts";
import { type ObjectFile, SectionFlag, SectionType } from "../object/object-file.ts";
import { type Diagnostic, diagnosticAt, SkerryError, type SourceText } from "../support/diagnostics.ts";
import { type Expression, ExpressionScanner } from "../support/expression.ts";
import { StatementError } from "../support/scanner.ts";
import { didYouMean } from "../support/suggest.ts";
import { elfIdentity } from "../target/elf-identity.ts";
import { Abi, type Target } from "../target/target.ts";
import { Conditions } from "./conditions.ts";
import { DATA_DIRECTIVES } from "./data-directives.ts";
import { DIRECTIVES, isIgnored, setVariable } from "./directives.ts";
import { assemblyFamily } from "./families.ts";
import type { FamilyAssembler, Output } from "./family.ts";
import { FileLines, type Line, LineStack, RunawayError } from "./lines.ts";
import { Macros } from "./macros.ts";
import { Linkage } from "./relocations.ts";
import { Room, SectionBuilder, usualKind } from "./sections.ts";
import { SymbolTable } from "./symbols.ts";

export interface AssemblerOptions {
  /** Serves `.include` and `.incbin`. `from` is the file that asks. Null when there is no such file. */
  readonly readInclude?: (path: string, from: string) => { readonly file: string; readonly bytes: Uint8Array } | null;
  readonly warn?: (warning: Diagnostic) => void;
}

interface Block {
  readonly line: Line;
  readonly end: string;
  readonly each: (scanner: ExpressionScanner) => void;
  readonly done: () => void;
}

const MAX_DIAGNOSTICS = 10_000;

/** Ends the whole run, not just a statement. */
class GivenUp extends SkerryError {}

export class Assembler implements Output {
  readonly sections: SectionBuilder[] = [];
  readonly symbols = new SymbolTable(() => this.section);
  readonly linkage = new Linkage(this.symbols, this.sections);
  readonly lines = new LineStack();
  readonly conditions = new Conditions(this.symbols);
  readonly family: FamilyAssembler;
  section: SectionBuilder;
  previousSection: SectionBuilder;
  readonly sectionStack: [SectionBuilder, SectionBuilder][] = [];
  /** The statement being assembled. */
  line: Line;

  private readonly sectionsByName = new Map<string, SectionBuilder>();
  private readonly macros = new Macros(this.lines);
  private readonly postponed: { readonly line: Line; readonly action: () => void }[] = [];
  private readonly errors: Diagnostic[] = [];
  /** The lines and texts of the diagnostics so far, since a repeated body repeats its mistakes. */
  private readonly said = new Set<string>();
  private readonly room = new Room();
  private openBlock: Block | null = null;

  constructor(
    private readonly source: SourceText,
    public target: Target,
    readonly options: AssemblerOptions,
  ) {
    this.line = { text: "", source, offset: 0, caller: null };
    this.section = this.previousSection = this.sectionNamed(".text");
    this.section.align = 4;
    this.family = assemblyFamily(target).assembler(this);
  }

  run(): ObjectFile {
    const file = new FileLines(this.source);
    this.lines.push(file);
    while (this.lines.depth > 0) this.attempt(() => this.nextStatement());
    this.attempt(() => this.family.flush?.());
    if (file.openComment !== null) this.report(file.openComment, "the comment does not end", 0);
    if (this.openBlock !== null) this.report(this.openBlock.line, `there is no ${this.openBlock.end} for this`, 0);
    for (const { line } of this.conditions.open) this.report(line, "there is no .endif for this", 0);

    this.symbols.close();
    for (const { line, action } of this.postponed) {
      this.line = line;
      this.attempt(action);
    }
    if (this.errors.length > 0) {
      const lineOf = ({ location }: Diagnostic): number => (location?.file === this.source.file ? location.line : 0);
      throw new SkerryError(this.errors.toSorted((a, b) => lineOf(a) - lineOf(b)));
    }
    const identity = elfIdentity(this.target);
    const sections = this.sections.map((each) => each.toSection());
    return { ...identity, shared: false, sections, symbols: this.linkage.symbols(identity.is64) };
  }

  sectionNamed(name: string, [type, flags]: [SectionType, number] = usualKind(name)): SectionBuilder {
    let section = this.sectionsByName.get(name);
    if (section === undefined) {
      this.sections.push((section = new SectionBuilder(this.sections.length, name, type, flags, this.room)));
      this.sectionsByName.set(name, section);
    }
    return section;
  }

  fixup(offset: number, width: number, expression: Expression, at: number, relative = false): void {
    const field = { section: this.section, offset, width, relative, at };
    this.later(() => this.linkage.resolve(field, this.symbols.evaluate(expression, at)));
  }

  later(action: () => void): void {
    this.postponed.push({ line: this.line, action });
  }

  block(end: string, each: (scanner: ExpressionScanner) => void, done: () => void): void {
    this.openBlock = { line: this.line, end, each, done };
  }

  rawBlock<T>(end: string, read: (text: string, source: SourceText | null, offset: number) => T): T {
    const opening = this.line;
    const lines: Line[] = [];
    for (;;) {
      const line = this.lines.nextWithin(true);
      if (line === null) throw new StatementError(`there is no ${end} for this`, 0);
      if (new ExpressionScanner(line.text).peekWord() === end) break;
      lines.push(line);
    }
    const text = lines.map((line) => line.text).join("\n");
    return read(text, opening.caller === null ? opening.source : null, (lines[0] ?? opening).offset);
  }

  note(bytes: Uint8Array): void {
    const notes = this.sectionNamed(NOTE_SECTION, [
      SectionType.Note,
      this.target.abi === Abi.Hsa ? SectionFlag.Alloc : 0,
    ]);
    notes.align = Math.max(notes.align, 4);
    notes.putBytes(bytes);
  }

  warn(message: string, at: number): void {
    this.record(diagnose("warning", this.line, message, at));
  }

  stopReading(): void {
    this.lines.clear();
    this.conditions.unwind(0);
  }

  private nextStatement(): void {
    const line = this.lines.next();
    if (line === null) return;
    this.line = line;
    const scanner = new ExpressionScanner(line.text, this.symbols);
    while (!scanner.atEnd() && this.label(scanner));
    if (scanner.atEnd()) return;
    this.statement(scanner);
    scanner.expectEnd();
  }

  /** Takes `name:` if it comes next. */
  private label(scanner: ExpressionScanner): boolean {
    if (!this.conditions.active || this.openBlock !== null) return false;
    const start = scanner.start();
    const isQuoted = scanner.peek() === '"';
    const name = isQuoted ? scanner.quoted() : scanner.word();
    if (name === "" || !scanner.accept(":")) {
      scanner.at = start;
      return false;
    }
    this.attempt(() => this.family.flush?.());
    this.symbols.defineLabel(name, start, isQuoted);
    return true;
  }

  private statement(scanner: ExpressionScanner): void {
    const start = scanner.start();
    const word = scanner.word();
    const directive = word.startsWith(".") ? word.toLowerCase() : null;
    if (directive !== null && this.conditions.directive(directive, scanner, this.line, this.lines.depth)) return;
    if (!this.conditions.active) return void scanner.rest();

    const assigns = word !== "" && scanner.peek() === "=" && this.openBlock === null;
    if (assigns && scanner.accept("=")) return setVariable(this, word, scanner, start);
    if (directive !== null && this.macros.directive(directive, scanner, this.line)) return;
    const afterWord = scanner.at;
    scanner.at = start;
    if (this.macros.has(word)) return this.macros.expand(scanner, this.line);
    if (this.openBlock !== null) return this.blockStatement(this.openBlock, scanner);
    if (directive === null) return this.family.instruction(scanner);

    scanner.at = afterWord;
    this.attempt(() => this.family.flush?.());
    const handler = DATA_DIRECTIVES[directive] ?? DIRECTIVES[directive];
    if (handler !== undefined) handler(this, scanner);
    else if (isIgnored(directive)) scanner.rest();
    else if (this.family.directive?.(directive, scanner) !== true) {
      const known = [...Object.keys(DATA_DIRECTIVES), ...Object.keys(DIRECTIVES)];
      scanner.fail(`unknown directive '${word}'${didYouMean(directive, known)}`, start);
    }
  }

  private blockStatement(block: Block, scanner: ExpressionScanner): void {
    if (!scanner.acceptWord(block.end)) return block.each(scanner);
    this.openBlock = null;
    block.done();
  }

  private attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      if (error instanceof StatementError) this.report(this.line, error.message, error.at);
      else if (error instanceof SkerryError && !(error instanceof GivenUp)) {
        for (const each of error.diagnostics)
          this.record(each.location ? each : diagnose("error", this.line, each.message, 0));
      } else throw error;
      if (error instanceof RunawayError) this.stopReading();
    }
  }

  private report(line: Line, message: string, at: number): void {
    this.record(diagnose("error", line, message, at));
  }

  private record(diagnostic: Diagnostic): void {
    const { severity, location, message } = diagnostic;
    const key = `${location?.file}:${location?.line}:${severity}:${message}`;
    if (this.said.has(key)) return;
    if (this.said.add(key).size > MAX_DIAGNOSTICS) {
      const last = diagnose("error", this.line, `more than ${MAX_DIAGNOSTICS} errors and warnings; giving up`, 0);
      throw new GivenUp([...this.errors, last]);
    }
    if (severity === "error") this.errors.push(diagnostic);
    else this.options.warn?.(diagnostic);
  }
}

/** An offset of zero stands for the statement as a whole. */
function diagnose(severity: Diagnostic["severity"], line: Line, message: string, at: number): Diagnostic {
  const { source, offset, text } = line;
  let outermost = line;
  while (outermost.caller !== null) outermost = outermost.caller;
  const unchanged = source.text.startsWith(text.slice(0, at), offset) || line.caller === null;
  const column = at > 0 && unchanged ? at : Math.max(text.search(/\S/), 0);
  const origin = outermost === line ? "" : ` (expanded from line ${outermost.source.locate(outermost.offset).line})`;
  return diagnosticAt(severity, message + origin, source, offset + column);
}
