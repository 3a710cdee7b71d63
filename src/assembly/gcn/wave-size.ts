/**
 * On RDNA the text of an instruction depends on the wave's size, which only a kernel's descriptor or header records. A
 * file whose kernels all say 64 is read and written as for `+wavefrontsize64`, unless the target asks for a size itself.
 */
import { DESCRIPTOR_FIELDS, DESCRIPTOR_SIZE } from "../../object/descriptor.ts";
import { readField } from "../../object/fields.ts";
import { type ObjectFile, SymbolType } from "../../object/object-file.ts";
import { isRdna } from "../../target/chips.ts";
import { type Target, withWaveMode } from "../../target/target.ts";

function settle(target: Target, areWave32: () => boolean[]): Target {
  const asked = target.switches.has("wavefrontsize32") || target.switches.has("wavefrontsize64");
  const kernels = isRdna(target.generation) && !asked ? areWave32() : [];
  return kernels.length > 0 && !kernels.includes(true) ? withWaveMode(target, 64, target.wgpMode) : target;
}

export function targetOfListing(target: Target, text: string): Target {
  const setting = /^[ \t]*(?:\.amdhsa_wavefront_size32|enable_wavefront_size32[ \t]*=)[ \t]*(\w+)/gm;
  return settle(target, () => [...text.matchAll(setting)].map((match) => match[1] !== "0"));
}

export function targetOfObject(target: Target, { symbols, sections }: ObjectFile): Target {
  return settle(target, () =>
    symbols
      .filter(({ name, type, section }) => section >= 0 && (type === SymbolType.HsaKernel || name.endsWith(".kd")))
      .map(({ section, value }) => sections[section].bytes.subarray(value, value + DESCRIPTOR_SIZE))
      .map((bytes) => readField(bytes, DESCRIPTOR_FIELDS.wavefront_size32) !== 0),
  );
}
