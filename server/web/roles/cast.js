// Gives each role a colour, and a name that no other has.
/** @import {Context, Makeup, Role, RoleGraph, RolesJob} from "../lib/types.js" */
import { ask, rows } from "../lib/api.js";
import { shorten } from "../lib/format.js";
import { talliedAttributes, traitOf } from "../lib/groups.js";
import { roleColors } from "../lib/palette.js";

/** @typedef {{color: string, title: string, qualifier: string, name: string}} Part The name is the title and the qualifier, in full. */
/** @typedef {Part[]} Cast By role. */

const NAME_LENGTH = 22; // of a title or a qualifier, so that it fits under a disc
const DEGREE_RATIO = 3; // a role this far above or below the mean degree is named for that
const CLOSE_SHARE = 0.5;

export const NO_ROLES = "No role structure found";

/**
 * Whether the job was free to choose the count, and found no more than one role.
 * @param {RolesJob} job
 */
export const lacksRoles = ({ params, summary }) => params.roles === null && summary.roles <= 1;

/** @param {string} name */
const brief = (name) => shorten(name, NAME_LENGTH);

/**
 * How a role links, in a word or two.
 * @param {Role} role
 * @param {RoleGraph} roleGraph
 */
function habitOf({ id, degree_in, degree_out, shares_out }, { roles, directed }) {
  const total = d3.sum(roles, (one) => one.size * (one.degree_in + one.degree_out));
  const ratio = ((degree_in + degree_out) * d3.sum(roles, ({ size }) => size)) / total;
  const partner = d3.maxIndex(shares_out);
  if (!degree_in || !degree_out) {
    return degree_in ? "sinks" : "sources";
  }
  if (ratio >= DEGREE_RATIO || ratio <= 1 / DEGREE_RATIO) {
    return ratio > 1 ? "hubs" : "periphery";
  }
  if (partner === id) {
    return shares_out[id] >= CLOSE_SHARE ? "close-knit" : "loosely knit";
  }
  return `${directed ? "flows" : "tied"} to role ${partner}`;
}

/**
 * What could name a role, best first: a trait that defines it, a member with a name of its own, how it links, and the id
 * of its best-connected member, which no other role has.
 * @param {Role} role
 * @param {RoleGraph} roleGraph
 * @param {Makeup[]} makeups
 */
function namesFor(role, roleGraph, makeups) {
  const { label, hubs, size } = makeups[role.id];
  if (role.isolated) {
    return { names: ["no edges"], unique: "" };
  }
  const trait = traitOf(makeups[role.id], makeups);
  const [hub] = hubs;
  const example = (label !== null || /\p{L}{2}/u.test(hub.label)) && `${size > 1 ? "e.g. " : ""}${hub.label}`;
  const names = [trait?.defining && trait.text, example, habitOf(role, roleGraph)].filter(
    (one) => typeof one === "string",
  );
  return { names, unique: `around ${hub.id}` };
}

/**
 * @param {RoleGraph} roleGraph
 * @param {Makeup[]} makeups
 * @returns {Cast}
 */
function castOf(roleGraph, makeups) {
  const colors = roleColors(roleGraph.roles);
  const all = roleGraph.roles.map((role) => namesFor(role, roleGraph, makeups));
  return all.map(({ names: [title, ...others], unique }, id) => {
    const namesakes = all.filter(({ names }, other) => other !== id && brief(names[0]) === brief(title));
    const telling = others.find((name) => !namesakes.some(({ names }) => names.map(brief).includes(brief(name))));
    const qualifier = namesakes.length > 0 ? (telling ?? unique) : "";
    const name = [title, qualifier].filter(Boolean).join(", ");
    return { color: colors[id], title: brief(title), qualifier: telling ? brief(qualifier) : qualifier, name };
  });
}

/**
 * @param {Context} context
 * @param {RolesJob} job
 * @param {import("../lib/types.js").Query} [query] With another count.
 */
export async function loadCast({ graph, signal }, job, query) {
  const [roleGraph, makeups] = /** @type {[RoleGraph, Makeup[]]} */ (
    await Promise.all([
      ask({ path: `jobs/${job.id}/role-graph`, query, signal }),
      rows({ path: `jobs/${job.id}/makeup`, query: { ...query, attributes: talliedAttributes(graph) }, signal }),
    ])
  );
  return { roleGraph, makeups, cast: castOf(roleGraph, makeups) };
}

/**
 * The roles as other views speak of them.
 * @param {Context} context
 * @param {RolesJob} job
 */
export async function loadRoleGroups(context, job) {
  const { roleGraph, cast } = await loadCast(context, job);
  return roleGraph.roles.map(({ id, size, lineage, isolated }) => {
    const name = lacksRoles(job) && !isolated ? `Role ${id}` : `Role ${id} (${cast[id].name})`;
    return { id, size, lineage, name, color: cast[id].color };
  });
}
