/** Operations on vectors, arrays and structs, as operations on the lists of their scalars. */
import { filledList } from "../../ir/lists.ts";
import { Op } from "../../ir/ops.ts";
import type { Value } from "../../ir/value.ts";
import type { Expander } from "./expander.ts";
import { decompose } from "./float-arithmetic.ts";
import { Floats } from "./floats.ts";
import { type Parts, scalarCount, scalarsBefore } from "./parts.ts";
import { lowerScalar } from "./scalar.ts";
import { overflowOperation, resize } from "./widths.ts";

function indexWord(b: Expander, parts: Parts, index: Value): Value {
  return resize(b, parts.scalar(index), index.type.bits, 32, false);
}

export function extractElement(b: Expander, parts: Parts, { args, type }: Value): Value {
  const elements = parts.list(args[0]);
  const position = args[1];
  if (position.op !== Op.Const) return chooseElement(b, elements, indexWord(b, parts, position));
  return position.imm >= 0 && position.imm < elements.length ? elements[position.imm] : parts.undef(type);
}

function chooseElement(b: Expander, elements: readonly Value[], index: Value): Value {
  let candidates = elements;
  if (candidates.length <= 4) return candidates.reduce((rest, element, i) => b.select(b.eq(index, i), element, rest));
  // Each bit of the index halves the candidates, which takes fewer conditions than trying each in turn.
  for (let bit = 1; candidates.length > 1; bit *= 2) {
    const odd = b.ne(b.and(index, bit), 0);
    const halved: Value[] = [];
    for (let i = 0; i < candidates.length; i += 2)
      halved.push(b.select(odd, candidates[i + 1] ?? candidates[i], candidates[i]));
    candidates = halved;
  }
  return candidates[0];
}

export function insertElement(b: Expander, parts: Parts, { args }: Value): Value[] {
  const elements = parts.list(args[0]).slice();
  const inserted = parts.scalar(args[1]);
  const position = args[2];
  if (position.op !== Op.Const) {
    const index = indexWord(b, parts, position);
    for (let i = 0; i < elements.length; i++) elements[i] = b.select(b.eq(index, i), inserted, elements[i]);
  } else if (position.imm >= 0 && position.imm < elements.length) {
    elements[position.imm] = inserted;
  }
  return elements;
}

export function shuffle(parts: Parts, { args, indices, type }: Value): Value[] {
  const first = parts.list(args[0]);
  const second = parts.list(args[1]);
  const elements = filledList(indices.length, first[0]);
  for (let i = 0; i < indices.length; i++) {
    const from = indices[i];
    elements[i] =
      from < 0 ? parts.undef(type.element) : from < first.length ? first[from] : second[from - first.length];
  }
  return elements;
}

export function extractValue(parts: Parts, value: Value): Value[] {
  const first = scalarsBefore(value.args[0].type, value.imm);
  return parts.list(value.args[0]).slice(first, first + scalarCount(value.type));
}

export function insertValue(parts: Parts, value: Value): Value[] {
  const scalars = parts.list(value.args[0]).slice();
  const first = scalarsBefore(value.type, value.imm);
  parts.list(value.args[1]).forEach((scalar, i) => (scalars[first + i] = scalar));
  return scalars;
}

export function reduce(b: Expander, parts: Parts, { args, type, flags, imm }: Value): Value {
  const terms = args.flatMap((arg) => parts.list(arg));
  return terms.reduce((result, term) => lowerScalar(b, imm, type, type, [result, term], flags, 0));
}

/** `Frexp` and the overflow operations, which give a struct of two scalars or of two vectors. */
export function twoResults(b: Expander, parts: Parts, { op, args, type }: Value): Value[] {
  const element = args[0].type.element;
  if (element.bits > 64 && op === Op.Frexp) throw b.unsupported("fp128 arithmetic");
  const pairs = parts.list(args[0]).map((x, i) => {
    if (op !== Op.Frexp) return overflowOperation(b, op, element.bits, x, parts.element(args[1], i));
    const { mantissa, exponent } = decompose(new Floats(b, element), x);
    return [mantissa, resize(b, exponent, 32, type.fields[1].element.bits, true)];
  });
  return pairs.map((pair) => pair[0]).concat(pairs.map((pair) => pair[1]));
}

/** Any operation that works element by element; a `Select` or a `Freeze` may also have an array or a struct. */
export function elementwise(b: Expander, parts: Parts, { op, args, type, flags, imm }: Value): Value[] {
  const from = args[args.length - 1].type.element;
  const results = filledList(scalarCount(type), args[0]);
  for (let i = 0; i < results.length; i++) {
    const operands = filledList(args.length, args[0]);
    for (let j = 0; j < args.length; j++) operands[j] = parts.element(args[j], i);
    results[i] = lowerScalar(b, op, type.element, from, operands, flags, imm);
  }
  return results;
}
