/** What a kernel costs the chip, read from its object in the same way whichever compiler wrote it. */
import { CONFIG_FIELDS, configField, readConfigs } from "../../src/object/config.ts";
import { decodeDescriptor, grantedRegisters } from "../../src/object/descriptor.ts";
import { decodeKernelCode, KERNEL_CODE_SIZE } from "../../src/object/kernel-code.ts";
import { findSymbol, type ObjectFile, SymbolType } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { Family } from "../../src/target/chips.ts";
import { Abi, type Target } from "../../src/target/target.ts";

export interface Cost {
  /** With an equal share of the functions that kernels call. */
  readonly codeBytes: number;
  /** As the hardware grants them: VGPRs, or GPRs on TeraScale. */
  readonly registers: number;
  /** For each work-item. */
  readonly scratchBytes: number;
}

export function readCosts(bytes: Uint8Array, kernels: readonly string[], target: Target): Cost[] {
  const object = readElf(bytes);
  const functions = object.symbols.filter(({ type, section }) => type === SymbolType.Function && section >= 0);
  const callees = functions.filter(({ name }) => !kernels.includes(name));
  const share = callees.reduce((sum, { size }) => sum + size, 0) / kernels.length;
  const inCodeOrder = functions.toSorted((a, b) => a.value - b.value).map(({ name }) => name);
  return kernels.map((name) => {
    const code = bytesOf(object, name);
    if (target.family === Family.TeraScale) {
      const config = readConfigs(object)[inCodeOrder.indexOf(name)];
      const [, resources] = Object.entries(config).find(([register]) => register.startsWith("SQ_PGM_RESOURCES"))!;
      return {
        codeBytes: code.length + share,
        registers: configField(resources, CONFIG_FIELDS.NUM_GPRS),
        scratchBytes: 4 * (config.SQ_LSTMP_RING_ITEMSIZE ?? 0),
      };
    }
    if (target.abi === Abi.Hsa) {
      const descriptor = bytesOf(object, `${name}.kd`);
      const scratchBytes = decodeDescriptor(descriptor, target).private_segment_fixed_size;
      return { codeBytes: code.length + share, registers: grantedRegisters(descriptor, target).vgprs, scratchBytes };
    }
    const scratchBytes = decodeKernelCode(code).workitem_private_segment_byte_size;
    return {
      codeBytes: code.length - KERNEL_CODE_SIZE + share,
      registers: grantedRegisters(code, target).vgprs,
      scratchBytes,
    };
  });
}

function bytesOf(object: ObjectFile, name: string): Uint8Array {
  const symbol = findSymbol(object, name);
  if (symbol === undefined) throw new Error(`the object has no symbol ${name}`);
  return object.sections[symbol.section].bytes.subarray(symbol.value, symbol.value + symbol.size);
}
