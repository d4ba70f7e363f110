// The community tree, fetched a family at a time as the view needs it.
/** @import {GalaxyJob} from "../lib/types.js" */
import { Problem, rows } from "../lib/api.js";

/** @typedef {{x: number, y: number, r: number}} Disc */

/**
 * @typedef {object} Facts
 * @property {number} id
 * @property {number} size
 * @property {string | null} label
 * @property {Disc} disc
 * @property {"found" | "given" | "bundle" | "arbitrary" | null} kind
 * @property {number | null} modularity Of its split.
 * @property {number | null} chance
 * @property {number} lineage
 */

/**
 * @typedef {object} Family
 * @property {Community | null} parent
 * @property {number} childCount
 * @property {Community[]} children Those fetched so far, largest first.
 * @property {number} rank Its place among its siblings.
 */

/** @typedef {Facts & {parent: number | null, children: number}} Row */
/** @typedef {Facts & Family} Community */

const PAGE = 4000;
const FIELDS = "id,parent,size,children,label,disc,kind,modularity,chance,lineage";

/**
 * From the root down to the community itself.
 * @param {Community} community
 * @returns {Community[]}
 */
export const ancestry = (community) => [...(community.parent ? ancestry(community.parent) : []), community];

export class Tree {
  /** @type {Map<number, Community>} */
  #known = new Map();

  /**
   * @param {GalaxyJob} job
   * @param {AbortSignal} signal
   */
  constructor(job, signal) {
    this.job = job;
    this.signal = signal;
  }

  /** A small tree comes whole, and a large one with its top level. Parents are listed before their children. */
  async loadRoot() {
    const queries = this.job.summary.communities <= PAGE ? [{}] : [{ limit: 1 }, { parent: 0, limit: PAGE }];
    for (const row of (await Promise.all(queries.map((query) => this.#fetch(query)))).flat()) {
      this.#adopt(row);
    }
    return this.find(0);
  }

  /** @param {Community} community */
  async loadMoreChildren(community) {
    const offset = community.children.length;
    const page = await this.#fetch({ parent: community.id, offset, limit: PAGE });
    page.slice(community.children.length - offset).forEach((row) => this.#adopt(row));
  }

  /**
   * @param {number} id
   * @returns {Promise<Community>}
   */
  async find(id) {
    const [row] =
      this.#known.has(id) || !Number.isSafeInteger(id) || id < 0 ? [] : await this.#fetch({ offset: id, limit: 1 });
    const parent = typeof row?.parent === "number" ? await this.find(row.parent) : null;
    while (parent && !this.#known.has(id) && parent.children.length < parent.childCount) {
      await this.loadMoreChildren(parent);
    }
    const community = this.#known.get(id);
    if (!community) {
      throw new Problem({ code: "not_found", detail: `this job has no community ${id}` });
    }
    return community;
  }

  /**
   * @param {import("../lib/types.js").Query} query
   * @returns {Promise<Row[]>}
   */
  #fetch(query) {
    return rows({ path: `jobs/${this.job.id}/communities`, query: { ...query, fields: FIELDS }, signal: this.signal });
  }

  /** @param {Row} row */
  #adopt(row) {
    const parent = this.#known.get(row.parent ?? -1) ?? null;
    const rank = parent?.children.length ?? 0;
    const community = { ...row, parent, childCount: row.children, children: [], rank };
    parent?.children.push(community);
    this.#known.set(row.id, community);
  }
}
