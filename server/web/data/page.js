// A graph as it was read, its attributes and its jobs.
/** @import {Context, Graph, Page} from "../lib/types.js" */
/** @import {AttributesReply} from "./uploads.js" */
import { refresh } from "../lib/address.js";
import { graphPath, send } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, facts, section } from "../lib/dom.js";
import { counted, sentence, vertexCount, whole } from "../lib/format.js";
import { jobTypes, loadDescription } from "../lib/openapi.js";
import { downloads } from "./downloads.js";
import { fileForm } from "./file-form.js";
import { jobForm } from "./job-form.js";
import { JobList } from "./job-list.js";
import { uploads } from "./uploads.js";

const SEPARATORS = new Map(Object.entries({ ",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "spaces" }));

/**
 * @param {unknown} value
 * @returns {string}
 */
function inWords(value) {
  switch (typeof value) {
    case "boolean":
      return value ? "yes" : "no";
    case "number":
      return whole(value);
    case "string":
      return SEPARATORS.get(value) ?? value;
    default:
      return Object.entries(value ?? {})
        .map(([name, part]) => (Array.isArray(value) ? inWords(part) : `${name}: ${inWords(part)}`))
        .join(", ");
  }
}

/** @param {Record<string, unknown>} values */
function factsOf(values) {
  return facts(Object.entries(values).map(([name, value]) => [sentence(name.replaceAll("_", " ")), inWords(value)]));
}

/** @param {Graph} graph */
async function graphCard(graph) {
  const { name, directed, weighted, components, isolated, self_loops } = graph;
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
  const directedText = `${inWords(directed ?? "not known")}${direction ? ` (${direction})` : ""}`;
  return el(
    "div",
    { class: "card" },
    el("div", { class: "row" }, el("h1", { class: "spacer" }, name), remove),
    el("p", { class: "lead" }, `${vertexCount(graph.vertices)}, ${counted(graph.edges, "edge")}`),
    factsOf({ directed: directedText, weighted, components, isolated, self_loops }),
    section("How it was read", factsOf(reading), model, curlBox(uploads.get(name)?.graph ?? { path: graphPath(name) })),
    section("Tables", await downloads(graph)),
  );
}

/** @param {{matched: number, unknown_ids: number}} reply */
function matchNote({ matched, unknown_ids }) {
  const unknown = unknown_ids ? `; ${counted(unknown_ids, "row")} named no vertex of this graph` : "";
  return el("p", { role: "status", class: unknown_ids ? "problem" : "" }, `Matched ${vertexCount(matched)}${unknown}.`);
}

/** @param {Context} context */
async function attributesCard({ graph, signal }) {
  const form = await fileForm({
    route: "/v1/graphs/{name}/attributes",
    invitation: "Drop a table of attributes here",
    pathFor: () => `${graphPath(graph.name)}/attributes`,
    signal,
    onStored(/** @type {AttributesReply} */ reply, call) {
      uploads.set(graph.name, { ...uploads.get(graph.name), attributes: { call, reply } });
      refresh();
    },
  });
  const last = uploads.get(graph.name)?.attributes;
  const names = graph.attributes.map((name) => el("span", { class: "chip" }, name));
  return el(
    "section",
    { class: "card", "aria-label": "Attributes" },
    el("h2", {}, "Attributes"),
    el("p", { class: "note" }, "One row for each vertex: its id, then any columns. They name and colour the views."),
    names.length > 0 && el("div", { class: "row" }, names),
    last && [matchNote(last.reply), factsOf(last.reply.reading), curlBox(last.call)],
    form.element,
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
    [attributes, el("h2", { class: "jobs-title" }, "Jobs"), list.element],
  ].map((cards) => el("div", { class: "stack" }, cards));
  return { element: el("div", { class: "sheet columns" }, columns) };
}

/**
 * Stands in for a view until a job gives it something to show.
 * @param {Context} context
 * @param {string} type
 * @returns {Promise<Page>}
 */
export async function pendingPage(context, type) {
  const list = new JobList(context, { type, onSucceeded: refresh });
  const [form] = await Promise.all([jobForm(context, type, () => list.refresh()), list.refresh()]);
  return { element: el("div", { class: "sheet narrow" }, form, list.element) };
}
