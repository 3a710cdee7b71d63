/**
 * Lays a program out and encodes it: the control flow, then the fetch clauses, since only they need 16-byte alignment,
 * then the ALU clauses. A node's group and slot give its address, so the nodes are encoded in their own order. Each
 * passes through one instruction object, which is used again.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { CfKind, CfOp } from "../../isa/terascale/cf-table.ts";
import { encodeAlu, encodeCf, encodeFetch } from "../../isa/terascale/encode.ts";
import { RatOp } from "../../isa/terascale/memory-ops.ts";
import {
  AluInstruction,
  CfInstruction,
  ExecMaskOp,
  Pick,
  SLOT_BYTES,
  TRANS_SLOT,
  WriteType,
} from "../../isa/terascale/program.ts";
import { channelOf, isGpr, Select, type Source } from "../../isa/terascale/source.ts";
import { NO_POSITION } from "../../support/diagnostics.ts";
import type { Fixup } from "../../target/program.ts";
import {
  CHANNELS,
  Kind,
  LDS_OFFSET_SHIFT,
  type MachineFunction,
  type Node,
  slotCountOf,
  type Statement,
  type SymbolAddress,
  Trait,
  UNREAD,
} from "./machine.ts";
import { inline, kindOf, OperandKind, UNDEFINED, valueOf } from "./operand.ts";
import { frameSource } from "./packer.ts";
import { writeLocks } from "./windows.ts";

const ALL_MASKED = 0o7777;
const FETCH_SLOTS = 2;

export class Encoder {
  readonly code: Uint8Array;
  /** The symbolic literals, whose bytes are zero. */
  readonly fixups: Fixup[];
  /** By slot: the origin of its node. */
  readonly origins: Int32Array;
  /** By offset. Several sources may read one. */
  private readonly symbolsAt = new Map<number, SymbolAddress>();
  private readonly words: Int32Array;
  private readonly registers: Int32Array;
  private readonly instruction = new AluInstruction(AluOp.NOP);
  private readonly clause = new CfInstruction(CfOp.ALU);
  private readonly branch = new CfInstruction(CfOp.NOP);

  constructor(
    private readonly fn: MachineFunction,
    private readonly program: readonly Statement[],
  ) {
    this.registers = fn.registerOf!;
    this.origins = new Int32Array(this.layOut()).fill(NO_POSITION);
    this.words = new Int32Array(2 * this.origins.length);
    this.code = new Uint8Array(this.words.buffer);
    this.encode();
    this.fixups = Array.from(this.symbolsAt, ([offset, address]): Fixup => ({ offset, kind: "abs32", ...address }));
    this.fixups.sort((a, b) => a.offset - b.offset);
  }

  /** Gives the program's size in slots. */
  private layOut(): number {
    const { program } = this;
    let next = program.length;
    for (let i = 0; i < program.length; i++) {
      const clause = program[i];
      if (clause.node?.kind !== Kind.Fetch) continue;
      clause.address = next + (next & 1);
      next = clause.address + FETCH_SLOTS * (clause.end - clause.start);
    }
    for (let i = 0; i < program.length; i++) {
      const clause = program[i];
      if (clause.size === 0) continue;
      clause.address = next;
      for (let time = clause.start; time < clause.end; time++) {
        const group = this.fn.groups[time]!;
        group.address = next;
        next += slotCountOf(group.slots) + ((group.literals + 1) >> 1);
      }
    }
    return next;
  }

  private encode(): void {
    const { blocks } = this.fn;
    for (let i = 0; i < this.program.length; i++) this.encodeStatement(this.program[i], i);
    for (let index = 0; index < blocks.length; index++) {
      for (let node = blocks[index].first; node !== null; node = node.next)
        if (node.slots !== 0) this.encodeSlots(node);
    }
  }

  private encodeStatement(statement: Statement, address: number): void {
    const { isa } = this.fn;
    const { node } = statement;
    let cf: CfInstruction;
    if (node !== null && node.cf !== null) {
      cf = node.cf;
      this.fillTransfer(node, cf);
      this.origins[address] = node.origin;
    } else {
      const isAlu = isa.cf[statement.op]!.kind === CfKind.Alu;
      cf = isAlu ? this.clause : this.branch;
      cf.op = statement.op;
      cf.address = statement.address;
      cf.popCount = statement.popCount;
      cf.count = isAlu ? statement.size - 1 : node === null ? 0 : statement.end - statement.start - 1;
      if (isAlu) writeLocks(statement, cf);
      else if (node !== null) this.encodeFetches(statement, node);
    }
    cf.endOfProgram = statement.endsProgram ? 1 : 0;
    encodeCf(isa, cf, this.words, 2 * address);
  }

  private encodeSlots(node: Node): void {
    const { fn, instruction } = this;
    const { kind, slots } = node;
    const group = fn.groups[node.time]!;
    const stride = kind === Kind.Wide ? fn.isa.aluRow(node.op).sources : 0;
    const literals = group.address + slotCountOf(group.slots);
    instruction.op = node.op;
    instruction.ldsOp = node.detail & ((1 << LDS_OFFSET_SHIFT) - 1);
    instruction.ldsOffset = node.detail >> LDS_OFFSET_SHIFT;
    instruction.clamp = (node.traits & Trait.Clamp) !== 0;
    instruction.updateExecMask = instruction.updatePredicate = kind === Kind.Predicate;
    instruction.outputModifier = (node.traits & Trait.Breaks) === 0 ? 0 : ExecMaskOp.Break;
    instruction.dstRelative = kind === Kind.FrameWrite && (node.traits & Trait.Relative) !== 0;
    for (let slot = 31 - Math.clz32(slots & -slots), at = node.sources; ((slots >> slot) & 1) === 1; slot++) {
      const end = stride === 0 ? node.end : at + stride;
      instruction.src0 = at < end ? this.sourceAt(at, literals) : kind === Kind.FrameRead ? frameSource(fn, node) : 0;
      instruction.src1 = at + 1 < end ? this.sourceAt(at + 1, literals) : 0;
      instruction.src2 = at + 2 < end ? this.sourceAt(at + 2, literals) : 0;
      instruction.bankSwizzle = (group.swizzles >> (3 * slot)) & 7;
      this.fillDestination(node, slot);
      const address = group.address + slotCountOf(group.slots & ((1 << slot) - 1));
      encodeAlu(fn.isa, instruction, address === literals - 1, this.words, 2 * address);
      this.origins[address] = node.origin;
      // The count of the lanes below has its two halves in neighbouring slots.
      if (node.op === AluOp.MBCNT_32LO_ACCUM_PREV_INT) instruction.op = AluOp.MBCNT_32HI_INT;
      at += stride;
    }
  }

  /** Also writes the source's literal, among those at the address `literals`. */
  private sourceAt(at: number, literals: number): Source {
    const { fn } = this;
    const operand = fn.operands[at];
    const field = fn.fields[at];
    if (operand > 0) return isGpr(field) ? field | this.registers[operand] : field;
    if (kindOf(operand) === OperandKind.Literal) {
      this.words[2 * literals + channelOf(field)] = fn.literals[valueOf(operand)];
    } else if (kindOf(operand) === OperandKind.Symbol) {
      this.symbolsAt.set(SLOT_BYTES * literals + 4 * channelOf(field), fn.symbols[valueOf(operand)]);
    }
    return field;
  }

  private fillDestination(node: Node, slot: number): void {
    const { fn, instruction } = this;
    const { operands, channels } = fn;
    instruction.write = node.kind === Kind.FrameWrite;
    instruction.dstGpr = instruction.write ? fn.frameBase + node.detail : 0;
    // With no result, the fifth slot may name any channel: all four of the others are taken.
    instruction.dstChannel = slot & 3;
    for (let at = node.results; at < node.sources; at++) {
      const channel = channels[operands[at]];
      if (channel !== slot && slot !== TRANS_SLOT) continue;
      instruction.dstChannel = channel;
      if (fn.fields[at] === UNREAD) continue;
      instruction.write = true;
      instruction.dstGpr = this.registers[operands[at]];
    }
  }

  /** Of the operands in a range, which share a register. */
  private registerOf(from: number, to: number): number {
    const { operands } = this.fn;
    for (let at = from; at < to; at++) if (operands[at] > 0) return Math.max(0, this.registers[operands[at]]);
    return 0;
  }

  private swizzleOf({ sources, end }: Node, whenUndefined: Pick): number {
    const { operands, channels } = this.fn;
    let picks = 0;
    for (let at = sources; at < end; at++) {
      const operand = operands[at];
      const constant = operand === UNDEFINED ? whenUndefined : operand === inline(Select.One) ? Pick.One : Pick.Zero;
      picks |= (operand > 0 ? channels[operand] : constant) << (3 * (at - sources));
    }
    return picks;
  }

  private encodeFetches({ start, end, address }: Statement, first: Node): void {
    const { isa, operands, fields, channels } = this.fn;
    for (let node = first, i = 0; i < end - start; i++, node = node.next!) {
      while (node.fetch === null) node = node.next!;
      const { fetch } = node;
      fetch.srcGpr = this.registerOf(node.sources, node.end);
      fetch.srcSwizzle = this.swizzleOf(node, Pick.Zero);
      fetch.dstSwizzle = ALL_MASKED;
      for (let at = node.results; at < node.sources; at++) {
        if (fields[at] === UNREAD) continue;
        const element = (node.traits & Trait.Spill) === 0 ? at - node.results : Math.max(0, channels[node.detail]);
        fetch.dstGpr = this.registers[operands[at]];
        fetch.dstSwizzle ^= (Pick.Masked ^ element) << (3 * channels[operands[at]]);
      }
      encodeFetch(isa, fetch, this.words, 2 * (address + FETCH_SLOTS * i));
      this.origins[address + FETCH_SLOTS * i] = node.origin;
    }
  }

  /** The registers of a write, an export or an import. */
  private fillTransfer(node: Node, cf: CfInstruction): void {
    const { results, sources, end } = node;
    if (node.kind === Kind.Import) {
      cf.gpr = this.registerOf(results, sources);
      cf.indexGpr = this.registerOf(sources, end);
    } else if (cf.op === CfOp.EXPORT || cf.op === CfOp.EXPORT_DONE) {
      cf.gpr = this.registerOf(sources, end);
      cf.swizzle = this.swizzleOf(node, Pick.Masked);
    } else {
      // A typed store has four coordinates for an index.
      const indexWords =
        (cf.type & WriteType.Indexed) === 0 ? 0 : cf.ratOp === (RatOp.STORE_TYPED as number) ? CHANNELS : 1;
      cf.gpr = this.registerOf(sources, end - indexWords);
      cf.indexGpr = this.registerOf(end - indexWords, end);
      if ((node.traits & Trait.Spill) !== 0) cf.channelMask = 1 << this.fn.channels[node.detail];
    }
  }
}
