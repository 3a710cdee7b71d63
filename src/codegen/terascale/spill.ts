/**
 * Brings the number of words that are live at once within the budget, by keeping some in scratch memory.
 *
 * First, between blocks: where too many variables are live out of a block, those that live longest for the fewest uses
 * are given a home in memory, and are then in no register at any block's end. Then within each block, by Belady's rule:
 * when there is no room, the variable whose next use is farthest is dropped. A variable that is ever dropped is stored
 * straight after each write. Each reload makes a new variable, which is free to take another channel and register.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { Channel } from "../../isa/terascale/source.ts";
import { findLiveOut } from "./liveness.ts";
import { Kind, type MachineBlock, type MachineFunction, type Node, NONE, Role, Trait } from "./machine.ts";
import { NO_OPERAND, type Variable } from "./operand.ts";
import { fetchesScratch, fetchScratch, importScratch, writeScratch } from "./scratch.ts";

/** What the `ARRAY_BASE` field reaches. */
const MAX_ELEMENTS = 8191;
/** The part of the budget that may cross the end of a block. */
const CROSSING_SHARE = 0.75;
const LOOP_WEIGHT = 8;
const NEVER = 0x7fffffff;

export function spill(fn: MachineFunction): void {
  if (fn.budget.words !== Infinity) new Spiller(fn).run();
}

class Spiller {
  // By variable.
  /** It crosses the end of a block, in a register or in memory. */
  private readonly crosses: Uint8Array;
  private readonly inMemory: Uint8Array;
  /** Its element of scratch memory, once it needs one. */
  private readonly elements: Int32Array;
  /** In the present block: the variable that holds its value, and the index of the next node to read it. */
  private readonly holders: Int32Array;
  private readonly nextRead: Int32Array;
  /** The elements of variables that lived in one block, for later blocks to take. */
  private readonly spare: number[] = [];

  constructor(private readonly fn: MachineFunction) {
    const count = fn.variableCount;
    findLiveOut(fn);
    this.crosses = new Uint8Array(count);
    this.inMemory = new Uint8Array(count);
    this.elements = new Int32Array(count).fill(NONE);
    this.holders = new Int32Array(count);
    this.nextRead = new Int32Array(count).fill(NEVER);
  }

  run(): void {
    this.chooseHomes();
    for (const block of this.fn.blocks) this.rewrite(block);
  }

  private chooseHomes(): void {
    const { fn, inMemory } = this;
    const costs = new Float64Array(fn.variableCount);
    const lengths = new Float64Array(fn.variableCount);
    for (const { first, loopDepth, liveOut } of fn.blocks) {
      const weight = LOOP_WEIGHT ** Math.min(loopDepth, 8);
      let length = 1;
      for (let node = first; node !== null; node = node.next, length++) {
        for (let at = node.results; at < node.end; at++) if (fn.operands[at] > 0) costs[fn.operands[at]] += weight;
      }
      for (const variable of liveOut) {
        lengths[variable] += length;
        this.crosses[variable] = 1;
        if (fn.roles[variable] === (Role.Goal as number)) costs[variable] = Infinity;
      }
    }
    const allowed = Math.floor(CROSSING_SHARE * fn.budget.words);
    for (const { liveOut: live } of fn.blocks) {
      if (live.length <= allowed) continue;
      const held = live.filter((variable) => inMemory[variable] === 0);
      if (held.length <= allowed) continue;
      held.sort((a, b) => costs[b] / lengths[b] - costs[a] / lengths[a]);
      for (const variable of held.slice(allowed)) {
        inMemory[variable] = 1;
        this.elementOf(variable);
      }
    }
  }

  private elementOf(variable: Variable): number {
    const { fn, elements } = this;
    if (elements[variable] !== NONE) return elements[variable];
    fn.spills++;
    elements[variable] = this.spare.pop() ?? fn.scratchElements++;
    if (fn.scratchElements <= MAX_ELEMENTS) return elements[variable];
    throw fn.source.error(
      `@${fn.source.name} needs more than the ${16 * MAX_ELEMENTS} bytes of scratch memory that there are`,
    );
  }

  private rewrite(block: MachineBlock): void {
    const { fn, holders, nextRead, inMemory, crosses } = this;
    const nodes = block.nodes();
    const stays = new Set(block.liveOut.filter((variable) => inMemory[variable] === 0));
    const following = this.findNextReads(nodes);
    // What is in registers. Only those in `droppable` may go to memory.
    const entering = block.preds.length === 0 ? [] : block.preds[0].liveOut;
    const fixed = new Set(
      entering.filter((each) => inMemory[each] === 0 && (stays.has(each) || nextRead[each] !== NEVER)),
    );
    const droppable = new Set<Variable>();
    const dropped: Variable[] = [];
    const makeRoom = (count: number, now: number): void => {
      while (fixed.size + droppable.size + count > fn.budget.words) {
        let victim: Variable | null = null;
        for (const each of droppable) if (nextRead[each] > (victim === null ? now : nextRead[victim])) victim = each;
        if (victim === null) return;
        if (this.elements[victim] === NONE) dropped.push(victim);
        this.elementOf(victim);
        droppable.delete(victim);
        holders[victim] = NO_OPERAND;
      }
    };
    const advance = (variable: Variable, next: number): void => {
      nextRead[variable] = next;
      if (next !== NEVER || stays.has(variable)) return;
      fixed.delete(variable);
      droppable.delete(variable);
      holders[variable] = NO_OPERAND;
    };

    nodes.forEach((node, now) => {
      const read = fn.sourcesOf(node);
      read.forEach((variable, i) => {
        if (variable < 0 || fixed.has(variable)) return;
        if (holders[variable] === NO_OPERAND) {
          makeRoom(1, now);
          this.reload(variable, block, node);
          droppable.add(variable);
        }
        fn.operands[node.sources + i] = holders[variable];
      });
      for (const variable of read) if (variable > 0) advance(variable, following.pop()!);
      const results = fn.resultsOf(node);
      makeRoom(results.length, now);
      for (const result of results) {
        const role: Role = fn.roles[result];
        (role >= Role.Goal || (crosses[result] === 1 && inMemory[result] === 0) ? fixed : droppable).add(result);
        holders[result] = result;
        advance(result, following.pop()!);
      }
    });
    for (const node of nodes) this.storeResults(block, node);
    for (const variable of dropped) this.spare.push(this.elements[variable]);
  }

  /** For each source and then each result, last first: the next read of its value. Leaves the first in `nextRead`. */
  private findNextReads(nodes: readonly Node[]): number[] {
    const { nextRead } = this;
    const { operands } = this.fn;
    const following: number[] = [];
    for (let now = nodes.length - 1; now >= 0; now--) {
      const { results, sources, end } = nodes[now];
      for (let at = sources - 1; at >= results; at--) {
        following.push(nextRead[operands[at]]);
        nextRead[operands[at]] = NEVER;
      }
      for (let at = end - 1; at >= sources; at--) if (operands[at] > 0) following.push(nextRead[operands[at]]);
      for (let at = sources; at < end; at++) if (operands[at] > 0) nextRead[operands[at]] = now;
    }
    return following;
  }

  private reload(variable: Variable, block: MachineBlock, reader: Node): void {
    const { fn } = this;
    const holder = (this.holders[variable] = fn.newVariable(NONE, Role.Plain));
    if (fetchesScratch(fn)) {
      markSpill(block.insert(fetchScratch(fn, this.elements[variable], [holder], null), reader), variable);
    } else {
      const word = fn.resultsOf(block.insert(importScratch(fn, this.elements[variable], null), reader))[Channel.X];
      block.insert(fn.newNode(Kind.Alu, AluOp.MOV, holder, word, NO_OPERAND, NO_OPERAND), reader);
    }
  }

  private storeResults(block: MachineBlock, node: Node): void {
    const { fn, elements } = this;
    // The inputs are all there from the start, so nothing may take a register before the last is defined.
    let { next } = node;
    while (node.kind === Kind.Define && next?.kind === Kind.Define) next = next.next;
    for (const result of fn.resultsOf(node)) {
      if (elements[result] === NONE || (node.kind === Kind.Define && fn.packOf(result) === null)) continue;
      // Only a fetch can take its word from whichever channel that turns out to be.
      const word = fetchesScratch(fn) ? result : fn.newVariable(Channel.X, Role.Plain);
      if (word !== result) block.insert(fn.newCopy(word, result), next);
      markSpill(block.insert(writeScratch(fn, elements[result], [word], null), next), word);
    }
  }
}

function markSpill(node: Node, variable: Variable): void {
  node.traits |= Trait.Spill;
  node.detail = variable;
}
