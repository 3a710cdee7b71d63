/**
 * Assembles TeraScale statements. An ALU group is written when its last instruction has been read. A control-flow
 * instruction is written again at the end of the file, when its label's address and its clause's length are known.
 */
import { CfKind } from "../../isa/terascale/cf-table.ts";
import { encodeCf, encodeFetch } from "../../isa/terascale/encode.ts";
import { maximumOf } from "../../isa/terascale/formats.ts";
import { teraScaleIsa, type TeraScaleIsa } from "../../isa/terascale/isa.ts";
import type { AluStatement, Literal } from "../../isa/terascale/parse-alu.ts";
import { type CfStatement, parseStatement } from "../../isa/terascale/parse.ts";
import { MAX_ALU_CLAUSE_SLOTS, SLOT_BYTES } from "../../isa/terascale/program.ts";
import { SymbolType } from "../../object/object-file.ts";
import type { Expression, ExpressionScanner } from "../../support/expression.ts";
import { StatementError } from "../../support/scanner.ts";
import type { FamilyAssembler, Output } from "../family.ts";
import type { SectionBuilder } from "../sections.ts";
import { assembleGroup, chipLacks } from "./groups.ts";

function fail(message: string): never {
  throw new StatementError(message, 0);
}

/** What is known of a section's contents, by byte offset. */
class Contents {
  /** The kind of clause that each slot can be part of. */
  readonly kinds = new Map<number, CfKind>();
  readonly clauseStarts = new Set<number>();
  /** In order. Found when first needed, at the end of the file. */
  programStarts: number[] | null = null;
}

export class TeraScaleAssembler implements FamilyAssembler {
  readonly padding = 0;
  private readonly isa: TeraScaleIsa;
  private readonly contents = new Map<SectionBuilder, Contents>();
  /** These settle each address. All run before the first clause is counted. */
  private readonly placements: (() => void)[] = [];
  private group: AluStatement[] = [];
  private awaitedSlots = 0;

  constructor(private readonly output: Output) {
    this.isa = teraScaleIsa(output.target.generation);
  }

  instruction(scanner: ExpressionScanner): void {
    // A mistake abandons the group, so that it is reported once.
    const { group, awaitedSlots } = this;
    this.group = [];
    this.awaitedSlots = 0;
    const statement = parseStatement(this.isa, scanner);
    if (statement.kind === "literals") {
      if (awaitedSlots === 0) fail("no group reads these literals");
      this.awaitedSlots = awaitedSlots - 1;
      return this.putLiterals(statement.literals);
    }
    checkComplete(statement.kind === "alu" ? 0 : group.length, awaitedSlots);
    if (statement.kind === "alu") {
      this.addToGroup(group, statement);
    } else if (statement.kind === "fetch") {
      const words = new Int32Array(4);
      encodeFetch(this.isa, statement.fetch, words, 0);
      this.put(words, CfKind.Fetch);
    } else if (statement.kind === "cf") {
      this.putControlFlow(statement);
    } else {
      const { section } = this.output;
      const offset = section.size;
      this.output.later(() => {
        const slot = (offset - this.programStart(section, offset)) / SLOT_BYTES;
        if (slot !== statement.address) fail(`this is slot ${slot} of the program, not ${statement.address}`);
      });
    }
  }

  flush(): void {
    const { group, awaitedSlots } = this;
    this.group = [];
    this.awaitedSlots = 0;
    checkComplete(group.length, awaitedSlots);
  }

  private contentsOf(section: SectionBuilder): Contents {
    if (!this.contents.has(section)) this.contents.set(section, new Contents());
    return this.contents.get(section)!;
  }

  private put(words: ArrayLike<number>, kind: CfKind): void {
    const { section } = this.output;
    const { kinds } = this.contentsOf(section);
    for (let at = 0; at < 4 * words.length; at += SLOT_BYTES) kinds.set(section.size + at, kind);
    section.putWords(words);
  }

  private addToGroup(group: AluStatement[], statement: AluStatement): void {
    const { isa, output } = this;
    group.push(statement);
    if (!statement.last) {
      this.group = group;
    } else {
      const { words, literals, awaitedSlots } = assembleGroup(isa, group, fail);
      this.put(words, CfKind.Alu);
      this.putLiterals(literals);
      this.awaitedSlots = awaitedSlots;
    }
    if (chipLacks(isa, output.target, statement.instruction)) {
      fail(`${output.target.chip.name} has no ${isa.aluRow(statement.instruction.op).names[0]}`);
    }
  }

  private putLiterals(literals: readonly Literal[]): void {
    const start = this.output.section.size;
    const words = new Int32Array((literals.length + 1) & ~1);
    literals.forEach((value, index) => {
      if (typeof value === "number") words[index] = value;
      else this.output.fixup(start + 4 * index, 4, value, 0);
    });
    this.put(words, CfKind.Alu);
  }

  private putControlFlow({ instruction, label, uncounted }: CfStatement): void {
    const { isa } = this;
    const { section } = this.output;
    const offset = section.size;
    const { kind } = isa.cfRow(instruction);
    this.put([0, 0], CfKind.Plain);
    const place = (): number => {
      const start = this.programStart(section, offset);
      return label === null ? start + SLOT_BYTES * instruction.address : this.offsetOf(label, section);
    };
    if (kind === CfKind.Alu || kind === CfKind.Fetch)
      this.placements.push(() => this.contentsOf(section).clauseStarts.add(place()));

    this.output.later(() => {
      const target = place();
      const address = (target - this.programStart(section, offset)) / SLOT_BYTES;
      const field = isa.cfFormats[kind].fields.find((each) => each.key === "address");
      if (!Number.isInteger(address) || address < 0 || (field !== undefined && address > maximumOf(field))) {
        fail("the label is not at a slot of this program");
      }
      instruction.address = address;
      if (uncounted) instruction.count = this.countClause(section, target, kind, address) - 1;
      const words = new Int32Array(2);
      encodeCf(isa, instruction, words, 0);
      section.setWord(offset, words[0]);
      section.setWord(offset + 4, words[1]);
    });
  }

  private offsetOf(label: Expression, section: SectionBuilder): number {
    const { symbol, minus, addend } = this.output.symbols.evaluate(label, 0);
    if (symbol !== null && !symbol.isDefined) fail(`'${symbol.name}' is not defined`);
    if (symbol?.section !== section.index || minus !== null)
      fail("expected a label in this section, or a number that is known here");
    // A symbol in the object would cut the program in two for the disassembler.
    if (symbol.type === SymbolType.None && symbol.binding === null) symbol.temporary = true;
    return symbol.offset + Number(addend);
  }

  private programStart(section: SectionBuilder, offset: number): number {
    const starts = (this.contentsOf(section).programStarts ??= [...this.output.symbols.current.values()]
      .filter((symbol) => symbol.type === SymbolType.Function && symbol.section === section.index)
      .map((symbol) => symbol.offset)
      .toSorted((a, b) => a - b));
    return starts.findLast((start) => start <= offset) ?? 0;
  }

  /** The slots of an ALU clause, or the instructions of a fetch clause. */
  private countClause(section: SectionBuilder, start: number, kind: CfKind, address: number): number {
    for (const settle of this.placements.splice(0)) {
      try {
        settle();
      } catch (error) {
        // Its own statement reports it.
        if (!(error instanceof StatementError)) throw error;
      }
    }
    const { kinds, clauseStarts } = this.contentsOf(section);
    let end = start;
    while (kinds.get(end) === kind && (end === start || !clauseStarts.has(end))) end += SLOT_BYTES;
    const slots = (end - start) / SLOT_BYTES;
    if (slots === 0) fail(`there is no ${kind === CfKind.Alu ? "ALU" : "fetch"} instruction at this address`);
    if (kind === CfKind.Alu) {
      return slots <= MAX_ALU_CLAUSE_SLOTS
        ? slots
        : fail(`the clause has ${slots} slots; the most is ${MAX_ALU_CLAUSE_SLOTS}`);
    }
    if (address % 2 !== 0) fail("a fetch clause must be aligned to 16 bytes: put .p2align 4 before its label");
    const most = this.isa.maxFetchesInClause;
    return slots <= 2 * most ? Math.ceil(slots / 2) : fail(`the clause has ${slots / 2} fetches; the most is ${most}`);
  }
}

function checkComplete(openInstructions: number, awaitedSlots: number): void {
  if (openInstructions > 0) fail("the ALU group before this does not end: its last instruction needs a *");
  if (awaitedSlots > 0) fail("the ALU group before this lacks a line of the literals that it reads");
}
