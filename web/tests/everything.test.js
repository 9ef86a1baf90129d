// A report that has all ten tabs.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, report, REPOSITORY, visit } from "./support/browser.js";
import { fragment, paneNames } from "./support/screen.js";

const file = report(
  join(REPOSITORY, "tests/fixtures/traces/train.ndjson.gz"),
  join(REPOSITORY, "tests/fixtures/passes/debug/buffer-ops.vector_add-gfx942-onerange.with-passes.log.zst"),
);

/** Each tab's key, and something that shows once it has loaded. */
const TABS = [
  ["1", ".finding"],
  ["2", "[role=cell]"],
  ["3", ".diff-row"],
  ["4", ".highlights"],
  ["5", "main :is(.finding, .notice h2)"],
  ["6", ".cm-line"],
  ["7", ".access"],
  ["8", "canvas"],
  ["9", "[aria-label=Resources]"],
  ["0", "[aria-label=Compilation]"],
];

const cutOff = (page) =>
  page
    .locator("html, h1, .top-bar, .toolbar")
    .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.outerHTML));

for (const width of [800, 1300]) {
  test(`a digit reaches each tab, and its bars fit in ${width} pixels`, () =>
    visit(
      file,
      "#kernel=3&view=code",
      async (page) => {
        await eventually(async () => (await paneNames(page)).length, width < 1000 ? 2 : 3);
        assert.equal(await page.locator(".tab").count(), TABS.length);
        for (const [key, part] of TABS) {
          await page.keyboard.press(key);
          await page.locator(part).first().waitFor();
          assert.deepEqual(await cutOff(page), [], key);
        }
      },
      { viewport: { width, height: 800 } },
    ));
}

test("the keys move through the Layouts tab's list", () =>
  visit(file, "#kernel=3&view=layouts&layout=memory", async (page) => {
    const links = page.locator(".layout-contents a");
    await links.first().waitFor();
    await page.keyboard.press("j");
    await eventually(() => links.nth(1).getAttribute("aria-current"), "true");
    await page.keyboard.press("Home");
    await eventually(async () => (await fragment(page)).layout, "memory");
  }));

test("a stray kernel in a link to all findings hides no kernel's name", () =>
  visit(file, "#kernel=3&view=findings", (page) => page.locator(".finding header a").first().waitFor()));
