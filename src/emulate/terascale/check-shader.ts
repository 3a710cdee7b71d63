/** The static rules that depend on what kind of program runs: sections 3.4, 3.6.2, 4.6.4 and 4.8.2 of the R600 manual. */
import { AluFlag } from "../../isa/terascale/alu-table.ts";
import { CfKind, CfOp } from "../../isa/terascale/cf-table.ts";
import { type AluInstruction, type CfInstruction, ExportType, IndexMode } from "../../isa/terascale/program.ts";
import { selectOf, type Source, SourceBit } from "../../isa/terascale/source.ts";
import { Generation } from "../../target/chips.ts";
import type { Kernel } from "./kernel.ts";

export const EXPORT_TYPE_NAMES: readonly string[] = ["pixel", "position", "parameter"];

export function checkForStage(kernel: Kernel, address: number, instruction: CfInstruction): void {
  const { kind, names } = kernel.isa.cfRow(instruction);
  const { op, groups, wholeQuadMode, validPixelMode } = instruction;
  if (wholeQuadMode === 1 && validPixelMode === 1)
    kernel.violate(address, "whole quad and valid pixel mode are both set");
  if ((op === CfOp.CALL_FS || op >= CfOp.MEM_STREAM0) && kernel.declared.stage !== "vertex") {
    throw kernel.fault(address, `only a vertex shader can run ${names[0]}`);
  }
  if (kind === CfKind.Rat && kernel.declared.stage !== "kernel") {
    throw kernel.fault(address, "the emulator binds no random access target for a shader");
  }
  if (op === CfOp.KILL) checkKill(kernel, address);
  if (kind === CfKind.Export) checkExport(kernel, address, instruction);
  let slot = instruction.address;
  for (const group of groups ?? []) {
    if (group.instructions.some((each) => (kernel.isa.aluRow(each.op).flags & AluFlag.Kill) !== 0)) {
      checkKill(kernel, slot);
      if (group !== groups?.at(-1)) kernel.violate(slot, "a kill must be in the last group of its clause");
    }
    slot += group.slotCount;
  }
}

function checkKill(kernel: Kernel, slot: number): void {
  if (kernel.declared.stage !== "pixel") throw kernel.fault(slot, "only a pixel shader can kill");
  if (!kernel.declared.killEnabled) kernel.violate(slot, "the shader kills, but DB_SHADER_CONTROL lacks KILL_ENABLE");
}

/** Table 3.3. */
function checkExport(kernel: Kernel, slot: number, { type, arrayBase, burst }: CfInstruction): void {
  const name = EXPORT_TYPE_NAMES.at(type);
  if (name === undefined) throw kernel.fault(slot, `there is no export of type ${type}`);
  const stage = type === (ExportType.Pixel as number) ? "pixel" : "vertex";
  if (kernel.declared.stage !== stage) throw kernel.fault(slot, `only a ${stage} shader can export a ${name}`);
  const within = (first: number, last: number): boolean => arrayBase >= first && arrayBase + burst <= last;
  const exists = [within(0, 7) || within(61, 61), within(60, 63), within(0, 31)][type];
  if (!exists) throw kernel.fault(slot, `there is no ${name} export ${arrayBase + burst}`);
}

/** The chip is in DirectX 9 mode, with a constant file, or in DirectX 10 mode, with the cache. */
export function checkConstantMode(kernel: Kernel): void {
  if (!kernel.isEarly) return;
  const sourcesOf = (each: AluInstruction): Source[] =>
    [each.src0, each.src1, each.src2].slice(0, kernel.isa.sourceCount(each));
  const isInFile = (operand: Source): boolean => kernel.isInConstantFile(selectOf(operand));
  const differsByLane = (each: AluInstruction): boolean =>
    each.indexMode <= IndexMode.ArW &&
    sourcesOf(each).some((operand) => isInFile(operand) && (operand & SourceBit.Relative) !== 0);
  let usesFile = false;
  let usesCache = false;
  kernel.program.forEach((clause, address) => {
    const instructions = clause?.groups?.flatMap((group) => group.instructions) ?? [];
    const sources = instructions.flatMap(sourcesOf);
    usesFile ||= sources.some(isInFile);
    usesCache ||= sources.some((operand) => kernel.windowOf(selectOf(operand)) >= 0);
    if (usesFile && usesCache && sources.length > 0) {
      kernel.violate(address, "the program reads both the constant file and the constant cache");
    }
    if (kernel.target.generation === Generation.R600 && clause?.waterfall === 0 && instructions.some(differsByLane)) {
      kernel.violate(address, "the clause indexes the constant file by the address register, but lacks WATERFALL");
    }
  });
}
