/** Checks the shape of the machine IR: its two graphs, its phis, and that each operand has one bank and a definition. */
import { Bank, Condition, isVirtual, type MachineFunction, NO_WORD, sizeOf } from "./machine.ts";

export function verifyMachineFunction(fn: MachineFunction): void {
  const defined = new Uint8Array(fn.wordCount);
  for (const block of fn.blocks) {
    const require = (holds: boolean, what: string): void => {
      if (!holds) throw new Error(`@${fn.source.name}, b${block.index}: ${what}`);
    };
    require(fn.blocks[block.index] === block, "its index is wrong");
    require((block.condition !== Condition.Always) ===
      (block.scalar.succs.length === 2), "its branch does not fit its successors");
    for (const succ of block.scalar.succs)
      require(succ.scalar.preds.includes(block), `b${succ.index} does not know of it`);
    for (const bank of [Bank.Scalar, Bank.Vector]) {
      const { phis, preds } = block.flow(bank);
      for (const { word, operands } of phis) {
        defined[word] = 1;
        require(operands.length === preds.length, "a phi's operands do not match the predecessors");
        require(operands.every(
          (each) => each === NO_WORD || fn.banks[each] !== 1 - bank,
        ), "a phi's operand is of the other bank");
      }
    }
    for (const instruction of block.body) {
      for (let i = 0; i < instruction.useCount; i++) {
        const ref = instruction.use(i);
        // Pinned operands stay virtual after allocation, when their definitions no longer show.
        if (!isVirtual(ref) || (instruction.pinned !== null && instruction.position > 0)) continue;
        for (let k = 0; k < sizeOf(ref); k++) {
          const word = fn.word(ref, k);
          require(fn.banks[word] === fn.bankOf(ref) &&
            fn.banks[word] !== Bank.Constant, `${instruction.opcode.name} has an operand of no one bank`);
          require(defined[word] === 1, `${instruction.opcode.name} reads word ${word} before its definition`);
        }
      }
      for (let i = 0; i < instruction.defCount; i++) {
        const ref = instruction.def(i);
        if (isVirtual(ref)) for (let k = 0; k < sizeOf(ref); k++) defined[fn.word(ref, k)] = 1;
      }
    }
  }
}
