// The pieces in which the map's vertices are fetched.
/** @import {Community, Disc} from "./tree.js" */
import { ancestry } from "./tree.js";

/**
 * @typedef {object} Patch
 * @property {string} key
 * @property {Community} community
 * @property {Disc} disc It holds the patch.
 * @property {number[]} [box] If the patch is only part of the community: the least x and y, then the greatest.
 */

export const PATCH_VERTICES = 4096;

/** @type {WeakMap<Community, Patch[]>} */
const known = new WeakMap();

/**
 * A leaf's vertices are spread evenly over its disc, so equal squares hold equally many.
 * @param {Community} community
 * @returns {Patch[]}
 */
function tilesOf(community) {
  const { x, y, r } = community.disc;
  const across = Math.ceil(Math.sqrt((4 / Math.PI) * (community.size / PATCH_VERTICES)));
  const side = (2 * r) / across;
  const edge = (/** @type {number} */ center, /** @type {number} */ step) => center - r + step * side;
  return d3.cross(d3.range(across), d3.range(across), (column, row) => ({
    key: `${community.id} ${column} ${row}`,
    community,
    disc: { x: edge(x, column + 0.5), y: edge(y, row + 0.5), r: side * Math.SQRT1_2 },
    box: [edge(x, column), edge(y, row), edge(x, column + 1), edge(y, row + 1)],
  }));
}

/**
 * Those that hold a leaf's vertices: the largest small community around it or, if the leaf itself is large, its tiles.
 * @param {Community} leaf
 * @returns {Patch[]}
 */
export function patchesOf(leaf) {
  let patches = known.get(leaf);
  if (!patches) {
    const community = ancestry(leaf).find(({ size }) => size <= PATCH_VERTICES);
    patches = community ? [{ key: String(community.id), community, disc: community.disc }] : tilesOf(leaf);
    known.set(leaf, patches);
  }
  return patches;
}
