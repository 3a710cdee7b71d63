/** Diagnostics, and the results of a run. */
import type { Diagnostic } from "../../src/api/index.ts";
import type { LaunchOutcome, Picture, RunOutcome } from "../engine/messages.ts";
import { element } from "./dom.ts";

export function diagnosticLine({ severity, message, location }: Diagnostic): HTMLElement {
  const place = location === undefined ? "" : `${location.file}:${location.line}:${location.column}: `;
  return element("p", severity, `${place}${severity}: ${message}`);
}

export function outcomeView(cpu: string, { diagnostics, launches }: RunOutcome): HTMLElement {
  return element(
    "div",
    "outcome",
    element("h2", "", cpu),
    ...diagnostics.map(diagnosticLine),
    ...launches.flatMap(launchView),
  );
}

function launchView({ name, ok, summary, rows, picture }: LaunchOutcome): HTMLElement[] {
  const table = element(
    "table",
    "",
    ...rows.map((row) => element("tr", "", ...row.map((cell) => element("td", "", cell)))),
  );
  return [
    element("p", ok ? "cost" : "error", `${name}: ${summary}`),
    ...(picture === null ? [] : [canvasOf(picture)]),
    table,
  ];
}

function canvasOf({ width, height, rgba }: Picture): HTMLCanvasElement {
  const canvas = Object.assign(element("canvas"), { width, height, ariaLabel: "What the pixel shader drew" });
  canvas.getContext("2d")!.putImageData(new ImageData(rgba, width, height), 0, 0);
  return canvas;
}
