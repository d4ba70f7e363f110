// The conditions on attributes and degree: in the address, in the daemon's query, in words, and the form that adds one.
/** @import {Group, Makeup, Query} from "../lib/types.js" */
import { address, go } from "../lib/address.js";
import { el, fill, select } from "../lib/dom.js";
import { isContinuous } from "../lib/groups.js";

/**
 * @typedef {object} Filter It has a value, which is "" for none, or else one bound or both.
 * @property {string} [attribute] Absent for the degree.
 * @property {string} [value]
 * @property {number} [min]
 * @property {number} [max]
 */

/** @typedef {{part: string, title: string, groups: Group[]}} Grouping What one part of the address can pick from. */

export const BY_ATTRIBUTE = "attribute:";

/** @returns {Filter[]} */
export function readFilters() {
  try {
    return JSON.parse(address().get("filters") ?? "[]").map((/** @type {Filter} */ filter) => ({ ...filter }));
  } catch {
    throw new Error("the filters in this address are damaged; open the Table tab to start afresh");
  }
}

/**
 * The changes to the address that set these filters.
 * @param {Filter[]} filters
 */
const placeOfFilters = (filters) => ({ filters: filters.length > 0 ? JSON.stringify(filters) : null, offset: null });

/**
 * It replaces any other on the same column.
 * @param {Filter} filter
 */
export const placeWithFilter = (filter) =>
  placeOfFilters([...readFilters().filter(({ attribute }) => attribute !== filter.attribute), filter]);

/** @param {number} index */
export const placeWithoutFilter = (index) => placeOfFilters(readFilters().filter((_, other) => other !== index));

/**
 * @param {Filter[]} filters
 * @returns {Query}
 */
export function queryOf(filters) {
  const list = (/** @type {"value" | "min" | "max"} */ key) => {
    const given = filters.filter((filter) => filter.attribute !== undefined && filter[key] !== undefined);
    return given.length > 0 ? JSON.stringify(given.map((filter) => `${filter.attribute}:${filter[key]}`)) : null;
  };
  const degree = filters.find(({ attribute }) => attribute === undefined);
  return { where: list("value"), min: list("min"), max: list("max"), min_degree: degree?.min, max_degree: degree?.max };
}

/** @param {Filter} filter */
export function inWords({ attribute = "degree", value, min, max }) {
  if (value !== undefined) {
    return value === "" ? `${attribute} is missing` : `${attribute}: ${value}`;
  }
  if (min === undefined || max === undefined) {
    return `${attribute} ${min === undefined ? `≤ ${max}` : `≥ ${min}`}`;
  }
  return `${attribute}: ${min === max ? min : `${min} to ${max}`}`;
}

/** @typedef {{inputs: HTMLElement[], place: () => Query}} Control */

/**
 * With neither bound, an attribute's filter is for the vertices that lack it.
 * @param {string} [attribute]
 * @returns {Control}
 */
function boundsControl(attribute) {
  const kind = attribute === undefined ? { min: 0, step: 1 } : { step: "any" };
  const inputs = ["at least", "at most"].map((placeholder) =>
    el("input", { type: "number", "aria-label": placeholder, placeholder, ...kind }),
  );
  const place = () => {
    const [min, max] = inputs.map(({ value }) => (value === "" ? undefined : Number(value)));
    if (min !== undefined || max !== undefined) {
      return placeWithFilter({ attribute, min, max });
    }
    return attribute === undefined ? {} : placeWithFilter({ attribute, value: "" });
  };
  return { inputs, place };
}

/**
 * @param {string} attribute
 * @param {(string | number)[]} common Offered as the reader types.
 * @returns {Control}
 */
function valueControl(attribute, common) {
  const input = el("input", { "aria-label": "Value", placeholder: "value; empty for missing", list: "common" });
  const options = common.map((value) => el("option", { value }));
  const place = () => placeWithFilter({ attribute, value: input.value });
  return { inputs: [input, el("datalist", { id: "common" }, options)], place };
}

/**
 * @param {Grouping} grouping
 * @returns {Control}
 */
function groupControl({ part, title, groups }) {
  const choices = groups.map(({ id, name }) => [String(id), name]);
  const picker = select({ "aria-label": `Which ${title}` }, choices);
  return { inputs: [picker], place: () => ({ [part]: picker.value, offset: null }) };
}

/**
 * @param {Grouping[]} groupings
 * @param {string[]} attributes
 * @param {(attribute: string) => Promise<Makeup>} loadMakeup Of the whole graph.
 */
export function filterForm(groupings, attributes, loadMakeup) {
  /** @type {Control | undefined} */
  let control;
  const controlOf = async (/** @type {string} */ column) => {
    const grouping = groupings.find(({ part }) => part === column);
    if (!column.startsWith(BY_ATTRIBUTE)) {
      return grouping ? groupControl(grouping) : column ? boundsControl() : undefined;
    }
    const name = column.slice(BY_ATTRIBUTE.length);
    const tally = (await loadMakeup(name)).attributes[name];
    const common = tally.top.map(({ value }) => value);
    return isContinuous(tally) ? boundsControl(name) : valueControl(name, common);
  };
  const onchange = async () => {
    const column = picker.value;
    const made = await controlOf(column);
    if (column === picker.value) {
      control = made;
      fill(rest, control && [...control.inputs, el("button", { class: "primary" }, "Filter")]);
    }
  };
  const choices = [
    ["", "Add a filter…"],
    ...groupings.map(({ part, title }) => [part, title]),
    ["degree"],
    ...attributes.map((name) => [BY_ATTRIBUTE + name, name]),
  ];
  const picker = select({ id: "filter", "aria-label": "Add a filter", onchange }, choices);
  const rest = el("span", { class: "row" });
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    go(control?.place() ?? {});
  };
  return el("form", { class: "row", onsubmit }, picker, rest);
}
