/** Whole numbers that may pass 32 bits. */

/** An alignment of 0 asks for none, as in ELF. */
export function alignUp(size: number, align: number): number {
  return align > 1 ? compact(Math.ceil(size / align) * align) : size;
}

/**
 * The same number, as a small integer where it is one. Once a field has held a double, even a whole one, V8 boxes that
 * field in every object of the class.
 */
export function compact(number: number): number {
  const word = number | 0;
  return word === number ? word : number;
}
