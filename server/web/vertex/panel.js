// One vertex: its attributes, its neighbours and the vertices most like it.
/** @import {Context, Job, Table, Vertex} from "../lib/types.js" */
import { go } from "../lib/address.js";
import { ask, graphPath, rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, facts, fill, section } from "../lib/dom.js";
import { percent, rounded, whole } from "../lib/format.js";
import { labelOf, linkList, vertexLink } from "./names.js";

/** @typedef {Vertex & {out: number, in: number}} Neighbor */
/** @typedef {Vertex & {path?: number[], map?: [number, number], role?: number, confidence?: number | null}} Known */

const MOST_NEIGHBORS = 1000;
const FIRST_NEIGHBORS = 10;
const MOST_SIMILAR = 8;

/**
 * @param {Neighbor} neighbor
 * @param {Context["graph"]} graph
 */
function describeTie(neighbor, { directed, weighted }) {
  const arrow = neighbor.out && neighbor.in ? "both ways" : neighbor.out ? "out" : "in";
  const weight = directed === false ? Math.max(neighbor.out, neighbor.in) : neighbor.out + neighbor.in;
  return [weighted && rounded(weight), directed && arrow].filter(Boolean).join(" · ");
}

/**
 * @param {Context["graph"]} graph
 * @param {Table<Neighbor>} neighbors
 * @param {string | null} label
 */
function neighborSection(graph, { total, items }, label) {
  const heaviest = d3.sort(items, (neighbor) => -neighbor.out - neighbor.in);
  const list = (/** @type {number} */ count) =>
    linkList(heaviest.slice(0, count).map((one) => [vertexLink(one.id, labelOf(one, label)), describeTie(one, graph)]));
  const onclick = () => fill(holder, list(items.length));
  const more = el(
    "button",
    { class: "quiet", onclick },
    `Show ${total > items.length ? "" : "all "}${whole(items.length)}`,
  );
  /** @type {HTMLElement} */
  const holder = el("div", {}, list(FIRST_NEIGHBORS), items.length > FIRST_NEIGHBORS && more);
  const partial = total > items.length && el("p", { class: "note" }, `Of the first ${whole(items.length)} by id.`);
  return section(`Neighbours · ${whole(total)}`, partial, holder);
}

/**
 * @param {Context} context
 * @param {Job} job
 * @param {string} id
 * @param {string | null} label The attribute that names vertices.
 */
export async function loadVertex({ graph, signal }, job, id, label) {
  const call = { path: `jobs/${job.id}/vertex`, query: { id }, signal };
  const query = { id, attributes: label };
  /** @type {Known} */
  const vertex = await ask(call);
  /** @type {Table<Neighbor>} */
  const neighbors = await ask({
    path: `${graphPath(graph.name)}/neighbors`,
    query: { ...query, limit: MOST_NEIGHBORS },
    signal,
  });

  // The search is exact and reads every vector, so the rest does not wait for it.
  const similar = el("div", {}, el("p", { class: "note" }, "Searching…"));
  const comparable = Boolean(job.links.features ?? job.links.factors);
  if (comparable) {
    rows({ path: `jobs/${job.id}/similar`, query: { ...query, k: MOST_SIMILAR }, signal }).then(
      (/** @type {(Vertex & {score: number})[]} */ items) =>
        fill(similar, linkList(items.map((one) => [vertexLink(one.id, labelOf(one, label)), one.score.toFixed(2)]))),
    );
  }

  const name = labelOf(vertex, label);
  const certainty = typeof vertex.confidence === "number" ? `, confidence ${percent(vertex.confidence)}` : "";
  const attributes = Object.entries(vertex.attributes ?? {}).filter(([key, value]) => value !== null && key !== label);
  const close = el("button", { class: "quiet", onclick: () => go({ vertex: null }) }, "Close");
  const element = el(
    "section",
    { class: "stack", "aria-label": "Vertex" },
    el("div", { class: "row top" }, el("h2", { class: "spacer" }, name), close),
    vertex.role !== undefined && el("p", { class: "note" }, `Role ${vertex.role}${certainty}`),
    facts([["id", id], ...attributes]),
    neighborSection(graph, neighbors, label),
    comparable && section("Most similar", similar),
    curlBox(call),
  );
  return { vertex, name, neighbors: neighbors.items, element };
}
