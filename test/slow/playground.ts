/** The built playground in Chromium, served by the command. SKERRY_SCREENSHOTS names a folder for pictures of it. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium, type Page } from "playwright-core";

const executablePath =
  process.env.SKERRY_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
assert.ok(executablePath, "install chromium, or name it in SKERRY_CHROMIUM");

const server = spawn(process.execPath, ["bin/skerry.js", "playground", "--port", "0"], {
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => server.kill());
const [url] = /http:\S+/.exec(String((await once(server.stdout, "data"))[0]))!;
const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const browser = await chromium.launch({ executablePath, args });
const context = await browser.newContext({ viewport: { width: 1360, height: 720 } });
context.setDefaultTimeout(90_000);
const complaints: string[] = [];
context.on("weberror", (error) => complaints.push(error.error().message));
context.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
context.on("request", (request) => request.url().startsWith(url) || complaints.push(`a request for ${request.url()}`));
const page = await context.newPage();
await page.goto(url);
after(async () => {
  await browser.close();
  server.kill();
});

const pane = (index: number, within: Page = page) => within.locator(".output").nth(index);
const settled = (within: Page = page) =>
  within.waitForFunction(
    () => document.querySelector(".output") && !document.querySelector(".output[aria-busy=true]:not([hidden])"),
  );

async function choose(title: string) {
  await page.selectOption("#examples", { label: title });
  await settled();
}

async function type(editor: string, text: string) {
  await page.click(`${editor} .cm-content`);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  await settled();
}

async function run() {
  await page.click("#run");
  await page.waitForFunction(() => document.querySelector("#run")!.textContent === "Run");
  return page.locator("#results .outcome").allInnerTexts();
}

async function picture(name: string, fullPage = false) {
  if (process.env.SKERRY_SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SKERRY_SCREENSHOTS, `${name}.png`), fullPage });
}

test("the server is on loopback, and gives its own files and nothing else", async () => {
  assert.match(url, /^http:\/\/127\.0\.0\.1:/);
  assert.equal((await fetch(`${url}page.js`)).status, 200);
  assert.equal((await fetch(`${url}..%2findex.js`)).status, 404);
  assert.equal((await fetch(url, { method: "POST" })).status, 405);
});

test("two chips are side by side, a line is lit with its instructions, and both run", async () => {
  await settled();
  assert.match(await pane(0).locator(".figures").innerText(), /\d+ VGPRs[^]*8 waves per SIMD/);
  assert.match(await pane(1).locator("figcaption").innerText(), /[2-6] GPR channels/);
  await page.locator("#source .cm-line", { hasText: "%half = lshr" }).hover();
  assert.match((await pane(0).locator(".lit").allInnerTexts()).join("\n"), /^\s*v_lshrrev_b32.*$/);
  assert.match((await pane(1).locator(".lit").allInnerTexts()).join("\n"), /^\s*LSHR.*$/);
  await pane(0).locator(".cm-line", { hasText: "v_cndmask" }).hover();
  assert.match(await page.locator("#source .lit").innerText(), /%next = select/);
  const outcomes = await run();
  assert.equal(outcomes.filter((text) => text.includes("0 1 7 2 5 8 16 3 19 6")).length, 2, outcomes.join());
  await pane(1).locator(".view").selectOption("Bundles");
  await settled();
  await page.locator("#source .cm-line", { hasText: "%next = select" }).hover();
  assert.match((await pane(1).locator("td.lit").allInnerTexts()).join(), /^CND\w+$/);
  await picture("wide");
});

test("RDNA's code is listed, lit and run beside GCN's", async () => {
  await choose("Rotation: GCN beside RDNA");
  assert.match(await pane(1).locator(".cm-content").innerText(), /s_delay_alu[^]*v_dual_/);
  await page.locator("#source .cm-line", { hasText: "%squares = fmul" }).hover();
  assert.match((await pane(1).locator(".lit").allInnerTexts()).join(), /v_(dual_)?mul_f32/);
  await run();
  const [older, newer] = await page.locator("#results .buffer").allInnerTexts();
  assert.match(older, /^args\[0\] f32\[\d+\]\n-?\d/);
  assert.equal(newer, older);
  await picture("rdna");
});

test("bundles have five slots or four, and the code after any pass is shown", async () => {
  await choose("Rotation: five slots or four");
  for (const index of [0, 1]) await pane(index).locator(".view").selectOption("Bundles");
  await settled();
  assert.equal(await pane(0).locator("th").count(), 5);
  assert.equal(await pane(1).locator("th").count(), 4);
  assert.match(await pane(0).locator("td.filled:nth-child(5)").allInnerTexts().then(String), /SQRT/);
  assert.ok((await pane(0).locator("td.empty").count()) > 0);
  await picture("bundles");
  await pane(0).locator(".view").selectOption("lower");
  await settled();
  assert.match(await pane(0).locator(".cm-content").innerText(), /@rotate[^]*fmul/);
  for (const index of [0, 1]) await pane(index).locator(".view").selectOption("Listing");
});

test("a pixel shader draws its picture on every family", async () => {
  for (const family of ["GCN", "RDNA 3", "TeraScale"]) {
    await choose(`Pixel shader for ${family}`);
    assert.doesNotMatch((await run()).join(), /error/);
    const pixel = (x: number, y: number) =>
      page.evaluate(
        ([x, y]) => [...document.querySelector("canvas")!.getContext("2d")!.getImageData(x, y, 1, 1).data],
        [x, y],
      );
    // Zero is in the set. The corner leaves in the second round, so its green is 2/32.
    assert.deepEqual(await pixel(180, 90), [0, 0, 0, 255]);
    assert.deepEqual(await pixel(0, 0), [1, 16, 64, 255]);
  }
  await picture("shader");
});

test("assembly is listed and runs, and a wrong launch file is marked", async () => {
  await choose("Assembly: reversing through LDS");
  assert.match(await pane(0).locator("figcaption").innerText(), /3 VGPRs\s+2 SGPRs/);
  await page.locator("#source .cm-line", { hasText: "ds_read_b32" }).hover();
  assert.match(await pane(0).locator(".lit").innerText(), /ds_read_b32 v1, v2/);
  assert.match((await run()).join(), /16 15 14 13/);
  await page.click("[data-shows=launch]");
  await type("#launch", '{ "launches": [{ "kernal": "reverse" }] }');
  assert.match((await run()).join(), /did you mean 'kernel'/);
  await page.waitForSelector("#launch .cm-lintRange-error");
});

test("an error is marked in place, text is never markup, and a link brings the state back", async () => {
  await choose("Collatz: a divergent loop");
  const name = "<img src=x onerror=alert(1)>";
  await type("#source", `define amdgpu_kernel void @k() {\n  call void @"${name}"(i32 %missing)\n  ret void\n}`);
  await page.waitForSelector("#source .cm-lintRange-error");
  assert.match(await pane(0).locator(".problems").innerText(), /source:2:\d+: error/);
  await picture("error");
  await type("#source", `define amdgpu_kernel void @"${name}"() { ret void }`);
  await pane(0).locator(".chip").selectOption("gfx803");
  await settled();
  assert.deepEqual(await page.locator(".problems p, .cm-lintRange-error").allInnerTexts(), []);
  assert.equal(await page.locator("img[src]").count(), 0);

  await page.click("#share");
  await page.waitForURL(/#1\./);
  const other = await context.newPage();
  await other.goto(page.url());
  await settled(other);
  assert.equal(await pane(0, other).locator(".chip").inputValue(), "gfx803");
  assert.equal(await pane(0, other).locator(".figures code").innerText(), name);
  await other.goto(page.url().slice(0, -20));
  await other.getByText("That link is damaged").waitFor();
  await other.close();
});

test("the library runs unchanged in a page and in a worker", async () => {
  const other = await browser.newPage();
  const files: Record<string, string> = {
    "/": "",
    "/skerry.js": readFileSync("dist/index.js", "utf8"),
    "/use.js": `import { compile, run } from "./skerry.js";
      const { bytes } = compile(${JSON.stringify(readFileSync("examples/saxpy.ll", "utf8"))});
      const [{ args }] = run(bytes, ${readFileSync("examples/saxpy.launch.json", "utf8")}).launches;
      export const first = new Float32Array(args[0].buffer)[0];
      if (typeof document === "undefined") postMessage(first);`,
  };
  await other.context().route(`${url}**`, (route) => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill({ body: files[pathname], contentType: pathname === "/" ? "text/html" : "text/javascript" });
  });
  await other.goto(url);
  assert.equal(await other.evaluate('import("/use.js").then(({ first }) => first)'), 102.5);
  const inWorker = `new Promise((resolve, onerror) =>
    Object.assign(new Worker("/use.js", { type: "module" }), { onmessage: ({ data }) => resolve(data), onerror }))`;
  assert.equal(await other.evaluate(inWorker), 102.5);
  await other.close();
});

test("a narrow screen needs no scrolling sideways, and the page has made no complaint", async () => {
  await page.setViewportSize({ width: 390, height: 720 });
  await page.emulateMedia({ colorScheme: "dark" });
  await choose("Collatz: a divergent loop");
  await run();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await picture("narrow", true);
  assert.deepEqual(complaints, []);
});
