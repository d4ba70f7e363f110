import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addressOf, button, drop, region, saved, search, suite } from "./harness.js";

const ADD = "/#view=add";
const TRIANGLE = "source,target\na,b\nb,c\nc,a\n";
const FLIGHTS = "from,to,km,seats\nOslo,Rome,2000,180\nRome,Riga,1900,90\nOslo,Rome,2000,20\n";
const KEYS = { full: "the-full-key-of-this-test", read: "the-read-key-of-this-test" };

const alert = (page, text) => page.getByRole("alert").getByText(text).waitFor();
const trial = (page, text) => page.getByRole("heading", { name: `Would have ${text}` }).waitFor();
const names = async (daemon) => (await daemon.get("graphs")).items.map(({ name }) => name);
const pressed = (page) => page.locator('[aria-pressed="true"]').evaluateAll((all) => all.map((one) => one.ariaLabel));

async function store(page, action = "Add the graph") {
  await button(page, action).click();
  await region(page, "How it was read").waitFor();
}

function previewTests(test) {
  test(
    "the first rows show the columns, and a click changes them",
    ADD,
    async ({ page, daemon }) => {
      await page.locator("[name=name]").fill("mine");
      await page.locator("[name=directed]").selectOption("true");
      await drop(page, "h1", "flights.csv", FLIGHTS);
      await button(page, "column 4 as the weight").click();
      await trial(page, "3 vertices, 2 edges");
      await page.getByText("1 repeated row merged").waitFor();
      await button(page, "from as the target").press("Enter");
      await page.locator('#target-0[aria-pressed="true"]:focus').waitFor();
      assert.deepEqual(await pressed(page), ["from as the target", "to as the source", "seats as the weight"]);
      assert.ok(!(await names(daemon)).includes("mine"));
      await store(page);
      assert.equal((await daemon.get("graphs/mine")).directed, true);
      assert.deepEqual((await daemon.get("graphs/mine/edges")).items.at(-1), {
        source: "Rome",
        target: "Oslo",
        weight: 200,
      });
    },
    { refusals: [422] },
  );

  test("a file extends or replaces a graph, whose old job shows its own version", "/docs", async ({ page, daemon }) => {
    await daemon.call("PUT", "graphs/films", "user,movie\nann,up\nbob,up\n");
    const job = await daemon.run("films", "gne");
    await page.goto(`${daemon.url}/#graph=films&view=data`);
    await page.getByText("Two-mode: 2 on side a (user) and 1 on side b (movie).").waitFor();
    await page.getByRole("link", { name: "Add edges" }).click();
    await page.getByLabel("The graph to change").waitFor();
    await drop(page, ".drop", "more.csv", "user,movie\ncy,up\n");
    await trial(page, "4 vertices (+1), 3 edges (+1)");
    await store(page, "Add the edges");
    await region(page, "How it was read").getByText("-X POST -T more.csv").waitFor();

    await page.getByRole("link", { name: "Replace" }).click();
    await page.getByLabel("The graph to change").waitFor();
    await drop(page, ".drop", "other.csv", "user,movie\ndi,jaws\n");
    await trial(page, "2 vertices (−2), 1 edge (−2)");
    await store(page, "Replace the graph");
    await page.getByText("on version 1").waitFor();
    await page.getByRole("link", { name: "Explore" }).click();
    await page.getByText(`Job ${job.id} shows version 1 of films, which is now at version 3.`).waitFor();
    await page.locator(".search").waitFor();
    await search(page, "ann");
    await region(page, "Neighbours · 1").getByRole("link", { name: "up" }).waitFor();
  });

  test("a graph is named after its file, or a name is asked for", ADD, async ({ page, daemon }) => {
    const name = page.locator("[name=name]");
    for (const [file, expected] of [
      ["Réseau été.csv", "Reseau-ete"],
      ["web.2024.v2.csv", "web.2024.v2"],
      ["web.2025.tsv.GZ", "web.2025"],
    ]) {
      await drop(page, ".drop", file, TRIANGLE);
      await page.getByPlaceholder(expected, { exact: true }).waitFor();
    }
    await drop(page, ".drop", "网络.csv", TRIANGLE);
    await page.getByPlaceholder("type one").waitFor();
    await button(page, "Add the graph").click();
    await page.locator("[name=name]:invalid:focus").waitFor();
    await name.fill("wangluo");
    await store(page);
    assert.ok((await names(daemon)).includes("wangluo"));
  });
}

function refusalTests(test) {
  test(
    "an answer holds for one file, and a mistake is not offered as one",
    ADD,
    async ({ page }) => {
      await drop(page, ".drop", "a.csv", TRIANGLE, "b.csv", TRIANGLE);
      await alert(page, "One file at a time");
      await drop(page, ".drop", "bad.csv", "source,target,weight\na,b,1\nb,c,x\nc\n");
      await button(page, "weight=none").click();
      await alert(page, "Line 4");
      await drop(page, ".drop", "good.csv", "source,target,weight\na,b,1\nb,c,2\n");
      await page.locator(".trial").getByText("· weighted").waitFor();

      for (const [option, value] of [
        ["delimiter", "tabs"],
        ["weight", "flow rate"],
        ["encoding", "utf9"],
      ]) {
        const input = page.locator(`[name=${option}]`);
        await page.locator("details").evaluate((fold) => (fold.open = true));
        await input.fill(value);
        await input.blur();
        await alert(page, `${option}=${value}`);
        assert.deepEqual(await page.locator(".choices button").allTextContents(), ["Send again"]);
        await input.fill("");
        await input.blur();
        await trial(page, "3 vertices");
      }
    },
    { refusals: [422, 422, 422, 422, 422] },
  );

  test(
    "a file that has changed on disk is not blamed on the daemon",
    ADD,
    async ({ page }) => {
      const folder = await mkdtemp(join(tmpdir(), "orrery-file-"));
      const path = join(folder, "weights.csv");
      await writeFile(path, "source,target,weight\na,b,1\nb,c,x\n");
      await utimes(path, 0, 1_000_000);
      await page.locator("[type=file]").setInputFiles(path);
      await alert(page, "Line 3");
      await writeFile(path, "source,target,weight\na,b,1\nb,c,25\n");
      await button(page, "Send again").click();
      await alert(page, "The file has changed; choose it again");
      await rm(folder, { recursive: true });
    },
    { refusals: [422, "Failed to load resource: net::ERR_UPLOAD_FILE_CHANGED"] },
  );

  test("Cancel is offered only while it can keep its word", ADD, async ({ page, daemon }) => {
    // Resolves to the request that `action` causes, which waits until it is let go.
    const hold = async (action) => {
      let caught;
      const request = new Promise((resolve) => (caught = resolve));
      await page.route("**/v1/graphs/late*", (route) => caught(route), { times: 1 });
      await action();
      return request;
    };
    const reading = await hold(() => drop(page, ".drop", "late.csv", TRIANGLE));
    assert.match(reading.request().url(), /dry_run=true/);
    await button(page, "Cancel").click();
    await page.getByRole("progressbar").waitFor({ state: "detached" });

    await drop(page, ".drop", "late.csv", TRIANGLE);
    await trial(page, "3 vertices");
    const storing = await hold(() => button(page, "Add the graph").click());
    await page.getByText("this cannot be cancelled").waitFor();
    assert.equal(await button(page, "Cancel").count(), 0);
    await page.goto(`${daemon.url}/#graph=triangle&view=data`);
    await region(page, "Attributes").waitFor();
    await storing.continue();
    await page.getByRole("link", { name: "late.csv was stored in late." }).click();
    await page.getByRole("heading", { name: "late" }).waitFor();
  });
}

function attributeTests(test) {
  test(
    "a table of attributes is merged, and a drop beside its card is a question",
    "/#graph=triangle&view=data",
    async ({ page, daemon }) => {
      const taxa = async () =>
        (await daemon.get("graphs/triangle/vertices")).items.map(({ attributes }) => attributes.taxon);
      const card = '[aria-label="Attributes"] h2';
      await drop(page, card, "wrong.csv", "id,taxon\nx,bird\n");
      await page.getByRole("alert").waitFor();
      assert.deepEqual(await taxa(), ["fish", "fish", "crab"]);

      await drop(page, "h1", "one.csv", "id,taxon\na,bird\n");
      await button(page.getByRole("dialog", { name: "What is in one.csv?" }), "Attributes of triangle").click();
      await page.getByText("-X PATCH -T one.csv").waitFor();
      assert.deepEqual(await taxa(), ["bird", "fish", "crab"]);

      await page.getByLabel("Replace whole columns").check();
      await drop(page, card, "two.csv", "id,taxon\na,eel\nb,eel\n");
      await page.getByText("Matched 2 vertices").waitFor();
      assert.deepEqual(await taxa(), ["eel", "eel", null]);

      await drop(page, "h1", "new.csv", TRIANGLE);
      await button(page, "A graph, or edges").click();
      await trial(page, "3 vertices");
    },
    { refusals: [422] },
  );
}

function jobTests(test) {
  test(
    "the forms follow the API's description, and a card tells its job from others",
    "/docs",
    async ({ page, daemon }) => {
      const description = await daemon.get("openapi.json");
      const { schemas } = description.components;
      schemas.JobRequest.discriminator.mapping.census = "#/components/schemas/CensusRequest";
      schemas.CensusParams = { properties: { of: { type: "string", "x-names": "attribute" } }, required: ["of"] };
      await page.route("**/openapi.json", (route) => route.fulfill({ json: description }));
      await page.goto(`${daemon.url}/#graph=triangle&view=data`);
      const census = page.getByRole("form", { name: "Run a census job" });
      await census.locator("[name=of]:invalid").selectOption("taxon");
      await census.getByText('"type":"census","params":{"of":"taxon"}').waitFor();

      const galaxy = page.getByRole("form", { name: "Compute the galaxy" });
      await galaxy.getByLabel("hierarchy", { exact: true }).selectOption("taxon");
      await galaxy.getByLabel("hierarchy", { exact: true }).selectOption("sea, or lake");
      await button(galaxy, "Remove taxon").click();
      await galaxy.getByLabel("hierarchy", { exact: true }).selectOption("taxon");
      await galaxy.getByText("More parameters").click();
      await galaxy.locator("[name=align_to]").selectOption("latest");
      await galaxy.getByText('{"hierarchy":["sea, or lake","taxon"],"align_to":"latest"}').waitFor();

      const roles = page.getByRole("form", { name: "Find the roles" });
      await roles.locator("[name=roles]").fill("2");
      await button(roles, "Find the roles").dblclick({ delay: 30 });
      const card = page.locator(".jobs > li");
      const file = await saved(page, button(card, "Download"));
      const { items } = await daemon.get("jobs?graph=triangle");
      assert.equal(items.length, 1);
      assert.equal(file.name, `triangle-job${items[0].id}-roles.csv`);
      assert.deepEqual(await card.locator(".chip").allTextContents(), ["roles=2"]);

      await daemon.call("DELETE", `jobs/${items[0].id}`);
      const next = await daemon.run("triangle", "gne");
      page.once("dialog", (dialog) => dialog.accept());
      await button(card, "Delete").click();
      await card.getByText(`Galaxy, job ${next.id}`).waitFor();
      assert.equal(await card.count(), 1);
      await daemon.call("DELETE", `jobs/${next.id}`);
      await page.evaluate(() => dispatchEvent(new Event("focus")));
      await card.waitFor({ state: "detached" });
    },
    { refusals: [404] },
  );

  test("open jobs hold no connections, so more tabs work", "/docs", async ({ page, daemon, requests }) => {
    await daemon.call("PUT", "graphs/busy", TRIANGLE);
    const { id, ...done } = await daemon.run("busy", "gne");
    const jobs = [1, 2, 3].map((step) => ({ ...done, id: id + step, status: "queued", links: {} }));
    await page.route(/\/v1\/jobs/, (route) => {
      const [, wanted, verb] = /jobs(?:\/(\d+)(\/cancel)?)?/.exec(route.request().url());
      const job = jobs.find((one) => String(one.id) === wanted);
      return route.fulfill({ json: job ? Object.assign(job, verb && { status: "cancelled" }) : { items: jobs } });
    });
    await page.goto(`${daemon.url}/#graph=busy&view=data`);
    await button(page.getByRole("listitem", { name: `job ${id + 1}` }), "Cancel").click();
    await page.getByRole("status").getByText("cancelled").waitFor();
    jobs[2].progress = { phase: "map", fraction: 0.5 };
    await page.getByText("map · 50%").waitFor();
    assert.deepEqual(
      requests.filter((url) => /events|wait=/.test(url)),
      [],
    );
  });

  test("the reference marks required fields, and cites no page that it lacks", "/docs", async ({ page }) => {
    await page.locator("#JobRequest").waitFor();
    const marked = await page.locator("#GneRequest th:has(.note) code").allTextContents();
    assert.deepEqual(marked, ["graph", "type"]);
    assert.doesNotMatch(await page.getByRole("main").textContent(), /\w\.md\b/);
    const errors = (await readFile("docs/api.md", "utf8")).match(/^\| [45]\d\d.*/gm).join();
    const listed = await page.locator("#Problem code").allTextContents();
    const codes = [...errors.matchAll(/`([a-z_]+)`/g)].map(([, code]) => code);
    assert.deepEqual(
      codes.filter((code) => !listed.includes(code)),
      [],
    );
  });
}

async function prepare(daemon) {
  await daemon.call("PUT", "graphs/triangle?directed=true", TRIANGLE);
  await daemon.call(
    "PUT",
    "graphs/triangle/attributes",
    'id,taxon,"sea, or lake"\na,fish,sea\nb,fish,lake\nc,crab,sea\n',
  );
}

suite("files and jobs", { prepare }, (test) => {
  previewTests(test);
  refusalTests(test);
  attributeTests(test);
  jobTests(test);
});

suite("two keys", { key: KEYS.full, flags: ["--read-key", KEYS.read], prepare }, (test) => {
  test(
    "a mistyped key does not replace one that works",
    "/#graph=triangle&view=data",
    async ({ page }) => {
      const enter = async (reason, key) => {
        await page.getByRole("dialog", { name: reason }).getByLabel("API key").fill(key);
        await page.keyboard.press("Enter");
      };
      await enter("This daemon needs a key", KEYS.read);
      await button(page, "Find the roles").click();
      await enter("This needs the full key", "typo");
      await button(page.getByRole("dialog", { name: "That key was not accepted" }), "Not now").click();
      await page.getByRole("link", { name: "Galaxy" }).click();
      await page.locator(".narrow form").waitFor();
      assert.equal(addressOf(page).view, "galaxy");
    },
    { refusals: [401, 403, 401] },
  );
});
