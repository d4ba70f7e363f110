// The theme's colours, for what is drawn by script. base.css defines them.

export const SERIES_COUNT = 9;

const GOLDEN_ANGLE = 137.508;
const LIGHTNESS = { low: 36, middle: 60, high: 82 };

/** @param {string} name */
export function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * The series' hue at the lightness furthest from its own.
 * @param {string} color
 */
function counterpart(color) {
  const { h, c, l } = d3.hcl(color);
  return d3.hcl(h, Math.min(c, 45), l > LIGHTNESS.middle ? l - 32 : l + 36).formatHex();
}

/** A colour for each number, none of which repeats: the theme's series, their counterparts, then hues far apart. */
export function seriesColors() {
  const series = d3.range(SERIES_COUNT).map((index) => themed(`series-${index}`));
  const colors = [...series, ...series.map(counterpart)];
  const levels = Object.values(LIGHTNESS);
  return (/** @type {number} */ index) =>
    (colors[index] ??= d3.hcl(index * GOLDEN_ANGLE, 55, levels[index % levels.length]).formatHex());
}

/**
 * A role has one colour in every view, and keeps it along a chain of aligned jobs. The vertices without edges are grey.
 * @param {import("./types.js").Role[]} roles
 */
export function roleColors(roles) {
  const series = seriesColors();
  const other = themed("other");
  return roles.map(({ id, lineage, isolated }) => (isolated ? other : series(lineage ?? id)));
}

/**
 * Black or white, whichever reads better on a colour.
 * @param {string} background
 */
export const inkOn = (background) => (d3.lab(background).l > 52 ? "#14161c" : "#ffffff");
