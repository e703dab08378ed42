import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, folder, open } from "./harness.js";

test("a served page follows its file, shows errors in place, and says when it is on its own", async (t) => {
  const file = join(folder, "list.hrg");
  const save = (/** @type {string} */ rule) => writeFileSync(file, `L(a,b) -> a.next=b\n${rule}\n`);
  save("L(a,b) -> a.next=x L(x,b)");
  const server = spawn(binary, ["serve", file]);
  t.after(() => server.kill());
  const address = String(await once(server.stdout, "data")).trim();
  const { page, log } = await open(address);
  const verdict = (/** @type {string} */ text) => page.locator("#verdict", { hasText: new RegExp(`^${text}$`) }).waitFor();

  await verdict("not confluent");
  await page.fill("#text", "L(");
  await page.evaluate(() => scrollTo({ top: 50 }));
  save("L(a,b) -> L(a,x) L(x)");
  await verdict("error");
  assert.match(await page.textContent("[role=alert]"), /list\.hrg:2:/);
  save("L(a,b) -> L(a,x) L(x,b)");
  await verdict("confluent");
  await page.waitForLoadState();
  assert.equal(await page.inputValue("#text"), "L(");
  assert.equal(await page.evaluate(() => scrollY), 50);
  assert.deepEqual(log.errors, []);
  assert.deepEqual([...new Set(log.requests)], [`${address}state`]);

  server.kill();
  await page.locator("#live", { hasText: "has stopped" }).waitFor();
});
