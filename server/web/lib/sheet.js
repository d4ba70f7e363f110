// The parts of a view that scrolls: its frame, its cards and its tables.
/** @import {Child} from "./dom.js" */
/** @import {Job} from "./types.js" */
import { address, go, hrefOf } from "./address.js";
import { el, refocus, select } from "./dom.js";
import { whole } from "./format.js";

/**
 * @typedef {object} Heading Of a table's column.
 * @property {Child} title
 * @property {boolean} [numeric]
 * @property {"ascending" | "descending"} [sorted]
 */

export const SHEET_ROWS = 100;
export const NEW_JOB = "new";

/**
 * @param {{title: string, note: string, controls: Child[]}} toolbar
 * @param {HTMLElement} sheet
 * @param {HTMLElement} drawer
 */
export function viewFrame({ title, note, controls }, sheet, drawer) {
  const heading = [el("h1", {}, title), el("span", { class: "note spacer" }, note)];
  const toolbar = el("div", { class: "toolbar" }, heading, controls);
  return el("div", { class: "view" }, toolbar, el("div", { class: "scroller" }, sheet), drawer);
}

/**
 * @param {string} title
 * @param {Child} caption
 * @param {...(Child | Child[])} content
 */
export function figure(title, caption, ...content) {
  const heading = el("div", {}, el("h2", {}, title), el("p", { class: "note" }, caption));
  return el("section", { class: "card figure", "aria-label": title }, heading, ...content);
}

/**
 * The card that says how far a job can be trusted.
 * @param {{title: string, sound: boolean}} verdict
 * @param {...(Child | Child[])} content
 */
export function verdictCard({ title, sound }, ...content) {
  const properties = { class: sound ? "card headline" : "card headline doubtful", "aria-label": "Verdict" };
  return el("section", properties, el("h2", {}, title), ...content);
}

/**
 * @param {string} name
 * @param {Heading[]} headings
 * @param {Child[][]} rows The first cell of each names it. A cell that is a `td` is used as it is.
 */
export function dataTable(name, headings, rows) {
  const kind = (/** @type {number} */ column) => headings[column].numeric && "numeric";
  const cellOf = (/** @type {Child} */ content, /** @type {number} */ column) =>
    content instanceof HTMLTableCellElement
      ? content
      : el(column ? "td" : "th", { class: kind(column), scope: !column && "row" }, content);
  const top = headings.map(({ title, sorted }, column) =>
    el("th", { class: kind(column), scope: "col", "aria-sort": sorted }, title),
  );
  const body = rows.map((cells) => el("tr", {}, cells.map(cellOf)));
  const table = el("table", { "aria-label": name }, el("thead", {}, el("tr", {}, top)), el("tbody", {}, body));
  return el("div", { class: "data-table", tabindex: 0, role: "group", "aria-label": `${name}, scrolling` }, table);
}

export const pageOffset = () => Math.max(0, Number.parseInt(address().get("offset") ?? "") || 0);

/**
 * Walks the address's `offset` through a table.
 * @param {number} total
 */
export function pager(total) {
  const offset = pageOffset();
  const step = (/** @type {string} */ text, /** @type {number} */ to, /** @type {boolean} */ possible) => {
    const onclick = () => possible && go({ offset: to > 0 ? to : null });
    return el("button", { id: `page-${text}`, "aria-disabled": !possible && "true", onclick }, text);
  };
  const span = offset < total ? `${whole(offset + 1)}–${whole(Math.min(offset + SHEET_ROWS, total))}` : "None";
  const steps = (offset > 0 || total > SHEET_ROWS) && [
    step("Previous", Math.min(offset, total) - SHEET_ROWS, offset > 0),
    step("Next", offset + SHEET_ROWS, offset + SHEET_ROWS < total),
  ];
  return el(
    "div",
    { class: "row" },
    el("span", { class: "note", role: "status" }, `${span} of ${whole(total)}`),
    steps,
  );
}

/**
 * Picks among the jobs that a view can show.
 * @param {string[][]} choices Each is a job's id, or NEW_JOB, and its text.
 * @param {Job} shown
 */
export function jobPicker(choices, shown) {
  const onchange = () => {
    location.hash = hrefOf({ graph: address().get("graph"), view: address().get("view"), job: picker.value });
  };
  const picker = select({ id: "job", "aria-label": "Job", onchange }, choices, String(shown.id));
  return picker;
}

/**
 * Makes a function that fills part of a page, and that does so again only if the address has changed in more than the
 * open vertex. A control with an id keeps the focus.
 * @param {string} home The id of the control that takes the focus from any other that is replaced.
 * @param {() => Promise<() => void>} load Resolves to what shows the reply.
 */
export function whenAsked(home, load) {
  const question = () => String([...address()].filter(([part]) => part !== "vertex"));
  /** @type {string | undefined} */
  let shown;
  return async () => {
    const asked = question();
    const show = asked !== shown && (await load());
    if (show && asked === question()) {
      const focused = document.activeElement;
      shown = asked;
      show();
      refocus(focused?.isConnected ? undefined : focused?.id || home);
    }
  };
}
