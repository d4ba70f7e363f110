// The panel that opens beside a view, for what the address names.
/** @import {Context, Job} from "../lib/types.js" */
/** @import {Setting} from "./panel.js" */
import { address, go } from "../lib/address.js";
import { reportMissing } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { loadVertex } from "./panel.js";

/**
 * @param {Context} context
 * @param {Job | undefined} job
 * @param {Omit<Setting, "onClose">} setting
 * @param {{part: string, panel: () => HTMLElement | undefined}} [beneath] What it holds while no vertex is open, and the
 * part of the address that names it.
 */
export function vertexDrawer(context, job, setting, beneath) {
  const onClose = () => go({ [address().has("vertex") || !beneath ? "vertex" : beneath.part]: null });
  const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && onClose();
  const element = el("aside", { class: "panel drawer", tabindex: -1, onkeydown });
  /** @type {Element | null} */
  let opener = null;
  /** @type {string | undefined} */
  let openId;

  async function update() {
    const parts = address();
    const id = parts.get("vertex");
    const vertex =
      id === null || id === openId
        ? undefined
        : await loadVertex(context, job, id, { ...setting, onClose }).catch(reportMissing);
    if (String(parts) !== String(address())) {
      return;
    }
    const other = beneath?.panel();
    if (id === openId) {
      return; // the reader is busy with the rest of the page
    }
    openId = vertex?.vertex.id;
    opener = element.hasChildNodes() ? opener : document.activeElement;
    fill(element, vertex?.element ?? other);
    element.scrollTop = 0;
    /** @type {HTMLElement | null} */ (element.hasChildNodes() ? element : opener)?.focus({ preventScroll: true });
  }

  return { element, update };
}
