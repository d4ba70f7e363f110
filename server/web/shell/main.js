// Shows the page that the address names.
/** @import {Graph, Job, Page} from "../lib/types.js" */
import { dataPage, pendingPage } from "../data/page.js";
import { acceptDrops, uploadPage } from "../data/upload-page.js";
import { galaxyPage } from "../galaxy/page.js";
import { address, note } from "../lib/address.js";
import { rows } from "../lib/api.js";
import { el, fill, landmark } from "../lib/dom.js";
import { isAbort, problemNote, report } from "../lib/notice.js";
import { startTheme } from "../lib/theme.js";
import { rolesPage } from "../roles/page.js";
import { showHeader } from "./header.js";

// A change in any other part of the address is left to the page on show.
const PAGE_PARTS = ["graph", "view", "job", "count"];

/** @type {{leave: AbortController, page?: Page} | undefined} */
let current;

/** @param {string} url */
function pageIdentity(url) {
  const parts = new URLSearchParams(new URL(url).hash.slice(1));
  return JSON.stringify(PAGE_PARTS.map((part) => parts.get(part)));
}

/**
 * @param {Graph} graph
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
async function graphPage(graph, signal) {
  /** @type {Job[]} */
  const jobs = await rows({ path: "jobs", query: { graph: graph.name }, signal });
  const context = { graph, jobs, signal };
  const view = address().get("view");
  if (view === "data") {
    return dataPage(context);
  }
  const type = view === "roles" ? "roles" : "gne";
  const drawable = jobs.filter((job) => job.links[type === "roles" ? "role-graph" : "map"]);
  const wanted = address().get("job");
  const job = wanted ? drawable.find(({ id }) => String(id) === wanted) : drawable.at(-1);
  if (!job && wanted) {
    throw new Error(`this graph has no finished job ${wanted} to show here; its Data page lists its jobs`);
  }
  if (!job) {
    return pendingPage(context, type);
  }
  note({ job: job.id }); // community and role numbers mean nothing in another job
  return (type === "roles" ? rolesPage : galaxyPage)(context, /** @type {Job<never>} */ (job));
}

/** @param {AbortSignal} signal */
async function buildPage(signal) {
  /** @type {Graph[]} */
  const graphs = await rows({ path: "graphs", signal });
  const name = address().get("graph") ?? d3.greatest(graphs, (graph) => graph.created_at)?.name;
  const view = name ? (address().get("view") ?? "galaxy") : "add";
  const graph = graphs.find((other) => other.name === name);
  note({ graph: name, view });
  showHeader(graphs, graph, view);
  if (view === "add") {
    return uploadPage(graphs, signal);
  }
  if (!graph) {
    throw new Error(`there is no graph named "${name}"; pick another above`);
  }
  return graphPage(graph, signal);
}

async function showPage() {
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
    if (focusedId) {
      document.getElementById(focusedId)?.focus({ preventScroll: true });
    }
  } catch (error) {
    if (!visit.leave.signal.aborted) {
      const retry = el("button", { onclick: showPage }, "Try again");
      fill(main, el("div", { class: "sheet narrow" }, el("div", { class: "card" }, problemNote(error), retry)));
      main.inert = false;
    }
    return;
  }
  await visit.page.update?.();
}

startTheme();
showHeader([], undefined, "");
acceptDrops();
// The address changes before this event comes, so only the event knows what the page on show was built for.
addEventListener("hashchange", ({ oldURL, newURL }) =>
  current?.page && pageIdentity(oldURL) === pageIdentity(newURL) ? current.page.update?.() : showPage(),
);
addEventListener("refresh", showPage);
addEventListener("themechange", () => ["galaxy", "roles"].includes(address().get("view") ?? "") && showPage());
addEventListener("unhandledrejection", (event) => {
  report(event.reason);
  if (isAbort(event.reason)) {
    event.preventDefault();
  }
});
showPage();
