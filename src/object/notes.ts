/** ELF notes, and the one among them that holds a code object's metadata as MessagePack. */
import { inputError } from "../support/diagnostics.ts";
import { alignUp } from "../support/numbers.ts";
import { encodeUtf8, packWords, readString, viewOf } from "./bytes.ts";
import { type MetadataMap, packMetadata } from "./message-pack.ts";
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

const HEADER_SIZE = 12;

function encodeNote({ owner, type, contents }: Note): Uint8Array {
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

/** The whole note, for HSA or for PAL. */
export function encodeMetadataNote(metadata: MetadataMap): Uint8Array {
  return encodeNote({ owner: "AMDGPU", type: NoteType.Metadata, contents: packMetadata(metadata) });
}

/** The note of `.amd_amdgpu_isa`, which objects for ABIs other than HSA carry. */
export function encodeIsaNote(targetId: string): Uint8Array {
  return encodeNote({ owner: "AMD", type: NoteType.IsaName, contents: encodeUtf8(targetId) });
}
