// A graph's name, from its file's.
/** @import {Graph} from "../lib/types.js" */

const NAME_LENGTH = 56;
const EXTENSIONS =
  /(\.(csv|tsv|tab|txt|dat|edges|edgelist|el|adjlist|sif|mtx|npz|jsonl?|ndjson|cyjs|graphml|gexf|gml|xml|net|paj|xlsx|gz|zst|bz2|xz|zip|tar|tgz))+$/i;

/**
 * Empty if the file's name has nothing that a graph's may hold.
 * @param {string} fileName
 */
export function stemOf(fileName) {
  const plain = fileName.replace(EXTENSIONS, "").normalize("NFKD").replace(/\p{M}/gu, "");
  return (plain.match(/\w+(\.\w+)*/g) ?? []).join("-").slice(0, NAME_LENGTH);
}

/**
 * @param {string} stem
 * @param {Graph[]} graphs
 */
export function unusedName(stem, graphs) {
  let name = stem;
  for (let copy = 2; graphs.some((graph) => graph.name === name); copy++) {
    name = `${stem}-${copy}`;
  }
  return name;
}
