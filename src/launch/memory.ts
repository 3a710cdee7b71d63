/**
 * Device memory: separate regions with wide gaps between them, so that a stray address meets no other buffer.
 *
 * Addresses are numbers. With 64-bit addresses all lie above 4 GiB and below 2^47, so a lost upper word faults; a
 * launch's buffers also straddle a multiple of 4 GiB, so a lost carry does. An access costs two comparisons when it is
 * in the same region as the one before, and a binary search otherwise.
 */
import { LaunchFault } from "./launch.ts";

const FOUR_GIB = 0x100000000;
const NARROW_GAP = 0x100000;
const MAX_ABSENT_BYTES = 1 << 20;
/** Every region is aligned at least this far. */
const REGION_ALIGN = 256;

/** The upper words of the flat addresses of local and of private memory. No region lies there. */
export const LOCAL_APERTURE = 0x10000;
export const PRIVATE_APERTURE = 0x20000;

/** Exact for every address that a region or an aperture holds. One of the upper half loses the copies of its bit 47. */
export function addressOf(low: number, high: number): number {
  return (high >> 15 === -1 ? high & 0xffff : high >>> 0) * FOUR_GIB + (low >>> 0);
}

export function lowWord(address: number): number {
  return address | 0;
}

export function highWord(address: number): number {
  return Math.floor(address / FOUR_GIB) | 0;
}

export class Region {
  /** Exactly the region. */
  readonly bytes: Uint8Array;
  /** These two go on to a multiple of 64 bytes, for a load that may be widened past the end. */
  readonly view: DataView;
  readonly words: Int32Array;
  readonly end: number;

  constructor(
    readonly name: string,
    readonly base: number,
    readonly size: number,
    /** It stops the kernel's stores, not the loader's through `bytes`. */
    public readOnly: boolean,
  ) {
    const storage = new ArrayBuffer(Math.ceil(size / 64) * 64);
    this.bytes = new Uint8Array(storage, 0, size);
    this.view = new DataView(storage);
    this.words = new Int32Array(storage);
    this.end = base + size;
  }
}

export interface RegionOptions {
  readonly readOnly?: boolean;
  /** With 64-bit addresses, a multiple of 4 GiB falls `REGION_ALIGN` bytes into it. Otherwise it is aligned to 1 MiB. */
  readonly straddle?: boolean;
  /** The upper word of its addresses. It lies in the upper 2 GiB of those, which other regions leave free. */
  readonly addressHigh?: number | null;
}

export class Memory {
  /** In order of address. */
  readonly regions: Region[] = [];
  private recent = new Region("nothing", 0, 0, true);

  private used = 0;
  private readonly windowsUsed = new Map<number, number>();
  private readonly absent = new Set<number>();

  constructor(readonly addressBits: 32 | 64) {}

  /** A new region of zeros. `name` is how a fault speaks of it. */
  allocate(name: string, size: number, options: RegionOptions = {}): Region {
    const { used } = this;
    const wide = this.addressBits === 64;
    if (wide && typeof options.addressHigh === "number") return this.allocateInWindow(name, size, options.addressHigh);
    const gap = wide ? FOUR_GIB : NARROW_GAP;
    const base = (Math.ceil(used / gap) + 2) * gap - (wide && options.straddle === true ? REGION_ALIGN : 0);
    if (size >= 2 ** 31 || base + size > (wide ? 2 ** 47 : FOUR_GIB)) {
      throw new LaunchFault(`there is no room in device memory for the ${size} bytes of ${name}`);
    }
    const region = new Region(name, base, size, options.readOnly ?? false);
    this.used = region.end;
    return this.insert(region);
  }

  private allocateInWindow(name: string, size: number, high: number): Region {
    const low = (Math.ceil((this.windowsUsed.get(high) ?? FOUR_GIB / 2) / NARROW_GAP) + 1) * NARROW_GAP;
    if (low + size > FOUR_GIB - NARROW_GAP) throw new LaunchFault(`there is no room for ${name} at its "addressHigh"`);
    this.windowsUsed.set(high, low + size);
    return this.insert(new Region(name, addressOf(low, high), size, false));
  }

  private insert(region: Region): Region {
    this.regions.splice(this.countUpTo(region.base), 0, region);
    return region;
  }

  /** Makes these bytes non-resident, for images and typed buffers. */
  evict(address: number, bytes: number): void {
    if (this.absent.size + bytes > MAX_ABSENT_BYTES)
      throw new LaunchFault(`at most ${MAX_ABSENT_BYTES} bytes can be non-resident`);
    for (let at = 0; at < bytes; at++) this.absent.add(address + at);
  }

  isResident(address: number): boolean {
    return this.absent.size === 0 || !this.absent.has(address);
  }

  /** The region that holds all of these bytes, at `address - region.base`. Throws a `LaunchFault` when none does. */
  readable(address: number, bytes: number): Region {
    const region = this.recent;
    return address >= region.base && address + bytes <= region.end ? region : this.search(address, bytes, "read");
  }

  writable(address: number, bytes: number): Region {
    let region = this.recent;
    if (!(address >= region.base && address + bytes <= region.end)) region = this.search(address, bytes, "write");
    if (region.readOnly)
      throw new LaunchFault(`${access("write", address, bytes)} is in ${region.name}, which is read-only`);
    return region;
  }

  /** Null when the address is in no region. */
  regionAt(address: number): Region | null {
    const region = this.regions[this.countUpTo(address) - 1];
    return region !== undefined && address < region.end ? region : null;
  }

  load8(address: number): number {
    const region = this.readable(address, 1);
    return region.bytes[address - region.base];
  }

  /** Unsigned. */
  load16(address: number): number {
    const region = this.readable(address, 2);
    return region.view.getUint16(address - region.base, true);
  }

  /** Signed. */
  load32(address: number): number {
    const region = this.readable(address, 4);
    return region.view.getInt32(address - region.base, true);
  }

  store8(address: number, value: number): void {
    const region = this.writable(address, 1);
    region.bytes[address - region.base] = value;
  }

  store16(address: number, value: number): void {
    const region = this.writable(address, 2);
    region.view.setUint16(address - region.base, value, true);
  }

  store32(address: number, value: number): void {
    const region = this.writable(address, 4);
    region.view.setInt32(address - region.base, value, true);
  }

  /** How many regions start at or below the address. */
  private countUpTo(address: number): number {
    let low = 0;
    for (let high = this.regions.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.regions[middle].base <= address) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private search(address: number, bytes: number, verb: string): Region {
    const count = this.countUpTo(address);
    if (count > 0 && address + bytes <= this.regions[count - 1].end) return (this.recent = this.regions[count - 1]);
    const where = this.describeStray(address, bytes, this.regions[count - 1], this.regions[count]);
    throw new LaunchFault(`${access(verb, address, bytes)} ${where}`);
  }

  private describeStray(address: number, bytes: number, below?: Region, above?: Region): string {
    if (address < NARROW_GAP) return "is through a null pointer, or an address that lost its upper part";
    const past = below === undefined ? Infinity : address + bytes - below.end;
    const before = above === undefined ? Infinity : above.base - address;
    if (Math.min(past, before) >= FOUR_GIB / 2) return "is far from every buffer";
    if (past <= before) return `ends ${countBytes(past)} past the end of ${below!.name} (${countBytes(below!.size)})`;
    return `starts ${countBytes(before)} before ${above!.name} (${countBytes(above!.size)})`;
  }
}

function countBytes(count: number): string {
  return count === 1 ? "1 byte" : `${count} bytes`;
}

function access(verb: string, address: number, bytes: number): string {
  return `a ${verb} of ${countBytes(bytes)} at 0x${address.toString(16)}`;
}
