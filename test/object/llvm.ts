/** LLVM's tools, for the tests that compare with them. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";

/** The options of a test that needs these tools. */
export function needs(...tools: string[]) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const missing = tools.find((tool) => !folders.some((folder) => existsSync(join(folder, tool))));
  return { skip: missing !== undefined && `${missing} is not installed` };
}

export function tool(name: string, args: string[], input?: string | Uint8Array): Buffer {
  const { status, stdout, stderr } = spawnSync(name, args, { input });
  assert.equal(status, 0, `${name} ${args.join(" ")}: ${String(stderr)}`);
  return stdout;
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "skerry-"));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
