/** Gives whole-wave values (see `whole-wave.ts`) VGPRs that nothing else uses, by a linear scan, and widens EXEC round them. */
import { Operand } from "../../isa/gcn/instruction.ts";
import { Format } from "../../isa/gcn/opcode.ts";
import { canSetAside, mostVgprs } from "./limits.ts";
import {
  Bank,
  LaneMode,
  type MachineFunction,
  type MachineInstruction,
  numberInstructions,
  type Ref,
  Role,
  sizeOf,
  SOURCES,
} from "./machine.ts";
import { moveWord } from "./moves.ts";

/** By word: the last position where it is needed. One that a loop uses must last to the loop's end. */
function findEnds(fn: MachineFunction): Map<number, number> {
  const loopEnds = new Int32Array(fn.blocks.length);
  for (const { index, end, scalar } of fn.blocks)
    for (const succ of scalar.succs) if (succ.index <= index) loopEnds[succ.index] = end;
  const starts = new Map<number, number>();
  const ends = new Map<number, number>();
  let loops: { start: number; end: number }[] = [];
  for (const { index, start, body } of fn.blocks) {
    loops = loops.filter(({ end }) => end > start);
    if (loopEnds[index] > 0) loops.push({ start, end: loopEnds[index] });
    for (const instruction of body) {
      const { position, mode, dst } = instruction;
      for (let i = 0; i < SOURCES; i++) {
        for (const word of vectorWords(fn, instruction.source(i))) {
          const defined = starts.get(word);
          if (defined === undefined) continue;
          ends.set(word, Math.max(ends.get(word) ?? 0, loops.find((loop) => loop.start > defined)?.end ?? position));
        }
      }
      if (mode !== LaneMode.Active) for (const word of vectorWords(fn, dst)) starts.set(word, position);
    }
  }
  return ends;
}

function vectorWords(fn: MachineFunction, ref: Ref): number[] {
  return fn.isIn(Bank.Vector, ref) ? Array.from({ length: sizeOf(ref) }, (_, k) => fn.word(ref, k)) : [];
}

/** The VGPRs of whole-wave values: above those that hold inputs and results, and safe from callees and inline assembly. */
class Pool {
  /** By register: the last position where it is in use. */
  private readonly busyUntil: Int32Array;
  private readonly first: number;

  constructor(private readonly fn: MachineFunction) {
    // Each input is a word or more, and a pixel shader may have two forced on it.
    let first =
      2 + [...fn.inputs.values()].filter((ref) => fn.isIn(Bank.Vector, ref)).length + (fn.shader === null ? 1 : 0);
    for (const { body } of fn.blocks) {
      for (const { pinned, role } of body) {
        for (const code of pinned === null || role === Role.Assembly
          ? []
          : [...pinned.useRegisters, ...pinned.defRegisters]) {
          if (code >= Operand.Vgpr0 && code < Operand.Vgpr0 + 256) first = Math.max(first, code - Operand.Vgpr0 + 1);
        }
      }
    }
    this.first = first;
    this.busyUntil = new Int32Array(mostVgprs(fn));
  }

  /** Gives the operand code of `size` adjacent registers that are free at `position`, and keeps them until then. */
  take(size: number, position: number): number {
    const { fn, busyUntil } = this;
    const isFree = (register: number): boolean =>
      busyUntil[register] < position && canSetAside(fn, Operand.Vgpr0 + register);
    for (let register = this.first, run = 0; register < busyUntil.length; register++) {
      run = isFree(register) ? run + 1 : 0;
      if (run < size) continue;
      for (let k = register - size + 1; k <= register; k++) this.keep(Operand.Vgpr0 + k, position);
      return Operand.Vgpr0 + register - size + 1;
    }
    throw fn.source.error(`@${fn.source.name} has more live whole-wave values than VGPRs`);
  }

  keep(code: number, until: number): void {
    this.busyUntil[code - Operand.Vgpr0] = until;
    if (!this.fn.wholeWaveRegisters.includes(code)) this.fn.wholeWaveRegisters.push(code);
  }
}

export function assignWholeWave(fn: MachineFunction): void {
  if (fn.laneModes === null) return;
  numberInstructions(fn);
  const ends = findEnds(fn);
  const pool = new Pool(fn);
  const codes = new Map<number, number>();
  for (const block of fn.blocks) {
    const body: MachineInstruction[] = [];
    for (const instruction of block.body) {
      const { position, mode } = instruction;
      for (let i = 0; i < SOURCES; i++) {
        const words = vectorWords(fn, instruction.source(i));
        if (words.length === 0 || (mode <= LaneMode.ActiveOfWhole && !codes.has(words[0]))) continue;
        const from = words.map((word) => codes.get(word) ?? Operand.None);
        if (from.includes(Operand.None))
          throw fn.source.error(`@${fn.source.name} has a whole-wave value that outlives a divergent loop`);
        const overwrites = i === instruction.tied && words.some((word) => (ends.get(word) ?? 0) > position);
        const inPlace = !overwrites && from.every((code, k) => code === from[0] + k);
        const base = inPlace ? from[0] : pool.take(words.length, position);
        for (let k = 0; k < words.length && !inPlace; k++) {
          body.push(moveWord(fn, Bank.Vector, base + k, from[k]));
          body[body.length - 1].mode = LaneMode.Wave;
        }
        instruction.setSource(i, base);
      }
      const results = mode === LaneMode.Active ? [] : vectorWords(fn, instruction.dst);
      if (results.length > 0) {
        const base = instruction.tied >= 0 ? instruction.source(instruction.tied) : pool.take(results.length, position);
        results.forEach((word, k) => {
          codes.set(word, base + k);
          pool.keep(base + k, ends.get(word) ?? position);
        });
        instruction.dst = base;
        if (mode === LaneMode.ActiveOfWhole) instruction.src2 = Operand.None;
      }
      body.push(instruction);
    }
    block.body = switchModes(fn, body);
  }
}

/** It does the same whatever EXEC is. */
function ignoresExec({ opcode, role, ordered, src0, src1 }: MachineInstruction): boolean {
  return (
    opcode.format <= Format.Smem && role === Role.Real && !ordered && src0 !== Operand.Exec && src1 !== Operand.Exec
  );
}

/** A mode changes only between two values' instructions, where SCC is dead, or before a move, with SCC left alone. */
function switchModes(fn: MachineFunction, body: readonly MachineInstruction[]): MachineInstruction[] {
  const out: MachineInstruction[] = [];
  const emit = (name: string, dst: Ref, source: Ref): void => {
    out.push(fn.instruction(fn.maskOpcode(name), dst, source));
    out[out.length - 1].ordered = true;
  };
  let current = LaneMode.Active;
  let saved: Ref = Operand.None;
  const enter = (mode: LaneMode): void => {
    if (mode === current) return;
    if (current === LaneMode.Active)
      emit("s_mov_b64", (saved = fn.newRegister(Bank.Scalar, fn.maskSize)), Operand.Exec);
    if (mode === LaneMode.Quads) emit("s_wqm_b64", Operand.Exec, saved);
    else emit("s_mov_b64", Operand.Exec, mode === LaneMode.Wave ? Operand.Zero + 65 : saved);
    current = mode;
  };
  for (const instruction of body) {
    const mode = instruction.mode === LaneMode.ActiveOfWhole ? LaneMode.Active : instruction.mode;
    if (mode !== LaneMode.Active || !ignoresExec(instruction)) enter(mode);
    out.push(instruction);
  }
  enter(LaneMode.Active);
  return out;
}
