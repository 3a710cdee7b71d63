/**
 * Reads the tokens of one assembly statement, for every family's parser. Comments are gone by the time it gets the
 * text. Each method first skips blanks, and a mistake is thrown as a `StatementError`.
 */

/** A mistake in one statement, at an offset in its text. The assembler places it in the file and carries on. */
export class StatementError {
  constructor(
    readonly message: string,
    readonly at: number,
  ) {}
}

const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", '"': '"', "'": "'", "\\": "\\" };

export function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Letters of any script, digits, `_`, `.` and `$`. */
function isWordCharacter(code: number): boolean {
  const lower = code | 32;
  return (lower >= 97 && lower <= 122) || isDigit(code) || code === 95 || code === 46 || code === 36 || code >= 0xc0;
}

export class Scanner {
  constructor(
    readonly text: string,
    public at = 0,
  ) {}

  /** The offset of the next token. */
  start(): number {
    let code = this.text.charCodeAt(this.at);
    while (code <= 32) code = this.text.charCodeAt(++this.at);
    return this.at;
  }

  atEnd(): boolean {
    return this.start() >= this.text.length;
  }

  /** The next character; empty at the end. */
  peek(): string {
    return this.text.charAt(this.start());
  }

  /** Takes `token` if it comes next. */
  accept(token: string): boolean {
    if (!this.text.startsWith(token, this.start())) return false;
    this.at += token.length;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.fail(`expected '${token}'`);
  }

  expectEnd(): void {
    if (!this.atEnd()) this.fail(`unexpected '${this.peekWord() || this.peek()}'`);
  }

  /** The run of word characters that comes next, which may be empty or start with a digit. */
  peekWord(): string {
    let end = this.start();
    while (isWordCharacter(this.text.charCodeAt(end))) end++;
    return this.text.slice(this.at, end);
  }

  word(): string {
    const word = this.peekWord();
    this.at += word.length;
    return word;
  }

  acceptWord(word: string): boolean {
    return this.peekWord() === word && this.accept(word);
  }

  /** Takes `name(` if it comes next. */
  acceptCall(name: string): boolean {
    const start = this.start();
    if (this.acceptWord(name) && this.accept("(")) return true;
    this.at = start;
    return false;
  }

  /** A symbol's name, bare or in quotes. */
  name(): string {
    if (this.peek() === '"') return this.quoted();
    if (this.peekWord() === "" || isDigit(this.text.charCodeAt(this.at))) this.fail("expected a name");
    return this.word();
  }

  /** The contents of a string in double quotes. A numeric escape gives the character with that code. */
  quoted(): string {
    const start = this.start();
    this.expect('"');
    let contents = "";
    while (this.text[this.at] !== '"') {
      if (this.at >= this.text.length) this.fail("the string does not end", start);
      contents += this.character();
    }
    this.at++;
    return contents;
  }

  /** One character of a string or a character constant, with its escape resolved. */
  character(): string {
    if (this.text[this.at++] !== "\\") return this.text.charAt(this.at - 1);
    const number = /^(?:[0-7]{1,3}|[xX][\da-fA-F]+)/.exec(this.text.slice(this.at, this.at + 16))?.[0];
    if (number === undefined) return ESCAPES[this.text[this.at++]] ?? this.fail("unknown escape", this.at - 2);
    this.at += number.length;
    return String.fromCharCode(
      (isDigit(number.charCodeAt(0)) ? parseInt(number, 8) : parseInt(number.slice(1), 16)) & 255,
    );
  }

  /** All that is left, without the blanks around it. */
  rest(): string {
    const rest = this.text.slice(this.at).trim();
    this.at = this.text.length;
    return rest;
  }

  fail(message: string, at: number = this.start()): never {
    throw new StatementError(message, at);
  }
}
