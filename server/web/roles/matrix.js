// The adjacency matrix with its rows and columns ordered by role, as a picture of edge density.
/** @import {RoleGraph} from "../lib/types.js" */
/** @import {Cast} from "./cast.js" */
import { el, svg } from "../lib/dom.js";
import { rounded } from "../lib/format.js";
import { themed } from "../lib/palette.js";

/** @typedef {{size: number, bounds: number[], cells: number[][]}} Density */

const SIDE = 360;
const NUMBERS = 17; // the room for the roles' numbers, outside their bands of colour
const BAND = 6;
const INSET = NUMBERS + BAND + 2;
const DIGIT = { width: 6.5, height: 10 };
const CONTRAST = 0.7; // below 1, sparse cells still show
const SATURATED = 0.98; // the quantile of the occupied cells that gets the full colour

/**
 * The roles whose numbers fit along an axis, like its ticks.
 * @param {number[]} middles By role, rising.
 * @param {(role: number) => number} roomFor
 */
function spaced(middles, roomFor) {
  let last = -Infinity;
  return d3.range(middles.length).filter((role) => {
    const fits = middles[role] - last >= roomFor(role);
    last = fits ? middles[role] : last;
    return fits;
  });
}

/**
 * @param {RoleGraph} roleGraph
 * @param {Density} density
 * @param {Cast} cast
 */
function frame({ roles, links }, { bounds }, cast) {
  const at = d3.scaleLinear([0, bounds[bounds.length - 1]], [INSET, SIDE]);
  const start = (/** @type {number} */ role) => at(bounds[role]);
  const length = (/** @type {number} */ role) => start(role + 1) - start(role);
  const bands = roles.flatMap(({ id }) => [
    svg("rect", { x: start(id), y: NUMBERS, width: length(id), height: BAND, fill: cast[id].color }),
    svg("rect", { x: NUMBERS, y: start(id), width: BAND, height: length(id), fill: cast[id].color }),
  ]);
  const middles = roles.map(({ id }) => start(id) + length(id) / 2);
  const number = (/** @type {number} */ id, /** @type {number} */ x, /** @type {number} */ y) =>
    svg("text", { class: "number", x, y }, String(id));
  const numbers = [
    ...spaced(middles, (id) => DIGIT.width * String(id).length + 2).map((id) => number(id, middles[id], NUMBERS / 2)),
    ...spaced(middles, () => DIGIT.height).map((id) => number(id, NUMBERS / 2 - 1, middles[id])),
  ];
  const marker = svg("path", { class: "marker" });
  const choose = (/** @type {number | undefined} */ id) => {
    const [from, to] = id === undefined ? [] : [start(id), start(id + 1)];
    marker.setAttribute(
      "d",
      from ? `M${from},${INSET}V${SIDE}H${to}V${INSET}ZM${INSET},${from}H${SIDE}V${to}H${INSET}Z` : "",
    );
  };
  const lines = bounds.map((bound) => `M${at(bound)},${INSET}V${SIDE}M${INSET},${at(bound)}H${SIDE}`).join("");
  const large = links.filter(({ from, to }) => Math.min(length(from), length(to)) > 4);
  const blocks = large.map(({ from, to, density }) => {
    const box = { x: start(to), y: start(from), width: length(to), height: length(from), class: "block" };
    return svg("rect", box, svg("title", {}, `Role ${from} to role ${to}: density ${rounded(density)}`));
  });
  const grid = svg("path", { class: "grid", d: lines });
  return { element: svg("svg", { viewBox: `0 0 ${SIDE} ${SIDE}` }, bands, numbers, grid, marker, blocks), choose };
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
  const overlay = frame(roleGraph, density, cast);
  const element = [
    el("div", { class: "matrix", role: "img", "aria-label": name }, canvas, overlay.element),
    el("div", { class: "row note scale" }, "Edge density", el("span", {}, "0"), ramp, el("span", {}, rounded(top))),
  ];
  return { element, choose: overlay.choose };
}
