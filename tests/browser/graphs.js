// Small seeded graphs and tables for the tests.
import { randomLcg } from "d3";

export const csv = (header, rows) => [header, ...rows.map((row) => row.join(","))].join("\n") + "\n";
export const range = (count) => [...Array(count).keys()];

// Each pair of vertices has an edge with the chance that `chanceOf` gives it.
export function randomEdges(count, chanceOf) {
  const random = randomLcg(0.25);
  const pairs = range(count).flatMap((a) => range(a).map((b) => [a, b]));
  return csv(
    "source,target",
    pairs.filter(([a, b]) => random() < chanceOf(a, b)),
  );
}

// 360 vertices in three groups of three cliques' worth, so that its tree has two levels.
export function nestedEdges() {
  const same = (size, a, b) => Math.floor(a / size) === Math.floor(b / size);
  return randomEdges(360, (a, b) => (same(40, a, b) ? 0.5 : same(120, a, b) ? 0.12 : 0.002));
}
