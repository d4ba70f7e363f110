// What this tab has uploaded, so that a graph's page can show the outcome and its curl line.
/** @import {Call} from "../lib/api.js" */
import { address, hrefOf } from "../lib/address.js";

/** @typedef {{matched: number, unknown_ids: number, reading: Record<string, unknown>}} AttributesReply */

/** @type {Map<string, {graph?: Call, attributes?: {call: Call, reply: AttributesReply}}>} */
export const uploads = new Map();

/** @type {File[]} */
let waiting = [];

/**
 * Opens the Add page with files that were dropped on another.
 * @param {File[]} files
 */
export function handOver(files) {
  waiting = files;
  location.hash = hrefOf({ graph: address().get("graph"), view: "add" });
}

export const takeHandedOver = () => waiting.splice(0);
