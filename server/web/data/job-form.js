// Starts a job of any type. Its fields come from the API's description.
/** @import {Context, Job} from "../lib/types.js" */
import { ask } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { actionButton, el, fill } from "../lib/dom.js";
import { kindOf } from "../lib/jobs.js";
import { problemNote } from "../lib/notice.js";
import { loadDescription, paramsSchema } from "../lib/openapi.js";
import { demand, field, fieldGrid, foldedFields, valuesOf } from "./fields.js";

/**
 * @param {Context} context
 * @param {string} type
 * @param {(job: Job) => unknown} onStarted
 */
export async function jobForm(context, type, onStarted) {
  const { graph } = context;
  const { action, purpose, prominent = [] } = kindOf(type);
  const { properties = {}, required = [] } = paramsSchema(await loadDescription(), type);
  const fields = Object.entries(properties).map(([name, schema]) => field(name, schema, context));
  const shown = fields.filter(({ name }) => required.includes(name) || prominent.includes(name));
  for (const one of shown) {
    if (required.includes(one.name)) {
      demand(one);
    } else if (one.name === "directed" && graph.directed === null) {
      demand(one, "choose: the file did not say");
    }
  }
  const curl = el("div");
  const outcome = el("div");
  const call = () => {
    const params = valuesOf(fields);
    const json = { graph: graph.name, type, ...(Object.keys(params).length > 0 && { params }) };
    return { method: "POST", path: "jobs", json };
  };
  const oninput = () => fill(curl, curlBox(call()));
  const start = async () => {
    fill(outcome);
    if (form.reportValidity()) {
      await ask(call()).then(onStarted, (error) => fill(outcome, problemNote(error)));
    }
  };
  const folded = fields.filter((one) => !shown.includes(one));
  const form = el(
    "form",
    { class: "card", "aria-label": action, oninput },
    el("h2", {}, action),
    el("p", { class: "note" }, purpose),
    fieldGrid(shown),
    folded.length > 0 && foldedFields("More parameters", folded),
    actionButton({ class: "primary" }, action, start),
    outcome,
    curl,
  );
  oninput();
  return form;
}
