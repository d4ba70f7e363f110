// What an aligned job found changed: the groups that were born, ended, split or merged, and the vertices that moved.
/** @import {Child} from "../lib/dom.js" */
/** @import {AlignedJob, Context, Page, Table} from "../lib/types.js" */
import { address, go, hrefOf } from "../lib/address.js";
import { ask } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, fill, prose, select } from "../lib/dom.js";
import { percent, sentence, vertexCount, whole } from "../lib/format.js";
import { groupTag } from "../lib/groups.js";
import { isAligned, viewOf } from "../lib/jobs.js";
import { deferred, pagedList } from "../lib/loading.js";
import {
  dataTable,
  figure,
  jobPicker,
  pageOffset,
  pager,
  SHEET_ROWS,
  verdictCard,
  viewFrame,
  whenAsked,
} from "../lib/sheet.js";
import { vertexDrawer } from "../vertex/drawer.js";
import { loadLabel, loadNames } from "../vertex/lookup.js";
import { vertexLink } from "../vertex/names.js";
import { lineageLoader } from "./lineages.js";

/** @typedef {{id: string, change: string, from: number | null, to: number | null, clarity: number | null, event: string | null}} Change */
/** @typedef {(lineages: number[]) => Promise<(lineage: number, when?: "before" | "now") => HTMLElement>} LoadTags */

const FIRST_EVENTS = 6;
const MOST_LISTED = 1000; // new groups, and former ones, that a summary has

/** @param {{type: string}} job */
const nounsOf = ({ type }) =>
  type === "roles" ? { one: "role", many: "roles" } : { one: "community", many: "communities" };

/**
 * Groups that are still there link to their place in the job's own view. Their sizes are known only for now, and those
 * of former groups only for before.
 * @param {Context} context
 * @param {AlignedJob} job
 * @returns {LoadTags}
 */
function tagLoader(context, job) {
  const noun = nounsOf(job).one;
  const view = viewOf(job);
  const load = lineageLoader(context, job, noun);
  return async (lineages) => {
    const groupOf = await load(lineages);
    return (lineage, when) => {
      const group = groupOf(lineage);
      const tag = groupTag(group);
      if (group.size && when === (group.id === undefined ? "before" : "now")) {
        tag.append(el("span", { class: "note" }, vertexCount(group.size)));
      }
      const href = hrefOf({ graph: context.graph.name, view, job: job.id, [noun]: group.id });
      return view && group.id !== undefined ? el("a", { href }, tag) : tag;
    };
  };
}

/**
 * @param {AlignedJob} job
 * @param {LoadTags} loadTags
 */
function eventFigures({ summary: { changes } }, loadTags) {
  /** @type {(title: string, caption: string, events: {before?: number[], now?: number[]}[]) => Child} */
  const figureOf = (title, caption, events) => {
    const loadLines = async (/** @type {number} */ offset, /** @type {number} */ limit) => {
      const page = events.slice(offset, offset + limit);
      const tagOf = await loadTags(page.flatMap((event) => Object.values(event).flat()));
      return page.map((event) => {
        const sideOf = (/** @type {"before" | "now"} */ when) =>
          event[when] &&
          el(
            "div",
            { class: "side" },
            event[when].map((lineage) => tagOf(lineage, when)),
          );
        return el("li", { class: "event" }, sideOf("before"), event.before && event.now && "→", sideOf("now"));
      });
    };
    const list = async () =>
      pagedList({ total: events.length, items: await loadLines(0, FIRST_EVENTS) }, loadLines, (line) => line);
    return events.length > 0 && figure(`${title} · ${whole(events.length)}`, caption, deferred(list));
  };
  const splits = changes.split.map(({ from, to }) => ({ before: [from], now: to }));
  const merges = changes.merged.map(({ from, to }) => ({ before: from, now: [to] }));
  const births = changes.born.map((lineage) => ({ now: [lineage] }));
  const ends = changes.ended.map((lineage) => ({ before: [lineage] }));
  return [
    figureOf("Split", "The largest part keeps the colour.", splits),
    figureOf("Merged", "The largest part keeps the colour.", merges),
    figureOf("Born", "New, and not mostly from one earlier group.", births),
    figureOf("Ended", "No more, and not mostly in one present group.", ends),
  ];
}

/** @param {AlignedJob} job */
function overview(job) {
  const { moved, gone, new: fresh, born, ended, split, merged } = job.summary.changes;
  const { one, many } = nounsOf(job);
  const events = Object.entries({ split, merged, born, ended }).map(([name, { length }]) => `${whole(length)} ${name}`);
  const arrivals = born.length + d3.sum(split, ({ to }) => to.length);
  const departures = ended.length + d3.sum(merged, ({ from }) => from.length);
  const partial = Math.max(arrivals, departures) >= MOST_LISTED ? ", at least" : "";
  return verdictCard(
    { title: moved > 0 ? `${vertexCount(moved)} changed ${one}` : `No vertex changed ${one}`, sound: true },
    el(
      "p",
      {},
      `Vertices: ${whole(fresh)} new, ${whole(gone)} gone. ${sentence(job.type === "gne" ? `top-level ${many}` : many)}: ${events.join(", ")}${partial}.`,
    ),
  );
}

/**
 * Resolves to the content of the card of vertices.
 * @param {Context} context
 * @param {AlignedJob} job
 * @param {string | null} label
 * @param {LoadTags} loadTags
 */
async function loadMovers(context, job, label, loadTags) {
  const change = address().get("change");
  const query = { change, offset: pageOffset(), limit: SHEET_ROWS };
  /** @type {Table<Change>} */
  const { total, items } = await ask({ path: `jobs/${job.id}/changes`, query, signal: context.signal });
  const [nameOf, tagOf] = await Promise.all([
    loadNames(
      context,
      label,
      items.map(({ id }) => id),
    ),
    loadTags(items.flatMap(({ from, to }) => [from, to]).filter((lineage) => lineage !== null)),
  ]);
  const lines = items.map(({ id, change, from, to, clarity, event }) => [
    change === "gone" ? id : vertexLink(id, nameOf(id)),
    event === "correction" ? "corrected" : event ? `moved in a ${event}` : change,
    ...[from, to].map((lineage) => lineage !== null && tagOf(lineage)),
    clarity !== null && percent(clarity),
  ]);
  const headings = [
    ...["vertex", "change", "from", "to"].map((title) => ({ title })),
    { title: "clarity", numeric: true },
  ];
  const kinds = [["", "all changes"], ["moved"], ["new"], ["gone"]];
  const onchange = () => go({ change: picker.value || null, offset: null });
  const picker = select({ id: "change", "aria-label": "Kind of change", onchange }, kinds, change ?? "");
  const doubt =
    job.type === "roles"
      ? "A corrected vertex counts as moved, though the earlier job had only misplaced it."
      : "One of low clarity is often a correction of the earlier job.";
  const caption = `Clearest moves first. ${doubt}`;
  return [
    el(
      "div",
      { class: "row" },
      el("h2", {}, "Vertices"),
      picker,
      el("span", { class: "spacer" }),
      total > 0 && pager(total),
    ),
    ...(total > 0
      ? [el("p", { class: "note" }, caption), dataTable("Changes", headings, lines)]
      : [el("p", { class: "note" }, "None.")]),
    curlBox({ path: `jobs/${job.id}/changes.csv`, query: { change } }),
  ];
}

/** @param {Context} context */
function explanation({ graph }) {
  const link = (/** @type {string} */ text, /** @type {Record<string, string>} */ place) =>
    el("a", { class: "button", href: hrefOf({ graph: graph.name, ...place }) }, text);
  const how =
    "When the graph has changed, run a galaxy or roles job with `align_to`, under More parameters. This view then shows what differs from the earlier job.";
  const steps = el(
    "div",
    { class: "row" },
    link("Add edges", { view: "add", use: "extend" }),
    link("Run a job", { view: "data" }),
  );
  return el(
    "div",
    { class: "sheet narrow" },
    el("div", { class: "card" }, el("h1", {}, "No job follows an earlier one yet"), el("p", {}, prose(how)), steps),
  );
}

/**
 * @param {Context} context
 * @param {AlignedJob} [job]
 * @returns {Promise<Page>}
 */
export async function changesPage(context, job) {
  if (!job) {
    return { element: explanation(context) };
  }
  const label = await loadLabel(context);
  const loadTags = tagLoader(context, job);
  const drawer = vertexDrawer(context, job, { label });
  const movers = el("section", { class: "card", "aria-label": "Vertices" });
  const show = whenAsked("change", async () => {
    const content = await loadMovers(context, job, label, loadTags);
    return () => fill(movers, content);
  });
  const aligned = context.jobs.filter(isAligned).map((one) => [String(one.id), `${nounsOf(one).many} (job ${one.id})`]);
  const toolbar = {
    title: `Changes in ${context.graph.name}`,
    note: `${nounsOf(job).many} of job ${job.id}, against job ${job.params.align_to}`,
    controls: [jobPicker(aligned, job)],
  };
  const sheet = el("div", { class: "sheet stack report" }, overview(job), eventFigures(job, loadTags), movers);
  return { element: viewFrame(toolbar, sheet, drawer.element), update: () => show().then(drawer.update) };
}
