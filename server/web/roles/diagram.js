// The role graph: a disc for each role, with its size as area, and arrows for the flow between them.
/** @import {RoleGraph} from "../lib/types.js" */
/** @import {Cast} from "./cast.js" */
/** @import {Place} from "./layout.js" */
/** @import {DrawnLink} from "./links.js" */
import { go } from "../lib/address.js";
import { el, fill, svg } from "../lib/dom.js";
import { counted, percent, rounded, vertexCount } from "../lib/format.js";
import { inkOn } from "../lib/palette.js";
import { layOutRoles } from "./layout.js";
import { FOCUSED_SHARE, linksOf, mainLinks, MAJOR_SHARE, rings } from "./links.js";

const SMALL = { width: 600, height: 400, roles: 10 };
const UPRIGHT = { width: 420, height: 480 }; // the same on a phone
const LARGE = { width: 1280, leastHeight: 520, areaPerRole: 17_000 };
const LEAST_SCALE = 0.75; // below it captions are too small to read, so the figure scrolls
const BEND = 0.06;
const GAP = 7;
const INK = 80; // the more links, the thinner
const CLEAR_LINKS = 40; // more are fainter, so that the names show through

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
 * @param {DrawnLink[]} links
 * @param {Place[]} places
 * @param {boolean} directed
 */
function drawLinks(links, places, directed) {
  const widthOf = d3.scaleLinear([0, 1], [1, Math.max(2.5, Math.min(5.5, INK / links.length))]);
  return links.map(({ from, to, lift, weight, share, present }) => {
    const title = `Role ${from} ${directed ? "to" : "and"} role ${to}: weight ${rounded(weight)}; ${rounded(lift)} times the mean density`;
    const width = widthOf(share);
    const parts = from === to ? ring(places[from], width) : arrow(places[from], places[to], width, directed);
    return svg(
      "g",
      { class: present ? "link" : "link sparse", "data-ends": `${from} ${to}` },
      svg("title", {}, title),
      parts,
    );
  });
}

/**
 * @param {Place} place
 * @param {Cast} cast
 */
function drawRole({ role, x, y, r }, cast) {
  const { color, title, qualifier, name } = cast[role.id];
  const digits = String(role.id).length;
  return svg(
    "g",
    { class: "role", transform: `translate(${pair({ x, y })})`, onclick: () => go({ role: role.id, vertex: null }) },
    svg("title", {}, `Role ${role.id}, ${name}: ${vertexCount(role.size)}`),
    svg("circle", { r, fill: color }),
    svg(
      "text",
      { class: "number", fill: inkOn(color), "font-size": Math.min(15, r * (digits > 2 ? 0.9 : 1.15)) },
      String(role.id),
    ),
    svg("text", { class: "caption", y: r + 19 }, title),
    qualifier && svg("text", { class: "qualifier", y: r + 32 }, qualifier),
  );
}

/**
 * @param {DrawnLink[]} links
 * @param {string} rule
 */
function captionOf(links, rule) {
  const hints = [
    links.some(({ present }) => !present) && "Dashed links are sparser than the graph as a whole.",
    links.some(({ from, to }) => from === to) && "A ring means dense links within.",
  ];
  return [rule, ...hints].filter(Boolean).join(" ");
}

/**
 * Shows the main links, or those of the role that is chosen or pointed at.
 * @param {RoleGraph} roleGraph
 * @param {Cast} cast
 */
export function roleDiagram(roleGraph, cast) {
  const { directed, roles } = roleGraph;
  const isLarge = roles.length > SMALL.roles;
  const small = matchMedia("(width < 600px)").matches ? UPRIGHT : SMALL;
  const { width } = isLarge ? LARGE : small;
  const height = isLarge ? Math.max(LARGE.leastHeight, (LARGE.areaPerRole * roles.length) / width) : small.height;
  const { drawn, omitted } = mainLinks(roleGraph);
  const ringed = rings(roleGraph);
  const places = layOutRoles(roleGraph, drawn, width, height);
  const discs = places.map((place) => drawRole(place, cast));
  const lines = svg("g");
  const caption = el("span");
  const rest = omitted ? ` ${counted(omitted, "other link")} left out; click a role for its own.` : "";
  const rule = `Each role's heaviest link${directed ? " in and out" : ""}, and any with ${percent(MAJOR_SHARE)} of a role's weight. Width is that share, and area is size.${rest}`;
  /** @type {number | undefined} */
  let chosen;

  const show = (/** @type {number | undefined} */ id) => {
    const links =
      id === undefined
        ? [...drawn, ...ringed]
        : [...linksOf(roleGraph, id), ...ringed.filter(({ from }) => from === id)];
    const linked = new Set([id, ...links.flatMap(({ from, to }) => [from, to])]);
    fill(lines, drawLinks(links, places, directed));
    lines.style.opacity = String(Math.min(1, Math.sqrt(CLEAR_LINKS / links.length)));
    discs.forEach((disc, role) => disc.classList.toggle("dim", id !== undefined && !linked.has(role)));
    return links;
  };
  const choose = (/** @type {number | undefined} */ id) => {
    chosen = id;
    const own = `The links with at least ${percent(FOCUSED_SHARE)} of role ${id}'s weight. Width is that share, and area is size.`;
    caption.textContent = captionOf(show(id), id === undefined ? rule : own);
  };
  discs.forEach((disc, role) => {
    disc.addEventListener("pointerenter", () => show(role));
    disc.addEventListener("pointerleave", () => show(chosen));
  });
  choose(undefined);
  const properties = {
    viewBox: `0 0 ${width} ${height}`,
    class: "diagram",
    role: "img",
    "aria-label": "The role graph",
  };
  const picture = svg("svg", { ...properties, style: `min-width: ${LEAST_SCALE * width}px` }, lines, discs);
  return { element: el("div", { class: "diagram-frame", tabindex: 0 }, picture), caption, choose, isLarge };
}
