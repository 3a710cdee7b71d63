/**
 * Cuts LLVM's text into tokens, one at a time, into its own fields. It scans a copy of the text with one byte for each
 * character and a zero at the end, so that offsets agree with the text's and no loop tests for the end. Nothing is
 * allocated but the first occurrence of a name.
 */
import { inputError, type SkerryError, type SourceText } from "../../support/diagnostics.ts";
import { compact } from "../../support/numbers.ts";
import { keywords, METADATA_START, WORD_START } from "./keywords.ts";
import { hashStep, Names } from "./names.ts";
import { Attachment, Token } from "./tokens.ts";

const enum Char {
  Newline = 10,
  Space = 32,
  Bang = 33,
  Quote = 34,
  Hash = 35,
  Dollar = 36,
  Percent = 37,
  LeftParen = 40,
  RightParen = 41,
  Plus = 43,
  Minus = 45,
  Dot = 46,
  Zero = 48,
  Nine = 57,
  Colon = 58,
  Semicolon = 59,
  LeftAngle = 60,
  Equals = 61,
  At = 64,
  Caret = 94,
  C = 99,
  I = 105,
  X = 120,
  NotAscii = 128,
}

/** A double holds every integer of this many digits. */
const EXACT_DIGITS = 15;
/** And a small integer of V8, of this many. */
const SMALL_DIGITS = 9;

const PUNCTUATION = new Uint8Array(256);

function fillPunctuation(): void {
  const marks = "()[]{}<>";
  for (let i = 0; i < marks.length; i++) PUNCTUATION[marks.charCodeAt(i)] = Token.LeftParen + i;
  PUNCTUATION[",".charCodeAt(0)] = Token.Comma;
  PUNCTUATION["=".charCodeAt(0)] = Token.Equals;
  PUNCTUATION["*".charCodeAt(0)] = Token.Star;
}

function isDigit(code: number): boolean {
  return code >= Char.Zero && code <= Char.Nine;
}

function narrow(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length + 1);
  if (new TextEncoder().encodeInto(text, bytes.subarray(0, text.length)).read === text.length) return bytes;
  for (let i = 0; i < text.length; i++) bytes[i] = Math.min(text.charCodeAt(i), Char.NotAscii);
  return bytes;
}

export class Lexer {
  token: Token = Token.End;
  /** See `Token`. */
  value = 0;
  /** Of an `Integer`. */
  number = 0.5;
  start = 0;
  end = 0;
  readonly locals = new Names();
  readonly globals = new Names();
  private readonly text: string;
  private readonly bytes: Uint8Array;
  private readonly keywords = keywords();
  /** Not 0 for the characters of names. */
  private readonly columns = this.keywords.columns;

  constructor(readonly source: SourceText) {
    if (PUNCTUATION[Char.Equals] === 0) fillPunctuation();
    this.text = source.text;
    this.bytes = narrow(source.text);
  }

  /** Words, numbered locals and short integers, which are most of any text, are read here without a call. */
  next(): void {
    const { bytes, columns } = this;
    let at = this.end;
    let code = bytes[at];
    for (;;) {
      while (code <= Char.Space && code !== 0) code = bytes[++at];
      if (code !== Char.Semicolon) break;
      code = bytes[(at = this.lineEnd(at))];
    }
    const start = (this.start = at);
    let column = columns[code];
    if (column !== 0 && code > Char.At) {
      const keywords = this.keywords;
      const trie = keywords.trie;
      let state = WORD_START;
      for (; column !== 0; column = columns[(code = bytes[++at])]) state = trie[state + column];
      const keyword = trie[state];
      this.end = at;
      if (keyword === 0 || code === Char.Colon) return this.unknownWord(start, at);
      const token = (this.token = keywords.tokens[keyword]);
      this.value = keywords.values[keyword];
      if (token === Token.AddrSpace) this.addressSpace(at);
    } else if (column !== 0 || code === Char.Percent) {
      const first = column === 0 ? at + 1 : at;
      let number = 0;
      for (code = bytes[(at = first)]; code >= Char.Zero && code <= Char.Nine; code = bytes[++at]) {
        if (at - first === SMALL_DIGITS) break;
        number = number * 10 + code - Char.Zero;
      }
      const whole = at > first && columns[code] === 0;
      this.end = at;
      if (first > start) {
        this.token = Token.Local;
        if (whole && number < bytes.length) this.value = number << 1;
        else this.localKey(first);
      } else if (whole && code !== Char.Colon) {
        this.token = Token.Integer;
        this.number = number;
      } else {
        this.other(start, bytes[start]);
      }
    } else {
      const mark: Token = PUNCTUATION[code];
      this.token = mark;
      this.end = at + 1;
      if (mark === Token.End) this.other(at, code);
      else if (mark === Token.LeftAngle) this.vectorStart(at + 1);
    }
  }

  /** Goes to the token at `offset`. */
  seek(offset: number): void {
    this.end = offset;
    this.next();
  }

  at(token: Token): boolean {
    return this.token === token;
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  /** Passes a token and gives its value. */
  expect(token: Token, what: string): number {
    if (this.token !== token) throw this.expected(what);
    const value = this.value;
    this.next();
    return value;
  }

  /** Passes any token and gives its value. */
  take(): number {
    const value = this.value;
    this.next();
    return value;
  }

  /** Passes a name and the `=` after it, and gives the name's value. */
  assignee(): number {
    const { bytes, end, value } = this;
    if (bytes[end] === Char.Space && bytes[end + 1] === Char.Equals) {
      this.end = end + 2;
    } else {
      this.next();
      if (this.token !== Token.Equals) throw this.expected("'='");
    }
    this.next();
    return value;
  }

  comma(): void {
    if (this.token !== Token.Comma) throw this.expected("','");
    this.next();
  }

  /** Passes a comma, unless metadata follows it. */
  acceptOperandComma(): boolean {
    if (this.token !== Token.Comma) return false;
    let at = this.end;
    while (this.bytes[at] === Char.Space) at++;
    if (this.bytes[at] === Char.Bang) return false;
    this.next();
    return true;
  }

  unsigned(what: string): number {
    if (this.token !== Token.Integer || this.number < 0) throw this.expected(what);
    const number = compact(this.number);
    this.next();
    return number;
  }

  string(): string {
    if (this.token !== Token.String) throw this.expected("a string");
    const text = this.unquote(this.start, this.end);
    this.next();
    return text;
  }

  /** The contents of the present `Bytes` or `String` token. */
  stringBytes(): Uint8Array {
    return unescape(this.text.slice(this.start + (this.token === Token.String ? 1 : 2), this.end - 1));
  }

  get spelling(): string {
    return this.text.slice(this.start, this.end);
  }

  /** Only blanks precede the token on its line. */
  get startsLine(): boolean {
    let at = this.start - 1;
    while (at >= 0 && this.bytes[at] <= Char.Space && this.bytes[at] !== Char.Newline) at--;
    return at < 0 || this.bytes[at] === Char.Newline;
  }

  localName(key: number): string {
    return key & 1 ? this.locals.texts[key >> 1] : String(key >> 1);
  }

  /** Passes the present opening bracket, its partner and all between, without making tokens. */
  skipGroup(): void {
    const bytes = this.bytes;
    const open = bytes[this.start];
    const close = open + (this.token === Token.LeftParen ? 1 : 2);
    let at = this.end;
    for (let depth = 1; depth > 0; at++) {
      const code = bytes[at];
      if (code === close) depth--;
      else if (code === open) depth++;
      else if (code === Char.Quote) at = this.stringEnd(at) - 1;
      else if (code === Char.Semicolon) at = this.lineEnd(at) - 1;
      else if (code === 0 && at >= this.text.length) {
        throw this.error(`the file ends before the closing '${String.fromCharCode(close)}'`, this.lastOffset());
      }
    }
    this.seek(at);
  }

  /**
   * As `skipGroup`, for a function's body. Searching for braces is several times faster than looking at each character,
   * but finds those in strings and comments too, so it counts only if it ends where LLVM would: at the start of a line.
   */
  skipBody(): void {
    const text = this.text;
    let open = text.indexOf("{", this.end);
    let close = text.indexOf("}", this.end);
    while (open >= 0 && open < close && this.bytes[close - 1] !== Char.Newline) {
      open = text.indexOf("{", open + 1);
      close = text.indexOf("}", close + 1);
    }
    if ((open < 0 || open > close) && close > 0 && this.bytes[close - 1] === Char.Newline) this.seek(close + 1);
    else this.skipGroup();
  }

  skipLine(): void {
    this.seek(this.lineEnd(this.start));
  }

  error(message: string, offset: number = this.start): SkerryError {
    return inputError(message, this.source, offset);
  }

  expected(what: string): SkerryError {
    if (this.token === Token.End) return this.error(`expected ${what}, but the file ends`, this.lastOffset());
    return this.error(`expected ${what}, found '${this.spelling.slice(0, 60)}'`);
  }

  private lastOffset(): number {
    return this.text.trimEnd().length;
  }

  private lineEnd(from: number): number {
    const at = this.text.indexOf("\n", from);
    return at < 0 ? this.text.length : at;
  }

  private stringEnd(quote: number): number {
    const at = this.text.indexOf('"', quote + 1);
    if (at < 0) throw this.error("this string has no closing quote", quote);
    return at + 1;
  }

  private unquote(start: number, end: number): string {
    const text = this.text.slice(start + 1, end - 1);
    return text.includes("\\") ? new TextDecoder().decode(unescape(text)) : text;
  }

  /** Reads the name at `start`, quoted or bare, and gives its id. */
  private name(start: number, names: Names): number {
    const { bytes, columns } = this;
    if (bytes[start] === Char.Quote) return names.intern(this.unquote(start, (this.end = this.stringEnd(start))));
    let at = start;
    let hash = 0;
    for (let code = bytes[at]; columns[code] !== 0; code = bytes[++at]) hash = hashStep(hash, code);
    if (at === start) throw this.error("expected a name", start);
    this.end = at;
    return names.internSlice(this.text, start, at, hash);
  }

  private localKey(start: number): void {
    const bytes = this.bytes;
    let at = start;
    let number = 0;
    let code = bytes[at];
    for (; isDigit(code); code = bytes[++at]) number = number * 10 + (code - Char.Zero);
    // A number too great to index a table is as good as a name.
    if (at > start && this.columns[code] === 0 && number < bytes.length) {
      this.end = at;
      this.value = number << 1;
    } else {
      this.value = (this.name(start, this.locals) << 1) | 1;
    }
  }

  private label(start: number): void {
    this.token = Token.Label;
    this.localKey(start);
    this.end++;
  }

  private addressSpace(at: number): void {
    const bytes = this.bytes;
    if (bytes[at] !== Char.LeftParen || !isDigit(bytes[at + 1]) || bytes[at + 2] !== Char.RightParen) return;
    this.value = bytes[at + 1] - Char.Zero;
    this.end = at + 3;
  }

  /** Takes `<N x ` as one token, for N of one digit. */
  private vectorStart(at: number): void {
    const bytes = this.bytes;
    if (!isDigit(bytes[at]) || bytes[at + 1] !== Char.Space || bytes[at + 2] !== Char.X || bytes[at + 3] !== Char.Space)
      return;
    this.token = Token.VectorOf;
    this.value = bytes[at] - Char.Zero;
    this.end = at + 3;
  }

  private unknownWord(start: number, end: number): void {
    const bytes = this.bytes;
    const first = bytes[start];
    if (bytes[end] === Char.Colon) return this.label(start);
    this.end = end;
    this.token = Token.Word;
    if (first === Char.I && isDigit(bytes[start + 1]) && /^i\d+$/.test(this.spelling)) {
      this.token = Token.IntType;
      this.value = Math.min(Number(this.spelling.slice(1)), 1e9) | 0;
    } else if (first === Char.C && end === start + 1 && bytes[end] === Char.Quote) {
      this.token = Token.Bytes;
      this.end = this.stringEnd(end);
    } else if (first === Char.C && bytes[start + 1] === Char.C && isDigit(bytes[start + 2])) {
      // `cc100` is `cc 100`.
      this.token = Token.NumberedConvention;
      this.end = start + 2;
    } else if (first === Char.Dot && this.spelling === "...") {
      this.token = Token.Ellipsis;
    } else if (bytes[start + 1] === Char.Zero && /^[us]0x/.test(this.spelling)) {
      this.token = Token.Numeral;
    }
  }

  private numeral(start: number): void {
    const bytes = this.bytes;
    const first = isDigit(bytes[start]) ? start : start + 1;
    let at = first;
    let number = 0;
    let code = bytes[at];
    for (; isDigit(code); code = bytes[++at]) number = number * 10 + (code - Char.Zero);
    if (this.columns[code] === 0 && code !== Char.Colon && at > first && at - first <= EXACT_DIGITS) {
      this.token = Token.Integer;
      this.number = bytes[start] === Char.Minus ? 0 - number : number;
    } else {
      while (this.columns[code] !== 0 || code === Char.Plus) code = bytes[++at];
      if (code === Char.Colon) return this.label(start);
      this.token = Token.Numeral;
    }
    this.end = at;
  }

  private numbered(token: Token, start: number): void {
    let at = start + 1;
    let number = 0;
    for (; isDigit(this.bytes[at]); at++) number = number * 10 + (this.bytes[at] - Char.Zero);
    this.token = token;
    this.value = number | 0;
    this.end = at;
  }

  private metadata(start: number): void {
    const bytes = this.bytes;
    if (isDigit(bytes[start + 1])) return this.numbered(Token.MetadataId, start);
    let at = start + 1;
    const { columns, trie, values } = this.keywords;
    let state = METADATA_START;
    for (let column = columns[bytes[at]]; column !== 0; column = columns[bytes[++at]]) state = trie[state + column];
    this.token = at === start + 1 ? Token.Bang : Token.MetadataName;
    this.value = trie[state] === 0 ? Attachment.Other : values[trie[state]];
    this.end = at;
  }

  private other(start: number, code: Char): void {
    switch (code) {
      case Char.Bang:
        return this.metadata(start);
      case Char.At:
        this.token = Token.Global;
        this.value = this.name(start + 1, this.globals);
        return;
      case Char.Quote:
        this.token = Token.String;
        this.end = this.stringEnd(start);
        if (this.bytes[this.end] === Char.Colon) this.label(start);
        return;
      case Char.Hash:
        if (isDigit(this.bytes[start + 1])) return this.numbered(Token.AttributeGroup, start);
        this.token = Token.DebugRecord;
        this.name(start + 1, this.locals);
        return;
      case Char.Dollar:
        this.token = Token.Comdat;
        this.name(start + 1, this.globals);
        if (this.bytes[this.end] === Char.Colon) this.label(start);
        return;
      case Char.Caret:
        return this.numbered(Token.Summary, start);
      case Char.Plus:
      case Char.Minus:
        return this.numeral(start);
      case Char.Dot: {
        let end = start;
        while (this.columns[this.bytes[end]] !== 0) end++;
        return this.unknownWord(start, end);
      }
      default:
        if (isDigit(code)) return this.numeral(start);
        if (this.text[start] === "\xa0") throw this.error("this is a no-break space; put a plain one in its place");
        if (start < this.text.length) throw this.error(`unexpected character ${JSON.stringify(this.text[start])}`);
        this.token = Token.End;
        this.end = start;
    }
  }
}

/** The bytes of a string's contents, in which `\\` is a backslash and `\0A` a byte. */
function unescape(text: string): Uint8Array {
  const bytes = new TextEncoder().encode(text);
  const backslash = 92;
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    let byte = bytes[at];
    if (byte === backslash) {
      const digits = String.fromCharCode(bytes[at + 1], bytes[at + 2]);
      if (/^[0-9a-f]{2}$/i.test(digits)) {
        byte = parseInt(digits, 16);
        at += 2;
      } else if (bytes[at + 1] === backslash) {
        at++;
      }
    }
    bytes[length++] = byte;
  }
  return bytes.subarray(0, length);
}
