// Shows the page that the address names.
/** @import {Graph, Job, Page} from "../lib/types.js" */
import { handOver } from "../data/uploads.js";
import { address, note } from "../lib/address.js";
import { ask, graphPath, rows } from "../lib/api.js";
import { el, fill, landmark, refocus } from "../lib/dom.js";
import { viewOf } from "../lib/jobs.js";
import { clearToast, isAbort, problemNote, report, retryable, retryButton } from "../lib/notice.js";
import { NEW_JOB } from "../lib/sheet.js";
import { startTheme } from "../lib/theme.js";
import { showHeader, showOutdated } from "./header.js";
import { VIEWS } from "./views.js";

// A change in any other part of the address is left to the page on show.
const PAGE_PARTS = ["graph", "view", "job", "by", "count", "use"];

/** @type {{leave: AbortController, page?: Page} | undefined} */
let current;

const loadUploadPage = async () => (await import("../data/upload-page.js")).uploadPage;

/** @param {string} url */
function pageIdentity(url) {
  const parts = new URLSearchParams(new URL(url).hash.slice(1));
  return JSON.stringify(PAGE_PARTS.map((part) => parts.get(part)));
}

/**
 * @param {Graph} graph
 * @param {string} name Of the view.
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
async function graphPage(graph, name, signal) {
  const view = VIEWS.get(name);
  if (!view) {
    throw new Error(`there is no view named "${name}"; pick one above`);
  }
  /** @type {Job[]} */
  const jobs = await rows({ path: "jobs", query: { graph: graph.name }, signal });
  const context = { graph, jobs, signal };
  const drawable = jobs.filter(view.shows ?? ((job) => viewOf(job) === name));
  const wanted = address().get("job");
  const usual = view.usual ? view.usual(context) : drawable.at(-1);
  const job = wanted ? drawable.find(({ id }) => String(id) === wanted) : usual;
  if (!job && view.type && (!wanted || wanted === NEW_JOB)) {
    return (await import("../data/page.js")).pendingPage(context, view.type);
  }
  if (!job && wanted && (view.type || view.shows)) {
    throw new Error(`this graph has no finished job ${wanted} to show here; its Data page lists its jobs`);
  }
  if (job) {
    note({ job: job.id }); // community and role numbers mean nothing in another job
  }
  if (job && job.version !== graph.version) {
    context.graph = await ask({ path: graphPath(graph.name), query: { version: job.version }, signal });
    showOutdated(graph, job);
  }
  return (await view.load())(context, /** @type {Job<never>} */ (job));
}

/**
 * A program that links to a job need not know which view shows it.
 * @param {AbortSignal} signal
 */
async function impliedView(signal) {
  const job = address().get("job");
  return job ? (viewOf(await ask({ path: `jobs/${encodeURIComponent(job)}`, signal })) ?? "data") : "galaxy";
}

/** @param {AbortSignal} signal */
async function buildPage(signal) {
  /** @type {Graph[]} */
  const graphs = await rows({ path: "graphs", signal });
  const name = address().get("graph") ?? d3.greatest(graphs, (graph) => graph.created_at)?.name;
  const view = name ? (address().get("view") ?? (await impliedView(signal))) : "add";
  const graph = graphs.find((other) => other.name === name);
  note({ graph: name, view });
  showHeader(graphs, graph, view);
  if (view === "add") {
    return (await loadUploadPage())(graphs, signal);
  }
  if (!graph) {
    throw new Error(`there is no graph named "${name}"; pick another above`);
  }
  return graphPage(graph, view, signal);
}

async function showPage() {
  clearToast();
  current?.leave.abort();
  /** @type {NonNullable<typeof current>} */
  const visit = { leave: new AbortController() };
  const main = landmark("main");
  const focusedId = document.activeElement?.id;
  current = visit;
  main.inert = true;
  try {
    const page = await buildPage(visit.leave.signal);
    visit.leave.signal.throwIfAborted();
    visit.page = page;
    fill(main, page.element);
    main.inert = false;
    refocus(focusedId);
    await page.update?.();
  } catch (error) {
    if (!visit.leave.signal.aborted) {
      visit.leave.abort();
      visit.page = undefined;
      const card = el("div", { class: "card" }, problemNote(error), retryButton(showPage));
      fill(main, el("div", { class: "sheet narrow" }, card));
      main.inert = false;
    }
  }
}

// What is on show stays if this fails.
async function updatePage() {
  if (!current?.page) {
    return showPage();
  }
  clearToast();
  await retryable(() => current?.page?.update?.());
}

/** @param {DragEvent} event */
function takeDrop(event) {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length > 0) {
    event.preventDefault();
    (current?.page?.drop ?? handOver)(files, /** @type {Node} */ (event.target));
  }
}

startTheme();
showHeader([], undefined, "");
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", takeDrop);
// The address changes before this event comes, so only the event knows what the page on show was built for.
addEventListener("hashchange", ({ oldURL, newURL }) =>
  pageIdentity(oldURL) === pageIdentity(newURL) ? updatePage() : showPage(),
);
addEventListener("revisit", updatePage);
addEventListener("refresh", showPage);
addEventListener("themechange", () => current?.page?.update && showPage()); // a page without one has no colours of its own
addEventListener("unhandledrejection", (event) => {
  report(event.reason);
  if (isAbort(event.reason)) {
    event.preventDefault();
  }
});
// The first view's code comes beside its data. The rest follows unasked, since a browser never retries a module that
// it once failed to fetch.
VIEWS.get(address().get("view") ?? "galaxy")?.load();
await showPage();
await Promise.all([loadUploadPage(), ...[...VIEWS.values()].map(({ load }) => load())]);
