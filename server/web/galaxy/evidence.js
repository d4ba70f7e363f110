// Why a community splits as it does, or does not split.
/** @import {Graph, GalaxyJob} from "../lib/types.js" */
/** @import {Community} from "./tree.js" */
import { bar, el, section } from "../lib/dom.js";
import { vertexCount } from "../lib/format.js";

const MOST_UNTESTED = 32; // vertices of a graph whose first split the daemon keeps without a test

/** @param {number} value */
const score = (value) => Math.max(0, value).toFixed(2);

/**
 * @param {Community} community
 * @param {GalaxyJob} job
 */
function whyWhole({ size, kind }, { params }) {
  if (kind === "given" && !params.refine) {
    return "The given hierarchy ends here.";
  }
  if (size <= Number(params.leaf_size)) {
    return `Not split further: the job leaves communities of up to ${vertexCount(Number(params.leaf_size))} whole.`;
  }
  return params.splits === "all" ? "The search found no split." : "The search found no split that beats chance.";
}

/**
 * The daemon keeps some splits whatever their modularity, and does not record on which of its grounds.
 * @param {Community} community
 * @param {GalaxyJob} job
 * @param {Graph} graph
 */
function otherGrounds({ parent }, { params }, { components, weighted }) {
  const grounds = [
    !parent && components > 1 && "its parts are separate components",
    "it cuts very few edges",
    weighted && params.weights && "it beats chance when the weights are ignored",
  ];
  return new Intl.ListFormat("en", { type: "disjunction" }).format(grounds.filter((one) => typeof one === "string"));
}

/**
 * @param {Community} community
 * @param {GalaxyJob} job
 * @param {Graph} graph
 */
function verdict(community, job, graph) {
  const { kind, modularity, chance, children, parent, size } = community;
  if (kind === "bundle") {
    return "No edge joins these components. They are bundled only to keep the map readable.";
  }
  if (children[0]?.kind === "given") {
    return "This split was given by an attribute, and not tested against chance.";
  }
  if (community.childCount < 2 || modularity === null || chance === null) {
    return community.childCount ? (parent ? null : job.summary.note) : whyWhole(community, job);
  }
  if (children.some((child) => child.kind === "arbitrary")) {
    return "These parts may mean nothing: they did not beat chance, or lie in a part that did not. The job was asked to keep all splits.";
  }
  if (!parent && size <= MOST_UNTESTED) {
    return "The graph is too small to test this split against chance.";
  }
  const lead = Number(score(modularity)) - Number(score(chance));
  return lead > 0
    ? `The split is ${score(lead)} above chance, which is what the same search finds once the edges are rewired.`
    : `The split is not above chance in modularity. It is kept because ${otherGrounds(community, job, graph)}.`;
}

/**
 * Nothing for a job of release 0.1.0, which made no test.
 * @param {Community} community
 * @param {GalaxyJob} job
 * @param {Graph} graph
 */
export function evidenceSection(community, job, graph) {
  const { kind, childCount, modularity, chance } = community;
  const text = kind && verdict(community, job, graph);
  const scores = Object.entries(
    childCount > 1 && kind !== "bundle" ? { Modularity: modularity, "By chance": chance } : {},
  );
  const bars = scores.map(([name, value]) => value !== null && bar(name, value, value.toFixed(2)));
  return text && section("Evidence", bars, el("p", { class: "note verdict" }, text));
}
