/** The Debian packages that the measurements need: tools, which must be installed, and corpora, which need not be. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { execute, isOnPath, UsageError } from "../support/command.ts";

export const LIBCLC_FOLDER = "/usr/lib/clc";

export function cacheFolder(): string {
  return resolve(process.env.SKERRY_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "skerry"));
}

export function requireToolchain(): void {
  const present = {
    "clang-22": isOnPath("clang-22"),
    "llvm-22": isOnPath("llc-22") && isOnPath("opt-22"),
    "libclc-22": existsSync(LIBCLC_FOLDER),
  };
  const missing = Object.entries(present).flatMap(([name, found]) => (found ? [] : [name]));
  if (missing.length === 0) return;
  throw new UsageError(`Debian packages are missing. Install them with: sudo apt-get install ${missing.join(" ")}`);
}

/** A folder of a package, given from the root: where it is installed, or else in a copy unpacked into the cache. */
export async function packageFolder(name: string, candidates: readonly string[]): Promise<string> {
  const copy = join(cacheFolder(), "packages", name);
  const find = (): string | undefined =>
    ["/", copy].flatMap((root) => candidates.map((folder) => join(root, folder))).find((path) => existsSync(path));
  if (find() === undefined && !existsSync(copy)) await unpack(name, copy);
  const found = find();
  if (found === undefined) throw new UsageError(`the Debian package ${name} has no ${candidates[0]}`);
  return found;
}

async function unpack(name: string, destination: string): Promise<void> {
  mkdirSync(join(destination, ".."), { recursive: true });
  const cwd = mkdtempSync(`${destination}-`);
  console.error(`Unpacking the Debian package ${name} into ${destination}`);
  try {
    const failure =
      (await execute("apt-get", ["download", name], { cwd })).failure ??
      (await execute("dpkg-deb", ["--extract", readdirSync(cwd)[0], "files"], { cwd })).failure;
    if (failure !== null) {
      throw new UsageError(
        `the Debian package ${name} is missing, and cannot be downloaded (${failure}).\n` +
          `Install it with: sudo apt-get update && sudo apt-get install ${name}`,
      );
    }
    renameSync(join(cwd, "files"), destination);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
