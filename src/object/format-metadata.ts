/**
 * Metadata as the YAML of an `.amdgpu_metadata` block, laid out as LLVM does. Written here because every listing needs
 * it, and loading a YAML package takes longer than compiling a small kernel.
 */
import { isMetadataMap, type Metadata, type MetadataMap, numericKey } from "./message-pack.ts";

const VALUE_COLUMN = 17;

/** The whole block, with its two directives. */
export function formatMetadata(metadata: MetadataMap, directive = "amdgpu_metadata"): string {
  return `\t.${directive}\n---\n${formatNode(metadata, "", "")}...\n\n\t.end_${directive}\n`;
}

/** Whole lines, of which the first lacks its indentation. */
function formatNode(node: Metadata, parent: string, indent: string): string {
  const inner = `${indent}  `;
  if (isList(node)) {
    return node.length === 0 ? "[]\n" : node.map((item) => `- ${formatNode(item, parent, inner)}`).join(indent);
  }
  if (!isMetadataMap(node)) return `${formatScalar(node)}\n`;
  const keys = Object.keys(node).filter((key) => node[key] !== undefined);
  const entries = keys.sort().map((key) => {
    const value = node[key] as Metadata;
    const number = numericKey(key, parent);
    const label = number !== null ? `0x${number.toString(16)}:` : `${formatScalar(key)}:`;
    const nested = typeof value === "object" && value !== null && Object.keys(value).length > 0;
    return (nested ? `${label}\n${inner}` : `${label} `.padEnd(VALUE_COLUMN)) + formatNode(value, key, inner);
  });
  return keys.length === 0 ? "{}\n" : entries.join(indent);
}

function isList(node: Metadata): node is readonly Metadata[] {
  return Array.isArray(node);
}

function formatScalar(value: string | number | boolean | null): string {
  if (typeof value !== "string") return String(value);
  // LLVM's reader types a scalar by its text, quoted or not, unless it has a tag.
  const looksTyped = /^([-+]?\.?\d.*|[-+]?\.?(inf(inity)?|nan)|true|false|yes|no|y|n|on|off|null|~|)$/i.test(value);
  const text = /^[\w.][\w.$-]*( [\w.$-]+)*$/.test(value) ? value : quoted(value);
  return looksTyped ? `!str ${text}` : text;
}

/** The assembler would take `;` and `//` for the start of a comment, so they are escaped too. */
function quoted(value: string): string {
  if (/^[ -~]*$/.test(value) && !/[;/'"\\#]/.test(value)) return `'${value}'`;
  return JSON.stringify(value).replace(/[;/]/g, (character) => `\\x${character.charCodeAt(0).toString(16)}`);
}
