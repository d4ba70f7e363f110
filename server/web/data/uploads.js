// What this tab has uploaded, so that a graph's page can show the outcome and its curl line.
/** @import {Call} from "../lib/api.js" */

/** @typedef {{matched: number, unknown_ids: number, reading: Record<string, unknown>}} AttributesReply */

/** @type {Map<string, {graph?: Call, attributes?: {call: Call, reply: AttributesReply}}>} */
export const uploads = new Map();
