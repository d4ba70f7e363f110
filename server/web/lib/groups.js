// Describes a community or a role by its members.
/** @import {Graph, Makeup, Tally} from "./types.js" */
import { bar, el, swatch } from "./dom.js";
import { counted, percent, roundedWithin, shorten } from "./format.js";

export const MOST_TALLIED = 12;
const TRAIT_LEAST_SHARE = 0.3;
const TRAIT_LEAST_GAIN = 0.1; // over the share in the whole
const DEFINING = { share: 0.6, gain: 0.25 };
const FEW_VALUES = 8;
const RARE_SHARE = 0.02;
const BARS = 4;

/**
 * A list of attributes is sent with commas between, so a name that holds one cannot be asked for.
 * @param {Graph} graph
 */
export const listableAttributes = (graph) => graph.attributes.filter((name) => !name.includes(","));

/**
 * The attributes to ask a make-up for.
 * @param {Graph} graph
 * @param {string | null} [wanted]
 */
export function talliedAttributes(graph, wanted) {
  return listableAttributes(graph)
    .filter((name, index) => index < MOST_TALLIED || name === wanted)
    .join(",");
}

/**
 * Whether an attribute is a measurement, not a category.
 * @param {Tally} tally
 */
export const isContinuous = (tally) => Boolean(tally.numbers) && tally.distinct > FEW_VALUES;

/** @param {Makeup} group */
const descriptive = (group) => Object.entries(group.attributes).filter(([name]) => name !== group.label);

/**
 * Of the commonest value of each attribute, the one that most sets a group apart from its siblings.
 * @param {Makeup} group
 * @param {Makeup[]} wholes What the group is part of, in one piece or several.
 */
export function traitOf(group, wholes) {
  const total = d3.sum(wholes, ({ size }) => size) || 1;
  const traits = descriptive(group).flatMap(([name, { top }]) =>
    top.slice(0, 1).map(({ value, count }) => {
      const overall = d3.sum(wholes, (one) => one.attributes[name].top.find((other) => other.value === value)?.count);
      const share = count / group.size;
      const speaksForItself = /\p{L}{3}/u.test(String(value));
      const text = speaksForItself ? String(value) : `${name}: ${value}`;
      return { text, share, count, gain: share - overall / total };
    }),
  );
  const telling = traits.filter(
    ({ share, count, gain }) => share >= TRAIT_LEAST_SHARE && count > 1 && gain >= TRAIT_LEAST_GAIN,
  );
  const best = d3.greatest(telling, ({ gain }) => gain);
  return best && { ...best, defining: best.share >= DEFINING.share && best.gain >= DEFINING.gain };
}

/**
 * Two lines: its best-connected members and its trait, which comes first if it defines the group.
 * @param {Makeup} group
 * @param {Makeup | undefined} whole
 * @param {string | null} [given] A name that it has already.
 */
export function nameOf(group, whole, given) {
  const labels = group.hubs.map((hub) => shorten(hub.label, 22));
  const readable = labels.some((label) => /\p{L}/u.test(label));
  const members =
    readable || group.size === 1 ? labels.slice(0, 2).join(", ") : `around ${labels.slice(0, 2).join(", ")}`;
  const trait = traitOf(group, whole ? [whole] : []);
  const traitText = trait ? `${shorten(trait.text, 28)} · ${percent(trait.share)}` : "";
  if (given) {
    return { title: shorten(given, 40), detail: members };
  }
  return trait?.defining ? { title: traitText, detail: members } : { title: members, detail: traitText };
}

/**
 * @param {Tally} tally
 * @param {number} size
 */
function tallyRows(tally, size) {
  if (tally.numbers && isContinuous(tally) && tally.top[0].count < size * TRAIT_LEAST_SHARE) {
    const { min, max, mean, count } = tally.numbers;
    const format = roundedWithin(min, max);
    const missing = count < size && el("p", { class: "note" }, `${percent(1 - count / size)} missing`);
    return [el("p", {}, `${format(min)} to ${format(max)}, mean ${format(mean)}`), missing];
  }
  if (tally.distinct > FEW_VALUES && (tally.top[0].count === 1 || tally.top[0].count < size * RARE_SHARE)) {
    return [el("p", {}, `${counted(tally.distinct, "value")}, none common`)];
  }
  const bars = tally.top
    .slice(0, BARS)
    .map(({ value, count }) => bar(String(value), count / size, percent(count / size)));
  const rest = [
    tally.distinct > BARS && counted(tally.distinct - BARS, "more value"),
    tally.missing > 0 && `${percent(tally.missing / size)} missing`,
  ].filter(Boolean);
  return [...bars, rest.length > 0 && el("p", { class: "note" }, rest.join(" · "))];
}

/**
 * Bars for each attribute's commonest values, the fullest attributes first.
 * @param {Makeup} group
 */
export function makeupBars(group) {
  const filled = descriptive(group).filter(([, tally]) => tally.distinct > 0);
  return d3
    .sort(filled, ([, tally]) => Math.round((4 * tally.missing) / group.size))
    .map(([name, tally]) => el("div", { class: "tally" }, el("h4", {}, name), tallyRows(tally, group.size)));
}

/** @param {{name: string, color: string}} group */
export const groupTag = ({ name, color }) => el("span", { class: "tag" }, swatch(color), name);
