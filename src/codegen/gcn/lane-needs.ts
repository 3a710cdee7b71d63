/** What an operation asks of the lanes that run it. The passes that see to it are loaded only for code that asks. */
import { Op } from "../../ir/ops.ts";
import { resourceForm } from "../../ir/resource-forms.ts";
import type { Value } from "../../ir/value.ts";
import { LaneMode } from "./machine.ts";

export function isNamed(value: Value, name: string): boolean {
  return value.op === Op.Intrinsic && value.intrinsic.name === name;
}

export function endsLanes(value: Value): boolean {
  return isNamed(value, "amdgcn.kill") || isNamed(value, "amdgcn.wqm.demote");
}

const NONE: readonly number[] = [];

/** The operands that every active lane must agree on. */
export function scalarOperands(value: Value): readonly number[] {
  if (value.op !== Op.Intrinsic) return value.op === Op.Call && value.args[0].op !== Op.Address ? [0] : NONE;
  const form = resourceForm(value.intrinsic);
  if (value.intrinsic.name === "amdgcn.image.bvh.intersect.ray") return [value.args.length - 1];
  if (form === null) return value.intrinsic.name === "amdgcn.s.buffer.load" ? [0] : NONE;
  if (form.kind === "buffer") return [form.descriptor, form.offset + 1];
  return form.sampled ? [form.descriptor, form.descriptor + 1] : [form.descriptor];
}

const MODES: Readonly<Record<string, LaneMode | undefined>> = {
  "amdgcn.wwm": LaneMode.Wave,
  "amdgcn.strict.wwm": LaneMode.Wave,
  "amdgcn.strict.wqm": LaneMode.Quads,
  "amdgcn.lds.param.load": LaneMode.Quads,
  "amdgcn.lds.direct.load": LaneMode.Quads,
};

export function modeAskedBy(value: Value): LaneMode | undefined {
  return value.op === Op.Intrinsic ? MODES[value.intrinsic.name] : undefined;
}
