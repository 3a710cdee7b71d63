/** The results of a launch, for people to read. */
import { elementSize, type ElementType, unpackElements } from "./elements.ts";
import { bufferOf, type Launch, type LaunchStats, type LaunchSuccess } from "./launch.ts";

export function costText({ instructions, cycles }: LaunchStats): string {
  return `${instructions} instructions${cycles === undefined ? "" : `, about ${Math.round(cycles)} cycles`}`;
}

/** For each buffer: its name, its type and its first `most` values. */
export function resultRows(launch: Launch, result: LaunchSuccess, most: number): string[][] {
  const rows: string[][] = [];
  const add = (name: string, type: ElementType, bytes: Uint8Array | null | undefined): void => {
    if (bytes === null || bytes === undefined) return;
    const count = Math.floor(bytes.length / elementSize(type));
    const shown = unpackElements(type, bytes.subarray(0, most * elementSize(type)));
    const values = shown.map((value) => formatElement(type, value)).join(" ");
    rows.push([name, `${type}[${count}]`, count > shown.length ? `${values} ...` : values]);
  };
  (launch.shader?.args ?? launch.args).map(bufferOf).forEach((buffer, index) => {
    if (buffer !== null && !launch.sharedBuffers.includes(buffer))
      add(`args[${index}]`, buffer.contents.type, result.args[index]);
  });
  for (const { name, contents } of launch.sharedBuffers) add(name, contents.type, result.buffers.get(name));
  for (const { name, buffer } of launch.globals) add(`@${name}`, buffer.contents.type, result.globals.get(name));
  if (result.shader !== undefined) {
    const { exports, discarded, returned } = result.shader;
    for (const [target, { bits, bytes }] of exports) add(target, bits === 16 ? "f16" : "f32", bytes);
    if (discarded.length > 0) add("discarded", "u32", new Uint8Array(Uint32Array.from(discarded).buffer));
    if (returned.length > 0) add("returned", "u32", returned);
  }
  return rows;
}

/** A float gets the fewest digits that tell it from its neighbours of the same type. */
function formatElement(type: ElementType, value: number | bigint): string {
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "bigint" || (type !== "f32" && type !== "f16")) return String(value);
  if (type === "f16") return String(Number(value.toPrecision(5)));
  let digits = 1;
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return String(Number(value.toPrecision(digits)));
}
