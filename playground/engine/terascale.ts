/** The bundles and the register pressure of TeraScale code, from its bytes. */
import { CfKind, CfOp } from "../../src/isa/terascale/cf-table.ts";
import { decoderFor, wordsOf } from "../../src/isa/terascale/decode.ts";
import { assignSlots, emptySlots } from "../../src/isa/terascale/group-rules.ts";
import { type TeraScaleIsa, teraScaleIsa } from "../../src/isa/terascale/isa.ts";
import { listProgram } from "../../src/isa/terascale/print.ts";
import { printAlu } from "../../src/isa/terascale/print-instruction.ts";
import {
  type AluGroup,
  type CfInstruction,
  type FetchInstruction,
  Pick,
  pickOf,
  TRANS_SLOT,
  WriteType,
} from "../../src/isa/terascale/program.ts";
import { channelOf, isGpr, selectOf } from "../../src/isa/terascale/source.ts";
import { sourcePickCount } from "../../src/isa/terascale/syntax.ts";
import { Generation } from "../../src/target/chips.ts";
import type { Target } from "../../src/target/target.ts";
import { bitsOf, countBits, occupiedAfter } from "./liveness.ts";
import type { Analysis, Bundle } from "./messages.ts";

const CHANNELS = [0, 1, 2, 3];

/** Each is four times a GPR's number, plus the channel. */
interface Use {
  readonly reads: readonly number[];
  readonly writes: readonly number[];
}

/** The listing starts at line `first` of the whole one. */
export function analyseTeraScale(
  { generation }: Target,
  code: Uint8Array,
  _lines: readonly string[],
  first: number,
): Analysis {
  const isa = teraScaleIsa(generation);
  const decoder = decoderFor(isa);
  const words = wordsOf(code);
  const lineAt = linesBySlot(isa, code, first);
  const steps: (Use & { readonly slot: number; readonly jump?: number })[] = [];
  const firstSteps: number[] = [];
  const bundles: Bundle[] = [];
  for (let at = 0; 2 * at < words.length; at++) {
    const instruction = decoder.controlFlow(words, 2 * at);
    if (instruction === null) break;
    const { kind } = isa.cfRow(instruction);
    const { address, count, op } = instruction;
    const jumps = kind === CfKind.Branch && op !== CfOp.POP && op !== CfOp.CALL_FS;
    firstSteps.push(steps.push({ slot: at, ...controlUse(kind, instruction), jump: jumps ? address : undefined }) - 1);
    for (let slot = address; kind === CfKind.Alu && slot <= address + count;) {
      const group = decoder.group(words, 2 * slot, words.length);
      if (group === null) break;
      steps.push({ slot, ...groupUse(isa, group) });
      const line = lineAt.get(slot) ?? first;
      bundles.push({ startsClause: slot === address, slots: slotsOf(isa, group, line) });
      slot += group.slotCount;
    }
    for (let slot = address; kind === CfKind.Fetch && slot <= address + 2 * count; slot += 2) {
      const fetch = decoder.fetch(words, 2 * slot);
      if (fetch !== null) steps.push({ slot, ...fetchUse(isa, fetch) });
    }
    if (instruction.endOfProgram === 1 || op === CfOp.END) break;
  }
  const flow = steps.map(({ reads, writes, jump }, index) => ({
    reads: bitsOf(reads),
    writes: bitsOf(writes),
    next: jump === undefined ? [index + 1] : [index + 1, firstSteps[jump] ?? -1],
  }));
  const pressure = occupiedAfter(flow).map((live, index) => ({
    line: lineAt.get(steps[index].slot) ?? first,
    vector: countBits(live),
    scalar: 0,
  }));
  return { pressure, bundles };
}

function linesBySlot(isa: TeraScaleIsa, code: Uint8Array, line: number): Map<number, number> {
  const lines = new Map<number, number>();
  for (const { slot, heading, print } of listProgram(isa, code, new Map())) {
    if (heading !== "") line++;
    lines.set(slot, line);
    line += print().split("\n").length - 1;
  }
  return lines;
}

/** The group is listed from `line` on, an instruction a line. */
function slotsOf(isa: TeraScaleIsa, { instructions }: AluGroup, line: number): Bundle["slots"] {
  const slots = emptySlots();
  assignSlots(isa, instructions, slots);
  return slots.slice(0, isa.generation === Generation.Cayman ? TRANS_SLOT : undefined).map((instruction) => {
    if (instruction === null) return null;
    const text = printAlu(isa, instruction, false).replace(/ +/g, " ");
    return { name: text.split(" ")[0], text, line: line + instructions.indexOf(instruction) };
  });
}

function groupUse(isa: TeraScaleIsa, { instructions }: AluGroup): Use {
  const sources = instructions.flatMap((each) =>
    [each.src0, each.src1, each.src2].slice(0, isa.aluRow(each.op).sources),
  );
  return {
    reads: sources.filter(isGpr).map((source) => 4 * selectOf(source) + channelOf(source)),
    writes: instructions.filter((each) => each.write).map((each) => 4 * each.dstGpr + each.dstChannel),
  };
}

function picked(gpr: number, swizzle: number, count: number): number[] {
  const picks = CHANNELS.slice(0, count).map((channel) => pickOf(swizzle, channel));
  return picks.filter((pick) => pick <= Pick.W).map((pick) => 4 * gpr + pick);
}

function fetchUse(isa: TeraScaleIsa, fetch: FetchInstruction): Use {
  const written = CHANNELS.filter((channel) => pickOf(fetch.dstSwizzle, channel) !== Pick.Masked);
  return {
    reads: picked(fetch.srcGpr, fetch.srcSwizzle, sourcePickCount(isa.fetchRow(fetch).kind)),
    writes: written.map((channel) => 4 * fetch.dstGpr + channel),
  };
}

function controlUse(kind: CfKind, { gpr, swizzle, channelMask, indexGpr, type }: CfInstruction): Use {
  if (kind === CfKind.Export) return { reads: picked(gpr, swizzle, 4), writes: [] };
  if (kind !== CfKind.Memory && kind !== CfKind.Rat) return { reads: [], writes: [] };
  const data = CHANNELS.filter((channel) => (channelMask >> channel) & 1).map((channel) => 4 * gpr + channel);
  return { reads: type & WriteType.Indexed ? [...data, 4 * indexGpr] : data, writes: [] };
}
