// Adds a graph, from a file dropped anywhere on the window.
/** @import {Graph, Page} from "../lib/types.js" */
import { hrefOf } from "../lib/address.js";
import { graphPath } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { field } from "./fields.js";
import { fileForm } from "./file-form.js";
import { takeHandedOver, uploads } from "./uploads.js";

const NAME_LENGTH = 56;
const FORMATS =
  "Edge lists (CSV, TSV, SNAP, KONECT), adjacency tables, Matrix Market, GraphML, GEXF, GML, Pajek or JSON, " +
  "plain or compressed. The file goes to this daemon and nowhere else.";

/**
 * @param {File} file
 * @param {Graph[]} graphs
 */
function unusedName(file, graphs) {
  const words = file.name.split(".")[0].match(/\w+/g) ?? ["graph"];
  const stem = words.join("-").slice(0, NAME_LENGTH);
  let name = stem;
  for (let copy = 2; graphs.some((graph) => graph.name === name); copy++) {
    name = `${stem}-${copy}`;
  }
  return name;
}

/**
 * @param {Graph[]} graphs
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
export async function uploadPage(graphs, signal) {
  const name = field("name", { type: "string", description: "What the graph is called; the file's name by default." });
  const form = await fileForm({
    route: "/v1/graphs/{name}",
    invitation: "Drop a graph file here",
    pathFor: (file) => graphPath(name.input.value.trim() || unusedName(file, graphs)),
    extra: name.element,
    signal,
    onStored(/** @type {Graph} */ graph, call) {
      uploads.set(graph.name, { graph: call });
      location.hash = hrefOf({ graph: graph.name, view: "data" });
    },
  });
  takeHandedOver().slice(0, 1).forEach(form.submit);
  const card = el(
    "div",
    { class: "card" },
    el("h1", {}, "Add a graph"),
    el("p", { class: "note" }, FORMATS),
    form.element,
  );
  return { element: el("div", { class: "sheet narrow" }, card), drop: (files) => form.submit(files[0]) };
}
