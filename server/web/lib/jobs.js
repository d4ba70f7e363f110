// What the explorer says of each type of job. A type that is not listed here still gets a form and a card.
/** @import {Context, Job} from "./types.js" */
import { sentence } from "./format.js";

/**
 * @typedef {object} JobKind
 * @property {string} title
 * @property {string} action
 * @property {string} [purpose]
 * @property {string[]} [prominent] The parameters outside the form's fold, beside those that are required.
 * @property {{name: string, needs: string}} [view] The view that shows it, and the result that this needs.
 */

/** @type {Record<string, JobKind | undefined>} */
const JOB_KINDS = {
  gne: {
    title: "Galaxy",
    action: "Compute the galaxy",
    purpose: "Communities within communities, a map of them, and a vector for each vertex.",
    prominent: ["dimensions", "hierarchy"],
    view: { name: "galaxy", needs: "map" },
  },
  roles: {
    title: "Roles",
    action: "Find the roles",
    purpose: "Groups of vertices that connect in the same way, whether or not they connect to each other.",
    prominent: ["roles", "directed"],
    view: { name: "roles", needs: "role-graph" },
  },
  labels: {
    title: "Labels",
    action: "Predict the labels",
    purpose: "Fills in an attribute that only some vertices have.",
    view: { name: "labels", needs: "labels" },
  },
  links: {
    title: "Links",
    action: "Suggest links",
    purpose: "The likeliest missing edges of each vertex.",
    prominent: ["k"],
    view: { name: "links", needs: "links" },
  },
};

/**
 * @param {string} type
 * @returns {JobKind}
 */
export const kindOf = (type) => JOB_KINDS[type] ?? { title: sentence(type), action: `Run a ${type} job` };

/**
 * The name of the view that can show a job, if it has finished and there is one.
 * @param {Job} job
 */
export function viewOf({ type, links }) {
  const { view } = kindOf(type);
  return view && links[view.needs] ? view.name : undefined;
}

/** @param {Pick<Job, "status">} job */
export const isOpen = ({ status }) => status === "queued" || status === "running";

/** @param {Job} job */
export const isAligned = ({ summary }) => Boolean(/** @type {{changes?: unknown} | null} */ (summary)?.changes);

/**
 * The jobs with this result on the version of the graph that is on show, since only those have its vertices.
 * @param {Context} context
 * @param {string} result
 */
export const companionJobs = ({ graph, jobs }, result) =>
  jobs.filter(({ links, version }) => links[result] && version === graph.version);

/**
 * One of those.
 * @param {Context} context
 * @param {string} result
 * @param {string | null} [wanted] Its id; the newest by default.
 */
export function companionJob(context, result, wanted) {
  const job = companionJobs(context, result).findLast(({ id }) => !wanted || String(id) === wanted);
  if (wanted && !job) {
    throw new Error(`this version of the graph has no ${result} job ${wanted}; it may have been deleted`);
  }
  return job;
}
