// docs/examples/roles.html, served from an origin of its own.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { test } from "node:test";
import { startBrowser, startDaemon } from "./harness.js";

const TYPES = { "/roles.html": "text/html", "/roles.js": "text/javascript" };

test("the browser example lists the roles of a file", async (t) => {
  const site = createServer(async ({ url }, response) => {
    response.writeHead(TYPES[url] ? 200 : 404, { "Content-Type": TYPES[url] ?? "text/plain" });
    response.end(TYPES[url] && (await readFile(`docs/examples${url}`)));
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  const origin = `http://127.0.0.1:${site.address().port}`;
  const daemon = await startDaemon(["--allow-origin", origin], "secret");
  t.after(daemon.stop);
  const browser = await startBrowser();
  t.after(() => browser.close());

  const page = await browser.newPage();
  await page.goto(`${origin}/roles.html`);
  await page.getByLabel("Server").fill(daemon.url);
  await page.getByLabel("Graph").setInputFiles("docs/examples/friends.csv");
  await page.getByRole("button", { name: "Find roles" }).click();
  await page.getByText("needs a key").waitFor();

  await page.getByLabel("Key").fill("secret");
  await page.getByRole("button", { name: "Find roles" }).click();
  await page.getByRole("listitem").first().waitFor();
  assert.equal(await page.locator("output").textContent(), "succeeded");
  const shown = (await page.getByRole("listitem").allTextContents()).flatMap((row, role) =>
    row.split(", ").map((id) => `${id} ${role}`),
  );
  const { items } = await daemon.get("jobs/1/roles");
  assert.deepEqual(shown.sort(), items.map(({ id, role }) => `${id} ${role}`).sort());
});
