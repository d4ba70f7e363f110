// The curl line that makes the same call as the page.
/** @import {Call} from "./api.js" */
import { urlOf } from "./api.js";
import { el } from "./dom.js";
import { storedKey } from "./key.js";

/** @param {string} word */
const quote = (word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {string} name */
function uploadFlags(name) {
  const looksLikePattern = /[[\]{}]/.test(name);
  return `${looksLikePattern ? "-g " : ""}-T ${quote(name.startsWith("-") ? `./${name}` : name)}`;
}

/**
 * @param {Call} call
 * @param {string} [saveAs]
 */
function curlLine(call, saveAs) {
  const words = [
    "curl",
    storedKey() && '-H "Authorization: Bearer $ORRERY_API_KEY"',
    saveAs && `-f -o ${quote(saveAs)}`,
    call.method && call.method !== (call.file ? "PUT" : call.json && "POST") && `-X ${call.method}`,
    call.file && uploadFlags(call.file.name),
    quote(urlOf(call)),
    call.json && `-d ${quote(JSON.stringify(call.json))}`,
  ];
  return words.filter(Boolean).join(" ");
}

/**
 * @param {Call} call
 * @param {string} [saveAs]
 */
export function curlBox(call, saveAs) {
  const line = curlLine(call, saveAs);
  const code = el("code", {}, line);
  const onclick = async () => {
    getSelection()?.selectAllChildren(code);
    // Browsers give the clipboard only to HTTPS and localhost.
    await navigator.clipboard?.writeText(line);
    button.textContent = navigator.clipboard ? "Copied" : "Selected";
  };
  const button = el("button", { type: "button", class: "quiet", "aria-live": "polite", onclick }, "Copy");
  return el("div", { class: "curl" }, code, button);
}
