import { spawnSync } from "node:child_process";
import { encode, MAX_INSTRUCTION_WORDS } from "../../src/isa/gcn/encode.ts";
import type { Instruction } from "../../src/isa/gcn/instruction.ts";
import { type InstructionSet, instructionSet } from "../../src/isa/gcn/instruction-set.ts";
import { parseInstruction } from "../../src/isa/gcn/parse.ts";
import { ExpressionScanner } from "../../src/support/expression.ts";
import { resolveTarget } from "../../src/target/target.ts";

/** A chip's name, then any features after a blank. */
export function setOf(chip: string) {
  const [cpu, features] = chip.split(" ");
  return instructionSet(resolveTarget({ cpu, features }));
}

export const parse = (set: InstructionSet, text: string) =>
  parseInstruction(set, new ExpressionScanner(text)).instruction;
export const toHex = (words: Int32Array) =>
  Buffer.from(words.buffer, words.byteOffset, words.byteLength).toString("hex");

export function wordsOf(set: InstructionSet, instruction: Instruction) {
  const words = new Int32Array(MAX_INSTRUCTION_WORDS);
  return words.subarray(0, encode(set, instruction, words, 0));
}

/** For each line, its bytes in hexadecimal or llvm-mc's error. */
export function llvmEncodings(chip: string, lines: string[]) {
  const [cpu, features = ""] = chip.split(" ");
  const { stdout, stderr } = spawnSync(
    "llvm-mc-22",
    ["-triple=amdgcn", `-mcpu=${cpu}`, `-mattr=${features}`, "-show-encoding"],
    {
      input: `${lines.join("\n")}\n`,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    },
  );
  const errors = new Map(
    [...stderr.matchAll(/^<stdin>:(\d+):\d+: (error: .*)/gm)].map((m) => [Number(m[1]) - 1, m[2]]),
  );
  const encodings = [...stdout.matchAll(/encoding: \[(.*)\]/g)].map((m) => m[1].replace(/0x|,/g, ""));
  let next = 0;
  return lines.map((_, i) => errors.get(i) ?? encodings[next++]);
}
