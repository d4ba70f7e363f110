// Builds elements. A child that is a string becomes a text node, never markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Properties */

/** @param {(Child | Child[])[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));
}

/**
 * @template {HTMLElement | SVGElement} Built
 * @param {Built} element
 * @param {Properties} properties Attributes, and listeners named like `onclick`.
 * @param {(Child | Child[])[]} children
 */
function build(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), /** @type {EventListener} */ (value));
    } else if (name === "style") {
      element.style.cssText = String(value); // the page's policy forbids the attribute
    } else if (value !== null && value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  element.append(...present(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Properties} [properties]
 * @param {...(Child | Child[])} children
 */
export function el(tag, properties = {}, ...children) {
  return build(document.createElement(tag), properties, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Properties} [properties]
 * @param {...(Child | Child[])} children
 */
export function svg(tag, properties = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

/**
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...present(children));
}

/** @param {"header" | "main"} tag */
export function landmark(tag) {
  return /** @type {HTMLElement} */ (document.querySelector(tag));
}

/**
 * @param {Properties} properties
 * @param {string[][]} choices Each is a value and, if that differs, its text.
 * @param {string} [chosen]
 */
export function select(properties, choices, chosen) {
  const options = choices.map(([value, text]) => el("option", { value, selected: value === chosen }, text ?? value));
  return el("select", properties, options);
}

/** @param {string} color */
export function swatch(color) {
  return el("span", { class: "swatch", style: `background: ${color}` });
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function section(title, ...children) {
  return el("section", { "aria-label": title }, el("h3", {}, title), ...children);
}

/** @param {[string, Child][]} pairs */
export function facts(pairs) {
  const rows = pairs.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
  return el("dl", { class: "facts" }, rows);
}

/**
 * The API's descriptions mark code with backticks.
 * @param {string} [text]
 */
export function prose(text = "") {
  return text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));
}
