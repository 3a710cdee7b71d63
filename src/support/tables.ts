/**
 * Zeroed typed arrays for the side tables of passes. Fresh ones each cost a call to the system's allocator, and compiling a
 * function takes about a hundred, so within `withTables` they are cut from one buffer that is used again and again.
 */
const CAPACITY = 1 << 22;
/** The engine keeps arrays up to this many bytes in its own heap, which is quicker still. */
const SMALL = 64;

let buffer: ArrayBuffer | null = null;
/** The bytes handed out; all of them outside `withTables`. */
let taken = CAPACITY;
let depth = 0;

/** No table that `work` asks for may be used after it has ended. */
export function withTables<Result>(work: () => Result): Result {
  const before = taken;
  buffer ??= new ArrayBuffer(CAPACITY);
  if (depth++ === 0) taken = 0;
  try {
    return work();
  } finally {
    depth--;
    taken = before;
  }
}

/** Gives an offset in the buffer, or -1 when the table is to have memory of its own. */
function take(bytes: number): number {
  if (bytes <= SMALL || taken + bytes > CAPACITY) return -1;
  const offset = taken;
  taken += (bytes + 3) & ~3;
  return offset;
}

export function int32Table(length: number): Int32Array {
  const offset = take(4 * length);
  return offset < 0 ? new Int32Array(length) : new Int32Array(buffer as ArrayBuffer, offset, length).fill(0);
}

export function int16Table(length: number): Int16Array {
  const offset = take(2 * length);
  return offset < 0 ? new Int16Array(length) : new Int16Array(buffer as ArrayBuffer, offset, length).fill(0);
}

export function byteTable(length: number): Uint8Array {
  const offset = take(length);
  return offset < 0 ? new Uint8Array(length) : new Uint8Array(buffer as ArrayBuffer, offset, length).fill(0);
}
