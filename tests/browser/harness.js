// Chromium, the grafold binary and a scratch folder.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const binary = resolve(process.env.CARGO_TARGET_DIR ?? "target", "debug/grafold");
export const folder = mkdtempSync(join(tmpdir(), "grafold-"));

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** One of Attestor's grammars.
 * @param {string} name */
export const data = (name) => resolve(process.env.GRAFOLD_SHARED ?? "../shared", "data/attestor", name);

/** A page, with the errors that it logs and the requests that it makes after its own.
 * @param {string} url
 * @param {import("playwright-core").BrowserContextOptions} [options] */
export const open = async (url, options) => {
  const page = await browser.newPage(options);
  /** @type {{ errors: string[], requests: string[] }} */
  const log = { errors: [], requests: [] };
  page.on("console", (message) => log.errors.push(message.text()));
  page.on("pageerror", (error) => log.errors.push(error.message));
  page.on("request", (request) => request.url() === url || log.requests.push(request.url()));
  await page.goto(url);
  return { page, log };
};

/** Opens the report of a grammar, and also gives the JSON of its check.
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions} [options] */
export const openReport = async (file, options) => {
  const path = join(folder, "report.html");
  const run = spawnSync(binary, ["check", file, "--json", "--report", path], { encoding: "utf8" });
  return { ...(await open(pathToFileURL(path).href, options)), result: JSON.parse(run.stdout) };
};
