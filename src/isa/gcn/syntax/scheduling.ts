/** The immediates of RDNA's `s_waitcnt_depctr`, `s_delay_alu` and `s_version`, which are lists of named parts. */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import { type Names, readName } from "./names.ts";

/** A name, the lowest bit, and the largest value, at which nothing is waited for. */
type Counter = readonly [name: string, shift: number, most: number];

function dependencyCounters(generation: Generation): Counter[] {
  const counters: Counter[] = [
    ["depctr_sa_sdst", 0, 1],
    ["depctr_va_vdst", 12, 15],
    ["depctr_va_sdst", 9, 7],
    ["depctr_va_ssrc", 8, 1],
    ["depctr_va_vcc", 1, 1],
    ["depctr_vm_vsrc", 2, 7],
  ];
  return generation < Generation.Gfx10_3 ? counters : [["depctr_hold_cnt", 7, 1], ...counters];
}

function noWait(counters: readonly Counter[]): number {
  return counters.reduce((value, [, shift, most]) => value | (most << shift), 0);
}

export function printDependencies(value: number, generation: Generation): string | null {
  const counters = dependencyCounters(generation);
  const awaited = counters.filter(([, shift, most]) => ((value >> shift) & most) !== most);
  if (value & ~noWait(counters) || awaited.length === 0) return null;
  return awaited.map(([name, shift, most]) => `${name}(${(value >> shift) & most})`).join(" ");
}

export function readDependencies(scanner: ExpressionScanner, generation: Generation): number | null {
  if (!scanner.peekWord().startsWith("depctr_")) return null;
  const counters = dependencyCounters(generation);
  let value = noWait(counters);
  do {
    const [name, shift, most] =
      counters[
        readName(
          scanner,
          counters.map(([each]) => each),
          "a counter of this chip",
        )
      ];
    scanner.expect("(");
    value = (value & ~(most << shift)) | (scanner.integer(name, 0, most) << shift);
    scanner.expect(")");
  } while (scanner.accept("&") || scanner.accept(",") || !scanner.atEnd());
  return value;
}

// prettier-ignore
const DELAYS = [
  "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
  "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];
const SKIPS = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
const DELAY_FIELDS: readonly (readonly [name: string, shift: number, mask: number, values: Names])[] = [
  ["instid0", 0, 15, DELAYS],
  ["instskip", 4, 7, SKIPS],
  ["instid1", 7, 15, DELAYS],
];

export function printDelay(value: number): string | null {
  const used = DELAY_FIELDS.filter(([, shift, mask]) => (value >> shift) & mask);
  if (value === 0 || value >> 11 !== 0 || used.some(([, shift, mask, values]) => !values[(value >> shift) & mask]))
    return null;
  return used.map(([name, shift, mask, values]) => `${name}(${values[(value >> shift) & mask]})`).join(" | ");
}

export function readDelay(scanner: ExpressionScanner): number | null {
  if (!/^inst(id[01]|skip)$/.test(scanner.peekWord())) return null;
  let value = 0;
  do {
    const [name, shift, , values] =
      DELAY_FIELDS[
        readName(
          scanner,
          DELAY_FIELDS.map(([each]) => each),
          "a part of a delay",
        )
      ];
    scanner.expect("(");
    value |= readName(scanner, values, `a value of ${name}`) << shift;
    scanner.expect(")");
  } while (scanner.accept("|"));
  return value;
}

const VERSIONS: Names = {
  0: "UC_VERSION_GFX7",
  4: "UC_VERSION_GFX10",
  6: "UC_VERSION_GFX11",
  9: "UC_VERSION_GFX12",
  0x2000: "UC_VERSION_W64_BIT",
  0x4000: "UC_VERSION_W32_BIT",
  0x8000: "UC_VERSION_MDP_BIT",
};

export function readVersion(scanner: ExpressionScanner): number | null {
  if (!scanner.peekWord().startsWith("UC_VERSION_")) return null;
  let value = 0;
  do value |= readName(scanner, VERSIONS, "a part of a version");
  while (scanner.accept("|"));
  return value;
}
