/** Reads a launch file, as `docs/launch-files.md` gives it. A mistake is named by its place. */
import { inputError, SourceText } from "../support/diagnostics.ts";
import { didYouMean } from "../support/suggest.ts";
import {
  decodeBase64,
  ELEMENT_TYPES,
  elementSize,
  type ElementType,
  isElementType,
  isFloatType,
  packElements,
} from "./elements.ts";
import { Entry } from "./entry.ts";
import { JsonReader } from "./json.ts";
import {
  type Contents,
  type Launch,
  type LaunchArgument,
  type LaunchBuffer,
  MAX_WORK_GROUP_SIZE,
  type PointerTarget,
  type Triple,
} from "./launch.ts";
import { readNpy } from "./npy.ts";
import { DESCRIPTOR_KEYS, isDescriptor, readDescriptor } from "./shader/read-descriptors.ts";
import { type CommonReader, readShader, SHADER_KEYS } from "./shader/read-shader.ts";

export interface ReadLaunchOptions {
  /** The launch file's name, for diagnostics. */
  readonly file?: string;
  /** Gives the bytes of a `file`, or throws an error that says why not. */
  readonly readFile?: (path: string) => Uint8Array;
}

const MAX_BUFFER_BYTES = 1 << 30;
/** Of all the buffers of a file. Each launch's result has a copy of the shared ones, so those count again for each. */
const MAX_TOTAL_BYTES = 2 ** 32;
const MAX_LOCAL_BYTES = 1 << 16;
const MAX_VALUE_BYTES = 1 << 20;
const MAX_WORD = 0xffffffff;

const LAUNCH_KEYS = ["name", "args", "globals", "keepGlobals"];
const KERNEL_KEYS = ["kernel", "global", "local", "offset", "dynamicLocal"];
const SOURCE_KEYS = ["data", "base64", "file", "length"];
const BUFFER_KEYS = ["buffer", ...SOURCE_KEYS, "pointers", "descriptors", "save", "shape", "addressHigh"];
const NO_CONTENTS: Contents = { type: "u8", bytes: new Uint8Array(0), pointers: [], descriptors: [] };

/** `source` is the file's text, or the object that it stands for. */
export function readLaunches(source: string | object, options: ReadLaunchOptions = {}): Launch[] {
  if (typeof source !== "string") return new LaunchReader(options).file(new Entry(source));
  const text = new SourceText(options.file ?? "<launch>", source);
  const json = new JsonReader(text);
  const root = new Entry(json.read(), "", (message, node) =>
    inputError(message, text, Math.max(json.positionOf(node), 0)),
  );
  return new LaunchReader(options).file(root);
}

type Work = Pick<Launch, "shader" | "dimensions" | "global" | "local" | "offset" | "dynamicLocal" | "args">;

type Unfinished<Made> = { -readonly [Key in keyof Made]: Made[Key] };

class LaunchReader implements CommonReader {
  private readonly shared = new Map<string, Unfinished<LaunchBuffer>>();
  private totalBytes = 0;

  constructor(private readonly options: ReadLaunchOptions) {}

  file(root: Entry): Launch[] {
    root.allowKeys(["$schema", "buffers", "launches"]);
    const buffers = root.get("buffers");
    // Shared buffers may point to each other, so all exist before any is read.
    for (const name of buffers.or([], () => buffers.keys())) this.shared.set(name, emptyBuffer(name));
    for (const [name, buffer] of this.shared) Object.assign(buffer, this.buffer(buffers.get(name), name));
    const sharedBuffers = [...this.shared.values()];
    return root
      .get("launches")
      .items()
      .map((launch) => this.launch(launch, sharedBuffers));
  }

  private launch(entry: Entry, sharedBuffers: readonly LaunchBuffer[]): Launch {
    const isShader = entry.get("shader").isPresent;
    entry.allowKeys([...LAUNCH_KEYS, ...(isShader ? SHADER_KEYS : [...KERNEL_KEYS, "shader"])]);
    const kernel = entry.get(isShader ? "shader" : "kernel").string();
    const globals = entry.get("globals");
    for (const { contents } of sharedBuffers) this.charge(entry, contents.bytes.length);
    return {
      name: entry.get("name").or(kernel, (name) => name.string()),
      place: entry.place,
      kernel,
      ...(isShader ? this.shaderWork(entry) : this.kernelWork(entry)),
      sharedBuffers,
      globals: globals
        .or([], () => globals.keys())
        .map((name) => ({ name, buffer: this.buffer(globals.get(name), name, true) })),
      keepGlobals: entry.get("keepGlobals").or(false, (flag) => flag.boolean()),
    };
  }

  private shaderWork(entry: Entry): Work {
    const shader = readShader(entry, this);
    const global = [shader.items, 1, 1] as const;
    return { shader, dimensions: 1, global, local: null, offset: [0, 0, 0], dynamicLocal: 0, args: [] };
  }

  private kernelWork(entry: Entry): Work {
    const dimensions = entry.get("global").items().length;
    if (dimensions < 1 || dimensions > 3) throw entry.get("global").error("expected one to three sizes");
    const local = entry.get("local").or(null, (sizes) => readTriple(sizes, dimensions, 1));
    if (local !== null && local[0] * local[1] * local[2] > MAX_WORK_GROUP_SIZE) {
      throw entry.get("local").error(`a work-group has at most ${MAX_WORK_GROUP_SIZE} work-items`);
    }
    return {
      shader: null,
      dimensions,
      global: readTriple(entry.get("global"), dimensions, 1),
      local,
      offset: entry.get("offset").or<Triple>([0, 0, 0], (offsets) => readTriple(offsets, dimensions, 0)),
      dynamicLocal: entry.get("dynamicLocal").or(0, (bytes) => bytes.integer(0, MAX_LOCAL_BYTES)),
      args: entry.get("args").or([], (args) => args.items().map((arg, index) => this.argument(arg, `args[${index}]`))),
    };
  }

  elements(entry: Entry, key: string, others: readonly string[]): Contents {
    entry.allowKeys([key, ...SOURCE_KEYS, ...others]);
    return this.contents(entry, readType(entry.get(key)), entry.place, false);
  }

  argument(entry: Entry, name: string): LaunchArgument {
    if (isDescriptor(entry)) {
      return { kind: "descriptor", descriptor: readDescriptor(entry, (memory) => this.target(memory, name)) };
    }
    if (entry.get("value").isPresent) return this.value(entry, name);
    if (!entry.get("local").isPresent) return { kind: "pointer", target: this.target(entry, name) };
    entry.allowKeys(["local"]);
    return { kind: "local", bytes: entry.get("local").integer(0, MAX_LOCAL_BYTES) };
  }

  private value(entry: Entry, name: string): LaunchArgument {
    entry.allowKeys(["value", ...SOURCE_KEYS, "pointers", "descriptors", "align"]);
    const contents = this.contents(entry, readType(entry.get("value")), name, false);
    const bytes = contents.bytes.length;
    if (bytes > MAX_VALUE_BYTES) throw entry.error(`a value has at most ${MAX_VALUE_BYTES} bytes`);
    if (!entry.get("align").isPresent) {
      const size = bytes === 0 ? 0 : 2 ** Math.ceil(Math.log2(bytes));
      return { kind: "value", contents, size, align: Math.max(size, 1) };
    }
    const align = entry.get("align").integer(1, 4096);
    if ((align & (align - 1)) !== 0) throw entry.get("align").expected("a power of two");
    return { kind: "value", contents, size: bytes, align };
  }

  target(entry: Entry, name: string): PointerTarget {
    const offset = entry.get("offset").or(0, (bytes) => bytes.integer(0, MAX_BUFFER_BYTES));
    if (entry.get("shared").isPresent) {
      entry.allowKeys(["shared", "offset"]);
      const wanted = entry.get("shared").string();
      const buffer = this.shared.get(wanted);
      if (buffer !== undefined) return { kind: "buffer", buffer, offset };
      throw entry.error(`"buffers" has no "${wanted}"${didYouMean(wanted, [...this.shared.keys()])}`);
    }
    if (entry.get("symbol").isPresent) {
      entry.allowKeys(["symbol", "offset"]);
      return { kind: "global", name: entry.get("symbol").string(), offset };
    }
    if (!entry.get("buffer").isPresent) {
      entry.allowKeys([...BUFFER_KEYS, ...DESCRIPTOR_KEYS, "value", "local", "shared", "symbol", "offset", "align"]);
      throw entry.error('expected one of the keys "buffer", "value", "local", "shared" and "symbol"');
    }
    if (entry.get("buffer").value !== null) return { kind: "buffer", buffer: this.buffer(entry, name), offset: 0 };
    entry.allowKeys(["buffer"]);
    return { kind: "null" };
  }

  private buffer(entry: Entry, name: string, mayBeEmpty = false): LaunchBuffer {
    entry.allowKeys(BUFFER_KEYS);
    const contents = this.contents(entry, readType(entry.get("buffer")), name, mayBeEmpty);
    const shape = entry.get("shape").or(null, (sizes) => sizes.items().map((size) => size.integer(0, MAX_WORD)));
    const elements = contents.bytes.length / elementSize(contents.type);
    if (shape !== null && shape.reduce((product, size) => product * size, 1) !== elements) {
      throw entry.get("shape").error(`does not make the buffer's ${elements} elements`);
    }
    const addressHigh = entry.get("addressHigh").or(null, readAddressHigh);
    return { name, contents, save: entry.get("save").or(null, (path) => path.string()), shape, addressHigh };
  }

  private contents(entry: Entry, type: ElementType, name: string, mayBeEmpty: boolean): Contents {
    const sources = SOURCE_KEYS.filter((key) => entry.get(key).isPresent);
    if (sources.length > 1) throw entry.error(`has both "${sources[0]}" and "${sources[1]}"`);
    if (sources.length === 0 && !mayBeEmpty) throw entry.error('needs "data", "base64", "file" or "length"');
    const bytes = sources.length === 0 ? new Uint8Array(0) : this.bytes(entry.get(sources[0]), sources[0], type);
    if (bytes.length > MAX_BUFFER_BYTES) throw entry.error(`a buffer has at most ${MAX_BUFFER_BYTES} bytes`);
    this.charge(entry, bytes.length);
    if (bytes.length % elementSize(type) !== 0) {
      throw entry.error(`${bytes.length} bytes are not a whole number of ${type} elements`);
    }
    const pointers = entry
      .get("pointers")
      .or([], (list) => list.items())
      .map((pointer, index) => {
        pointer.allowKeys(["at", "to"]);
        const at = pointer.get("at").integer(0, MAX_BUFFER_BYTES);
        return { at, target: this.target(pointer.get("to"), `${name}.pointers[${index}]`) };
      });
    const descriptors = entry
      .get("descriptors")
      .or([], (list) => list.items())
      .map((placed, index) => {
        placed.allowKeys(["at", "is"]);
        const readTarget = (memory: Entry): PointerTarget => this.target(memory, `${name}.descriptors[${index}]`);
        const at = placed.get("at").integer(0, MAX_BUFFER_BYTES);
        return { at, descriptor: readDescriptor(placed.get("is"), readTarget) };
      });
    return { type, bytes, pointers, descriptors };
  }

  private charge(entry: Entry, bytes: number): void {
    this.totalBytes += bytes;
    if (this.totalBytes > MAX_TOTAL_BYTES)
      throw entry.error(`all the launches' buffers have at most ${MAX_TOTAL_BYTES} bytes`);
  }

  private bytes(entry: Entry, key: string, type: ElementType): Uint8Array {
    if (key === "data") return packElements(type, readNumbers(entry, type));
    if (key === "file") return this.fileBytes(entry, type);
    const size = elementSize(type);
    if (key === "length") return new Uint8Array(entry.integer(0, MAX_BUFFER_BYTES / size) * size);
    const bytes = decodeBase64(entry.string());
    if (bytes === null) throw entry.expected("base64");
    return bytes;
  }

  private fileBytes(entry: Entry, type: ElementType): Uint8Array {
    const path = entry.string();
    if (this.options.readFile === undefined) throw entry.error(`cannot read '${path}' without the readFile option`);
    let file: Uint8Array;
    try {
      file = this.options.readFile(path);
    } catch (error) {
      throw entry.error(error instanceof Error ? error.message : `cannot read '${path}'`);
    }
    if (!path.toLowerCase().endsWith(".npy")) return file;
    const array = readNpy(file);
    if (typeof array === "string") throw entry.error(`'${path}' ${array}`);
    if (array.type !== type) throw entry.error(`'${path}' holds ${array.type}, not ${type}`);
    return array.bytes;
  }
}

function emptyBuffer(name: string): LaunchBuffer {
  return { name, contents: NO_CONTENTS, save: null, shape: null, addressHigh: null };
}

/** Addresses have 48 bits. Of the upper half, only the first 4 GiB are free for buffers. */
function readAddressHigh(entry: Entry): number {
  const high = Number(
    typeof entry.value === "string" ? (numberInString(entry.value) ?? NaN) : entry.integer(0, MAX_WORD),
  );
  if ((high >= 0 && high < 0x7fff) || high === 0xffff8000) return high;
  throw entry.expected("a word below 0x7fff, or 0xffff8000");
}

function readTriple(entry: Entry, dimensions: number, least: number): Triple {
  const items = entry.items();
  if (items.length !== dimensions) throw entry.error(`has ${items.length} dimensions, but "global" has ${dimensions}`);
  const [x, y = least, z = least] = items.map((item) => item.integer(least, MAX_WORD));
  return [x, y, z];
}

function readType(entry: Entry): ElementType {
  if (!isElementType(entry.value)) throw entry.expected(`an element type (${ELEMENT_TYPES.join(" ")})`);
  return entry.value;
}

/** One number or a list. An integer may be given as signed or as unsigned, whichever its type is. */
function readNumbers(entry: Entry, type: ElementType): (number | bigint)[] {
  const isList = Array.isArray(entry.value);
  const limit = 1n << BigInt(elementSize(type) * 8);
  const least = -limit / 2n;
  const float = isFloatType(type);
  return (isList ? (entry.value as unknown[]) : [entry.value]).map((given, index) => {
    const value = typeof given === "string" ? numberInString(given) : given;
    if (typeof value === "bigint" || (typeof value === "number" && (float || Number.isSafeInteger(value)))) {
      if (float || (value >= least && value < limit)) return value;
    }
    throw (isList ? entry.at(index) : entry).expected(float ? "a number" : `an integer that fits ${type}`);
  });
}

/** What strict JSON can hold only as a string. */
function numberInString(text: string): number | bigint | null {
  if (/^(-?\d{1,20}|0x[\da-f]{1,16})$/i.test(text)) return BigInt(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  return /^nan$/i.test(text) ? NaN : null;
}
