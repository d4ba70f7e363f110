// The theme's colours, for what is drawn by script. base.css defines them.

export const SERIES_COUNT = 9;

/** @param {string} name */
export function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Colours for categories, which repeat after SERIES_COUNT. */
export function seriesColors() {
  const colors = d3.range(SERIES_COUNT).map((index) => themed(`series-${index}`));
  return (/** @type {number} */ index) => colors[index % SERIES_COUNT];
}

/**
 * Black or white, whichever reads better on a colour.
 * @param {string} background
 */
export const inkOn = (background) => (d3.lab(background).l > 58 ? "#14161c" : "#ffffff");
