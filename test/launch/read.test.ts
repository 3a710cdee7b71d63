import assert from "node:assert/strict";
import { test } from "node:test";
import { unpackElements } from "../../src/launch/elements.ts";
import { readNpy, writeNpy } from "../../src/launch/npy.ts";
import { readLaunches } from "../../src/launch/read.ts";

const withArgument = (argument: string) => `{"launches": [{"kernel": "k", "global": [1], "args": [${argument}]}]}`;

function bufferOf(argument: string, readFile?: (path: string) => Uint8Array) {
  const [{ args }] = readLaunches(withArgument(argument), { readFile });
  assert.ok(args[0].kind === "pointer" && args[0].target.kind === "buffer");
  return args[0].target.buffer.contents.bytes;
}

test("64-bit integers are exact, as numbers and as strings", () => {
  const bytes = bufferOf(
    '{"buffer": "u64", "data": [18446744073709551615, 9007199254740993, -2, "0x8000000000000001"]}',
  );
  assert.deepEqual(unpackElements("u64", bytes), [2n ** 64n - 1n, 2n ** 53n + 1n, 2n ** 64n - 2n, 2n ** 63n + 1n]);
});

test("floats take Python's NaN and Infinity, strings for them, and a negative zero", () => {
  const bytes = bufferOf('{"buffer": "f16", "data": [NaN, -Infinity, "inf", -0.0, 1.5]}');
  assert.deepEqual(unpackElements("u16", bytes), [0x7e00, 0xfc00, 0x7c00, 0x8000, 0x3e00]);
});

test("a byte order mark and CRLF are passed over, and a launch gets its defaults", () => {
  const [launch] = readLaunches('\ufeff{"launches": [\r\n{"kernel": "k", "global": [6, 2]}]}\r\n');
  assert.deepEqual([launch.name, launch.dimensions, launch.global, launch.local], ["k", 2, [6, 2, 1], null]);
});

test("a vector of three is sized as four, unless an alignment is given", () => {
  const three = '"value": "i32", "data": [1, 2, 3]';
  const [{ args }] = readLaunches(withArgument(`{${three}}, {${three}, "align": 4}`));
  assert.deepEqual(
    args.map((arg) => arg.kind === "value" && [arg.size, arg.align]),
    [
      [16, 16],
      [12, 4],
    ],
  );
});

test(".npy files are written as NumPy lays them out, and read back", () => {
  const array = { type: "i16", shape: [1, 2], bytes: Uint8Array.of(1, 0, 255, 255) } as const;
  const file = writeNpy(array);
  const header = "{'descr': '<i2', 'fortran_order': False, 'shape': (1, 2), }";
  assert.equal(Buffer.from(file.subarray(0, 128)).toString("latin1"), `\x93NUMPY\x01\0v\0${header}`.padEnd(127) + "\n");
  assert.deepEqual(readNpy(file), array);
  assert.deepEqual(
    bufferOf('{"buffer": "i16", "file": "a.npy"}', () => file),
    array.bytes,
  );
  assert.throws(() => bufferOf('{"buffer": "f32", "file": "a.npy"}', () => file), /'a.npy' holds i16, not f32/);
  assert.equal(readNpy(file.subarray(0, -1)), "is cut short");
});

for (const [argument, message] of [
  ['{"buffer": "f33", "length": 1}', "launches[0].args[0].buffer: expected an element type"],
  ['{"buffer": "u8", "lenght": 1}', `launches[0].args[0]: unknown key "lenght"; did you mean 'length'?`],
  ['{"buffer": "u8", "data": [1, 256]}', "launches[0].args[0].data[1]: expected an integer that fits u8, not 256"],
  ['{"value": "i32", "data": 1.5}', "launches[0].args[0].data: expected an integer that fits i32, not 1.5"],
  ['{"buffer": "u8", "length": 1, "data": []}', 'has both "data" and "length"'],
  ['{"buffer": "u32", "base64": "AAA="}', "2 bytes are not a whole number of u32 elements"],
  ['{"buffer": "u32", "base64": "!"}', "expected base64"],
  ['{"buffer": "f64", "length": 1e12}', "expected an integer from 0 to 134217728"],
  ['{"shared": "a"}', '"buffers" has no "a"'],
  ["{}", "expected one of the keys"],
  ["3", "launches[0].args[0]: expected an object, not 3"],
  ['{"local": 4,}', "JSON allows no comma before '}'"],
  ["{local: 4}", "expected a key in double quotes"],
  ["[".repeat(1000), "nested more than 200 deep"],
]) {
  test(`${argument.slice(0, 50)} is refused by place`, () => {
    assert.throws(
      () => readLaunches(withArgument(argument), { file: "a.json" }),
      (error: Error) => /^a\.json:1:\d+: error: /.test(error.message) && error.message.includes(message),
    );
  });
}
