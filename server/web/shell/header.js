// The bar that picks a graph and a view of it.
/** @import {Graph, Job} from "../lib/types.js" */
import { hrefOf } from "../lib/address.js";
import { brand } from "../lib/brand.js";
import { el, fill, landmark, refocus, select } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { forgetKey, storedKey } from "../lib/key.js";
import { themeButton } from "../lib/theme.js";
import { VIEWS } from "./views.js";

/**
 * @param {Graph[]} graphs
 * @param {Graph | undefined} graph
 * @param {string} view
 */
export function showHeader(graphs, graph, view) {
  const onchange = () => {
    location.hash = hrefOf({ graph: picker.value, view: VIEWS.has(view) ? view : null });
  };
  const choices = [...(graph ? [] : [["", "Pick a graph"]]), ...graphs.map(({ name }) => [name])];
  const picker = select({ id: "graph", "aria-label": "Graph", onchange }, choices, graph?.name);
  const tabs = [...VIEWS.keys()].map((name) => {
    const href = hrefOf({ graph: graph?.name, view: name });
    return el("a", { id: `tab-${name}`, href, "aria-current": name === view && "page" }, sentence(name));
  });
  const focused = document.activeElement?.id;
  fill(
    landmark("header"),
    brand(),
    graphs.length > 0 && picker,
    graph && el("nav", { class: "tabs", "aria-label": "Views" }, tabs),
    el("span", { class: "spacer" }),
    el("a", { class: "button", href: hrefOf({ graph: graph?.name, view: "add" }) }, "Add a graph"),
    el("a", { class: "button quiet", href: "docs" }, "API"),
    storedKey() && el("button", { class: "quiet", onclick: forgetKey }, "Forget the key"),
    themeButton(),
  );
  refocus(focused);
  document.title = [graph && VIEWS.has(view) && `${graph.name} · ${view}`, "Orrery"].filter(Boolean).join(" · ");
}

/**
 * Says that the job on show is of an earlier version of its graph.
 * @param {Graph} graph
 * @param {Job} job
 */
export function showOutdated({ name, version }, job) {
  const link = el("a", { href: hrefOf({ graph: name, view: "data" }) }, "Run a new job");
  const text = `Job ${job.id} shows version ${job.version} of ${name}, which is now at version ${version}. `;
  landmark("header").append(el("p", { class: "outdated note", role: "status" }, text, link));
}
