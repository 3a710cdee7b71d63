/** The machine IR as text, for `--dump-passes`. */
import { SourceBit } from "../../isa/terascale/source.ts";
import { Kind, LDS_OFFSET_SHIFT, type MachineFunction, type Node, NONE } from "./machine.ts";
import { BANK_WORD_BITS, kindOf, type Operand, OperandKind, valueOf } from "./operand.ts";

const ENTRY_NAMES = ["start", "then", "else", "join", "loop", "end of loop"];

export function printMachineFunction(fn: MachineFunction): string {
  const lines = [`@${fn.source.name}`];
  for (const block of fn.blocks) {
    lines.push(`b${block.index}: ; ${ENTRY_NAMES[block.entry]}`);
    for (const node of block.nodes()) {
      const results = fn.resultsOf(node).map((result) => printOperand(fn, result));
      const sources = fn
        .sourcesOf(node)
        .map((each, i) => modified(printOperand(fn, each), fn.fields[node.sources + i]));
      const target = results.length === 0 ? "" : `${results.join(", ")} = `;
      lines.push(`  ${target}${nameOf(fn, node)} ${sources.join(", ")}`.trimEnd());
    }
    if (block.leaves) lines.push("  break");
  }
  return `${lines.join("\n")}\n`;
}

function nameOf({ isa }: MachineFunction, { kind, op, fetch, cf, detail }: Node): string {
  if (fetch !== null) return isa.fetchRow(fetch).names[0];
  if (cf !== null) return isa.cfRow(cf).names[0];
  if (kind === Kind.Lds) return `LDS_${isa.share[detail % (1 << LDS_OFFSET_SHIFT)]!.names[0]}`;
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

function printOperand(fn: MachineFunction, operand: Operand): string {
  const value = valueOf(operand);
  switch (kindOf(operand)) {
    case OperandKind.Variable: {
      const [register, channel] = [fn.registerOf?.[operand] ?? NONE, fn.channels[operand]];
      return `%${operand}${register === NONE ? "" : `:T${register}`}${channel === NONE ? "" : `.${"XYZW"[channel]}`}`;
    }
    case OperandKind.Inline:
      return `SRC[${value}]`;
    case OperandKind.Literal:
      return `0x${(fn.literals[value] >>> 0).toString(16)}`;
    case OperandKind.Symbol:
      return `@${fn.symbols[value].symbol}+${fn.symbols[value].addend}`;
    case OperandKind.Constant:
      return `CB${value >> BANK_WORD_BITS}[${value & ((1 << BANK_WORD_BITS) - 1)}]`;
    case OperandKind.Undefined:
      return "undef";
  }
}

function modified(text: string, field: number): string {
  const magnitude = (field & SourceBit.Absolute) === 0 ? text : `|${text}|`;
  return (field & SourceBit.Negate) === 0 ? magnitude : `-${magnitude}`;
}
