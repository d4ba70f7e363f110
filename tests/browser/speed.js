// Prints the explorer's times on a generated graph, as docs/explorer.md has them. The argument is its number of vertices.
import { settled, startBrowser, startDaemon } from "./harness.js";

const VERTICES = Number(process.argv[2] ?? 1_000_000);
const GALAXY = "#graph=big&view=galaxy";
const WINDOW = { viewport: { width: 1400, height: 900 } };
const PAN_MS = 2000;

// Notes when the canvas first has a disc on it, counted from the start of the navigation.
function watchCanvas() {
  const { prototype } = CanvasRenderingContext2D;
  const { arc, clearRect } = prototype;
  window.frameCount = 0;
  prototype.arc = function (...circle) {
    requestAnimationFrame(() => (window.firstPicture ??= performance.now()));
    prototype.arc = arc;
    arc.apply(this, circle);
  };
  prototype.clearRect = function (...area) {
    window.frameCount++;
    clearRect.apply(this, area);
  };
}

// Drags the map round a circle, by one step at every frame.
async function pan(duration) {
  const canvas = document.getElementById("galaxy");
  const send = (type, time) => {
    const angle = (2 * Math.PI * time) / duration;
    const place = { clientX: 500 + 200 * Math.sin(angle), clientY: 650 - 200 * Math.cos(angle) };
    canvas.dispatchEvent(new MouseEvent(type, { ...place, bubbles: true, view: window }));
  };
  const [start, before] = [performance.now(), window.frameCount];
  send("mousedown", 0);
  while (performance.now() - start < duration) {
    send("mousemove", performance.now() - start);
    await new Promise(requestAnimationFrame);
  }
  const rate = (1000 * (window.frameCount - before)) / (performance.now() - start);
  send("mouseup", duration);
  return rate;
}

const print = (name, figure, unit) => console.log(`| ${name} | ${figure.toFixed(unit === "s" ? 2 : 0)} ${unit} |`);

async function measureGalaxy(page, url) {
  await page.addInitScript(watchCanvas);
  await page.goto(url + GALAXY);
  await settled(page);
  const [first, whole] = await page.evaluate(() => [window.firstPicture, performance.now()]);
  print("first picture", first / 1000, "s");
  print("with all its detail, names and ties", whole / 1000, "s");
  print("panning the whole graph", await page.evaluate(pan, PAN_MS), "frames/s");
  for (const zoom of [4, 8, 12, 32]) {
    await page.goto(`${url}${GALAXY}&at=0.2_0.2_${1 / zoom}`);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await settled(page);
    print(`panning at ${zoom} times the scale`, await page.evaluate(pan, PAN_MS), "frames/s");
  }
}

async function measureTable(page, url) {
  const time = async (name, parts, selector) => {
    const start = performance.now();
    await page.goto(`${url}#graph=big&view=table${parts}`);
    await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
    print(name, (performance.now() - start) / 1000, "s");
  };
  const jobs = "&job=1";
  await time("opening the table", jobs, "#sort-id");
  await time("sorting it by degree", `${jobs}&order=-degree`, '[aria-sort="descending"]');
  await time("a cross-table", `${jobs}&order=-degree&cross=level2`, ".heat");
}

const daemon = await startDaemon();
const browser = await startBrowser();
try {
  await daemon.call("POST", "graphs/big/generate", {
    model: "hierarchical",
    vertices: VERTICES,
    branching: [12, 10, 8, 6],
  });
  await daemon.run("big", "gne", { outputs: ["map"] });
  console.log("| step | result |\n|---|---|");
  const page = await browser.newPage(WINDOW);
  await measureGalaxy(page, `${daemon.url}/`);
  await measureTable(page, `${daemon.url}/`);
} finally {
  await Promise.all([browser.close(), daemon.stop()]);
}
