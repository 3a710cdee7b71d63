/** PNG files to and from pictures. */
import { decode, type DecodedPng, encode, hasPngSignature } from "fast-png";
import { viewOf } from "../launch/elements.ts";
import type { Picture } from "../launch/picture.ts";
import { MAX_PIXELS_ALONG, MAX_SHADER_ITEMS } from "../launch/shader/read-shader.ts";
import { inputError } from "../support/diagnostics.ts";

/** Where the fields of the header chunk are in a file. */
const enum Header {
  Width = 16,
  Height = 20,
  Depth = 24,
  Interlace = 28,
}

export function writePng({ width, height, pixels }: Picture): Uint8Array {
  return encode({ width, height, data: pixels, channels: 4, depth: 8 });
}

/** Samples of 16 bits are rounded to 8. */
export function readPng(bytes: Uint8Array): Picture {
  const png = decodeChecked(bytes);
  const { width, height, channels, depth, palette, transparency } = png;
  const most = 2 ** depth - 1;
  const pixels = new Uint8Array(4 * width * height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const samples = Array.from({ length: channels }, (_, channel) => sampleOf(png, pixel, channel));
    if (palette !== undefined && channels === 1) {
      const [red = 0, green = 0, blue = 0, alpha = 255] = palette.at(samples[0]) ?? [];
      pixels.set([red, green, blue, alpha], 4 * pixel);
      continue;
    }
    const isKey = transparency !== undefined && samples.every((sample, channel) => sample === transparency[channel]);
    const alpha = channels % 2 === 0 ? samples.pop()! : isKey ? 0 : most;
    const [red, green = red, blue = red] = samples;
    pixels.set(
      [red, green, blue, alpha].map((sample) => Math.round((255 * sample) / most)),
      4 * pixel,
    );
  }
  return { width, height, pixels };
}

function decodeChecked(bytes: Uint8Array): DecodedPng {
  if (!hasPngSignature(bytes) || bytes.length <= Header.Interlace) throw inputError("this is not a PNG file");
  const [width, height] = [Header.Width, Header.Height].map((at) => viewOf(bytes).getUint32(at));
  if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_PIXELS_ALONG || width * height > MAX_SHADER_ITEMS) {
    throw inputError(`a texture cannot be ${width} x ${height}`);
  }
  if (bytes[Header.Interlace] !== 0 && bytes[Header.Depth] < 8) {
    throw inputError("interlacing is not supported below 8 bits a sample");
  }
  try {
    return decode(bytes, { checkCrc: true });
  } catch (error) {
    throw inputError(`the PNG file is damaged: ${error instanceof Error ? error.message : String(error)}`);
  }
}

/** Samples of less than a byte are packed from the top bit, and each row starts a byte. */
function sampleOf({ data, width, channels, depth }: DecodedPng, pixel: number, channel: number): number {
  if (depth >= 8) return data[pixel * channels + channel];
  const bit = (pixel % width) * depth;
  const byte = data[Math.floor(pixel / width) * Math.ceil((width * depth) / 8) + (bit >> 3)];
  return (byte >> (8 - depth - (bit & 7))) & (2 ** depth - 1);
}
