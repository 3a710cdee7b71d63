/** From gfx11 on, two neighbouring short vector instructions of a 32-lane wavefront can issue as one, if their registers allow. */
import { checkInstruction } from "../../../isa/gcn/check.ts";
import { Encoding, hasLiteral } from "../../../isa/gcn/instruction.ts";
import { Format, type Opcode } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import { type MachineFunction, MachineInstruction, Role } from "../machine.ts";

/** The opcodes from this one on can only be the second of a pair. */
const SECOND_ONLY = 16;

export function pairInstructions(fn: MachineFunction): void {
  if (fn.target.generation < Generation.Gfx11 || fn.maskSize !== 1) return;
  const halves = new Map<Opcode, Opcode | undefined>();
  const halfOf = ({ opcode, encoding, role, opSel }: MachineInstruction): Opcode | undefined => {
    if (encoding !== Encoding.Native || role !== Role.Real || opSel !== 0) return undefined;
    if (opcode.format !== Format.Vop1 && opcode.format !== Format.Vop2) return undefined;
    if (!halves.has(opcode)) halves.set(opcode, fn.set.find(opcode.name.replace("v_", "v_dual_")));
    return halves.get(opcode);
  };
  for (const block of fn.blocks) {
    const out: MachineInstruction[] = [];
    for (const second of block.body) {
      const first = out.at(-1);
      const b = first === undefined || ((first.dst ^ second.dst) & 1) === 0 ? undefined : halfOf(second);
      const a = b === undefined || first === undefined ? undefined : halfOf(first);
      const pair = a === undefined || b === undefined || first === undefined ? null : join(fn, first, a, second, b);
      if (pair === null) out.push(second);
      else out[out.length - 1] = pair;
    }
    block.body = out;
  }
}

function asHalf({ dst, src0, src1, src2, origin }: MachineInstruction, opcode: Opcode): MachineInstruction {
  return Object.assign(new MachineInstruction(opcode), { dst, src0, src1, src2, origin });
}

/** Both halves read before either writes, so the second must not want the first's result. */
function join(
  fn: MachineFunction,
  first: MachineInstruction,
  a: Opcode,
  second: MachineInstruction,
  b: Opcode,
): MachineInstruction | null {
  if (second.src0 === first.dst || second.src1 === first.dst || second.src2 === first.dst) return null;
  if (Math.min(a.code, b.code) >= SECOND_ONLY) return null;
  if (hasLiteral(first) && hasLiteral(second) && first.literal !== second.literal) return null;
  const [x, y] = a.code < SECOND_ONLY ? [asHalf(first, a), asHalf(second, b)] : [asHalf(second, b), asHalf(first, a)];
  // RDNA 4's manual forbids this whichever came first.
  if (y.src0 === x.dst || y.src1 === x.dst || y.src2 === x.dst) return null;
  x.partner = y;
  y.encoding = Encoding.Partner;
  x.literal = hasLiteral(first) ? first.literal : hasLiteral(second) ? second.literal : 0;
  return checkInstruction(fn.set, x) === null ? x : null;
}
