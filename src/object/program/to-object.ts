/** Turns a program into a relocatable object: the same one that an assembler makes of its listing. Linear. */
import { inputError } from "../../support/diagnostics.ts";
import { alignUp } from "../../support/numbers.ts";
import { Family } from "../../target/chips.ts";
import { elfIdentity } from "../../target/elf-identity.ts";
import type {
  Fixup,
  Program,
  ProgramAlias,
  ProgramData,
  ProgramFunction,
  ProgramSymbol,
} from "../../target/program.ts";
import { Abi, type Target, targetId } from "../../target/target.ts";
import { packWords, viewOf } from "../bytes.ts";
import { CONFIG_SECTION, configWords } from "../config.ts";
import { DESCRIPTOR_ALIGN, DESCRIPTOR_SIZE, encodeDescriptor, ENTRY_OFFSET } from "../descriptor.ts";
import { arraySectionType } from "../function-arrays.ts";
import { encodeKernelCode } from "../kernel-code.ts";
import { encodeIsaNote, encodeMetadataNote, NOTE_SECTION } from "../notes.ts";
import {
  Binding,
  makeSection,
  NoSection,
  type ObjectFile,
  type ObjectSymbol,
  RelocationType,
  type Section,
  SectionFlag,
  SectionType,
  SymbolType,
  Visibility,
} from "../object-file.ts";
import { usesGot } from "../relocate.ts";
import { allocateContents } from "../write-elf.ts";
import { metadataOf } from "./metadata.ts";
import { palMetadataOf } from "./pal-metadata.ts";
import {
  CODE_END,
  CODE_PADDING,
  codeEndPadding,
  dataSection,
  functionAlign,
  hasConfig,
  hasKernelCode,
  RELOCATION_TYPES,
} from "./placement.ts";
import { configOf, entryDescriptor, kernelCodeOf } from "./setup.ts";

export function programToObject(program: Program): ObjectFile {
  const { target } = program;
  const builder = new ObjectBuilder(target);
  builder.section(".text");
  for (const fn of program.functions) builder.addFunction(fn);
  if (program.functions.length > 0) builder.endCode();
  for (const data of program.data) builder.addData(data);
  for (const alias of program.aliases ?? []) builder.addAlias(alias);
  for (const external of program.externals) builder.define(external, NoSection.Undefined, 0, 0, SymbolType.None);
  if (target.family === Family.Gcn) {
    const note = target.abi === Abi.Hsa ? encodeMetadataNote(metadataOf(program)) : encodeIsaNote(targetId(target));
    builder.section(NOTE_SECTION).append(note, 4);
  }
  if (target.abi === Abi.Pal) builder.section(NOTE_SECTION).append(encodeMetadataNote(palMetadataOf(program)), 4);
  return builder.finish();
}

class SectionBuilder {
  private readonly parts: { readonly offset: number; readonly bytes: Uint8Array }[] = [];
  readonly references: { offset: number; type: RelocationType; symbol: string; addend: number }[] = [];

  constructor(
    readonly index: number,
    readonly section: Section,
  ) {}

  /** Returns the offset. */
  reserve(size: number, align: number): number {
    const { section } = this;
    const offset = alignUp(section.size, align);
    section.align = Math.max(section.align, align);
    section.size = offset + size;
    return offset;
  }

  append(bytes: Uint8Array, align: number, size: number = bytes.length): number {
    const offset = this.reserve(size, align);
    this.parts.push({ offset, bytes });
    return offset;
  }

  addFixups(fixups: readonly Fixup[], start: number): void {
    for (const { offset, kind, symbol, addend } of fixups) {
      this.references.push({ offset: start + offset, type: RELOCATION_TYPES[kind], symbol, addend });
    }
  }

  /** `padding` is the word that goes between the parts. */
  fill(padding: number): void {
    const { section } = this;
    if (section.type === SectionType.Nobits) return;
    section.bytes = allocateContents(section.size);
    const view = viewOf(section.bytes);
    let end = 0;
    for (const { offset, bytes } of this.parts) {
      if (padding !== 0) for (; end + 4 <= offset; end += 4) view.setUint32(end, padding, true);
      section.bytes.set(bytes, offset);
      end = offset + bytes.length;
    }
  }
}

class ObjectBuilder {
  private readonly sections = new Map<string, SectionBuilder>();
  private readonly symbols: ObjectSymbol[] = [];
  private readonly symbolIndex = new Map<string, number>();
  /** By section: the index of its own symbol, once it has one. */
  private readonly sectionSymbols: number[] = [];

  constructor(private readonly target: Target) {}

  section(name: string): SectionBuilder {
    let builder = this.sections.get(name);
    if (builder === undefined) {
      const type =
        name === ".bss"
          ? SectionType.Nobits
          : name === NOTE_SECTION
            ? SectionType.Note
            : (arraySectionType(name) ?? SectionType.Progbits);
      const section = makeSection(name, type, this.sectionFlags(name), name === ".text" ? 4 : 1, new Uint8Array(0));
      this.sections.set(name, (builder = new SectionBuilder(this.sections.size, section)));
    }
    return builder;
  }

  private sectionFlags(name: string): number {
    if (name === ".text") return SectionFlag.Alloc | SectionFlag.Execute;
    if (name === ".data" || name === ".bss" || arraySectionType(name) !== undefined)
      return SectionFlag.Alloc | SectionFlag.Write;
    return name === ".rodata" || this.target.abi === Abi.Hsa ? SectionFlag.Alloc : 0;
  }

  define(symbol: ProgramSymbol, section: number, value: number, size: number, type: SymbolType): number {
    const { name } = symbol;
    if (this.symbolIndex.has(name)) throw inputError(`the symbol '${name}' is defined twice`);
    const binding = { local: Binding.Local, global: Binding.Global, weak: Binding.Weak }[symbol.binding];
    const visibility = { default: Visibility.Default, hidden: Visibility.Hidden, protected: Visibility.Protected }[
      symbol.visibility
    ];
    this.symbolIndex.set(name, this.symbols.length);
    return this.symbols.push({ name, section, value, size, type, binding, visibility }) - 1;
  }

  addFunction(fn: ProgramFunction): void {
    const { target } = this;
    const { name, binding, kernel, resources } = fn;
    const text = this.section(".text");
    const start = text.reserve(0, functionAlign(fn, target));
    const headed = kernel !== null && hasKernelCode(fn, target);
    if (headed) text.append(encodeKernelCode(kernelCodeOf(kernel, resources, target)), 1);
    text.addFixups(fn.fixups, text.append(fn.code, 1));

    const described = kernel !== null && target.abi === Abi.Hsa;
    // The descriptor holds the distance to the code, so no other object may take the code's place.
    const visibility = described && fn.visibility === "default" ? "protected" : fn.visibility;
    const type = headed ? SymbolType.HsaKernel : SymbolType.Function;
    this.define({ name, binding, visibility }, text.index, start, text.section.size - start, type);
    if (described) {
      const rodata = this.section(".rodata");
      const at = rodata.append(encodeDescriptor(entryDescriptor(fn, target), target), DESCRIPTOR_ALIGN);
      const symbol = { name: `${name}.kd`, binding, visibility: fn.visibility };
      this.define(symbol, rodata.index, at, DESCRIPTOR_SIZE, SymbolType.Object);
      rodata.references.push({
        offset: at + ENTRY_OFFSET,
        type: RelocationType.Rel64,
        symbol: name,
        addend: ENTRY_OFFSET,
      });
    } else if (hasConfig(target)) {
      this.section(CONFIG_SECTION).append(packWords(configWords(configOf(fn, target))), 1);
    }
  }

  endCode(): void {
    const padding = codeEndPadding(this.target);
    if (padding === null) return;
    const { section } = this.section(".text");
    const words = (alignUp(section.size, padding.align) - section.size + padding.bytes) / 4;
    section.align = Math.max(section.align, padding.align);
    this.section(".text").append(packWords(Array.from({ length: words }, () => CODE_END)), 4);
  }

  addData(data: ProgramData): void {
    const { bytes, size, align } = data;
    const section = this.section(dataSection(data, this.target));
    const at = bytes === null ? section.reserve(size, align) : section.append(bytes, align, size);
    section.addFixups(data.fixups, at);
    this.define(data, section.index, at, size, SymbolType.Object);
  }

  addAlias(alias: ProgramAlias): void {
    const { section, value, size, type } = this.symbols[this.symbolIndex.get(alias.symbol)!];
    this.define(alias, section, value + alias.offset, size, type === SymbolType.Object ? type : SymbolType.Function);
  }

  finish(): ObjectFile {
    const sections = [...this.sections.values()].map((builder) => builder.section);
    for (const builder of this.sections.values()) {
      builder.fill(builder.section.name === ".text" && this.target.family === Family.Gcn ? CODE_PADDING : 0);
      for (const { offset, type, symbol: name, addend } of builder.references) {
        const index =
          this.symbolIndex.get(name) ??
          this.define({ name, binding: "global", visibility: "default" }, NoSection.Undefined, 0, 0, SymbolType.None);
        const { binding, section, value } = this.symbols[index];
        builder.section.relocations.push(
          binding === Binding.Local && !usesGot(type)
            ? { offset, type, symbol: this.sectionSymbol(section, sections[section].name), addend: addend + value }
            : { offset, type, symbol: index, addend },
        );
      }
    }
    return { ...elfIdentity(this.target), shared: false, sections, symbols: this.symbols };
  }

  /** Assemblers refer to a local symbol by way of its section. */
  private sectionSymbol(section: number, name: string): number {
    const type = SymbolType.Section;
    const symbol = { name, section, value: 0, size: 0, type, binding: Binding.Local, visibility: Visibility.Default };
    return (this.sectionSymbols[section] ??= this.symbols.push(symbol) - 1);
  }
}
