/** Text files of every kind, in and out. */
import { inputError } from "./diagnostics.ts";
import { MAX_FILE_BYTES, tooLarge } from "./limits.ts";

/** Its lines end in a line feed, with or without a carriage return before it. */
export function decodeText(input: string | Uint8Array): string {
  if (input.length > MAX_FILE_BYTES) throw inputError(tooLarge("a text", input.length, MAX_FILE_BYTES, "bytes"));
  const text = decode(input);
  // Were only carriage returns left to end the lines, the first comment would hide the whole file.
  return text.includes("\n") ? text : text.replaceAll("\r", "\n");
}

/** UTF-8, or UTF-16 where a byte order mark says so. Other bytes, as Latin-1 in a comment, become U+FFFD. */
function decode(input: string | Uint8Array): string {
  if (typeof input === "string") return input.startsWith("\ufeff") ? input.slice(1) : input;
  // Node has a decoder for big-endian UTF-16 only when it is built with all of ICU.
  if (input[0] === 0xfe && input[1] === 0xff)
    return new TextDecoder("utf-16le").decode(input.map((_, i) => input[i ^ 1]));
  return new TextDecoder(input[0] === 0xff && input[1] === 0xfe ? "utf-16le" : "utf-8").decode(input);
}

/** For a listing, which must not outgrow what can be read again. */
export function joinText(parts: readonly string[], separator = ""): string {
  const length = parts.reduce((sum, part) => sum + part.length + separator.length, 0);
  if (length > MAX_FILE_BYTES) throw inputError(tooLarge("a listing", length, MAX_FILE_BYTES, "bytes"));
  return parts.join(separator);
}
