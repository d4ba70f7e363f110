// Parts of a page that arrive later, and can be asked for again if they fail.
/** @import {Child} from "./dom.js" */
/** @import {Table} from "./types.js" */
import { el, fill } from "./dom.js";
import { whole } from "./format.js";
import { isAbort, problemNote, retryButton } from "./notice.js";

const PAGE_ROWS = 100;

/**
 * @param {() => Promise<Child | Child[]>} load
 * @param {string} [waiting] Shown meanwhile.
 */
export function deferred(load, waiting = "Loading…") {
  const holder = el("div");
  const start = () => {
    fill(holder, el("p", { class: "note" }, waiting));
    load().then(
      (content) => fill(holder, content),
      (error) => isAbort(error) || fill(holder, problemNote(error), retryButton(start)),
    );
  };
  start();
  return holder;
}

/**
 * A list that grows by a page at each "Show more".
 * @template Row
 * @param {Table<Row>} first The rows to start with, and how many there are in all.
 * @param {(offset: number, limit: number) => Row[] | Promise<Row[]>} loadMore
 * @param {(row: Row) => HTMLElement} lineOf
 */
export function pagedList({ total, items }, loadMore, lineOf) {
  const list = el("ul", { class: "links" });
  const add = (/** @type {Row[]} */ rows) => {
    list.append(...rows.map(lineOf));
    more.hidden = list.childElementCount >= total;
    more.textContent = `Show more (${whole(total - list.childElementCount)} left)`;
  };
  const onclick = async () => {
    const offset = list.childElementCount;
    const rows = await loadMore(offset, PAGE_ROWS);
    if (offset === list.childElementCount) {
      add(rows);
      list.children[offset]?.querySelector("a")?.focus({ preventScroll: true });
    }
  };
  const more = el("button", { class: "more", onclick });
  add(items);
  return el("div", {}, list, more);
}
