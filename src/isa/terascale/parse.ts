/** Reads one statement of assembly. Mnemonics are unique, so a statement means the same wherever it stands. */
import type { Expression, ExpressionScanner } from "../../support/expression.ts";
import { didYouMean } from "../../support/suggest.ts";
import { Generation } from "../../target/chips.ts";
import { AluOp } from "./alu-op.ts";
import { endProgram, ldsInstruction } from "./build.ts";
import { CfKind, CfOp, type CfOpcode } from "./cf-table.ts";
import { FetchKind, FetchOp, type FetchOpcode } from "./fetch-table.ts";
import { type Format, maximumOf, type NumericKey } from "./formats.ts";
import { type TeraScaleIsa, teraScaleIsa } from "./isa.ts";
import { RatOp } from "./memory-ops.ts";
import { AluParser, type AluStatement, type Literal, oneOf, parseLiteralLine, take } from "./parse-alu.ts";
import { AluInstruction, CfInstruction, type FetchInstruction, KCacheMode, WriteType } from "./program.ts";
import { GPR_COUNT } from "./source.ts";
import {
  CHANNEL_LETTERS,
  isSignedModifier,
  PICK_LETTERS,
  plainCf,
  plainFetch,
  RELATIVE_NAMES,
  sourcePickCount,
  valueNames,
  VERTEX_READ_SIZES,
} from "./syntax.ts";

export interface CfStatement {
  readonly kind: "cf";
  readonly instruction: CfInstruction;
  /** What follows `@`, if it is not a number. */
  readonly label: Expression | null;
  /** It runs a clause, and leaves the assembler to count it. */
  readonly uncounted: boolean;
}

export type Statement =
  | AluStatement
  | CfStatement
  | { readonly kind: "fetch"; readonly fetch: FetchInstruction }
  | { readonly kind: "literals"; readonly literals: readonly Literal[] }
  /** llc's heading of a clause. */
  | { readonly kind: "heading"; readonly address: number };

type Reader = (scanner: ExpressionScanner) => Statement;

const readersByGeneration: (ReadonlyMap<string, Reader> | undefined)[] = [];

export function parseStatement(isa: TeraScaleIsa, scanner: ExpressionScanner): Statement {
  const start = scanner.start();
  const heading = take(scanner, /(?:ALU|Fetch) clause starting at (\d+):/y);
  let statement: Statement;
  if (heading !== null) {
    statement = { kind: "heading", address: Number(heading[1]) };
  } else if (/[-\d@]/.test(scanner.peek())) {
    statement = { kind: "literals", literals: parseLiteralLine(scanner) };
  } else {
    let name = scanner.word();
    if (name === "MUL" && scanner.accept("NON-IEEE")) name += take(scanner, /_SAT/y)?.[0] ?? "";
    statement = (readersOf(isa).get(name) ?? scanner.fail(describeUnknown(isa, name || scanner.peek()), start))(
      scanner,
    );
  }
  scanner.expectEnd();
  return statement;
}

function describeUnknown(isa: TeraScaleIsa, name: string): string {
  const generations = [Generation.R600, Generation.R700, Generation.Evergreen, Generation.Cayman];
  if (generations.some((each) => readersOf(teraScaleIsa(each)).has(name))) {
    return `${["R600", "R700", "Evergreen", "Cayman"][isa.generation]} has no ${name}`;
  }
  return `unknown instruction '${name}'${didYouMean(name, [...readersOf(isa).keys()])}`;
}

function readersOf(isa: TeraScaleIsa): ReadonlyMap<string, Reader> {
  return (readersByGeneration[isa.generation] ??= makeReaders(isa));
}

function makeReaders(isa: TeraScaleIsa): Map<string, Reader> {
  const readers = new Map<string, Reader>();
  for (const row of isa.alu) {
    if (row === null || row.op === AluOp.LDS_IDX_OP) continue;
    for (const name of row.names.flatMap((each) => [each, `${each}_SAT`])) {
      readers.set(name, (scanner) => {
        const instruction = new AluInstruction(row.op);
        instruction.clamp = name.endsWith("_SAT");
        return new AluParser(isa, scanner, instruction).parse();
      });
    }
  }
  for (const row of isa.cf) {
    for (const name of row?.names ?? []) readers.set(name, (scanner) => parseCf(isa, scanner, row!, plainCf(row!)));
  }
  const end = endProgram(isa);
  readers.set("CF_END", (scanner) => parseCf(isa, scanner, isa.cfRow(end), endProgram(isa)));
  readers.set("PAD", () => {
    const instruction = new CfInstruction(CfOp.NOP);
    instruction.barrier = 0;
    return { kind: "cf", instruction, label: null, uncounted: false };
  });

  const addFetch = (name: string, row: FetchOpcode, readBytes: number, shareOp: number): void => {
    readers.set(name, (scanner) => {
      const fetch = plainFetch(isa, row, readBytes);
      fetch.shareOp = shareOp;
      return parseFetch(isa, scanner, row, fetch);
    });
  };
  for (const row of isa.fetch) if (row !== null && row.op !== FetchOp.GDS) addFetch(row.names[0], row, 0, 0);
  for (const bytes of VERTEX_READ_SIZES) addFetch(`VTX_READ_${8 * bytes}`, isa.fetch[FetchOp.VTX_FETCH]!, bytes, 0);
  const gds = isa.fetch[FetchOp.GDS];
  if (gds === null) return readers;
  isa.share.forEach((row, op) => {
    for (const name of row?.names ?? []) {
      readers.set(`LDS_${name}`, (scanner) => new AluParser(isa, scanner, ldsInstruction(op, 0)).parse());
      addFetch(`GDS_${name}`, gds, 0, op);
    }
  });
  return readers;
}

function limitOf<T>(format: Format<T>, key: NumericKey<T>): number {
  const field = format.fields.find((each) => each.key === key);
  return field === undefined ? 0 : maximumOf(field);
}

function parseCf(
  isa: TeraScaleIsa,
  scanner: ExpressionScanner,
  row: CfOpcode,
  instruction: CfInstruction,
): CfStatement {
  const format = isa.cfFormats[row.kind];
  const runsClause = row.kind === CfKind.Alu || row.kind === CfKind.Fetch;
  const uncounted = runsClause && scanner.peek() === "@";
  let label: Expression | null = null;
  if (runsClause && !uncounted) {
    instruction.count = scanner.integer("the count", 0, limitOf(format, "count"));
    scanner.accept(",");
  }
  if (runsClause || row.kind === CfKind.Branch) {
    scanner.expect("@");
    const start = scanner.start();
    label = scanner.expression();
    if (scanner.scope.constant(label) !== null) {
      scanner.at = start;
      instruction.address = scanner.integer("the address", 0, limitOf(format, "address"));
      label = null;
    }
  }
  if (row.kind === CfKind.Alu || row.kind === CfKind.AluExtension) {
    const first = row.kind === CfKind.Alu ? 0 : 2;
    [instruction.bank0, instruction.mode0, instruction.line0] = parseLock(scanner, first);
    [instruction.bank1, instruction.mode1, instruction.line1] = parseLock(scanner, first + 1);
  } else if (row.kind === CfKind.Export) {
    [instruction.gpr, instruction.gprRelative] = parseRegister(scanner, 1);
    if (scanner.peek() === ".") instruction.swizzle = parseDestinationPicks(scanner);
  } else if (row.kind === CfKind.Memory) {
    [instruction.gpr, instruction.gprRelative] = parseRegister(scanner, 1);
    instruction.channelMask = parseMask(scanner);
    if (scanner.accept(",")) parseIndex(scanner, instruction);
  } else if (row.kind === CfKind.Rat) {
    parseRatOperands(isa, scanner, instruction);
  }
  parseModifiers(scanner, format, instruction, (name) => valueNames(name, row, true));
  return { kind: "cf", instruction, label, uncounted };
}

/** `KC0[CB1:16-48]`, as bank, mode and line. It may be empty or absent. */
function parseLock(scanner: ExpressionScanner, set: number): [number, KCacheMode, number] {
  if (take(scanner, new RegExp(`,?\\s*KC${set}\\[`, "y")) === null || scanner.accept("]"))
    return [0, KCacheMode.None, 0];
  const start = scanner.start();
  const lock =
    take(scanner, /CB(\d+):(\d+)-(\d+)(\s*\+\s*AL)?\s*\]/y) ?? scanner.fail("expected a range such as CB0:0-32]");
  const [bank, from, to] = lock.slice(1, 4).map(Number);
  if (bank > 15) scanner.fail("a constant buffer's number must be from 0 to 15", start);
  if (from % 16 !== 0 || from >= 4096) scanner.fail("a range must start at a multiple of 16, below 4096", start);
  if (to - from !== 32 && (to - from !== 16 || lock[4]))
    scanner.fail("a range must hold 32 constants, or 16 without AL", start);
  return [
    bank,
    lock[4] ? KCacheMode.LoopIndexed : to - from === 16 ? KCacheMode.OneLine : KCacheMode.TwoLines,
    from / 16,
  ];
}

function parseRatOperands(isa: TeraScaleIsa, scanner: ExpressionScanner, instruction: CfInstruction): void {
  const start = scanner.start();
  const name = scanner.word();
  const op: RatOp = isa.rat.findIndex((names) => names?.includes(name));
  if ((op as number) < 0) {
    scanner.fail(
      `this generation has no RAT operation '${name}'${didYouMean(
        name,
        isa.rat.flatMap((names) => names ?? []),
      )}`,
      start,
    );
  }
  instruction.ratOp = op;
  if (scanner.acceptCall("RAT")) {
    instruction.resource = scanner.integer("the RAT's number", 0, 15);
    scanner.expect(")");
  }
  [instruction.gpr, instruction.gprRelative] = parseRegister(scanner, 1);
  const mask = parseMask(scanner);
  if (op !== RatOp.MSKOR) instruction.channelMask = mask;
  scanner.expect(",");
  parseIndex(scanner, instruction);
  if (op === RatOp.STORE_RAW && scanner.accept(",")) instruction.endOfProgram = scanner.integer("end of program", 0, 1);
}

function parseIndex(scanner: ExpressionScanner, instruction: CfInstruction): void {
  [instruction.indexGpr] = parseRegister(scanner, 0);
  instruction.type = WriteType.Indexed;
  if (scanner.peek() === "." && take(scanner, /\.X\b/iy) === null) scanner.fail("an index is always in channel X");
}

/** `T5` or `T(5 + AL)`, as the number and the relative mode. */
function parseRegister(scanner: ExpressionScanner, relativeLimit: number): [number, number] {
  const start = scanner.start();
  const found = take(scanner, /T(\d+)|T\((\d+)\s*\+/y) ?? scanner.fail("expected a register, such as T0");
  const number = Number(found[1] ?? found[2]);
  if (number >= GPR_COUNT) scanner.fail(`a register's number must be from 0 to ${GPR_COUNT - 1}`, start);
  if (found[1] !== undefined) return [number, 0];
  if (relativeLimit === 0) scanner.fail("this register cannot be indexed", start);
  const relative = oneOf(scanner, RELATIVE_NAMES.slice(0, relativeLimit + 1));
  scanner.expect(")");
  return [number, relative];
}

function parseMask(scanner: ExpressionScanner): number {
  if (scanner.peek() !== ".") return 15;
  const letters =
    take(scanner, /\.(_|(?=[XYZW])X?Y?Z?W?)(?!\w)/iy) ?? scanner.fail("expected channels in the order XYZW, or _");
  return CHANNEL_LETTERS.split("").reduce(
    (mask, letter, bit) => mask | (Number(letters[1].toUpperCase().includes(letter)) << bit),
    0,
  );
}

function picksOf(letters: string): number {
  return letters
    .toUpperCase()
    .split("")
    .reduce((picks, letter, at) => picks | (PICK_LETTERS.indexOf(letter) << (3 * at)), 0);
}

/** Channels that are left off the end are masked. */
function parseDestinationPicks(scanner: ExpressionScanner): number {
  const letters =
    take(scanner, /\.([XYZW01R_]{1,4})(?!\w)/iy) ?? scanner.fail("expected up to four of X, Y, Z, W, 0, 1 and _");
  return picksOf(letters[1].padEnd(4, "_"));
}

function parseFetch(
  isa: TeraScaleIsa,
  scanner: ExpressionScanner,
  row: FetchOpcode,
  fetch: FetchInstruction,
): Statement {
  const { kind } = row;
  const format = isa.fetchFormats[kind];
  if (kind !== FetchKind.ShareWrite) {
    if (kind === FetchKind.Semantic) {
      const start = scanner.start();
      fetch.semantic = Number(take(scanner, /SEM(\d+)/y)?.[1] ?? Infinity);
      if (fetch.semantic > limitOf(format, "semantic")) scanner.fail("expected SEM0 to SEM255", start);
    } else {
      [fetch.dstGpr, fetch.dstRelative] = parseRegister(scanner, limitOf(format, "dstRelative"));
    }
    if (kind !== FetchKind.ShareRead) fetch.dstSwizzle = parseDestinationPicks(scanner);
    scanner.expect(",");
  }
  [fetch.srcGpr, fetch.srcRelative] = parseRegister(scanner, limitOf(format, "srcRelative"));
  const count = sourcePickCount(kind);
  const pattern = count === 1 ? /\.([XYZW])(?!\w)/iy : new RegExp(`\\.([XYZW01R_]{${count}})(?!\\w)`, "iy");
  const picks =
    take(scanner, pattern) ??
    scanner.fail(count === 1 ? "expected a channel" : `expected ${count} of X, Y, Z, W, 0 and 1`);
  fetch.srcSwizzle = picksOf(picks[1]);
  if (kind === FetchKind.Vertex || kind === FetchKind.Semantic) {
    scanner.expect(",");
    fetch.offset = scanner.integer("the offset", 0, limitOf(format, "offset"));
    scanner.expect(",");
    scanner.expect("#");
    fetch.resource = scanner.integer("the buffer's number", 0, limitOf(format, "resource"));
  }
  parseModifiers(scanner, format, fetch, (name) => valueNames(name, row, false));
  return { kind: "fetch", fetch };
}

function parseModifiers<T extends Record<NumericKey<T>, number>>(
  scanner: ExpressionScanner,
  format: Format<T>,
  instruction: T,
  namesOf: (label: string) => readonly string[],
): void {
  const values: Record<NumericKey<T>, number> = instruction;
  for (scanner.accept(","); !scanner.atEnd(); scanner.accept(",")) {
    const start = scanner.start();
    const label = scanner.word();
    const field = format.fields.find((each) => each.label === label);
    if (field === undefined) {
      const hint = didYouMean(
        label,
        format.fields.map((each) => each.label),
      );
      scanner.fail(
        label === "" ? `unexpected '${scanner.peek()}'` : `this instruction has no modifier '${label}'${hint}`,
        start,
      );
    }
    const most = maximumOf(field);
    if (most === 1 && scanner.peek() !== ":") {
      values[field.key] = 1;
      continue;
    }
    scanner.expect(":");
    const names = namesOf(label);
    const word = scanner.peekWord();
    if (names.length > 0 && word !== "" && !/^(\d+|0x[\da-f]+)$/i.test(word)) values[field.key] = oneOf(scanner, names);
    else if (isSignedModifier(label)) values[field.key] = scanner.integer(label, ~(most >> 1), most >> 1) & most;
    else values[field.key] = scanner.integer(label, 0, most);
  }
}
