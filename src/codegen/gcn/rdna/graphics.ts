/** What RDNA's graphics instructions need once registers are chosen and waits are in. */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Format, Trait } from "../../../isa/gcn/opcode.ts";
import type { MachineFunction, MachineInstruction } from "../machine.ts";

const RAISED_PRIORITY = 2;

export function finishGraphics(fn: MachineFunction): void {
  if (fn.hasImages && fn.target.features.hasSplitCounters) {
    for (const block of fn.blocks) block.body = waitForRays(fn, block.body);
  }
  if (fn.target.features.exportPriorityBug) lowerPriorityAfterExports(fn);
}

function waitForRays(fn: MachineFunction, body: MachineInstruction[]): MachineInstruction[] {
  const isRayTest = ({ opcode }: MachineInstruction): boolean => (opcode.traits & Trait.Rays) !== 0;
  return body.some(isRayTest)
    ? body.flatMap((each) => (isRayTest(each) ? [each, fn.instruction("s_wait_bvhcnt")] : each))
    : body;
}

/** gfx11.5 can hang unless a shader runs at a raised priority, and pauses at the lowest after each run of exports. */
function lowerPriorityAfterExports(fn: MachineFunction): void {
  if (fn.source.isKernel || fn.shader?.stage === "cs") return;
  const isExport = (each: MachineInstruction | undefined): boolean => each?.opcode.format === Format.Exp;
  const mayExport = fn.callees.size > 0 || fn.blocks.some(({ body }) => body.some(isExport));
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
  if (fn.shader !== null && mayExport) fn.blocks[0].body.unshift(priority(RAISED_PRIORITY));
}
