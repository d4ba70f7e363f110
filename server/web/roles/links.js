// Which links between roles are worth drawing.
/** @import {RoleGraph, RoleLink} from "../lib/types.js" */

/** @typedef {RoleLink & {share: number}} DrawnLink `share` is of what leaves its source or reaches its target, whichever is more. */

export const MAJOR_SHARE = 0.25;
export const FOCUSED_SHARE = 0.02;

/**
 * Those with any weight, a pair of an undirected graph once.
 * @param {RoleGraph} roleGraph
 * @returns {DrawnLink[]}
 */
function weighed({ directed, roles, links }) {
  return links
    .filter(({ from, to, weight }) => weight > 0 && (directed || from <= to))
    .map((link) => ({
      ...link,
      share: Math.max(roles[link.from].shares_out[link.to], roles[link.to].shares_in[link.from]),
    }));
}

/**
 * Each role's heaviest link to another and from another, and any with a major share. Also counts the rest.
 * @param {RoleGraph} roleGraph
 */
export function mainLinks(roleGraph) {
  const between = d3.sort(
    weighed(roleGraph).filter(({ from, to }) => from !== to),
    ({ weight }) => -weight,
  );
  const heaviest = roleGraph.roles.flatMap(({ id }) =>
    roleGraph.directed
      ? [between.find(({ from }) => from === id), between.find(({ to }) => to === id)]
      : [between.find(({ from, to }) => from === id || to === id)],
  );
  const kept = new Set(heaviest);
  const drawn = between.filter((link) => kept.has(link) || link.share >= MAJOR_SHARE);
  return { drawn, omitted: between.length - drawn.length };
}

/**
 * One role's links to others, by their share of its own weight, without the slightest.
 * @param {RoleGraph} roleGraph
 * @param {number} id
 */
export function linksOf(roleGraph, id) {
  const { shares_in, shares_out } = roleGraph.roles[id];
  return weighed(roleGraph)
    .filter(({ from, to }) => (from === id) !== (to === id))
    .map((link) => ({ ...link, share: link.from === id ? shares_out[link.to] : shares_in[link.from] }))
    .filter(({ share }) => share >= FOCUSED_SHARE);
}

/**
 * The roles whose members are joined more densely than the graph as a whole.
 * @param {RoleGraph} roleGraph
 */
export const rings = (roleGraph) => weighed(roleGraph).filter(({ from, to, present }) => from === to && present);
