// A graph's attributes, and a form that adds a table of them.
/** @import {Context} from "../lib/types.js" */
/** @import {AttributesReply} from "./uploads.js" */
import { refresh } from "../lib/address.js";
import { graphPath } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, question } from "../lib/dom.js";
import { counted, vertexCount } from "../lib/format.js";
import { FileForm, readingOptions } from "./file-form.js";
import { factsOf } from "./reading.js";
import { handOver, uploads } from "./uploads.js";

/** @param {AttributesReply} reply */
function matchNote({ matched, unknown_ids }) {
  const unknown = unknown_ids ? `; ${counted(unknown_ids, "row")} named no vertex of this graph` : "";
  return el("p", { role: "status", class: unknown_ids ? "problem" : "" }, `Matched ${vertexCount(matched)}${unknown}.`);
}

/**
 * The card, and what its page does with dropped files.
 * @param {Context} context
 */
export async function attributesCard({ graph, signal }) {
  const replaces = el("input", { type: "checkbox" });
  const form = new FileForm({
    invitation: "Drop a table of attributes here",
    options: await readingOptions("/v1/graphs/{name}/attributes"),
    callFor: (file, query) => ({
      method: replaces.checked ? "PUT" : "PATCH",
      path: `${graphPath(graph.name)}/attributes`,
      query,
      file,
    }),
    onReply(/** @type {AttributesReply} */ reply, call) {
      uploads.set(graph.name, { ...uploads.get(graph.name), attributes: { call, reply } });
      refresh();
    },
    signal,
  });
  const last = uploads.get(graph.name)?.attributes;
  const names = graph.attributes.map((name) => el("span", { class: "chip" }, name));
  const element = el(
    "section",
    { class: "card", "aria-label": "Attributes" },
    el("h2", {}, "Attributes"),
    el("p", { class: "note" }, "A row for each vertex: its id, then any columns. They name and colour the views."),
    names.length > 0 && el("div", { class: "row" }, names),
    last && [matchNote(last.reply), factsOf(last.reply.reading), curlBox(last.call)],
    names.length > 0 &&
      el(
        "label",
        { class: "row top note" },
        replaces,
        "Replace whole columns: a vertex without a row loses its values in them",
      ),
    form.element,
  );

  /**
   * Outside the card, a file could be either a table or a graph.
   * @param {File[]} files
   * @param {Node} target
   */
  async function drop(files, target) {
    const [table, edges] = [`Attributes of ${graph.name}`, "A graph, or edges"];
    const settled = element.contains(target) || files.length > 1;
    const answer = settled ? table : await question(`What is in ${files[0].name}?`, [], [table, edges], "Cancel");
    if (answer === table) {
      form.take(files);
      element.scrollIntoView({ block: "nearest" });
    } else if (answer === edges) {
      handOver(files);
    }
  }

  return { element, drop };
}
