// Numbers and names as people read them.

const WHOLE = new Intl.NumberFormat("en");
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const TINY = 1e-4;

/** @param {number} value */
export const whole = (value) => WHOLE.format(value);

/**
 * To three digits, but a whole part, such as a year, stays whole.
 * @param {number} value
 */
export const rounded = (value) => {
  if (Math.abs(value) >= 100) {
    return value < 10_000 ? value.toFixed(0) : whole(Math.round(value));
  }
  return value && Math.abs(value) < TINY ? value.toExponential(1) : ROUNDED.format(value);
};

/**
 * A format for numbers in a range, with enough digits to tell them apart however narrow it is.
 * @param {number} least
 * @param {number} most
 */
export function roundedWithin(least, most) {
  const width = most - least;
  if (width === 0 || width >= Math.max(-least, most) / 10) {
    return rounded;
  }
  return d3.format(`.${d3.precisionFixed(width / 10)}f`);
}

/**
 * Only none is 0%, and only all is 100%.
 * @param {number} share
 */
export function percent(share) {
  const figure = Math.round(share * 100);
  return figure === 0 && share > 0 ? "<1%" : figure === 100 && share < 1 ? ">99%" : `${figure}%`;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

/** @param {number} count */
export const vertexCount = (count) => counted(count, "vertex", "vertices");

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * @param {string} text
 * @param {number} length
 */
export function shorten(text, length) {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}
