import { type Diagnostic, SkerryError } from "../../src/support/diagnostics.ts";

export function diagnosticsOf(error: unknown): readonly Diagnostic[] {
  if (error instanceof SkerryError) return error.diagnostics;
  return [
    { severity: "error", message: `a fault in skerry: ${error instanceof Error ? error.message : String(error)}` },
  ];
}
