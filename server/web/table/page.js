// The table of vertices and the cross-table. The daemon filters, sorts and counts; the address holds the question.
/** @import {Child} from "../lib/dom.js" */
/** @import {Context, GalaxyJob, Group, Job, Makeup, Page, Query, RolesJob, Table} from "../lib/types.js" */
/** @import {Crosstab} from "./crosstab.js" */
/** @import {Grouping} from "./filters.js" */
/** @import {GroupColumn, Row} from "./rows.js" */
import { fileNameOf } from "../data/downloads.js";
import { CommunityNames } from "../galaxy/names.js";
import { address, go, note } from "../lib/address.js";
import { ask, download, rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { actionButton, el, fill, select } from "../lib/dom.js";
import { vertexCount } from "../lib/format.js";
import { listableAttributes } from "../lib/groups.js";
import { companionJob } from "../lib/jobs.js";
import { pageOffset, pager, SHEET_ROWS, viewFrame, whenAsked } from "../lib/sheet.js";
import { lacksRoles, loadRoleGroups, NO_ROLES } from "../roles/cast.js";
import { vertexDrawer } from "../vertex/drawer.js";
import { graphCall } from "../vertex/lookup.js";
import { crossTable } from "./crosstab.js";
import { BY_ATTRIBUTE, filterForm, inWords, placeWithoutFilter, queryOf, readFilters } from "./filters.js";
import { vertexTable } from "./rows.js";

const MOST_COLUMNS = 40;
const MOST_OFFERED = 100; // communities in the filter's list
const TYPING_PAUSE_MS = 200;

/**
 * @param {string} text
 * @param {Query} removal
 */
function filterChip(text, removal) {
  const onclick = () => go({ ...removal, offset: null });
  return el("li", {}, el("button", { class: "chip", "aria-label": `Remove ${text}`, onclick }, `${text} ×`));
}

/** @param {AbortSignal} signal */
function textFilter(signal) {
  let timer = 0;
  const oninput = () => {
    clearTimeout(timer);
    const apply = () => signal.aborted || go({ q: input.value.trim() || null, offset: null });
    timer = window.setTimeout(apply, TYPING_PAUSE_MS);
  };
  const placeholder = "Part of an id or attribute";
  const input = el("input", { type: "search", "aria-label": placeholder, placeholder, oninput });
  return input;
}

/**
 * A column of groups would otherwise suggest structure where its job found none.
 * @param {{galaxy?: GalaxyJob, roles?: RolesJob}} jobs
 */
function doubtsOf({ galaxy, roles }) {
  const doubts = [galaxy?.summary.note, roles && lacksRoles(roles) && `${NO_ROLES}.`];
  return doubts.map((text) => text && el("p", { class: "warning" }, text));
}

class VertexSheet {
  #filters = el("div", { class: "row" });
  #cross = el("section", { class: "card", "aria-label": "Cross-table" });
  #rows = el("section", { class: "card", "aria-label": "Vertices" });

  /**
   * @param {Context} context
   * @param {{galaxy?: GalaxyJob, roles?: RolesJob}} jobs
   * @param {Makeup} makeup Of the whole graph.
   * @param {Group[]} roles
   */
  constructor(context, jobs, makeup, roles) {
    this.context = context;
    this.jobs = jobs;
    this.makeup = makeup;
    this.roles = roles;
    this.communities = jobs.galaxy && new CommunityNames(context, jobs.galaxy);
    this.text = textFilter(context.signal);
    const bar = el("div", { class: "row filters", role: "search" }, this.text, this.#filters);
    this.element = el("div", { class: "sheet stack" }, doubtsOf(jobs), bar, this.#cross, this.#rows);
  }

  /**
   * A call with the address's filters.
   * @param {string} result
   * @param {Query} more
   */
  #call(result, more) {
    const { galaxy, roles } = this.jobs;
    const parts = address();
    const job = galaxy ?? roles;
    const groups = {
      community: galaxy && parts.get("within"),
      role: roles && parts.get("role"),
      by: galaxy && roles?.id,
    };
    const query = { q: parts.get("q"), ...groups, ...queryOf(readFilters()), ...more };
    return job
      ? { path: `jobs/${job.id}/${result}`, query, signal: this.context.signal }
      : graphCall(this.context, result, query);
  }

  /** The first attributes and any that the address is about, or undefined for all. */
  #someAttributes() {
    const { graph } = this.context;
    const sorted = address().get("order")?.replace(/^-/, "").slice(BY_ATTRIBUTE.length);
    const used = [this.makeup.label, sorted, ...readFilters().map(({ attribute }) => attribute)];
    const some = listableAttributes(graph).filter((name, index) => index < MOST_COLUMNS || used.includes(name));
    return graph.attributes.length > MOST_COLUMNS ? some : undefined;
  }

  #loadCrosstab() {
    const { galaxy, roles } = this.jobs;
    const parts = address();
    const attribute = parts.get("cross");
    const query = { attribute, rows: galaxy && parts.get("rows"), ranges: parts.get("ramp") === "off" ? false : null };
    return attribute && (galaxy || roles)
      ? /** @type {Promise<Crosstab>} */ (ask(this.#call("crosstab", query)))
      : undefined;
  }

  /**
   * The columns of groups, and a chip for each that is filtered.
   * @param {number[]} needed The communities that will be on show.
   */
  async #loadGroupings(needed) {
    const { communities, roles } = this;
    const parts = address();
    /** @type {(GroupColumn & Grouping)[]} */
    const groupings = [];
    /** @type {Child[]} */
    const chips = [];
    if (communities) {
      const family = await communities.family(Number(parts.get("within") ?? 0));
      const wanted = family.children.filter(({ id, rank }) => rank < MOST_OFFERED || needed.includes(id));
      const [own, ...groups] = await communities.describe([family, ...wanted]);
      const groupOf = (/** @type {number} */ id) => groups.find((group) => group.id === id) ?? own;
      groupings.push({ part: "within", title: "community", groups: groups.length > 0 ? groups : [own], groupOf });
      chips.push(family.parent && filterChip(`community: ${own.name}`, { within: family.parent.id || null }));
    }
    if (this.jobs.roles) {
      const role = parts.get("role");
      groupings.push({ part: "role", title: "role", groups: roles, groupOf: (id) => roles[id] });
      chips.push(role !== null && filterChip(roles[Number(role)]?.name ?? `Role ${role}`, { role: null }));
    }
    return { groupings, chips };
  }

  /**
   * @param {GroupColumn[]} groupings
   * @param {Crosstab} [crosstab]
   */
  #showCrosstab(groupings, crosstab) {
    const { attributes } = this.context.graph;
    const attribute = address().get("cross") ?? "";
    const grouping = groupings.find(({ title }) => title === address().get("rows")) ?? groupings[0];
    if (!grouping || attributes.length === 0) {
      return;
    }
    const titles = groupings.map(({ title }) => [title]);
    const columns = [["", "pick an attribute"], ...attributes.map((name) => [name])];
    const down = select(
      { id: "rows", "aria-label": "Rows", onchange: () => go({ rows: down.value }) },
      titles,
      grouping.title,
    );
    const onchange = () => go({ cross: across.value || null, ramp: null });
    const across = select({ id: "cross", "aria-label": "Columns", onchange }, columns, attribute);
    const heading = el(
      "div",
      { class: "row" },
      el("h2", {}, "Cross-table"),
      down,
      el("span", { class: "note" }, "against"),
      across,
    );
    fill(this.#cross, heading, crosstab && crosstab.vertices > 0 && crossTable(crosstab, attribute, grouping));
  }

  /**
   * @param {Table<Row>} table
   * @param {GroupColumn[]} groupings
   * @param {string[]} attributes
   */
  #showRows({ total, items }, groupings, attributes) {
    const { graph } = this.context;
    const call = this.#call("table.csv", { order: address().get("order") });
    const fileName = fileNameOf(graph, "table.csv");
    const save = actionButton({}, "Download CSV", () => download(call, fileName));
    const hidden = graph.attributes.length - attributes.length;
    fill(
      this.#rows,
      el("div", { class: "row" }, el("h2", { class: "spacer" }, vertexCount(total)), total > 0 && [pager(total), save]),
      total > 0
        ? vertexTable(items, groupings, attributes, this.makeup)
        : el("p", { class: "note" }, "No vertex passes these filters."),
      hidden > 0 &&
        el("p", { class: "note" }, `The download has ${hidden} more attributes, and so has each vertex's panel.`),
      curlBox(call, fileName),
    );
  }

  /** Resolves to what shows the answer to the address. */
  async load() {
    const { context } = this;
    const parts = address();
    const some = this.#someAttributes();
    const page = { order: parts.get("order"), attributes: some?.join(), offset: pageOffset(), limit: SHEET_ROWS };
    const [table, crosstab] = await Promise.all([
      /** @type {Promise<Table<Row>>} */ (ask(this.#call("table", page))),
      this.#loadCrosstab(),
    ]);
    const crossed = parts.get("rows") === "role" ? [] : (crosstab?.rows ?? []);
    const needed = [...table.items.map(({ community }) => community), ...crossed.map(({ group }) => group)];
    const { groupings, chips } = await this.#loadGroupings(needed);
    const makeupOf = async (/** @type {string} */ attributes) =>
      /** @type {Makeup[]} */ (await rows(graphCall(context, "makeup", { attributes })))[0];
    return () => {
      const others = readFilters().map((filter, index) => filterChip(inWords(filter), placeWithoutFilter(index)));
      const form = filterForm(groupings, context.graph.attributes, makeupOf);
      if (document.activeElement !== this.text) {
        this.text.value = parts.get("q") ?? "";
      }
      fill(this.#filters, form, el("ul", { class: "row picked", "aria-label": "Filters" }, chips, others));
      this.#showCrosstab(groupings, crosstab);
      this.#showRows(table, groupings, some ?? context.graph.attributes);
    };
  }
}

/**
 * @param {Context} context
 * @param {Job} [job] Of communities or of roles.
 * @returns {Promise<Page>}
 */
export async function tablePage(context, job) {
  const { graph } = context;
  const galaxy = /** @type {GalaxyJob | undefined} */ (job?.type === "gne" ? job : undefined);
  const roles = /** @type {RolesJob | undefined} */ (
    galaxy ? companionJob(context, "roles", address().get("by")) : job
  );
  note({ by: galaxy && roles?.id });
  const [[makeup], roleGroups] = await Promise.all([
    /** @type {Promise<Makeup[]>} */ (rows(graphCall(context, "makeup"))),
    roles ? loadRoleGroups(context, roles) : [],
  ]);
  const sheet = new VertexSheet(context, { galaxy, roles }, makeup, roleGroups);
  const drawer = vertexDrawer(context, roles ?? galaxy, { label: makeup.label });
  const origins = [galaxy && `communities of job ${galaxy.id}`, roles && `roles of job ${roles.id}`].filter(Boolean);
  const advice = "Compute the galaxy or find the roles to see those here too.";
  const toolbar = { title: `Vertices of ${graph.name}`, note: origins.join(" · ") || advice, controls: [] };
  const show = whenAsked("filter", () => sheet.load());
  return { element: viewFrame(toolbar, sheet.element, drawer.element), update: () => show().then(drawer.update) };
}
