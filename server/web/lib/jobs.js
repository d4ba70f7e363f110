// What the explorer says of each type of job. A type that is not listed here still gets a form and a card.
/** @import {Job} from "./types.js" */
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
  },
  links: {
    title: "Links",
    action: "Suggest links",
    purpose: "The likeliest missing edges of each vertex.",
    prominent: ["k"],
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
