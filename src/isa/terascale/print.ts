/**
 * A whole program as text that assembles to the same bytes. It is printed from those bytes, for the compiler's
 * listings as for the disassembler.
 *
 * Only the control-flow instructions say where the clauses are. They are read from the start until the first clause
 * begins; then everything is listed in address order, and what is neither is `PAD` or `.long`.
 */
import { quoteSymbol } from "../../support/symbol-name.ts";
import type { Fixup } from "../../target/program.ts";
import { CfKind } from "./cf-table.ts";
import { type Decoder, decoderFor, wordsOf } from "./decode.ts";
import { assignSlots, checkGroup, describeFault, emptySlots, GroupFault, type Slots } from "./group-rules.ts";
import type { TeraScaleIsa } from "./isa.ts";
import { printAlu, printCf, printFetch, printLiteral } from "./print-instruction.ts";
import { type AluInstruction, type CfInstruction, SLOT_BYTES } from "./program.ts";

export interface PrintOptions {
  /** Adds llc's `; encoding: [...]` comments. */
  readonly showEncoding?: boolean;
  /** Literals that hold a symbol's address. Offsets count from the start of `code`. */
  readonly fixups?: readonly Pick<Fixup, "offset" | "symbol" | "addend">[];
}

/** The lines of one program, as llc lays them out: addresses are numbers, and each clause has a heading. */
export function printProgram(isa: TeraScaleIsa, code: Uint8Array, options: PrintOptions = {}): string {
  const symbols = new Map<number, string>();
  for (const { offset, symbol, addend } of options.fixups ?? []) {
    symbols.set(offset, quoteSymbol(symbol) + (addend === 0 ? "" : `${addend > 0 ? "+" : ""}${addend}`));
  }
  const items = new Lister(isa, code, symbols, options.showEncoding ?? false).list();
  const text = items.map((item) => item.heading + item.print()).join("");
  const rest = code.subarray(code.length - (code.length % SLOT_BYTES));
  return rest.length === 0 ? text : `${text}\t.byte ${rest.join(", ")}\n`;
}

/** A control-flow instruction, a fetch, a group or a slot of data. */
export interface Item {
  readonly slot: number;
  readonly slots: number;
  /** The slot that it branches to, or where its clause starts. */
  readonly address: number | null;
  /** Empty unless a clause starts here. */
  heading: string;
  /** Whole lines. `label` is a name for `address`. */
  readonly print: (label?: string) => string;
}

/** Whether the chip lacks an operation of its generation. A group that has one is listed as data. */
type Lacks = (instruction: AluInstruction) => boolean;

/** Items that cover the whole slots of `code`. `symbols` has, by byte offset, the expressions that words hold. */
export function listProgram(
  isa: TeraScaleIsa,
  code: Uint8Array,
  symbols: ReadonlyMap<number, string>,
  lacks?: Lacks,
): Item[] {
  return new Lister(isa, code, symbols, false, lacks).list();
}

const ENCODING_COLUMN = 56;
const ALL_SLOTS = 31;

class Lister {
  private readonly decoder: Decoder;
  private readonly words: Int32Array;
  private readonly slotCount: number;
  /** By the address of a clause: the instruction that runs the most of it. */
  private readonly clauses = new Map<number, CfInstruction>();
  private readonly clauseStarts = new Set<number>();
  /** The clauses whose length the assembler would find by itself. */
  private readonly selfEvident = new Set<CfInstruction>();
  private readonly slots: Slots = emptySlots();

  constructor(
    private readonly isa: TeraScaleIsa,
    private readonly code: Uint8Array,
    private readonly symbols: ReadonlyMap<number, string>,
    private readonly showEncoding: boolean,
    private readonly lacks: Lacks = () => false,
  ) {
    this.decoder = decoderFor(isa);
    this.words = wordsOf(code);
    this.slotCount = this.words.length >> 1;
  }

  list(): Item[] {
    const items: Item[] = [];
    let slot = 0;
    for (let end = this.slotCount; slot < end; slot++) {
      const instruction =
        this.isZero(slot) || this.hasSymbol(slot, 1) ? null : this.decoder.controlFlow(this.words, 2 * slot);
      items.push(instruction === null ? this.data(slot) : this.controlFlow(instruction, slot));
      const kind = instruction && this.isa.cfRow(instruction).kind;
      if (instruction === null || (kind !== CfKind.Alu && kind !== CfKind.Fetch)) continue;
      const { address, count } = instruction;
      this.clauseStarts.add(address);
      if (address <= slot) continue;
      end = Math.min(end, address);
      if (count > (this.clauses.get(address)?.count ?? -1)) this.clauses.set(address, instruction);
    }
    while (slot < this.slotCount) {
      const clause = this.clauses.get(slot);
      const after = clause === undefined ? slot : this.listClause(clause, items);
      if (after === slot) items.push(this.data(slot));
      slot = Math.max(after, slot + 1);
    }
    return items;
  }

  private controlFlow(instruction: CfInstruction, slot: number): Item {
    const { kind } = this.isa.cfRow(instruction);
    const address = kind === CfKind.Alu || kind === CfKind.Fetch || kind === CfKind.Branch ? instruction.address : null;
    const print = (label?: string): string => {
      const counted = label === undefined || !this.selfEvident.has(instruction);
      return this.line(printCf(this.isa, instruction, label, counted), slot, 1);
    };
    return { slot, slots: 1, address, heading: "", print };
  }

  /** Lists a clause as far as it decodes, and returns the slot after that. */
  private listClause(clause: CfInstruction, items: Item[]): number {
    const { address, count } = clause;
    const alu = this.isa.cfRow(clause).kind === CfKind.Alu;
    const end = address + (count + 1) * (alu ? 1 : 2);
    let slot = address;
    // llc lets the count of a long clause wrap, so groups are also listed from the end of a clause up to the next one.
    let limit = Math.min(end, this.slotCount);
    if (alu) while (limit < this.slotCount && !this.clauseStarts.has(limit)) limit++;
    while (slot < limit && (slot < end || !this.isZero(slot))) {
      const item = alu ? this.group(slot, limit) : this.fetch(slot);
      if (item === null) break;
      if (slot === address) item.heading = `\t${alu ? "ALU" : "Fetch"} clause starting at ${address}:\n`;
      items.push(item);
      slot += item.slots;
    }
    let evident = slot === end && (alu || (address % 2 === 0 && count < this.isa.maxFetchesInClause));
    for (let inner = address + 1; inner < slot; inner++) evident &&= !this.clauseStarts.has(inner);
    if (evident) this.selfEvident.add(clause);
    return slot;
  }

  private fetch(slot: number): Item | null {
    const fetch = this.decoder.fetch(this.words, 2 * slot);
    if (fetch === null || this.hasSymbol(slot, 2)) return null;
    return fixedItem(slot, 2, this.line(`  ${printFetch(this.isa, fetch)}`, slot, 2));
  }

  private group(start: number, end: number): Item | null {
    const group = this.decoder.group(this.words, 2 * start, 2 * end);
    if (group === null || this.hasSymbol(start, group.instructions.length) || group.instructions.some(this.lacks))
      return null;
    const fault = assignSlots(this.isa, group.instructions, this.slots) || checkGroup(this.isa, this.slots, ALL_SLOTS);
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
    return fixedItem(start, group.slotCount, text);
  }

  private isZero(slot: number): boolean {
    return this.words[2 * slot] === 0 && this.words[2 * slot + 1] === 0;
  }

  private hasSymbol(start: number, slots: number): boolean {
    if (this.symbols.size === 0) return false;
    for (let at = 2 * start; at < 2 * (start + slots); at++) if (this.symbols.has(4 * at)) return true;
    return false;
  }

  private data(slot: number): Item {
    if (this.isZero(slot) && !this.hasSymbol(slot, 1)) return fixedItem(slot, 1, this.line("PAD", slot, 1));
    const word = (at: number): string => this.symbols.get(4 * at) ?? `0x${hex(this.words[at] >>> 0, 8)}`;
    return fixedItem(slot, 1, `\t.long ${word(2 * slot)}, ${word(2 * slot + 1)}\n`);
  }

  private line(text: string, slot: number, slots: number): string {
    if (!this.showEncoding) return `\t${text}\n`;
    const bytes = this.code.subarray(SLOT_BYTES * slot, SLOT_BYTES * (slot + slots));
    const encoding = Array.from(bytes, (byte) => `0x${hex(byte, 2)}`).join(",");
    return `\t${text.padEnd(ENCODING_COLUMN)} ; encoding: [${encoding}]\n`;
  }
}

function fixedItem(slot: number, slots: number, text: string): Item {
  return { slot, slots, address: null, heading: "", print: () => text };
}

function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, "0");
}
