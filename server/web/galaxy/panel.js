// The community in view, in words: what it is made of and what it splits into.
/** @import {Context, Vertex} from "../lib/types.js" */
/** @import {World} from "./scene.js" */
/** @import {Community} from "./tree.js" */
import { rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, section, swatch } from "../lib/dom.js";
import { counted, sentence, vertexCount, whole } from "../lib/format.js";
import { makeupBars } from "../lib/groups.js";
import { deferred, pagedList } from "../lib/loading.js";
import { labelOf, linkLine, linkList, placeLink, vertexLink } from "../vertex/names.js";
import { communityColors } from "./coloring.js";
import { evidenceSection } from "./evidence.js";
import { placeOf } from "./stage.js";
import { ancestry } from "./tree.js";

const FIRST_LISTED = 50;
const SHORT_LIST = 12; // a longer one goes below the make-up

/**
 * The path of the open vertex, or else of the community in view.
 * @param {World} world
 */
export function breadcrumbs({ focus, selected, details }) {
  const last = selected?.leaf ?? focus;
  return ancestry(last).map((community) => {
    const link = placeLink(placeOf(community), details.nameOf(community).title);
    return el("li", { "aria-current": community === last && "location" }, link);
  });
}

/** @param {World} world */
function childrenSection({ tree, focus, details, coloring }) {
  const colorOf = communityColors();
  const lineOf = (/** @type {Community} */ child) => {
    const { title, detail } = details.nameOf(child);
    const text = el("span", {}, title, detail && el("small", {}, detail));
    return linkLine(placeLink(placeOf(child), !coloring && swatch(colorOf(child)), text), whole(child.size));
  };
  const loadMore = async (/** @type {number} */ offset, /** @type {number} */ limit) => {
    if (focus.children.length < Math.min(offset + limit, focus.childCount)) {
      await tree.loadMoreChildren(focus);
    }
    const page = focus.children.slice(offset, offset + limit);
    for (const child of page) {
      await details.loadMakeup(child);
    }
    return page;
  };
  const kinds = new Set(focus.children.map(({ kind }) => (kind === "bundle" ? "bundles" : "communities")));
  const title = sentence([...kinds].join(" and "));
  const first = { total: focus.childCount, items: focus.children.slice(0, FIRST_LISTED) };
  return section(`${title} · ${whole(focus.childCount)}`, pagedList(first, loadMore, lineOf));
}

/** @param {World} world */
function membersSection({ focus, details: { job, label, signal } }) {
  /** @type {(offset: number, limit: number) => Promise<Vertex[]>} */
  const load = (offset, limit) => {
    const query = { community: focus.id, fields: "id", attributes: label, offset, limit };
    return rows({ path: `jobs/${job.id}/membership`, query, signal });
  };
  const lineOf = (/** @type {Vertex} */ member) => linkLine(vertexLink(member.id, labelOf(member, label)));
  const list = deferred(async () => pagedList({ total: focus.size, items: await load(0, FIRST_LISTED) }, load, lineOf));
  return section(`Members · ${whole(focus.size)}`, list);
}

/**
 * @param {Context} context
 * @param {World} world
 */
export function communityPanel({ graph }, world) {
  const { focus, details } = world;
  const makeup = details.makeups.get(focus.id);
  const bars = makeup ? makeupBars(makeup) : [];
  const hubs = makeup?.hubs ?? [];
  const short = (focus.childCount || focus.size) <= SHORT_LIST;
  const contents = (focus.childCount ? childrenSection : membersSection)(world);
  const counts = [vertexCount(focus.size), !focus.parent && counted(graph.edges, "edge")];
  return [
    el(
      "div",
      {},
      el("h2", {}, focus.parent ? details.nameOf(focus).title : graph.name),
      el("p", { class: "note" }, counts.filter(Boolean).join(" · ")),
    ),
    evidenceSection(focus, world.tree.job, graph),
    section(
      "Best connected",
      linkList(hubs.map((hub) => [vertexLink(hub.id, hub.label), counted(hub.degree, "edge")])),
    ),
    short && contents,
    bars.length > 0 && section("Make-up", bars),
    !short && contents,
    curlBox({ path: `jobs/${details.job.id}/map.csv`, query: { community: focus.id || null } }),
  ];
}
