/** The scalar operand codes of a generation: which exist, which tuples they form, and what they are called. */
import { Generation } from "../../target/chips.ts";
import type { Features } from "../../target/features.ts";
import { Operand } from "./instruction.ts";

export const VGPR_COUNT = 256;
const LAST_INLINE_INTEGER = 208;

export interface ScalarFile {
  /** How many SGPRs go by number. */
  readonly sgprs: number;
  /** The code of the first trap temporary; they end at M0. */
  readonly firstTtmp: number;
  /** `Operand.None` where the chip has none, as for `xnackMask`. */
  readonly flatScratch: number;
  readonly xnackMask: number;
  /** By code: the name of a register that has one, or of a read-only value. */
  readonly names: readonly (string | undefined)[];
  /** By the code of the low half: the name of a pair. */
  readonly pairNames: readonly (string | undefined)[];
  readonly hasInverseTwoPi: boolean;
}

export function scalarFile(generation: Generation, features: Features): ScalarFile {
  const names = new Array<string | undefined>(Operand.Vgpr0).fill(undefined);
  const pairNames = names.slice();
  const pair = (code: number, name: string): void => {
    if (code === Operand.None) return;
    pairNames[code] = name;
    names[code] = `${name}_lo`;
    names[code + 1] = `${name}_hi`;
  };
  const rdna = generation >= Generation.Gfx10;
  const sgprs = rdna ? 106 : generation < Generation.Gfx8 ? 104 : 102;
  const flatScratch = features.hasFlat && !rdna ? sgprs : Operand.None;
  const xnackMask = features.supportsXnack && !rdna ? 104 : Operand.None;
  pair(flatScratch, "flat_scratch");
  pair(xnackMask, "xnack_mask");
  pair(Operand.Vcc, "vcc");
  pair(Operand.Exec, "exec");
  names[Operand.M0] = "m0";
  names[Operand.Scc] = "src_scc";
  if (rdna) names[Operand.Null] = "null";
  if (generation < Generation.Gfx11) {
    names[Operand.Vccz] = "src_vccz";
    names[Operand.Execz] = "src_execz";
    names[Operand.LdsDirect] = "src_lds_direct";
  }
  if (generation < Generation.Gfx9) {
    pair(108, "tba");
    pair(110, "tma");
  } else {
    names[Operand.SharedBase] = "src_shared_base";
    names[Operand.SharedBase + 1] = "src_shared_limit";
    names[Operand.PrivateBase] = "src_private_base";
    names[Operand.PrivateBase + 1] = "src_private_limit";
    if (generation < Generation.Gfx11) names[Operand.PrivateBase + 2] = "src_pops_exiting_wave_id";
  }
  const firstTtmp = generation < Generation.Gfx9 ? 112 : 108;
  return { sgprs, firstTtmp, flatScratch, xnackMask, names, pairNames, hasInverseTwoPi: features.hasInverseTwoPi };
}

export function isInlineConstant(code: number): boolean {
  return (
    (code >= Operand.Zero && code <= LAST_INLINE_INTEGER) || (code >= Operand.Half && code <= Operand.InverseTwoPi)
  );
}

/** Whether `code` can stand for an operand of `count` registers: the tuple exists and is aligned, or it is a constant. */
export function isOperand(file: ScalarFile, code: number, count: number): boolean {
  if (code >= Operand.Vgpr0) return code + count <= Operand.Vgpr0 + VGPR_COUNT;
  if (code < 0) return false;
  const aligned = (code & (count > 2 ? 3 : count - 1)) === 0;
  if (code < file.sgprs) return aligned && code + count <= file.sgprs;
  if (code >= file.firstTtmp && code < Operand.M0) return aligned && code + count <= Operand.M0;
  if (code === Operand.Null) return file.names[code] !== undefined;
  if (count > 2 && !isInlineConstant(code)) return false;
  if (code < Operand.Zero) return (count === 2 ? file.pairNames : file.names)[code] !== undefined;
  if (code === Operand.InverseTwoPi) return file.hasInverseTwoPi;
  if (code === Operand.LdsDirect) return count === 1 && file.names[code] !== undefined;
  return code === Operand.Literal || isInlineConstant(code) || file.names[code] !== undefined;
}

/** The text of a register, a tuple or a read-only value. */
export function registerName(file: ScalarFile, code: number, count: number): string {
  if (code >= Operand.Vgpr0) return tupleName("v", code - Operand.Vgpr0, count);
  if (code >= file.firstTtmp && code < Operand.M0) return tupleName("ttmp", code - file.firstTtmp, count);
  return (count === 2 ? file.pairNames[code] : undefined) ?? file.names[code] ?? tupleName("s", code, count);
}

function tupleName(prefix: string, first: number, count: number): string {
  return count === 1 ? `${prefix}${first}` : `${prefix}[${first}:${first + count - 1}]`;
}
