/** Reads types. Typed pointers become opaque ones; what the old syntax needs to know of them is left in fields. */
import { BF16, F128, F16, F32, F64, I32, I64, Kind, type Type, type Types, VOID } from "../../ir/types.ts";
import { type FunctionType, METADATA, TypeMaker, UNSIZED } from "../build/type-maker.ts";
import { MAX_NESTING, tooDeep } from "../limits.ts";
import type { Lexer } from "./lexer.ts";
import { Token } from "./tokens.ts";

const BY_KIND: readonly Type[] = [VOID, VOID, F16, BF16, F32, F64, F128];

export class TypeReader {
  readonly maker: TypeMaker;
  /** What the last typed pointer points to. */
  pointee: Type = UNSIZED;
  /** Set when the last type was a function's, or a pointer to one; whoever wants it clears it first. */
  functionType: FunctionType | null = null;
  /** By the key of the name. A type is `UNSIZED` while its own definition is read. */
  private readonly named = new Map<number, Type>();
  /** Where each named type's body starts. Only made when one is used before its definition. */
  private definitions: Map<number, number> | null = null;
  private depth = 0;

  constructor(
    private readonly lexer: Lexer,
    types: Types,
    legacy: boolean,
  ) {
    this.maker = new TypeMaker(types, legacy, (message) => lexer.error(message));
  }

  read(): Type {
    const lexer = this.lexer;
    const { token, value } = lexer;
    let type: Type;
    if (token === Token.IntType || token === Token.SimpleType) {
      type =
        token === Token.SimpleType ? BY_KIND[value] : value === 32 ? I32 : value === 64 ? I64 : this.maker.int(value);
      lexer.next();
    } else if (token === Token.Ptr) {
      lexer.next();
      type = this.maker.pointer(this.addressSpace());
    } else {
      type = this.compound();
    }
    const next = lexer.token;
    return next === Token.Star || next === Token.AddrSpace || next === Token.LeftParen ? this.suffixes(type) : type;
  }

  /** The number in an optional `addrspace(N)`. */
  addressSpace(): number {
    const lexer = this.lexer;
    if (!lexer.at(Token.AddrSpace)) return 0;
    const digit = lexer.take();
    if (digit >= 0) return digit;
    lexer.expect(Token.LeftParen, "'('");
    const space = lexer.at(Token.String) ? ({ A: 5, G: 1 }[lexer.string()] ?? 0) : lexer.unsigned("an address space");
    lexer.expect(Token.RightParen, "')'");
    return space | 0;
  }

  /** Reads what follows `%name = type`. */
  define(key: number): Type {
    this.named.set(key, UNSIZED);
    const type = this.lexer.accept(Token.Opaque) ? UNSIZED : this.read();
    this.named.set(key, type);
    return type;
  }

  private suffixes(base: Type): Type {
    const lexer = this.lexer;
    for (let type = base; ;) {
      if (lexer.at(Token.Star) || lexer.at(Token.AddrSpace)) {
        const space = this.addressSpace();
        lexer.expect(Token.Star, "'*'");
        this.pointee = type;
        type = this.maker.pointer(space);
      } else if (lexer.accept(Token.LeftParen)) {
        this.functionType = this.parameters(type);
        type = UNSIZED;
      } else {
        return type;
      }
    }
  }

  private parameters(result: Type): FunctionType {
    const lexer = this.lexer;
    const parameters: Type[] = [];
    let variadic = false;
    if (!lexer.at(Token.RightParen)) {
      do {
        if (lexer.accept(Token.Ellipsis)) variadic = true;
        else parameters.push(this.inner());
      } while (!variadic && lexer.accept(Token.Comma));
    }
    lexer.expect(Token.RightParen, "')'");
    return { result, parameters, variadic };
  }

  private inner(): Type {
    if (++this.depth > MAX_NESTING) throw this.lexer.error(tooDeep("types"));
    const type = this.read();
    this.depth--;
    this.functionType = null;
    return type;
  }

  private compound(): Type {
    const lexer = this.lexer;
    if (lexer.at(Token.VectorOf)) {
      const length = lexer.take();
      const type = this.maker.vector(this.inner(), length);
      lexer.expect(Token.RightAngle, "'>'");
      return type;
    }
    if (lexer.accept(Token.LeftAngle)) {
      const type = lexer.at(Token.LeftBrace) ? this.struct(true) : this.sequence(Kind.Vector);
      lexer.expect(Token.RightAngle, "'>'");
      return type;
    }
    if (lexer.accept(Token.LeftBracket)) {
      const type = this.sequence(Kind.Array);
      lexer.expect(Token.RightBracket, "']'");
      return type;
    }
    if (lexer.at(Token.LeftBrace)) return this.struct(false);
    if (lexer.at(Token.Local)) return this.reference();
    if (lexer.accept(Token.Metadata)) return METADATA;
    if (/^(token|target|x86_\w+|ppc_fp128)$/.test(lexer.spelling)) {
      throw lexer.error(`the type '${lexer.spelling}' is not supported`);
    }
    throw lexer.expected("a type");
  }

  private sequence(kind: Kind): Type {
    const lexer = this.lexer;
    if (lexer.at(Token.Word) && lexer.spelling === "vscale") throw lexer.error("scalable vectors are not supported");
    if (lexer.at(Token.Numeral)) throw lexer.error(`a length of ${lexer.spelling.slice(0, 40)} is too large`);
    const length = lexer.unsigned("a length");
    lexer.expect(Token.Times, "'x'");
    const element = this.inner();
    return kind === Kind.Vector ? this.maker.vector(element, length) : this.maker.array(element, length);
  }

  private struct(packed: boolean): Type {
    const lexer = this.lexer;
    const fields: Type[] = [];
    lexer.next();
    if (!lexer.at(Token.RightBrace)) {
      do fields.push(this.inner());
      while (lexer.accept(Token.Comma));
    }
    lexer.expect(Token.RightBrace, "'}'");
    return this.maker.struct(fields, packed);
  }

  private reference(): Type {
    const lexer = this.lexer;
    const start = lexer.start;
    const key = lexer.take();
    const known = this.named.get(key);
    if (known !== undefined) return known;
    // Within another type, a pointer's target does not matter, and following it could lead back here.
    if (this.depth > 0 && (lexer.at(Token.Star) || lexer.at(Token.AddrSpace)) && !this.maker.legacy) return UNSIZED;
    const resume = lexer.start;
    const body = (this.definitions ??= this.findDefinitions()).get(key);
    if (body === undefined) throw lexer.error(`the type %${lexer.localName(key)} is not defined`, start);
    if (++this.depth > MAX_NESTING) throw lexer.error(tooDeep("types"), start);
    lexer.seek(body);
    const type = this.define(key);
    this.depth--;
    lexer.seek(resume);
    return type;
  }

  private findDefinitions(): Map<number, number> {
    const lexer = this.lexer;
    const definitions = new Map<number, number>();
    for (const match of lexer.source.text.matchAll(/^[ \t]*%(?:[-\w$.]+|"[^"\n]*")[ \t]*=[ \t]*type\b/gm)) {
      lexer.seek(match.index);
      definitions.set(lexer.value, match.index + match[0].length);
    }
    return definitions;
  }
}
