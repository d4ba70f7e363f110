// Tells the reader what went wrong, or what happened out of sight.
/** @import {Child} from "./dom.js" */
import { el } from "./dom.js";
import { sentence } from "./format.js";

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export function problemNote(error) {
  return el("p", { class: "problem", role: "alert" }, sentence(error instanceof Error ? error.message : String(error)));
}

/** @param {() => unknown} onclick */
export const retryButton = (onclick) => el("button", { type: "button", onclick }, "Try again");

export const clearToast = () => document.querySelector(".toast")?.remove();

/**
 * Returns a function that takes the message away.
 * @param {...Child} content
 */
export function toast(...content) {
  clearToast();
  const dismiss = () => element.remove();
  const element = el("div", { class: "toast row" }, ...content, el("button", {}, "Dismiss"));
  element.querySelectorAll("button").forEach((button) => button.addEventListener("click", dismiss));
  document.body.append(element);
  return dismiss;
}

/**
 * Runs an action and, if it fails, offers to run it again.
 * @param {() => Promise<unknown> | undefined} action
 */
export async function retryable(action) {
  await action()?.catch(
    (error) =>
      isAbort(error) ||
      toast(
        problemNote(error),
        retryButton(() => retryable(action)),
      ),
  );
}

/**
 * For a failure that has no place of its own on the page.
 * @param {unknown} error
 */
export function report(error) {
  if (!isAbort(error)) {
    toast(problemNote(error));
  }
}
