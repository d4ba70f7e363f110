// Pan and zoom. The map's root is the unit disc; the camera's transform takes it to the canvas.
/** @import {Disc} from "./tree.js" */

const FRAMED_SHARE = 0.47; // of the canvas's shorter side, by the radius of a disc that is flown to
const LEAST_SCALE = 80;
const MOST_SCALE = 1e9;
const FLIGHT_MS = 650;
const STEP_MS = 150;

export class Camera {
  width = 0;
  height = 0;
  transform = d3.zoomIdentity;
  /** Whether the reader has moved it since it was last at rest. */
  moved = false;
  #flying = false;
  #zoom;
  #target;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onMove
   * @param {() => void} onRest Called at the end of a move by the reader.
   */
  constructor(canvas, onMove, onRest) {
    this.canvas = canvas;
    this.#target = d3.select(canvas);
    this.#zoom = /** @type {d3.ZoomBehavior<HTMLCanvasElement, unknown>} */ (d3.zoom())
      .scaleExtent([LEAST_SCALE, MOST_SCALE])
      .clickDistance(4)
      .on("zoom", (/** @type {d3.D3ZoomEvent<HTMLCanvasElement, unknown>} */ event) => {
        this.transform = event.transform;
        this.moved = !this.#flying && this.side > 0;
        onMove();
      })
      .on("end", () => {
        if (this.moved) {
          this.moved = false;
          onRest();
        }
      });
    this.#target.call(this.#zoom).on("dblclick.zoom", null);
  }

  get side() {
    return Math.min(this.width, this.height);
  }

  /** The map's point at the middle of the canvas. */
  get center() {
    return this.transform.invert([this.width / 2, this.height / 2]);
  }

  /** The disc that `frame` would have to be given for the present view. */
  get disc() {
    const [x, y] = this.center;
    return { x, y, r: (FRAMED_SHARE * this.side) / this.transform.k };
  }

  /** Follows the canvas's size, and keeps the same disc in view. */
  measure() {
    const disc = this.side ? this.disc : { x: 0, y: 0, r: 1 };
    const { clientWidth, clientHeight } = this.canvas;
    if (!clientWidth || !clientHeight || (clientWidth === this.width && clientHeight === this.height)) {
      return;
    }
    this.width = clientWidth;
    this.height = clientHeight;
    this.canvas.width = Math.round(clientWidth * devicePixelRatio);
    this.canvas.height = Math.round(clientHeight * devicePixelRatio);
    this.frame(disc, false);
  }

  /**
   * @param {Disc} disc
   * @param {boolean} smoothly
   */
  frame({ x, y, r }, smoothly) {
    const to = d3.zoomIdentity
      .translate(this.width / 2, this.height / 2)
      .scale((FRAMED_SHARE * this.side) / r)
      .translate(-x, -y);
    if (smoothly && !prefersStillness()) {
      const flight = this.#target.transition().duration(FLIGHT_MS);
      flight.on("start", () => (this.#flying = true)).on("end interrupt", () => (this.#flying = false));
      flight.call(this.#zoom.transform, to);
    } else {
      this.#target.interrupt();
      this.#flying = true;
      this.#target.call(this.#zoom.transform, to);
      this.#flying = false;
    }
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.#zoom.scaleBy(this.#step(), factor);
  }

  /**
   * @param {number} right In pixels.
   * @param {number} down
   */
  panBy(right, down) {
    this.#zoom.translateBy(this.#step(), -right / this.transform.k, -down / this.transform.k);
  }

  #step() {
    return this.#target
      .transition()
      .ease(d3.easeCubicOut)
      .duration(prefersStillness() ? 0 : STEP_MS);
  }
}

const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * A disc for the address, to a fraction of a pixel.
 * @param {Disc} disc
 */
export function discToText({ x, y, r }) {
  const decimals = d3.precisionFixed(r / 10_000);
  return [x, y, r].map((part) => Number(part.toFixed(decimals))).join("_");
}

/** @param {string | null} text */
export function discFromText(text) {
  const [x, y, r] = (text ?? "").split("_").map(Number);
  return Number.isFinite(x + y + r) && r > 0 ? { x, y, r } : undefined;
}
