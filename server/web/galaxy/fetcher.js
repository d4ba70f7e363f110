// Sends a few requests at a time, for the largest things on screen first. Each frame states its wishes afresh, so
// what has left the view is never asked for.
import { report } from "../lib/notice.js";

const MOST_AT_ONCE = 4;
const RETRY_MS = 5000;

export class Fetcher {
  /** @type {Map<string, {priority: number, load: () => Promise<void>}>} */
  #wishes = new Map();
  /** @type {Set<string>} */
  #sent = new Set();
  #pausedUntil = 0;

  /** @param {() => void} onArrival */
  constructor(onArrival) {
    this.onArrival = onArrival;
  }

  get busy() {
    return this.#sent.size > 0;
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
    while (this.#sent.size < MOST_AT_ONCE && Date.now() >= this.#pausedUntil) {
      const best = d3.greatest(this.#wishes, ([, wish]) => wish.priority);
      if (!best) {
        return;
      }
      const [key, { load }] = best;
      this.#wishes.delete(key);
      this.#sent.add(key);
      load()
        .catch((error) => {
          this.#pausedUntil = Date.now() + RETRY_MS;
          report(error);
        })
        .finally(() => {
          this.#sent.delete(key);
          this.send();
          this.onArrival();
        });
    }
  }
}
