/** Exports and stream-out: section 3.4 of the manuals. `check-shader.ts` has made sure of the stage and the target. */
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { type CfInstruction, ExportType, Pick, pickOf, WriteType } from "../../isa/terascale/program.ts";
import { streamExportName, teraScaleExportName } from "../../launch/shader/invocations.ts";
import { EXPORT_TYPE_NAMES } from "./check-shader.ts";
import { pickedWord, registerAt } from "./memory.ts";
import { rowOf, type Wave } from "./wave.ts";

export function runExport(wave: Wave, instruction: CfInstruction, slot: number): void {
  const { op, type, gpr, gprRelative, arrayBase, burst, swizzle } = instruction;
  const { invocations, firstLane } = wave.device.shader!;
  if (((wave.exportsDone >> type) & 1) === 1) {
    wave.device.kernel.violate(slot, `a ${EXPORT_TYPE_NAMES[type]} is exported after the EXPORT_DONE of its type`);
  }
  wave.exportsBegun |= 1 << type;
  if (op === CfOp.EXPORT_DONE) wave.exportsDone |= 1 << type;
  for (let step = 0; step <= burst; step++) {
    const from = registerAt(wave, slot, gpr + step, gprRelative);
    const target = teraScaleExportName(type, arrayBase + step);
    for (let channel = 0; channel < 4; channel++) {
      const pick = pickOf(swizzle, channel);
      for (let turn = 0; pick !== Pick.Masked && turn < wave.activeCount; turn++) {
        const lane = wave.active[turn];
        invocations.export(firstLane + lane, target, channel, pickedWord(wave, from, pick, lane));
      }
    }
  }
}

/** The next stage waits for a position or a pixel, and for the last export of any type that has begun. */
export function checkExportsDone(wave: Wave, slot: number): void {
  const { kernel } = wave.device;
  const awaited =
    wave.exportsBegun | (1 << (kernel.declared.stage === "pixel" ? ExportType.Pixel : ExportType.Position));
  const missing = awaited & ~wave.exportsDone;
  if (missing !== 0) {
    kernel.violate(slot, `the shader ends without the EXPORT_DONE of a ${EXPORT_TYPE_NAMES[31 - Math.clz32(missing)]}`);
  }
}

/** The base counts words within the vertex's record. Before Evergreen there is one stream, and the opcode names a buffer. */
export function writeStream(wave: Wave, write: CfInstruction, slot: number): void {
  const { kernel, shader } = wave.device;
  if ((write.type & WriteType.Indexed) !== 0 || write.burst !== 0) {
    throw kernel.fault(slot, "the emulator supports only stream-out of one register, without an index");
  }
  const buffer = write.op - (kernel.isEarly ? CfOp.MEM_STREAM0 : CfOp.MEM_STREAM0_BUF0);
  const target = streamExportName(buffer, write.arrayBase);
  const from = registerAt(wave, slot, write.gpr, write.gprRelative);
  for (let channel = 0; channel < 4; channel++) {
    if (((write.channelMask >> channel) & 1) === 0) continue;
    for (let turn = 0; turn < wave.activeCount; turn++) {
      const lane = wave.active[turn];
      shader!.invocations.export(shader!.firstLane + lane, target, channel, wave.words[rowOf(from, channel) + lane]);
    }
  }
}
