import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, newFolder, report, visit } from "./support/browser.js";
import { repeat, ROWS, rowsKernel, ttgir, writeLines } from "./support/inputs.js";
import {
  beside,
  clickLine,
  fragment,
  isCentred,
  line,
  marked,
  paneNames,
  partnerCount,
  region,
} from "./support/screen.js";

const rows = report(rowsKernel());
const panesOf = (page) => ["Python", "TTGIR", "AMDGCN"].map((name) => region(page, name));
const status = (page) => page.locator(".status-bar").innerText();

test("a report with one kernel opens on its panes, Python first, in colour", () =>
  visit(rows, "#view=code", async (page) => {
    const [python, ir, assembly] = panesOf(page);
    await eventually(() => paneNames(page), ["Python", "TTGIR", "AMDGCN"]);
    assert.equal(await line(python, 5).locator(".tok-keyword").textContent(), "def");
    assert.equal(await line(ir, ROWS.ttgir.add).locator(".tok-op").textContent(), "arith.addf");
    assert.equal(await line(assembly, ROWS.amdgcn.load).locator(".tok-memory").textContent(), "buffer_load_dword");
  }));

test("a Python line marks and centres what it became, inlined code included", () =>
  visit(rows, "#view=code", async (page) => {
    const [python, ir, assembly] = panesOf(page);
    await clickLine(python, ROWS.python.sum);
    await eventually(() => marked(ir, "exact"), [ROWS.ttgir.add, ROWS.ttgir.addAgain, ROWS.ttgir.divide]);
    await eventually(() => marked(assembly, "exact"), ROWS.amdgcn.add);
    await eventually(() => isCentred(assembly, ROWS.amdgcn.add[0]), true);
    assert.equal(await partnerCount(assembly), "1 of 3");
    assert.match(await status(page), /rows\.py:7\s+became 3 TTGIR · 3 AMDGCN/);
    assert.equal(await beside(python, ROWS.python.sum, ".count-gutter"), "3");
    assert.equal(await beside(python, ROWS.python.load, ".count-gutter"), "1");
    assert.equal(await beside(python, 4, ".count-gutter"), "");
  }));

test("next and previous step through the partners and wrap around", () =>
  visit(rows, "#view=code&line=py0:7", async (page) => {
    const [, ir, assembly] = panesOf(page);
    await assembly.getByLabel("Previous partner").click();
    await eventually(() => partnerCount(assembly), "3 of 3");
    await eventually(() => isCentred(assembly, ROWS.amdgcn.divide), true);
    await page.keyboard.press("n");
    await eventually(() => marked(assembly, "cursor"), [ROWS.amdgcn.add[0]]);
    await page.keyboard.press("N");
    await eventually(() => marked(assembly, "cursor"), [ROWS.amdgcn.divide]);
    assert.equal(await partnerCount(ir), "1 of 3");
    await clickLine(region(page, "Python"), ROWS.python.sum);
    await eventually(() => isCentred(assembly, ROWS.amdgcn.add[0]), true);
  }));

test("an IR line tells its own expression from the rest of its Python line, and shows its call stack", () =>
  visit(rows, "#view=code", async (page) => {
    const [python, ir, assembly] = panesOf(page);
    await clickLine(ir, ROWS.ttgir.divide);
    await eventually(() => marked(ir, "near"), [ROWS.ttgir.add, ROWS.ttgir.addAgain]);
    await eventually(() => marked(assembly, "exact"), [ROWS.amdgcn.divide]);

    await clickLine(ir, ROWS.ttgir.add);
    await eventually(() => marked(ir, "exact"), [ROWS.ttgir.addAgain]);
    assert.deepEqual(await marked(ir, "near"), [ROWS.ttgir.divide]);
    assert.deepEqual(await marked(python, "exact"), [ROWS.python.sum]);
    const frames = page.getByLabel("Call stack").getByRole("button");
    assert.deepEqual(await frames.allTextContents(), ["rows.py:7", "standard.py:3"]);

    await frames.last().click();
    await eventually(() => python.locator(".cm-line.exact").allTextContents(), ["    return input + input"]);
    await python.getByLabel("Python file").selectOption({ label: "rows.py" });
    await eventually(() => line(python, 1).textContent(), "import triton");
  }));

test("locations are hidden by default, and lines keep their numbers", () =>
  visit(rows, "#view=code", async (page) => {
    const [, ir, assembly] = panesOf(page);
    assert.equal(await line(ir, ROWS.ttgir.store).textContent(), "    tt.store %q, %mean : tensor<256x!tt.ptr<f32>>");
    assert.equal(await line(ir, ROWS.ttgir.unknown).textContent(), '    tt.print " loc(kept)" {hex = false}');
    assert.equal(await line(ir, ROWS.ttgir.alias).count(), 0);
    await eventually(() => beside(assembly, ROWS.amdgcn.load, ".cm-lineNumbers"), String(ROWS.amdgcn.load));
    assert.equal(await line(assembly, ROWS.amdgcn.load - 1).count(), 0);

    await page.getByRole("button", { name: "Locations" }).click();
    assert.match(await line(assembly, ROWS.amdgcn.load - 1).textContent(), /\.loc\s1 6 16/);
    await clickLine(ir, ROWS.ttgir.alias);
    await eventually(async () => /TTGIR line 12\s+has no source location/.test(await status(page)), true);
  }));

test("the URL holds the selection through back, forward and reload", () =>
  visit(rows, "#view=code", async (page) => {
    const [python, ir] = panesOf(page);
    await clickLine(python, ROWS.python.load);
    await clickLine(ir, ROWS.ttgir.store);
    await eventually(async () => (await fragment(page)).line, "ttgir:7");
    await page.goBack();
    await eventually(() => marked(python, "selected"), [ROWS.python.load]);
    await page.goForward();
    await page.reload();
    await eventually(() => marked(ir, "selected"), [ROWS.ttgir.store]);
    await eventually(() => marked(python, "exact"), [ROWS.python.store]);
  }));

test("the keyboard moves through lines and panes", () =>
  visit(rows, "#view=code&line=py0:6", async (page) => {
    const [python, ir] = panesOf(page);
    await eventually(() => marked(ir, "exact"), [ROWS.ttgir.load]);
    await page.keyboard.press("j");
    await eventually(() => marked(python, "selected"), [ROWS.python.sum]);
    for (const key of ["ArrowRight", "n", "Enter"]) await page.keyboard.press(key);
    await eventually(() => marked(ir, "selected"), [ROWS.ttgir.addAgain]);
    await page.keyboard.press("Escape");
    await eventually(() => page.locator(".cm-line:is(.selected, .exact, .near)").count(), 0);
  }));

test("search finds lines that are not drawn, and their partners follow", () =>
  visit(rows, "#view=code", async (page) => {
    const [python, , assembly] = panesOf(page);
    await clickLine(assembly, ROWS.amdgcn.load);
    await page.keyboard.press("/");
    await page.keyboard.type("_f32_e32");
    await eventually(() => assembly.getByLabel("Current match").textContent(), "1 of 3");
    await page.keyboard.press("Shift+Enter");
    await eventually(() => marked(assembly, "selected"), [ROWS.amdgcn.divide]);
    await eventually(() => marked(python, "exact"), [ROWS.python.sum]);
    assert.equal(await assembly.locator(".match.current").innerText(), "_f32_e32");
    await page.keyboard.type("(");
    await eventually(() => assembly.getByLabel("Current match").textContent(), "no match");
    await page.keyboard.press("Escape");
    await eventually(() => page.getByRole("search").count(), 0);
  }));

test("panes can be closed, opened and resized", () =>
  visit(rows, "#view=code&line=ttgir:3", async (page) => {
    const [python] = panesOf(page);
    await eventually(() => marked(python, "exact"), [ROWS.python.load]);
    const toggle = page.getByRole("group", { name: "Panes" }).getByRole("button", { name: "TTGIR" });
    await toggle.click();
    await eventually(() => paneNames(page), ["Python", "AMDGCN"]);
    await eventually(() => marked(python, "selected"), [ROWS.python.load]);

    await page.getByRole("separator").hover();
    await page.mouse.down();
    await page.mouse.move(300, 400);
    await page.mouse.up();
    await eventually(async () => Math.abs((await python.boundingBox()).width - 300) < 2, true);
    await toggle.click();
    await eventually(() => paneNames(page), ["Python", "TTGIR", "AMDGCN"]);
  }));

test("without the Python source the page says how to find it, and the stages stay linked", () =>
  visit(report(rowsKernel({ withSource: false })), "#view=code", async (page) => {
    const [python, ir, assembly] = panesOf(page);
    assert.match(await python.getByRole("status").innerText(), /rows\.py[^]*--source-root/);
    await clickLine(ir, ROWS.ttgir.add);
    await eventually(() => marked(assembly, "exact"), ROWS.amdgcn.add);
  }));

test("a 50,000-line stage draws only what is in view, down to its last line", () => {
  const body = repeat(50_000, (n) => `%c${n} = arith.constant ${n} : i32 loc("long.py":${1 + (n % 2)}:0)`);
  const file = writeLines(join(newFolder(), "long.ttgir"), ttgir("long", body));
  return visit(report(file), "#view=code&line=ttgir:40003", async (page) => {
    const ir = region(page, "TTGIR");
    assert.equal(await line(ir, 40_003).textContent(), "    %c40000 = arith.constant 40000 : i32");
    await eventually(() => partnerCount(ir), "20,001 of 25,000");
    await ir.locator(".cm-scroller").evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
    assert.equal(await line(ir, 50_003).textContent(), "    tt.return");
    assert.ok((await ir.locator("*").count()) < 3000);
  });
});
