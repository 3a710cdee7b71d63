/**
 * Joins two accesses to local memory that have one base into a two-address instruction. A pair of loads happens where
 * the first did, and a pair of stores where the second did. Each access looks a fixed distance back for its partner.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { isVirtual, type MachineInstruction, Memory, type Ref, Role, sizeOf } from "../machine.ts";
import { vectorAdd } from "./integer.ts";
import type { Selector } from "./selector.ts";

/** A load that moved further would hold its register for too long. */
const REACH = 24;
const SHARED_BASE_REACH = 64;
/** Each offset has eight bits, and counts elements or, in the `st64` opcodes, strides of this many. */
const OFFSETS = 256;
const STRIDE = 64;

/** For the plain load or store of one or two words that has just been appended. */
export function pairWithEarlier(s: Selector, access: MachineInstruction): void {
  if (s.fn.laneModes !== null || access.modifiers !== 0) return;
  const { body } = s.block;
  const stores = access.dst === Operand.None;
  for (let at = body.length - 2; at >= 0 && at >= body.length - REACH; at--) {
    const earlier = body[at];
    const isAlike = earlier.opcode === access.opcode && earlier.modifiers === 0 && earlier.ordered === stores;
    if (isAlike && earlier.src0 === access.src0 && earlier.role === Role.Real && join(s, at, access)) return;
    if (standsBetween(earlier, stores)) return;
  }
}

function standsBetween({ role, opcode, dst, memory, ordered }: MachineInstruction, stores: boolean): boolean {
  if (role !== Role.Real || (opcode.traits & Trait.WritesExec) !== 0 || (dst !== Operand.None && !isVirtual(dst)))
    return true;
  return (memory & Memory.Local) !== 0 ? stores || ordered : ordered && memory === Memory.None;
}

/** False when no opcode reaches both addresses. */
function join(s: Selector, at: number, second: MachineInstruction): boolean {
  const { fn } = s;
  const { body } = s.block;
  const first = body[at];
  const stores = second.dst === Operand.None;
  const bytes = 4 * sizeOf(stores ? second.src1 : second.dst);
  const both = first.immediate | second.immediate;
  const highest = Math.max(first.immediate, second.immediate);
  const strided = highest >= OFFSETS * bytes && both % (STRIDE * bytes) === 0;
  const unit = strided ? STRIDE * bytes : bytes;
  const rebased = highest - (highest % (OFFSETS * unit));
  if (both % bytes !== 0 || first.immediate === second.immediate) return false;
  if (Math.min(first.immediate, second.immediate) < rebased) return false;

  body.pop();
  const pair = stores ? second : first;
  const offsets = [(first.immediate - rebased) / unit, (second.immediate - rebased) / unit];
  pair.opcode = fn.opcode(`ds_${stores ? "write" : "read"}2${strided ? "st64" : ""}_b${8 * bytes}`);
  [pair.immediate, pair.immediate2] = offsets;
  if (rebased > 0) pair.src0 = baseBefore(s, at, pair.src0, rebased);
  if (stores) {
    pair.src2 = second.src1;
    pair.src1 = first.src1;
    body.splice(body.lastIndexOf(first), 1);
    body.push(pair);
  } else {
    pair.dst = fn.join([first.dst, second.dst]);
  }
  return true;
}

/** `base + amount`, computed in front of the instruction numbered `at`, unless an earlier pair has done so. */
function baseBefore(s: Selector, at: number, base: Ref, amount: number): Ref {
  const { body } = s.block;
  vectorAdd(s, s.constant(amount), base);
  const sum = body.pop() as MachineInstruction;
  for (let i = at - 1; i >= 0 && i >= at - SHARED_BASE_REACH; i--) {
    const { opcode, src0, src1, literal, modifiers, dst } = body[i];
    const isSame = opcode === sum.opcode && src0 === Operand.Literal && literal === amount && src1 === base;
    if (isSame && modifiers === 0) return dst;
  }
  body.splice(at, 0, sum);
  return sum.dst;
}
