/** Ends each block with the branches that its place needs, and turns the function into words. */
import { emptyList } from "../../ir/lists.ts";
import { encode, MAX_INSTRUCTION_WORDS } from "../../isa/gcn/encode.ts";
import { Operand } from "../../isa/gcn/instruction.ts";
import type { Opcode } from "../../isa/gcn/opcode.ts";
import { DECLINED, encodePlain } from "../../isa/gcn/shortcut.ts";
import { int32Table } from "../../support/tables.ts";
import { Generation } from "../../target/chips.ts";
import type { Fixup } from "../../target/program.ts";
import {
  Condition,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  Role,
  type SymbolUse,
} from "./machine.ts";
import { afterScalarWrite, beforeScalarWrite } from "./rdna/errata.ts";

const BRANCHES = ["s_cbranch_scc0", "s_cbranch_scc1", "s_cbranch_execz", "s_cbranch_execnz", "s_branch"];
/** In words, either way. */
const SHORT_REACH = 32767;
/** gfx10.1 goes astray on a branch of exactly this distance, so a no-op follows it. */
const FAULTY_DISTANCE = 0x3f;
const PADDED = 2;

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

function exitTo(to: MachineBlock, condition: Condition): Exit {
  return { condition, to, words: 1 };
}

function exitsOf({ index, condition, scalar: { succs } }: MachineBlock): Exit[] {
  if (succs.length < 2)
    return succs.length === 0 || succs[0].index === index + 1 ? emptyList() : [exitTo(succs[0], Condition.Always)];
  if (succs[1].index === index + 1) return [exitTo(succs[0], condition)];
  if (succs[0].index === index + 1) return [exitTo(succs[1], condition ^ 1)];
  // A loop goes round more often than it ends.
  if (succs[1].index <= index) return [exitTo(succs[1], condition ^ 1), exitTo(succs[0], Condition.Always)];
  return [exitTo(succs[0], condition), exitTo(succs[1], Condition.Always)];
}

/** Where each block starts, in words, once every branch that cannot reach has been made long. */
function placeBlocks(fn: MachineFunction, sizes: Int32Array, exits: readonly Exit[][]): Int32Array {
  const starts = int32Table(sizes.length + 1);
  for (let grew = true; grew;) {
    grew = false;
    for (let index = 0; index < sizes.length; index++) {
      starts[index + 1] = starts[index] + sizes[index];
      for (let i = 0; i < exits[index].length; i++) starts[index + 1] += exits[index][i].words;
    }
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
  const settle = beforeScalarWrite(fn);
  const add = fn.instruction("s_add_u32", pair, pair, Operand.Literal);
  add.literal = 4 * (target - (at + skip.length + settle.length + 1));
  const carry = fn.instruction("s_addc_u32", pair + 1, pair + 1, add.literal < 0 ? Operand.MinusOne : Operand.Zero);
  const steps = [fn.instruction("s_getpc_b64", pair), add, carry];
  const jump = [
    ...settle,
    ...steps.flatMap((step) => [step, ...afterScalarWrite(fn)]),
    fn.instruction("s_setpc_b64", Operand.None, pair),
  ];
  for (const branch of skip) branch.immediate = jump.length + 1;
  fn.scalarRegisters = Math.max(fn.scalarRegisters, pair + 2);
  return [...skip, ...jump];
}

/** Encodes instructions one after another, and notes those that name a symbol. */
class Encoder {
  words: Int32Array;
  length = 0;
  readonly fixups: Fixup[] = [];
  /** The byte that the last `s_getpc_b64` names. */
  private counter = 0;
  private readonly getCounter: Opcode;

  constructor(
    private readonly fn: MachineFunction,
    capacity: number,
    private readonly verifies: boolean,
  ) {
    this.words = int32Table(capacity + MAX_INSTRUCTION_WORDS);
    this.getCounter = fn.opcode("s_getpc_b64");
  }

  addAll(body: readonly MachineInstruction[]): void {
    for (let i = 0; i < body.length; i++) {
      const instruction = body[i];
      const at = this.length;
      if (at + MAX_INSTRUCTION_WORDS > this.words.length) this.grow();
      const end = encodePlain(instruction, this.words, at);
      if (end !== DECLINED && this.verifies) this.compare(instruction, at, end);
      this.length = end === DECLINED ? encode(this.fn.set, instruction, this.words, at) : end;
      if (instruction.opcode === this.getCounter) this.counter = 4 * this.length;
      if (instruction.symbol !== null) this.addFixup(instruction, instruction.symbol);
    }
  }

  private addFixup(instruction: MachineInstruction, { name, kind, addend: given }: SymbolUse): void {
    const offset = 4 * (this.length - 1);
    const relative = instruction.role === Role.Real && kind.includes("rel");
    const addend = given + (relative ? offset - this.counter : 0);
    instruction.symbol = { name, kind, addend };
    this.fixups.push({ offset, kind, symbol: name, addend });
  }

  /** The full encoder also checks that the operands are legal. */
  private compare(instruction: MachineInstruction, at: number, end: number): void {
    const full = new Int32Array(MAX_INSTRUCTION_WORDS);
    const size = encode(this.fn.set, instruction, full, 0);
    if (size !== end - at || full.subarray(0, size).some((word, i) => word !== this.words[at + i]))
      throw new Error(`the two encoders disagree on ${instruction.opcode.name}`);
  }

  private grow(): void {
    const old = this.words;
    this.words = int32Table(2 * old.length);
    this.words.set(old);
  }
}

/** The bodies are encoded first, since their sizes decide the branches, and then copied to their places. */
export function layOut(fn: MachineFunction, verifies: boolean): MachineCode {
  const { blocks } = fn;
  const exits = emptyList<Exit[]>();
  const sizes = int32Table(blocks.length);
  const bodies = new Encoder(fn, fn.operandWords.length, verifies);
  for (let index = 0; index < blocks.length; index++) {
    exits.push(exitsOf(blocks[index]));
    const start = bodies.length;
    bodies.addAll(blocks[index].body);
    sizes[index] = bodies.length - start;
  }
  const starts = placeBlocks(fn, sizes, exits);

  const whole = new Encoder(fn, starts[blocks.length], verifies);
  const fixups: Fixup[] = [];
  for (let index = 0, from = 0; index < blocks.length; index++) {
    const moved = 4 * (starts[index] - from);
    for (const end = from + sizes[index]; from < end;) whole.words[whole.length++] = bodies.words[from++];
    while (fixups.length < bodies.fixups.length && bodies.fixups[fixups.length].offset < 4 * from) {
      const fixup = bodies.fixups[fixups.length];
      fixups.push({ ...fixup, offset: fixup.offset + moved });
    }
    for (let i = 0; i < exits[index].length; i++) {
      const exit = exits[index][i];
      const code = branchCode(fn, exit, whole.length, starts[exit.to.index]);
      whole.addAll(code);
      blocks[index].body.push(...code);
    }
    if (whole.length !== starts[index + 1]) throw new Error("a block's size changed after it was placed");
  }
  return { code: new Uint8Array(whole.words.slice(0, whole.length).buffer), fixups };
}
