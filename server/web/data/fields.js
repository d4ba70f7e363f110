// Form fields made from the API's schemas, so that their defaults and bounds are the daemon's own.
/** @import {Schema} from "../lib/openapi.js" */
/** @import {Context} from "../lib/types.js" */
import { el, fill, prose, select } from "../lib/dom.js";
import { defaultOf, typeOf } from "../lib/openapi.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {HTMLElement} element
 * @property {HTMLInputElement | HTMLSelectElement} input
 * @property {() => unknown} read Undefined while it holds the default.
 */

/**
 * Text that is not of the schema's type is passed on as it is, for the daemon to take or refuse.
 * @param {string} text
 * @param {Schema} schema
 * @returns {unknown}
 */
function parse(text, schema) {
  if (schema.items) {
    return text.split(",").map((item) => parse(item.trim(), schema.items ?? {}));
  }
  const types = [schema, ...(schema.anyOf ?? [])].map(typeOf);
  if (types.includes("boolean")) {
    return text === "true";
  }
  const numeric = types.includes("integer") || types.includes("number");
  return numeric && Number.isFinite(Number(text)) ? Number(text) : text;
}

/**
 * Each is a value and its text. Undefined if the value is typed freely.
 * @param {Schema} schema
 * @param {Context} [context] Has the attributes and jobs that a value may name.
 * @returns {string[][] | undefined}
 */
function choicesOf(schema, context) {
  if (context && schema["x-names"] === "attribute") {
    return context.graph.attributes.map((name) => [name]);
  }
  if (context && schema["x-names"] === "job") {
    const words = (schema.anyOf ?? []).flatMap((one) => choicesOf(one) ?? []); // such as "latest"
    const fitting = context.jobs.filter(
      ({ type, status }) => status === "succeeded" && schema["x-job-types"]?.includes(type),
    );
    return [...words, ...fitting.map(({ id }) => [String(id), `job ${id}`]).reverse()];
  }
  const values = typeOf(schema) === "boolean" ? [true, false] : schema.enum;
  return values?.filter((one) => one !== null).map((one) => [String(one)]);
}

/**
 * @param {string} name
 * @param {Schema} schema
 * @param {string} value
 */
function textInput(name, schema, value) {
  const type = typeOf(schema);
  const bounds = { min: schema.minimum ?? schema.exclusiveMinimum, max: schema.maximum ?? schema.exclusiveMaximum };
  const numeric = type === "integer" || type === "number";
  const kind = numeric ? { type: "number", step: type === "number" ? "any" : 1, ...bounds } : {};
  return el("input", { name, value, placeholder: value || "default", ...kind });
}

/**
 * Picks several values, which stay in the order that they were picked in.
 * @param {string} name
 * @param {string[]} values
 * @param {string[]} fallback
 */
function listPicker(name, values, fallback) {
  let picked = fallback;
  const list = el("ol", { class: "row picked" });
  const input = select({ name, "aria-label": name, onchange: () => change([...picked, input.value]) }, []);
  const show = () => {
    const chips = picked.map((value) => {
      const onclick = () => change(picked.filter((other) => other !== value));
      return el(
        "li",
        {},
        el("button", { type: "button", class: "chip", "aria-label": `Remove ${value}`, onclick }, `${value} ×`),
      );
    });
    const left = values.filter((value) => !picked.includes(value));
    const invitation = values.length === 0 ? "none to pick" : picked.length > 0 ? "add…" : "default";
    fill(list, chips);
    fill(
      input,
      new Option(invitation, ""),
      left.map((value) => new Option(value, value)),
    );
  };
  const change = (/** @type {string[]} */ now) => {
    picked = now;
    show();
    input.focus();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  };
  show();
  return { input, list, read: () => (JSON.stringify(picked) === JSON.stringify(fallback) ? undefined : picked) };
}

/**
 * @param {string} name
 * @param {Schema} schema
 * @param {Context} [context]
 * @returns {Field}
 */
export function field(name, schema, context) {
  const hint = el("span", { class: "note" }, prose(schema.description));
  const choices = choicesOf(schema.items ?? schema, context);
  if (schema.items && choices) {
    const values = choices.map(([value]) => value);
    const { input, list, read } = listPicker(name, values, /** @type {string[]} */ (defaultOf(schema) ?? []));
    return { name, element: el("div", { class: "field" }, name, input, list, hint), input, read };
  }
  const fallback = String(defaultOf(schema) ?? "");
  const input = choices
    ? select({ name }, [...(fallback ? [] : [["", "default"]]), ...choices], fallback)
    : textInput(name, schema, fallback);
  const read = () => (input.value === "" || input.value === fallback ? undefined : parse(input.value, schema));
  return { name, element: el("label", { class: "field" }, name, input, hint), input, read };
}

/**
 * Takes away a field's default.
 * @param {Field} field
 * @param {string} [invitation]
 */
export function demand({ input }, invitation = "choose") {
  input.required = true;
  if (input instanceof HTMLSelectElement) {
    input.options[0].text = invitation;
  } else {
    input.placeholder = "";
  }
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
