/** What an object declares about a shader: in `.AMDGPU.config`, or in its PAL metadata. */
import { LaunchFault } from "../../../launch/launch.ts";
import { viewOf } from "../../../object/bytes.ts";
import { CONFIG_FIELDS, configField, ldsGranule, scratchGranule } from "../../../object/config.ts";
import { DESCRIPTOR_SIZE, RSRC1, RSRC2 } from "../../../object/descriptor.ts";
import { readField } from "../../../object/fields.ts";
import { KERNEL_CODE_FIELDS } from "../../../object/kernel-code.ts";
import { findSymbol, type ObjectFile, SymbolType } from "../../../object/object-file.ts";
import { didYouMean } from "../../../support/suggest.ts";
import type { ShaderStage } from "../../../target/program.ts";
import { type Target, withWaveMode } from "../../../target/target.ts";
import { assumeWaveSize, configOf, fromDescriptor, isFunction, type Kernel } from "../kernel.ts";
import { findPalStage, RESOURCE_REGISTERS } from "./pal.ts";

export interface Shader extends Kernel {
  readonly stage: ShaderStage;
  /** A bit for each pixel input: those that the hardware computes, and those that take up VGPRs. */
  readonly inputsEnabled: number;
  readonly inputsAddressed: number;
}

/** LLVM leaves a graphics stage's modes to the driver. Mesa's keeps f16 and f64 denormals, and sets DX10_CLAMP. */
const MODE_BITS = 0xff << 12;
const DRIVER_MODES = (0xc0 << 12) | (1 << 21);

export function findShader(object: ObjectFile, name: string, assumed: Target): Shader {
  const symbol = findSymbol(object, name);
  if (symbol === undefined || !isFunction(symbol)) {
    const functions = object.symbols.filter(isFunction).map((each) => each.name);
    throw new LaunchFault(`the program has no shader '${name}'${didYouMean(name, functions)}`);
  }
  const pal = findPalStage(object, name, assumed);
  const config = (symbol.type === SymbolType.Function && (pal?.config ?? configOf(object, symbol))) || {};
  const target = withWaveMode(assumed, pal?.waveSize ?? assumed.features.waveSize, assumed.wgpMode);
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
