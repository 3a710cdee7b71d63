/** Selection of the image intrinsics. Descriptors and samplers are uniform by now: see `../waterfall.ts`. */
import { type ImageForm, ResourceShape } from "../../../ir/resource-forms.ts";
import type { Value } from "../../../ir/value.ts";
import { isSampling } from "../../../isa/gcn/image-address.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { countOnes } from "../../../support/bits.ts";
import { Generation } from "../../../target/chips.ts";
import { Bank, type MachineInstruction, type Ref, sizeOf } from "../machine.ts";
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
  const shortGradients = form.gradients < form.coordinates && (value.imm & ResourceShape.ShortGradients) !== 0;
  // From gfx10 on, the width of gradients is in the opcode and no longer follows that of the coordinates.
  const hasDimension = s.fn.target.generation >= Generation.Gfx10;
  if (!hasDimension && form.gradients < form.coordinates && shortCoordinates !== shortGradients) {
    throw s.unsupported("an image address whose gradients and coordinates differ in width", value);
  }
  const access = newAccess(s, value, hasDimension && shortGradients ? `${form.opcode}_g16` : form.opcode);
  s.fn.hasImages = true;
  const gathers = (access.opcode.traits & Trait.Gathers) !== 0;
  if (form.opcode === "image_msaa_load" && gathers === value.intrinsic.name.includes(".x.")) {
    throw s.unsupported(`llvm.${value.intrinsic.name}`, value);
  }
  if (form.action !== "atomic" && hasShortChannels(value)) {
    if (!s.features.has16BitOps || form.opcode.startsWith("image_get")) throw s.unsupported("16-bit image data", value);
    access.modifiers |= Modifier.D16;
  }
  if (shortCoordinates) access.modifiers |= Modifier.A16;
  if (hasDimension) access.selector = form.dimension;
  else if (form.layered) access.modifiers |= Modifier.Da;
  const hasSamplerBits = s.fn.target.generation < Generation.Gfx12 || isSampling(access.opcode);
  if (form.sampled ? s.immediate(value, form.descriptor + 2) !== 0 : hasSamplerBits) access.modifiers |= Modifier.Unorm;
  access.src2 = s.sgpr(s.ref(args[form.descriptor]));
  if (form.sampled) access.src3 = s.sgpr(s.ref(args[form.descriptor + 1]));
  access.src0 = s.vgpr(s.fn.join(addressOf(s, value, form)));
  access.addressRegisters = sizeOf(access.src0);

  if (form.action === "atomic") {
    access.dmask = (1 << (form.address * wordsIn(args[0].type))) - 1;
    return appendAtomic(s, value, access, form.address);
  }
  access.dmask = s.immediate(value, form.address - 1) & 15;
  if (form.action === "load") return selectImageLoad(s, value, access, hasSamplerBits);
  const channels = countOnes(access.dmask) || 1;
  const data = storedChannels(s, value, channels);
  access.src1 = s.vgpr(
    s.fn.join([...data, ...undefinedWords(s, s.features.imageD16SizeBug ? channels - data.length : 0)]),
  );
  appendAccess(s, value, access);
  return Operand.None;
}

function selectImageLoad(s: Selector, value: Value, load: MachineInstruction, hasLwe: boolean): Ref {
  const failures = s.immediate(value, value.args.length - 2);
  if (failures >>> 0 > 3) throw s.source.error("an image load's TFE and LWE operand must be from 0 to 3", value);
  if (failures > 1 && !hasLwe) throw s.unsupported("LWE on a load without a sampler", value);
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

/** A node of a bounding volume hierarchy against a ray: its extent, its origin, its direction and the inverse of that. */
export function selectRayTest(s: Selector, value: Value): Ref {
  const { fn } = s;
  const sizes = value.args.map(({ type }) => wordsIn(type)).join("");
  if (!/^[12]13(33|22)4$/.test(sizes) || value.type.bits !== 128)
    throw s.unsupported("a ray test with these types", value);
  const [node, extent, origin, direction, inverse, descriptor] = value.args.map((arg) => s.wordsOf(arg));
  const test = newAccess(s, value, `image_bvh${node.length === 2 ? "64" : ""}_intersect_ray`, 0);
  fn.hasImages = true;
  let slopes = [...direction, ...inverse];
  if (direction.length === 2) {
    const [d, i] = [direction, inverse].map(([xy, z]) => [xy, s.valu("v_lshrrev_b32", s.constant(16), xy), z]);
    const halves = fn.target.generation >= Generation.Gfx11 ? d.flatMap((half, axis) => [half, i[axis]]) : [...d, ...i];
    slopes = [0, 2, 4].map((at) => packHalves(s, halves[at], halves[at + 1]));
    test.modifiers = Modifier.A16;
  }
  test.src0 = s.vgpr(fn.join([...node, ...extent, ...origin, ...slopes]));
  test.src2 = s.sgpr(fn.join(descriptor));
  test.dst = fn.newRegister(Bank.Vector, 4);
  return s.append(test).dst;
}

/** Leaves in the mask only the channels of words that are read, or else the first, and gives those words' places. */
function shrinkMask(s: Selector, value: Value, load: MachineInstruction): number[] {
  const channels = [1, 2, 4, 8].filter((bit) => (load.dmask & bit) !== 0).slice(0, value.imm2);
  const wordOf = (channel: number): number => (hasShortChannels(value) ? channel >> 1 : channel);
  const read = wordsRead(s, value) & ((2 << wordOf(channels.length - 1)) - 1) || 1;
  load.dmask = channels.reduce((mask, bit, i) => ((read >> wordOf(i)) & 1 ? mask | bit : mask), 0);
  return [0, 1, 2, 3].filter((word) => ((read >> word) & 1) !== 0);
}
