/**
 * A whole program as text that assembles to the same bytes. It is printed from those bytes, for the compiler's
 * listings as for the disassembler.
 *
 * Only the control-flow instructions say where the clauses are. They are read from the start until the first clause
 * begins; then everything is printed in address order, and what is neither is `PAD` or `.long`.
 */
import type { Fixup } from "../../target/program.ts";
import { CfKind } from "./cf-table.ts";
import { type Decoder, decoderFor, wordsOf } from "./decode.ts";
import { assignSlots, checkGroup, describeFault, emptySlots, GroupFault, type Slots } from "./group-rules.ts";
import type { TeraScaleIsa } from "./isa.ts";
import { printAlu, printCf, printFetch, printLiteral } from "./print-instruction.ts";
import { type AluGroup, type CfInstruction, SLOT_BYTES } from "./program.ts";

export interface PrintOptions {
  /** Adds llc's `; encoding: [...]` comments. */
  readonly showEncoding?: boolean;
  /** Literals that hold a symbol's address. Offsets count from the start of `code`. */
  readonly fixups?: readonly Pick<Fixup, "offset" | "symbol" | "addend">[];
  /** With this, addresses are labels: the prefix and the slot's number. Without, they are numbers, as llc's are. */
  readonly labelPrefix?: string;
}

/** The lines of one program, each ending in a newline, without the label of the program itself. */
export function printProgram(isa: TeraScaleIsa, code: Uint8Array, options: PrintOptions = {}): string {
  return new ProgramPrinter(isa, code, options).print();
}

const ENCODING_COLUMN = 56;
const ALL_SLOTS = 31;

class ProgramPrinter {
  private readonly decoder: Decoder;
  private readonly words: Int32Array;
  private readonly slotCount: number;
  private readonly controlFlow: (CfInstruction | null)[] = [];
  /** By the address of a clause: the instruction that runs the most of it. */
  private readonly clauses = new Map<number, CfInstruction>();
  private readonly symbols = new Map<number, string>();
  /** The text of what starts at each slot; undefined within an instruction or a group. */
  private readonly lines: (string | undefined)[] = [];
  private readonly slots: Slots = emptySlots();

  constructor(
    private readonly isa: TeraScaleIsa,
    private readonly code: Uint8Array,
    private readonly options: PrintOptions,
  ) {
    this.decoder = decoderFor(isa);
    this.words = wordsOf(code);
    this.slotCount = this.words.length >> 1;
    for (const { offset, symbol, addend } of options.fixups ?? []) {
      const name = /^[A-Za-z_.$][\w.$]*$/.test(symbol) ? symbol : JSON.stringify(symbol);
      this.symbols.set(offset, addend === 0 ? name : `${name}${addend > 0 ? "+" : ""}${addend}`);
    }
  }

  print(): string {
    this.findClauses();
    for (let slot = this.controlFlow.length; slot < this.slotCount;) slot = this.printFrom(slot);

    // The control flow comes last, since a label can only stand where a line starts.
    const { labelPrefix } = this.options;
    const labelled = new Set<number>();
    const target = (address: number): string => {
      const startsLine = address < this.controlFlow.length || this.lines[address] !== undefined;
      if (labelPrefix === undefined || !startsLine) return `${address}`;
      labelled.add(address);
      return labelPrefix + address;
    };
    this.controlFlow.forEach((instruction, slot) => {
      const data = instruction === null || this.isZero(slot) || this.hasSymbol(slot, 1);
      this.lines[slot] = data ? this.data(slot) : this.line(printCf(this.isa, instruction, target), slot, 1);
    });

    let text = "";
    for (let slot = 0; slot < this.slotCount; slot++) {
      const line = this.lines[slot];
      if (line === undefined) continue;
      const clause = slot < this.controlFlow.length ? undefined : this.clauses.get(slot);
      if (labelled.has(slot)) text += `${labelPrefix}${slot}:\n`;
      else if (clause !== undefined) text += `\t${this.isAlu(clause) ? "ALU" : "Fetch"} clause starting at ${slot}:\n`;
      text += line;
    }
    const rest = this.code.subarray(SLOT_BYTES * this.slotCount);
    return rest.length === 0 ? text : `${text}\t.byte ${rest.join(", ")}\n`;
  }

  private findClauses(): void {
    for (let slot = 0, end = this.slotCount; slot < end; slot++) {
      const instruction = this.decoder.controlFlow(this.words, 2 * slot);
      this.controlFlow.push(instruction);
      if (instruction === null) continue;
      const { kind } = this.isa.cfRow(instruction);
      if ((kind !== CfKind.Alu && kind !== CfKind.Fetch) || instruction.address <= slot) continue;
      end = Math.min(end, instruction.address);
      const known = this.clauses.get(instruction.address);
      if (known === undefined || known.count < instruction.count) this.clauses.set(instruction.address, instruction);
    }
  }

  private isAlu(clause: CfInstruction): boolean {
    return this.isa.cfRow(clause).kind === CfKind.Alu;
  }

  /** Prints the clause at `start` as far as it decodes, or else one slot of data. Returns the slot after that. */
  private printFrom(start: number): number {
    const clause = this.clauses.get(start);
    let slot = start;
    if (clause !== undefined) {
      const alu = this.isAlu(clause);
      const end = Math.min(this.slotCount, start + (clause.count + 1) * (alu ? 1 : 2));
      for (let size = 1; slot < end && size > 0; slot += size)
        size = alu ? this.printGroup(slot, end) : this.printFetch(slot);
    }
    if (slot > start) return slot;
    this.lines[start] = this.data(start);
    return start + 1;
  }

  private printFetch(slot: number): number {
    const fetch = this.decoder.fetch(this.words, 2 * slot);
    if (fetch === null || this.hasSymbol(slot, 2)) return 0;
    this.lines[slot] = this.line(`  ${printFetch(this.isa, fetch)}`, slot, 2);
    return 2;
  }

  private printGroup(start: number, end: number): number {
    const group = this.decoder.group(this.words, 2 * start, 2 * end);
    if (group === null || this.hasSymbol(start, group.instructions.length)) return 0;
    const fault = this.faultOf(group);
    let text = fault === GroupFault.None ? "" : `\t  ; illegal: ${describeFault(fault)}\n`;
    let slot = start;
    for (const instruction of group.instructions) {
      const last = slot === start + group.instructions.length - 1;
      const unchecked = last && fault !== GroupFault.None ? " UNCHECKED" : "";
      text += this.line(`  ${printAlu(this.isa, instruction, last)}${unchecked}`, slot++, 1);
    }
    for (; slot < start + group.slotCount; slot++) {
      const pair = [2 * slot, 2 * slot + 1].map((at) => {
        const symbol = this.symbols.get(4 * at);
        return symbol === undefined ? printLiteral(this.words[at]) : `@${symbol}`;
      });
      text += this.line(pair.join(", "), slot, 1);
    }
    this.lines[start] = text;
    return group.slotCount;
  }

  private faultOf(group: AluGroup): GroupFault {
    return assignSlots(this.isa, group.instructions, this.slots) || checkGroup(this.isa, this.slots, ALL_SLOTS);
  }

  private isZero(slot: number): boolean {
    return this.words[2 * slot] === 0 && this.words[2 * slot + 1] === 0;
  }

  private hasSymbol(start: number, slots: number): boolean {
    if (this.symbols.size === 0) return false;
    for (let at = 2 * start; at < 2 * (start + slots); at++) if (this.symbols.has(4 * at)) return true;
    return false;
  }

  private data(slot: number): string {
    if (this.isZero(slot) && !this.hasSymbol(slot, 1)) return this.line("PAD", slot, 1);
    const word = (at: number): string => this.symbols.get(4 * at) ?? `0x${hex(this.words[at] >>> 0, 8)}`;
    return `\t.long ${word(2 * slot)}, ${word(2 * slot + 1)}\n`;
  }

  private line(text: string, slot: number, slots: number): string {
    if (this.options.showEncoding !== true) return `\t${text}\n`;
    const bytes = this.code.subarray(SLOT_BYTES * slot, SLOT_BYTES * (slot + slots));
    const encoding = Array.from(bytes, (byte) => `0x${hex(byte, 2)}`).join(",");
    return `\t${text.padEnd(ENCODING_COLUMN)} ; encoding: [${encoding}]\n`;
  }
}

function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, "0");
}
