// The views of a graph, in the order of their tabs.
/** @import {Context, Job, Page} from "../lib/types.js" */
import { changesPage } from "../changes/page.js";
import { dataPage } from "../data/page.js";
import { galaxyPage } from "../galaxy/page.js";
import { labelsPage } from "../labels/page.js";
import { companionJob, isAligned } from "../lib/jobs.js";
import { linksPage } from "../links/page.js";
import { rolesPage } from "../roles/page.js";
import { tablePage } from "../table/page.js";

/**
 * @typedef {object} View
 * @property {(context: Context, job: Job<never>) => Promise<Page>} page
 * @property {string} [type] The type of job that it needs, if it needs one; JOB_KINDS says which of those it can show.
 * @property {(job: Job) => unknown} [shows] Which jobs it can show, if it needs none.
 * @property {(context: Context) => Job | undefined} [usual] The job for an address that names none, if not the newest.
 */

/** @type {Map<string, View>} */
export const VIEWS = new Map(
  Object.entries(
    /** @type {Record<string, View>} */ ({
      galaxy: { page: galaxyPage, type: "gne" },
      roles: { page: rolesPage, type: "roles" },
      table: {
        page: tablePage,
        shows: ({ links }) => links.membership ?? links.roles,
        usual: (context) => companionJob(context, "membership") ?? companionJob(context, "roles"),
      },
      labels: { page: labelsPage, type: "labels" },
      links: { page: linksPage, type: "links" },
      changes: { page: changesPage, shows: isAligned },
      data: { page: dataPage },
    }),
  ),
);
