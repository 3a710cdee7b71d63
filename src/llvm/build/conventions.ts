/** Calling conventions, synchronisation scopes and data layouts, by the names and numbers that LLVM gives them. */
import { type MemoryAccess, Scope } from "../../ir/memory-access.ts";
import { Convention } from "../../ir/module.ts";

export function numberedConvention(number: number): Convention | undefined {
  const conventions: Record<number, Convention> = {
    0: Convention.C,
    8: Convention.C,
    9: Convention.C,
    75: Convention.C,
    76: Convention.Kernel,
    87: Convention.Vertex,
    88: Convention.Geometry,
    89: Convention.Pixel,
    90: Convention.Compute,
    91: Convention.Kernel,
    93: Convention.Hull,
    95: Convention.Local,
    96: Convention.Export,
    100: Convention.Gfx,
  };
  return conventions[number];
}

const SCOPES: Readonly<Record<string, Scope>> = {
  "": Scope.System,
  agent: Scope.Agent,
  // Where there are no clusters, the next wider scope serves.
  cluster: Scope.Agent,
  workgroup: Scope.WorkGroup,
  wavefront: Scope.Wavefront,
  singlethread: Scope.SingleThread,
};

/** False when there is no such scope. */
export function setScope(access: MemoryAccess, name: string): boolean {
  const base = name.replace(/(^|-)one-as$/, "");
  if (!Object.hasOwn(SCOPES, base)) return false;
  access.scope = SCOPES[base];
  access.oneAddressSpace = base !== name;
  return true;
}

/** Whether global pointers have 64 bits, as far as a module says. */
export function hasWidePointers(triple: string, dataLayout: string): boolean {
  if (triple.startsWith("amdgcn")) return true;
  if (triple.startsWith("r600")) return false;
  return !/(^|-)p:32/.test(dataLayout) || /-p1:64/.test(dataLayout);
}
