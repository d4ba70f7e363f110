// What the galaxy can be coloured by, and how the address names each.
/** @import {Context, Job, RolesJob} from "../lib/types.js" */
import { listableAttributes } from "../lib/groups.js";

/**
 * @typedef {object} ColorSource With neither an attribute nor a job, the colours are of communities.
 * @property {string} value As in the address.
 * @property {string} title
 * @property {string} [attribute]
 * @property {RolesJob} [rolesJob]
 */

/**
 * @param {Context} context
 * @param {Job} job The galaxy's. Only jobs on the same version of the graph have its vertices.
 * @returns {ColorSource[]}
 */
export function colorSources({ graph, jobs }, job) {
  const rolesJobs = /** @type {RolesJob[]} */ (
    jobs.filter(({ links, version }) => links.roles && version === job.version)
  );
  return [
    { value: "", title: "community" },
    ...rolesJobs
      .reverse()
      .map((rolesJob) => ({ value: `role:${rolesJob.id}`, title: `role (job ${rolesJob.id})`, rolesJob })),
    ...listableAttributes(graph).map((attribute) => ({ value: `attribute:${attribute}`, title: attribute, attribute })),
  ];
}

/**
 * `role` alone is the newest roles job.
 * @param {ColorSource[]} sources
 * @param {string} wanted
 */
export function findSource(sources, wanted) {
  return sources.find(({ value, rolesJob }) => value === wanted || (wanted === "role" && rolesJob));
}
