import assert from "node:assert/strict";
import { test } from "node:test";
import { interpret, type InterpretOptions } from "../../src/interpret/interpret.ts";
import { unpackElements } from "../../src/launch/elements.ts";
import { readNpy } from "../../src/launch/npy.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { readModule } from "../../src/llvm/read.ts";

function launch(source: string, file: object, options: InterpretOptions = {}) {
  const module = readModule(`target triple = "amdgcn-amd-amdhsa"\n${source}`, { file: "test.ll" });
  return interpret(module, readLaunches(file), options);
}

/** `body` computes `%r` from `%id`. Gives each work-item's, or the fault. */
function results(body: string, items = 1, options: InterpretOptions & { rest?: string; attributes?: string } = {}) {
  const source = `${options.rest ?? ""}
    define amdgpu_kernel void @k(ptr addrspace(1) %out) ${options.attributes ?? ""} {
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      ${body}
      %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
      store i32 %r, ptr addrspace(1) %place
      ret void
    }`;
  const file = {
    launches: [{ kernel: "k", global: [items], local: [items], args: [{ buffer: "i32", length: items }] }],
  };
  const [result] = launch(source, file, options);
  return result.ok ? unpackElements("i32", result.args[0]!) : result.error;
}

test("a barrier holds every wavefront until all have stored", () => {
  const body = `
    %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
    store i32 %id, ptr addrspace(3) %mine
    call void @llvm.amdgcn.s.barrier()
    %mirror = sub i32 129, %id
    %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
    %r = load i32, ptr addrspace(3) %theirs`;
  const got = results(body, 130, { rest: "@shared = internal addrspace(3) global [130 x i32] poison" });
  assert.deepEqual(
    got,
    Array.from({ length: 130 }, (_, id) => 129 - id),
  );
});

test("a ballot in a loop sees the lanes on that trip, and one after it sees them all again", () => {
  const body = `br label %loop
  loop:
    %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
    %inside = call i64 @llvm.amdgcn.ballot.i64(i1 true)
    %next = add i32 %trip, 1
    %more = icmp ule i32 %next, %id
    br i1 %more, label %loop, label %done
  done:
    %after = call i64 @llvm.amdgcn.ballot.i64(i1 true)
    %shifted = shl i64 %after, 4
    %both = or i64 %shifted, %inside
    %r = trunc i64 %both to i32`;
  assert.deepEqual(results(body, 4), [0xff, 0xfe, 0xfc, 0xf8]);
});

test("lanes that skip a ballot on one trip do not meet the others there on the next", () => {
  const body = `br label %loop
  loop:
    %trip = phi i32 [ 0, %entry ], [ %next, %latch ]
    %old = phi i32 [ 0, %entry ], [ %r, %latch ]
    %mine = icmp eq i32 %trip, %id
    br i1 %mine, label %vote, label %latch
  vote:
    %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
    %low = trunc i64 %mask to i32
    br label %latch
  latch:
    %r = phi i32 [ %low, %vote ], [ %old, %loop ]
    %next = add i32 %trip, 1
    %more = icmp ult i32 %next, 3
    br i1 %more, label %loop, label %done
  done:`;
  assert.deepEqual(results(body, 3), [1, 2, 4]);
});

test("a work-item that spins on memory lets the one that will set it run", () => {
  const body = `%isLast = icmp eq i32 %id, 64
    br i1 %isLast, label %set, label %check
  set:
    store atomic i32 5, ptr addrspace(1) @flag release, align 4
    br label %check
  check:
    %r = load atomic i32, ptr addrspace(1) @flag acquire, align 4
    %unset = icmp eq i32 %r, 0
    %first = icmp eq i32 %id, 0
    %waits = and i1 %unset, %first
    br i1 %waits, label %check, label %done
  done:`;
  assert.equal(results(body, 65, { rest: "@flag = addrspace(1) global i32 0" })[0], 5);
});

test("recursion has a frame for each call, reached through flat pointers", () => {
  const rest = `define i32 @sum(ptr %above) {
    %slot = alloca i32, addrspace(5)
    %flat = addrspacecast ptr addrspace(5) %slot to ptr
    %n = load i32, ptr %above
    %less = sub i32 %n, 1
    store i32 %less, ptr %flat
    %stop = icmp eq i32 %n, 0
    br i1 %stop, label %end, label %more
  more:
    %below = call i32 @sum(ptr %flat)
    %again = load i32, ptr %above
    %total = add i32 %below, %again
    ret i32 %total
  end:
    ret i32 0
  }
  @n = addrspace(1) global i32 100`;
  assert.deepEqual(results("%r = call i32 @sum(ptr addrspacecast (ptr addrspace(1) @n to ptr))", 1, { rest }), [5050]);
});

test("denormals follow the function's attribute, while a negation only moves bits", () => {
  const halved = "%x = fmul float 0x3810000000000000, -0.5\n%r = bitcast float %x to i32";
  const flush = { attributes: '"denormal-fp-math-f32"="preserve-sign,preserve-sign"' };
  assert.deepEqual(results(halved), [0x80400000 | 0]);
  assert.deepEqual(results(halved, 1, flush), [0x80000000 | 0]);
  const signalling = "%x = bitcast i32 2139095041 to float\n%y = fneg float %x\n%r = bitcast float %y to i32";
  assert.deepEqual(results(signalling), [0xff800001 | 0]);
});

test("undefined memory depends on the seed, and so does poison when it is scrambled", () => {
  const unwritten = "%slot = alloca i32, addrspace(5)\n%r = load i32, ptr addrspace(5) %slot";
  assert.notDeepEqual(results(unwritten, 1, { seed: 1 }), results(unwritten, 1, { seed: 2 }));
  const overflow = "%r = add nsw i32 2147483647, 1";
  assert.deepEqual(results(overflow), [-(2 ** 31)]);
  assert.notDeepEqual(results(overflow, 1, { scramblePoison: true }), [-(2 ** 31)]);
});

test("a fault names the line and the work-item", () => {
  const past =
    "%next = add i32 %id, 1\n%p = getelementptr i32, ptr addrspace(1) %out, i32 %next\n%r = load i32, ptr addrspace(1) %p";
  assert.match(
    String(results(past, 2)),
    /^k, line 8: a read of 4 bytes .* past the end of args\[0\] .*work-item 1,0,0 of group 0,0,0/,
  );
  const endless = "br label %loop\nloop:\nbr i1 true, label %loop, label %done\ndone:\n%r = add i32 0, 0";
  assert.match(String(results(endless, 1, { maxSteps: 1000 })), /the limit of 1000 steps is passed/);
  const askew = "%p = getelementptr i8, ptr addrspace(1) %out, i32 2\n%r = load i32, ptr addrspace(1) %p, align 4";
  assert.match(String(results(askew, 2, { checkClaims: true })), /not aligned to 4 bytes/);
});

const COUNTING = `
  @total = addrspace(1) global i32 1
  define amdgpu_kernel void @add({ i32, ptr addrspace(1) } %pair) {
    %step = extractvalue { i32, ptr addrspace(1) } %pair, 0
    %table = extractvalue { i32, ptr addrspace(1) } %pair, 1
    %target = load ptr addrspace(1), ptr addrspace(1) %table
    atomicrmw add ptr addrspace(1) %target, i32 %step monotonic
    atomicrmw add ptr addrspace(1) @total, i32 %step monotonic
    ret void
  }`;

/** Passes a struct that points to a buffer that points to `to`. */
function adding(step: number, to: object, more: object = {}) {
  const table = { buffer: "u64", length: 1, pointers: [{ at: 0, to }] };
  const pair = { value: "i32", data: [step, 0, 0, 0], align: 8, pointers: [{ at: 8, to: table }] };
  return { kernel: "add", global: [1], args: [pair], globals: { total: { buffer: "i32" } }, ...more };
}

test("shared buffers carry over from launch to launch, past one that faults, and are saved", () => {
  const second = { shared: "sums", offset: 4 };
  const all = launch(COUNTING, {
    buffers: { sums: { buffer: "i32", data: [10, 20], save: "sums.npy" } },
    launches: [adding(1, second), adding(2, { buffer: null }), adding(3, second)],
  });
  assert.deepEqual(
    all.map((each) => each.ok && unpackElements("i32", each.buffers.get("sums")!)),
    [[10, 21], false, [10, 24]],
  );
  assert.ok(all[2].ok);
  assert.equal(all[2].files[0].path, "sums.npy");
  assert.deepEqual(readNpy(all[2].files[0].bytes), { type: "i32", shape: [2], bytes: all[2].buffers.get("sums") });
});

test("the program's variables start afresh unless a launch keeps or sets them", () => {
  const total = { symbol: "total" };
  const all = launch(COUNTING, {
    launches: [
      adding(1, total),
      adding(2, total),
      adding(3, total, { keepGlobals: true }),
      adding(4, total, { globals: { total: { buffer: "i32", data: [100] } } }),
      adding(5, { symbol: "totl" }),
    ],
  });
  assert.deepEqual(
    all.map((each) => (each.ok ? unpackElements("i32", each.globals.get("total")!)[0] : each.error)),
    [3, 5, 11, 108, "launches[4]: the program has no variable 'totl'; did you mean 'total'?"],
  );
});
