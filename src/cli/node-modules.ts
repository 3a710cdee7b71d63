/** These modules of Node's take longer to load than a small compile does, so they wait until they are needed. */

interface SlowModules {
  "node:child_process": typeof import("node:child_process");
  "node:http": typeof import("node:http");
  "node:os": typeof import("node:os");
  "node:worker_threads": typeof import("node:worker_threads");
}

/** `require` is the one that the bundle is started with. */
export function loadWhenNeeded<Name extends keyof SlowModules>(name: Name): SlowModules[Name] {
  return require(name) as SlowModules[Name];
}
