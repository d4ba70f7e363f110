// Every call to the daemon. Paths are relative, so the explorer also works below a proxy's prefix.
/** @import {Job, Query} from "./types.js" */
import { el } from "./dom.js";
import { askForKey, storedKey } from "./key.js";

/**
 * @typedef {object} Call
 * @property {string} path Below v1/.
 * @property {string} [method]
 * @property {Query} [query] Empty values are left out.
 * @property {unknown} [json]
 * @property {File} [file]
 * @property {AbortSignal} [signal]
 */

/** @typedef {{label: string, options: Record<string, string>}} Choice A reading of an ambiguous file. */

export class Problem extends Error {
  /** @param {{code: string, detail: string, line?: number, choices?: Choice[]}} problem */
  constructor({ code, detail, line, choices = [] }) {
    super(line ? `Line ${line}: ${detail}` : detail);
    this.code = code;
    this.choices = choices;
  }
}

/** @param {string} name */
export const graphPath = (name) => `graphs/${encodeURIComponent(name)}`;

/** @param {Call} call */
export function urlOf({ path, query = {} }) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const url = new URL(`v1/${path}`, document.baseURI);
  url.search = given.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join("&");
  return url.href;
}

/**
 * @param {Problem} problem
 * @param {string | null} key
 */
function reasonToAsk({ code }, key) {
  if (code === "unauthorized") {
    return key ? "That key was not accepted" : "This daemon needs a key";
  }
  return code === "forbidden" ? "This needs the full key" : null;
}

/**
 * Throws a Problem unless the call succeeds, asking for a key if that would help.
 * @param {Call} call
 * @returns {Promise<Response>}
 */
export async function send(call) {
  const key = storedKey();
  const response = await fetch(urlOf(call), {
    method: call.method,
    headers: key ? { Authorization: `Bearer ${key}` } : {},
    body: call.file ?? JSON.stringify(call.json),
    signal: call.signal,
  }).catch((error) => {
    throw call.signal?.aborted ? error : new Error("the daemon did not answer; check that it is running");
  });
  if (response.ok) {
    return response;
  }
  const fromProxy = () => ({ code: "", detail: `the server answered ${response.status} ${response.statusText}` });
  const problem = new Problem(await response.json().catch(fromProxy));
  const reason = reasonToAsk(problem, key);
  if (reason && (storedKey() !== key || (await askForKey(reason)))) {
    return send(call);
  }
  throw problem;
}

/**
 * @template Reply
 * @param {Call} call
 * @returns {Promise<Reply>}
 */
export async function ask(call) {
  return (await send(call)).json();
}

/**
 * @template Row
 * @param {Call} call
 * @returns {Promise<Row[]>}
 */
export async function rows(call) {
  return (await (await send(call)).json()).items;
}

/**
 * Yields a job at each change until it ends. EventSource would not do, since it cannot send the key.
 * @param {number} id
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Job>}
 */
export async function* jobEvents(id, signal) {
  const { body } = await send({ path: `jobs/${id}/events`, signal });
  const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop() ?? "";
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
  }
}

/**
 * @param {Call} call
 * @param {string} fileName
 */
export async function download(call, fileName) {
  // Untyped, so that no browser renders it as a page of this origin.
  const bytes = new Blob([await (await send(call)).blob()], { type: "application/octet-stream" });
  const href = URL.createObjectURL(bytes);
  el("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
