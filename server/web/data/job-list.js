// A graph's jobs, newest first. They are polled, since an event stream for each would use up the six connections that a
// browser opens to a host for all its tabs.
/** @import {Call} from "../lib/api.js" */
/** @import {Context, Job} from "../lib/types.js" */
import { ask, isMissing, Problem, rows, send } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { isOpen } from "../lib/jobs.js";
import { isAbort, problemNote, retryButton } from "../lib/notice.js";
import { jobCard } from "./job-card.js";

// Most jobs end at once, so the pause between polls starts short, and grows while nothing ends.
const POLL_MS = { first: 100, most: 1000, growth: 1.5 };

export class JobList {
  /** @type {Map<number, Awaited<ReturnType<typeof jobCard>>>} */
  #cards = new Map();
  #list = el("ul", { class: "jobs", "aria-label": "Jobs" });
  #problem = el("div", { class: "row" });
  #timer = 0;
  #polling = Promise.resolve();
  element = el("div", { class: "stack" }, this.#problem, this.#list);

  /**
   * @param {Context} context
   * @param {{type?: string, onSucceeded?: () => void}} [options] The second is for jobs that succeed from now on.
   */
  constructor(context, { type, onSucceeded } = {}) {
    const { signal } = context;
    this.context = context;
    this.type = type;
    this.onSucceeded = onSucceeded;
    const onReturn = () => document.hidden || this.refresh();
    addEventListener("focus", onReturn, { signal });
    document.addEventListener("visibilitychange", onReturn, { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Polls run one after another, so that an older reply never undoes a newer one. */
  refresh(pauseMs = POLL_MS.first) {
    this.#polling = this.#polling.then(async () => {
      clearTimeout(this.#timer);
      try {
        await this.#poll();
        fill(this.#problem);
      } catch (error) {
        fill(this.#problem, !isAbort(error) && [problemNote(error), retryButton(() => this.refresh())]);
        if (isAbort(error) || error instanceof Problem) {
          return;
        }
      }
      if ([...this.#cards.values()].some(({ open }) => open)) {
        const next = Math.min(pauseMs * POLL_MS.growth, POLL_MS.most);
        this.#timer = window.setTimeout(() => this.refresh(next), pauseMs);
      }
    });
    return this.#polling;
  }

  async #poll() {
    const { graph, signal } = this.context;
    const query = { graph: graph.name, type: this.type, fields: "id,status,progress" };
    /** @type {Pick<Job, "id" | "status" | "progress">[]} */
    const listed = await rows({ path: "jobs", query, signal });
    for (const [id, { element }] of this.#cards) {
      if (!listed.some((job) => job.id === id)) {
        element.remove();
        this.#cards.delete(id);
      }
    }
    for (const job of listed) {
      if (this.#cards.get(job.id)?.open !== isOpen(job)) {
        await this.#show(job.id);
      }
      this.#cards.get(job.id)?.showProgress(job.progress);
    }
  }

  /** @param {number} id */
  async #show(id) {
    const { graph, jobs, signal } = this.context;
    const ended = jobs.find((job) => job.id === id && !isOpen(job));
    /** @type {Job} */
    const job = ended ?? (await ask({ path: `jobs/${id}`, signal }));
    const card = await jobCard(graph, job, (call) => this.#change(call));
    const before = this.#cards.get(id)?.element;
    this.#cards.set(id, card);
    if (before) {
      before.replaceWith(card.element);
    } else {
      this.#list.prepend(card.element);
    }
    if (!ended && job.status === "succeeded") {
      this.onSucceeded?.();
    }
  }

  /**
   * A job that is gone needs no change.
   * @param {Call} call
   */
  async #change(call) {
    await send(call).catch((error) => {
      if (!isMissing(error)) {
        throw error;
      }
    });
    await this.refresh();
  }
}
