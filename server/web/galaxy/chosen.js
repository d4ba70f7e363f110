// The vertex that is open in the galaxy: its panel, with what other jobs say of it, and its marks on the map.
/** @import {Context, LabelsJob, LinksJob, Vertex} from "../lib/types.js" */
/** @import {Prediction} from "../labels/evidence.js" */
/** @import {Lists} from "../links/suggestions.js" */
/** @import {Details} from "./details.js" */
/** @import {Community} from "./tree.js" */
import { predictionSection } from "../labels/evidence.js";
import { ask } from "../lib/api.js";
import { FIRST_SUGGESTIONS, suggestionsSection } from "../links/suggestions.js";
import { labelOf, placeLink } from "../vertex/names.js";
import { loadVertex } from "../vertex/panel.js";

/** @typedef {Awaited<ReturnType<typeof loadChosen>>} Chosen */

/**
 * @param {Context} context
 * @param {Details} details
 * @param {string} id
 * @param {{linksJob?: LinksJob, onClose: () => void}} setting
 */
export async function loadChosen(context, { job, label, source }, id, { linksJob, onClose }) {
  /** @type {<Reply>(of: {id: number}, id: string) => Promise<Reply>} */
  const vertexOf = (of, id) => ask({ path: `jobs/${of.id}/vertex`, query: { id }, signal: context.signal });
  const labelsJob = /** @type {LabelsJob | undefined} */ (source.job?.type === "labels" ? source.job : undefined);
  const links = linksJob ? /** @type {Lists} */ (await vertexOf(linksJob, id)).links : [];
  const overview = placeLink({ at: "links" }, "Show them all on the map");
  const sections = async () => [
    labelsJob && predictionSection(labelsJob, /** @type {Prediction} */ (await vertexOf(labelsJob, id))),
    linksJob && (await suggestionsSection(context, linksJob, links, label, overview)),
  ];
  const placeOf = async (/** @type {{other: string}} */ { other }) => {
    /** @type {Vertex & {map: [number, number]}} */
    const vertex = await vertexOf(job, other);
    return { id: other, vector: vertex.map, name: labelOf(vertex, label) };
  };
  const [loaded, suggested] = await Promise.all([
    loadVertex(context, job, id, { label, onClose, sections }),
    Promise.all(links.slice(0, FIRST_SUGGESTIONS).map(placeOf)),
  ]);
  return { ...loaded, suggested, source, linksJob };
}

/**
 * @param {Chosen} chosen
 * @param {Community} leaf
 */
export function selectionOf({ vertex, name, neighbors, suggested }, leaf) {
  const point = { ...vertex, vector: /** @type {[number, number]} */ (vertex.map) };
  return { point, leaf, name, neighbors: neighbors.map(({ id }) => id), suggested };
}
