/** Writes the assigned registers and channels into the instructions that bundling made. */
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { RatOp } from "../../isa/terascale/memory-ops.ts";
import { Pick, WriteType } from "../../isa/terascale/program.ts";
import { gprIndexOf, isGpr, Select, type Source, SourceBit } from "../../isa/terascale/source.ts";
import {
  CHANNELS,
  FIRST_VIRTUAL,
  Kind,
  type MachineFunction,
  type Node,
  type Operand,
  OperandKind,
  rootOf,
} from "./machine.ts";

/** All of a source but its register. */
const CHANNEL_AND_MODIFIERS = (3 << 10) | SourceBit.Negate | SourceBit.Absolute;
const ALL_MASKED = 0o7777;

export function writeRegisters(fn: MachineFunction): void {
  const physical = (source: Source): Source => {
    if (!isGpr(source) || gprIndexOf(source) < FIRST_VIRTUAL) return source;
    return (source & CHANNEL_AND_MODIFIERS) | fn.variables[gprIndexOf(source) - FIRST_VIRTUAL].register;
  };
  for (const { nodes, code } of fn.blocks) {
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      if (node.slots !== null) writeResults(node);
      else if (node.kind === Kind.Fetch) writeFetch(node);
      else if (node.kind === Kind.Control) writeControl(node);
      else if (node.kind === Kind.Import) writeImport(node);
    }
    for (const { groups } of code) {
      if (groups === null) continue;
      for (let g = 0; g < groups.length; g++) {
        const { instructions } = groups[g];
        for (let i = 0; i < instructions.length; i++) {
          const instruction = instructions[i];
          instruction.src0 = physical(instruction.src0);
          instruction.src1 = physical(instruction.src1);
          instruction.src2 = physical(instruction.src2);
        }
      }
    }
  }
}

function writeResults({ results, unread, slots, slot }: Node): void {
  for (let i = 0; i < results.length; i++) {
    if (((unread >> i) & 1) === 1) continue;
    const instruction = slots![slot + i]!;
    instruction.write = true;
    instruction.dstGpr = results[i].register;
  }
}

/** Of the words that share a register. */
function registerOf(words: readonly Operand[]): number {
  return Math.max(0, words.find(({ variable }) => variable !== null)?.variable!.register ?? 0);
}

function swizzleOf(words: readonly Operand[], whenUndefined: Pick): number {
  let picks = 0;
  words.forEach(({ variable, kind, value }, i) => {
    const constant =
      kind === OperandKind.Undefined ? whenUndefined : value === (Select.One as number) ? Pick.One : Pick.Zero;
    picks |= (variable === null ? constant : variable.channel) << (3 * i);
  });
  return picks;
}

function writeFetch({ fetch, sources, results, unread, spilled }: Node): void {
  fetch!.srcGpr = registerOf(sources);
  fetch!.srcSwizzle = swizzleOf(sources, Pick.Zero);
  fetch!.dstSwizzle = ALL_MASKED;
  results.forEach(({ register, channel }, i) => {
    if (((unread >> i) & 1) === 1) return;
    const element = spilled === null ? i : Math.max(0, rootOf(spilled).channel);
    fetch!.dstGpr = register;
    fetch!.dstSwizzle ^= (Pick.Masked ^ element) << (3 * channel);
  });
}

function writeImport({ cf, results, sources }: Node): void {
  cf!.gpr = results[0].register;
  cf!.indexGpr = registerOf(sources);
}

function writeControl(node: Node): void {
  const cf = node.cf!;
  const { sources } = node;
  if (cf.op === CfOp.EXPORT || cf.op === CfOp.EXPORT_DONE) {
    cf.gpr = registerOf(sources);
    cf.swizzle = swizzleOf(sources, Pick.Masked);
    return;
  }
  // A typed store has four coordinates for an index.
  const indexWords =
    (cf.type & WriteType.Indexed) === 0 ? 0 : cf.ratOp === (RatOp.STORE_TYPED as number) ? CHANNELS : 1;
  cf.gpr = registerOf(sources.slice(0, sources.length - indexWords));
  cf.indexGpr = registerOf(sources.slice(sources.length - indexWords));
  if (node.spilled !== null) cf.channelMask = 1 << sources[0].variable!.channel;
}
