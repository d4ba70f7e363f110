// Vertices as text and as links.
/** @import {Child} from "../lib/dom.js" */
/** @import {Vertex} from "../lib/types.js" */
import { go, hrefWith } from "../lib/address.js";
import { el } from "../lib/dom.js";

/**
 * @param {Vertex} vertex
 * @param {string | null} label The attribute that names vertices.
 */
export const labelOf = (vertex, label) => (label && vertex.attributes?.[label]) || vertex.id;

/**
 * A link that changes part of the address, and keeps the rest as it is when it is followed.
 * @param {import("../lib/types.js").Query} changes
 * @param {...(Child | Child[])} children
 */
export function placeLink(changes, ...children) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      go(changes);
    }
  };
  return el("a", { href: hrefWith(changes), onclick }, ...children);
}

/**
 * The changes to the address that open a vertex, and bring it into view.
 * @param {string} id
 */
export const placeOfVertex = (id) => ({ vertex: id, community: null, at: null });

/**
 * @param {string} id
 * @param {Child} text
 */
export const vertexLink = (id, text) => placeLink(placeOfVertex(id), text);

/**
 * @param {Child} link
 * @param {Child} [remark] On its right.
 */
export const linkLine = (link, remark) => el("li", {}, link, el("span", { class: "note" }, remark));

/** @param {[Child, Child][]} items */
export function linkList(items) {
  const lines = items.map(([link, remark]) => linkLine(link, remark));
  return el("ul", { class: "links" }, lines);
}
