/** A symbol's name as assembly spells it: in quotes unless it is a plain identifier. */
export function quoteSymbol(name: string): string {
  if (/^([a-z_$]|\.[a-z_$.])[\w.$]*$/i.test(name)) return name;
  return `"${name.replace(/["\\]/g, "\\$&").replace(/\n/g, "\\n")}"`;
}
