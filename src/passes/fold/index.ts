/** Folding, value numbering and dead code removal for lowered code. */
export { FoldingBuilder } from "./builder.ts";
export { removeDeadCode } from "./dead-code.ts";
export { simplify } from "./simplify.ts";
