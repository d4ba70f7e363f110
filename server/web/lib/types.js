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

/** @typedef {{source: string, attribute: string | null}} Source Of the evidence for labels. */

/**
 * @typedef {object} LabelsSummary
 * @property {number} known
 * @property {number} unknown
 * @property {number} accuracy
 * @property {number} accuracy_error
 * @property {number} baseline
 * @property {boolean} beats_guessing
 * @property {{label: string, known: number, predicted: number, precision: number | null, recall: number | null}[]} classes
 * @property {(Source & {accuracy: number, share: number})[]} sources
 * @property {{detail: string}[]} warnings
 */

/**
 * @typedef {object} LinksSummary
 * @property {number} links
 * @property {boolean} two_mode
 * @property {boolean} directed
 * @property {number} hidden_edges
 * @property {number} tested_vertices
 * @property {number | null} recall
 * @property {number | null} recall_popularity
 * @property {number | null} recall_common_neighbors
 * @property {boolean | null} predictable
 */

/**
 * @typedef {object} Changes Groups are named by lineage.
 * @property {number} new
 * @property {number} gone
 * @property {number} moved
 * @property {number[]} born
 * @property {number[]} ended
 * @property {{from: number, to: number[]}[]} split
 * @property {{from: number[], to: number}[]} merged
 */

/** @typedef {Job<LabelsSummary>} LabelsJob */
/** @typedef {Job<LinksSummary>} LinksJob */
/** @typedef {Job<{changes: Changes}>} AlignedJob */

/** @typedef {{id: number, name: string, color: string}} Group A community, a role or a class, as a page shows it. */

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
