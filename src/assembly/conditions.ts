/** `.if` and its relatives. */
import type { ExpressionScanner } from "../support/expression.ts";
import type { Line } from "./lines.ts";
import type { SymbolTable } from "./symbols.ts";

interface Condition {
  readonly line: Line;
  /** How many files and expansions were open. */
  readonly depth: number;
  active: boolean;
  /** No later branch may be taken. */
  settled: boolean;
  sawElse: boolean;
}

type Test = (scanner: ExpressionScanner, symbols: SymbolTable) => boolean;

const isDefined: Test = (scanner, symbols) => symbols.current.get(scanner.name())?.isDefined === true;

const sameText: Test = (scanner) => {
  const [, first, second] = /^([^,]*),(.*)$/.exec(scanner.rest()) ?? scanner.fail("expected ','");
  return first.trim() === second.trim();
};

const sameString: Test = (scanner) => {
  const first = scanner.quoted();
  scanner.expect(",");
  return first === scanner.quoted();
};

const TESTS: Readonly<Record<string, Test>> = {
  ".if": (scanner) => scanner.absolute() !== 0n,
  ".ifne": (scanner) => scanner.absolute() !== 0n,
  ".ifeq": (scanner) => scanner.absolute() === 0n,
  ".ifgt": (scanner) => scanner.absolute() > 0n,
  ".ifge": (scanner) => scanner.absolute() >= 0n,
  ".iflt": (scanner) => scanner.absolute() < 0n,
  ".ifle": (scanner) => scanner.absolute() <= 0n,
  ".ifb": (scanner) => scanner.rest() === "",
  ".ifnb": (scanner) => scanner.rest() !== "",
  ".ifdef": isDefined,
  ".ifndef": (scanner, symbols) => !isDefined(scanner, symbols),
  ".ifnotdef": (scanner, symbols) => !isDefined(scanner, symbols),
  ".ifc": sameText,
  ".ifnc": (scanner, symbols) => !sameText(scanner, symbols),
  ".ifeqs": sameString,
  ".ifnes": (scanner, symbols) => !sameString(scanner, symbols),
};

export class Conditions {
  readonly open: Condition[] = [];

  constructor(private readonly symbols: SymbolTable) {}

  get active(): boolean {
    return this.open.length === 0 || this.open[this.open.length - 1].active;
  }

  /** False when `name` is none of these directives. A condition that is in error takes no branch. */
  directive(name: string, scanner: ExpressionScanner, line: Line, depth: number): boolean {
    if (name in TESTS) {
      const reached = this.active;
      const condition = { line, depth, active: false, settled: true, sawElse: false };
      this.open.push(condition);
      if (reached) condition.active = condition.settled = TESTS[name](scanner, this.symbols);
      else scanner.rest();
      return true;
    }
    if (name !== ".else" && name !== ".elseif" && name !== ".endif") return false;
    const condition = this.open.at(-1) ?? scanner.fail(`${name} has no .if`, 0);
    if (name === ".endif") return this.open.pop() !== undefined;
    if (condition.sawElse) scanner.fail(`${name} follows .else`, 0);
    condition.sawElse = name === ".else";
    if (condition.settled && name === ".elseif") scanner.rest();
    condition.active = !condition.settled && (name === ".else" || scanner.absolute() !== 0n);
    condition.settled ||= condition.active;
    return true;
  }

  /** Drops the conditions of expansions that `.exitm` has left. */
  unwind(depth: number): void {
    while (this.open.length > 0 && this.open[this.open.length - 1].depth > depth) this.open.pop();
  }
}
