// Tells the reader what went wrong.
import { el } from "./dom.js";
import { sentence } from "./format.js";

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export function problemNote(error) {
  return el("p", { class: "problem", role: "alert" }, sentence(error instanceof Error ? error.message : String(error)));
}

/**
 * For a failure that has no place of its own on the page.
 * @param {unknown} error
 */
export function report(error) {
  if (isAbort(error)) {
    return;
  }
  document.querySelector(".toast")?.remove();
  /** @type {HTMLElement} */
  const dismiss = el("button", { onclick: () => toast.remove() }, "Dismiss");
  const toast = el("div", { class: "toast row" }, problemNote(error), dismiss);
  document.body.append(toast);
}
