// Communities as other views speak of them: by the names and in the colours that the galaxy gives them.
/** @import {Context, GalaxyJob} from "../lib/types.js" */
/** @import {Community} from "./tree.js" */
import { communityColors } from "./coloring.js";
import { Details } from "./details.js";
import { BY_COMMUNITY } from "./sources.js";
import { ancestry, Tree } from "./tree.js";

export class CommunityNames {
  #colorOf = communityColors();

  /**
   * @param {Context} context
   * @param {GalaxyJob} job
   */
  constructor(context, job) {
    this.tree = new Tree(job, context.signal);
    this.details = new Details(context, job, BY_COMMUNITY);
    this.ready = this.tree.loadRoot();
  }

  /**
   * A community with all of its children.
   * @param {number} id
   */
  async family(id) {
    await this.ready;
    const community = await this.tree.find(id);
    while (community.children.length < community.childCount) {
      await this.tree.loadMoreChildren(community);
    }
    return community;
  }

  /**
   * One after another, since a reply brings many siblings.
   * @param {Community[]} communities
   */
  async describe(communities) {
    for (const community of new Set(communities.flatMap(ancestry))) {
      await this.details.loadMakeup(community);
    }
    return communities.map((community) => {
      const { id, size, lineage } = community;
      const name = `#${id} ${this.details.nameOf(community).title}`; // titles alone may be alike
      return { id, size, lineage, name, color: this.#colorOf(community) };
    });
  }
}
