// Takes a file and its reading options. If the daemon refuses it with a question, that is answered here.
/** @import {Call} from "../lib/api.js" */
/** @import {Child} from "../lib/dom.js" */
/** @import {Field} from "./fields.js" */
import { ask, Problem } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, fill } from "../lib/dom.js";
import { isAbort, problemNote } from "../lib/notice.js";
import { loadDescription, parametersOf } from "../lib/openapi.js";
import { field, fieldGrid, foldedFields, valuesOf } from "./fields.js";

/** @typedef {Record<string, string>} Options */

/**
 * @template Reply
 * @typedef {object} Destination
 * @property {string} invitation
 * @property {Field[]} options
 * @property {string[]} [prominent] The options outside the fold.
 * @property {(file: File, options: Options) => Call} callFor
 * @property {(reply: Reply, call: Call) => Child[] | void} onReply What it returns is shown.
 * @property {(rows: string[][]) => Child} [showRows] For a refusal that comes with the file's first rows.
 * @property {AbortSignal} signal
 */

const NOT_FOR_READING = ["dry_run", "replace"];

/** @param {string} route As the API's description spells it. */
export async function readingOptions(route) {
  const description = await loadDescription();
  return parametersOf(description, description.paths[route].put)
    .filter((parameter) => parameter.in === "query" && !NOT_FOR_READING.includes(parameter.name))
    .map(({ name, schema, description }) => field(name, { ...schema, description }));
}

/** @param {Options} options */
const spelled = (options) =>
  Object.entries(options)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");

/**
 * The options that a refusal names, like `header=true` or `member=`. Quotations from the file do not count.
 * @param {unknown} error
 * @param {Field[]} options
 */
function mentionedOptions(error, options) {
  const text = String(error).replace(/'[^']*'/g, "");
  const mentions = [...text.matchAll(/\b([a-z_]+)=([\w-]*)/g)].map(([, name, value]) => ({ name, value }));
  return mentions.filter(({ name }) => options.some((option) => option.name === name));
}

/**
 * A refusal that names an option as it was sent is quoting the mistake, not suggesting a cure.
 * @param {{name: string, value: string}} mention
 * @param {Options} sent
 */
const isSuggestion = ({ name, value }, sent) => value !== "" && !sent[name]?.startsWith(value);

/**
 * The dry run of an upload can be cancelled. Any other call cannot, since the daemon may already have all of the file.
 * @param {Call} call
 * @param {() => void} [onCancel]
 */
export function progressRow({ file }, onCancel) {
  const text = onCancel ? `Reading ${file?.name}` : `Storing ${file?.name}; this cannot be cancelled`;
  const cancel = onCancel && el("button", { onclick: onCancel }, "Cancel");
  return el("div", { class: "row" }, text, el("progress", { "aria-label": "Upload" }), cancel);
}

/** @template Reply */
export class FileForm {
  /** @type {File | undefined} */
  #file;
  /** @type {Options} They override the form's options, and hold for this file only. */
  #answers = {};
  #sending = new AbortController();
  #outcome = el("div", { class: "stack" });

  /** @param {Destination<Reply>} destination */
  constructor(destination) {
    const { invitation, options, prominent = [], signal } = destination;
    const onchange = () => {
      this.take([...(input.files ?? [])]);
      input.value = ""; // so that the same file, once corrected, can be picked again
    };
    const input = el("input", { type: "file", class: "unseen", onchange });
    const zone = el("label", { class: "drop" }, input, el("strong", {}, invitation), "or click to choose one");
    const [shown, folded] = [true, false].map((side) =>
      options.filter(({ name }) => prominent.includes(name) === side),
    );
    this.destination = destination;
    this.fold = foldedFields("Reading options", folded);
    this.element = el("div", { class: "stack" }, zone, this.#outcome, fieldGrid(shown), this.fold);
    options.forEach(({ name, input }) => input.addEventListener("change", () => delete this.#answers[name]));
    signal.addEventListener("abort", () => this.#sending.abort());
  }

  /** The options that the file is sent with. */
  get options() {
    const given = Object.entries(valuesOf(this.destination.options)).map(([name, value]) => [name, String(value)]);
    return /** @type {Options} */ ({ ...Object.fromEntries(given), ...this.#answers });
  }

  /** @param {File[]} files */
  take(files) {
    this.#clear();
    if (files.length > 1) {
      fill(this.#outcome, problemNote(`one file at a time, please; none of these ${files.length} was read`));
    } else {
      this.#file = files[0];
      this.send();
    }
  }

  /** @param {Options} answers */
  answer(answers) {
    Object.assign(this.#answers, answers);
    return this.send();
  }

  /** Sends the file, if there is one. */
  async send() {
    if (!this.#file) {
      return;
    }
    this.#sending.abort();
    const { signal } = (this.#sending = new AbortController());
    const { options } = this;
    const call = this.destination.callFor(this.#file, options);
    const dry = Boolean(call.query?.dry_run);
    const focusedId = document.activeElement?.id;
    fill(this.#outcome, progressRow(call, dry ? () => this.#clear() : undefined));
    try {
      const reply = /** @type {Reply} */ (await ask(dry ? { ...call, signal } : call));
      fill(this.#outcome, this.destination.onReply(reply, call) ?? [], this.#answered());
    } catch (error) {
      if (!isAbort(error)) {
        fill(this.#outcome, this.#refusal(error, options), this.#answered(), curlBox(call));
      }
    }
    if (focusedId) {
      document.getElementById(focusedId)?.focus();
    }
  }

  #clear() {
    this.#sending.abort();
    this.#file = undefined;
    this.#answers = {};
    fill(this.#outcome);
  }

  #answered() {
    const onclick = () => this.take(this.#file ? [this.#file] : []);
    const text = spelled(this.#answers);
    return (
      text && el("p", { class: "note" }, `For this file: ${text}. `, el("button", { class: "more", onclick }, "Undo"))
    );
  }

  /**
   * Offers the daemon's own choices, or else each value that its message suggests.
   * @param {unknown} error
   * @param {Options} sent
   */
  #refusal(error, sent) {
    const { choices = [], preview = undefined, code = "" } = error instanceof Problem ? error : {};
    const mentions = mentionedOptions(error, this.destination.options);
    const suggested = mentions.filter((one) => isSuggestion(one, sent));
    const offered =
      choices.length > 0 ? choices : suggested.map(({ name, value }) => ({ label: "", options: { [name]: value } }));
    const buttons = offered.map(({ label, options }, index) => {
      const news = Object.fromEntries(Object.entries(options).filter(([name, value]) => sent[name] !== value));
      const properties = { class: index === 0 && "primary", onclick: () => this.answer(news) };
      return el("button", properties, label, el("code", {}, spelled(news)));
    });
    this.fold.open ||= choices.length === 0 && suggested.length < mentions.length;
    const again = code !== "file_changed" && el("button", { onclick: () => this.send() }, "Send again");
    return [
      problemNote(error),
      el("div", { class: "row choices" }, buttons, again),
      preview && this.destination.showRows?.(preview),
    ];
  }
}
