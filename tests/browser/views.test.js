import assert from "node:assert/strict";
import { addressOf, atLevel, button, region, search, settled, suite } from "./harness.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const AWKWARD = "a&b=c #1+2 %41/é";

async function add(daemon, name, edges, attributes) {
  await daemon.call("PUT", `graphs/${name}?directed=true`, edges);
  if (attributes) {
    await daemon.call("PUT", `graphs/${name}/attributes`, attributes);
  }
  await daemon.run(name, "gne");
  await daemon.run(name, "roles");
}

async function prepare(daemon) {
  await daemon.get("jobs/1?wait=600");
  await daemon.get("jobs/2?wait=600");
  const edges = `source,target\n${MARKUP},${AWKWARD}\n${AWKWARD},c\n`;
  await add(daemon, "markup", edges, `id,<b>kind</b>\n${MARKUP},${MARKUP}\nc,${MARKUP}\n`);
  await add(daemon, "loop", "source,target\na,a\n");
  await add(daemon, "dust", "source,target,weight\na,b,0\n");
  await daemon.call("POST", "graphs/large/generate", { model: "hierarchical", vertices: 40_000, branching: [6, 8, 6] });
  await daemon.run("large", "gne", { outputs: ["map"] });
}

// Where a point of the map is on the page, while the view is of this disc.
async function pixelOf(page, disc, { x, y }) {
  const box = await page.locator("#galaxy").boundingBox();
  const scale = (0.47 * Math.min(box.width, box.height)) / disc.r;
  return [box.x + box.width / 2 + (x - disc.x) * scale, box.y + box.height / 2 + (y - disc.y) * scale];
}

function colorAt(page, [x, y]) {
  return page.locator("#galaxy").evaluate(
    (canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      const [red, green, blue] = canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data;
      return `rgb(${red}, ${green}, ${blue})`;
    },
    [x, y],
  );
}

function galaxyTests(test) {
  test(
    "clicks lead from the whole graph to one vertex",
    "/#graph=demo&ties=off&names=off",
    async ({ page, daemon }) => {
      const { items: tree } = await daemon.get("jobs/1/communities?fields=disc");
      const vertex = await daemon.get("jobs/1/vertex?id=7");
      await atLevel(page, 0);
      const [top, leaf] = [vertex.path[0], vertex.path.at(-1)];
      const rim = { x: tree[top].disc.x + 0.98 * tree[top].disc.r, y: tree[top].disc.y };
      await page.mouse.click(...(await pixelOf(page, tree[0].disc, rim)));
      await atLevel(page, 1);
      assert.equal(addressOf(page).community, String(top));

      await page.goto(page.url().replace(/community=\d+/, `community=${leaf}`));
      await atLevel(page, vertex.path.length);
      await page.getByLabel("Colour by").selectOption("trade");
      const entry = page.locator(".legend li", { hasText: vertex.attributes.trade }).locator(".swatch");
      const color = await entry.evaluate((swatch) => getComputedStyle(swatch).backgroundColor);
      await settled(page);
      const pixel = await pixelOf(page, tree[leaf].disc, { x: vertex.map[0], y: vertex.map[1] });
      assert.equal(await colorAt(page, pixel), color);

      await page.mouse.click(...pixel);
      await region(page, "Vertex").getByRole("heading", { name: vertex.attributes.name }).waitFor();
      const neighbors = await daemon.get("graphs/demo/neighbors?id=7");
      await region(page, `Neighbours · ${neighbors.total}`).waitFor();
      const [nearest] = (await daemon.get("jobs/1/similar?id=7&attributes=name")).items;
      assert.equal(await region(page, "Most similar").getByRole("link").first().textContent(), nearest.attributes.name);

      await page.reload();
      await atLevel(page, vertex.path.length);
      await entry.waitFor();
      await page.getByRole("link", { name: "Whole graph" }).click();
      await atLevel(page, 0);
      await page.goBack();
      await region(page, "Vertex").waitFor();
    },
  );

  test(
    "the keyboard searches, climbs and zooms",
    "/#graph=demo&color=role",
    async ({ page, daemon }) => {
      await page.locator(".legend").getByText("Role 0").waitFor();
      assert.equal(await page.locator(".legend .spacer").last().textContent(), "Role 8");
      const { attributes, path } = await daemon.get("jobs/1/vertex?id=1234");
      await search(page, attributes.name.toUpperCase());
      await atLevel(page, path.length);
      assert.equal(addressOf(page).vertex, "1234");
      await page.keyboard.press("Escape");
      await region(page, "Members").waitFor();
      await page.keyboard.press("Escape");
      await atLevel(page, path.length - 1);
      await page.keyboard.press("Home");
      await atLevel(page, 0);
      await region(page, "Communities").getByRole("link").first().press("Enter");
      await atLevel(page, 1);
      await page.keyboard.press("-");
      await atLevel(page, 0);
      assert.equal(addressOf(page).community, undefined);
    },
    { reducedMotion: "no-preference" },
  );

  test("a large graph is fetched only where it is looked at", "/#graph=large", async ({ page, requests, daemon }) => {
    const maps = () => requests.filter((url) => url.includes("/map?")).length;
    await atLevel(page, 0);
    assert.equal(maps(), 0);
    await search(page, "31234");
    await atLevel(page, (await daemon.get("graphs/large/gne/vertex?id=31234")).path.length);
    assert.ok(maps() >= 1 && maps() <= 4, `${maps()} pieces of the map`);
    await page.keyboard.press("Home");
    await atLevel(page, 0);
    for (const [attribute, legend] of [
      ["level1", ".swatch"],
      ["level3", ".ramp"],
    ]) {
      await page.getByLabel("Colour by").selectOption(attribute);
      await page.locator(".legend", { hasText: attribute }).locator(legend).first().waitFor();
      await settled(page);
    }
    await page.getByRole("link", { name: "Show as categories" }).click();
    await page.locator(".legend").getByText("other").waitFor();
  });
}

function rolesTests(test) {
  test("the demo's roles are its trades", "/#graph=demo&view=roles", async ({ page, daemon }) => {
    const { summary } = await daemon.get("jobs/2");
    await page.getByRole("heading", { name: "9 roles in demo" }).waitFor();
    const trades = (await daemon.get("graphs/demo/vertices")).items.map(({ attributes }) => attributes.trade);
    assert.deepEqual(new Set(await page.locator(".diagram .caption").allTextContents()), new Set(trades));
    assert.ok((await page.locator(".diagram polygon").count()) >= 8);
    await page.getByRole("img", { name: "ordered by role" }).waitFor();
    assert.equal(await page.locator(".stem").count(), summary.spectrum.length);
    assert.equal(await page.locator(".stem.kept").count(), summary.rank);
    await region(page, "Role 0").locator(".typical").scrollIntoViewIfNeeded();
    await region(page, "Role 0")
      .getByRole("link", { name: /^Wheat farm \d/ })
      .first()
      .waitFor();

    const [doubtful] = (await daemon.get("jobs/2/roles?order=confidence&limit=1")).items;
    await region(page, "Least certain").getByRole("link").first().click();
    await region(page, "Vertex").getByText(`Role ${doubtful.role}, confidence`).waitFor();
    await button(page, "Close").click();

    await page.getByLabel("Number of roles").selectOption("4");
    await page.getByRole("heading", { name: "4 roles in demo" }).waitFor();
    assert.equal(await page.locator(".role-card").count(), 4);
  });

  test(
    "the theme follows the system until it is switched",
    "/#graph=demo&view=roles",
    async ({ page }) => {
      const theme = () => page.locator("html").getAttribute("data-theme");
      await page.locator('.diagram circle[fill="#77aadd"]').waitFor();
      assert.equal(await theme(), "dark");
      await page.locator("#theme").click();
      await page.locator('.diagram circle[fill="#332288"]').waitFor();
      await page.reload();
      assert.equal(await theme(), "light");
    },
    { colorScheme: "dark" },
  );
}

function oddInputTests(test) {
  test("markup in ids and attributes is text", "/#graph=markup&color=attribute:<b>kind</b>", async ({ page }) => {
    await page.locator(".legend").getByText(MARKUP).waitFor();
    for (const [view, next] of [
      ["galaxy", "Roles"],
      ["roles", "Data"],
    ]) {
      await page.locator(`${view === "galaxy" ? ".galaxy" : ".view"} .search`).waitFor();
      await search(page, "onerror");
      await page.getByRole("heading", { name: MARKUP }).waitFor();
      assert.equal(await page.locator("main img, main b").count(), 0);
      await region(page, "Neighbours").getByRole("link", { name: AWKWARD }).click();
      await page.reload();
      await page.getByRole("heading", { name: AWKWARD }).waitFor();
      await page.getByRole("link", { name: next }).click();
    }
    await region(page, "Attributes").getByText("<b>kind</b>").waitFor();
  });

  test("graphs with one vertex or no edges have both views", "/#graph=loop", async ({ page, daemon }) => {
    for (const graph of ["loop", "dust"]) {
      await page.goto(`${daemon.url}/#graph=${graph}`);
      await page.locator(".panel").getByRole("heading", { name: graph }).waitFor();
      await settled(page);
      await page.getByRole("link", { name: "Roles" }).click();
      await region(page, "No role structure found").waitFor();
    }
  });

  test(
    "a stale bookmark says what is gone",
    "/#graph=gone",
    async ({ page, daemon }) => {
      await page.getByRole("alert").getByText('no graph named "gone"').waitFor();
      for (const place of ["vertex=nobody", "community=99999", "community=x"]) {
        await page.goto(`${daemon.url}/#graph=demo&view=galaxy&${place}`);
        await button(page, "Dismiss").click();
        await atLevel(page, 0);
      }
    },
    { refusals: [404] },
  );
}

suite("the views", { flags: ["--demo"], prepare }, (test) => {
  galaxyTests(test);
  rolesTests(test);
  oddInputTests(test);
});
