/** Makes the mutated input that a number stands for, with the call of the library that reads it. */
import {
  assemble,
  compile,
  type CompileOptions,
  cpus,
  disassemble,
  run,
  type SourceFile,
} from "../../src/api/index.ts";
import { writeNpy } from "../../src/launch/npy.ts";
import { concatBytes, encodeUtf8 } from "../../src/object/bytes.ts";
import { findSection } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { SkerryError } from "../../src/support/diagnostics.ts";
import { Random } from "../../src/support/random.ts";
import { decodeText } from "../../src/support/text.ts";
import { type BitcodeBlock, mutateBitcode, parseBitcode } from "./bitcode.ts";
import { mutateBytes, mutateElf, mutateWords } from "./bytes.ts";
import { intrinsicCall, irVocabulary } from "./ir.ts";
import { mutateJson } from "./json.ts";
import { type Reader, TURN } from "./protocol.ts";
import type { Seeds } from "./seeds.ts";
import { mutateText, synonyms, type Vocabulary } from "./text.ts";

export interface Trial {
  readonly input: string | Uint8Array;
  /** What is done with it, for people. */
  readonly action: string;
  /** Throws a `SkerryError` when the input is refused. */
  readonly perform: () => unknown;
}

interface Chip {
  readonly cpu: string;
  readonly triple: string;
}

const MAX_STEPS = 300;
const TERASCALE = ["r600", "rv770", "redwood", "cypress", "cayman"];
const GCN = ["tahiti", "hawaii", "fiji", "gfx900", "gfx906", "gfx1010", "gfx1030", "gfx1100", "gfx1201"];
const TRIPLES = ["amdgcn-amd-amdhsa", "amdgcn-mesa-mesa3d", "amdgcn--", "amdgcn--amdpal"];
const SIMPLE_LAUNCH = {
  launches: [
    {
      kernel: "k",
      global: [2],
      args: [
        { buffer: "i32", length: 16 },
        { value: "i32", data: 2 },
      ],
    },
  ],
};
/** Each launch file, with a program that it runs. */
const LAUNCHED = [
  ["kernel.launch.json", "variables.ll"],
  ["shader.gcn.launch.json", "resources.gcn.ll"],
  ["shader.r600.launch.json", "ps_tex_kill.ll"],
];
const assemblySynonym = synonyms([
  ".byte .short .long .quad .float .zero .fill .p2align .balignw .org .uleb128 .sleb128 .rept .if",
  "+ - * / % | & < !",
  "vcc vcc_lo exec exec_lo m0 scc null off flat_scratch ttmp0 lds_direct src_shared_base 0.5 -4.0 1e40 k later . 1b",
  "@progbits @nobits @note @init_array @object @function",
]);

export class Trials {
  private readonly paths: readonly string[];
  private readonly ir: Vocabulary;
  private readonly assembly: Vocabulary;
  private readonly everyCpu = cpus();
  private turn = 0;
  /** What has been made from the seeds. It depends on its key alone, so a trial does not depend on those before it. */
  private readonly made = new Map<string, unknown>();

  constructor(private readonly seeds: Seeds) {
    this.paths = [...seeds.keys()];
    const linesOf = (ending: string): string[] => this.named(ending).flatMap((path) => this.text(path).split("\n"));
    const statements = linesOf(".s");
    this.ir = irVocabulary(linesOf(".ll"));
    this.assembly = {
      token: /("[^"\n]*"|[\\@]?[\w.$]+|\S)/,
      substitute: assemblySynonym,
      line: (random) => random.pick(statements),
    };
  }

  make(reader: Reader, seed: number): Trial {
    const random = new Random(seed);
    this.turn = Math.floor(seed / TURN);
    switch (reader) {
      case "ir":
        return this.irText(random);
      case "bitcode":
        return this.bitcode(random);
      case "gcn-assembly":
      case "terascale-assembly":
        return this.assemblyText(random, reader === "gcn-assembly");
      case "elf":
        return this.elf(random);
      case "code":
        return this.code(random);
      case "launch":
        return this.launch(random);
    }
  }

  /** What the seeds compile to. Whatever the library has been through, this must stay the same. */
  fingerprint(): string {
    const listings = ["gfx900", "gfx1100", "cypress"].flatMap((cpu) =>
      this.named(".ll").map((path) => unlessRefused(() => compile(this.text(path), { cpu, emit: "asm" }).text)),
    );
    return listings.join("");
  }

  private irText(random: Random): Trial {
    const path = random.pick(this.named(".ll"));
    const seed = random.chance(0.25) ? intrinsicCall(random) : this.text(path);
    const chip = this.chipFor(
      random,
      /@llvm\.r600\.(?!read\.tidig)/.test(seed) ? ".r600." : /@llvm\.amdgcn\.(?!workitem)/.test(seed) ? ".gcn." : path,
    );
    return this.compiling(random, this.changed(random, seed, this.ir), chip);
  }

  private bitcode(random: Random): Trial {
    // The borrowed file, which comes first, takes twenty times as long as the others.
    const [borrowed, ...small] = this.named(".bc");
    const path = small.length === 0 || random.chance(0.005) ? borrowed : random.pick(small);
    const bytes = this.seeds.get(path)!;
    const records = this.once<BitcodeBlock>(path, () => parseBitcode(bytes));
    const input = random.chance(0.15) ? mutateBytes(random, bytes) : mutateBitcode(random, records);
    return this.compiling(random, input, this.chipFor(random, path));
  }

  private compiling(random: Random, input: string | Uint8Array, chip: Chip): Trial {
    const optLevel = random.chance(0.2) ? 0 : 2;
    const options: CompileOptions = { ...chip, optLevel, verify: random.chance(0.1) };
    if (random.chance(0.1)) return running(input, input, SIMPLE_LAUNCH, { ...options, interpret: random.chance(0.6) });
    const emit = random.chance(0.8) ? "obj" : random.pick(["asm", "asm", "hsaco", "raw"] as const);
    const action = `compile ${JSON.stringify({ ...options, emit })}`;
    return { input, action, perform: () => compile(input, { ...options, emit }) };
  }

  private assemblyText(random: Random, isGcn: boolean): Trial {
    const isWritten = random.chance(0.35);
    const path = random.pick(this.named(isWritten ? ".s" : ".ll").filter((each) => suits(each, isGcn)));
    const chip = this.chipFor(random, isGcn ? ".gcn." : ".r600.", path === this.find("kernel.gcn.s"));
    // A file's paragraphs are valid each by itself.
    const seed = isWritten ? random.pick(this.text(path).split("\n\n")) : this.listing(random, path, chip);
    const input = this.changed(random, seed, this.assembly);
    const readInclude = (file: string): SourceFile => ({ file, content: ".byte 1" });
    const isListed = random.chance(0.1);
    const perform = (): unknown => {
      const { bytes } = assemble(input, { ...chip, readInclude });
      return isListed && disassemble(bytes);
    };
    return { input, action: `assemble ${JSON.stringify(chip)}${isListed ? ", then disassemble" : ""}`, perform };
  }

  /** The compiler's listing, whole or a few lines of it; or that of changed code, which has rarer spellings. */
  private listing(random: Random, path: string, chip: Chip): string {
    if (random.chance(0.4)) return disassemble(this.changedCode(random, path, chip), { ...chip, raw: true }).text;
    const whole = this.once(`listing of ${path} ${chip.cpu} ${chip.triple}`, () =>
      decodeText(this.output(path, chip, "asm")),
    );
    if (random.chance(0.03)) return whole;
    const pieces = this.once(`pieces of ${path} ${chip.cpu} ${chip.triple}`, () =>
      chip.triple === "r600--"
        ? whole.match(/(?:^\t {2}.*\n)*?^\t {2}\S+ +\*.*\n(?:^\t[-\d@].*\n)*|^\t *(?!Fetch|ALU clause)[A-Z].*\n/gm)
        : whole.match(/^\t[a-z].*\n/gm),
    )!;
    const start = random.below(pieces.length);
    return pieces.slice(start, start + 3).join("");
  }

  private elf(random: Random): Trial {
    const path = random.pick(this.named(".ll"));
    const chip = this.chipFor(random, path);
    const seed = this.output(path, chip, chip.triple !== "r600--" && random.chance(0.3) ? "hsaco" : "obj");
    const input = random.chance(0.1) ? mutateBytes(random, seed) : mutateElf(random, seed);
    if (random.chance(0.35)) return { input, action: "disassemble", perform: () => disassemble(input) };
    const launch = LAUNCHED.find(([, program]) => path.endsWith(program));
    return running(input, input, launch === undefined ? SIMPLE_LAUNCH : this.text(this.find(launch[0])), {});
  }

  /** Bare code is never refused, so it must also come back from its listing. */
  private code(random: Random): Trial {
    const path = random.pick(this.named(".ll"));
    const chip = this.chipFor(random, path);
    const words = this.changedCode(random, path, chip);
    const input = random.chance(0.1) ? mutateBytes(random, words) : words;
    const perform = (): void => {
      const { text } = disassemble(input, { cpu: chip.cpu, raw: true });
      const again = unlessRefused(() => codeOf(assemble(text, chip).bytes));
      if (again?.join() !== input.join()) throw new Error(`the listing does not give the same code\n${text}`);
    };
    return { input, action: `disassemble as raw code, then assemble ${JSON.stringify(chip)}`, perform };
  }

  private launch(random: Random): Trial {
    const [file, source] = random.pick(LAUNCHED).map((name) => this.find(name));
    const chip = this.chipFor(random, source.endsWith("variables.ll") ? ".gcn." : source);
    const seed = this.text(file);
    const input = random.chance(0.1) ? mutateBytes(random, encodeUtf8(seed)) : mutateJson(random, seed);
    const array = writeNpy({ type: "f32", shape: [2, 2], bytes: new Uint8Array(16) });
    const stored = random.chance(0.2) ? mutateBytes(random, array) : array;
    const interpret = random.chance(0.3);
    const program = interpret ? this.text(source) : this.output(source, chip, "obj");
    const trial = running(input, program, input, { ...chip, interpret, readFile: () => stored });
    return { ...trial, action: `${trial.action} on ${source}` };
  }

  private changed(random: Random, text: string, vocabulary: Vocabulary): string | Uint8Array {
    return random.chance(0.08) ? mutateBytes(random, encodeUtf8(text)) : mutateText(random, text, vocabulary);
  }

  private changedCode(random: Random, path: string, { cpu, triple }: Chip): Uint8Array {
    const bare = { cpu, triple: triple === "r600--" ? triple : "amdgcn--" };
    const bytes = this.once(`code of ${path} ${cpu}`, () => codeOf(this.output(path, bare, "obj")));
    // A TeraScale program is read from its start.
    const start = triple === "r600--" ? 0 : 4 * random.below(bytes.length >> 2);
    const words = concatBytes([bytes.subarray(start, start + (triple === "r600--" ? 96 : 16))]);
    for (let rounds = random.between(1, 3); rounds > 0; rounds--) mutateWords(random, words);
    return words;
  }

  private chipFor(random: Random, path: string, needsHsa = false): Chip {
    const isGcn = suits(path, true) && (!suits(path, false) || random.chance(0.7));
    const ofTurn = new Random(this.turn);
    const cpu = ofTurn.chance(0.03)
      ? ofTurn.pick(this.everyCpu.filter(({ family }) => (family !== "terascale") === isGcn)).name
      : ofTurn.pick(isGcn ? GCN : TERASCALE);
    return { cpu, triple: !isGcn ? "r600--" : needsHsa ? TRIPLES[0] : ofTurn.pick(TRIPLES) };
  }

  /** Where the chip cannot run the seed, an empty kernel stands in. */
  private output(path: string, chip: Chip, emit: "obj" | "asm" | "hsaco"): Uint8Array {
    const empty = "define amdgpu_kernel void @k() { ret void }";
    return this.once(`${path} ${chip.cpu} ${chip.triple} ${emit}`, () => {
      return (unlessRefused(() => compile(this.text(path), { ...chip, emit })) ?? compile(empty, { ...chip, emit }))
        .bytes;
    });
  }

  private text(path: string): string {
    return this.once(`text of ${path}`, () => decodeText(this.seeds.get(path)!));
  }

  private named(ending: string): string[] {
    return this.once(`names in ${ending}`, () => this.paths.filter((path) => path.endsWith(ending)));
  }

  private find(name: string): string {
    return this.named(`/${name}`)[0];
  }

  private once<Made>(key: string, make: () => Made): Made {
    if (!this.made.has(key)) this.made.set(key, make());
    return this.made.get(key) as Made;
  }
}

function codeOf(object: Uint8Array): Uint8Array {
  return findSection(readElf(object), ".text")!.bytes;
}

function suits(path: string, isGcn: boolean): boolean {
  return !(isGcn ? /\.r600\.|terascale/ : /\.gcn\.|test\/(shaders|llvm)/).test(path);
}

function running(
  input: string | Uint8Array,
  program: string | Uint8Array,
  launches: string | object,
  options: Parameters<typeof run>[2],
): Trial {
  const perform = (): unknown => run(program, launches, { ...options, maxSteps: MAX_STEPS });
  return { input, action: `run ${JSON.stringify(options)}`, perform };
}

function unlessRefused<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    if (error instanceof SkerryError) return undefined;
    throw error;
  }
}
