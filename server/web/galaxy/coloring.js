// What the colours mean: communities, an attribute's values, roles or predicted labels.
/** @import {Group, Makeup, Numbers, Tally} from "../lib/types.js" */
/** @import {Details, Point} from "./details.js" */
/** @import {Community} from "./tree.js" */
import { address } from "../lib/address.js";
import { el, swatch } from "../lib/dom.js";
import { percent, roundedWithin } from "../lib/format.js";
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
const SPARE_COLORS = 16; // for values that are common only in part of the graph

/**
 * A community's colour follows its lineage, so it lasts along a chain of aligned jobs. Below the top level the colours
 * repeat, but not among the largest siblings of a fresh job, whose lineages are consecutive. Minor ones are grey.
 */
export function communityColors() {
  const series = seriesColors();
  const other = themed("other");
  return (/** @type {Community} */ { lineage, rank, size, parent }) => {
    const place = Math.max(0, lineage - 1);
    const minor = rank >= SERIES_COUNT && size < (parent?.size ?? 0) * MINOR_SHARE;
    return minor ? other : series(parent?.parent ? place % SERIES_COUNT : place);
  };
}

/**
 * @param {string | null} color
 * @param {string} text
 * @param {number} share
 */
function legendLine(color, text, share) {
  const figure = el("span", { class: "note" }, percent(share));
  return el("li", {}, swatch(color ?? "none"), el("span", { class: "spacer" }, text), figure);
}

/**
 * @param {Group[]} groups Another job's roles or classes.
 * @param {Makeup} focus
 * @returns {Coloring}
 */
function byGroup(groups, focus) {
  const other = themed("other");
  const slicesOf = (/** @type {Makeup} */ { roles: tally, size }) => {
    const { top, distinct } = /** @type {Tally} */ (tally);
    const slices = top.map(({ value, count }) => ({ ...groups[Number(value)], share: count / size }));
    const rest = {
      name: `${distinct - top.length} more`,
      color: other,
      share: 1 - d3.sum(slices, ({ share }) => share),
    };
    return [...d3.sort(slices, ({ id }) => id), ...(distinct > top.length ? [rest] : [])];
  };
  const legend = slicesOf(focus).map((slice) =>
    legendLine("id" in slice ? slice.color : null, slice.name, slice.share),
  );
  return { ofPoint: (point) => groups[point.role ?? 0].color, ofGroup: slicesOf, legend };
}

/**
 * The graph's commonest values keep their colours everywhere. Any other that is common in view gets a spare colour,
 * chosen by its text, so that it too seldom changes.
 * @param {Tally} whole
 * @param {Tally} inView
 */
function valueColors(whole, inView) {
  const series = seriesColors();
  const places = new Map(whole.top.map(({ value }, index) => [String(value), index]));
  for (const value of inView.top.map((one) => String(one.value)).filter((one) => !places.has(one))) {
    let spare = d3.sum([...value], (character, index) => character.charCodeAt(0) * (index + 1));
    while ([...places.values()].includes(whole.top.length + (spare % SPARE_COLORS))) {
      spare++;
    }
    places.set(value, whole.top.length + (spare % SPARE_COLORS));
  }
  // Grey stands for all that the legend does not list, so a value that may be among those has no colour.
  const listed = new Set(inView.top.map(({ value }) => value));
  const shown = [...places].filter(([value]) => listed.has(value) || inView.distinct === listed.size);
  return new Map(shown.map(([value, place]) => [value, series(place)]));
}

/**
 * @param {string} attribute
 * @param {Makeup} root
 * @param {Makeup} focus
 * @returns {Coloring}
 */
function byValue(attribute, root, focus) {
  const other = themed("other");
  const colors = valueColors(root.attributes[attribute], focus.attributes[attribute]);
  const slicesOf = (/** @type {Makeup} */ { attributes, size }) => {
    const { top, missing } = attributes[attribute];
    const counts = new Map(top.map(({ value, count }) => [String(value), count]));
    const slices = [...colors].map(([text, color]) => ({ text, color, count: counts.get(text) ?? 0 }));
    const count = size - d3.sum(slices, (slice) => slice.count);
    const rest = { text: missing === count ? "missing" : missing ? "other or missing" : "other", color: other, count };
    return [...slices, rest].filter((slice) => slice.count).map((slice) => ({ ...slice, share: slice.count / size }));
  };
  const legend = slicesOf(focus).map(({ color, text, share }) => legendLine(color, text, share));
  return { ofPoint: (point) => colors.get(point.attributes?.[attribute] ?? "") ?? other, ofGroup: slicesOf, legend };
}

/**
 * An end of the scale stops at its quantile if the values beyond that would take more of the scale than all between.
 * @param {Numbers} numbers
 */
function scaleEnds({ min, max, quantiles: [low, , high] }) {
  const isFar = (/** @type {number} */ gap) => high > low && gap > high - low;
  return [isFar(low - min) ? low : min, isFar(max - high) ? high : max];
}

/**
 * A disc takes the colour of its members' median.
 * @param {string} attribute
 * @param {Numbers} numbers Of the whole graph.
 * @param {Makeup} focus
 * @returns {Coloring}
 */
function byNumber(attribute, numbers, focus) {
  const other = themed("other");
  const [low, high] = scaleEnds(numbers);
  const format = roundedWithin(low, high);
  const shade = (/** @type {number} */ t) => d3.interpolateViridis(isDark() ? 0.2 + 0.8 * t : 0.92 * t);
  const scale = d3.scaleSequential([low, high], shade).clamp(true).unknown(other);
  const gradient = el("span", { class: "ramp", style: `background: linear-gradient(90deg, ${d3.quantize(shade, 9)})` });
  const ends = [`${low > numbers.min ? "≤ " : ""}${format(low)}`, `${high < numbers.max ? "≥ " : ""}${format(high)}`];
  const missing = 1 - (focus.attributes[attribute].numbers?.count ?? 0) / focus.size;
  return {
    ofPoint: (point) => scale(Number(point.attributes?.[attribute] ?? NaN)),
    ofGroup: (makeup) => [{ color: scale(makeup.attributes[attribute].numbers?.quantiles[1] ?? NaN), share: 1 }],
    legend: [
      el("li", { class: "scale" }, ends[0], gradient, ends[1]),
      ...(missing > 0 ? [legendLine(other, "missing", missing)] : []),
      el("li", {}, placeLink({ ramp: "off" }, "Show as categories")),
    ],
  };
}

/**
 * Null for colours by community, which the scene hands out itself.
 * @param {Details} details With the make-up of the root and of the focus.
 * @param {Community} focus
 * @returns {Coloring | null}
 */
export function coloringFor({ source: { attribute }, makeups, groups }, focus) {
  const root = /** @type {Makeup} */ (makeups.get(0));
  const own = makeups.get(focus.id) ?? root;
  if (!attribute) {
    return groups ? byGroup(groups, own) : null;
  }
  const { numbers } = root.attributes[attribute];
  if (!numbers || !isContinuous(root.attributes[attribute])) {
    return byValue(attribute, root, own);
  }
  if (address().get("ramp") !== "off") {
    return byNumber(attribute, numbers, own);
  }
  const coloring = byValue(attribute, root, own);
  coloring.legend.push(el("li", {}, placeLink({ ramp: null }, "Show as a scale")));
  return coloring;
}
