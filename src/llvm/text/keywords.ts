/**
 * Recognises keywords with a trie that is one table, so that a word costs one step for each character and no comparison
 * afterwards. A state is the offset of its row; each kind of character that a name may have is a column.
 */
import { keywordRows, type Token } from "./tokens.ts";

/** No keyword starts so. Its row leads only to itself. */
const DEAD = 0;
/** Column 0 is for what ends a word, and holds the number of the keyword that ends there, or 0. */
const COLUMNS = 40;
const IN_KEYWORDS = "abcdefghijklmnopqrstuvwxyz0123456789_.";
const IN_OTHER_NAMES = "ABCDEFGHIJKLMNOPQRSTUVWXYZ$-";
const MAX_STATES = 1024;

export const WORD_START = COLUMNS;
/** The state after `!`. */
export const METADATA_START = 2 * COLUMNS;

export class Keywords {
  /** By character; 0 for one that cannot be in a name. */
  readonly columns = new Uint8Array(256);
  readonly trie = new Uint16Array(MAX_STATES * COLUMNS);
  /** By the number of the keyword. */
  readonly tokens: Token[] = [0];
  readonly values: number[] = [0];
  private lastState = METADATA_START;

  constructor() {
    for (let i = 0; i < IN_KEYWORDS.length; i++) this.columns[IN_KEYWORDS.charCodeAt(i)] = i + 1;
    for (let i = 0; i < IN_OTHER_NAMES.length; i++) this.columns[IN_OTHER_NAMES.charCodeAt(i)] = COLUMNS - 1;
    for (const row of keywordRows()) for (const word in row[1]) this.add(word, row[0], row[1][word]);
    if (this.lastState >= this.trie.length) throw new Error("there are too many keywords for the trie");
  }

  private add(word: string, token: Token, value: number): void {
    const { trie, columns } = this;
    let state = word[0] === "!" ? METADATA_START : WORD_START;
    for (let i = state === WORD_START ? 0 : 1; i < word.length; i++) {
      const cell = state + columns[word.charCodeAt(i)];
      if (trie[cell] === DEAD) trie[cell] = this.lastState += COLUMNS;
      state = trie[cell];
    }
    trie[state] = this.tokens.length;
    this.tokens.push(token);
    this.values.push(value);
  }
}

let shared: Keywords | undefined;

export function keywords(): Keywords {
  return (shared ??= new Keywords());
}
