// The views of a graph, in the order of their tabs.
/** @import {Context, Job, Page} from "../lib/types.js" */
import { companionJob, isAligned } from "../lib/jobs.js";

/**
 * @typedef {object} View
 * @property {() => Promise<(context: Context, job: Job<never>) => Promise<Page>>} load Fetches the code of its page.
 * @property {string} [type] The type of job that it needs, if it needs one; JOB_KINDS says which of those it can show.
 * @property {(job: Job) => unknown} [shows] Which jobs it can show, if it needs none.
 * @property {(context: Context) => Job | undefined} [usual] The job for an address that names none, if not the newest.
 */

/** @type {Map<string, View>} */
export const VIEWS = new Map(
  Object.entries(
    /** @type {Record<string, View>} */ ({
      galaxy: { load: async () => (await import("../galaxy/page.js")).galaxyPage, type: "gne" },
      roles: { load: async () => (await import("../roles/page.js")).rolesPage, type: "roles" },
      table: {
        load: async () => (await import("../table/page.js")).tablePage,
        shows: ({ links }) => links.membership ?? links.roles,
        usual: (context) => companionJob(context, "membership") ?? companionJob(context, "roles"),
      },
      labels: { load: async () => (await import("../labels/page.js")).labelsPage, type: "labels" },
      links: { load: async () => (await import("../links/page.js")).linksPage, type: "links" },
      changes: { load: async () => (await import("../changes/page.js")).changesPage, shows: isAligned },
      data: { load: async () => (await import("../data/page.js")).dataPage },
    }),
  ),
);
