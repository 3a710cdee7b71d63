/** Reads one stage of a PAL pipeline, as the registers that a driver would set for it. */
import { LaunchFault } from "../../../launch/launch.ts";
import { viewOf } from "../../../object/bytes.ts";
import { type Config, CONFIG_REGISTERS, type ConfigRegister, ldsGranule } from "../../../object/config.ts";
import { defaultDescriptor, encodeDescriptor, RSRC1, RSRC2 } from "../../../object/descriptor.ts";
import { writeField } from "../../../object/fields.ts";
import { KERNEL_CODE_FIELDS } from "../../../object/kernel-code.ts";
import { isMetadataMap, type MetadataMap } from "../../../object/message-pack.ts";
import type { ObjectFile } from "../../../object/object-file.ts";
import { PIXEL_INPUT_FIELDS, WAVE32_BITS } from "../../../object/pal.ts";
import { readMetadata } from "../../../object/read-metadata.ts";
import { isRdna } from "../../../target/chips.ts";
import type { ShaderStage } from "../../../target/program.ts";
import { type Target, withWaveMode } from "../../../target/target.ts";

export const RESOURCE_REGISTERS: Readonly<Record<ShaderStage, ConfigRegister>> = {
  ps: "SPI_SHADER_PGM_RSRC1_PS",
  vs: "SPI_SHADER_PGM_RSRC1_VS",
  gs: "SPI_SHADER_PGM_RSRC1_GS",
  es: "SPI_SHADER_PGM_RSRC1_ES",
  hs: "SPI_SHADER_PGM_RSRC1_HS",
  ls: "SPI_SHADER_PGM_RSRC1_LS",
  cs: "COMPUTE_PGM_RSRC1",
};

/** Denormals are flushed for f32, and kept for f16 and f64. */
const USUAL_FLOAT_MODE = 0xc0;
const MOST_NUMBERED_SGPRS = 102;

export interface PalStage {
  readonly config: Config;
  readonly waveSize: number;
}

function mapAt(map: MetadataMap, key: string): MetadataMap {
  return isMetadataMap(map[key]) ? map[key] : {};
}

/** `target` has the wave size to assume where the metadata gives none. */
export function findPalStage(object: ObjectFile, name: string, target: Target): PalStage | undefined {
  const pipelines = readMetadata(object).flatMap((metadata) => metadata["amdpal.pipelines"]);
  for (const pipeline of pipelines.filter(isMetadataMap)) {
    for (const stage of Object.keys(RESOURCE_REGISTERS) as ShaderStage[]) {
      const settings = mapAt(mapAt(pipeline, ".hardware_stages"), `.${stage}`);
      if (settings[".entry_point_symbol"] !== name) continue;
      if (Number(settings[".scratch_memory_size"] ?? 0) > 0) {
        throw new LaunchFault("scratch memory through PAL's global table is not emulated");
      }
      return pipeline[".registers"] === undefined
        ? fromFields(settings, mapAt(pipeline, ".graphics_registers"), stage, target)
        : fromRegisters(mapAt(pipeline, ".registers"), stage, target);
    }
  }
  return undefined;
}

/** Before version 3. One pipeline's registers serve all its stages, so only this stage's are kept. */
function fromRegisters(registers: MetadataMap, stage: ShaderStage, target: Target): PalStage {
  const at = (word: number): number => Number(registers[word] ?? 0);
  const others: ConfigRegister[] = stage === "cs" ? ["COMPUTE_PGM_RSRC2"] : ["SPI_PS_INPUT_ENA", "SPI_PS_INPUT_ADDR"];
  const wave32 = isRdna(target.generation) ? WAVE32_BITS[stage] : undefined;
  return {
    config: Object.fromEntries(
      [RESOURCE_REGISTERS[stage], ...others].map((which) => [which, at(CONFIG_REGISTERS[which] / 4)]),
    ),
    waveSize: wave32 === undefined ? target.features.waveSize : (at(wave32[0]) >> wave32[1]) & 1 ? 32 : 64,
  };
}

function fromFields(settings: MetadataMap, graphics: MetadataMap, stage: ShaderStage, assumed: Target): PalStage {
  const field = (key: string, usual = 0): number => Number(settings[key] ?? usual);
  const waveSize = field(".wavefront_size", assumed.features.waveSize);
  if (waveSize !== 64 && (waveSize !== 32 || !isRdna(assumed.generation))) {
    throw new LaunchFault(`${assumed.chip.name} has no waves of ${waveSize}`);
  }
  const target = withWaveMode(assumed, waveSize, field(".wgp_mode") !== 0);
  const floatMode = field(".float_mode", USUAL_FLOAT_MODE);
  const bytes = encodeDescriptor(
    {
      ...defaultDescriptor(target),
      next_free_vgpr: field(".vgpr_count"),
      // The count includes the reserved pairs, which a descriptor adds itself.
      next_free_sgpr: Math.min(field(".sgpr_count"), MOST_NUMBERED_SGPRS),
      float_round_mode_32: floatMode & 3,
      float_round_mode_16_64: (floatMode >> 2) & 3,
      float_denorm_mode_32: (floatMode >> 4) & 3,
      float_denorm_mode_16_64: (floatMode >> 6) & 3,
      ieee_mode: field(".ieee_mode"),
    },
    target,
  );
  const ldsBlocks = Math.ceil(field(".lds_size") / ldsGranule(target));
  writeField(bytes, KERNEL_CODE_FIELDS.granulated_lds_size, ldsBlocks, "the LDS size");
  const inputs = (key: string): number =>
    PIXEL_INPUT_FIELDS.reduce((bits, name, bit) => bits | (Number(mapAt(graphics, key)[name] === true) << bit), 0);
  const config = {
    [RESOURCE_REGISTERS[stage]]: viewOf(bytes).getUint32(RSRC1, true),
    COMPUTE_PGM_RSRC2: viewOf(bytes).getUint32(RSRC2, true),
    SPI_PS_INPUT_ENA: inputs(".spi_ps_input_ena"),
    SPI_PS_INPUT_ADDR: inputs(".spi_ps_input_addr"),
  };
  return { config, waveSize };
}
