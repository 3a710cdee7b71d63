/** Results in the form that `skerry run --json` prints. */
import { encodeBase64 } from "./elements.ts";
import type { LaunchFailure, LaunchResult, LaunchStats, ShaderOutputs } from "./launch.ts";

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

export function resultsToJson(results: readonly LaunchResult[]): ResultsJson {
  return {
    launches: results.map((result) => {
      if (!result.ok) return result;
      return {
        name: result.name,
        ok: true,
        args: result.args.map((bytes) => (bytes === null ? null : { base64: encodeBase64(bytes) })),
        ...(result.buffers.size > 0 && { buffers: byName(result.buffers) }),
        ...(result.globals.size > 0 && { globals: byName(result.globals) }),
        ...(result.shader && { shader: outputsToJson(result.shader) }),
        stats: result.stats,
      };
    }),
  };
}

function outputsToJson({ exports, discarded, returned }: ShaderOutputs): ShaderOutputsJson {
  return {
    exports: Object.fromEntries(
      [...exports].map(([target, { bits, bytes, channels }]) => [
        target,
        { bits, base64: encodeBase64(bytes), channels: { base64: encodeBase64(channels) } },
      ]),
    ),
    discarded,
    ...(returned.length > 0 && { returned: { base64: encodeBase64(returned) } }),
  };
}

function byName(table: ReadonlyMap<string, Uint8Array>): Record<string, BytesJson> {
  return Object.fromEntries([...table].map(([name, bytes]) => [name, { base64: encodeBase64(bytes) }]));
}
