// Names and colours for the groups of an aligned job, and for those of the earlier job that are no more.
/** @import {Context, GalaxyJob, Graph, Group, Job, RolesJob} from "../lib/types.js" */
import { CommunityNames } from "../galaxy/names.js";
import { ask, graphPath } from "../lib/api.js";
import { themed } from "../lib/palette.js";
import { loadRoleGroups } from "../roles/cast.js";

/** @typedef {(lineages: Set<number>) => Promise<(Group & {size: number, lineage: number | null})[]>} Finder */

/**
 * Finds a job's groups by lineage. Of communities, these are the top level.
 * @param {Context} context
 * @param {Job} job
 * @returns {Finder}
 */
function finderOf(context, job) {
  if (job.type === "roles") {
    const roles = loadRoleGroups(context, /** @type {RolesJob} */ (job));
    return () => roles;
  }
  const names = new CommunityNames(context, /** @type {GalaxyJob} */ (job));
  return async (lineages) => {
    const wanted = (await names.family(0)).children.filter(({ lineage }) => lineages.has(lineage));
    return names.describe(wanted);
  };
}

/**
 * Nothing if the earlier job has been deleted, or is of another graph.
 * @param {Context} context
 * @param {Job} job
 */
async function earlierFinder(context, { params }) {
  const { graph, jobs, signal } = context;
  const earlier = jobs.find(({ id }) => id === params.align_to);
  /** @type {Graph | undefined} */
  const then = earlier && (await ask({ path: graphPath(graph.name), query: { version: earlier.version }, signal }));
  return earlier && then && finderOf({ ...context, graph: then }, earlier);
}

/**
 * Makes a function that loads some lineages, and resolves to their groups. One that is no more has no `id`.
 * @param {Context} context
 * @param {Job} job
 * @param {string} noun
 */
export function lineageLoader(context, job, noun) {
  const findPresent = finderOf(context, job);
  /** @type {ReturnType<typeof earlierFinder> | undefined} */
  let earlier;
  return async (/** @type {number[]} */ lineages) => {
    const present = new Map((await findPresent(new Set(lineages))).map((group) => [group.lineage, group]));
    const lost = new Set(lineages.filter((lineage) => !present.has(lineage)));
    const findFormer = lost.size > 0 ? await (earlier ??= earlierFinder(context, job)) : undefined;
    const former = new Map((await findFormer?.(lost))?.map((group) => [group.lineage, group]));
    /** @type {(lineage: number) => {id?: number, size?: number, name: string, color: string}} */
    return (lineage) => {
      const unknown = { name: `${noun} of lineage ${lineage}`, color: themed("other"), size: undefined };
      const { name, color, size } = former.get(lineage) ?? unknown;
      return present.get(lineage) ?? { name: `former ${name}`, color, size };
    };
  };
}
