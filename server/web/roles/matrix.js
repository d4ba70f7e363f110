// The adjacency matrix with its rows and columns ordered by role, as a picture of edge density.
/** @import {RoleGraph} from "../lib/types.js" */
/** @import {Cast} from "./page.js" */
import { el, svg } from "../lib/dom.js";
import { rounded } from "../lib/format.js";
import { inkOn, themed } from "../lib/palette.js";

/** @typedef {{size: number, bounds: number[], cells: number[][]}} Density */

const SIDE = 360;
const BAND = 15;
const INSET = BAND + 3;
const CONTRAST = 0.7; // below 1, sparse cells still show
const SATURATED = 0.98; // the quantile of the occupied cells that gets the full colour

/**
 * @param {RoleGraph} roleGraph
 * @param {Density} density
 * @param {Cast} cast
 */
function frame({ roles, links }, { bounds }, cast) {
  const at = d3.scaleLinear([0, bounds[bounds.length - 1]], [INSET, SIDE]);
  const start = (/** @type {number} */ role) => at(bounds[role]);
  const length = (/** @type {number} */ role) => start(role + 1) - start(role);
  const bands = roles.flatMap((role) => {
    const fill = cast.colorOf(role);
    const [from, span] = [start(role.id), length(role.id)];
    const number = (/** @type {number} */ x, /** @type {number} */ y) =>
      span > 7 * String(role.id).length &&
      svg("text", { class: "number", x, y, fill: inkOn(fill), "font-size": 10 }, String(role.id));
    return [
      svg("rect", { x: from, y: 0, width: span, height: BAND, fill }),
      svg("rect", { x: 0, y: from, width: BAND, height: span, fill }),
      number(from + span / 2, BAND / 2),
      number(BAND / 2, from + span / 2),
    ];
  });
  const lines = bounds.map((bound) => `M${at(bound)},${INSET}V${SIDE}M${INSET},${at(bound)}H${SIDE}`).join("");
  const large = links.filter(({ from, to }) => Math.min(length(from), length(to)) > 4);
  const blocks = large.map(({ from, to, density }) => {
    const box = { x: start(to), y: start(from), width: length(to), height: length(from), class: "block" };
    return svg("rect", box, svg("title", {}, `Role ${from} to role ${to}: density ${rounded(density)}`));
  });
  return svg("svg", { viewBox: `0 0 ${SIDE} ${SIDE}` }, bands, svg("path", { class: "grid", d: lines }), blocks);
}

/**
 * @param {RoleGraph} roleGraph
 * @param {Density} density
 * @param {Cast} cast
 */
export function densityMatrix(roleGraph, density, cast) {
  const { size, cells } = density;
  const top = d3.quantile(cells.flat().filter(Boolean), SATURATED) ?? 1;
  const shade = d3.interpolateLab(themed("surface"), themed("heat"));
  const color = d3.scaleSequential([0, top], (share) => shade(share ** CONTRAST)).clamp(true);
  const style = `left: ${(100 * INSET) / SIDE}%; top: ${(100 * INSET) / SIDE}%; width: ${100 - (100 * INSET) / SIDE}%`;
  const canvas = el("canvas", { width: size, height: size, style });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  cells.forEach((row, y) =>
    row.forEach((cell, x) => {
      pen.fillStyle = color(cell);
      pen.fillRect(x, y, 1, 1);
    }),
  );
  const stops = d3.quantize((t) => color(t * top), 9);
  const ramp = el("span", { class: "ramp", style: `background: linear-gradient(90deg, ${stops})` });
  const name = "The adjacency matrix, ordered by role";
  return [
    el("div", { class: "matrix", role: "img", "aria-label": name }, canvas, frame(roleGraph, density, cast)),
    el("div", { class: "row note scale" }, "Edge density", el("span", {}, "0"), ramp, el("span", {}, rounded(top))),
  ];
}
