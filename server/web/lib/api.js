// Every call to the daemon. Paths are relative, so the explorer also works below a proxy's prefix.
/** @import {Query} from "./types.js" */
import { el } from "./dom.js";
import { askForKey, keepKey, storedKey } from "./key.js";
import { report } from "./notice.js";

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

const UNAUTHORIZED = 401;

export class Problem extends Error {
  /** @param {{code: string, detail: string, line?: number, choices?: Choice[], preview?: string[][]}} problem */
  constructor({ code, detail, line, choices = [], preview }) {
    super(line ? `Line ${line}: ${detail}` : detail);
    this.code = code;
    this.choices = choices;
    this.preview = preview;
  }
}

/** @param {unknown} error */
export const isMissing = (error) => error instanceof Problem && error.code === "not_found";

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
 * A browser refuses to read a file that has changed since it was chosen, and reports that as it does a lost connection.
 * @param {Call} call
 */
async function whyUnanswered({ file }) {
  try {
    await file?.slice(0, 1).arrayBuffer();
    return new Error("the daemon did not answer; check that it is running");
  } catch {
    return new Problem({ code: "file_changed", detail: "the file has changed; choose it again" });
  }
}

/**
 * Throws a Problem unless the call succeeds, asking for a key if that would help.
 * @param {Call} call
 * @param {string} [newKey] It replaces the stored key only once the daemon has recognised it.
 * @returns {Promise<Response>}
 */
export async function send(call, newKey) {
  const stored = storedKey();
  const key = newKey ?? stored;
  const response = await fetch(urlOf(call), {
    method: call.method,
    headers: key ? { Authorization: `Bearer ${key}` } : {},
    body: call.file ?? JSON.stringify(call.json),
    signal: call.signal,
  }).catch(async (error) => {
    throw call.signal?.aborted ? error : await whyUnanswered(call);
  });
  if (newKey && response.status !== UNAUTHORIZED) {
    keepKey(newKey);
  }
  if (response.ok) {
    return response;
  }
  const fromProxy = () => ({ code: "", detail: `the server answered ${response.status} ${response.statusText}` });
  const problem = new Problem(await response.json().catch(fromProxy));
  const reason = reasonToAsk(problem, key);
  if (reason && ![stored, key].includes(storedKey())) {
    return send(call); // another call has been given a key meanwhile
  }
  const given = reason && (await askForKey(reason));
  if (given) {
    return send(call, given);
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
 * For what an address may name wrongly: reports that it does not exist, and passes on any other failure.
 * @param {unknown} error
 */
export function reportMissing(error) {
  if (!isMissing(error)) {
    throw error;
  }
  report(error);
  return undefined;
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
