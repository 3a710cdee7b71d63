/** The directives that put bytes in a section. */
import { encodeUtf8 } from "../object/bytes.ts";
import type { ExpressionScanner } from "../support/expression.ts";
import { f32ToBits, f64ToBits } from "../support/float.ts";
import { MAX_ALIGNMENT } from "../support/limits.ts";
import type { Assembler } from "./assembler.ts";
import type { Directive } from "./directives.ts";
import { checkRange } from "./relocations.ts";

const MAX_COUNT = 2 ** 32;

export const DATA_DIRECTIVES: Readonly<Record<string, Directive | undefined>> = {
  ".byte": (assembler, scanner) => integers(assembler, scanner, 1),
  ".short": (assembler, scanner) => integers(assembler, scanner, 2),
  ".hword": (assembler, scanner) => integers(assembler, scanner, 2),
  ".2byte": (assembler, scanner) => integers(assembler, scanner, 2),
  ".long": (assembler, scanner) => integers(assembler, scanner, 4),
  ".int": (assembler, scanner) => integers(assembler, scanner, 4),
  ".4byte": (assembler, scanner) => integers(assembler, scanner, 4),
  ".quad": (assembler, scanner) => integers(assembler, scanner, 8),
  ".8byte": (assembler, scanner) => integers(assembler, scanner, 8),
  ".float": (assembler, scanner) => floats(assembler, scanner, 4),
  ".single": (assembler, scanner) => floats(assembler, scanner, 4),
  ".double": (assembler, scanner) => floats(assembler, scanner, 8),
  ".uleb128": (assembler, scanner) => variableLength(assembler, scanner, false),
  ".sleb128": (assembler, scanner) => variableLength(assembler, scanner, true),
  ".ascii": (assembler, scanner) => strings(assembler, scanner, false),
  ".asciz": (assembler, scanner) => strings(assembler, scanner, true),
  ".string": (assembler, scanner) => strings(assembler, scanner, true),
  ".zero": space,
  ".space": space,
  ".skip": space,
  ".fill"({ section }, scanner) {
    const count = scanner.integer("the count", 0, MAX_COUNT);
    const width = scanner.accept(",") ? scanner.integer("the size", 0, 8) : 1;
    section.fill(count, width, scanner.accept(",") ? BigInt.asUintN(32, scanner.absolute()) : 0n);
  },
  ".org"({ section, symbols }, scanner) {
    const start = scanner.start();
    const { symbol, minus, addend } = symbols.evaluate(scanner.expression(), start);
    if (minus !== null || (symbol !== null && symbol.section !== section.index))
      scanner.fail("expected a place in this section", start);
    const distance = (symbol?.offset ?? 0) + Number(addend) - section.size;
    if (distance < 0) scanner.fail(".org cannot move backwards", start);
    section.fill(distance, 1, scanner.accept(",") ? scanner.absolute() : 0n);
  },
  ".align": (assembler, scanner) => align(assembler, scanner, readAlignment(scanner), 1),
  ".balign": (assembler, scanner) => align(assembler, scanner, readAlignment(scanner), 1),
  ".balignw": (assembler, scanner) => align(assembler, scanner, readAlignment(scanner), 2),
  ".balignl": (assembler, scanner) => align(assembler, scanner, readAlignment(scanner), 4),
  ".p2align": (assembler, scanner) => align(assembler, scanner, readPower(scanner), 1),
  ".p2alignw": (assembler, scanner) => align(assembler, scanner, readPower(scanner), 2),
  ".p2alignl": (assembler, scanner) => align(assembler, scanner, readPower(scanner), 4),
  ".incbin"(assembler, scanner) {
    const { bytes } = readIncluded(assembler, scanner);
    const skip = scanner.accept(",") ? scanner.integer("the bytes to skip", 0, bytes.length) : 0;
    const count = scanner.accept(",") ? scanner.integer("the count", 0, MAX_COUNT) : bytes.length;
    assembler.section.putBytes(bytes.subarray(skip, skip + count));
  },
};

function eachOfList(scanner: ExpressionScanner, read: (at: number) => void): void {
  if (scanner.atEnd()) return;
  do read(scanner.start());
  while (scanner.accept(","));
}

function integers(assembler: Assembler, scanner: ExpressionScanner, width: number): void {
  eachOfList(scanner, (at) => {
    const expression = scanner.expression();
    const offset = assembler.section.grow(width);
    if (expression.kind === "number")
      assembler.section.setInteger(offset, width, checkRange(expression.value, width, at));
    else assembler.fixup(offset, width, expression, at);
  });
}

function floats({ section }: Assembler, scanner: ExpressionScanner, width: number): void {
  eachOfList(scanner, (at) => {
    const special = /^([-+]?)(inf(?:inity)?|nan)\b/i.exec(scanner.text.slice(at, at + 10));
    scanner.at += special?.[0].length ?? 0;
    const value = special
      ? Number(/^n/i.test(special[2]) ? NaN : `${special[1]}Infinity`)
      : (scanner.float() ?? Number(scanner.absolute()));
    section.fill(1, width, width === 4 ? BigInt(f32ToBits(value)) : f64ToBits(value));
  });
}

function variableLength({ section }: Assembler, scanner: ExpressionScanner, signed: boolean): void {
  eachOfList(scanner, () => {
    let value = signed ? scanner.absolute() : BigInt.asUintN(64, scanner.absolute());
    for (; signed ? BigInt.asIntN(7, value) !== value : value > 127n; value >>= 7n) section.fill(1, 1, value | 128n);
    section.fill(1, 1, value & 127n);
  });
}

/** An escape gives one byte, and any other character its UTF-8. */
function strings({ section }: Assembler, scanner: ExpressionScanner, terminated: boolean): void {
  eachOfList(scanner, (start) => {
    scanner.quoted();
    const end = scanner.at - 1;
    for (scanner.at = start + 1; scanner.at < end;) {
      const escape = scanner.text.indexOf("\\", scanner.at);
      const plainEnd = escape < 0 || escape > end ? end : escape;
      if (plainEnd > scanner.at) section.putBytes(encodeUtf8(scanner.text.slice(scanner.at, plainEnd)));
      scanner.at = plainEnd;
      if (plainEnd < end) section.putBytes([scanner.character().charCodeAt(0)]);
    }
    scanner.at = end + 1;
    if (terminated) section.grow(1);
  });
}

function space({ section }: Assembler, scanner: ExpressionScanner): void {
  const count = scanner.integer("the size", 0, MAX_COUNT);
  section.fill(count, 1, scanner.accept(",") ? scanner.absolute() : 0n);
}

export function readPower(scanner: ExpressionScanner): number {
  return 2 ** scanner.integer("the power of two", 0, Math.log2(MAX_ALIGNMENT));
}

export function readAlignment(scanner: ExpressionScanner): number {
  const start = scanner.start();
  const bytes = scanner.integer("the alignment", 0, MAX_ALIGNMENT) || 1;
  return (bytes & (bytes - 1)) === 0 ? bytes : scanner.fail("the alignment must be a power of two", start);
}

/** `[, fill[, most]]`. Without a fill value, code is padded with the family's word. */
function align({ section, family }: Assembler, scanner: ExpressionScanner, bytes: number, width: number): void {
  const fill = scanner.accept(",") && scanner.peek() !== "," ? scanner.absolute() : null;
  const most = scanner.accept(",") ? scanner.integer("the most to skip", 1, MAX_COUNT) : bytes;
  const gap = section.gapTo(bytes);
  section.align = Math.max(section.align, bytes);
  if (gap > most) return;
  const pads = fill === null && section.isCode;
  const unit = pads ? 4 : width;
  section.grow(gap % unit);
  section.fill(Math.floor(gap / unit), unit, pads ? BigInt(family.padding) : (fill ?? 0n));
}

export function readIncluded(assembler: Assembler, scanner: ExpressionScanner): { file: string; bytes: Uint8Array } {
  const start = scanner.start();
  const path = scanner.quoted();
  return (
    assembler.options.readInclude?.(path, assembler.line.source.file) ?? scanner.fail(`cannot read '${path}'`, start)
  );
}
