// Starts a job, with every parameter at its default.
/** @import {Graph, Job, JobType} from "../lib/types.js" */
import { ask } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, fill } from "../lib/dom.js";
import { problemNote } from "../lib/notice.js";
import { loadDescription } from "../lib/openapi.js";
import { field, fieldGrid, foldedFields, valuesOf } from "./fields.js";

export const JOB_KINDS = {
  gne: {
    view: "galaxy",
    schema: "GneParams",
    action: "Compute the galaxy",
    purpose: "Communities within communities, a map of them, and a vector for each vertex.",
    prominent: ["dimensions", "hierarchy"],
  },
  roles: {
    view: "roles",
    schema: "RolesParams",
    action: "Find the roles",
    purpose: "Groups of vertices that connect in the same way, whether or not they connect to each other.",
    prominent: ["roles", "directed"],
  },
};

/**
 * @param {Graph} graph
 * @param {JobType} type
 * @param {(job: Job) => void} onStarted
 */
export async function jobForm(graph, type, onStarted) {
  const kind = JOB_KINDS[type];
  const { properties = {} } = (await loadDescription()).components.schemas[kind.schema];
  const fields = Object.entries(properties).map(([name, schema]) => field(name, schema));
  const direction = fields.find(({ name }) => name === "directed")?.input;
  if (direction instanceof HTMLSelectElement && graph.directed === null) {
    direction.required = true;
    direction.options[0].text = "choose: the file did not say";
  }
  const curl = el("div");
  const outcome = el("div");
  const call = () => {
    const params = valuesOf(fields);
    const json = { graph: graph.name, type, ...(Object.keys(params).length > 0 && { params }) };
    return { method: "POST", path: "jobs", json };
  };
  const oninput = () => fill(curl, curlBox(call()));
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    fill(outcome);
    await ask(call()).then(onStarted, (error) => fill(outcome, problemNote(error)));
  };
  oninput();
  const prominent = fields.filter(({ name }) => kind.prominent.includes(name));
  const others = fields.filter((one) => !prominent.includes(one));
  return el(
    "form",
    { class: "card", "aria-label": kind.action, oninput, onsubmit },
    el("h2", {}, kind.action),
    el("p", { class: "note" }, kind.purpose),
    fieldGrid(prominent),
    foldedFields("More parameters", others),
    el("button", { class: "primary" }, kind.action),
    outcome,
    curl,
  );
}
