import assert from "node:assert/strict";
import { csv, nestedEdges, randomEdges, range } from "./graphs.js";
import { addressOf, atLevel, button, failOnce, PHONE, region, search, settled, suite } from "./harness.js";

const NESTED = "/#graph=nested&view=galaxy&job=1";
const MAP = { outputs: ["map"] };

async function add(daemon, name, edges, params = MAP) {
  await daemon.call("PUT", `graphs/${name}?directed=false`, edges);
  return daemon.run(name, "gne", params);
}

async function prepare(daemon) {
  await add(daemon, "nested", nestedEdges(), { dimensions: 4 });
  const rows = range(360).map((id) => [
    id,
    ["José", "São Paulo"][id] ?? `fish ${id}`,
    (40.7 + (id % 39) / 1000).toFixed(3),
    id === 5 ? "NA" : id,
    id === 5 ? 99_999 : 10 + (id % 48),
    id % 3 ? `kind ${Math.floor(id / 40)}` : "shared",
  ]);
  await daemon.call("PUT", "graphs/nested/attributes", csv("id,name,latitude,age,size,kind", rows));
  await daemon.run("nested", "roles", { roles: 12, clustering: "kmeans" });
}

const crumbs = (page) => page.locator(".crumbs li").allTextContents();
const legend = (page) => page.getByRole("group", { name: "Legend" });
const picture = (page) => page.locator("#galaxy").evaluate((canvas) => canvas.toDataURL());

async function legendColors(page) {
  const read = (lines) => lines.map((line) => [line.children[1].textContent, line.children[0].style.background]);
  return new Map(await legend(page).locator("li").evaluateAll(read));
}

async function drag(page) {
  const before = addressOf(page).at;
  await page.mouse.move(500, 400);
  await page.mouse.down();
  await page.mouse.move(560, 440);
  await page.mouse.up();
  await page.waitForURL(() => addressOf(page).at !== before);
  await page.mouse.move(0, 0);
  await settled(page);
}

function colorTests(test) {
  test(
    "a colour keeps its meaning at every depth, and the address names its job",
    `${NESTED}&color=role`,
    async ({ page, daemon }) => {
      await legend(page).getByText("role (job 2)").waitFor();
      assert.equal(addressOf(page).color, "role:2");
      const roles = await legendColors(page);
      assert.equal(new Set(roles.values()).size, 12);
      await daemon.run("nested", "roles", { roles: 3 });
      await page.reload();
      await region(page, "Communities").getByRole("link").last().click();
      await atLevel(page, 1);
      (await legendColors(page)).forEach((color, role) => assert.equal(color, roles.get(role), role));

      await page.getByLabel("Colour by").selectOption("kind");
      await legend(page).getByText("shared").waitFor();
      const inside = await legendColors(page);
      await page.getByRole("link", { name: "Whole graph" }).click();
      await atLevel(page, 0);
      const both = [...(await legendColors(page))].filter(([value]) => inside.has(value));
      assert.ok(both.length >= 2);
      both.forEach(([value, color]) => assert.equal(inside.get(value), color, value));

      await page.goto(`${daemon.url}/#graph=nested&view=roles&job=2`);
      for (const [role, color] of roles) {
        const card = page.getByRole("region", { name: role, exact: true });
        assert.equal(
          await card
            .locator(".swatch")
            .first()
            .evaluate(({ style }) => style.background),
          color,
        );
      }
    },
  );

  test(
    "a scale copes with a narrow range, NA and an outlier",
    `${NESTED}&color=attribute:latitude`,
    async ({ page }) => {
      assert.equal(await legend(page).locator(".scale").textContent(), "40.70040.738");
      await region(page, "Make-up").getByText("40.700 to 40.738, mean 40.71").waitFor();
      await page.getByLabel("Colour by").selectOption("age");
      await legend(page).getByText("missing").waitFor();
      assert.equal(await legend(page).locator(".scale").textContent(), "0359");
      await page.getByLabel("Colour by").selectOption("size");
      await legend(page)
        .getByText(/^10≥ 5\d$/)
        .waitFor();
    },
  );
}

function travelTests(test) {
  test("the address holds the camera, and Home frames the graph again", NESTED, async ({ page }) => {
    await atLevel(page, 0);
    const framed = await picture(page);
    await drag(page);
    assert.notEqual(await picture(page), framed);
    const { at } = addressOf(page);
    await page.reload();
    await settled(page);
    await drag(page);
    const [once, twice] = [at, addressOf(page).at].map(parseFloat);
    assert.ok(once < -0.1 && Math.abs(twice - 2 * once) < 0.001, `${once} then ${twice}`);
    await page.keyboard.press("Home");
    await page.waitForFunction((wanted) => document.querySelector("#galaxy").toDataURL() === wanted, framed);
    assert.equal(addressOf(page).at, undefined);
  });

  test(
    "an open vertex keeps its own path, and Close stays in its community",
    `${NESTED}&vertex=7`,
    async ({ page, daemon }) => {
      const { path } = await daemon.get("jobs/1/vertex?id=7");
      assert.equal(path.length, 2);
      await atLevel(page, 2);
      const own = await crumbs(page);
      await button(page, "Close").click();
      await region(page, "Members").getByRole("link", { name: "fish 7", exact: true }).click();
      await region(page, "Vertex").waitFor();
      assert.deepEqual(await crumbs(page), own);

      await page.mouse.move(500, 400);
      await page.mouse.wheel(0, 1500);
      await page.waitForURL(() => addressOf(page).at);
      await settled(page);
      assert.deepEqual(await crumbs(page), own);
      await page.reload();
      await region(page, "Vertex").waitFor();
      assert.deepEqual(await crumbs(page), own);
    },
  );

  test(
    "every request that fails can be tried again",
    "/docs",
    async ({ page, daemon }) => {
      await failOnce(page, "/makeup?");
      await page.goto(daemon.url + NESTED);
      await button(page.getByRole("main"), "Try again").waitFor();
      await failOnce(page, "/map?");
      await button(page, "Try again").click();
      await page.waitForResponse((response) => response.url().includes("/map?") && response.ok());
      await atLevel(page, 0);

      await failOnce(page, "/makeup?");
      const link = region(page, "Communities").getByRole("link").first();
      await link.click();
      await button(page.locator(".toast"), "Try again").waitFor();
      await link.click();
      await atLevel(page, 1);

      await failOnce(page, "/similar?");
      await search(page, "jose");
      await button(region(page, "Most similar"), "Try again").click();
      await region(page, "Most similar").getByRole("link").first().waitFor();
    },
    { refusals: [503, 503, 503, 503] },
  );

  test(
    "on a phone, the matches and then the vertex are in view",
    NESTED,
    async ({ page }) => {
      const input = page.getByRole("combobox", { name: "Find a vertex" });
      await input.fill("sao");
      await page.getByRole("option", { name: "São Paulo" }).waitFor();
      await input.fill("fish");
      await page.getByRole("option", { name: "Show more 10 of 358" }).tap();
      await page.getByText("60 of 358").waitFor();
      const list = await page.getByRole("listbox").boundingBox();
      assert.ok(list.x >= 0 && list.x + list.width <= 390 && list.y + list.height <= 844);
      await page.getByRole("option", { name: "fish 30" }).tap();
      const heading = await page.getByRole("heading", { name: "fish 30" }).boundingBox();
      assert.ok(heading.y > 0 && heading.y < 600, `at ${heading.y}`);
    },
    PHONE,
  );
}

function evidenceTests(test) {
  test("a split shows its lead over chance, or why it is kept without one", NESTED, async ({ page, daemon }) => {
    const [{ modularity, chance }] = (await daemon.get("jobs/1/communities?limit=1")).items;
    const evidence = region(page, "Evidence");
    await evidence.getByText(`${(modularity.toFixed(2) - chance.toFixed(2)).toFixed(2)} above chance`).waitFor();

    // Two cliques, whose weights nearly all go to one vertex.
    const pairs = range(60).flatMap((a) => range(a).map((b) => [a, b, b === 0 ? 1000 : 1]));
    await add(
      daemon,
      "uneven",
      csv(
        "source,target,weight",
        pairs.filter(([a, b]) => a < 30 === b < 30 || (a + b) % 5 === 0),
      ),
    );
    const [excepted] = (await daemon.get("graphs/uneven/gne/communities?limit=1")).items;
    assert.ok(excepted.children > 1 && excepted.modularity < excepted.chance);
    await page.goto(`${daemon.url}/#graph=uneven`);
    await evidence.getByText(/not above chance in modularity.*when the weights are ignored/).waitFor();

    await add(
      daemon,
      "random",
      randomEdges(200, () => 0.05),
    );
    await page.goto(`${daemon.url}/#graph=random`);
    await page.getByRole("heading", { name: "No community structure was found" }).waitFor();
    await page.getByRole("link", { name: "Show the vertices anyway" }).click();
    await page.locator(".statement").waitFor({ state: "hidden" });

    await daemon.run("random", "gne", { ...MAP, splits: "all" });
    await page.goto(`${daemon.url}/#graph=random&at=0_0_1`);
    await evidence.getByText("These parts may mean nothing").waitFor();
  });

  test("bundles are called so, and a long list goes on", "/docs", async ({ page, daemon }) => {
    await add(
      daemon,
      "pairs",
      csv(
        "source,target",
        range(600).map((pair) => [`a${pair}`, `b${pair}`]),
      ),
    );
    await page.goto(`${daemon.url}/#graph=pairs`);
    const list = region(page, "Bundles · 256");
    await list.getByRole("link", { name: "Bundle of 3 small components" }).first().waitFor();
    await button(list, "Show more (206 left)").click();
    await button(list, "Show more (106 left)").waitFor();
    await list.getByRole("link").nth(149).click();
    await region(page, "Evidence").getByText("No edge joins these components").waitFor();
  });

  test("a huge leaf is fetched only around the view", "/docs", async ({ page, daemon, requests }) => {
    await add(
      daemon,
      "star",
      csv(
        "source,target",
        range(60_000).map((rim) => [0, rim + 1]),
      ),
    );
    await page.goto(`${daemon.url}/#graph=star&vertex=777`);
    await region(page, "Vertex").waitFor();
    await settled(page);
    const pieces = requests.filter((url) => url.includes("/map?"));
    const ids = await Promise.all(
      pieces.map(async (url) => (await daemon.get(url.split("/v1/")[1])).items.map(({ id }) => id)),
    );
    assert.ok(ids.flat().includes("777") && ids.flat().length < 17_000, `${ids.flat().length} vertices`);
  });
}

function handlingTests(test) {
  test("a large graph's discs do not wait for its make-up", "/docs", async ({ page, daemon }) => {
    await daemon.call("POST", "graphs/large/generate", { model: "hierarchical", vertices: 10_500, branching: [5] });
    await daemon.run("large", "gne", MAP);
    const held = [];
    await page.route("**/makeup?*", (route) => held.push(route));
    await page.goto(`${daemon.url}/#graph=large`);
    await page.waitForFunction(() => {
      const canvas = document.querySelector('#galaxy[aria-busy="true"]');
      return canvas?.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[3];
    });
    await page.unroute("**/makeup?*");
    await Promise.allSettled(held.map((route) => route.continue()));
    await region(page, "Communities · 5").waitFor();
    await settled(page);
  });

  test(
    "fingers pinch and drag the map",
    NESTED,
    async ({ page }) => {
      await settled(page);
      const session = await page.context().newCDPSession(page);
      const gesture = async (from, to) => {
        const before = addressOf(page).at;
        for (const [type, places] of Object.entries({ touchStart: from, touchMove: to, touchEnd: [] })) {
          await session.send("Input.dispatchTouchEvent", {
            type,
            touchPoints: places.map((x, id) => ({ id, x, y: 420 })),
          });
        }
        await page.waitForURL(() => addressOf(page).at !== before);
        return addressOf(page).at.split("_").map(Number);
      };
      const [x, , radius] = await gesture([155, 235], [115, 275]);
      assert.ok(Math.abs(radius - 0.5) < 0.01, radius);
      assert.ok((await gesture([200], [100]))[0] > x + 0.1);
    },
    PHONE,
  );
}

suite("the galaxy", { prepare }, (test) => {
  colorTests(test);
  travelTests(test);
  evidenceTests(test);
  handlingTests(test);
});
