/** From gfx11 on, two neighbouring short vector instructions of a 32-lane wavefront can issue as one, if their registers allow. */
import { checkPair } from "../../../isa/gcn/check.ts";
import { Encoding, hasLiteral } from "../../../isa/gcn/instruction.ts";
import type { InstructionSet } from "../../../isa/gcn/instruction-set.ts";
import { Format, type Opcode } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import { type MachineFunction, type MachineInstruction, Role } from "../machine.ts";

/** The opcodes from this one on can only be the second of a pair. */
const SECOND_ONLY = 16;

/** By opcode, its namesake in VOPD. */
const halves = new Map<Opcode, Opcode | null>();

export function pairInstructions(fn: MachineFunction): void {
  if (fn.target.generation < Generation.Gfx11 || fn.maskSize !== 1) return;
  for (const { body } of fn.blocks) {
    let kept = 0;
    for (let at = 0; at < body.length; at++) {
      const pair = at + 1 < body.length ? join(fn.set, body[at], body[at + 1]) : null;
      body[kept++] = pair ?? body[at];
      if (pair !== null) at++;
    }
    if (kept < body.length) body.length = kept;
  }
}

function isShort({ opcode: { format }, encoding, role, opSel, symbol }: MachineInstruction): boolean {
  const isPlain = encoding === Encoding.Native && role === Role.Real && opSel === 0 && symbol === null;
  return isPlain && (format === Format.Vop1 || format === Format.Vop2);
}

function halfOf(set: InstructionSet, { opcode }: MachineInstruction): Opcode | null {
  let half = halves.get(opcode);
  if (half === undefined) halves.set(opcode, (half = set.find(opcode.name.replace("v_", "v_dual_")) ?? null));
  return half;
}

function reads({ src0, src1, src2 }: MachineInstruction, register: number): boolean {
  return src0 === register || src1 === register || src2 === register;
}

/** Makes one the other's partner, and gives that other. Both read before either writes, and one writes an odd register. */
function join(set: InstructionSet, first: MachineInstruction, second: MachineInstruction): MachineInstruction | null {
  if (((first.dst ^ second.dst) & 1) === 0 || reads(second, first.dst) || !isShort(first) || !isShort(second))
    return null;
  const a = halfOf(set, first);
  const b = halfOf(set, second);
  if (a === null || b === null || Math.min(a.code, b.code) >= SECOND_ONLY) return null;
  if (hasLiteral(first) && hasLiteral(second) && first.literal !== second.literal) return null;
  const x = a.code < SECOND_ONLY ? first : second;
  const y = x === first ? second : first;
  // RDNA 4's manual forbids this whichever came first.
  if (reads(y, x.dst) || checkPair(x, y) !== null) return null;
  if (hasLiteral(y)) x.literal = y.literal;
  first.opcode = a;
  second.opcode = b;
  x.partner = y;
  y.encoding = Encoding.Partner;
  return x;
}
