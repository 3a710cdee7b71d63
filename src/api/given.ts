/** Checks what the library is given. Its callers may have no type checker, and a wrong value must not pass for a default. */
import { inputError } from "../support/diagnostics.ts";
import type { AssembleOptions } from "./assemble.ts";
import type { CompileOptions } from "./compile.ts";
import type { DisassembleOptions } from "./disassemble.ts";
import type { Source, SourceFile } from "./options.ts";
import type { RunOptions } from "./run.ts";

type Options = AssembleOptions & CompileOptions & DisassembleOptions & RunOptions;
type Kind = "string" | "boolean" | "function" | "whole number" | "list";

const KINDS: Readonly<Record<keyof Options, Kind>> = {
  cpu: "string",
  triple: "string",
  features: "string",
  codeObjectVersion: "whole number",
  file: "string",
  optLevel: "whole number",
  emit: "string",
  showEncoding: "boolean",
  legacyIr: "boolean",
  link: "list",
  verify: "boolean",
  onDump: "function",
  onTime: "function",
  readInclude: "function",
  raw: "boolean",
  interpret: "boolean",
  maxSteps: "whole number",
  seed: "whole number",
  lenient: "boolean",
  onProgress: "function",
  onTrace: "function",
  traceWave: "whole number",
  launchFile: "string",
  readFile: "function",
};

function isOfKind(value: unknown, kind: Kind): boolean {
  if (kind === "whole number") return value === Infinity || (Number.isInteger(value) && (value as number) >= 0);
  return kind === "list" ? Array.isArray(value) : typeof value === kind;
}

/** Names that are not known are let by, so that options can be kept in an object with other things. */
export function checkOptions(options: Options): void {
  if (typeof options !== "object" || options === null) throw inputError("the options must be an object");
  for (const name in options) {
    const [kind, value] = [KINDS[name as keyof Options] as Kind | undefined, options[name as keyof Options]];
    if (kind !== undefined && value !== undefined && !isOfKind(value, kind)) {
      throw inputError(`the option '${name}' must be a ${kind}`);
    }
  }
}

/** A plain array of this realm: `instanceof` fails for another's, and the `slice` of Node's `Buffer` does not copy. */
export function givenBytes(bytes: Uint8Array, what: string, expected = "a Uint8Array"): Uint8Array {
  if (!ArrayBuffer.isView(bytes)) throw inputError(`${what} must be ${expected}`);
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function givenContent(content: string | Uint8Array, what: string): string | Uint8Array {
  return typeof content === "string" ? content : givenBytes(content, what, "a string or a Uint8Array");
}

export function givenFile(each: SourceFile): SourceFile {
  if (typeof (each as SourceFile | null)?.file !== "string") throw inputError("each file must be { file, content }");
  return { file: each.file, content: givenContent(each.content, `the content of ${each.file}`) };
}

/** `file` names a source that is not a list. */
export function givenFiles(source: Source, file: string): SourceFile[] {
  if (!Array.isArray(source)) return [{ file, content: givenContent(source as string | Uint8Array, "the source") }];
  if (source.length === 0) throw inputError("there is no source to compile");
  return source.map(givenFile);
}
