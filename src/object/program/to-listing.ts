/** Turns a program into assembly in LLVM's syntax, with the directives that make the same object again. */
import { isIdentifier, quoteSymbol } from "../../support/symbol-name.ts";
import { joinText } from "../../support/text.ts";
import { Family } from "../../target/chips.ts";
import type {
  Fixup,
  Program,
  ProgramAlias,
  ProgramData,
  ProgramFunction,
  ProgramSymbol,
} from "../../target/program.ts";
import { Abi, type Target, targetId } from "../../target/target.ts";
import { viewOf } from "../bytes.ts";
import { type Config, CONFIG_REGISTERS, CONFIG_SECTION, type ConfigRegister } from "../config.ts";
import { DESCRIPTOR_ALIGN, formatDescriptor } from "../descriptor.ts";
import { formatMetadata } from "../format-metadata.ts";
import { formatKernelCode } from "../kernel-code.ts";
import { metadataOf } from "./metadata.ts";
import { palMetadataOf } from "./pal-metadata.ts";
import { CODE_END, codeEndPadding, dataSection, functionAlign, hasConfig, hasKernelCode } from "./placement.ts";
import { reportFunction } from "./report.ts";
import { configOf, entryDescriptor, kernelCodeOf } from "./setup.ts";

const SECTION_DIRECTIVES: Readonly<Partial<Record<string, string>>> = {
  ".text": "\t.text\n",
  ".rodata": '\t.section\t.rodata,"a",@progbits\n',
  ".data": "\t.data\n",
  ".bss": '\t.section\t.bss,"aw",@nobits\n',
};

export function programToListing(program: Program, showEncoding: boolean): string {
  const { target } = program;
  const parts: string[] = [];
  if (target.abi === Abi.Hsa) {
    parts.push(`\t.amdgcn_target "${targetId(target)}"\n\t.amdhsa_code_object_version ${target.codeObjectVersion}\n`);
  }
  program.functions.forEach((fn, index) => parts.push(functionText(fn, index, target, showEncoding)));
  const padding = codeEndPadding(target);
  if (padding !== null && program.functions.length > 0) {
    const { align, bytes } = padding;
    parts.push(
      `\t.text\n\t.p2alignl\t${Math.log2(align)}, ${hex(CODE_END)}\n\t.fill\t${bytes / 4}, 4, ${hex(CODE_END)}\n`,
    );
  }
  for (const data of program.data) parts.push(dataText(data, target));
  const functionNames = new Set(program.functions.map(({ name }) => name));
  for (const alias of program.aliases ?? []) parts.push(aliasText(alias, functionNames.has(alias.symbol)));
  if (program.externals.length > 0) parts.push(program.externals.map(linkageText).join(""));
  if (target.abi === Abi.Hsa) parts.push(formatMetadata(metadataOf(program)));
  else if (target.family === Family.Gcn) parts.push(`\t.amd_amdgpu_isa "${targetId(target)}"\n`);
  if (target.abi === Abi.Pal) parts.push(formatMetadata(palMetadataOf(program), "amdgpu_pal_metadata"));
  return joinText(parts, "\n");
}

function linkageText({ name, binding, visibility }: ProgramSymbol): string {
  const symbol = quoteSymbol(name);
  const text = visibility === "default" ? "" : `\t.${visibility}\t${symbol}\n`;
  return binding === "local" ? text : `${text}\t.${binding === "weak" ? "weak" : "globl"}\t${symbol}\n`;
}

function aliasText(alias: ProgramAlias, isFunction: boolean): string {
  const name = quoteSymbol(alias.name);
  const type = isFunction ? "function" : "object";
  return `${linkageText(alias)}\t.type\t${name},@${type}\n\t.set\t${name}, ${quoteSymbol(alias.symbol)}${offsetText(alias.offset)}\n`;
}

function offsetText(offset: number): string {
  return offset === 0 ? "" : offset > 0 ? `+${offset}` : String(offset);
}

function functionText(fn: ProgramFunction, index: number, target: Target, showEncoding: boolean): string {
  const { kernel, resources } = fn;
  const symbol = quoteSymbol(fn.name);
  const headed = kernel !== null && hasKernelCode(fn, target);
  let text = hasConfig(target) ? configText(configOf(fn, target)) : "";
  text += `\t.text\n${linkageText(fn)}\t.p2align\t${Math.log2(functionAlign(fn, target))}\n\t.type\t${symbol},@function\n`;
  // LLVM's assembler takes no quoted name here.
  if (headed && isIdentifier(fn.name)) text += `\t.amdgpu_hsa_kernel ${fn.name}\n`;
  text += `${symbol}:\n`;
  if (headed) text += formatKernelCode(kernelCodeOf(kernel, resources, target));
  const body = fn.listing(showEncoding);
  text += body === "" || body.endsWith("\n") ? body : `${body}\n`;
  text += `.Lfunc_end${index}:\n\t.size\t${symbol}, .Lfunc_end${index}-${symbol}\n${summaryText(fn, target)}`;
  if (kernel === null || target.abi !== Abi.Hsa) return text;
  text += `${SECTION_DIRECTIVES[".rodata"]}\t.p2align\t${Math.log2(DESCRIPTOR_ALIGN)}, 0x0\n`;
  return text + formatDescriptor(symbol, entryDescriptor(fn, target), target);
}

function configText(config: Config): string {
  const lines = Object.entries(config).map(
    ([name, value]) => `\t.long\t${hex(CONFIG_REGISTERS[name as ConfigRegister])}, ${hex(value)} ; ${name}\n`,
  );
  return `\t.section\t${CONFIG_SECTION},"",@progbits\n${lines.join("")}`;
}

/** Under the names that llc uses, since scripts search for them. */
function summaryText(fn: ProgramFunction, target: Target): string {
  const report = reportFunction(fn, target);
  const lines = [`codeLenInByte = ${report.codeBytes}`];
  if (target.family === Family.Gcn) {
    lines.push(`TotalNumSgprs: ${report.scalarRegisters}`, `NumVgprs: ${report.vectorRegisters}`);
  } else {
    lines.push(`NumGprs: ${report.vectorRegisters}`, `SQ_PGM_RESOURCES:STACK_SIZE = ${report.stackEntries}`);
  }
  lines.push(`ScratchSize: ${report.scratchBytes}`, `LDSByteSize: ${report.ldsBytes}`);
  if (report.occupancy !== null) lines.push(`Occupancy: ${report.occupancy}`);
  return lines.map((line) => `; ${line}\n`).join("");
}

function dataText(data: ProgramData, target: Target): string {
  const symbol = quoteSymbol(data.name);
  const section = dataSection(data, target);
  // The name of an array of functions implies its type.
  let text = (SECTION_DIRECTIVES[section] ?? `\t.section\t${section},"aw"\n`) + linkageText(data);
  text += `\t.p2align\t${Math.log2(data.align)}, 0x0\n\t.type\t${symbol},@object\n${symbol}:\n`;
  let at = 0;
  for (const fixup of data.fixups.toSorted((a, b) => a.offset - b.offset)) {
    text += bytesText(data.bytes, at, fixup.offset) + fixupText(fixup);
    at = fixup.offset + (fixup.kind === "abs64" ? 8 : 4);
  }
  return `${text}${bytesText(data.bytes, at, data.size)}\t.size\t${symbol}, ${data.size}\n`;
}

function fixupText({ kind, symbol, addend }: Fixup): string {
  const modifier = kind.includes("_") ? `@${kind.replace("_", "@")}` : "";
  return `\t.${kind === "abs64" ? "quad" : "long"}\t${quoteSymbol(symbol)}${modifier}${offsetText(addend)}\n`;
}

const WORDS_PER_LINE = 8;

/** `bytes` may stop short of `end`: the rest is zeros. */
function bytesText(bytes: Uint8Array | null, start: number, end: number): string {
  let text = "";
  let at = start;
  if (bytes !== null) {
    const view = viewOf(bytes);
    const given = Math.min(end, bytes.length);
    let last = given;
    while (last > start && bytes[last - 1] === 0) last--;
    while (at < last && at + 4 <= given) {
      const words: string[] = [];
      for (; words.length < WORDS_PER_LINE && at < last && at + 4 <= given; at += 4) {
        words.push(`0x${view.getUint32(at, true).toString(16).padStart(8, "0")}`);
      }
      text += `\t.long\t${words.join(", ")}\n`;
    }
    if (at < last) text += `\t.byte\t${bytes.subarray(at, last).join(", ")}\n`;
    at = Math.max(at, last);
  }
  return at < end ? `${text}\t.zero\t${end - at}\n` : text;
}

function hex(value: number): string {
  return `0x${value.toString(16)}`;
}
