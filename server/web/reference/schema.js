// A schema as a line of text, and an object's fields as a table.
/** @import {Child} from "../lib/dom.js" */
/** @import {Description, Schema} from "../lib/openapi.js" */
import { el, prose } from "../lib/dom.js";
import { referredName } from "../lib/openapi.js";

/** @typedef {{name: string, schema: Schema, description?: string, remark?: string}} Row */

/**
 * @param {Schema} schema
 * @returns {Child[]}
 */
export function typeText(schema) {
  if (schema.$ref) {
    return [el("a", { href: `#${referredName(schema.$ref)}` }, referredName(schema.$ref))];
  }
  if (schema.anyOf) {
    return schema.anyOf.flatMap((one, index) => [index > 0 && " or ", ...typeText(one)]);
  }
  if (schema.enum) {
    return [schema.enum.map(String).join(" | ")];
  }
  const [type, ...others] = [schema.type].flat();
  return [...(schema.items ? ["list of ", ...typeText(schema.items)] : [type]), ...others.map((one) => ` or ${one}`)];
}

/**
 * The names of the schemas that some part of the description refers to, directly or through others.
 * @param {Description} description
 * @param {unknown} part
 * @param {Set<string>} [found]
 */
export function namedSchemas(description, part, found = new Set()) {
  for (const [key, inner] of Object.entries(part instanceof Object ? part : {})) {
    const name = key === "$ref" && referredName(inner);
    if (name && !found.has(name)) {
      namedSchemas(description, description.components.schemas[name], found.add(name));
    }
    namedSchemas(description, inner, found);
  }
  return found;
}

/** @param {Schema} schema */
function limits(schema) {
  /** @type {[string, unknown][]} */
  const stated = [
    ["default", schema.default],
    ["at least", schema.minimum],
    ["above", schema.exclusiveMinimum],
    ["at most", schema.maximum],
    ["below", schema.exclusiveMaximum],
  ];
  const given = stated.filter(([, value]) => value !== undefined);
  return given.map(([words, value]) => `${words} ${JSON.stringify(value)}`).join(", ");
}

/**
 * Nested fields get dotted names.
 * @param {Schema} schema
 * @param {boolean} marksRequired For what is sent; in a reply nearly every field is always there.
 * @param {string} [prefix]
 * @returns {Row[]}
 */
export function fieldRows(schema, marksRequired, prefix = "") {
  if (schema.items) {
    return fieldRows(schema.items, marksRequired, `${prefix}[]`);
  }
  return Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => {
    const name = prefix ? `${prefix}.${key}` : key;
    const remark = marksRequired && schema.required?.includes(key) ? "required" : "";
    return [{ name, schema: inner, description: inner.description, remark }, ...fieldRows(inner, marksRequired, name)];
  });
}

/** @param {Row[]} rows */
export function fieldTable(rows) {
  const lines = rows.map(({ name, schema, description, remark }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, el("code", {}, name), remark && el("span", { class: "note" }, ` ${remark}`)),
      el("td", { class: "note" }, typeText(schema)),
      el("td", {}, prose(description), " ", el("span", { class: "note" }, limits(schema))),
    ),
  );
  return rows.length > 0 && el("table", {}, el("tbody", {}, lines));
}
