// A graph as it was read, its attributes and its jobs.
/** @import {Context, Graph, Page} from "../lib/types.js" */
import { hrefOf, note, refresh } from "../lib/address.js";
import { graphPath, send } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, section } from "../lib/dom.js";
import { jobTypes, loadDescription } from "../lib/openapi.js";
import { attributesCard } from "./attributes-card.js";
import { downloads } from "./downloads.js";
import { jobForm } from "./job-form.js";
import { JobList } from "./job-list.js";
import { sidesNote, sizeOf } from "./preview.js";
import { factsOf, inWords } from "./reading.js";
import { uploads } from "./uploads.js";

/** @param {Graph} graph */
async function graphCard(graph) {
  const { name, directed, weighted, components, isolated, self_loops, version } = graph;
  const { direction, generator, ...reading } = graph.reading;
  const onclick = async () => {
    if (confirm(`Delete ${name}, with all its jobs and results?`)) {
      await send({ method: "DELETE", path: graphPath(name), query: { cascade: true } });
      uploads.delete(name);
      location.hash = "";
    }
  };
  const model =
    Boolean(generator) &&
    el(
      "details",
      {},
      el("summary", {}, "The model"),
      el("p", { class: "curl" }, el("code", {}, JSON.stringify(generator))),
    );
  const remove = el("button", { class: "quiet", onclick }, "Delete the graph");
  const change = (/** @type {string} */ use, /** @type {string} */ text) =>
    el("a", { class: "button", href: hrefOf({ graph: name, view: "add", use }) }, text);
  const directedText = `${inWords(directed ?? "not known")}${direction ? ` (${direction})` : ""}`;
  return el(
    "div",
    { class: "card" },
    el("div", { class: "row" }, el("h1", { class: "spacer" }, name), remove),
    el("p", { class: "lead" }, sizeOf(graph)),
    sidesNote(graph),
    factsOf({ directed: directedText, weighted, components, isolated, self_loops, version }),
    el("div", { class: "row" }, change("extend", "Add edges"), change("replace", "Replace")),
    section("How it was read", factsOf(reading), model, curlBox(uploads.get(name)?.graph ?? { path: graphPath(name) })),
    section("Tables", await downloads(graph)),
  );
}

/**
 * @param {Context} context
 * @returns {Promise<Page>}
 */
export async function dataPage(context) {
  const list = new JobList(context);
  const types = jobTypes(await loadDescription());
  const forms = await Promise.all(types.map((type) => jobForm(context, type, () => list.refresh())));
  const attributes = await attributesCard(context);
  await list.refresh();
  const columns = [
    [await graphCard(context.graph)],
    forms,
    [attributes.element, el("h2", { class: "jobs-title" }, "Jobs"), list.element],
  ].map((cards) => el("div", { class: "stack" }, cards));
  return { element: el("div", { class: "sheet columns" }, columns), drop: attributes.drop };
}

/**
 * Stands in for a view until a new job gives it something to show.
 * @param {Context} context
 * @param {string} type
 * @returns {Promise<Page>}
 */
export async function pendingPage(context, type) {
  const onSucceeded = () => {
    note({ job: null });
    refresh();
  };
  const list = new JobList(context, { type, onSucceeded });
  const [form] = await Promise.all([jobForm(context, type, () => list.refresh()), list.refresh()]);
  return { element: el("div", { class: "sheet narrow" }, form, list.element) };
}
