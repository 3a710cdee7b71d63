/** The memories that a pointer can name, numbered as in LLVM IR. */
export const enum AddressSpace {
  /** Global, local or private, told apart at run time. */
  Flat = 0,
  Global = 1,
  /** The global data share (GDS). */
  Region = 2,
  /** Work-group memory (LDS). */
  Local = 3,
  Constant = 4,
  /** Per-lane scratch memory. */
  Private = 5,
  Constant32 = 6,
  /** On TeraScale, the kernel's arguments; on GCN, a buffer descriptor with an offset. */
  Parameter = 7,
  /** On GCN, a buffer descriptor; on TeraScale, the first of sixteen constant buffers. */
  Buffer = 8,
}
