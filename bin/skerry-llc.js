#!/usr/bin/env node
process.argv.splice(2, 0, "llc");
require("./skerry.js");
