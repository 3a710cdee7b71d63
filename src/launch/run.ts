/**
 * The host's side of running launches, which the interpreter and the emulators share: fresh memory for each launch,
 * its buffers and arguments put in place, and its results collected.
 *
 * Shared buffers are allocated first and the program second, so both keep their addresses from launch to launch.
 */
import { alignUp } from "../support/numbers.ts";
import { didYouMean } from "../support/suggest.ts";
import {
  DISPATCH_PACKET_BYTES,
  type DispatchFacts,
  explicitOffset,
  hiddenAlign,
  hiddenBytes,
  isHsa,
  type LaunchAbi,
  QUEUE_BYTES,
  setAddress,
  writeDispatchPacket,
  writeGridSizes,
  writeHiddenArguments,
  writeQueue,
} from "./abi.ts";
import { elementSize, viewOf } from "./elements.ts";
import { type Grid, type GroupLimits, makeGrid } from "./grid.ts";
import {
  bufferOf,
  type BufferTarget,
  type Contents,
  type Launch,
  type LaunchArgument,
  type LaunchBuffer,
  LaunchFault,
  type LaunchResult,
  type LaunchStats,
  type LaunchSuccess,
  MAX_WORK_GROUP_SIZE,
  type PointerTarget,
  type SavedFile,
  type ShaderArgument,
} from "./launch.ts";
import { Memory, type Region } from "./memory.ts";
import { writeNpy } from "./npy.ts";
import { descriptorBytes, encodeSampler, encodeTexture, encodeView } from "./shader/descriptors.ts";
import { type Input, Invocations, PRIMITIVE_MASK } from "./shader/invocations.ts";
import { type Descriptor, type LaunchTexture, texelsBefore } from "./shader/resources.ts";
import { Texture } from "./shader/texture.ts";

/** The place of an explicit argument, counted from the start of the kernarg block. */
export interface ArgumentSlot {
  readonly offset: number;
  readonly size: number;
}

/** Turns the words of a descriptor for GCN into those for the chip that runs. */
export type Recode = (kind: Descriptor["kind"], words: number[]) => number[];

/** What the runner knows of the kernel. */
export interface KernelFacts extends GroupLimits {
  readonly abi: LaunchAbi;
  /** The local memory that its own variables take, from address 0. */
  readonly staticLocalBytes: number;
  /** For the dispatch packet. */
  readonly privateBytes?: number;
  /** When given, the launch's arguments must fit these. Otherwise they are laid out by their own sizes. */
  readonly parameters?: readonly ArgumentSlot[];
}

export interface Dispatch {
  readonly grid: Grid;
  /** Read-only, and padded so that a widened load of the last argument stays inside. */
  readonly kernarg: Region;
  /** Where the hidden arguments start in `kernarg`. */
  readonly hiddenOffset: number;
  readonly packet: Region;
  readonly queue: Region;
  /** All the local memory of a work-group: the kernel's own, then `dynamicLocal`, then the `local` arguments. */
  readonly localBytes: number;
}

/**
 * Calls `execute` for each launch. It loads the program into `host.memory`, calls `host.dispatch` or
 * `host.startShader`, and runs the code. A `LaunchFault` that it throws becomes that launch's result, and leaves the
 * shared buffers as they were before it.
 */
export function runLaunches(
  launches: readonly Launch[],
  addressBits: 32 | 64,
  execute: (host: Host) => LaunchStats,
  recode: Recode = (_, words) => words,
): LaunchResult[] {
  let previous: Host | null = null;
  return launches.map((launch) => {
    try {
      const host = new Host(launch, new Memory(addressBits), previous, recode);
      const result = host.collect(execute(host));
      previous = host;
      return result;
    } catch (error) {
      if (error instanceof LaunchFault) return { name: launch.name, ok: false, error: error.message };
      throw error;
    }
  });
}

interface Variable {
  readonly address: number;
  readonly bytes: Uint8Array;
}

/** The greatest alignment that OpenCL's types ask of a local argument. */
const LOCAL_ALIGN = 128;
const MAX_ARGUMENT_OFFSET = 1 << 26;

export class Host {
  private readonly regions = new Map<LaunchBuffer, Region>();
  private readonly variables = new Map<string, Variable>();
  private invocations: Invocations | null = null;
  /** Each item's number. */
  private indices: Int32Array | null = null;

  constructor(
    readonly launch: Launch,
    readonly memory: Memory,
    /** The last launch that succeeded. */
    private previous: Host | null,
    private readonly recode: Recode,
  ) {
    for (const buffer of launch.sharedBuffers) this.allocate(buffer);
  }

  /** Tells the host where a variable of the program was loaded, so that launches can name it. */
  defineGlobal(name: string, address: number, size: number): void {
    const region = this.memory.readable(address, size);
    const start = address - region.base;
    this.variables.set(name, { address, bytes: region.bytes.subarray(start, start + size) });
  }

  /** Call it once, when the program is loaded. */
  dispatch(kernel: KernelFacts): Dispatch {
    const { launch, memory } = this;
    const grid = makeGrid(launch, kernel, isHsa(kernel.abi));
    this.fillInherited();

    const start = explicitOffset(kernel.abi);
    const slots = this.layOut(start, kernel.parameters);
    const end = slots.reduce((last, slot) => Math.max(last, slot.offset + slot.size), start);
    const hiddenOffset = start + alignUp(end - start, hiddenAlign(kernel.abi));
    const kernargBytes = alignUp(hiddenOffset + hiddenBytes(kernel.abi), 64) + 64;
    const kernarg = memory.allocate("the kernel's arguments", kernargBytes, { readOnly: true });
    const packet = memory.allocate("the dispatch packet", DISPATCH_PACKET_BYTES, { readOnly: true });
    const queue = memory.allocate("the queue", QUEUE_BYTES, { readOnly: true });

    let localBytes = kernel.staticLocalBytes + launch.dynamicLocal;
    launch.args.forEach((arg, index) => {
      const { offset, size } = slots[index];
      const slot = kernarg.bytes.subarray(offset, offset + size);
      if (arg.kind === "value") this.fill(slot, arg.contents, `args[${index}]`);
      else if (arg.kind === "pointer") this.writePointer(slot, 0, arg.target);
      else if (arg.kind === "descriptor") this.writeDescriptor(slot, 0, arg.descriptor);
      else {
        localBytes = alignUp(localBytes, LOCAL_ALIGN);
        kernarg.view.setUint32(offset, localBytes, true);
        localBytes += arg.bytes;
      }
    });

    const facts: DispatchFacts = {
      grid,
      localBytes,
      dynamicLocalBytes: localBytes - kernel.staticLocalBytes,
      privateBytes: kernel.privateBytes ?? 0,
      kernargAddress: kernarg.base,
      queueAddress: queue.base,
    };
    if (start > 0) writeGridSizes(kernarg.view, grid);
    writeHiddenArguments(kernarg.view, hiddenOffset, kernel.abi, facts);
    writeDispatchPacket(packet.view, facts);
    writeQueue(queue.view);
    return { grid, kernarg, hiddenOffset, packet, queue, localBytes };
  }

  /** In place of `dispatch`, for a launch that has a `shader`. `stage` is `ps`, `vs` or the like. */
  startShader(stage: string): Invocations {
    const { place, kernel: name } = this.launch;
    const shader = this.launch.shader!;
    if ((stage === "ps") !== (shader.pixels !== null)) {
      const needed = stage === "ps" ? 'a pixel shader, and needs "pixels"' : 'no pixel shader, and needs "count"';
      throw new LaunchFault(`${place}: '${name}' is ${needed}`);
    }
    if (stage === "cs" && shader.items > MAX_WORK_GROUP_SIZE) {
      throw new LaunchFault(
        `${place}.count: a compute shader runs as one work-group, of at most ${MAX_WORK_GROUP_SIZE}`,
      );
    }
    this.fillInherited();
    const inputs = shader.args.map((arg, index) => this.input(arg, `args[${index}]`, shader.items));
    const constantBuffers = new Map(
      [...shader.constantBuffers].map(([slot, { buffer, offset }]) => [
        slot,
        { region: this.regionOf(buffer), offset },
      ]),
    );
    const textures = new Map(
      [...shader.textures].map(([slot, each]) => [slot, new Texture(each.shape, this.memory, this.placeTexture(each))]),
    );
    return (this.invocations = new Invocations(shader, inputs, { constantBuffers, textures }));
  }

  collect(stats: LaunchStats): LaunchSuccess {
    const { name, args, shader, sharedBuffers, globals } = this.launch;
    const bytesOf = (buffer: LaunchBuffer): Uint8Array => this.regions.get(buffer)!.bytes;
    const files: SavedFile[] = [];
    for (const [buffer, region] of this.regions) save(files, buffer, region.bytes);
    for (const global of globals) save(files, global.buffer, this.variable(global.name).bytes);
    return {
      name,
      ok: true,
      args: (shader?.args ?? args).map(bufferOf).map((buffer) => buffer && bytesOf(buffer)),
      ...(this.invocations !== null && { shader: this.invocations.outputs() }),
      buffers: new Map(sharedBuffers.map((buffer) => [buffer.name, bytesOf(buffer)])),
      globals: new Map(globals.map((global) => [global.name, this.variable(global.name).bytes])),
      files,
      stats,
    };
  }

  private pointerSize(target: PointerTarget): number {
    return target.kind === "buffer" && target.buffer.addressHigh !== null ? 4 : this.memory.addressBits / 8;
  }

  private sizeOf(arg: LaunchArgument): number {
    if (arg.kind === "descriptor") return descriptorBytes(arg.descriptor);
    return arg.kind === "value" ? arg.size : arg.kind === "local" ? 4 : this.pointerSize(arg.target);
  }

  /** Each item's bytes are padded to whole words. */
  private input(arg: ShaderArgument, name: string, items: number): Input | null {
    if (arg.kind === "lanes") {
      const words = Math.ceil(arg.itemBytes / 4);
      const packed = new Uint8Array(arg.contents.bytes.length);
      this.fill(packed, arg.contents, name);
      const padded = new Uint8Array((packed.length / arg.itemBytes) * 4 * words);
      for (let from = 0, to = 0; to < padded.length; from += arg.itemBytes, to += 4 * words) {
        padded.set(packed.subarray(from, from + arg.itemBytes), to);
      }
      return { perLane: true, words, data: new Int32Array(padded.buffer) };
    }
    if (arg.kind !== "value" && arg.kind !== "pointer" && arg.kind !== "descriptor") {
      if (arg.kind === "rasterised") return null;
      if (arg.kind === "primitiveMask") return { perLane: false, words: 1, data: Int32Array.of(PRIMITIVE_MASK) };
      return { perLane: true, words: 1, data: (this.indices ??= new Int32Array(items).map((_, i) => i)) };
    }
    const data = new Int32Array(Math.ceil((arg.kind === "value" ? arg.contents.bytes.length : this.sizeOf(arg)) / 4));
    const bytes = new Uint8Array(data.buffer);
    if (arg.kind === "value") this.fill(bytes, arg.contents, name);
    else if (arg.kind === "pointer") this.writePointer(bytes, 0, arg.target);
    else this.writeDescriptor(bytes, 0, arg.descriptor);
    return { perLane: false, words: data.length, data };
  }

  private layOut(start: number, parameters: readonly ArgumentSlot[] | undefined): readonly ArgumentSlot[] {
    const { args, place, kernel } = this.launch;
    if (parameters === undefined) {
      let used = 0;
      return args.map((arg) => {
        const size = this.sizeOf(arg);
        used = alignUp(used, arg.kind === "value" ? arg.align : size) + size;
        return { offset: start + used - size, size };
      });
    }
    if (parameters.length !== args.length) {
      throw new LaunchFault(`${place}.args: there are ${args.length}, but ${kernel} takes ${parameters.length}`);
    }
    args.forEach((arg, index) => {
      const unpadded = arg.kind === "value" ? arg.contents.bytes.length : this.sizeOf(arg);
      const { offset, size } = parameters[index];
      if (!Number.isInteger(offset) || offset < start || offset > MAX_ARGUMENT_OFFSET) {
        throw new LaunchFault(`parameter ${index} of ${kernel} is declared at the offset ${offset}`);
      }
      if (!(Number.isInteger(size) && size >= unpadded && size <= this.sizeOf(arg))) {
        throw new LaunchFault(
          `${place}.args[${index}]: takes ${unpadded} bytes, but the parameter of ${kernel} has ${size}`,
        );
      }
    });
    return parameters;
  }

  private allocate(buffer: LaunchBuffer): Region {
    const { name, contents, addressHigh } = buffer;
    const region = this.memory.allocate(name, contents.bytes.length, { straddle: true, addressHigh });
    this.regions.set(buffer, region);
    return region;
  }

  private fillInherited(): void {
    this.fillSharedBuffers();
    this.fillGlobals();
    this.previous = null;
  }

  /** Pointers that the launch file puts in a shared buffer are written anew, since what they point to may have moved. */
  private fillSharedBuffers(): void {
    for (const buffer of this.launch.sharedBuffers) {
      const bytes = this.previous?.regions.get(buffer)?.bytes ?? buffer.contents.bytes;
      this.fill(this.regions.get(buffer)!.bytes, { ...buffer.contents, bytes }, buffer.name);
    }
  }

  private fillGlobals(): void {
    if (this.launch.keepGlobals) {
      for (const [name, { bytes }] of this.previous?.variables ?? []) this.variables.get(name)?.bytes.set(bytes);
    }
    for (const { name, buffer } of this.launch.globals) {
      const { bytes } = this.variable(name);
      if (buffer.contents.bytes.length > bytes.length) {
        throw new LaunchFault(`${this.launch.place}.globals.${name}: the variable has only ${bytes.length} bytes`);
      }
      this.fill(bytes, buffer.contents, `globals.${name}`);
    }
  }

  private variable(name: string): Variable {
    const variable = this.variables.get(name);
    if (variable !== undefined) return variable;
    const hint = didYouMean(name, [...this.variables.keys()]);
    throw new LaunchFault(`${this.launch.place}: the program has no variable '${name}'${hint}`);
  }

  private fill(bytes: Uint8Array, contents: Contents, name: string): void {
    bytes.set(contents.bytes);
    for (const { at, target } of contents.pointers) {
      if (at + this.pointerSize(target) > bytes.length) {
        throw new LaunchFault(`${this.launch.place}: a pointer at byte ${at} does not fit in ${name}`);
      }
      this.writePointer(bytes, at, target);
    }
    for (const { at, descriptor } of contents.descriptors) {
      if (at + descriptorBytes(descriptor) > bytes.length) {
        throw new LaunchFault(`${this.launch.place}: a descriptor at byte ${at} does not fit in ${name}`);
      }
      this.writeDescriptor(bytes, at, descriptor);
    }
  }

  private writeDescriptor(bytes: Uint8Array, at: number, descriptor: Descriptor): void {
    if (this.memory.addressBits !== 64)
      throw new LaunchFault(`${this.launch.place}: descriptors are only for GCN and RDNA`);
    bytes.fill(0, at, at + descriptorBytes(descriptor));
    this.recode(descriptor.kind, this.encode(descriptor)).forEach((word, index) =>
      viewOf(bytes).setInt32(at + 4 * index, word, true),
    );
  }

  private encode(descriptor: Descriptor): number[] {
    if (descriptor.kind === "sampler") return encodeSampler(descriptor.sampler);
    if (descriptor.kind === "texture") return encodeTexture(descriptor.shape, this.placeTexture(descriptor));
    const { memory, stride, format, records, nonResident } = descriptor;
    const address = this.resolve(memory);
    const recordBytes = stride || format.bytes;
    for (const record of nonResident) this.memory.evict(address + record * recordBytes, recordBytes);
    return encodeView(descriptor, address, records ?? Math.floor(roomIn(memory) / (stride || 1)));
  }

  private placeTexture({ shape, memory, nonResident }: LaunchTexture): number {
    const { bytes } = shape.format;
    const needed = texelsBefore(shape, shape.levels) * bytes;
    if (needed > roomIn(memory)) {
      const has = `${memory.buffer.name} has ${roomIn(memory)}`;
      throw new LaunchFault(`${this.launch.place}: a texture needs ${needed} bytes, but ${has}`);
    }
    const address = this.resolve(memory);
    for (const texel of nonResident) this.memory.evict(address + texel * bytes, bytes);
    return address;
  }

  private writePointer(bytes: Uint8Array, at: number, target: PointerTarget): void {
    const address = this.resolve(target);
    if (this.pointerSize(target) === 8) setAddress(viewOf(bytes), at, address);
    else viewOf(bytes).setUint32(at, address, true);
  }

  private resolve(target: PointerTarget): number {
    if (target.kind === "null") return 0;
    if (target.kind === "global") return this.variable(target.name).address + target.offset;
    return this.regionOf(target.buffer).base + target.offset;
  }

  private regionOf(buffer: LaunchBuffer): Region {
    let region = this.regions.get(buffer);
    if (region === undefined) {
      region = this.allocate(buffer);
      this.fill(region.bytes, buffer.contents, buffer.name);
    }
    return region;
  }
}

function roomIn({ buffer, offset }: BufferTarget): number {
  return Math.max(buffer.contents.bytes.length - offset, 0);
}

function save(files: SavedFile[], { save: path, shape, contents }: LaunchBuffer, bytes: Uint8Array): void {
  if (path === null) return;
  const type = contents.type;
  const array = { type, shape: shape ?? [Math.floor(bytes.length / elementSize(type))], bytes };
  files.push({ path, bytes: path.toLowerCase().endsWith(".npy") ? writeNpy(array) : bytes });
}
