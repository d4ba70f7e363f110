// The API reference, from the daemon's OpenAPI description.
/** @import {Body, Description, Operation} from "../lib/openapi.js" */
import { brand } from "../lib/brand.js";
import { el, fill, landmark, prose } from "../lib/dom.js";
import { problemNote } from "../lib/notice.js";
import { formsOf, loadDescription, parametersOf } from "../lib/openapi.js";
import { startTheme, themeButton } from "../lib/theme.js";
import { fieldRows, fieldTable, namedSchemas, typeText } from "./schema.js";

/** @typedef {{method: string, path: string, operation: Operation}} Route */

// A result is listed once, under its job.
const SECOND_ADDRESS = "/v1/graphs/{name}/{type}/";

/** @param {Route} route */
const anchorOf = ({ method, path }) => `${method}${path.replace(/[{}]/g, "").replace(/\W+/g, "-")}`;

/** @param {Route} route */
const methodBadge = ({ method }) => el("span", { class: `method ${method}` }, method.toUpperCase());

/**
 * @param {string} title
 * @param {Body} body
 * @param {boolean} isSent
 */
function bodyPart(title, { description, content = {} }, isSent) {
  const [[mediaType, { schema = {} }] = ["", {}]] = Object.entries(content);
  const kind = mediaType === "application/json" ? typeText(schema) : [mediaType === "*/*" ? "a file" : mediaType];
  const line = el("p", {}, el("strong", {}, title), " ", prose(description), " ", el("span", { class: "note" }, kind));
  return [line, fieldTable(fieldRows(schema, isSent))];
}

/**
 * @param {Description} description
 * @param {Route} route
 */
function routeCard(description, route) {
  const { path, operation } = route;
  const parameters = parametersOf(description, operation).filter((parameter) => parameter.in !== "path");
  const rows = parameters.map((one) => ({
    ...one,
    remark: one.required ? "required" : one.in === "header" ? "header" : "",
  }));
  const forms = route.method === "get" ? formsOf(description, path) : [];
  const replies = Object.entries(operation.responses).filter(([status]) => status.startsWith("2"));
  return el(
    "article",
    { class: "card", id: anchorOf(route) },
    el(
      "h3",
      {},
      methodBadge(route),
      el("code", {}, path),
      forms.map((suffix) => el("span", { class: "chip" }, suffix)),
    ),
    el("p", {}, prose(operation.summary), ". ", prose(operation.description), operation.security && " Needs no key."),
    fieldTable(rows),
    operation.requestBody && bodyPart("Body", operation.requestBody, true),
    replies.flatMap(([status, reply]) => bodyPart(status, reply, false)),
  );
}

/** @param {Description} description */
function introduction({ info }) {
  const base = new URL("v1", document.baseURI).href;
  const example = [
    `curl -T edges.csv ${base}/graphs/friends`,
    `curl '${base}/jobs?wait=60' -d '{"graph": "friends", "type": "gne"}'`,
    `curl -fO ${base}/graphs/friends/gne/embedding.csv`,
  ];
  const conventions =
    "Tables are JSON, or take the suffixes shown beside their paths. If the daemon has a key, send it as " +
    "`Authorization: Bearer KEY`. Any failure is a ";
  return [
    el("h1", {}, "API reference ", el("span", { class: "note" }, info.version)),
    el("p", {}, prose(info.description)),
    el("pre", { class: "curl", tabindex: 0 }, example.join("\n")),
    el("p", {}, prose(conventions), el("a", { href: "#Problem" }, "Problem"), "."),
  ];
}

/** @param {Description} description */
function show(description) {
  const routes = Object.entries(description.paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({ method, path, operation })),
  );
  const listed = routes.filter(({ path, operation }) => !operation["x-form-of"] && !path.startsWith(SECOND_ADDRESS));
  const groups = d3.groups(listed, ({ operation }) => operation.tags[0]);
  const index = groups.flatMap(([tag, members]) => [
    el("h4", {}, tag),
    ...members.map((route) =>
      el("a", { href: `#${anchorOf(route)}` }, methodBadge(route), route.path.replace(/^\/v1/, "")),
    ),
  ]);
  const chapters = groups.flatMap(([tag, members]) => [
    el("h2", {}, tag),
    ...members.map((route) => routeCard(description, route)),
  ]);
  const sent = namedSchemas(
    description,
    routes.map(({ operation }) => operation.requestBody),
  );
  const schemas = Object.entries(description.components.schemas).map(([name, schema]) =>
    el(
      "article",
      { class: "card", id: name },
      el("h3", {}, name),
      el("p", {}, prose(schema.description), schema.anyOf && typeText(schema)),
      fieldTable(fieldRows(schema, sent.has(name))),
    ),
  );
  fill(
    landmark("main"),
    el("nav", { "aria-label": "Routes" }, index, el("h4", {}, el("a", { href: "#schemas" }, "Schemas"))),
    el("div", { class: "text" }, introduction(description), chapters, el("h2", { id: "schemas" }, "Schemas"), schemas),
  );
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

startTheme();
fill(
  landmark("header"),
  brand(),
  el("span", { class: "spacer" }),
  el("a", { class: "button quiet", href: "v1/openapi.json" }, "openapi.json"),
  el("a", { class: "button", href: "./" }, "Explorer"),
  themeButton(),
);
loadDescription().then(show, (error) => fill(landmark("main"), problemNote(error)));
