/**
 * Assembly expressions: 64-bit integers, symbols, and GNU as's operators with LLVM's precedences. They are parsed to
 * trees, because a symbol may get its value further down the file; what is already known is folded on the way.
 */
import { isDigit, Scanner, StatementError } from "./scanner.ts";

export type Expression =
  | { readonly kind: "number"; readonly value: bigint }
  /** `specifier` is what follows the name, such as `rel32@lo`. */
  | { readonly kind: "symbol"; readonly name: string; readonly specifier: string }
  | { readonly kind: "operation"; readonly operator: string; readonly operands: readonly Expression[] };

/** What the parser needs to know of the symbols defined so far. */
export interface Scope {
  /** The expression that a name stands for here. Unless quoted, it may be `.` or a numeric label such as `1f`. */
  reference(name: string, specifier: string, isQuoted?: boolean): Expression;
  /** The value of an expression, if it is a number that nothing further down can change. */
  constant(expression: Expression): bigint | null;
  /** Whether `name(` starts a call. */
  isFunction(name: string): boolean;
}

// prettier-ignore
const PRECEDENCE: Record<string, number> = {
  "||": 1, "&&": 2, "==": 3, "!=": 3, "<>": 3, "<": 3, "<=": 3, ">": 3, ">=": 3, "+": 4, "-": 4,
  "|": 5, "^": 5, "&": 5, "!": 5, "*": 6, "/": 6, "%": 6, "<<": 6, ">>": 6,
};
const MAX_DEPTH = 200;
const FLOAT = /(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+|0x[\da-f]*\.?[\da-f]*p[-+]?\d+/iy;
const INTEGER = /^(?:0x([\da-f]+)|(\d[\da-f]*)h|0b([01]+)|0([0-7]*)|([1-9]\d*))u?l{0,2}$/i;

export function numberExpression(value: bigint): Expression {
  return { kind: "number", value: BigInt.asIntN(64, value) };
}

/** A scope with no symbols, for an instruction that stands alone. */
const emptyScope: Scope = {
  reference: (name, specifier) => ({ kind: "symbol", name, specifier }),
  constant: (expression) => (expression.kind === "number" ? expression.value : null),
  isFunction: () => false,
};

/** Null for a division by zero. Comparisons give -1 for true, as in GNU as. */
export function applyOperator(operator: string, operands: readonly bigint[]): bigint | null {
  const [a, b] = operands;
  if (operands.length === 1) return operator === "-" ? BigInt.asIntN(64, -a) : operator === "~" ? ~a : BigInt(a === 0n);
  if ((operator === "/" || operator === "%") && b === 0n) return null;
  return BigInt.asIntN(64, BINARY[operator](a, b));
}

const BINARY: Record<string, (a: bigint, b: bigint) => bigint> = {
  "||": (a, b) => BigInt(a !== 0n || b !== 0n),
  "&&": (a, b) => BigInt(a !== 0n && b !== 0n),
  "==": (a, b) => -BigInt(a === b),
  "!=": (a, b) => -BigInt(a !== b),
  "<>": (a, b) => -BigInt(a !== b),
  "<": (a, b) => -BigInt(a < b),
  "<=": (a, b) => -BigInt(a <= b),
  ">": (a, b) => -BigInt(a > b),
  ">=": (a, b) => -BigInt(a >= b),
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "&": (a, b) => a & b,
  "!": (a, b) => a | ~b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "<<": (a, b) => a << (b & 63n),
  ">>": (a, b) => BigInt.asUintN(64, a) >> (b & 63n),
};

/** A scanner that also reads numbers and expressions. */
export class ExpressionScanner extends Scanner {
  private depth = 0;

  constructor(
    text: string,
    readonly scope: Scope = emptyScope,
  ) {
    super(text);
  }

  expression(): Expression {
    return this.binary(1);
  }

  /** An expression whose value must be known here. */
  absolute(): bigint {
    const start = this.start();
    return this.scope.constant(this.expression()) ?? this.fail("expected a number that is known here", start);
  }

  /** As `absolute`, within a range. `what` names the number in the error. */
  integer(what: string, least: number, most: number): number {
    const start = this.start();
    const value = Number(this.absolute());
    if (value < least || value > most) this.fail(`${what} must be from ${least} to ${most}`, start);
    return value;
  }

  /** Takes a number with a point or an exponent, and its sign, if one comes next. */
  float(): number | null {
    const start = this.start();
    const negative = this.accept("-");
    FLOAT.lastIndex = this.start();
    const text = FLOAT.exec(this.text)?.[0];
    this.at += text?.length ?? 0;
    if (text === undefined || /\w/.test(this.text.charAt(this.at))) {
      this.at = start;
      return null;
    }
    const value = /^0x/i.test(text) ? hexadecimalFloat(text) : Number(text);
    return negative ? -value : value;
  }

  /** A number, a symbol, a call or something in brackets, with any unary operators. */
  primary(): Expression {
    if (++this.depth > MAX_DEPTH) this.fail("the expression is nested too deeply");
    const primary = this.unary();
    this.depth--;
    return primary;
  }

  private binary(lowest: number): Expression {
    let left = this.primary();
    for (;;) {
      const start = this.start();
      const pair = this.text.slice(start, start + 2);
      const operator = pair in PRECEDENCE ? pair : pair.charAt(0);
      const precedence = PRECEDENCE[operator] ?? 0;
      if (precedence < lowest) return left;
      this.at += operator.length;
      left = operation(operator, [left, this.binary(precedence + 1)], start);
    }
  }

  private unary(): Expression {
    const start = this.start();
    const first = this.peek();
    if (first === "-" || first === "~" || first === "!" || first === "+") {
      this.at++;
      return first === "+" ? this.primary() : operation(first, [this.primary()], start);
    }
    if (this.accept("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    if (this.accept("'")) {
      const code = this.character().charCodeAt(0) || 0;
      this.expect("'");
      return numberExpression(BigInt(code));
    }
    if (isDigit(first.charCodeAt(0))) return this.number(start);
    if (first !== '"' && this.peekWord() === "") this.fail("expected a number or a symbol");
    const name = this.name();
    if (this.scope.isFunction(name) && this.accept("(")) {
      const operands = [this.expression()];
      while (this.accept(",")) operands.push(this.expression());
      this.expect(")");
      const call: Expression = { kind: "operation", operator: name, operands };
      const value = operands.every(({ kind }) => kind === "number") ? this.scope.constant(call) : null;
      return value === null ? call : numberExpression(value);
    }
    const specifiers: string[] = [];
    while (this.text[this.at] === "@" && this.accept("@")) specifiers.push(this.word().toLowerCase());
    return this.scope.reference(name, specifiers.join("@"), first === '"');
  }

  private number(start: number): Expression {
    const word = this.word();
    if (/^\d+[bf]$/.test(word)) return this.scope.reference(word, "");
    const digits = INTEGER.exec(word) ?? this.fail(`'${word}' is not an integer`, start);
    const hexadecimal = digits[1] ?? digits[2];
    const value = BigInt(
      hexadecimal ? `0x${hexadecimal}` : digits[3] ? `0b${digits[3]}` : (digits[5] ?? `0o0${digits[4]}`),
    );
    if (value >> 64n !== 0n) this.fail("the number has more than 64 bits", start);
    return numberExpression(value);
  }
}

function operation(operator: string, operands: readonly Expression[], at: number): Expression {
  const values = operands.flatMap((operand) => (operand.kind === "number" ? [operand.value] : []));
  if (values.length < operands.length) return { kind: "operation", operator, operands };
  const value = applyOperator(operator, values);
  if (value === null) throw new StatementError("division by zero", at);
  return numberExpression(value);
}

function hexadecimalFloat(text: string): number {
  const [digits, exponent] = text.slice(2).split(/p/i);
  const [whole, fraction = ""] = digits.split(".");
  return Number(BigInt(`0x0${whole}${fraction}`)) * 2 ** (Number(exponent) - 4 * fraction.length);
}
