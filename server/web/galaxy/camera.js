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
  flying = false;
  #zoom;
  #target;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(byReader: boolean) => void} onMove
   */
  constructor(canvas, onMove) {
    this.canvas = canvas;
    this.#target = d3.select(canvas);
    this.#zoom = /** @type {d3.ZoomBehavior<HTMLCanvasElement, unknown>} */ (d3.zoom())
      .scaleExtent([LEAST_SCALE, MOST_SCALE])
      .clickDistance(4)
      .on("zoom", (/** @type {d3.D3ZoomEvent<HTMLCanvasElement, unknown>} */ event) => {
        this.transform = event.transform;
        onMove(!this.flying && this.side > 0);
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

  /** Follows the canvas's size, and keeps the same disc in view. */
  measure() {
    const [x, y] = this.side ? this.center : [0, 0];
    const r = this.side ? (FRAMED_SHARE * this.side) / this.transform.k : 1;
    const { clientWidth, clientHeight } = this.canvas;
    if (!clientWidth || !clientHeight || (clientWidth === this.width && clientHeight === this.height)) {
      return;
    }
    this.width = clientWidth;
    this.height = clientHeight;
    this.canvas.width = Math.round(clientWidth * devicePixelRatio);
    this.canvas.height = Math.round(clientHeight * devicePixelRatio);
    this.frame({ x, y, r }, false);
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
      flight.on("start", () => (this.flying = true)).on("end interrupt", () => (this.flying = false));
      flight.call(this.#zoom.transform, to);
    } else {
      this.#target.interrupt();
      this.flying = true;
      this.#target.call(this.#zoom.transform, to);
      this.flying = false;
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
