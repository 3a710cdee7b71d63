#!/usr/bin/env node
const folder = `${__dirname}/../dist/node`;
if (!require("node:fs").existsSync(`${folder}/start.cjs`)) {
  console.error("skerry: error: not built yet; run 'npm ci'");
  process.exit(70);
}
const exit = require(`${folder}/start.cjs`).start(folder, process.argv.slice(2), require);
if (typeof exit === "number") process.exit(exit);
else void exit.then((code) => process.exit(code));
