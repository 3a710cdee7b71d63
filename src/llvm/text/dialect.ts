/** What has to be known of a text before it is read: its target and its age. */

/** The string in `target triple = "…"` or `target datalayout = "…"`; empty when there is none. */
export function targetString(text: string, field: "triple" | "datalayout"): string {
  for (let at = text.indexOf(field); at >= 0; at = text.indexOf(field, at + 1)) {
    const start = text.lastIndexOf("\n", at) + 1;
    const match = /^\s*target\s+(\w+)\s*=\s*"([^"]*)"/.exec(text.slice(start, at + 1000));
    if (match?.[1] === field) return match[2];
  }
  return "";
}

/** Whether there is a `*` outside comments and strings. */
function hasTypedPointers(text: string): boolean {
  for (let star = text.indexOf("*"); star >= 0;) {
    const end = text.indexOf("\n", star);
    if (withoutProse(text.slice(text.lastIndexOf("\n", star) + 1, end < 0 ? undefined : end)).includes("*"))
      return true;
    star = end < 0 ? -1 : text.indexOf("*", end);
  }
  return false;
}

function withoutProse(text: string): string {
  return text.replace(/"[^"]*"|;.*/g, "");
}

/**
 * A text is of 2013 to 2015 when a `load` or a `getelementptr` names no type before its pointer, or when it has typed
 * pointers but neither a data layout nor one of the calling conventions that came in 2016.
 */
export function isLegacyText(text: string): boolean {
  if (!hasTypedPointers(text)) return false;
  const code = withoutProse(text);
  // A string may span lines, which a look at one line cannot tell.
  if (!code.includes("*")) return false;
  if (!/\btarget\s+datalayout\b/.test(code) && !/[^\w.@%]amdgpu_(kernel|gfx|[vpcghel]s)\b/.test(code)) return true;
  // In the old syntax the first comma outside brackets comes after the pointer.
  for (const [, operands] of code.matchAll(/=[ \t]*(?:load|getelementptr)\b(.*)/g)) {
    if (/\*>?\s*[%@]/.test(operands.replace(/\{[^{}]*\}|\([^()]*\)/g, "").split(",")[0])) return true;
  }
  return false;
}
