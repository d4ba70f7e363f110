// The table, labels, links and changes, and what must hold for every view.
import assert from "node:assert/strict";
import axe from "axe-core";
import { csv, randomEdges, range } from "./graphs.js";
import { addressOf, button, PHONE, region, search, settled, suite, tap } from "./harness.js";

const TOWN = "/#graph=town";
const MARKUP = "<img src=x>, 'x'";
const TEAMS = ["<b>red</b>", "green", "blue"];
const MISLABELLED = 50;

// Three groups of 40. Later the last one splits, vertex 0 moves to the second, 119 goes and 120 comes.
const earlierGroup = (id) => Math.floor(id / 40);
const laterGroup = (id) => ({ 0: 1, 120: 0 })[id] ?? (id >= 100 ? 3 : earlierGroup(id));
const nameOf = (id) => (id === 0 ? MARKUP : `person ${id}`);
const teamOf = (id) => (id % 4 === 3 ? "" : TEAMS[id === MISLABELLED ? 0 : Math.min(2, laterGroup(id))]);

async function prepare(daemon) {
  const edges = (count, groupOf, gone) =>
    randomEdges(count, (a, b) => (a === gone || b === gone ? 0 : groupOf(a) === groupOf(b) ? 0.6 : 0.01));
  const people = range(121).map((id) => [id, `"${nameOf(id)}"`, teamOf(id), id === 1 ? "NA" : (id * 37) % 121, id % 2]);
  const map = { outputs: ["map"], leaf_size: 40 };
  await daemon.call("PUT", "graphs/town?directed=false", edges(120, earlierGroup));
  await daemon.run("town", "gne", map);
  await daemon.run("town", "roles");
  await daemon.call("PUT", "graphs/town?directed=false&replace=true", edges(121, laterGroup, 119));
  await daemon.call("PUT", "graphs/town/attributes", csv("id,name,team,age,coin", people));
  await daemon.run("town", "gne", { ...map, align_to: 1 });
  await daemon.run("town", "roles", { align_to: 2 });
  await daemon.run("town", "labels", { target: "coin", attributes: [] });
  await daemon.run("town", "labels", { target: "team", attributes: [] });
  await daemon.run("town", "links", { k: 3 });
  await daemon.call(
    "PUT",
    "graphs/random?directed=false",
    randomEdges(150, () => 0.06),
  );
}

const table = (page, name) => page.getByRole("table", { name, exact: true });
const cells = (scope) =>
  scope.locator("tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
const heading = (page, name) => page.getByRole("heading", { name, exact: typeof name === "string" });
const colorOf = (scope) =>
  scope
    .locator(".swatch")
    .first()
    .evaluate(({ style }) => style.background);

async function expectSameAfterReload(page, part) {
  const before = await part.textContent();
  await page.reload();
  assert.equal(await part.textContent(), before);
}

function tableTests(test) {
  test("the table sorts, pages and filters by keyboard", `${TOWN}&view=table`, async ({ page, daemon }) => {
    const rows = table(page, "Vertices");
    await rows.getByRole("link", { name: MARKUP, exact: true }).waitFor();
    assert.deepEqual(addressOf(page), { graph: "town", view: "table", job: "3", by: "4" });
    await button(page, "age").press("Enter");
    await rows.locator('[aria-sort="descending"]').waitFor();
    await page.keyboard.press("Enter");
    await rows.locator('[aria-sort="ascending"]').waitFor();
    await button(page, "Next").press("Enter");
    await page.getByText("101–120 of 120").waitFor();
    assert.deepEqual(
      (await cells(rows)).slice(-2).map((row) => row[6]),
      ["120", "NA"],
    );

    await page.getByLabel("Add a filter").selectOption("age");
    await page.getByLabel("at least").fill("100");
    await page.keyboard.press("Enter");
    await heading(page, "21 vertices").waitFor();
    await page.getByLabel("Add a filter").selectOption("team");
    await page.getByLabel("Value").fill(TEAMS[0]);
    await page.keyboard.press("Enter");
    await button(page, `Remove team: ${TEAMS[0]}`).waitFor();
    const { items } = await daemon.get(`jobs/3/table?min=age:100&where=team:${TEAMS[0]}&order=attribute:age`);
    assert.ok(items.length > 0);
    assert.deepEqual(
      (await cells(rows)).map((row) => row[1]),
      items.map(({ id }) => id),
    );
    await expectSameAfterReload(page, rows);
    await page.getByRole("searchbox").fill("nobody");
    await page.getByText("No vertex passes these filters.").waitFor();
  });

  test(
    "a cell of the cross-table leads to its vertices",
    `${TOWN}&view=table`,
    async ({ page }) => {
      for (const [rows, attribute] of [
        ["community", "team"],
        ["role", "age"],
      ]) {
        await page.getByLabel("Rows").selectOption(rows);
        await page.getByLabel("Columns").selectOption(attribute);
        const cell = table(page, `${rows} by ${attribute}`).locator("tbody tr:nth-child(2) .heat a").first();
        const count = Number(await cell.textContent());
        await tap(cell);
        await heading(page, `${count} ${count === 1 ? "vertex" : "vertices"}`).waitFor();
        assert.equal(await page.getByRole("list", { name: "Filters" }).getByRole("button").count(), 2);
        await page.goBack();
        await heading(page, "120 vertices").waitFor();
      }
    },
    PHONE,
  );

  test(
    "the table needs no job, and says if one found nothing",
    "/#graph=random&view=table&order=-degree",
    async ({ page, daemon }) => {
      const [hub] = (await daemon.get("graphs/random/table?order=-degree")).items;
      await table(page, "Vertices").getByRole("link").first().click();
      await region(page, `Neighbours · ${hub.degree}`).waitFor();
      await page.keyboard.press("Escape");
      await page.locator(`a:focus:text-is("${hub.id}")`).waitFor();
      await daemon.run("random", "roles");
      await page.reload();
      await page.getByText("No role structure found").waitFor();
    },
  );
}

function predictionTests(test) {
  test(
    "labels show their accuracy, their suspects and their galaxy",
    `${TOWN}&view=labels`,
    async ({ page, daemon }) => {
      const { accuracy, unknown } = (await daemon.get("jobs/6")).summary;
      await heading(
        page,
        `About ${Math.round(100 * accuracy)}% of the ${unknown} predictions should be right`,
      ).waitFor();
      await region(page, "Least certain")
        .getByText(`Show more (${unknown - 15} left)`)
        .waitFor();
      await region(page, "Likely wrong")
        .getByRole("link", { name: nameOf(MISLABELLED) })
        .click();
      await page.getByText(`team: ${TEAMS[0]}, as given. With that hidden, the prediction is “green”.`).waitFor();
      const green = await colorOf(table(page, "Classes").getByRole("row", { name: "green" }));
      await page.getByRole("link", { name: "Colour the galaxy by prediction" }).click();
      const legend = page.getByRole("group", { name: "Legend" });
      assert.equal(await colorOf(legend.locator("li", { hasText: "green" })), green);
      await search(page, "person 43");
      await region(page, "Prediction").getByText("team: green, predicted").waitFor();
      await page.getByLabel("Colour by").selectOption("label:5");
      await legend.getByText("Nothing beats guessing").waitFor();
      await region(page, "Prediction").getByText("Nothing beats guessing").waitFor();
    },
  );

  test("a job that learns nothing says so", "/#graph=random&view=links", async ({ page, daemon }) => {
    await button(page, "Suggest links").click();
    await heading(page, "This graph is no more predictable than its degrees").waitFor();
    await search(page, "17");
    await region(page, "Suggested links").getByText("no more predictable").waitFor();

    await page.goto(`${daemon.url}${TOWN}&view=labels`);
    await page.getByLabel("Job").selectOption("new");
    await page.locator("[name=target]").selectOption("coin");
    await page.getByText("More parameters").click();
    await page.locator("select[name=attributes]").selectOption("age");
    await button(page, "Predict the labels").click();
    await heading(page, "Nothing beats guessing").waitFor();
    assert.equal(await region(page, "Likely wrong").count(), 0);
    await daemon.call("DELETE", `jobs/${addressOf(page).job}`);
  });

  test("suggested links have reasons, and are drawn", `${TOWN}&view=links&vertex=45`, async ({ page, daemon }) => {
    const { links } = await daemon.get("jobs/7/vertex?id=45");
    const lines = region(page, "Suggested links").getByRole("listitem");
    await lines.last().waitFor();
    const texts = await lines.allTextContents();
    assert.equal(texts.length, 3);
    links.forEach(({ other, shared, reasons: [{ via }] }, rank) => {
      const start = `${nameOf(Number(other))}${shared} common neighbours, such as ${nameOf(Number(via[0]))};`;
      assert.equal(texts[rank].slice(0, start.length), start);
    });
    const pairs = (await cells(table(page, "Suggestions"))).map((row) => String(row.slice(0, 2).sort()));
    assert.equal(new Set(pairs).size, pairs.length);

    await page.evaluate(() => {
      const { prototype } = CanvasRenderingContext2D;
      const { stroke, clearRect } = prototype;
      prototype.clearRect = function (...area) {
        window.dashedLines = 0;
        clearRect.apply(this, area);
      };
      prototype.stroke = function () {
        window.dashedLines += this.getLineDash().length > 0;
        stroke.call(this);
      };
    });
    await page.getByRole("link", { name: "Draw them in the galaxy" }).click();
    await settled(page);
    assert.equal(await page.evaluate(() => window.dashedLines), 3);
    await page.getByRole("checkbox", { name: "Suggested links" }).uncheck();
    await page.waitForFunction(() => window.dashedLines === 0);
    assert.equal(await region(page, "Suggested links").count(), 0);
  });
}

function changeTests(test) {
  test(
    "changes name the split and who moved, and colours last",
    `${TOWN}&view=galaxy&job=1`,
    async ({ page, daemon }) => {
      const colors = async (job) => {
        const { items } = await daemon.get(`jobs/${job}/communities?parent=0`);
        const lines = region(page, `Communities · ${items.length}`).getByRole("listitem");
        return new Map(
          await Promise.all(items.map(async (one, rank) => [one.lineage, await colorOf(lines.nth(rank))])),
        );
      };
      const before = await colors(1);
      await page.goto(`${daemon.url}${TOWN}&view=galaxy&job=3`);
      const after = await colors(3);
      assert.notDeepEqual([...after.keys()].slice(0, 3), [...before.keys()], "the ranks should have changed");
      before.forEach((color, lineage) => assert.equal(after.get(lineage), color));
      assert.equal(new Set(after.values()).size, 4);

      await page.getByRole("link", { name: "Changes" }).click();
      await region(page, "Split · 1").getByRole("link", { name: "Role" }).first().waitFor();
      await page.getByLabel("Job").selectOption("3");
      const [{ to }] = (await daemon.get("jobs/3")).summary.changes.split;
      assert.equal(await colorOf(region(page, "Split · 1").getByRole("link", { name: "#" }).last()), after.get(to[1]));
      const rows = table(page, "Changes");
      await rows.getByRole("row", { name: `${MARKUP} moved #` }).waitFor();
      await page.getByLabel("Kind of change").selectOption("gone");
      await page.getByText("1–1 of 1", { exact: true }).waitFor();
      assert.deepEqual((await cells(rows))[0].slice(0, 2), ["119", "gone"]);
      await expectSameAfterReload(page, rows);
    },
  );

  test(
    "groups that are no more are named, with or without the earlier job",
    "/#graph=random&view=changes",
    async ({ page, daemon }) => {
      await heading(page, "No job follows an earlier one yet").waitFor();
      await daemon.call(
        "PUT",
        "graphs/merger?directed=false",
        randomEdges(60, (a, b) => (a % 3 === b % 3 ? 0.8 : 0.01)),
      );
      const earlier = await daemon.run("merger", "gne", { outputs: ["map"] });
      const later = randomEdges(60, (a, b) => (Boolean(a % 3) === Boolean(b % 3) ? 0.8 : 0.01));
      await daemon.call("PUT", "graphs/merger?directed=false&replace=true", later);
      await daemon.run("merger", "gne", { outputs: ["map"], align_to: earlier.id });
      await page.goto(`${daemon.url}/#graph=merger&view=changes`);
      await region(page, "Merged · 1")
        .getByText(/^former #\d around.*20 vertices/)
        .waitFor();
      await daemon.call("DELETE", `jobs/${earlier.id}`);
      await page.reload();
      await region(page, "Merged · 1")
        .getByText(/^former community of lineage/)
        .waitFor();
    },
  );
}

// Each is an address, and a text that is there once the view is whole.
const EVERY_VIEW = [
  [`${TOWN}&view=galaxy&color=label:6&vertex=45`, "Suggested links"],
  [`${TOWN}&view=roles&role=0`, "Stability"],
  [`${TOWN}&view=table&cross=team&role=3`, "Download CSV"],
  [`${TOWN}&view=labels&job=6&vertex=3`, "→"],
  [`${TOWN}&view=links`, "Likeliest missing edges"],
  [`${TOWN}&view=changes&job=3&change=new`, "1–1 of 1"],
  ["/#graph=random&view=data", "How it was read"],
  ["/#view=add", "Reading options"],
  ["/docs", "JobRequest"],
];

async function expectAccessible({ page, daemon }) {
  for (const [path, text] of EVERY_VIEW) {
    await page.goto(daemon.url + path);
    await page.locator("main:not([inert])").getByText(text).locator("visible=true").first().waitFor();
    if (!(await page.evaluate(() => "axe" in window))) {
      await page.evaluate(axe.source);
    }
    const { violations, passes } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    assert.ok(passes.some(({ id }) => id === "color-contrast"));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const faults = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 150)}`));
    assert.deepEqual(faults, [], `${path}: ${faults.slice(0, 5).join("\n")}`);
    const overflows = (parts) => parts.some((part) => part.scrollWidth > part.clientWidth);
    assert.equal(await page.locator("header, .tabs, main, .scroller").evaluateAll(overflows), false, path);
  }
}

suite("reports", { prepare }, (test) => {
  tableTests(test);
  predictionTests(test);
  changeTests(test);
  const wide = { viewport: { width: 1400, height: 850 }, colorScheme: "light" };
  test("every view fits and passes axe, wide and light", "/#view=add", expectAccessible, wide);
  test("every view fits and passes axe, narrow and dark", "/#view=add", expectAccessible, {
    ...PHONE,
    colorScheme: "dark",
  });
});
