/** Mutations that know nothing of a format, and those of machine code and ELF. */
import { concatBytes, viewOf } from "../../src/object/bytes.ts";
import { Cursor, recordSizes } from "../../src/object/elf-format.ts";
import { SectionFlag, SectionType } from "../../src/object/object-file.ts";
import type { Random } from "../../src/support/random.ts";
import { changeCount, nearNumber } from "./numbers.ts";

export function mutateBytes(random: Random, seed: Uint8Array): Uint8Array {
  const at = random.below(seed.length);
  const kind = random.below(10);
  if (kind === 0) return seed.slice(0, at);
  if (kind === 1) return concatBytes([seed.subarray(0, at), seed.subarray(Math.max(at + random.between(-16, 16), 0))]);
  const bytes = seed.slice();
  for (let left = changeCount(random); left > 0; left--) {
    bytes[random.below(bytes.length)] ^= kind < 7 ? 1 << random.below(8) : random.word();
  }
  return bytes;
}

/** In place. The upper bits of a word choose its format, so they are mostly kept, or taken from another word. */
export function mutateWords(random: Random, code: Uint8Array): void {
  const view = viewOf(code);
  const place = (): number => 4 * random.below(code.length >> 2);
  for (let left = code.length < 4 ? 0 : changeCount(random); left > 0; left--) {
    const at = place();
    const old = view.getInt32(random.chance(0.8) ? at : place(), true);
    const field = (-1 >>> random.between(22, 31)) << random.below(28);
    view.setInt32(at, old ^ (random.word() & (random.chance(0.8) ? field : -1 >>> random.below(10))), true);
  }
}

/** Of a valid file: changes a field of the header or of a table, an instruction, a descriptor or a note. */
export function mutateElf(random: Random, seed: Uint8Array): Uint8Array {
  const bytes = seed.slice();
  const is64 = bytes[4] === 2;
  const sizes = recordSizes(is64);
  const cursor = new Cursor(viewOf(seed), is64, 24 + 2 * sizes.address);
  const table = cursor.address();
  const count = viewOf(seed).getUint16(sizes.header - 4, true);
  cursor.at = table;
  const sections = Array.from({ length: count }, () => cursor.sectionHeader()).filter(
    ({ size, type }) => size > 0 && type !== SectionType.Nobits,
  );
  for (let left = changeCount(random); left > 0; left--) {
    const kind = random.below(20);
    const { offset, size, flags, type } = random.pick(sections);
    const contents = bytes.subarray(offset, offset + size);
    if (kind === 0) changeField(random, bytes.subarray(4, sizes.header));
    else if (kind < 5) changeField(random, bytes.subarray(table + sizes.section));
    else if (flags & SectionFlag.Execute) mutateWords(random, contents);
    else if (type === SectionType.Note && kind > 8) contents[random.below(size)] = random.word();
    else changeField(random, contents);
  }
  return bytes;
}

function changeField(random: Random, records: Uint8Array): void {
  const width = random.pick([1, 2, 4, 4, 4, 8]);
  const at = width * random.below(Math.floor(records.length / width));
  const field = records.subarray(at, at + width);
  const old = field.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const value = nearNumber(random, old);
  for (let i = 0; i < field.length; i++) field[i] = Number((value >> BigInt(8 * i)) & 255n);
}
