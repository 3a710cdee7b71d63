/**
 * Short terms for test bodies: `(add.nsw a (zext/i64 b))`. An operation's flags follow dots, a result type follows a slash,
 * and `@` starts an intrinsic, whose name has colons for dots. A constant has the type of the operand beside it, unless it
 * is written `i64=5`.
 */
const INT_PREDICATE = /^(eq|ne|[us][lg][te])$/;

export class Body {
  readonly lines: string[] = [];

  /** `types` are those of `a`, `b` and `c`. */
  constructor(private readonly types: readonly string[]) {}

  /** Gives its type and its name. */
  add(term: string): [string, string] {
    return this.read(term.match(/[()]|[^\s()]+/g)!.reverse());
  }

  private read(tokens: string[]): [string, string] {
    const token = tokens.pop()!;
    if (/^[abc]$/.test(token)) return [this.types["abc".indexOf(token)], `%${token}`];
    if (token !== "(") return token.includes("=") ? (token.split("=") as [string, string]) : ["", token];
    const [head, to] = tokens.pop()!.split("/");
    const args: [string, string][] = [];
    while (tokens.at(-1) !== ")") args.push(this.read(tokens));
    tokens.pop();
    const [name, ...flags] = head.split(".");
    const usual = args.slice(name === "select" ? 1 : 0).find(([type]) => type !== "")?.[0] ?? this.types[0];
    const typed = args.map(([type, value]) => `${type || usual} ${value}`);
    const define = (type: string, text: string): [string, string] => {
      this.lines.push(`%t${this.lines.length} = ${text}`);
      return [type, `%t${this.lines.length - 1}`];
    };
    const accuracy = { ulp1: ", !fpmath !1", ulp2: ", !fpmath !2" }[flags.at(-1)!] ?? "";
    const given = flags
      .filter((flag) => !flag.startsWith("ulp"))
      .map((flag) => `${flag} `)
      .join("");
    if (name.startsWith("@")) {
      const suffix = (to ?? usual)
        .replace(/^<(\d+)x(.*)>$/, "v$1$2")
        .replace(/half|b?float|double/, (type) => SUFFIXES[type]);
      const callee = `@llvm.${name.slice(1).replaceAll(":", ".")}.${suffix}`;
      return define(to ?? usual, `call ${given}${to ?? usual} ${callee}(${typed.join(", ")})${accuracy}`);
    }
    if (to !== undefined) return define(to, `${name} ${given}${typed[0]} to ${to}`);
    if (name === "select" || args.length === 1) return define(usual, `${name} ${given}${typed.join(", ")}`);
    const pair = `${usual} ${args[0][1]}, ${args[1][1]}`;
    if (INT_PREDICATE.test(name)) return define("i1", `icmp ${name} ${pair}`);
    if (name === "fcmp") return define("i1", `fcmp ${given}${pair}`);
    return define(usual, `${name} ${given}${pair}${accuracy}`);
  }
}

const SUFFIXES = { half: "f16", bfloat: "bf16", float: "f32", double: "f64" };

/** A case for `check`, but for its chips. Several terms, all of one type, give a vector. */
export function caseOf(operands: string[], terms: readonly string[]) {
  const body = new Body(operands);
  const results = terms.map((term) => body.add(term));
  const type = results[0][0];
  const result = `<${terms.length} x ${type}>`;
  const names = ["poison", ...results.slice(1).map((_, i) => `%r${i}`), "%r"];
  const inserts = results.map(
    ([, name], i) => `${names[i + 1]} = insertelement ${result} ${names[i]}, ${type} ${name}, i32 ${i}`,
  );
  return { operands, result, body: [...body.lines, ...inserts].join("\n") };
}
