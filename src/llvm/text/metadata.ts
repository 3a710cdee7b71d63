/** Metadata is passed over where it is defined, and a node is read only when something asks for it. */
import type { Lexer } from "./lexer.ts";
import { readDouble } from "./numerals.ts";
import { Token } from "./tokens.ts";
import type { TypeReader } from "./type-reader.ts";

/** A string, a number, another node, or null for anything else. */
export type Item = string | number | NodeReference | null;

/** A numbered node, or one that is written in place at `offset`. */
export interface NodeReference {
  readonly id: number;
  readonly offset: number;
}

export class Metadata {
  /** Where each numbered node is written. */
  private readonly offsets = new Map<number, number>();

  constructor(
    private readonly lexer: Lexer,
    private readonly types: TypeReader,
  ) {}

  /** Passes what follows `!id =`. */
  define(id: number): void {
    const lexer = this.lexer;
    if (lexer.at(Token.Metadata) || lexer.at(Token.Word)) lexer.next();
    this.offsets.set(id, lexer.start);
    this.skip();
  }

  /** Passes a node or a string. */
  skip(): void {
    const lexer = this.lexer;
    if (lexer.accept(Token.MetadataId)) return;
    if (!lexer.accept(Token.Bang)) lexer.expect(Token.MetadataName, "metadata");
    if (lexer.at(Token.LeftBrace) || lexer.at(Token.LeftParen)) lexer.skipGroup();
    else lexer.expect(Token.String, "metadata");
  }

  /** Passes a node, and gives what `items` needs to read it. */
  reference(): NodeReference {
    const lexer = this.lexer;
    const reference = { id: lexer.at(Token.MetadataId) ? lexer.value : -1, offset: lexer.start };
    this.skip();
    return reference;
  }

  /** Null when the node is no tuple, or is not defined. The lexer stays where it is. */
  items(node: NodeReference): Item[] | null {
    const lexer = this.lexer;
    const offset = node.id < 0 ? node.offset : this.offsets.get(node.id);
    if (offset === undefined) return null;
    const resume = lexer.start;
    lexer.seek(offset);
    const items: Item[] | null = lexer.accept(Token.Bang) && lexer.accept(Token.LeftBrace) ? [] : null;
    if (items !== null && !lexer.at(Token.RightBrace)) {
      do items.push(this.item());
      while (lexer.accept(Token.Comma));
    }
    lexer.seek(resume);
    return items;
  }

  /** The bytes of the string that a tuple begins with, which need not be text; otherwise undefined. */
  bytes(node: NodeReference): Uint8Array | undefined {
    const lexer = this.lexer;
    const resume = lexer.start;
    lexer.seek(node.id < 0 ? node.offset : (this.offsets.get(node.id) ?? resume));
    const found = lexer.accept(Token.Bang) && lexer.accept(Token.LeftBrace) && lexer.accept(Token.Bang);
    const bytes = found && lexer.at(Token.String) ? lexer.stringBytes() : undefined;
    lexer.seek(resume);
    return bytes;
  }

  private item(): Item {
    const lexer = this.lexer;
    lexer.accept(Token.Metadata);
    if (lexer.accept(Token.Zero)) return null;
    if (lexer.at(Token.Bang) && lexer.source.text[lexer.end] === '"') {
      lexer.next();
      return lexer.string();
    }
    if (lexer.at(Token.Bang) || lexer.at(Token.MetadataId) || lexer.at(Token.MetadataName)) return this.reference();
    this.types.read();
    let number: number | null = null;
    if (lexer.at(Token.Integer)) number = lexer.number;
    else if (lexer.at(Token.Boolean)) number = lexer.value;
    else if (lexer.at(Token.Numeral)) number = readDouble(lexer.spelling);
    while (!lexer.at(Token.Comma) && !lexer.at(Token.RightBrace) && !lexer.at(Token.End)) {
      if (lexer.at(Token.LeftParen) || lexer.at(Token.LeftBrace) || lexer.at(Token.LeftBracket)) lexer.skipGroup();
      else lexer.next();
    }
    return number;
  }
}
