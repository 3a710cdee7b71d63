/**
 * Loads the product's parts, which are CommonJS modules, with V8's bytecode for each.
 *
 * Bytecode suits only the V8 that made it, so the package brings none. The first run stores it beside the parts, or in
 * the user's cache folder if it may not write there. V8 checks only the length of the source, so the bytecode's folder
 * is named after the build, and each file has the time of its source. Where anything is amiss the source is compiled.
 */
import {
  accessSync,
  closeSync,
  constants,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { Script } from "node:vm";

/** A hash of all the parts, which the build fills in. */
declare const BUILD_ID: string;

/** A part's text is a call of a function, all in ASCII. Node runs it whole, and the loader leaves out the call. */
export const PART_PARAMETERS = "(module,require,__dirname)";

type Part = (module: { exports: unknown }, require: (id: string) => unknown, folder: string) => void;

export class PartLoader {
  private readonly loaded = new Map<string, unknown>();
  private readonly bytecodeFolders: readonly string[];
  /** Bytecode that was made under unusual flags would be of no use to later runs. */
  private mayStore = process.execArgv.length === 0 && !process.env.NODE_OPTIONS;
  /** One for all files, since touching fresh memory costs more than reading into it. */
  private readonly buffer = Buffer.allocUnsafeSlow(4 << 20);

  constructor(
    private readonly folder: string,
    private readonly requireFromNode: NodeJS.Require,
  ) {
    const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
    const usersCache = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && `${HOME}/.cache`);
    const name = `${BUILD_ID}-${process.version}-${process.arch}`;
    this.bytecodeFolders = [`${folder}/bytecode/${name}`, ...(usersCache ? [`${usersCache}/skerry/${name}`] : [])];
  }

  /** Gives the exports of the part in this file. */
  load(name: string): unknown {
    if (this.loaded.has(name)) return this.loaded.get(name);
    const module = { exports: {} };
    const require = (id: string): unknown => (id.startsWith("./") ? this.load(id.slice(2)) : this.requireFromNode(id));
    this.compile(name)(module, require, this.folder);
    this.loaded.set(name, module.exports);
    return module.exports;
  }

  /** For all the parts at once, so that worker threads never have to: it changes a flag of the whole process. */
  storeBytecode(): void {
    this.mayStore = false;
    for (const into of this.bytecodeFolders) {
      try {
        mkdirSync(into, { recursive: true });
        accessSync(into, constants.W_OK);
        for (const name of readdirSync(this.folder)) if (name.endsWith(".cjs")) this.storePart(name, into);
        return;
      } catch {
        // A folder that is read-only or full costs only speed.
      }
    }
  }

  private compile(name: string): Part {
    const filename = `${this.folder}/${name}`;
    const stats = statSync(filename);
    const source = this.readSource(filename, stats);
    for (const folder of this.bytecodeFolders) {
      const cachedData = this.readBytecode(folder, name, stats);
      const script = cachedData && new Script(source, { filename, cachedData });
      if (script?.cachedDataRejected === false) return script.runInThisContext() as Part;
    }
    if (this.mayStore) this.storeBytecode();
    return new Script(source, { filename }).runInThisContext() as Part;
  }

  private readSource(filename: string, stats: Stats): string {
    const bytes = this.read(filename, stats);
    return bytes.toString("latin1", 0, bytes.lastIndexOf(PART_PARAMETERS));
  }

  private readBytecode(folder: string, name: string, source: Stats): Buffer | undefined {
    try {
      const stats = statSync(`${folder}/${name}`, { throwIfNoEntry: false });
      if (stats === undefined || secondOf(stats) !== secondOf(source)) return undefined;
      // Under sudo the cache folder may be another user's, whose code must not be run.
      const isTrusted = folder === this.bytecodeFolders[0] || stats.uid === (process.geteuid?.() ?? stats.uid);
      return isTrusted ? this.read(`${folder}/${name}`, stats) : undefined;
    } catch {
      // What cannot be read is as good as missing.
      return undefined;
    }
  }

  private storePart(name: string, into: string): void {
    const { setFlagsFromString } = this.requireFromNode("node:v8") as typeof import("node:v8");
    const filename = `${this.folder}/${name}`;
    const stats = statSync(filename);
    const staged = `${into}/${name}.${process.pid}`;
    try {
      writeFileSync(staged, "");
      const source = this.readSource(filename, stats);
      // Every function is compiled now, not at its first call. Under another name, since V8 remembers what it has loaded.
      setFlagsFromString("--no-lazy");
      let script: Script;
      try {
        script = new Script(source, { filename: name });
      } finally {
        setFlagsFromString("--lazy");
      }
      writeFileSync(staged, script.createCachedData());
      utimesSync(staged, secondOf(stats), secondOf(stats));
      renameSync(staged, `${into}/${name}`);
    } finally {
      rmSync(staged, { force: true });
    }
  }

  /** The bytes last until the next call. */
  private read(path: string, { size }: Stats): Buffer {
    if (size > this.buffer.length) return readFileSync(path);
    const descriptor = openSync(path, "r");
    const count = readSync(descriptor, this.buffer, 0, size, 0);
    closeSync(descriptor);
    return count === size ? this.buffer.subarray(0, size) : readFileSync(path);
  }
}

function secondOf({ mtimeMs }: Stats): number {
  return Math.floor(mtimeMs / 1000);
}
