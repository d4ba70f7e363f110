import assert from "node:assert/strict";
import { csv, randomEdges, range } from "./graphs.js";
import { addressOf, button, region, search, suite } from "./harness.js";

const WEB = "/#graph=web&view=roles&job=1";
const LAYER = 60;

// Four layers, each of which feeds the next. The last also gets most of its weight, on few edges, from the first.
async function prepare(daemon) {
  const layerOf = (id) => Math.floor(id / LAYER);
  const chance = (a, b) => [0, 0.4, 0, 0.01][layerOf(a) - layerOf(b)];
  const pairs = randomEdges(4 * LAYER, chance)
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  const edges = pairs.map(([a, b]) => [b, a, layerOf(a) - layerOf(b) === 3 ? 500 : 1]);
  await daemon.call("PUT", "graphs/web", csv("source,target,weight", edges));
  const rows = range(4 * LAYER).map((id) => [
    id,
    `Espèce ${id}`,
    id < 2 * LAYER ? "plant" : "animal",
    ...range(13).map((column) => `v${id % (column + 2)}`),
  ]);
  await daemon.call("PUT", "graphs/web/attributes", csv("id,name,kingdom,a,b,c,d,e,f,g,h,i,j,k,l,m", rows));
  assert.equal((await daemon.run("web", "roles", { directed: true, weights: false, roles: 4 })).summary.roles, 4);
}

const card = (page, role) => page.getByRole("region", { name: `Role ${role}`, exact: true });
const drawn = (page) => page.locator(".diagram .link").evaluateAll((all) => all.map((link) => link.dataset.ends));

function readingTests(test) {
  test("each role's heaviest links are drawn, and its card and panel hold the rest", WEB, async ({ page, daemon }) => {
    await region(page, "Role graph").getByText("Each role's heaviest link in and out").waitFor();
    const links = (await daemon.get("jobs/1/role-links")).items.filter(({ weight }) => weight > 0);
    assert.deepEqual((await drawn(page)).sort(), links.map(({ from, to }) => `${from} ${to}`).sort());
    assert.equal(await page.locator(".diagram .sparse").count(), 1);
    await region(page, "Least certain").getByText("None in doubt").waitFor();
    assert.match(await page.locator("#count option:checked").textContent(), /^4 · stable/);
    await region(page, "Stability").getByText("These 4 roles are stable").waitFor();

    const { role } = await daemon.get("jobs/1/vertex?id=239");
    await card(page, role).getByText("11 more attributes").click();
    await card(page, role).getByRole("heading", { name: "m", exact: true }).waitFor();
    assert.equal(await card(page, role).locator(".tally:visible").count(), 14);
    await card(page, role).getByRole("link", { name: "All members and links" }).press("Enter");
    const panel = region(page, "The chosen role");
    assert.equal(await region(panel, "Weight in, from").locator(".bar").count(), 2);
    await button(panel, "Show more (10 left)").click();
    await panel.getByRole("link", { name: "Espèce 239" }).waitFor();
    await panel.getByRole("searchbox").fill("espece 23");
    await panel.getByText("10 matches").waitFor();
    await panel.getByRole("link", { name: "Espèce 239" }).click();
    assert.match(await region(page, "Neighbours").locator("li").first().textContent(), / · in$/);
    await page.keyboard.press("Escape");
    await panel.getByText("10 matches").waitFor();
    await page.keyboard.press("Escape");
    await panel.waitFor({ state: "detached" });
  });

  test("a vertex is shown at the count in view", `${WEB}&count=2`, async ({ page, daemon }) => {
    const { id, role } = (await daemon.get("jobs/1/roles?role=3&limit=1")).items[0];
    const coarse = (await daemon.get("jobs/1/roles?count=2")).items[id].role;
    assert.notEqual(coarse, role);
    await page.getByRole("heading", { name: "2 roles in web" }).waitFor();
    await search(page, id);
    await region(page, "Vertex").getByText(`Role ${coarse}`, { exact: true }).waitFor();
  });
}

function countTests(test) {
  test(
    "sixty roles each have a number, a colour and a name of their own",
    "/docs",
    async ({ page, daemon }) => {
      const job = await daemon.run("web", "roles", { directed: true, roles: 60, clustering: "kmeans" });
      await page.goto(`${daemon.url}/#graph=web&view=roles&job=${job.id}`);
      await page.locator(".diagram").waitFor();
      const discs = await page.locator(".diagram .role").evaluateAll((all) =>
        all.map((disc) => {
          const [number, ...name] = [...disc.querySelectorAll("text")].map((text) => text.textContent);
          return { number, name: name.join(), color: disc.querySelector("circle").getAttribute("fill") };
        }),
      );
      for (const part of ["number", "name", "color"]) {
        assert.equal(new Set(discs.map((disc) => disc[part])).size, 60, part);
      }
      assert.ok((await page.locator(".matrix .number").allTextContents()).some((number) => number > 40));

      await page.locator(".diagram .role .number").nth(41).tap();
      const heading = await page.getByRole("heading", { name: "Role 41 ·" }).boundingBox();
      assert.ok(heading.y < 500 && heading.x >= 0);
      assert.equal(addressOf(page).role, "41");
      const own = await drawn(page);
      assert.ok(own.length > 0 && own.every((ends) => ends.split(" ").includes("41")), String(own));
    },
    { viewport: { width: 390, height: 844 }, hasTouch: true },
  );

  test("a role keeps its colour in an aligned job, though its number changes", "/docs", async ({ page, daemon }) => {
    const stars = (fans) =>
      csv(
        "source,target",
        fans.flatMap((fan) => range(8).map((star) => [`fan${fan}`, `star${star}`])),
      );
    await daemon.call("PUT", "graphs/fans?directed=true&two_mode=false", stars(range(6)));
    const colorOfStars = async (job) => {
      const { role } = await daemon.get(`jobs/${job.id}/vertex?id=star0`);
      await page.goto(`${daemon.url}/#graph=fans&job=${job.id}`);
      await page.getByText(`· job ${job.id}`).waitFor();
      return { role, color: await page.locator(".diagram .role circle").nth(role).getAttribute("fill") };
    };
    const before = await colorOfStars(await daemon.run("fans", "roles"));
    await daemon.call("POST", "graphs/fans/edges", stars([6, 7, 8, 9]));
    const after = await colorOfStars(await daemon.run("fans", "roles", { align_to: "latest" }));
    assert.notEqual(after.role, before.role);
    assert.equal(after.color, before.color);
  });

  test("a random graph is said to have no roles", "/docs", async ({ page, daemon }) => {
    await daemon.call(
      "PUT",
      "graphs/random?directed=false",
      randomEdges(200, () => 0.05),
    );
    await daemon.run("random", "roles");
    await page.goto(`${daemon.url}/#graph=random&view=roles`);
    await region(page, "No role structure found").waitFor();
    assert.equal(await page.locator(".diagram, .role-card, .links").count(), 0);
    await page.getByLabel("Number of roles").selectOption("3");
    await page.getByText("these 3 roles may mean nothing").waitFor();
  });
}

suite("the roles", { prepare }, (test) => {
  readingTests(test);
  countTests(test);
});
