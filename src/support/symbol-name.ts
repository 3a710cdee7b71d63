/** How assembly spells a symbol's name. */

/** What an operand would be taken for a register, a constant or a modifier by. */
const RESERVED =
  /^(([vsa]|acc|ttmp)\d+(\.[lh])?|(vcc|exec|flat_scratch|xnack_mask|tba|tma)(_lo|_hi|z)?|m0|scc|null|off|pc|src_\w+|lds_direct|(shared|private)_(base|limit)|pops_exiting_wave_id|abs|neg|sext|lit(64)?)$/;

export function isIdentifier(name: string): boolean {
  return /^([a-z_$]|\.[a-z_$.])[\w.$]*$/i.test(name);
}

/** In quotes, unless it is an identifier that means nothing else. */
export function quoteSymbol(name: string): string {
  if (isIdentifier(name) && !RESERVED.test(name)) return name;
  return `"${name.replace(/["\\]/g, "\\$&").replace(/\n/g, "\\n")}"`;
}
