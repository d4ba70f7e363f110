// Photographs three views of the demo into the folder named, for the docs.
import { join } from "node:path";
import { settled, startBrowser, startDaemon, visit } from "./harness.js";

const daemon = await startDaemon(["--demo"]);
const browser = await startBrowser();
const shoot = (page, name) => page.screenshot({ path: join(process.argv[2], name) });
const steps = async (page) => {
  await settled(page);
  await shoot(page, "galaxy.png");
  await page.goto(`${daemon.url}/#view=roles`);
  await page.locator(".role-card:nth-child(4) .typical span:last-child a", { hasText: /\D/ }).waitFor();
  await shoot(page, "roles.png");
  await page.goto(`${daemon.url}/#view=table&cross=trade&rows=role&order=-degree`);
  await page.locator(".heat").first().waitFor();
  await shoot(page, "table.png");
};
try {
  await visit(browser, daemon.url, steps, { viewport: { width: 1280, height: 900 } });
} finally {
  await Promise.all([browser.close(), daemon.stop()]);
}
