// The number of roles: a control for it, and how far each count can be trusted.
/** @import {RolesJob} from "../lib/types.js" */
import { go } from "../lib/address.js";
import { el, select, svg } from "../lib/dom.js";

/** @typedef {{count: number, fit: number | null, stability: number | null}} Level A result of release 0.1.0 has nulls. */

const STABLE = 0.9;
const FAIRLY_STABLE = 0.7;
const CHART = { width: 250, height: 96, left: 22, bottom: 78, top: 6 };
const MOST_CHARTED = 24;

/** @param {number} stability */
const gradeOf = (stability) =>
  stability >= STABLE ? "stable" : stability >= FAIRLY_STABLE ? "fairly stable" : "unstable";

/**
 * One role is the same in every run, which says nothing.
 * @param {Level} level
 */
const isGraded = ({ count, stability }) => count > 1 && stability !== null;

/**
 * @param {RolesJob} job
 * @param {number} count
 */
const goToCount = ({ summary }, count) => go({ count: count === summary.roles ? null : count, role: null });

/**
 * @param {RolesJob} job
 * @param {Level[]} levels
 * @param {number} count
 */
export function countPicker(job, levels, count) {
  const choices = levels.map((level) => {
    const remarks = [
      isGraded(level) && gradeOf(Number(level.stability)),
      level.count === job.summary.roles && "the job's",
    ];
    return [String(level.count), [level.count, ...remarks].filter(Boolean).join(" · ")];
  });
  const picker = select({ id: "count", onchange: () => goToCount(job, Number(picker.value)) }, choices, String(count));
  return levels.length > 0 && el("label", { class: "row" }, el("span", { class: "note" }, "Number of roles"), picker);
}

/**
 * @param {Level[]} levels
 * @param {number} count
 */
export function stabilityText(levels, count) {
  const level = levels.find((one) => one.count === count);
  if (!level || !isGraded(level)) {
    return "How well another run would agree with each number of roles, from 0 to 1.";
  }
  const stability = Number(level.stability);
  const figure = (Math.floor(100 * stability) / 100).toFixed(2);
  return `These ${count} roles are ${gradeOf(stability)}: another run would agree at about ${figure}, where 1 is the same roles and 0 is chance.`;
}

/**
 * A bar for each count near this one; nothing if the job has no stabilities.
 * @param {RolesJob} job
 * @param {Level[]} levels
 * @param {number} count
 */
export function stabilityChart(job, levels, count) {
  const first = Math.max(0, count - (3 * MOST_CHARTED) / 4);
  const shown = levels
    .filter(isGraded)
    .filter((level) => level.count > first)
    .slice(0, MOST_CHARTED);
  const { width, height, left, bottom, top } = CHART;
  const x = d3
    .scaleBand(
      shown.map((level) => level.count),
      [left, width],
    )
    .padding(0.15);
  const y = d3.scaleLinear([0, 1], [bottom, top]).clamp(true);
  const bars = shown.map((level) => {
    const stability = Number(level.stability);
    const box = { x: x(level.count), y: y(stability), width: x.bandwidth(), height: bottom - y(stability) };
    const kind = level.count === count ? "shown" : stability >= STABLE ? "stable" : "";
    const title = svg("title", {}, `${level.count} roles: ${stability.toFixed(2)}`);
    const isTick = level.count === count || (level.count % 5 === 0 && Math.abs(level.count - count) > 1);
    const tick =
      isTick && svg("text", { class: "middle", x: Number(box.x) + box.width / 2, y: bottom + 14 }, String(level.count));
    return svg(
      "g",
      { class: `level ${kind}`, onclick: () => goToCount(job, level.count) },
      title,
      svg("rect", box),
      tick,
    );
  });
  const line = svg("line", { class: "threshold", x1: left, x2: width, y1: y(STABLE), y2: y(STABLE) });
  const axis = [0, STABLE].map((value) => svg("text", { class: "end", x: left - 3, y: y(value) + 4 }, String(value)));
  const properties = {
    viewBox: `0 0 ${width} ${height}`,
    class: "stability",
    role: "img",
    "aria-label": "The stability of each count",
  };
  return shown.length > 0 && svg("svg", properties, bars, line, axis);
}
