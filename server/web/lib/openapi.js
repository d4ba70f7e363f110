// The daemon's description of itself, from which forms and the reference are built.
import { ask } from "./api.js";
import { sentence } from "./format.js";

/**
 * @typedef {Keywords & {"x-names"?: "attribute" | "job" | "vertex", "x-job-types"?: string[], "x-default"?: unknown}} Schema
 */

/**
 * @typedef {object} Keywords
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {unknown} [default]
 * @property {unknown[]} [enum]
 * @property {Schema} [items]
 * @property {Schema[]} [anyOf]
 * @property {{mapping: Record<string, string>}} [discriminator]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {number} [exclusiveMinimum]
 * @property {number} [exclusiveMaximum]
 */

/** @typedef {{$ref?: string, name: string, in: string, description?: string, required?: boolean, schema: Schema}} Parameter */
/** @typedef {{$ref?: string, description?: string, content?: Record<string, {schema?: Schema}>}} Body */

/**
 * @typedef {object} Operation
 * @property {string[]} tags
 * @property {string} summary
 * @property {string} [description]
 * @property {Parameter[]} parameters
 * @property {Body} [requestBody]
 * @property {Record<string, Body>} responses
 * @property {unknown[]} [security]
 */

/**
 * @typedef {object} Description
 * @property {{version: string, description: string}} info
 * @property {Record<string, Record<string, Operation & {"x-form-of"?: string}>>} paths
 * @property {{schemas: Record<string, Schema>, parameters: Record<string, Parameter>}} components
 */

/** @type {Description | undefined} */
let loaded;

export async function loadDescription() {
  loaded ??= /** @type {Description} */ (await ask({ path: "openapi.json" }));
  return loaded;
}

/** @param {string} reference */
export const referredName = (reference) => reference.slice(reference.lastIndexOf("/") + 1);

/** @param {Schema} schema */
export const typeOf = (schema) => [schema.type].flat()[0];

/** @param {Schema} [schema] Of a query's parameter, or of a body's member. */
export const defaultOf = (schema) => schema?.default ?? schema?.["x-default"];

/**
 * @param {Description} description
 * @param {Operation} operation
 */
export function parametersOf({ components }, operation) {
  return operation.parameters.map((given) => (given.$ref ? components.parameters[referredName(given.$ref)] : given));
}

/**
 * The suffixes, such as ".csv", that a GET of this path also takes.
 * @param {Description} description
 * @param {string} path
 */
export function formsOf({ paths }, path) {
  const others = Object.keys(paths).filter((other) => paths[other].get?.["x-form-of"] === path);
  return others.map((other) => other.slice(path.length));
}

/** @param {Description} description */
export const jobTypes = ({ components }) => Object.keys(components.schemas.JobRequest.discriminator?.mapping ?? {});

/**
 * Empty for a type that this release lacks.
 * @param {Description} description
 * @param {string} type
 * @returns {Schema}
 */
export const paramsSchema = ({ components }, type) => components.schemas[`${sentence(type)}Params`] ?? {};
