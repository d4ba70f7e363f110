// The role graph: a disc for each role, with its size as area, and arrows for the flow between them.
/** @import {RoleGraph, RoleLink} from "../lib/types.js" */
/** @import {Place} from "./layout.js" */
/** @import {Cast} from "./page.js" */
import { go } from "../lib/address.js";
import { svg } from "../lib/dom.js";
import { rounded, shorten, vertexCount } from "../lib/format.js";
import { inkOn } from "../lib/palette.js";
import { layOutRoles, linksToDraw } from "./layout.js";

const WIDTH = 600;
const HEIGHT = 400;
const MOST_CAPTIONED = 16;
const BEND = 0.06;
const GAP = 7;
const INK = 80; // the more links, the thinner

/** @typedef {{x: number, y: number}} Point */

/**
 * @param {Point} from
 * @param {Point} towards
 * @param {number} distance
 */
function step(from, towards, distance) {
  const share = distance / (Math.hypot(towards.x - from.x, towards.y - from.y) || 1);
  return { x: from.x + (towards.x - from.x) * share, y: from.y + (towards.y - from.y) * share };
}

/** @param {Point} point */
const pair = ({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`;

/**
 * @param {Place} a
 * @param {Place} b
 * @param {number} width
 * @param {boolean} directed
 */
function arrow(a, b, width, directed) {
  const bend = directed ? BEND : 0;
  const control = { x: (a.x + b.x) / 2 + (b.y - a.y) * bend, y: (a.y + b.y) / 2 - (b.x - a.x) * bend };
  const headLength = directed ? 6 + 1.5 * width : 0;
  const tip = step(b, control, b.r + GAP);
  const neck = step(b, control, b.r + GAP + headLength);
  const wing = (/** @type {number} */ side) =>
    pair({ x: neck.x + (tip.y - neck.y) * side, y: neck.y - (tip.x - neck.x) * side });
  return [
    svg("path", { d: `M${pair(step(a, control, a.r + GAP))}Q${pair(control)} ${pair(neck)}`, "stroke-width": width }),
    directed && svg("polygon", { points: `${pair(tip)} ${wing(0.5)} ${wing(-0.5)}` }),
  ];
}

/**
 * @param {Place} place
 * @param {number} width
 */
function ring({ x, y, r }, width) {
  return [svg("circle", { cx: x, cy: y, r: r + 1.5 + width / 2, "stroke-width": width })];
}

/**
 * @param {RoleGraph} roleGraph
 * @param {Cast} cast
 */
export function roleDiagram(roleGraph, cast) {
  const { directed, roles } = roleGraph;
  const { drawn, omitted } = linksToDraw(roleGraph);
  const places = layOutRoles(roleGraph, drawn, WIDTH, HEIGHT);
  const links = [...drawn, ...roleGraph.links.filter(({ from, to, present }) => present && from === to)];
  const ringed = new Set(links.filter(({ from, to }) => from === to).map(({ from }) => from));
  const widthOf = d3.scaleSqrt(
    [0, d3.max(links, ({ lift }) => lift) ?? 1],
    [0.3, Math.max(2, Math.min(5.5, INK / links.length))],
  );

  const drawLink = (/** @type {RoleLink} */ { from, to, lift, weight }) => {
    const title = `Role ${from} ${directed ? "to" : "and"} role ${to}: ${rounded(lift)} times the mean density; weight ${rounded(weight)}`;
    const parts =
      from === to ? ring(places[from], widthOf(lift)) : arrow(places[from], places[to], widthOf(lift), directed);
    return svg("g", { class: "link" }, svg("title", {}, title), parts);
  };
  const arrows = links.map(drawLink);
  const highlight = (/** @type {number | null} */ id) =>
    links.forEach(({ from, to }, index) =>
      arrows[index].classList.toggle("dim", id !== null && from !== id && to !== id),
    );
  const drawRole = (/** @type {Place} */ { role, x, y, r }) => {
    const color = cast.colorOf(role);
    const caption = roles.length <= MOST_CAPTIONED && shorten(cast.captionOf(role), 20);
    return svg(
      "g",
      {
        class: "role",
        transform: `translate(${pair({ x, y })})`,
        onclick: () => go({ role: role.id, vertex: null }),
        onpointerenter: () => highlight(role.id),
        onpointerleave: () => highlight(null),
      },
      svg("title", {}, `Role ${role.id}: ${vertexCount(role.size)}`),
      svg("circle", { r, fill: color }),
      r >= 7 &&
        svg("text", { class: "number", fill: inkOn(color), "font-size": Math.min(15, r * 1.2) }, String(role.id)),
      caption && svg("text", { class: "caption", y: r + (ringed.has(role.id) ? 21 : 15) }, caption),
    );
  };
  const properties = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    class: "diagram",
    role: "img",
    "aria-label": "The role graph",
  };
  return { element: svg("svg", properties, arrows, places.map(drawRole)), omitted, hasRings: ringed.size > 0 };
}
