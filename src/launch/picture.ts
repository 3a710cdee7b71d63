/** What a pixel shader drew. */
import { unpackElements } from "./elements.ts";
import type { ShaderOutputs } from "./launch.ts";

/** Pixels are four bytes, red, green, blue and alpha, in rows from the top. */
export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8Array;
}

/** Of the first colour target. A pixel that wrote nothing there is transparent, and one that wrote no alpha opaque. */
export function pictureOf([width, height]: readonly [number, number], { exports }: ShaderOutputs): Picture {
  const pixels = new Uint8Array(4 * width * height);
  const colour = exports.get("color0");
  if (colour === undefined) return { width, height, pixels };
  unpackElements(colour.bits === 16 ? "f16" : "f32", colour.bytes).forEach((value, at) => {
    const written = colour.channels[at >> 2];
    const lacksAlpha = (at & 3) === 3 && written !== 0 && written < 8;
    pixels[at] = lacksAlpha ? 255 : Math.round(255 * Math.min(Math.max(Number(value), 0), 1));
  });
  return { width, height, pixels };
}
