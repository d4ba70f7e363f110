// Uploads a graph, runs two jobs and reads a table, with types made from the daemon's own description.
import createClient from "openapi-fetch";
import type { components, paths } from "./orrery.js";

type Schemas = components["schemas"];

const key = process.env.ORRERY_API_KEY;
const api = createClient<paths>({
  baseUrl: process.env.ORRERY_SERVER ?? "http://localhost:7447",
  headers: key ? { Authorization: `Bearer ${key}` } : {},
});

async function answer<Data>(call: Promise<{ data?: Data; error?: Schemas["Problem"] }>): Promise<Data> {
  const { data, error } = await call;
  if (data === undefined) {
    throw new Error(`${error?.code}: ${error?.detail}`);
  }
  return data;
}

const run = (body: Schemas["JobRequest"]) => answer(api.POST("/v1/jobs", { params: { query: { wait: 600 } }, body }));

// A job's type tells what its summary holds.
function headline(job: Schemas["Job"]): string {
  if (job.summary === null) {
    return `job ${job.id} is ${job.status}`;
  }
  switch (job.type) {
    case "gne":
      return `${job.summary.communities} communities`;
    case "roles":
      return `${job.summary.roles} roles`;
    default:
      return "done";
  }
}

const farms = ["barley", "oats", "rye", "wheat"];
const mills = ["north mill", "river mill", "wind mill"];
const shops = ["bakery", "cafe", "grocer"];
const supply = (from: string[], to: string[]) => from.flatMap((source) => to.map((target) => ({ source, target })));

await answer(
  api.PUT("/v1/graphs/{name}", {
    params: { path: { name: "bread" }, query: { replace: true } },
    body: { directed: true, edges: [...supply(farms, mills), ...supply(mills, shops)] },
  }),
);

const galaxy = await run({ graph: "bread", type: "gne", params: { dimensions: 8 } });
const roles = await run({ graph: "bread", type: "roles", params: { roles: 3 } });
console.log([galaxy, roles].map(headline).join(", "));

const { items } = await answer(api.GET("/v1/jobs/{id}/roles", { params: { path: { id: roles.id } } }));
for (const { id, role } of items) {
  console.log(`${role.toFixed()}: ${id.toUpperCase()}`);
}
