// One role in words: its card, and the panel with all its links and members.
/** @import {Context, Makeup, Query, Role, RoleGraph, RolesJob, Table, Vertex} from "../lib/types.js" */
/** @import {Child} from "../lib/dom.js" */
/** @import {Cast} from "./cast.js" */
import { go } from "../lib/address.js";
import { ask, rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { bar, el, fill, section, swatch } from "../lib/dom.js";
import { counted, percent, rounded, sentence, vertexCount, whole } from "../lib/format.js";
import { listableAttributes, makeupBars, MOST_TALLIED } from "../lib/groups.js";
import { deferred, pagedList } from "../lib/loading.js";
import { labelOf, linkLine, placeLink, vertexLink } from "../vertex/names.js";
import { panelHeading } from "../vertex/panel.js";

/**
 * @typedef {object} Roles A job's roles at one count.
 * @property {Context} context
 * @property {RolesJob} job
 * @property {Query} query Asks for that count.
 * @property {RoleGraph} roleGraph
 * @property {Makeup[]} makeups
 * @property {Cast} cast
 * @property {string | null} label The attribute that names vertices.
 */

/** @typedef {Vertex & {role: number, confidence: number | null}} Member */

const MOST_TYPICAL = 4;
const FIRST_TALLIES = 3;
const FIRST_FLOWS = { card: 2, panel: 8 };
const FIRST_MEMBERS = 50;
const TYPING_PAUSE_MS = 120;

/**
 * @param {number} id
 * @param {...(string | HTMLElement)} children
 */
const roleLink = (id, ...children) => placeLink({ role: id, vertex: null }, ...children);

/**
 * Nothing if it would hold nothing.
 * @param {number} count
 * @param {string} noun
 * @param {() => Child[]} content Called when it is first opened.
 */
function fold(count, noun, content) {
  const details = el("details", {}, el("summary", {}, counted(count, `more ${noun}`)));
  details.addEventListener("toggle", () => details.append(el("div", {}, content())), { once: true });
  return count > 0 && details;
}

/**
 * The first few attributes. The others are behind a fold, and those not yet counted are fetched a batch at a time.
 * @param {Roles} roles
 * @param {Role} role
 */
function tallies({ context: { graph, signal }, job, query, makeups }, { id }) {
  /** @type {(names: string[]) => HTMLElement} */
  const batch = (names) =>
    deferred(async () => {
      const [asked, rest] = [names.slice(0, MOST_TALLIED), names.slice(MOST_TALLIED)];
      /** @type {Makeup[]} */
      const [makeup] = await rows({
        path: `jobs/${job.id}/makeup`,
        query: { ...query, role: id, attributes: asked.join() },
        signal,
      });
      return [...makeupBars(makeup), fold(rest.length, "attribute", () => [batch(rest)])];
    });
  const bars = makeupBars(makeups[id]);
  const folded = bars.slice(FIRST_TALLIES);
  const uncounted = listableAttributes(graph).slice(MOST_TALLIED);
  const more = fold(folded.length + uncounted.length, "attribute", () => [
    ...folded,
    uncounted.length > 0 && batch(uncounted),
  ]);
  return [...bars.slice(0, FIRST_TALLIES), more];
}

/**
 * For each direction that has any weight, its title and a bar for each role at the other end, heaviest first.
 * @param {Roles} roles
 * @param {Role} role
 * @param {boolean} withWeights
 */
function flowsOf({ roleGraph: { directed, links }, cast }, { id, shares_in, shares_out }, withWeights) {
  const inward = links
    .filter(({ to }) => to === id)
    .map(({ from, weight }) => ({ other: from, weight, share: shares_in[from] }));
  const outward = links
    .filter(({ from }) => from === id)
    .map(({ to, weight }) => ({ other: to, weight, share: shares_out[to] }));
  /** @type {Record<string, typeof inward>} */
  const ways = directed ? { "Weight in, from": inward, "Weight out, to": outward } : { "Weight shared with": outward };
  return Object.entries(ways).flatMap(([title, flows]) => {
    const bars = d3
      .sort(
        flows.filter(({ weight }) => weight > 0),
        ({ share }) => -share,
      )
      .map(({ other, weight, share }) => {
        const name = other === id ? "each other" : roleLink(other, `${other} · ${cast[other].name}`);
        return bar(
          name,
          share,
          withWeights
            ? `${weight < 1000 ? rounded(weight) : whole(Math.round(weight))} · ${percent(share)}`
            : percent(share),
        );
      });
    return bars.length > 0 ? [{ title, bars }] : [];
  });
}

/**
 * Links to vertices that start as their ids, and take their labels once they are scrolled into view.
 * @param {Roles} roles
 */
function labelledLinks({ context: { signal }, job, label }) {
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      ask({ path: `jobs/${job.id}/vertex`, query: { id: target.textContent }, signal }).then(
        (/** @type {Vertex} */ vertex) => fill(target, labelOf(vertex, label)),
      );
    }
  });
  signal.addEventListener("abort", () => observer.disconnect());
  return (/** @type {string} */ id) => {
    const link = vertexLink(id, id);
    if (label) {
      observer.observe(link);
    }
    return link;
  };
}

/** @param {Roles} roles */
export function roleCards(roles) {
  const linkTo = labelledLinks(roles);
  return roles.roleGraph.roles.map((role) => {
    const { color, name } = roles.cast[role.id];
    const typical = role.typical
      .slice(0, MOST_TYPICAL)
      .flatMap((id, index, all) => [el("span", {}, linkTo(id), index < all.length - 1 && ","), " "]);
    const flows = flowsOf(roles, role, false).map(({ title, bars }) =>
      el("div", {}, el("h4", {}, title), bars.slice(0, FIRST_FLOWS.card)),
    );
    const size = el("span", { class: "note" }, vertexCount(role.size));
    return el(
      "section",
      { class: "card role-card", "aria-label": `Role ${role.id}`, style: `--tint: ${color}` },
      el(
        "div",
        {},
        el("div", { class: "row" }, swatch(color), el("h4", { class: "spacer" }, `Role ${role.id}`), size),
        el("h2", {}, name),
      ),
      !role.isolated && el("p", { class: "note" }, role.description),
      el(
        "div",
        {},
        el("h4", {}, role.isolated ? "Such as" : "Typical members"),
        el("p", { class: "typical" }, typical),
      ),
      flows,
      tallies(roles, role),
      el("p", { class: "onward" }, roleLink(role.id, "All members and links")),
    );
  });
}

/**
 * @param {Roles} roles
 * @param {Role} role
 */
function membersSection({ context: { signal }, job, query, label }, role) {
  const path = `jobs/${job.id}/roles`;
  const lineOf = (/** @type {Member} */ one) =>
    linkLine(vertexLink(one.id, labelOf(one, label)), one.confidence !== null && percent(one.confidence));
  const listFor = async (/** @type {string} */ q) => {
    /** @type {(offset: number, limit: number) => Promise<Table<Member>>} */
    const load = (offset, limit) =>
      ask({ path, query: { ...query, role: role.id, q, attributes: label, offset, limit }, signal });
    const first = await load(0, FIRST_MEMBERS);
    const remarks = [
      q && counted(first.total, "match", "matches"),
      typeof first.items[0]?.confidence === "number" && "with the confidence in each",
    ];
    const note = el("p", { class: "note", role: "status" }, sentence(remarks.filter(Boolean).join(", ")));
    return [note, pagedList(first, async (offset, limit) => (await load(offset, limit)).items, lineOf)];
  };
  let timer = 0;
  const show = () =>
    fill(
      list,
      deferred(() => listFor(input.value.trim())),
    );
  const oninput = () => {
    clearTimeout(timer);
    timer = window.setTimeout(show, TYPING_PAUSE_MS);
  };
  const input = el("input", {
    type: "search",
    class: "filter",
    placeholder: "Search the members",
    "aria-label": "Search the members",
    oninput,
  });
  const list = el("div");
  show();
  return [
    section(`Members · ${whole(role.size)}`, input, list),
    curlBox({ path: `${path}.csv`, query: { ...query, role: role.id } }),
  ];
}

/**
 * @param {Roles} roles
 * @param {Role} role
 */
export function rolePanel(roles, role) {
  const { color, name } = roles.cast[role.id];
  return el(
    "section",
    { class: "stack", "aria-label": "The chosen role", style: `--tint: ${color}` },
    panelHeading(`Role ${role.id} · ${name}`, () => go({ role: null })),
    el("p", { class: "note" }, role.description),
    flowsOf(roles, role, true).map(({ title, bars }) =>
      section(
        title,
        bars.slice(0, FIRST_FLOWS.panel),
        fold(bars.length - FIRST_FLOWS.panel, "role", () => bars.slice(FIRST_FLOWS.panel)),
      ),
    ),
    membersSection(roles, role),
  );
}
