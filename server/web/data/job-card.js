// One job: what it was asked, how far it has got, and its results.
/** @import {Graph, Job} from "../lib/types.js" */
import { hrefOf } from "../lib/address.js";
import { curlBox } from "../lib/curl.js";
import { el } from "../lib/dom.js";
import { percent, rounded } from "../lib/format.js";
import { isOpen, kindOf, viewOf } from "../lib/jobs.js";
import { problemNote } from "../lib/notice.js";
import { defaultOf, loadDescription, paramsSchema } from "../lib/openapi.js";
import { downloads } from "./downloads.js";

/** @typedef {(call: import("../lib/api.js").Call) => Promise<void>} Change Sends a call that changes the job. */

/**
 * The parameters that are not at their defaults. That of `directed` is the graph's.
 * @param {Graph} graph
 * @param {Job} job
 */
async function settings(graph, { type, params, version }) {
  const { properties = {} } = paramsSchema(await loadDescription(), type);
  const fallback = (/** @type {string} */ name) => (name === "directed" ? graph.directed : defaultOf(properties[name]));
  const chosen = Object.entries(params).filter(
    ([name, value]) => value !== null && JSON.stringify(value) !== JSON.stringify(fallback(name)),
  );
  const texts = chosen.map(([name, value]) => `${name}=${String(value) || JSON.stringify(value)}`);
  const chips = [...(version === graph.version ? [] : [`on version ${version}`]), ...texts];
  return el(
    "div",
    { class: "row" },
    chips.map((text) => el("span", { class: "chip" }, text)),
  );
}

/**
 * @param {Job} job
 * @param {Change} change
 */
function openParts({ id }, change) {
  const cancel = { method: "POST", path: `jobs/${id}/cancel` };
  const status = el("span", { class: "note spacer" });
  const bar = el("progress", { max: 1, "aria-label": `Job ${id}` });
  const showProgress = (/** @type {Job["progress"]} */ { phase, fraction, waiting }) => {
    bar.value = fraction;
    status.textContent = phase ? `${phase} · ${percent(fraction)}` : ["queued", waiting].filter(Boolean).join(": ");
  };
  const top = [status, el("button", { onclick: () => change(cancel) }, "Cancel")];
  return { top, body: [bar, curlBox(cancel)], showProgress };
}

/**
 * @param {Graph} graph
 * @param {Job} job
 * @param {Change} change
 */
async function endedParts(graph, job, change) {
  const succeeded = job.status === "succeeded";
  const status = succeeded ? `succeeded in ${rounded(d3.sum(Object.values(job.timings ?? {})))} s` : job.status;
  const view = viewOf(job);
  const onclick = async () => {
    if (!succeeded || confirm(`Delete job ${job.id} and its results?`)) {
      await change({ method: "DELETE", path: `jobs/${job.id}` });
    }
  };
  const top = [
    el("span", { class: "note spacer", role: "status" }, status),
    view && el("a", { class: "button primary", href: hrefOf({ graph: graph.name, view, job: job.id }) }, "Explore"),
    el("button", { class: "quiet", onclick }, "Delete"),
  ];
  const body = [job.status === "failed" && problemNote(job.error?.detail), succeeded && (await downloads(graph, job))];
  return { top, body, showProgress: () => {} };
}

/**
 * @param {Graph} graph
 * @param {Job} job
 * @param {Change} change
 */
export async function jobCard(graph, job, change) {
  const { top, body, showProgress } = isOpen(job) ? openParts(job, change) : await endedParts(graph, job, change);
  const title = `${kindOf(job.type).title}, job ${job.id}`;
  const heading = el("div", { class: "row" }, el("strong", {}, title), top);
  const element = el("li", { class: "card", "aria-label": title }, heading, await settings(graph, job), body);
  return { element, open: isOpen(job), showProgress };
}
