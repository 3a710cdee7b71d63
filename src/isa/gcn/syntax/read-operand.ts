/** Reads one operand as it is written: a register, a number or an expression, inside any source modifiers. */
import type { Expression, ExpressionScanner } from "../../../support/expression.ts";
import { Operand } from "../instruction.ts";
import { isOperand, type ScalarFile, VGPR_COUNT } from "../registers.ts";

export class Written {
  /** A register's code; `Literal` for any number or expression; `None` for `off`. */
  code: number = Operand.None;
  /** The registers named; 0 for a constant or a read-only value, which suit any size. */
  count = 0;
  value: Expression | null = null;
  float: number | null = null;
  /** Inside `lit()`. */
  forcesLiteral = false;
  /** After a VGPR: `.l` or `.h`. */
  half: "" | "l" | "h" = "";
  neg = false;
  abs = false;
  sext = false;

  constructor(readonly at: number) {}
}

export function readOperand(file: ScalarFile, scanner: ExpressionScanner): Written {
  const written = new Written(scanner.start());
  if (scanner.acceptWord("off")) return written;
  let brackets = 0;
  const call = (name: string): boolean => scanner.acceptCall(name) && ++brackets > 0;
  written.sext = call("sext");
  written.neg = call("neg") || acceptNegation(file, scanner);
  const bars = scanner.accept("|");
  written.abs = bars || call("abs");
  const outer = brackets;
  written.forcesLiteral = call("lit");

  if (!readRegister(file, scanner, written)) {
    written.code = Operand.Literal;
    written.float = scanner.float();
    if (written.float === null)
      written.value = bars && !written.forcesLiteral ? scanner.primary() : scanner.expression();
  }
  if (brackets > outer) scanner.expect(")");
  if (bars) scanner.expect("|");
  for (let i = 0; i < outer; i++) scanner.expect(")");
  return written;
}

/** A minus sign is a modifier before a register or an absolute value; before a number it is part of the number. */
function acceptNegation(file: ScalarFile, scanner: ExpressionScanner): boolean {
  const start = scanner.start();
  if (!scanner.accept("-")) return false;
  const after = scanner.at;
  const modifies =
    scanner.peek() === "|" || scanner.acceptCall("abs") || readRegister(file, scanner, new Written(after));
  scanner.at = modifies ? after : start;
  return modifies;
}

/** Names that some chip has: on another, they are mistakes and not symbols. */
const SPECIAL =
  /^(?:(?:vcc|exec|flat_scratch|xnack_mask|tba|tma)(?:_lo|_hi)?|m0|null|(?:src_)?(?:vccz|execz|scc|lds_direct|(?:shared|private)_(?:base|limit)|pops_exiting_wave_id))$/;
const NUMBERED = /^(v|s|ttmp)(\d*)(?:\.([lh]))?$/;

function readRegister(file: ScalarFile, scanner: ExpressionScanner, written: Written): boolean {
  const start = scanner.start();
  if (scanner.accept("[")) readList(file, scanner, written);
  else if (!readNamed(file, scanner, written)) return false;
  if (written.count > 0 && !isOperand(file, written.code, written.count)) {
    const misaligned = written.code < Operand.M0 && written.code % (written.count > 2 ? 4 : 2) !== 0;
    scanner.fail(
      misaligned
        ? `a tuple of ${written.count} must start at a multiple of ${written.count > 2 ? 4 : 2}`
        : "there is no such register",
      start,
    );
  }
  return true;
}

function readNamed(file: ScalarFile, scanner: ExpressionScanner, written: Written): boolean {
  const start = scanner.start();
  const word = scanner.word();
  const numbered = NUMBERED.exec(word);
  if (numbered !== null && (numbered[2] !== "" || scanner.peek() === "[")) {
    let first = Number(numbered[2]);
    let last = first;
    if (numbered[2] === "" && scanner.accept("[")) {
      first = scanner.integer("a register's number", 0, VGPR_COUNT - 1);
      last = scanner.accept(":") ? scanner.integer("the last register", first, VGPR_COUNT - 1) : first;
      scanner.expect("]");
    }
    const kind = numbered[1];
    const available = kind === "v" ? VGPR_COUNT : kind === "s" ? file.sgprs : Operand.M0 - file.firstTtmp;
    if (last >= available) scanner.fail(`the last of these registers on this chip is ${kind}${available - 1}`, start);
    written.code = first + (kind === "v" ? Operand.Vgpr0 : kind === "s" ? 0 : file.firstTtmp);
    written.count = last - first + 1;
    written.half = (numbered[3] ?? "") as Written["half"];
    return true;
  }
  if (!SPECIAL.test(word)) {
    scanner.at = start;
    return false;
  }
  const pair = file.pairNames.indexOf(word);
  written.code = pair >= 0 ? pair : Math.max(file.names.indexOf(word), file.names.indexOf(`src_${word}`));
  if (written.code < 0) scanner.fail(`this chip has no ${word}`, start);
  written.count = pair >= 0 ? 2 : written.code < Operand.Zero && written.code !== Operand.Null ? 1 : 0;
  return true;
}

/** `[s0, s1]`. */
function readList(file: ScalarFile, scanner: ExpressionScanner, written: Written): void {
  do {
    const element = new Written(scanner.start());
    if (!readNamed(file, scanner, element) || element.count !== 1) scanner.fail("expected one register", element.at);
    if (written.count === 0) written.code = element.code;
    if (element.code !== written.code + written.count++) scanner.fail("the registers must be consecutive", element.at);
  } while (scanner.accept(","));
  scanner.expect("]");
}
