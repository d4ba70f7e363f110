// The roles: how they connect, the evidence for them, and who plays each.
/** @import {Context, Page, RolesJob} from "../lib/types.js" */
/** @import {Level} from "./counts.js" */
/** @import {Density} from "./matrix.js" */
/** @import {Member, Roles} from "./profile.js" */
import { address } from "../lib/address.js";
import { ask, rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el } from "../lib/dom.js";
import { counted, percent, vertexCount } from "../lib/format.js";
import { report } from "../lib/notice.js";
import { figure, viewFrame } from "../lib/sheet.js";
import { vertexDrawer } from "../vertex/drawer.js";
import { labelOf, linkList, vertexLink } from "../vertex/names.js";
import { Search } from "../vertex/search.js";
import { lacksRoles, loadCast, NO_ROLES } from "./cast.js";
import { countPicker, stabilityChart, stabilityText } from "./counts.js";
import { roleDiagram } from "./diagram.js";
import { densityMatrix } from "./matrix.js";
import { roleCards, rolePanel } from "./profile.js";
import { spectrumChart } from "./spectrum.js";

const MOST_CELLS = 128;
const MOST_DOUBTFUL = 10;
const CERTAIN = 0.99;

/**
 * @param {Context} context
 * @param {RolesJob} job
 * @param {number} count
 */
async function loadRoles(context, job, count) {
  const { graph, signal } = context;
  const call = (/** @type {string} */ result, query = {}) => ({ path: `jobs/${job.id}/${result}`, query, signal });
  const own = count === job.summary.roles;
  const query = { count: own ? null : count };
  // Cells are wide enough to hold a few edges each, or the picture would be of chance.
  const size =
    graph.vertices <= 2 * MOST_CELLS
      ? graph.vertices
      : Math.min(MOST_CELLS, Math.ceil(Math.sqrt(graph.edges / 2)) || 1);
  const [{ roleGraph, makeups, cast }, density, levels] = await Promise.all([
    loadCast(context, job, query),
    /** @type {Promise<Density>} */ (ask(call("density", { ...query, size }))),
    /** @type {Promise<Level[]>} */ (rows(call("role-counts"))),
  ]);
  const label = makeups[0]?.label ?? null;
  /** @type {Member[] | null} */
  const doubtful = own
    ? await rows(call("roles", { order: "confidence", limit: MOST_DOUBTFUL, attributes: label }))
    : null;
  const roles = { context, job, query, roleGraph, makeups, label, cast };
  return { roles, density, levels, doubtful, table: call("roles.csv", query) };
}

/**
 * @param {Member[] | null} least The least certain, which may all be certain.
 * @param {string | null} label
 */
function doubtfulFigure(least, label) {
  const doubtful = (least ?? []).filter(({ confidence }) => Number(confidence) < CERTAIN);
  const list = linkList(
    doubtful.map((one) => [
      vertexLink(one.id, labelOf(one, label)),
      `role ${one.role} · ${percent(Number(one.confidence))}`,
    ]),
  );
  const caption =
    doubtful.length > 0
      ? "With the chance that another run gives each its role."
      : `None in doubt: every confidence is at least ${percent(CERTAIN)}.`;
  return figure("Least certain", least ? caption : "Known only at the job's own number of roles.", list);
}

/**
 * @param {RolesJob} job
 * @param {number} count
 */
function noStructure(job, count) {
  const { summary } = job;
  const why =
    count > summary.roles
      ? `The job found nothing that stands out from chance, so these ${count} roles may mean nothing.`
      : summary.roles === 0
        ? "The graph has no edges."
        : "No group of vertices links in a way that stands out from chance.";
  return lacksRoles(job) && figure(NO_ROLES, why);
}

/**
 * Shows the vertex or the role that the address names.
 * @param {Roles} roles
 * @param {(role: number | undefined) => void} onRole
 */
function drawerFor(roles, onRole) {
  const { context, job, label, query, roleGraph } = roles;
  /** @type {{role: unknown, panel: HTMLElement} | undefined} Kept, so that closing a member leads back to the same list. */
  let last;
  const panel = () => {
    const wanted = address().get("role");
    const role = roleGraph.roles.find(({ id }) => String(id) === wanted);
    if (!role && wanted !== null) {
      report(new Error(`there is no role ${wanted} at this count`));
    }
    last = role && (last?.role === role ? last : { role, panel: rolePanel(roles, role) });
    onRole(role?.id);
    return last?.panel;
  };
  return vertexDrawer(context, job, { label, query }, { part: "role", panel });
}

/**
 * @param {Awaited<ReturnType<typeof loadRoles>>} loaded
 * @param {number} count
 * @param {HTMLElement} spectrum
 */
function showRoles({ roles, density, levels, doubtful, table }, count, spectrum) {
  const { roleGraph, cast, job } = roles;
  const diagram = roleDiagram(roleGraph, cast);
  const matrix = densityMatrix(roleGraph, density, cast);
  const cards = roleCards(roles);
  const chart = stabilityChart(job, levels, count);
  const orientation = `The adjacency matrix, ordered by role.${roleGraph.directed ? " Rows link to columns." : ""}`;
  const figures = [
    figure("Role graph", diagram.caption, diagram.element),
    figure("Blocks", orientation, matrix.element),
    spectrum,
  ];
  const aside = [
    chart && figure("Stability", stabilityText(levels, count), chart),
    doubtfulFigure(doubtful, roles.label),
    curlBox(table),
  ];
  const content = [
    el("div", { class: diagram.isLarge ? "figures large" : "figures" }, figures),
    el("div", { class: "members" }, el("div", { class: "role-cards" }, cards), el("div", { class: "stack" }, aside)),
  ];
  const choose = (/** @type {number | undefined} */ chosen) => {
    cards.forEach((card, role) => card.classList.toggle("chosen", role === chosen));
    diagram.choose(chosen);
    matrix.choose(chosen);
  };
  return { content, choose };
}

/**
 * @param {Context} context
 * @param {RolesJob} job
 * @returns {Promise<Page>}
 */
export async function rolesPage(context, job) {
  const { graph } = context;
  const count = Number(address().get("count") ?? job.summary.roles);
  const loaded = await loadRoles(context, job, count);
  const statement = noStructure(job, count);
  const meaning = "The first is high in any graph. Others above the noise level are signs of structure.";
  const spectrum = figure("Spectrum", meaning, spectrumChart(job.summary));
  const shown = statement && count <= 1 ? undefined : showRoles(loaded, count, spectrum);
  const drawer = drawerFor(loaded.roles, (role) => shown?.choose(role));
  const toolbar = {
    title: `${shown ? counted(count, "role") : "Roles"} in ${graph.name}`,
    note: `${vertexCount(graph.vertices)} · ${counted(graph.edges, "edge")} · job ${job.id}`,
    controls: [countPicker(job, loaded.levels, count), new Search(context, loaded.roles.label).element],
  };
  const sheet = el(
    "div",
    { class: shown ? "sheet stack" : "sheet narrow" },
    statement,
    shown?.content ?? (count > 0 && spectrum),
  );
  return { element: viewFrame(toolbar, sheet, drawer.element), update: drawer.update };
}
