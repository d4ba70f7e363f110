// The views of a graph, in the order of their tabs.
/** @import {Context, Job, Page} from "../lib/types.js" */
import { dataPage } from "../data/page.js";
import { galaxyPage } from "../galaxy/page.js";
import { rolesPage } from "../roles/page.js";

/**
 * @typedef {object} View
 * @property {(context: Context, job: Job<never>) => Promise<Page>} page
 * @property {string} [type] The type of job that it shows, if it shows one; JOB_KINDS says which of those it can.
 */

/** @type {Map<string, View>} */
export const VIEWS = new Map(
  Object.entries({
    galaxy: { page: galaxyPage, type: "gne" },
    roles: { page: rolesPage, type: "roles" },
    data: { page: dataPage },
  }),
);
