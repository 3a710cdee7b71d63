/** The sizes beyond which input is refused, so that no file can exhaust the stack or the memory. */
export { MAX_ALIGNMENT, tooLarge } from "../support/limits.ts";

/** Of types within types, constants within constants, and aliases of aliases. */
export const MAX_NESTING = 256;
/** Of a type written out in full, which named types can make exponentially long. */
export const MAX_TYPE_PARTS = 1 << 20;
export const MAX_INTEGER_BITS = 1 << 13;
export const MAX_VECTOR_LENGTH = 1 << 14;
/** Of a value that is held in registers. */
export const MAX_VALUE_BYTES = 1 << 18;
/** Of a global variable or a stack object. */
export const MAX_OBJECT_BYTES = 1 << 30;
/** Of one constant in bitcode, counting shared parts at each use. */
export const MAX_CONSTANT_PARTS = 1 << 22;

export function tooDeep(what: string): string {
  return `${what} are nested more than ${MAX_NESTING} deep`;
}
