import assert from "node:assert/strict";
import { test } from "node:test";
import { importFaults } from "../../tools/check-imports.ts";

test("imports that run the right way pass", () => {
  assert.deepEqual(importFaults("codegen/gcn/a.ts", 'import { b } from "../../support/b.ts";'), []);
  assert.deepEqual(importFaults("cli/a.ts", 'import { readFileSync } from "node:fs";'), []);
});

test("each kind of wrong import is named", () => {
  for (const [path, text, fault] of [
    ["emulate/gcn/a.ts", '\nimport type {\n  B,\n} from "../../ir/b.ts";', /a\.ts:2: emulate may not import ir/],
    ["ir/a.ts", 'export * from "../passes/b.ts";', /ir may not import passes/],
    ["api/a.ts", 'const fs = await import("fs");', /only cli may import 'fs'/],
    ["api/a.ts", "const on = process.env.X;", /only cli may use/],
    ["api/a.ts", 'import { b } from "./b";', /does not end in \.ts/],
    ["extras/a.ts", "", /not a known room/],
  ] as const) {
    assert.match(importFaults(path, text).join(), fault);
  }
});
