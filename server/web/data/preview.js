// A file's first rows, with the columns that will be the ends and the weight, and what the graph would come to.
/** @import {Graph} from "../lib/types.js" */
/** @import {Options} from "./file-form.js" */
import { el } from "../lib/dom.js";
import { counted, shorten, vertexCount, whole } from "../lib/format.js";

/**
 * @typedef {object} Outcome
 * @property {string[][]} [preview]
 * @property {{source: string, target: string, weight: number}[]} first_edges Of the whole graph.
 * @property {{reading: Graph["reading"]}} [change] For a file that adds or removes edges.
 */

/** @typedef {Graph & Outcome} Trial The reply to a dry run. */

const PARTS = ["source", "target", "weight"];
const CELL_LENGTH = 28;

/**
 * @param {HTMLElement[]} headings
 * @param {string[][]} rows
 * @param {(column: number) => boolean} isUsed
 */
function table(headings, rows, isUsed) {
  const line = (/** @type {string[]} */ row) =>
    el(
      "tr",
      {},
      row.map((cell, column) => el("td", { class: isUsed(column) && "used" }, shorten(cell, CELL_LENGTH))),
    );
  const grid = el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, rows.map(line)));
  return el("div", { class: "preview", role: "region", "aria-label": "First rows", tabindex: 0 }, grid);
}

/**
 * Each column has a button for each part that it could play. A column that is given a part hands its own to the column
 * that had that one, so a click on the source's "target" reverses the edges.
 * @param {string[][]} rows
 * @param {string[]} header Empty if the file has none, or that is not known.
 * @param {Record<string, unknown>} chosen The column of each part, as the API names or numbers it.
 * @param {(options: Options) => void} onPick
 */
export function columnPicker(rows, header, chosen, onPick) {
  const width = d3.max([header, ...rows], (row) => row.length) ?? 0;
  const isNamed = (/** @type {number} */ column) =>
    header.filter((name) => name && name === header[column]).length === 1;
  const nameOf = (/** @type {number} */ column) => (isNamed(column) ? header[column] : `column ${column + 1}`);
  const optionOf = (/** @type {number} */ column) =>
    isNamed(column) && /\p{L}/u.test(header[column]) ? header[column] : String(column + 1);
  const columnOf = (/** @type {string} */ part) =>
    d3
      .range(width)
      .find((column) => [header[column], `column ${column + 1}`, String(column + 1)].includes(String(chosen[part])));
  const partOf = (/** @type {number} */ column) => PARTS.find((part) => columnOf(part) === column);

  const pick = (/** @type {string} */ part, /** @type {number} */ column) => {
    const own = partOf(column);
    const places = new Map(PARTS.map((one) => [one, columnOf(one)])).set(part, column);
    if (own) {
      places.set(own, own === "weight" ? undefined : columnOf(part));
    }
    const placed = [...places].flatMap(([one, place]) => (place === undefined ? [] : [[one, optionOf(place)]]));
    onPick({ ...(own === "weight" && { weight: "none" }), ...Object.fromEntries(placed) });
  };
  const heading = (/** @type {number} */ column) => {
    const buttons = PARTS.map((part) => {
      const state = {
        "aria-pressed": String(partOf(column) === part),
        "aria-label": `${nameOf(column)} as the ${part}`,
      };
      return el("button", { id: `${part}-${column}`, ...state, onclick: () => pick(part, column) }, part);
    });
    return el("th", { scope: "col" }, el("div", { class: "parts" }, buttons), shorten(nameOf(column), CELL_LENGTH));
  };
  return table(d3.range(width).map(heading), rows, (column) => Boolean(partOf(column)));
}

/** @param {Trial} trial */
function edgeTable({ first_edges, weighted }) {
  const width = weighted ? PARTS.length : 2;
  const rows = first_edges.map(({ source, target, weight }) => [source, target, String(weight)].slice(0, width));
  const headings = PARTS.slice(0, width).map((part) => el("th", { scope: "col" }, part));
  return table(headings, rows, () => true);
}

/**
 * An edge list shows its own rows. Other formats have no columns to pick, and show the edges that were read, unless
 * those are mixed with a stored graph's.
 * @param {Trial} trial
 * @param {(options: Options) => void} onPick
 */
export function firstRows(trial, onPick) {
  const { preview, change } = trial;
  const { reading } = change ?? trial;
  if (reading.format !== "edges" || !preview) {
    return !change && edgeTable(trial);
  }
  const rows = preview.slice(Number(reading.title_rows ?? 0));
  const header = reading.header ? (rows.shift() ?? []) : [];
  const unnamed = reading.row_labels && header.length < (rows[0]?.length ?? 0) ? [""] : []; // as R writes row names
  return columnPicker(rows, [...unnamed, ...header], reading, onPick);
}

/**
 * Nothing for a one-mode graph.
 * @param {Graph} graph
 */
export function sidesNote({ reading }) {
  const sides = /** @type {{a: number, b: number} | undefined} */ (reading.sides);
  const named = (/** @type {unknown} */ column) => (reading.header && column ? ` (${column})` : "");
  return (
    sides &&
    el(
      "p",
      {},
      `Two-mode: ${whole(sides.a)} on side a${named(reading.source)} and ${whole(sides.b)} on side b${named(reading.target)}.`,
    )
  );
}

/**
 * @param {Graph} graph
 * @param {Graph} [before] The version that it would follow.
 */
export function sizeOf({ vertices, edges }, before) {
  const change = (/** @type {number} */ by) => (before ? ` (${by < 0 ? "−" : "+"}${whole(Math.abs(by))})` : "");
  return `${vertexCount(vertices)}${change(vertices - (before?.vertices ?? 0))}, ${counted(edges, "edge")}${change(edges - (before?.edges ?? 0))}`;
}

/**
 * What an upload would store, and what in the file it would not keep as written.
 * @param {Trial} trial
 * @param {Graph} [before]
 */
export function trialSummary(trial, before) {
  const { directed, weighted } = trial;
  const { reading } = trial.change ?? trial;
  const facts = [
    directed === null ? "direction not known" : directed ? "directed" : "undirected",
    weighted ? "weighted" : "unweighted",
    reading.merged_rows && `${counted(Number(reading.merged_rows), "repeated row")} merged`,
    reading.dropped_rows && `${counted(Number(reading.dropped_rows), "row")} left out`,
  ];
  return el(
    "div",
    { class: "trial", role: "status" },
    el("h2", {}, `Would have ${sizeOf(trial, before)}`),
    el("p", { class: "note" }, facts.filter(Boolean).join(" · ")),
    sidesNote(trial),
    Boolean(reading.warning) && el("p", { class: "problem" }, String(reading.warning)),
  );
}
