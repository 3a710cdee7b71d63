/**
 * Reads one row of the opcode tables for one chip. A row is a name, a signature, numbers and notes:
 *
 *     v_add_co_u32  b32,mask=b32,b32  6:37=v_add_i32 8:25=v_add_u32 9:25=  clamps commutes
 *
 * - The signature is `results=sources`, each in the order of its places, with `-` for a place that is unused. After a
 *   type, `:v`, `:r`, `:i`, `:s`, `:k` or `:m` is a `Restriction`, and `/` halves its size in a wave of 64.
 * - `8:25` is the opcode field from gfx8 until the next entry, and `8:-` ends the instruction. `=spelling` gives the
 *   mnemonic from then on, and a bare `=` goes back to the name.
 * - A note is a key of `traitNotes`, or: `imm=KIND`; `needs=FEATURE`; `commutes` or `swap=NAME`; `short` (only the 32-bit
 *   encoding); `plain` (no SDWA or DPP); `d16` (two components share a register, on chips that pack them); `dpp` (has DPP
 *   against the rule). `NOTE@11` holds from gfx11 on, and `NOTE<10` before gfx10.
 *
 * An instruction that changed its format or its signature has a row for each.
 */
import { Generation } from "../../target/chips.ts";
import type { Features } from "../../target/features.ts";
import { Format, Immediate, is16Bit, type Opcode, OperandType, Place, PLACES, Restriction, Trait } from "./opcode.ts";

const generations: Record<string, Generation> = {
  6: Generation.Gfx6,
  7: Generation.Gfx7,
  8: Generation.Gfx8,
  9: Generation.Gfx9,
  10: Generation.Gfx10,
  10.3: Generation.Gfx10_3,
  11: Generation.Gfx11,
  11.5: Generation.Gfx11_5,
  12: Generation.Gfx12,
};

const typeNames: Record<string, OperandType> = {
  "-": OperandType.None,
  b16: OperandType.B16,
  f16: OperandType.F16,
  "2b16": OperandType.PackedB16,
  "2f16": OperandType.PackedF16,
  b32: OperandType.B32,
  f32: OperandType.F32,
  b64: OperandType.B64,
  f64: OperandType.F64,
  mask: OperandType.Mask,
  b96: OperandType.B96,
  b128: OperandType.B128,
  b160: OperandType.B160,
  b256: OperandType.B256,
  b320: OperandType.B320,
  b512: OperandType.B512,
  b1024: OperandType.B1024,
  bf16: OperandType.Bf16,
  "2bf16": OperandType.PackedBf16,
};

const restrictionNames: Record<string, Restriction> = {
  "": Restriction.None,
  v: Restriction.Vgpr,
  r: Restriction.ScalarRegister,
  i: Restriction.ScalarOrInline,
  s: Restriction.Scalar,
  k: Restriction.Literal,
  m: Restriction.M0OrInline,
};

const immediateNames: Record<string, Immediate> = {
  signed: Immediate.Signed,
  unsigned: Immediate.Unsigned,
  optional: Immediate.Optional,
  branch: Immediate.Branch,
  waitcnt: Immediate.Waitcnt,
  hwreg: Immediate.HardwareRegister,
  message: Immediate.Message,
  "index-mode": Immediate.IndexMode,
  swizzle: Immediate.Swizzle,
  attribute: Immediate.Attribute,
  probe: Immediate.Probe,
  prefetch: Immediate.Prefetch,
  dependencies: Immediate.Dependencies,
  delay: Immediate.Delay,
  version: Immediate.Version,
};

const traitNotes: Record<string, number> = {
  "scc-in": Trait.ReadsScc,
  "scc-out": Trait.WritesScc,
  vcc: Trait.ReadsVcc,
  m0: Trait.ReadsM0,
  "m0-out": Trait.WritesM0,
  exec: Trait.WritesExec,
  loads: Trait.Loads,
  stores: Trait.Stores,
  atomic: Trait.Loads | Trait.Stores,
  accumulates: Trait.Accumulates,
  merges: Trait.Merges,
  clamps: Trait.Clamps,
  negates: Trait.Negates,
  halves: Trait.SelectsHalves,
  mixed: Trait.Mixed,
  pair: Trait.TwoOffsets,
  gds: Trait.GdsOnly,
  "to-lds": Trait.LoadsToLds,
  gathers: Trait.Gathers,
  apart: Trait.EarlyClobber,
  bytes: Trait.SelectsByte,
  permutes: Trait.Permutes,
  sparse: Trait.Sparse,
  rays: Trait.Rays,
  "one-scalar": Trait.OneScalar,
  "named-halves": Trait.NamedHalves,
};

/** As much of a row as it takes to index it. */
export interface Row {
  readonly format: Format;
  readonly name: string;
  readonly mnemonic: string;
  /** Other spellings that the assembler takes: the name, and RDNA's earlier mnemonics. */
  readonly aliases: readonly string[];
  readonly code: number;
  readonly signature: string;
  readonly notes: readonly string[];
}

/** Null when the chip lacks the instruction. */
export function readRow(line: string, format: Format, generation: Generation, features: Features): Row | null {
  const words = line.split(/ +/);
  const name = words[0];
  let mnemonic = name;
  const aliases = [name];
  let code = NaN;
  let at = 2;
  for (; at < words.length && words[at].includes(":"); at++) {
    const entry = words[at];
    const colon = entry.indexOf(":");
    const since = lookUp(generations, entry.slice(0, colon));
    if (since > generation) continue;
    code = parseInt(entry.slice(colon + 1), 10);
    const equals = entry.indexOf("=");
    if (equals >= 0) mnemonic = entry.slice(equals + 1) || name;
    if (since >= Generation.Gfx10) aliases.push(mnemonic);
  }
  if (Number.isNaN(code)) return null;
  const notes = words.slice(at).map((note) => datedNote(note, generation));
  const needs = noteValue(notes, "needs=");
  if (needs !== null && !lookUp(features, needs as keyof Features)) return null;
  return { format, name, mnemonic, aliases, code, signature: words[1], notes };
}

export function opcodeOf(row: Row, generation: Generation, features: Features): Opcode {
  const { name, mnemonic, format, code, notes } = row;
  const types = new Array<OperandType>(PLACES).fill(OperandType.None);
  const restrictions = new Array<Restriction>(PLACES).fill(Restriction.None);
  const halves = row.signature.split("=");
  const readOperands = (text: string, first: Place): OperandType[] => {
    const operands = text === "" ? [] : text.split(",");
    for (let i = 0; i < operands.length; i++) {
      const parts = operands[i].split(":");
      const type = typeOf(parts[0], features.waveSize);
      const isData = first + i === Place.Dst || first + i === Place.Src1;
      types[first + i] = isData && features.packedD16 && notes.includes("d16") ? packed(type) : type;
      restrictions[first + i] = lookUp(restrictionNames, parts[1] ?? "");
    }
    return types.slice(first, first + operands.length);
  };
  const results = readOperands(halves[0], Place.Dst);
  const sources = readOperands(halves[1], Place.Src0);

  const immediateName = noteValue(notes, "imm=");
  const immediate = immediateName === null ? Immediate.None : lookUp(immediateNames, immediateName);
  let traits = immediate === Immediate.Branch ? Trait.Branch : 0;
  for (let i = 0; i < notes.length; i++) traits |= traitNotes[notes[i]] ?? 0;
  if (format === Format.Ds && features.ldsNeedsM0 && traits & (Trait.Loads | Trait.Stores)) traits |= Trait.ReadsM0;
  if (format === Format.Vopc && traits & Trait.WritesExec && generation >= Generation.Gfx10) traits |= Trait.OnlyExec;
  const hasHalves = format === Format.Vop3 && generation >= Generation.Gfx10 && types.some(is16Bit);
  if (hasHalves && restrictions[Place.Dst] === Restriction.None) traits |= Trait.SelectsHalves;
  traits |= encodingTraits(row, types, generation, features);

  const swapped = notes.includes("commutes") ? name : format === Format.Vopc ? mirror(name) : noteValue(notes, "swap=");
  // prettier-ignore
  return {
    name, mnemonic, format, code, results, sources, traits, swapped, generation, immediate, types, restrictions, forms: [],
  };
}

function encodingTraits(row: Row, types: readonly OperandType[], generation: Generation, features: Features): number {
  const { format, notes } = row;
  if (format === Format.Vintrp) return generation >= Generation.Gfx8 ? Trait.HasVop3 : 0;
  const plain = notes.includes("plain") || types.includes(OperandType.B64) || types.includes(OperandType.F64);
  const longDpp = generation >= Generation.Gfx11 && !plain ? Trait.HasVop3Dpp : 0;
  if (format === Format.Vop3 || (format === Format.Vop3p && notes.includes("dpp"))) return longDpp;
  if (format !== Format.Vop1 && format !== Format.Vop2 && format !== Format.Vopc) return 0;
  if (notes.includes("short")) return notes.includes("dpp") ? Trait.HasDpp : 0;
  if (plain) return Trait.HasVop3;
  const sdwa = features.hasSdwa && (generation === Generation.Gfx8 || !notes.includes("accumulates"));
  const dpp = features.hasDpp && (format !== Format.Vopc || generation >= Generation.Gfx11);
  return Trait.HasVop3 | (sdwa ? Trait.HasSdwa : 0) | (dpp ? Trait.HasDpp : 0) | longDpp;
}

/** Empty for a note that does not hold in this generation. */
function datedNote(note: string, generation: Generation): string {
  const at = Math.max(note.indexOf("@"), note.indexOf("<"));
  if (at < 0) return note;
  const reached = generation >= lookUp(generations, note.slice(at + 1));
  return reached === (note[at] === "@") ? note.slice(0, at) : "";
}

function typeOf(text: string, waveSize: number): OperandType {
  if (!text.endsWith("/")) return lookUp(typeNames, text);
  return lookUp(typeNames, `b${Math.max(32, (parseInt(text.slice(1), 10) * 32) / waveSize)}`);
}

/** The compare that gives the same answer with its sources exchanged. */
function mirror(name: string): string | null {
  if (name.includes("class")) return null;
  return name.replace(/(?<=_n?)[lg](?=[te]_)/, (side) => (side === "l" ? "g" : "l"));
}

function packed(type: OperandType): OperandType {
  if (type === OperandType.B64) return OperandType.B32;
  return type === OperandType.B96 || type === OperandType.B128 ? OperandType.B64 : type;
}

function noteValue(notes: readonly string[], prefix: string): string | null {
  for (let i = 0; i < notes.length; i++) if (notes[i].startsWith(prefix)) return notes[i].slice(prefix.length);
  return null;
}

function lookUp<T, K extends keyof T & string>(table: T, key: K): T[K] {
  if (table[key] === undefined) throw new Error(`unknown word '${key}' in an opcode table`);
  return table[key];
}
