/** The directives for sections, symbols and the flow of the input. */
import { encodeUtf8 } from "../object/bytes.ts";
import { Binding, NoSection, SectionFlag, SectionType, SymbolType, Visibility } from "../object/object-file.ts";
import { SourceText } from "../support/diagnostics.ts";
import type { ExpressionScanner } from "../support/expression.ts";
import { decodeText } from "../support/text.ts";
import type { Assembler } from "./assembler.ts";
import { readIncluded, readPower } from "./data-directives.ts";
import { FileLines } from "./lines.ts";
import { exactly } from "./relocations.ts";
import { FLAG_LETTERS, type SectionBuilder, TYPE_NAMES, usualKind } from "./sections.ts";
import type { AssemblySymbol } from "./symbols.ts";

export type Directive = (assembler: Assembler, scanner: ExpressionScanner) => void;

const SYMBOL_TYPES: Readonly<Record<string, SymbolType>> = {
  function: SymbolType.Function,
  STT_FUNC: SymbolType.Function,
  object: SymbolType.Object,
  STT_OBJECT: SymbolType.Object,
  notype: SymbolType.None,
  STT_NOTYPE: SymbolType.None,
};

export const DIRECTIVES: Readonly<Record<string, Directive | undefined>> = {
  ".text": (assembler) => enter(assembler, assembler.sectionNamed(".text")),
  ".data": (assembler) => enter(assembler, assembler.sectionNamed(".data")),
  ".rodata": (assembler) => enter(assembler, assembler.sectionNamed(".rodata")),
  ".bss": (assembler) => enter(assembler, assembler.sectionNamed(".bss")),
  ".section": section,
  ".previous": (assembler) => enter(assembler, assembler.previousSection),
  ".pushsection"(assembler, scanner) {
    assembler.sectionStack.push([assembler.section, assembler.previousSection]);
    section(assembler, scanner);
  },
  ".popsection"(assembler, scanner) {
    [assembler.section, assembler.previousSection] =
      assembler.sectionStack.pop() ?? scanner.fail("there is no .pushsection for this", 0);
  },

  ".globl": (assembler, scanner) => mark(assembler, scanner, { binding: Binding.Global }),
  ".global": (assembler, scanner) => mark(assembler, scanner, { binding: Binding.Global }),
  ".weak": (assembler, scanner) => mark(assembler, scanner, { binding: Binding.Weak }),
  ".local": (assembler, scanner) => mark(assembler, scanner, { binding: Binding.Local }),
  ".hidden": (assembler, scanner) => mark(assembler, scanner, { visibility: Visibility.Hidden }),
  ".protected": (assembler, scanner) => mark(assembler, scanner, { visibility: Visibility.Protected }),
  ".internal": (assembler, scanner) => mark(assembler, scanner, { visibility: Visibility.Internal }),
  ".extern": (assembler, scanner) => mark(assembler, scanner, {}),
  ".type"(assembler, scanner) {
    const symbol = assembler.symbols.named(scanner.name());
    scanner.accept(",");
    symbol.type = readKeyword(scanner, SYMBOL_TYPES, "symbol type");
  },
  ".size"(assembler, scanner) {
    const symbol = assembler.symbols.named(scanner.name());
    scanner.expect(",");
    const at = scanner.start();
    const size = scanner.expression();
    assembler.later(() => {
      const bytes = assembler.symbols.number(size, at);
      if (bytes < 0n) scanner.fail("a size cannot be negative", at);
      symbol.size = exactly(bytes, "size", at);
    });
  },
  ".set": assign,
  ".equ": assign,
  ".equiv"(assembler, scanner) {
    const start = scanner.start();
    if (assembler.symbols.named(scanner.name()).isDefined) scanner.fail("this is already defined", start);
    scanner.at = start;
    assign(assembler, scanner);
  },
  ".comm": (assembler, scanner) => common(assembler, scanner, false),
  ".lcomm": (assembler, scanner) => common(assembler, scanner, true),

  ".ident"(assembler, scanner) {
    const comment = assembler.sectionNamed(".comment", [SectionType.Progbits, SectionFlag.Merge | SectionFlag.Strings]);
    comment.entrySize = 1;
    comment.putBytes(encodeUtf8(`${comment.size === 0 ? "\0" : ""}${scanner.quoted()}\0`));
  },
  ".include"(assembler, scanner) {
    const { file, bytes } = readIncluded(assembler, scanner);
    assembler.lines.push(new FileLines(new SourceText(file, decodeText(bytes))));
  },
  ".exitm"(assembler, scanner) {
    if (!assembler.lines.leaveMacro()) scanner.fail(".exitm is outside a macro", 0);
    assembler.conditions.unwind(assembler.lines.depth);
  },
  ".end": (assembler) => assembler.stopReading(),
  ".err": (_, scanner) => scanner.fail(".err was reached", 0),
  ".error": (_, scanner) => scanner.fail(scanner.atEnd() ? ".error was reached" : scanner.quoted(), 0),
  ".warning": (assembler, scanner) => assembler.warn(scanner.atEnd() ? ".warning was reached" : scanner.quoted(), 0),
};

/** Line tables, unwind tables and hints for the linker, none of which changes the code. */
export function isIgnored(directive: string): boolean {
  return /^\.(file|loc|cfi_\w+|addrsig|addrsig_sym)$/.test(directive);
}

function enter(assembler: Assembler, entered: SectionBuilder): void {
  assembler.previousSection = assembler.section;
  assembler.section = entered;
}

function section(assembler: Assembler, scanner: ExpressionScanner): void {
  const name = scanner.peek() === '"' ? scanner.quoted() : (/^[^\s,]*/.exec(scanner.text.slice(scanner.at))?.[0] ?? "");
  if (scanner.text[scanner.at - 1] !== '"') scanner.at += name.length;
  if (name === "") scanner.fail("expected a section's name");
  let [type, flags] = usualKind(name);
  let entrySize = 0;
  if (scanner.accept(",")) {
    const start = scanner.start();
    for (const letter of scanner.quoted()) {
      // Groups, link order, exclusion and retention only guide a linker's garbage collection.
      flags |=
        FLAG_LETTERS[letter] ??
        ("GoeR?".includes(letter) ? 0 : scanner.fail(`unknown section flag '${letter}'`, start));
    }
    if (scanner.accept(",")) type = readKeyword(scanner, TYPE_NAMES, "section type");
    if (flags & SectionFlag.Merge) {
      scanner.expect(",");
      entrySize = scanner.integer("the size of an entry", 1, 2 ** 31);
    }
    if (scanner.accept(",")) scanner.rest();
  }
  enter(assembler, assembler.sectionNamed(name, [type, flags]));
  assembler.section.entrySize ||= entrySize;
}

/** `@word`, `%word`, `"word"` or `word`. */
function readKeyword<T>(scanner: ExpressionScanner, table: Readonly<Record<string, T>>, what: string): T {
  const start = scanner.start();
  if (!scanner.accept("@")) scanner.accept("%");
  const word = scanner.name();
  return Object.hasOwn(table, word) ? table[word] : scanner.fail(`unsupported ${what} '${word}'`, start);
}

function mark(
  assembler: Assembler,
  scanner: ExpressionScanner,
  marks: Partial<Pick<AssemblySymbol, "binding" | "visibility">>,
): void {
  do Object.assign(assembler.symbols.named(scanner.name()), marks);
  while (scanner.accept(","));
}

function assign(assembler: Assembler, scanner: ExpressionScanner): void {
  const start = scanner.start();
  const name = scanner.name();
  scanner.expect(",");
  setVariable(assembler, name, scanner, start);
}

export function setVariable(assembler: Assembler, name: string, scanner: ExpressionScanner, start: number): void {
  if (name === ".") scanner.fail("use .org to move the position", start);
  const at = scanner.start();
  const definition = scanner.expression();
  const symbol = assembler.symbols.setVariable(name, definition, start);
  const evaluate = (): void => void assembler.symbols.evaluate({ kind: "symbol", name: symbol.key, specifier: "" }, at);
  if (definition.kind !== "number") assembler.later(evaluate);
}

/** `name, size[, log2 of the alignment]`: zeros that the linker places, or for a local symbol that go in `.bss`. */
function common(assembler: Assembler, scanner: ExpressionScanner, local: boolean): void {
  const start = scanner.start();
  const symbol = assembler.symbols.named(scanner.name());
  if (symbol.isDefined) scanner.fail(`'${symbol.name}' is already defined`, start);
  scanner.expect(",");
  symbol.size = scanner.integer("the size", 0, 2 ** 32);
  symbol.type = SymbolType.Object;
  const align = scanner.accept(",") ? readPower(scanner) : 1;
  if (local || symbol.binding === Binding.Local) {
    const zeros = assembler.sectionNamed(".bss");
    zeros.align = Math.max(zeros.align, align);
    zeros.grow(zeros.gapTo(align));
    symbol.section = zeros.index;
    symbol.offset = zeros.grow(symbol.size);
  } else {
    symbol.binding ??= Binding.Global;
    symbol.section = NoSection.Common;
    symbol.offset = align;
  }
}
