/** `skerry playground`: serves the playground's static files to this computer alone, or copies them for another host. */
import { existsSync, readdirSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { inputError } from "../../support/diagnostics.ts";
import { Arguments, UsageError } from "../arguments.ts";
import { type Command, Exit } from "../command.ts";
import { makeFolder, print, readInput, Stream, writeOutputs } from "../files.ts";

const LOOPBACK = "127.0.0.1";
const USUAL_PORT = 8660;
const MEDIA_TYPES: Readonly<Partial<Record<string, string>>> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
};

export const command: Command = {
  name: "playground",
  usage: {
    synopsis: "playground [options]",
    summary:
      "Serves the playground on this computer until it is interrupted. Compiling and running happen in the browser.",
    options: [
      { name: "--port", value: "N", help: `default ${USUAL_PORT}; 0 takes any that is free` },
      { name: "--out-dir", value: "FOLDER", help: "serve nothing, and write the files there for any static host" },
    ],
    example: "skerry playground --port 8000",
  },
  run(words: readonly string[]): Exit | Promise<Exit> {
    const args = new Arguments(words, command.usage.options);
    if (args.inputs.length > 0) throw new UsageError(`'${args.inputs[0]}' is not expected`);
    const port = args.count("--port") ?? USUAL_PORT;
    if (port > 65535) throw new UsageError("--port takes a number up to 65535");
    const files = readFiles(join(__dirname, "..", "playground"));
    const folder = args.get("--out-dir");
    if (folder === undefined) return serve(files, port);
    makeFolder(folder);
    writeOutputs([...files].map(([name, contents]) => ({ path: join(folder, name), contents })));
    return Exit.Done;
  },
};

function readFiles(folder: string): Map<string, Uint8Array> {
  if (!existsSync(folder)) throw inputError("the playground is not built; run 'npm run build:playground'");
  return new Map(readdirSync(folder).map((name) => [name, readInput(join(folder, name))]));
}

/** A request only picks from what was read at the start, so no path of its own reaches the disk. */
function respondWith(files: ReadonlyMap<string, Uint8Array>): RequestListener {
  return ({ method, url = "/" }, response) => {
    const name = url.split("?")[0].slice(1) || "index.html";
    const contents = files.get(name);
    if (method !== "GET" && method !== "HEAD") return void response.writeHead(405, { Allow: "GET, HEAD" }).end();
    if (contents === undefined) return void response.writeHead(404).end();
    const type = MEDIA_TYPES[extname(name)] ?? "text/plain; charset=utf-8";
    response.writeHead(200, { "Content-Type": type, "Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff" });
    response.end(contents);
  };
}

function serve(files: ReadonlyMap<string, Uint8Array>, port: number): Promise<Exit> {
  const server = createServer(respondWith(files));
  return new Promise((resolve, reject) => {
    server.on("error", (error: NodeJS.ErrnoException) => {
      const cause = error.code === "EADDRINUSE" ? "it is in use" : error.message;
      reject(inputError(`cannot listen on port ${port}: ${cause}; choose another with --port`));
    });
    server.listen(port, LOOPBACK, () => {
      print(
        Stream.Output,
        `The playground is at http://${LOOPBACK}:${(server.address() as AddressInfo).port}/ (Ctrl+C stops it)\n`,
      );
    });
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => resolve(Exit.Done));
  });
}
