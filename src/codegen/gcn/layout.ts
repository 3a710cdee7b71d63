/** Ends each block with the branches that its place needs, and turns the function into words. */
import { encode, encodedWords } from "../../isa/gcn/encode.ts";
import { Operand } from "../../isa/gcn/instruction.ts";
import { Generation } from "../../target/chips.ts";
import type { Fixup } from "../../target/program.ts";
import { Condition, type MachineBlock, type MachineFunction, type MachineInstruction, Role } from "./machine.ts";
import { afterScalarWrite } from "./rdna/errata.ts";

const BRANCHES = ["s_cbranch_scc0", "s_cbranch_scc1", "s_cbranch_execz", "s_cbranch_execnz", "s_branch"];
/** In words, either way. */
const SHORT_REACH = 32767;
/** gfx10.1 goes astray on a branch of exactly this distance, so a no-op follows it. */
const FAULTY_DISTANCE = 0x3f;
const PADDED = 2;
const MAX_INSTRUCTION_WORDS = 5;

interface Exit {
  readonly condition: Condition;
  readonly to: MachineBlock;
  /** Its size; more than one or two for a long one. */
  words: number;
}

export interface MachineCode {
  readonly code: Uint8Array;
  readonly fixups: Fixup[];
}

function exitsOf({ index, condition, scalar: { succs } }: MachineBlock): Exit[] {
  const exit = (when: Condition, to: MachineBlock): Exit => ({ condition: when, to, words: 1 });
  const isNext = (block: MachineBlock): boolean => block.index === index + 1;
  if (succs.length < 2) return succs.filter((succ) => !isNext(succ)).map((succ) => exit(Condition.Always, succ));
  if (isNext(succs[1])) return [exit(condition, succs[0])];
  if (isNext(succs[0])) return [exit(condition ^ 1, succs[1])];
  // A loop goes round more often than it ends.
  if (succs[1].index <= index) return [exit(condition ^ 1, succs[1]), exit(Condition.Always, succs[0])];
  return [exit(condition, succs[0]), exit(Condition.Always, succs[1])];
}

/** Where each block starts, in words, once every branch that cannot reach has been made long. */
function placeBlocks(fn: MachineFunction, sizes: Int32Array, exits: readonly Exit[][]): Int32Array {
  const starts = new Int32Array(sizes.length + 1);
  for (let grew = true; grew;) {
    grew = false;
    exits.forEach(
      (list, index) => (starts[index + 1] = list.reduce((at, exit) => at + exit.words, starts[index] + sizes[index])),
    );
    const pads = fn.target.generation === Generation.Gfx10;
    if (starts[sizes.length] <= SHORT_REACH && !pads) break;
    exits.forEach((list, index) => {
      let after = starts[index] + sizes[index];
      for (const exit of list) {
        const distance = starts[exit.to.index] - after - 1;
        const before = exit.words;
        after += before;
        if (before <= PADDED && Math.abs(distance) > SHORT_REACH) exit.words = longBranch(fn, exit, 0, 0).length + 1;
        else if (pads && before === 1 && distance === FAULTY_DISTANCE) exit.words = PADDED;
        grew ||= exit.words !== before;
      }
    });
  }
  return starts;
}

/** `at` is where the branch will be. */
function branchCode(fn: MachineFunction, exit: Exit, at: number, target: number): MachineInstruction[] {
  if (exit.words > PADDED) return longBranch(fn, exit, at, target);
  const branch = fn.instruction(BRANCHES[exit.condition]);
  branch.target = exit.to;
  branch.immediate = target - at - 1;
  return exit.words === PADDED ? [branch, fn.instruction("s_nop")] : [branch];
}

/** Each instruction is a word, and one has a literal. It uses the pair of SGPRs that allocation keeps free. */
function longBranch(fn: MachineFunction, { condition }: Exit, at: number, target: number): MachineInstruction[] {
  const pair = fn.spareSgprs;
  const skip = condition === Condition.Always ? [] : [fn.instruction(BRANCHES[condition ^ 1])];
  const add = fn.instruction("s_add_u32", pair, pair, Operand.Literal);
  add.literal = 4 * (target - (at + skip.length + 1));
  const minusOne = Operand.Zero + 65;
  const carry = fn.instruction("s_addc_u32", pair + 1, pair + 1, add.literal < 0 ? minusOne : Operand.Zero);
  const steps = [fn.instruction("s_getpc_b64", pair), add, carry];
  const jump = [
    ...steps.flatMap((step) => [step, ...afterScalarWrite(fn)]),
    fn.instruction("s_setpc_b64", Operand.None, pair),
  ];
  for (const branch of skip) branch.immediate = jump.length + 1;
  fn.scalarRegisters = Math.max(fn.scalarRegisters, pair + 2);
  return [...skip, ...jump];
}

export function layOut(fn: MachineFunction): MachineCode {
  const { blocks, set } = fn;
  const exits = blocks.map(exitsOf);
  const sizes = new Int32Array(blocks.length);
  for (const block of blocks) for (const instruction of block.body) sizes[block.index] += encodedWords(instruction);
  const starts = placeBlocks(fn, sizes, exits);

  const total = starts[blocks.length];
  const words = new Int32Array(total + MAX_INSTRUCTION_WORDS);
  const fixups: Fixup[] = [];
  const getCounter = fn.opcode("s_getpc_b64");
  for (const { index, body } of blocks) {
    let at = starts[index] + sizes[index];
    for (const exit of exits[index]) {
      body.push(...branchCode(fn, exit, at, starts[exit.to.index]));
      at += exit.words;
    }
    at = starts[index];
    let counter = 0;
    for (const instruction of body) {
      at = encode(set, instruction, words, at);
      if (instruction.opcode === getCounter) counter = 4 * at;
      if (instruction.symbol === null) continue;
      const offset = 4 * (at - 1);
      const { name, kind } = instruction.symbol;
      const relative = instruction.role === Role.Real && kind.includes("rel");
      const addend = instruction.symbol.addend + (relative ? offset - counter : 0);
      instruction.symbol = { name, kind, addend };
      fixups.push({ offset, kind, symbol: name, addend });
    }
    if (at !== starts[index + 1]) throw new Error("a block's size changed after it was placed");
  }
  return { code: new Uint8Array(words.buffer, 0, 4 * total), fixups };
}
