/**
 * Labels and variables, and the values of expressions over them.
 *
 * A variable can be set again. Each setting is a symbol of its own, and an expression holds the key of the one in
 * force where it was written, so it means the same whenever it is evaluated. Values are cached: evaluation is linear.
 */
import { type Binding, NoSection, SymbolType, Visibility } from "../object/object-file.ts";
import { applyOperator, type Expression, numberExpression, type Scope } from "../support/expression.ts";
import { StatementError } from "../support/scanner.ts";

export class AssemblySymbol {
  /** An index of a section, or a `NoSection`. */
  section: number = NoSection.Undefined;
  offset = 0;
  /** What a variable was set to. */
  definition: Expression | null = null;
  /** Null until a directive says: then it is local if defined, and global if not. */
  binding: Binding | null = null;
  visibility = Visibility.Default;
  type = SymbolType.None;
  size = 0;
  /** Never written to the object unless a relocation needs it. */
  temporary: boolean;
  value: Value | null = null;
  evaluating = false;

  constructor(
    readonly key: string,
    readonly name: string,
  ) {
    this.temporary = name.startsWith(".L");
  }

  get isDefined(): boolean {
    return this.section !== NoSection.Undefined || this.definition !== null;
  }
}

/** `symbol@specifier - minus + addend`. Two labels of one section never both appear: their distance is in `addend`. */
export interface Value {
  readonly symbol: AssemblySymbol | null;
  readonly specifier: string;
  readonly minus: AssemblySymbol | null;
  readonly addend: bigint;
}

export interface AssemblyFunction {
  /** Null for any number of arguments. */
  readonly arity: number | null;
  apply(values: readonly bigint[]): bigint;
}

const MAX_DEPTH = 1500;
/** In a key, keeps it apart from every name that can be written bare. */
const SEPARATOR = "\n";

export class SymbolTable implements Scope {
  readonly functions = new Map<string, AssemblyFunction>();
  /** By name: the symbol in force. */
  readonly current = new Map<string, AssemblySymbol>();
  lastLabel: AssemblySymbol | null = null;
  private readonly keyed = new Map<string, AssemblySymbol>();
  /** For each numeric label, how often it has been defined. */
  private readonly numbered = new Map<string, number>();
  private depth = 0;
  private complete = false;

  constructor(private readonly here: () => { index: number; size: number }) {}

  /** The symbol in force, made if it is new. */
  named(name: string): AssemblySymbol {
    return this.current.get(name) ?? this.add(name);
  }

  defineLabel(name: string, at: number, isQuoted = false): AssemblySymbol {
    const symbol = !isQuoted && /^\d+$/.test(name) ? this.numericLabel(name, 0) : this.named(name);
    if (symbol.isDefined) throw new StatementError(`'${name}' is already defined`, at);
    if (symbol.name !== name) this.numbered.set(name, (this.numbered.get(name) ?? 0) + 1);
    return (this.lastLabel = this.placeHere(symbol));
  }

  /** A nameless label at the present position. */
  dot(): AssemblySymbol {
    const symbol = new AssemblySymbol(`.${SEPARATOR}${this.keyed.size}`, ".");
    symbol.temporary = true;
    this.keyed.set(symbol.key, symbol);
    return this.placeHere(symbol);
  }

  setVariable(name: string, definition: Expression, at: number): AssemblySymbol {
    let symbol = this.named(name);
    if (symbol.section !== NoSection.Undefined) throw new StatementError(`'${name}' is already a label`, at);
    if (symbol.definition !== null) {
      const { binding, visibility, type, size, temporary } = symbol;
      symbol = Object.assign(this.add(name), { binding, visibility, type, size, temporary });
    }
    symbol.definition = definition;
    if (definition.kind === "number") symbol.value = absolute(definition.value);
    return symbol;
  }

  reference(name: string, specifier: string, isQuoted = false): Expression {
    const numeric = isQuoted ? null : /^(\d+)([bf])$/.exec(name);
    const symbol = numeric
      ? this.numericLabel(numeric[1], numeric[2] === "b" ? -1 : 0)
      : name === "." && !isQuoted
        ? this.dot()
        : this.named(name);
    if (symbol.definition?.kind === "number" && specifier === "") return symbol.definition;
    return { kind: "symbol", name: symbol.key, specifier };
  }

  isFunction(name: string): boolean {
    return this.functions.has(name);
  }

  constant(expression: Expression): bigint | null {
    if (expression.kind === "number") return expression.value;
    const value = this.tryEvaluate(expression, 0);
    return value === null || value.symbol !== null || value.minus !== null ? null : value.addend;
  }

  /** From now on, a symbol that is not defined is another object's. */
  close(): void {
    this.complete = true;
  }

  /** For use once the whole file has been read. */
  evaluate(expression: Expression, at: number): Value {
    const value = this.tryEvaluate(expression, at);
    if (value === null) throw new StatementError("the expression uses a symbol that is not defined yet", at);
    return value;
  }

  /** As `evaluate`, where only a number will do. */
  number(expression: Expression, at: number): bigint {
    const { symbol, minus, addend } = this.evaluate(expression, at);
    const unknown = symbol ?? minus;
    if (unknown === null) return addend;
    throw new StatementError(
      unknown.isDefined ? "expected a number, not an address" : `'${unknown.name}' is not defined`,
      at,
    );
  }

  private tryEvaluate(expression: Expression, at: number): Value | null {
    if (expression.kind === "number") return absolute(expression.value);
    if (this.depth >= MAX_DEPTH) throw new StatementError("the expression is nested too deeply", at);
    this.depth++;
    try {
      if (expression.kind === "symbol") {
        const value = this.symbolValue(this.keyed.get(expression.name) ?? this.named(expression.name), at);
        return value && expression.specifier !== "" ? { ...value, specifier: expression.specifier } : value;
      }
      const operands: Value[] = [];
      for (const operand of expression.operands) {
        const value = this.tryEvaluate(operand, at);
        if (value === null) return null;
        operands.push(value);
      }
      return this.apply(expression.operator, operands, at);
    } finally {
      this.depth--;
    }
  }

  private symbolValue(symbol: AssemblySymbol, at: number): Value | null {
    if (!symbol.isDefined && !this.complete) return null;
    if (symbol.definition === null) return { symbol, specifier: "", minus: null, addend: 0n };
    if (symbol.evaluating) throw new StatementError(`'${symbol.name}' is defined in terms of itself`, at);
    symbol.evaluating = true;
    try {
      symbol.value ??= this.tryEvaluate(symbol.definition, at);
    } finally {
      symbol.evaluating = false;
    }
    const { value } = symbol;
    if (!this.complete || symbol.temporary || !value?.symbol || value.symbol.section < 0) return value;
    if (value.minus !== null || value.specifier !== "") return value;
    // An alias is a label in its own right, which the linker may bind elsewhere.
    symbol.section = value.symbol.section;
    symbol.offset = value.symbol.offset + Number(value.addend);
    return { symbol, specifier: "", minus: null, addend: 0n };
  }

  private apply(operator: string, operands: readonly Value[], at: number): Value {
    const address = operands.map((value) => value.symbol ?? value.minus).find((symbol) => symbol !== null);
    if (address !== undefined) {
      const [a, b] = operands.length === 1 ? [absolute(0n), operands[0]] : operands;
      const sum = operator === "+" ? add(a, b) : operator === "-" && b.specifier === "" ? add(a, negate(b)) : null;
      if (sum !== null) return sum;
      const why = address.isDefined ? "is an address" : "is not defined";
      throw new StatementError(`'${operator}' cannot be worked out: '${address.name}' ${why}`, at);
    }
    const numbers = operands.map((value) => value.addend);
    const called = this.functions.get(operator);
    if (called !== undefined && (called.arity ?? numbers.length) !== numbers.length) {
      throw new StatementError(`${operator} takes ${called.arity} arguments`, at);
    }
    const result = called === undefined ? applyOperator(operator, numbers) : called.apply(numbers);
    if (result === null) throw new StatementError("division by zero", at);
    return absolute(result);
  }

  /** Gives a variable a number, as the assembler's own symbols get theirs. */
  predefine(name: string, value: number): void {
    this.setVariable(name, numberExpression(BigInt(value)), 0).temporary = true;
  }

  private add(name: string): AssemblySymbol {
    const symbol = new AssemblySymbol(this.current.has(name) ? `${name}${SEPARATOR}${this.keyed.size}` : name, name);
    this.current.set(name, symbol);
    this.keyed.set(symbol.key, symbol);
    return symbol;
  }

  /** The next definition of a numeric label, or with `step` -1 the last. */
  private numericLabel(digits: string, step: number): AssemblySymbol {
    const key = `${digits}${SEPARATOR}#${(this.numbered.get(digits) ?? 0) + step}`;
    let symbol = this.keyed.get(key);
    if (symbol === undefined) {
      this.keyed.set(key, (symbol = new AssemblySymbol(key, `${digits}${step < 0 ? "b" : "f"}`)));
      symbol.temporary = true;
    }
    return symbol;
  }

  private placeHere(symbol: AssemblySymbol): AssemblySymbol {
    const { index, size } = this.here();
    symbol.section = index;
    symbol.offset = size;
    return symbol;
  }
}

function absolute(addend: bigint): Value {
  return { symbol: null, specifier: "", minus: null, addend };
}

function negate({ symbol, minus, addend }: Value): Value {
  return { symbol: minus, specifier: "", minus: symbol, addend: -addend };
}

/** Null when more symbols are left than a relocation can take. */
function add(a: Value, b: Value): Value | null {
  const specifier = a.specifier || b.specifier;
  const added = [a.symbol, b.symbol].filter((symbol) => symbol !== null);
  const taken: AssemblySymbol[] = [];
  let addend = a.addend + b.addend;
  for (const minus of [a.minus, b.minus]) {
    if (minus === null) continue;
    const partner = added.findIndex((each) => each === minus || (each.section >= 0 && each.section === minus.section));
    if (partner < 0 || specifier !== "") taken.push(minus);
    else addend += BigInt(added.splice(partner, 1)[0].offset - minus.offset);
  }
  if (added.length > 1 || taken.length > 1) return null;
  return { symbol: added[0] ?? null, specifier, minus: taken[0] ?? null, addend: BigInt.asIntN(64, addend) };
}
