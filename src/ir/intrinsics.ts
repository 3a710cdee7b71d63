/** The intrinsics that have no `Op` of their own, with what the shared passes need to know of each. */

export const enum Effect {
  None = 0,
  ReadsMemory = 1 << 0,
  WritesMemory = 1 << 1,
  /** Must stay, and stay in order with its like, though it writes no memory that a load could see. */
  Ordered = 1 << 2,
  /** Depends on which lanes run it together, so it cannot move to another block. */
  Convergent = 1 << 3,
  /** Differs between lanes, even when its operands do not. */
  Divergent = 1 << 4,
  /** The same in all lanes, even when its operands are not. */
  Uniform = 1 << 5,
}

export interface Intrinsic {
  /** Without `llvm.` and without type suffixes. */
  readonly name: string;
  /** A set of `Effect`. */
  readonly effects: number;
}

/** Names with the same effects share a row. `{a,b}` stands for each alternative. */
const ROWS: readonly (readonly [number, string])[] = [
  [Effect.Divergent, "amdgcn.workitem.id.{x,y,z} r600.read.tidig.{x,y,z} amdgcn.mbcnt.{lo,hi}"],
  [
    Effect.None,
    "amdgcn.workgroup.id.{x,y,z} amdgcn.{dispatch,queue,implicitarg,kernarg.segment}.ptr amdgcn.dispatch.id",
  ],
  [Effect.None, "r600.read.{tgid,ngroups,global.size,local.size}.{x,y,z} r600.implicitarg.ptr"],
  [Effect.None, "amdgcn.div.{scale,fmas,fixup} amdgcn.frexp.{mant,exp} amdgcn.class"],
  [Effect.Ordered | Effect.Convergent, "amdgcn.s.barrier amdgcn.wave.barrier"],
  [Effect.Ordered | Effect.Convergent | Effect.ReadsMemory | Effect.WritesMemory, "r600.group.barrier"],
  [Effect.Ordered, "trap debugtrap amdgcn.s.sendmsg amdgcn.s.sendmsghalt"],
  [Effect.Convergent | Effect.Uniform, "amdgcn.readfirstlane amdgcn.readlane amdgcn.ballot"],
  // The upper word of the flat addresses of local (3) or private (5) memory, which lowering uses for casts.
  [Effect.None, "skerry.aperture"],
];

function expand(pattern: string): string[] {
  const match = /\{(.*?)\}/.exec(pattern);
  return match === null ? [pattern] : match[1].split(",").flatMap((each) => expand(pattern.replace(match[0], each)));
}

let byName: Map<string, Intrinsic> | undefined;

export function findIntrinsic(name: string): Intrinsic | undefined {
  byName ??= new Map(
    ROWS.flatMap(([effects, names]) =>
      names
        .split(" ")
        .flatMap(expand)
        .map((each) => [each, { name: each, effects }] as const),
    ),
  );
  return byName.get(name);
}

/** For a name that the compiler itself supplies. */
export function intrinsic(name: string): Intrinsic {
  const found = findIntrinsic(name);
  if (found === undefined) throw new Error(`no intrinsic is named ${name}`);
  return found;
}
