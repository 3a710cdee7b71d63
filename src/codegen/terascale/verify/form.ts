/**
 * Checks the machine IR after a pass: that its constructs nest, that its lists and packs are whole, that each node has the
 * sources that its operation takes, and once it is bundled that no slot is taken twice. That every read has a write on
 * each path to it is left to the allocation checker.
 */
import { Entry, Kind, type MachineBlock, type MachineFunction, type Node, NONE } from "../machine.ts";
import { NO_OPERAND } from "../operand.ts";

export function verifyMachineFunction(fn: MachineFunction): void {
  const open: Entry[] = [];
  /** By time: the slots seen so far. */
  const taken = new Uint8Array(fn.groups.length);
  for (const block of fn.blocks) {
    const fault = nestingFault(fn, block, open) ?? listFault(fn, block, taken);
    if (fault !== null) throw new Error(`@${fn.source.name}, b${block.index}: ${fault}`);
  }
  const fault = open.length > 0 ? "a construct is left open" : packFault(fn);
  if (fault !== null) throw new Error(`@${fn.source.name}: ${fault}`);
}

function nestingFault({ blocks }: MachineFunction, block: MachineBlock, open: Entry[]): string | null {
  const { index, entry, preds } = block;
  if (blocks[index] !== block || (entry === Entry.Start) !== (index === 0)) return "it is out of place";
  const closes = entry === Entry.Else || entry === Entry.Join || entry === Entry.LoopExit;
  // In `Entry`, each closes the one before it.
  if (closes && open.pop() !== entry - 1) return "it closes a construct that is not open";
  if (entry === Entry.Then || entry === Entry.Else || entry === Entry.LoopHeader) open.push(entry);
  if (block.leaves && !open.includes(Entry.LoopHeader)) return "it breaks out of no loop";
  if ((block.last?.kind === Kind.Predicate) !== (blocks.at(index + 1)?.entry === Entry.Then))
    return "a predicate, and nothing else, comes just before a first arm";
  for (const pred of preds) {
    if (blocks[pred.index] !== pred) return "a predecessor is not in the function";
    if (pred.index >= index && entry !== Entry.LoopHeader) return "an edge goes back to it, but it starts no loop";
  }
  return null;
}

function listFault(fn: MachineFunction, block: MachineBlock, taken: Uint8Array): string | null {
  let previous: Node | null = null;
  for (let node = block.first; node !== null; previous = node, node = node.next) {
    if (node.previous !== previous) return "its list of nodes is broken";
    if (previous?.kind === Kind.Predicate) return "a node follows its predicate";
    const fault = operandFault(fn, node);
    if (fault !== null) return fault;
    if (node.slots === 0) continue;
    if ((node.slots & (taken[node.time] | ~(fn.groups[node.time]?.slots ?? 0))) !== 0)
      return "a node's slots are not its own";
    taken[node.time] |= node.slots;
  }
  return block.last === previous ? null : "its list of nodes is broken";
}

function operandFault(fn: MachineFunction, { kind, op, results, sources, end, fetch, cf }: Node): string | null {
  for (let at = results; at < end; at++) {
    const operand = fn.operands[at];
    if (operand === NO_OPERAND || operand >= fn.variableCount) return "an operand is nothing";
    if (at < sources && operand < 0) return "a result is no variable";
  }
  if ((fetch !== null) !== (kind === Kind.Fetch) || (cf !== null) !== (kind === Kind.Control || kind === Kind.Import))
    return "a node's instruction does not suit its kind";
  if (kind !== Kind.Alu && kind !== Kind.Wide && kind !== Kind.Predicate) return null;
  const row = fn.isa.alu[op];
  if (row === null) return "an operation is not this chip's";
  const fits = kind === Kind.Wide ? (end - sources) % row.sources === 0 : end - sources === row.sources;
  return fits ? null : `${row.names[0]} has ${end - sources} sources`;
}

function packFault({ packs, packIds, channels }: MachineFunction): string | null {
  for (const pack of packs) {
    let used = 0;
    for (const member of pack?.members ?? []) {
      if (packIds[member] !== pack!.id) return `%${member} does not know its pack`;
      if (channels[member] === NONE) continue;
      if (((used >> channels[member]) & 1) === 1) return `%${member} shares its channel with another of its pack`;
      used |= 1 << channels[member];
    }
  }
  return null;
}
