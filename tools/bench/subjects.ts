/** What the parts of the benchmark share: their settings, and the programs in the forms that they measure. */
import { fileURLToPath } from "node:url";
import type * as Api from "../../src/api/index.ts";
import type { Source, Toolchain } from "../corpus/build.ts";
import { mapInParallel, select } from "../support/command.ts";

export type Library = typeof Api;

export interface Settings {
  /** The built package. */
  readonly library: Library;
  readonly filters: readonly string[];
  readonly sample: number;
  readonly rounds: number;
  readonly jobs: number;
}

export interface Subject extends Source {
  readonly irPath: string;
  readonly llcObjectPath: string;
}

export function exampleSource(name: string): Source {
  return { name, path: fileURLToPath(new URL(`../../examples/${name}.cl`, import.meta.url)), flags: [] };
}

/** Those of the sources that the settings choose, and that clang and llc can compile. */
export async function prepare(
  sources: readonly Source[],
  toolchain: Toolchain,
  settings: Settings,
): Promise<Subject[]> {
  const chosen = select(sources, settings.filters, settings.sample);
  if (chosen.length === 0) console.log("no file matches --filter");
  const built = await mapInParallel(chosen, settings.jobs, (source) => build(source, toolchain));
  return built.filter((subject) => subject !== null);
}

async function build(source: Source, toolchain: Toolchain): Promise<Subject | null> {
  const skip = (reason: string): null => {
    console.log(`skip ${source.name}: ${reason}`);
    return null;
  };
  const ir = await toolchain.buildIr(source);
  if (ir.refusal !== undefined) return skip(ir.refusal);
  const peer = await toolchain.buildWithLlc(ir.path);
  if (peer.refusal !== undefined) return skip(peer.refusal);
  return { ...source, irPath: ir.path, llcObjectPath: peer.path };
}
