// Adds a graph from a file, or changes one. The file is tried first, and stored only once the reader has seen the outcome.
/** @import {Call} from "../lib/api.js" */
/** @import {Graph, Page} from "../lib/types.js" */
/** @import {Options} from "./file-form.js" */
/** @import {Trial} from "./preview.js" */
import { address, hrefOf, note } from "../lib/address.js";
import { ask, graphPath } from "../lib/api.js";
import { actionButton, el, fill, select } from "../lib/dom.js";
import { problemNote, report, toast } from "../lib/notice.js";
import { field } from "./fields.js";
import { FileForm, progressRow, readingOptions } from "./file-form.js";
import { stemOf, unusedName } from "./graph-name.js";
import { columnPicker, firstRows, trialSummary } from "./preview.js";
import { takeHandedOver, uploads } from "./uploads.js";

const FORMATS =
  "Edge lists (CSV, TSV, SNAP, KONECT), adjacency tables, workbooks, Matrix Market, GraphML, GEXF, GML, Pajek or JSON, " +
  "plain or compressed. The file goes to this daemon and nowhere else.";

/** What can be done with a file, by the value of `use` in the address. */
const USES = [
  { value: "", text: "a new graph", action: "Add the graph", method: "PUT" },
  { value: "replace", text: "a replacement of", action: "Replace the graph", method: "PUT", query: { replace: true } },
  { value: "extend", text: "more edges for", action: "Add the edges", method: "POST", suffix: "/edges" },
  {
    value: "remove",
    text: "edges to remove from",
    action: "Remove the edges",
    method: "POST",
    suffix: "/edges",
    query: { remove: true },
  },
];

class Upload {
  #name = field("name", {
    type: "string",
    description: "Letters, digits, dots, dashes and underscores; the file's by default.",
  });

  /**
   * @param {Graph[]} graphs
   * @param {import("./fields.js").Field[]} options
   * @param {AbortSignal} signal
   */
  constructor(graphs, options, signal) {
    const onchange = () => {
      note({ use: this.use.value || null, graph: this.graphPicker.value });
      this.#showTarget();
      this.form.send();
    };
    this.graphs = graphs;
    this.signal = signal;
    const uses = USES.map(({ value, text }) => [value, text]);
    this.usePicker = select({ onchange }, uses, (graphs.length > 0 && address().get("use")) || "");
    this.graphPicker = select(
      { "aria-label": "The graph to change", onchange },
      graphs.map(({ name }) => [name]),
      address().get("graph") ?? "",
    );
    /** @type {FileForm<Trial>} */
    this.form = new FileForm({
      invitation: "Drop a graph file here",
      options,
      prominent: ["directed"],
      callFor: (file, given) =>
        this.#call(file, given, unusedName(stemOf(file.name) || "graph", graphs), { dry_run: true }),
      onReply: (trial, { file }) => this.#showTrial(trial, /** @type {File} */ (file)),
      showRows: (rows) => columnPicker(rows, [], this.form.options, (picked) => this.form.answer(picked)),
      signal,
    });
    options.forEach(({ input }) => input.addEventListener("change", () => this.form.send()));
    this.#showTarget();
  }

  get use() {
    return USES[this.usePicker.selectedIndex];
  }

  layOut() {
    const target = el(
      "div",
      { class: "row" },
      el("label", { class: "row" }, "The file is", this.usePicker),
      this.graphPicker,
    );
    const intro = [el("h1", {}, "Add a graph"), el("p", { class: "note" }, FORMATS)];
    const card = el(
      "div",
      { class: "card" },
      intro,
      this.graphs.length > 0 && target,
      this.#name.element,
      this.form.element,
    );
    return el("div", { class: "sheet narrow upload" }, card);
  }

  #showTarget() {
    this.graphPicker.hidden = !this.use.value;
    this.#name.element.hidden = !this.graphPicker.hidden;
  }

  /**
   * @param {File} file
   * @param {Options} options
   * @param {string} newName
   * @param {Call["query"]} [more]
   * @returns {Call}
   */
  #call(file, options, newName, more) {
    const { value, method, suffix = "", query } = this.use;
    return {
      method,
      path: graphPath(value ? this.graphPicker.value : newName) + suffix,
      query: { ...options, ...query, ...more },
      file,
    };
  }

  /**
   * @param {Trial} trial
   * @param {File} file
   */
  #showTrial(trial, file) {
    const { form, use } = this;
    const { options } = form;
    const { input } = this.#name;
    const suggested = stemOf(file.name) && trial.name;
    const outcome = el("div");
    const store = async () => {
      if (use.value || input.reportValidity()) {
        await this.#store(this.#call(file, options, input.value.trim() || suggested), outcome);
      }
    };
    if (!use.value) {
      input.setAttribute("placeholder", suggested || "the file's name has no Latin letter or digit; type one");
      input.required = !suggested;
    }
    const before = this.graphs.find(({ name }) => use.value && name === trial.name);
    return [
      el("h2", {}, file.name),
      firstRows(trial, (picked) => form.answer(picked)),
      el("div", { class: "row" }, trialSummary(trial, before), actionButton({ class: "primary" }, use.action, store)),
      outcome,
    ];
  }

  /**
   * It goes on if the reader leaves the page, and then tells how it ended.
   * @param {Call} call
   * @param {HTMLElement} outcome
   */
  async #store(call, outcome) {
    fill(outcome, progressRow(call));
    try {
      /** @type {Graph} */
      const { name } = await ask(call);
      const href = hrefOf({ graph: name, view: "data" });
      uploads.set(name, { graph: call });
      if (this.signal.aborted) {
        toast(el("p", { role: "status" }, el("a", { href }, `${call.file?.name} was stored in ${name}.`)));
      } else {
        location.hash = href;
      }
    } catch (error) {
      if (outcome.isConnected) {
        fill(outcome, problemNote(error));
      } else {
        report(error);
      }
    }
  }
}

/**
 * @param {Graph[]} graphs
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
export async function uploadPage(graphs, signal) {
  const upload = new Upload(graphs, await readingOptions("/v1/graphs/{name}"), signal);
  upload.form.take(takeHandedOver());
  return { element: upload.layOut(), drop: (files) => upload.form.take(files) };
}
