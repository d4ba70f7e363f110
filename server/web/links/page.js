// Suggested links: how well they did on hidden edges, and the likeliest of the whole graph.
/** @import {Attributes, Context, LinksJob, Page, Vertex} from "../lib/types.js" */
/** @import {Lists} from "./suggestions.js" */
import { galaxyLink } from "../galaxy/sources.js";
import { rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { bar, el, section } from "../lib/dom.js";
import { counted, percent, vertexCount, whole } from "../lib/format.js";
import { dataTable, figure, jobPicker, NEW_JOB, SHEET_ROWS, verdictCard, viewFrame } from "../lib/sheet.js";
import { vertexDrawer } from "../vertex/drawer.js";
import { loadLabel, loadNames } from "../vertex/lookup.js";
import { labelOf, linkList, vertexLink } from "../vertex/names.js";
import { Search } from "../vertex/search.js";
import { doubtOf, FIRST_SUGGESTIONS, suggestionsSection } from "./suggestions.js";

/** @typedef {Vertex & {other: string, other_attributes?: Attributes, score: number, shared: number}} Pair */

const tenths = d3.format(".1%");

/** @param {LinksJob} job */
function verdict(job) {
  const { recall, recall_popularity, recall_common_neighbors, hidden_edges, tested_vertices } = job.summary;
  const doubt = doubtOf(job);
  if (recall === null) {
    return verdictCard({ title: String(doubt), sound: false });
  }
  const scores = Object.entries({
    "These suggestions": recall,
    "Most common neighbours": recall_common_neighbors ?? 0,
    "Most edges": recall_popularity ?? 0,
  });
  const method = `The share of a vertex's hidden edges among its ${counted(Number(job.params.k), "suggestion")}, beside two simple rules. The test hid ${counted(hidden_edges, "edge")} of ${vertexCount(tested_vertices)}.`;
  return verdictCard(
    { title: doubt ?? `The suggestions found ${tenths(recall)} of the edges hidden to test them`, sound: !doubt },
    el(
      "div",
      {},
      scores.map(([name, share]) => bar(name, share, tenths(share))),
    ),
    el("p", { class: "note" }, method),
  );
}

/**
 * Without directions, a pair that is on the lists of both its ends is shown once.
 * @param {Context} context
 * @param {LinksJob} job
 * @param {string | null} label
 */
async function likeliestFigure({ signal }, { id, summary: { directed, two_mode } }, label) {
  /** @type {Pair[]} */
  const pairs = await rows({
    path: `jobs/${id}/links`,
    query: { order: "score", attributes: label, limit: 2 * SHEET_ROWS },
    signal,
  });
  const keyOf = (/** @type {Pair} */ { id, other }) => JSON.stringify(directed ? [id, other] : [id, other].sort());
  const distinct = d3.groups(pairs, keyOf).map(([, [first]]) => first);
  const lines = distinct
    .slice(0, SHEET_ROWS)
    .map((pair) => [
      vertexLink(pair.id, labelOf(pair, label)),
      vertexLink(pair.other, labelOf({ id: pair.other, attributes: pair.other_attributes }, label)),
      percent(pair.score),
      ...(two_mode ? [] : [whole(pair.shared)]),
    ]);
  const headings = [
    ...(directed ? ["from", "to"] : ["vertex", "other vertex"]).map((title) => ({ title })),
    ...(two_mode ? ["chance"] : ["chance", "common neighbours"]).map((title) => ({ title, numeric: true })),
  ];
  const caption =
    lines.length > 0 ? "Open a vertex for its own list, with the reasons." : "There is nothing to suggest.";
  return figure("Likeliest missing edges", caption, lines.length > 0 && dataTable("Suggestions", headings, lines));
}

/**
 * @param {Context} context
 * @param {LinksJob} job
 * @param {Vertex & Lists} vertex
 * @param {string | null} label
 */
async function vertexSections(context, job, { id, links, nearest }, label) {
  const closest = nearest.slice(0, FIRST_SUGGESTIONS);
  const drawing = galaxyLink(context, { links: job.id, vertex: id, at: "links" }, "Draw them in the galaxy");
  const nameOf = await loadNames(
    context,
    label,
    closest.map(({ other }) => other),
  );
  const alike = linkList(closest.map(({ other, score }) => [vertexLink(other, nameOf(other)), score.toFixed(2)]));
  return [
    await suggestionsSection(context, job, links, label, drawing),
    closest.length > 0 && section("Most similar", alike),
  ];
}

/**
 * @param {Context} context
 * @param {LinksJob} job
 * @returns {Promise<Page>}
 */
export async function linksPage(context, job) {
  const { graph, jobs } = context;
  const label = await loadLabel(context);
  const sections = (/** @type {unknown} */ vertex) =>
    vertexSections(context, job, /** @type {Vertex & Lists} */ (vertex), label);
  const drawer = vertexDrawer(context, job, { label, sections });
  const others = jobs.filter(({ links }) => links.links).map(({ id }) => [String(id), `job ${id}`]);
  const toolbar = {
    title: `Suggested links in ${graph.name}`,
    note: counted(job.summary.links, "suggestion"),
    controls: [jobPicker([...others, [NEW_JOB, "Run another…"]], job), new Search(context, label).element],
  };
  const content = [
    verdict(job),
    await likeliestFigure(context, job, label),
    curlBox({ path: `jobs/${job.id}/links.csv` }),
  ];
  return {
    element: viewFrame(toolbar, el("div", { class: "sheet stack report" }, content), drawer.element),
    update: drawer.update,
  };
}
