/** What an object declares about a shader: in `.AMDGPU.config`, or in the registers of its PAL metadata. */
import { LaunchFault } from "../../../launch/launch.ts";
import { viewOf } from "../../../object/bytes.ts";
import {
  type Config,
  CONFIG_FIELDS,
  CONFIG_REGISTERS,
  configField,
  type ConfigRegister,
  ldsGranule,
  scratchGranule,
} from "../../../object/config.ts";
import { DESCRIPTOR_SIZE, RSRC1, RSRC2 } from "../../../object/descriptor.ts";
import { readField } from "../../../object/fields.ts";
import { KERNEL_CODE_FIELDS } from "../../../object/kernel-code.ts";
import { isMetadataMap, type MetadataMap, readMetadata } from "../../../object/notes.ts";
import { findSymbol, type ObjectFile, SymbolType } from "../../../object/object-file.ts";
import { didYouMean } from "../../../support/suggest.ts";
import type { ShaderStage } from "../../../target/program.ts";
import type { Target } from "../../../target/target.ts";
import { assumeWaveSize, configOf, fromDescriptor, isFunction, type Kernel } from "../kernel.ts";

export interface Shader extends Kernel {
  readonly stage: ShaderStage;
  /** A bit for each pixel input: those that the hardware computes, and those that take up VGPRs. */
  readonly inputsEnabled: number;
  readonly inputsAddressed: number;
}

const RESOURCE_REGISTERS: Readonly<Record<ShaderStage, ConfigRegister>> = {
  ps: "SPI_SHADER_PGM_RSRC1_PS",
  vs: "SPI_SHADER_PGM_RSRC1_VS",
  gs: "SPI_SHADER_PGM_RSRC1_GS",
  es: "SPI_SHADER_PGM_RSRC1_ES",
  hs: "SPI_SHADER_PGM_RSRC1_HS",
  ls: "SPI_SHADER_PGM_RSRC1_LS",
  cs: "COMPUTE_PGM_RSRC1",
};

/** LLVM leaves a graphics stage's modes to the driver. Mesa's keeps f16 and f64 denormals, and sets DX10_CLAMP. */
const MODE_BITS = 0xff << 12;
const DRIVER_MODES = (0xc0 << 12) | (1 << 21);

export function findShader(object: ObjectFile, name: string, target: Target): Shader {
  const symbol = findSymbol(object, name);
  if (symbol === undefined || !isFunction(symbol)) {
    const functions = object.symbols.filter(isFunction).map((each) => each.name);
    throw new LaunchFault(`the program has no shader '${name}'${didYouMean(name, functions)}`);
  }
  const config = (symbol.type === SymbolType.Function && (palConfig(object, name) ?? configOf(object, symbol))) || {};
  const stages = Object.keys(RESOURCE_REGISTERS) as ShaderStage[];
  const stage = stages.find((each) => config[RESOURCE_REGISTERS[each]] !== undefined);
  if (stage === undefined) throw new LaunchFault(`'${name}' is not a shader: nothing says how to start it`);
  const resources = config[RESOURCE_REGISTERS[stage]]!;
  const bytes = new Uint8Array(DESCRIPTOR_SIZE);
  const isLeftToDriver = stage !== "cs" && (resources & MODE_BITS) === 0;
  viewOf(bytes).setUint32(RSRC1, isLeftToDriver ? resources | DRIVER_MODES : resources, true);
  viewOf(bytes).setUint32(RSRC2, config.COMPUTE_PGM_RSRC2 ?? 0, true);
  assumeWaveSize(bytes, target);
  const ring = config.SPI_TMPRING_SIZE ?? config.COMPUTE_TMPRING_SIZE ?? 0;
  const declaredLds = readField(bytes, KERNEL_CODE_FIELDS.granulated_lds_size) * ldsGranule(target);
  return {
    ...fromDescriptor(object, symbol, bytes, target),
    hasHeader: false,
    // The other stages get their LDS from the driver.
    ldsBytes: stage === "cs" ? declaredLds : target.features.maxLdsBytes,
    scratchBytes: (configField(ring, CONFIG_FIELDS.WAVESIZE) * scratchGranule(target)) / target.features.waveSize,
    stage,
    inputsEnabled: config.SPI_PS_INPUT_ENA ?? 0,
    inputsAddressed: config.SPI_PS_INPUT_ADDR ?? 0,
  };
}

/** One pipeline's registers serve all its stages, so only this stage's are kept. */
function palConfig(object: ObjectFile, name: string): Config | undefined {
  const mapAt = (map: MetadataMap, key: string): MetadataMap => (isMetadataMap(map[key]) ? map[key] : {});
  const pipelines = readMetadata(object).flatMap((metadata) => metadata["amdpal.pipelines"]);
  for (const pipeline of pipelines.filter(isMetadataMap)) {
    for (const [stage, resources] of Object.entries(RESOURCE_REGISTERS)) {
      const settings = mapAt(mapAt(pipeline, ".hardware_stages"), `.${stage}`);
      if (settings[".entry_point_symbol"] !== name) continue;
      const register = (which: ConfigRegister): number =>
        Number(mapAt(pipeline, ".registers")[CONFIG_REGISTERS[which] / 4] ?? 0);
      if (pipeline[".registers"] === undefined) throw new LaunchFault("PAL metadata of version 3 is not emulated");
      if (Number(settings[".scratch_memory_size"] ?? 0) > 0) {
        throw new LaunchFault("scratch memory through PAL's global table is not emulated");
      }
      const others: ConfigRegister[] =
        stage === "cs" ? ["COMPUTE_PGM_RSRC2"] : ["SPI_PS_INPUT_ENA", "SPI_PS_INPUT_ADDR"];
      return Object.fromEntries([resources, ...others].map((which) => [which, register(which)]));
    }
  }
  return undefined;
}
