/** Reads the operands of an ALU instruction, and lines of literals. */
import type { Expression, ExpressionScanner } from "../../support/expression.ts";
import { f32ToBits } from "../../support/float.ts";
import type { Scanner } from "../../support/scanner.ts";
import { Generation } from "../../target/chips.ts";
import { AluOp } from "./alu-op.ts";
import type { TeraScaleIsa } from "./isa.ts";
import { type AluInstruction, IndexMode } from "./program.ts";
import { CONSTANT_FILE, GPR_COUNT, inlineConstant, kcache, Select, source, type Source, SourceBit } from "./source.ts";
import {
  BANK_SWIZZLE_NAMES,
  CHANNEL_LETTERS,
  EXEC_MASK_OP_NAMES,
  INDEX_NAMES,
  PREDICATE_NAMES,
  specialSourceName,
} from "./syntax.ts";

/** 32 bits, or an address that is known later. */
export type Literal = number | Expression;

export interface AluStatement {
  readonly kind: "alu";
  readonly instruction: AluInstruction;
  readonly last: boolean;
  readonly swizzleGiven: boolean;
  /** The group is to be encoded even if it breaks a rule. */
  readonly unchecked: boolean;
  /** For each source that is written as a value: what the group must hold for it. */
  readonly literals: readonly (Literal | undefined)[];
}

/** Takes what a sticky pattern matches, if it comes next. */
export function take(scanner: Scanner, pattern: RegExp): RegExpExecArray | null {
  pattern.lastIndex = scanner.start();
  const found = pattern.exec(scanner.text);
  if (found !== null) scanner.at = pattern.lastIndex;
  return found;
}

/** The index of the next word in `names`. */
export function oneOf(scanner: Scanner, names: readonly string[]): number {
  const start = scanner.start();
  const index = names.indexOf(scanner.word() || "?");
  return index >= 0 ? index : scanner.fail(`expected one of ${names.filter((name) => name !== "").join(", ")}`, start);
}

/** An integer, a float or `@symbol`. */
function parseLiteral(scanner: ExpressionScanner): Literal {
  if (scanner.accept("@")) return scanner.expression();
  const float = scanner.float();
  if (float !== null) return f32ToBits(float);
  const start = scanner.start();
  const digits = take(scanner, /(-?)(0x[\da-f]+|\d+)\b/iy) ?? scanner.fail("expected a number or '@' and a symbol");
  const value = Number(digits[2]) * (digits[1] === "" ? 1 : -1);
  return value >= -(2 ** 31) && value < 2 ** 32 ? value | 0 : scanner.fail("a literal must fit in 32 bits", start);
}

/** One slot of literals. What llc puts in brackets after each is only a comment. */
export function parseLiteralLine(scanner: ExpressionScanner): Literal[] {
  const literals: Literal[] = [];
  do {
    literals.push(parseLiteral(scanner));
    take(scanner, /\([^)]*\)/y);
  } while (literals.length < 2 && scanner.accept(","));
  return literals;
}

export class AluParser {
  private readonly literals: (Literal | undefined)[] = [];
  private indexGiven = false;
  private swizzleGiven = false;
  private unchecked = false;

  constructor(
    private readonly isa: TeraScaleIsa,
    private readonly scanner: ExpressionScanner,
    private readonly instruction: AluInstruction,
  ) {}

  /** From just after the mnemonic. */
  parse(): AluStatement {
    const { isa, scanner, instruction } = this;
    // llc gives the barrier no star, though it always ends its group.
    const last =
      scanner.accept("*") || (instruction.op === AluOp.GROUP_BARRIER && ["", "UNCHECKED"].includes(scanner.peekWord()));
    const sources = isa.sourceCount(instruction);
    const isLds = instruction.op === AluOp.LDS_IDX_OP;
    if (isLds) {
      const returns = (isa.share[instruction.ldsOp]?.results ?? 0) > 0;
      if (returns && take(scanner, /OQAP\s*,/y) === null) scanner.fail("expected 'OQAP,'");
    } else if (sources > 0 || /^(T\d|T$|ExecMask|Pred$|PredicateBit|AR\.x)/.test(scanner.peekWord())) {
      this.destination();
    } else {
      instruction.write = false;
    }
    for (let index = 0; index < sources; index++) {
      if (index > 0 || !isLds) scanner.expect(",");
      this.setSource(index);
    }
    for (scanner.accept(","); !scanner.atEnd(); scanner.accept(",")) this.modifier(sources);
    const { literals, swizzleGiven, unchecked } = this;
    return { kind: "alu", instruction, last, swizzleGiven, unchecked, literals };
  }

  private destination(): void {
    const { scanner, instruction } = this;
    const start = scanner.start();
    instruction.updateExecMask = scanner.accept("ExecMask,");
    instruction.updatePredicate = scanner.accept("Pred,");
    if (scanner.acceptWord("PredicateBit") || scanner.acceptWord("AR.x")) {
      instruction.write = false;
    } else {
      const register = this.register() ?? scanner.fail("expected a register, such as T0.X");
      instruction.dstGpr = register & (GPR_COUNT - 1);
      instruction.dstRelative = (register & SourceBit.Relative) !== 0;
      instruction.dstChannel = this.channel();
    }
    if (scanner.accept("(MASKED)")) instruction.write = false;
    if (scanner.accept("+")) instruction.dstRelative = true;
    const scale = take(scanner, /(\*\s*2)\.0|(\*\s*4)\.0|\/\s*2\.0/y);
    if (scale !== null) instruction.outputModifier = scale[1] ? 1 : scale[2] ? 2 : 3;
    const { write, outputModifier, updateExecMask, updatePredicate } = instruction;
    if (
      this.isa.sourceCount(instruction) === 3 &&
      (!write || outputModifier !== 0 || updateExecMask || updatePredicate)
    ) {
      scanner.fail("with three sources, the result cannot be masked or scaled, or be a predicate", start);
    }
  }

  private channel(): number {
    const letter = take(this.scanner, /\.([xyzw])\b/iy) ?? this.scanner.fail("expected a channel: .X, .Y, .Z or .W");
    return CHANNEL_LETTERS.indexOf(letter[1].toUpperCase());
  }

  /** `T5` or `T(5 + AR.x)`. */
  private register(): Source | null {
    if (take(this.scanner, /T(?=\d)/y) !== null) return this.number("a register's number", GPR_COUNT);
    return this.scanner.accept("T(") ? this.indexed("a register's number", GPR_COUNT, ")") : null;
  }

  private number(what: string, count: number): number {
    const start = this.scanner.start();
    const value = Number(take(this.scanner, /\d+/y)?.[0] ?? NaN);
    return value < count ? value : this.scanner.fail(`${what} must be from 0 to ${count - 1}`, start);
  }

  /** A number and perhaps an index, up to the closing bracket. */
  private indexed(what: string, count: number, closing: string): Source {
    let value = this.number(what, count);
    if (this.scanner.accept("+")) {
      this.indexMode();
      value |= SourceBit.Relative;
    }
    this.scanner.expect(closing);
    return value;
  }

  private indexMode(): void {
    const start = this.scanner.start();
    const mode: IndexMode = oneOf(this.scanner, INDEX_NAMES);
    if (this.indexGiven && mode !== this.instruction.indexMode)
      this.scanner.fail("an instruction can use only one index", start);
    this.instruction.indexMode = mode;
    this.indexGiven = true;
  }

  private setSource(index: number): void {
    const { scanner, instruction } = this;
    const start = scanner.start();
    let operand = take(scanner, /-(?![\d.])/y) === null ? 0 : SourceBit.Negate;
    const closing = scanner.accept("|") ? "|" : scanner.accept("(") ? ")" : "";
    operand ^= this.selected(index);
    if (closing !== "") scanner.expect(closing);
    if (closing === "|") operand |= SourceBit.Absolute;
    if (scanner.accept("+")) operand |= SourceBit.Relative;

    const format = this.isa.aluFormatOf(this.isa.aluRow(instruction.op));
    const allowed = [format.src0, format.src1, format.src2][index].mask | (format.abs0.mask * SourceBit.Absolute);
    if ((operand & ~allowed) !== 0) {
      scanner.fail(`this instruction has no ${closing === "|" ? "absolute value" : "negation"} for its sources`, start);
    }
    if (index === 0) instruction.src0 = operand;
    else if (index === 1) instruction.src1 = operand;
    else instruction.src2 = operand;
  }

  private selected(index: number): Source {
    const { isa, scanner } = this;
    const start = scanner.start();
    if (/[-\d.@]/.test(scanner.peek())) return this.value(index);
    const register = this.register();
    if (register !== null) return source(register, this.channel());

    const file = take(scanner, /(KC[0-3]|C|Param|SRC)\[/y)?.[1];
    if (file !== undefined) {
      const early = isa.generation < Generation.Evergreen;
      if (early ? /KC[23]|Param/.test(file) : file === "C") scanner.fail(`this generation has no ${file}`, start);
      const [first, count] =
        file === "SRC"
          ? [0, 512]
          : file === "C"
            ? [CONSTANT_FILE, 256]
            : file === "Param"
              ? [Select.Parameter, 64]
              : [kcache(Number(file[2]), 0, 0), 32];
      return source(first + this.indexed(`an index into ${file}`, count, "]"), this.channel());
    }
    const name = take(scanner, /\w+/y)?.[0];
    for (let select: number = Select.QueueA; select < CONSTANT_FILE; select++) {
      if (specialSourceName(isa, select) !== name) continue;
      const needsChannel = name === "PV" || name === "literal";
      return source(select, needsChannel || scanner.text[scanner.at] === "." ? this.channel() : 0);
    }
    return scanner.fail("expected a source: a register, a constant or a number", start);
  }

  /** A number that is written out. The assembler says which literal it is. */
  private value(index: number): Source {
    const negated = take(this.scanner, /-(0\.0|0\.5|1\.0)(?![\w.])/y);
    if (negated !== null) return inlineConstant(f32ToBits(Number(negated[1]))) | SourceBit.Negate;
    const value = parseLiteral(this.scanner);
    if (typeof value === "number" && inlineConstant(value) >= 0) return inlineConstant(value);
    this.literals[index] = value;
    return Select.Literal;
  }

  private modifier(sources: number): void {
    const { isa, scanner, instruction } = this;
    const start = scanner.start();
    const name = scanner.word();
    const format = isa.aluFormatOf(isa.aluRow(instruction.op));
    const isLds = instruction.op === AluOp.LDS_IDX_OP;
    const unused = /^SRC[012]$/.test(name) ? Number(name[3]) : -1;
    if (name !== "" && PREDICATE_NAMES.includes(name)) {
      instruction.predicate = PREDICATE_NAMES.indexOf(name);
    } else if (name === "UNCHECKED") {
      this.unchecked = true;
    } else if (name === "FOG_MERGE" && format.fogMerge.mask !== 0) {
      instruction.fogMerge = true;
    } else if (name === "BS" && scanner.accept(":")) {
      const given = take(scanner, /\w+(\/\w+)?/y)?.[0] ?? "";
      instruction.bankSwizzle = BANK_SWIZZLE_NAMES.findIndex(
        (each) => each === given || each.split("/").includes(given),
      );
      if (instruction.bankSwizzle < 0) scanner.fail(`a bank swizzle is one of ${BANK_SWIZZLE_NAMES.join(", ")}`, start);
      this.swizzleGiven = true;
    } else if (name === "INDEX" && scanner.accept(":")) {
      this.indexMode();
    } else if (
      name === "EXEC" &&
      isa.generation === Generation.Cayman &&
      instruction.updateExecMask &&
      scanner.accept(":")
    ) {
      instruction.outputModifier = oneOf(scanner, EXEC_MASK_OP_NAMES);
    } else if (name === "SLOT" && isLds && scanner.accept(":")) {
      instruction.dstChannel = oneOf(scanner, CHANNEL_LETTERS.split(""));
    } else if (name === "OFFSET" && isLds && scanner.accept(":")) {
      instruction.ldsOffset = scanner.integer("the offset", 0, 2 ** format.ldsOffset.length - 1);
    } else if (unused >= sources && (unused < 2 || isLds) && scanner.accept(":")) {
      this.setSource(unused);
    } else {
      scanner.fail(`unexpected '${name || scanner.peek()}'`, start);
    }
  }
}
