/** What RDNA's graphics instructions need once registers are chosen and waits are in. */
import { addressParts } from "../../../isa/gcn/image-address.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Format, Trait } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import type { MachineFunction, MachineInstruction } from "../machine.ts";

const RAISED_PRIORITY = 2;

export function finishGraphics(fn: MachineFunction): void {
  if (fn.target.generation < Generation.Gfx11) return;
  for (const { body } of fn.blocks) for (const each of body) if (each.opcode.format === Format.Mimg) splitAddress(each);
  if (fn.target.features.hasSplitCounters) for (const block of fn.blocks) block.body = waitForRays(fn, block.body);
  if (fn.target.features.exportPriorityBug) lowerPriorityAfterExports(fn);
}

/** The compiler keeps an address in one tuple, which gfx12, and a ray on gfx11, must name part by part. */
function splitAddress(access: MachineInstruction): void {
  if (access.opcode.generation < Generation.Gfx12 && (access.opcode.traits & Trait.Rays) === 0) return;
  let next = access.src0;
  access.moreAddresses = addressParts(access)
    .slice(0, -1)
    .map((size) => (next += size));
}

function waitForRays(fn: MachineFunction, body: MachineInstruction[]): MachineInstruction[] {
  const isRayTest = ({ opcode }: MachineInstruction): boolean => (opcode.traits & Trait.Rays) !== 0;
  return body.some(isRayTest)
    ? body.flatMap((each) => (isRayTest(each) ? [each, fn.instruction("s_wait_bvhcnt")] : each))
    : body;
}

function lowerPriorityAfterExports(fn: MachineFunction): void {
  const isExport = (each: MachineInstruction | undefined): boolean => each?.opcode.format === Format.Exp;
  const exports = fn.blocks.some(({ body }) => body.some(isExport));
  if (fn.source.isKernel || fn.shader?.stage === "cs" || !(exports || (fn.shader !== null && fn.callees.size > 0)))
    return;
  const priority = (level: number): MachineInstruction =>
    Object.assign(fn.instruction("s_setprio"), { immediate: level });
  for (const block of fn.blocks) {
    block.body = block.body.flatMap((each, at, body) => {
      if (each.opcode.name === "s_setprio") each.immediate = Math.min(each.immediate + RAISED_PRIORITY, 3);
      if (!isExport(each) || isExport(body[at + 1])) return each;
      const pause = [fn.instruction("s_nop"), fn.instruction("s_nop")];
      if (body[at + 1]?.opcode.name === "s_endpgm") return [each, priority(0), ...pause];
      const wait = fn.instruction("s_waitcnt_expcnt", Operand.None, Operand.Null);
      return [each, priority(0), wait, ...pause, priority(RAISED_PRIORITY)];
    });
  }
  if (fn.shader !== null) fn.blocks[0].body.unshift(priority(RAISED_PRIORITY));
}
