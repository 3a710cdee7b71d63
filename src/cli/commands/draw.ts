/** `skerry draw`. */
import { readSource } from "../../api/compile.ts";
import type { SourceFile } from "../../api/options.ts";
import type { RunOptions } from "../../api/run.ts";
import type { Launch } from "../../launch/launch.ts";
import { pictureOf } from "../../launch/picture.ts";
import { MAX_PIXELS_ALONG, MAX_SHADER_ITEMS } from "../../launch/shader/read-shader.ts";
import { isElf } from "../../object/elf-format.ts";
import { readElf } from "../../object/read-elf.ts";
import { inputError } from "../../support/diagnostics.ts";
import { Family } from "../../target/chips.ts";
import { targetOfElf } from "../../target/elf-identity.ts";
import { Arguments, oneOf, UsageError } from "../arguments.ts";
import { aboutFile, type Command, Exit } from "../command.ts";
import { COMPILE_OPTIONS, PassTimes } from "../compile-options.ts";
import { launchOf, MAX_TEXTURES, type Scene } from "../drawing.ts";
import { displayName, readInput, writeOutputs } from "../files.ts";
import { readPng, writePng } from "../png.ts";
import { readLaunchFile, readProgram, RUN_OPTIONS, runOptions, runWatched } from "../running.ts";
import { TARGET_OPTIONS } from "../shared-options.ts";
import { requireInputs } from "../sources.ts";

const SCENE_OPTIONS = [
  { name: "--size", value: "WxH", help: "the picture's width and height (256x256)" },
  { name: "--shader", value: "NAME", help: "the pixel shader (main)" },
  { name: "--texture", value: "PNG", help: "a texture; may be repeated" },
  { name: "--mipmaps", help: "give each texture all its smaller levels" },
  { name: "--filter", value: "FILTER", help: "linear or point (linear)" },
  { name: "--wrap", value: "MODE", help: "repeat, mirror, clamp or border (repeat)" },
  { name: "--constants", value: "A,B,...", help: "the floats of the constant buffer" },
];

export const command: Command = {
  name: "draw",
  usage: {
    synopsis: "draw IN... -o OUT.png [options]",
    summary: "Runs a pixel shader over a rectangle, and writes its first colour target as a PNG. IN is as for 'run'.",
    options: [
      { name: "-o", value: "OUT", help: "the picture" },
      ...SCENE_OPTIONS,
      { name: "--launch", value: "FILE", help: "in place of those: a launch file, whose last launch is drawn" },
      ...RUN_OPTIONS,
      ...TARGET_OPTIONS,
      ...COMPILE_OPTIONS,
    ],
    example: "skerry draw examples/floor.gcn.ll --cpu gfx900 --texture examples/tiles.png --mipmaps -o floor.png",
  },
  run(words: readonly string[]): Exit {
    const args = new Arguments(words, command.usage.options);
    const output = args.required("-o");
    const launchFile = args.get("--launch");
    requireInputs(args, [...args.all("--texture"), ...args.all("--launch")]);
    const ignored = SCENE_OPTIONS.find(({ name }) => launchFile !== undefined && args.has(name));
    if (ignored !== undefined) throw new UsageError(`${ignored.name} does not go with --launch`);
    const times = new PassTimes();
    const options = runOptions(args, times);
    const given = launchFile === undefined ? readScene(args) : readPixelLaunches(launchFile);
    const program = readProgram(args, options);

    let launches: Launch[] = [];
    const launchesOf = (): Launch[] =>
      (launches = Array.isArray(given) ? given : [launchOf(given, isForTeraScale(program, options))]);
    const results = runWatched(program, launchesOf, options).map((result) => {
      if (!result.ok) throw inputError(`${result.name}: ${result.error}`);
      return result;
    });
    const picture = pictureOf(launches.at(-1)!.shader!.pixels!, results.at(-1)!.shader!);
    writeOutputs([{ path: output, contents: writePng(picture) }]);
    times.show();
    return Exit.Done;
  },
};

function readScene(args: Arguments): Scene {
  const size = args.get("--size") ?? "256x256";
  const [width = 0, height = 0] = /^(\d+)x(\d+)$/.exec(size)?.slice(1).map(Number) ?? [];
  if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_PIXELS_ALONG || width * height > MAX_SHADER_ITEMS) {
    throw new UsageError(`--size takes WIDTHxHEIGHT, of at most ${MAX_SHADER_ITEMS} pixels, not '${size}'`);
  }
  const constants = (args.get("--constants")?.split(",") ?? []).map((text) => {
    if (text.trim() === "" || Number.isNaN(Number(text)))
      throw new UsageError(`--constants takes numbers, not '${text}'`);
    return Number(text);
  });
  if (args.all("--texture").length > MAX_TEXTURES) throw new UsageError(`there are at most ${MAX_TEXTURES} textures`);
  return {
    shader: args.get("--shader") ?? "main",
    size: [width, height],
    mipmaps: args.has("--mipmaps"),
    filter: oneOf("--filter", args.get("--filter") ?? "linear", ["linear", "point"]),
    wrap: oneOf("--wrap", args.get("--wrap") ?? "repeat", ["repeat", "mirror", "clamp", "border"]),
    constants,
    textures: args.all("--texture").map((path) => {
      const bytes = readInput(path);
      return aboutFile(displayName(path), () => readPng(bytes));
    }),
  };
}

function readPixelLaunches(path: string): Launch[] {
  const launches = readLaunchFile(path);
  if (launches.at(-1)?.shader?.pixels) return launches;
  throw inputError(`the last launch of ${displayName(path)} has no "pixels"`);
}

function isForTeraScale(program: readonly SourceFile[], options: RunOptions): boolean {
  const [{ content }] = program;
  if (typeof content === "string" || !isElf(content)) return !readSource(program, options).types.widePointers;
  return targetOfElf(readElf(content), options.cpu).family === Family.TeraScale;
}
