/** The worker's entry: it answers each message with the result of the service that the message names. */
import { cpus } from "../../src/api/index.ts";
import { inspect } from "./inspect.ts";
import type { Services } from "./messages.ts";
import { runInput } from "./run.ts";

const services: Services = { cpus, inspect, run: runInput };

addEventListener("message", ({ data: [name, request] }: MessageEvent<[keyof Services, never]>) => {
  postMessage(services[name](request));
});
