// A graph's jobs, newest first, kept up to date while they run.
/** @import {Context, Job} from "../lib/types.js" */
import { hrefOf } from "../lib/address.js";
import { ask, jobEvents, send } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, fill } from "../lib/dom.js";
import { percent, rounded, sentence } from "../lib/format.js";
import { problemNote } from "../lib/notice.js";
import { downloads } from "./downloads.js";
import { JOB_KINDS } from "./job-form.js";

// A browser opens six connections to a host, and each followed job holds one.
const MOST_FOLLOWED = 3;

/** @param {Job} job */
const isOpen = (job) => job.status === "queued" || job.status === "running";

/**
 * @param {Job} job
 * @param {...(HTMLElement | false)} rest
 */
function heading(job, ...rest) {
  const title = el("strong", {}, `${sentence(JOB_KINDS[job.type].view)}, job ${job.id}`);
  return el("div", { class: "row" }, title, ...rest);
}

/**
 * @param {Context} context
 * @param {Job} job
 * @param {HTMLElement} item
 */
async function showEnded({ graph }, job, item) {
  const succeeded = job.status === "succeeded";
  const status = succeeded ? `succeeded in ${rounded(d3.sum(Object.values(job.timings ?? {})))} s` : job.status;
  const href = hrefOf({ graph: graph.name, view: JOB_KINDS[job.type].view, job: job.id });
  const onclick = async () => {
    if (!succeeded || confirm(`Delete job ${job.id} and its results?`)) {
      await send({ method: "DELETE", path: `jobs/${job.id}` });
      item.remove();
    }
  };
  const top = heading(
    job,
    el("span", { class: "note spacer", role: "status" }, status),
    Boolean(job.links.map ?? job.links.roles) && el("a", { class: "button primary", href }, "Explore"),
    el("button", { class: "quiet", onclick }, "Delete"),
  );
  fill(
    item,
    top,
    job.status === "failed" && problemNote(job.error?.detail),
    succeeded && (await downloads(graph, job)),
  );
}

/**
 * Returns a function that shows its progress.
 * @param {Job} job
 * @param {HTMLElement} item
 * @param {(job: Job) => unknown} onCancelled
 */
function showOpen(job, item, onCancelled) {
  const cancel = { method: "POST", path: `jobs/${job.id}/cancel` };
  const status = el("span", { class: "note spacer" });
  const bar = el("progress", { max: 1, "aria-label": `Job ${job.id}` });
  const button = el("button", { onclick: () => ask(cancel).then(onCancelled) }, "Cancel");
  fill(item, heading(job, status, button), bar, curlBox(cancel));
  return (/** @type {Job} */ { progress }) => {
    bar.value = progress.fraction;
    status.textContent = progress.phase ? `${progress.phase} · ${percent(progress.fraction)}` : "queued";
  };
}

/**
 * @param {Context} context
 * @param {(job: Job) => void} [onSucceeded]
 */
export function jobList(context, onSucceeded) {
  const element = el("ul", { class: "jobs", "aria-label": "Jobs" });
  /** @type {(() => Promise<void>)[]} */
  const waiting = [];
  let followed = 0;

  function followNext() {
    const follow = followed < MOST_FOLLOWED && waiting.shift();
    if (follow) {
      followed++;
      follow().finally(() => {
        followed--;
        followNext();
      });
    }
  }

  /** @param {Job} job */
  function add(job) {
    if (!(job.type in JOB_KINDS)) {
      return; // a newer release made it
    }
    const item = el("li", { class: "card" });
    element.prepend(item);
    let ended = false;
    const show = (/** @type {Job} */ now) => {
      if (isOpen(now)) {
        showProgress(now);
      } else if (!ended) {
        ended = true;
        showEnded(context, now, item);
      }
    };
    const showProgress = showOpen(job, item, show);
    show(job);
    if (!isOpen(job)) {
      return;
    }
    waiting.push(async () => {
      for await (const now of jobEvents(job.id, context.signal)) {
        show(now);
        if (now.status === "succeeded") {
          onSucceeded?.(now);
        }
      }
      if (!ended) {
        throw new Error(`the daemon stopped before job ${job.id} ended; reload this page once it is back`);
      }
    });
    followNext();
  }

  return { element, add };
}
