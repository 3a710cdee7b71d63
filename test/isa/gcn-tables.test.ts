import assert from "node:assert/strict";
import { test } from "node:test";
import { decode } from "../../src/isa/gcn/decode.ts";
import { encodedWords } from "../../src/isa/gcn/encode.ts";
import { accumulator, formsOf, hasEncoding } from "../../src/isa/gcn/form.ts";
import { addressParts, DIMENSIONS } from "../../src/isa/gcn/image-address.ts";
import { Encoding, Instruction, Modifier, Operand, setOperand } from "../../src/isa/gcn/instruction.ts";
import type { InstructionSet } from "../../src/isa/gcn/instruction-set.ts";
import {
  Format,
  isVectorAlu,
  type Opcode,
  OperandType,
  Place,
  PLACES,
  Restriction,
  Trait,
} from "../../src/isa/gcn/opcode.ts";
import { registerCount } from "../../src/isa/gcn/operands.ts";
import { printInstruction } from "../../src/isa/gcn/print.ts";
import { Generation } from "../../src/target/chips.ts";
import { needs } from "../object/llvm.ts";
import { llvmEncodings, parse, setOf, toHex, wordsOf } from "./gcn-harness.ts";

const CHIPS = [
  "tahiti",
  "hawaii",
  "fiji",
  "stoney",
  "gfx900",
  "gfx906",
  "gfx1012",
  "gfx1030",
  "gfx1100",
  "gfx1151 +wavefrontsize64",
  "gfx1201",
  "gfx1200 +wavefrontsize64",
];
/** In AMD's manuals, but not in LLVM. */
const BEYOND_LLVM = /^(v_qsad_u8|buffer_atomic_rsub|buffer_wbinvl1_sc)/;

/** llvm-mc has these on gfx12 only in a mode that refuses whole registers elsewhere. */
const needsMode = ({ generation, traits }: Opcode) => generation >= Generation.Gfx12 && traits & Trait.NamedHalves;

/** An instance with a different register in each place, so that a field in the wrong place shows. */
function sample(set: InstructionSet, opcode: Opcode, encoding: Encoding) {
  const instruction = new Instruction(opcode);
  const [{ base, layout }] = formsOf(opcode, encoding);
  const { format, traits } = opcode;
  instruction.encoding = encoding;
  instruction.literal = 0x1234;
  if (traits & Trait.GdsOnly) instruction.modifiers |= Modifier.Gds;
  if (opcode.name === "buffer_store_lds_dword") instruction.modifiers |= Modifier.Lds;
  if (format === Format.Mimg && !(traits & Trait.Rays))
    instruction.dmask = opcode.types[Place.Src1] === OperandType.B64 ? 3 : 1;
  if (format === Format.Exp) instruction.dmask = 15;
  if (opcode.name === "image_msaa_load") instruction.selector = DIMENSIONS.indexOf("2D_MSAA");
  if (format === Format.Scratch) instruction.src0 = Operand.Vgpr0;
  if (layout.addresses?.length && addressParts(instruction).length > 1) {
    instruction.moreAddresses = addressParts(instruction)
      .slice(1)
      .map((_, i) => Operand.Vgpr0 + 200 + 8 * i);
  }
  if (format === Format.Vopd && encoding === Encoding.Native)
    instruction.partner = sample(set, opcode, Encoding.Partner);
  for (let place: Place = 0; place < PLACES; place++) {
    if (registerCount(set, instruction, place) === 0) continue;
    const restriction = opcode.restrictions[place];
    const mayBeVgpr = restriction <= Restriction.Vgpr && opcode.types[place] !== OperandType.Mask;
    let code = isVectorAlu(opcode) && mayBeVgpr ? Operand.Vgpr0 : Math.max(base[place], 0);
    if (code === Operand.Vgpr0 || code === 0) code += 16 * place + 4;
    if (encoding === Encoding.Partner && code > Operand.Vgpr0) code++;
    if (opcode.name.startsWith("s_waitcnt_")) code = Operand.Null;
    if (
      restriction === Restriction.ScalarOrInline ||
      restriction === Restriction.M0OrInline ||
      (restriction === Restriction.Scalar && place > Place.Src1)
    )
      code = Operand.Zero + 3;
    setOperand(instruction, place, code);
  }
  const addend = accumulator(opcode);
  if (addend !== -1) setOperand(instruction, addend, instruction.dst);
  return instruction;
}

function samples(set: InstructionSet) {
  const encodings = [
    Encoding.Native,
    Encoding.Vop3,
    Encoding.Sdwa,
    Encoding.Dpp,
    Encoding.Dpp8,
    Encoding.Vop3Dpp,
    Encoding.Vop3Dpp8,
  ];
  return set
    .all()
    .filter(({ format }) => format !== Format.Vopd || set.features.waveSize === 32)
    .flatMap((opcode) =>
      encodings.filter((each) => hasEncoding(opcode, each)).map((each) => sample(set, opcode, each)),
    );
}

for (const cpu of CHIPS) {
  test(`${cpu}: every opcode, in every encoding, comes back from its words and from its text`, () => {
    const set = setOf(cpu);
    const all = samples(set);
    assert.ok(all.length > 1000);
    for (const instruction of all) {
      const text = printInstruction(set, instruction);
      const words = wordsOf(set, instruction);
      const decoded = decode(set, words, 0);
      assert.equal(decoded?.opcode, instruction.opcode, text);
      assert.equal(printInstruction(set, decoded), text);
      assert.equal(encodedWords(instruction), words.length, text);
      assert.equal(toHex(wordsOf(set, parse(set, text))), toHex(words), text);
      assert.equal(set.find(instruction.opcode.name), instruction.opcode, text);
    }
  });

  test(`${cpu}: llvm-mc gives the same words for every opcode`, needs("llvm-mc-22"), () => {
    const set = setOf(cpu);
    const all = samples(set).filter(({ opcode }) => !BEYOND_LLVM.test(opcode.name) && !needsMode(opcode));
    const lines = all.map((instruction) => printInstruction(set, instruction));
    const theirs = llvmEncodings(cpu, lines);
    const wrong = lines.flatMap((line, i) =>
      theirs[i] === toHex(wordsOf(set, all[i])) ? [] : [`${line}: ${theirs[i]}`],
    );
    assert.deepEqual(wrong, []);
  });
}

test("a name keeps its behaviour where the mnemonic changes", () => {
  const spellings = (name: string) => ["tahiti", "fiji", "gfx900"].map((cpu) => setOf(cpu).find(name)?.mnemonic);
  assert.deepEqual(spellings("v_add_co_u32"), ["v_add_i32", "v_add_u32", "v_add_co_u32"]);
  assert.deepEqual(spellings("v_add_u32"), [undefined, undefined, "v_add_u32"]);
  assert.deepEqual(spellings("v_fma_legacy_f16"), [undefined, "v_fma_f16", "v_fma_legacy_f16"]);
});

test("exchanging the sources twice gives the opcode back", () => {
  const set = setOf("gfx906");
  assert.equal(set.find("v_cmp_nle_f32")?.swapped, "v_cmp_nge_f32");
  assert.equal(set.find("v_cmp_nlg_f32")?.swapped, "v_cmp_nlg_f32");
  for (const { name, swapped } of set.all()) {
    const other = swapped === null ? undefined : set.find(swapped);
    if (other !== undefined) assert.equal(other.swapped, name);
  }
});
