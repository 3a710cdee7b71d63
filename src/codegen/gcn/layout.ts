/** Ends each block with the branches that its place needs, and turns the function into words. */
import { encode, encodedWords } from "../../isa/gcn/encode.ts";
import { Operand } from "../../isa/gcn/instruction.ts";
import type { Fixup } from "../../target/program.ts";
import { Condition, type MachineBlock, type MachineFunction, type MachineInstruction } from "./machine.ts";

const BRANCHES = ["s_cbranch_scc0", "s_cbranch_scc1", "s_cbranch_execz", "s_cbranch_execnz", "s_branch"];
/** In words, either way. */
const SHORT_REACH = 32767;
/** `s_getpc_b64`, an add with a literal, an add with carry, and `s_setpc_b64`. */
const LONG_JUMP_WORDS = 5;
const MAX_INSTRUCTION_WORDS = 5;

interface Exit {
  readonly condition: Condition;
  readonly to: MachineBlock;
  long: boolean;
}

export interface MachineCode {
  readonly code: Uint8Array;
  readonly fixups: Fixup[];
}

function exitsOf({ index, condition, scalar: { succs } }: MachineBlock): Exit[] {
  const exit = (when: Condition, to: MachineBlock): Exit => ({ condition: when, to, long: false });
  const isNext = (block: MachineBlock): boolean => block.index === index + 1;
  if (succs.length < 2) return succs.filter((succ) => !isNext(succ)).map((succ) => exit(Condition.Always, succ));
  if (isNext(succs[1])) return [exit(condition, succs[0])];
  if (isNext(succs[0])) return [exit(condition ^ 1, succs[1])];
  // A loop goes round more often than it ends.
  if (succs[1].index <= index) return [exit(condition ^ 1, succs[1]), exit(Condition.Always, succs[0])];
  return [exit(condition, succs[0]), exit(Condition.Always, succs[1])];
}

function wordsOf({ condition, long }: Exit): number {
  return !long ? 1 : LONG_JUMP_WORDS + (condition === Condition.Always ? 0 : 1);
}

/** Where each block starts, in words, once every branch that cannot reach has been made long. */
function placeBlocks(sizes: Int32Array, exits: readonly Exit[][]): Int32Array {
  const starts = new Int32Array(sizes.length + 1);
  for (let grew = true; grew; ) {
    grew = false;
    exits.forEach((list, index) => (starts[index + 1] = list.reduce((at, exit) => at + wordsOf(exit), starts[index] + sizes[index])));
    if (starts[sizes.length] <= SHORT_REACH) break;
    exits.forEach((list, index) => {
      let after = starts[index] + sizes[index];
      for (const exit of list) {
        after += wordsOf(exit);
        if (!exit.long && Math.abs(starts[exit.to.index] - after) > SHORT_REACH) grew = exit.long = true;
      }
    });
  }
  return starts;
}

/** `at` is where the branch will be. A long one uses the pair of SGPRs above all others, which allocation keeps free. */
function branchCode(fn: MachineFunction, exit: Exit, at: number, target: number, pair: number): MachineInstruction[] {
  if (!exit.long) {
    const branch = fn.instruction(BRANCHES[exit.condition]);
    branch.target = exit.to;
    branch.immediate = target - at - 1;
    return [branch];
  }
  const code: MachineInstruction[] = [];
  if (exit.condition !== Condition.Always) {
    code.push(fn.instruction(BRANCHES[exit.condition ^ 1]));
    code[0].immediate = LONG_JUMP_WORDS;
  }
  const add = fn.instruction("s_add_u32", pair, pair, Operand.Literal);
  add.literal = 4 * (target - (at + code.length + 1));
  const minusOne = Operand.Zero + 65;
  const carry = fn.instruction("s_addc_u32", pair + 1, pair + 1, add.literal < 0 ? minusOne : Operand.Zero);
  fn.scalarRegisters = Math.max(fn.scalarRegisters, pair + 2);
  return [...code, fn.instruction("s_getpc_b64", pair), add, carry, fn.instruction("s_setpc_b64", Operand.None, pair)];
}

export function layOut(fn: MachineFunction): MachineCode {
  const { blocks, set } = fn;
  const exits = blocks.map(exitsOf);
  const sizes = new Int32Array(blocks.length);
  for (const block of blocks) for (const instruction of block.body) sizes[block.index] += encodedWords(instruction);
  const starts = placeBlocks(sizes, exits);
  const pair = fn.spareSgprs;

  const total = starts[blocks.length];
  const words = new Int32Array(total + MAX_INSTRUCTION_WORDS);
  const fixups: Fixup[] = [];
  for (const { index, body } of blocks) {
    let at = starts[index] + sizes[index];
    for (const exit of exits[index]) {
      body.push(...branchCode(fn, exit, at, starts[exit.to.index], pair));
      at += wordsOf(exit);
    }
    at = starts[index];
    for (const instruction of body) {
      at = encode(set, instruction, words, at);
      const { symbol } = instruction;
      if (symbol !== null) fixups.push({ offset: 4 * (at - 1), kind: symbol.kind, symbol: symbol.name, addend: symbol.addend });
    }
    if (at !== starts[index + 1]) throw new Error("a block's size changed after it was placed");
  }
  return { code: new Uint8Array(words.buffer, 0, 4 * total), fixups };
}
