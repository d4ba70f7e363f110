// Communities or roles against an attribute. Each cell leads to its vertices.
/** @import {Group, Query} from "../lib/types.js" */
import { address } from "../lib/address.js";
import { el } from "../lib/dom.js";
import { percent, roundedWithin, whole } from "../lib/format.js";
import { groupTag } from "../lib/groups.js";
import { dataTable } from "../lib/sheet.js";
import { placeLink } from "../vertex/names.js";
import { placeWithFilter } from "./filters.js";

/** @typedef {{kind: string, value?: string, min?: number, max?: number, count: number}} Column */
/** @typedef {{group: number, size: number, counts: number[]}} Row */
/** @typedef {{vertices: number, groups: number, distinct: number, columns: Column[], rows: Row[]}} Crosstab */

/** @param {Column} column */
function titleOf({ kind, value, min = 0, max = 0 }) {
  const format = Number.isInteger(min) && Number.isInteger(max) ? String : roundedWithin(min, max);
  return value ?? (kind === "range" ? `${format(min)} to ${format(max)}` : `(${kind})`);
}

/**
 * No filter picks the other values.
 * @param {string} attribute
 * @param {Column} column
 * @returns {Query | undefined}
 */
function placeOf(attribute, { kind, value = "", min, max }) {
  return kind === "other"
    ? undefined
    : placeWithFilter(min === undefined ? { attribute, value } : { attribute, min, max });
}

/**
 * @param {Crosstab} crosstab
 * @param {string} title Of the groups.
 */
function caption({ groups, rows, columns, distinct }, title) {
  const has = (/** @type {string} */ wanted) => columns.some(({ kind }) => kind === wanted);
  const plain = address().get("ramp") === "off";
  const sentences = [
    `Counts of vertices; the shade is the share of the ${title}.`,
    rows.length < groups && `The rows are the largest ${whole(rows.length)} of ${whole(groups)}.`,
    has("other") && `There are ${whole(distinct)} values.`,
  ];
  const toggle = placeLink({ ramp: plain ? null : "off" }, plain ? "Show as ranges" : "Show as categories");
  const numeric = columns.some(({ min }) => min !== undefined);
  return el(
    "p",
    { class: "note" },
    `${sentences.filter(Boolean).join(" ")} `,
    (has("range") || (plain && numeric)) && toggle,
  );
}

/**
 * @param {Crosstab} crosstab
 * @param {string} attribute
 * @param {{part: string, title: string, groupOf: (id: number) => Group}} grouping
 */
export function crossTable(crosstab, attribute, { part, title, groupOf }) {
  const { vertices, columns, rows } = crosstab;
  const places = columns.map((column) => placeOf(attribute, column));
  /** @type {(size: number, counts: number[], place: Query) => HTMLElement[]} */
  const cellsOf = (size, counts, place) =>
    counts.map((count, column) => {
      const target = count > 0 && places[column];
      const properties = { class: count ? "numeric heat" : "numeric note", title: percent(count / size) };
      const content = target ? placeLink({ ...target, ...place }, whole(count)) : whole(count);
      return el("td", { ...properties, style: `--share: ${count / size}` }, content);
    });
  const lines = rows.map(({ group, size, counts }) => {
    const place = { [part]: group, offset: null };
    return [placeLink(place, groupTag(groupOf(group))), whole(size), ...cellsOf(size, counts, place)];
  });
  const totals = columns.map(({ count }) => count);
  const headings = ["all", ...columns.map(titleOf)].map((text) => ({ title: text, numeric: true }));
  const body = [["All", whole(vertices), ...cellsOf(vertices, totals, {})], ...lines];
  return [dataTable(`${title} by ${attribute}`, [{ title }, ...headings], body), caption(crosstab, title)];
}
