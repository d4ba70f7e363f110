// How the daemon read a file, in words.
import { facts } from "../lib/dom.js";
import { sentence, whole } from "../lib/format.js";

const SEPARATORS = new Map(Object.entries({ ",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "spaces" }));

/**
 * @param {unknown} value
 * @returns {string}
 */
export function inWords(value) {
  switch (typeof value) {
    case "boolean":
      return value ? "yes" : "no";
    case "number":
      return whole(value);
    case "string":
      return SEPARATORS.get(value) ?? value;
    default:
      return Object.entries(value ?? {})
        .map(([name, part]) => (Array.isArray(value) ? inWords(part) : `${name}: ${inWords(part)}`))
        .join(", ");
  }
}

/** @param {Record<string, unknown>} values */
export function factsOf(values) {
  return facts(Object.entries(values).map(([name, value]) => [sentence(name.replaceAll("_", " ")), inWords(value)]));
}
