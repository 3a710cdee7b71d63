/** The machine IR as text, for `--dump-passes`, and a check of its invariants for `--verify`. */
import { SourceBit } from "../../isa/terascale/source.ts";
import { findLiveOut } from "./liveness.ts";
import {
  BANK_WORD_BITS,
  Entry,
  Kind,
  type MachineFunction,
  type Node,
  NONE,
  type Operand,
  OperandKind,
  type Variable,
} from "./machine.ts";

const ENTRY_NAMES = ["start", "then", "else", "join", "loop", "end of loop"];

export function printMachineFunction(fn: MachineFunction): string {
  const lines = [`@${fn.source.name}`];
  for (const { index, entry, leaves, nodes } of fn.blocks) {
    lines.push(`b${index}: ; ${ENTRY_NAMES[entry]}`);
    for (const node of nodes) {
      const results = node.results.length === 0 ? "" : `${node.results.map(printVariable).join(", ")} = `;
      lines.push(`  ${results}${nameOf(fn, node)} ${node.sources.map(printOperand).join(", ")}`.trimEnd());
    }
    if (leaves) lines.push("  break");
  }
  return `${lines.join("\n")}\n`;
}

function nameOf({ isa }: MachineFunction, { kind, op, fetch, cf, detail }: Node): string {
  if (fetch !== null) return isa.fetchRow(fetch).names[0];
  if (cf !== null) return isa.cfRow(cf).names[0];
  if (kind === Kind.Lds) return `LDS_${isa.share[detail]!.names[0]}`;
  if (kind === Kind.FrameRead || kind === Kind.FrameWrite)
    return `${kind === Kind.FrameRead ? "read" : "write"} frame[${detail}]`;
  return kind === Kind.Define
    ? "define"
    : kind === Kind.Keep
      ? "keep"
      : kind === Kind.Fence
        ? "fence"
        : isa.aluRow(op).names[0];
}

function printVariable({ id, register, channel }: Variable): string {
  return `%${id}${register === NONE ? "" : `:T${register}`}${channel === NONE ? "" : `.${"XYZW"[channel]}`}`;
}

function printOperand({ kind, variable, value, symbol, modifiers }: Operand): string {
  let text = "undef";
  if (variable !== null) text = printVariable(variable);
  else if (kind === OperandKind.Inline) text = `SRC[${value}]`;
  else if (kind === OperandKind.Literal) text = `0x${(value >>> 0).toString(16)}`;
  else if (kind === OperandKind.Symbol) text = `@${symbol}+${value}`;
  else if (kind === OperandKind.Constant) text = `CB${value >> BANK_WORD_BITS}[${value & ((1 << BANK_WORD_BITS) - 1)}]`;
  if ((modifiers & SourceBit.Absolute) !== 0) text = `|${text}|`;
  return (modifiers & SourceBit.Negate) === 0 ? text : `-${text}`;
}

/** Every read has a write on each path to it, a branch follows its predicate, and no pack has a channel twice. */
export function verifyMachineFunction(fn: MachineFunction): void {
  const written = new Set<Variable>();
  for (const { sources, results } of fn.blocks[0].nodes) {
    for (const { variable } of sources) {
      if (variable !== null && !written.has(variable)) throw new Error(`%${variable.id} is read before it is written`);
    }
    for (const result of results) written.add(result);
  }
  // The live sets are put back, so that checking changes nothing for later passes.
  const kept = fn.blocks.map((block) => block.liveOut.slice());
  findLiveOut(fn);
  const entering = fn.blocks[0].liveOut;
  fn.blocks.forEach((block, index) => (block.liveOut = kept[index]));
  const unwritten = entering.find((variable) => !written.has(variable));
  if (unwritten !== undefined) throw new Error(`%${unwritten.id} is not written on some path to a read`);
  for (const { index, entry, preds } of fn.blocks) {
    if (entry === Entry.Then && preds[0].nodes.at(-1)?.kind !== Kind.Predicate)
      throw new Error(`b${index} has no predicate`);
  }
  for (const { id, pack, channel, merged } of fn.variables) {
    if (
      merged === null &&
      channel !== NONE &&
      pack?.members.some((other) => other.id !== id && other.channel === channel)
    ) {
      throw new Error(`%${id} shares its channel with another of its pack`);
    }
  }
}
