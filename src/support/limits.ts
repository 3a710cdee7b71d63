/** The limits that several parts share. `docs/limits.md` lists all that there are. */

/** Of a file that is read, and of an object that is written. Text then fits a string, and a position in bits 31 bits. */
export const MAX_FILE_BYTES = 256_000_000;

/** Of a section or a symbol. In IR a greater one is taken as this. */
export const MAX_ALIGNMENT = 1 << 30;

export function tooLarge(what: string, size: number, limit: number, unit: string): string {
  return `${what} of ${size} ${unit} is too large: the limit is ${limit}`;
}
