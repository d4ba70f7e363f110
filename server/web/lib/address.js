// What is on show lives in the address's fragment, so that any view can be bookmarked.
/** @import {Query} from "./types.js" */

export const address = () => new URLSearchParams(location.hash.slice(1));

/**
 * @param {Query} changes A null removes that part.
 * @param {URLSearchParams} [parts]
 */
export function hrefWith(changes, parts = address()) {
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === undefined) {
      parts.delete(name);
    } else {
      parts.set(name, String(value));
    }
  }
  return `#${parts}`;
}

/** @param {Query} parts */
export const hrefOf = (parts) => hrefWith(parts, new URLSearchParams());

/**
 * Going where the address already points shows that place afresh.
 * @param {Query} changes
 */
export function go(changes) {
  const before = location.hash;
  location.hash = hrefWith(changes);
  if (location.hash === before) {
    dispatchEvent(new Event("revisit"));
  }
}

/**
 * Records a change that is on show already, without a step in the history.
 * @param {Query} changes
 */
export function note(changes) {
  history.replaceState(null, "", hrefWith(changes));
}

/** Builds the page again from what the daemon now holds. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}
