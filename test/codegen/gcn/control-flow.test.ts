import assert from "node:assert/strict";
import { test } from "node:test";
import { randomGraph } from "../../passes/random-graphs.ts";
import { agreesWithInterpreter, CHIPS, kernel, listing, repeat } from "./harness.ts";

/** The random graphs have a kernel of their own shape; this gives them the harness's. */
function graph(seed) {
  const body = /%x = load[^\n]*\n([\s\S]*)\}/.exec(randomGraph(seed))[1];
  return kernel(body);
}

test("random graphs, irreducible ones too, take each lane along its own path", () => {
  for (let seed = 0; seed < 40; seed++) {
    agreesWithInterpreter(graph(seed), { chips: [CHIPS[seed % CHIPS.length]], optLevel: seed % 5 === 0 ? 0 : 2 });
  }
});

test("the same graphs on a uniform value need no exec masks", () => {
  for (let seed = 0; seed < 12; seed++) {
    const source = graph(seed).replace("store i32 %x,", "store i32 %u,");
    agreesWithInterpreter(source, { chips: ["gfx900"], uniform: seed * 977 });
    assert.doesNotMatch(listing(source, "gfx900"), /saveexec|execz|execnz/);
  }
});

test("lanes that leave a loop early keep the uniform values and conditions of their own last turn", () => {
  agreesWithInterpreter(
    kernel(`%n = and i32 %x, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %scaled = mul i32 %next, %u
  %bit = and i32 %scaled, 2
  %odd = icmp eq i32 %bit, 0
  %sum = add i32 %scaled, %t
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %done
done:
  %three = add i32 %sum, %next
  %r = select i1 %odd, i32 %three, i32 %scaled
  store i32 %r, G %op
  ret void`),
  );
});

test("a branch over more than 128 KiB of code becomes a long one, forward and backward", () => {
  const steps = 9000;
  const source = kernel(`br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v0 = phi i32 [ %x, %entry ], [ %v, %latch ]
  %skip = icmp eq i32 %i, 1
  br i1 %skip, label %latch, label %long
long:
  ${repeat(steps, (i) => `%w${i} = xor i32 %v${i}, ${1000 + i}\n%v${i + 1} = add i32 %w${i}, ${70000 + i}`)}
  br label %latch
latch:
  %v = phi i32 [ %v0, %loop ], [ %v${steps}, %long ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %u
  br i1 %more, label %loop, label %done
done:
  store i32 %v, G %op
  ret void`);
  agreesWithInterpreter(source, { chips: ["gfx900"], uniform: 2, verify: false });
  assert.equal(listing(source, "gfx900").match(/s_setpc_b64/g).length, 2);
});
