// What the colours mean: communities, an attribute's values, or roles.
/** @import {Makeup, Tally} from "../lib/types.js" */
/** @import {Details, Point} from "./details.js" */
/** @import {Community} from "./tree.js" */
import { address } from "../lib/address.js";
import { el, swatch } from "../lib/dom.js";
import { percent, rounded } from "../lib/format.js";
import { isContinuous } from "../lib/groups.js";
import { SERIES_COUNT, seriesColors, themed } from "../lib/palette.js";
import { isDark } from "../lib/theme.js";
import { placeLink } from "../vertex/names.js";

/** @typedef {{color: string, share: number}} Slice */

/**
 * @typedef {object} Coloring
 * @property {(point: Point) => string} ofPoint
 * @property {(makeup: Makeup) => Slice[]} ofGroup
 * @property {HTMLElement[]} legend
 */

const MINOR_SHARE = 0.01;

/** Siblings differ in colour. Once the colours have run out, the minor ones are grey. */
export function communityColors() {
  const series = seriesColors();
  const other = themed("other");
  return (/** @type {Community} */ { rank, size, parent }) =>
    rank >= SERIES_COUNT && size < (parent?.size ?? 0) * MINOR_SHARE ? other : series(rank);
}

/**
 * @param {(makeup: Makeup) => Tally} tallyOf
 * @param {(point: Point) => unknown} valueOf
 * @param {Makeup} focus
 * @param {Map<string, string>} colors By value.
 * @param {(value: string) => string} textOf
 * @returns {Coloring}
 */
function categories(tallyOf, valueOf, focus, colors, textOf) {
  const other = themed("other");
  const slicesOf = (/** @type {Makeup} */ makeup) => {
    const counts = new Map(tallyOf(makeup).top.map(({ value, count }) => [String(value), count]));
    const slices = [...colors].map(([value, color]) => ({ text: textOf(value), color, count: counts.get(value) ?? 0 }));
    const { missing } = tallyOf(makeup);
    const count = makeup.size - d3.sum(slices, (slice) => slice.count);
    const rest = { text: missing === count ? "missing" : missing ? "other or missing" : "other", color: other, count };
    return [...slices, rest]
      .filter((slice) => slice.count)
      .map((slice) => ({ ...slice, share: slice.count / makeup.size }));
  };
  const legend = slicesOf(focus).map(({ text, color, share }) =>
    el("li", {}, swatch(color), el("span", { class: "spacer" }, text), el("span", { class: "note" }, percent(share))),
  );
  return { ofPoint: (point) => colors.get(String(valueOf(point) ?? "")) ?? other, ofGroup: slicesOf, legend };
}

/**
 * A disc takes the colour of its members' mean.
 * @param {string} attribute
 * @param {{min: number, max: number}} range
 * @returns {Coloring}
 */
function ramp(attribute, { min, max }) {
  const other = themed("other");
  const shade = (/** @type {number} */ t) => d3.interpolateViridis(isDark() ? 0.2 + 0.8 * t : 0.92 * t);
  const scale = d3.scaleSequential([min, max], shade).clamp(true).unknown(other);
  const gradient = el("span", { class: "ramp", style: `background: linear-gradient(90deg, ${d3.quantize(shade, 9)})` });
  return {
    ofPoint: (point) => scale(Number(point.attributes?.[attribute] ?? NaN)),
    ofGroup: (makeup) => [{ color: scale(makeup.attributes[attribute].numbers?.mean ?? NaN), share: 1 }],
    legend: [
      el("li", {}, rounded(min), gradient, rounded(max)),
      el("li", {}, placeLink({ ramp: "off" }, "Show as categories")),
    ],
  };
}

/**
 * A tally lists one value fewer than there are colours, so the last role is what remains.
 * @param {Makeup} makeup
 * @returns {Tally}
 */
function everyRole({ roles, size }) {
  const tally = /** @type {Tally} */ (roles);
  const value = d3.range(SERIES_COUNT).find((role) => !tally.top.some((listed) => listed.value === role)) ?? 0;
  return { ...tally, top: [...tally.top, { value, count: size - d3.sum(tally.top, ({ count }) => count) }] };
}

/**
 * Null for colours by community, which the scene hands out itself.
 * @param {Details} details With the make-up of the root and of the focus.
 * @param {Community} focus
 * @returns {Coloring | null}
 */
export function coloringFor({ source, makeups }, focus) {
  const { attribute, rolesJob } = source;
  const root = /** @type {Makeup} */ (makeups.get(0));
  const own = makeups.get(focus.id) ?? root;
  if (!attribute && !rolesJob) {
    return null;
  }
  const tallyOf = (/** @type {Makeup} */ makeup) =>
    /** @type {Tally} */ (attribute ? makeup.attributes[attribute] : makeup.roles);
  const { numbers, distinct, top } = tallyOf(root);
  const continuous = isContinuous(tallyOf(root));
  if (attribute && numbers && continuous && address().get("ramp") !== "off") {
    return ramp(attribute, numbers);
  }
  // Colours stay put as long as there are enough to go round; otherwise they go to the commonest values in view.
  const series = seriesColors();
  if (!attribute && distinct <= SERIES_COUNT) {
    const colors = new Map(d3.range(distinct).map((role) => [String(role), series(role)]));
    return categories(
      everyRole,
      (point) => point.role,
      own,
      colors,
      (role) => `Role ${role}`,
    );
  }
  const listed = distinct <= top.length ? top : tallyOf(own).top;
  const colors = new Map(listed.map(({ value }, index) => [String(value), series(index)]));
  const valueOf = (/** @type {Point} */ point) => (attribute ? point.attributes?.[attribute] : point.role);
  const coloring = categories(tallyOf, valueOf, own, colors, (value) => (attribute ? value : `Role ${value}`));
  if (attribute && continuous) {
    coloring.legend.push(el("li", {}, placeLink({ ramp: null }, "Show as a scale")));
  }
  return coloring;
}
