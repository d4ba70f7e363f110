// Places the roles. Where flow has a direction it runs from left to right.
/** @import {Role, RoleGraph, RoleLink} from "../lib/types.js" */

/** @typedef {{role: Role, x: number, y: number, r: number, level: number}} Place */

const SPARSE_PULL = 0.05; // on the levels, of a link that is sparser than the graph and may be only noise
const LEVELLING_ROUNDS = 200;
const TICKS = 250;
const ATTEMPTS = 8;
const NUDGES = 2500;
const NUDGE = { x: 70, y: 160 };
const CAPTION = { width: 112, height: 40 };
const MOST_ROLES_RETRIED = 16;
const LEAST_RADIUS = 10; // has room for a number
const GRID_WIDTH = 125;
const MARGIN = { x: 72, top: 34, bottom: 40 };

/**
 * Trophic levels: the least-squares fit to "each link rises by one".
 * @param {Place[]} places
 * @param {RoleLink[]} links
 */
function assignLevels(places, links) {
  const own = places.map(({ role }) => links.filter(({ from, to }) => from === role.id || to === role.id));
  const pull = (/** @type {RoleLink} */ { present }) => (present ? 1 : SPARSE_PULL);
  for (let round = 0; round < LEVELLING_ROUNDS; round++) {
    places.forEach((place, id) => {
      const wish = (/** @type {RoleLink} */ { from, to }) =>
        to === id ? places[from].level + 1 : places[to].level - 1;
      place.level = d3.sum(own[id], (link) => pull(link) * wish(link)) / (d3.sum(own[id], pull) || 1);
    });
  }
}

/**
 * @param {Place[]} places
 * @param {RoleLink[]} links
 * @param {number} width
 * @param {number} height
 */
function relax(places, links, width, height) {
  const room = Math.sqrt((width * height) / places.length);
  const [low = 0, high = 0] = d3.extent(places, ({ level }) => level);
  const layered = high - low > 0.5;
  const across = d3.scaleLinear([low, high], [MARGIN.x, width - MARGIN.x]);
  const springs = links.map(({ from, to }) => ({ source: from, target: to }));
  const simulation = d3
    .forceSimulation(places)
    .force("links", d3.forceLink(springs).distance(room * 0.8))
    .force("apart", d3.forceManyBody().strength(-room * 5))
    .force(
      "x",
      d3
        .forceX((/** @type {Place} */ { level }) => (layered ? across(level) : width / 2))
        .strength(layered ? 1.2 : 0.12),
    )
    .force("y", d3.forceY(height / 2).strength(0.15))
    .stop()
    .tick(TICKS);

  const reach = d3.max(places, ({ r }) => r) ?? 0;
  /** @type {["x" | "y", number, number][]} */
  const axes = [
    ["x", MARGIN.x, width - MARGIN.x],
    ["y", MARGIN.top + reach, height - MARGIN.bottom - reach],
  ];
  const keepInside = () =>
    axes.forEach(([axis, start, end]) => {
      const [least = 0, most = 0] = d3.extent(places, (place) => place[axis]);
      const span = Math.max(most - least, room / 2); // a line of roles is not stretched into a zigzag
      const fit = d3.scaleLinear([(least + most - span) / 2, (least + most + span) / 2], [start, end]);
      places.forEach((place) => (place[axis] = fit(place[axis])));
    });
  keepInside();
  ["links", "apart", "x", "y"].forEach((name) => simulation.force(name, null));
  simulation
    .force(
      "collide",
      d3.forceCollide((/** @type {Place} */ { r }) => r + Math.min(24, room / 6)),
    )
    .tick(TICKS / 5);
  keepInside();
}

/**
 * Counts the links that cross and, at higher prices, those that run over a role, and roles too close for captions.
 * @param {Place[]} places
 * @param {RoleLink[]} links
 */
function clutter(places, links) {
  /** @type {(link: RoleLink, place: Place) => number} Signed distance from the link's line. */
  const offset = ({ from, to }, { x, y }) => {
    const [a, b] = [places[from], places[to]];
    return ((b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x)) / Math.sqrt((b.x - a.x) ** 2 + (b.y - a.y) ** 2);
  };
  /** @type {(link: RoleLink, other: RoleLink) => boolean} */
  const parts = (link, other) => offset(link, places[other.from]) * offset(link, places[other.to]) < -1;
  /** @type {(link: RoleLink, place: Place) => boolean} */
  const covers = (link, place) => {
    const [a, b] = [places[link.from], places[link.to]];
    const between = (place.x - a.x) * (place.x - b.x) + (place.y - a.y) * (place.y - b.y) < 0;
    return between && Math.abs(offset(link, place)) < place.r + 14;
  };
  /** @type {(a: Place, b: Place) => number} From 0 for roles with room to 1 for roles in one spot. */
  const crowding = (a, b) => {
    const apart = Math.max(Math.abs(a.x - b.x) / CAPTION.width, Math.abs(a.y - b.y) / (a.r + b.r + CAPTION.height));
    return a === b ? 0 : Math.max(0, 1 - apart);
  };
  const crossings = d3.sum(links, (a) => d3.sum(links, (b) => Number(parts(a, b) && parts(b, a))));
  const covered = d3.sum(links, (link) => d3.sum(places, (place) => Number(covers(link, place))));
  return crossings + 6 * covered + 60 * d3.sum(places, (a) => d3.sum(places, (b) => crowding(a, b)));
}

/**
 * Tries random moves of one role, and keeps those that lessen the clutter.
 * @param {Place[]} places
 * @param {RoleLink[]} links
 * @param {() => number} random
 */
function tidy(places, links, random) {
  const [left = 0, right = 0] = d3.extent(places, ({ x }) => x);
  const [top = 0, bottom = 0] = d3.extent(places, ({ y }) => y);
  const homes = places.map(({ x }) => x);
  let least = clutter(places, links);
  for (let nudge = 0; nudge < NUDGES && least > 0; nudge++) {
    const place = places[nudge % places.length];
    const { x, y } = place;
    place.x = Math.max(left, Math.min(right, homes[nudge % places.length] + (2 * random() - 1) * NUDGE.x));
    place.y = Math.max(top, Math.min(bottom, y + (2 * random() - 1) * NUDGE.y));
    const now = clutter(places, links);
    if (now < least) {
      least = now;
    } else {
      Object.assign(place, { x, y });
    }
  }
}

/**
 * Many roles get a cell each, so that every caption has room: in columns from left to right, then from top to bottom.
 * @param {Place[]} places
 * @param {number} width
 * @param {number} height
 */
function snapToGrid(places, width, height) {
  const columns = Math.floor(width / GRID_WIDTH);
  const rows = Math.ceil(places.length / columns);
  const across = d3.scaleLinear([0, Math.ceil(places.length / rows) - 1], [MARGIN.x, width - MARGIN.x]);
  const down = d3.scaleLinear([0, rows], [MARGIN.top, height - MARGIN.bottom]);
  const byColumn = d3.groups(
    d3.sort(places, ({ x }) => x),
    (_, index) => Math.floor(index / rows),
  );
  for (const [column, members] of byColumn) {
    const start = (rows - members.length) / 2 + (column % 2) / 2; // staggered, so that fewer links run over a role
    d3.sort(members, ({ y }) => y).forEach((place, row) =>
      Object.assign(place, { x: across(column), y: down(start + row) }),
    );
  }
}

/**
 * The tidiest of a few seeded attempts, so that one result always looks the same.
 * @param {RoleGraph} roleGraph
 * @param {RoleLink[]} links
 * @param {number} width
 * @param {number} height
 */
export function layOutRoles({ directed, roles }, links, width, height) {
  const largest = Math.min(34, 0.19 * Math.sqrt((width * height) / roles.length));
  const radius = d3.scaleSqrt([0, d3.max(roles, ({ size }) => size) ?? 1], [0, largest]);
  const dense = links.filter(({ present }) => present);
  const guides = 2 * dense.length >= roles.length ? dense : links; // sparse links place roles only for want of others
  const random = d3.randomLcg(0.5);
  const attempts = d3.range(roles.length <= MOST_ROLES_RETRIED ? ATTEMPTS : 1).map(() => {
    const places = roles.map((role) => {
      const r = Math.max(radius(role.size), LEAST_RADIUS);
      return { role, x: random() * width, y: random() * height, r, level: 0 };
    });
    if (directed) {
      assignLevels(places, links);
    }
    relax(places, guides, width, height);
    return places;
  });
  const best = d3.least(attempts, (places) => clutter(places, guides)) ?? [];
  if (roles.length <= MOST_ROLES_RETRIED) {
    tidy(best, guides, random);
  } else {
    snapToGrid(best, width, height);
  }
  return best;
}
