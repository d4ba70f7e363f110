// Sends a few requests at a time, for the largest things on screen first. Each frame states its wishes afresh, so
// what has left the view is never asked for.
import { isAbort, problemNote, retryButton, toast } from "../lib/notice.js";

const MOST_AT_ONCE = 4;
const PAUSE_MS = { first: 1000, most: 60_000 }; // after a failure; it doubles while they go on

export class Fetcher {
  /** @type {Map<string, {priority: number, load: () => Promise<void>}>} */
  #wishes = new Map();
  /** @type {Set<string>} */
  #sent = new Set();
  /** @type {{timer: number, dismiss: () => void} | undefined} */
  #pause;
  #pauseMs = PAUSE_MS.first;

  /** @param {() => void} onChange Called when a reply has come, or a pause is over. */
  constructor(onChange) {
    this.onChange = onChange;
  }

  get busy() {
    return this.#sent.size > 0 || Boolean(this.#pause);
  }

  reset() {
    this.#wishes.clear();
  }

  /**
   * @param {string} key
   * @param {number} priority
   * @param {() => Promise<void>} load
   */
  wish(key, priority, load) {
    if (!this.#sent.has(key) && !this.#wishes.has(key)) {
      this.#wishes.set(key, { priority, load });
    }
  }

  send() {
    while (this.#sent.size < MOST_AT_ONCE && !this.#pause) {
      const best = d3.greatest(this.#wishes, ([, wish]) => wish.priority);
      if (!best) {
        return;
      }
      const [key, { load }] = best;
      this.#wishes.delete(key);
      this.#sent.add(key);
      load()
        .then(
          () => (this.#pauseMs = PAUSE_MS.first),
          (error) => this.#fail(error),
        )
        .finally(() => {
          this.#sent.delete(key);
          this.send();
          this.onChange();
        });
    }
  }

  resume() {
    clearTimeout(this.#pause?.timer);
    this.#pause?.dismiss();
    this.#pause = undefined;
    this.onChange();
  }

  /** @param {unknown} error */
  #fail(error) {
    if (!isAbort(error) && !this.#pause) {
      const resume = () => this.resume();
      this.#pause = {
        timer: window.setTimeout(resume, this.#pauseMs),
        dismiss: toast(problemNote(error), retryButton(resume)),
      };
      this.#pauseMs = Math.min(2 * this.#pauseMs, PAUSE_MS.most);
    }
  }
}
