/** A kernel or a shader as the emulator runs it: decoded once, checked once, and shared by all its launches. */
import { CfKind, CfOp } from "../../isa/terascale/cf-table.ts";
import { decoderFor, wordsOf } from "../../isa/terascale/decode.ts";
import { teraScaleIsa, type TeraScaleIsa } from "../../isa/terascale/isa.ts";
import type { AluGroup, CfInstruction, FetchInstruction } from "../../isa/terascale/program.ts";
import { CONSTANT_FILE } from "../../isa/terascale/source.ts";
import { LaunchFault } from "../../launch/launch.ts";
import { Generation } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import type { EmulatorOptions } from "../options.ts";
import { assignClause, type UnitGroup } from "./units.ts";

const END_OF_PROGRAM = 1 << 21;

/** What `.AMDGPU.config` declares. */
export interface Declared {
  readonly stage: "kernel" | "vertex" | "pixel";
  readonly killEnabled: boolean;
  readonly gprs: number;
  readonly stackEntries: number;
  readonly ldsBytes: number;
  /** For each work-item. */
  readonly scratchWords: number;
}

/** One of a clause's four windows onto the constant buffers. */
export interface ConstantWindow {
  readonly bank: number;
  readonly mode: number;
  readonly line: number;
  readonly indexMode: number;
}

export class Kernel {
  readonly isa: TeraScaleIsa;
  /** R600 or R700, which share a numbering of opcodes and have a constant file. */
  readonly isEarly: boolean;
  /** With their clauses. Decoded as far as control can reach. */
  readonly program: (CfInstruction | undefined)[] = [];
  private readonly clauses: (UnitGroup[] | undefined)[] = [];
  private readonly words: Int32Array;
  private readonly warned = new Set<number>();

  constructor(
    readonly name: string,
    readonly target: Target,
    code: Uint8Array,
    readonly declared: Declared,
    readonly options: EmulatorOptions,
  ) {
    this.isa = teraScaleIsa(target.generation);
    this.isEarly = target.generation < Generation.Evergreen;
    this.words = wordsOf(code);
    for (const pending = [0]; pending.length > 0;) this.decodeFrom(pending.pop()!, pending);
  }

  /** For what cannot be run at all. `slot` is the address of the instruction at fault. */
  fault(slot: number, message: string): LaunchFault {
    return new LaunchFault(`${this.name}+0x${(8 * slot).toString(16)}: ${message}`);
  }

  /** For what hardware would run, with an undefined result. */
  violate(slot: number, message: string): void {
    if (this.options.lenient !== true) throw this.fault(slot, message);
    if (!this.warned.has(slot)) this.options.onWarning?.(this.fault(slot, message).message);
    this.warned.add(slot);
  }

  /** Which of a clause's windows a selector reads; -1 for what is no cached constant. */
  windowOf(select: number): number {
    if (select >= 128 && select < 192) return (select - 128) >> 5;
    return !this.isEarly && select >= 256 && select < 320 ? 2 + ((select - 256) >> 5) : -1;
  }

  isInConstantFile(select: number): boolean {
    return this.isEarly && select >= CONSTANT_FILE;
  }

  /** The groups of the ALU clause that the instruction at `address` runs. */
  clauseOf(address: number): readonly UnitGroup[] {
    const instruction = this.program[address]!;
    return (this.clauses[address] ??= assignClause(this, instruction.groups!, instruction.address));
  }

  windowsOf(address: number): ConstantWindow[] {
    const own = this.program[address]!;
    const before = address > 0 ? this.program[address - 1] : undefined;
    const more = before?.op === CfOp.ALU_EXTENDED ? before : undefined;
    const modes = more?.bankIndexModes ?? 0;
    return [
      { bank: own.bank0, mode: own.mode0, line: own.line0, indexMode: modes & 3 },
      { bank: own.bank1, mode: own.mode1, line: own.line1, indexMode: (modes >> 2) & 3 },
      { bank: more?.bank0 ?? 0, mode: more?.mode0 ?? 0, line: more?.line0 ?? 0, indexMode: (modes >> 4) & 3 },
      { bank: more?.bank1 ?? 0, mode: more?.mode1 ?? 0, line: more?.line1 ?? 0, indexMode: modes >> 6 },
    ];
  }

  private decodeFrom(start: number, pending: number[]): void {
    for (let address = start; this.program[address] === undefined; address++) {
      if (2 * address >= this.words.length) throw this.fault(address, "control runs past the end of the program");
      const instruction = this.decodeControlFlow(address);
      if (instruction === null) throw this.fault(address, "this is no control-flow instruction");
      this.program[address] = instruction;
      const { kind } = this.isa.cfRow(instruction);
      if (kind === CfKind.Alu) instruction.groups = this.decodeGroups(instruction);
      else if (kind === CfKind.Fetch) instruction.fetches = this.decodeFetches(instruction);
      else if (kind === CfKind.Branch && instruction.op !== CfOp.POP) pending.push(instruction.address);
      if (instruction.endOfProgram === 1 || instruction.op === CfOp.END || instruction.op === CfOp.RETURN) return;
    }
  }

  /** llc marks a last export as the program's end on Cayman too, where that bit is reserved and `CF_END` follows. */
  private decodeControlFlow(address: number): CfInstruction | null {
    const decoder = decoderFor(this.isa);
    const exact = decoder.controlFlow(this.words, 2 * address);
    if (exact !== null || this.target.generation !== Generation.Cayman) return exact;
    const [first, second] = this.words.subarray(2 * address);
    const unmarked = decoder.controlFlow(Int32Array.of(first, second & ~END_OF_PROGRAM), 0);
    const exports =
      unmarked !== null && (this.isa.cfRow(unmarked).kind === CfKind.Export || unmarked.op >= CfOp.MEM_STREAM0);
    return exports ? unmarked : null;
  }

  private decodeGroups({ address, count }: CfInstruction): AluGroup[] {
    const end = address + count + 1;
    if (2 * end > this.words.length) throw this.fault(address, "an ALU clause runs past the end of the program");
    const decoder = decoderFor(this.isa);
    const groups: AluGroup[] = [];
    for (let slot = address; slot < end; slot += groups[groups.length - 1].slotCount) {
      const group = decoder.group(this.words, 2 * slot, 2 * end);
      if (group === null) {
        const cut = decoder.group(this.words, 2 * slot, this.words.length) !== null;
        throw this.fault(slot, cut ? "the ALU clause ends within this group" : "this is no ALU group");
      }
      groups.push(group);
    }
    return groups;
  }

  private decodeFetches({ address, count }: CfInstruction): FetchInstruction[] {
    return Array.from({ length: count + 1 }, (_, index) => {
      const fetch = decoderFor(this.isa).fetch(this.words, 2 * address + 4 * index);
      if (fetch === null) throw this.fault(address + 2 * index, "this is no fetch instruction");
      return fetch;
    });
  }
}
