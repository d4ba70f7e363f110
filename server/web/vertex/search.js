// Finds a vertex by its id or any attribute.
/** @import {Context, Vertex} from "../lib/types.js" */
import { go } from "../lib/address.js";
import { graphPath, rows } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { labelOf } from "./names.js";

/** @typedef {Vertex & {attribute: string | null, value: string}} Match */

const MOST_MATCHES = 10;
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

  /** @param {boolean} open */
  #show(open) {
    const options = this.#matches.map((match, index) => {
      const properties = { id: `match-${index}`, role: "option", "aria-selected": String(index === this.#active) };
      return el("li", { ...properties, onclick: () => this.#choose(match) }, describe(match, this.label));
    });
    fill(this.#list, options.length > 0 ? options : el("li", { class: "note" }, "No vertex matches."));
    this.#list.hidden = !open;
    this.#input.ariaExpanded = String(open);
    this.#input.setAttribute("aria-activedescendant", options[this.#active]?.id ?? "");
  }

  #close() {
    clearTimeout(this.#timer);
    this.#asking.abort();
    this.#matches = [];
    this.#active = 0;
    this.#show(false);
  }

  /** @param {Match} match */
  #choose(match) {
    this.#input.blur();
    go({ vertex: match.id, community: null });
  }

  async #find() {
    this.#close();
    this.#asking = new AbortController();
    const query = { q: this.#input.value.trim(), limit: MOST_MATCHES, attributes: this.label };
    if (query.q) {
      this.#matches = await rows({ path: this.path, query, signal: this.#asking.signal });
      this.#show(true);
    }
  }

  /** @param {KeyboardEvent} event */
  async #press(event) {
    const count = this.#matches.length;
    if (event.key === "Enter") {
      if (count === 0) {
        await this.#find();
      }
      if (this.#matches.length > 0) {
        this.#choose(this.#matches[this.#active]);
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
