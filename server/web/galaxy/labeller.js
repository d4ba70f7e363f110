// Writes labels on the canvas. One that would cover another, or be cut by the edge, is left out.
/** @import {Camera} from "./camera.js" */
/** @import {Pen} from "./paint.js" */
/** @import {Disc} from "./tree.js" */
import { themed } from "../lib/palette.js";

/** @typedef {{title: string, detail: string}} Name */

const PADDING = 8;
const GAP = 3;

// From the direction away from the parent's centre, in radians.
const TURNS = [0, 0.35, -0.35, 0.7, -0.7, 1.1, -1.1];

const TITLE_FONT = "600 13px Inter, sans-serif";
const DETAIL_FONT = "11.5px Inter, sans-serif";

export class Labeller {
  /** @type {{x: number, y: number, width: number, height: number}[]} By their centres. */
  #taken = [];
  colors = { ink: themed("ink"), muted: themed("muted"), paper: themed("surface"), line: themed("line") };

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   */
  constructor(pen, camera) {
    this.pen = pen;
    this.camera = camera;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  claim(x, y, width, height) {
    const free = this.#taken.every(
      (box) => Math.abs(box.x - x) > (box.width + width) / 2 + GAP || Math.abs(box.y - y) > (box.height + height) / 2,
    );
    const inside = Math.min(x, this.camera.width - x) > width / 2 && Math.min(y, this.camera.height - y) > height / 2;
    return inside && free && this.#taken.push({ x, y, width, height }) > 0;
  }

  /** @param {HTMLElement} overlay */
  avoid({ offsetLeft, offsetTop, offsetWidth: width, offsetHeight: height }) {
    this.#taken.push({ x: offsetLeft + width / 2, y: offsetTop + height / 2, width, height });
  }

  /**
   * @param {string} text
   * @param {string} font
   */
  widthOf(text, font) {
    this.pen.font = font;
    return this.pen.measureText(text).width;
  }

  /** @param {Name} name */
  #measure({ title, detail }) {
    const width = Math.max(this.widthOf(detail, DETAIL_FONT), this.widthOf(title, TITLE_FONT));
    return { width: width + 2 * PADDING, height: detail ? 40 : 24 };
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {Name} name
   */
  #write(x, y, { title, detail }) {
    const { pen, colors } = this;
    this.#outlined(x, detail ? y - 7 : y + 0.5, title, TITLE_FONT, colors.ink);
    this.#outlined(x, y + 9, detail, DETAIL_FONT, colors.muted);
    pen.textAlign = "center";
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {string} text
   * @param {string} font
   * @param {string} color
   */
  #outlined(x, y, text, font, color) {
    const { pen } = this;
    pen.font = font;
    pen.lineWidth = 4;
    pen.strokeStyle = this.colors.paper;
    pen.globalAlpha = 0.85;
    pen.strokeText(text, x, y);
    pen.globalAlpha = 1;
    pen.fillStyle = color;
    pen.fillText(text, x, y);
  }

  /**
   * Writes a name just outside its disc, if there is a place where it covers no other.
   * @param {Disc} disc
   * @param {Disc} parent
   * @param {Disc[]} siblings
   * @param {Name} name
   */
  beside(disc, parent, siblings, name) {
    const { width, height } = this.#measure(name);
    const outwards = Math.atan2(disc.y - parent.y, disc.x - parent.x);
    return TURNS.some((turn) => {
      const [dx, dy] = [Math.cos(outwards + turn), Math.sin(outwards + turn)];
      const [side, rise] = [dx, dy].map((part) => (Math.abs(part) < 0.2 ? 0 : Math.sign(part)));
      const x = disc.x + dx * disc.r + (side * width) / 2;
      const y = disc.y + dy * disc.r + (rise * (height - (side ? PADDING : 0))) / 2;
      const gapTo = (/** @type {Disc} */ other) =>
        Math.hypot(Math.max(0, Math.abs(other.x - x) - width / 2), Math.max(0, Math.abs(other.y - y) - height / 2)) -
        other.r;

      if (siblings.some((other) => other !== disc && gapTo(other) < PADDING) || !this.claim(x, y, width, height)) {
        return false;
      }
      this.pen.textAlign = side > 0 ? "left" : side < 0 ? "right" : "center";
      this.#write(x - side * (width / 2 - PADDING), y, name);
      return true;
    });
  }

  /**
   * Writes a name on a card.
   * @param {{x: number, y: number}} center
   * @param {Name} name
   */
  card({ x, y }, name) {
    const { pen, colors } = this;
    const { width, height } = this.#measure(name);
    if (!this.claim(x, y, width, height + GAP)) {
      return false;
    }
    pen.beginPath();
    pen.roundRect(x - width / 2, y - height / 2, width, height, 6);
    pen.globalAlpha = 0.94;
    pen.fillStyle = colors.paper;
    pen.fill();
    pen.lineWidth = 1;
    pen.strokeStyle = colors.line;
    pen.stroke();
    this.#write(x, y, name);
    return true;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {string} text
   */
  caption(x, y, text) {
    if (this.claim(x, y, this.widthOf(text, DETAIL_FONT), 13)) {
      this.#outlined(x, y, text, DETAIL_FONT, this.colors.ink);
    }
  }
}
