export { SkerryError } from "../support/diagnostics.ts";
