// The API key. It stays in this tab's storage and travels only in a header.
import { el } from "./dom.js";

const STORED = "orrery-key";

/** @type {Promise<boolean> | null} */
let asking = null;

export const storedKey = () => sessionStorage.getItem(STORED);

export function forgetKey() {
  sessionStorage.removeItem(STORED);
  location.reload();
}

/**
 * Resolves to whether a key was given. Calls that are refused together share one prompt.
 * @param {string} reason
 */
export function askForKey(reason) {
  asking ??= new Promise((resolve) => {
    const input = el("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" });
    const onclose = () => {
      const given = dialog.returnValue === "use";
      if (given) {
        sessionStorage.setItem(STORED, input.value.trim());
      }
      dialog.remove();
      asking = null;
      resolve(given);
    };
    const form = el(
      "form",
      { method: "dialog", class: "stack" },
      el("h2", {}, reason),
      el("label", { class: "field" }, "API key", input),
      el("p", { class: "note" }, "It is kept until you close this tab."),
      el(
        "div",
        { class: "row" },
        el("button", { class: "primary", value: "use" }, "Use this key"),
        el("button", { value: "cancel", formnovalidate: true }, "Not now"),
      ),
    );
    const dialog = el("dialog", { "aria-label": reason, onclose }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
