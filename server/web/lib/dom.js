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

/**
 * Gives the keyboard back to a control that has been built anew.
 * @param {string} [id]
 */
export function refocus(id) {
  if (id) {
    document.getElementById(id)?.focus({ preventScroll: true });
  }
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

/**
 * A button whose action must not run twice by accident. It ignores the second half of a double click, and any press
 * while the action is under way.
 * @param {Properties} properties
 * @param {string} text
 * @param {() => Promise<unknown>} action
 */
export function actionButton(properties, text, action) {
  const onclick = async (/** @type {MouseEvent} */ event) => {
    event.preventDefault();
    if (event.detail < 2 && !button.ariaDisabled) {
      button.ariaDisabled = "true";
      await action().finally(() => (button.ariaDisabled = null));
    }
  };
  const button = el("button", { ...properties, onclick }, text);
  return button;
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

/**
 * @param {Child} name
 * @param {number} share How much of it is filled, from 0 to 1.
 * @param {string} figure
 */
export function bar(name, share, figure) {
  const style = `--share: ${100 * Math.max(0, share)}%`;
  return el("div", { class: "bar", style }, el("span", {}, name), el("span", {}, figure));
}

/**
 * Asks in a dialog. Resolves to the answer that was pressed, or to "".
 * @param {string} title
 * @param {Child[]} content
 * @param {string[]} answers The first is the default.
 * @param {string} refusal
 * @returns {Promise<string>}
 */
export function question(title, content, answers, refusal) {
  return new Promise((resolve) => {
    const buttons = answers.map((value, index) => el("button", { class: index === 0 && "primary", value }, value));
    const row = el("div", { class: "row" }, buttons, el("button", { value: "", formnovalidate: true }, refusal));
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
    const form = el("form", { method: "dialog", class: "stack" }, el("h2", {}, title), content, row);
    const dialog = el("dialog", { "aria-label": title, onclose }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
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
