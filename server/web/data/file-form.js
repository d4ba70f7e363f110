// Sends a file. If the daemon cannot tell how to read it, its question is answered here and the file sent again.
/** @import {Call} from "../lib/api.js" */
/** @import {Field} from "./fields.js" */
import { ask, Problem } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, fill } from "../lib/dom.js";
import { isAbort, problemNote } from "../lib/notice.js";
import { loadDescription, parametersOf } from "../lib/openapi.js";
import { field, foldedFields, valuesOf } from "./fields.js";

/**
 * @template Reply
 * @typedef {object} Destination
 * @property {string} route As the API's description spells it.
 * @property {string} invitation
 * @property {(file: File) => string} pathFor
 * @property {HTMLElement} [extra] A field of the caller's own.
 * @property {(reply: Reply, call: Call) => void} onStored
 * @property {AbortSignal} signal
 */

/**
 * The options that a refusal names, like `header=true` or `member=`. Quotations from the file do not count.
 * @param {unknown} error
 * @param {Field[]} options
 */
function mentionedOptions(error, options) {
  const text = String(error).replace(/'[^']*'/g, "");
  return [...text.matchAll(/\b([a-z]+)=([\w-]*)/g)].flatMap(([, name, value]) =>
    options.filter((option) => option.name === name).map((option) => ({ option, value })),
  );
}

/**
 * The daemon's own choices, or else one for each value that the refusal names. Each sets only what is not yet set.
 * @param {unknown} error
 * @param {Field[]} options
 */
function choicesOf(error, options) {
  if (error instanceof Problem && error.choices.length) {
    return error.choices.map(({ label, options: values }) => ({
      label,
      settings: options
        .map((option) => ({ option, value: values[option.name] }))
        .filter(({ option, value }) => value && value !== option.input.value),
    }));
  }
  return mentionedOptions(error, options)
    .filter(({ value }) => value)
    .map((setting) => ({ label: undefined, settings: [setting] }));
}

/**
 * @param {string} invitation
 * @param {(file: File) => void} onFile
 */
function dropZone(invitation, onFile) {
  const onchange = () => {
    [...(input.files ?? [])].forEach(onFile);
    input.value = ""; // so that the same file, once corrected, can be picked again
  };
  const input = el("input", { type: "file", class: "unseen", onchange });
  const ondrop = (/** @type {DragEvent} */ event) => {
    event.preventDefault();
    event.stopPropagation();
    [...(event.dataTransfer?.files ?? [])].slice(0, 1).forEach(onFile);
  };
  return el("label", { class: "drop", ondrop }, input, el("strong", {}, invitation), "or click to choose one");
}

/**
 * @template Reply
 * @param {Destination<Reply>} destination
 */
export async function fileForm({ route, invitation, pathFor, extra, onStored, signal }) {
  const description = await loadDescription();
  const options = parametersOf(description, description.paths[route].put)
    .filter((parameter) => parameter.in === "query" && parameter.name !== "dry_run")
    .map(({ name, schema, description }) => field(name, { ...schema, description }));
  const fold = foldedFields("Reading options", options);
  const outcome = el("div", { class: "stack" });
  let sending = new AbortController();
  signal.addEventListener("abort", () => sending.abort());

  /**
   * @param {unknown} error
   * @param {File} file
   */
  function answers(error, file) {
    fold.open ||= mentionedOptions(error, options).some(({ value }) => !value);
    const buttons = choicesOf(error, options).map(({ label, settings }) => {
      const onclick = () => {
        for (const { option, value } of settings) {
          option.input.value = value;
        }
        return submit(file);
      };
      const text = settings.map(({ option, value }) => `${option.name}=${value}`).join(" ");
      return el("button", { class: "primary", title: label, onclick }, text);
    });
    return el("div", { class: "row" }, buttons, el("button", { onclick: () => submit(file) }, "Send again"));
  }

  /** @param {File} file */
  async function submit(file) {
    sending.abort();
    const own = (sending = new AbortController());
    const call = { method: "PUT", path: pathFor(file), query: valuesOf(options), file, signal: own.signal };
    const onclick = () => {
      own.abort();
      fill(outcome);
    };
    const progress = el("progress", { "aria-label": "Upload" });
    fill(outcome, el("div", { class: "row" }, `Reading ${file.name}`, progress, el("button", { onclick }, "Cancel")));
    try {
      const reply = /** @type {Reply} */ (await ask(call));
      fill(outcome);
      onStored(reply, call);
    } catch (error) {
      if (!isAbort(error)) {
        fill(outcome, problemNote(error), answers(error, file), curlBox(call));
      }
    }
  }

  return { element: el("div", { class: "stack" }, dropZone(invitation, submit), outcome, extra, fold), submit };
}
