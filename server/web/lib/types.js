// The API's replies, as far as the explorer reads them. /docs has them in full.

/**
 * @template Row
 * @typedef {{total: number, items: Row[]}} Table
 */

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */
/** @typedef {Record<string, string | null>} Attributes */
/** @typedef {{id: string, attributes?: Attributes}} Vertex */

/**
 * @typedef {object} Graph
 * @property {string} name
 * @property {number} version
 * @property {number} vertices
 * @property {number} edges
 * @property {boolean | null} directed
 * @property {boolean} weighted
 * @property {number} components
 * @property {number} isolated
 * @property {number} self_loops
 * @property {string[]} attributes
 * @property {string} created_at
 * @property {Record<string, unknown>} reading
 */

/**
 * @template [Summary=unknown]
 * @typedef {object} Job
 * @property {number} id
 * @property {string} type
 * @property {number} version Of its graph.
 * @property {Record<string, unknown>} params
 * @property {"queued" | "running" | "succeeded" | "failed" | "cancelled"} status
 * @property {{phase: string | null, fraction: number, waiting?: string}} progress
 * @property {Record<string, number> | null} timings
 * @property {Summary} summary
 * @property {{detail: string} | null} error
 * @property {Record<string, string>} links
 */

/** @typedef {Job<{depth: number, communities: number, note: string | null}>} GalaxyJob */
/** @typedef {{roles: number, max_count: number, rank: number, noise_level: number, spectrum: number[]}} RolesSummary */
/** @typedef {Job<RolesSummary>} RolesJob */

/** @typedef {{count: number, min: number, max: number, mean: number, quantiles: number[]}} Numbers */

/**
 * @typedef {object} Tally An attribute's values within a group.
 * @property {number} distinct
 * @property {number} missing
 * @property {{value: string | number, count: number}[]} top
 * @property {Numbers} [numbers]
 */

/**
 * @typedef {object} Makeup What a community or a role consists of.
 * @property {number} id
 * @property {number} size
 * @property {string | null} label The attribute that names vertices.
 * @property {{id: string, label: string, degree: number}[]} hubs
 * @property {Record<string, Tally>} attributes
 * @property {Tally} [roles]
 */

/**
 * @typedef {object} Role
 * @property {number} id
 * @property {number} size
 * @property {number | null} lineage
 * @property {boolean} isolated
 * @property {string[]} typical
 * @property {string} description
 * @property {number} degree_in
 * @property {number} degree_out
 * @property {number[]} shares_in By the role at the other end.
 * @property {number[]} shares_out
 */

/** @typedef {{from: number, to: number, weight: number, density: number, lift: number, present: boolean}} RoleLink */
/** @typedef {{directed: boolean, roles: Role[], links: RoleLink[]}} RoleGraph */

/**
 * @typedef {object} Context What a page is given.
 * @property {Graph} graph
 * @property {Job[]} jobs The graph's, oldest first.
 * @property {AbortSignal} signal Fires when the page is left.
 */

/**
 * @typedef {object} Page
 * @property {HTMLElement} element
 * @property {() => Promise<void>} [update] Called once it is shown, and when the address changes within it.
 * @property {(files: File[], target: Node) => void} [drop] Takes dropped files, which otherwise go to the Add page.
 */

export {};
