// Writes reports with the real program and opens them in Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
export const IRLENS = resolve(process.env.IRLENS ?? join(REPOSITORY, "build/irlens"));

/** How long to wait before calling something missing. Generous, since no test measures speed. */
const PATIENCE_MS = 20_000;

const scratch = mkdtempSync(join(tmpdir(), "irlens-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(scratch, "case-"));

export function irlens(...args) {
  return execFileSync(IRLENS, args, { encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}

/** Runs `irlens report` and returns the page's path. */
export function report(...args) {
  const file = join(newFolder(), "report.html");
  irlens("report", ...args, "-o", file);
  return file;
}

/** Runs `use` on the URL of an `irlens serve` that ends with it. */
export async function serving(args, use) {
  const server = spawn(IRLENS, ["serve", ...args, "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [url] = await once(createInterface(server.stdout), "line");
    await use(new URL(url));
  } finally {
    server.kill();
  }
}

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  return (
    process.env.CHROMIUM ??
    candidates.find(existsSync) ??
    assert.fail("no chromium on PATH; install it or set CHROMIUM")
  );
}

let browser;
after(async () => (await browser)?.close());

/**
 * Runs `use` on a report or a server's URL, opened at `fragment` in a browser profile of its own.
 * A request to anywhere else, script error or console error fails the test.
 */
export async function visit(file, fragment, use, options = {}) {
  browser ??= chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const served = file instanceof URL;
  const page = await (await browser).newPage({ viewport: { width: 1440, height: 800 }, offline: !served, ...options });
  try {
    page.setDefaultTimeout(PATIENCE_MS);
    const url = (served ? file : pathToFileURL(file)).href;
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(`requested ${request.url()}`));
    await page.goto(url + fragment);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** Asserts that `read` comes to give `expected`: the page draws a moment after each action. */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  let actual = await read();
  while (!isDeepStrictEqual(actual, expected) && Date.now() < deadline) {
    await new Promise((wake) => setTimeout(wake, 25));
    actual = await read();
  }
  assert.deepEqual(actual, expected);
}
