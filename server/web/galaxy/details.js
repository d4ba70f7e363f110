// What is inside the communities: their make-up, their vertices and their ties. Each is fetched on demand and kept.
/** @import {Context, Group, Job, LabelsJob, Makeup, Query, RoleGraph, Vertex} from "../lib/types.js" */
/** @import {Patch} from "./patches.js" */
/** @import {ColorSource} from "./sources.js" */
/** @import {Community} from "./tree.js" */
import { ask, rows } from "../lib/api.js";
import { whole } from "../lib/format.js";
import { nameOf, talliedAttributes } from "../lib/groups.js";
import { classGroups } from "../labels/evidence.js";
import { roleColors } from "../lib/palette.js";
import { PATCH_VERTICES } from "./patches.js";

/** @typedef {Vertex & {vector: [number, number], role?: number}} Point */
/** @typedef {{from: number, to: number, weight: number}} Tie */
/** @typedef {{source: string, target: string, weight: number}} Edge */

const MAKEUP_PAGE = 300;
const MOST_POINTS_KEPT = 400_000;
const MOST_TIES = 40;
const MOST_EDGES = 3000;

/**
 * Its children may be bundles too, so they are counted only once they are known to be components.
 * @param {Community} bundle
 */
function bundleName({ children, childCount }) {
  const countable = children.length === childCount && children.every(({ kind }) => kind !== "bundle");
  return `Bundle of ${countable ? `${whole(childCount)} ` : ""}small components`;
}

/**
 * @param {Job} job Of roles or of labels.
 * @param {AbortSignal} signal
 * @returns {Promise<Group[]>}
 */
async function loadGroups(job, signal) {
  if (job.type === "labels") {
    return classGroups(/** @type {LabelsJob} */ (job));
  }
  const { roles } = /** @type {RoleGraph} */ (await ask({ path: `jobs/${job.id}/role-graph`, signal }));
  return roleColors(roles).map((color, id) => ({ id, color, name: roles[id].isolated ? "No edges" : `Role ${id}` }));
}

export class Details {
  /** @type {Map<number, Makeup>} */
  makeups = new Map();
  /** @type {Map<string, Map<number, Point[]>>} By patch, then by leaf. */
  patches = new Map();
  /** @type {Map<string, Point>} */
  points = new Map();
  /** @type {Map<number, Tie[]>} By parent, heaviest first. */
  ties = new Map();
  /** @type {Map<number, Edge[]>} By leaf; none where they are too many to draw. */
  edges = new Map();
  /** @type {Group[] | undefined} The roles or classes, if those give the colours. */
  groups;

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
    this.makeupQuery = { attributes: talliedAttributes(graph, source.attribute), by: source.job?.id };
  }

  /** The attribute that names vertices. */
  get label() {
    return this.makeups.get(0)?.label ?? null;
  }

  /** @param {Community} community */
  nameOf(community) {
    const makeup = this.makeups.get(community.id);
    if (community.kind === "bundle") {
      return { title: bundleName(community), detail: makeup ? `e.g. ${makeup.hubs[0].label}` : "" };
    }
    if (!makeup || !community.parent) {
      return { title: community.parent ? (community.label ?? `Community ${community.id}`) : "Whole graph", detail: "" };
    }
    return nameOf(makeup, this.makeups.get(community.parent.id), community.label);
  }

  /**
   * What any picture needs.
   * @param {Community} root
   */
  async loadBasics(root) {
    const { job } = this.source;
    await Promise.all([root, ...root.children.slice(0, 1)].map((one) => this.loadMakeup(one)));
    this.groups ??= job && (await loadGroups(job, this.signal));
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

  /** @param {Patch} patch */
  async loadPoints({ key, community, box }) {
    const attributes = [...new Set([this.label, this.source.attribute])].filter(Boolean).join(",");
    const query = { community: community.id, box: box?.join(), attributes, by: this.source.job?.id };
    const [points, paths] = /** @type {[Point[], {path: number[]}[]]} */ (
      await Promise.all([
        this.#fetch("map", query),
        community.childCount ? this.#fetch("membership", { community: community.id, fields: "path" }) : [],
      ])
    );
    if (this.points.size > MOST_POINTS_KEPT) {
      this.points.clear();
      this.patches.clear();
    }
    this.patches.set(
      key,
      d3.group(points, (_, index) => paths[index]?.path.at(-1) ?? community.id),
    );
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
