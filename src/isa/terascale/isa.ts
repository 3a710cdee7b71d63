/** One generation's tables, made on first use. Everything else in this folder takes a `TeraScaleIsa`. */
import { Generation } from "../../target/chips.ts";
import { AluOp } from "./alu-op.ts";
import { type AluOpcode, aluTable } from "./alu-table.ts";
import { type CfOpcode, cfTable } from "./cf-table.ts";
import { type FetchOpcode, fetchTable } from "./fetch-table.ts";
import { type AluFormat, type AluFormats, aluFormats, cfFormats, fetchFormats, type Format } from "./formats.ts";
import { ratTable, type ShareOpcode, shareTable } from "./memory-ops.ts";
import type { AluInstruction, CfInstruction, FetchInstruction } from "./program.ts";

export class TeraScaleIsa {
  /** Five, or four on Cayman. */
  readonly groupWidth: number;
  readonly maxFetchesInClause: number;
  /** Sets of constants that a clause can lock; more than two need `ALU_EXTENDED`. */
  readonly kcacheSets: number;

  // Indexed by operation; null where the generation lacks it.
  readonly alu: readonly (AluOpcode | null)[];
  readonly cf: readonly (CfOpcode | null)[];
  readonly fetch: readonly (FetchOpcode | null)[];
  readonly share: readonly (ShareOpcode | null)[];
  readonly rat: readonly (readonly string[] | null)[];

  readonly aluFormats: AluFormats;
  readonly cfFormats: readonly Format<CfInstruction>[];
  readonly fetchFormats: readonly Format<FetchInstruction>[];

  constructor(readonly generation: Generation) {
    this.groupWidth = generation === Generation.Cayman ? 4 : 5;
    this.maxFetchesInClause = generation === Generation.R600 ? 8 : 16;
    this.kcacheSets = generation < Generation.Evergreen ? 2 : 4;
    this.alu = aluTable(generation);
    this.cf = cfTable(generation);
    this.fetch = fetchTable(generation);
    this.share = shareTable();
    this.rat = ratTable(generation);
    this.aluFormats = aluFormats(generation);
    this.cfFormats = cfFormats(generation);
    this.fetchFormats = fetchFormats(generation);
  }

  /** The row of an operation that the generation is known to have. */
  aluRow(op: AluOp): AluOpcode {
    return present(this.alu[op], "ALU", op);
  }

  cfRow(instruction: CfInstruction): CfOpcode {
    return present(this.cf[instruction.op], "control-flow", instruction.op);
  }

  fetchRow(instruction: FetchInstruction): FetchOpcode {
    return present(this.fetch[instruction.op], "fetch", instruction.op);
  }

  sourceCount(instruction: AluInstruction): number {
    if (instruction.op !== AluOp.LDS_IDX_OP) return this.aluRow(instruction.op).sources;
    return present(this.share[instruction.ldsOp], "LDS", instruction.ldsOp).sources;
  }

  aluFormatOf(row: AluOpcode): AluFormat {
    if (row.sources < 3) return this.aluFormats.op2;
    return row.op === AluOp.LDS_IDX_OP ? this.aluFormats.lds : this.aluFormats.op3;
  }
}

function present<T>(row: T | null, kind: string, op: number): T {
  if (row === null) throw new Error(`this generation has no ${kind} operation ${op}`);
  return row;
}

const made: (TeraScaleIsa | undefined)[] = [];

export function teraScaleIsa(generation: Generation): TeraScaleIsa {
  return (made[generation] ??= new TeraScaleIsa(generation));
}
