/** The directives of LLVM's AMDGPU target: kernel descriptors, kernel headers, metadata and the target id. */
import {
  defaultDescriptor,
  DESCRIPTOR_SIZE,
  descriptorField,
  descriptorFields,
  directiveOf,
  encodeDescriptor,
  ENTRY_OFFSET,
  findDescriptorField,
} from "../../object/descriptor.ts";
import { type Field, fitsField } from "../../object/fields.ts";
import {
  defaultKernelCode,
  encodeKernelCode,
  findKernelCodeField,
  KERNEL_CODE_FIELDS,
  KERNEL_CODE_SIZE,
} from "../../object/kernel-code.ts";
import { encodeIsaNote, encodeMetadataNote } from "../../object/notes.ts";
import { Binding, NoSection, RelocationType, SymbolType, Visibility } from "../../object/object-file.ts";
import { parseMetadata } from "../../object/parse-metadata.ts";
import type { ExpressionScanner } from "../../support/expression.ts";
import { didYouMean } from "../../support/suggest.ts";
import { isIdentifier } from "../../support/symbol-name.ts";
import { Abi, parseTargetId, resolveTarget, targetId } from "../../target/target.ts";
import { readAlignment } from "../data-directives.ts";
import type { Output } from "../family.ts";

const FIELD_PREFIX = ".amdhsa_";

export const GCN_DIRECTIVES: Readonly<
  Record<string, ((output: Output, scanner: ExpressionScanner) => void) | undefined>
> = {
  ".amdgcn_target": adoptTargetId,
  ".amd_amdgpu_isa"(output, scanner) {
    output.note(encodeIsaNote(adoptTargetId(output, scanner)));
  },
  ".amdhsa_code_object_version"(output, scanner) {
    output.target = { ...output.target, codeObjectVersion: scanner.integer("the code object version", 4, 6) };
  },
  ".amdhsa_kernel": kernelDescriptor,
  ".amd_kernel_code_t": kernelCode,
  ".amdgpu_hsa_kernel"(output, scanner) {
    output.symbols.named(scanner.name()).type = SymbolType.HsaKernel;
  },
  ".amdgpu_metadata"(output) {
    output.note(encodeMetadataNote(output.rawBlock(".end_amdgpu_metadata", parseMetadata)));
  },
  ".amdgpu_pal_metadata"(output) {
    output.note(encodeMetadataNote(output.rawBlock(".end_amdgpu_pal_metadata", parseMetadata)));
  },
  ".amdgpu_lds"(output, scanner) {
    const start = scanner.start();
    const symbol = output.symbols.named(scanner.name());
    if (symbol.isDefined) scanner.fail(`'${symbol.name}' is already defined`, start);
    scanner.expect(",");
    symbol.size = scanner.integer("the size", 0, output.target.features.maxLdsBytes);
    symbol.offset = scanner.accept(",") ? readAlignment(scanner) : 4;
    symbol.section = NoSection.Lds;
    symbol.type = SymbolType.Object;
    symbol.binding ??= Binding.Global;
  },
};

/** The id must be the target's, but it may settle XNACK and SRAM ECC where the target leaves them open. */
function adoptTargetId(output: Output, scanner: ExpressionScanner): string {
  const start = scanner.start();
  const id = scanner.quoted();
  const { target } = output;
  const named = resolveTarget(parseTargetId(id));
  const agree = (key: "xnack" | "sramEcc"): boolean =>
    [target[key], named[key]].includes("any") || target[key] === named[key];
  if (named.chip !== target.chip || named.abi !== target.abi || !agree("xnack") || !agree("sramEcc")) {
    scanner.fail(`the file is for ${id}, but is being assembled for ${targetId(target)}`, start);
  }
  const settled = (key: "xnack" | "sramEcc"): typeof target.xnack => (target[key] === "any" ? named[key] : target[key]);
  output.target = { ...target, xnack: settled("xnack"), sramEcc: settled("sramEcc") };
  return id;
}

/** Reads a value, which may depend on symbols further down, into `record[name]`. */
function readSetting<Name extends string>(
  output: Output,
  scanner: ExpressionScanner,
  record: Record<Name, number>,
  name: Name,
  field: Field | null,
): void {
  const at = scanner.start();
  const expression = scanner.expression();
  output.later(() => {
    const given = Number(output.symbols.number(expression, at));
    const value = name === "call_convention" && given === (given | 0) ? given >>> 0 : given;
    const most = field !== null ? 2 ** Math.min(field[2], 53) - 1 : name.startsWith("reserve_") ? 1 : 2 ** 16;
    if (field === null ? value < 0 || value > most : !fitsField(value, field))
      scanner.fail(`${name} must be from 0 to ${most}`, at);
    record[name] = value;
  });
}

function kernelDescriptor(output: Output, scanner: ExpressionScanner): void {
  const { section, symbols, target } = output;
  const descriptor = defaultDescriptor(target);
  const given = new Set<string>();
  const offset = section.size;
  const readField = (line: ExpressionScanner): void => {
    const word = line.word();
    const name = word.startsWith(FIELD_PREFIX)
      ? findDescriptorField(word.slice(FIELD_PREFIX.length), target)
      : undefined;
    if (name === undefined) {
      const known = descriptorFields(target).map((each) => FIELD_PREFIX + directiveOf(each, target));
      const hint = didYouMean(word, known);
      return line.fail(`'${word}' is not part of a kernel descriptor on ${target.chip.name}${hint}`, 0);
    }
    if (given.has(name)) line.fail(`${word} is given twice`, 0);
    given.add(name);
    readSetting(output, line, descriptor, name, descriptorField(name, target));
  };
  output.block(".end_amdhsa_kernel", readField, () => {
    const missing = ["next_free_vgpr", "next_free_sgpr"].find((name) => !given.has(name));
    if (missing !== undefined) scanner.fail(`the kernel descriptor needs ${FIELD_PREFIX}${missing}`, 0);
    output.later(() => section.setBytes(offset, encodeDescriptor(descriptor, target)));
  });

  const at = scanner.start();
  const kernel = symbols.named(scanner.name());
  if (target.abi !== Abi.Hsa) scanner.fail(".amdhsa_kernel is only for the triple amdgcn-amd-amdhsa", 0);
  const symbol = symbols.defineLabel(`${kernel.name}.kd`, at);
  symbol.type = SymbolType.Object;
  symbol.size = DESCRIPTOR_SIZE;
  section.grow(DESCRIPTOR_SIZE);
  output.later(() => {
    symbol.binding ??= kernel.binding;
    symbol.visibility = kernel.visibility;
    // The distance to the code must not depend on how the loader binds the name.
    kernel.visibility ||= Visibility.Protected;
    const entry = { section, offset: offset + ENTRY_OFFSET, width: 8, relative: true, at };
    output.linkage.relocate(entry, RelocationType.Rel64, kernel, ENTRY_OFFSET);
  });
}

function kernelCode(output: Output, scanner: ExpressionScanner): void {
  const { section } = output;
  const code = defaultKernelCode(output.target);
  const offset = section.grow(KERNEL_CODE_SIZE);
  // LLVM's `.amdgpu_hsa_kernel` takes no name in quotes, so for such a kernel the header alone says what it is.
  const label = output.symbols.lastLabel;
  if (label?.section === section.index && label.offset === offset && !isIdentifier(label.name))
    label.type = SymbolType.HsaKernel;
  const readField = (line: ExpressionScanner): void => {
    const word = line.word();
    const name =
      findKernelCodeField(word) ??
      line.fail(`'${word}' is not part of amd_kernel_code_t${didYouMean(word, Object.keys(code))}`, 0);
    line.expect("=");
    readSetting(output, line, code, name, KERNEL_CODE_FIELDS[name]);
  };
  output.block(".end_amd_kernel_code_t", readField, () =>
    output.later(() => section.setBytes(offset, encodeKernelCode(code))),
  );
  scanner.expectEnd();
}
