import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { addressOf, button, drop, fact, region, saved, settled, suite } from "./harness.js";

const FRIENDS = "source,target\nAda,Bo\nBo,Cy\nCy,Ada\nCy,Di\n";
const YEARS = "a b 1999\nb c 2004\nc a 2001\nc d 2010\n";
const KEY = "a-key-for-the-browser-tests";

suite("the first minute", { flags: ["--demo"] }, (test) => {
  test("from the demo to the results of a dropped file", "/", async ({ page }) => {
    await settled(page);
    assert.deepEqual(addressOf(page), { graph: "demo", view: "galaxy", job: "1" });

    await drop(page, "#galaxy", "my friends.csv", FRIENDS);
    await button(page, "Add the graph").click();
    await page.getByText("4 vertices, 4 edges", { exact: true }).waitFor();
    const reading = region(page, "How it was read");
    assert.equal(await fact(reading, "Separator"), "comma");
    assert.match(await reading.locator("code").textContent(), /^curl -T 'my friends.csv' http.*graphs\/my-friends$/);

    await drop(page, ".drop", "teams.csv", "id,team\nAda,red\nBo,red\nCy,blue\nZed,blue\n");
    await page.getByText("Matched 3 vertices; 1 row named no vertex").waitFor();

    const form = page.getByRole("form", { name: "Compute the galaxy" });
    assert.equal(await form.locator("[name=dimensions]").inputValue(), "64");
    await form.locator("[name=dimensions]").fill("3");
    assert.match(await form.locator(".curl code").textContent(), /"params":{"dimensions":3}/);
    await button(form, "Compute the galaxy").click();

    const job = page.locator(".jobs > li");
    const file = await saved(page, button(job, "Download"));
    assert.equal(file.name, "my-friends-job3-embedding.csv");
    assert.match(file.text, /^id,v0,v1,v2\r?\nAda,/);
    for (const result of await job.locator("option").evaluateAll((all) => all.map((option) => option.value))) {
      await job.getByLabel("Result").selectOption(result);
      assert.ok((await saved(page, button(job, "Download"))).text.length > 0, result);
    }

    await job.getByRole("link", { name: "Explore" }).click();
    await settled(page);
    await page.getByLabel("Colour by").selectOption("team");
    await page.getByRole("group", { name: "Legend" }).getByText("blue").waitFor();
  });

  test(
    "an ambiguous file is settled in place, and roles ask for its direction",
    "/#view=add",
    async ({ page, daemon }) => {
      await page.locator("[type=file]").setInputFiles({ name: "years.txt", mimeType: "", buffer: Buffer.from(YEARS) });
      assert.match(await page.getByRole("alert").textContent(), /looks like times or years/);
      await page.getByRole("button", { name: "weight=none" }).click();
      await button(page, "Add the graph").click();
      await region(page, "How it was read").getByText("years?weight=none").waitFor();
      assert.equal((await daemon.get("graphs/years")).weighted, false);

      await page.getByRole("link", { name: "Roles" }).click();
      const form = page.locator(".narrow form");
      await form.locator("[name=directed]:invalid").selectOption("true");
      await button(form, "Copy").click();
      await button(form, "Copied").waitFor();
      const line = await page.evaluate(() => navigator.clipboard.readText());
      assert.equal(JSON.parse(execSync(`${line} -s --noproxy '*'`)).params.directed, true);
      await button(form, "Find the roles").click();
      await page.getByRole("heading", { name: /roles? in years/i }).waitFor();
    },
    { refusals: [422] },
  );

  test("a long job shows its progress and can be cancelled", "/docs", async ({ page, daemon }) => {
    await daemon.call("POST", "graphs/long/generate", { model: "hierarchical", vertices: 40_000, degree: 4 });
    await page.goto(`${daemon.url}/#graph=long&view=data`);
    const form = page.getByRole("form", { name: "Compute the galaxy" });
    await form.getByText("More parameters").click();
    await form.locator("[name=dimensions]").fill("1024");
    await form.locator("[name=leaf_size]").fill("250");
    await form.locator("[name=solver]").selectOption("adam");
    await button(form, "Compute the galaxy").click();
    await page.waitForFunction(() => document.querySelector(".jobs progress")?.value > 0);
    await button(page, "Cancel").click();
    await page.getByRole("status").getByText("cancelled").waitFor();
    assert.equal((await daemon.get("jobs?graph=long")).items[0].status, "cancelled");
  });

  test("the reference lists every route", "/docs#post-v1-jobs", async ({ page, daemon }) => {
    await page.locator("#post-v1-jobs").getByRole("link", { name: "JobRequest" }).click();
    await page.locator("#JobRequest:target").waitFor();
    assert.match(await page.locator("#GneParams").textContent(), /dimensions.*Default: 64/);
    const listed = await page.locator("article h3 code").allTextContents();
    const { paths } = await daemon.get("openapi.json");
    const own = Object.keys(paths).filter((path) => !paths[path].get?.["x-form-of"] && !path.includes("{type}"));
    assert.deepEqual(new Set(listed), new Set(own));
  });
});

suite("a daemon with a key", { key: KEY }, (test) => {
  test(
    "asks for it, and keeps it out of addresses",
    "/",
    async ({ page, requests }) => {
      for (const [reason, key] of [
        ["This daemon needs a key", "wrong"],
        ["That key was not accepted", KEY],
      ]) {
        await page.getByRole("dialog", { name: reason }).getByLabel("API key").fill(key);
        await page.keyboard.press("Enter");
      }
      await page.getByText("Drop a graph file here").waitFor();
      await drop(page, ".drop", "friends.csv", FRIENDS);
      await button(page, "Add the graph").click();
      await button(page, "Compute the galaxy").click();
      assert.match((await saved(page, button(page.locator(".jobs"), "Download"))).text, /^id,/);
      await page.reload();
      await page.locator(".jobs").getByText("Bearer $ORRERY_API_KEY").waitFor();
      assert.ok(![...requests, page.url(), await page.content()].some((text) => text.includes(KEY)));
    },
    { refusals: [401, 401] },
  );
});

suite("the address", {}, (test) => {
  test("is followed if it changes while a page is being built", "/docs", async ({ page, daemon }) => {
    await daemon.call("PUT", "graphs/next", "a b\n");
    await page.addInitScript(() => {
      // The shell makes this call between building a page and showing it.
      const { throwIfAborted } = AbortSignal.prototype;
      AbortSignal.prototype.throwIfAborted = () => {
        AbortSignal.prototype.throwIfAborted = throwIfAborted;
        location.hash = "#graph=next&view=data";
      };
    });
    await page.goto(`${daemon.url}/#view=add`);
    await page.getByRole("form", { name: "Compute the galaxy" }).waitFor();
  });
});
