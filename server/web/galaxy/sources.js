// What the galaxy can be coloured by, and how the address names each.
/** @import {Context, Job, Query} from "../lib/types.js" */
import { hrefOf } from "../lib/address.js";
import { el } from "../lib/dom.js";
import { listableAttributes } from "../lib/groups.js";
import { companionJob, companionJobs } from "../lib/jobs.js";
import { NEW_JOB } from "../lib/sheet.js";

/**
 * @typedef {object} ColorSource With neither an attribute nor a job, the colours are of communities.
 * @property {string} value As in the address.
 * @property {string} title
 * @property {string} [attribute]
 * @property {Job} [job] Of roles or of labels.
 */

/** @type {ColorSource} */
export const BY_COMMUNITY = { value: "", title: "community" };

/**
 * @param {Context} context
 * @returns {ColorSource[]}
 */
export function colorSources(context) {
  const having = (/** @type {string} */ result) => companionJobs(context, result).reverse();
  return [
    BY_COMMUNITY,
    ...having("roles").map((job) => ({ value: `role:${job.id}`, title: `role (job ${job.id})`, job })),
    ...having("labels").map((job) => ({
      value: `label:${job.id}`,
      title: `predicted ${job.params.target} (job ${job.id})`,
      job,
    })),
    ...listableAttributes(context.graph).map((attribute) => ({
      value: `attribute:${attribute}`,
      title: attribute,
      attribute,
    })),
  ];
}

/**
 * `role` or `label` alone is the newest such job.
 * @param {ColorSource[]} sources
 * @param {string} wanted
 */
export function findSource(sources, wanted) {
  return sources.find(({ value, job }) => value === wanted || (job && value === `${wanted}:${job.id}`));
}

/**
 * Leads from another view to the galaxy of the same version of the graph, or to the form that makes one.
 * @param {Context} context
 * @param {Query} place
 * @param {string} text
 */
export function galaxyLink(context, place, text) {
  const job = companionJob(context, "map")?.id ?? NEW_JOB;
  return el("a", { class: "button", href: hrefOf({ graph: context.graph.name, view: "galaxy", job, ...place }) }, text);
}
