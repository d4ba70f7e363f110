// Form fields made from the API's schemas, so that their defaults and bounds are the daemon's own.
/** @import {Schema} from "../lib/openapi.js" */
import { el, prose, select } from "../lib/dom.js";
import { typeOf } from "../lib/openapi.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {HTMLElement} element
 * @property {HTMLInputElement | HTMLSelectElement} input
 * @property {() => unknown} read Undefined while it holds the default.
 */

/**
 * @param {string} text
 * @param {Schema} schema
 */
function parse(text, schema) {
  switch (typeOf(schema)) {
    case "boolean":
      return text === "true";
    case "integer":
    case "number":
      return Number(text);
    case "array":
      return text.split(",").map((item) => item.trim());
    default:
      return text;
  }
}

/**
 * @param {string} name
 * @param {Schema} schema
 * @param {string} value
 */
function inputFor(name, schema, value) {
  const type = typeOf(schema);
  const choices = type === "boolean" ? [true, false] : schema.enum;
  if (choices) {
    return select({ name }, [...(value ? [] : [["", "automatic"]]), ...choices.map((one) => [String(one)])], value);
  }
  const bounds = { min: schema.minimum ?? schema.exclusiveMinimum, max: schema.maximum ?? schema.exclusiveMaximum };
  const numeric = type === "integer" || type === "number";
  const kind = numeric ? { type: "number", step: type === "number" ? "any" : 1, ...bounds } : {};
  return el("input", { name, value, placeholder: value || "automatic", ...kind });
}

/**
 * @param {string} name
 * @param {Schema} schema
 * @returns {Field}
 */
export function field(name, schema) {
  const fallback = String(schema.default ?? "");
  const input = inputFor(name, schema, fallback);
  const hint = el("span", { class: "note" }, prose(schema.description));
  const element = el("label", { class: "field" }, name, input, hint);
  const read = () => (input.value === "" || input.value === fallback ? undefined : parse(input.value, schema));
  return { name, element, input, read };
}

/** @param {Field[]} fields */
export function valuesOf(fields) {
  const pairs = fields.map(({ name, read }) => [name, read()]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}

/** @param {Field[]} fields */
export function fieldGrid(fields) {
  const elements = fields.map(({ element }) => element);
  return el("div", { class: "fields" }, elements);
}

/**
 * Fields behind a fold, which opens if one of them is wrong.
 * @param {string} title
 * @param {Field[]} fields
 */
export function foldedFields(title, fields) {
  const fold = el("details", {}, el("summary", {}, title), fieldGrid(fields));
  fold.addEventListener("invalid", () => (fold.open = true), { capture: true });
  return fold;
}
