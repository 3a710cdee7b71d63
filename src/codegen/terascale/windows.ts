/** An ALU clause reads the constant buffers through two windows, each of which locks two lines of sixteen constants. */
import { type CfInstruction, KCacheMode } from "../../isa/terascale/program.ts";
import { kcache, type Source } from "../../isa/terascale/source.ts";
import { type Node, NONE, type Statement } from "./machine.ts";
import { BANK_WORD_BITS, kindOf, type Operand, OperandKind, valueOf } from "./operand.ts";

const WINDOW_WORD_BITS = 7;
/** A window's number is its bank, and then this many bits of its place there. */
const PLACE_BITS = BANK_WORD_BITS - WINDOW_WORD_BITS;

/** Locks the constants among the node's sources: all of them, or if they do not fit, none. */
export function lockConstants(clause: Statement, node: Node, operands: Int32Array): boolean {
  let { window0, window1 } = clause;
  for (let at = node.sources; at < node.end; at++) {
    if (kindOf(operands[at]) !== OperandKind.Constant) continue;
    const window = valueOf(operands[at]) >> WINDOW_WORD_BITS;
    if (window0 === NONE || window0 === window) window0 = window;
    else if (window1 === NONE || window1 === window) window1 = window;
    else return false;
  }
  clause.window0 = window0;
  clause.window1 = window1;
  return true;
}

export function lockedSource(clause: Statement, constant: Operand): Source {
  const word = valueOf(constant);
  return kcache(word >> WINDOW_WORD_BITS === clause.window0 ? 0 : 1, (word >> 2) & 31, word & 3);
}

export function writeLocks({ window0, window1 }: Statement, cf: CfInstruction): void {
  cf.mode0 = window0 === NONE ? KCacheMode.None : KCacheMode.TwoLines;
  cf.bank0 = bankOf(window0);
  cf.line0 = lineOf(window0);
  cf.mode1 = window1 === NONE ? KCacheMode.None : KCacheMode.TwoLines;
  cf.bank1 = bankOf(window1);
  cf.line1 = lineOf(window1);
}

function bankOf(window: number): number {
  return window === NONE ? 0 : window >> PLACE_BITS;
}

function lineOf(window: number): number {
  return window === NONE ? 0 : 2 * (window & ((1 << PLACE_BITS) - 1));
}
