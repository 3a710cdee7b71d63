/** Selection of the image intrinsics. Descriptors and samplers are uniform by now: see `../waterfall.ts`. */
import { type ImageForm, ResourceShape } from "../../../ir/resource-forms.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { countOnes } from "../../../support/bits.ts";
import { type MachineInstruction, type Ref, sizeOf } from "../machine.ts";
import {
  appendAccess,
  appendAtomic,
  appendLoad,
  channelRegisters,
  hasShortChannels,
  loadedChannels,
  loadResult,
  newAccess,
  packHalves,
  storedChannels,
  undefinedWords,
  wordsRead,
} from "./resource-data.ts";
import { type Selector, wordsIn } from "./selector.ts";

/** An offset, a bias and a depth take a register each. Halves go in pairs, afresh for each gradient and the coordinates. */
function addressOf(s: Selector, value: Value, form: ImageForm): Ref[] {
  const group = (from: number, to: number, shape: number): Ref[] => {
    const words = value.args.slice(from, to).map((arg) => s.ref(arg));
    if ((value.imm & shape) === 0) return words;
    return words.flatMap((low, i) =>
      i % 2 === 1 ? [] : i + 1 < words.length ? packHalves(s, low, words[i + 1]) : low,
    );
  };
  const vertical = (form.gradients + form.coordinates) / 2;
  return [
    ...group(form.address, form.gradients, 0),
    ...group(form.gradients, vertical, ResourceShape.ShortGradients),
    ...group(vertical, form.coordinates, ResourceShape.ShortGradients),
    ...group(form.coordinates, form.descriptor, ResourceShape.ShortCoordinates),
  ];
}

export function selectImage(s: Selector, value: Value, form: ImageForm): Ref {
  const { args } = value;
  const shortCoordinates = (value.imm & ResourceShape.ShortCoordinates) !== 0;
  if (shortCoordinates && !s.features.hasA16) throw s.unsupported("a 16-bit image address", value);
  if (shortCoordinates !== ((value.imm & ResourceShape.ShortGradients) !== 0)) {
    throw s.unsupported("an image address whose gradients and coordinates differ in width", value);
  }
  const access = newAccess(s, value, form.opcode);
  if (form.action !== "atomic" && hasShortChannels(value)) {
    if (!s.features.has16BitOps || form.opcode.startsWith("image_get")) throw s.unsupported("16-bit image data", value);
    access.modifiers |= Modifier.D16;
  }
  if (shortCoordinates) access.modifiers |= Modifier.A16;
  if (form.layered) access.modifiers |= Modifier.Da;
  if (!form.sampled || s.immediate(value, form.descriptor + 2) !== 0) access.modifiers |= Modifier.Unorm;
  access.src2 = s.sgpr(s.ref(args[form.descriptor]));
  if (form.sampled) access.src3 = s.sgpr(s.ref(args[form.descriptor + 1]));
  access.src0 = s.vgpr(s.fn.join(addressOf(s, value, form)));
  access.addressRegisters = sizeOf(access.src0);

  if (form.action === "atomic") {
    access.dmask = (1 << (form.address * wordsIn(args[0].type))) - 1;
    return appendAtomic(s, value, access, form.address);
  }
  access.dmask = s.immediate(value, form.address - 1) & 15;
  if (form.action === "load") return selectImageLoad(s, value, access);
  const channels = countOnes(access.dmask) || 1;
  const data = storedChannels(s, value, channels);
  access.src1 = s.vgpr(
    s.fn.join([...data, ...undefinedWords(s, s.features.imageD16SizeBug ? channels - data.length : 0)]),
  );
  appendAccess(s, value, access);
  return Operand.None;
}

function selectImageLoad(s: Selector, value: Value, load: MachineInstruction): Ref {
  const failures = s.immediate(value, value.args.length - 2);
  if (failures >>> 0 > 3) throw s.source.error("an image load's TFE and LWE operand must be from 0 to 3", value);
  load.modifiers |= (failures & 1 ? Modifier.Tfe : 0) | (failures & 2 ? Modifier.Lwe : 0);
  if (load.dmask === 0 && failures === 0) return loadResult(s, value, [], undefined);
  load.dmask ||= 1;
  const gathers = (load.opcode.traits & Trait.Gathers) !== 0;
  if (gathers && countOnes(load.dmask) !== 1) throw s.source.error("a gather's dmask must have one bit set", value);

  // The words of the result that are fetched. A gather's mask picks a channel, and it always gives four texels.
  const kept = gathers ? [0, 1, 2, 3] : shrinkMask(s, value, load);
  const channels = gathers ? 4 : countOnes(load.dmask);
  const count = channelRegisters(s, value, channels);
  const registers = appendLoad(s, value, load, count, gathers && s.features.imageD16SizeBug ? channels - count : 0);
  const words: Ref[] = [];
  loadedChannels(s, value, registers.slice(0, count)).forEach((word, i) => (words[kept[i]] = word));
  return loadResult(s, value, words, registers.at(count));
}

/** Leaves in the mask only the channels of words that are read, or else the first, and gives those words' places. */
function shrinkMask(s: Selector, value: Value, load: MachineInstruction): number[] {
  const channels = [1, 2, 4, 8].filter((bit) => (load.dmask & bit) !== 0).slice(0, value.imm2);
  const wordOf = (channel: number): number => (hasShortChannels(value) ? channel >> 1 : channel);
  const read = wordsRead(s, value) & ((2 << wordOf(channels.length - 1)) - 1) || 1;
  load.dmask = channels.reduce((mask, bit, i) => ((read >> wordOf(i)) & 1 ? mask | bit : mask), 0);
  return [0, 1, 2, 3].filter((word) => ((read >> word) & 1) !== 0);
}
