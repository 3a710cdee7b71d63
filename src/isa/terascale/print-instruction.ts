/**
 * One instruction as text, spelt as llc spells it where llc has it. Nothing is lost: a field that the operands do not
 * show follows them as `NAME:value`, unless it has the value that the mnemonic implies.
 */
import { Generation } from "../../target/chips.ts";
import { AluOp } from "./alu-op.ts";
import { AluFlag } from "./alu-table.ts";
import { rawFormatOf } from "./build.ts";
import { CfKind, CfOp } from "./cf-table.ts";
import { FetchKind, FetchOp } from "./fetch-table.ts";
import type { Format, NumericKey } from "./formats.ts";
import type { TeraScaleIsa } from "./isa.ts";
import { RatOp } from "./memory-ops.ts";
import {
  type AluInstruction,
  type CfInstruction,
  type FetchInstruction,
  FetchType,
  IndexMode,
  KCacheMode,
  NumberFormat,
  pickOf,
  PredicateSelect,
  WriteType,
} from "./program.ts";
import { Channel, channelOf, CONSTANT_FILE, GPR_COUNT, Select, selectOf, type Source, SourceBit } from "./source.ts";
import {
  BANK_SWIZZLE_NAMES,
  CHANNEL_LETTERS,
  EXEC_MASK_OP_NAMES,
  INDEX_NAMES,
  isSignedModifier,
  OUTPUT_MODIFIER_NAMES,
  PICK_LETTERS,
  plainCf,
  plainFetch,
  PREDICATE_NAMES,
  RELATIVE_NAMES,
  sourcePickCount,
  specialSourceName,
  valueNames,
  VERTEX_READ_SIZES,
} from "./syntax.ts";

export function printAlu(isa: TeraScaleIsa, instruction: AluInstruction, last: boolean): string {
  const row = isa.aluRow(instruction.op);
  const share = instruction.op === AluOp.LDS_IDX_OP ? isa.share[instruction.ldsOp] : null;
  const sources = isa.sourceCount(instruction);
  const execMaskOp = isa.generation === Generation.Cayman && instruction.updateExecMask;
  const operands: string[] = [];
  let modifiers = "";

  if (share !== null) {
    if (share.results > 0) operands.push("OQAP");
    if (instruction.dstChannel !== Channel.X) modifiers += ` SLOT:${CHANNEL_LETTERS[instruction.dstChannel]}`;
    if (instruction.ldsOffset !== 0) modifiers += ` OFFSET:${instruction.ldsOffset}`;
  } else {
    const scale = execMaskOp ? "" : OUTPUT_MODIFIER_NAMES[instruction.outputModifier];
    const destination = printDestination(instruction, row.flags) + (scale && ` ${scale}`);
    // A bare GROUP_BARRIER is llc's, which ends its group.
    const bare = sources === 0 && destination === "T0.X (MASKED)" && (last || row.op !== AluOp.GROUP_BARRIER);
    if (!bare) operands.push(destination);
  }
  for (let index = 0; index < 3; index++) {
    const operand = instruction.source(index);
    if (index < sources) operands.push(printSource(isa, operand, instruction.indexMode));
    else if (operand !== 0) modifiers += ` SRC${index}:${printSource(isa, operand, instruction.indexMode)}`;
  }

  let text = operands.join(", ");
  const { indexMode, predicate, bankSwizzle, outputModifier } = instruction;
  if (indexMode !== IndexMode.ArX && !text.includes(" + ")) modifiers += ` INDEX:${INDEX_NAMES[indexMode]}`;
  if (execMaskOp && outputModifier !== 0) modifiers += ` EXEC:${EXEC_MASK_OP_NAMES[outputModifier]}`;
  if (instruction.fogMerge) modifiers += " FOG_MERGE";
  if (predicate !== PredicateSelect.Off) modifiers += ` ${PREDICATE_NAMES[predicate]}`;
  if (bankSwizzle !== 0) modifiers += ` BS:${BANK_SWIZZLE_NAMES[bankSwizzle]}`;
  if (text !== "" && modifiers !== "") text += ",";
  if (row.op === AluOp.GROUP_BARRIER && text + modifiers === "" && !instruction.clamp) return row.names[0];
  const name = share === null ? row.names[0] : `LDS_${share.names[0]}`;
  return `${name}${instruction.clamp ? "_SAT" : ""} ${last ? "*" : " "} ${text}${modifiers}`.trimEnd();
}

function printDestination(instruction: AluInstruction, flags: number): string {
  const { dstGpr, dstChannel, dstRelative, write } = instruction;
  let name = `T${dstRelative ? `(${dstGpr} + ${INDEX_NAMES[instruction.indexMode]})` : dstGpr}.${CHANNEL_LETTERS[dstChannel]}`;
  if (!write && name === "T0.X") {
    if ((flags & AluFlag.Predicate) !== 0) name = "PredicateBit";
    else if ((flags & AluFlag.Address) !== 0) name = "AR.x";
  }
  const updates = (instruction.updateExecMask ? "ExecMask," : "") + (instruction.updatePredicate ? "Pred," : "");
  return updates + name + (write ? "" : " (MASKED)") + (dstRelative ? "+" : "");
}

function printSource(isa: TeraScaleIsa, operand: Source, indexMode: IndexMode): string {
  const relative = (operand & SourceBit.Relative) !== 0;
  let text = printSelected(isa, selectOf(operand), channelOf(operand), relative ? ` + ${INDEX_NAMES[indexMode]}` : "");
  if ((operand & SourceBit.Absolute) !== 0) text = `|${text}|`;
  // A bare -1 is the inline constant, which is not the integer 1 with its sign bit flipped.
  if ((operand & SourceBit.Negate) !== 0) text = text === "1" || text === "-1" ? `-(${text})` : `-${text}`;
  return relative ? `${text}+` : text;
}

function printSelected(isa: TeraScaleIsa, select: number, channel: Channel, index: string): string {
  const suffix = `.${CHANNEL_LETTERS[channel]}`;
  if (select < GPR_COUNT) return index === "" ? `T${select}${suffix}` : `T(${select}${index})${suffix}`;
  if (select < Select.KCache1 + 32) return `KC${(select - Select.KCache0) >> 5}[${select & 31}${index}]${suffix}`;
  if (select >= CONSTANT_FILE) {
    if (isa.generation < Generation.Evergreen) return `C[${select - CONSTANT_FILE}${index}]${suffix}`;
    if (select < Select.KCacheEnd) return `KC${2 + ((select - Select.KCache2) >> 5)}[${select & 31}${index}]${suffix}`;
    if (select >= Select.Parameter) return `Param[${select - Select.Parameter}${index}]${suffix}`;
  }
  const name = specialSourceName(isa, select);
  const numeric = select >= Select.Zero && select <= Select.Half;
  if (name === null || (numeric && channel !== Channel.X)) return `SRC[${select}${index}]${suffix}`;
  if (select === Select.Literal) return name + suffix.toLowerCase();
  return select === Select.PreviousVector || channel !== Channel.X ? name + suffix : name;
}

/** As llc does: the integer, then the same bits as a float. */
export function printLiteral(bits: number): string {
  const value = new Float32Array(Int32Array.of(bits).buffer)[0];
  const magnitude = Number.isFinite(value)
    ? Math.abs(value)
        .toExponential(6)
        .replace(/e([+-])(\d)$/, "e$10$2")
    : Number.isNaN(value)
      ? "nan"
      : "INF";
  return `${bits}(${bits < 0 && magnitude !== "nan" ? "-" : ""}${magnitude})`;
}

/** `label` stands for the address. Without `counted`, a clause's count is left for the assembler to find. */
export function printCf(
  isa: TeraScaleIsa,
  instruction: CfInstruction,
  label?: string,
  counted: boolean = true,
): string {
  const target = `@${label ?? instruction.address}`;
  const row = isa.cfRow(instruction);
  const { op, count, indexGpr } = instruction;
  const implied = plainCf(row);
  let text = row.names[0];
  let shown: NumericKey<CfInstruction>[] = [];
  switch (row.kind) {
    case CfKind.Plain:
      if (op === CfOp.NOP && instruction.endOfProgram === 1) {
        text = "CF_END";
        shown = ["endOfProgram"];
      }
      break;
    case CfKind.Branch:
      text += ` ${target}`;
      shown = ["address"];
      if (op === CfOp.JUMP || op === CfOp.PUSH || op === CfOp.ELSE || op === CfOp.POP) implied.popCount = -1;
      break;
    case CfKind.Fetch:
      text += counted ? ` ${count} ${target}` : ` ${target}`;
      shown = ["count", "address"];
      break;
    case CfKind.Alu:
    case CfKind.AluExtension: {
      const first = row.kind === CfKind.Alu ? 0 : 2;
      if (row.kind === CfKind.Alu) text += counted ? ` ${count}, ${target},` : ` ${target},`;
      text += ` KC${first}[${printLock(instruction.bank0, instruction.mode0, instruction.line0)}],`;
      text += ` KC${first + 1}[${printLock(instruction.bank1, instruction.mode1, instruction.line1)}]`;
      shown = ["count", "address"];
      if (instruction.mode0 !== 0) shown.push("bank0", "mode0", "line0");
      if (instruction.mode1 !== 0) shown.push("bank1", "mode1", "line1");
      break;
    }
    case CfKind.WaveSync:
      implied.syncOp = -1;
      break;
    case CfKind.Export:
      text += ` ${printRegister(instruction.gpr, instruction.gprRelative)}.${printPicks(instruction.swizzle, 4)}`;
      shown = ["gpr", "gprRelative", "swizzle"];
      implied.type = implied.arrayBase = -1;
      break;
    case CfKind.Memory:
      text += ` ${printRegister(instruction.gpr, instruction.gprRelative)}.${printMask(instruction.channelMask)}`;
      shown = ["gpr", "gprRelative", "channelMask"];
      if ((instruction.type & WriteType.Indexed) !== 0) {
        text += `, T${indexGpr}.X`;
        shown.push("indexGpr");
        implied.type = WriteType.Indexed;
      }
      break;
    case CfKind.Rat:
      shown = ["ratOp", "resource", "gpr", "gprRelative", "indexGpr"];
      text += ` ${printRatOperands(isa, instruction, shown)}`;
      break;
  }
  const names = (label: string): readonly string[] => valueNames(label, row, true);
  return text + printModifiers(isa.cfFormats[row.kind], instruction, implied, shown, names);
}

function printRatOperands(isa: TeraScaleIsa, instruction: CfInstruction, shown: NumericKey<CfInstruction>[]): string {
  const ratOp: RatOp = instruction.ratOp;
  const typed = ratOp === RatOp.STORE_TYPED;
  let text = isa.rat[ratOp]?.[0] ?? "";
  if (typed || instruction.resource !== 0) text += ` RAT(${instruction.resource})`;
  text += ` ${printRegister(instruction.gpr, instruction.gprRelative)}`;
  if (ratOp === RatOp.MSKOR) {
    // llc names the two channels that matter, but enables all four.
    text += ".XW";
  } else {
    if (instruction.channelMask !== 15 || ratOp === RatOp.STORE_RAW) text += `.${printMask(instruction.channelMask)}`;
    shown.push("channelMask");
  }
  text += `, T${instruction.indexGpr}${typed ? "" : ".X"}`;
  if (ratOp !== RatOp.STORE_RAW) return text;
  shown.push("endOfProgram");
  return `${text}, ${instruction.endOfProgram}`;
}

function printLock(bank: number, mode: KCacheMode, line: number): string {
  if (mode === KCacheMode.None) return "";
  const end = 16 * line + (mode === KCacheMode.OneLine ? 16 : 32);
  return `CB${bank}:${16 * line}-${end}${mode === KCacheMode.LoopIndexed ? " + AL" : ""}`;
}

export function printFetch(isa: TeraScaleIsa, fetch: FetchInstruction): string {
  const row = isa.fetchRow(fetch);
  const { kind } = row;
  const isRead =
    row.op === FetchOp.VTX_FETCH &&
    fetch.fetchType === (FetchType.NoIndexOffset as number) &&
    fetch.numberFormat === (NumberFormat.Integer as number);
  const readBytes = (isRead && VERTEX_READ_SIZES.find((bytes) => rawFormatOf(bytes) === fetch.dataFormat)) || 0;
  const implied = plainFetch(isa, row, readBytes);
  const shown: NumericKey<FetchInstruction>[] = ["dstGpr", "dstRelative", "dstSwizzle", "semantic"];
  shown.push("srcGpr", "srcRelative", "srcSwizzle");

  let name = readBytes === 0 ? row.names[0] : `VTX_READ_${8 * readBytes}`;
  if (row.op === FetchOp.GDS) {
    name = `GDS_${isa.share[fetch.shareOp]?.names.at(-1)}`;
    shown.push("shareOp");
  }
  const operands: string[] = [];
  const to = kind === FetchKind.Semantic ? `SEM${fetch.semantic}` : printRegister(fetch.dstGpr, fetch.dstRelative);
  const picks = printPicks(fetch.dstSwizzle, 4);
  if (kind === FetchKind.ShareRead) operands.push(to);
  else if (kind === FetchKind.Texture) operands.push(`${to}.${picks}`);
  else if (kind !== FetchKind.ShareWrite) operands.push(`${to}.${picks.replace(/(?<=.)_+$/, "")}`);
  operands.push(
    `${printRegister(fetch.srcGpr, fetch.srcRelative)}.${printPicks(fetch.srcSwizzle, sourcePickCount(kind))}`,
  );
  if (kind === FetchKind.Vertex || kind === FetchKind.Semantic) {
    operands.push(`${fetch.offset}`, `#${fetch.resource}`);
    shown.push("offset", "resource");
  } else if (kind === FetchKind.Texture) {
    implied.resource = implied.sampler = implied.coordinateTypes = -1;
  }
  const names = (label: string): readonly string[] => valueNames(label, row, false);
  return `${name} ${operands.join(", ")}${printModifiers(isa.fetchFormats[kind], fetch, implied, shown, names)}`;
}

function printRegister(index: number, relative: number): string {
  return relative === 0 ? `T${index}` : `T(${index} + ${RELATIVE_NAMES[relative]})`;
}

function printPicks(picks: number, count: number): string {
  let text = "";
  for (let channel = 0; channel < count; channel++) text += PICK_LETTERS[pickOf(picks, channel)];
  return text;
}

function printMask(mask: number): string {
  let text = "";
  for (let channel = 0; channel < 4; channel++) if (((mask >> channel) & 1) === 1) text += CHANNEL_LETTERS[channel];
  return text || "_";
}

/** A field that is -1 in `implied` is always printed. */
function printModifiers<T extends Record<NumericKey<T>, number>>(
  format: Format<T>,
  instruction: T,
  implied: T,
  shown: readonly NumericKey<T>[],
  names: (label: string) => readonly string[],
): string {
  let text = "";
  for (const { key, label, mask } of format.fields) {
    const value: number = instruction[key];
    if (value === implied[key] || shown.includes(key)) continue;
    const signed = isSignedModifier(label) && value > mask >> 1 ? value - mask - 1 : value;
    const number = mask > 0xffffff ? `0x${value.toString(16)}` : signed;
    text += mask === 1 && value === 1 ? ` ${label}` : ` ${label}:${names(label).at(value) || number}`;
  }
  return text;
}
