// The roles: how they connect, the evidence for them, and who plays each.
/** @import {Context, Makeup, Page, Role, RoleGraph, RolesJob, Vertex} from "../lib/types.js" */
/** @import {Density} from "./matrix.js" */
import { address, go } from "../lib/address.js";
import { ask, rows } from "../lib/api.js";
import { curlBox } from "../lib/curl.js";
import { el, fill, select, swatch } from "../lib/dom.js";
import { counted, percent, vertexCount } from "../lib/format.js";
import { makeupBars, talliedAttributes, traitOf } from "../lib/groups.js";
import { seriesColors, themed } from "../lib/palette.js";
import { labelOf, linkList, vertexLink } from "../vertex/names.js";
import { loadVertex } from "../vertex/panel.js";
import { Search } from "../vertex/search.js";
import { roleDiagram } from "./diagram.js";
import { densityMatrix } from "./matrix.js";
import { spectrumChart } from "./spectrum.js";

/** @typedef {{colorOf: (role: Role) => string, captionOf: (role: Role) => string}} Cast */
/** @typedef {Vertex & {role: number, confidence: number}} Doubtful */

const MOST_CELLS = 128;
const MOST_DOUBTFUL = 10;
const MOST_TYPICAL = 4;
const MOST_TALLIES = 3;

/**
 * @param {Makeup[]} makeups
 * @returns {Cast}
 */
function castOf(makeups) {
  const series = seriesColors();
  return {
    colorOf: (role) => (role.isolated ? themed("other") : series(role.id)),
    captionOf({ id, isolated }) {
      const { label, hubs, size } = makeups[id];
      const trait = traitOf(makeups[id], makeups);
      const named = label !== null || /\p{L}/u.test(hubs[0]?.label ?? "");
      const example = named && hubs.length > 0 ? `${size > 1 ? "e.g. " : ""}${hubs[0].label}` : "";
      if (isolated) {
        return "no edges";
      }
      return trait?.defining ? trait.text : example || (trait ? `${trait.text} · ${percent(trait.share)}` : "");
    },
  };
}

/**
 * @param {string} title
 * @param {string} caption
 * @param {...(Element | Element[] | false)} content
 */
function figure(title, caption, ...content) {
  const heading = el("div", {}, el("h2", {}, title), el("p", { class: "note" }, caption));
  return el("section", { class: "card figure", "aria-label": title }, heading, ...content);
}

/**
 * @param {Role} role
 * @param {Makeup} makeup
 * @param {Cast} cast
 * @param {(id: string) => HTMLElement} linkTo
 */
function roleCard(role, makeup, cast, linkTo) {
  const typical = role.typical
    .slice(0, MOST_TYPICAL)
    .flatMap((id, index, all) => [el("span", {}, linkTo(id), index < all.length - 1 && ","), " "]);
  const size = el("span", { class: "note" }, vertexCount(role.size));
  return el(
    "section",
    { class: "card role-card", "aria-label": `Role ${role.id}`, tabindex: -1, style: `--tint: ${cast.colorOf(role)}` },
    el("div", { class: "row" }, swatch(cast.colorOf(role)), el("h2", { class: "spacer" }, `Role ${role.id}`), size),
    !role.isolated && el("p", { class: "note" }, role.description),
    el("div", {}, el("h4", {}, role.isolated ? "Without edges" : "Typical members"), el("p", {}, typical)),
    makeupBars(makeup).slice(0, MOST_TALLIES),
  );
}

/**
 * @param {Context} context
 * @param {RolesJob} job
 * @param {number} count
 */
async function loadRoles({ graph, signal }, job, count) {
  const call = (/** @type {string} */ result, query = {}) => ({ path: `jobs/${job.id}/${result}`, query, signal });
  const own = count === job.summary.roles;
  const query = { count: own ? null : count };
  // Cells are wide enough to hold a few edges each, or the picture would be of chance.
  const size =
    graph.vertices <= 2 * MOST_CELLS
      ? graph.vertices
      : Math.min(MOST_CELLS, Math.ceil(Math.sqrt(graph.edges / 2)) || 1);
  const [roleGraph, makeups, density] = /** @type {[RoleGraph, Makeup[], Density]} */ (
    await Promise.all([
      ask(call("role-graph", query)),
      rows(call("makeup", { ...query, attributes: talliedAttributes(graph) })),
      ask(call("density", { ...query, size })),
    ])
  );
  const label = makeups[0]?.label ?? null;
  /** @type {Doubtful[] | null} */
  const doubtful = own
    ? await rows(call("roles", { order: "confidence", limit: MOST_DOUBTFUL, attributes: label }))
    : null;
  return { roleGraph, makeups, density, label, doubtful, table: call("roles.csv", query) };
}

/**
 * Links to vertices that start as their ids, and take their labels once they are scrolled into view.
 * @param {Context} context
 * @param {RolesJob} job
 * @param {string | null} label
 */
function labelledLinks({ signal }, job, label) {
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

/**
 * @param {Doubtful[] | null} doubtful
 * @param {string | null} label
 */
function doubtfulFigure(doubtful, label) {
  const list = linkList(
    (doubtful ?? []).map((one) => [
      vertexLink(one.id, labelOf(one, label)),
      `role ${one.role} · ${percent(one.confidence)}`,
    ]),
  );
  const caption = doubtful ? "With the confidence in each one's role." : "Known only at the job's own number of roles.";
  return figure("Least certain", caption, list);
}

/**
 * @param {RolesJob} job
 * @param {number} count
 */
function countPicker({ summary }, count) {
  const counts = d3.range(Math.min(1, summary.roles), summary.max_count + 1);
  const choices = counts.map((one) => [String(one), one === summary.roles ? `${one} (the job's)` : String(one)]);
  const onchange = () => go({ count: Number(picker.value) === summary.roles ? null : picker.value, role: null });
  const picker = select({ id: "count", onchange }, choices, String(count));
  return el("label", { class: "row" }, el("span", { class: "note" }, "Number of roles"), picker);
}

/**
 * @param {Context} context
 * @param {RolesJob} job
 * @returns {Promise<Page>}
 */
export async function rolesPage(context, job) {
  const { graph } = context;
  const count = Number(address().get("count") ?? job.summary.roles);
  const { roleGraph, makeups, density, label, doubtful, table } = await loadRoles(context, job, count);
  const cast = castOf(makeups);
  const diagram = roleDiagram(roleGraph, cast);
  const linkTo = labelledLinks(context, job, label);
  const cards = roleGraph.roles.map((role) => roleCard(role, makeups[role.id], cast, linkTo));
  const leftOut = diagram.omitted ? ` ${counted(diagram.omitted, "weaker link")} left out.` : "";
  const rings = diagram.hasRings ? ", a ring is links within" : "";
  const orientation = roleGraph.directed ? "Rows link to columns." : "The adjacency matrix, ordered by role.";
  const toolbar = el(
    "div",
    { class: "toolbar" },
    el("h1", {}, `${counted(count, "role")} in ${graph.name}`),
    el("span", { class: "note spacer" }, `${vertexCount(graph.vertices)} · ${counted(graph.edges, "edge")}`),
    countPicker(job, count),
    new Search(context, label).element,
  );
  const figures = el(
    "div",
    { class: "figures" },
    figure("Role graph", `Area is size, width is edge density${rings}.${leftOut}`, diagram.element),
    figure("Blocks", orientation, densityMatrix(roleGraph, density, cast)),
    figure("Spectrum", "What rises above the noise is structure.", spectrumChart(job.summary)),
  );
  const aside = el("div", { class: "stack" }, doubtfulFigure(doubtful, label), curlBox(table));
  const members = el("div", { class: "members" }, el("div", { class: "role-cards" }, cards), aside);
  const drawer = el("aside", { class: "panel drawer", tabindex: -1 });
  drawer.addEventListener("keydown", (event) => event.key === "Escape" && go({ vertex: null }));

  async function update() {
    const id = address().get("vertex");
    cards.forEach((card, role) => card.classList.toggle("chosen", String(role) === address().get("role")));
    const shown =
      id === null ? null : await loadVertex(context, job, id, { label, onClose: () => go({ vertex: null }) });
    if (id === address().get("vertex")) {
      fill(drawer, shown?.element);
      (shown ? drawer : cards.find((card) => card.classList.contains("chosen")))?.focus();
    }
  }

  const content = el("div", { class: "sheet stack" }, figures, members);
  return { element: el("div", { class: "roles" }, toolbar, el("div", { class: "scroller" }, content), drawer), update };
}
