/** What the name of one of GCN's buffer or image intrinsics says: what it does, and where each operand is. */
import type { Intrinsic } from "./intrinsics.ts";

export type ResourceAction = "load" | "store" | "atomic";

/** Operands go: data, descriptor, LDS address and size, index, offset, scalar offset, format or constant offset, policy. */
export interface BufferForm {
  readonly kind: "buffer";
  readonly action: ResourceAction;
  /** Of an atomic. */
  readonly operation: string;
  /** It converts by a format: the instruction's own when `typed`, else the descriptor's. */
  readonly formatted: boolean;
  readonly typed: boolean;
  readonly indexed: boolean;
  readonly toLds: boolean;
  readonly descriptor: number;
  /** The index comes just before it, and the scalar offset just after. */
  readonly offset: number;
  readonly operands: number;
}

/** Operands go: data, channel mask, address, descriptor, sampler and whether it is unnormalised, TFE and LWE, policy. */
export interface ImageForm {
  readonly kind: "image";
  readonly action: ResourceAction;
  readonly opcode: string;
  /** The place in `DIMENSIONS`, which is also RDNA's number for it. */
  readonly dimension: number;
  readonly layered: boolean;
  readonly sampled: boolean;
  /** Where the address begins, with any offset, bias and depth; then where its gradients and its coordinates do. */
  readonly address: number;
  readonly gradients: number;
  readonly coordinates: number;
  readonly descriptor: number;
  readonly operands: number;
}

export type ResourceForm = BufferForm | ImageForm;

/**
 * Lowering forgets the types of operands, so an access keeps these in `imm`. In `imm2` it keeps its number of channels,
 * or of bytes if it has no format.
 */
export const enum ResourceShape {
  ElementBits = 0xff,
  ShortCoordinates = 1 << 8,
  ShortGradients = 1 << 9,
  BrainFloat = 1 << 10,
}

/** Each with its coordinates, and those of them that have gradients. */
const DIMENSIONS: readonly (readonly [string, number, number])[] = [
  ["1d", 1, 1],
  ["2d", 2, 2],
  ["3d", 3, 3],
  ["cube", 3, 2],
  ["1darray", 2, 1],
  ["2darray", 3, 2],
  ["2dmsaa", 3, 2],
  ["2darraymsaa", 4, 2],
];

let forms: WeakMap<Intrinsic, ResourceForm | null> | undefined;

/** Null for any other intrinsic. */
export function resourceForm(intrinsic: Intrinsic): ResourceForm | null {
  let form = (forms ??= new WeakMap<Intrinsic, ResourceForm | null>()).get(intrinsic);
  if (form !== undefined) return form;
  const [, family, ...parts] = intrinsic.name.replace(/\.nortn$/, "").split(".");
  form =
    family === "image" && parts[0] !== "bvh"
      ? imageForm(parts)
      : family === "raw" || family === "struct"
        ? bufferForm(family, parts)
        : null;
  forms.set(intrinsic, form);
  return form;
}

function actionOf(parts: readonly string[]): ResourceAction {
  return parts.includes("store") ? "store" : parts.includes("atomic") && !parts.includes("load") ? "atomic" : "load";
}

function dataOperands(parts: readonly string[]): number {
  return parts.includes("cmpswap") ? 2 : actionOf(parts) === "load" ? 0 : 1;
}

function bufferForm(family: string, parts: readonly string[]): BufferForm {
  const typed = parts.includes("tbuffer");
  const toLds = parts.includes("lds");
  const indexed = family === "struct";
  const descriptor = dataOperands(parts);
  const offset = descriptor + 1 + (toLds ? 2 : 0) + (indexed ? 1 : 0);
  return {
    kind: "buffer",
    action: actionOf(parts),
    operation: parts.slice(parts.indexOf("atomic") + 1).join("_"),
    formatted: typed || parts.includes("format"),
    typed,
    indexed,
    toLds,
    descriptor,
    offset,
    operands: offset + (typed || toLds ? 4 : 3),
  };
}

function imageForm(parts: readonly string[]): ImageForm {
  const count = (...names: string[]): number => parts.filter((part) => names.includes(part)).length;
  const dimension = DIMENSIONS.findIndex(([name]) => name === parts.at(-1));
  const [name, axes, slopes] = DIMENSIONS[dimension];
  const action = actionOf(parts);
  const sampled = count("sample", "gather4", "getlod") > 0;
  const address = dataOperands(parts) + (action === "atomic" ? 0 : 1);
  const gradients = address + count("o", "b", "c");
  const coordinates = gradients + 2 * slopes * count("d", "cd");
  const descriptor = coordinates + (parts[0] === "getresinfo" ? 1 : axes + count("l", "cl", "mip"));
  return {
    kind: "image",
    action,
    opcode: `image_${parts
      .slice(0, -1)
      .join("_")
      .replace(/^get/, "get_")
      .replace(/(min|max)_flt/, "f$1")
      .replace(/_x$/, "")}`,
    dimension,
    layered: name === "cube" || name.includes("array"),
    sampled,
    address,
    gradients,
    coordinates,
    descriptor,
    operands: descriptor + (sampled ? 5 : 3),
  };
}
