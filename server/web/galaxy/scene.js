// Walks the part of the tree that is in view, down to what is large enough to see, and lists what to draw. What it
// lacks, it asks for.
/** @import {Camera} from "./camera.js" */
/** @import {Coloring, Slice} from "./coloring.js" */
/** @import {Details, Point} from "./details.js" */
/** @import {Fetcher} from "./fetcher.js" */
/** @import {Community, Disc, Tree} from "./tree.js" */
import { themed } from "../lib/palette.js";
import { communityColors } from "./coloring.js";
import { patchesOf } from "./patches.js";

/**
 * @typedef {object} World
 * @property {Tree} tree
 * @property {Community} root
 * @property {Community} focus The community that the view is of.
 * @property {Details} details
 * @property {Coloring | null} coloring
 * @property {Camera} camera
 * @property {Fetcher} fetcher
 * @property {boolean} showsTies
 * @property {boolean} showsNames
 * @property {ReturnType<typeof import("./chosen.js").selectionOf> | null} selected
 */

/** @typedef {Disc & {community: Community, color: string, faded: boolean, slices?: Slice[]}} Shape In pixels. */
/** @typedef {Disc & {point: Point, spacing: number, color: string, faded: boolean}} Dot */
/** @typedef {{shells: Shape[], solids: Shape[], dots: Dot[]}} Scene Parents come before their children. */

// In pixels.
const LEAST_RADIUS = 0.35;
const OPEN_RADIUS = 15;
const LEAST_CHILD_RADIUS = 1.5;
const DOT_SPACING = 2.6;
const SMALL_GRAPH_DOT_SPACING = 1.2;
const MOST_DOT_RADIUS = 12;

export const SMALL_GRAPH = 10_000;

/**
 * Tiny dots nearly touch, so that they show; larger ones leave room for ties and names.
 * @param {number} spacing
 */
const dotRadius = (spacing) => Math.min(0.64 * spacing, 1.6 + 0.36 * spacing, MOST_DOT_RADIUS);

/**
 * @param {Camera} camera
 * @param {Disc} disc
 */
export function onScreen({ transform }, { x, y, r }) {
  return { x: transform.applyX(x), y: transform.applyY(y), r: r * transform.k };
}

class Survey {
  /** @type {Scene} */
  scene = { shells: [], solids: [], dots: [] };
  colorOf = communityColors();
  neutral = themed("other");

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    this.small = world.root.size <= SMALL_GRAPH;
    this.painter = world.focus.childCount > 0 ? world.focus : world.focus.parent; // its children differ in colour
  }

  /** @param {Disc} disc */
  visible({ x, y, r }) {
    const { width, height } = this.world.camera;
    return x + r > 0 && y + r > 0 && x - r < width && y - r < height && r >= LEAST_RADIUS;
  }

  /**
   * @param {Community} community
   * @param {string} inherited
   * @param {boolean} outside Whether its parent lies outside the focus.
   */
  visit(community, inherited, outside) {
    const { x, y, r } = onScreen(this.world.camera, community.disc);
    if (!this.visible({ x, y, r })) {
      return;
    }
    const ownColor = !this.world.coloring && community.parent === this.painter;
    const color = ownColor ? this.colorOf(community) : inherited;
    const shape = { x, y, r, community, color, faded: outside && community !== this.world.focus };
    if (!(community.childCount > 0 ? this.openParent(shape) : this.openLeaf(shape))) {
      this.addSolid(shape);
    }
  }

  /** @param {Shape} shape */
  openParent(shape) {
    const { community, r } = shape;
    const { children, childCount } = community;
    const { tree, fetcher, camera } = this.world;
    const smallest = children.length > 0 ? children[children.length - 1].disc.r * camera.transform.k : r;
    if (r < OPEN_RADIUS && !this.small) {
      return false;
    }
    if (children.length < childCount && smallest >= LEAST_CHILD_RADIUS / 2) {
      fetcher.wish(`children ${community.id}`, r, () => tree.loadMoreChildren(community));
    }
    if (children.length === 0 || children[0].disc.r * camera.transform.k < LEAST_RADIUS) {
      return false;
    }
    if (childCount > 1) {
      this.scene.shells.push(shape);
    }
    for (const child of children) {
      this.visit(child, shape.color, shape.faded);
    }
    return true;
  }

  /** @param {Shape} shape */
  openLeaf(shape) {
    const { community, faded } = shape;
    const { details, fetcher, camera, coloring } = this.world;
    const spacing = shape.r / Math.sqrt(community.size);
    if (spacing < (this.small ? SMALL_GRAPH_DOT_SPACING : DOT_SPACING)) {
      return false;
    }
    const members = patchesOf(community).flatMap((patch) => {
      const disc = onScreen(camera, patch.disc);
      const fetched = details.patches.get(patch.key);
      if (!this.visible(disc)) {
        return [];
      }
      if (!fetched && disc.r >= OPEN_RADIUS) {
        fetcher.wish(`points ${patch.key}`, shape.r, () => details.loadPoints(patch));
      }
      return fetched?.get(community.id) ?? [];
    });
    if (members.length === 0) {
      return false;
    }
    this.scene.shells.push(shape);
    const r = dotRadius(spacing);
    for (const point of members) {
      const x = camera.transform.applyX(point.vector[0]);
      const y = camera.transform.applyY(point.vector[1]);
      if (this.visible({ x, y, r })) {
        this.scene.dots.push({ x, y, r, point, spacing, faded, color: coloring?.ofPoint(point) ?? shape.color });
      }
    }
    return true;
  }

  /** @param {Shape} shape */
  addSolid(shape) {
    const { coloring, details, fetcher } = this.world;
    const { community } = shape;
    if (coloring) {
      const makeup = details.makeups.get(community.id);
      shape.slices = makeup && coloring.ofGroup(makeup);
      if (!makeup) {
        fetcher.wish(details.makeupKey(community), shape.r, () => details.loadMakeup(community));
      }
    }
    this.scene.solids.push(shape);
  }
}

/** @param {World} world */
export function survey(world) {
  const { focus, details, fetcher } = world;
  const walk = new Survey(world);
  walk.visit(world.root, world.root.childCount > 0 || world.coloring ? walk.neutral : walk.colorOf(world.root), true);
  if (world.showsTies && !details.ties.has(focus.id) && !details.edges.has(focus.id)) {
    fetcher.wish(`links ${focus.id}`, Infinity, () => details.loadLinks(focus));
  }
  return walk.scene;
}
