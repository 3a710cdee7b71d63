/** `.macro`, `.rept`, `.irp` and `.irpc`. A body is kept as lines, and arguments go in as text. */
import type { ExpressionScanner } from "../support/expression.ts";
import { StatementError } from "../support/scanner.ts";
import { Expansion, type Line, type LineStack } from "./lines.ts";

interface Parameter {
  readonly name: string;
  readonly required: boolean;
  /** Takes the rest of the line. */
  readonly variadic: boolean;
  readonly fallback: string;
}

interface Macro {
  readonly parameters: readonly Parameter[];
  readonly body: readonly Line[];
  expansions: number;
}

export class Macros {
  private readonly macros = new Map<string, Macro>();
  private expansions = 0;

  constructor(private readonly lines: LineStack) {}

  /** False when `name` is none of these directives. */
  directive(name: string, scanner: ExpressionScanner, line: Line): boolean {
    switch (name) {
      case ".macro":
        this.define(scanner, this.body(/^\.macro$/i, /^\.endm(acro)?$/i, ".endm"));
        return true;
      case ".purgem":
        if (!this.macros.delete(scanner.name())) scanner.fail("there is no such macro", 0);
        return true;
      case ".rept":
      case ".rep":
      case ".irp":
      case ".irpc":
        this.repeat(name, scanner, line, this.body(/^\.(rept?|irpc?)$/i, /^\.endr$/i, ".endr"));
        return true;
      case ".endm":
      case ".endmacro":
      case ".endr":
        return scanner.fail(`${name} ends nothing`, 0);
      default:
        return false;
    }
  }

  has(name: string): boolean {
    return this.macros.has(name);
  }

  /** The scanner is at the macro's name. */
  expand(scanner: ExpressionScanner, line: Line): void {
    const start = scanner.start();
    const name = scanner.word();
    const macro = this.macros.get(name) ?? scanner.fail("there is no such macro", start);
    const values = new Map([
      ["@", String(this.expansions++)],
      ["+", String(macro.expansions++)],
    ]);
    for (let position = 0; !scanner.atEnd(); position++) {
      const keyword = /^([\w.$\xc0-\uffff]+)\s*=(?!=)/.exec(scanner.text.slice(scanner.at));
      const parameter = keyword
        ? macro.parameters.find((each) => each.name === keyword[1])
        : macro.parameters[position];
      if (!parameter)
        scanner.fail(keyword ? `${name} has no parameter '${keyword[1]}'` : `too many arguments for ${name}`);
      scanner.at += keyword?.[0].length ?? 0;
      values.set(parameter.name, parameter.variadic ? scanner.rest() : readArgument(scanner));
      scanner.accept(",");
    }
    for (const parameter of macro.parameters) {
      if (values.get(parameter.name)) continue;
      if (parameter.required) scanner.fail(`${name} needs a value for '${parameter.name}'`, start);
      values.set(parameter.name, parameter.fallback);
    }
    this.lines.push(
      new Expansion(true, macro.body, 1, line, (text) => this.substitute(text, (key) => values.get(key))),
    );
  }

  private define(scanner: ExpressionScanner, body: readonly Line[]): void {
    const start = scanner.start();
    const name = scanner.name();
    if (this.macros.has(name)) scanner.fail(`the macro '${name}' is already defined`, start);
    const parameters: Parameter[] = [];
    for (scanner.accept(","); !scanner.atEnd(); scanner.accept(",")) {
      const parameter = scanner.name();
      const qualified = scanner.accept(":");
      const required = qualified && scanner.acceptWord("req");
      const variadic =
        qualified && !required && (scanner.acceptWord("vararg") || scanner.fail("expected req or vararg"));
      parameters.push({
        name: parameter,
        required,
        variadic,
        fallback: scanner.accept("=") ? readArgument(scanner) : "",
      });
    }
    this.macros.set(name, { parameters, body, expansions: 0 });
  }

  private repeat(directive: string, scanner: ExpressionScanner, line: Line, body: readonly Line[]): void {
    const counted = directive.startsWith(".rep");
    const parameter = counted ? "" : scanner.name();
    let values: string[] = [];
    if (!counted) {
      for (scanner.accept(","); !scanner.atEnd(); scanner.accept(",")) values.push(readArgument(scanner));
      if (directive === ".irpc") values = values.join("").split("");
    }
    const times = counted ? scanner.integer("the count", 0, 2 ** 31) : Math.max(values.length, 1);
    const rewrite = (text: string, round: number): string =>
      this.substitute(text, (key) =>
        key === "+" ? String(round) : key === parameter ? (values[round] ?? "") : undefined,
      );
    this.lines.pushRepeated(new Expansion(false, body, times, line, rewrite), body, times);
  }

  /** The lines up to the directive that closes the one just read. */
  private body(opens: RegExp, closes: RegExp, end: string): Line[] {
    const body: Line[] = [];
    for (let depth = 1; ;) {
      const line = this.lines.nextWithin();
      if (line === null) throw new StatementError(`there is no ${end} for this`, 0);
      const word = /^\s*([\w.$\xc0-\uffff]*)/.exec(line.text)?.[1] ?? "";
      if (opens.test(word)) depth++;
      else if (closes.test(word) && --depth === 0) return body;
      body.push(line);
    }
  }

  /** `\()` ends a parameter's name. It goes with the parameter before it, so that an inner macro keeps its own. */
  private substitute(text: string, valueOf: (key: string) => string | undefined): string {
    return text.replace(/(?:\\\(\))?\\([@+]|[\w.$\xc0-\uffff]+)(?:\\\(\))?/g, (whole, key: string) => {
      const value = valueOf(key) ?? whole;
      this.lines.charge(value.length);
      return value;
    });
  }
}

/** Up to a comma, or a blank that no operator stands next to, outside brackets. Quotes around it are dropped. */
function readArgument(scanner: ExpressionScanner): string {
  const { text } = scanner;
  const start = scanner.start();
  const isOperator = (character: string): boolean => /[-+*/%&|^<>=!~]/.test(character);
  for (let depth = 0; scanner.at < text.length;) {
    const character = text[scanner.at];
    if (depth === 0 && character === ",") break;
    if (character === '"') scanner.quoted();
    else if (depth === 0 && character <= " ") {
      const before = text[scanner.at - 1];
      if (!isOperator(scanner.peek()) && !isOperator(before)) break;
    } else {
      depth += "([".includes(character) ? 1 : ")]".includes(character) && depth > 0 ? -1 : 0;
      scanner.at++;
    }
  }
  return text
    .slice(start, scanner.at)
    .trim()
    .replace(/^"([^"]*)"$/, "$1");
}
