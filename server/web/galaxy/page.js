// The galaxy: keeps the canvas, the panel and the address in step.
/** @import {Context, GalaxyJob, Page} from "../lib/types.js" */
/** @import {World} from "./scene.js" */
/** @import {Community} from "./tree.js" */
import { address, go, note } from "../lib/address.js";
import { el, fill, select } from "../lib/dom.js";
import { listableAttributes } from "../lib/groups.js";
import { report } from "../lib/notice.js";
import { loadVertex } from "../vertex/panel.js";
import { Search } from "../vertex/search.js";
import { coloringFor } from "./coloring.js";
import { Details, patchOf } from "./details.js";
import { breadcrumbs, communityPanel } from "./panel.js";
import { fillingView, placeOf, Stage } from "./stage.js";
import { lineage, Tree } from "./tree.js";

const BY_ATTRIBUTE = "attribute:";
const STYLE_PARTS = ["color", "ramp", "ties", "names"];
const SETTLE_MS = 140;
const FRAMED_VERTICES = { least: 30, most: 200 }; // around a vertex that is flown to

class Galaxy {
  /** @type {World | undefined} */
  #world;
  #color = "";
  #style = "";
  #turn = 0; // of two updates under way, the later wins
  #settling = 0;
  #crumbs = el("ol");
  #legend = el("div", { class: "legend", role: "group", "aria-label": "Legend" });
  #panel = el("aside", { class: "panel" });
  #search = el("div");
  #toggles = { ties: this.#toggle("ties", "Ties"), names: this.#toggle("names", "Names") };

  /**
   * @param {Context} context
   * @param {Tree} tree
   * @param {Community} root
   */
  constructor(context, tree, root) {
    this.context = context;
    this.tree = tree;
    this.root = root;
    this.rolesJob = context.jobs.findLast((job) => job.links.roles)?.id;
    this.stage = new Stage(() => this.#travel(), context.signal);
    this.colors = [
      ["", "community"],
      ...(this.rolesJob ? [["role", "role"]] : []),
      ...listableAttributes(context.graph).map((name) => [
        BY_ATTRIBUTE + name,
        name === "role" ? "role (attribute)" : name,
      ]),
    ];
    this.colorPicker = select({ onchange: () => go({ color: this.colorPicker.value || null }) }, this.colors);
  }

  layOut() {
    const { stage } = this;
    const toolbar = el(
      "div",
      { class: "toolbar" },
      el("nav", { class: "crumbs spacer", "aria-label": "Breadcrumbs" }, this.#crumbs),
      el("label", { class: "row" }, el("span", { class: "note" }, "Colour by"), this.colorPicker),
      Object.values(this.#toggles).map((box) => box.parentElement),
      this.#search,
    );
    const zoomButtons = el(
      "div",
      { class: "zoom" },
      el("button", { "aria-label": "Zoom in", onclick: () => stage.zoom(true) }, "+"),
      el("button", { "aria-label": "Zoom out", onclick: () => stage.zoom(false) }, "−"),
    );
    const view = el("div", { class: "stage" }, stage.canvas, this.#legend, zoomButtons, stage.tooltip);
    return el("div", { class: "galaxy" }, toolbar, view, this.#panel);
  }

  /**
   * @param {string} part
   * @param {string} text
   */
  #toggle(part, text) {
    /** @type {HTMLInputElement} */
    const box = el("input", { type: "checkbox", onchange: () => go({ [part]: box.checked ? null : "off" }) });
    el("label", { class: "row" }, box, text);
    return box;
  }

  /** Shows what the address asks for. */
  async update() {
    const turn = ++this.#turn;
    const { context, tree, root, stage } = this;
    const parts = address();
    const before = this.#world;
    const color = this.colors.find(([value]) => value === parts.get("color"))?.[0] ?? "";
    const details = before && color === this.#color ? before.details : await this.#loadDetails(color);
    const id = parts.get("vertex");
    const chosen = id === null ? undefined : await loadVertex(context, tree.job, id, details.label).catch(report);
    const asked = chosen ? chosen.vertex.path?.at(-1) : (parts.get("community") ?? 0);
    const focus = (await tree.find(Number(asked ?? 0)).catch(report)) ?? root;
    await this.#loadSurroundings(details, focus);
    if (turn !== this.#turn) {
      return;
    }
    const selected = chosen?.vertex.map && {
      point: { ...chosen.vertex, vector: chosen.vertex.map },
      name: chosen.name,
      neighbors: chosen.neighbors.map((neighbor) => neighbor.id),
    };
    this.#color = this.colorPicker.value = color;
    const showsTies = (this.#toggles.ties.checked = parts.get("ties") !== "off");
    const showsNames = (this.#toggles.names.checked = parts.get("names") !== "off");
    const { camera, fetcher } = stage;
    const coloring = coloringFor(details, focus);
    const world = {
      tree,
      root,
      focus,
      details,
      coloring,
      camera,
      fetcher,
      showsTies,
      showsNames,
      selected: selected ?? null,
    };
    if (!before) {
      fill(this.#search, new Search(context, details.label).element);
    }
    this.#show(world, chosen?.element);
    // A change of style leaves the camera where the reader put it.
    const style = STYLE_PARTS.map((part) => parts.get(part)).join();
    const stays = before && style !== this.#style && before.selected?.point.id === selected?.point.id;
    this.#style = style;
    if (!stays || focus !== before.focus) {
      camera.measure();
      camera.frame(discToFrame(world), Boolean(before));
    }
  }

  /** @param {string} color */
  async #loadDetails(color) {
    const attribute = color.startsWith(BY_ATTRIBUTE) ? color.slice(BY_ATTRIBUTE.length) : undefined;
    const source = { attribute, rolesJob: color === "role" ? this.rolesJob : undefined };
    const details = new Details(this.context, this.tree.job, source);
    await details.loadMakeup(this.root);
    return details;
  }

  /**
   * What the panel, the breadcrumbs and the labels say.
   * @param {Details} details
   * @param {Community} focus
   */
  async #loadSurroundings(details, focus) {
    if (focus.childCount > 0 && focus.children.length === 0) {
      await this.tree.loadMoreChildren(focus);
    }
    const named = [...lineage(focus), ...focus.children.slice(0, 1)];
    const lacksMembers = focus.childCount === 0 && !details.members.has(focus.id);
    await Promise.all([
      ...named.map((one) => details.loadMakeup(one)),
      lacksMembers && details.loadPoints(patchOf(focus)),
    ]);
  }

  /**
   * @param {World} world
   * @param {HTMLElement} [vertexPanel]
   */
  #show(world, vertexPanel) {
    const { stage } = this;
    const hadKeyboard = [this.#panel, this.#crumbs].some((part) => part.contains(document.activeElement));
    this.#world = stage.world = world;
    fill(this.#crumbs, breadcrumbs(world));
    const title = this.colorPicker.selectedOptions[0].text;
    fill(this.#legend, world.coloring && [el("h4", {}, title), el("ul", {}, world.coloring.legend)]);
    if (vertexPanel || !world.selected) {
      fill(this.#panel, vertexPanel ?? communityPanel(this.context, world));
      this.#panel.scrollTop = 0;
    }
    if (hadKeyboard) {
      stage.canvas.focus({ preventScroll: true });
    }
    stage.redraw();
  }

  // The focus follows the reader's own zooming, once that pauses.
  #travel() {
    clearTimeout(this.#settling);
    const turn = this.#turn;
    this.#settling = window.setTimeout(async () => {
      const world = this.#world;
      const focus = fillingView(this.root, this.stage.camera);
      if (!world || focus === world.focus) {
        return;
      }
      await this.#loadSurroundings(world.details, focus);
      if (turn === this.#turn && !this.context.signal.aborted && focus === fillingView(this.root, world.camera)) {
        note(world.selected ? {} : placeOf(focus));
        this.#show({ ...world, focus, coloring: coloringFor(world.details, focus) });
      }
    }, SETTLE_MS);
  }
}

/** @param {World} world */
function discToFrame({ focus, selected }) {
  const { least, most } = FRAMED_VERTICES;
  if (!selected) {
    return focus.disc;
  }
  if (focus.size > most) {
    const [x, y] = selected.point.vector;
    return { x, y, r: focus.disc.r * Math.sqrt(most / focus.size) };
  }
  const wider = { ...focus.disc, r: focus.disc.r * Math.sqrt(Math.max(1, least / focus.size)) };
  const parent = focus.parent?.disc ?? focus.disc;
  return wider.r < parent.r ? wider : parent;
}

/**
 * @param {Context} context
 * @param {GalaxyJob} job
 * @returns {Promise<Page>}
 */
export async function galaxyPage(context, job) {
  const tree = new Tree(job, context.signal);
  const [root] = await Promise.all([tree.loadRoot(), document.fonts.load("13px Inter")]);
  const galaxy = new Galaxy(context, tree, root);
  return { element: galaxy.layOut(), update: () => galaxy.update() };
}
