/** piglit's OpenCL programs as sources to build, launch files to run and results to expect. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Module } from "../../src/ir/module.ts";
import { Kind } from "../../src/ir/types.ts";
import { encodeBase64 } from "../../src/launch/elements.ts";
import { AddressSpace } from "../../src/support/address-space.ts";
import { Family, Generation } from "../../src/target/chips.ts";
import { Abi, type Target } from "../../src/target/target.ts";
import type { Source } from "../corpus/build.ts";
import { packageFolder } from "../corpus/debian.ts";
import type { Expectations, Rule } from "./expect.ts";
import { parseArgument, parsePiglitFile, type PiglitArgument, type Section } from "./piglit-file.ts";

/** What clang lets the back end assume of a kernel that names no size. */
const MAX_WORK_GROUP = 256;
/** Output buffers start as this, so that a missing store of zero shows. */
const UNWRITTEN = 0xcd;

/** These programs read past the ends of their buffers, which hardware forgives. Their buffers are padded. */
const READS_TOO_FAR = /^(bswap|clz-optimizations|constant-load|pyrit-wpa-psk|vload(_half)?-\w+-(local|private))$/;
const PADDING = 256;
/** These expect NaNs or infinities that IEEE 754 does not give, such as NaN for 4/0. Only their finite values count. */
const EXPECTS_WRONG_SPECIALS = /^(fdiv-modifiers|builtin-float-(copysign|fmod|lgamma|lgamma_r|pow|tgamma))-/;

/** It expects a call to preserve s40, as LLVM's convention no longer does. llc 22's code fails it in the same way. */
const EXPECTS_OLD_CONVENTION = "call-clobbers-amdgcn";

export interface PiglitEntry {
  readonly name: string;
  readonly path: string;
}

export async function listPiglit(): Promise<PiglitEntry[]> {
  const architectures = ["x86_64-linux-gnu", "aarch64-linux-gnu", ""];
  const top = await packageFolder(
    "piglit",
    architectures.map((each) => join("usr/lib", each, "piglit")),
  );
  return ["tests/cl/program/execute", "generated_tests/cl"].flatMap((folder) =>
    readdirSync(join(top, folder), { recursive: true, encoding: "utf8" })
      .filter((file) => /\.(cl|program_test)$/.test(file))
      .sort()
      .map((file) => ({ name: file.replace(/\.\w+$/, ""), path: join(top, folder, file) })),
  );
}

export class PiglitProgram {
  readonly source: Source;
  private readonly config: ReadonlyMap<string, string>;
  private readonly tests: readonly Section[];

  constructor({ name, path }: PiglitEntry) {
    const file = parsePiglitFile(readFileSync(path, "utf8"), path.endsWith(".cl"));
    this.config = file.config;
    this.tests = file.tests.filter(
      (test) =>
        !/^(1|true)$/.test(test.settings.get("expect_test_fail") ?? "") &&
        (sizesOf(test, "local_size", "1 1 1") ?? []).reduce((product, size) => product * size, 1) <= MAX_WORK_GROUP,
    );
    this.source = {
      name,
      path: join(dirname(path), this.config.get("program_source_file") ?? basename(path)),
      flags: [...this.words("build_options"), ...(this.needsOpenCl2 ? ["-cl-std=CL2.0"] : [])],
    };
  }

  /** Why the program is no test for this chip; null when it is one. */
  whyNot(target: Target): string | null {
    if (this.tests.length === 0) return "has no launch to run";
    const lines = this.tests.flatMap((test) => [...test.inputs, ...test.outputs]);
    if (lines.some((line) => /^\d+\s+(image|sampler)/.test(line))) return "needs images";
    if (this.needsOpenCl2 && target.abi !== Abi.Hsa) return "needs OpenCL 2.0";
    if (!new RegExp(this.config.get("device_regex") ?? "").test(target.chip.name)) return "is for other chips";
    if (this.source.name === EXPECTS_OLD_CONVENTION) return "expects an older calling convention";
    if (this.source.name === "calls" && target.family === Family.Gcn && target.generation < Generation.Gfx8) {
      return "is for other chips";
    }
    const lacking = this.words("require_device_extensions").find((extension) => /fp16|fp64|int64/.test(extension));
    return target.family === Family.TeraScale && lacking !== undefined ? `needs ${lacking}` : null;
  }

  /** The module tells a null pointer from local memory, which piglit writes alike. */
  launches(module: Module): { launchFile: object; expectations: Expectations } {
    const pairs = this.tests.map((test) => this.launch(test, module));
    return {
      launchFile: { launches: pairs.map(({ launch }) => launch) },
      expectations: { launches: pairs.map(({ rules }) => ({ args: rules })) },
    };
  }

  private launch(test: Section, module: Module): { launch: object; rules: (Rule | null)[] } {
    const kernel = test.settings.get("kernel_name");
    const parameters = module.functions.find((fn) => fn.name === kernel)?.signature.parameters ?? [];
    const inputs = test.inputs.map(parseArgument);
    const outputs = test.outputs.map(parseArgument);
    const stem = basename(this.source.name);
    const args = parameters.map(({ type }, index) => {
      const input = inputs.findLast((each) => each.index === index);
      const given = input ?? outputs.find((each) => each.index === index);
      if (given === undefined) throw new Error(`argument ${index} of ${kernel} is not given`);
      if (!given.isNull) return describe(given, input !== undefined, READS_TOO_FAR.test(stem) ? PADDING : 0);
      return type.kind === Kind.Pointer && type.space === AddressSpace.Local
        ? { local: given.bytes.length }
        : { buffer: null };
    });
    const rules = args.map((_, index): Rule | null => {
      const output = outputs.findLast((each) => each.index === index);
      if (output === undefined || output.isNull) return null;
      const { type, lanes, bytes, tolerance } = output;
      return { type, lanes, base64: encodeBase64(bytes), finite_only: EXPECTS_WRONG_SPECIALS.test(stem), ...tolerance };
    });
    const launch = {
      name: test.settings.get("name") ?? kernel,
      kernel,
      global: sizesOf(test, "global_size", "1 1 1"),
      local: sizesOf(test, "local_size", "1 1 1"),
      offset: sizesOf(test, "global_offset", "NULL"),
      args,
    };
    return { launch, rules };
  }

  private get needsOpenCl2(): boolean {
    return Number(this.config.get("clc_version_min") ?? 0) >= 20;
  }

  private words(key: string): string[] {
    return this.config.get(key)?.match(/\S+/g) ?? [];
  }
}

function describe({ isBuffer, type, bytes }: PiglitArgument, isInput: boolean, padding: number): object {
  if (!isBuffer) return { value: type, base64: encodeBase64(bytes) };
  const contents = new Uint8Array(bytes.length + padding);
  if (isInput) contents.set(bytes);
  else contents.fill(UNWRITTEN, 0, bytes.length);
  return { buffer: type, base64: encodeBase64(contents) };
}

function sizesOf({ settings }: Section, key: string, usual: string): number[] | undefined {
  const text = settings.get(key) ?? usual;
  if (text.toUpperCase() === "NULL") return undefined;
  return text.split(/\s+/, Number(settings.get("dimensions") ?? 1)).map(Number);
}
