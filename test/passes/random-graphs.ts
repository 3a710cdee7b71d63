/** Kernels with random control flow, irreducible cycles included, whose result records the path that each lane took. */
import { kernel, randomInts } from "./harness.ts";

/**
 * The state lives in allocas, as at -O0, so promotion supplies the phis. Each block burns fuel and takes only forward
 * edges once there is none, so every run ends.
 */
export function randomGraph(seed: number) {
  const random = randomInts(seed);
  const count = 2 + random(14);
  const backwardShare = random(5);
  const lines = [
    "%h = alloca i32, addrspace(5)",
    "%w = alloca i64, addrspace(5)",
    "%fuel = alloca i32, addrspace(5)",
    "store i32 %x, P %h",
    "store i64 1, P %w",
    "store i32 40, P %fuel",
    "br label %b0",
  ];
  for (let i = 0; i < count; i++) {
    const forward = () => `label %b${i + 1 + random(Math.min(count - i, 1 + random(6)))}`;
    const anywhere = () => (random(6) < backwardShare ? `label %b${random(i + 1)}` : forward());
    lines.push(`b${i}:`);
    if (random(8) === 0) {
      lines.push(`br ${forward()}`);
      continue;
    }
    lines.push(
      `%h${i} = load i32, P %h`,
      `%m${i} = mul i32 %h${i}, ${2 * random(2 ** 22) + 1}`,
      `%n${i} = add i32 %m${i}, ${i}`,
      `store i32 %n${i}, P %h`,
      `%f${i} = load i32, P %fuel`,
      `%g${i} = sub i32 %f${i}, 1`,
      `store i32 %g${i}, P %fuel`,
      `%alive${i} = icmp sgt i32 %g${i}, 0`,
      `%top${i} = lshr i32 %n${i}, 29`,
    );
    if (random(3) === 0) {
      lines.push(`%w${i} = load i64, P %w`, `%z${i} = sext i32 %n${i} to i64`, `%y${i} = add i64 %w${i}, %z${i}`);
      lines.push(`store i64 %y${i}, P %w`);
    }
    if (random(3) === 0) lines.push(`store i32 %n${i}, G %ip`);
    const kind = random(10);
    if (kind < 2) {
      const cases = [0, 1, 2, 3, 5, 6, 7].filter(() => random(4) > 0).map((value) => `i32 ${value}, ${anywhere()}`);
      lines.push(
        `%s${i} = select i1 %alive${i}, i32 %top${i}, i32 9`,
        `switch i32 %s${i}, ${forward()} [${cases.join(" ")}]`,
      );
    } else if (kind === 2) {
      lines.push(`%c${i} = icmp eq i32 %top${i}, 0`, `br i1 %c${i}, label %r${i}, ${forward()}`);
      lines.push(`r${i}:`, `store i32 %m${i}, G %op`, "ret void");
    } else if (kind < 7) {
      lines.push(`%c${i} = icmp ult i32 %top${i}, 5`, `%d${i} = and i1 %c${i}, %alive${i}`);
      lines.push(`br i1 %d${i}, ${anywhere()}, ${forward()}`);
    } else {
      lines.push(`%c${i} = icmp ult i32 %top${i}, 5`, `%d${i} = select i1 %alive${i}, i1 %c${i}, i1 true`);
      lines.push(`br i1 %d${i}, ${forward()}, ${anywhere()}`);
    }
  }
  lines.push(
    `b${count}:`,
    "%hash = load i32, P %h",
    "%wide = load i64, P %w",
    "%shifted = lshr i64 %wide, 16",
    "%middle = trunc i64 %shifted to i32",
    "%result = xor i32 %hash, %middle",
    "store i32 %result, G %op",
    "ret void",
  );
  return kernel(lines.join("\n"));
}
