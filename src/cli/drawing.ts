/** The launch that `skerry draw` makes of its options, as docs/command.md gives it. */
import type { Launch } from "../launch/launch.ts";
import type { Picture } from "../launch/picture.ts";
import { readLaunches } from "../launch/read.ts";

export interface Scene {
  readonly shader: string;
  readonly size: readonly [number, number];
  readonly textures: readonly Picture[];
  readonly mipmaps: boolean;
  readonly filter: string;
  readonly wrap: string;
  readonly constants: readonly number[];
}

export const MAX_TEXTURES = 16;
/** On TeraScale the constant buffers have the resources below it. */
const FIRST_TEXTURE_RESOURCE = 16;

export function launchOf(scene: Scene, isTeraScale: boolean): Launch {
  const chains = scene.textures.map((picture) => (scene.mipmaps ? mipChain(picture) : [picture]));
  const textures = chains.map((levels, index) => ({
    texture: { buffer: "u8", file: String(index) },
    format: "rgba8unorm",
    size: [levels[0].width, levels[0].height],
    levels: levels.length,
  }));
  const sampler = { sampler: scene.filter, mipFilter: scene.filter, wrap: scene.wrap };
  const length = 4 * Math.ceil(scene.constants.length / 4);
  const constants = { buffer: "f32", data: Array.from({ length }, (_, index) => scene.constants[index] ?? 0) };
  const descriptors = [
    { at: 0, is: { view: constants } },
    { at: 16, is: sampler },
    ...textures.map((texture, index) => ({ at: 32 + 32 * index, is: texture })),
  ];
  const resources = isTeraScale
    ? {
        constantBuffers: { 0: constants },
        textures: Object.fromEntries(textures.map((texture, index) => [FIRST_TEXTURE_RESOURCE + index, texture])),
        samplers: Object.fromEntries(textures.map((_, index) => [index, sampler])),
      }
    : { args: [{ buffer: "u8", length: 32 + 32 * textures.length, descriptors }, { system: "primitiveMask" }] };
  const attributes = [{ corners: "f32", data: [0, 0, 1, 0, 0, 1] }];
  const launch = { shader: scene.shader, pixels: scene.size, attributes, ...resources };
  return readLaunches({ launches: [launch] }, { readFile: (index) => joinLevels(chains[Number(index)]) })[0];
}

/** Down to one texel, each the mean of the four above it. */
function mipChain(picture: Picture): Picture[] {
  const levels = [picture];
  for (let above = picture; above.width > 1 || above.height > 1; above = levels.at(-1)!) {
    const [width, height] = [Math.max(above.width >> 1, 1), Math.max(above.height >> 1, 1)];
    const pixels = new Uint8Array(4 * width * height).map((_, at) => {
      let sum = 2;
      for (let corner = 0; corner < 4; corner++) {
        const x = Math.min(2 * ((at >> 2) % width) + (corner & 1), above.width - 1);
        const y = Math.min(2 * Math.floor((at >> 2) / width) + (corner >> 1), above.height - 1);
        sum += above.pixels[4 * (y * above.width + x) + (at & 3)];
      }
      return sum >> 2;
    });
    levels.push({ width, height, pixels });
  }
  return levels;
}

function joinLevels(levels: readonly Picture[]): Uint8Array {
  const bytes = new Uint8Array(levels.reduce((sum, { pixels }) => sum + pixels.length, 0));
  let at = 0;
  for (const { pixels } of levels) {
    bytes.set(pixels, at);
    at += pixels.length;
  }
  return bytes;
}
