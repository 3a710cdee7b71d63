/**
 * Hints that change only timing. `s_clause` keeps a run of loads together, for the caches' sake. From gfx11 on,
 * `s_delay_alu` lets other wavefronts use the vector unit while this one waits for a recent result. Both look at one
 * block at a time.
 */
import { type Instruction, Operand } from "../../../isa/gcn/instruction.ts";
import { Format, isVectorAlu, type Opcode, Place, Trait } from "../../../isa/gcn/opcode.ts";
import { registersOfType } from "../../../isa/gcn/operands.ts";
import { int32Table } from "../../../support/tables.ts";
import { Generation } from "../../../target/chips.ts";
import { BodyEdit } from "../body-edit.ts";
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
  const edit = new BodyEdit();
  for (const block of fn.blocks) {
    block.body = withClauses(fn, edit, block.body);
    if (delays !== null) block.body = delays.insert(edit, block.body);
  }
}

/** Loads of one format make a clause; 0 for anything else. */
function clauseKind(instruction: MachineInstruction): number {
  const { format, traits } = instruction.opcode;
  if ((traits & (Trait.Loads | Trait.Stores)) !== Trait.Loads || instruction.role !== Role.Real) return 0;
  return format !== Format.Mimg && (format === Format.Smem || isVectorMemory(instruction)) ? format : 0;
}

function withClauses(fn: MachineFunction, edit: BodyEdit, body: MachineInstruction[]): MachineInstruction[] {
  edit.begin(body);
  for (let at = 0; at < body.length;) {
    const kind = clauseKind(body[at]);
    let end = at + 1;
    while (kind !== 0 && end < body.length && end - at < LONGEST_CLAUSE && clauseKind(body[end]) === kind) end++;
    if (end - at > 1) edit.insertBefore(at, hint(fn, "s_clause", end - at - 1));
    at = end;
  }
  return edit.finish();
}

function hint(fn: MachineFunction, name: string, immediate: number): MachineInstruction {
  const instruction = fn.instruction(name);
  instruction.immediate = immediate;
  return instruction;
}

class Delays {
  /** By operand code: the number of the last instruction to write it, among those of its unit; a transcendental's is negated. */
  private readonly writers = int32Table(512);
  private valus = VALU_DEPTH;
  private transcendentals = TRANSCENDENTAL_DEPTH;
  /** Those up to these numbers have been waited for. */
  private valusDone = 0;
  private transcendentalsDone = 0;
  /** The last of each unit whose result the present instruction reads. */
  private valuRead = 0;
  private transcendentalRead = 0;
  private readonly dependencyWait: Opcode;

  constructor(private readonly fn: MachineFunction) {
    this.dependencyWait = fn.opcode("s_waitcnt_depctr");
  }

  insert(edit: BodyEdit, body: MachineInstruction[]): MachineInstruction[] {
    /** A delay whose second half is still free, and the place of the instruction after it. */
    let open: MachineInstruction | null = null;
    let openAt = 0;
    edit.begin(body);
    for (let at = 0; at < body.length; at++) {
      const instruction = body[at];
      const { opcode } = instruction;
      if (isVectorAlu(opcode)) {
        const scalar = at > 0 && isScalarAlu(body[at - 1]) ? body[at - 1].dst : Operand.None;
        const code = instruction.role === Role.Real ? this.delayFor(instruction, scalar) : 0;
        if (code !== 0 && open !== null && at - openAt <= LONGEST_SKIP) {
          open.immediate |= ((at - openAt) << 4) | (code << 7);
          open = null;
        } else if (code !== 0) {
          open = hint(this.fn, "s_delay_alu", code);
          edit.insertBefore((openAt = at), open);
        }
        this.noteResults(instruction);
      } else if (opcode.format >= Format.Ds || opcode === this.dependencyWait) {
        // These wait for the vector unit themselves.
        this.valusDone = this.valus;
        this.transcendentalsDone = this.transcendentals;
      }
    }
    return edit.finish();
  }

  /** `scalar` is the register that the scalar unit has just written, if any. */
  private delayFor(instruction: MachineInstruction, scalar: number): number {
    this.valuRead = this.transcendentalRead = 0;
    let readsScalar = false;
    for (let half: Instruction | null = instruction; half !== null; half = half.partner) {
      const { src0, src1, src2 } = half;
      this.noteSource(src0);
      this.noteSource(src1);
      this.noteSource(src2);
      readsScalar ||= scalar !== Operand.None && (src0 === scalar || src1 === scalar || src2 === scalar);
    }
    const { valuRead, transcendentalRead } = this;
    if (transcendentalRead > Math.max(this.transcendentalsDone, this.transcendentals - TRANSCENDENTAL_DEPTH)) {
      this.transcendentalsDone = transcendentalRead;
      return VALU_DEPTH + 1 + this.transcendentals - transcendentalRead;
    }
    if (valuRead <= Math.max(this.valusDone, this.valus - VALU_DEPTH)) return readsScalar ? SALU_CYCLE : 0;
    this.valusDone = valuRead;
    return 1 + this.valus - valuRead;
  }

  private noteSource(code: number): void {
    if (code < Operand.Vgpr0) return;
    const writer = this.writers[code];
    if (writer > this.valuRead) this.valuRead = writer;
    else if (writer < 0) this.transcendentalRead = Math.max(this.transcendentalRead, -writer);
  }

  private noteResults(instruction: MachineInstruction): void {
    const { dst, partner, opcode } = instruction;
    const number = isTranscendental(instruction) ? -++this.transcendentals : ++this.valus;
    if (partner !== null) this.writers[partner.dst] = number;
    if (dst < Operand.Vgpr0) return;
    for (let k = registersOfType(this.fn.set, opcode.types[Place.Dst]) - 1; k >= 0; k--) this.writers[dst + k] = number;
  }
}
