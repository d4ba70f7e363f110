// One vertex's suggested links, each with its reasons.
/** @import {Child} from "../lib/dom.js" */
/** @import {Context, LinksJob} from "../lib/types.js" */
import { el, section } from "../lib/dom.js";
import { counted, percent } from "../lib/format.js";
import { pagedList } from "../lib/loading.js";
import { loadNames } from "../vertex/lookup.js";
import { linkLine, vertexLink } from "../vertex/names.js";

/** @typedef {{other: string, score: number, shared: number, reasons: {via: string[]}[]}} Suggestion */
/** @typedef {{links: Suggestion[], nearest: {other: string, score: number}[]}} Lists */

export const FIRST_SUGGESTIONS = 10;

/**
 * Why the suggestions should not be trusted, if they should not.
 * @param {LinksJob} job
 */
export function doubtOf({ summary: { predictable } }) {
  if (predictable === null) {
    return "Too few edges to test the suggestions";
  }
  return predictable ? undefined : "This graph is no more predictable than its degrees";
}

/**
 * @param {Suggestion} suggestion
 * @param {(id: string) => string} nameOf
 */
function reasonsText({ shared, reasons }, nameOf) {
  const paths = reasons.map(({ via }) => via.map(nameOf).join(" – "));
  if (paths.length === 0) {
    return "No short path joins them.";
  }
  if (reasons[0].via.length > 1) {
    return `By way of ${paths.join("; ")}`;
  }
  const lead = shared > paths.length ? `${counted(shared, "common neighbour")}, such as` : "Both are linked to";
  return `${lead} ${paths.join("; ")}`;
}

/**
 * @param {Context} context
 * @param {LinksJob} job
 * @param {Suggestion[]} suggestions
 * @param {string | null} label
 * @param {Child} drawing A link to where they are drawn.
 */
export async function suggestionsSection(context, job, suggestions, label, drawing) {
  const loadLines = async (/** @type {number} */ offset, /** @type {number} */ limit) => {
    const page = suggestions.slice(offset, offset + limit);
    const ids = page.flatMap(({ other, reasons }) => [other, ...reasons.flatMap(({ via }) => via)]);
    const nameOf = await loadNames(context, label, ids);
    return page.map((one) => {
      const text = el("span", {}, nameOf(one.other), el("small", {}, reasonsText(one, nameOf)));
      return linkLine(vertexLink(one.other, text), percent(one.score));
    });
  };
  const doubt = doubtOf(job);
  const first = { total: suggestions.length, items: await loadLines(0, FIRST_SUGGESTIONS) };
  return section(
    "Suggested links",
    doubt && el("p", { class: "problem" }, `${doubt}.`),
    first.total > 0
      ? [pagedList(first, loadLines, (line) => line), el("p", { class: "verdict" }, drawing)]
      : el("p", { class: "note" }, "None."),
  );
}
