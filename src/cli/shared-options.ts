/** The options that more than one subcommand has. */
import type { TargetOptions } from "../api/options.ts";
import type { Arguments, Option } from "./arguments.ts";

export const TARGET_OPTIONS: readonly Option[] = [
  { name: "--cpu", value: "CPU", help: "a chip that 'skerry cpus' lists, or a target id such as gfx906:xnack-" },
  {
    name: "--triple",
    value: "TRIPLE",
    help: "amdgcn-amd-amdhsa, amdgcn-amd-amdpal, amdgcn-mesa-mesa3d, amdgcn-- or r600--",
  },
  { name: "--features", value: "+A,-B", help: "features to switch on or off" },
  { name: "--code-object-version", value: "N", help: "4, 5 or 6" },
];

export function targetOptions(args: Arguments): TargetOptions {
  return {
    cpu: args.get("--cpu"),
    triple: args.get("--triple"),
    features: args.all("--features").join(","),
    codeObjectVersion: args.count("--code-object-version"),
  };
}

export function isAssembly(path: string): boolean {
  return /\.(s|asm)$/i.test(path);
}
