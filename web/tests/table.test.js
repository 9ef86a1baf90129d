import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, newFolder, report, visit } from "./support/browser.js";
import { amdgcn, repeat, ttgir, writeEntry } from "./support/inputs.js";
import { fragment, kernelNames, kernelRows, region } from "./support/screen.js";

function threeKernels() {
  const cache = newFolder();
  const entry = (name, body, registers, metadata) =>
    writeEntry(cache, name, { amdgcn: amdgcn(name, "k.py", body, registers) }, metadata);
  entry(
    "wide",
    ["buffer_load_dwordx4 v[0:3], v0, s[0:3], 0 offen", "buffer_store_dwordx2 v[0:1], v0, s[0:3], 0 offen"],
    { vgpr_count: 96, vgpr_spill_count: 0, sgpr_spill_count: 0 },
    { num_warps: 8, num_stages: 3, shared: 16384 },
  );
  entry("narrow", ["global_load_dword v1, v[2:3], off"], {
    vgpr_count: 256,
    vgpr_spill_count: 31,
    sgpr_spill_count: 0,
  });
  return writeEntry(cache, "bare", { ttgir: ttgir("bare", []) });
}

const three = report(threeKernels());

test("each figure stands under its heading, and a missing one reads n/a", () =>
  visit(three, "#view=kernels&sort=name", async (page) => {
    const headings = [
      "Kernel",
      "Target",
      "Warps",
      "Stages",
      "Registers",
      "Spills",
      "Shared",
      "Load bits",
      "Store bits",
      "Buffer ops",
    ];
    assert.deepEqual(
      (await kernelRows(page)).map((row) => headings.map((heading) => row[heading])),
      [
        ["bare", "gfx942", "4", "2", "n/a", "n/a", "0 B", "n/a", "n/a", "n/a"],
        ["narrow", "gfx942", "4", "2", "256", "31 VGPRs", "0 B", "32", "none", "none"],
        ["wide", "gfx942", "8", "3", "96", "0 VGPRs", "16 KiB", "128", "64", "all"],
      ],
    );
  }));

test("columns sort as numbers, with unknown figures last both ways", () =>
  visit(three, "#view=kernels", async (page) => {
    await page.getByRole("button", { name: "Registers" }).click();
    await eventually(() => kernelNames(page), ["narrow", "wide", "bare"]);
    await page.getByRole("button", { name: "Registers" }).click();
    await eventually(() => kernelNames(page), ["wide", "narrow", "bare"]);
  }));

test("the filter takes words and comparisons, and an unknown figure passes none", () =>
  visit(three, "#view=kernels&sort=name", async (page) => {
    const cases = {
      "AR gfx942": ["bare", "narrow"],
      "spills>0": ["narrow"],
      "registers < 100": ["wide"],
      "load<=128 buffer:none": ["narrow"],
      "warps=": ["bare", "narrow", "wide"],
      nothing: [],
    };
    for (const [filter, names] of Object.entries(cases)) {
      await page.getByLabel("Filter kernels").fill(filter);
      await eventually(() => kernelNames(page), names);
    }
    assert.equal(await page.getByLabel("Kernels shown").textContent(), "0 of 3 kernels");
    await page.getByText("No kernel matches").waitFor();
  }));

test("a row opens its kernel, and the table is found again as it was left", () =>
  visit(three, "#view=kernels&sort=name&filter=ar", async (page) => {
    await page.getByRole("cell", { name: "31 VGPRs" }).click();
    assert.equal(await page.locator("h1").textContent(), "narrow");
    await page.keyboard.press("2");
    await eventually(() => kernelNames(page), ["bare", "narrow"]);
    for (const key of ["k", "Enter"]) await page.keyboard.press(key);
    await region(page, "TTGIR").waitFor();
    assert.equal(await page.title(), "bare · gfx942 · irlens");
    await page.goBack();
    assert.equal((await fragment(page)).filter, "ar");
  }));

test("a long table draws only the rows in view", () => {
  const cache = newFolder();
  repeat(1000, (n) => writeEntry(cache, `k${n}`, { ttgir: ttgir(`k${n}`, []) }));
  return visit(report(cache), "#view=kernels&sort=name", async (page) => {
    assert.equal(await page.getByLabel("Kernels shown").textContent(), "1,000 kernels");
    await page.keyboard.press("End");
    await eventually(async () => (await kernelNames(page)).slice(-2), ["k998", "k999"]);
    assert.ok((await kernelRows(page)).length < 100);
  });
});

test("kernels are listed and stepped through by name", () =>
  visit(three, "#view=kernels", async (page) => {
    await eventually(() => kernelNames(page), ["bare", "narrow", "wide"]);
    await page.keyboard.press("Enter");
    for (const name of ["bare", "narrow", "wide"]) {
      await eventually(() => page.locator("h1").textContent(), name);
      await page.keyboard.press(".");
    }
  }));
