// The community in view, in words: what it is made of and what it splits into.
/** @import {Context} from "../lib/types.js" */
/** @import {World} from "./scene.js" */
import { curlBox } from "../lib/curl.js";
import { el, section, swatch } from "../lib/dom.js";
import { counted, vertexCount, whole } from "../lib/format.js";
import { makeupBars } from "../lib/groups.js";

import { labelOf, linkList, placeLink, vertexLink } from "../vertex/names.js";
import { communityColors } from "./coloring.js";
import { placeOf } from "./stage.js";
import { lineage } from "./tree.js";

const MOST_LISTED = 50;
const SHORT_LIST = 12; // a longer one goes below the make-up

/** @param {World} world */
export function breadcrumbs({ focus, details }) {
  return lineage(focus).map((community) => {
    const link = placeLink(placeOf(community), details.nameOf(community).title);
    return el("li", { "aria-current": community === focus && "location" }, link);
  });
}

/** @param {World} world */
function contents({ focus, details, coloring }) {
  const colorOf = communityColors();
  const total = focus.childCount || focus.size;
  const children = focus.children.slice(0, MOST_LISTED).map((child) => {
    const { title, detail } = details.nameOf(child);
    const text = el("span", {}, title, detail && el("small", {}, detail));
    const link = placeLink(placeOf(child), !coloring && swatch(colorOf(child)), text);
    return /** @type {[HTMLElement, string]} */ ([link, whole(child.size)]);
  });
  const members = (details.members.get(focus.id) ?? []).slice(0, MOST_LISTED);
  const list = focus.childCount
    ? linkList(children)
    : linkList(members.map((point) => [vertexLink(point.id, labelOf(point, details.label)), ""]));
  const rest = total > MOST_LISTED && el("p", { class: "note" }, `and ${whole(total - MOST_LISTED)} more`);
  return section(`${focus.childCount ? "Communities" : "Members"} · ${whole(total)}`, list, rest);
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
  const counts = [vertexCount(focus.size), !focus.parent && counted(graph.edges, "edge")];
  return [
    el(
      "div",
      {},
      el("h2", {}, focus.parent ? details.nameOf(focus).title : graph.name),
      el("p", { class: "note" }, counts.filter(Boolean).join(" · ")),
    ),
    section(
      "Best connected",
      linkList(hubs.map((hub) => [vertexLink(hub.id, hub.label), counted(hub.degree, "edge")])),
    ),
    short && contents(world),
    bars.length > 0 && section("Make-up", bars),
    !short && contents(world),
    curlBox({ path: `jobs/${details.job.id}/map.csv`, query: { community: focus.id || null } }),
  ];
}
