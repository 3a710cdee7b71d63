/** Reads the metadata in a code object's notes. It is apart from the writer, so that a compile does not load the package. */
import { decode } from "@msgpack/msgpack";
import { inputError } from "../support/diagnostics.ts";
import { isMetadataMap, metadataFault, type MetadataMap } from "./message-pack.ts";
import { NoteType, readNotes } from "./notes.ts";
import type { ObjectFile } from "./object-file.ts";

/** `what` names the bytes in a diagnostic. */
export function unpackMetadata(bytes: Uint8Array, what: string): MetadataMap {
  let value: unknown;
  try {
    value = decode(bytes, { maxArrayLength: bytes.length, maxMapLength: bytes.length });
  } catch (error) {
    throw inputError(`malformed ${what}: ${(error as Error).message}`);
  }
  const fault = metadataFault(value);
  if (fault !== null) throw inputError(`malformed ${what}: ${fault}`);
  return value as MetadataMap;
}

/** One map for each metadata note: a code object that was linked from several objects has several. */
export function readMetadata(object: ObjectFile): MetadataMap[] {
  const notes = readNotes(object).filter((note) => note.owner === "AMDGPU" && note.type === NoteType.Metadata);
  return notes.map(({ contents }) => unpackMetadata(contents, "metadata note"));
}

/** A kernel's entry under `amdhsa.kernels`. */
export function findKernelMetadata(object: ObjectFile, name: string): MetadataMap | undefined {
  const kernels = readMetadata(object).flatMap((metadata) => metadata["amdhsa.kernels"]);
  return kernels.filter(isMetadataMap).find((kernel) => kernel[".symbol"] === `${name}.kd`);
}
