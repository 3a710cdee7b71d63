/** These modules of Node's take longer to load than a small compile does, so they wait until they are needed. */
import { createRequire } from "node:module";

interface SlowModules {
  "node:child_process": typeof import("node:child_process");
  "node:http": typeof import("node:http");
  "node:os": typeof import("node:os");
  "node:worker_threads": typeof import("node:worker_threads");
}

export function loadWhenNeeded<Name extends keyof SlowModules>(name: Name): SlowModules[Name] {
  return createRequire(process.execPath)(name) as SlowModules[Name];
}
