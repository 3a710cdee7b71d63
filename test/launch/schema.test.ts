import { Ajv } from "ajv";
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { readLaunches } from "../../src/launch/read.ts";
import { SkerryError } from "../../src/support/diagnostics.ts";

const schema = JSON.parse(readFileSync("launch.schema.json", "utf8"));
const isValid = new Ajv({ strictRequired: false }).compile(schema);

function isRead(file: object) {
  try {
    return readLaunches(file).length > 0;
  } catch (error) {
    assert.ok(error instanceof SkerryError, String(error));
    return false;
  }
}

const words = { buffer: "u32", length: 64 };
const texture = {
  texture: words,
  format: "rgba8unorm",
  size: [2, 2],
  dimension: "2darray",
  layers: 2,
  levels: 2,
  swizzle: "bgra",
  nonResident: [1],
};
const sampler = {
  sampler: "linear",
  minFilter: "point",
  mipFilter: "none",
  wrap: ["clamp"],
  border: "white",
  compare: "less",
  normalized: true,
  minLod: 0,
  maxLod: 4,
  lodBias: -1,
};
const view = { view: { shared: "kept" }, stride: 4, records: 2, format: "r32float", swizzle: "r001", nonResident: [] };
const EVERYTHING = {
  $schema: "launch.schema.json",
  buffers: { kept: { buffer: "f32", data: [1, "nan"], save: "kept.npy", shape: [2] } },
  launches: [
    {
      name: "all",
      kernel: "k",
      global: [4],
      local: [2],
      offset: [1],
      dynamicLocal: 4,
      keepGlobals: true,
      globals: { g: { buffer: "i8" } },
      args: [
        { buffer: null },
        { local: 8 },
        { symbol: "g", offset: 1 },
        view,
        { buffer: "u8", base64: "AQI=", addressHigh: 0xffff8000 },
        { value: "u64", data: [0, "0xff"], align: 8, pointers: [{ at: 0, to: { shared: "kept", offset: 4 } }] },
        { ...words, descriptors: [{ at: 0, is: sampler }] },
      ],
    },
    {
      shader: "ps",
      pixels: [1, 2],
      covered: [0, 1],
      returns: { sgprs: 1, vgprs: 1 },
      args: [null, { system: "primitiveMask" }, { lanes: "f32", components: 2, data: [1, 2] }, texture],
      attributes: [
        { flat: "i32", data: 1 },
        { corners: "f32", data: [0, 1, 2] },
      ],
      constantBuffers: { 0: words },
      textures: { 16: texture },
      samplers: { 0: sampler },
    },
    { shader: "vs", count: 3 },
  ],
};

/** Each object within a file, with a function that gives the file with that object replaced. */
function* objectsIn(node: unknown, rebuild = (other: unknown) => other) {
  if (typeof node !== "object" || node === null) return;
  if (!Array.isArray(node)) yield [node, rebuild];
  for (const [key, child] of Object.entries(node)) {
    yield* objectsIn(child, (other) =>
      rebuild(Array.isArray(node) ? node.with(Number(key), other) : { ...node, [key]: other }),
    );
  }
}

test("the schema takes the examples, and a file with every key", () => {
  const examples = readdirSync("examples").filter((name) => name.endsWith(".launch.json"));
  assert.equal(readLaunches(EVERYTHING).length, 3);
  for (const file of [EVERYTHING, ...examples.map((name) => JSON.parse(readFileSync(`examples/${name}`, "utf8")))]) {
    assert.ok(isValid(file), JSON.stringify(isValid.errors?.at(-1)));
  }
});

test("the schema and the reader agree on stray keys and wrong types, and the schema asks for no key that the reader spares", () => {
  for (const [node, rebuild] of objectsIn(EVERYTHING)) {
    for (const key of [...Object.keys(node), "stray"].filter((each) => each !== "$schema")) {
      const wrong = rebuild({ ...node, [key]: [[true]] });
      assert.deepEqual([isValid(wrong), isRead(wrong)], [false, false], key);
      const { [key]: _, ...rest } = node;
      if (isRead(rebuild(rest))) assert.ok(isValid(rebuild(rest)), `without ${key}`);
    }
  }
});
