// One page of vertices, under headings that sort them.
/** @import {Group, Makeup, Vertex} from "../lib/types.js" */
import { address, go } from "../lib/address.js";
import { el } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { groupTag } from "../lib/groups.js";
import { dataTable } from "../lib/sheet.js";
import { labelOf, placeLink, vertexLink } from "../vertex/names.js";
import { BY_ATTRIBUTE } from "./filters.js";

/** @typedef {Vertex & {degree: number, community: number, role: number}} Row */
/** @typedef {{part: string, title: "community" | "role", groupOf: (id: number) => Group}} GroupColumn */

/**
 * Numbers start with the greatest.
 * @param {string} key As the daemon's `order` names it.
 * @param {string} text
 * @param {boolean} [numeric]
 * @returns {import("../lib/sheet.js").Heading}
 */
function sortingHeading(key, text, numeric) {
  const order = address().get("order") ?? "id";
  const [first, second] = numeric ? [`-${key}`, key] : [key, `-${key}`];
  const onclick = () => go({ order: order === first ? second : first, offset: null });
  const sorted = order === key ? "ascending" : order === `-${key}` ? "descending" : undefined;
  return { title: el("button", { id: `sort-${key}`, onclick }, text), numeric, sorted };
}

/**
 * @param {Row[]} rows
 * @param {GroupColumn[]} groupings
 * @param {string[]} attributes
 * @param {Makeup} makeup Of the graph.
 */
export function vertexTable(rows, groupings, attributes, { label, attributes: tallies }) {
  const others = attributes.filter((name) => name !== label);
  const headings = [
    ...(label ? [sortingHeading(BY_ATTRIBUTE + label, label)] : []),
    sortingHeading("id", "id"),
    sortingHeading("degree", "degree", true),
    ...groupings.map(({ title }) => sortingHeading(title, title)),
    ...others.map((name) => sortingHeading(BY_ATTRIBUTE + name, name, Boolean(tallies[name]?.numbers))),
  ];
  const lines = rows.map((row) => [
    vertexLink(row.id, labelOf(row, label)),
    ...(label ? [row.id] : []),
    whole(row.degree),
    ...groupings.map(({ part, title, groupOf }) =>
      placeLink({ [part]: row[title], offset: null }, groupTag(groupOf(row[title]))),
    ),
    ...others.map((name) => row.attributes?.[name]),
  ]);
  return dataTable("Vertices", headings, lines);
}
