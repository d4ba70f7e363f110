// Draws a scene's discs, dots and ties.
/** @import {Scene, Shape, World} from "./scene.js" */
/** @import {Disc} from "./tree.js" */
import { themed } from "../lib/palette.js";
import { onScreen } from "./scene.js";

/** @typedef {CanvasRenderingContext2D} Pen */

const TURN = 2 * Math.PI;
const FADED = 0.3;
const LEAST_PIE_RADIUS = 5;
const MOST_TIE_WIDTH = 7;
const TIE_INK = 30; // the widths of all ties add up to no more
const WEAKEST_TIE = 0.04; // as a share of the strongest
const TIES_PER_COMMUNITY = 1.5;
const MOST_ARROWS = 150;
const ARROW_GAP = 14; // from the centre of the dot that it points at
const BEND = 0.12;
const SUGGESTION_DASHES = [5, 6];
const SUGGESTION_RING = 3.5;

/**
 * @param {Pen} pen
 * @param {Disc} disc
 * @param {number} [margin]
 */
function circle(pen, { x, y, r }, margin = 0) {
  pen.beginPath();
  pen.arc(x, y, r + margin, 0, TURN);
}

/**
 * @param {Pen} pen
 * @param {Shape} shape
 */
function paintShell(pen, shape) {
  const strength = shape.faded ? FADED : 1;
  pen.fillStyle = pen.strokeStyle = shape.color;
  circle(pen, shape);
  pen.globalAlpha = (shape.community.parent ? 0.08 : 0.04) * strength;
  pen.fill();
  pen.globalAlpha = Math.min(0.6, 0.12 + shape.r / 250) * strength;
  pen.stroke();
}

/**
 * A disc that is too small to open shows its members as a pie, or in the colour of most of them.
 * @param {Pen} pen
 * @param {Shape} shape
 */
function paintSolid(pen, shape) {
  const { x, y, r, slices = [] } = shape;
  pen.globalAlpha = shape.faded ? FADED : 0.9;
  if (slices.length < 2 || r < LEAST_PIE_RADIUS) {
    pen.fillStyle = d3.greatest(slices, ({ share }) => share)?.color ?? shape.color;
    circle(pen, shape);
    pen.fill();
    return;
  }
  let angle = -TURN / 4;
  for (const { color, share } of slices) {
    pen.fillStyle = color;
    pen.beginPath();
    pen.moveTo(x, y);
    pen.arc(x, y, r, angle, angle + share * TURN);
    pen.fill();
    angle += share * TURN;
  }
}

/**
 * @param {Pen} pen
 * @param {World} world
 */
function paintTies(pen, { focus, details, camera }) {
  const all = details.ties.get(focus.id) ?? [];
  const strong = all.filter(({ weight }) => weight >= all[0].weight * WEAKEST_TIE);
  const tied = new Set(strong.flatMap(({ from, to }) => [from, to]));
  const ties = strong.slice(0, Math.ceil(tied.size * TIES_PER_COMMUNITY));
  const widest = Math.min(MOST_TIE_WIDTH, TIE_INK / d3.sum(ties, ({ weight }) => weight / ties[0].weight));
  const first = focus.children[0]?.id; // siblings' ids are consecutive
  const anchors = new Set();
  pen.strokeStyle = themed("ink");
  pen.globalAlpha = 0.26;
  for (const { from, to, weight } of ties) {
    const ends = [focus.children[from - first], focus.children[to - first]];
    if (ends.every(Boolean)) {
      const [a, b] = ends.map(({ disc }) => onScreen(camera, disc));
      pen.lineWidth = Math.max(1, (widest * weight) / ties[0].weight);
      pen.beginPath();
      pen.moveTo(a.x, a.y);
      pen.quadraticCurveTo((a.x + b.x) / 2 + (b.y - a.y) * BEND, (a.y + b.y) / 2 - (b.x - a.x) * BEND, b.x, b.y);
      pen.stroke();
      ends.forEach(({ disc }) => anchors.add(disc));
    }
  }
  pen.globalAlpha = 1;
  pen.fillStyle = themed("surface");
  pen.strokeStyle = themed("muted");
  pen.lineWidth = 1.5;
  for (const disc of anchors) {
    const { x, y, r } = onScreen(camera, disc);
    circle(pen, { x, y, r: Math.min(r / 6, widest / 2 + 2) });
    pen.fill();
    pen.stroke();
  }
}

/**
 * @param {Pen} pen
 * @param {number[]} from
 * @param {number[]} to
 */
function paintArrowhead(pen, [x0, y0], [x, y]) {
  if (Math.hypot(x - x0, y - y0) > 4 * ARROW_GAP) {
    pen.save();
    pen.translate(x, y);
    pen.rotate(Math.atan2(y0 - y, x0 - x));
    pen.fill(new Path2D(`M${ARROW_GAP},0l10,-4.5v9z`));
    pen.restore();
  }
}

/**
 * Joins those of the pairs whose vertices have been fetched.
 * @param {Pen} pen
 * @param {World} world
 * @param {string[][]} pairs
 * @param {number} strength
 * @param {boolean} arrows
 */
function paintEdges(pen, { details, camera }, pairs, strength, arrows) {
  pen.fillStyle = pen.strokeStyle = themed("ink");
  pen.globalAlpha = strength * Math.min(1, 6 / Math.sqrt(pairs.length));
  pen.lineWidth = 1.25;
  for (const pair of pairs) {
    const [a, b] = pair.map((id) => details.points.get(id));
    if (a && b) {
      const [from, to] = [a, b].map(({ vector }) => camera.transform.apply(vector));
      pen.beginPath();
      pen.moveTo(...from);
      pen.lineTo(...to);
      pen.stroke();
      if (arrows) {
        paintArrowhead(pen, from, to);
      }
    }
  }
}

/**
 * @param {Pen} pen
 * @param {Disc} disc
 * @param {number} width
 */
export function paintRing(pen, disc, width) {
  pen.globalAlpha = 0.9;
  pen.strokeStyle = themed("ink");
  pen.lineWidth = width;
  circle(pen, disc, width);
  pen.stroke();
}

/**
 * Dashed, since these edges are not in the graph. Each ends in a ring, even where its vertex is too small to draw.
 * @param {Pen} pen
 * @param {World} world
 */
function paintSuggestions(pen, { camera, selected }) {
  pen.globalAlpha = 1;
  pen.strokeStyle = themed("ink");
  pen.fillStyle = themed("surface");
  pen.lineWidth = 1.75;
  for (const { vector } of selected?.suggested ?? []) {
    const [x, y] = camera.transform.apply(vector);
    pen.beginPath();
    pen.moveTo(...camera.transform.apply(selected?.point.vector ?? vector));
    pen.lineTo(x, y);
    pen.setLineDash(SUGGESTION_DASHES);
    pen.stroke();
    pen.setLineDash([]);
    circle(pen, { x, y, r: SUGGESTION_RING });
    pen.fill();
    pen.stroke();
  }
}

/**
 * @param {Pen} pen
 * @param {World} world
 * @param {Scene} scene
 */
export function paint(pen, world, { shells, solids, dots }) {
  const { camera, selected, details, focus, showsTies } = world;
  const density = camera.canvas.width / camera.width;
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.clearRect(0, 0, camera.width, camera.height);
  pen.lineCap = "round";
  pen.lineWidth = 1;
  shells.forEach((shape) => paintShell(pen, shape));
  solids.forEach((shape) => paintSolid(pen, shape));
  if (showsTies) {
    const pairs = (details.edges.get(focus.id) ?? []).map(({ source, target }) => [source, target]);
    paintEdges(pen, world, pairs, selected ? 0.1 : 0.4, details.directed && pairs.length <= MOST_ARROWS);
  }
  const neighbors = new Set(selected?.neighbors);
  const spokes = selected?.neighbors.map((id) => [selected.point.id, id]) ?? [];
  paintEdges(pen, world, spokes, 0.5, false);
  for (const dot of dots) {
    pen.globalAlpha = dot.faded && !neighbors.has(dot.point.id) ? FADED : 1;
    pen.fillStyle = dot.color;
    circle(pen, dot);
    pen.fill();
  }
  if (showsTies) {
    paintTies(pen, world);
  }
  paintSuggestions(pen, world);
  if (selected) {
    const [x, y] = camera.transform.apply(selected.point.vector);
    const r = dots.find((dot) => dot.point.id === selected.point.id)?.r ?? 3;
    paintRing(pen, { x, y, r: r + 1 }, 2.5);
  }
}
