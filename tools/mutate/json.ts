/** Mutations of a JSON document that leave it JSON. */
import type { Random } from "../../src/support/random.ts";
import { changeCount, nearNumber } from "./numbers.ts";

type Container = Record<string, unknown>;

const STRINGS =
  `i8 u16 i32 u64 f16 f32 f64 k main zeros text both __proto__ 0xffff8000 -inf four.npy four.raw 2d 3d cube
  1darray 2dmsaa 2darraymsaa r8uint rgb32float rg11b10float r5g6b5unorm rgba8srgb mirror mirrorOnceBorder white index
  primitiveMask`.split(/\s+/);
const KEYS = ["count", "samples", "layers", "levels", "local", "format", "minLod", "offset", "align", "__proto__"];

/** Every member of every object and array. */
function members(node: unknown, found: [Container, string][] = []): [Container, string][] {
  if (typeof node !== "object" || node === null) return found;
  for (const key in node) {
    found.push([node as Container, key]);
    members((node as Container)[key], found);
  }
  return found;
}

export function mutateJson(random: Random, seed: string): string {
  const root: unknown = JSON.parse(seed);
  const all = members(root);
  const likeOf = (old: unknown): unknown => {
    if (typeof old === "number") return random.chance(0.05) ? old + 0.5 : Number(nearNumber(random, BigInt(old | 0)));
    return typeof old === "string"
      ? random.pick(STRINGS)
      : typeof old === "boolean"
        ? !old
        : random.pick([null, [], {}]);
  };
  for (let left = changeCount(random); left > 0; left--) {
    const [parent, key] = random.pick(all);
    const [otherParent, otherKey] = random.pick(all);
    const other: unknown = JSON.parse(JSON.stringify(otherParent[otherKey] ?? null));
    const kind = random.below(20);
    if (kind < 13) parent[key] = likeOf(parent[key]);
    else if (kind < 15) parent[key] = other;
    else if (Array.isArray(parent)) parent.splice(Number(key), kind & 1, ...(kind < 18 ? [] : [other]));
    else if (kind < 18) delete parent[key];
    else if (kind < 19) parent[otherKey] = other;
    else
      Object.defineProperty(parent, random.pick(KEYS), {
        value: likeOf(1),
        enumerable: true,
        writable: true,
        configurable: true,
      });
  }
  return JSON.stringify(root);
}
