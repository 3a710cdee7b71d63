/**
 * The rules that can be checked without running: over every clause that control can reach, once for each kernel.
 * Section numbers are those of AMD's Evergreen manual. Nothing here uses the group rules of `isa/terascale`, nor the
 * slots in its table, so that each is a check on the other.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag } from "../../isa/terascale/alu-table.ts";
import { CfKind, CfOp } from "../../isa/terascale/cf-table.ts";
import { FetchKind, FetchOp } from "../../isa/terascale/fetch-table.ts";
import { type CfInstruction, IndexMode, KCacheMode, Pick, pickOf, WriteType } from "../../isa/terascale/program.ts";
import { channelOf, isGpr, Select, selectOf, type Source, SourceBit } from "../../isa/terascale/source.ts";
import { Generation } from "../../target/chips.ts";
import { FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import { checkConstantMode, checkForStage } from "./check-shader.ts";
import type { ConstantWindow, Kernel } from "./kernel.ts";
import { addressChannelOf, onlyTrans, spanOf, TRANS, type Unit, type UnitGroup } from "./units.ts";

const SAMPLERS = 18;
/** Section 4.9.2 offers this register for dropping the result of an operation that has no write mask. */
const DISCARD_GPR = 123;

export function checkKernel(kernel: Kernel): void {
  const { gprs } = kernel.declared;
  if (gprs > FIRST_CLAUSE_TEMPORARY) {
    kernel.violate(
      0,
      `${gprs} registers are declared, but only ${FIRST_CLAUSE_TEMPORARY} lie below the clause temporaries`,
    );
  }
  kernel.program.forEach((instruction, address) => {
    if (instruction === undefined) return;
    const { kind } = kernel.isa.cfRow(instruction);
    checkForStage(kernel, address, instruction);
    if (instruction.groups !== null)
      new ClauseChecker(kernel, kernel.windowsOf(address)).check(kernel.clauseOf(address));
    else if (kind === CfKind.Fetch) checkFetchClause(kernel, address, instruction);
    else if (kind === CfKind.Export) checkDeclared(kernel, address, instruction.gpr + instruction.burst);
    else if (kind === CfKind.Memory || kind === CfKind.Rat) {
      checkDeclared(kernel, address, instruction.gpr + instruction.burst);
      if ((instruction.type & WriteType.Indexed) !== 0) checkDeclared(kernel, address, instruction.indexGpr);
    } else if (kind === CfKind.AluExtension && !kernel.program[address + 1]?.groups) {
      kernel.violate(address, "ALU_EXTENDED is not followed by an ALU clause");
    }
  });
  checkConstantMode(kernel);
}

function checkDeclared(kernel: Kernel, slot: number, gpr: number): void {
  if (gpr >= kernel.declared.gprs)
    kernel.violate(slot, `T${gpr} is beyond the ${kernel.declared.gprs} declared registers`);
}

function checkFetchClause(kernel: Kernel, address: number, clause: CfInstruction): void {
  const fetches = clause.fetches ?? [];
  const byVertexCache = clause.op === CfOp.VTX || clause.op === CfOp.VTX_ACK;
  const forVertices = byVertexCache || clause.op === CfOp.VTX_TC || clause.op === CfOp.VTX_TC_ACK;
  const most = kernel.target.generation === Generation.R600 ? 8 : 16;
  if (fetches.length > most) kernel.violate(address, `a clause of ${fetches.length} fetches; the most is ${most}`);
  if (clause.address % 2 !== 0) kernel.violate(address, "a fetch clause must be aligned to 16 bytes");
  if (byVertexCache && !kernel.target.features.hasVertexCache) kernel.violate(address, "this chip has no vertex cache");
  const written = new Set<number>();
  fetches.forEach((fetch, index) => {
    const slot = clause.address + 2 * index;
    const { kind, names } = kernel.isa.fetchRow(fetch);
    if ((kind === FetchKind.GlobalShare) !== (clause.op === CfOp.GDS) || (kind === FetchKind.Texture && forVertices)) {
      kernel.violate(slot, `${names[0]} cannot be in this kind of clause`);
    }
    if (fetch.op !== FetchOp.MEM_RD_SCRATCH || fetch.indexed === 1) {
      checkDeclared(kernel, slot, fetch.srcGpr);
      const picks = (kind === FetchKind.Texture ? [0, 1, 2, 3] : [0]).map((at) => pickOf(fetch.srcSwizzle, at));
      if (picks.some((pick) => pick <= Pick.W && written.has(4 * fetch.srcGpr + pick))) {
        kernel.violate(slot, `the address in T${fetch.srcGpr} comes from an earlier fetch of the same clause`);
      }
    }
    if (fetch.sampler >= SAMPLERS) kernel.violate(slot, `there is no sampler ${fetch.sampler}`);
    checkDeclared(kernel, slot, fetch.dstGpr + fetch.burst);
    for (let element = 0; element < 4 * (fetch.burst + 1); element++) {
      if (pickOf(fetch.dstSwizzle, element & 3) !== Pick.Masked) written.add(4 * fetch.dstGpr + element);
    }
  });
}

/** Table 4.3: the cycle in which each source is read, by bank swizzle. */
const VECTOR_READS = [
  [0, 1, 2],
  [0, 2, 1],
  [1, 2, 0],
  [1, 0, 2],
  [2, 0, 1],
  [2, 1, 0],
];
const TRANS_READS = [
  [2, 1, 0],
  [1, 2, 2],
  [2, 1, 2],
  [2, 2, 1],
];

/** Follows what lives only as long as one ALU clause. */
class ClauseChecker {
  /** A bit for each unit whose result is in PV or PS. */
  private previous = 0;
  /** A bit for each channel of each clause temporary that has been written. */
  private temporaries = 0;
  /** A bit for each channel of the address register that has been loaded. */
  private addressLoaded = 0;
  /** For each entry of the LDS output queues, how many results it has. */
  private readonly queue: number[] = [];

  // Within one group
  /** A bit for each read port that is taken, and the register that it reads. */
  private portsTaken = 0;
  private readonly ports = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  private constantReads: number[] = [];
  private peeks = false;
  private pops = false;

  constructor(
    private readonly kernel: Kernel,
    private readonly windows: readonly ConstantWindow[],
  ) {}

  private get readsSingleConstants(): boolean {
    return this.kernel.target.generation === Generation.R600;
  }

  check(groups: readonly UnitGroup[]): void {
    for (const { units, address } of groups) {
      this.checkCompany(units, address);
      this.portsTaken = 0;
      this.constantReads = [];
      this.peeks = this.pops = false;
      for (const unit of units) this.checkSources(unit);
      if (this.constantReads.length > (this.readsSingleConstants ? 4 : 2)) {
        const most = this.readsSingleConstants ? "four" : "two pairs of";
        this.kernel.violate(address, `the group reads more than ${most} constants`);
      }
      if (this.peeks && this.pops) this.kernel.violate(address, "the group both pops the LDS queue and leaves it");
      if (this.pops) this.queue.shift();
      this.previous = 0;
      for (const unit of units) this.noteResult(unit);
    }
    if (this.queue.length === 0) return;
    this.kernel.violate(groups[groups.length - 1].end - 1, "the clause ends with results left in the LDS queue");
  }

  /** Sections 4.3, 4.6.1, 4.8.1.1, 4.8.2 and 4.9.5. */
  private checkCompany(units: readonly Unit[], address: number): void {
    const { kernel } = this;
    let predicates = 0;
    let addressLoads = 0;
    let ldsOperations = 0;
    for (let at = 0; at < units.length; at++) {
      const { row, index } = units[at];
      if (at > 0 && index < units[at - 1].index) {
        kernel.violate(address, "the group's instructions are not in the order of their slots");
      }
      // A pair of slots counts once.
      if ((row.flags & (AluFlag.Predicate | AluFlag.Kill)) !== 0 && (spanOf(kernel, row) !== 2 || index % 2 === 0))
        predicates++;
      if ((row.flags & AluFlag.Address) !== 0) addressLoads++;
      if (row.op === AluOp.LDS_IDX_OP) ldsOperations++;
    }
    if (predicates > 1) kernel.violate(address, "two predicate operations in one group");
    if (addressLoads > 1 && !kernel.isEarly) kernel.violate(address, "two MOVA operations in one group");
    if (ldsOperations > 1) kernel.violate(address, "two LDS operations in one group");
    let channels = 0;
    for (const unit of units) {
      this.checkOperation(unit);
      this.checkSpan(unit, units);
      const needed = this.addressChannelsRead(unit);
      if (needed === 0) continue;
      channels |= 1 << unit.instruction.indexMode;
      if (addressLoads > 0) kernel.violate(unit.address, "the address register is used in the group that loads it");
      else if ((needed & ~this.addressLoaded) !== 0)
        kernel.violate(unit.address, "the address register has not been loaded in this clause");
    }
    if ((channels & (channels - 1)) !== 0)
      kernel.violate(address, "the group uses two channels of the address register");
  }

  private checkOperation({ instruction, row, address }: Unit): void {
    const { kernel } = this;
    const { features, chip, generation } = kernel.target;
    const name = row.names[0];
    if (((row.flags & AluFlag.Double) !== 0 && !features.hasF64) || (row.op === AluOp.FMA && !features.hasFma32)) {
      kernel.violate(address, `${chip.name} has no ${name}`);
    }
    if ((instruction.updateExecMask || instruction.updatePredicate) && (row.flags & AluFlag.Predicate) === 0) {
      kernel.violate(address, `${name} computes no predicate to update with`);
    }
    const scales =
      instruction.outputModifier !== 0 && !(generation === Generation.Cayman && instruction.updateExecMask);
    if ((scales || instruction.clamp) && (row.flags & AluFlag.FloatOut) === 0) {
      kernel.violate(address, `${name} gives an integer, which takes no output modifier`);
    }
  }

  private checkSpan(unit: Unit, units: readonly Unit[]): void {
    const { row, instruction, index, address } = unit;
    const span = spanOf(this.kernel, row);
    if (span === 1) return;
    const first = span === 2 ? index & 2 : 0;
    const parts = units.filter((each) => each.row === row && each.index >= first && each.index < first + span);
    if (parts.length < span) this.kernel.violate(address, `${row.names[0]} must be in ${span} slots of its group`);
    const double = (row.flags & AluFlag.Double) !== 0;
    const { clamp, outputModifier } = parts[0]?.instruction ?? instruction;
    const reduces = !double && !onlyTrans(this.kernel, row);
    if (reduces && (instruction.clamp !== clamp || instruction.outputModifier !== outputModifier)) {
      this.kernel.violate(address, `the slots of ${row.names[0]} disagree on its output modifiers`);
    }
    const lowWords = double && !onlyTrans(this.kernel, row) && index === first + span - 1;
    const { src0, src1, src2 } = parts[0]?.instruction ?? instruction;
    const repeats = onlyTrans(this.kernel, row) || (double && span === 4 && row.sources > 1 && !lowWords);
    if (repeats && (instruction.src0 !== src0 || instruction.src1 !== src1 || instruction.src2 !== src2)) {
      this.kernel.violate(address, `the slots of ${row.names[0]} disagree on its sources`);
    }
    if (
      lowWords &&
      ((instruction.src0 | instruction.src1 | instruction.src2) & (SourceBit.Negate | SourceBit.Absolute)) !== 0
    ) {
      this.kernel.violate(address, "the low word of a double takes no input modifier");
    }
  }

  /** Table 4.2 of the R600 manual: only the constant file heeds the channel that the index mode names. */
  private addressChannelsRead({ instruction, sources }: Unit): number {
    if (instruction.indexMode > IndexMode.ArW) return 0;
    let channels = instruction.dstRelative ? 1 : 0;
    for (const operand of sources) {
      if ((operand & SourceBit.Relative) === 0) continue;
      channels |= this.kernel.isInConstantFile(selectOf(operand)) ? 1 << instruction.indexMode : 1;
    }
    return channels;
  }

  /** Sections 4.7.2 and 4.7.4 to 4.7.9. */
  private checkSources(unit: Unit): void {
    const { kernel } = this;
    const { instruction, row, address, sources } = unit;
    const trans = unit.index === TRANS;
    const cycles = (trans ? TRANS_READS : VECTOR_READS).at(instruction.bankSwizzle);
    if (cycles === undefined) return kernel.violate(address, "the transcendental slot has no such bank swizzle");
    let busyCycles = 0;
    for (let position = 0; trans && position < sources.length; position++) {
      const select = selectOf(sources[position]);
      if (kernel.windowOf(select) >= 0 || kernel.isInConstantFile(select) || (select >= 244 && select <= 253))
        busyCycles++;
    }
    if (busyCycles > 2) kernel.violate(address, "the transcendental slot reads three constants");

    for (let position = 0; position < sources.length; position++) {
      const operand = sources[position];
      const select = selectOf(operand);
      const forwarded = select === Select.PreviousVector || select === Select.PreviousScalar;
      if ((operand & (SourceBit.Negate | SourceBit.Absolute)) !== 0 && (row.flags & AluFlag.FloatIn) === 0) {
        kernel.violate(address, `${row.names[0]} takes integers, which take no input modifier`);
      }
      if ((isGpr(operand) || forwarded) && cycles[position] < busyCycles) {
        kernel.violate(address, `source ${position} is read in cycle ${cycles[position]}, which a constant takes`);
      }
      if (forwarded) {
        const from = select === Select.PreviousScalar ? TRANS : channelOf(operand);
        if (((this.previous >> from) & 1) === 0) {
          kernel.violate(
            address,
            `${from === TRANS ? "PS" : `PV.${"XYZW"[from]}`} holds no result of the previous group`,
          );
        }
      } else if (isGpr(operand)) {
        this.checkRegister(operand, address);
        const shared = !trans && position === 1 && ((operand ^ sources[0]) & 0xfff) === 0;
        if (!shared) this.reservePort(operand, cycles[position], address);
      } else if (kernel.windowOf(select) >= 0 || kernel.isInConstantFile(select)) {
        if (!kernel.isInConstantFile(select)) this.checkCachedConstant(operand, unit);
        const read = 4 * (operand & 0x3ff) + (channelOf(operand) >> (this.readsSingleConstants ? 0 : 1));
        if (!this.constantReads.includes(read)) this.constantReads.push(read);
      } else if (kernel.isEarly && select < Select.OneDoubleLow) {
        throw kernel.fault(address, `${kernel.target.chip.name} has no source ${select}`);
      } else if (select >= Select.QueueA && select <= Select.QueueBPop) {
        const fromB = select === Select.QueueB || select === Select.QueueBPop;
        if ((this.queue[0] ?? 0) < (fromB ? 2 : 1)) kernel.violate(address, `LDS queue ${fromB ? "B" : "A"} is empty`);
        if (select >= Select.QueueAPop) this.pops = true;
        else this.peeks = true;
      }
    }
  }

  private reservePort(operand: Source, cycle: number, address: number): void {
    const port = 4 * cycle + channelOf(operand);
    const register = operand & (127 | SourceBit.Relative);
    if (((this.portsTaken >> port) & 1) === 0) this.ports[port] = register;
    this.portsTaken |= 1 << port;
    if (this.ports[port] !== register) {
      const [channel, other] = ["XYZW"[channelOf(operand)], this.ports[port] & 127];
      this.kernel.violate(
        address,
        `T${register & 127}.${channel} and T${other}.${channel} need the same read port in cycle ${cycle}`,
      );
    }
  }

  /** Sections 4.6 and 4.6.3. */
  private checkRegister(operand: Source, address: number): void {
    const gpr = selectOf(operand);
    if (!this.isTemporary(gpr)) return checkDeclared(this.kernel, address, gpr);
    if ((operand & SourceBit.Relative) !== 0) this.kernel.violate(address, "a clause temporary cannot be indexed");
    if ((this.temporaries & temporaryBit(gpr, channelOf(operand))) === 0) {
      this.kernel.violate(address, `the clause temporary T${gpr} is read before this clause writes it`);
    }
  }

  private isTemporary(gpr: number): boolean {
    return gpr >= Math.max(FIRST_CLAUSE_TEMPORARY, this.kernel.declared.gprs);
  }

  private checkCachedConstant(operand: Source, { instruction, address }: Unit): void {
    const select = selectOf(operand);
    const set = this.kernel.windowOf(select);
    const mode: KCacheMode = this.windows[set].mode;
    const locked = mode === KCacheMode.None ? 0 : mode === KCacheMode.OneLine ? 16 : 32;
    if ((select & 31) >= locked) {
      this.kernel.violate(address, `KC${set}[${select & 31}] is outside the lines that the clause locks`);
    }
    if ((operand & SourceBit.Relative) !== 0 && instruction.indexMode !== IndexMode.Loop) {
      this.kernel.violate(address, "a cached constant can be indexed only by the loop index");
    }
  }

  private noteResult(unit: Unit): void {
    const { instruction, row, index, address } = unit;
    const { dstGpr, dstChannel, dstRelative } = instruction;
    if (row.op === AluOp.LDS_IDX_OP) {
      const results = this.kernel.isa.share[instruction.ldsOp]?.results ?? 0;
      if (results > 0) this.queue.push(results);
    } else if ((row.flags & AluFlag.Address) !== 0) {
      const toIndexRegister = this.kernel.target.generation === Generation.Cayman && dstGpr !== 0;
      if (!toIndexRegister) this.addressLoaded |= 1 << addressChannelOf(this.kernel, unit);
      if (instruction.write) this.kernel.violate(address, `what ${row.names[0]} writes to a register is undefined`);
    } else if (row.op !== AluOp.NOP && row.op !== AluOp.GROUP_BARRIER && row.op !== AluOp.SET_MODE) {
      this.previous |= 1 << index;
      if (!instruction.write || (row.sources === 3 && dstGpr === DISCARD_GPR)) return;
      if (!this.isTemporary(dstGpr)) checkDeclared(this.kernel, address, dstGpr);
      else if (dstRelative) this.kernel.violate(address, "a clause temporary cannot be indexed");
      else this.temporaries |= temporaryBit(dstGpr, dstChannel);
    }
  }
}

function temporaryBit(gpr: number, channel: number): number {
  return 1 << (4 * (gpr - FIRST_CLAUSE_TEMPORARY) + channel);
}
