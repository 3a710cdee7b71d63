/** Results in the form that `skerry run --json` prints. */
import { inputError } from "../support/diagnostics.ts";
import { tooLarge } from "../support/limits.ts";
import { encodeBase64 } from "./elements.ts";
import type { LaunchFailure, LaunchResult, LaunchStats, LaunchSuccess, ShaderOutputs } from "./launch.ts";

export interface BytesJson {
  readonly base64: string;
}

export interface ShaderOutputsJson {
  readonly exports: Readonly<Record<string, BytesJson & { readonly bits: number; readonly channels: BytesJson }>>;
  readonly discarded: readonly number[];
  /** Left out when the launch has no `returns`. */
  readonly returned?: BytesJson;
}

export interface LaunchSuccessJson {
  readonly name: string;
  readonly ok: true;
  readonly args: readonly (BytesJson | null)[];
  /** These two are left out when empty. */
  readonly buffers?: Readonly<Record<string, BytesJson>>;
  readonly globals?: Readonly<Record<string, BytesJson>>;
  readonly shader?: ShaderOutputsJson;
  readonly stats: LaunchStats;
}

export interface ResultsJson {
  readonly launches: readonly (LaunchSuccessJson | LaunchFailure)[];
}

/** The document must fit one string. */
const MAX_JSON_BYTES = 1 << 28;

export function resultsToJson(results: readonly LaunchResult[]): ResultsJson {
  const size = results.flatMap(contentsOf).reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0);
  if (size > MAX_JSON_BYTES) {
    throw inputError(
      `${tooLarge("for JSON, a result", size, MAX_JSON_BYTES, "bytes")}; "save" writes a buffer to a file`,
    );
  }
  return { launches: results.map((result) => (result.ok ? successToJson(result) : result)) };
}

function contentsOf(result: LaunchResult): (Uint8Array | null | undefined)[] {
  if (!result.ok) return [];
  const { args, buffers, globals, shader } = result;
  const exported = [...(shader?.exports.values() ?? [])].map(({ bytes }) => bytes);
  return [...args, ...buffers.values(), ...globals.values(), ...exported, shader?.returned];
}

function successToJson({ name, args, buffers, globals, shader, stats }: LaunchSuccess): LaunchSuccessJson {
  return {
    name,
    ok: true,
    args: args.map((bytes) => bytes && bytesToJson(bytes)),
    ...(buffers.size > 0 && { buffers: byName(buffers, bytesToJson) }),
    ...(globals.size > 0 && { globals: byName(globals, bytesToJson) }),
    ...(shader && { shader: outputsToJson(shader) }),
    stats,
  };
}

function outputsToJson({ exports, discarded, returned }: ShaderOutputs): ShaderOutputsJson {
  return {
    exports: byName(exports, ({ bits, bytes, channels }) => ({
      bits,
      ...bytesToJson(bytes),
      channels: bytesToJson(channels),
    })),
    discarded,
    ...(returned.length > 0 && { returned: bytesToJson(returned) }),
  };
}

function bytesToJson(bytes: Uint8Array): BytesJson {
  return { base64: encodeBase64(bytes) };
}

function byName<Item, Json>(table: ReadonlyMap<string, Item>, toJson: (item: Item) => Json): Record<string, Json> {
  return Object.fromEntries([...table].map(([name, item]) => [name, toJson(item)]));
}
