/**
 * The opcodes of one chip. The tables are text and stay text until asked for: `find` searches for one row, decoding
 * indexes one format at a time, and only the parser indexes everything. An opcode is made once, so opcodes of one set
 * compare by identity.
 */
import { Generation } from "../../target/chips.ts";
import type { Features } from "../../target/features.ts";
import type { Target } from "../../target/target.ts";
import { Format, type Opcode } from "./opcode.ts";
import { type ScalarFile, scalarFile } from "./registers.ts";
import { opcodeOf, readRow, type Row } from "./row.ts";
import { VOPC } from "./tables/compare.ts";
import { DS, LDSDIR } from "./tables/data-share.ts";
import { EXP, MIMG } from "./tables/image.ts";
import { FLAT, GLOBAL, MTBUF, MUBUF, SCRATCH, SMEM } from "./tables/memory.ts";
import { SOP1, SOP2, SOPC, SOPK, SOPP } from "./tables/scalar.ts";
import { VINTERP, VINTRP, VOP1, VOP2, VOP3, VOP3P, VOPD } from "./tables/vector.ts";

const tables: Record<Format, string> = {
  [Format.Sop1]: SOP1,
  [Format.Sop2]: SOP2,
  [Format.Sopc]: SOPC,
  [Format.Sopk]: SOPK,
  [Format.Sopp]: SOPP,
  [Format.Smem]: SMEM,
  [Format.Vop1]: VOP1,
  [Format.Vop2]: VOP2,
  [Format.Vopc]: VOPC,
  [Format.Vop3]: VOP3,
  [Format.Vop3p]: VOP3P,
  [Format.Vopd]: VOPD,
  [Format.Vinterp]: VINTERP,
  [Format.Vintrp]: VINTRP,
  [Format.LdsDirect]: LDSDIR,
  [Format.Ds]: DS,
  [Format.Mubuf]: MUBUF,
  [Format.Mtbuf]: MTBUF,
  [Format.Mimg]: MIMG,
  [Format.Flat]: FLAT,
  [Format.Global]: GLOBAL,
  [Format.Scratch]: SCRATCH,
  [Format.Exp]: EXP,
};

/** Spares `find` the tables in which a name cannot be. */
const formatsByPrefix: Record<string, readonly Format[] | undefined> = {
  s_: [Format.Sop1, Format.Sop2, Format.Sopp, Format.Sopc, Format.Sopk, Format.Smem],
  v_: [Format.Vop2, Format.Vop1, Format.Vop3, Format.Vop3p, Format.Vintrp, Format.Vinterp, Format.Vopd],
  v_cmp: [Format.Vopc],
  ds: [Format.Ds],
  bu: [Format.Mubuf],
  fl: [Format.Flat],
  gl: [Format.Global],
};

export function allFormats(): Format[] {
  return Object.keys(tables).map(Number);
}

export class InstructionSet {
  readonly scalars: ScalarFile;
  private readonly formats = allFormats();
  private readonly named = new Map<string, Opcode | undefined>();
  /** By format, then by code. */
  private readonly rows: (Row | undefined)[][] = [];
  private readonly coded: (Opcode | undefined)[][] = this.formats.map(() => []);
  private spelled: Map<string, Row> | null = null;

  constructor(
    readonly chipName: string,
    readonly generation: Generation,
    readonly features: Features,
  ) {
    this.scalars = scalarFile(generation, features);
  }

  /** By `Opcode.name`. */
  find(name: string): Opcode | undefined {
    const known = this.named.get(name);
    if (known !== undefined || this.named.has(name)) return known;
    const opcode = this.search(name);
    this.named.set(name, opcode);
    return opcode;
  }

  /** By any spelling that the assembler takes, without a suffix such as `_e32`. */
  byMnemonic(mnemonic: string): Opcode | undefined {
    const row = this.spellings().get(mnemonic);
    return row && this.opcode(row);
  }

  /** Those that a misspelt word may have been meant for. */
  mnemonicsLike(word: string): string[] {
    return [...this.spellings().keys()].filter(
      (each) => each[0] === word[0] && Math.abs(each.length - word.length) < 3,
    );
  }

  byCode(format: Format, code: number): Opcode | undefined {
    const row = this.rowsOf(format)[code];
    return row && this.opcode(row);
  }

  all(): Opcode[] {
    return this.allRows().map((row) => this.opcode(row));
  }

  private spellings(): Map<string, Row> {
    if (this.spelled !== null) return this.spelled;
    const spelled = new Map<string, Row>();
    for (const row of this.allRows()) {
      spelled.set(row.mnemonic, row);
      for (const alias of row.aliases) if (!spelled.has(alias)) spelled.set(alias, row);
    }
    return (this.spelled = spelled);
  }

  private search(name: string): Opcode | undefined {
    const key = `\n${name} `;
    const formats = formatsByPrefix[name.startsWith("v_cmp") ? "v_cmp" : name.slice(0, 2)] ?? this.formats;
    for (let i = 0; i < formats.length; i++) {
      const table = tables[formats[i]];
      for (let at = table.indexOf(key); at >= 0; at = table.indexOf(key, at + 1)) {
        const line = table.slice(at + 1, table.indexOf("\n", at + 1));
        const row = readRow(line, formats[i], this.generation, this.features);
        if (row !== null) return this.opcode(row);
      }
    }
    return undefined;
  }

  private opcode(row: Row): Opcode {
    return (this.coded[row.format][row.code] ??= opcodeOf(row, this.generation, this.features));
  }

  private rowsOf(format: Format): (Row | undefined)[] {
    if (this.rows[format] !== undefined) return this.rows[format];
    const rows: (Row | undefined)[] = [];
    for (const line of tables[format].trim().split("\n")) {
      const row = readRow(line, format, this.generation, this.features);
      if (row === null) continue;
      if (rows[row.code] !== undefined) throw new Error(`${row.name} has another opcode's number on ${this.chipName}`);
      rows[row.code] = row;
    }
    return (this.rows[format] = rows);
  }

  private allRows(): Row[] {
    return this.formats.flatMap((format) => this.rowsOf(format).filter((row) => row !== undefined));
  }
}

let sets: Map<string, InstructionSet> | undefined;

export function instructionSet(target: Target): InstructionSet {
  if (target.generation < Generation.Gfx6) throw new Error(`${target.chip.name} is not a GCN chip`);
  const key = `${target.chip.name} ${target.features.waveSize}`;
  let set = (sets ??= new Map()).get(key) as InstructionSet | undefined;
  if (set === undefined)
    sets.set(key, (set = new InstructionSet(target.chip.name, target.generation, target.features)));
  return set;
}
