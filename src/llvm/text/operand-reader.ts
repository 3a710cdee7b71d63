/** Reads operands: local values, constants and constant expressions. It also keeps a function's local names. */
import type { Block } from "../../ir/block.ts";
import { appended, emptyList } from "../../ir/lists.ts";
import { FloatPredicate, Op } from "../../ir/ops.ts";
import { I1, I8, Kind, type Type } from "../../ir/types.ts";
import { NO_ARGS, resolve, type Value } from "../../ir/value.ts";
import { elementAddress } from "../build/element-address.ts";
import { FORWARD, type FunctionBuilder } from "../build/function-builder.ts";
import { MAX_NESTING, tooDeep } from "../limits.ts";
import type { Lexer } from "./lexer.ts";
import { readNumeral } from "./numerals.ts";
import { Token } from "./tokens.ts";
import type { TypeReader } from "./type-reader.ts";

/** The address of the global whose name has this id. `type` is null for a callee, which is written without one. */
export type AddressOf = (builder: FunctionBuilder, id: number, type: Type | null) => Value;

export class OperandReader {
  /** By key; see `Token.Local`. */
  private readonly values = emptyList<Value | null>();
  /** The keys that the present function has used. */
  private readonly keys: number[] = [];
  private undefinedCount = 0;
  /** How many constants enclose the present one. */
  private depth = 0;

  constructor(
    private readonly lexer: Lexer,
    private readonly types: TypeReader,
    private readonly addressOf: AddressOf,
    public builder: FunctionBuilder,
  ) {}

  /** Forgets the last function's names. */
  enter(builder: FunctionBuilder): void {
    this.builder = builder;
    for (let i = 0; i < this.keys.length; i++) this.values[this.keys[i]] = null;
    this.keys.length = 0;
    this.undefinedCount = 0;
  }

  define(key: number, value: Value): void {
    const known = this.lookUp(key);
    if (known === null) return this.bind(key, value);
    if (known.id !== FORWARD || known.imm !== key) {
      throw this.builder.error(`%${this.lexer.localName(key)} is defined twice`);
    }
    if (known.type !== value.type) throw this.mismatch(key, value.type, known.type, known.position);
    this.undefinedCount--;
    this.values[key] = this.builder.settle(known, value);
  }

  /** Refuses a name that the function used and did not define. */
  requireAllDefined(): void {
    if (this.undefinedCount === 0) return;
    for (const key of this.keys) {
      const value = this.values[key];
      if (value?.id !== FORWARD || value.imm !== key) continue;
      throw this.lexer.error(`%${this.lexer.localName(key)} is not defined`, value.position);
    }
  }

  nameOf(value: Value): string {
    const key = this.keys.find((each) => resolve(this.values[each] ?? value) === value);
    return key === undefined ? "a value" : `%${this.lexer.localName(key)}`;
  }

  typed(): Value {
    return this.value(this.types.read());
  }

  value(type: Type): Value {
    const lexer = this.lexer;
    if (lexer.token !== Token.Local) return this.constant(type);
    const key = lexer.value;
    const value = this.lookUp(key) ?? this.forward(key, type);
    if (value.type !== type) throw this.mismatch(key, value.type, type, lexer.start);
    if (this.depth > 0) throw lexer.error(`a constant cannot use %${lexer.localName(key)}`);
    lexer.next();
    return value;
  }

  /** A callee has no type before it. */
  callee(): Value {
    const lexer = this.lexer;
    if (lexer.at(Token.Cast) || lexer.at(Token.Instruction)) return this.nested(null);
    if (lexer.at(Token.Global)) {
      const address = this.addressOf(this.builder, lexer.value, null);
      lexer.next();
      return address;
    }
    return this.value((lexer.at(Token.Local) ? this.lookUp(lexer.value)?.type : null) ?? this.types.maker.pointer(0));
  }

  flags(): number {
    let flags = 0;
    while (this.lexer.token === Token.Flag) flags |= this.lexer.take();
    return flags;
  }

  predicate(op: Op): number {
    const lexer = this.lexer;
    if (op === Op.FCmp && lexer.at(Token.Boolean)) return lexer.take() ? FloatPredicate.True : FloatPredicate.False;
    const predicate = op === Op.FCmp ? lexer.value >> 4 : lexer.value & 15;
    if (!lexer.at(Token.Predicate) || predicate === 0) throw lexer.expected("a predicate");
    lexer.next();
    return predicate;
  }

  /** Reads `TYPE VALUE to TYPE`. */
  cast(op: Op, flags: number): Value {
    const value = this.typed();
    this.lexer.expect(Token.To, "'to'");
    return this.builder.llvmCast(op, value, this.types.read(), flags);
  }

  /** Reads the operands of `getelementptr`, which until 2015 did not start with the type that it indexes. */
  elementAddress(flags: number): Value {
    const lexer = this.lexer;
    const first = this.types.read();
    const modern = lexer.accept(Token.Comma);
    const source = modern ? first : this.types.pointee;
    const base = modern ? this.typed() : this.value(first);
    let indices = NO_ARGS;
    while (lexer.acceptOperandComma()) indices = appended(indices, this.index());
    return elementAddress(this.builder, source, base, indices, flags);
  }

  /** Reads the operands of an operation that instructions and constants write alike. */
  operation(op: Op, flags: number): Value {
    const { lexer, builder } = this;
    const a = this.typed();
    if (op === Op.ExtractValue) return builder.llvmExtractValue(a, this.path());
    lexer.comma();
    const b = this.typed();
    if (op === Op.InsertValue) return builder.llvmInsertValue(a, b, this.path());
    if (op === Op.ExtractElement) return builder.llvmExtractElement(a, b);
    lexer.comma();
    const c = this.typed();
    if (op === Op.Select) return builder.llvmSelect(a, b, c, flags);
    return op === Op.Shuffle ? builder.llvmShuffle(a, b, c) : builder.llvmInsertElement(a, b, c);
  }

  private index(): Value {
    if (this.lexer.at(Token.Word) && this.lexer.spelling === "inrange") this.lexer.next();
    return this.typed();
  }

  private path(): number[] {
    const path: number[] = [];
    this.lexer.comma();
    do path.push(this.lexer.unsigned("an index"));
    while (this.lexer.acceptOperandComma());
    return path;
  }

  private lookUp(key: number): Value | null {
    return key < this.values.length ? this.values[key] : null;
  }

  private bind(key: number, value: Value): void {
    const values = this.values;
    while (values.length <= key) values.push(null);
    values[key] = value;
    this.keys.push(key);
  }

  private forward(key: number, type: Type): Value {
    const value = this.builder.forward(type, this.lexer.start);
    value.imm = key;
    this.undefinedCount++;
    this.bind(key, value);
    return value;
  }

  private mismatch(key: number, defined: Type, used: Type, offset: number): Error {
    const name = this.lexer.localName(key);
    return this.lexer.error(`%${name} has the type ${defined.toString()}, but is used as ${used.toString()}`, offset);
  }

  private constant(type: Type): Value {
    const { lexer, builder } = this;
    let value: Value | null;
    switch (lexer.token) {
      case Token.Integer:
        value =
          type.kind === Kind.Int ? builder.integer(type, lexer.number) : readNumeral(builder.fn, type, lexer.spelling);
        break;
      case Token.Numeral:
        value = readNumeral(builder.fn, type, lexer.spelling);
        break;
      case Token.Boolean:
        value = type === I1 ? builder.fn.constant(I1, lexer.value) : null;
        break;
      case Token.Zero:
        value = builder.zero(type);
        break;
      case Token.Undef:
        value = builder.undef(type);
        break;
      case Token.Global:
        value = this.addressOf(builder, lexer.value, type);
        break;
      case Token.Bytes:
        value = builder.aggregate(
          type,
          Array.from(lexer.stringBytes(), (byte) => builder.fn.constant(I8, byte)),
        );
        break;
      default:
        return this.nested(type);
    }
    if (value === null || value.type !== type) {
      throw lexer.error(`'${lexer.spelling.slice(0, 60)}' is no value of the type ${type.toString()}`);
    }
    lexer.next();
    return value;
  }

  /** A constant with others inside. */
  private nested(type: Type | null): Value {
    const { lexer, builder } = this;
    const start = lexer.start;
    if (++this.depth > MAX_NESTING) throw lexer.error(tooDeep("constants"));
    const block: Block = builder.block;
    builder.block = builder.prologue;
    const value = type === null || lexer.token >= Token.Binary ? this.expression() : this.list(type);
    builder.block = block;
    this.depth--;
    if (type !== null && value.type !== type) {
      throw lexer.error(`this constant has the type ${value.type.toString()}, not ${type.toString()}`, start);
    }
    return value;
  }

  private list(type: Type): Value {
    const lexer = this.lexer;
    if (lexer.accept(Token.Splat)) {
      lexer.expect(Token.LeftParen, "'('");
      const element = this.typed();
      lexer.expect(Token.RightParen, "')'");
      this.builder.requireValueType(type);
      if (type.kind !== Kind.Vector) throw this.builder.wrongType("splat", "a vector", type);
      this.builder.requireType("splat", element, type.element);
      return this.builder.splat(type, element);
    }
    const packed = type.packed && lexer.accept(Token.LeftAngle);
    const open = lexer.token;
    if (open !== Token.LeftAngle && open !== Token.LeftBracket && open !== Token.LeftBrace) {
      throw open === Token.Word || open === Token.ForeignConstant
        ? lexer.error(`'${lexer.spelling}' is not a supported value`)
        : lexer.expected("a value");
    }
    const close: Token = open + 1;
    const members = emptyList<Value>();
    lexer.next();
    if (!lexer.at(close)) {
      do members.push(this.typed());
      while (lexer.accept(Token.Comma));
    }
    lexer.expect(close, "',' or a closing bracket");
    if (packed) lexer.expect(Token.RightAngle, "'>'");
    return this.builder.aggregate(type, members);
  }

  private expression(): Value {
    const { lexer, builder } = this;
    const kind = lexer.token;
    if (lexer.value >= Op.Phi) throw lexer.expected("a value");
    const op: Op = lexer.take();
    const flags = this.flags();
    const predicate = kind === Token.Compare ? this.predicate(op) : 0;
    if (lexer.at(Token.Word) && lexer.spelling === "inrange") {
      lexer.next();
      if (lexer.at(Token.LeftParen)) lexer.skipGroup();
    }
    lexer.expect(Token.LeftParen, "'('");
    let value: Value;
    if (kind === Token.Cast) {
      value = this.cast(op, flags);
    } else if (kind === Token.Instruction) {
      value = op === Op.PtrAdd ? this.elementAddress(flags) : this.operation(op, flags);
    } else if (kind === Token.Unary) {
      value = builder.llvmUnary(op, this.typed(), flags);
    } else {
      const a = this.typed();
      lexer.comma();
      const b = this.typed();
      value =
        kind === Token.Binary ? builder.llvmBinary(op, a, b, flags) : builder.llvmCompare(op, predicate, a, b, flags);
    }
    lexer.expect(Token.RightParen, "')'");
    return value;
  }
}
