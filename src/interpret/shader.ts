/** Runs a shader's launch: a work-item for each lane, helpers included, and each wavefront by itself. */
import { type Func, ParameterFlag, stageOf } from "../ir/module.ts";
import type { WorkGroup } from "../launch/grid.ts";
import { viewOf } from "../launch/elements.ts";
import { LaunchFault } from "../launch/launch.ts";
import { type Invocations, PIXEL_INPUT_WORDS } from "../launch/shader/invocations.ts";
import { readDatum } from "./accesses.ts";
import { type Datum, fillDatum, garbage, splitWords } from "./datum.ts";
import type { Machine } from "./machine.ts";
import { Segment } from "./spaces.ts";
import { runWorkItems } from "./work-group.ts";
import { WorkItem } from "./work-item.ts";
import type { Type } from "../ir/types.ts";

/** A work-item's place in its shader's launch. */
export interface Invocation {
  readonly invocations: Invocations;
  /** Among the launch's lanes. */
  readonly lane: number;
  /** The work-items that started with it, by their index. */
  readonly neighbours: readonly WorkItem[];
}

/** What the graphics stages may address of LDS. */
const STAGE_LOCAL_BYTES = 65536;

export function runShader(machine: Machine, fn: Func, invocations: Invocations, place: string): void {
  const isCompute = stageOf(fn.signature.convention) === "cs";
  const together = isCompute ? invocations.lanes : machine.waveSize;
  const readers = argumentReaders(machine, fn, invocations, place);
  const local = new Segment("local memory", machine.options.seed ?? 0);
  local.reserve(isCompute ? machine.image.localBytes : STAGE_LOCAL_BYTES, 1);
  for (let first = 0; first < invocations.lanes; first += together) {
    const length = Math.min(together, invocations.lanes - first);
    const group: WorkGroup = { id: [first / together, 0, 0], size: [length, 1, 1], items: length };
    const neighbours: WorkItem[] = [];
    for (let index = 0; index < length; index++) {
      const lane = first + index;
      const args = readers.map((read) => read(lane));
      neighbours.push(new WorkItem(machine, group, index, local, fn, args, { invocations, lane, neighbours }));
      if (!invocations.isStarted(lane)) neighbours[index].finish();
    }
    runWorkItems(machine, neighbours);
    for (const item of neighbours) if (item.result !== null) recordResult(item, fn.signature.result, item.result);
  }
}

/** For each parameter, what gives its value in a lane. */
function argumentReaders(
  machine: Machine,
  fn: Func,
  invocations: Invocations,
  place: string,
): ((lane: number) => Datum)[] {
  const { inputs, shader } = invocations;
  const { parameters } = fn.signature;
  if (inputs.length > parameters.length) {
    throw new LaunchFault(`${place}.args: there are ${inputs.length}, but ${fn.name} takes ${parameters.length}`);
  }
  let inVgprs = 0;
  return parameters.map(({ type, flags }, index) => {
    const complain = (message: string): LaunchFault => new LaunchFault(`${place}.args[${index}]: ${message}`);
    const input = inputs.at(index) ?? null;
    const words = Math.ceil(type.storeSize / 4);
    const undefinedWords = splitWords(garbage(32 * words, machine.options.seed ?? 0, index), words);
    const datumOf = (given: ArrayLike<number>): Datum => {
      const all = Int32Array.from(undefinedWords, (word, at) => (at < given.length ? given[at] : word));
      return readDatum({ view: viewOf(new Uint8Array(all.buffer)), at: 0 }, type);
    };
    const isScalar = (flags & ParameterFlag.InReg) !== 0;
    const pixelInput = isScalar ? -1 : inVgprs++;
    if (input !== null) {
      // TeraScale gives each argument a whole register.
      const fits = fn.types.widePointers ? input.words === words : input.words <= 4;
      if (!fits) throw complain(`has ${input.words} words, but the parameter of ${fn.name} has ${words}`);
      if (fn.types.widePointers && input.perLane === isScalar) {
        throw complain(
          isScalar ? "the parameter is inreg, so it cannot differ by lane" : 'the parameter needs "lanes"',
        );
      }
      return (lane) => datumOf(invocations.wordsOf(input, lane));
    }
    if (!fn.types.widePointers) {
      return (lane) => datumOf(index < shader.attributes.length ? invocations.interpolated(index, lane) : []);
    }
    if (shader.pixels === null || isScalar || pixelInput >= PIXEL_INPUT_WORDS.length) throw complain("is missing");
    if (words !== PIXEL_INPUT_WORDS[pixelInput]) {
      throw complain(
        `the parameter has ${words} words, but pixel input ${pixelInput} has ${PIXEL_INPUT_WORDS[pixelInput]}`,
      );
    }
    return (lane) => datumOf(invocations.pixelInput(pixelInput, lane));
  });
}

/** Floats and halves are returned in VGPRs, and all else in SGPRs. */
function recordResult(item: WorkItem, type: Type, result: Datum): void {
  const { invocations, lane } = item.invocation;
  const { sgprs, vgprs } = invocations.shader.returns;
  if (sgprs + vgprs === 0 || item.isHelper) return;
  const members = ([result] as unknown[]).flat(Infinity) as bigint[];
  const [scalars, vectors]: number[][] = [[], []];
  fillDatum(type, (member) => {
    const isVector = member.element.isFloat && member.element.bits <= 32;
    (isVector ? vectors : scalars).push(...splitWords(members.shift()!, Math.ceil(member.bits / 32)));
    return 0n;
  });
  if (sgprs > scalars.length || vgprs > vectors.length) {
    throw new LaunchFault(`the shader returns only ${scalars.length} SGPRs and ${vectors.length} VGPRs`);
  }
  invocations.setReturned(lane, [...scalars.slice(0, sgprs), ...vectors.slice(0, vgprs)]);
}
