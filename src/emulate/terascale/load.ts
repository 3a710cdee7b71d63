/**
 * Puts an object in device memory. Code reaches `.text` through a fetch buffer of its own, so a symbol there has its
 * offset for an address. Every other section is in global memory.
 */
import type { Region } from "../../launch/memory.ts";
import { LaunchFault } from "../../launch/launch.ts";
import type { Host } from "../../launch/run.ts";
import { CONFIG_FIELDS, CONFIG_SECTION, configField, readConfigs } from "../../object/config.ts";
import {
  NO_SYMBOL,
  NoSection,
  type ObjectFile,
  type ObjectSymbol,
  SectionFlag,
  SymbolType,
} from "../../object/object-file.ts";
import { applyRelocation } from "../../object/relocate.ts";
import { didYouMean } from "../../support/suggest.ts";
import type { Declared } from "./kernel.ts";

/** Each section's region, by section index; null where it is not loaded. */
export function loadSections(object: ObjectFile, host: Host): (Region | null)[] {
  const regions = object.sections.map(({ name, flags, size, bytes }) => {
    if ((flags & SectionFlag.Alloc) === 0) return null;
    const region = host.memory.allocate(name, size, { readOnly: (flags & SectionFlag.Write) === 0 });
    region.bytes.set(bytes);
    return region;
  });
  const addresses = object.symbols.map(({ name, section, value, size, type }) => {
    if (section === (NoSection.Absolute as number)) return value;
    const common = section === (NoSection.Common as number);
    const region = common ? host.memory.allocate(name, size) : (regions[section] ?? null);
    if (region === null) return NaN;
    const offset = common ? 0 : value;
    if (type === SymbolType.Object) host.defineGlobal(name, region.base + offset, size);
    return !common && (object.sections[section].flags & SectionFlag.Execute) !== 0 ? offset : region.base + offset;
  });
  regions.forEach((region, index) => {
    if (region === null) return;
    for (const { offset, type, symbol, addend } of object.sections[index].relocations) {
      const address = symbol === NO_SYMBOL ? 0 : addresses[symbol];
      if (Number.isNaN(address)) throw new LaunchFault(`undefined symbol '${object.symbols[symbol].name}'`);
      applyRelocation(region.view, offset, type, address + addend, region.base + offset);
    }
  });
  return regions;
}

/** A kernel's symbol, and what its group of `.AMDGPU.config` declares. */
export function findKernel(object: ObjectFile, name: string): { symbol: ObjectSymbol; declared: Declared } {
  const functions = object.symbols.filter((each) => each.type === SymbolType.Function && each.section >= 0);
  const symbol = functions.find((each) => each.name === name);
  if (symbol === undefined) {
    throw new LaunchFault(
      `there is no kernel '${name}'${didYouMean(
        name,
        functions.map((each) => each.name),
      )}`,
    );
  }
  // Aliases share their code and its settings.
  const earlier = new Set(functions.map((each) => each.value).filter((value) => value < symbol.value));
  const config = readConfigs(object).at(earlier.size);
  if (config?.SQ_PGM_RESOURCES_LS === undefined) {
    throw new LaunchFault(`${CONFIG_SECTION} has no SQ_PGM_RESOURCES_LS for '${name}', so it is no kernel`);
  }
  const declared = {
    gprs: configField(config.SQ_PGM_RESOURCES_LS, CONFIG_FIELDS.NUM_GPRS),
    stackEntries: configField(config.SQ_PGM_RESOURCES_LS, CONFIG_FIELDS.STACK_SIZE),
    ldsBytes: 4 * (config.SQ_LDS_ALLOC ?? 0),
    scratchWords: config.SQ_LSTMP_RING_ITEMSIZE ?? 0,
  };
  return { symbol, declared };
}
