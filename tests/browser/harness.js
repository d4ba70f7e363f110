// A daemon of the test's own on loopback, and a headless Chromium or Firefox that fails the test on any console error.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, it } from "node:test";
import playwright from "playwright-core";

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);
const STAY_OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];
// With no name resolved, whatever else Firefox would fetch stays unfetched.
const FIREFOX_OFFLINE = {
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
  "app.normandy.enabled": false,
  "dom.push.connection.enabled": false,
};

export async function startDaemon(flags = [], key = undefined) {
  const data = await mkdtemp(join(tmpdir(), "orrery-browser-"));
  const program = process.env.ORRERY_PROGRAM ?? "build/orrery";
  const words = ["serve", "--listen", "127.0.0.1:0", "--data", data, ...flags, ...(key ? ["--api-key", key] : [])];
  const child = spawn(program, words, { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  assert.match(String(line), /^listening on /);
  const url = line.split(" ").at(-1);

  async function call(method, path, body) {
    const headers = key ? { Authorization: `Bearer ${key}` } : {};
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(`${url}/v1/${path}`, { method, headers, body: text });
    const reply = response.status === 204 ? undefined : await response.json();
    assert.ok(response.ok, reply?.detail);
    return reply;
  }

  async function run(graph, type, params = {}) {
    const job = await call("POST", "jobs?wait=600", { graph, type, params });
    assert.equal(job.status, "succeeded");
    return job;
  }

  async function stop() {
    child.kill();
    const [status] = await exited;
    await rm(data, { recursive: true });
    assert.equal(status, 0);
  }

  return { url, call, run, stop, get: (path) => call("GET", path) };
}

export function startBrowser() {
  if (process.env.FIREFOX) {
    // It drives a stock Firefox over WebDriver BiDi. The releases in which it has a public name need Node 20.
    const firefoxUserPrefs = { ...FIREFOX_OFFLINE, "ui.prefersReducedMotion": 1 };
    return playwright._bidiFirefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX,
      firefoxUserPrefs,
    });
  }
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return playwright.chromium.launch({ executablePath, args: ["--disable-gpu", ...STAY_OFFLINE] });
}

// Over BiDi, the driver's `goto` never returns from a change of the fragment alone.
function followFragments(page) {
  const goto = page.goto.bind(page);
  const isFragment = (url) => url.startsWith(`${page.url().split("#")[0]}#`);
  page.goto = (url) => (isFragment(url) ? page.evaluate((href) => location.assign(href), url) : goto(url));
}

// Chromium alone logs each refused request as an error, so `refusals` lists the statuses that the steps mean to provoke.
export async function visit(browser, url, steps, { refusals = [], ...options } = {}) {
  const permissions = process.env.FIREFOX ? [] : ["clipboard-read", "clipboard-write"];
  const viewport = { width: 1360, height: 850 };
  const context = await browser.newContext({ viewport, permissions, reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const errors = [];
  const requests = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("request", (request) => requests.push(request.url()));
  try {
    await page.goto(url);
    if (process.env.FIREFOX) {
      followFragments(page);
    }
    await steps(page, requests);
    assert.deepEqual(await page.locator(".toast").allTextContents(), []);
  } catch (error) {
    error.message += errors.map((text) => `\nconsole: ${text}`).join("");
    throw error;
  } finally {
    await context.close();
  }
  const statuses = errors.map((text) => Number(/^Failed to load resource: .* status of (\d+)/.exec(text)?.[1]) || text);
  assert.deepEqual(statuses, process.env.FIREFOX ? [] : refusals);
  const strangers = requests.filter((request) => new URL(request).origin !== new URL(url).origin);
  assert.deepEqual(strangers, []);
}

// Waits until the galaxy has fetched and drawn all that is in view.
export const settled = (page) => page.locator('#galaxy[aria-busy="false"]').waitFor();

// One daemon and one browser for a file's tests, since Node 18 runs no hooks at the top level of a file.
export function suite(name, { flags, key, prepare }, define) {
  describe(name, () => {
    const shared = {};
    before(async () => {
      shared.daemon = await startDaemon(flags, key);
      shared.browser = await startBrowser();
      await prepare?.(shared.daemon);
    });
    after(() => Promise.all([shared.browser?.close(), shared.daemon?.stop()]));
    define((title, path, steps, options) =>
      it(title, () => {
        const { daemon, browser } = shared;
        return visit(browser, daemon.url + path, (page, requests) => steps({ page, requests, daemon }), options);
      }));
  });
}

export async function drop(page, target, ...namesAndTexts) {
  const dataTransfer = await page.evaluateHandle((parts) => {
    const transfer = new DataTransfer();
    for (let i = 0; i < parts.length; i += 2) {
      transfer.items.add(new File([parts[i + 1]], parts[i]));
    }
    return transfer;
  }, namesAndTexts);
  await page.dispatchEvent(target, "drop", { dataTransfer });
}

// Makes the next request whose address has this text fail with a 503.
export const failOnce = (page, text) =>
  page.route(
    (url) => url.href.includes(text),
    (route) => route.fulfill({ status: 503, json: { code: "stopping", detail: "the daemon is busy" } }),
    { times: 1 },
  );

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };

// The driver cannot touch over BiDi.
export const tap = (target) => (process.env.FIREFOX ? target.click() : target.tap());

export const fact = (scope, name) => scope.locator(`dt:text-is("${name}") + dd`).textContent();
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const region = (page, name) => page.getByRole("region", { name });
export const addressOf = (page) => Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));

// Waits until the breadcrumbs are this many levels below the whole graph.
export async function atLevel(page, level) {
  await page.locator(`.crumbs li:nth-child(${level + 1}):last-child`).waitFor();
  await settled(page);
}

export async function search(page, text) {
  await page.keyboard.press("/");
  await page.keyboard.insertText(text);
  await page.getByRole("listbox").getByRole("option").first().waitFor();
  await page.keyboard.press("Enter");
}

// The driver sees no downloads over BiDi, so this takes the file where the page hands it to the browser.
async function offered(page, trigger) {
  await page.evaluate(() => {
    window.offer = new Promise((resolve) => {
      URL.createObjectURL = (blob) => {
        HTMLAnchorElement.prototype.click = async function () {
          resolve({ name: this.download, text: await blob.text() });
        };
      };
    });
  });
  await trigger.click();
  return page.evaluate(() => window.offer);
}

export async function saved(page, trigger) {
  if (process.env.FIREFOX) {
    return offered(page, trigger);
  }
  // Chromium silently drops a page's downloads after the tenth in one second.
  await page.waitForTimeout(125);
  const [download] = await Promise.all([page.waitForEvent("download"), trigger.click()]);
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
}
