// The API key. It stays in this tab's storage and travels only in a header.
import { el, question } from "./dom.js";

const STORED = "orrery-key";

/** @type {Promise<string> | null} */
let asking = null;

export const storedKey = () => sessionStorage.getItem(STORED);

/** @param {string} key */
export const keepKey = (key) => sessionStorage.setItem(STORED, key);

export function forgetKey() {
  sessionStorage.removeItem(STORED);
  location.reload();
}

/**
 * Resolves to the key given, if any. Calls that are refused together share one prompt.
 * @param {string} reason
 */
export function askForKey(reason) {
  const input = el("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" });
  const content = [
    el("label", { class: "field" }, "API key", input),
    el("p", { class: "note" }, "It is kept until you close this tab."),
  ];
  asking ??= question(reason, content, ["Use this key"], "Not now").then((answer) => {
    asking = null;
    return answer && input.value.trim();
  });
  return asking;
}
