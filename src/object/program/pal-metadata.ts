/**
 * The metadata of a PAL pipeline: the front end's own, with each stage's resources added. Before version 3 these are
 * register values, keyed by word address and joined bit by bit with what the front end gave; from then on, named fields.
 */
import { alignUp } from "../../support/numbers.ts";
import { isRdna } from "../../target/chips.ts";
import { isEntryPoint, type Program, type ProgramFunction } from "../../target/program.ts";
import type { Target } from "../../target/target.ts";
import { CONFIG_REGISTERS, type ConfigRegister, ldsGranule, pixelLdsGranule } from "../config.ts";
import { isMetadataMap, type Metadata, type MetadataMap } from "../message-pack.ts";
import { PIXEL_INPUT_FIELDS, WAVE32_BITS } from "../pal.ts";
import { unpackMetadata } from "../read-metadata.ts";
import { reportFunction } from "./report.ts";

type Node = Record<string, Metadata | undefined>;

const FIRST_PSEUDO_REGISTER = 0x10000000;

function child(parent: Node, key: string): Node {
  // A function may be named `__proto__`, which cannot be assigned to.
  if (!isMetadataMap(parent[key])) Object.defineProperty(parent, key, { value: {}, enumerable: true, writable: true });
  return parent[key] as Node;
}

/** The older form's other keys are counts, which are made afresh. */
function fromPairs(words: readonly number[]): Node {
  const registers: Node = {};
  for (let at = 0; at + 1 < words.length; at += 2)
    if (words[at] >>> 0 < FIRST_PSEUDO_REGISTER) registers[words[at]] = words[at + 1] >>> 0;
  return words.length === 0 ? {} : { "amdpal.pipelines": [{ ".registers": registers }] };
}

export function palMetadataOf({ functions, target, pipeline: given }: Program): MetadataMap {
  const root: Node =
    given instanceof Uint8Array && given.length > 0
      ? unpackMetadata(given, "PAL metadata")
      : fromPairs([...(given ?? [])]);
  const listOf = (key: string): readonly Metadata[] => (Array.isArray(root[key]) ? root[key] : []);
  const [first, ...others] = listOf("amdpal.pipelines");
  const pipeline: Node = isMetadataMap(first) ? first : {};
  root["amdpal.pipelines"] = [pipeline, ...others];
  const namesFields = Number(listOf("amdpal.version")[0]) >= 3;
  for (const fn of functions) {
    const { scratchBytes, scalarRegisters, vectorRegisters, ldsBytes } = reportFunction(fn, target);
    const counts = { ".sgpr_count": scalarRegisters, ".vgpr_count": Math.max(vectorRegisters, 1) };
    if (!isEntryPoint(fn)) {
      Object.assign(child(child(pipeline, ".shader_functions"), fn.name), counts, {
        ".backend_stack_size": scratchBytes,
        ".stack_frame_size_in_bytes": scratchBytes,
        ".lds_size": ldsBytes,
      });
      continue;
    }
    const name = fn.shader?.stage ?? "cs";
    const stage = Object.assign(child(child(pipeline, ".hardware_stages"), `.${name}`), counts, {
      ".entry_point": `_amdgpu_${name}_main`,
      ".entry_point_symbol": fn.name,
      ".scratch_memory_size": alignUp(scratchBytes, 16),
    });
    if (namesFields) addFields(pipeline, stage, fn, target);
    else addRegisters(child(pipeline, ".registers"), fn, target);
  }
  return root;
}

function addRegisters(registers: Node, fn: ProgramFunction, target: Target): void {
  const join = (address: number, value: number): void => {
    registers[address / 4] = (Number(registers[address / 4] ?? 0) | value) >>> 0;
  };
  const { config, scratchBytes } = reportFunction(fn, target);
  for (const [name, value] of Object.entries(config)) {
    const address = CONFIG_REGISTERS[name as ConfigRegister];
    if (/PGM_RSRC|PS_INPUT/.test(name)) join(address, value);
    // The lowest bit of the next register enables scratch memory.
    if (name.includes("RSRC1")) join(address + 4, Number(scratchBytes > 0));
  }
  const wave32 = WAVE32_BITS[fn.shader?.stage ?? "cs"];
  if (target.features.waveSize === 32 && wave32 !== undefined) join(4 * wave32[0], 1 << wave32[1]);
}

function addFields(pipeline: Node, stage: Node, fn: ProgramFunction, target: Target): void {
  const { shader, resources } = fn;
  const ldsBytes = alignUp(resources.ldsBytes, ldsGranule(target));
  if (target.features.hasIeeeMode) stage[".ieee_mode"] = resources.mode.ieee;
  stage[".wgp_mode"] = target.wgpMode;
  stage[".mem_ordered"] = stage[".forward_progress"] = isRdna(target.generation);
  stage[".wavefront_size"] = target.features.waveSize;
  stage[".debug_mode"] ??= false;
  stage[".scratch_en"] = resources.scratchBytes > 0 || resources.dynamicStack;
  stage[".lds_size"] = ldsBytes;
  if (shader?.stage !== "ps") return;
  const graphics = child(pipeline, ".graphics_registers");
  graphics[".ps_extra_lds_size"] = alignUp(resources.ldsBytes, pixelLdsGranule(target));
  PIXEL_INPUT_FIELDS.forEach((field, bit) => {
    child(graphics, ".spi_ps_input_ena")[field] = ((shader.inputsEnabled >> bit) & 1) !== 0;
    child(graphics, ".spi_ps_input_addr")[field] = ((shader.inputsAddressed >> bit) & 1) !== 0;
  });
}
