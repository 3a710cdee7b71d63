/**
 * Hints that change only timing. `s_clause` keeps a run of loads together, for the caches' sake. From gfx11 on,
 * `s_delay_alu` lets other wavefronts use the vector unit while this one waits for a recent result. Both look at one
 * block at a time.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Format, isVectorAlu, Place, Trait } from "../../../isa/gcn/opcode.ts";
import { registerCount } from "../../../isa/gcn/operands.ts";
import { Generation } from "../../../target/chips.ts";
import { type MachineFunction, type MachineInstruction, Role } from "../machine.ts";
import { isScalarAlu, isTranscendental, isVectorMemory } from "../units.ts";

const LONGEST_CLAUSE = 32;
/** How many instructions of each unit may be in flight, and where its codes for `s_delay_alu` begin. */
const VALU_DEPTH = 4;
const TRANSCENDENTAL_DEPTH = 3;
const SALU_CYCLE = 9;
/** One `s_delay_alu` covers a second instruction up to this far after its first. */
const LONGEST_SKIP = 5;

export function insertIssueHints(fn: MachineFunction): void {
  if (fn.target.generation < Generation.Gfx10) return;
  const delays = fn.target.generation >= Generation.Gfx11 ? new Delays(fn) : null;
  for (const block of fn.blocks) {
    block.body = withClauses(fn, block.body);
    if (delays !== null) block.body = delays.insert(block.body);
  }
}

/** Loads of one format make a clause; 0 for anything else. */
function clauseKind(instruction: MachineInstruction): number {
  const { format, traits } = instruction.opcode;
  const loads = (traits & (Trait.Loads | Trait.Stores)) === Trait.Loads && instruction.role === Role.Real;
  return loads && format !== Format.Mimg && (format === Format.Smem || isVectorMemory(instruction)) ? format : 0;
}

function withClauses(fn: MachineFunction, body: MachineInstruction[]): MachineInstruction[] {
  const out: MachineInstruction[] = [];
  for (let at = 0; at < body.length;) {
    const kind = clauseKind(body[at]);
    let end = at + 1;
    while (kind !== 0 && end < body.length && end - at < LONGEST_CLAUSE && clauseKind(body[end]) === kind) end++;
    if (end - at > 1) out.push(Object.assign(fn.instruction("s_clause"), { immediate: end - at - 1 }));
    while (at < end) out.push(body[at++]);
  }
  return out;
}

class Delays {
  /** By operand code: the number of the last instruction to write it, among those of its unit. Only one is current. */
  private readonly valuWrites = new Int32Array(512);
  private readonly transcendentalWrites = new Int32Array(512);
  private valus = VALU_DEPTH;
  private transcendentals = TRANSCENDENTAL_DEPTH;
  /** Those up to these numbers have been waited for. */
  private valusDone = 0;
  private transcendentalsDone = 0;

  constructor(private readonly fn: MachineFunction) {}

  insert(body: readonly MachineInstruction[]): MachineInstruction[] {
    const out: MachineInstruction[] = [];
    /** The place of a delay whose second half is still free. */
    let open = -Infinity;
    for (const instruction of body) {
      const hinted = instruction.role === Role.Real && isVectorAlu(instruction.opcode);
      const code = hinted ? this.delayFor(instruction, out.at(-1)) : 0;
      if (code !== 0 && out.length - open - 1 <= LONGEST_SKIP) {
        out[open].immediate |= ((out.length - open - 1) << 4) | (code << 7);
        open = -Infinity;
      } else if (code !== 0) {
        open = out.push(Object.assign(this.fn.instruction("s_delay_alu"), { immediate: code })) - 1;
      }
      out.push(instruction);
      this.record(instruction);
    }
    return out;
  }

  private delayFor(instruction: MachineInstruction, previous: MachineInstruction | undefined): number {
    let valu = 0;
    let transcendental = 0;
    let scalar = false;
    const { src0, src1, src2, partner } = instruction;
    for (const code of partner === null
      ? [src0, src1, src2]
      : [src0, src1, src2, partner.src0, partner.src1, partner.src2]) {
      if (code === Operand.None) continue;
      valu = Math.max(valu, this.valuWrites[code]);
      transcendental = Math.max(transcendental, this.transcendentalWrites[code]);
      scalar ||= previous?.dst === code && isScalarAlu(previous);
    }
    if (transcendental > Math.max(this.transcendentalsDone, this.transcendentals - TRANSCENDENTAL_DEPTH)) {
      this.transcendentalsDone = transcendental;
      return VALU_DEPTH + 1 + this.transcendentals - transcendental;
    }
    if (valu <= Math.max(this.valusDone, this.valus - VALU_DEPTH)) return scalar ? SALU_CYCLE : 0;
    this.valusDone = valu;
    return 1 + this.valus - valu;
  }

  private record(instruction: MachineInstruction): void {
    const { opcode, dst } = instruction;
    // These wait for the vector unit themselves.
    if (opcode.format >= Format.Ds || opcode.name === "s_waitcnt_depctr") {
      this.valusDone = this.valus;
      this.transcendentalsDone = this.transcendentals;
    }
    if (!isVectorAlu(opcode)) return;
    const slow = isTranscendental(instruction);
    const number = slow ? ++this.transcendentals : ++this.valus;
    if (instruction.partner !== null) this.valuWrites[instruction.partner.dst] = number;
    if (dst < Operand.Vgpr0) return;
    const end = dst + registerCount(this.fn.set, instruction, Place.Dst);
    this.valuWrites.fill(slow ? 0 : number, dst, end);
    this.transcendentalWrites.fill(slow ? number : 0, dst, end);
  }
}
