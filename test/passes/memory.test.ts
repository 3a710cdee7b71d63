import assert from "node:assert/strict";
import { test } from "node:test";
import type { Func } from "../../src/ir/module.ts";
import { Op } from "../../src/ir/ops.ts";
import { AddressSpace } from "../../src/support/address-space.ts";
import { assertPreserved, instructions, kernel, prepare, randomInts } from "./harness.ts";

const PROGRAMS = Number(process.env.SKERRY_FUZZ ?? 16);

const SIZES = { i8: 1, i16: 2, i32: 4, float: 4, i64: 8, "<2 x i16>": 4, "<4 x i32>": 16, "{ i16, i16, float }": 8 };

/** Random copies between `in`, `out` and two more objects, by loads and stores of mixed types, and by intrinsics. */
function randomCopies(seed: number, { indexed = false, space = "P" }) {
  const random = randomInts(seed);
  const types = Object.entries(SIZES).filter(([, size]) => !(indexed || seed % 2 === 0) || size >= 4);
  const objects = space === "P" ? ["P %a", "P %b"] : ["L @a", "L @b"];
  const everything = [...objects, ...objects, "G %in", "G %out", "G %op"];
  const lines = ["%a = alloca [48 x i8], align 8, addrspace(5)", "%b = alloca [48 x i8], align 8, addrspace(5)"];
  const transfer = (name: string, to: string, from: string, bytes: number) =>
    lines.push(`call void @llvm.${name}(${to}, ${from}, i32 ${bytes}, i1 false)`);
  const place = (size: number, align: number) => {
    const object = everything[random(everything.length)];
    lines.push(`%p${lines.length} = getelementptr i8, ${object}, i32 ${align * random((48 - size) / align + 1)}`);
    return `${object[0]} %p${lines.length - 1}`;
  };
  transfer("memcpy", objects[0], "G %in", 48);
  transfer("memset", objects[1], "i8 7", 48);
  lines.push("%index = urem i32 %x, 12");
  for (let step = 0; step < 24; step++) {
    const [type, size] = types[random(types.length)];
    const align = Math.min(size, 4);
    const kind = random(8);
    if (kind === 0) {
      transfer("memmove", place(size * 2, align), place(size * 2, align), size * 2);
    } else if (kind === 1 && indexed) {
      lines.push(`%e${step} = getelementptr i32, ${objects[random(2)]}, i32 %index`);
      const [from, to] = [`${space} %e${step}`, place(4, 4)].sort(() => random(2) - 0.5);
      lines.push(`%v${step} = load i32, ${from}`, `store i32 %v${step}, ${to}`);
    } else {
      const [from, to] = [place(size, align), place(size, align)];
      lines.push(`%v${step} = load ${type}, ${from}, align ${align}`, `store ${type} %v${step}, ${to}, align ${align}`);
    }
  }
  objects.forEach((object, i) => {
    lines.push(`%end${i} = getelementptr [64 x i8], G %out, i32 ${i + 1}`);
    transfer("memcpy", `G %end${i}`, object, 48);
  });
  const locals = ["a", "b"].map((name) => `@${name} = addrspace(3) global [48 x i8] undef, align 8`);
  return kernel(`${lines.join("\n")}\nret void`, locals.join("\n"));
}

function accesses(fn: Func, op: Op, space: AddressSpace) {
  return instructions(fn, op).filter((value) => value.access.space === space);
}

test("objects that are accessed at constant offsets leave the stack, however the accesses overlap", () => {
  for (let seed = 0; seed < PROGRAMS; seed++) {
    assert.equal(assertPreserved(randomCopies(seed, {}), { items: 1 }).frameBytes, 0);
  }
});

test("small arrays with a variable index can leave it too", () => {
  const frames = Array.from({ length: PROGRAMS }, (_, seed) => {
    return assertPreserved(randomCopies(seed, { indexed: true }), { items: 1, cpu: seed % 2 ? "cypress" : "fiji" })
      .frameBytes;
  });
  assert.ok(frames.includes(0));
});

test("an index into an array of vectors chooses among the vectors, not among all their elements", () => {
  const source = kernel(`
  %array = alloca [4 x <4 x i32>], align 16, addrspace(5)
  call void @llvm.memcpy(P align 16 %array, G align 16 %in, i32 64, i1 false)
  %index = and i32 %x, 3
  %mine = getelementptr <4 x i32>, P %array, i32 %t
  store <2 x i32> <i32 1, i32 2>, P %mine, align 16
  %chosen = getelementptr <4 x i32>, P %array, i32 %index
  %v = load <4 x i32>, P %chosen
  %to = getelementptr <4 x i32>, G %out, i32 %t
  store <4 x i32> %v, G %to
  ret void`);
  const fn = assertPreserved(source, { input: [3, 1, 0, 2] });
  assert.equal(fn.frameBytes, 0);
  assert.ok(instructions(fn, Op.Select).length <= 2 * 4 + 4 * 3);
});

test("forwarding and merging respect every overlap", () => {
  for (let seed = 0; seed < PROGRAMS; seed++) {
    assertPreserved(randomCopies(seed, { indexed: true, space: "L" }), {
      items: 1,
      cpu: seed % 2 ? "tahiti" : "gfx900",
    });
  }
});

test("neighbouring words are loaded and stored together when the buffers are known to differ", () => {
  const steps = [2, 0, 3, 1].map(
    (i) => `
  %p${i} = getelementptr i32, G %in, i32 ${i + 4}
  %q${i} = getelementptr i32, G %out, i32 ${3 - i}
  %v${i} = load i32, G %p${i}
  store i32 %v${i}, G %q${i}`,
  );
  const widths = (parameters: string) => {
    const fn = assertPreserved(kernel(`${steps.join("")}\nret void`, "", parameters), { items: 1 });
    return [Op.Load, Op.Store].map((op) => accesses(fn, op, AddressSpace.Global).map((value) => value.access.bytes));
  };
  assert.deepEqual(widths("G noalias %out, G noalias %in"), [[16], [16]]);
  assert.deepEqual(widths("G %out, G %in").flat(), new Array(8).fill(4));
});

test("a load is invariant only if no write to its memory can come first", () => {
  const isInvariant = (before: string, after = "", parameters = "G %out, G %in") => {
    const body = `br label %loop\nloop:\n${before}\n%v = load i64, G %in\n${after}\nstore volatile i64 %v, L null
      %c = icmp eq i64 %v, 0\nbr i1 %c, label %loop, label %end\nend:\nstore i32 1, G %out\nret void`;
    const { fn } = prepare(kernel(body, "declare void @unknown()", parameters), { optimise: false });
    return accesses(fn, Op.Load, AddressSpace.Global).at(-1)!.access.invariant;
  };
  const apart = "G noalias %out, G noalias %in";
  const barrier = "call void @llvm.amdgcn.s.barrier()";
  assert.equal(isInvariant(""), true);
  assert.equal(isInvariant("store i32 0, G %out"), false);
  assert.equal(isInvariant("", "store i32 0, G %out"), false);
  assert.equal(isInvariant("store i32 0, G %out", "", apart), true);
  assert.equal(isInvariant("store i32 0, G %ip", "", apart), false);
  assert.equal(isInvariant(barrier), false);
  assert.equal(isInvariant(barrier, "", apart), true);
  assert.equal(isInvariant("fence acquire"), false);
  assert.equal(isInvariant("call void @unknown()", "", apart), false);
  assert.equal(isInvariant("call void @unknown()", "", "G %out, G noalias readonly %in"), true);
});

test("arguments of every size are read as aligned words", () => {
  const parameters = [
    ["i8", { value: "u8", data: 200 }],
    ["i16", { value: "u16", data: 54321 }],
    ["<3 x i8>", { value: "u8", data: [1, 2, 3] }],
    ["i8", { value: "u8", data: 9 }],
    ["<{ i8, i32, i8 }>", { value: "u8", data: [4, 5, 6, 7, 8, 9], align: 1 }],
    ["<3 x i16>", { value: "u16", data: [10, 11, 12] }],
    ["i64", { value: "u64", data: 123456789012 }],
  ] as const;
  const stores = parameters.map(
    ([type], i) => `%p${i} = getelementptr i64, G %out, i32 ${i}\nstore ${type} %a${i}, G %p${i}`,
  );
  const list = parameters.map(([type], i) => `, ${type} %a${i}`).join("");
  for (const cpu of ["gfx900", "tahiti", "cypress"]) {
    const source = kernel(`${stores.join("\n")}\nret void`, "", `G %out, G %in${list}`);
    const fn = assertPreserved(source, { cpu, items: 1, args: parameters.map(([, argument]) => argument) });
    for (const { access } of instructions(fn, Op.Load))
      assert.ok(access.invariant && access.bytes >= 4 && access.align >= 4);
    assert.equal(fn.usesHiddenArguments, false);
  }
});

test("variables share a place in the frame only when they are never alive together", () => {
  const frameBytes = (order: string) => {
    const steps = order.split(" ").map(([action, name], i) => {
      if (action === "w") return `store volatile i32 ${i}, P %${name}`;
      if (action === "r") return `%v${i} = load volatile i32, P %${name}\nstore volatile i32 %v${i}, G %op`;
      return action === "L"
        ? `br label %${name}\n${name}:`
        : `call void @llvm.lifetime.${action === "+" ? "start" : "end"}(P %${name})`;
    });
    const allocas = ["a", "b"].map((name) => `%${name} = alloca [25 x i32], addrspace(5)`);
    return assertPreserved(kernel([...allocas, ...steps, "ret void"].join("\n"))).frameBytes;
  };
  assert.equal(frameBytes("+a wa ra -a +b wb rb -b"), 100);
  assert.equal(frameBytes("+a wa +b wb -b ra -a"), 200);
  assert.equal(frameBytes("+a wa Lm +b wb -b Ln ra"), 200);
  assert.equal(frameBytes("wa +b wb -b ra"), 200);
});

test("local memory is packed, with dynamic memory after it and a callee's variables where it expects them", () => {
  const declarations = `
@byte = addrspace(3) global i8 undef
@wide = addrspace(3) global i64 undef, align 8
@unused = addrspace(3) global [100 x i32] undef
@count = addrspace(3) global i32 undef
@dynamic = external addrspace(3) global [0 x i32], align 16
define internal void @down(i32 %n) {
  %old = atomicrmw add L @count, i32 %n monotonic
  store i32 %old, L @dynamic
  %m = sub i32 %n, 1
  %z = icmp eq i32 %m, 0
  br i1 %z, label %end, label %again
again:
  call void @down(i32 %m)
  br label %end
end:
  ret void
}`;
  const body = `store i8 1, L @byte\nstore i64 -1, L @wide\nstore i32 0, L @count\ncall void @down(i32 3)
    %a = load i32, L @dynamic\n%b = load i8, L @byte\n%c = zext i8 %b to i32\n%d = add i32 %a, %c\nstore i32 %d, G %op\nret void`;
  assert.equal(assertPreserved(kernel(body, declarations), { items: 1 }).ldsBytes, 32);
});

test("too much local memory, and an initial value in it, are refused by name", () => {
  const source = (variable: string) => kernel("store i8 1, L @v\nret void", `@v = addrspace(3) global ${variable}`);
  assert.equal(prepare(source("[32769 x i8] undef")).fn.ldsBytes, 32769);
  assert.throws(() => prepare(source("[32769 x i8] undef"), { cpu: "tahiti" }), /32769 bytes of local memory/);
  assert.throws(() => prepare(source("i8 3")), /@v is in local memory, which cannot have an initializer/);
});

const WALK = (first: string, second: string) =>
  kernel(
    `%a = addrspacecast ${first} to ptr
  %b = addrspacecast ${second} to ptr
  %odd = trunc i32 %x to i1
  %start = select i1 %odd, ptr %a, ptr %b
  %stop = getelementptr i32, ptr %start, i64 4
  br label %loop
loop:
  %p = phi ptr [%start, %entry], [%next, %loop]
  store i32 %x, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  %more = icmp ne ptr %next, %stop
  br i1 %more, label %loop, label %end
end:
  %v = load i32, ptr %start
  store i32 %v, G %op
  ret void`,
    "@a = addrspace(3) global [4 x i32] undef\n@b = addrspace(3) global [4 x i32] undef",
  );

test("address spaces are inferred through phis and selects", () => {
  for (const cpu of ["gfx900", "tahiti", "cypress"]) {
    for (const source of [WALK("L @a", "L @b"), WALK("G %in", "G %out")]) {
      const fn = assertPreserved(source, { cpu, items: 1 });
      assert.equal(accesses(fn, Op.Store, AddressSpace.Flat).length, 0);
    }
  }
});

test("a pointer into either of two memories stays flat, or is refused where it cannot", () => {
  const source = WALK("L @a", "G %in");
  assert.equal(accesses(assertPreserved(source, { items: 1 }), Op.Store, AddressSpace.Flat).length, 1);
  assert.throws(() => prepare(source, { cpu: "tahiti" }), /no flat address space/);
});

test("flat pointers keep their order when their address space is inferred", () => {
  const pointers = ["select i1 %odd, ptr null, ptr %a", "getelementptr i32, ptr %a, i32 %back"];
  for (const object of ["L @a", "P %array"]) {
    for (const pointer of pointers) {
      for (const predicate of ["ult", "uge", "eq"]) {
        const body = `%array = alloca [4 x i32], addrspace(5)
  %a = addrspacecast ${object} to ptr
  %mine = getelementptr i32, ptr %a, i32 %t
  store i32 %x, ptr %mine
  %odd = trunc i32 %t to i1
  %back = sub i32 %t, 2
  %p = ${pointer}
  %c = icmp ${predicate} ptr %p, %a
  store i1 %c, G %op
  ret void`;
        assertPreserved(kernel(body, "@a = addrspace(3) global [4 x i32] undef"));
      }
    }
  }
});

test("a byte that has been written is not taken from the word round its invariant neighbour", () => {
  const body = `%next = getelementptr i8, G %in, i32 1
  store i8 7, G %next
  %fixed = load i8, G %in, align 4, !invariant.load !0
  %fresh = load i8, G %next
  %r = add i8 %fixed, %fresh
  store i8 %r, G %op
  ret void`;
  const fn = assertPreserved(kernel(body, "!0 = !{}"), { items: 1 });
  const [sum] = instructions(fn, Op.Store).at(-1)!.args.slice(1);
  assert.deepEqual([sum.op, sum.args[1].op, sum.args[1].imm], [Op.Add, Op.Const, 7]);
});
