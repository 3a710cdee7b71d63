/** Turns OpenCL C into bitcode, with the clang and the libclc that are installed. */
import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { inputError } from "../support/diagnostics.ts";
import { Family, Generation } from "../target/chips.ts";
import { Abi, type Target } from "../target/target.ts";
import { failureCause } from "./files.ts";
import { tidyingUp } from "./interrupt.ts";
import { openclPrelude } from "./opencl-prelude.ts";

export interface OpenclOptions {
  readonly target: Target;
  readonly optLevel: number;
  /** No other input can call its functions, so only its kernels need be kept. */
  readonly alone: boolean;
  /** They come last, so they override ours. */
  readonly clangFlags: readonly string[];
}

const LIBCLC_FOLDERS = [
  "/usr/lib/clc",
  "/usr/lib64/clc",
  "/usr/share/clc",
  "/usr/local/share/clc",
  "/opt/homebrew/share/clc",
];

/** clang's own diagnostics go straight to standard error. */
export function compileOpencl(path: string, { target, optLevel, alone, clangFlags }: OpenclOptions): Uint8Array {
  const clang = process.env.SKERRY_CLANG || findClang();
  const libclc = findLibclc(target);
  let folder: string | undefined;
  const runClang = (): SpawnSyncReturns<Buffer> => {
    folder = mkdtempSync(join(tmpdir(), "skerry-"));
    const prelude = join(folder, "prelude.h");
    writeFileSync(prelude, openclPrelude(target));
    const flags = [
      ["-target", target.triple, `-mcpu=${target.chip.name}`, `-O${optLevel}`, "-nogpulib"],
      target.abi === Abi.Hsa ? [`-mcode-object-version=${target.codeObjectVersion}`] : [],
      ["-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-include", prelude],
      ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", libclc],
      alone ? ["-mllvm", "-amdgpu-internalize-symbols"] : [],
      ["-c", "-emit-llvm", "-o", "-", ...clangFlags, "-x", "cl", path.startsWith("-") ? resolve(path) : path],
    ];
    return spawnSync(clang, flags.flat(), { stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity });
  };
  try {
    const done = tidyingUp(runClang, () => folder !== undefined && rmSync(folder, { recursive: true, force: true }));
    if (done.error !== undefined) throw done.error;
    if (done.status === 0) return done.stdout;
  } catch (error) {
    throw inputError(`cannot run '${clang}': ${failureCause(error)}`);
  }
  throw inputError(`${path}: clang could not compile it`);
}

/** The one with the highest version in its name, or else plain `clang`: only a new one reads a new libclc. */
function findClang(): string {
  const found = (process.env.PATH ?? "").split(delimiter).flatMap((folder) =>
    entries(folder).flatMap((name) => {
      const match = /^clang(?:-(\d+))?(?:\.exe)?$/.exec(name);
      return match === null ? [] : [{ path: join(folder, name), version: Number(match[1] ?? 0) }];
    }),
  );
  const newest = found.sort((a, b) => b.version - a.version).at(0);
  if (newest !== undefined) return newest.path;
  throw inputError(
    "OpenCL source needs clang: install it ('apt install clang' on Debian), or name one in SKERRY_CLANG",
  );
}

function entries(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** libclc has a build for each ABI, and on TeraScale for each set of float instructions. */
function libclcName({ family, generation, features, abi }: Target): string {
  if (family === Family.TeraScale) {
    return `${generation === Generation.Cayman ? "cayman" : features.hasFma32 ? "cypress" : "cedar"}-r600--.bc`;
  }
  return abi === Abi.Hsa
    ? "amdgcn-amd-amdhsa.bc"
    : abi === Abi.Mesa
      ? "tahiti-amdgcn-mesa-mesa3d.bc"
      : "tahiti-amdgcn--.bc";
}

function findLibclc(target: Target): string {
  const name = libclcName(target);
  const folders = process.env.SKERRY_LIBCLC ? [process.env.SKERRY_LIBCLC] : LIBCLC_FOLDERS;
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (found !== undefined) return found;
  throw inputError(
    `OpenCL source needs libclc's ${name}: install libclc ('apt install libclc-22' on Debian), or name its folder in SKERRY_LIBCLC`,
  );
}
