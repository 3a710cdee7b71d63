/**
 * Runs one work-group. Work-items take turns. When every lane of a wavefront waits or has ended, those that have come
 * least far run their convergent intrinsic together. As in hardware, a barrier counts wavefronts and not lanes, and
 * does not wait for a wavefront that has ended.
 */
import type { Func } from "../ir/module.ts";
import type { WorkGroup } from "../launch/grid.ts";
import type { Datum } from "./datum.ts";
import { isBarrier, runTogether } from "./lanes.ts";
import type { Machine } from "./machine.ts";
import { compareProgress } from "./progress.ts";
import { Segment } from "./spaces.ts";
import { State, WorkItem } from "./work-item.ts";

/** A turn ends after this many steps, so that a work-item that spins on memory lets the others run. */
const TURN_STEPS = 10_000;

interface Wave {
  readonly lanes: readonly WorkItem[];
  /** The lanes that have brought it to a barrier. */
  atBarrier: readonly WorkItem[] | null;
}

export function runWorkGroup(machine: Machine, group: WorkGroup, kernel: Func, args: readonly Datum[]): void {
  const local = new Segment("local memory", machine.options.seed ?? 0);
  local.reserve(machine.dispatch.localBytes, 1);
  const make = (_: unknown, index: number): WorkItem => new WorkItem(machine, group, index, local, kernel, args, null);
  runWorkItems(machine, Array.from({ length: group.items }, make));
}

export function runWorkItems(machine: Machine, items: readonly WorkItem[]): void {
  const { waveSize } = machine;
  let waves: Wave[] = [];
  for (let first = 0; first < items.length; first += waveSize) {
    waves.push({ lanes: items.slice(first, first + waveSize), atBarrier: null });
  }
  while (waves.length > 0) {
    for (const wave of waves) if (wave.atBarrier === null) advance(wave, machine);
    waves = waves.filter(({ lanes }) => lanes.some((lane) => lane.state !== State.Finished));
    if (waves.some((wave) => wave.atBarrier === null)) continue;
    for (const wave of waves) {
      for (const lane of wave.atBarrier!) lane.complete(0n);
      wave.atBarrier = null;
    }
  }
}

function advance(wave: Wave, { options }: Machine): void {
  // The other orders are backwards, and a step at a time as in hardware.
  const order = options.takeLiberties === true ? (options.seed ?? 0) % 4 : 0;
  for (const lane of order % 2 === 0 ? wave.lanes : wave.lanes.toReversed()) lane.run(order < 2 ? TURN_STEPS : 1);
  if (wave.lanes.some((lane) => lane.state === State.Running)) return;
  const active = leastAdvanced(wave.lanes.filter((lane) => lane.state === State.Waiting));
  if (active.length === 0) return;
  if (isBarrier(active[0].instruction)) wave.atBarrier = active;
  else runTogether(active);
}

function leastAdvanced(lanes: readonly WorkItem[]): WorkItem[] {
  const progress = lanes.map((lane) => lane.progress());
  let least = 0;
  for (let i = 1; i < lanes.length; i++) if (compareProgress(progress[i], progress[least]) < 0) least = i;
  // Lanes that an indirect call sent to different functions can have equal progress.
  return lanes.filter(
    (lane, i) => compareProgress(progress[i], progress[least]) === 0 && lane.instruction === lanes[least].instruction,
  );
}
