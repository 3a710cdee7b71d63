/** Rewrites the IR where lanes need managing: kill and helper lanes, operands that must be uniform, whole-wave values. */
import { Op } from "../../ir/ops.ts";
import type { Value } from "../../ir/value.ts";
import { endsLanes, modeAskedBy, scalarOperands } from "./lane-needs.ts";
import type { MachineFunction } from "./machine.ts";
import { arrangeQuadMode } from "./quad-mode.ts";
import { insertWaterfalls } from "./waterfall.ts";
import { separateWholeWave } from "./whole-wave.ts";

function needsControl(body: readonly Value[]): boolean {
  for (let i = 0; i < body.length; i++) {
    const value = body[i];
    if (value.op !== Op.Intrinsic && value.op !== Op.Call) continue;
    if (endsLanes(value) || scalarOperands(value).length > 0 || modeAskedBy(value) !== undefined) return true;
  }
  return false;
}

export function controlLanes(fn: MachineFunction): void {
  if (fn.shader === null && !fn.source.blocks.some(({ body }) => needsControl(body))) return;
  arrangeQuadMode(fn);
  insertWaterfalls(fn.source, fn.target);
  separateWholeWave(fn);
}
