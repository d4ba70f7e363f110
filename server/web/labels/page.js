// Predicted labels: how far to trust them, what they rest on, and which vertices to check.
/** @import {Context, LabelsJob, Page, Table} from "../lib/types.js" */
/** @import {Labelled} from "./evidence.js" */
import { galaxyLink } from "../galaxy/sources.js";
import { ask, rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { bar, el } from "../lib/dom.js";
import { counted, percent, whole } from "../lib/format.js";
import { groupTag } from "../lib/groups.js";
import { deferred, pagedList } from "../lib/loading.js";
import { dataTable, figure, jobPicker, NEW_JOB, verdictCard, viewFrame } from "../lib/sheet.js";
import { vertexDrawer } from "../vertex/drawer.js";
import { loadLabel } from "../vertex/lookup.js";
import { labelOf, linkLine, linkList, vertexLink } from "../vertex/names.js";
import { Search } from "../vertex/search.js";
import { classGroups, NO_BETTER, predictionSection, sourceName } from "./evidence.js";

const FIRST_LISTED = 15;
const MOST_SUSPECTS = 200; // known vertices that are looked through

/**
 * @param {Context} context
 * @param {LabelsJob} job
 */
function verdict(context, { id, summary }) {
  const { accuracy, accuracy_error, baseline, beats_guessing, known, unknown, classes, warnings } = summary;
  const [low, high] = [Math.max(0, accuracy - accuracy_error), Math.min(1, accuracy + accuracy_error)];
  const subject = unknown > 0 ? `the ${counted(unknown, "prediction")}` : "new predictions";
  const title = beats_guessing ? `About ${percent(accuracy)} of ${subject} should be right` : NO_BETTER;
  const method = `Estimated by hiding the ${whole(known)} known labels in turn. With 95% confidence, the expected accuracy is between ${percent(low)} and ${percent(high)}.`;
  return verdictCard(
    { title, sound: beats_guessing },
    warnings.map(({ detail }) => el("p", { class: "warning" }, detail)),
    el(
      "div",
      {},
      bar("Expected accuracy", accuracy, percent(accuracy)),
      bar(`Always guessing the commonest class, “${classes[0].label}”`, baseline, percent(baseline)),
    ),
    el("p", { class: "note" }, method),
    galaxyLink(context, { color: `label:${id}` }, "Colour the galaxy by prediction"),
  );
}

/** @param {LabelsJob} job */
function classesFigure(job) {
  const { params, summary } = job;
  const groups = classGroups(job);
  const share = (/** @type {number | null} */ value) => (value === null ? "–" : percent(value));
  const lines = summary.classes.map(({ known, predicted, precision, recall }, id) => [
    groupTag(groups[id]),
    ...[known, predicted].map(whole),
    ...[precision, recall].map(share),
  ]);
  const headings = ["known", "predicted", "precision", "recall"].map((title) => ({ title, numeric: true }));
  const caption = "Precision is how often a guess of the class was right, and recall how much of the class was found.";
  return figure("Classes", caption, dataTable("Classes", [{ title: String(params.target) }, ...headings], lines));
}

/** @param {LabelsJob} job */
function sourcesFigure({ summary }) {
  const lines = d3
    .sort(summary.sources, ({ share }) => -share)
    .map((source) => [sourceName(source), percent(source.share), percent(source.accuracy)]);
  const headings = [{ title: "source" }, { title: "share", numeric: true }, { title: "alone", numeric: true }];
  const caption = "Each source's share of the evidence for the right labels, and the accuracy that it reaches alone.";
  return figure("Evidence", caption, dataTable("Evidence", headings, lines));
}

/**
 * The least certain of the predicted vertices, and the known ones that the job would label otherwise.
 * @param {Context} context
 * @param {LabelsJob} job
 * @param {string | null} label
 */
function doubtfulFigures({ signal }, job, label) {
  /** @type {(known: boolean, offset: number, limit: number) => import("../lib/api.js").Call} */
  const call = (known, offset, limit) => {
    const query = { known, order: "confidence", attributes: label, offset, limit };
    return { path: `jobs/${job.id}/labels`, query, signal };
  };
  const linkOf = (/** @type {Labelled} */ one) => vertexLink(one.id, labelOf(one, label));
  const uncertain = async () => {
    /** @type {Table<Labelled>} */
    const first = await ask(call(false, 0, FIRST_LISTED));
    const lineOf = (/** @type {Labelled} */ one) => linkLine(linkOf(one), `${one.label} · ${percent(one.confidence)}`);
    return pagedList(first, (offset, limit) => rows(call(false, offset, limit)), lineOf);
  };
  const suspect = async () => {
    /** @type {Labelled[]} */
    const suspects = await rows(call(true, 0, MOST_SUSPECTS));
    const found = new Set(job.summary.classes.filter(({ recall }) => recall).map((one) => one.label));
    const least = suspects.filter((one) => found.has(one.label)).slice(0, FIRST_LISTED);
    /** @type {Labelled[]} */
    const full = await Promise.all(
      least.map(({ id }) => ask({ path: `jobs/${job.id}/vertex`, query: { id }, signal })),
    );
    const remark = (/** @type {Labelled} */ one) =>
      `${one.label} → ${one.predicted} · ${percent(one.probability[one.predicted])}`;
    const wrong = full.filter((one) => one.predicted !== one.label);
    return wrong.length > 0 ? linkList(wrong.map((one) => [linkOf(one), remark(one)])) : el("p", {}, "None found.");
  };
  const worth = "Predictions, with their confidence. These are the vertices most worth labelling by hand.";
  const doubt =
    "The least likely known labels, with what the job predicts instead. A class that it never finds is left out.";
  return [
    job.summary.unknown > 0 && figure("Least certain", worth, deferred(uncertain)),
    figure("Likely wrong", doubt, deferred(suspect)),
  ];
}

/**
 * @param {Context} context
 * @param {LabelsJob} job
 * @returns {Promise<Page>}
 */
export async function labelsPage(context, job) {
  const { graph, jobs } = context;
  const { known, unknown, beats_guessing } = job.summary;
  const label = await loadLabel(context);
  const sections = (/** @type {unknown} */ vertex) => [predictionSection(job, /** @type {Labelled} */ (vertex))];
  const drawer = vertexDrawer(context, job, { label, sections });
  const others = jobs
    .filter(({ links }) => links.labels)
    .map(({ id, params }) => [String(id), `${params.target} (job ${id})`]);
  const toolbar = {
    title: `Predicting ${job.params.target} in ${graph.name}`,
    note: `${whole(known)} known · ${whole(unknown)} predicted`,
    controls: [jobPicker([...others, [NEW_JOB, "Predict another…"]], job), new Search(context, label).element],
  };
  // Where nothing beats guessing, the order of the confidences and the shares of the evidence are noise.
  const figures = [
    classesFigure(job),
    ...(beats_guessing ? [sourcesFigure(job), ...doubtfulFigures(context, job, label)] : []),
  ];
  const content = [
    verdict(context, job),
    el("div", { class: "pairs" }, figures),
    curlBox({ path: `jobs/${job.id}/labels.csv` }),
  ];
  return {
    element: viewFrame(toolbar, el("div", { class: "sheet stack report" }, content), drawer.element),
    update: drawer.update,
  };
}
