// The galaxy: keeps the canvas, the panel and the address in step.
/** @import {Context, GalaxyJob, LabelsJob, LinksJob, Page} from "../lib/types.js" */
/** @import {Chosen} from "./chosen.js" */
/** @import {World} from "./scene.js" */
/** @import {Community} from "./tree.js" */
import { trustNote } from "../labels/evidence.js";
import { address, go, note } from "../lib/address.js";
import { reportMissing } from "../lib/api.js";
import { el, fill, select } from "../lib/dom.js";
import { companionJob } from "../lib/jobs.js";
import { report, retryable } from "../lib/notice.js";
import { placeLink } from "../vertex/names.js";
import { Search } from "../vertex/search.js";
import { discFromText, discToText } from "./camera.js";
import { loadChosen, selectionOf } from "./chosen.js";
import { coloringFor } from "./coloring.js";
import { Details } from "./details.js";
import { breadcrumbs, communityPanel } from "./panel.js";
import { SMALL_GRAPH } from "./scene.js";
import { BY_COMMUNITY, colorSources, findSource } from "./sources.js";
import { fillingView, placeOf, Stage } from "./stage.js";
import { ancestry, Tree } from "./tree.js";

const FRAMED_VERTICES = { least: 30, most: 200 }; // around a vertex that is flown to
const SUGGESTIONS_MARGIN = 1.2;

class Galaxy {
  /** @type {World | undefined} */
  #world;
  /** @type {Chosen | undefined} */
  #chosen;
  #turn = 0; // of two updates under way, the later wins
  #crumbs = el("ol");
  #legend = el("div", { class: "legend", role: "group", "aria-label": "Legend", tabindex: 0 });
  #statement = el("div", { class: "statement", role: "status" });
  #panel = el("aside", { class: "panel" });
  #search = el("div");
  #toggles = {
    ties: this.#toggle("ties", "Ties"),
    names: this.#toggle("names", "Names"),
    links: this.#toggle("links", "Suggested links"),
  };

  /**
   * @param {Context} context
   * @param {Tree} tree
   * @param {Community} root
   */
  constructor(context, tree, root) {
    this.context = context;
    this.tree = tree;
    this.root = root;
    this.stage = new Stage(() => this.#travel(), context.signal);
    this.sources = colorSources(context);
    const choices = this.sources.map(({ value, title }) => [value, title]);
    this.colorPicker = select({ onchange: () => go({ color: this.colorPicker.value || null }) }, choices);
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
    stage.overlays = [this.#legend, zoomButtons];
    const view = el("div", { class: "stage" }, stage.canvas, stage.overlays, stage.tooltip, this.#statement);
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
    const { camera } = this.stage;
    const smoothly = Boolean(this.#world);
    const at = discFromText(address().get("at"));
    camera.moved = false; // a pan that has not come to rest must not write over this address
    if (!this.stage.world) {
      this.#sketch();
    }
    const world = await this.#follow();
    if (world) {
      camera.measure();
      camera.frame(at ?? discToFrame(world), smoothly);
    }
  }

  // The discs of a whole graph need only the tree, so those of a large one do not wait for its make-up to be counted.
  #sketch() {
    const { context, tree, root, stage } = this;
    const isWhole = !["color", "community", "vertex", "at"].some((part) => address().has(part));
    if (isWhole && root.size > SMALL_GRAPH && !tree.job.summary.note) {
      const { camera, fetcher } = stage;
      const bare = { coloring: null, selected: null, showsTies: false, showsNames: false };
      stage.world = {
        tree,
        root,
        focus: root,
        details: new Details(context, tree.job, BY_COMMUNITY),
        camera,
        fetcher,
        ...bare,
      };
      camera.measure();
    }
  }

  // The address and the focus follow the reader's own panning and zooming.
  async #travel() {
    const { camera } = this.stage;
    if (this.#world && !this.context.signal.aborted) {
      note({ community: fillingView(this.root, camera).id || null, at: discToText(camera.disc) });
      await retryable(() => this.#follow());
    }
  }

  /** Shows all of the address but the camera. Resolves to nothing if a later call has overtaken it. */
  async #follow() {
    const turn = ++this.#turn;
    const { tree, root } = this;
    const parts = address();
    const details = await this.#loadDetails(parts.get("color") ?? "");
    const chosen = await this.#loadChosen(parts.get("vertex"), details);
    const leaf = chosen && (await tree.find(chosen.vertex.path?.at(-1) ?? 0));
    const asked = async () => (await tree.find(Number(parts.get("community") ?? 0)).catch(reportMissing)) ?? root;
    const focus = leaf && !parts.has("at") ? leaf : await asked();
    await this.#loadSurroundings(details, focus, leaf ?? focus);
    if (turn !== this.#turn) {
      return undefined;
    }
    const world = {
      tree,
      root,
      focus,
      details,
      coloring: coloringFor(details, focus),
      camera: this.stage.camera,
      fetcher: this.stage.fetcher,
      showsTies: parts.get("ties") !== "off",
      showsNames: parts.get("names") !== "off",
      selected: chosen && leaf ? selectionOf(chosen, leaf) : null,
    };
    this.#showControls(world);
    this.#showPanel(world, chosen);
    this.#world = this.stage.world = world;
    this.stage.redraw();
    return world;
  }

  /** @param {string} color As in the address. */
  async #loadDetails(color) {
    const source = findSource(this.sources, color) ?? this.sources[0];
    if (color && !source.value) {
      report(new Error(`this galaxy cannot be coloured by "${color}"; it may have been deleted`));
    }
    if (source.value !== color) {
      note({ color: source.value || null }); // so that the address keeps naming the same job
    }
    const details =
      this.#world?.details.source === source ? this.#world.details : new Details(this.context, this.tree.job, source);
    await details.loadBasics(this.root);
    return details;
  }

  /**
   * @param {string | null} id
   * @param {Details} details
   */
  async #loadChosen(id, details) {
    const wanted = address().get("links");
    const linksJob = /** @type {LinksJob | undefined} */ (
      wanted === "off" ? undefined : companionJob(this.context, "links", wanted)
    );
    const before = this.#chosen;
    if (id === null || (id === before?.vertex.id && before.source === details.source && before.linksJob === linksJob)) {
      return id === null ? undefined : before;
    }
    note({ links: linksJob?.id ?? wanted });
    const onClose = () => go(placeOf(this.#world?.focus ?? null));
    return loadChosen(this.context, details, id, { linksJob, onClose }).catch(reportMissing);
  }

  /**
   * What the panel, the breadcrumbs and the labels say.
   * @param {Details} details
   * @param {Community} focus
   * @param {Community} lastCrumb
   */
  async #loadSurroundings(details, focus, lastCrumb) {
    if (focus.childCount > 0 && focus.children.length === 0) {
      await this.tree.loadMoreChildren(focus);
    }
    const named = new Set([...ancestry(focus), ...ancestry(lastCrumb), ...focus.children.slice(0, 1)]);
    await Promise.all([...named].map((one) => details.loadMakeup(one)));
  }

  /** @param {World} world */
  #showControls(world) {
    const { details, coloring } = world;
    this.colorPicker.value = details.source.value;
    this.#toggles.ties.checked = world.showsTies;
    this.#toggles.names.checked = world.showsNames;
    this.#toggles.links.checked = address().get("links") !== "off";
    this.#toggles.links.parentElement?.toggleAttribute(
      "hidden",
      !world.selected || !companionJob(this.context, "links"),
    );
    if (!this.#world) {
      fill(this.#search, new Search(this.context, details.label).element);
    }
    const { title, job } = details.source;
    const trust = job?.type === "labels" && trustNote(/** @type {LabelsJob} */ (job));
    fill(this.#legend, coloring && [el("h4", {}, title), trust, el("ul", {}, coloring.legend)]);
    const statement = statementOf(world);
    fill(this.#statement, statement);
    this.stage.canvas.inert = Boolean(statement);
  }

  /**
   * The panel is left as the reader has it unless its subject has changed.
   * @param {World} world
   * @param {Chosen} [chosen]
   */
  #showPanel(world, chosen) {
    const before = this.#world;
    const hadKeyboard = [this.#panel, this.#crumbs].some((part) => part.contains(document.activeElement));
    const sameCommunity = before?.focus === world.focus && before.details === world.details;
    if (chosen === this.#chosen && (chosen || sameCommunity)) {
      return;
    }
    this.#chosen = chosen;
    fill(this.#crumbs, breadcrumbs(world));
    fill(this.#panel, chosen?.element ?? communityPanel(this.context, world));
    this.#panel.scrollTop = 0;
    if (hadKeyboard) {
      this.stage.canvas.focus({ preventScroll: true });
    }
    chosen?.element.firstElementChild?.scrollIntoView({ block: "center" }); // on a narrow screen it is below the map
  }
}

/**
 * A graph with no structure says so in place of its picture, until the reader asks for some part of that.
 * @param {World} world
 */
function statementOf({ tree, root, focus, coloring, selected }) {
  const { note } = tree.job.summary;
  if (!note || focus !== root || coloring || selected || address().has("at")) {
    return null;
  }
  const why =
    "Where its vertices lie on the map means little. You can still search them, or colour them by an attribute.";
  const link = placeLink({ at: discToText(root.disc) }, "Show the vertices anyway");
  return [el("h2", {}, note), el("p", { class: "note" }, why), link];
}

/** @param {World} world */
function discToFrame({ focus, selected }) {
  const { least, most } = FRAMED_VERTICES;
  if (!selected) {
    return focus.disc;
  }
  if (address().get("at") === "links" && selected.suggested.length > 0) {
    const ends = [selected.point, ...selected.suggested].map(({ vector: [x, y] }) => ({ x, y, r: 0 }));
    const { x, y, r } = d3.packEnclose(ends);
    return { x, y, r: r * SUGGESTIONS_MARGIN };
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
