/** Reads attributes and calling conventions. Attributes that change nothing here are passed over, known or not. */
import { Convention, ParameterFlag } from "../../ir/module.ts";
import type { Type } from "../../ir/types.ts";
import { NO_ATTRIBUTES, type ValueAttributes } from "../build/calls.ts";
import { numberedConvention } from "../build/conventions.ts";
import type { Lexer } from "./lexer.ts";
import { Token } from "./tokens.ts";
import type { TypeReader } from "./type-reader.ts";

export function readConvention(lexer: Lexer): Convention {
  if (lexer.token !== Token.Convention && lexer.token !== Token.NumberedConvention) return Convention.C;
  const numbered = lexer.accept(Token.NumberedConvention);
  const convention = numbered ? numberedConvention(lexer.number) : lexer.value;
  if (convention === undefined || convention < 0) {
    throw lexer.error(`the calling convention ${lexer.spelling} is not supported`);
  }
  lexer.next();
  return convention;
}

/** Reads `align N` or `align(N)`, after the keyword. */
export function readAlignment(lexer: Lexer): number {
  const bracketed = lexer.accept(Token.LeftParen);
  const align = lexer.unsigned("an alignment");
  if (bracketed) lexer.expect(Token.RightParen, "')'");
  return align;
}

/** The attributes of a parameter, an argument or a result. */
export function readValueAttributes(lexer: Lexer, types: TypeReader): ValueAttributes {
  let flags = 0;
  let align = 0;
  let pointee: Type | null = null;
  for (;;) {
    const token = lexer.token;
    if (token === Token.ParameterFlag) {
      const flag = lexer.take();
      flags |= flag;
      if ((flag & ParameterFlag.WithPointee) === 0) continue;
      const typed = lexer.accept(Token.LeftParen);
      pointee = typed ? types.read() : types.pointee;
      if (typed) lexer.expect(Token.RightParen, "')'");
    } else if (token === Token.Align) {
      lexer.next();
      align = Math.min(readAlignment(lexer), 1 << 30) | 0;
    } else if (token === Token.Word) {
      lexer.next();
      if (lexer.at(Token.LeftParen)) lexer.skipGroup();
    } else if (token === Token.String) {
      lexer.next();
      if (lexer.accept(Token.Equals)) lexer.string();
    } else {
      break;
    }
  }
  return flags === 0 && align === 0 ? NO_ATTRIBUTES : { flags, align, pointee };
}

/** Reads one attribute of a function into `into`, if one is there. */
export function readFunctionAttribute(lexer: Lexer, into: Map<string, string> | null): boolean {
  if (lexer.at(Token.String)) {
    const key = lexer.string();
    const value = lexer.accept(Token.Equals) ? lexer.string() : "";
    into?.set(key, value);
    return true;
  }
  if (!lexer.at(Token.Word) && !lexer.at(Token.ParameterFlag) && !lexer.at(Token.Align)) return false;
  const key = lexer.spelling;
  lexer.next();
  let value = "";
  if (lexer.at(Token.LeftParen)) {
    const start = lexer.end;
    lexer.skipGroup();
    value = lexer.source.text.slice(start, lexer.source.text.indexOf(")", start));
  } else if (lexer.accept(Token.Equals) || key === "align") {
    value = String(lexer.unsigned("a number"));
  } else if (key === "section" || key === "partition" || key === "gc") {
    value = lexer.string();
  }
  into?.set(key, value);
  return true;
}
