import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, newFolder, report, visit } from "./support/browser.js";
import { amdgcn, repeat, ROWS, rowsKernel, ttgir, writeEntry, writeLines } from "./support/inputs.js";
import { figuresOf, marked, region, rowsOf } from "./support/screen.js";

const bufferRows = (page) => rowsOf(page.getByRole("table", { name: "Buffer and global accesses" }));

/** No two figures are equal, so no two labels can trade places unnoticed. */
function distinctFigures() {
  const ops = [
    ...repeat(1, (n) => `%a${n} = amdg.buffer_load %p[%i] : tensor<256xf32>`),
    ...repeat(2, (n) => `%b${n} = tt.load %q : tensor<256x!tt.ptr<f32>>`),
    ...repeat(3, () => "amdg.buffer_store %v, %p[%i] : tensor<256xf32>"),
    ...repeat(4, () => "tt.store %q, %v : tensor<256x!tt.ptr<f32>>"),
    ...repeat(5, (n) => `%c${n} = amdg.buffer_atomic_rmw fadd, acq_rel, gpu, %v, %p[%i] : tensor<256xf32>`),
    ...repeat(
      6,
      (n) =>
        `%d${n} = tt.atomic_rmw fadd, acq_rel, gpu, %q, %v : (tensor<256x!tt.ptr<f32>>, tensor<256xf32>) -> tensor<256xf32>`,
    ),
  ];
  const instructions = [
    ...repeat(7, () => "buffer_load_dwordx4 v[0:3], v0, s[0:3], 0 offen"),
    ...repeat(8, () => "global_load_dword v1, v[2:3], off"),
    ...repeat(9, () => "buffer_store_dwordx2 v[0:1], v0, s[0:3], 0 offen"),
    ...repeat(10, () => "global_store_short v[2:3], v1, off"),
    ...repeat(11, () => "buffer_atomic_add_f32 v1, v0, s[0:3], 0 offen"),
    ...repeat(12, () => "global_atomic_add_f32 v[2:3], v1, off"),
  ];
  const registers = {
    vgpr_count: 13,
    agpr_count: 14,
    sgpr_count: 15,
    vgpr_spill_count: 16,
    sgpr_spill_count: 17,
    private_segment_fixed_size: 18,
  };
  const stages = { ttgir: ttgir("mixed", ops), amdgcn: amdgcn("mixed", "mixed.py", instructions, registers) };
  return writeEntry(newFolder(), "mixed", stages, { shared: 19, num_warps: 8, num_stages: 3 });
}

test("every label is tied to its own value", () =>
  visit(report(distinctFigures()), "#view=analysis", async (page) => {
    const headings = [
      "Buffer loads",
      "Global loads",
      "Buffer stores",
      "Global stores",
      "Buffer atomics",
      "Global atomics",
    ];
    const row = (Stage, counts) => ({
      Stage,
      ...Object.fromEntries(headings.map((heading, i) => [heading, `${counts[i]}`])),
      Verdict: "some",
    });
    assert.deepEqual(await bufferRows(page), [row("TTGIR", [1, 2, 3, 4, 5, 6]), row("AMDGCN", [7, 8, 9, 10, 11, 12])]);
    assert.deepEqual(await figuresOf(region(page, "Resources")), {
      VGPRs: "13",
      AGPRs: "14",
      SGPRs: "15",
      "VGPR spills": "16",
      "SGPR spills": "17",
      Scratch: "18 B",
      Shared: "19 B",
    });
    const { Warps, Stages, CTAs, Launches } = await figuresOf(region(page, "Configuration"));
    assert.deepEqual([Warps, Stages, CTAs, Launches], ["8", "3", "1", "n/a"]);
    assert.deepEqual(await region(page, "Access widths").getByRole("row").allTextContents(), [
      "Loads7 × 128 bits8 × 32 bits",
      "Stores9 × 64 bits10 × 16 bits",
      "Atomics23 × 32 bits",
      "Async copiesnone",
    ]);
    const classes = region(page, "AMDGCN instructions");
    assert.equal(
      await classes.getByRole("row", { name: "buffer_load_dwordx4" }).getByRole("cell").first().innerText(),
      "7",
    );
  }));

test("what a lone TTGIR file cannot tell reads n/a, never 0", () => {
  const file = writeLines(
    join(newFolder(), "lone.ttgir"),
    ttgir("lone", ["%x = tt.load %q : tensor<256x!tt.ptr<f32>>"]),
  );
  return visit(report(file), "#view=analysis", async (page) => {
    const [ir, { Stage, ...assembly }] = await bufferRows(page);
    assert.deepEqual([ir["Buffer loads"], ir["Global loads"], ir.Verdict, Stage], ["0", "1", "none", "AMDGCN"]);
    const missing = [
      ...Object.values(assembly),
      ...Object.values(await figuresOf(region(page, "Resources"))),
      ...(await region(page, "Access widths").getByRole("cell").allTextContents()),
    ];
    assert.deepEqual(new Set(missing), new Set(["n/a"]));
    assert.doesNotMatch(await page.locator("#app").innerText(), /NaN|undefined|null/);
  });
});

test("a line that stayed global links into the panes", () =>
  visit(report(rowsKernel()), "#view=analysis", async (page) => {
    const stayed = page.getByRole("table", { name: "Stayed global" });
    await eventually(() => stayed.getByRole("cell").allTextContents(), ["rows.py:8", "1 store", "tl.store(q, mean)"]);
    await stayed.getByRole("link", { name: "rows.py:8" }).click();
    await eventually(() => marked(region(page, "Python"), "selected"), [ROWS.python.store]);
    await eventually(() => marked(region(page, "TTGIR"), "exact"), [ROWS.ttgir.store]);
    await page.goBack();
    await stayed.getByRole("link", { name: "1 store" }).click();
    await eventually(() => marked(region(page, "Python"), "exact"), [ROWS.python.store]);
  }));
