import { once } from "node:events";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { eventually, IRLENS, newFolder, visit } from "./support/browser.js";
import { ttgir, writeEntry } from "./support/inputs.js";

test("a served page follows new compiles, and stays on the kernel that is open", async () => {
  const cache = newFolder();
  const add = (name) => writeEntry(cache, name, { ttgir: ttgir(name, []) });
  add("first");
  add("second");
  const server = spawn(IRLENS, ["serve", cache, "--watch", "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [url] = await once(createInterface(server.stdout), "line");
    await visit(new URL(url), "#view=kernels", async (page) => {
      await page.getByRole("link", { name: "first", exact: true }).click();
      await eventually(() => page.locator("h1").textContent(), "first");
      const before = page.url();
      for (const name of ["a", "b", "c", "d", "e", "f"]) add(name);
      await eventually(() => page.url() !== before, true);
      await eventually(() => page.locator("h1").textContent(), "first");
      await page.getByRole("link", { name: "Kernels", exact: true }).click();
      await eventually(() => page.getByLabel("Kernels shown").textContent(), "8 kernels");
    });
  } finally {
    server.kill();
  }
});
