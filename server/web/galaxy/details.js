// What is inside the communities: their make-up, their vertices and their ties. Each is fetched on demand and kept.
/** @import {Context, Job, Makeup, Query, Vertex} from "../lib/types.js" */
/** @import {Community} from "./tree.js" */
import { rows } from "../lib/api.js";
import { nameOf, talliedAttributes } from "../lib/groups.js";
import { lineage } from "./tree.js";

/** @typedef {Vertex & {vector: [number, number], role?: number}} Point */
/** @typedef {{from: number, to: number, weight: number}} Tie */
/** @typedef {{source: string, target: string, weight: number}} Edge */
/** @typedef {{attribute?: string, rolesJob?: number}} ColorSource */

const MAKEUP_PAGE = 300;
const PATCH_VERTICES = 4096;
const POINT_PAGE = 20_000;
const MOST_POINTS_KEPT = 400_000;
const MOST_TIES = 40;
const MOST_EDGES = 3000;

/**
 * Vertices are fetched for many leaves at once: for all of the largest small community around one.
 * @param {Community} leaf
 */
export const patchOf = (leaf) => lineage(leaf).find(({ size }) => size <= PATCH_VERTICES) ?? leaf;

export class Details {
  /** @type {Map<number, Makeup>} */
  makeups = new Map();
  /** @type {Map<number, Point[]>} By leaf. */
  members = new Map();
  /** @type {Map<string, Point>} */
  points = new Map();
  /** @type {Map<number, Tie[]>} By parent, heaviest first. */
  ties = new Map();
  /** @type {Map<number, Edge[]>} By leaf; none where they are too many to draw. */
  edges = new Map();

  /**
   * @param {Context} context
   * @param {Job} job
   * @param {ColorSource} source
   */
  constructor({ graph, signal }, job, source) {
    this.job = job;
    this.signal = signal;
    this.source = source;
    this.directed = graph.directed === true;
    this.makeupQuery = { attributes: talliedAttributes(graph, source.attribute), by: source.rolesJob };
  }

  /** The attribute that names vertices. */
  get label() {
    return this.makeups.get(0)?.label ?? null;
  }

  /** @param {Community} community */
  nameOf(community) {
    const makeup = this.makeups.get(community.id);
    if (!makeup || !community.parent) {
      return { title: community.parent ? (community.label ?? `Community ${community.id}`) : "Whole graph", detail: "" };
    }
    return nameOf(makeup, this.makeups.get(community.parent.id), community.label);
  }

  /**
   * Comes with those of its siblings of similar rank.
   * @param {Community} community
   */
  async loadMakeup({ id, parent, rank }) {
    if (this.makeups.has(id)) {
      return;
    }
    const which = parent
      ? { parent: parent.id, offset: rank - (rank % MAKEUP_PAGE), limit: MAKEUP_PAGE }
      : { community: id };
    for (const makeup of /** @type {Makeup[]} */ (await this.#fetch("makeup", { ...which, ...this.makeupQuery }))) {
      this.makeups.set(makeup.id, makeup);
    }
  }

  /**
   * Names the request that loadMakeup would send.
   * @param {Community} community
   */
  makeupKey({ parent, rank }) {
    return `makeup ${parent?.id} ${Math.floor(rank / MAKEUP_PAGE)}`;
  }

  /**
   * A huge leaf takes several calls.
   * @param {Community} patch
   */
  async loadPoints(patch) {
    const isLeaf = patch.childCount === 0;
    const held = () => (isLeaf ? (this.members.get(patch.id)?.length ?? 0) : 0);
    if (this.points.size > MOST_POINTS_KEPT && held() === 0) {
      this.points.clear();
      this.members.clear();
    }
    const offset = held();
    const attributes = [...new Set([this.label, this.source.attribute])].filter(Boolean).join(",");
    const query = { community: patch.id, offset, limit: POINT_PAGE, attributes, by: this.source.rolesJob };
    const [points, paths] = /** @type {[Point[], {path: number[]}[]]} */ (
      await Promise.all([
        this.#fetch("map", query),
        isLeaf ? [] : this.#fetch("membership", { community: patch.id, fields: "path" }),
      ])
    );
    if (held() !== offset) {
      return;
    }
    for (const [leaf, members] of d3.group(points, (_, index) => paths[index]?.path.at(-1) ?? patch.id)) {
      this.members.set(leaf, offset ? [...(this.members.get(leaf) ?? []), ...members] : members);
    }
    points.forEach((point) => this.points.set(point.id, point));
  }

  /**
   * The ties between its children, or its edges if it does not split.
   * @param {Community} community
   */
  async loadLinks({ id, childCount, size }) {
    if (childCount > 1 || (childCount === 1 && size > PATCH_VERTICES)) {
      this.ties.set(id, /** @type {Tie[]} */ (await this.#fetch("ties", { parent: id, limit: MOST_TIES })));
    } else {
      const edges = /** @type {Edge[]} */ (await this.#fetch("edges", { community: id, limit: MOST_EDGES + 1 }));
      this.edges.set(id, edges.length > MOST_EDGES ? [] : edges);
    }
  }

  /**
   * @param {string} result
   * @param {Query} query
   * @returns {Promise<unknown[]>}
   */
  #fetch(result, query) {
    return rows({ path: `jobs/${this.job.id}/${result}`, query, signal: this.signal });
  }
}
