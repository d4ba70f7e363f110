// Compiled, never run: what the generated types must allow, and what they must refuse.
import type { components } from "./orrery.js";

type Schemas = components["schemas"];

export const allowed = {
  bare: { graph: "g", type: "gne" } satisfies Schemas["JobRequest"],
  oneParameter: { dimensions: 8 } satisfies Schemas["GneParams"],
  model: { model: "roles" } satisfies Schemas["RolesModel"],
  lists: { edges: [["a", 2, 0.5]] } satisfies Schemas["GraphDocument"],
  nodeLink: { nodes: [{ id: 1, age: 3 }], links: [{ source: 1, target: 1 }] } satisfies Schemas["GraphDocument"],
  path: (table: Schemas["Membership"]): number[] => table.items[0].path,
  reading: (graph: Schemas["Graph"]): unknown => graph.reading.format,
  vertex: (vertex: Schemas["RolesVertex"]): number => vertex.role,
};

export const refused = {
  // @ts-expect-error a parameter of another type
  mixed: { graph: "g", type: "roles", params: { dimensions: 8 } } satisfies Schemas["JobRequest"],
  // @ts-expect-error a member of another type's summary
  summary: (job: Schemas["Job"]) => job.type === "gne" && job.summary?.roles,
  // @ts-expect-error a column that only a query adds
  role: (table: Schemas["Points"]): number => table.items[0].role,
  // @ts-expect-error an edge with one end
  edge: { edges: [{ source: "a" }] } satisfies Schemas["GraphDocument"],
};
