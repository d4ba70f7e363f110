// The similarity's leading eigenvalues, against the level that noise alone would reach.
/** @import {RolesSummary} from "../lib/types.js" */
import { svg } from "../lib/dom.js";
import { rounded } from "../lib/format.js";

const WIDTH = 340;
const HEIGHT = 380;
const KEY_LENGTH = 23;
const PLOT = { left: 38, right: WIDTH - 6, top: 24, bottom: HEIGHT - 38 };

/** @param {RolesSummary} summary */
export function spectrumChart({ spectrum, rank, noise_level: noise }) {
  const { left, right, top, bottom } = PLOT;
  const x = d3.scaleLinear([0.5, Math.max(spectrum.length, rank) + 0.5], [left, right]);
  const y = d3.scaleLinear([0, Math.max(noise, ...spectrum) || 1], [bottom, top]).nice(5);
  const radius = Math.max(1.5, Math.min(4.5, (x(1) - x(0)) / 2.4));
  const rule = (/** @type {number} */ value, /** @type {string} */ kind) =>
    svg("line", { class: kind, x1: left, x2: right, y1: y(value), y2: y(value) });
  const levels = y
    .ticks(5)
    .flatMap((tick) => [rule(tick, "grid"), svg("text", { class: "end", x: left - 7, y: y(tick) + 4 }, rounded(tick))]);
  const wholeTicks = x.ticks(6).filter(Number.isInteger);
  const positions = wholeTicks.map((tick) =>
    svg("text", { class: "middle", x: x(tick), y: bottom + 17 }, String(tick)),
  );
  const stems = spectrum.map((value, index) =>
    svg(
      "g",
      { class: index < rank ? "stem kept" : "stem" },
      svg("title", {}, `Eigenvalue ${index + 1}: ${rounded(value)}`),
      svg("line", { x1: x(index + 1), x2: x(index + 1), y1: bottom, y2: y(value) }),
      svg("circle", { cx: x(index + 1), cy: y(value), r: radius }),
    ),
  );
  const cut = x(rank + 0.5);
  const name = `The spectrum: rank ${rank}, noise level ${rounded(noise)}`;
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: "spectrum", role: "img", "aria-label": name },
    svg("rect", { class: "chosen", x: left, y: top, width: cut - left, height: bottom - top }),
    levels,
    positions,
    stems,
    rule(noise, "noise"),
    svg("text", { class: "kept", x: left, y: top - 10 }, `rank ${rank}`),
    svg("text", { class: "end noise", x: right - KEY_LENGTH - 6, y: top - 10 }, `noise level ${rounded(noise)}`),
    svg("line", { class: "noise", x1: right - KEY_LENGTH, x2: right, y1: top - 14, y2: top - 14 }),
    svg("text", { class: "middle", x: (left + right) / 2, y: HEIGHT - 3 }, "eigenvalues, largest first"),
  );
}
