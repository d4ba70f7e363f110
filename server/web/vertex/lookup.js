// What vertices are called, for a page whose job does not say.
/** @import {Context, Makeup, Query, Vertex} from "../lib/types.js" */
import { graphPath, rows } from "../lib/api.js";
import { labelOf } from "./names.js";

const IDS_AT_ONCE = 25; // so that long ones fit in an address

/**
 * A result of the version of the graph that is on show.
 * @param {Context} context
 * @param {string} result
 * @param {Query} [query]
 */
export function graphCall({ graph, signal }, result, query) {
  return { path: `${graphPath(graph.name)}/${result}`, query: { version: graph.version, ...query }, signal };
}

/**
 * The attribute that names vertices.
 * @param {Context} context
 */
export async function loadLabel(context) {
  /** @type {Makeup[]} */
  const [{ label }] = await rows(graphCall(context, "makeup", { fields: "label" }));
  return label;
}

/**
 * Resolves to a function from an id to its name.
 * @param {Context} context
 * @param {string | null} label
 * @param {string[]} ids
 */
export async function loadNames(context, label, ids) {
  const distinct = label ? [...new Set(ids)] : [];
  const batches = d3.range(0, distinct.length, IDS_AT_ONCE).map((first) => distinct.slice(first, first + IDS_AT_ONCE));
  /** @type {(batch: string[]) => Promise<Vertex[]>} */
  const load = (batch) => rows(graphCall(context, "table", { ids: JSON.stringify(batch), attributes: label }));
  const found = (await Promise.all(batches.map(load))).flat();
  const names = new Map(found.map((vertex) => [vertex.id, labelOf(vertex, label)]));
  return (/** @type {string} */ id) => names.get(id) ?? id;
}
