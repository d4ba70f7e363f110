// Picks one of several results, in any of its forms, and saves it.
/** @import {Graph, Job} from "../lib/types.js" */
import { download, graphPath } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, fill, select } from "../lib/dom.js";
import { formsOf, loadDescription } from "../lib/openapi.js";

/**
 * It never begins as a flag does.
 * @param {Graph} graph
 * @param {string} rest
 */
export const fileNameOf = ({ name }, rest) => `${name.replace(/^-/, "_")}-${rest}`;

/**
 * @param {Graph} graph
 * @param {Job} [job] Without one, the graph's own tables are offered.
 */
export async function downloads(graph, job) {
  const description = await loadDescription();
  const linked = Object.keys(job?.links ?? {}).filter((name) => name !== "self" && name !== "events");
  const results = job ? linked : ["vertices", "edges"];
  const route = job ? "/v1/jobs/{id}/" : "/v1/graphs/{name}/";
  const choices = results.flatMap((name) => [
    ...formsOf(description, route + name).map((suffix) => [name + suffix]),
    [name, name.includes(".") ? name : `${name}.json`],
  ]);
  const call = () => ({ path: `${job ? `jobs/${job.id}` : graphPath(graph.name)}/${picker.value}` });
  const fileName = () => fileNameOf(graph, `${job ? `job${job.id}-` : ""}${picker.selectedOptions[0].text}`);
  const onchange = () => fill(curl, curlBox(call(), fileName()));
  const onclick = async () => {
    button.textContent = "Downloading…";
    await download(call(), fileName()).finally(() => (button.textContent = "Download"));
  };
  const curl = el("div");
  const picker = select({ "aria-label": "Result", onchange }, choices);
  const button = el("button", { onclick }, "Download");
  onchange();
  return el("div", { class: "stack" }, el("div", { class: "row" }, picker, button), curl);
}
