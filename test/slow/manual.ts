/** The manual's commands and code, as they are written, from a fresh clone and with no LLVM. */
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../object/llvm.ts";
import { codeBlocks, Shell } from "./new-user.ts";

const scratch = scratchFolder();
const shell = new Shell();
/** Where the last command left the shell. */
let here = shell.clone(join(scratch, "skerry"));

/** A `text` block is what the block before it prints last. */
function follow(blocks: ReturnType<typeof codeBlocks>) {
  let output = "";
  for (const { language, text } of blocks) {
    if (language === "sh") {
      output = shell.run(here, "bash", "-ec", `${text.replaceAll(" && ", "\n")}pwd > "$0"`, join(scratch, "here"));
      here = readFileSync(join(scratch, "here"), "utf8").trim();
    } else if (language === "js") {
      output = shell.run(here, "node", "--input-type=module", "-e", text);
    } else {
      assert.equal(language, "text");
      assert.equal(output.slice(-text.length), text);
    }
  }
}

test("the README works", () => {
  assert.equal(shell.run(here, "bash", "-c", "compgen -c | grep -cE '^(clang|llc|llvm-)' || true"), "0\n");
  follow(codeBlocks("README.md"));
});

test("the library's example works in the project that the README has made", () => {
  const blocks = codeBlocks("docs/library.md").filter(({ language }) => language !== "ts");
  assert.ok(blocks.length > 0);
  follow(blocks);
});

test("so do the command's examples", () => {
  symlinkSync("node_modules/skerry/examples", join(here, "examples"));
  const helps = ["run", "draw"].map((name) => shell.run(here, "npx", "skerry", name, "--help"));
  const lines = [readFileSync("docs/command.md", "utf8"), ...helps].join("\n").match(/^ *skerry .*examples\/.*$/gm)!;
  for (const line of lines) shell.run(here, "bash", "-ec", `node_modules/.bin/${line.trim()}`);
});
