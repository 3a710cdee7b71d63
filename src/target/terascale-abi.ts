/** What a TeraScale kernel finds bound when it starts. docs/terascale.md says which parts go beyond Mesa's driver. */

export const enum FetchBuffer {
  /** Global memory, by byte address. Random access target 0 is the same memory, by word address. */
  Global = 1,
  /** The object's `.text`, by byte offset. */
  Text = 2,
  /** The argument block, by byte offset. Constant buffer 0 is the same. */
  Arguments = 3,
  /** Where atomics on target 0 leave their results, by word index. */
  AtomicReturn = 160,
}

export const GLOBAL_RAT = 0;
export const ARGUMENT_BANK = 0;

/** These hold the ids in X, Y and Z. */
export const LOCAL_ID_GPR = 0;
export const GROUP_ID_GPR = 1;

/** The driver sets aside the last four registers as clause temporaries, so this is also the most that can be declared. */
export const FIRST_CLAUSE_TEMPORARY = 124;

/** A lane's word in the atomic return buffer is `(SE_ID * WAVES_PER_ENGINE + HW_WAVE_ID) * 64 + lane`. */
export const WAVES_PER_ENGINE = 256;
