/** Compiles an example, shows its assembly and runs it, by the commands that a user would type. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function skerry(...words: string[]): string {
  console.log(`\n$ skerry ${words.join(" ")}`);
  const { status, stdout } = spawnSync(process.execPath, ["bin/skerry.js", ...words], {
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`skerry ${words[0]} exited with ${status}`);
  return stdout;
}

const source = "examples/saxpy.ll";
const folder = mkdtempSync(join(tmpdir(), "skerry-"));
try {
  console.log(`$ cat ${source}\n${readFileSync(source, "utf8").trimEnd()}`);
  const listing = skerry("compile", source, "--cpu", "gfx900");
  console.log(`${listing.slice(0, listing.indexOf("\t.section"))}; ... and the kernel's descriptor and metadata`);
  const codeObject = join(folder, "saxpy.hsaco");
  skerry("compile", source, "--cpu", "gfx900", "-o", codeObject);
  console.log(skerry("run", codeObject, "--launch", "examples/saxpy.launch.json").trimEnd());
} finally {
  rmSync(folder, { recursive: true, force: true });
}
