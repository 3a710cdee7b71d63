/** ELF notes, and the one among them that holds a code object's metadata as MessagePack. */
import { decode, encode } from "@msgpack/msgpack";
import { inputError } from "../support/diagnostics.ts";
import { alignUp, concatBytes, encodeUtf8, packWords, readString, viewOf } from "./bytes.ts";
import { type ObjectFile, SectionType } from "./object-file.ts";

export const NOTE_SECTION = ".note";

export const enum NoteType {
  /** Owner "AMD": the target id, as text. */
  IsaName = 11,
  /** Owner "AMDGPU". */
  Metadata = 32,
}

export interface Note {
  readonly owner: string;
  readonly type: number;
  readonly contents: Uint8Array;
}

export type Metadata = string | number | boolean | null | readonly Metadata[] | MetadataMap;
export interface MetadataMap {
  readonly [key: string]: Metadata | undefined;
}

const HEADER_SIZE = 12;

export function encodeNote({ owner, type, contents }: Note): Uint8Array {
  const start = HEADER_SIZE + alignUp(owner.length + 1, 4);
  const bytes = new Uint8Array(start + alignUp(contents.length, 4));
  bytes.set(packWords([owner.length + 1, contents.length, type]));
  bytes.set(encodeUtf8(owner), HEADER_SIZE);
  bytes.set(contents, start);
  return bytes;
}

export function readNotes(object: ObjectFile): Note[] {
  const notes: Note[] = [];
  for (const { name, type, bytes } of object.sections) {
    if (type !== SectionType.Note) continue;
    const view = viewOf(bytes);
    for (let at = 0; at + HEADER_SIZE <= bytes.length;) {
      const start = at + HEADER_SIZE + alignUp(view.getUint32(at, true), 4);
      const end = start + view.getUint32(at + 4, true);
      if (end > bytes.length) throw inputError(`malformed ELF file: a note runs past the end of ${name}`);
      const owner = readString(bytes.subarray(0, start), at + HEADER_SIZE);
      notes.push({ owner, type: view.getUint32(at + 8, true), contents: bytes.subarray(start, end) });
      at = alignUp(end, 4);
    }
  }
  return notes;
}

/** The whole note. Keys are sorted, as LLVM has them. */
export function encodeMetadataNote(metadata: MetadataMap): Uint8Array {
  const contents = encode(metadata, { sortKeys: true, ignoreUndefined: true });
  return encodeNote({ owner: "AMDGPU", type: NoteType.Metadata, contents });
}

/** PAL's form of the note, in which a key that is a register's number, with or without its name, is an integer. */
export function encodePalNote(metadata: MetadataMap): Uint8Array {
  return encodeNote({ owner: "AMDGPU", type: NoteType.Metadata, contents: concatBytes(packPal(metadata)) });
}

/** The package writes only strings as keys, so maps and lists are framed here. */
function packPal(node: Metadata): Uint8Array[] {
  const header = (short: number, long: number, count: number): Uint8Array =>
    count < 16 ? Uint8Array.of(short | count) : Uint8Array.of(long, count >> 24, count >> 16, count >> 8, count);
  if (Array.isArray(node)) return [header(0x90, 0xdd, node.length), ...node.flatMap(packPal)];
  if (!isMetadataMap(node)) return [encode(node)];
  const entries = Object.entries(node)
    .map(([key, value]) => [/^(\d+|0x[\da-f]+)( \(.*\))?$/i.test(key) ? parseInt(key) : key, value ?? null] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return [header(0x80, 0xdf, entries.length), ...entries.flatMap(([key, value]) => [encode(key), ...packPal(value)])];
}

/** `what` names the bytes in a diagnostic. */
export function decodeMetadata(contents: Uint8Array, what: string): MetadataMap {
  let value: unknown;
  try {
    value = decode(contents, { maxArrayLength: contents.length, maxMapLength: contents.length });
  } catch (error) {
    throw inputError(`malformed ${what}: ${(error as Error).message}`);
  }
  if (!isMetadataMap(value)) throw inputError(`malformed ${what}: it is not a map`);
  return value;
}

/** The note of `.amd_amdgpu_isa`, which objects for ABIs other than HSA carry. */
export function encodeIsaNote(targetId: string): Uint8Array {
  return encodeNote({ owner: "AMD", type: NoteType.IsaName, contents: encodeUtf8(targetId) });
}

export function isMetadataMap(value: unknown): value is MetadataMap {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** One map for each metadata note: a code object that was linked from several objects has several. */
export function readMetadata(object: ObjectFile): MetadataMap[] {
  const notes = readNotes(object).filter((note) => note.owner === "AMDGPU" && note.type === NoteType.Metadata);
  return notes.map(({ contents }) => decodeMetadata(contents, "metadata note"));
}

/** A kernel's entry under `amdhsa.kernels`. */
export function findKernelMetadata(object: ObjectFile, name: string): MetadataMap | undefined {
  const kernels = readMetadata(object).flatMap((metadata) => metadata["amdhsa.kernels"]);
  return kernels.filter(isMetadataMap).find((kernel) => kernel[".symbol"] === `${name}.kd`);
}
