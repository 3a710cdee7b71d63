/**
 * Checks that every operand's registers hold the word that it named before allocation: see `shared/demands.ts`. It knows
 * the code before and after, and nothing of how the allocator went about it.
 *
 * SGPRs, SCC, EXEC, the lanes that hold spilled SGPRs and whole-wave values are followed along the wavefront's paths.
 * VGPRs and their spill slots are followed along each lane's, on which a copy counts only if EXEC includes that lane.
 * What is written whatever EXEC is may not share a VGPR with anything else.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { PLACES, Trait } from "../../../isa/gcn/opcode.ts";
import { registerCount } from "../../../isa/gcn/operands.ts";
import { type Demands, propagate } from "../../shared/demands.ts";
import {
  ANY_REGISTER,
  Bank,
  Condition,
  isVirtual,
  LaneMode,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  NO_WORD,
  type Ref,
  Role,
  sizeOf,
} from "../machine.ts";
import { Act, AddedCode, type Step, step } from "./added-code.ts";
import { isPerLane, isRegister, NAMES, namedValue, valueOfWord } from "./places.ts";

/** Which registers a pass gives out: those of whole-wave values, or all the rest. */
type Stage = "whole-wave" | "rest";

interface Original {
  readonly block: MachineBlock;
  /** Its place in the block. */
  readonly order: number;
  /** As `operandsOf` lists them. */
  readonly operands: readonly Ref[];
  /** The registers that its pinned operands asked for. */
  readonly asked: readonly number[];
}

/** Steps that take effect in the same lanes. */
interface Stretch {
  readonly steps: Step[];
  /** Whether the lanes that leave the block for this successor are active. */
  readonly includes: (successor: MachineBlock) => boolean;
}

const RESULTS = 2;

/** Call it before the pass, and what it gives once every operand has its register and the markers are still there. */
export function watchAllocation(fn: MachineFunction, stage: Stage): () => void {
  const checker = new AllocationChecker(fn, stage);
  return () => checker.check();
}

/** By `Place`, then the pinned results and the pinned sources. */
function operandsOf(instruction: MachineInstruction, isAllocated: boolean): Ref[] {
  const { dst, dst2, src0, src1, src2, src3, pinned } = instruction;
  const own = [dst, dst2, src0, src1, src2, src3];
  if (pinned === null) return own;
  return isAllocated ? own.concat(pinned.defRegisters, pinned.useRegisters) : own.concat(pinned.defs, pinned.uses);
}

function isResult({ pinned }: MachineInstruction, index: number): boolean {
  return index < RESULTS || (index >= PLACES && index < PLACES + (pinned?.defs.length ?? 0));
}

function writesExec({ dst, opcode }: MachineInstruction): boolean {
  return dst === Operand.Exec || (opcode.traits & Trait.WritesExec) !== 0;
}

class AllocationChecker {
  private readonly originals = new Map<MachineInstruction, Original>();
  private readonly lengths = new Map<MachineBlock, number>();
  /** By word: how many instructions define it, up to 2. */
  private readonly definitions: Uint8Array;
  private readonly added: AddedCode;
  /** The VGPRs that words were put in. */
  private readonly occupied = new Set<number>();
  private readonly clobbered = new Set<number>();
  private where = "";

  constructor(
    private readonly fn: MachineFunction,
    private readonly stage: Stage,
  ) {
    this.added = new AddedCode(fn, fn.scratchBytes);
    this.definitions = new Uint8Array(fn.wordCount);
    for (const block of fn.blocks) {
      this.lengths.set(block, block.body.length);
      block.body.forEach((instruction, order) => {
        const asked = instruction.pinned === null ? [] : operandsOf(instruction, true);
        this.originals.set(instruction, { block, order, operands: operandsOf(instruction, false), asked });
      });
    }
  }

  check(): void {
    const { fn } = this;
    try {
      const code = fn.blocks.map((block) => this.readBlock(block));
      if (this.stage === "whole-wave") return this.follow(code, Bank.Scalar, true);
      this.checkReserved();
      this.follow(code, Bank.Scalar, false);
      this.follow(code, Bank.Vector, true);
    } catch (error) {
      throw new Error(`@${fn.source.name}${this.where}: ${(error as Error).message}`, { cause: error });
    }
  }

  private readBlock(block: MachineBlock): Stretch[] {
    const { body } = block;
    this.where = `, b${block.index}`;
    const stretches: Stretch[] = [{ steps: [], includes: () => true }];
    let usual = stretches[0].includes;
    let order = 0;
    let isWide = false;
    for (let at = 0; at < body.length;) {
      const instruction = body[at];
      const original = this.originals.get(instruction);
      const { steps } = stretches[stretches.length - 1];
      if (original === undefined) {
        const start = steps.length;
        at += this.added.read(body, at, steps);
        if (this.stage === "whole-wave") continue;
        if (steps.slice(start).some(({ place }) => isPerLane(place))) this.noteLaneCopy(block, steps[start], isWide);
        if (writesExec(instruction))
          stretches.push({ steps: [], includes: this.narrowed(body, at, instruction) ?? usual });
        continue;
      }
      if (original.block !== block || original.order !== order++) throw new Error("an instruction has moved");
      this.readOriginal(instruction, original, steps);
      at++;
      if (!writesExec(instruction)) continue;
      const next = this.nextOriginal(
        body,
        at,
        (each) => each.role === Role.Edge || writesExec(each) || each.mode !== LaneMode.Active,
      );
      isWide = next !== undefined && next.mode >= LaneMode.Quads;
      // A marker without a mask says that the lanes that go elsewhere are off by now.
      if (next?.role !== Role.Edge || next.src0 !== Operand.None) continue;
      usual = (successor): boolean => successor === next.target;
      stretches.push({ steps: [], includes: usual });
    }
    if (order !== (this.lengths.get(block) ?? 0)) throw new Error("an instruction is lost");
    const { steps } = stretches[stretches.length - 1];
    this.readExec(steps);
    if (block.condition <= Condition.Scc1) steps.push(step(Act.Read, Operand.Scc, namedValue(Operand.Scc)));
    return stretches;
  }

  private nextOriginal(
    body: readonly MachineInstruction[],
    from: number,
    suits: (instruction: MachineInstruction) => boolean,
  ): MachineInstruction | undefined {
    for (let at = from; at < body.length; at++) if (this.originals.has(body[at]) && suits(body[at])) return body[at];
    return undefined;
  }

  private noteLaneCopy(block: MachineBlock, { place }: Step, isWide: boolean): void {
    if (isWide) throw new Error("a VGPR is copied while inactive lanes are switched on");
    if (block.index > 0 && block.vector.preds.length === 0) throw new Error("a VGPR is copied where no lane goes");
    this.occupied.add(place);
  }

  /** The lanes that an added change of EXEC leaves on, judged by the next marker. Null if it brings EXEC back. */
  private narrowed(
    body: readonly MachineInstruction[],
    at: number,
    change: MachineInstruction,
  ): Stretch["includes"] | null {
    const { name } = change.opcode;
    if (name.startsWith("s_mov")) return null;
    const marker = this.nextOriginal(body, at, () => true);
    const removes = name.startsWith("s_andn2") && change.src0 === Operand.Exec;
    if (marker?.role !== Role.Edge || marker.src0 !== (removes ? change.src1 : change.src0))
      throw new Error("EXEC is narrowed by something other than an edge's mask");
    const keepsTarget = removes === (marker.neg !== 0);
    return (successor) => (successor === marker.target) === keepsTarget;
  }

  private readExec(steps: Step[]): void {
    for (let k = 0; k < this.fn.maskSize; k++)
      steps.push(step(Act.Read, Operand.Exec + k, namedValue(Operand.Exec + k)));
  }

  private readOriginal(instruction: MachineInstruction, { operands, asked }: Original, steps: Step[]): void {
    const { opcode, pinned, tied, role } = instruction;
    const codes = operandsOf(instruction, true);
    if (this.stage === "whole-wave") {
      // Pinned operands are not this pass's, and a write of only the active lanes no longer names what it keeps.
      for (let i = PLACES; i < codes.length; i++) codes[i] = operands[i];
      if (tied >= 0 && codes[RESULTS + tied] === Operand.None) codes[RESULTS + tied] = codes[0];
    }
    if (tied >= 0 && codes[0] !== operands[0] && codes[0] !== codes[RESULTS + tied])
      throw new Error(`the result of ${opcode.name} is not in the registers of its source`);
    for (const [def, use] of this.stage === "rest" ? (pinned?.ties ?? []) : []) {
      if (pinned!.defRegisters[def] !== pinned!.useRegisters[use]) throw new Error("tied operands are apart");
    }

    const reads: Step[] = [];
    const writes: Step[] = [];
    for (let i = 0; i < codes.length; i++) {
      if (
        i >= PLACES &&
        this.stage === "rest" &&
        role !== Role.Entry &&
        asked[i] !== ANY_REGISTER &&
        asked[i] !== codes[i]
      )
        throw new Error(`an operand of ${opcode.name} is not in the register that it asks for`);
      // A tail call names the register that one of its pinned sources is in.
      const isPinned = i >= RESULTS && i < PLACES && pinned?.useRegisters.includes(operands[i]) === true;
      if (operands[i] === Operand.None || isPinned) continue;
      if (isResult(instruction, i)) this.readOperand(instruction, i, operands[i], codes[i], Act.Define, writes);
      else this.readOperand(instruction, i, operands[i], codes[i], Act.Read, reads);
    }
    if (instruction.earlyClobber || (opcode.traits & Trait.EarlyClobber) !== 0)
      this.checkApart(instruction, reads, writes);
    const implied = (list: Step[], act: Act, code: number): void => void list.push(step(act, code, namedValue(code)));
    this.readExec(reads);
    if ((opcode.traits & Trait.ReadsScc) !== 0) implied(reads, Act.Read, Operand.Scc);
    if ((opcode.traits & Trait.WritesScc) !== 0) implied(writes, Act.Define, Operand.Scc);
    if ((opcode.traits & Trait.WritesExec) !== 0)
      for (let k = 0; k < this.fn.maskSize; k++) implied(writes, Act.Define, Operand.Exec + k);

    for (const each of reads) steps.push(each);
    for (const code of pinned?.clobbers ?? []) {
      this.clobbered.add(code);
      // What a statement does to a register that the code names itself is its author's business.
      steps.push(step(Act.Define, code, namedValue(code)));
    }
    for (const each of writes) steps.push(each);
  }

  private readOperand(
    instruction: MachineInstruction,
    index: number,
    ref: Ref,
    code: number,
    act: Act,
    steps: Step[],
  ): void {
    const { fn } = this;
    if (!isVirtual(ref)) {
      if (code !== ref) throw new Error(`an operand that ${instruction.opcode.name} names itself has changed`);
      if (!isRegister(code)) return;
      const size = index < PLACES ? Math.max(1, registerCount(fn.set, instruction, index)) : 1;
      for (let k = 0; k < size; k++) steps.push(step(act, code + k, namedValue(code + k)));
      return;
    }
    if (isVirtual(code) && this.stage === "whole-wave") return;
    const isVector = fn.bankOf(ref) === Bank.Vector;
    if (isVirtual(code) || !isRegister(code) || isVector !== code >= Operand.Vgpr0)
      throw new Error(`an operand of ${instruction.opcode.name} has no register of its bank`);
    for (let k = 0; k < sizeOf(ref); k++) {
      const word = fn.word(ref, k);
      if (isVector) this.occupied.add(code + k);
      if (act === Act.Define && this.definitions[word] < 2) this.definitions[word]++;
      steps.push(step(act, code + k, valueOfWord(fn, word)));
    }
  }

  private checkApart(
    { opcode, tied, pinned }: MachineInstruction,
    reads: readonly Step[],
    writes: readonly Step[],
  ): void {
    if (tied >= 0 || pinned !== null) return;
    if (writes.some(({ place }) => reads.some((read) => read.place === place)))
      throw new Error(`the result of ${opcode.name} overlaps a source`);
  }

  private checkReserved(): void {
    const { wholeWaveRegisters } = this.fn;
    this.where = "";
    for (const code of [...this.added.holders, ...wholeWaveRegisters]) {
      if (this.occupied.has(code))
        throw new Error(`${NAMES.place(code)} is written in every lane, but holds a word too`);
    }
    for (const code of this.added.holders) {
      if (this.clobbered.has(code) || wholeWaveRegisters.includes(code))
        throw new Error(`${NAMES.place(code)} holds spilled SGPRs, but is overwritten`);
    }
  }

  /** Follows the places that each lane has, or else the others, through one of the two graphs. */
  private follow(code: readonly Stretch[][], graph: Bank, perLane: boolean): void {
    const { blocks } = this.fn;
    const walk = (index: number, successor: number, demands: Demands): void => {
      this.where = `, b${index}`;
      if (successor >= 0) this.crossEdge(blocks[index], blocks[successor], graph, demands);
      for (const { steps, includes } of code[index].toReversed()) {
        if (graph === Bank.Vector && successor >= 0 && !includes(blocks[successor])) continue;
        for (let i = steps.length - 1; i >= 0; i--)
          if (isPerLane(steps[i].place) === perLane) this.undo(steps[i], demands);
      }
    };
    const paths = { count: blocks.length, predecessors: (index: number) => blocks[index].flow(graph).preds, walk };
    propagate(paths, NAMES).start((place, value) => value === namedValue(place));
  }

  private crossEdge(from: MachineBlock, to: MachineBlock, graph: Bank, demands: Demands): void {
    const { phis, preds } = to.flow(graph);
    if (phis.length === 0) return;
    const place = preds.indexOf(from);
    const incoming = new Map(phis.map(({ word, operands }) => [word, operands[place]]));
    demands.substitute((value) => {
      const word = incoming.get(value);
      return word === undefined ? value : word === NO_WORD ? null : valueOfWord(this.fn, word);
    });
  }

  private undo({ act, place, operand }: Step, demands: Demands): void {
    switch (act) {
      case Act.Read:
        return demands.read(place, operand);
      case Act.Define:
        demands.define(place, operand);
        if (operand > 0 && operand < this.definitions.length && this.definitions[operand] > 1) demands.outdate(operand);
        return;
      case Act.Destroy:
        return demands.destroy(place);
      case Act.Copy:
        return demands.copy(place, operand);
      case Act.Swap:
        return demands.swap(place, operand);
    }
  }
}
