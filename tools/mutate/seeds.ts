/** The valid inputs that mutations start from: the project's own files, and what the compiler makes of them. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { isOnPath } from "../support/command.ts";

/** By path. A name with `.gcn.` or `.r600.` suits only that family. */
export type Seeds = ReadonlyMap<string, Uint8Array>;

const OWN = "tools/mutate/seeds";
const BORROWED = [
  "test/llvm/inputs/clang14_ocl_O2.bc",
  "test/shaders/inputs/ps-tex-alphatest.ll",
  "test/terascale/shaders/ps_tex_kill.ll",
  "test/terascale/shaders/ps_dyn_vector.ll",
  "test/terascale/shaders/vs_const_indexed.ll",
  "test/terascale/shaders/vs_stream_out.ll",
];
const ASSEMBLER = "llvm-as-22";

/** Bitcode is made from the IR where LLVM's assembler is installed; without it there is one file of it. */
export function readSeeds(withLlvm: boolean = isOnPath(ASSEMBLER)): Seeds {
  const own = readdirSync(OWN).map((name) => `${OWN}/${name}`);
  const seeds = new Map([...own.sort(), ...BORROWED].map((path) => [path, new Uint8Array(readFileSync(path))]));
  for (const path of withLlvm ? own.filter((each) => /(?<!legacy)\.ll$/.test(each)) : []) {
    const bitcode = execFileSync(ASSEMBLER, ["--disable-verify", "-o", "-", path]);
    seeds.set(path.replace(/ll$/, "bc"), new Uint8Array(bitcode));
  }
  return seeds;
}
