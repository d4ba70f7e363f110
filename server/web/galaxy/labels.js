// Names the communities in view, and the vertices once there is room.
/** @import {Pen} from "./paint.js" */
/** @import {Scene, World} from "./scene.js" */
import { shorten } from "../lib/format.js";
import { labelOf } from "../vertex/names.js";
import { Labeller } from "./labeller.js";
import { onScreen } from "./scene.js";

const MOST_NAMED_COMMUNITIES = 24;
const MOST_NAMED_VERTICES = 250;

// In pixels.
const LEAST_NAMED_RADIUS = 24;
const LEAST_DETAILED_RADIUS = 60;
const LEAST_NAMED_SPACING = 30;

/**
 * @param {Pen} pen
 * @param {World} world
 * @param {Scene} scene
 * @param {HTMLElement[]} overlays What lies on the canvas, and would hide a label.
 */
export function paintLabels(pen, { focus, details, camera, selected, showsNames }, { dots }, overlays) {
  const labeller = new Labeller(pen, camera);
  overlays.forEach((overlay) => labeller.avoid(overlay));
  if (selected) {
    const [x, y] = camera.transform.apply(selected.point.vector);
    labeller.card({ x, y: y - 34 }, { title: shorten(selected.name, 40), detail: "" });
  }
  if (!showsNames) {
    return;
  }
  const suggested = selected?.suggested ?? [];
  for (const { vector, name } of suggested) {
    const [x, y] = camera.transform.apply(vector);
    labeller.caption(x, y + 18, shorten(name, 22));
  }
  const neighbors = new Set(selected?.neighbors);
  const roomy = dots.filter(
    (dot) =>
      (!dot.faded || neighbors.has(dot.point.id)) &&
      dot.spacing >= LEAST_NAMED_SPACING &&
      ![selected?.point, ...suggested].some((named) => named?.id === dot.point.id),
  );
  const largest = focus.childCount > 1 ? focus.children.slice(0, MOST_NAMED_COMMUNITIES) : [];
  const discs = largest.map(({ disc }) => onScreen(camera, disc));
  const parent = onScreen(camera, focus.disc);
  discs.forEach((disc, rank) => {
    const namedAsVertex = largest[rank].size === 1 && roomy.length > 0;
    if (disc.r < LEAST_NAMED_RADIUS || namedAsVertex) {
      return;
    }
    const name = details.nameOf(largest[rank]);
    const brief = { title: shorten(name.title, Math.max(14, Math.round(disc.r / 3))), detail: "" };
    if (!labeller.beside(disc, parent, discs, name) && (disc.r < LEAST_DETAILED_RADIUS || !labeller.card(disc, name))) {
      labeller.card(disc, brief);
    }
  });
  for (const { x, y, r, point } of roomy.length <= MOST_NAMED_VERTICES ? roomy : []) {
    labeller.caption(x, y + r + 9, shorten(labelOf(point, details.label), 22));
  }
}
