// What a labels job says of itself, and of one vertex.
/** @import {LabelsJob, Source, Vertex} from "../lib/types.js" */
import { bar, el, section } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { seriesColors } from "../lib/palette.js";

/**
 * @typedef {object} Prediction
 * @property {string} label
 * @property {number} confidence
 * @property {boolean} known
 * @property {string} predicted
 * @property {string} rival
 * @property {Record<string, number>} probability
 * @property {{label: string, known: number, predicted: number}[]} neighbors
 * @property {(Source & {support: number})[]} sources
 */

/** @typedef {Vertex & Prediction} Labelled */

export const NO_BETTER = "Nothing beats guessing";

const MOST_CLASSES = 4;
const MOST_SOURCES = 3;
const LEAST_SUPPORT = 0.05; // in log-odds; less would print as no change in the odds

/** @type {Record<string, string | undefined>} */
const SOURCE_NAMES = {
  nearby_labels: "known labels nearby",
  neighborhood: "the neighbourhood",
  position: "position in the graph",
  profile: "degrees and own numbers",
  attributes: "own attributes",
  nearby_attributes: "attributes nearby",
};

/** @param {Source} source */
export const sourceName = ({ source, attribute }) =>
  attribute ? `own ${attribute}` : (SOURCE_NAMES[source] ?? source);

/**
 * A class has one colour in every view.
 * @param {LabelsJob} job
 */
export function classGroups({ summary }) {
  const colorOf = seriesColors();
  return summary.classes.map(({ label }, id) => ({ id, name: label, color: colorOf(id) }));
}

/**
 * In a few words, for wherever its predictions are on show.
 * @param {LabelsJob} job
 */
export function trustNote({ summary }) {
  return summary.beats_guessing
    ? el("p", { class: "note" }, `About ${percent(summary.accuracy)} of the predictions should be right.`)
    : el("p", { class: "problem" }, `${NO_BETTER}: do not rely on these labels.`);
}

/** @param {Prediction} prediction */
function standing({ label, known, predicted, confidence }) {
  if (!known) {
    return [el("strong", {}, label), `, predicted with confidence ${percent(confidence)}.`];
  }
  const check = predicted === label ? "the prediction agrees" : `the prediction is “${predicted}”`;
  return [el("strong", {}, label), `, as given. With that hidden, ${check}.`];
}

/** @param {Prediction} prediction */
function reasons({ label, rival, sources, neighbors }) {
  const strongest = d3.sort(sources, ({ support }) => -Math.abs(support)).slice(0, MOST_SOURCES);
  const side = (/** @type {number} */ sign) =>
    strongest.filter(({ support }) => sign * support >= LEAST_SUPPORT).map(sourceName);
  const known = d3
    .sort(
      neighbors.filter((one) => one.known > 0),
      (one) => -one.known,
    )
    .slice(0, MOST_CLASSES);
  /** @type {[string, string[]][]} */
  const lines = [
    [`For “${label}” over “${rival}”`, side(1)],
    [`For “${rival}” over “${label}”`, side(-1)],
    ["Known neighbours include", known.map((one) => `${one.known} × “${one.label}”`)],
  ];
  return lines.map(
    ([title, items]) => items.length > 0 && el("p", { class: "note verdict" }, `${title}: ${items.join(", ")}.`),
  );
}

/**
 * @param {LabelsJob} job
 * @param {Prediction} prediction
 */
export function predictionSection(job, prediction) {
  const likeliest = d3.sort(Object.entries(prediction.probability), ([, chance]) => -chance).slice(0, MOST_CLASSES);
  return section(
    "Prediction",
    !job.summary.beats_guessing && trustNote(job),
    el("p", { class: "standing" }, `${job.params.target}: `, standing(prediction)),
    likeliest.map(([name, chance]) => bar(name, chance, percent(chance))),
    reasons(prediction),
  );
}
