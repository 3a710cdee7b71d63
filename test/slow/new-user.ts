/** What a new user has: a fresh clone, and a shell with no LLVM on its PATH. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { scratchFolder } from "../object/llvm.ts";

const LLVM_TOOL = /clang|llvm|^(llc|lli|opt|lld|ld\.lld)(-\d+)?$/;

export class Shell {
  private readonly env: NodeJS.ProcessEnv;

  /** Its PATH has `node`, and every other program on ours that is not LLVM's. */
  constructor(node = process.execPath) {
    const programs = new Map([["node", resolve(node)]]);
    for (const folder of process.env.PATH!.split(delimiter).filter((each) => existsSync(each))) {
      // npm has put this project's own tools on ours.
      if (folder.includes("node_modules")) continue;
      for (const name of readdirSync(folder)) {
        if (!programs.has(name) && !LLVM_TOOL.test(name)) programs.set(name, resolve(folder, name));
      }
    }
    const PATH = scratchFolder();
    for (const [name, path] of programs) symlinkSync(path, join(PATH, name));
    const quiet = { npm_config_audit: "false", npm_config_fund: "false", npm_config_prefer_offline: "true" };
    // The test runner would tell its children to report to it.
    this.env = { ...process.env, ...quiet, PATH, NODE_TEST_CONTEXT: undefined, npm_config_local_prefix: undefined };
  }

  /** Gives the standard output of a command that must succeed. */
  run(cwd: string, ...[name, ...args]: string[]) {
    const options = { cwd, env: this.env, encoding: "utf8", maxBuffer: Infinity } as const;
    const { status, stdout, stderr } = spawnSync(name, args, options);
    assert.equal(status, 0, `${name} ${args.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  /** A repository of the working tree, so that what is not committed yet is tested too. */
  clone(folder: string) {
    mkdirSync(folder);
    const files = this.run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
    for (const file of files.filter((each) => each !== "" && existsSync(each))) cpSync(file, join(folder, file));
    const git = (...words: string[]) =>
      this.run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...words);
    git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", "Test");
    return folder;
  }
}

export function codeBlocks(page: string) {
  const blocks = readFileSync(page, "utf8").matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...blocks].map(([, language, text]) => ({ language, text }));
}
