import assert from "node:assert/strict";
import { test } from "node:test";
import { agreesWithInterpreter, kernel, repeat } from "./harness.ts";

const FEW = '"amdgpu-num-vgpr"="24" "amdgpu-num-sgpr"="24"';

/** `count` values go round a loop, each taking its neighbour's place, so that the phis form one cycle. */
function rotation(count, from, { attributes = FEW, before = "" } = {}) {
  const loads = (i) => `%p${i} = getelementptr i32, G ${from}, i32 ${i}\n%a${i} = load i32, G %p${i}`;
  return kernel(
    `${before}
  ${repeat(count, loads)}
  %trips = and i32 ${from === "%ip" ? "%x" : "%u"}, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ${repeat(count, (i) => `%v${i} = phi i32 [ %a${i}, %entry ], [ %v${(i + 1) % count}, %loop ]`)}
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %trips
  br i1 %more, label %loop, label %done
done:
  %h0 = add i32 %t, 0
  ${repeat(count, (i) => `%m${i} = mul i32 %h${i}, 31\n%h${i + 1} = xor i32 %m${i}, %v${i}`)}
  store i32 %h${count}, G %op
  ret void`,
    { attributes },
  );
}

test("phis that exchange their registers are copied as if at once", () => {
  for (const from of ["%ip", "%in"]) {
    for (const report of agreesWithInterpreter(rotation(5, from, { attributes: "" })))
      assert.equal(report.scratchBytes, 0);
  }
});

test("more vector phis than registers go round in scratch memory", () => {
  for (const report of agreesWithInterpreter(rotation(40, "%ip"))) {
    assert.ok(report.vectorSpills > 0 && report.vectorRegisters <= 24, JSON.stringify(report));
  }
});

test("more scalar phis than registers go round in the lanes of VGPRs", () => {
  for (const report of agreesWithInterpreter(rotation(90, "%in")))
    assert.ok(report.scalarSpills > 64, JSON.stringify(report));
});

test("spill slots beyond the reach of an offset are reached", () => {
  const before = `%big = alloca [1500 x i32], addrspace(5)
  %k = and i32 %x, 1023
  %slot = getelementptr [1500 x i32], P %big, i32 0, i32 %k
  store volatile i32 %x, P %slot`;
  for (const report of agreesWithInterpreter(rotation(30, "%ip", { before }), { chips: ["tahiti", "gfx900"] })) {
    assert.ok(report.vectorSpills > 0 && report.scratchBytes > 6000);
  }
});
