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
import { copyNode, Kind, type MachineBlock, type MachineFunction, Node, NONE, type Variable } from "./machine.ts";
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
  private readonly holders: (Variable | null)[];
  private readonly nextRead: Int32Array;
  /** The elements of variables that lived in one block, for later blocks to take. */
  private readonly spare: number[] = [];

  constructor(private readonly fn: MachineFunction) {
    const count = fn.variables.length;
    findLiveOut(fn);
    this.crosses = new Uint8Array(count);
    this.inMemory = new Uint8Array(count);
    this.elements = new Int32Array(count).fill(NONE);
    this.holders = new Array<Variable | null>(count).fill(null);
    this.nextRead = new Int32Array(count).fill(NEVER);
  }

  run(): void {
    this.chooseHomes();
    for (const block of this.fn.blocks) this.rewrite(block);
  }

  private chooseHomes(): void {
    const { fn, inMemory } = this;
    const costs = new Float64Array(fn.variables.length);
    const lengths = new Float64Array(fn.variables.length);
    for (const { nodes, loopDepth, liveOut } of fn.blocks) {
      const weight = LOOP_WEIGHT ** Math.min(loopDepth, 8);
      for (const { sources, results } of nodes) {
        for (const { variable } of sources) if (variable !== null) costs[variable.id] += weight;
        for (const { id } of results) costs[id] += weight;
      }
      for (const { id } of liveOut) {
        lengths[id] += nodes.length + 1;
        this.crosses[id] = 1;
      }
    }
    const allowed = Math.floor(CROSSING_SHARE * fn.budget.words);
    for (const { liveOut: live } of fn.blocks) {
      if (live.length <= allowed) continue;
      const held = live.filter(({ id }) => inMemory[id] === 0);
      if (held.length <= allowed) continue;
      held.sort((a, b) => costs[b.id] / lengths[b.id] - costs[a.id] / lengths[a.id]);
      for (const variable of held.slice(allowed)) {
        inMemory[variable.id] = 1;
        this.elementOf(variable);
      }
    }
  }

  private elementOf({ id }: Variable): number {
    const { fn, elements } = this;
    if (elements[id] !== NONE) return elements[id];
    fn.spills++;
    elements[id] = this.spare.pop() ?? fn.scratchElements++;
    if (fn.scratchElements <= MAX_ELEMENTS) return elements[id];
    throw fn.source.error(
      `@${fn.source.name} needs more than the ${16 * MAX_ELEMENTS} bytes of scratch memory that there are`,
    );
  }

  private rewrite(block: MachineBlock): void {
    const { fn, holders, nextRead, inMemory, crosses } = this;
    const { nodes } = block;
    const stays = new Set(block.liveOut.filter(({ id }) => inMemory[id] === 0));
    const following = this.findNextReads(nodes);
    // What is in registers. Only those in `droppable` may go to memory.
    const entering = block.preds.length === 0 ? [] : block.preds[0].liveOut;
    const fixed = new Set(
      entering.filter((each) => inMemory[each.id] === 0 && (stays.has(each) || nextRead[each.id] !== NEVER)),
    );
    const droppable = new Set<Variable>();
    const dropped: Variable[] = [];
    const makeRoom = (count: number, now: number): void => {
      while (fixed.size + droppable.size + count > fn.budget.words) {
        let victim: Variable | null = null;
        for (const each of droppable)
          if (nextRead[each.id] > (victim === null ? now : nextRead[victim.id])) victim = each;
        if (victim === null) return;
        if (this.elements[victim.id] === NONE) dropped.push(victim);
        this.elementOf(victim);
        droppable.delete(victim);
        holders[victim.id] = null;
      }
    };
    const advance = (variable: Variable, next: number): void => {
      nextRead[variable.id] = next;
      if (next !== NEVER || stays.has(variable)) return;
      fixed.delete(variable);
      droppable.delete(variable);
      holders[variable.id] = null;
    };

    const rewritten: Node[] = [];
    nodes.forEach((node, now) => {
      const { sources, results } = node;
      const read = sources.map((operand) => operand.variable);
      read.forEach((variable, at) => {
        if (variable === null || fixed.has(variable)) return;
        if (holders[variable.id] === null) {
          makeRoom(1, now);
          this.reload(variable, rewritten);
          droppable.add(variable);
        }
        sources[at] = holders[variable.id]!.operand.modified(sources[at].modifiers);
      });
      for (const variable of read) if (variable !== null) advance(variable, following.pop()!);
      makeRoom(results.length, now);
      rewritten.push(node);
      for (const result of results) {
        const isFixed = result.isCarrier || (crosses[result.id] === 1 && inMemory[result.id] === 0);
        (isFixed ? fixed : droppable).add(result);
        holders[result.id] = result;
        advance(result, following.pop()!);
      }
    });
    block.nodes = this.withStores(rewritten);
    for (const { id } of dropped) this.spare.push(this.elements[id]);
  }

  /** For each source and then each result, last first: the next read of its value. Leaves the first in `nextRead`. */
  private findNextReads(nodes: readonly Node[]): number[] {
    const { nextRead } = this;
    const following: number[] = [];
    for (let now = nodes.length - 1; now >= 0; now--) {
      const { sources, results } = nodes[now];
      for (let at = results.length - 1; at >= 0; at--) {
        following.push(nextRead[results[at].id]);
        nextRead[results[at].id] = NEVER;
      }
      for (let at = sources.length - 1; at >= 0; at--) {
        const variable = sources[at].variable;
        if (variable !== null) following.push(nextRead[variable.id]);
      }
      for (const { variable } of sources) if (variable !== null) nextRead[variable.id] = now;
    }
    return following;
  }

  private reload(variable: Variable, nodes: Node[]): void {
    const { fn } = this;
    const holder = (this.holders[variable.id] = fn.newVariable());
    if (fetchesScratch(fn)) {
      const fetch = fetchScratch(fn, this.elements[variable.id], [holder], null);
      fetch.spilled = variable;
      nodes.push(fetch);
    } else {
      const read = importScratch(fn, this.elements[variable.id], null);
      nodes.push(read, new Node(Kind.Alu, AluOp.MOV, [holder], [read.results[Channel.X].operand]));
    }
  }

  private withStores(nodes: readonly Node[]): Node[] {
    const { fn, elements } = this;
    const stored: Node[] = [];
    for (const node of nodes) {
      stored.push(node);
      for (const result of node.results) {
        const isUndefined = node.kind === Kind.Define && result.pack === null;
        if (result.id >= elements.length || elements[result.id] === NONE || isUndefined) continue;
        // Only a fetch can take its word from whichever channel that turns out to be.
        const word = fetchesScratch(fn) ? result : fn.newVariable(Channel.X);
        if (word !== result) stored.push(copyNode(word, result.operand));
        const store = writeScratch(fn, elements[result.id], [word.operand], null);
        store.spilled = word;
        stored.push(store);
      }
    }
    return stored;
  }
}
