/** Interpolation, exports and kills, on both families. A work-item runs each of these by itself. */
import { F16, F32 } from "../ir/types.ts";
import { type Attribute, LaunchFault } from "../launch/launch.ts";
import { gcnExportName, PRIMITIVE_MASK, streamExportName, teraScaleExportName } from "../launch/shader/invocations.ts";
import { fma32, fmaRounded } from "../support/float-exact.ts";
import { f16FromBits, f32FromBits, HALF, Rounding } from "../support/float.ts";
import { elementAt, splitFloats, splitWords, truth } from "./datum.ts";
import type { Implementation } from "./intrinsics.ts";
import type { WorkItem } from "./work-item.ts";

export const SHADER_INTRINSICS: Readonly<Record<string, Implementation | undefined>> = {
  "amdgcn.interp.mov": (item, [which, channel, index, mask]) => {
    const { across, down, origin } = attributeOf(item, index, mask);
    return [across, down, origin, origin][Number(which & 3n)][Number(channel)];
  },
  "amdgcn.interp.p1": (item, [i, channel, index, mask]) => {
    const { across, origin } = attributeOf(item, index, mask);
    return step(item, f32FromBits(across[Number(channel)]), i, f32FromBits(origin[Number(channel)]));
  },
  "amdgcn.interp.p2": (item, [start, j, channel, index, mask]) =>
    step(item, f32FromBits(attributeOf(item, index, mask).down[Number(channel)]), j, single(start)),
  "amdgcn.interp.p1.f16": (item, [i, channel, index, high, mask]) => {
    const { across, origin } = attributeOf(item, index, mask);
    return step(item, halfOf(across, channel, high), i, halfOf(origin, channel, high));
  },
  "amdgcn.interp.p2.f16": (item, [start, j, channel, index, high, mask]) => {
    const slope = halfOf(attributeOf(item, index, mask).down, channel, high);
    const sum = fmaRounded(HALF, slope, single(j), single(start), Rounding.NearestEven);
    return item.routine.evaluator.floats.of(F16).write(sum);
  },

  "amdgcn.exp": (item, [target, enabled, ...rest]) =>
    send(item, gcnExportName(Number(target)), enabled, rest.slice(0, 4).map(Number), 32),
  "amdgcn.exp.compr": (item, [target, enabled, first, second]) => {
    const halves = [0, 1, 2, 3].map((channel) => Number(elementAt(first | (second << 32n), 16, channel)));
    return send(item, gcnExportName(Number(target)), enabled, halves, 16);
  },
  "r600.store.swizzle": (item, [vector, base, type]) =>
    send(item, teraScaleExportName(Number(type), Number(base)), 15n, splitWords(vector, 4), 32),
  "r600.store.stream.output": (item, [vector, base, buffer, enabled]) =>
    send(item, streamExportName(Number(buffer), Number(base)), enabled, splitWords(vector, 4), 32),

  "amdgcn.ps.live": (item) => truth(item.invocation.invocations.itemOf(item.invocation.lane) >= 0),
  "r600.kill": (item, [sign]) => {
    if (item.routine.evaluator.floats.of(F32).read(sign) < 0) demote(item);
    return 0;
  },
};

/** The pixel is discarded, and its lane goes on as a helper while its quad has a pixel left. */
export function demote(item: WorkItem): void {
  const { invocations, lane, neighbours } = item.invocation;
  if (invocations.shader.pixels === null) throw new LaunchFault("only a pixel shader can kill");
  invocations.discard(lane);
  item.isHelper = true;
  const quad = neighbours.slice(item.index & ~3, (item.index | 3) + 1);
  if (quad.every((each) => each.isHelper)) for (const each of quad) each.finish();
}

function single(bits: bigint): number {
  return splitFloats(bits, 1)[0];
}

function halfOf(words: readonly number[], channel: bigint, high: bigint): number {
  return f16FromBits((words[Number(channel)] >>> (16 * Number(high))) & 0xffff);
}

function attributeOf(item: WorkItem, index: bigint, mask: bigint): Attribute {
  if (mask !== BigInt(PRIMITIVE_MASK)) throw new LaunchFault("the interpolation is not given the primitive mask");
  return item.invocation.invocations.attribute(Number(index));
}

function step(item: WorkItem, slope: number, weight: bigint, start: number): bigint {
  return item.routine.evaluator.floats.of(F32).write(fma32(slope, single(weight), start));
}

function send(item: WorkItem, target: string | null, enabled: bigint, words: readonly number[], bits: 16 | 32): number {
  const { invocations, lane } = item.invocation;
  words.forEach((word, channel) => {
    if (target !== null && elementAt(enabled, 1, channel) === 1n) invocations.export(lane, target, channel, word, bits);
  });
  return 0;
}
