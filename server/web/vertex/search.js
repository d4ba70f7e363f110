// Finds a vertex by its id or any attribute.
/** @import {Context, Table, Vertex} from "../lib/types.js" */
import { go } from "../lib/address.js";
import { ask, graphPath } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { labelOf, placeOfVertex } from "./names.js";

/** @typedef {Vertex & {attribute: string | null, value: string}} Match */

const FIRST_MATCHES = 10;
const MORE_MATCHES = 50;
const MOST_MATCHES = 1000; // the daemon finds no more
const TYPING_PAUSE_MS = 120;

/**
 * @param {Match} match
 * @param {string | null} label
 */
function describe(match, label) {
  const other = match.attribute && match.attribute !== label;
  const why = other ? `${match.attribute}: ${match.value}` : labelOf(match, label) !== match.id && match.id;
  return [el("span", {}, labelOf(match, label)), el("span", { class: "note" }, why)];
}

export class Search {
  /** @type {Match[]} */
  #matches = [];
  #total = 0;
  #active = 0;
  #timer = 0;
  #asking = new AbortController();
  #list = el("ul", {
    id: "matches",
    role: "listbox",
    "aria-label": "Matches",
    hidden: true,
    onmousedown: (/** @type {MouseEvent} */ event) => event.preventDefault(), // the input keeps the focus
  });
  #input = el("input", {
    role: "combobox",
    "aria-label": "Find a vertex",
    "aria-controls": "matches",
    "aria-expanded": "false",
    placeholder: "Find a vertex",
    autocomplete: "off",
  });
  element = el("div", { class: "search" }, this.#input, el("kbd", {}, "/"), this.#list);

  /**
   * @param {Context} context
   * @param {string | null} label The attribute that names vertices.
   */
  constructor({ graph, signal }, label) {
    this.path = `${graphPath(graph.name)}/search`;
    this.version = graph.version;
    this.label = label;
    this.#input.addEventListener("blur", () => this.#close());
    this.#input.addEventListener("keydown", (event) => this.#press(event));
    this.#input.addEventListener("input", () => {
      this.#close();
      this.#timer = window.setTimeout(() => this.#find(), TYPING_PAUSE_MS);
    });
    const onSlash = (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
        event.preventDefault();
        this.#input.focus();
        this.#input.select();
      }
    };
    addEventListener("keydown", onSlash, { signal });
  }

  /** The matches, and then a line that fetches more if there are any. */
  get #lines() {
    const lines = this.#matches.map((match) => describe(match, this.label));
    const count = `${whole(lines.length)} of ${whole(this.#total)}${this.#total < MOST_MATCHES ? "" : " or more"}`;
    const more = [el("span", { class: "more" }, "Show more"), el("span", { class: "note" }, count)];
    return lines.length < this.#total ? [...lines, more] : lines;
  }

  /** @param {boolean} open */
  #show(open) {
    const options = this.#lines.map((content, index) => {
      const properties = { id: `match-${index}`, role: "option", "aria-selected": String(index === this.#active) };
      return el("li", { ...properties, onclick: () => this.#choose(index) }, content);
    });
    const none = el("li", { class: "note", role: "option", "aria-disabled": "true" }, "No vertex matches.");
    fill(this.#list, options.length > 0 ? options : open && none);
    this.#list.hidden = !open;
    this.#input.ariaExpanded = String(open);
    this.#input.setAttribute("aria-activedescendant", options[this.#active]?.id ?? "");
    options[this.#active]?.scrollIntoView({ block: "nearest" });
  }

  #close() {
    clearTimeout(this.#timer);
    this.#asking.abort();
    this.#matches = [];
    this.#total = 0;
    this.#active = 0;
    this.#show(false);
  }

  /** @param {number} index */
  async #choose(index) {
    const match = this.#matches[index];
    if (match) {
      this.#input.blur();
      go(placeOfVertex(match.id));
    } else {
      this.#active = index;
      await this.#find(index + MORE_MATCHES);
    }
  }

  async #find(limit = FIRST_MATCHES) {
    clearTimeout(this.#timer);
    this.#asking.abort();
    this.#asking = new AbortController();
    const query = { q: this.#input.value.trim(), version: this.version, limit, attributes: this.label };
    if (query.q) {
      /** @type {Table<Match>} */
      const { items, total } = await ask({ path: this.path, query, signal: this.#asking.signal });
      this.#matches = items;
      this.#total = total;
      this.#show(true);
    }
  }

  /** @param {KeyboardEvent} event */
  async #press(event) {
    const count = this.#lines.length;
    if (event.key === "Enter") {
      if (count === 0) {
        await this.#find();
      }
      if (this.#matches.length > 0) {
        await this.#choose(this.#active);
      }
    } else if (event.key === "Escape") {
      this.#input.blur();
    } else if (count > 0 && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      event.preventDefault();
      this.#active = (this.#active + (event.key === "ArrowDown" ? 1 : count - 1)) % count;
      this.#show(true);
    }
  }
}
