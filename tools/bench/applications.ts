/** The benchmark's programs: all of darktable's OpenCL kernels, and a few of hashcat's from different kinds of hash. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Source } from "../corpus/build.ts";
import { packageFolder } from "../corpus/debian.ts";

const HASHCAT_FILES = [
  "m00000_a3-optimized", // MD5
  "m00100_a1-optimized", // SHA-1
  "m01400_a3-pure", // SHA-256
  "m01700_a1-optimized", // SHA-512
  "m03200-pure", // bcrypt
  "m11500_a1-optimized", // CRC-32
  "m14000_a1-pure", // DES
  "m17400_a3-optimized", // SHA-3
];

/** What hashcat's host program would define when it builds a kernel. */
const HASHCAT_MACROS = [
  "KERNEL_STATIC INCLUDE_PATH=OpenCL M2S(x)=XM2S(x) XM2S(x)=#x",
  "VENDOR_ID=16 DEVICE_TYPE=4 LOCAL_MEM_TYPE=1 FIXED_LOCAL_SIZE=4 VECT_SIZE=1",
  "DGST_ELEM=4 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3",
  "KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=3 ATTACK_MODE=3",
].flatMap((line) => line.split(" "));

export async function listApplications(): Promise<Source[]> {
  const darktable = await packageFolder("darktable", ["usr/share/darktable/kernels"]);
  const hashcat = await packageFolder("hashcat-data", ["usr/share/hashcat/OpenCL"]);
  return [
    ...readdirSync(darktable)
      .filter((file) => file.endsWith(".cl"))
      .sort()
      .map((file) => ({
        name: `darktable/${file.slice(0, -3)}`,
        path: join(darktable, file),
        flags: ["-include", "images.h", `-I${darktable}`],
      })),
    ...HASHCAT_FILES.map((name) => ({
      name: `hashcat/${name}`,
      path: join(hashcat, `${name}.cl`),
      flags: [`-I${join(hashcat, "..")}`, ...HASHCAT_MACROS.map((macro) => `-D${macro}`)],
    })),
  ];
}
