// Uploads a file, follows a roles job, and lists each role's vertices. The daemon must allow this page's origin.
const form = document.querySelector("form");
const { server, key, file, directed, status } = form.elements;

async function api(path, options = {}) {
  const headers = key.value ? { Authorization: `Bearer ${key.value}` } : {};
  const response = await fetch(`${server.value}/v1/${path}`, { headers, ...options });
  if (!response.ok) {
    throw new Error((await response.json()).detail);
  }
  return response;
}

// EventSource cannot send a key, so the events are read through fetch.
async function* events(path) {
  const reader = (await api(path)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
  }
}

async function findRoles() {
  const graph = `upload-${Date.now()}`;
  await api(`graphs/${graph}`, { method: "PUT", body: file.files[0] });
  const body = JSON.stringify({ graph, type: "roles", params: { directed: directed.checked } });
  let job = await (await api("jobs", { method: "POST", body })).json();
  for await (job of events(`jobs/${job.id}/events`)) {
    status.value = job.status;
  }
  const { items } = await (await api(`jobs/${job.id}/roles`)).json();
  const roles = [];
  for (const { id, role } of items) {
    (roles[role] ??= []).push(id);
  }
  const rows = roles.map((ids) => Object.assign(document.createElement("li"), { textContent: ids.join(", ") }));
  document.querySelector("ul").replaceChildren(...rows);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  findRoles().catch((error) => (status.value = error.message));
});
