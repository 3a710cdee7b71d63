/** Diagnostics, and the results of a run. */
import type { Diagnostic } from "../../src/api/index.ts";
import type { Picture } from "../../src/launch/picture.ts";
import type { LaunchOutcome, RunOutcome } from "../engine/messages.ts";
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
  const buffers = rows.map(([buffer, type, values]) =>
    element("p", "buffer", element("b", "", buffer), " ", element("i", "", type), element("br"), values),
  );
  return [
    element("p", ok ? "cost" : "error", `${name}: ${summary}`),
    ...(picture === null ? [] : [canvasOf(picture)]),
    ...buffers,
  ];
}

function canvasOf({ width, height, pixels }: Picture): HTMLCanvasElement {
  const canvas = Object.assign(element("canvas"), { width, height, ariaLabel: "What the pixel shader drew" });
  canvas.getContext("2d")!.putImageData(new ImageData(new Uint8ClampedArray(pixels), width, height), 0, 0);
  return canvas;
}
