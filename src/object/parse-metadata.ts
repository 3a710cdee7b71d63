/** Reads the YAML of an `.amdgpu_metadata` block. Only the assembler imports this, since the package is slow to load. */
import { parseDocument } from "yaml";
import { inputError, type SourceText } from "../support/diagnostics.ts";
import { metadataFault, type MetadataMap } from "./message-pack.ts";

/** `yaml` is the text between the two directives, and starts at `offset` in `source`. */
export function parseMetadata(yaml: string, source: SourceText | null, offset: number): MetadataMap {
  const document = parseDocument(yaml.trimEnd(), {
    prettyErrors: false,
    logLevel: "error",
    customTags: [{ tag: "!str", resolve: (text: string): string => text }],
  });
  const [error] = document.errors;
  if (error !== undefined) throw inputError(`invalid metadata: ${error.message}`, source, offset + error.pos[0]);
  let metadata: unknown;
  try {
    metadata = document.toJS();
  } catch (cause) {
    throw inputError(`invalid metadata: ${(cause as Error).message}`, source, offset);
  }
  const fault = metadataFault(metadata);
  if (fault !== null) throw inputError(`invalid metadata: ${fault}`, source, offset);
  return metadata as MetadataMap;
}
