/** The pictures of a function: its figures, its register pressure and its bundles. `point` takes a line of the listing. */
import type { Bundle, InspectedFunction, PressurePoint } from "../engine/messages.ts";
import { element, shape } from "./dom.ts";

type Point = (line: number) => void;

export function figuresOf({ name, codeBytes, report, bundles }: InspectedFunction, isTeraScale: boolean): HTMLElement {
  const slots = bundles.flatMap((bundle) => bundle.slots);
  const figures: (readonly [number | string | null | undefined, string])[] = [
    [codeBytes, "bytes"],
    [report?.vectorRegisters, isTeraScale ? "GPRs" : "VGPRs"],
    [report?.scalarRegisters, "SGPRs"],
    [report?.occupancy, "waves per SIMD"],
    [report && report.vectorSpills + report.scalarSpills, "spills"],
    [report?.scratchBytes, "bytes of scratch"],
    [report?.ldsBytes, "bytes of LDS"],
    [bundles.length, "bundles"],
    [slots.length && `${Math.round((100 * slots.filter(Boolean).length) / slots.length)}%`, "of slots filled"],
  ];
  const shown = figures
    .filter(([value]) => value)
    .map(([value, unit]) => element("span", "", element("b", "", String(value)), ` ${unit}`));
  return element("p", "figures", element("code", "", name), ...shown);
}

export function pressureChart(points: readonly PressurePoint[], isTeraScale: boolean, point: Point): HTMLElement {
  const banks = isTeraScale ? ({ vector: "GPR channels" } as const) : ({ vector: "VGPRs", scalar: "SGPRs" } as const);
  const series = Object.entries(banks).map(([bank, label]) => {
    const values = points.map((each) => each[bank as keyof PressurePoint]);
    return { bank, label, values, peak: values.reduce((most, value) => Math.max(most, value), 0) };
  });
  const height = 1.1 * Math.max(1, ...series.map(({ peak }) => peak));
  const chart = shape("svg", {
    viewBox: `0 0 ${points.length} ${height}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "Live registers at each instruction",
  });
  for (const { bank, values } of series) {
    chart.append(
      shape("path", {
        class: bank,
        d: `M0 ${height}${values.map((value) => `V${height - value}h1`).join("")}V${height}`,
      }),
    );
  }
  const cursor = chart.appendChild(shape("rect", { x: -1, width: 1, height }));
  const caption = element("figcaption");
  const describe = (index: number | null): void => {
    const keys = series.map(({ bank, label, values, peak }) =>
      element("span", bank, `${index === null ? peak : values[index]} ${label}`),
    );
    caption.replaceChildren(index === null ? "Live at most" : "Live here", ...keys);
    cursor.setAttribute("x", String(index ?? -1));
  };
  describe(null);
  chart.addEventListener("pointerleave", () => describe(null));
  chart.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = chart.getBoundingClientRect();
    const index = Math.max(0, Math.min(points.length - 1, Math.floor(((clientX - left) / width) * points.length)));
    describe(index);
    point(points[index].line);
  });
  return element("figure", "pressure", chart, caption);
}

export function bundleGrid(bundles: readonly Bundle[], point: Point): HTMLElement {
  const names = ["X", "Y", "Z", "W", "T"].slice(0, bundles[0].slots.length);
  const grid = element("table", "bundles", element("tr", "", ...names.map((name) => element("th", "", name))));
  const cellOf = (slot: Bundle["slots"][number]): HTMLElement => {
    if (slot === null) return element("td", "empty");
    const cell = Object.assign(element("td", "filled", slot.name), { title: slot.text });
    cell.dataset.line = String(slot.line);
    cell.addEventListener("pointerenter", () => point(slot.line));
    return cell;
  };
  for (const { startsClause, slots } of bundles) {
    if (startsClause && grid.childElementCount > 1) grid.append(element("tr", "gap", element("td")));
    grid.append(element("tr", "", ...slots.map(cellOf)));
  }
  return grid;
}
