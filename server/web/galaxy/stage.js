// The canvas: when to draw, and what the pointer and the keyboard do on it.
/** @import {Dot, Scene, World} from "./scene.js" */
/** @import {Community, Disc} from "./tree.js" */
import { go } from "../lib/address.js";
import { el, fill } from "../lib/dom.js";
import { vertexCount } from "../lib/format.js";
import { labelOf, placeOfVertex } from "../vertex/names.js";
import { Camera } from "./camera.js";
import { Fetcher } from "./fetcher.js";
import { paintLabels } from "./labels.js";
import { paint, paintRing } from "./paint.js";
import { onScreen, survey } from "./scene.js";
import { ancestry } from "./tree.js";

const PAN_PIXELS = 90;
const ARRIVALS_MS = 120;
const ZOOM_STEP = 1.6;
const LEAST_CLICKABLE_DOT = 3.5;
// A disc becomes the focus once its radius, and its parent's, pass these shares of the canvas's shorter side.
const FOCUS_SHARE = 0.4;
const PARENT_SHARE = 0.62;

const HELP = "The galaxy. Arrow keys pan, plus and minus zoom, Escape goes up a level, and Home shows the whole graph.";

/** @param {Community | null} community */
export const placeOf = (community) => ({ community: community?.id || null, vertex: null, at: null });

/**
 * @param {Disc} disc
 * @param {number[]} point
 */
const holds = ({ x, y, r }, [px, py]) => Math.hypot(px - x, py - y) <= r;

/**
 * The deepest community that fills the view.
 * @param {Community} community
 * @param {Camera} camera
 * @returns {Community}
 */
export function fillingView(community, camera) {
  const share = (/** @type {Community} */ { disc }) => (disc.r * camera.transform.k) / camera.side;
  const center = camera.center;
  const child = community.children.find((one) => share(one) >= FOCUS_SHARE && holds(one.disc, center));
  return child && share(community) >= PARENT_SHARE ? fillingView(child, camera) : community;
}

export class Stage {
  /** @type {World | undefined} */
  world;
  /** @type {Scene} */
  #scene = { shells: [], solids: [], dots: [] };
  /** @type {Dot | Community | undefined} */
  #hovered;
  #drawPending = false;
  #drawnAt = 0;
  /** @type {HTMLElement[]} Labels keep clear of these. */
  overlays = [];
  tooltip = el("div", { class: "tooltip", hidden: true });
  fetcher = new Fetcher(() => this.#arrive());

  /**
   * @param {() => void} onTravel Called when the reader has finished a pan or a zoom.
   * @param {AbortSignal} signal
   */
  constructor(onTravel, signal) {
    this.signal = signal;
    this.canvas = el("canvas", {
      tabindex: 0,
      id: "galaxy",
      role: "application",
      "aria-label": HELP,
      "aria-busy": "true",
      onpointermove: (/** @type {PointerEvent} */ event) => this.#hover(event),
      onpointerleave: () => this.#hover(),
      onclick: (/** @type {MouseEvent} */ event) => this.#click(event),
    });
    const onMove = () => {
      this.#hover();
      this.redraw();
    };
    this.camera = new Camera(this.canvas, onMove, onTravel);
    addEventListener("keydown", (event) => this.#press(event), { signal });
    const observer = new ResizeObserver(() => this.camera.measure());
    observer.observe(this.canvas);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.fetcher.reset();
      this.fetcher.resume();
    });
  }

  redraw() {
    this.canvas.ariaBusy = "true";
    if (!this.#drawPending) {
      this.#drawPending = true;
      requestAnimationFrame(() => this.#draw());
    }
  }

  // Replies come faster than they are worth drawing.
  #arrive() {
    if (!this.fetcher.busy || performance.now() - this.#drawnAt > ARRIVALS_MS) {
      this.redraw();
    }
  }

  /** @param {boolean} inwards */
  zoom(inwards) {
    this.camera.zoomBy(inwards ? ZOOM_STEP : 1 / ZOOM_STEP);
  }

  #draw() {
    this.#drawPending = false;
    const { world, fetcher, camera } = this;
    const pen = this.canvas.getContext("2d");
    if (!world || !pen || this.signal.aborted) {
      return;
    }
    fetcher.reset();
    this.#scene = survey(world);
    fetcher.send();
    paint(pen, world, this.#scene);
    if (this.#hovered) {
      paintRing(pen, "point" in this.#hovered ? this.#hovered : onScreen(camera, this.#hovered.disc), 1.25);
    }
    paintLabels(pen, world, this.#scene, this.overlays);
    this.#drawnAt = performance.now();
    this.canvas.ariaBusy = String(fetcher.busy || !world.details.makeups.has(0) || d3.active(this.canvas) !== null);
  }

  /**
   * A vertex, or else the community one step from the focus towards the pointer.
   * @param {World} world
   * @param {MouseEvent} event
   */
  #pick({ focus, camera }, event) {
    const at = d3.pointer(event, this.canvas);
    const dot = this.#scene.dots.find((one) => one.r >= LEAST_CLICKABLE_DOT && holds(one, at));
    const place = camera.transform.invert(at);
    const around = ancestry(focus).findLast(({ disc }) => holds(disc, place));
    return dot ?? around?.children.find(({ disc }) => holds(disc, place));
  }

  /** @param {PointerEvent} [event] */
  #hover(event) {
    const { world, tooltip, camera } = this;
    const target = world && event && !event.buttons ? this.#pick(world, event) : undefined;
    tooltip.hidden = !target;
    this.canvas.style.cursor = target ? "pointer" : "";
    if (world && event && target) {
      const { title, detail } =
        "point" in target
          ? { title: labelOf(target.point, world.details.label), detail: colorValue(world, target) }
          : { ...world.details.nameOf(target), detail: vertexCount(target.size) };
      fill(tooltip, el("strong", {}, title), el("div", { class: "note" }, detail));
      const [x, y] = d3.pointer(event, this.canvas);
      tooltip.style.left = `${Math.min(x + 14, camera.width - tooltip.offsetWidth)}px`;
      tooltip.style.top = `${Math.min(y + 14, camera.height - tooltip.offsetHeight)}px`;
    }
    if (identityOf(target) !== identityOf(this.#hovered)) {
      this.#hovered = target;
      this.redraw();
    }
  }

  /** @param {MouseEvent} event */
  #click(event) {
    if (!this.world) {
      return;
    }
    const { focus, camera } = this.world;
    const target = this.#pick(this.world, event);
    if (target) {
      go("point" in target ? placeOfVertex(target.point.id) : placeOf(target));
    } else {
      go(placeOf(holds(onScreen(camera, focus.disc), d3.pointer(event)) ? focus : focus.parent));
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { camera, world } = this;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => camera.panBy(-PAN_PIXELS, 0),
      ArrowRight: () => camera.panBy(PAN_PIXELS, 0),
      ArrowUp: () => camera.panBy(0, -PAN_PIXELS),
      ArrowDown: () => camera.panBy(0, PAN_PIXELS),
      "+": () => this.zoom(true),
      "=": () => this.zoom(true),
      "-": () => this.zoom(false),
      Escape: () => world && go(placeOf(world.selected ? world.focus : world.focus.parent)),
      Home: () => go(placeOf(null)),
    };
    const action = actions[event.key];
    const inControl = event.target instanceof Element && event.target.closest("input, select, dialog, .panel");
    const forCanvas = !inControl || (event.key === "Escape" && inControl.matches(".panel"));
    if (action && forCanvas && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }
}

/** @param {Dot | Community | undefined} target */
const identityOf = (target) => (target && "point" in target ? target.point : target);

/**
 * @param {World} world
 * @param {Dot} dot
 */
function colorValue({ details: { source, groups } }, { point }) {
  if (source.attribute) {
    return `${source.attribute}: ${point.attributes?.[source.attribute] ?? "missing"}`;
  }
  return groups?.[point.role ?? 0].name ?? "";
}
