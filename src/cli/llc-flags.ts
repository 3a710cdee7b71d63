/**
 * llc's command line. A flag has one dash or two, and its value follows `=` or a space. Each flag is obeyed, or is on
 * the list of those that only tune llc's own passes; any other is refused, since it might change the ABI or a result.
 */
import { didYouMean } from "../support/suggest.ts";
import { decodeText } from "../support/text.ts";
import { UsageError } from "./arguments.ts";
import { readInput } from "./files.ts";

const WITH_VALUE = [
  "o",
  "O",
  "x",
  "march",
  "mtriple",
  "mcpu",
  "mattr",
  "filetype",
  "amdhsa-code-object-version",
  "fp-contract",
  "denormal-fp-math",
  "denormal-fp-math-f32",
  "legacy-ir",
] as const;

const SWITCHES = [
  "show-mc-encoding",
  "verify-machineinstrs",
  "print-after-all",
  "time-passes",
  "enable-unsafe-fp-math",
  "enable-no-nans-fp-math",
  "enable-no-infs-fp-math",
  "enable-no-signed-zeros-fp-math",
  "enable-approx-func-fp-math",
] as const;

export type LlcFlag = (typeof WITH_VALUE)[number] | (typeof SWITCHES)[number];

/** Each a pattern for a whole name. llc's code for these chips is position-independent whatever the model. */
const TUNING_WITH_VALUE = [
  "mtune|relocation-model|code-model|frame-pointer|thread-model|exception-model|debugger-tune|dwarf-version",
  "(sgpr-|vgpr-|wwm-)?regalloc|stress-regalloc|misched|pre-RA-sched|global-isel-abort|pass-remarks.*",
  "(?!.*enable-).*-(threshold|limit|cost|factor|strategy|cutoff)|tail-dup-size|amdgpu-(s-branch-bits|max-memory-clause)",
  "amdgpu-(schedule-metric-bias|igrouplp-exact-solver-max-branches|inline-max-bb|use-divergent-register-indexing)",
];

const TUNING_SWITCHES = [
  "(new-reg-bank-select|global-isel|fast-isel|asm-verbose|addrsig|no-integrated-as|preserve-as-comments)",
  "(no-)?verify-.*|disable-verify|amdgpu-verify-hsa-metadata|enable-new-pm|try-experimental-debuginfo-iterators",
  "(enable-)?(post-)?misched.*|post-RA-scheduler|enable-(aa-sched-mi|amdgpu-aa|ipra|tail-merge|no-trapping-fp-math)",
  "disable-(block-placement|machine-.*|promote-alloca-.*|lsr|cgp.*|tail-.*|branch-fold|post-ra|early-.*|peephole)",
  "stress-(sched|early-ifcvt)|early-live-intervals|greedy-.*|simplifycfg-.*|structurizecfg-.*|r600-(if-convert|ir-structurize)",
  "amdgpu-(scalarize-global-loads|load-store-vectorizer|sdwa-peephole|dpp-combine|early-ifcvt|bypass-slow-div)",
  "amdgpu-(spill-sgpr-to-vgpr|prealloc-sgpr-spill-vgprs|vgpr-index-mode|remove-redundant-endcf|opt-.*|schedule-.*)",
  "amdgpu-(function-calls|stress-function-calls|early-inline-all|ir-lower-kernel-arguments|atomic-optimizations)",
  "amdgpu-enable-(delay-alu|vopd|lower-module-lds|rewrite-partial-reg-uses|pre-ra-optimizations|max-ilp-scheduling-strategy)",
  "amdgpu-(codegenprepare-.*|late-.*|set-wave-priority|scalar-ir-passes|sroa|dce-in-ra|reassign-regs|simplify-libcall)",
];

function matches(patterns: readonly string[], name: string): boolean {
  return new RegExp(`^(${patterns.join("|")})$`).test(name);
}

export class LlcFlags {
  readonly inputs: string[] = [];
  private readonly values = new Map<string, string>();

  constructor(given: readonly string[]) {
    const words = expandResponseFiles(given, 0);
    for (let i = 0; i < words.length; i++) {
      if (words[i] === "--") {
        this.inputs.push(...words.slice(i + 1));
        break;
      }
      const [, name, joined] = /^-(O)(\d)$/.exec(words[i]) ?? /^--?([^=]+)(?:=(.*))?$/s.exec(words[i]) ?? [];
      if (name === undefined) {
        this.inputs.push(words[i]);
      } else if ((SWITCHES as readonly string[]).includes(name)) {
        this.values.set(name, String(readBoolean(name, joined)));
      } else if ((WITH_VALUE as readonly string[]).includes(name)) {
        const value = joined ?? words.at(++i);
        if (value === undefined) throw new UsageError(`-${name} needs a value`);
        this.values.set(name, name === "mattr" ? `${this.get(name) ?? ""},${value}` : value);
      } else if (matches(TUNING_WITH_VALUE, name)) {
        if (joined === undefined && ++i === words.length) throw new UsageError(`-${name} needs a value`);
      } else if (!matches(TUNING_SWITCHES, name)) {
        const hint = didYouMean(
          `-${name}`,
          [...WITH_VALUE, ...SWITCHES].map((each) => `-${each}`),
        );
        throw new UsageError(`the flag '-${name}' is not supported${hint}`);
      }
    }
  }

  get(name: LlcFlag): string | undefined {
    return this.values.get(name) || undefined;
  }

  isOn(name: LlcFlag): boolean {
    return this.values.get(name) === "true";
  }
}

function readBoolean(name: string, value = "true"): boolean {
  if (!/^(true|false|0|1)$/i.test(value)) throw new UsageError(`-${name} takes true or false, not '${value}'`);
  return /^(true|1)$/i.test(value);
}

const MAX_NESTING = 16;

/** `@FILE` stands for the words in that file, quoted as for a shell. */
function expandResponseFiles(words: readonly string[], depth: number): string[] {
  return words.flatMap((word) => {
    if (!word.startsWith("@")) return [word];
    if (depth === MAX_NESTING) throw new UsageError(`the response file '${word.slice(1)}' includes itself`);
    const quoted = decodeText(readInput(word.slice(1))).match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/gs) ?? [];
    return expandResponseFiles(quoted.map(unquote), depth + 1);
  });
}

function unquote(word: string): string {
  return word.replace(
    /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs,
    (_, double?: string, single?: string, escaped?: string) =>
      double?.replace(/\\(.)/gs, "$1") ?? single ?? escaped ?? "",
  );
}
