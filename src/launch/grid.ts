/** How a launch's work-items fall into work-groups. */
import { type Launch, LaunchFault, MAX_WORK_GROUP_SIZE, type Triple } from "./launch.ts";

export interface Grid {
  readonly dimensions: number;
  readonly global: Triple;
  readonly local: Triple;
  readonly offset: Triple;
  /** The work-groups along each dimension, a last partial one included. */
  readonly groups: Triple;
}

export interface GroupLimits {
  readonly maxWorkGroupSize?: number;
  readonly requiredWorkGroupSize?: readonly number[] | null;
}

export interface WorkGroup {
  readonly id: Triple;
  /** Less than `Grid.local` at the far edge of a grid that it does not divide. */
  readonly size: Triple;
  readonly items: number;
}

/** The largest work-group that the runner picks by itself. */
const USUAL_SIZE = 256;

export function makeGrid(launch: Launch, limits: GroupLimits, allowPartialGroups: boolean): Grid {
  const { dimensions, global, offset, place } = launch;
  const most = Math.min(limits.maxWorkGroupSize ?? Infinity, MAX_WORK_GROUP_SIZE);
  const required = limits.requiredWorkGroupSize ?? null;
  if (![most, ...(required ?? [])].every((size) => Number.isInteger(size) && size >= 1)) {
    throw new LaunchFault(`'${launch.kernel}' declares a work-group size that is not a positive integer`);
  }
  const local = launch.local ?? (required === null ? pickLocal(global, most) : triple((axis) => required[axis] ?? 1));
  if (required !== null && required.some((size, axis) => size !== local[axis])) {
    throw new LaunchFault(`${place}.local: the kernel requires work-groups of ${required.join(" x ")}`);
  }
  if (local[0] * local[1] * local[2] > most) {
    throw new LaunchFault(`${place}.local: the kernel allows at most ${most} work-items in a work-group`);
  }
  if (!allowPartialGroups && global.some((size, axis) => size % local[axis] !== 0)) {
    throw new LaunchFault(`${place}.local: does not divide "global", which only amdhsa allows`);
  }
  return { dimensions, global, local, offset, groups: triple((axis) => Math.ceil(global[axis] / local[axis])) };
}

function pickLocal(global: Triple, most: number): Triple {
  let room = Math.min(most, USUAL_SIZE);
  return triple((axis) => {
    let size = Math.min(room, global[axis]);
    while (global[axis] % size !== 0) size--;
    room = Math.floor(room / size);
    return size;
  });
}

function triple(along: (axis: number) => number): Triple {
  return [along(0), along(1), along(2)];
}

/** With x changing fastest. */
export function* workGroups({ global, local, groups }: Grid): Generator<WorkGroup> {
  for (let z = 0; z < groups[2]; z++) {
    for (let y = 0; y < groups[1]; y++) {
      for (let x = 0; x < groups[0]; x++) {
        const id = [x, y, z] as const;
        const size = triple((axis) => Math.min(local[axis], global[axis] - id[axis] * local[axis]));
        yield { id, size, items: size[0] * size[1] * size[2] };
      }
    }
  }
}

/** Along one axis, the id of the work-item numbered `item` within its group. */
export function localId({ size }: WorkGroup, item: number, axis: number): number {
  if (axis === 0) return item % size[0];
  return axis === 1 ? Math.floor(item / size[0]) % size[1] : Math.floor(item / (size[0] * size[1]));
}
