// One vertex: its attributes, its neighbours and the vertices most like it.
/** @import {Child} from "../lib/dom.js" */
/** @import {Context, Graph, Job, Query, Table, Vertex} from "../lib/types.js" */
import { ask, rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, facts, section } from "../lib/dom.js";
import { percent, rounded, whole } from "../lib/format.js";
import { deferred, pagedList } from "../lib/loading.js";
import { graphCall } from "./lookup.js";
import { labelOf, linkLine, linkList, vertexLink } from "./names.js";

/** @typedef {Vertex & {out: number, in: number}} Neighbor */
/** @typedef {Vertex & {path?: number[], map?: [number, number], role?: number, confidence?: number | null}} Known */

/**
 * @typedef {object} Setting What the page around the panel gives it.
 * @property {string | null} label The attribute that names vertices.
 * @property {() => void} onClose
 * @property {Query} [query] More for the job's `vertex`, such as `count`.
 * @property {(vertex: Known) => Child[] | Promise<Child[]>} [sections] What else there is to say of it.
 */

const MOST_NEIGHBORS = 1000;
const FIRST_NEIGHBORS = 10;
const MOST_SIMILAR = 8;

/**
 * A job may have been told a direction that its graph lacks.
 * @param {Neighbor} neighbor
 * @param {Graph} graph
 * @param {Job} [job]
 */
function describeTie(neighbor, { directed, weighted }, job) {
  const arrow = neighbor.out && neighbor.in ? "both ways" : neighbor.out ? "out" : "in";
  const weight = directed === false ? Math.max(neighbor.out, neighbor.in) : neighbor.out + neighbor.in;
  return [weighted && rounded(weight), (job?.params.directed ?? directed) && arrow].filter(Boolean).join(" · ");
}

/**
 * @param {Table<Neighbor>} neighbors
 * @param {(neighbor: Neighbor) => HTMLElement} lineOf
 */
function neighborSection({ total, items }, lineOf) {
  const heaviest = d3.sort(items, (neighbor) => -neighbor.out - neighbor.in);
  const first = { total: items.length, items: heaviest.slice(0, FIRST_NEIGHBORS) };
  const list = pagedList(first, (offset, limit) => heaviest.slice(offset, offset + limit), lineOf);
  const partial = total > items.length && el("p", { class: "note" }, `Of the first ${whole(items.length)} by id.`);
  return section(`Neighbours · ${whole(total)}`, partial, list);
}

/**
 * The search is exact and reads every vector, so the rest of the panel does not wait for it.
 * @param {Context} context
 * @param {Job} job
 * @param {string} id
 * @param {string | null} label
 */
function similarSection({ signal }, job, id, label) {
  const load = async () => {
    /** @type {(Vertex & {score: number})[]} */
    const items = await rows({
      path: `jobs/${job.id}/similar`,
      query: { id, attributes: label, k: MOST_SIMILAR },
      signal,
    });
    return items.length > 0
      ? linkList(items.map((one) => [vertexLink(one.id, labelOf(one, label)), one.score.toFixed(2)]))
      : el("p", { class: "note" }, "None.");
  };
  return section("Most similar", deferred(load, "Searching…"));
}

/**
 * @param {Context} context
 * @param {Job | undefined} job
 * @param {string} id
 * @param {Setting} setting
 */
export async function loadVertex(context, job, id, { label, onClose, query, sections }) {
  const { graph, signal } = context;
  const call = job
    ? { path: `jobs/${job.id}/vertex`, query: { id, ...query }, signal }
    : graphCall(context, "vertex", { id });
  /** @type {Known} */
  const vertex = await ask(call);
  /** @type {Table<Neighbor>} */
  const neighbors = await ask(graphCall(context, "neighbors", { id, attributes: label, limit: MOST_NEIGHBORS }));
  const name = labelOf(vertex, label);
  const certainty = typeof vertex.confidence === "number" ? `, confidence ${percent(vertex.confidence)}` : "";
  const attributes = Object.entries(vertex.attributes ?? {}).filter(([key, value]) => value !== null && key !== label);
  const element = el(
    "section",
    { class: "stack", "aria-label": "Vertex" },
    panelHeading(name, onClose),
    vertex.role !== undefined && el("p", { class: "note" }, `Role ${vertex.role}${certainty}`),
    facts([["id", id], ...attributes]),
    await sections?.(vertex),
    neighborSection(neighbors, (one) =>
      linkLine(vertexLink(one.id, labelOf(one, label)), describeTie(one, graph, job)),
    ),
    job && Boolean(job.links.features ?? job.links.factors) && similarSection(context, job, id, label),
    curlBox(call),
  );
  return { vertex, name, neighbors: neighbors.items, element };
}

/**
 * @param {string} title
 * @param {() => void} onClose
 */
export function panelHeading(title, onClose) {
  const close = el("button", { class: "quiet", onclick: onClose }, "Close");
  return el("div", { class: "row top" }, el("h2", { class: "spacer" }, title), close);
}
