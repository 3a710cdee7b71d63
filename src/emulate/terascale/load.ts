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

/** A kernel's or a shader's symbol, and what its group of `.AMDGPU.config` declares. */
export function findKernel(
  object: ObjectFile,
  name: string,
  isShader: boolean,
): { symbol: ObjectSymbol; declared: Declared } {
  const functions = object.symbols.filter((each) => each.type === SymbolType.Function && each.section >= 0);
  const symbol = functions.find((each) => each.name === name);
  if (symbol === undefined) {
    throw new LaunchFault(
      `there is no ${isShader ? "shader" : "kernel"} '${name}'${didYouMean(
        name,
        functions.map((each) => each.name),
      )}`,
    );
  }
  // Aliases share their code and its settings.
  const earlier = new Set(functions.map((each) => each.value).filter((value) => value < symbol.value));
  const config = readConfigs(object).at(earlier.size) ?? {};
  const pixel = config.SQ_PGM_RESOURCES_PS ?? config.SQ_PGM_RESOURCES_PS_R600;
  const vertex = config.SQ_PGM_RESOURCES_VS ?? config.SQ_PGM_RESOURCES_VS_R600;
  const resources = isShader ? (pixel ?? vertex) : config.SQ_PGM_RESOURCES_LS;
  if (resources === undefined) {
    const [register, kind] = isShader ? ["PS or _VS", "vertex or pixel shader"] : ["LS", "kernel"];
    throw new LaunchFault(`${CONFIG_SECTION} has no SQ_PGM_RESOURCES_${register} for '${name}', so it is no ${kind}`);
  }
  const stage = !isShader ? "kernel" : pixel === undefined ? "vertex" : "pixel";
  const scratchWords = {
    kernel: config.SQ_LSTMP_RING_ITEMSIZE,
    vertex: config.SQ_VSTMP_RING_ITEMSIZE ?? config.SQ_VSTMP_RING_ITEMSIZE_R600,
    pixel: config.SQ_PSTMP_RING_ITEMSIZE ?? config.SQ_PSTMP_RING_ITEMSIZE_R600,
  };
  const declared: Declared = {
    stage,
    killEnabled: configField(config.DB_SHADER_CONTROL ?? 0, CONFIG_FIELDS.KILL_ENABLE) === 1,
    gprs: configField(resources, CONFIG_FIELDS.NUM_GPRS),
    stackEntries: configField(resources, CONFIG_FIELDS.STACK_SIZE),
    ldsBytes: 4 * (config.SQ_LDS_ALLOC ?? 0),
    scratchWords: scratchWords[stage] ?? 0,
  };
  return { symbol, declared };
}
