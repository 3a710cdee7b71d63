/**
 * OpenCL C to the IR that a driver would hand to a back end, and that IR to llc's object. Both are kept in the cache,
 * in a folder named for all that they depend on. So is a refusal, since clang is slow to give one.
 */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Family } from "../../src/target/chips.ts";
import { Abi, type Target } from "../../src/target/target.ts";
import { execute, type Outcome, UsageError } from "../support/command.ts";
import { cacheFolder, LIBCLC_FOLDER } from "./debian.ts";

export const INCLUDE_FOLDER = fileURLToPath(new URL("include", import.meta.url));
/** llc never finishes on a few files for TeraScale. */
const LLC_TIMEOUT = 120_000;

export interface Source {
  readonly name: string;
  readonly path: string;
  readonly flags: readonly string[];
}

/** A file in the cache, or why there is none. */
export type Built = { readonly path: string; readonly refusal?: undefined } | { readonly refusal: string };

export class Toolchain {
  private constructor(
    readonly target: Target,
    private readonly flags: readonly string[],
    private readonly folder: string,
  ) {}

  static async create(target: Target): Promise<Toolchain> {
    const { chip, triple, abi, family } = target;
    const library = [...[chip.name, ...chip.aliases].map((name) => `${name}-${triple}`), triple]
      .map((name) => join(LIBCLC_FOLDER, `${name}.bc`))
      .find((path) => existsSync(path));
    if (library === undefined) throw new UsageError(`libclc has no build for ${chip.name} in ${LIBCLC_FOLDER}`);
    const flags = [
      ...`-x cl -cl-std=CL1.2 -D__OPENCL_VERSION__=120 -O2 -w -S -emit-llvm -nogpulib`.split(" "),
      ...`-target ${triple} -mcpu=${chip.name} -mllvm -amdgpu-internalize-symbols`.split(" "),
      ...`-Xclang -finclude-default-header -Xclang -mlink-builtin-bitcode -Xclang ${library}`.split(" "),
      ...switchesOf(target).flatMap((feature) => ["-Xclang", "-target-feature", "-Xclang", feature]),
      ...(family === Family.Gcn ? ["-include", "work-items.h"] : []),
      ...(abi === Abi.Hsa ? ["-DSKERRY_AMDHSA"] : []),
    ];
    const headers = readdirSync(INCLUDE_FOLDER).map((name) => readFileSync(join(INCLUDE_FOLDER, name), "utf8"));
    const version = (await execute("clang-22", ["--version"])).output;
    return new Toolchain(target, flags, join(cacheFolder(), `${chip.name}-${digest(version, ...flags, ...headers)}`));
  }

  get llcFlags(): string[] {
    const { triple, chip } = this.target;
    const features = switchesOf(this.target).map((feature) => `-mattr=${feature}`);
    return [`-mtriple=${triple}`, `-mcpu=${chip.name}`, ...features, "-O2", "-filetype=obj"];
  }

  /** Linked with libclc and optimised, with only the kernels left visible. */
  buildIr(source: Source): Promise<Built> {
    const key = digest(readFileSync(source.path, "latin1"), ...source.flags);
    return cached(join(this.folder, `${basename(source.name)}-${key}.ll`), async (output) => {
      const clang = await execute("clang-22", [
        ...this.flags,
        `-I${INCLUDE_FOLDER}`,
        ...source.flags,
        source.path,
        "-o",
        output,
      ]);
      if (clang.failure !== null) return `clang refuses it: ${verdict(clang).replace(/.*error: /, "")}`;
      const kernels = kernelNames(readFileSync(output, "utf8"));
      if (kernels.length === 0) return "has no kernel";
      const passes = ["-passes=internalize,globaldce", `-internalize-public-api-list=${kernels.join()}`];
      const opt = await execute("opt-22", ["-S", ...passes, output]);
      if (opt.failure !== null) throw new UsageError(`opt-22 fails on ${source.name}: ${opt.failure}`);
      writeFileSync(output, opt.output);
      const declared = [...opt.output.matchAll(/^declare .*?@([^(]+)\(/gm)].map((match) => match[1]);
      const lacking = declared.find((name) => !name.startsWith("llvm."));
      return lacking === undefined ? null : `libclc lacks ${lacking}`;
    });
  }

  buildWithLlc(irPath: string): Promise<Built> {
    return cached(irPath.replace(/\.ll$/, ".llc.o"), async (output) => {
      const llc = await execute("llc-22", [...this.llcFlags, irPath, "-o", output], { timeout: LLC_TIMEOUT });
      if (llc.milliseconds >= LLC_TIMEOUT) return "llc does not finish";
      return llc.failure === null ? null : `llc fails: ${verdict(llc)}`;
    });
  }
}

function switchesOf({ switches }: Target): string[] {
  return [...switches].map(([name, isOn]) => `${isOn ? "+" : "-"}${name}`);
}

export function kernelNames(ir: string): string[] {
  return [...ir.matchAll(/^define [^@\n]*\bamdgpu_kernel [^@\n]*@([^(]+)\(/gm)].map((match) => match[1]);
}

/** A failure that is the input's fault, and so may be remembered. */
function verdict({ failure, killed }: Outcome): string {
  if (killed) throw new UsageError(`a compiler was stopped: ${failure}`);
  return failure ?? "";
}

function digest(...parts: string[]): string {
  return createHash("sha256").update(parts.join("\0")).digest("hex").slice(0, 10);
}

/** `make` writes the file that it is given, or says why it cannot. */
async function cached(path: string, make: (output: string) => Promise<string | null>): Promise<Built> {
  const refusalPath = `${path}.refused`;
  if (!existsSync(path) && !existsSync(refusalPath)) {
    mkdirSync(join(path, ".."), { recursive: true });
    const scratch = `${path}.${process.pid}`;
    try {
      const refusal = await make(scratch);
      if (refusal !== null) writeFileSync(scratch, refusal);
      renameSync(scratch, refusal === null ? path : refusalPath);
    } finally {
      rmSync(scratch, { force: true });
    }
  }
  return existsSync(path) ? { path } : { refusal: readFileSync(refusalPath, "utf8") };
}
