import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, folder, open } from "./harness.js";

/** @param {import("node:test").TestContext} t
 * @param {string} file */
const simulate = async (t, file) => {
  const server = spawn(binary, ["serve", file]);
  t.after(() => server.kill());
  const { page, log } = await open(String(await once(server.stdout, "data")).trim());
  const shows = (/** @type {string} */ selector, /** @type {string | RegExp} */ hasText) => page.locator(selector, { hasText }).waitFor();
  await shows("#counts", "state");
  return { page, log, shows, matches: page.locator("#matches ul button") };
};

test("a GROOVE grammar can be stepped through, explored and edited", async (t) => {
  const grammar = join(folder, "philosophers.gps");
  cpSync("examples/philosophers.gps", grammar, { recursive: true });
  const { page, log, shows, matches } = await simulate(t, grammar);

  assert.equal(await matches.count(), 3);
  await matches.filter({ hasText: "ann" }).hover();
  assert.equal(await page.textContent("#rule-name"), "take-left");
  assert.equal(await page.locator("#graph .lit rect").count(), 2);
  assert.deepEqual(await page.locator("#graph .lit text").allTextContents(), ["ann", ":Philosopher", "flag:thinks", "n1", ":Fork", "left"]);
  const colours = await page.locator("#rule text").evaluateAll((texts) => texts.map((text) => getComputedStyle(text).fill));
  assert.equal(new Set(colours).size, 4);

  await matches.filter({ hasText: "ann" }).click();
  await shows("#taken li", "take-left(ann");
  await shows("#graph text", "holds");
  await matches.filter({ hasText: "bob" }).click();
  await shows("#taken li", "take-left(bob");
  await page.click("#back");
  await shows("#state", "State 1");
  assert.equal(await page.locator("#taken li").count(), 1);

  await page.click("#explore button");
  await shows("#counts", "6 states, 11 transitions, 1 final, complete");
  await page.click("#system g:has(.fs)");
  await shows("#state", ": final");
  assert.equal(await matches.count(), 0);
  await page.click("#back");
  await shows("#state", "State 1");

  const rule = join(grammar, "take-right.gpr");
  writeFileSync(rule, readFileSync(rule, "utf8").replace("del:flag", "delete:flag"));
  await shows("[role=alert]", /take-right\.gpr:\d+:\d+: .*`delete` is no prefix/);
  rmSync(rule);
  await shows("#taken li", "take-left(ann");
  assert.equal(await page.locator("#rules figure").count(), 2);
  assert.deepEqual(log.errors, []);
});

test("an infinite system grows as far as asked, and has its report", async (t) => {
  const file = join(folder, "grow.gts");
  writeFileSync(file, "start A(a)\nrule left: A(x) => L(x,y) A(y)\nrule right: A(x) => R(x,y) A(y)\n");
  const { page, log, shows } = await simulate(t, file);
  await page.fill("#more", "400");
  await page.click("#explore button");
  await shows("#counts", /^403 states.* open; the nearest 150 are drawn/);
  await page.fill("#number", "402");
  await page.click("#jump button");
  await shows("#state", "State 402");
  await shows("#counts", "405 states");

  await page.click("header a");
  await shows("#verdict", /confluent|unknown/);
  assert.deepEqual(log.errors, []);
});

test("after a save the same steps are taken, not those in the same places", async (t) => {
  const file = join(folder, "edit.gts");
  const start = "start A(a) A(b) M(b)\n";
  writeFileSync(file, `${start}rule r: A(x) => B(x)\n`);
  const { page, shows } = await simulate(t, file);
  await page.locator("#matches ul button").filter({ hasText: "a →" }).click();
  await shows("#taken li", "r(a)");
  writeFileSync(file, `${start}rule q: M(x) => N(x)\nrule r: A(x) => B(x)\n`);
  await shows("#matches .name", "q");
  await shows("#taken li", "r(a)");
  writeFileSync(file, `${start}rule q: M(x) => N(x)\n`);
  await shows("#problem", "r(a) is no longer on offer");
});
